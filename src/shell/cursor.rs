//! A place in time, and the checkpoints that make moving it cheap.
//!
//! The state at an offset is always the one that [`Replay::at`] gives: the newest snapshot, then the log. So a
//! checkpoint serves only the offsets up to the next snapshot.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Scope;
use crate::files::ReadError;
use crate::log::point::earliest_state;
use crate::log::{Log, Mark, Point, PointError, RawRecord, SnapshotId, parse_duration};
use crate::state::{Change, Focus, Image, Observer, Problems, Replay};
use crate::wire::Offset;

/// A seek replays at most the part of the log between two of them.
const CHECKPOINTS: usize = 11;
/// Where states are large, there are fewer checkpoints.
const CHECKPOINT_BYTES: usize = 640 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Back,
}

pub struct Cursor {
    here: Rc<Replay>,
    /// The offset that was asked for, which differs from that of the state in a hole and past the end.
    asked: Offset,
    checkpoints: Checkpoints,
}

impl Cursor {
    /// Checkpoints are kept if the log is [indexed](Log::indexed).
    pub fn open(log: Log, offset: Offset) -> Result<Self, PointError> {
        let mut checkpoints = Checkpoints::of(log)?;
        Ok(Self { here: checkpoints.state_at(offset, None)?.into(), asked: offset, checkpoints })
    }

    pub fn log(&self) -> &Log {
        &self.checkpoints.log
    }

    pub fn here(&self) -> &Replay {
        &self.here
    }

    /// [`Self::here`], for a command to hold without copying it.
    pub fn shared_state(&self) -> Rc<Replay> {
        self.here.clone()
    }

    /// The offset that was last sought. `Offset::MAX` follows the log's end.
    pub fn asked(&self) -> Offset {
        self.asked
    }

    /// Reads a POINT, or a distance from here: `+10` and `-10` in offsets, `+30s` and `-5m` in time.
    pub fn point(&self, typed: &str) -> Result<Point, PointError> {
        if !typed.starts_with(['+', '-']) {
            return typed.parse();
        }
        if let Ok(distance) = typed.parse::<i64>() {
            return Ok(Point::at_offset(self.here.offset() + distance));
        }
        let (sign, length) = typed.split_at(1);
        let (Some(length), Some(last)) = (parse_duration(length), self.here.last) else {
            return Err(PointError::Syntax(typed.into()));
        };
        let milliseconds = i64::try_from(length.as_millis()).unwrap_or(i64::MAX);
        Ok(Point::at_time(if sign == "-" { last.timestamp - milliseconds } else { last.timestamp + milliseconds }))
    }

    /// Another state, without moving there.
    pub fn state_at(&mut self, offset: Offset) -> Result<Replay, PointError> {
        self.checkpoints.state_at(offset, (self.asked <= offset).then_some((self.asked, &*self.here)))
    }

    /// Stays where it is if that fails.
    pub fn seek(&mut self, offset: Offset) -> Result<(), PointError> {
        (self.here, self.asked) = (self.state_at(offset)?.into(), offset);
        Ok(())
    }

    /// Moves to `offset`, and shows `observer` what the record there does.
    pub fn step_to(&mut self, offset: Offset, observer: &mut impl Observer) -> Result<(), PointError> {
        let mut replay = self.state_at(offset - 1)?;
        replay.advance(offset, observer)?;
        if self.checkpoints.snapshot_for(offset) != self.checkpoints.snapshot_for(offset - 1) {
            drop(replay);
            return self.seek(offset);
        }
        (self.here, self.asked) = (replay.into(), offset);
        Ok(())
    }

    /// The nearest offset at which a change in scope takes effect, and the damage that may hide a nearer one.
    pub fn find_change(
        &mut self,
        direction: Direction,
        scope: &Scope,
    ) -> Result<(Option<Offset>, Problems), PointError> {
        let (now, mut problems) = (self.here.offset(), Problems::default());
        let mut search = Search { scope, direction, now, reading: now, found: None };
        let mut look_through = |mut replay: Replay, end| {
            let known = replay.problems.first.len();
            replay.narrow(scope.partitions());
            replay.advance(end, &mut search)?;
            replay.problems.first[known..].iter().for_each(|problem| _ = problems.add(problem));
            Ok::<_, ReadError>(search.found)
        };
        let found = match direction {
            Direction::Forward => look_through(Replay::clone(&self.here), Offset::MAX)?,
            Direction::Back => {
                let (earliest, mut end, mut found) = (earliest_state(self.log())?, now - 1, None);
                while found.is_none() && end > earliest {
                    let (start, replay) = self.checkpoints.start_for(end - 1, None)?;
                    (found, end) = (look_through(replay, end)?, start);
                }
                found
            }
        };
        Ok((found, problems))
    }

    /// Reads the files as they are now. It follows the end if it is there, and else stays as near as the log allows.
    ///
    /// Returns false if the log no longer has the record that it was at.
    pub fn reload(&mut self) -> Result<bool, PointError> {
        let mut log = self.log().reopened()?;
        (log.interrupt, log.is_whole) = (self.log().interrupt.clone(), self.log().is_whole);
        let mut fresh = Checkpoints::of(log.indexed()?)?;
        let was_kept = holds_record(&fresh.log, self.here.last)?;
        for (offset, mut replay) in std::mem::take(&mut self.checkpoints.kept) {
            if replay.snapshot == fresh.snapshot_for(offset) && holds_record(&fresh.log, replay.last)? {
                replay.continue_in(fresh.log.clone());
                fresh.keep(offset, replay);
            }
        }
        let asked = self.asked.max(earliest_state(&fresh.log)?);
        let here = fresh.state_at(asked, None)?;
        let asked = if asked == Offset::MAX { asked } else { here.offset() };
        *self = Self { here: here.into(), asked, checkpoints: fresh };
        Ok(was_kept)
    }

    /// Whether the node has cut off records that were read here, as it does with a tail that was never committed.
    ///
    /// The index and the checkpoints are then not to be trusted until a [reload](Self::reload).
    pub fn was_truncated(&self) -> Result<bool, ReadError> {
        let Some(end) = self.checkpoints.end else { return Ok(false) };
        let furthest = self.here.last.filter(|last| self.log().is_running && last.offset > end.offset);
        Ok(!holds_record(self.log(), furthest.or(Some(end)))?)
    }
}

/// Raft never writes two different records at one offset in one epoch, so this vouches for all before it too.
fn holds_record(log: &Log, record: Option<Mark>) -> Result<bool, ReadError> {
    let Some(record) = record else { return Ok(true) };
    if log.snapshots.iter().any(|snapshot| snapshot.last_offset() == record.offset && snapshot.id.epoch == record.epoch)
    {
        return Ok(true);
    }
    let batch = log.find(log.place_near(record.offset), |batch| batch.last_offset() >= record.offset)?;
    Ok(batch.is_some_and(|(first, _)| Mark { offset: record.offset, ..first } == record))
}

struct Checkpoints {
    log: Log,
    /// Where to keep one when a replay passes, evenly spread over the log's bytes.
    stops: Vec<Offset>,
    kept: BTreeMap<Offset, Replay>,
    /// The last record that the index covers.
    end: Option<Mark>,
}

impl Checkpoints {
    fn of(log: Log) -> Result<Self, ReadError> {
        let stride = log.sparse_index.places().len().div_ceil(CHECKPOINTS + 1).max(1);
        let stops = log.sparse_index.places().step_by(stride).skip(1).map(|place| place.offset - 1).collect();
        let end = if log.sparse_index.last().is_some() { log.last_record()? } else { None };
        // Where offsets go back, the last record is not the one that a search for its offset finds.
        let end = if holds_record(&log, end)? { end } else { None };
        Ok(Self { log, stops, kept: BTreeMap::new(), end })
    }

    fn snapshot_for(&self, offset: Offset) -> Option<SnapshotId> {
        self.log.snapshots.iter().rev().find(|snapshot| snapshot.last_offset() <= offset).map(|snapshot| snapshot.id)
    }

    /// The latest state at or before `offset` to replay from, with the offset that it stands for.
    fn start_for(&self, offset: Offset, also: Option<(Offset, &Replay)>) -> Result<(Offset, Replay), PointError> {
        let kept = self.kept.range(..=offset).next_back().map(|(at, replay)| (*at, replay));
        let usable = kept.into_iter().chain(also).filter(|(at, _)| self.snapshot_for(*at) == self.snapshot_for(offset));
        match usable.max_by_key(|(at, _)| *at) {
            Some((at, replay)) => Ok((at, replay.clone())),
            None => {
                // Only the segments say who leads the quorum.
                let replay = Replay::near(&self.log, offset, Focus::Everything)?.verifying_earlier_segments();
                Ok((replay.offset(), replay))
            }
        }
    }

    fn state_at(&mut self, offset: Offset, also: Option<(Offset, &Replay)>) -> Result<Replay, PointError> {
        let (mut at, mut replay) = self.start_for(offset, also)?;
        while let Some(stop) = self.stops.iter().copied().find(|stop| at < *stop && *stop < offset) {
            at = stop;
            if self.snapshot_for(stop) == self.snapshot_for(offset) {
                replay.advance(stop, &mut ())?;
                self.keep(stop, replay.clone());
            }
        }
        replay.advance(offset, &mut ())?;
        Ok(replay)
    }

    fn keep(&mut self, offset: Offset, replay: Replay) {
        let room = (CHECKPOINT_BYTES / estimated_bytes(replay.image())).min(CHECKPOINTS);
        self.kept.insert(offset, replay);
        while self.kept.len() > room {
            // Losing the one whose neighbours are closest lengthens the worst seek least.
            let end = self.log.sparse_index.last().map_or(offset, |place| place.offset);
            let offsets: Vec<Offset> =
                [Offset::ZERO].into_iter().chain(self.kept.keys().copied()).chain([end]).collect();
            let Some(&[_, spare, _]) = offsets.windows(3).min_by_key(|three| three[2].0.abs_diff(three[0].0)) else {
                break;
            };
            self.kept.remove(&spare);
            self.stops.retain(|stop| *stop != spare);
        }
    }
}

fn estimated_bytes(image: &Image) -> usize {
    const PARTITION_BYTES: usize = 44;
    /// Most of it is the first node of a map of configs.
    const TOPIC_BYTES: usize = 1000;
    const OTHER_BYTES: usize = 400;
    let partitions: usize = image.topics.iter().map(|topic| topic.partition_count()).sum();
    let others =
        1 + image.brokers.len() + image.acls.len() + image.users.len() + image.quotas.len() + image.tokens.len();
    partitions * PARTITION_BYTES + image.topics.len() * TOPIC_BYTES + others * OTHER_BYTES
}

struct Search<'a> {
    scope: &'a Scope,
    direction: Direction,
    now: Offset,
    /// The record being read. A transaction's changes take effect at its end, and not at their own offsets.
    reading: Offset,
    found: Option<Offset>,
}

impl Observer for Search<'_> {
    #[inline]
    fn record(&mut self, at: Mark, _: &RawRecord<'_>, _: &Image) {
        self.reading = at.offset;
    }

    #[inline(always)]
    fn change(&mut self, _: Mark, change: Change<'_>, image: &Image) {
        let is_nearer = match self.direction {
            Direction::Forward => self.found.is_none() && self.reading > self.now,
            Direction::Back => self.reading < self.now,
        };
        if is_nearer && self.scope.covers(&change, image) {
            self.found = Some(self.reading);
        }
    }

    fn is_done(&self) -> bool {
        self.direction == Direction::Forward && self.found.is_some()
    }
}
