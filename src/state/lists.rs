//! Replica and directory lists, each stored once. A million partitions share a few thousand lists.

use std::sync::Arc;

use foldhash::HashMap;

use crate::record::{NodeIds, Uuids};
use crate::wire::{NodeId, Uuid};

/// Equal lists have equal ids within one image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ListId(u32);

impl ListId {
    pub const EMPTY: Self = Self(0);
}

#[derive(Debug, Clone)]
struct Pool<T> {
    /// All lists, back to back, so that they take little room in the processor's caches.
    items: Vec<T>,
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
    ids: HashMap<Arc<[T]>, ListId>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0, 0], ids: HashMap::default() }
    }
}

impl<T: Copy + Eq + std::hash::Hash> Pool<T> {
    fn intern(&mut self, items: impl Iterator<Item = T>) -> ListId {
        let list: smallvec::SmallVec<[T; 8]> = items.collect();
        if list.is_empty() {
            return ListId::EMPTY;
        }
        self.ids.get(&*list).copied().unwrap_or_else(|| {
            let id = ListId(self.bounds.len() as u32 - 1);
            self.items.extend_from_slice(&list);
            self.bounds.push(self.items.len());
            self.ids.insert(Arc::from(&*list), id);
            id
        })
    }

    #[inline]
    fn get(&self, ListId(id): ListId) -> &[T] {
        let (start, end) = (self.bounds[id as usize], self.bounds[id as usize + 1]);
        &self.items[start..end]
    }
}

#[derive(Debug, Clone, Default)]
pub struct Lists {
    brokers: Pool<NodeId>,
    /// The same lists as integers, which the library hands out as slices.
    plain_brokers: Pool<i32>,
    directories: Pool<Uuid>,
    /// Lists of up to three brokers by their encoded bytes, which spares nearly every record the general path.
    short: HashMap<(u64, u64), ListId>,
}

impl Lists {
    /// Points `list` at `new`, if a change names one.
    #[inline(always)]
    pub fn replace(&mut self, list: &mut ListId, new: &Option<NodeIds<'_>>) {
        if let Some(new) = new {
            *list = self.intern_brokers(new);
        }
    }

    #[inline(always)]
    pub fn intern_brokers(&mut self, list: &NodeIds<'_>) -> ListId {
        let word = |bytes: &[u8; 4]| u64::from(u32::from_ne_bytes(*bytes));
        let key = match list.as_bytes().as_chunks().0 {
            [] => return ListId::EMPTY,
            [a] => (word(a), 1 << 32),
            [a, b] => (word(a) | word(b) << 32, 2 << 32),
            [a, b, c] => (word(a) | word(b) << 32, 3 << 32 | word(c)),
            _ => return self.intern_general(list, None),
        };
        match self.short.get(&key) {
            Some(id) => *id,
            None => self.intern_general(list, Some(key)),
        }
    }

    #[inline(never)]
    fn intern_general(&mut self, list: &NodeIds<'_>, short_key: Option<(u64, u64)>) -> ListId {
        let id = self.brokers.intern(list.iter());
        self.plain_brokers.intern(list.iter().map(|broker| broker.0));
        self.short.extend(short_key.map(|key| (key, id)));
        id
    }

    /// Directories that are all unknown are stored as the empty list, so that they fit any number of replicas.
    pub fn intern_directories(&mut self, list: &Uuids<'_>) -> ListId {
        if list.iter().all(|id| id == Uuid::ZERO) { ListId::EMPTY } else { self.directories.intern(list.iter()) }
    }

    #[inline]
    pub fn brokers(&self, id: ListId) -> &[NodeId] {
        self.brokers.get(id)
    }

    pub fn plain_brokers(&self, id: ListId) -> &[i32] {
        self.plain_brokers.get(id)
    }

    /// Every broker in any list there has been, with repeats.
    pub fn all_brokers(&self) -> impl Iterator<Item = NodeId> {
        self.brokers.items.iter().copied()
    }

    #[inline]
    pub fn directories(&self, id: ListId) -> &[Uuid] {
        self.directories.get(id)
    }
}
