//! The topics of an image, and their partitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lists::Lists;
use super::partition_state::PartitionState;
use super::{ByTopic, Numbered, Partition, Topic};
use crate::wire::Uuid;

#[derive(Debug, Clone, Default)]
pub struct Topics {
    pub(super) all: ByTopic<Topic>,
    pub(super) lists: Lists,
    by_name: BTreeMap<Arc<str>, usize>,
    next_serial: usize,
}

impl Topics {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: Uuid) -> Option<&Topic> {
        self.all.find(id).map(|slot| &self.all[slot])
    }

    pub fn named(&self, name: &str) -> Option<&Topic> {
        self.slot_named(name).map(|slot| &self.all[slot])
    }

    pub(super) fn slot_named(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Topic> {
        self.by_name.values().map(|slot| &self.all[*slot])
    }

    pub fn partition<'a>(&'a self, topic: &'a Topic, index: i32) -> Option<Partition<'a>> {
        topic.states.get(index).map(|state| self.view(topic, index, state))
    }

    pub fn partitions_of<'a>(&'a self, topic: &'a Topic) -> impl Iterator<Item = Partition<'a>> {
        topic.states.iter().map(move |(index, state)| self.view(topic, index, state))
    }

    /// By topic name, then number.
    pub fn partitions(&self) -> impl Iterator<Item = Partition<'_>> {
        self.iter().flat_map(|topic| self.partitions_of(topic))
    }

    #[inline]
    pub(super) fn view<'a>(&'a self, topic: &'a Topic, index: i32, state: &'a PartitionState) -> Partition<'a> {
        Partition { topic, index, state, lists: &self.lists }
    }

    pub(super) fn insert(&mut self, name: &str, id: Uuid, is_tracked: bool) -> usize {
        let (name, slot) = (Arc::<str>::from(name), self.all.len());
        // The previous topic is complete by now, and a vector that grew by doubling wastes up to half its room.
        if let Some(previous) = self.all.values_mut().next_back() {
            previous.states.shrink_to_fit();
        }
        self.by_name.insert(name.clone(), slot);
        let serial = self.next_serial;
        self.next_serial += 1;
        self.all.insert(id, Topic { name, id, serial, is_tracked, logged_min_isr: None, states: Numbered::default() });
        slot
    }

    pub(super) fn remove(&mut self, id: Uuid) -> Option<Topic> {
        let (slot, removed) = self.all.remove(id)?;
        self.by_name.remove(&removed.name);
        if let Some(moved) = self.all.in_slot(slot) {
            self.by_name.insert(moved.name.clone(), slot);
        }
        Some(removed)
    }
}
