//! What ails each partition at one point of the log, and since when.
//!
//! Only what ails a partition is remembered, so a million healthy ones cost nothing.

use foldhash::HashMap;

use super::absences::Absences;
use super::event::PartitionKey;
use super::impact::Suffering;
use super::{Effect, Moment};
use crate::wire::{NodeId, Offset, Uuid};

/// Where an effect was entered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry(pub u32);

impl Entry {
    pub const UNSELECTED: Self = Self(u32::MAX);
    pub const ONLY_COUNTED: Self = Self(u32::MAX - 1);

    /// Its number in the store.
    #[inline]
    pub fn number(self) -> Option<u32> {
        (self.0 < Self::ONLY_COUNTED.0).then_some(self.0)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct OpenSpan {
    pub since: Moment,
    pub incident: u32,
    pub entry: Entry,
}

impl OpenSpan {
    pub fn incident(&self) -> usize {
        self.incident as usize
    }
}

/// A replica's log directory that its broker no longer lists.
#[derive(Debug, Clone, Copy)]
pub struct LostDisk {
    pub directory: Uuid,
    pub at: Offset,
}

#[derive(Debug, Default)]
pub struct OpenSpans {
    /// With the harm to clients, where that is counted.
    pub of_partitions: HashMap<(PartitionKey, Effect), (OpenSpan, Option<Suffering>)>,
    /// By topic.
    pub absences: Vec<Absences<OpenSpan>>,
    /// Until the replica has copied the partition again, or the directory is back.
    pub lost_disks: HashMap<(PartitionKey, NodeId), LostDisk>,
}

impl OpenSpans {
    pub fn get(&self, partition: PartitionKey, effect: Effect) -> Option<OpenSpan> {
        self.of_partitions.get(&(partition, effect)).map(|(span, _)| *span)
    }

    /// The replica's time out of the ISR.
    pub fn absence(&self, partition: PartitionKey, broker: NodeId) -> Option<OpenSpan> {
        self.absences.get(partition.topic as usize)?.get((partition.index, broker))
    }

    #[inline]
    pub fn absences_in(&mut self, topic: u32) -> &mut Absences<OpenSpan> {
        if self.absences.len() <= topic as usize {
            self.absences.resize_with(topic as usize + 1, Absences::default);
        }
        &mut self.absences[topic as usize]
    }

    pub fn sufferings(&self) -> impl Iterator<Item = Suffering> {
        self.of_partitions.values().filter_map(|(_, suffering)| *suffering)
    }
}
