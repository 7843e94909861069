//! Which topic each name stands for. A name that was deleted and used again has folders with several topic ids.

use std::collections::{BTreeMap, BTreeSet};

use super::past::Past;
use crate::disk::{FolderKind, PartitionFolder};
use crate::query::replicas::ReplicaSet;
use crate::state::{Image, Partition};
use crate::wire::{NodeId, Uuid};

/// The folders that bear one name and one topic id.
#[derive(Debug)]
pub struct OnDisk<'a> {
    pub id: Uuid,
    /// By partition.
    pub sets: BTreeMap<i32, &'a ReplicaSet<'a>>,
}

impl<'a> OnDisk<'a> {
    /// By name. Folders without a topic id are left out.
    pub fn by_name(sets: &'a [ReplicaSet<'a>]) -> BTreeMap<&'a str, Vec<Self>> {
        let mut names = BTreeMap::<&str, Vec<Self>>::new();
        for set in sets {
            let Some(id) = set.topic_id else { continue };
            let namesakes = names.entry(set.topic).or_default();
            match namesakes.iter_mut().find(|topic| topic.id == id) {
                Some(topic) => _ = topic.sets.insert(set.partition, set),
                None => namesakes.push(Self { id, sets: [(set.partition, set)].into() }),
            }
        }
        names
    }

    pub fn folders(&self) -> impl Iterator<Item = &'a PartitionFolder> {
        self.sets.values().flat_map(|set| &set.replicas).map(|replica| replica.folder)
    }

    /// One more than the highest partition that has a folder.
    pub fn partition_count(&self) -> i32 {
        self.sets.keys().next_back().map_or(0, |last| last.saturating_add(1))
    }

    pub fn holds_messages(&self) -> bool {
        self.folders().any(PartitionFolder::may_hold_messages)
    }

    pub fn looks_tiered(&self) -> bool {
        self.folders().any(|folder| folder.log.as_ref().is_some_and(|log| log.looks_tiered))
    }

    fn brokers_with(&self, is_counted: impl Fn(FolderKind) -> bool) -> BTreeSet<NodeId> {
        self.folders().filter(|folder| is_counted(folder.kind)).map(|folder| folder.broker).collect()
    }
}

/// The replicas that the metadata takes to hold every acknowledged message, the likeliest first.
pub fn in_sync(partition: &Partition<'_>) -> Vec<NodeId> {
    let leader = [partition.leader()];
    let lists = [&leader[..], partition.isr(), partition.eligible_leader_replicas(), partition.last_known_elr()];
    let mut brokers = Vec::new();
    for broker in lists.into_iter().flatten() {
        if partition.replicas().contains(broker) && !brokers.contains(broker) {
            brokers.push(*broker);
        }
    }
    brokers
}

/// Weighs what the folders say about topics against what the metadata says.
pub struct Evidence<'a> {
    pub image: &'a Image,
    pub past: &'a Past,
    /// False if the log holds every deletion that the brokers have carried out. A `-delete` folder of any other topic
    /// then comes from a broker that ran on metadata which lacked the topic.
    pub may_miss_deletions: bool,
}

impl Evidence<'_> {
    /// Whether the topic was still in use, as far as its folders and the log tell.
    pub fn is_alive(&self, topic: &OnDisk<'_>) -> bool {
        let is_deleted = self.past.saw_deletion_of(topic.id) && self.image.topics.get(topic.id).is_none();
        !is_deleted && topic.folders().any(|folder| !self.means_deletion(folder.kind))
    }

    fn means_deletion(&self, kind: FolderKind) -> bool {
        kind == FolderKind::Delete && self.may_miss_deletions
    }

    /// Whether the folders show a topic, partition or election that the state has yet to hear of.
    pub fn is_ahead(&self, topic: &OnDisk<'_>) -> bool {
        let Some(known) = self.image.topics.get(topic.id) else { return self.is_alive(topic) };
        topic.sets.iter().any(|(index, set)| match self.image.topics.partition(known, *index) {
            Some(partition) => set.highest_epoch() > Some(partition.leader_epoch()),
            None => true,
        })
    }

    /// The one of the namesakes that was in use last.
    pub fn newest<'t, 'd>(&self, namesakes: &'t [OnDisk<'d>]) -> Option<&'t OnDisk<'d>> {
        let alive = namesakes.iter().filter(|topic| self.is_alive(topic));
        alive.max_by_key(|topic| {
            let is_newer_than_log = self.past.is_complete && self.image.topics.get(topic.id).is_none();
            // A broker that was down during the deletion keeps the old folders, but such brokers are the fewer.
            let holders = topic.brokers_with(|kind| !self.means_deletion(kind)).len();
            let live_holders = topic.brokers_with(|kind| kind == FolderKind::Live).len();
            let last_write = topic.folders().filter_map(|folder| folder.log.as_ref()?.last_timestamp).max();
            let is_replaced = self.is_replaced(topic, namesakes);
            (!is_replaced, is_newer_than_log, holders, topic.holds_messages(), live_holders, last_write)
        })
    }

    /// Whether a broker that had this topic has gone on to another of its name.
    fn is_replaced(&self, topic: &OnDisk<'_>, namesakes: &[OnDisk<'_>]) -> bool {
        let mut former = topic.brokers_with(|kind| self.means_deletion(kind));
        if let Some(known) = self.image.topics.get(topic.id) {
            former.extend(self.image.topics.partitions_of(known).flat_map(|partition| in_sync(&partition)));
        }
        let successors = namesakes.iter().filter(|other| other.id != topic.id && self.is_alive(other));
        successors.flat_map(|other| other.brokers_with(|kind| kind == FolderKind::Live)).any(|id| former.contains(&id))
    }
}
