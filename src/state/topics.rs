//! The topics of an image, and their partitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::Partition;
use super::lists::Lists;
use super::partition::PartitionState;
use crate::wire::Uuid;

#[derive(Debug, Clone)]
pub struct Topic {
    pub name: Arc<str>,
    pub id: Uuid,
    /// False if a [`Focus`](super::Focus) leaves its partitions out.
    pub(super) is_tracked: bool,
    /// Partitions 0 to n, which in a real log is all of them.
    dense: Vec<PartitionState>,
    /// Those after a missing number, so that a number from a file never sizes an allocation.
    sparse: BTreeMap<i32, PartitionState>,
}

impl Topic {
    pub fn partition_count(&self) -> usize {
        self.dense.len() + self.sparse.len()
    }

    #[inline(always)]
    pub(super) fn state(&self, index: i32) -> Option<&PartitionState> {
        self.dense.get(index as usize).or_else(|| self.sparse.get(&index))
    }

    #[inline(always)]
    pub(super) fn state_mut(&mut self, index: i32) -> Option<&mut PartitionState> {
        self.dense.get_mut(index as usize).or_else(|| self.sparse.get_mut(&index))
    }

    pub(super) fn states(&self) -> impl Iterator<Item = (i32, &PartitionState)> {
        (0..).zip(&self.dense).chain(self.sparse.iter().map(|(index, state)| (*index, state)))
    }

    pub(super) fn untrack(&mut self) {
        (self.is_tracked, self.dense, self.sparse) = (false, Vec::new(), BTreeMap::new());
    }

    /// Returns the state that it replaces.
    pub(super) fn set(&mut self, index: i32, state: PartitionState) -> Option<PartitionState> {
        if let Some(existing) = self.state_mut(index) {
            return Some(std::mem::replace(existing, state));
        }
        if index as usize != self.dense.len() {
            return self.sparse.insert(index, state);
        }
        self.dense.push(state);
        while let Some(next) = self.sparse.remove(&(self.dense.len() as i32)) {
            self.dense.push(next);
        }
        None
    }
}

#[derive(Debug, Clone, Default)]
pub struct Topics {
    pub(super) all: Vec<Topic>,
    pub(super) lists: Lists,
    by_id: HashMap<Uuid, usize>,
    by_name: BTreeMap<Arc<str>, usize>,
    /// The last lookup, since changes come in runs for one topic.
    recent: Option<(Uuid, usize)>,
}

impl Topics {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: Uuid) -> Option<&Topic> {
        self.by_id.get(&id).map(|slot| &self.all[*slot])
    }

    pub fn named(&self, name: &str) -> Option<&Topic> {
        self.by_name.get(name).map(|slot| &self.all[*slot])
    }

    /// By name.
    pub fn iter(&self) -> impl Iterator<Item = &Topic> {
        self.by_name.values().map(|slot| &self.all[*slot])
    }

    pub fn partition<'a>(&'a self, topic: &'a Topic, index: i32) -> Option<Partition<'a>> {
        topic.state(index).map(|state| self.view(topic, index, state))
    }

    pub fn partitions_of<'a>(&'a self, topic: &'a Topic) -> impl Iterator<Item = Partition<'a>> {
        topic.states().map(move |(index, state)| self.view(topic, index, state))
    }

    /// By topic name, then number.
    pub fn partitions(&self) -> impl Iterator<Item = Partition<'_>> {
        self.iter().flat_map(|topic| self.partitions_of(topic))
    }

    #[inline(always)]
    pub(super) fn view<'a>(&'a self, topic: &'a Topic, index: i32, state: &'a PartitionState) -> Partition<'a> {
        Partition { topic, index, state, lists: &self.lists }
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, id: Uuid) -> Option<usize> {
        match self.recent {
            Some((recent, slot)) if recent == id => Some(slot),
            _ => Some(self.recent.insert((id, *self.by_id.get(&id)?)).1),
        }
    }

    pub(super) fn insert(&mut self, name: &str, id: Uuid, is_tracked: bool) -> usize {
        let (name, slot) = (Arc::<str>::from(name), self.all.len());
        // The previous topic is complete by now, and a vector that grew by doubling wastes up to half its room.
        if let Some(previous) = self.all.last_mut() {
            previous.dense.shrink_to_fit();
        }
        self.by_id.insert(id, slot);
        self.by_name.insert(name.clone(), slot);
        self.all.push(Topic { name, id, is_tracked, dense: Vec::new(), sparse: BTreeMap::new() });
        slot
    }

    pub(super) fn remove(&mut self, slot: usize) -> Topic {
        let removed = self.all.swap_remove(slot);
        self.recent = None;
        self.by_id.remove(&removed.id);
        self.by_name.remove(&removed.name);
        if let Some(moved) = self.all.get(slot) {
            self.by_id.insert(moved.id, slot);
            self.by_name.insert(moved.name.clone(), slot);
        }
        removed
    }
}
