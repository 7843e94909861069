//! Keeps a [`Journal`] in step with a log that its node appends to, rolls, truncates and trims.

use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break};
use std::ops::Range;

use super::{Journal, Line, Visitor};
use crate::files::{ReadError, SourceFile};
use crate::log::{Batch, Entry, Log, Place};
use crate::state::Problem;
use crate::wire::{Epoch, Offset};

/// Only uncommitted batches can be truncated, and no leader gets this far ahead of its followers.
const BATCHES_REMEMBERED: usize = 16_384;

/// Something other than an append that happened to the log between two reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Discontinuity {
    /// These offsets were never committed, and will be used again.
    Truncated(Range<Offset>),
    /// The node deleted these offsets, or took a snapshot in their place, before they could be read.
    Skipped(Range<Offset>),
}

#[derive(Clone, Copy)]
struct Seen {
    place: Place,
    /// Tells a batch from another that has taken its place.
    identity: (Epoch, u32),
}

pub struct Follower {
    pub journal: Journal,
    log: Log,
    seen: VecDeque<Seen>,
    told: Vec<Problem>,
}

impl Follower {
    pub fn new(journal: Journal, log: &Log) -> Self {
        let mut log = log.clone();
        // Its lock may be out of sight, as on a network file system.
        log.is_running = true;
        Self { journal, log, seen: VecDeque::new(), told: Vec::new() }
    }

    /// Lists the files anew, and finds the place from which to go on.
    pub fn refresh(&mut self) -> Result<Option<Discontinuity>, ReadError> {
        self.log = self.log.reopened()?;
        let (due, start) = (self.journal.place.offset, self.log.start_offset().unwrap_or(Offset::ZERO));
        if start > due {
            (self.journal.place, self.journal.transaction) = (Place::start_of(start), None);
            self.seen.clear();
            return Ok(Some(Discontinuity::Skipped(due..start)));
        }
        while let Some(last) = self.seen.back().copied().filter(|last| last.place.segment >= start) {
            if self.still_holds(last)? {
                break;
            }
            self.journal.place = last.place;
            self.seen.pop_back();
        }
        let resumes_at = self.journal.place.offset;
        Ok((resumes_at < due).then_some(Discontinuity::Truncated(resumes_at..due)))
    }

    /// Reads what is new. It breaks when the journal's range or the visitor is done.
    pub fn read(&mut self, visitor: &mut impl Visitor) -> Result<ControlFlow<()>, ReadError> {
        self.journal.read(&self.log, &mut Remembering { seen: &mut self.seen, visitor })
    }

    /// The problems met since the last call. Damage at the log's end is met by every read, but told once.
    pub fn take_new_problems(&mut self) -> Vec<Problem> {
        let met = std::mem::take(&mut self.journal.problems).first;
        let earlier = std::mem::replace(&mut self.told, met.clone());
        met.into_iter().filter(|problem| !earlier.contains(problem)).collect()
    }

    fn still_holds(&self, seen: Seen) -> Result<bool, ReadError> {
        let mut is_there = false;
        self.log.scan(seen.place, |entry| {
            if let Entry::Batch { batch, place, .. } = entry {
                is_there = place == seen.place && (batch.epoch(), batch.crc()) == seen.identity;
            }
            Break(())
        })?;
        Ok(is_there)
    }
}

struct Remembering<'a, V> {
    seen: &'a mut VecDeque<Seen>,
    visitor: &'a mut V,
}

impl<V: Visitor> Visitor for Remembering<'_, V> {
    fn batch(&mut self, batch: &Batch<'_>, place: Place, file: &SourceFile) {
        if self.seen.len() == BATCHES_REMEMBERED {
            self.seen.pop_front();
        }
        self.seen.push_back(Seen { place, identity: (batch.epoch(), batch.crc()) });
        self.visitor.batch(batch, place, file);
    }

    fn line(&mut self, line: &Line<'_>) -> ControlFlow<()> {
        self.visitor.line(line)
    }
}
