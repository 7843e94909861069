//! Findings about snapshots.

use std::ops::ControlFlow::{Break, Continue};

use foldhash::HashMap;

use super::contents::describe_records;
use super::difference::Difference;
use super::restart::first_misfit;
use super::survey::Survey;
use super::{AtStart, Code, Finding, Severity};
use crate::record::Record;
use crate::state::{Focus, Image, Problem, Replay, restore};
use crate::storage::{Damage, DamageKind, Entry, Snapshot, SnapshotId, StorageError};
use crate::wire::{Offset, Uuid};
use crate::words;

/// Checks one snapshot. `replay` stands at its offset, if the log before it can be trusted.
pub fn check_one(
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    damage: Option<&Damage>,
    replay: Option<&Replay>,
    findings: &mut Vec<Finding>,
) -> Result<(), StorageError> {
    let mut faults = Vec::from_iter(damage.map(|damage| of_damage(survey, damage)));
    let lacks_only_footer = damage.is_some_and(|damage| damage.kind == DamageKind::NoFooter);
    let mut lost = None;
    if damage.is_none() || lacks_only_footer {
        let (image, problems) = restore(snapshot, &Focus::default())?;
        let unloadable = problems.first.iter().find(|it| !matches!(it, Problem::Damage(it) if Some(it) == damage));
        findings.extend(unloadable.map(of_problem));
        let difference = match replay.filter(|_| unloadable.is_none()) {
            Some(replay) => Difference::between(replay.image(), &image).map(|it| (it.describe(), it.severity())),
            None => forgotten_topics(survey, snapshot, &image)?.map(|words| (words, Severity::Error)),
        };
        if let Some((words, severity)) = difference {
            let base = replay.and_then(|replay| replay.snapshot);
            let base = base.map(|base| format!(" from the snapshot at {}", base.end_offset)).unwrap_or_default();
            let message = format!("against the replay of the log{base}, the snapshot {words}");
            let finding = Finding::new(Code::SnapshotDiffers, message).severity(severity);
            faults.push(finding.file(&snapshot.file.path).offset(snapshot.last_offset()));
            lost = Some(words);
        }
        findings.extend(misnamed(survey, snapshot, replay)?);
    }
    let is_newest = snapshot.id.end_offset == survey.covered();
    let is_loaded = is_newest && !faults.is_empty() && (damage.is_none() || lacks_only_footer);
    let misfit = if is_loaded { first_misfit(survey)? } else { None };
    findings.extend(faults.into_iter().map(|finding| match (&misfit, &lost) {
        _ if !is_newest => finding.starts("Kafka starts from a newer snapshot"),
        _ if !is_loaded => finding,
        (Some(misfit), _) => misfit.explain(finding, survey),
        (None, Some(words)) => {
            finding.predict(AtStart::Loses, format!("Kafka starts without a warning, with a state that {words}"))
        }
        (None, None) if replay.is_some() => finding.starts("Kafka loads it without a warning; only the footer is gone"),
        (None, None) => {
            finding.predict(AtStart::Loses, "Kafka loads it without a warning, and without what was cut off")
        }
    }));
    Ok(())
}

pub fn of_damage(survey: &Survey<'_>, damage: &Damage) -> Finding {
    let (code, is_fatal) = match damage.kind {
        DamageKind::NoFooter => (Code::SnapshotNoFooter, false),
        DamageKind::NoHeader => (Code::SnapshotNoHeader, !survey.is_only_broker()),
        ref kind => (Code::SnapshotDamaged, *kind == DamageKind::BadCrc),
    };
    let finding = Finding::new(code, describe(damage)).place(&damage.file, damage.position);
    if is_fatal { finding.refuses() } else { finding }
}

/// Leaves out the offsets, which in a snapshot are not the log's.
fn describe(damage: &Damage) -> String {
    Damage { resumes_at: Some(damage.offset), ..damage.clone() }.describe()
}

fn of_problem(problem: &Problem) -> Finding {
    let (file, position, message) = match problem {
        Problem::Damage(damage) => (&damage.file, damage.position, describe(damage)),
        Problem::Undecodable { place, error } => {
            (&place.file, place.position, format!("a record is unreadable: {error}"))
        }
        Problem::Rejected { place, record_type, rejection } => {
            (&place.file, place.position, format!("a {} record does not fit: {rejection}", record_type.short_name()))
        }
    };
    Finding::new(Code::SnapshotDamaged, message).place(file, position)
}

/// With no state to start from, the records that a snapshot covers still name topics that it must have.
fn forgotten_topics(survey: &Survey<'_>, snapshot: &Snapshot, image: &Image) -> Result<Option<String>, StorageError> {
    let (log, end) = (&survey.node.log, snapshot.id.end_offset);
    // Any later snapshot is held against a replay, and a deletion may lie in a hole or past the log's end.
    let is_first = survey
        .sound_snapshots()
        .all(|other| other.id.end_offset >= end || Some(other.id.end_offset) < log.start_offset());
    if !is_first || !survey.damage.is_empty() || survey.log_end() < Some(end) {
        return Ok(None);
    }
    let mut lacking: HashMap<Uuid, String> = HashMap::default();
    log.scan(log.place_before(0), |entry| {
        let Entry::Batch { batch, .. } = entry else { return Continue(()) };
        let _ = batch.for_each_record(|raw| {
            let Some(Ok(decoded)) = (raw.offset < end).then(|| raw.decode()) else { return };
            let (id, name) = match &decoded.record {
                Record::Topic(topic) => (topic.topic_id, Some(&topic.name)),
                Record::PartitionChange(change) => (change.topic_id, None),
                Record::RemoveTopic(topic) => return drop(lacking.remove(&topic.topic_id)),
                Record::AbortTransaction(_) => return lacking.clear(),
                _ => return,
            };
            if image.topics.get(id).is_none() {
                lacking.entry(id).or_insert_with(|| name.map_or_else(|| format!("id {id}"), ToString::to_string));
            }
        });
        if batch.end_offset() < end { Continue(()) } else { Break(()) }
    })?;
    let mut names: Vec<String> = lacking.into_values().map(|name| format!("topic {name}")).collect();
    names.sort();
    Ok((!names.is_empty()).then(|| format!("lacks {}", words::some_of(names, 5))))
}

fn misnamed(
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    replay: Option<&Replay>,
) -> Result<Option<Finding>, StorageError> {
    let (named, offset) = (snapshot.id.epoch, snapshot.last_offset());
    let mut inner = named;
    snapshot.scan(|entry| {
        if let Entry::Batch { batch, .. } = entry {
            inner = batch.epoch();
        }
        Break(())
    })?;
    let times = snapshot.timestamp()?.zip(replay.and_then(|replay| replay.last).map(|last| last.timestamp));
    let finding = |message| Finding::new(Code::SnapshotMisnamed, message).file(&snapshot.file.path).offset(offset);
    Ok(match (survey.epochs.at(offset), times) {
        _ if !snapshot.is_named => None,
        _ if inner != named => Some(finding(format!("its name says epoch {named}, but its batches say {inner}"))),
        (Some(logged), _) if logged != named => {
            Some(finding(format!("its name says epoch {named}, but the log has epoch {logged} at offset {offset}")))
        }
        (_, Some((header, logged))) if header != logged => {
            let apart = words::duration(header.saturating_sub(logged).saturating_abs());
            let message = format!("the time in its header is {apart} away from that of offset {offset} in the log");
            Some(finding(message).severity(Severity::Warning))
        }
        _ => None,
    })
}

pub fn check_ahead(survey: &Survey<'_>) -> Result<Option<Finding>, StorageError> {
    let log = &survey.node.log;
    let (Some(snapshot), Some(end)) = (log.snapshots.last(), survey.log_end()) else { return Ok(None) };
    let SnapshotId { end_offset, epoch } = snapshot.id;
    let last_epoch = survey.epochs.stretches.last().map(|last| last.epoch);
    let message = match last_epoch {
        // A damaged tail has a finding of its own.
        _ if survey.damage.last().is_some_and(|damage| damage.resumes_at.is_none()) => return Ok(None),
        _ if end < end_offset => {
            format!("the log lacks {}, which the snapshot covers", words::offsets(end, end_offset - 1))
        }
        Some(last) if last < epoch => format!("the snapshot has epoch {epoch}, but the log ends in epoch {last}"),
        _ => return Ok(None),
    };
    let finding = Finding::new(Code::SnapshotAhead, message).file(&snapshot.file.path).offset(end);
    let lost = match describe_records(log, end_offset..Offset::MAX)? {
        records if records.is_empty() => "whatever once followed it".into(),
        records => records,
    };
    let text = format!("Kafka deletes the log and resumes from the snapshot, without {lost}");
    Ok(Some(if last_epoch > Some(epoch) { finding } else { finding.predict(AtStart::Loses, text) }))
}

/// Checks what formatting wrote, and returns the state that it gives a new cluster.
pub fn check_bootstrap(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<Image, StorageError> {
    let mut initial = Image::default();
    for (snapshot, is_zero) in
        [(survey.node.bootstrap_checkpoint()?, false), (survey.node.log.zero_checkpoint.clone(), true)]
    {
        let Some(snapshot) = snapshot else { continue };
        let (image, problems) = restore(&snapshot, &Focus::default())?;
        if let Some(problem) = problems.first.first() {
            let finding = Finding { code: Code::BootstrapDamaged, ..of_problem(problem) };
            let finding = finding.hint(Code::BootstrapDamaged.next_step());
            let is_bad_crc = matches!(problem, Problem::Damage(damage) if damage.kind == DamageKind::BadCrc);
            findings.push(if is_bad_crc && !is_zero && !survey.is_only_broker() { finding.refuses() } else { finding });
        } else if image.metadata_version().is_some() {
            initial = image;
        } else if !is_zero {
            findings
                .push(Finding::new(Code::BootstrapDamaged, "it sets no metadata.version").file(&snapshot.file.path));
        }
    }
    Ok(initial)
}
