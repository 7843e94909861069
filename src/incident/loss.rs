//! The elections that put messages at risk, and what the brokers' disks say became of those.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashMap;

use super::event::PartitionKey;
use super::{Effect, Moment, Risk};
use crate::state::{BrokerState, Image};
use crate::wire::{LeaderEpoch, NodeId, PartitionOffset, Uuid};

#[derive(Debug)]
pub struct RiskyElection {
    pub partition: PartitionKey,
    pub at: Moment,
    /// The index of its incident.
    pub incident: usize,
    /// [`Effect::Unclean`], [`Effect::LastKnown`] or [`Effect::EmptyLeader`].
    pub effect: Effect,
    pub leader: NodeId,
    pub leader_epoch: LeaderEpoch,
    /// The broker that led before it, if the log shows one.
    pub previous_leader: Option<NodeId>,
    /// The other replicas that may have had more messages than the new leader.
    pub fresher_replicas: Vec<NodeId>,
    pub risk: Risk,
    pub loss: Loss,
}

impl RiskyElection {
    /// The brokers that have, or may have, what this election lost. Each cuts that off when it next runs.
    pub fn holders(&self, image: &Image, disks: &DiskEvidence) -> Vec<NodeId> {
        let may_hold = |broker: &NodeId| match &self.loss {
            Loss::Nothing => false,
            Loss::Lost(lost) => !lost.is_all && *broker != lost.holder,
            Loss::Unchecked | Loss::Unknown(Doubt::Unseen(_)) => true,
            Loss::Unknown(Doubt::Truncated(_) | Doubt::SameBroker) => !disks.brokers.contains(broker),
        };
        let mut holders: Vec<NodeId> = self.fresher_replicas.iter().copied().filter(may_hold).collect();
        holders.retain(|broker| self.finds_still_down(*broker, image));
        if let Loss::Lost(lost) = &self.loss {
            holders.push(lost.holder);
        }
        holders
    }

    /// Whether the broker has not run between this election and the state `image`. Being fenced is not enough, since a
    /// replica follows its leader as soon as its broker has registered.
    pub(super) fn finds_still_down(&self, broker: NodeId, image: &Image) -> bool {
        image.brokers.get(&broker).is_none_or(|broker| {
            let is_old_process = broker.registration.broker_epoch.0 < self.at.offset.0;
            let was_fenced = broker.since.is_none_or(|since| since.offset < self.at.offset);
            broker.state() == BrokerState::Fenced && is_old_process && was_fenced
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Loss {
    /// No disks were given.
    #[default]
    Unchecked,
    /// The disks that were given cannot tell.
    Unknown(Doubt),
    /// The new leader has every message of the one before.
    Nothing,
    Lost(LostMessages),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// This broker's folder was not given, or cannot be read.
    Unseen(NodeId),
    /// This broker has run since, and so has cut off whatever the new leader lacked.
    Truncated(NodeId),
    /// The last leader led again, so no other disk is sure to have had all that it lost.
    SameBroker,
}

/// Messages that a leader lacks and another replica still holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LostMessages {
    pub offsets: Range<PartitionOffset>,
    pub holder: NodeId,
    /// `None` if it was read from an archive or a bundle, and so is not where the broker keeps it.
    pub folder: Option<PathBuf>,
    /// False if later messages may be gone from every disk that was given.
    pub is_all: bool,
}

#[derive(Debug, Default)]
pub struct DiskEvidence {
    /// Whose disks were read.
    pub brokers: Vec<NodeId>,
    /// For each replica of an offline partition whose disk was read, what it lacks of the best replica.
    pub shortfalls: HashMap<(PartitionKey, NodeId), Option<LostMessages>>,
    /// For each deleted topic, the brokers that still have messages of it.
    pub leftovers: HashMap<Uuid, Vec<NodeId>>,
}
