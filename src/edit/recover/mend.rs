//! Works out the longest sound log that a node's copy and the others allow, and what that still loses.

use std::ops::Range;

use super::copy::VettedCopy;
use super::layout::Layout;
use super::merge::Merged;
use super::snapshots::Flawed;
use crate::check::describe_records;
use crate::edit::Report;
use crate::edit::error::{Result, quoted, refuse};
use crate::edit::packer::{Packer, SEGMENT_BYTES};
use crate::edit::run::{self, Run};
use crate::edit::snapshot::settled_state;
use crate::edit::survey::{Strictness, Survey};
use crate::record::metadata::NoOp;
use crate::record::{Record, Versioned};
use crate::storage::{Damage, DamageKind, Log, Segment, Snapshot, SourceFile};
use crate::wire::Offset;
use crate::words;

/// A wider gap is more likely a wrong offset than a lost segment.
const WIDEST_GAP: Offset = 50_000_000;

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
    while goal.cut_at.is_none()
        && let Some(longer) = across_gap(own, &mut merged, &layout, goal, report)?
    {
        layout = longer;
    }
    let known_end = known_end(own).max(merged.survey.end());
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
    describe_repairs(own, &merged, &layout, report);
    describe_losses(own, &merged, &layout, goal, report)?;
    Ok(layout)
}

/// The longest log before `limit` that begins at offset 0 or at a snapshot. Another's snapshot is a last resort.
fn longest(own: &VettedCopy, merged: &Merged<'_>, limit: Offset) -> Result<Layout> {
    let runs = run::within(&merged.survey.runs, 0..limit)?;
    let stretches: Vec<&[Run]> = runs.chunk_by(|a, b| a.offsets.end == b.offsets.start).collect();
    let survey = Survey { runs: runs.clone(), log: Log::default(), ..merged.survey.clone() };
    let fits = |snapshot: &Snapshot| {
        let end = snapshot.id.end_offset;
        end <= limit && survey.epoch_before(end).is_none_or(|epoch| epoch == snapshot.id.epoch)
    };
    let after = |base: Offset| {
        let holds = |stretch: &&&[Run]| span(stretch).start <= base && base <= span(stretch).end;
        stretches.iter().find(holds).map_or((base, &[][..]), |stretch| (span(stretch).end, *stretch))
    };
    let own_snapshots: Vec<&Snapshot> = own.log().snapshots.iter().filter(|snapshot| fits(snapshot)).collect();
    let is_from_zero = runs.first().map_or(limit == 0 || known_end(own) == 0, |first| first.offsets.start == 0);
    let own_bases = own_snapshots.iter().map(|snapshot| snapshot.id.end_offset).chain(is_from_zero.then_some(0));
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
    runs.first().zip(runs.last()).map_or(0..0, |(first, last)| first.offsets.start..last.offsets.end)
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

/// How far the node is known to have come.
fn known_end(own: &VettedCopy) -> Offset {
    let log = &own.node.log;
    let damaged = own.survey.damage.iter().filter(|damage| damage.loses_records()).map(|damage| damage.offset + 1);
    let named = log.snapshots.iter().map(|it| it.id.end_offset).chain(log.segments.iter().map(|it| it.base_offset));
    let scanned = own.survey.epochs.stretches.iter().map(|stretch| stretch.end_offset);
    damaged.chain(named).chain(scanned).fold(own.survey.end(), Offset::max)
}

/// Kafka skips a gap and keeps what follows, so cutting there would lose more than it does.
fn across_gap(
    own: &VettedCopy,
    merged: &mut Merged<'_>,
    layout: &Layout,
    goal: Goal,
    report: &mut Report,
) -> Result<Option<Layout>> {
    let index = merged.survey.runs.partition_point(|run| run.offsets.start <= layout.end);
    let Some(gap) = merged.survey.runs.get(index).map(|next| layout.end..next.offsets.start) else { return Ok(None) };
    let is_it = |damage: &Damage| {
        damage.kind == DamageKind::Gap && damage.offset < gap.end && damage.resumes_at >= Some(gap.end)
    };
    let is_padded = own.survey.damage.iter().any(is_it) && gap.end - gap.start <= WIDEST_GAP;
    let Some(epoch) = merged.survey.epoch_before(gap.start).filter(|_| is_padded) else { return Ok(None) };
    let timestamp = own.log().find(own.log().place_before(gap.end), |batch| batch.base_offset >= gap.end)?;
    let mut packer = Packer::new(gap.start, epoch, timestamp.map_or(0, |(first, _)| first.timestamp), SEGMENT_BYTES)?;
    packer.push_all(gap.clone().map(|_| Versioned::new(Record::NoOp(NoOp::default()), 0)));
    let file = SourceFile::in_memory("padding".into(), packer.into_bytes());
    let padding = Survey::of(&Log::of_segment(Segment { base_offset: gap.start, file }, false))?.runs;
    let count = padding.len();
    merged.survey.runs.splice(index..index, padding);
    let longer = longest(own, merged, Offset::MAX)?;
    // If what follows does not fit the state without the lost records, Kafka would not start at all.
    if Survey::of(&longer.preview()?)?.load(Strictness::Replayable)?.is_err() {
        merged.survey.runs.drain(index..index + count);
        return Ok(None);
    }
    let offsets = words::offsets(gap.start, gap.end - 1);
    if !goal.is_only_voter {
        return refuse(
            format!("{} lacks {offsets}; Kafka would skip them and so differ from its peers", own.node.label()),
            format!(
                "take them from another node with `kraftlog recover log {} --from-copy OTHER`, or add `--cut-at {}` \
                 and let a living quorum refill the rest",
                quoted(&own.node.path),
                gap.start
            ),
        );
    }
    report.actions.push(format!("pad the gap at {offsets} with no-ops, and keep the records after it, as Kafka would"));
    report.lose_committed(format!("{offsets}, which no copy given holds; what they did is unknown"));
    report
        .warnings
        .push("a broker may still hold the gap's records: look there first, and give it to --from-copy".into());
    report.next_steps.push("Move __cluster_metadata-0 aside on every broker, since its copy now differs.".into());
    Ok(Some(longer))
}

fn describe_repairs(own: &VettedCopy, merged: &Merged<'_>, layout: &Layout, report: &mut Report) {
    let (kept, actions) = (span(&layout.runs), &mut report.actions);
    let corrected = layout.runs.iter().filter(|run| run.has_wrong_header).map(|run| run.offsets.start);
    match words::some_of(corrected, 8) {
        offsets if offsets.is_empty() => {}
        offsets => actions.push(format!("correct the batch header at offset {offsets}; the records are intact")),
    }
    for (offsets, from) in &merged.taken {
        let (first, end) = (offsets.start.max(kept.start), offsets.end.min(kept.end));
        actions.extend((first < end).then(|| format!("take {} from {from}", words::offsets(first, end - 1))));
    }
    for snapshot in &layout.snapshots {
        let lender = merged.offered.iter().find(|(offered, _)| offered.file.path == snapshot.file.path);
        let is_own = own.log().snapshots.iter().any(|it| it.id == snapshot.id);
        actions
            .extend(lender.filter(|_| !is_own).map(|(_, from)| format!("take {} from {from}", snapshot.file.name())));
    }
    let (old_start, start) = (own.node.log.start_offset().unwrap_or(Offset::MAX), layout.start());
    if old_start < start {
        let offsets = words::offsets(old_start, start - 1);
        actions.push(format!("drop the log before offset {start}, which a sound snapshot covers"));
        report.losses.push(format!("the history of {offsets}; the state that it led to is kept"));
    }
    let is_used = |snapshot: &Snapshot| layout.snapshots.iter().any(|kept| kept.id == snapshot.id);
    for flawed in &own.flawed {
        let is_rebuilt = flawed.is_rebuilt && is_used(&flawed.original);
        actions.push(Flawed { is_rebuilt, ..flawed.clone() }.action());
    }
    let later = own.log().snapshots.iter().filter(|it| it.id.end_offset > layout.end).map(|it| it.file.name());
    actions.extend(later.map(|name| format!("remove {name}, which lies after the cut")));
}

fn describe_losses(own: &VettedCopy, merged: &Merged<'_>, layout: &Layout, goal: Goal, report: &mut Report) -> Result {
    let end = layout.end;
    // Records of a deposed leader are not missed once a later epoch has replaced them.
    let is_superseded = merged.survey.reach().0 > own.survey.reach().0 && end == merged.survey.end();
    let is_unhealed = |damage: &&Damage| match damage.resumes_at {
        Some(resumes_at) => resumes_at > end,
        None => {
            damage.offset >= end || layout.bytes_from(damage.offset) < damage.length && damage.offset >= layout.start()
        }
    };
    let lossy = own.survey.damage.iter().filter(|damage| damage.loses_records() && !is_superseded);
    let unread: Vec<&Damage> = lossy.filter(is_unhealed).collect();
    let known_end = if is_superseded { end } else { known_end(own) };
    if end >= known_end && unread.is_empty() {
        return Ok(());
    }
    let why = if goal.cut_at.is_some() { "as asked" } else { "where what is sound ends" };
    report.actions.push(format!("cut the log at offset {end}, {why}"));
    let sound = describe_records(&own.node.log, end..Offset::MAX)?;
    let sound_end = own.survey.epochs.stretches.iter().map(|stretch| stretch.end_offset).max().unwrap_or(end);
    let before = report.losses.len();
    if !sound.is_empty() {
        let offsets = words::offsets(end, sound_end - 1);
        match own.is_open_transaction_from(end)? {
            true => report.losses.push(format!("{offsets}, a transaction that never ended: {sound}")),
            false => report.lose_committed(format!("{offsets}: {sound}")),
        }
    }
    for damage in unread {
        let (name, fault) = (damage.file.file_name().unwrap_or_default().display(), damage.describe());
        let what = format!("what cannot be read at byte {} of {name}: {fault}", damage.position);
        // A node acknowledges a batch only once it is whole and synced.
        let is_torn = damage.kind == DamageKind::TornTail && damage.resumes_at.is_none();
        match is_torn && own.node.log.segments.last().is_some_and(|last| last.file.path == damage.file) {
            true => report.losses.push(format!("{what} (a write that was never finished)")),
            false => report.lose_committed(what),
        }
    }
    let named_end = own.node.log.snapshots.last().map_or(0, |newest| newest.id.end_offset);
    if named_end > end.max(sound_end) || report.losses.len() == before {
        let offsets = words::offsets(end.max(sound_end).min(known_end - 1), known_end - 1);
        report.lose_committed(format!("{offsets}, of which only a file's name or a later snapshot tells"));
    }
    Ok(())
}
