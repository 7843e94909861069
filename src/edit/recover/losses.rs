//! Says in words what a mended log has gained and lost against the node's own.

use std::collections::BTreeSet;
use std::ops::Range;

use super::copy::VettedCopy;
use super::flawed::Flawed;
use super::layout::Layout;
use super::merge::{Leap, Merged};
use crate::advice::CommandLine;
use crate::check::describe_records;
use crate::copies::runs;
use crate::edit::Report;
use crate::edit::error::Result;
use crate::log::{Damage, DamageKind, Snapshot};
use crate::wire::Offset;
use crate::words;

/// How many places of one sort a plan names. It sums up the rest in one more line.
pub const PLACES_NAMED: usize = 10;

pub fn describe_repairs(own: &VettedCopy, merged: &Merged<'_>, layout: &Layout, report: &mut Report) {
    let (kept, actions) = (layout.start()..layout.end, &mut report.actions);
    let corrected = layout.runs.iter().filter(|run| run.has_wrong_header).map(|run| run.offsets.start);
    match words::some_of(corrected, 8) {
        offsets if offsets.is_empty() => {}
        offsets => actions.push(format!("correct the batch header at offset {offsets}; the records are intact")),
    }
    describe_taken(merged, &kept, actions);
    for snapshot in &layout.snapshots {
        let lender = merged.offered.iter().find(|(offered, _)| offered.file.path == snapshot.file.path);
        let is_own = own.log().snapshots.iter().any(|it| it.id == snapshot.id);
        actions
            .extend(lender.filter(|_| !is_own).map(|(_, from)| format!("take {} from {from}", snapshot.file.name())));
    }
    let (old_start, start) = (own.node.log.start_offset().unwrap_or(Offset::MAX), layout.start());
    let leap = merged.leap.filter(|leap| leap.from.1 <= start);
    let is_state_kept = leap.is_none_or(|leap| leap.is_within_epoch());
    if old_start < start {
        actions.push(format!("drop the log before offset {start}, which a sound snapshot covers"));
        let offsets = words::offsets(old_start, start - 1);
        report
            .losses
            .extend(is_state_kept.then(|| format!("the history of {offsets}; the state that it led to is kept")));
    }
    let is_used = |snapshot: &Snapshot| layout.snapshots.iter().any(|kept| kept.id == snapshot.id);
    for flawed in &own.flawed {
        let is_rebuilt = flawed.is_rebuilt && is_used(&flawed.original);
        actions.push(Flawed { is_rebuilt, ..flawed.clone() }.action());
    }
    let later = own.log().snapshots.iter().filter(|it| it.id.end_offset > layout.end).map(|it| it.file.name());
    actions.extend(later.map(|name| format!("remove {name}, which lies after the cut")));
    if let Some(leap) = leap {
        doubt_leap(own, leap, report);
    }
}

fn describe_taken(merged: &Merged<'_>, kept: &Range<Offset>, actions: &mut Vec<String>) {
    let mut taken = Vec::new();
    for (offsets, from) in &merged.taken {
        let used = offsets.start.max(kept.start)..offsets.end.min(kept.end);
        if !used.is_empty() {
            taken.push((used, from));
        }
    }
    let (named, rest) = taken.split_at(taken.len().min(PLACES_NAMED));
    for (offsets, from) in named {
        actions.push(format!("take {} from {from}", words::offsets(offsets.start, offsets.end - 1)));
    }
    if !rest.is_empty() {
        let lenders: BTreeSet<&String> = rest.iter().map(|(_, from)| *from).collect();
        let (places, lenders) = (words::count(rest.len(), "more place"), words::join(lenders, " and "));
        actions.push(format!("take the records at {places} from {lenders}"));
    }
}

/// Raft puts every committed record into each later snapshot. A quorum that was recovered or formatted anew does not.
fn doubt_leap(own: &VettedCopy, leap: Leap<'_>, report: &mut Report) {
    let ((epoch, end), other) = (leap.from, &leap.to.node);
    let doubt = format!(
        "{} does not hold offset {}, so it cannot be verified that its snapshot continues this log",
        other.label(),
        end - 1
    );
    let diff = CommandLine::kraftlog("diff").path(&own.node.path).path_option("--against", &other.path);
    let diff = format!("`{diff}` shows what changes");
    if leap.is_within_epoch() {
        report.warnings.push(format!(
            "{doubt}. Both have epoch {epoch}, so it does unless the cluster was formatted anew; {diff}"
        ));
    } else {
        let offsets = words::offsets(Offset::ZERO, end - 1);
        report.lose_committed(format!(
            "what {offsets} did, if the quorum has since been recovered or formatted anew: {doubt}. A copy that \
             reaches back to that offset would settle it; {diff}"
        ));
    }
}

pub fn describe_losses(
    own: &VettedCopy,
    others: &[&VettedCopy],
    merged: &Merged<'_>,
    layout: &Layout,
    is_asked: bool,
    report: &mut Report,
) -> Result {
    let end = layout.end;
    // Records of a deposed leader are not missed once a later epoch has replaced them.
    let is_superseded = merged.survey.reach().0 > own.survey.reach().0 && end == merged.survey.end();
    let is_unhealed = |damage: &&Damage| match damage.resumes_at {
        Some(resumes_at) => resumes_at > end,
        // Where such damage ends is unknown, so it is healed only by as many sound bytes, also below a snapshot.
        None => damage.offset >= end || layout.bytes_from(damage.offset) < damage.length,
    };
    let lossy = own.survey.damage.iter().filter(|damage| damage.loses_records() && !is_superseded);
    let unread: Vec<&Damage> = lossy.filter(is_unhealed).collect();
    let known_end = if is_superseded { end } else { own.known_end() };
    if end >= known_end && unread.is_empty() {
        return Ok(());
    }
    let why = if is_asked { "as asked" } else { "where what is sound ends" };
    report.actions.push(format!("cut the log at offset {end}, {why}"));
    let sound_end = own.survey.epochs.stretches.iter().map(|stretch| stretch.end_offset).max().unwrap_or(end);
    let before = report.losses.len();
    if end < sound_end {
        name_records(own, others, end..sound_end, report)?;
        if is_asked {
            let dump = CommandLine::kraftlog("dump")
                .path(&own.node.path)
                .option("--from", end)
                .fixed("-o jsonl --show-secrets");
            report.warnings.push(format!("to keep any of the records that are cut, save them first: `{dump}`"));
        }
    }
    let (named, rest) = unread.split_at(unread.len().min(PLACES_NAMED));
    for damage in named {
        let (name, fault) = (damage.file.file_name().unwrap_or_default().display(), damage.describe());
        let what = format!("what cannot be read at byte {} of {name}: {fault}", damage.position);
        // A node acknowledges a batch only once it is whole and synced.
        let is_torn =
            damage.kind == DamageKind::TornTail && damage.resumes_at.is_none() && own.shown_end() <= damage.offset;
        match is_torn && own.node.log.segments.last().is_some_and(|last| last.file.path == damage.file) {
            true => report.losses.push(format!("{what} (a write that was never finished)")),
            false => report.lose_committed(what),
        }
    }
    if let Some(first) = rest.first() {
        let places = words::count(rest.len(), "more place");
        report.lose_committed(format!("what cannot be read at {places}, from offset {} on", first.offset));
    }
    if own.shown_end() > end.max(sound_end) || report.losses.len() == before {
        let offsets = words::offsets(end.max(sound_end).min(known_end - 1), known_end - 1);
        report.lose_committed(format!("{offsets}, of which only a file's name or a later snapshot tells"));
    }
    Ok(())
}

/// Says what each part of `lost` held, as far as any copy of this history tells.
fn name_records(own: &VettedCopy, others: &[&VettedCopy], lost: Range<Offset>, report: &mut Report) -> Result {
    let mut copies = vec![own];
    for other in others {
        copies.extend(own.survey.overlap(&other.survey)?.parts_at.is_none().then_some(*other));
    }
    let never_ended = own.is_open_transaction_from(lost.start)?;
    let mut parts = holders(&copies, lost);
    let rest = parts.split_off(parts.len().min(PLACES_NAMED));
    for (part, holder) in parts {
        let offsets = words::offsets(part.start, part.end - 1);
        // The node may also have sound batches that are in no run.
        let records = describe_records(&copies[holder.unwrap_or(0)].node.log, part)?;
        if records.is_empty() {
            report.lose_committed(format!("{offsets}, which no copy given holds; what they did is unknown"));
        } else if never_ended && holder.is_none_or(|index| index == 0) {
            report.losses.push(format!("{offsets}, a transaction that never ended: {records}"));
        } else {
            report.lose_committed(format!("{offsets}: {records}"));
        }
    }
    if let Some(((first, _), (last, _))) = rest.first().zip(rest.last()) {
        let holders: BTreeSet<usize> = rest.iter().filter_map(|(_, holder)| *holder).collect();
        let mut what = words::offsets(first.start, last.end - 1);
        let holes = rest.iter().filter(|(_, holder)| holder.is_none()).count();
        if holes > 0 {
            what += &format!(", with {} that no copy given holds", words::count(holes, "part"));
        }
        for node in holders.into_iter().map(|index| &copies[index].node) {
            what += &format!("; {} has {}", node.label(), describe_records(&node.log, first.start..last.end)?);
        }
        report.lose_committed(what);
    }
    Ok(())
}

/// Splits `range` into parts, each with the index of the first copy that holds it.
fn holders(copies: &[&VettedCopy], range: Range<Offset>) -> Vec<(Range<Offset>, Option<usize>)> {
    let edges = copies.iter().flat_map(|copy| &copy.survey.runs).flat_map(|run| [run.offsets.start, run.offsets.end]);
    let mut edges: Vec<Offset> = edges.filter(|edge| range.contains(edge)).chain([range.start, range.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut parts = Vec::<(Range<Offset>, Option<usize>)>::new();
    for pair in edges.windows(2) {
        let holder = copies.iter().position(|copy| runs::holding(&copy.survey.runs, pair[0]).is_some());
        match parts.last_mut() {
            Some((part, known)) if *known == holder => part.end = pair[1],
            _ => parts.push((pair[0]..pair[1], holder)),
        }
    }
    parts
}
