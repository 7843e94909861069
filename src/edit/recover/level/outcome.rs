//! What levelling did, and what it could not know.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::partition::{Cluster, Placement, folder_to_serve};
use crate::disk::{FolderKind, FolderProblem, PartitionFolder};
use crate::edit::risk::{Reason, Risk};
use crate::query::replicas::{ReplicaSet, parts_at};
use crate::state::Partition;
use crate::wire::{NodeId, PartitionOffset, Uuid};
use crate::words;

#[derive(Debug, Default)]
pub struct Outcome {
    /// By topic id: the name and the partition count.
    pub created: BTreeMap<Uuid, (String, i32)>,
    /// Each name, and whether a newer topic takes it.
    pub removed: Vec<(String, bool)>,
    /// Each name, with its partition count before and after.
    pub grown: Vec<(String, i32, i32)>,
    /// The topics whose retention is turned off.
    pub held: Vec<Held>,
    /// Those whose compaction is paused.
    pub uncompacted: Vec<Held>,
    pub made_clean: Vec<String>,
    pub tiered: Vec<String>,
    /// Those that look tiered, but were not given `remote.storage.enable`.
    pub untiered: Vec<String>,
    /// Each internal topic whose count no configuration confirms: its name, that count, and the broker setting.
    pub doubted_counts: Vec<(String, i32, &'static str)>,
    /// The new topics in which a partition has fewer replicas than the others, or than was configured.
    pub short_of_replicas: Vec<String>,
    pub unused: Vec<Unused>,
    /// The next id before and after.
    pub producer_ids: Option<(i64, i64)>,
    pub raised_count: usize,
    pub led_by_best_count: usize,
    pub moved: Vec<String>,
    /// Partitions whose metadata named a replica as in sync that is not.
    pub had_stale_isr: Vec<String>,
    /// By broker: the partitions that it is to lead, though its disk was not seen.
    pub waiting: BTreeMap<NodeId, Vec<String>>,
    /// By broker: the topics of which it has a replica that was not seen.
    pub unseen_topics: BTreeMap<NodeId, BTreeSet<String>>,
    pub empty: Vec<(String, i32)>,
    /// The ends of replicas that have diverged.
    pub diverged: Vec<Doomed>,
    /// The beginnings that the best replica has deleted already.
    pub expired: Vec<Doomed>,
    /// By broker: the folders that it has renamed, or whose side files are wrong.
    pub to_repair: BTreeMap<NodeId, Vec<String>>,
    /// Each with the reason in words.
    pub unreadable: Vec<(Risk, String)>,
}

/// Folders that hold messages of a topic which the metadata does not get.
#[derive(Debug)]
pub struct Unused {
    pub name: String,
    pub id: Uuid,
    pub is_replaced: bool,
}

/// A topic whose settings were changed so that Kafka deletes nothing.
#[derive(Debug)]
pub struct Held {
    pub topic: String,
    /// The values that it had, as `KEY=VALUE`.
    pub former: Vec<String>,
}

/// Messages that a replica will drop, because its leader does not have them.
#[derive(Debug)]
pub struct Doomed {
    pub topic: String,
    pub partition: i32,
    pub broker: NodeId,
    pub leader: NodeId,
    pub offsets: Range<PartitionOffset>,
}

impl Doomed {
    fn new(
        set: &ReplicaSet<'_>,
        own: &PartitionFolder,
        best: &PartitionFolder,
        offsets: Range<PartitionOffset>,
    ) -> Self {
        Self { topic: set.topic.to_owned(), partition: set.partition, broker: own.broker, leader: best.broker, offsets }
    }

    pub fn as_risk(&self, reason: Reason) -> Risk {
        let risk = Risk::in_partition(reason, &self.topic, self.partition).on(self.broker);
        Risk { from_offset: Some(self.offsets.start), ..risk }
    }
}

impl Outcome {
    pub fn name_of(&self, id: Uuid) -> Option<&str> {
        self.created.get(&id).map(|(name, _)| name.as_str())
    }

    pub fn note_partition(
        &mut self,
        topic: &str,
        index: i32,
        known: Option<&Partition<'_>>,
        placement: &Placement,
        set: Option<&ReplicaSet<'_>>,
        cluster: &Cluster<'_>,
    ) {
        self.raised_count += usize::from(!placement.is_level);
        if cluster.disks.is_empty() {
            return;
        }
        let name = format!("{topic}-{index}");
        for broker in &placement.unseen {
            self.unseen_topics.entry(*broker).or_default().insert(topic.to_owned());
        }
        match placement.leader {
            _ if placement.is_level => {}
            Some(leader) if placement.unseen.contains(&leader) => {
                self.waiting.entry(leader).or_default().push(name.clone())
            }
            Some(_) if set.is_some() => self.led_by_best_count += 1,
            _ => {}
        }
        let Some(set) = set else {
            if placement.unseen.is_empty() || known.is_none() {
                self.empty.push((topic.to_owned(), index));
            }
            return;
        };
        if let Some(known) = known {
            if known.replicas() != placement.replicas {
                let (before, after) = (words::join(known.replicas(), ","), words::join(&placement.replicas, ","));
                self.moved.push(format!("{name} ({before} → {after})"));
            }
            let is_stale = |id: &NodeId| {
                let lacks_messages = set.of_broker(*id).is_none_or(|replica| replica.lacks.is_some());
                lacks_messages && !placement.unseen.contains(id) && placement.replicas.contains(id)
            };
            if !placement.is_level && known.isr().iter().any(is_stale) {
                self.had_stale_isr.push(name.clone());
            }
        }
        for &broker in &placement.replicas {
            if folder_to_serve(broker, set).is_some_and(needs_repair) {
                self.to_repair.entry(broker).or_default().push(name.clone());
            }
        }
        self.note_divergence(set);
        if !placement.is_level {
            self.note_expired(set, &placement.replicas);
        }
    }

    /// A follower moves the start of its log up to its leader's.
    fn note_expired(&mut self, set: &ReplicaSet<'_>, replicas: &[NodeId]) {
        let Some(best) = set.best() else { return };
        let Some(best_log) = best.folder.log.as_ref().filter(|log| !log.looks_tiered) else { return };
        for folder in replicas.iter().filter_map(|id| folder_to_serve(*id, set)) {
            let Some(log) = &folder.log else { continue };
            let offsets = log.start_offset..best_log.start_offset.min(log.end_offset);
            if !log.is_empty() && !offsets.is_empty() {
                self.expired.push(Doomed::new(set, folder, best.folder, offsets));
            }
        }
    }

    fn note_divergence(&mut self, set: &ReplicaSet<'_>) {
        let Some(best) = set.best() else { return };
        for replica in set.replicas.iter().filter(|it| !it.is_best && it.folder.kind != FolderKind::Future) {
            let folder = replica.folder;
            if let Some((from, log)) = parts_at(folder, best.folder).zip(folder.log.as_ref()) {
                self.diverged.push(Doomed::new(set, folder, best.folder, from..log.end_offset));
            }
        }
    }

    pub fn note_unreadable(&mut self, sets: &[ReplicaSet<'_>]) {
        for (set, folder) in sets.iter().flat_map(|set| set.replicas.iter().map(move |it| (set, it.folder))) {
            let damage = folder.problems.iter().find(|problem| folder.log.is_none() || problem.is_damage());
            let why = match damage {
                Some(problem) => problem.to_string(),
                None if set.topic_id.is_none() && folder.may_hold_messages() => "it has no topic id".to_owned(),
                None => continue,
            };
            let risk = Risk::in_partition(Reason::Unreadable, &folder.topic, folder.partition).on(folder.broker);
            self.unreadable.push((risk, format!("{} on broker {}: {why}", folder.name(), folder.broker)));
        }
    }
}

/// Whether it takes `recover folders` before Kafka serves the folder as it is.
fn needs_repair(folder: &PartitionFolder) -> bool {
    let is_nameless = folder.topic_id.is_none() && folder.may_hold_messages();
    folder.kind != FolderKind::Live || is_nameless || folder.problems.contains(&FolderProblem::StaleEpochs)
}
