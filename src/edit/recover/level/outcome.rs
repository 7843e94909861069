//! What levelling did, and what it could not know.

use std::collections::{BTreeMap, BTreeSet};

use super::partition::{Cluster, Placement};
use super::topics::holds_messages;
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
    /// Each name, with the settings that it had.
    pub held: Vec<(String, Vec<String>)>,
    pub made_clean: Vec<String>,
    pub tiered: Vec<String>,
    /// Those that look tiered, but were not given `remote.storage.enable`.
    pub untiered: Vec<String>,
    /// Each internal topic whose count no configuration confirms: its name, that count, and the broker setting.
    pub doubted_counts: Vec<(String, i32, &'static str)>,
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
    pub diverged: Vec<Divergence>,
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

#[derive(Debug)]
pub struct Divergence {
    pub topic: String,
    pub partition: i32,
    pub broker: NodeId,
    pub leader: NodeId,
    pub from: PartitionOffset,
    pub end: PartitionOffset,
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
        match placement.leader.filter(|_| !placement.is_level) {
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
            let needs_repair = |folder: &PartitionFolder| {
                let is_renamed = matches!(folder.kind, FolderKind::Stray | FolderKind::Delete);
                let is_nameless = folder.topic_id.is_none() && holds_messages(folder);
                is_renamed || is_nameless || folder.problems.contains(&FolderProblem::StaleEpochs)
            };
            let own = set.replicas.iter().find(|it| it.is_best && it.folder.broker == broker).or(set.of_broker(broker));
            if own.is_some_and(|replica| needs_repair(replica.folder)) {
                self.to_repair.entry(broker).or_default().push(name.clone());
            }
        }
        self.note_divergence(set);
    }

    fn note_divergence(&mut self, set: &ReplicaSet<'_>) {
        let Some(best) = set.best() else { return };
        for replica in set.replicas.iter().filter(|it| !it.is_best && it.folder.kind != FolderKind::Future) {
            let folder = replica.folder;
            if let Some((from, log)) = parts_at(folder, best.folder).zip(folder.log.as_ref()) {
                self.diverged.push(Divergence {
                    topic: set.topic.to_owned(),
                    partition: set.partition,
                    broker: folder.broker,
                    leader: best.folder.broker,
                    from,
                    end: log.end_offset,
                });
            }
        }
    }

    pub fn note_unreadable(&mut self, sets: &[ReplicaSet<'_>]) {
        for (set, folder) in sets.iter().flat_map(|set| set.replicas.iter().map(move |it| (set, it.folder))) {
            let damage = folder.problems.iter().find(|problem| folder.log.is_none() || problem.is_damage());
            let why = match damage {
                Some(problem) => problem.to_string(),
                None if set.topic_id.is_none() && holds_messages(folder) => "it has no topic id".to_owned(),
                None => continue,
            };
            let risk = Risk::in_partition(Reason::Unreadable, &folder.topic, folder.partition).on(folder.broker);
            self.unreadable.push((risk, format!("{} on broker {}: {why}", folder.name(), folder.broker)));
        }
    }
}
