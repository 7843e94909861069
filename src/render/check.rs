//! The result of `check`, as text, as a document and as gauges.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use indexmap::IndexMap;

use super::findings::write_finding;
use super::prometheus::{Labels, node_labels, write_gauge};
use super::text::{cells, write_labelled};
use super::{Cell, Column, Presentation, Table, Tone};
use crate::check::{AtStart, Checkup, Condition, Finding, Severity, Verdict};
use crate::row::{Row, Value, row};
use crate::words;

pub fn document(checkup: &Checkup) -> Row<'_> {
    let nodes = checkup.nodes.iter().map(|node| {
        row! {
            "nodeId": node.id,
            "nodePath": &*node.path,
            "running": node.is_running,
            "lastOffset": node.last_offset,
            "configChecked": node.has_config,
            "atStart": node.at_start.map(AtStart::name),
            "verdict": node.condition.name(),
            "sound": node.condition == Condition::Sound,
            "checked": Value::list(&node.coverage.checked),
            "notChecked": Value::list(node.coverage.missed.iter()),
            "releases": node.releases.as_ref().map(|releases| Value::list(releases.iter().map(|release| release.name))),
        }
    });
    row! {
        "errors": checkup.count(Severity::Error),
        "warnings": checkup.count(Severity::Warning),
        "notes": checkup.count(Severity::Note),
        "nodes": Value::list(nodes),
        "findings": Value::list(checkup.findings.iter().map(Finding::row)),
    }
}

pub fn write_text(out: &mut dyn Write, checkup: &Checkup, look: &Presentation) -> io::Result<()> {
    for finding in &checkup.findings {
        write_finding(out, finding, look)?;
        writeln!(out)?;
    }
    let columns = [
        Column::number("NODE"),
        Column::text("PATH"),
        Column::number("LAST OFFSET").optional(2),
        Column::text("KAFKA RELEASES").optional(1),
        Column::text("VERDICT"),
    ];
    let mut table = Table::new(&columns, look);
    for node in &checkup.nodes {
        let releases = match node.releases.as_deref() {
            None => "unknown".into(),
            Some([]) => "none known".into(),
            Some([only]) => only.to_string(),
            Some([first, .., last]) => format!("{first} to {last}"),
        };
        let or_dash = |number: Option<i64>| number.map_or("-".into(), |number| number.to_string());
        let id = or_dash(node.id.map(i64::from));
        table.push(
            out,
            cells![id, node.path.display(), or_dash(node.last_offset.map(i64::from)), releases, verdict(node)],
        )?;
    }
    table.finish(out)?;
    writeln!(out)?;
    write_coverage(out, &checkup.nodes, look)?;
    let counts = Severity::ALL.map(|severity| words::count(checkup.count(severity), severity.name()));
    writeln!(out, "\n{}", counts.join(", "))
}

/// Says which nodes each sentence is about, unless it is about all.
fn write_coverage(out: &mut dyn Write, nodes: &[Verdict], look: &Presentation) -> io::Result<()> {
    const INDENT: usize = 13;
    let mut checked: IndexMap<String, Vec<&Verdict>> = IndexMap::new();
    let mut missed: IndexMap<String, Vec<&Verdict>> = IndexMap::new();
    for node in nodes {
        checked.entry(node.coverage.checked.join(", ")).or_default().push(node);
        node.coverage.missed.iter().for_each(|part| missed.entry(part.clone()).or_default().push(node));
    }
    missed
        .insert("what only a start shows, such as ports, the network, keys and plugins".into(), nodes.iter().collect());
    for (mut label, sentences) in [("Checked", checked), ("Not checked", missed)] {
        for (sentence, about) in sentences.into_iter().filter(|(sentence, _)| !sentence.is_empty()) {
            let names = about.iter().map(|node| node.id.map_or(node.path.display().to_string(), |id| id.to_string()));
            let text = match about.len() == nodes.len() {
                true => sentence,
                false => format!("on node {}: {sentence}", words::some_of(names, 12)),
            };
            write_labelled(
                out,
                &Cell::toned(std::mem::take(&mut label), Tone::Strong),
                INDENT,
                &Cell::from(text),
                look,
            )?;
        }
    }
    Ok(())
}

pub fn verdict(node: &Verdict) -> Cell {
    match node.condition {
        Condition::Refuses => Cell::toned("Kafka refuses to start", Tone::Bad),
        Condition::LosesMessages => Cell::toned("starting Kafka loses messages", Tone::Bad),
        Condition::LosesMetadata => Cell::toned("starting Kafka loses metadata", Tone::Bad),
        Condition::MayFail => Cell::toned("Kafka may fail or lose data", Tone::Bad),
        Condition::HasErrors => Cell::toned("has errors", Tone::Bad),
        Condition::AtRisk => Cell::toned("at risk; see the warnings", Tone::Warning),
        Condition::OthersHaveErrors => Cell::toned("no error of its own", Tone::Warning),
        Condition::PartlySeen if node.is_running => Cell::toned("partly seen, no error, running", Tone::Plain),
        Condition::PartlySeen => Cell::toned("partly seen, no error", Tone::Plain),
        Condition::Sound if node.is_running => Cell::toned("sound, running", Tone::Good),
        Condition::Sound => Cell::toned("sound", Tone::Good),
    }
}

pub fn write_gauges(out: &mut dyn Write, checkup: &Checkup) -> io::Result<()> {
    let totals = Severity::ALL.map(|severity| (vec![("severity", severity.name().into())], checkup.count(severity)));
    write_gauge(out, "check_findings", "Findings by severity.", totals)?;
    let mut by_code: BTreeMap<Labels, usize> = BTreeMap::new();
    for finding in &checkup.findings {
        let mut labels = vec![("code", finding.code.name().into()), ("severity", finding.severity.name().into())];
        let node = checkup.nodes.iter().find(|node| finding.node_path.as_ref() == Some(&node.path));
        labels.extend(node.map_or_else(|| cluster_labels(checkup), labels_of));
        *by_code.entry(labels).or_default() += 1;
    }
    write_gauge(out, "check_code_findings", "Findings by code, and by node where they concern one.", by_code)?;
    let nodes = checkup.nodes.iter().map(|node| (labels_of(node), u8::from(node.at_start == Some(AtStart::Refuses))));
    write_gauge(out, "check_start_refused", "1 if Kafka would refuse to start on the node.", nodes)
}

/// The path keeps the series of two copies of one node apart.
fn labels_of(node: &Verdict) -> Labels {
    let mut labels = node_labels(node.cluster_id.as_deref(), node.id);
    labels.push(("path", node.path.display().to_string()));
    labels
}

/// The cluster's id, if the nodes name just one.
fn cluster_labels(checkup: &Checkup) -> Labels {
    let ids: BTreeSet<_> = checkup.nodes.iter().filter_map(|node| node.cluster_id.as_ref()).collect();
    ids.first().filter(|_| ids.len() == 1).map(|id| ("cluster_id", id.to_string())).into_iter().collect()
}
