//! Walks a log forward from a snapshot or from its start, keeping the image.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::{Range, RangeInclusive};

use super::lookahead::Lookahead;
use super::transaction::Loader;
use super::{Focus, Image, Observer, Problem, Problems, Topic, restore};
use crate::files::{ReadError, SourceFile};
use crate::log::point::earliest_state;
use crate::log::{Batch, Found, Log, Mark, Place, PointError, Snapshot, SnapshotId};
use crate::record::{Record, Versioned};
use crate::wire::Offset;
use crate::words;

/// A clone is a checkpoint: it can be advanced on its own.
#[derive(Debug, Clone)]
pub struct Replay {
    log: Log,
    pub(super) loader: Loader,
    /// Where the scan goes on.
    place: Place,
    /// The offset after the last one that the image has.
    next: Offset,
    /// Whether the scan has yet to reach `next`. After that, offsets that go back are applied like any other.
    is_catching_up: bool,
    has_announced_start: bool,
    unsound_snapshots: Vec<SnapshotId>,
    /// The last record applied, or the end of the snapshot.
    pub last: Option<Mark>,
    /// The snapshot that the image was last loaded from.
    pub snapshot: Option<SnapshotId>,
    /// Whether it stopped inside a batch, at a state that no node ever published.
    pub is_inside_batch: bool,
    /// Offsets whose records the image lacks. While there are any, it is not to be trusted.
    pub holes: Vec<Range<Offset>>,
    pub problems: Problems,
}

enum Stop {
    Arrived,
    AfterHole,
    EndOfLog,
    Cancelled,
}

impl Replay {
    /// The state after `offset`, by the shortest way.
    pub fn at(log: &Log, offset: Offset, focus: Focus) -> Result<Self, PointError> {
        let mut replay = Self::near(log, offset, focus)?;
        replay.advance(offset, &mut ())?;
        Ok(replay)
    }

    /// Starts at the earliest state that can be rebuilt.
    pub fn from_start(log: &Log, focus: Focus) -> Result<Self, PointError> {
        let earliest = earliest_state(log)?;
        let needs_snapshot = log.start_offset() != Some(Offset::ZERO);
        let snapshots = log.snapshots.iter().filter(|snapshot| needs_snapshot && snapshot.last_offset() >= earliest);
        Ok(Self::starting_from(log, snapshots, focus)?)
    }

    /// Starts at the newest sound snapshot at or before `offset`, and reads no segment before that.
    pub fn near(log: &Log, offset: Offset, focus: Focus) -> Result<Self, PointError> {
        let usable = earliest_state(log)?..=offset;
        let newest_first = log.snapshots.iter().rev().filter(|snapshot| usable.contains(&snapshot.last_offset()));
        Ok(Self::starting_from(log, newest_first, focus)?)
    }

    /// Starts before offset 0, whatever snapshots there are.
    pub fn empty(log: &Log, focus: Focus) -> Self {
        Self {
            log: log.clone(),
            loader: Loader { image: Image { defaults: log.defaults, ..Image::focused(focus) }, transaction: None },
            place: Place { offset: Offset::ZERO, ..log.place_before(Offset::ZERO) },
            next: Offset::ZERO,
            is_catching_up: true,
            has_announced_start: false,
            unsound_snapshots: Vec::new(),
            last: None,
            snapshot: None,
            is_inside_batch: false,
            holes: Vec::new(),
            problems: Problems::default(),
        }
    }

    fn starting_from<'a>(
        log: &Log,
        snapshots: impl Iterator<Item = &'a Snapshot>,
        focus: Focus,
    ) -> Result<Self, ReadError> {
        let (mut replay, mut best) = (Self::empty(log, focus), None);
        for snapshot in snapshots {
            if replay.load_if_sound(snapshot, &mut ())? {
                return Ok(replay);
            }
            best = best.or(Some(snapshot));
        }
        match (best, &log.zero_checkpoint) {
            // With the log's start gone, what is left of a damaged snapshot is better than nothing.
            (Some(damaged), _) if log.start_offset() != Some(Offset::ZERO) => {
                let (image, _) = restore(damaged, &replay.loader.image.focus)?;
                replay.restart_from(damaged, image);
                replay.holes.push(Offset::ZERO..damaged.id.end_offset);
            }
            // The first leader copies these voters into the log.
            (_, Some(zero)) if log.size() == 0 => {
                replay.loader.image.quorum = restore(zero, &Focus::NoPartitions)?.0.quorum
            }
            _ => {}
        }
        Ok(replay)
    }

    /// Also reads the segments that the snapshot covers, for their damage and for the last election.
    pub fn verifying_earlier_segments(self) -> Self {
        Self { place: if self.is_catching_up { self.log.first_place() } else { self.place }, ..self }
    }

    pub fn image(&self) -> &Image {
        &self.loader.image
    }

    pub fn into_image(self) -> Image {
        self.loader.image
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    /// The offset of the state that the image is: -1 before the first record, and in a renamed snapshot.
    pub fn offset(&self) -> Offset {
        self.next - 1
    }

    /// [`Self::offset`] for a sentence, which tells those two cases apart.
    pub fn offset_in_words(&self) -> String {
        self.last.map_or_else(|| format!("offset {}", self.offset()), |last| words::offset(last.offset))
    }

    /// The start of the metadata transaction that is open here, and whose records the image therefore lacks.
    pub fn open_transaction(&self) -> Option<Mark> {
        self.loader.transaction.as_ref().map(|open| open.began_at)
    }

    /// Whether the Kafka that wrote the log may find nothing wrong with the record, so that no cut should be advised.
    pub fn may_be_sound(&self, problem: &Problem) -> bool {
        match problem {
            Problem::Damage(_) => false,
            Problem::Undecodable { error, .. } if error.is_unknown() => true,
            _ => self.image().declared_vendor().is_some(),
        }
    }

    /// Drops the partitions that `focus` leaves out, so that their records are skipped from here on.
    ///
    /// It must leave out at least what the current focus does.
    pub fn narrow(&mut self, focus: Focus) {
        let image = &mut self.loader.image;
        image.topics.all.values_mut().filter(|topic| !focus.tracks(&topic.name, topic.id)).for_each(Topic::untrack);
        image.focus = focus;
    }

    /// Goes on in a [reopened](Log::reopened) log, which must still hold what has been applied.
    pub fn continue_in(&mut self, log: Log) {
        self.log = log;
    }

    /// Applies the records up to and including `through`, or to the log's end.
    pub fn advance(&mut self, through: Offset, observer: &mut impl Observer) -> Result<(), ReadError> {
        if !std::mem::replace(&mut self.has_announced_start, true) {
            self.problems.first.iter().for_each(|problem| observer.problem(problem));
            if let Some(start) = self.last {
                observer.baseline(start, self.image());
            }
        }
        let log = self.log.clone();
        loop {
            let untried = self.untried_snapshots(&log, through);
            // The first snapshot past a hole makes the image whole again.
            let hole_end = self.holes.last().map(|hole| hole.end.max(self.next));
            let mending =
                hole_end.and_then(|end| untried.iter().copied().find(|snapshot| snapshot.id.end_offset >= end));
            let newest = untried.last().copied();
            // Only a hole that a snapshot can mend is worth ending the scan for, or many holes would take quadratic time.
            let mendable_until = if mending.is_some() { None } else { newest.map(|snapshot| snapshot.id.end_offset) };
            let goal = mending.map_or(through, Snapshot::last_offset);
            let snapshot = match self.run(&log, goal, mendable_until, observer)? {
                Stop::AfterHole => continue,
                Stop::Cancelled => None,
                Stop::Arrived => mending,
                Stop::EndOfLog => mending.or(newest.filter(|snapshot| snapshot.id.end_offset > self.next)),
            };
            let Some(snapshot) = snapshot else { return Ok(()) };
            if self.load_if_sound(snapshot, observer)?
                && let Some(end) = self.last
            {
                observer.baseline(end, self.image());
            }
        }
    }

    /// The snapshots that may yet be loaded on the way to `through`, oldest first.
    fn untried_snapshots<'a>(&self, log: &'a Log, through: Offset) -> Vec<&'a Snapshot> {
        // Offsets that go back can lead below the loaded snapshot, and loading it again would never end.
        let later = log.snapshots.iter().filter(|snapshot| Some(snapshot.id) > self.snapshot);
        later
            .filter(|snapshot| snapshot.last_offset() <= through && !self.unsound_snapshots.contains(&snapshot.id))
            .collect()
    }

    /// Replaces the image with a snapshot's, unless records are missing from that. Returns whether it did.
    fn load_if_sound(&mut self, snapshot: &Snapshot, observer: &mut dyn Observer) -> Result<bool, ReadError> {
        let (image, problems) = restore(snapshot, &self.loader.image.focus)?;
        let is_sound =
            !problems.first.iter().any(|problem| matches!(problem, Problem::Damage(damage) if damage.loses_records()));
        // Records that do not fit are mere consequences of damage.
        let causes = problems.first.iter().filter(|problem| is_sound || matches!(problem, Problem::Damage(_)));
        causes.for_each(|problem| self.report(problem, observer));
        if is_sound {
            self.restart_from(snapshot, image);
            self.holes.clear();
        } else {
            self.unsound_snapshots.push(snapshot.id);
        }
        Ok(is_sound)
    }

    fn restart_from(&mut self, snapshot: &Snapshot, mut image: Image) {
        let SnapshotId { end_offset, epoch } = snapshot.id;
        let offset = snapshot.last_offset();
        let timestamp = image.restored_from.unwrap_or_default();
        // Snapshots do not say who leads, but within one epoch that does not change.
        image.quorum.leadership = self.loader.image.quorum.leadership.take().filter(|known| known.since.epoch == epoch);
        image.defaults = self.loader.image.defaults;
        self.loader = Loader { image, transaction: None };
        self.last = Some(Mark { offset, base_offset: offset, epoch, timestamp });
        self.snapshot = Some(snapshot.id);
        let start = self.log.place_before(end_offset);
        self.place = Place { offset: start.offset.min(end_offset), ..start };
        self.next = end_offset;
        self.is_catching_up = true;
        self.is_inside_batch = false;
    }

    fn run(
        &mut self,
        log: &Log,
        through: Offset,
        mendable_until: Option<Offset>,
        observer: &mut impl Observer,
    ) -> Result<Stop, ReadError> {
        if self.next > through {
            return Ok(Stop::Arrived);
        }
        let (mut stop, known_holes) = (Stop::EndOfLog, self.holes.len());
        // With a narrower focus, most changes are skipped without being read.
        let briefs_from = self.image().focus.is_everything().then_some(self.next);
        log.scan_with_briefs(self.place, briefs_from, &mut |found| {
            match found {
                Found::Damage(damage) => self.report_with_hole(Problem::Damage(*damage), observer),
                Found::Batches(batches, file) => {
                    for (batch, place) in batches {
                        if self.holes.len() > known_holes && Some(place.offset) <= mendable_until {
                            (self.place, stop) = (place, Stop::AfterHole);
                            return Break(());
                        }
                        self.batch(&batch, place, file, through, observer).map_break(|reason| stop = reason)?;
                    }
                }
            }
            Continue(())
        })?;
        if let (Stop::EndOfLog, Some(gap)) = (&stop, log.gap_before_snapshot(self.place)) {
            self.report_with_hole(Problem::Damage(gap), observer);
        }
        Ok(stop)
    }

    #[inline(always)]
    fn batch(
        &mut self,
        batch: &Batch<'_>,
        place: Place,
        file: &SourceFile,
        through: Offset,
        observer: &mut impl Observer,
    ) -> ControlFlow<Stop> {
        if self.is_catching_up && batch.last_offset() < self.next {
            if batch.is_control() {
                self.recall_election(*batch);
            }
            self.place = place.after(batch);
            return Continue(());
        }
        if batch.base_offset > through {
            self.place = place;
            return Break(Stop::Arrived);
        }
        let first_wanted = if std::mem::take(&mut self.is_catching_up) { self.next } else { Offset::MIN };
        let wanted = first_wanted..=through;
        let (mut at, mut problems) = (Mark::within(batch, batch.base_offset), Vec::new());
        observer.batch(batch, place);
        if !batch.briefs.is_empty() {
            self.apply_briefs(*batch, &wanted, file, place, observer, &mut problems);
        } else {
            let read = batch.for_each_record(
                #[inline(always)]
                |raw| {
                    if wanted.contains(&raw.offset) {
                        at.offset = raw.offset;
                        observer.record(at, raw, &self.loader.image);
                        if !self.loader.ignores(raw) {
                            self.loader.apply(raw, at, file, place, observer, &mut problems);
                        }
                    }
                },
            );
            if let Err(fault) = read {
                problems.push(Problem::bad_records(file, place, batch, fault));
            }
        }
        if !problems.is_empty() {
            problems.into_iter().for_each(|problem| self.report_with_hole(problem, observer));
        }
        at.offset = batch.last_offset().min(through);
        self.last = Some(at);
        self.next = at.offset + 1;
        self.is_inside_batch = at.offset < batch.last_offset();
        if self.is_inside_batch {
            (self.place, self.is_catching_up) = (place, true);
            return Break(Stop::Arrived);
        }
        self.place = place.after(batch);
        observer.batch_end(at, &self.loader.image);
        if at.offset == through {
            Break(Stop::Arrived)
        } else if observer.is_done() {
            Break(Stop::Cancelled)
        } else {
            Continue(())
        }
    }

    /// Applies the `wanted` records of a batch that has briefs.
    #[inline(never)]
    fn apply_briefs(
        &mut self,
        batch: Batch<'_>,
        wanted: &RangeInclusive<Offset>,
        file: &SourceFile,
        place: Place,
        observer: &mut impl Observer,
        problems: &mut Vec<Problem>,
    ) {
        let (loader, mut at) = (&mut self.loader, Mark::within(&batch, batch.base_offset));
        let lookahead = Lookahead::of(batch.briefs, &loader.image.topics);
        for (index, brief) in batch.briefs.iter().enumerate() {
            at.offset = batch.base_offset + index as i64;
            if !wanted.contains(&at.offset) {
                continue;
            }
            lookahead.step(index, &mut loader.image.topics);
            observer.record(at, &brief.record(&batch, at.offset), &loader.image);
            if !loader.apply_brief(brief, at, observer) {
                loader.apply(&brief.record(&batch, at.offset), at, file, place, observer, problems);
            }
        }
    }

    /// Snapshots do not say who leads, so an election in a batch that one covers is still news.
    #[cold]
    fn recall_election(&mut self, batch: Batch<'_>) {
        let _ = batch.for_each_record(|raw| {
            if let Ok(Versioned { record: election @ Record::LeaderChange(_), .. }) = raw.decode() {
                let _ = self.loader.image.apply(&election, Mark::within(&batch, raw.offset), &mut ());
            }
        });
    }

    #[cold]
    fn report_with_hole(&mut self, problem: Problem, observer: &mut dyn Observer) {
        self.report(&problem, observer);
        let Problem::Damage(damage) = problem else { return };
        let lost = damage.offset.max(self.next)..damage.resumes_at.unwrap_or(Offset::MIN);
        if damage.loses_records() && !lost.is_empty() && self.holes.last() != Some(&lost) {
            self.holes.push(lost);
            // Its end may be in the hole, and waiting for that would hide the rest of the log.
            self.loader.commit(observer, &mut Vec::new());
        }
    }

    fn report(&mut self, problem: &Problem, observer: &mut dyn Observer) {
        if self.problems.add(problem) {
            observer.problem(problem);
        }
    }
}
