//! The brokers' disks and the metadata side by side, for the rules to judge.

use std::collections::BTreeMap;
use std::path::Path;

use super::past::Past;
use crate::check::commands::Commands;
use crate::copies::Survey;
use crate::disk::{FolderKind, Inventory, LogDirectory, PartitionFolder};
use crate::files::ReadError;
use crate::query::replicas::{self, Replica, ReplicaSet, Standing, parts_at};
use crate::release::Release;
use crate::source::Node;
use crate::state::{Image, Partition};
use crate::wire::{NodeId, Timestamp};
use crate::words::Sample;

pub struct Assumptions<'a> {
    /// The error says why the metadata is not known.
    pub expected: Result<Expected<'a>, &'static str>,
    /// The best copy's state, which tells the release that each broker ran.
    pub latest: &'a Image,
    pub target: Option<Release>,
    pub commands: &'a Commands<'a>,
}

impl Assumptions<'_> {
    /// The releases of which one will start the broker.
    pub fn releases(&self, broker: NodeId) -> Vec<Release> {
        match self.target.or_else(|| self.latest.release_of(broker)) {
            Some(release) => vec![release],
            None => self.latest.running_releases(),
        }
    }
}

/// The metadata that the brokers will get.
pub struct Expected<'a> {
    pub image: &'a Image,
    /// The node that holds it. `None` if the log will be empty.
    pub node: Option<&'a Node>,
    /// False if it is only a broker's copy.
    pub is_a_voters: bool,
    /// When the cluster last ran.
    pub time: Option<Timestamp>,
}

/// One node's part of the inventory.
pub struct Broker<'a> {
    pub id: NodeId,
    pub node: &'a Node,
    pub directories: Vec<&'a LogDirectory>,
}

impl<'a> Broker<'a> {
    pub fn of(survey: &Survey<'a>, inventory: &'a Inventory) -> Option<Self> {
        let node = survey.node;
        let is_own = |directory: &&LogDirectory| node.disks.iter().any(|disk| disk.folder.path == directory.path);
        let directories: Vec<_> = inventory.directories().filter(is_own).collect();
        Some(Self { id: directories.first()?.broker, node, directories })
    }

    pub fn folders(&self) -> impl Iterator<Item = &'a PartitionFolder> {
        self.directories.iter().flat_map(|directory| &directory.folders)
    }

    fn has(&self, folder: &PartitionFolder) -> bool {
        folder.broker == self.id && self.directories.iter().any(|it| folder.path.parent() == Some(&it.path))
    }
}

pub struct Scene<'a> {
    pub inventory: &'a Inventory,
    pub expected: &'a Expected<'a>,
    pub image: &'a Image,
    pub commands: &'a Commands<'a>,
    pub past: Past,
    sets: Vec<ReplicaSet<'a>>,
    pub assumptions: &'a Assumptions<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(
        inventory: &'a Inventory,
        expected: &'a Expected<'a>,
        assumptions: &'a Assumptions<'a>,
    ) -> Result<Self, ReadError> {
        let (image, commands) = (expected.image, assumptions.commands);
        let sets = replicas::compare(inventory, Some(image));
        let mut scene = Self { inventory, expected, image, commands, past: Past::default(), sets, assumptions };
        if let Some(node) = expected.node {
            let in_doubt = scene.sets.iter().filter(|set| scene.needs_past(set)).filter_map(|set| set.topic_id);
            scene.past = Past::of(&node.log, in_doubt.collect())?;
        }
        Ok(scene)
    }

    /// The log is replayed again only for folders that are out of place, or ahead of a leader.
    fn needs_past(&self, set: &ReplicaSet<'_>) -> bool {
        let leaders = self.partition(set).map(|partition| self.next_leaders(&partition)).unwrap_or_default();
        let leaders: Vec<&Replica<'_>> = leaders.into_iter().filter_map(|id| set.live_on(id)).collect();
        let is_ahead = |replica: &Replica<'_>| leaders.iter().any(|it| parts_at(replica.folder, it.folder).is_some());
        set.replicas.iter().any(|replica| !is_served(replica) || !replica.folder.is_running && is_ahead(replica))
    }

    pub fn replicas_of<'s>(
        &'s self,
        broker: &'s Broker<'_>,
    ) -> impl Iterator<Item = (&'s ReplicaSet<'a>, &'s Replica<'a>)> {
        let all = self.sets.iter().flat_map(|set| set.replicas.iter().map(move |replica| (set, replica)));
        all.filter(|(_, replica)| broker.has(replica.folder))
    }

    pub fn partition(&self, set: &ReplicaSet<'_>) -> Option<Partition<'a>> {
        self.image.topics.partition(self.image.topics.get(set.topic_id?)?, set.partition)
    }

    /// The brokers of which one will lead, short of an unclean election. Which one depends on the order of their starts.
    pub fn next_leaders(&self, partition: &Partition<'_>) -> Vec<NodeId> {
        let disks = |id: NodeId| self.inventory.broker(id).into_iter().flat_map(|broker| &broker.directories);
        if disks(partition.leader()).any(|disk| disk.is_running) {
            return vec![partition.leader()];
        }
        // Kafka removes a broker that crashed from the eligible replicas when it starts again.
        let stays_eligible = |id: &NodeId| disks(*id).all(|disk| disk.stopped_cleanly || disk.is_running);
        let eligible = partition.eligible_leader_replicas();
        let in_order = [
            partition.isr().to_vec(),
            eligible.iter().copied().filter(stays_eligible).collect(),
            partition.last_known_elr().to_vec(),
            eligible.to_vec(),
        ];
        in_order.into_iter().find(|ids| !ids.is_empty()).unwrap_or_default()
    }
}

/// Whether the metadata gives the broker this replica, and its folder is in use.
pub fn is_served(replica: &Replica<'_>) -> bool {
    use Standing::*;
    match replica.standing {
        Leader | InSync | Eligible | OutOfSync => replica.folder.kind == FolderKind::Live,
        NotAssigned | NoSuchPartition | OtherTopicId | NoSuchTopic | NoTopicId | NoMetadata => false,
    }
}

/// One that cannot be read may hold anything.
pub fn holds_messages(folder: &PartitionFolder) -> bool {
    folder.log.as_ref().is_none_or(|log| !log.is_empty())
}

/// Whether a replica in use has all that the folder is known to have committed.
pub fn is_kept_elsewhere(set: &ReplicaSet<'_>, folder: &PartitionFolder) -> bool {
    let mut others = set.replicas.iter().filter(|other| is_served(other) && other.folder.log.is_some());
    let is_uncommitted = |offset| folder.high_watermark.is_some_and(|committed| committed.0 > 0 && committed <= offset);
    folder.log.is_some() && others.any(|other| parts_at(folder, other.folder).is_none_or(is_uncommitted))
}

/// Folders by what is wrong with them, so that a thousand of one kind make one finding.
pub struct Groups<'a, K>(BTreeMap<K, Group<'a>>);

pub struct Group<'a> {
    pub names: Sample,
    /// Never empty.
    pub folders: Vec<&'a PartitionFolder>,
}

impl<'a, K: Ord> Groups<'a, K> {
    pub fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn add(&mut self, key: K, folder: &'a PartitionFolder, name: impl FnOnce() -> String) {
        let group = self.0.entry(key).or_insert_with(|| Group { names: Sample::default(), folders: Vec::new() });
        group.names.add(name);
        group.folders.push(folder);
    }

    pub fn each(self) -> impl Iterator<Item = (K, Group<'a>)> {
        self.0.into_iter()
    }
}

impl Group<'_> {
    /// The folder, or the directory of the first of several.
    pub fn path(&self) -> &Path {
        let first = &self.folders[0].path;
        if self.folders.len() == 1 { first } else { first.parent().unwrap_or(first) }
    }
}
