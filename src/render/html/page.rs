//! The page around the incidents.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::chart;
use super::content::PostMortem;
use super::incidents::badge;
use super::text::plain;
use crate::check::{self, Finding};
use crate::incident::{Cause, Effect, Effects, Incident, Severity};
use crate::record::Secrets;
use crate::render::incident::{screen, sentences};
use crate::words::{self, count};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(include_str!("chart.js"), include_str!("page.js"));
const HEADLINES: usize = 4;
const MOST_FINDINGS: usize = 100;

pub fn of(report: &PostMortem, incidents: Markup) -> Markup {
    let cluster = report.node.cluster_id().map(|id| format!("Kafka cluster {}", plain(id)));
    let cluster = cluster.unwrap_or_else(|| "a Kafka cluster".into());
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy());
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Post-mortem of " (cluster) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body {
                header { h1 { "Post-mortem of " (cluster) } (provenance(report)) }
                main { (summary(report)) (charts(report)) (incident_list(incidents)) (findings(report)) }
                footer {
                    "Written by kraftlog " (env!("CARGO_PKG_VERSION")) " from the metadata log, which does not record who "
                    "acted, whether data was really lost, or when a broker really died. Secrets are "
                    @if report.look.secrets == Secrets::Show { "shown." } @else { "redacted." }
                }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    }
}

/// Lets the page's own style and script run and nothing else, and forbids every request.
fn policy() -> String {
    let [style, script] = [STYLE, SCRIPT].map(|source| STANDARD.encode(Sha256::digest(source)));
    format!("default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'")
}

fn provenance(report: &PostMortem) -> Markup {
    let problems = report.view.replay.problems.count();
    html! {
        p.aside {
            @if let Some((start, end)) = report.trouble.window { (screen::period(start, end, &report.look)) ". " }
            "Read from " (plain(&report.node.label())) "."
        }
        @if problems > 0 {
            p.alert { "This log has " (count(problems, "damaged place or unusable record")) ", so the story may be incomplete. The " a href="#findings" { "findings" } " say where." }
        }
        @if report.look.secrets == Secrets::Show { p.alert { "This page may hold passwords. Do not pass it on." } }
    }
}

fn summary(report: &PostMortem) -> Markup {
    let (view, [offline, under_replicated]) = (&report.view, report.trouble.peaks());
    let (all, mut sum) = (view.incidents(), Effects::default());
    let single: Vec<&Incident> = all.iter().copied().filter(|incident| incident.members().is_empty()).collect();
    single.iter().for_each(|incident| sum.absorb(&incident.effects));
    let grave: Vec<_> = all.into_iter().filter(|it| it.pattern.is_none() && it.severity() > Severity::Info).collect();
    let mut headlines = screen::gravest(&grave, HEADLINES);
    headlines.sort_by_key(|incident| std::cmp::Reverse(incident.gravity()));
    let outages = single.iter().filter(|incident| incident.outage().is_some());
    let failovers = single.iter().filter(|incident| matches!(incident.cause, Cause::Failover(_)));
    let longest = (sum.count(Effect::Offline) > 0).then(|| words::duration(sum.spans(Effect::Offline).longest_ms));
    let figures = [
        ("Broker outages", words::thousands(outages.count())),
        ("Most partitions offline", words::thousands(offline)),
        ("Longest offline", longest.unwrap_or_else(|| "none".into())),
        ("Most under-replicated", words::thousands(under_replicated)),
        ("Unclean elections", words::thousands(sum.unclean_elections())),
        ("Controller failovers", words::thousands(failovers.count())),
    ];
    html! {
        section #summary aria-label="Summary" {
            dl.figures { @for (label, figure) in figures { div { dt { (label) } dd { (figure) } } } }
            p { @for line in screen::overview(view) { (line) ". " } }
            ul.headlines {
                @for incident in headlines {
                    li {
                        time { (report.look.clock.to_the_second(incident.at.timestamp)) }
                        (badge(incident.severity().name(), incident.severity()))
                        a href={ "#incident-" (incident.id) } { (plain(&sentences::summary(incident, &view.timeline, &report.look))) }
                    }
                }
            }
        }
    }
}

fn charts(report: &PostMortem) -> Markup {
    let Some(data) = chart::data(&report.trouble, &report.view.timeline, &report.look.clock) else { return html! {} };
    let buttons =
        [("in", "Zoom in"), ("out", "Zoom out"), ("earlier", "Earlier"), ("later", "Later"), ("all", "Show all")];
    html! {
        section #time {
            .bar {
                h2 { "Over time" }
                span.aside #window {}
                .controls { @for (id, label) in buttons { button id={ "zoom-" (id) } type="button" { (label) } } }
            }
            noscript { p { "The charts need JavaScript. Everything else is below." } }
            svg #chart role="img" aria-label="Incidents, partitions in trouble and each node's state over time" data-chart=(data) {}
            p.aside.controls #readout { "Drag across the chart to zoom. Click a mark to open its incident, or a node's name to filter by it." }
        }
    }
}

fn incident_list(incidents: Markup) -> Markup {
    html! {
        section #incidents {
            .bar {
                h2 { "Incidents" }
                span.aside #shown role="status" {}
                .controls {
                    input #search type="search" placeholder="Topic, partition or any word" aria-label="Search the incidents";
                    select #severity aria-label="Least severity" {
                        option value="info" { "Any severity" }
                        option value="warning" { "Warning and critical" }
                        option value="critical" { "Critical" }
                    }
                    select #node aria-label="Node" { option value="" { "Any node" } }
                }
            }
            (incidents)
        }
    }
}

fn findings(report: &PostMortem) -> Markup {
    let findings = &report.findings;
    html! {
        section #findings {
            .bar {
                h2 { "Findings" }
                span.aside { "From checking the files of " (count(report.nodes_checked, "node")) ", as they are now" }
            }
            @if findings.is_empty() { p { "Nothing is wrong." } }
            @for finding in findings.iter().take(MOST_FINDINGS) { (self::finding(finding)) }
            @if findings.len() > MOST_FINDINGS {
                p.aside { (count(findings.len() - MOST_FINDINGS, "more finding")) ": " code { "kraftlog check" } }
            }
        }
    }
}

/// Sets what stands between backticks as code.
fn with_code(text: &str) -> Markup {
    html! {
        @for (index, part) in plain(text).split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn finding(finding: &Finding) -> Markup {
    let rank = match finding.severity {
        check::Severity::Error => Severity::Critical,
        check::Severity::Warning => Severity::Warning,
        check::Severity::Note => Severity::Info,
    };
    let place = [
        Some(finding.code.name().to_owned()),
        finding.file.as_ref().map(|file| file.display().to_string()),
        finding.position.map(|position| format!("byte {position}")),
        finding.offset.map(|offset| format!("offset {offset}")),
    ];
    html! {
        .finding {
            (badge(finding.severity.name(), rank))
            div {
                p { @if let Some(id) = finding.node { "Node " (id) ": " } (with_code(&finding.message)) }
                @if let Some(prediction) = &finding.at_start { p { "At the next start: " (plain(&prediction.text)) } }
                p { "Next: " (with_code(&finding.hint)) }
                p.aside { (plain(&words::join(place.into_iter().flatten(), ", "))) }
            }
        }
    }
}
