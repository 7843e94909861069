//! Findings about snapshots.

use std::ops::ControlFlow::{Break, Continue};

use foldhash::HashMap;

use super::contents::describe_records;
use super::difference::Difference;
use super::restart::{self, Loading};
use super::survey::Survey;
use super::{AtStart, Code, Finding, Severity};
use crate::files::ReadError;
use crate::log::{Damage, DamageKind, Entry, Snapshot, SnapshotId};
use crate::record::Record;
use crate::state::{Focus, Image, Problem, Replay, restore};
use crate::wire::{Offset, Uuid};
use crate::words;

/// Checks one snapshot. `replay` stands at its offset, if the log before it can be trusted.
pub fn check_one(
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    damage: Option<&Damage>,
    replay: Option<&Replay>,
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let mut faults = Vec::from_iter(damage.map(|damage| of_damage(snapshot, damage)));
    if damage.is_none_or(|damage| damage.kind == DamageKind::NoFooter) {
        let (image, problems) = restore(snapshot, &Focus::default())?;
        let unloadable = problems.first.iter().find(|it| !matches!(it, Problem::Damage(it) if Some(it) == damage));
        faults.extend(unloadable.map(|problem| of_problem(snapshot, problem)));
        let difference = match replay.filter(|_| unloadable.is_none()) {
            Some(replay) => Difference::between(replay.image(), &image).map(|it| (it.describe(), it.severity())),
            None => forgotten_topics(survey, snapshot, &image)?.map(|words| (words, Severity::Error)),
        };
        faults.extend(difference.map(|(words, severity)| {
            let base = replay.and_then(|replay| replay.snapshot);
            let base = base.map(|base| format!(" from the snapshot at {}", base.end_offset)).unwrap_or_default();
            let message = format!("against the replay of the log{base}, the snapshot {words}");
            let finding = Finding::new(Code::SnapshotDiffers, message).severity(severity);
            finding.file(&snapshot.file.path).offset(snapshot.last_offset())
        }));
        faults.extend(misnamed(survey, snapshot, replay)?);
    }
    let Some(first) = faults.first().cloned() else { return Ok(()) };
    let at_start = match snapshot.id.end_offset == survey.covered() {
        true => with_loading(first, survey, snapshot, replay)?.at_start,
        false => first.starts("Kafka starts from a newer snapshot").at_start,
    };
    findings.extend(faults.into_iter().map(|finding| Finding { at_start: at_start.clone(), ..finding }));
    Ok(())
}

/// Adds what becomes of a start from this faulty snapshot.
fn with_loading(
    finding: Finding,
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    replay: Option<&Replay>,
) -> Result<Finding, ReadError> {
    let Loading::Loaded(restart) = restart::load(snapshot)? else { return Ok(finding.refuses()) };
    let lost = replay.map(|replay| Difference::between(replay.image(), &restart.image));
    let has_level = restart.image.metadata_version().is_some();
    if let Some(misfit) = restart.first_misfit(survey)? {
        return Ok(misfit.explain(finding, survey));
    }
    Ok(match lost {
        Some(None) => finding.starts("Kafka loads it without a warning, and has all of its state"),
        Some(Some(lost)) if has_level => finding
            .predict(AtStart::Loses, format!("Kafka starts without a warning, with a state that {}", lost.describe())),
        _ if finding.code == Code::SnapshotDiffers && has_level => {
            finding.predict(AtStart::Loses, "Kafka starts without a warning, and without these topics")
        }
        _ => finding
            .unsure("Kafka takes what it can read without a warning; the state may be incomplete, or stop it later"),
    })
}

pub fn of_damage(snapshot: &Snapshot, damage: &Damage) -> Finding {
    let (code, message) = match damage.kind {
        DamageKind::NoFooter => (Code::SnapshotNoFooter, damage.describe()),
        DamageKind::NoHeader => (Code::SnapshotNoHeader, damage.describe()),
        DamageKind::Gap if damage.position == 0 => {
            (Code::SnapshotNoHeader, "the snapshot lacks its first batch".into())
        }
        DamageKind::Gap => (Code::SnapshotDamaged, "batches are missing from the snapshot".into()),
        // This leaves out the lost offsets, which in a snapshot are not the log's.
        _ => (Code::SnapshotDamaged, Damage { resumes_at: Some(damage.offset), ..damage.clone() }.describe()),
    };
    Finding::new(code, message).place(&snapshot.file.path, damage.position)
}

fn of_problem(snapshot: &Snapshot, problem: &Problem) -> Finding {
    let (place, message) = match problem {
        Problem::Damage(damage) => return of_damage(snapshot, damage),
        Problem::Undecodable { place, error } => (place, format!("a record is unreadable: {error}")),
        Problem::Rejected { place, record_type, rejection } => {
            (place, format!("a {} record does not fit: {rejection}", record_type.short_name()))
        }
    };
    Finding::new(Code::SnapshotDamaged, message).place(&place.file, place.position)
}

/// With no state to start from, the records that a snapshot covers still name topics that it must have.
fn forgotten_topics(survey: &Survey<'_>, snapshot: &Snapshot, image: &Image) -> Result<Option<String>, ReadError> {
    let (log, end) = (&survey.node.log, snapshot.id.end_offset);
    // Any later snapshot is held against a replay, and a deletion may lie in a hole or past the log's end.
    let is_first = survey
        .sound_snapshots()
        .all(|other| other.id.end_offset >= end || Some(other.id.end_offset) < log.start_offset());
    if !is_first || !survey.damage.is_empty() || survey.log_end() < Some(end) {
        return Ok(None);
    }
    let mut lacking: HashMap<Uuid, String> = HashMap::default();
    log.scan(log.place_before(Offset::ZERO), |entry| {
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

fn misnamed(survey: &Survey<'_>, snapshot: &Snapshot, replay: Option<&Replay>) -> Result<Option<Finding>, ReadError> {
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
            let apart = words::duration((header - logged).saturating_abs());
            let message = format!("the time in its header is {apart} away from that of offset {offset} in the log");
            Some(finding(message).severity(Severity::Warning))
        }
        _ => None,
    })
}

pub fn check_ahead(survey: &Survey<'_>) -> Result<Option<Finding>, ReadError> {
    let log = &survey.node.log;
    let (Some(snapshot), Some(end)) = (log.snapshots.last(), survey.log_end()) else { return Ok(None) };
    let SnapshotId { end_offset, epoch } = snapshot.id;
    // Kafka goes by the highest epoch that it has seen.
    let last_epoch = survey.epochs.stretches.iter().map(|stretch| stretch.epoch).max();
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
    Ok(Some(match last_epoch > Some(epoch) {
        true => finding.unsure("Kafka keeps the log, which has a later epoch than the snapshot, and may fail on it"),
        false => finding.predict(AtStart::Loses, text),
    }))
}

/// Checks what formatting wrote, and returns the state that it gives a new cluster.
pub fn check_bootstrap(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<Image, ReadError> {
    let mut initial = Image::default();
    for (snapshot, is_zero) in
        [(survey.node.bootstrap_checkpoint()?, false), (survey.node.log.zero_checkpoint.clone(), true)]
    {
        let Some(snapshot) = snapshot else { continue };
        let (image, problems) = restore(&snapshot, &Focus::default())?;
        let fault = match problems.first.first() {
            Some(problem) => Some(of_problem(&snapshot, problem)),
            None if is_zero || image.metadata_version().is_some() => None,
            None => Some(Finding::new(Code::BootstrapDamaged, "it sets no metadata.version").file(&snapshot.file.path)),
        };
        if let Some(fault) = fault {
            let finding = Finding { code: Code::BootstrapDamaged, ..fault }.hint(Code::BootstrapDamaged.next_step());
            findings.push(match restart::load(&snapshot)? {
                _ if is_zero && survey.covered() > Offset::ZERO => finding.starts("Kafka starts from a newer snapshot"),
                Loading::Refused => finding.refuses(),
                Loading::Loaded(_) => finding.unsure("Kafka takes what it can read, and exits if that is too little"),
            });
        } else if image.metadata_version().is_some() {
            initial = image;
        }
    }
    Ok(initial)
}
