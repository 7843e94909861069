//! Each partition's replicas on the brokers' disks, held against each other and against the metadata.
//!
//! This is the one place that says which replica is best, where two replicas part, and what electing one would lose.

mod best;
mod group;
mod parting;

use std::ops::Range;

pub use self::parting::{Parting, parts_at};
use crate::disk::{FolderKind, FolderProblem, Inventory, PartitionFolder, PartitionLog};
use crate::state::{Image, Partition};
use crate::wire::{LeaderEpoch, NodeId, PartitionOffset, Uuid};

/// The folders of one partition. A topic that was deleted and created again has a set for each of its ids.
#[derive(Debug, Clone)]
pub struct ReplicaSet<'a> {
    pub topic: &'a str,
    pub topic_id: Option<Uuid>,
    pub partition: i32,
    /// By broker, the live folder first.
    pub replicas: Vec<Replica<'a>>,
    pub reference: Reference,
    /// The brokers that the metadata gives a replica, on a disk that was not given.
    pub unseen: Vec<NodeId>,
    /// The brokers that the metadata gives a replica, but whose disks have no live folder for it.
    pub lacking: Vec<NodeId>,
    /// Whether a folder knows a higher leader epoch than the metadata, which is then the older of the two.
    pub is_ahead_of_metadata: bool,
}

/// The log that the other replicas will cut theirs to match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reference {
    Leader(NodeId),
    /// It will start an empty log.
    LeaderWithoutFolder(NodeId),
    /// There is no leader, no metadata, or the leader's folder was not seen.
    Best,
}

#[derive(Debug, Clone)]
pub struct Replica<'a> {
    pub folder: &'a PartitionFolder,
    /// True of exactly one in a set, unless none could be read. It may be a stray or deleted folder.
    pub is_best: bool,
    pub standing: Standing,
    /// Its first offset that the set's reference lacks or contradicts.
    pub diverges_at: Option<PartitionOffset>,
    /// The same against the best replica, which leads after a recovery. `None` once another leader is supposed.
    parts_from_best: Option<PartitionOffset>,
    /// False if the two may agree for longer, which only their messages could show.
    pub is_exact: bool,
    /// The end of the best replica, as far as this one lacks it.
    pub lacks: Option<Range<PartitionOffset>>,
    /// The start of the best replica, as far as this one has already deleted it.
    pub lacks_at_start: Option<Range<PartitionOffset>>,
    /// The length of both ranges. `None` if the folder could not be read.
    pub lost_if_elected: Option<i64>,
}

/// What the metadata says of a folder's broker and partition. In order of preference, among equal logs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Leader,
    InSync,
    /// Outside the ISR, but known to hold all that was committed (in the ELR).
    Eligible,
    OutOfSync,
    /// The partition's replicas are on other brokers.
    NotAssigned,
    NoSuchPartition,
    /// The topic of this name has another id.
    OtherTopicId,
    NoSuchTopic,
    /// The folder has no readable `partition.metadata`.
    NoTopicId,
    NoMetadata,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Leader => "leader",
            Self::InSync => "in-sync",
            Self::Eligible => "eligible",
            Self::OutOfSync => "out-of-sync",
            Self::NotAssigned => "not-assigned",
            Self::NoSuchPartition => "no-such-partition",
            Self::OtherTopicId => "other-topic-id",
            Self::NoSuchTopic => "no-such-topic",
            Self::NoTopicId => "no-topic-id",
            Self::NoMetadata => "no-metadata",
        }
    }
}

/// By topic name, topic id and partition. A partition of which no folder was given has no set.
pub fn compare<'a>(inventory: &'a Inventory, image: Option<&'a Image>) -> Vec<ReplicaSet<'a>> {
    compare_where(inventory, image, |_, _, _| true)
}

/// [`compare`] for the partitions whose topic name, topic id and number are wanted.
pub fn compare_where<'a>(
    inventory: &'a Inventory,
    image: Option<&'a Image>,
    is_wanted: impl Fn(&str, Option<Uuid>, i32) -> bool,
) -> Vec<ReplicaSet<'a>> {
    let groups = group::by_partition(inventory, image).into_iter();
    let wanted = groups.filter(|(key, _)| is_wanted(key.topic, key.topic_id, key.partition));
    wanted.map(|(key, folders)| ReplicaSet::new(key, &folders, inventory, image)).collect()
}

impl<'a> ReplicaSet<'a> {
    fn new(key: group::Key<'a>, folders: &[&'a PartitionFolder], inventory: &Inventory, image: Option<&Image>) -> Self {
        let group::Key { topic, topic_id, partition } = key;
        let assignment =
            image.zip(topic_id).and_then(|(image, id)| image.topics.partition(image.topics.get(id)?, partition));
        let unjudged = |folder: &&'a PartitionFolder| Replica::new(folder, standing(folder, image, assignment));
        let mut set = Self {
            topic,
            topic_id,
            partition,
            replicas: folders.iter().map(unjudged).collect(),
            reference: Reference::Best,
            unseen: Vec::new(),
            lacking: Vec::new(),
            is_ahead_of_metadata: false,
        };
        set.replicas.sort_by_key(|replica| (replica.folder.broker, replica.folder.kind));
        if let Some(assignment) = assignment {
            set.is_ahead_of_metadata = set.highest_epoch() > Some(assignment.leader_epoch());
            set.find_missing(assignment, inventory);
            set.reference = set.reference_under(assignment.leader(), inventory);
        }
        let preferred = assignment.map_or(&[][..], |assignment| assignment.replicas());
        if let Some(best) = best::choose(&set.replicas, preferred) {
            set.replicas[best].is_best = true;
            set.measure(set.replicas[best].folder);
        }
        set
    }

    pub fn best(&self) -> Option<&Replica<'a>> {
        self.replicas.iter().find(|replica| replica.is_best)
    }

    /// The folder that the broker serves.
    pub fn live_on(&self, broker: NodeId) -> Option<&Replica<'a>> {
        self.replicas.iter().find(|replica| replica.folder.broker == broker && replica.folder.kind == FolderKind::Live)
    }

    /// Its live folder, or else the one that lacks least.
    pub fn of_broker(&self, broker: NodeId) -> Option<&Replica<'a>> {
        let own = self.replicas.iter().filter(|replica| replica.folder.broker == broker);
        self.live_on(broker).or_else(|| own.min_by_key(|replica| replica.lost_if_elected.unwrap_or(i64::MAX)))
    }

    /// The highest leader epoch that any of the folders knows. A leader's must be above it.
    pub fn highest_epoch(&self) -> Option<LeaderEpoch> {
        self.replicas.iter().filter_map(|replica| replica.folder.log.as_ref()?.highest_epoch).max()
    }

    /// The end of the best replica, as far as the broker's live folder lacks it. Without one, it lacks everything.
    pub fn lost_if_led_by(&self, broker: NodeId) -> Option<Range<PartitionOffset>> {
        match self.live_on(broker) {
            Some(replica) => replica.lacks.clone(),
            None => {
                let best = self.best()?.folder.log.as_ref().filter(|log| !log.is_empty())?;
                Some(best.start_offset..best.end_offset)
            }
        }
    }

    /// Whether anything sets it apart from a partition whose replicas are all where they belong, sound and alike.
    pub fn has_trouble(&self) -> bool {
        let is_fine = |replica: &Replica<'_>| {
            let belongs = replica.standing <= Standing::OutOfSync || replica.standing == Standing::NoMetadata;
            let is_whole = replica.lost_if_elected == Some(0) && replica.diverges_at.is_none();
            belongs && is_whole && replica.folder.kind == FolderKind::Live && replica.folder.problems.is_empty()
        };
        self.is_ahead_of_metadata || !self.lacking.is_empty() || !self.replicas.iter().all(is_fine)
    }

    /// Compares the replicas again as if `broker` led, provided that it has a replica to lead with.
    pub fn suppose_leader(&mut self, broker: NodeId) {
        self.reference = match self.live_on(broker) {
            Some(replica) if replica.folder.log.is_some() => Reference::Leader(broker),
            None if self.lacking.contains(&broker) => Reference::LeaderWithoutFolder(broker),
            _ => return,
        };
        if let Some(best) = self.best() {
            self.measure(best.folder);
        }
        for replica in &mut self.replicas {
            replica.parts_from_best = None;
        }
    }

    fn find_missing(&mut self, assignment: Partition<'_>, inventory: &Inventory) {
        for (id, directory) in assignment.placements() {
            if self.live_on(id).is_some() {
                continue;
            }
            let was_seen = inventory.broker(id).is_some_and(|broker| {
                broker.has_all_disks || broker.directories.iter().any(|given| given.id == Some(directory))
            });
            if was_seen { self.lacking.push(id) } else { self.unseen.push(id) }
        }
    }

    fn reference_under(&self, leader: NodeId, inventory: &Inventory) -> Reference {
        // A running broker makes a folder a moment after the metadata says so.
        let is_running =
            || inventory.broker(leader).is_some_and(|it| it.directories.iter().any(|disk| disk.is_running));
        match self.live_on(leader) {
            Some(replica) if replica.folder.log.is_some() => Reference::Leader(leader),
            None if self.lacking.contains(&leader) && !is_running() => Reference::LeaderWithoutFolder(leader),
            _ => Reference::Best,
        }
    }

    fn measure(&mut self, best: &'a PartitionFolder) {
        let Some(best_log) = &best.log else { return };
        let leader = match self.reference {
            Reference::Leader(id) => self.live_on(id).map(|replica| replica.folder),
            _ => None,
        };
        for replica in &mut self.replicas {
            let folder = replica.folder;
            let Some(log) = &folder.log else { continue };
            let from_best = Parting::between(folder, best);
            replica.count_losses(log, best_log, from_best.of_second);
            replica.parts_from_best = from_best.of_first.filter(|offset| !was_written_since(log, *offset, best));
            let parting = match leader {
                Some(leader) if !std::ptr::eq(leader, best) => Parting::between(folder, leader),
                _ => from_best,
            };
            replica.is_exact = from_best.is_exact && parting.is_exact;
            replica.diverges_at = match (self.reference, parting.of_first) {
                (Reference::LeaderWithoutFolder(_), _) if !log.is_empty() => Some(log.start_offset),
                (_, Some(offset)) if was_written_since(log, offset, leader.unwrap_or(best)) => None,
                (_, offset) => offset,
            };
        }
    }
}

impl<'a> Replica<'a> {
    fn new(folder: &'a PartitionFolder, standing: Standing) -> Self {
        Self {
            folder,
            is_best: false,
            standing,
            diverges_at: None,
            parts_from_best: None,
            is_exact: true,
            lacks: None,
            lacks_at_start: None,
            lost_if_elected: None,
        }
    }

    /// The offset from which Kafka would cut batches that can still be read: at damage, or to follow the leader.
    ///
    /// That may be the leader that the metadata names, or the one that a recovery chooses.
    pub fn doomed_from(&self) -> Option<PartitionOffset> {
        let cuts = self.folder.problems.iter().filter_map(|problem| match problem {
            FolderProblem::Damaged { offset, readable_until: Some(_), is_cut_at_start: true, .. } => Some(*offset),
            _ => None,
        });
        cuts.chain(self.diverges_at).chain(self.parts_from_best).min()
    }

    fn count_losses(&mut self, own: &PartitionLog, best: &PartitionLog, first_lacking: Option<PartitionOffset>) {
        self.lacks = first_lacking.map(|first| first..best.end_offset);
        let deleted = best.start_offset..own.start_offset.min(first_lacking.unwrap_or(best.end_offset));
        // With tiered storage, each replica drops its local copy of old segments in its own time.
        if !deleted.is_empty() && !best.is_empty() && !own.looks_tiered && !best.looks_tiered {
            self.lacks_at_start = Some(deleted);
        }
        let ranges = self.lacks.iter().chain(&self.lacks_at_start);
        self.lost_if_elected = Some(ranges.map(|range| range.end - range.start).fold(0, i64::saturating_add));
    }
}

/// Whether a running leader may have written `log`'s messages from `offset` on after its own folder was read.
fn was_written_since(log: &PartitionLog, offset: PartitionOffset, leader: &PartitionFolder) -> bool {
    let Some(leaders) = &leader.log else { return false };
    leader.is_running && offset >= leaders.end_offset && log.epoch_at(offset) >= leaders.highest_epoch
}

fn standing(folder: &PartitionFolder, image: Option<&Image>, assignment: Option<Partition<'_>>) -> Standing {
    let Some(image) = image else { return Standing::NoMetadata };
    let is_named = image.topics.named(&folder.topic).is_some();
    let broker = folder.broker;
    match (folder.topic_id, assignment) {
        (None, _) if is_named => Standing::NoTopicId,
        (_, Some(partition)) if partition.leader() == broker => Standing::Leader,
        (_, Some(partition)) if partition.isr().contains(&broker) => Standing::InSync,
        (_, Some(partition)) if partition.eligible_leader_replicas().contains(&broker) => Standing::Eligible,
        (_, Some(partition)) if partition.replicas().contains(&broker) => Standing::OutOfSync,
        (_, Some(_)) => Standing::NotAssigned,
        (Some(id), None) if image.topics.get(id).is_some() => Standing::NoSuchPartition,
        (_, None) if is_named => Standing::OtherTopicId,
        (_, None) => Standing::NoSuchTopic,
    }
}
