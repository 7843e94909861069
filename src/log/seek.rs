//! Building a log's sparse index, and starting a scan from it.

use std::ops::ControlFlow::Continue;

use super::{Entry, Log, Place, SparseIndex};
use crate::files::ReadError;
use crate::wire::{Offset, Timestamp};

/// A lookup then reads about this fraction of the log.
const PARTS: u64 = 1024;

impl Log {
    /// Reads the log once, so that finding a point in it no longer does.
    pub fn indexed(mut self) -> Result<Self, ReadError> {
        let spacing = self.size() / PARTS;
        let (mut found, mut bytes_since) = (Vec::new(), 0);
        let (mut highest, mut latest) = (Offset::MIN, Timestamp::MIN);
        self.scan(self.place_before(Offset::ZERO), |entry| {
            if let Entry::Batch { batch, place, .. } = entry {
                latest = latest.max(batch.max_timestamp());
                // Where offsets go back, a search from the start would have ended earlier.
                if bytes_since >= spacing && place.offset > highest {
                    found.push((place, latest));
                    bytes_since = 0;
                }
                highest = highest.max(batch.last_offset());
                bytes_since += batch.bytes().len() as u64;
            }
            Continue(())
        })?;
        self.sparse_index = SparseIndex(found.into());
        Ok(self)
    }

    /// The latest known place from which a scan reaches `offset`.
    pub fn place_near(&self, offset: Offset) -> Place {
        let start = self.place_before(offset);
        let known = self.sparse_index.last_that(|(place, _)| place.offset <= offset);
        known.filter(|place| place.segment == start.segment).unwrap_or(start)
    }

    /// The latest known place up to which, its own batch included, nothing is stamped later than `time`.
    pub fn place_not_after(&self, time: Timestamp) -> Place {
        self.sparse_index.last_that(|(_, latest)| *latest <= time).unwrap_or(self.place_before(Offset::ZERO))
    }
}
