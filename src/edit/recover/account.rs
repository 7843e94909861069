//! Says in words what a mended log has gained and lost against the node's own.

use super::copy::VettedCopy;
use super::layout::Layout;
use super::merge::Merged;
use super::snapshots::Flawed;
use crate::check::describe_records;
use crate::edit::Report;
use crate::edit::error::Result;
use crate::storage::{Damage, DamageKind, Snapshot};
use crate::wire::Offset;
use crate::words;

pub fn repairs(own: &VettedCopy, merged: &Merged<'_>, layout: &Layout, report: &mut Report) {
    let (kept, actions) = (layout.start()..layout.end, &mut report.actions);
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

pub fn losses(own: &VettedCopy, merged: &Merged<'_>, layout: &Layout, is_asked: bool, report: &mut Report) -> Result {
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
    let known_end = if is_superseded { end } else { own.known_end() };
    if end >= known_end && unread.is_empty() {
        return Ok(());
    }
    let why = if is_asked { "as asked" } else { "where what is sound ends" };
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
