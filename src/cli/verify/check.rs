//! `kraftlog check`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use clap::Args;

use super::findings::write_finding;
use super::{Sources, explain};
use crate::check::{AtStart, CheckOptions, Checkup, Finding, Severity, Verdict};
use crate::cli::args::{HealthFormat, ViewArgs};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::release::{NEWEST, RELEASES, Release};
use crate::render::prometheus::{Labels, node_labels, write_gauge};
use crate::render::text::cells;
use crate::render::{Cell, Column, Format, Listing, Presentation, Table, Tone, write_document};
use crate::row::{Row, Value, row};
use crate::words;

/// Find damage and misconfiguration, and say what Kafka will do at start
///
/// Verifies every batch and snapshot, replays the log, and checks identity, the quorum and the cluster's health. Give
/// a node's server.properties to check its configuration and all its disks. Several nodes are also compared.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog check /etc/kafka/server.properties
  kraftlog check controller-1/ controller-2/ controller-3/ --strict
  kraftlog check /var/lib/kafka/data --upgrade-to 4.0
  kraftlog check --explain bad-crc

Exit status: 0 no error, 1 an error (or with --strict, a warning), 2 could not run.")]
pub struct CheckArgs {
    #[command(flatten)]
    sources: Sources,

    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,

    /// Also look for what blocks a move to this Kafka release, such as 4.0
    #[arg(long, value_name = "RELEASE", value_parser = release)]
    upgrade_to: Option<Release>,

    /// Describe a finding's code, or all of them, and check nothing
    #[arg(long, value_name = "CODE", num_args = 0..=1, default_missing_value = explain::ALL, conflicts_with_all = ["strict", "upgrade_to"])]
    explain: Option<String>,

    /// The format of the output; jsonl and csv hold the findings alone
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: HealthFormat,

    // Findings hold no time and no secret, but scripts pass these to every command.
    #[command(flatten)]
    view: ViewArgs,
}

/// Reads `4.0`, `4.0.1` or `4.0-IV3`.
fn release(text: &str) -> Result<Release, String> {
    let is_named = |release: &Release| {
        text.strip_prefix(release.name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']))
    };
    RELEASES.into_iter().find(is_named).ok_or_else(|| format!("give a release from {} to {NEWEST}", RELEASES[0]))
}

impl CheckArgs {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.general().map(|format| self.view.presentation(format, console));
        if let Some(code) = &self.explain {
            let look = look.ok_or_else(|| Failure::new("an explanation has no metrics", "leave out -o prometheus"))?;
            return explain::run(code, &look, console);
        }
        let options = CheckOptions { upgrade_to: self.upgrade_to };
        let checkup = self.sources.read("checking", console, |nodes| Ok(Checkup::of(nodes, &options)?))?;
        if checkup.count(Severity::Error) > 0 || self.strict && checkup.count(Severity::Warning) > 0 {
            console.raise_status(FOUND_ERRORS);
        }
        match &look {
            None => write_gauges(console, &checkup)?,
            Some(look @ Presentation { format: Format::Table, .. }) => {
                write_text(console, &checkup, look)?;
                if checkup.nodes.iter().all(|node| !node.has_config) {
                    console.note("no settings were checked; give the node's server.properties too");
                }
            }
            Some(look @ Presentation { format: Format::Json, .. }) => {
                write_document(console, document(&checkup), look)?
            }
            Some(look) => {
                let mut listing = Listing::new(&[], look);
                checkup.findings.iter().try_for_each(|finding| listing.push(console, || finding.row(), Vec::new))?;
                listing.finish(console)?;
            }
        }
        Ok(())
    }
}

fn document(checkup: &Checkup) -> Row<'_> {
    let nodes = checkup.nodes.iter().map(|node| {
        row! {
            "nodeId": node.id,
            "nodePath": &*node.path,
            "running": node.is_running,
            "lastOffset": node.last_offset,
            "configChecked": node.has_config,
            "atStart": node.at_start.map(AtStart::name),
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

fn write_text(out: &mut dyn Write, checkup: &Checkup, look: &Presentation) -> io::Result<()> {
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
            cells![id, node.path.display(), or_dash(node.last_offset.map(i64::from)), releases, verdict(checkup, node)],
        )?;
    }
    table.finish(out)?;
    let counts = Severity::ALL.map(|severity| words::count(checkup.count(severity), severity.name()));
    writeln!(out, "\n{}", counts.join(", "))
}

fn verdict(checkup: &Checkup, node: &Verdict) -> Cell {
    let has_error =
        checkup.findings.iter().any(|it| it.severity == Severity::Error && it.node_path.as_ref() == Some(&node.path));
    match node.at_start {
        Some(AtStart::Refuses) => Cell::toned("Kafka refuses to start", Tone::Bad),
        Some(AtStart::Loses) if has_error => Cell::toned("starting Kafka loses metadata", Tone::Bad),
        Some(AtStart::Unsure) if has_error => Cell::toned("Kafka may fail or lose metadata", Tone::Bad),
        _ if has_error => Cell::toned("has errors", Tone::Bad),
        _ if node.is_running => Cell::toned("sound, running", Tone::Good),
        _ => Cell::toned("sound", Tone::Good),
    }
}

fn write_gauges(out: &mut dyn Write, checkup: &Checkup) -> io::Result<()> {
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
