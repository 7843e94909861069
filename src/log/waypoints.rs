//! A sparse index in memory, for a reader that looks up many points in one log.

use std::ops::ControlFlow::Continue;
use std::sync::Arc;

use super::{Entry, Log, Place};
use crate::files::ReadError;
use crate::wire::{Offset, Timestamp};

/// A lookup then reads about this fraction of the log.
const PARTS: u64 = 1024;

/// Batch starts in order of offset, each with the latest time stamped on that batch or any before it.
#[derive(Debug, Clone, Default)]
pub struct Waypoints(Arc<[(Place, Timestamp)]>);

impl Waypoints {
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.0.iter().map(|(place, _)| *place)
    }

    pub fn last(&self) -> Option<Place> {
        self.last_that(|_| true)
    }

    fn last_that(&self, is_early: impl FnMut(&(Place, Timestamp)) -> bool) -> Option<Place> {
        self.0[..self.0.partition_point(is_early)].last().map(|(place, _)| *place)
    }
}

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
        self.waypoints = Waypoints(found.into());
        Ok(self)
    }

    /// The latest known place from which a scan reaches `offset`.
    pub fn place_near(&self, offset: Offset) -> Place {
        let start = self.place_before(offset);
        let waypoint = self.waypoints.last_that(|(place, _)| place.offset <= offset);
        waypoint.filter(|place| place.segment == start.segment).unwrap_or(start)
    }

    /// The latest known place up to which, its own batch included, nothing is stamped later than `time`.
    pub fn place_not_after(&self, time: Timestamp) -> Place {
        self.waypoints.last_that(|(_, latest)| *latest <= time).unwrap_or(self.place_before(Offset::ZERO))
    }
}
