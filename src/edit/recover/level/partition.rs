//! One partition: which brokers hold it, which one leads, and in which epoch.

use std::collections::BTreeSet;

use super::basis::Knowledge;
use super::disks::Disks;
use super::topics::in_sync;
use crate::disk::{FolderKind, PartitionFolder};
use crate::edit::error::{Result, refuse};
use crate::query::replicas::ReplicaSet;
use crate::record::metadata::{self, NO_LEADER};
use crate::state::{BrokerState, Image, Partition};
use crate::wire::{LeaderEpoch, NodeId, PartitionEpoch, Uuid};

/// Added to the highest epoch on any disk. Clients remember epochs that no disk has, and ignore lower ones.
pub const EPOCH_MARGIN: i32 = 1_000;
/// Added instead where a replica was not seen: more elections than a partition has in years.
pub const WIDE_EPOCH_MARGIN: i32 = 100_000;

/// What is known of the cluster as a whole.
pub struct Cluster<'a> {
    pub image: &'a Image,
    pub disks: &'a Disks,
    pub knowledge: Knowledge,
    pub unseen: BTreeSet<NodeId>,
}

/// Who has a partition, and who leads it.
#[derive(Debug, Clone)]
pub struct Placement {
    pub replicas: Vec<NodeId>,
    /// The broker that leads and is alone in the ISR. `None` leaves the leader and the lists as the metadata has them.
    pub leader: Option<NodeId>,
    /// The replicas whose folders may exist, but were not seen.
    pub unseen: Vec<NodeId>,
    /// Whether the metadata can stay as it is.
    pub is_level: bool,
}

impl Cluster<'_> {
    /// For a partition that the metadata has.
    pub fn place_known(&self, known: &Partition<'_>, set: Option<&ReplicaSet<'_>>) -> Placement {
        let assigned = known.placements();
        let unseen: Vec<NodeId> =
            assigned.filter(|(id, place)| !self.sees(*id, *place, set)).map(|(id, _)| id).collect();
        let in_sync = in_sync(known);
        let unseen_in_sync = in_sync.iter().copied().find(|id| unseen.contains(id));
        let may_stay = match self.knowledge {
            Knowledge::Everything => true,
            Knowledge::WhatBrokersKnew => !self.disks.is_empty(),
            Knowledge::Less => false,
        };
        let Some((set, best)) = set.and_then(|set| Some((set, set.best()?.folder.broker))) else {
            // A broker that has lost its folder must not lead one that may still have it.
            let has_empty_candidate = in_sync.iter().any(|id| !unseen.contains(id));
            let leader = if has_empty_candidate { unseen_in_sync.or(unseen.first().copied()) } else { None };
            return Placement {
                replicas: known.replicas().to_vec(),
                leader,
                unseen,
                is_level: may_stay && leader.is_none() && !self.names_lost_disk(known),
            };
        };

        let replicas = self.reassigned(known, set, &unseen);
        let has_moved_on = set.highest_epoch() > Some(known.leader_epoch()) || replicas != known.replicas();
        let seen_in_sync: Vec<NodeId> = in_sync.iter().copied().filter(|id| !unseen.contains(id)).collect();
        let can_lead = |id: &NodeId| set.of_broker(*id).is_some() && set.lost_if_led_by(*id).is_none();
        // With ELR, a broker's registration would empty such an ISR, and leave nobody to elect.
        let would_stay_offline = self.image.has_elr() && known.is_offline() && !known.isr().is_empty();
        let is_sound = !has_moved_on && !in_sync.is_empty() && !would_stay_offline && seen_in_sync.iter().all(can_lead);

        // The replicas that were seen had fallen behind, and nothing on them says that they have led since.
        let is_only_unseen_in_sync = !has_moved_on && seen_in_sync.iter().all(|id| set.of_broker(*id).is_none());
        let leader = match unseen_in_sync {
            Some(unseen) if is_only_unseen_in_sync => unseen,
            _ => best,
        };
        Placement { replicas, leader: Some(leader), unseen, is_level: may_stay && is_sound }
    }

    /// For a partition that only the disks have. `turn` spreads the preferred leaders over the brokers.
    pub fn place_new(&self, set: &ReplicaSet<'_>, turn: usize) -> Option<Placement> {
        let mut replicas = holders(set, Strays::Count);
        // If no folder can be read, one of them still has to lead. An empty leader would make them all drop their logs.
        let leader = set.best().map(|best| best.folder.broker).or(replicas.first().copied())?;
        let first = turn % replicas.len().max(1);
        replicas.rotate_left(first);
        let unseen = replicas.iter().copied().filter(|id| is_unreadable(*id, set)).collect();
        Some(Placement { replicas, leader: Some(leader), unseen, is_level: false })
    }

    /// For a partition that neither the metadata nor a disk has, though a later one shows that it existed.
    pub fn place_missing(&self, replica_count: usize, turn: usize) -> Placement {
        let mut replicas: Vec<NodeId> = self.disks.inventory.brokers.iter().map(|broker| broker.id).collect();
        let first = turn % replicas.len().max(1);
        replicas.rotate_left(first);
        // If one broker alone can have it, an empty leader would only make that one throw it away.
        let unseen = if self.unseen.len() == 1 { Vec::from_iter(self.unseen.clone()) } else { Vec::new() };
        replicas.retain(|id| !unseen.contains(id));
        replicas.splice(..0, unseen.iter().copied());
        replicas.truncate(replica_count.max(1));
        Placement { leader: replicas.first().copied(), replicas, unseen, is_level: false }
    }

    /// Whether a replica is assigned to a directory that its broker no longer has. Kafka would not elect it.
    fn names_lost_disk(&self, known: &Partition<'_>) -> bool {
        known.placements().any(|(id, directory)| {
            let names_disk = directory == Uuid::LOST_DIRECTORY || !directory.is_reserved_directory();
            names_disk && self.disks.shows_all_of(id, self.image) && !self.disks.shows_directory(id, directory)
        })
    }

    /// Whether the disks tell what the broker has of the partition, be it nothing.
    fn sees(&self, id: NodeId, directory: Uuid, set: Option<&ReplicaSet<'_>>) -> bool {
        match set.filter(|set| set.of_broker(id).is_some()) {
            Some(set) => !is_unreadable(id, set),
            None => !self.unseen.contains(&id) || self.disks.shows_directory(id, directory),
        }
    }

    /// A broker that has gained the folder takes the place of one that has lost it, or else joins the others.
    fn reassigned(&self, known: &Partition<'_>, set: &ReplicaSet<'_>, unseen: &[NodeId]) -> Vec<NodeId> {
        let holders = match self.knowledge {
            Knowledge::Less => holders(set, Strays::Count),
            // Any other folder is what a move left behind on a broker that was down.
            _ => holders(set, Strays::Ignore),
        };
        let best = set.best().map(|best| best.folder.broker);
        let mut replicas = known.replicas().to_vec();
        for &holder in &holders {
            if replicas.contains(&holder) || self.knowledge != Knowledge::Less && Some(holder) != best {
                continue;
            }
            match replicas.iter_mut().find(|id| !holders.contains(id) && !unseen.contains(id)) {
                Some(former) => *former = holder,
                None => replicas.push(holder),
            }
        }
        replicas
    }

    /// The whole partition as a record, since no change record can raise an epoch by more than one.
    pub fn record(
        &self,
        mut record: metadata::Partition<'static>,
        placement: &Placement,
        set: Option<&ReplicaSet<'_>>,
    ) -> Result<metadata::Partition<'static>> {
        let former: Vec<(NodeId, Uuid)> = record.replicas.iter().zip(record.directories.iter()).collect();
        record.directories = placement.replicas.iter().map(|id| self.directory(*id, &former, set)).collect();
        if record.replicas.to_vec() != placement.replicas {
            record.replicas = placement.replicas[..].into();
            record.adding_replicas = Default::default();
            record.removing_replicas = Default::default();
        }
        if let Some(leader) = placement.leader {
            record.leader = leader;
            record.isr = [leader][..].into();
            record.eligible_leader_replicas = None;
            record.last_known_elr = None;
            record.leader_recovery_state = 0;
        }
        // A follower that starts before its leader has registered never fetches from it. Without ELR, Kafka elects
        // from the ISR when a broker becomes active, which wakes the followers. With ELR it does so by the last leader.
        let is_active = self.image.brokers.get(&record.leader).is_some_and(|it| it.state() == BrokerState::Active);
        if !self.image.has_elr() && !is_active {
            record.leader = NO_LEADER;
        }

        let is_all_seen = self.unseen.is_empty() && placement.unseen.is_empty() && !self.disks.is_empty();
        let margin = if is_all_seen { EPOCH_MARGIN } else { WIDE_EPOCH_MARGIN };
        let on_disk = set.and_then(ReplicaSet::highest_epoch).unwrap_or_default();
        let highest = record.leader_epoch.max(on_disk);
        if highest.0.checked_add(2 * margin).is_none() {
            let name = set.map_or("a partition".into(), |set| format!("{}-{}", set.topic, set.partition));
            return refuse(
                format!("{name} has leader epoch {highest}, which leaves no room for a higher one"),
                "a batch or a leader-epoch-checkpoint is probably damaged; `kraftlog replicas` shows on which broker",
            );
        }
        record.leader_epoch = LeaderEpoch(highest.0 + margin);
        // Every election raises both epochs.
        record.partition_epoch = record.partition_epoch.max(PartitionEpoch(highest.0)) + margin;
        Ok(record)
    }

    /// Kafka elects no replica whose directory its broker does not have.
    fn directory(&self, id: NodeId, former: &[(NodeId, Uuid)], set: Option<&ReplicaSet<'_>>) -> Uuid {
        let folder = set.and_then(|set| folder_to_serve(id, set));
        if let Some(directory) = folder.and_then(|folder| folder.directory_id) {
            return directory;
        }
        let assigned = former.iter().find(|(replica, _)| *replica == id).map(|(_, directory)| *directory);
        let may_exist = |directory: &Uuid| {
            let is_shown = self.disks.shows_all_of(id, self.image);
            !is_shown || self.disks.shows_directory(id, *directory)
        };
        assigned.filter(may_exist).unwrap_or(Uuid::UNASSIGNED_DIRECTORY)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strays {
    Count,
    Ignore,
}

/// The brokers that have the partition, by id. A `-delete` folder is what a move leaves, so it counts only in need.
fn holders(set: &ReplicaSet<'_>, strays: Strays) -> Vec<NodeId> {
    let is_all_deleted = set.replicas.iter().all(|replica| replica.folder.kind == FolderKind::Delete);
    let counts = |folder: &PartitionFolder| match folder.kind {
        FolderKind::Live | FolderKind::Future => true,
        FolderKind::Stray => strays == Strays::Count,
        FolderKind::Delete => is_all_deleted,
    };
    let counted = set.replicas.iter().filter(|replica| replica.is_best || counts(replica.folder));
    let brokers: BTreeSet<NodeId> = counted.map(|replica| replica.folder.broker).collect();
    brokers.into_iter().collect()
}

/// How many replicas a partition gets that only the disks have.
pub fn replica_count(set: &ReplicaSet<'_>) -> usize {
    holders(set, Strays::Count).len()
}

/// The folder that the broker is to serve, once `recover folders` has run there.
pub fn folder_to_serve<'a>(id: NodeId, set: &ReplicaSet<'a>) -> Option<&'a PartitionFolder> {
    let best = set.best().filter(|best| best.folder.broker == id);
    Some(best.or(set.of_broker(id))?.folder)
}

fn is_unreadable(id: NodeId, set: &ReplicaSet<'_>) -> bool {
    set.of_broker(id).is_some_and(|replica| replica.folder.log.is_none())
}
