//! The end of a log that its node appends to, rolls, truncates and trims.

use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use crate::files::ReadError;
use crate::log::{Batch, Damage, Entry, Log, Place};
use crate::wire::{Epoch, Offset};

/// Only uncommitted batches can be truncated, and no leader gets this far ahead of its followers.
const BATCHES_REMEMBERED: usize = 16_384;
/// About as much log as holds that many of the smallest batches.
const RECENT_BYTES: u64 = 1 << 20;

/// Something other than an append that happened to the log between two reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Discontinuity {
    /// These offsets were never committed, and will be used again.
    Truncated(Range<Offset>),
    /// The node deleted these offsets, or took a snapshot in their place, before they could be read.
    Skipped(Range<Offset>),
    /// Nothing that was read lately is there any more.
    Replaced,
}

impl Discontinuity {
    /// The offset from which a follower goes on. `None` for the log's start.
    pub fn resumes_at(&self) -> Option<Offset> {
        match self {
            Self::Truncated(offsets) => Some(offsets.start),
            Self::Skipped(_) | Self::Replaced => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Seen {
    place: Place,
    end: Place,
    /// Tells a batch from another that has taken its place.
    identity: (Epoch, u32),
}

pub struct Tail {
    log: Log,
    /// Where the next read goes on.
    end: Place,
    seen: VecDeque<Seen>,
}

impl Tail {
    /// The first read takes in the log's latest segments.
    pub fn of(log: Log) -> Self {
        let mut start = log.snapshots.last().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset);
        let mut bytes = 0;
        for segment in log.segments.iter().rev() {
            start = segment.base_offset;
            bytes += segment.file.size;
            if bytes >= RECENT_BYTES {
                break;
            }
        }
        Self { log, end: Place::start_of(start), seen: VecDeque::new() }
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    /// A follower reads no further than this, or it could miss that a batch was truncated.
    pub fn last_offset(&self) -> Offset {
        self.end.offset - 1
    }

    /// Takes a newer listing of the same log, and finds the place from which to go on.
    pub fn move_to(&mut self, log: Log) -> Result<Option<Discontinuity>, ReadError> {
        // A node that fetches a snapshot has no segment for a moment.
        let Some(start) = log.start_offset() else { return Ok(None) };
        self.log = log;
        let due = self.end.offset;
        if start > due {
            self.start_again_at(start);
            return Ok(Some(Discontinuity::Skipped(due..start)));
        }
        if self.seen.is_empty() {
            return Ok(None);
        }
        while let Some(last) = self.seen.back().copied() {
            // Only what is committed gets trimmed.
            if last.end.offset <= start || self.still_holds(last)? {
                self.end = last.end;
                let truncated = last.end.offset..due;
                return Ok((!truncated.is_empty()).then_some(Discontinuity::Truncated(truncated)));
            }
            self.seen.pop_back();
        }
        self.start_again_at(start);
        Ok(Some(Discontinuity::Replaced))
    }

    /// Visits the batches that are new, and returns the damage after the last of them, which no follower will meet.
    pub fn read(&mut self, mut visit: impl FnMut(&Batch<'_>)) -> Result<Option<Damage>, ReadError> {
        let mut at_end = None;
        self.log.scan(self.end, |entry| {
            match entry {
                Entry::Batch { batch, place, .. } => {
                    if self.seen.len() == BATCHES_REMEMBERED {
                        self.seen.pop_front();
                    }
                    self.end = place.after(&batch);
                    self.seen.push_back(Seen { place, end: self.end, identity: (batch.epoch(), batch.crc()) });
                    at_end = None;
                    visit(&batch);
                }
                Entry::Damage(damage) => at_end = Some(*damage),
            }
            Continue(())
        })?;
        Ok(at_end)
    }

    fn start_again_at(&mut self, start: Offset) {
        self.end = Place::start_of(start);
        self.seen.clear();
    }

    fn still_holds(&self, seen: Seen) -> Result<bool, ReadError> {
        let mut is_there = false;
        self.log.scan(seen.place, |entry| match entry {
            Entry::Batch { batch, place, .. } => {
                is_there = place == seen.place && (batch.epoch(), batch.crc()) == seen.identity;
                Break(())
            }
            // Some damage, such as an epoch that goes back, is reported before a batch that is still delivered.
            Entry::Damage(_) => Continue(()),
        })?;
        Ok(is_there)
    }
}
