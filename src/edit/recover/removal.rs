//! `recover log --drop`: puts no-ops in the place of single records.
//!
//! Every record keeps its offset, since broker epochs are offsets. But all from the first changed batch on moves to
//! unused epochs. Raft tells histories apart only by offset and epoch, so any other node then sees the difference,
//! and fetches the new batches.

use std::collections::{BTreeMap, BTreeSet};

use crate::advice::CommandLine;
use crate::check::describe_records;
use crate::copies::SurveyedLog;
use crate::copies::runs;
use crate::edit::error::{Result, refuse};
use crate::edit::packer::Packer;
use crate::edit::{Report, Target};
use crate::log::{Batch, BatchBuilder};
use crate::record::metadata::NoOp;
use crate::record::{Record, Versioned};
use crate::state::{Focus, Problem, Replay};
use crate::wire::Offset;
use crate::words;

/// The offsets whose records have yet to go. It names each as a loss.
pub fn pending(log: &SurveyedLog, asked: &[Offset], report: &mut Report) -> Result<BTreeSet<Offset>> {
    let mut pending = BTreeSet::new();
    for &offset in asked.iter().collect::<BTreeSet<_>>() {
        let Some(run) = runs::holding(&log.runs, offset) else {
            let start = log.runs.first().map_or(log.end(), |first| first.offsets.start);
            return refuse(
                format!("the log has no record at offset {offset}; it starts at {start} and ends before {}", log.end()),
                "`kraftlog check` names the offset of a poison record; what only a snapshot holds is changed with `kraftlog produce`",
            );
        };
        let bytes = run.bytes()?;
        let Some(batch) = runs::batches(&bytes).find(|batch| batch.last_offset() >= offset) else { continue };
        let mut is_no_op = false;
        let _ = batch.for_each_record(|raw| {
            let is_plain = raw.key.is_none() && raw.timestamp_delta == 0 && raw.headers == [0];
            is_no_op |= raw.offset == offset && is_plain && raw.value_bytes() == no_op().to_bytes();
        });
        if is_no_op {
            report.actions.push(format!("leave offset {offset} as it is: it holds a no-op"));
            continue;
        }
        let held = describe_records(&log.log, offset..offset + 1)?;
        report.lose_committed(format!(
            "offset {offset}: {}",
            if held.is_empty() { "an unreadable record" } else { &held }
        ));
        pending.insert(offset);
    }
    Ok(pending)
}

/// Copies the log from the packer's offset on. Its epochs keep their distances, since elections go with them.
pub fn rewrite(log: &SurveyedLog, drops: &BTreeSet<Offset>, packer: &mut Packer) -> Result {
    let tail = runs::within(&log.runs, packer.next_offset()..Offset::MAX)?;
    let shift = tail.first().map_or(0, |first| packer.epoch - first.epoch);
    for run in tail {
        packer.epoch = run.epoch + shift;
        for batch in runs::batches(&run.bytes()?) {
            match drops.range(batch.base_offset..batch.end_offset()).next() {
                None => packer.copy_batch(&batch),
                Some(_) => runs::batches(&without(&batch, drops)?).for_each(|part| packer.copy_batch(&part)),
            }
        }
    }
    Ok(())
}

/// A no-op is a data record, so a batch of Raft's own records may become several.
fn without(batch: &Batch<'_>, drops: &BTreeSet<Offset>) -> Result<Vec<u8>> {
    let mut kept = BTreeMap::new();
    let _ = batch.for_each_record(|raw| {
        let control_key = raw.key.filter(|_| raw.is_control).and_then(|key| key.first_chunk().copied());
        kept.insert(raw.offset, (control_key, raw.value_bytes().to_vec()));
    });
    let (mut builder, mut bytes) = (BatchBuilder::default(), Vec::new());
    let (mut offset, mut was_control) = (batch.base_offset, false);
    let finish = |builder: &mut BatchBuilder, end: Offset, bytes: &mut Vec<u8>| {
        if builder.count() > 0 {
            builder.finish(end - i64::from(builder.count()), batch.epoch(), batch.max_timestamp(), bytes);
        }
    };
    while offset < batch.end_offset() {
        let (control_key, value) = match kept.remove(&offset) {
            _ if drops.contains(&offset) => (None, no_op().to_bytes()),
            Some(record) => record,
            None => {
                return refuse(
                    format!("the record at offset {offset} cannot be read from its batch, so it cannot be kept"),
                    format!("add --drop {offset} too, or use --cut-at {}", batch.base_offset),
                );
            }
        };
        if control_key.is_some() != was_control {
            finish(&mut builder, offset, &mut bytes);
        }
        was_control = control_key.is_some();
        builder.push_encoded(control_key, &value);
        offset += 1;
    }
    finish(&mut builder, offset, &mut bytes);
    Ok(bytes)
}

/// Refuses if later records need one that is dropped. Those that were bad before are named like any poison record.
pub fn require_replayable(
    before: &SurveyedLog,
    after: &Replay,
    drops: &BTreeSet<Offset>,
    targets: &[Target],
    report: &mut Report,
) -> Result {
    let Some(first) = drops.first() else { return Ok(()) };
    if after.image().metadata_version().is_none() && after.image().vendor().is_none() {
        return refuse(
            "the log would have no metadata.version, and Kafka before 3.3 cannot read a no-op",
            format!("use --cut-at {first}"),
        );
    }
    let offset_of = |problem: &Problem| match problem {
        Problem::Rejected { place, .. } => Some(place.offset),
        _ => None,
    };
    let mut earlier = Replay::near(&before.log, *first - 1, Focus::default())?;
    earlier.advance(Offset::MAX, &mut ())?;
    let known: Vec<Offset> = earlier.problems.first.iter().filter_map(offset_of).collect();
    let is_new = |problem: &&Problem| offset_of(problem).is_some_and(|offset| !known.contains(&offset));
    let broken: Vec<&Problem> = after.problems.first.iter().filter(is_new).collect();
    if let Some(problem) = broken.first() {
        let command = CommandLine::kraftlog("recover log").paths(targets.iter().map(|target| &target.node.path));
        let all = drops.iter().copied().chain(broken.iter().copied().filter_map(offset_of));
        let command = command.option("--drop", words::join(all, ","));
        return refuse(
            format!("later records depend on what would be dropped: {problem}"),
            format!(
                "to drop those too, run `{command}`; to undo a record's effect, add a new one with `kraftlog produce`"
            ),
        );
    }
    if let Some(began) = after.open_transaction().filter(|_| earlier.open_transaction().is_none()) {
        return refuse(
            format!("the transaction of offset {} would never end, and Kafka would abort all after it", began.offset),
            format!("add --drop {} to keep its records without a transaction", began.offset),
        );
    }
    let (offsets, epoch) = (words::some_of(drops, 8), after.last.map(|last| last.epoch).unwrap_or_default());
    report.actions.push(format!(
        "put a no-op in the place of offset {offsets}. All other records keep their offsets, and the log ends in epoch {epoch}"
    ));
    Ok(())
}

fn no_op() -> Versioned<'static> {
    Versioned::new(Record::NoOp(NoOp::default()), 0)
}
