//! What would bring an ailing partition back, by the rules that Kafka's controller elects by.

use crate::incident::detector::allows_unclean;
use crate::incident::{Moment, Risk, Timeline, What};
use crate::state::{BrokerState, Image, Partition};
use crate::wire::{NodeId, Offset, Uuid};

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

    pub fn obstacle(&self, id: NodeId) -> Option<Obstacle> {
        let Some(broker) = self.image.brokers.get(&id) else { return Some(Obstacle::NotRegistered) };
        if broker.state() != BrokerState::Active {
            return Some(Obstacle::NotActive { state: broker.state(), since: broker.since.map(|since| since.offset) });
        }
        let place = self.partition.replicas().iter().position(|replica| *replica == id)?;
        let directory = self.partition.directories().nth(place)?;
        let disks = broker.registration.log_dirs.to_vec();
        let is_gone = !directory.is_reserved_directory() && !disks.is_empty() && !disks.contains(&directory);
        (is_gone || directory == Uuid::LOST_DIRECTORY).then_some(Obstacle::DiskIsGone)
    }

    pub fn risk(&self, replica: NodeId) -> Risk {
        Risk {
            left_isr: self.open_since(|what| matches!(what, What::OutOfSync { broker, .. } if *broker == replica)),
            led_until: self.open_since(|what| matches!(what, What::Offline { .. })).unwrap_or(self.timeline.end()),
            is_configured: allows_unclean(self.partition.topic_name(), self.image),
        }
    }

    fn open_since(&self, is_wanted: impl Fn(&What) -> bool) -> Option<Moment> {
        self.timeline.events.iter().rfind(|event| event.is_open() && is_wanted(&event.what)).map(|event| event.at)
    }
}
