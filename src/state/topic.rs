//! One topic, with the state of its partitions.

use std::sync::Arc;

use super::Numbered;
use super::partition_state::PartitionState;
use crate::wire::Uuid;

#[derive(Debug, Clone)]
pub struct Topic {
    pub name: Arc<str>,
    pub id: Uuid,
    /// How many topics its image had been given before it. An observer can index a cache by it.
    pub serial: usize,
    /// False if a [`Focus`](super::Focus) leaves its partitions out.
    pub(super) is_tracked: bool,
    /// What [`Image::logged_min_isr`](super::Image::logged_min_isr) gives for it.
    pub(super) logged_min_isr: Option<usize>,
    pub(super) states: Numbered<PartitionState>,
}

impl Topic {
    pub fn partition_count(&self) -> usize {
        self.states.len()
    }

    pub(super) fn untrack(&mut self) {
        (self.is_tracked, self.states) = (false, Numbered::default());
    }
}
