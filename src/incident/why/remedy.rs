//! What would bring an ailing partition back, by the rules that Kafka's controller elects by.

use std::cmp::Reverse;

use crate::incident::event::PartitionKey;
use crate::incident::{Effect, LostMessages, Risk, RiskyElection, Timeline, UncleanSetting};
use crate::state::{BrokerState, Image, Partition};
use crate::wire::{NodeId, Offset};

#[derive(Clone, Copy)]
pub struct Remedy<'a> {
    pub partition: Partition<'a>,
    pub image: &'a Image,
    pub timeline: &'a Timeline,
}

/// Why a broker cannot lead a partition now.
pub enum Obstacle {
    NotRegistered,
    NotActive { state: BrokerState, since: Option<Offset> },
    DiskIsGone,
}

impl<'a> Remedy<'a> {
    /// The ELR and the last known ELR. With ELR off, the controller ignores what is left in them.
    pub fn elr_lists(&self) -> [&'a [NodeId]; 2] {
        if !self.image.has_elr() {
            return [&[], &[]];
        }
        [self.partition.eligible_leader_replicas(), self.partition.last_known_elr()]
    }

    /// For an offline partition, the brokers of which one must return for a clean election.
    pub fn clean_candidates(&self) -> Vec<NodeId> {
        if self.partition.is_offline() { [self.partition.isr(), self.elr_lists()[0]].concat() } else { Vec::new() }
    }

    /// The other replicas, in the order in which Kafka tries them.
    pub fn stale_replicas(&self) -> impl Iterator<Item = NodeId> {
        let clean = self.clean_candidates();
        self.partition.replicas().iter().copied().filter(move |broker| !clean.contains(broker))
    }

    /// Whom an unclean election would choose now.
    pub fn unclean_candidate(&self) -> Option<NodeId> {
        self.stale_replicas().find(|broker| self.partition.is_offline() && self.obstacle(*broker).is_none())
    }

    /// The last leader, which Kafka elects once neither the ISR nor the ELR has a member.
    pub fn last_leader(&self) -> Option<NodeId> {
        match self.elr_lists() {
            [_, [last]] if self.partition.is_offline() => Some(*last),
            _ => None,
        }
    }

    /// Those that Kafka elects by itself as soon as they are active.
    pub fn automatic_candidates(&self) -> Vec<NodeId> {
        let clean = self.clean_candidates();
        if clean.is_empty() { self.last_leader().into_iter().collect() } else { clean }
    }

    /// The broker that only has to return, and that is not known to lack anything.
    pub fn broker_to_wait_for(&self) -> Option<NodeId> {
        let is_away =
            |broker| matches!(self.obstacle(broker), Some(Obstacle::NotActive { .. } | Obstacle::NotRegistered));
        let candidates = self.automatic_candidates();
        if candidates.iter().any(|broker| self.has_lost_disk(*broker) || self.lacks(*broker).is_some()) {
            return None;
        }
        candidates.into_iter().find(|broker| is_away(*broker))
    }

    /// The stale replicas of an offline partition, the one that loses least first.
    pub fn ranking(&self) -> Vec<NodeId> {
        if !self.partition.is_offline() {
            return Vec::new();
        }
        let mut replicas: Vec<NodeId> = self.stale_replicas().collect();
        if self.is_ranked_by_disks() {
            replicas.sort_by_key(|broker| self.lacks(*broker).map(|lost| lost.offsets.end - lost.offsets.start));
            return replicas;
        }
        // The later a replica left the ISR, the more it has. No writes came after the partition went offline.
        replicas.sort_by_key(|broker| {
            let Risk { left_isr, led_until, .. } = self.risk(*broker);
            let in_sync_until = left_isr.map(|left| left.offset.min(led_until.offset));
            Reverse((!self.has_lost_disk(*broker), self.last_leader() == Some(*broker), in_sync_until))
        });
        replicas
    }

    pub fn is_ranked_by_disks(&self) -> bool {
        self.stale_replicas().all(|broker| self.is_on_disks(broker))
    }

    /// The live replica that loses least or, if none is live, the one that is best to start.
    pub fn best_candidate(&self) -> Option<NodeId> {
        let ranking = self.ranking();
        let live = ranking.iter().find(|broker| self.obstacle(**broker).is_none());
        live.or(ranking.iter().find(|broker| !matches!(self.obstacle(**broker), Some(Obstacle::DiskIsGone)))).copied()
    }

    /// The brokers that Kafka would prefer to `wanted` in an unclean election, were they active.
    pub fn rivals_of(&self, wanted: NodeId) -> Vec<NodeId> {
        let mut rivals: Vec<NodeId> =
            self.partition.replicas().iter().copied().take_while(|broker| *broker != wanted).collect();
        rivals.extend(self.automatic_candidates());
        rivals.retain(|broker| *broker != wanted && !matches!(self.obstacle(*broker), Some(Obstacle::DiskIsGone)));
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }

    /// Whether the broker has registered without the log directory that held its replica, and has not copied it again.
    pub fn has_lost_disk(&self, broker: NodeId) -> bool {
        self.key().is_some_and(|key| self.timeline.open.lost_disks.contains_key(&(key, broker)))
    }

    pub fn is_on_disks(&self, broker: NodeId) -> bool {
        self.key().is_some_and(|key| self.timeline.disks.shortfalls.contains_key(&(key, broker)))
    }

    /// What the disks show that the broker's replica of an offline partition lacks.
    pub fn lacks(&self, broker: NodeId) -> Option<&'a LostMessages> {
        self.timeline.disks.shortfalls.get(&(self.key()?, broker))?.as_ref()
    }

    /// Those of this partition.
    pub fn risky_elections(&self) -> impl Iterator<Item = &'a RiskyElection> {
        self.timeline.risky_elections.iter().filter(|election| Some(election.partition) == self.key())
    }

    pub fn unclean_setting(&self) -> UncleanSetting {
        UncleanSetting::of(self.partition.topic_name(), self.image)
    }

    pub fn obstacle(&self, id: NodeId) -> Option<Obstacle> {
        let Some(broker) = self.image.brokers.get(&id) else { return Some(Obstacle::NotRegistered) };
        if broker.state() != BrokerState::Active {
            return Some(Obstacle::NotActive { state: broker.state(), since: broker.since.map(|since| since.offset) });
        }
        (!broker.has_disk_of(&self.partition)).then_some(Obstacle::DiskIsGone)
    }

    pub fn risk(&self, replica: NodeId) -> Risk {
        let (key, open) = (self.key(), &self.timeline.open);
        let offline = key.and_then(|key| open.get(key, Effect::Offline));
        Risk {
            left_isr: key.and_then(|key| open.absence(key, replica)).map(|span| span.since),
            led_until: offline.map_or(self.timeline.end(), |span| span.since),
            setting: self.unclean_setting(),
        }
    }

    fn key(&self) -> Option<PartitionKey> {
        self.timeline.key(self.partition.topic_id(), self.partition.index())
    }
}
