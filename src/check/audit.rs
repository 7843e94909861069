//! The one replay of a node's log. It stops at each snapshot to compare, and ends with the state for the other rules.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::records::{self, Fault};
use super::{Code, Finding, snapshots};
use crate::copies::{Survey, audit_snapshots, replay_or_empty};
use crate::files::ReadError;
use crate::log::{Batch, DamageKind, Mark, Place, RawRecord};
use crate::record::version::METADATA_VERSION;
use crate::record::{RecordType, data_key};
use crate::state::{Change, Entity, Focus, Image, Kind, Observer, Problem, RecordPlace, Replay};
use crate::wire::{Offset, Timestamp, Uuid};

const ABORT: u16 = RecordType::AbortTransaction.key();

pub struct Audit {
    pub image: Image,
    /// False if the image lacks records, so that it says nothing sure about the cluster.
    pub is_whole: bool,
    pub last: Option<Mark>,
    /// When each running reassignment began, or was first seen.
    pub moving_since: HashMap<(Uuid, i32), Timestamp>,
    /// Every feature level that Kafka meets at start: in the newest snapshot, and after it.
    pub levels: BTreeSet<(String, i16)>,
}

pub fn replay(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<Audit, ReadError> {
    let log = &survey.node.log;
    let start = replay_or_empty(Replay::from_start(log, Focus::default()), log)?;
    let mut watch = Watch::new(survey, start.holes.is_empty());
    let mut replay =
        audit_snapshots(survey, start, &mut watch, |audited| snapshots::check_one(survey, audited, findings))?;
    watch.levels = levels_of(replay.image());
    watch.last_abort = None;
    replay.advance(Offset::MAX, &mut watch)?;
    for fault in &watch.faults {
        findings.extend(records::explain(survey, fault)?);
    }
    findings.extend(transactions(survey, &replay, &watch));

    let (is_whole, last) = (watch.is_whole && replay.holes.is_empty(), replay.last);
    let (image, mut levels) = (replay.into_image(), watch.levels);
    levels.extend(levels_of(&image));
    let initial = snapshots::check_bootstrap(survey, findings)?;
    if levels.iter().all(|(name, _)| name != METADATA_VERSION) {
        levels.extend(levels_of(&initial));
    }
    Ok(Audit { image, is_whole, last, moving_since: watch.moving_since, levels })
}

/// The first record after the newest sound snapshot that cannot be replayed.
pub fn first_fault(survey: &Survey<'_>) -> Result<Option<Fault>, ReadError> {
    let log = &survey.node.log;
    let mut replay = replay_or_empty(Replay::near(log, Offset::MAX, Focus::default()), log)?;
    let mut watch = Watch::new(survey, replay.holes.is_empty());
    replay.advance(Offset::MAX, &mut watch)?;
    Ok(watch.faults.into_iter().next())
}

fn levels_of(image: &Image) -> BTreeSet<(String, i16)> {
    image.entities(Kind::Features).filter_map(level_of).collect()
}

fn level_of(entity: Entity<'_>) -> Option<(String, i16)> {
    match entity {
        Entity::Feature { name, level } if level != 0 => Some((name.to_owned(), level)),
        _ => None,
    }
}

fn transactions(survey: &Survey<'_>, replay: &Replay, watch: &Watch<'_>) -> Option<Finding> {
    let at = |finding: Finding, offset| {
        finding.file(survey.segment_path(survey.node.log.place_before(offset).segment)).offset(offset)
    };
    if let Some(began) =
        replay.open_transaction().filter(|_| !survey.node.log.is_running && !watch.has_fault_at(Offset::MAX))
    {
        let finding = Finding::new(Code::OpenTransaction, "the log ends inside the transaction that begins here");
        return Some(at(finding.starts("the next leader aborts the transaction"), began.offset));
    }
    let offset = watch.last_abort.filter(|offset| *offset < replay.offset() && !watch.has_fault_at(Offset::MAX))?;
    let finding = Finding::new(Code::AbortedTransaction, "no snapshot covers the transaction that is aborted here");
    Some(at(finding.starts("Kafka starts, and may apply the aborted records all the same"), offset))
}

struct Watch<'a> {
    survey: &'a Survey<'a>,
    place: Place,
    /// The offset at which the records take over from the latest snapshot that was loaded.
    base: Offset,
    is_whole: bool,
    faults: Vec<Fault>,
    last_abort: Option<Offset>,
    moving_since: HashMap<(Uuid, i32), Timestamp>,
    levels: BTreeSet<(String, i16)>,
}

impl<'a> Watch<'a> {
    fn new(survey: &'a Survey<'a>, is_whole: bool) -> Self {
        Self {
            survey,
            place: Place::start_of(Offset::ZERO),
            base: Offset::ZERO,
            is_whole,
            faults: Vec::new(),
            last_abort: None,
            moving_since: HashMap::default(),
            levels: BTreeSet::new(),
        }
    }

    /// After one fault, other records may fail merely because of it, until a snapshot takes over.
    fn has_fault_at(&self, offset: Offset) -> bool {
        self.faults.last().is_some_and(|fault| {
            let since = fault.place.offset + 1..=offset;
            !self.survey.sound_snapshots().any(|snapshot| since.contains(&snapshot.id.end_offset))
        })
    }

    #[cold]
    fn add(&mut self, place: RecordPlace, cause: records::Cause) {
        let is_follower = self.has_fault_at(place.offset);
        match self.faults.last_mut().filter(|_| is_follower) {
            Some(first) => first.followers += u64::from(first.place != place),
            None => self.faults.push(Fault { place, cause, base: self.base, followers: 0 }),
        }
    }

    #[cold]
    fn add_unlike_raft(&mut self, offset: Offset) {
        let file = self.survey.segment_path(self.place.segment).to_owned();
        self.add(RecordPlace { file, position: self.place.position, offset }, records::Cause::UnlikeRaft);
    }
}

impl Observer for Watch<'_> {
    fn baseline(&mut self, at: Mark, image: &Image) {
        self.base = at.offset + 1;
        self.is_whole =
            self.survey.snapshots.iter().any(|(it, damage)| it.last_offset() == at.offset && damage.is_none());
        for partition in image.topics.partitions().filter(|partition| partition.is_reassigning()) {
            self.moving_since.entry((partition.topic_id(), partition.index())).or_insert(at.timestamp);
        }
    }

    #[inline]
    fn batch(&mut self, _: &Batch<'_>, place: Place) {
        self.place = place;
    }

    #[inline]
    fn record(&mut self, at: Mark, record: &RawRecord<'_>, _: &Image) {
        if record.timestamp_delta != 0 || !matches!(record.headers, [0]) || record.key.is_some() != record.is_control {
            self.add_unlike_raft(at.offset);
        }
        if data_key(record.value_bytes()) == Some(ABORT) && !record.is_control {
            self.last_abort = Some(at.offset);
        }
    }

    #[inline(always)]
    fn change(&mut self, at: Mark, change: Change<'_>, _: &Image) {
        match (change.before(), change.after()) {
            (before, Some(Entity::Partition(after))) => {
                if after.is_reassigning() && !matches!(before, Some(Entity::Partition(it)) if it.is_reassigning()) {
                    self.moving_since.insert((after.topic_id(), after.index()), at.timestamp);
                }
            }
            (_, after) => self.levels.extend(after.and_then(level_of)),
        }
    }

    fn problem(&mut self, problem: &Problem) {
        let file = match problem {
            Problem::Damage(damage) => &damage.file,
            Problem::Undecodable { place, .. } | Problem::Rejected { place, .. } => &place.file,
        };
        if self.survey.snapshots.iter().any(|(snapshot, _)| snapshot.file.path == *file) {
            return;
        }
        match problem {
            Problem::Damage(damage) => {
                if let DamageKind::BadRecords { reason } = &damage.kind {
                    let place = RecordPlace { file: file.clone(), position: damage.position, offset: damage.offset };
                    self.add(place, records::Cause::Unsplittable(reason.clone()));
                }
                let is_hole = damage.loses_records() && damage.resumes_at.is_some_and(|next| next > self.base);
                self.is_whole &= !is_hole && damage.kind != DamageKind::OffsetsGoBack;
            }
            Problem::Undecodable { place, error } => self.add(place.clone(), records::Cause::Undecodable(*error)),
            Problem::Rejected { place, record_type, rejection } if self.is_whole => {
                self.add(place.clone(), records::Cause::Rejected(*record_type, rejection.clone()));
            }
            Problem::Rejected { .. } => {}
        }
    }
}
