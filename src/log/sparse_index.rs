//! A sparse index in memory, for a reader that looks up many points in one log.

use std::sync::Arc;

use super::Place;
use crate::wire::Timestamp;

/// Batch starts in order of offset, each with the latest time stamped on that batch or any before it.
#[derive(Debug, Clone, Default)]
pub struct SparseIndex(pub(super) Arc<[(Place, Timestamp)]>);

impl SparseIndex {
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.0.iter().map(|(place, _)| *place)
    }

    pub fn last(&self) -> Option<Place> {
        self.last_that(|_| true)
    }

    pub(super) fn last_that(&self, is_early: impl FnMut(&(Place, Timestamp)) -> bool) -> Option<Place> {
        self.0[..self.0.partition_point(is_early)].last().map(|(place, _)| *place)
    }
}
