//! Holds each of a node's snapshots against the replay of its log.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow::{Break, Continue};

use super::{Mismatch, Survey};
use crate::files::ReadError;
use crate::log::{Damage, DamageKind, Entry, Log, PointError, Snapshot};
use crate::record::Record;
use crate::state::{Focus, Image, Observer, Problem, Problems, Replay, restore, restore_known};
use crate::wire::{Epoch, Offset, Uuid};
use crate::words;

pub struct AuditedSnapshot<'a> {
    pub snapshot: &'a Snapshot,
    /// The gravest first.
    pub flaws: Vec<Flaw>,
    /// The log's own state at the snapshot's offset, if the log before it can be trusted.
    pub witness: Option<&'a Replay>,
}

pub enum Flaw {
    /// Damage, or a record that cannot be decoded or applied.
    Unreadable(Problem),
    /// It is not the witness's state.
    Differs(Mismatch),
    /// The same, but later records fit the snapshot better than the log. Kafka can put an aborted transaction into a
    /// snapshot and build on it, and then the snapshot is what counts.
    DiffersAndIsBuiltOn(Mismatch),
    /// There is no witness, but records that it covers name these topics.
    LacksTopics(Vec<String>),
    /// Its batches have another epoch than its name.
    InnerEpoch { named: Epoch, inner: Epoch },
    /// The log has another epoch at its offset, so the two may be of different histories.
    LoggedEpoch { named: Epoch, logged: Epoch, offset: Offset },
    /// The time in its header is not that of its last record.
    Time { milliseconds_apart: i64, offset: Offset },
}

impl Flaw {
    pub fn of_damage(damage: &Damage) -> Self {
        Self::Unreadable(Problem::Damage(damage.clone()))
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(Problem::Damage(damage)) => match damage.kind {
                DamageKind::Gap if damage.position == 0 => f.write_str("the snapshot lacks its first batch"),
                DamageKind::Gap => f.write_str("batches are missing from the snapshot"),
                // This leaves out the lost offsets, which in a snapshot are not the log's.
                _ => f.write_str(&Damage { resumes_at: Some(damage.offset), ..damage.clone() }.describe()),
            },
            Self::Unreadable(Problem::Undecodable { error, .. }) => write!(f, "a record is unreadable: {error}"),
            Self::Unreadable(Problem::Rejected { record_type, rejection, .. }) => {
                write!(f, "a {} record does not fit: {rejection}", record_type.short_name())
            }
            Self::Differs(mismatch) | Self::DiffersAndIsBuiltOn(mismatch) => {
                write!(f, "against the log, it {}", mismatch.describe())
            }
            Self::LacksTopics(names) => {
                let topics = words::some_of(names.iter().map(|name| format!("topic {name}")), 5);
                write!(f, "against the replay of the log, the snapshot lacks {topics}")
            }
            Self::InnerEpoch { named, inner } => write!(f, "its name says epoch {named}, but its batches say {inner}"),
            Self::LoggedEpoch { named, logged, offset } => {
                write!(f, "its name says epoch {named}, but the log has epoch {logged} at offset {offset}")
            }
            Self::Time { milliseconds_apart, offset } => {
                let apart = words::duration(*milliseconds_apart);
                write!(f, "the time in its header is {apart} away from that of offset {offset} in the log")
            }
        }
    }
}

/// Replays the log once, and visits each snapshot on the way. The replay that it returns stands at the newest.
pub fn audit_snapshots<E: From<ReadError>>(
    survey: &Survey<'_>,
    mut replay: Replay,
    observer: &mut impl Observer,
    mut visit: impl FnMut(AuditedSnapshot<'_>) -> Result<(), E>,
) -> Result<Replay, E> {
    for (snapshot, damage) in &survey.snapshots {
        let offset = snapshot.last_offset();
        replay.advance(offset, observer)?;
        let is_clean = is_clean(&replay);
        let is_there = replay.offset() == offset && replay.holes.is_empty() && replay.snapshot != Some(snapshot.id);
        let witness = if is_there && is_clean && !replay.image().may_lack_changes() { Some(&replay) } else { None };
        let flaws = flaws(survey, snapshot, damage.as_ref(), witness)?;
        let is_built_on = flaws.iter().any(|flaw| matches!(flaw, Flaw::DiffersAndIsBuiltOn(_)));
        visit(AuditedSnapshot { snapshot, flaws, witness })?;
        // Kafka never reads the records before a snapshot again, so what follows is judged by the snapshot.
        if damage.is_none() && (is_built_on || !is_clean) {
            replay = Replay::near(&survey.node.log, offset, Focus::default()).unwrap_or(replay);
        }
    }
    Ok(replay)
}

/// A lone segment from mid-log has no state to start from, but its records can still be decoded.
pub fn replay_or_empty(replay: Result<Replay, PointError>, log: &Log) -> Result<Replay, ReadError> {
    match replay {
        Ok(replay) => Ok(replay),
        Err(PointError::Storage(error)) => Err(error),
        Err(_) => Ok(Replay::empty(log, Focus::default())),
    }
}

/// Whether every record that it has met was applied, and only once.
fn is_clean(replay: &Replay) -> bool {
    let spoils_state = |problem: &Problem| match problem {
        Problem::Damage(damage) => matches!(damage.kind, DamageKind::OffsetsGoBack | DamageKind::BadRecords { .. }),
        Problem::Undecodable { .. } | Problem::Rejected { .. } => true,
    };
    !replay.problems.first.iter().any(spoils_state)
}

fn flaws(
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    damage: Option<&Damage>,
    witness: Option<&Replay>,
) -> Result<Vec<Flaw>, ReadError> {
    let mut flaws: Vec<Flaw> = damage.into_iter().map(Flaw::of_damage).collect();
    if damage.is_some_and(|damage| damage.kind != DamageKind::NoFooter) {
        return Ok(flaws);
    }
    let agreeing = witness.map(|witness| restore_known(snapshot, witness.image())).transpose()?.flatten();
    let (image, problems) = match agreeing {
        Some(image) => (image, Problems::default()),
        None => restore(snapshot, &Focus::default())?,
    };
    let is_new = |problem: &Problem| !matches!(problem, Problem::Damage(found) if Some(found) == damage);
    let unloadable = problems.first.into_iter().find(is_new);
    let is_loadable = unloadable.is_none();
    flaws.extend(unloadable.map(Flaw::Unreadable));
    match witness {
        Some(witness) if is_loadable => match Mismatch::between(witness.image(), &image) {
            Some(mismatch) if damage.is_none() && is_built_on(snapshot, witness)? => {
                flaws.push(Flaw::DiffersAndIsBuiltOn(mismatch));
            }
            mismatch => flaws.extend(mismatch.map(Flaw::Differs)),
        },
        _ => flaws.extend(forgotten_topics(survey, snapshot, &image)?),
    }
    flaws.extend(misnamed(survey, snapshot, witness)?);
    Ok(flaws)
}

fn is_built_on(snapshot: &Snapshot, witness: &Replay) -> Result<bool, ReadError> {
    let misfits = |mut replay: Replay| replay.advance(Offset::MAX, &mut ()).map(|()| replay.problems.rejected);
    let Ok(restored) = Replay::near(witness.log(), snapshot.last_offset(), Focus::default()) else { return Ok(false) };
    Ok(misfits(restored)? < misfits(witness.clone())?)
}

/// With no state to start from, the records that a snapshot covers still name topics that it must have.
fn forgotten_topics(survey: &Survey<'_>, snapshot: &Snapshot, image: &Image) -> Result<Option<Flaw>, ReadError> {
    let (log, end) = (&survey.node.log, snapshot.id.end_offset);
    // Any later snapshot is held against a replay, and a deletion may lie in a hole or past the log's end.
    let is_first = survey
        .sound_snapshots()
        .all(|other| other.id.end_offset >= end || Some(other.id.end_offset) < log.start_offset());
    if !is_first || !survey.damage.is_empty() || survey.log_end() < Some(end) {
        return Ok(None);
    }
    let mut lacking: BTreeMap<Uuid, String> = BTreeMap::new();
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
    let mut names: Vec<String> = lacking.into_values().collect();
    names.sort();
    Ok((!names.is_empty()).then_some(Flaw::LacksTopics(names)))
}

fn misnamed(survey: &Survey<'_>, snapshot: &Snapshot, witness: Option<&Replay>) -> Result<Option<Flaw>, ReadError> {
    let (named, offset) = (snapshot.id.epoch, snapshot.last_offset());
    let mut inner = named;
    snapshot.scan(|entry| {
        if let Entry::Batch { batch, .. } = entry {
            inner = batch.epoch();
        }
        Break(())
    })?;
    let times = snapshot.timestamp()?.zip(witness.and_then(|replay| replay.last).map(|last| last.timestamp));
    Ok(match (survey.epochs.at(offset), times) {
        _ if !snapshot.is_named => None,
        _ if inner != named => Some(Flaw::InnerEpoch { named, inner }),
        (Some(logged), _) if logged != named => Some(Flaw::LoggedEpoch { named, logged, offset }),
        (_, Some((header, logged))) if header != logged => {
            Some(Flaw::Time { milliseconds_apart: (header - logged).saturating_abs(), offset })
        }
        _ => None,
    })
}
