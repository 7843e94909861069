//! The topics that a log saw deleted.

use std::collections::{BTreeMap, BTreeSet};

use crate::edit::error::Result;
use crate::log::{Log, Mark};
use crate::state::{Change, Entity, Focus, Image, Observer, Replay};
use crate::wire::{Offset, Uuid};

#[derive(Debug, Clone, Default)]
pub struct Past {
    /// By topic id. A topic that was brought back is not among them.
    pub deletions: BTreeMap<Uuid, Deletion>,
    /// Whether the log reaches back to its first record, so that a topic which it never names must be newer.
    pub is_complete: bool,
    brought_back: BTreeSet<Uuid>,
}

#[derive(Debug, Clone)]
pub struct Deletion {
    pub name: String,
    pub at: Mark,
}

impl Past {
    pub fn of(log: &Log) -> Result<Self> {
        let mut past = Self { is_complete: true, ..Self::default() };
        if log.size() > 0 || !log.snapshots.is_empty() {
            Replay::from_start(log, Focus::NoPartitions)?.advance(Offset::MAX, &mut past)?;
        }
        Ok(past)
    }

    pub fn last_deleted(&self, name: &str) -> Option<Uuid> {
        let namesakes = self.deletions.iter().filter(|(_, deletion)| deletion.name == name);
        namesakes.max_by_key(|(_, deletion)| deletion.at.offset).map(|(id, _)| *id)
    }

    pub fn was_brought_back(&self, id: Uuid) -> bool {
        self.brought_back.contains(&id)
    }

    pub fn saw_deletion_of(&self, id: Uuid) -> bool {
        self.deletions.contains_key(&id)
    }
}

impl Observer for Past {
    fn baseline(&mut self, _: Mark, _: &Image) {
        self.is_complete = false;
    }

    fn change(&mut self, at: Mark, change: Change<'_>, _: &Image) {
        match change {
            Change::Removed(Entity::Topic(topic)) => {
                self.deletions.insert(topic.id, Deletion { name: topic.name.to_string(), at });
            }
            Change::Added(Entity::Topic(topic)) if self.saw_deletion_of(topic.id) => {
                self.deletions.remove(&topic.id);
                self.brought_back.insert(topic.id);
            }
            _ => {}
        }
    }
}
