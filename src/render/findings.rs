//! Findings, and the explanations of their codes.

use std::io::{self, Write};

use crate::check::{Code, Finding, Severity};
use crate::render::text::write_labelled;
use crate::render::{Cell, Presentation, Tone};
use crate::row::{Row, row};
use crate::words;

const INDENT: usize = 12;

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Note => Tone::Faint,
    }
}

/// Writes a finding as a paragraph of labelled lines.
pub fn write_finding(out: &mut dyn Write, finding: &Finding, look: &Presentation) -> io::Result<()> {
    let subject = match (finding.node, &finding.node_path) {
        (Some(id), _) => format!(" on node {id}"),
        (None, Some(path)) if finding.file.is_none() => format!(" on {}", path.display()),
        _ => String::new(),
    };
    let heading = Cell::toned(format!("{}{subject}", finding.code.name()), Tone::Strong);
    write_labelled(out, &Cell::toned(finding.severity.name(), tone(finding.severity)), INDENT, &heading, look)?;
    let place = [
        finding.file.as_ref().map(|file| file.display().to_string()),
        finding.position.map(|position| format!("byte {position}")),
        finding.offset.map(|offset| format!("offset {offset}")),
    ];
    let lines = [
        ("  what", Some(finding.message.clone())),
        ("  where", Some(words::join(place.into_iter().flatten(), ", ")).filter(|place| !place.is_empty())),
        ("  at start", finding.at_start.as_ref().map(|prediction| prediction.text.clone())),
        ("  next", Some(finding.hint.clone()).filter(|hint| hint != "nothing")),
    ];
    lines.into_iter().filter_map(|(label, text)| Some((label, text?))).try_for_each(|(label, text)| {
        write_labelled(out, &Cell::toned(label, Tone::Faint), INDENT, &Cell::from(text), look)
    })
}

pub fn code_row(code: Code) -> Row<'static> {
    row! {
        "code": code.name(),
        "group": code.group(),
        "severity": code.severity().name(),
        "meaning": code.meaning(),
        "consequence": code.at_start(),
        "hint": code.next_step(),
    }
}

pub fn write_code(out: &mut dyn Write, code: Code, look: &Presentation) -> io::Result<()> {
    let severity = Cell::toned(code.severity().name(), tone(code.severity()));
    write_labelled(out, &severity, INDENT, &Cell::toned(code.name(), Tone::Strong), look)?;
    for (label, text) in
        [("  means", Some(code.meaning())), ("  Kafka", code.at_start()), ("  next", Some(code.next_step()))]
    {
        if let Some(text) = text {
            write_labelled(out, &Cell::toned(label, Tone::Faint), INDENT, &Cell::from(text), look)?;
        }
    }
    Ok(())
}
