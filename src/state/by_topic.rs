//! Values by topic id.

use std::ops::{Index, IndexMut};

use indexmap::IndexMap;

use crate::wire::Uuid;

/// Each value has a slot, by which it is reached without hashing. Only a removal moves one.
#[derive(Debug, Clone)]
pub struct ByTopic<T> {
    values: IndexMap<Uuid, T, foldhash::fast::RandomState>,
    /// The slot to try first, since records come in runs for one topic. Any number is safe.
    pub likely_slot: usize,
}

impl<T> Default for ByTopic<T> {
    fn default() -> Self {
        Self { values: IndexMap::default(), likely_slot: 0 }
    }
}

impl<T> ByTopic<T> {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn find(&self, id: Uuid) -> Option<usize> {
        self.values.get_index_of(&id)
    }

    /// Like [`Self::find`], but quick when asked for the same topic again.
    #[inline]
    pub fn slot(&mut self, id: Uuid) -> Option<usize> {
        if self.values.get_index(self.likely_slot).is_none_or(|(likely, _)| *likely != id) {
            self.likely_slot = self.find(id)?;
        }
        Some(self.likely_slot)
    }

    #[inline]
    pub fn in_slot(&self, slot: usize) -> Option<&T> {
        self.values.get_index(slot).map(|(_, value)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.values()
    }

    pub fn values_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.values.values_mut()
    }

    /// Returns the value's slot.
    pub fn insert(&mut self, id: Uuid, value: T) -> usize {
        self.values.insert_full(id, value).0
    }

    /// Returns the value and its slot, to which the last value moves.
    pub fn remove(&mut self, id: Uuid) -> Option<(usize, T)> {
        self.values.swap_remove_full(&id).map(|(slot, _, value)| (slot, value))
    }
}

impl<T> Index<usize> for ByTopic<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: usize) -> &T {
        &self.values[slot]
    }
}

impl<T> IndexMut<usize> for ByTopic<T> {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut T {
        &mut self.values[slot]
    }
}
