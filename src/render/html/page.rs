//! The page around the incidents.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::chart;
use super::incidents::{self, badge};
use super::text::plain;
use crate::check::{self, Finding};
use crate::files::ReadError;
use crate::incident::Severity;
use crate::incident::answer::Answer;
use crate::record::Secrets;
use crate::render::incident::{answer, screen, sentences};
use crate::render::post_mortem::PostMortem;
use crate::render::text::escape;
use crate::words::{self, count};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(include_str!("chart.js"), include_str!("page.js"));
const HEADLINES: usize = 4;
const MOST_FINDINGS: usize = 100;
/// A figure with more characters does not fit its tile in large type.
const SHORT_FIGURE: usize = 12;

pub fn page(report: &PostMortem) -> Result<String, ReadError> {
    let (title, answer, incidents) = (plain(&report.title()), Answer::of(&report.view), incidents::list(report)?);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy());
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    a.skip href="#search" { "Go to the search" }
                    h1 { (title) }
                    (provenance(report, &answer))
                }
                main {
                    (the_answer(report, &answer)) (summary(report, &answer)) (charts(report))
                    (incident_list(incidents)) (findings(report))
                }
                footer { (plain(&report.limits())) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    Ok(page.into_string())
}

/// Lets the page's own style and script run and nothing else, and forbids every request.
fn policy() -> String {
    let [style, script] = [STYLE, SCRIPT].map(|source| STANDARD.encode(Sha256::digest(source)));
    format!("default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'")
}

fn provenance(report: &PostMortem, answer: &Answer<'_>) -> Markup {
    let problems = report.view.replay.problems.count();
    let has_errors = report.checkup.count(check::Severity::Error) > 0;
    html! {
        p.aside {
            @if let Some((start, end)) = report.trouble.window { (screen::period(start, end, &report.look)) ". " }
            "Read from " (plain(&report.node.label())) "."
        }
        @if problems > 0 {
            p.alert { "This log has " (count(problems, "damaged place or unusable record")) ", so the story may be incomplete. The " a href="#findings" { "findings" } " say where." }
        }
        @if let Some(coverage) = answer::coverage(answer, report.style()) { p.alert[answer.is_most_history_gone()] { (coverage) } }
        p.alert[has_errors].aside[!has_errors] #verdicts {
            (report.findings_in_brief())
            @for verdict in report.verdicts() { " " (plain(&verdict)) }
            " " a href="#findings" { "See the findings." }
        }
        @if let Some(caution) = report.stand_in_caution() { p.aside { (caution) } }
        @if report.look.secrets == Secrets::Show { p.alert { "This page may hold passwords. Do not pass it on." } }
    }
}

fn the_answer(report: &PostMortem, answer: &Answer<'_>) -> Markup {
    html! {
        section #answer aria-label="The answer" {
            @for section in answer::sections(answer, report.style()) {
                h2 { (section.heading) }
                ul {
                    @for item in section.items {
                        li {
                            (escape(&item.text))
                            @if let Some(command) = item.command { pre { code { (escape(&command.to_string())) } } }
                        }
                    }
                }
            }
        }
    }
}

fn summary(report: &PostMortem, answer: &Answer<'_>) -> Markup {
    let view = &report.view;
    let grave: Vec<_> =
        view.incidents().into_iter().filter(|it| it.pattern.is_none() && it.severity() > Severity::Info).collect();
    let mut headlines = screen::gravest(&grave, HEADLINES);
    headlines.sort_by_key(|incident| std::cmp::Reverse(incident.gravity()));
    html! {
        section #summary aria-label="Summary" {
            dl.figures { @for (label, figure) in report.figures(answer) { div { dt { (label) } dd.long[figure.len() > SHORT_FIGURE] { (figure) } } } }
            p { @for line in screen::overview(view) { (line) ". " } }
            ul.headlines {
                @for incident in headlines {
                    li {
                        time { (report.look.clock.to_the_second(incident.start().timestamp)) }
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
            svg #axis aria-hidden="true" {}
            svg #chart role="img" aria-label="Incidents, partitions in trouble and each node's state over time" data-chart=(data) {}
            p.aside.controls #readout { "Drag across the chart to zoom. Click a mark or an outage to open its incident, or a node's name to filter by it." }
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
            p.alert #partial role="status" hidden {}
            (incidents)
        }
    }
}

fn findings(report: &PostMortem) -> Markup {
    let findings = &report.checkup.findings;
    html! {
        section #findings {
            .bar {
                h2 { "Findings" }
                span.aside { "From checking the files of " (count(report.checkup.nodes.len(), "node")) ", as they are now" }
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
