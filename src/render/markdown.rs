//! The post-mortem as text for a ticket: the answer, then its evidence.

use comfy_table::presets::ASCII_MARKDOWN;

use super::incident::evidence::{self, Basis, Statement};
use super::incident::item::{Item, capitalized};
use super::incident::{answer, screen, sentences};
use super::markup::{code, inline, table_cell};
use super::post_mortem::PostMortem;
use super::text::escape;
use crate::advice::CommandLine;
use crate::check::{self, Finding};
use crate::incident::answer::Answer;
use crate::incident::{Incident, Severity};
use crate::record::Secrets;
use crate::words::{self, count};

const MOST_INCIDENTS: usize = 20;
const MOST_IN_DETAIL: usize = 3;
const MOST_FINDINGS: usize = 10;

/// Blocks of Markdown. All text goes in through [`inline`].
#[derive(Default)]
struct Document(Vec<String>);

impl Document {
    fn heading(&mut self, level: usize, text: &str) {
        self.0.push(format!("{} {}", "#".repeat(level), inline(text)));
    }

    fn paragraph(&mut self, text: &str) {
        self.0.push(inline(text));
    }

    /// An indented block has no fence that a name could close.
    fn command(&mut self, command: &CommandLine) {
        self.0.push(format!("    {}", escape(&command.to_string())));
    }

    fn list(&mut self, items: impl IntoIterator<Item = Item>) {
        let bullets = items.into_iter().map(|item| match item.command {
            Some(command) => format!("- {}\n\n      {}\n", inline(&item.text), escape(&command.to_string())),
            None => format!("- {}", inline(&item.text)),
        });
        let list = words::join(bullets, "\n");
        if !list.is_empty() {
            self.0.push(list.trim_end().to_owned());
        }
    }
}

/// For a bounded number of rows, since it holds them all to align them.
pub fn table<R: IntoIterator<Item = String>>(titles: &[&str], rows: impl Iterator<Item = R>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(ASCII_MARKDOWN).set_header(titles);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| table_cell(&cell)));
    }
    table.to_string()
}

pub fn document(report: &PostMortem) -> String {
    let (answer, mut document) = (Answer::of(&report.view), Document::default());
    document.heading(1, &report.title());
    if let Some((start, end)) = report.trouble.window {
        document.paragraph(&format!("This covers {}.", screen::period(start, end, &report.look)));
    }
    if let Some(coverage) = answer::coverage(&answer, report.style()) {
        document.paragraph(&coverage);
    }
    if report.checkup.count(check::Severity::Error) > 0 {
        document.paragraph(&format!("{} They are listed under Findings below.", report.findings_in_brief()));
    }
    if let Some(caution) = report.stand_in_caution() {
        document.paragraph(caution);
    }
    if report.look.secrets == Secrets::Show {
        document.paragraph("This text may hold passwords. Do not pass it on.");
    }
    for section in answer::sections(&answer, report.style()) {
        document.heading(2, section.heading);
        document.list(section.items);
    }
    document.heading(2, "Evidence");
    incidents(&mut document, report);
    findings(&mut document, report);
    document.heading(3, "Sources and terms");
    document.paragraph(&report.limits());
    document.paragraph(
        "The ISR is the set of a partition's replicas that are in sync, and min ISR is how many it needs for writes \
         with acks=all. The ELR is the set of other replicas that can lead without loss. A broker is fenced while the \
         controller holds it to be down. A metadata offset is a place in the metadata log, not in a topic.",
    );
    document.0.join("\n\n") + "\n"
}

fn incidents(document: &mut Document, report: &PostMortem) {
    let (view, timeline, look) = (&report.view, &report.view.timeline, &report.look);
    let all = view.incidents();
    let grave: Vec<&Incident> = all.iter().copied().filter(|it| it.severity() > Severity::Info).collect();
    if grave.is_empty() {
        return document.paragraph("The log holds only routine changes.");
    }
    // With many, a pattern stands for its members.
    let tops: Vec<&Incident> =
        grave.iter().copied().filter(|it| grave.len() <= MOST_INCIDENTS || it.pattern.is_none()).collect();
    let listed = screen::gravest(&tops, MOST_INCIDENTS);
    document.heading(3, "Incidents");
    let rows = listed.iter().map(|incident| {
        let part =
            incident.pattern.map(|pattern| format!("Part of {}: ", timeline.incidents[pattern].id)).unwrap_or_default();
        let what = capitalized(&format!("{part}{}", sentences::summary(incident, timeline, look)));
        [
            incident.id.to_string(),
            look.clock.to_the_second(incident.start().timestamp),
            incident.severity().name().into(),
            what,
        ]
    });
    document.0.push(table(&["Incident", "Time", "Severity", "What happened"], rows));
    if listed.len() < all.len() {
        document.paragraph(&format!(
            "This table leaves out {} of the {}: routine changes, and milder or repeated trouble. To list them all:",
            words::thousands(all.len() - listed.len()),
            count(all.len(), "incident")
        ));
        document.command(&report.sources.for_reader(CommandLine::kraftlog("timeline")).fixed("--all"));
    }
    let singles: Vec<&Incident> = grave.into_iter().filter(|it| it.members().is_empty()).collect();
    let critical: Vec<&Incident> = singles.iter().copied().filter(|it| it.severity() == Severity::Critical).collect();
    for incident in screen::gravest(if critical.is_empty() { &singles } else { &critical }, MOST_IN_DETAIL) {
        detail(document, incident, report);
    }
}

fn detail(document: &mut Document, incident: &Incident, report: &PostMortem) {
    let timeline = &report.view.timeline;
    let whole = incident.pattern.map(|pattern| format!(" (part of {})", timeline.incidents[pattern].id));
    document.heading(3, &format!("Incident {}{} in detail", incident.id, whole.unwrap_or_default()));
    let summary = capitalized(&sentences::summary(incident, timeline, &report.look));
    document.paragraph(&format!("{summary}. {}.", screen::extent(incident, timeline, &report.look)));
    for alike in evidence::of(incident, timeline).chunk_by(|one, other| one.basis == other.basis) {
        document.paragraph(&format!("{}:", alike[0].basis.heading()));
        document.list(alike.iter().map(|statement| bullet(statement, report)));
    }
}

fn bullet(statement: &Statement, report: &PostMortem) -> Item {
    let time = statement.time.map(|time| format!("at {}, ", report.look.clock.full(time))).unwrap_or_default();
    let offset = match statement.offset {
        // Beside a partition's offsets, a metadata offset would confuse.
        Some(offset) if statement.basis != Basis::OnDisks => {
            format!(" (metadata offset {})", words::offset_label(offset))
        }
        _ => String::new(),
    };
    format!("{time}{}{offset}", statement.text).into()
}

fn findings(document: &mut Document, report: &PostMortem) {
    document.heading(3, "Findings");
    document.paragraph(&report.findings_in_brief());
    document.paragraph(&format!("Can Kafka start on these files? {}", report.verdicts().join(" ")));
    let grave: Vec<&Finding> =
        report.checkup.findings.iter().filter(|it| it.severity != check::Severity::Note).collect();
    let bullets = grave.iter().take(MOST_FINDINGS).map(|finding| {
        let node = finding.node.map(|id| format!(" on node {id}")).unwrap_or_default();
        let next = if finding.severity == check::Severity::Error {
            format!(" Next: {}.", with_code(&finding.hint))
        } else {
            String::new()
        };
        format!(
            "- {}{node}: {} ({}).{next}",
            capitalized(finding.severity.name()),
            with_code(&finding.message),
            finding.code.name()
        )
    });
    if !grave.is_empty() {
        document.0.push(words::join(bullets, "\n"));
    }
    if grave.len() > MOST_FINDINGS {
        document.paragraph(&format!(
            "The command kraftlog check lists {}.",
            count(grave.len() - MOST_FINDINGS, "more finding")
        ));
    }
}

/// A finding sets its commands between backticks.
fn with_code(text: &str) -> String {
    let parts = text
        .split('`')
        .enumerate()
        .map(|(index, part)| if index % 2 == 1 { code(&escape(part)) } else { inline(part) });
    parts.collect()
}
