//! Works out the longest sound log that a node's copy and the others allow.

use std::ops::Range;

use super::copy::VettedCopy;
use super::flawed::Flawed;
use super::gaps::across_gaps;
use super::layout::Layout;
use super::losses;
use super::merge::Merged;
use crate::copies::SurveyedLog;
use crate::copies::runs::{self, Run};
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::snapshot::settled_state;
use crate::log::{Log, Snapshot};
use crate::wire::Offset;

#[derive(Debug, Clone, Copy)]
pub struct Goal {
    /// The first offset to remove.
    pub cut_at: Option<Offset>,
    /// Whether no other voter can hold different records, so that a gap may be padded.
    pub is_only_voter: bool,
}

pub fn mend(own: &VettedCopy, others: &[&VettedCopy], goal: Goal, report: &mut Report) -> Result<Layout> {
    let mut merged = Merged::of(own, others, report)?;
    let mut layout = longest(own, &merged, goal.cut_at.unwrap_or(Offset::MAX))?;
    if goal.cut_at.is_none()
        && let Some(longer) = across_gaps(own, &mut merged, &layout, goal, report)?
    {
        layout = longer;
    }
    let known_end = own.known_end().max(merged.survey.end());
    if goal.cut_at.is_none() && layout.end < merged.survey.end() {
        merged.restart_at(layout.end, others, report)?;
        layout = longest(own, &merged, Offset::MAX)?;
    }
    if layout.end < known_end {
        // The next leader would abort what is left of a transaction, and Kafka can replay an aborted one wrongly.
        let settled = settled_state(&layout.preview()?, Offset::MAX)?.0.offset() + 1;
        if settled < layout.end {
            layout = longest(own, &merged, settled)?;
        }
    }
    let is_kept = |flawed: &&Flawed| flawed.original.id.end_offset <= layout.end;
    let unread = own.flawed.iter().filter(|flawed| !is_kept(flawed)).find(|flawed| flawed.lacks_only_footer);
    if let Some(flawed) = unread.filter(|_| goal.cut_at.is_none()) {
        return refuse(
            format!("{} has no footer and cannot be rebuilt, yet Kafka would load it", flawed.original.file.name()),
            format!("give --from-copy; or `--cut-at {}` goes back to the last state that is certain", layout.end),
        );
    }
    losses::describe_repairs(own, &merged, &layout, report);
    losses::describe_losses(own, others, &merged, &layout, goal.cut_at.is_some(), report)?;
    Ok(layout)
}

/// The longest log before `limit` that begins at offset 0 or at a snapshot. Another's snapshot is a last resort.
pub fn longest(own: &VettedCopy, merged: &Merged<'_>, limit: Offset) -> Result<Layout> {
    let runs = runs::within(&merged.survey.runs, Offset::ZERO..limit)?;
    let stretches: Vec<&[Run]> = runs.chunk_by(|a, b| a.offsets.end == b.offsets.start).collect();
    let survey = SurveyedLog { runs: runs.clone(), log: Log::default(), ..merged.survey.clone() };
    let fits = |snapshot: &Snapshot| {
        let end = snapshot.id.end_offset;
        end <= limit && survey.epoch_before(end).is_none_or(|epoch| epoch == snapshot.id.epoch)
    };
    let after = |base: Offset| {
        let holds = |stretch: &&&[Run]| span(stretch).start <= base && base <= span(stretch).end;
        stretches.iter().find(holds).map_or((base, &[][..]), |stretch| (span(stretch).end, *stretch))
    };
    let own_snapshots: Vec<&Snapshot> = own.log().snapshots.iter().filter(|snapshot| fits(snapshot)).collect();
    let is_from_zero = runs
        .first()
        .map_or(limit == Offset::ZERO || own.known_end() == Offset::ZERO, |first| first.offsets.start == Offset::ZERO);
    let own_bases =
        own_snapshots.iter().map(|snapshot| snapshot.id.end_offset).chain(is_from_zero.then_some(Offset::ZERO));
    let offered = merged.offered.iter().map(|(snapshot, _)| snapshot).filter(|snapshot| fits(snapshot));
    let candidates = offered.map(|snapshot| (after(snapshot.id.end_offset), Some(snapshot)));
    let best = candidates.chain(own_bases.map(|base| (after(base), None))).max_by_key(|((end, _), borrowed)| {
        (*end, borrowed.is_none(), borrowed.map(|snapshot| std::cmp::Reverse(snapshot.id)))
    });
    let Some(((end, kept), borrowed)) = best else { return no_beginning(own, limit) };
    let start = kept.first().map_or(end, |first| first.offsets.start);
    let usable = own_snapshots.into_iter().chain(borrowed).filter(|it| (start..=end).contains(&it.id.end_offset));
    Ok(Layout { runs: kept.to_vec(), snapshots: usable.cloned().collect(), end })
}

fn span(runs: &[Run]) -> Range<Offset> {
    runs.first()
        .zip(runs.last())
        .map_or(Offset::ZERO..Offset::ZERO, |(first, last)| first.offsets.start..last.offsets.end)
}

fn no_beginning<T>(own: &VettedCopy, limit: Offset) -> Result<T> {
    let label = own.node.label();
    match own.log().snapshots.first().filter(|oldest| oldest.id.end_offset > limit) {
        Some(oldest) => refuse(
            format!("{label} no longer holds the state before offset {limit}"),
            format!("cut at offset {} or later, or give --from-copy with a longer history", oldest.id.end_offset),
        ),
        None => refuse(
            format!("{label} has neither the log's beginning nor a sound snapshot, so no state can be rebuilt from it"),
            "give --from-copy with another node's copy, a broker's too; `kraftlog recover snapshot` also tries *.deleted files",
        ),
    }
}
