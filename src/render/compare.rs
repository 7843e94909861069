//! The result of `compare`, as text and as a document.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::findings::write_finding;
use super::text::{cells, write_labelled};
use super::{Cell, Column, Presentation, Table, Tone, shared};
use crate::check::{Code, Finding};
use crate::copies::{Comparison, LogCopy};
use crate::row::{Row, Value, row};
use crate::wire::Offset;
use crate::words;

pub fn document<'a>(comparison: &'a Comparison, findings: &'a [Finding]) -> Row<'a> {
    row! {
        "divergesAt": comparison.diverges_at,
        "majorityOffset": comparison.majority_offset,
        "committedOffset": comparison.committed_offset,
        "best": comparison.best().id,
        "bestPath": &*comparison.best().path,
        "identical": comparison.is_identical(),
        "voters": &comparison.voters[..],
        "missingVoters": comparison.missing_voters(),
        "copies": Value::list(comparison.copies.iter().map(|copy| copy_row(comparison, copy))),
        "findings": Value::list(findings.iter().map(Finding::row)),
    }
}

pub fn copy_row<'a>(comparison: &Comparison, copy: &'a LogCopy) -> Row<'a> {
    let last_offset = (copy.end_offset > Offset::ZERO).then(|| copy.end_offset - 1);
    row! {
        "nodeId": copy.id,
        "nodePath": &*copy.path,
        "voter": copy.is_voter,
        "isBest": copy.node == comparison.best().node,
        "firstOffset": copy.start_offset.filter(|start| *start < copy.end_offset),
        "lastOffset": last_offset,
        "lastEpoch": last_offset.map(|_| copy.last_epoch),
        "highestEpoch": copy.highest_epoch,
        "quorumState": copy.quorum_state.as_ref().map(shared::quorum_state),
        "snapshots": Value::list(copy.snapshots.iter().map(|id| shared::snapshot(Some(*id)))),
        "damaged": copy.is_damaged,
        "divergesAt": copy.parts_at,
    }
}

pub fn write_text(
    out: &mut dyn Write,
    comparison: &Comparison,
    findings: &[Finding],
    look: &Presentation,
) -> io::Result<()> {
    const INDENT: usize = 12;
    let ids: BTreeSet<_> = comparison.copies.iter().filter_map(|copy| copy.id).collect();
    let is_id_enough = ids.len() == comparison.copies.len();
    let columns = [
        Column::number("NODE"),
        Column::text("ROLE"),
        Column::text("OFFSETS"),
        Column::number("EPOCH"),
        Column::text("QUORUM-STATE").optional(2),
        Column::text("SNAPSHOTS").optional(3),
        Column::text("STATE"),
        Column::text("PATH").optional(if is_id_enough { 4 } else { 1 }),
    ];
    let mut table = Table::new(&columns, look);
    for copy in &comparison.copies {
        table.push(out, copy_cells(comparison, copy))?;
    }
    table.finish(out)?;
    writeln!(out)?;
    let best = comparison.best();
    let name = best.id.map_or(best.path.display().to_string(), |id| format!("node {id} ({})", best.path.display()));
    let is_tainted = findings.iter().any(|finding| finding.code == Code::UnreplayableTail);
    let through = |offset: Option<Offset>| offset.map(|offset| format!("through offset {offset}"));
    let lines = [
        ("Diverges", comparison.diverges_at.map_or("nowhere".into(), |offset| format!("at offset {offset}"))),
        (
            "Majority",
            format!("{} ({})", through(comparison.majority_offset).unwrap_or("unknown".into()), voters(comparison)),
        ),
        (
            "Committed",
            through(comparison.committed_offset).map_or("nothing provably".into(), |it| format!("provably {it}")),
        ),
        ("Best", if is_tainted { format!("{name}, but it holds a record that cannot be replayed") } else { name }),
    ];
    for (label, text) in lines {
        write_labelled(out, &Cell::toned(label, Tone::Strong), INDENT, &Cell::from(text), look)?;
    }
    findings.iter().try_for_each(|finding| writeln!(out).and_then(|()| write_finding(out, finding, look)))
}

fn voters(comparison: &Comparison) -> String {
    match (words::join(&comparison.voters, ", "), words::join(comparison.missing_voters(), ", ")) {
        (voters, _) if voters.is_empty() => "the voters are unknown".into(),
        (voters, missing) if missing.is_empty() => format!("voters {voters}"),
        (voters, missing) => format!("voters {voters}; no copy of {missing}"),
    }
}

fn copy_cells(comparison: &Comparison, copy: &LogCopy) -> Vec<Cell> {
    let best = comparison.best();
    let offsets = match (copy.start_offset.filter(|start| *start < copy.end_offset), copy.end_offset - 1) {
        (_, Offset(..0)) => "empty".into(),
        (Some(start), last) => format!("{start}-{last}"),
        (None, last) => format!("snapshot to {last}"),
    };
    let election = copy.quorum_state.as_ref().map(|state| {
        let leader = state.leader.map(|id| format!("leader {id}"));
        let vote = state.voted_for.map(|id| format!("voted {id}"));
        words::join([Some(format!("epoch {}", state.epoch)), leader, vote].into_iter().flatten(), ", ")
    });
    let snapshots = match &copy.snapshots[..] {
        [] => "none".into(),
        [only] => only.end_offset.to_string(),
        [older @ .., newest] => format!("{} +{} older", newest.end_offset, older.len()),
    };
    let (state, tone) = match (copy.parts_at, best.end_offset - copy.end_offset) {
        (Some(offset), _) => (format!("parts at {offset}"), Tone::Warning),
        _ if copy.node == best.node => ("best".into(), Tone::Good),
        (None, 0) => ("same".into(), Tone::Good),
        (None, lag @ 1..) => (format!("{} behind", words::thousands(lag)), Tone::Plain),
        (None, _) => ("older epoch".into(), Tone::Warning),
    };
    let state =
        if copy.is_damaged { Cell::toned(format!("{state}, damaged"), Tone::Bad) } else { Cell::toned(state, tone) };
    let role = match (copy.is_voter, copy.id.is_some() && !comparison.voters.is_empty()) {
        (true, _) => "voter",
        (false, true) => "observer",
        (false, false) => "unknown",
    };
    let id = copy.id.map_or("-".into(), |id| id.to_string());
    cells![
        id,
        role,
        offsets,
        copy.last_epoch,
        election.unwrap_or("unknown".into()),
        snapshots,
        state,
        copy.path.display()
    ]
}
