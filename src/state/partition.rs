//! A view that reads one partition.

use super::Topic;
use super::lists::{ListId, Lists};
use super::partition_state::PartitionState;
use crate::record::metadata::NO_LEADER;
use crate::wire::{LeaderEpoch, NodeId, PartitionEpoch, Uuid};

/// A partition as it is at one moment.
#[derive(Clone, Copy)]
pub struct Partition<'a> {
    pub(crate) topic: &'a Topic,
    pub(crate) index: i32,
    pub(super) state: &'a PartitionState,
    pub(super) lists: &'a Lists,
}

macro_rules! broker_lists {
    ($($(#[$doc:meta])* $name:ident => $field:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self) -> &'a [NodeId] {
            self.lists.brokers(self.state.$field)
        }
    )*};
}

impl<'a> Partition<'a> {
    /// The name of its topic.
    pub fn topic_name(&self) -> &'a str {
        &self.topic.name
    }

    /// The id of its topic.
    pub fn topic_id(&self) -> Uuid {
        self.topic.id
    }

    /// Its number within the topic.
    pub fn index(&self) -> i32 {
        self.index
    }

    /// The leading broker, or -1 if the partition is offline.
    #[inline]
    pub fn leader(&self) -> NodeId {
        self.state.leader
    }

    /// Rises whenever a record names a leader.
    pub fn leader_epoch(&self) -> LeaderEpoch {
        self.state.leader_epoch
    }

    /// Rises with every change.
    pub fn partition_epoch(&self) -> PartitionEpoch {
        self.state.partition_epoch
    }

    /// Whether its leader was elected uncleanly and has not yet reported that it has recovered.
    pub fn is_recovering(&self) -> bool {
        self.state.is_recovering
    }

    /// [`Self::is_recovering`] as Kafka's records say it.
    pub(super) fn recovery_code(&self) -> i8 {
        self.is_recovering().into()
    }

    broker_lists! {
        /// The assigned brokers, the preferred leader first.
        replicas => replicas,
        /// The replicas that are in sync.
        isr => isr,
        /// The replicas that a reassignment is adding.
        adding_replicas => adding,
        /// The replicas that a reassignment is removing.
        removing_replicas => removing,
        /// Replicas outside the ISR that hold all committed data (the ELR).
        eligible_leader_replicas => eligible,
        /// The last leader, while the partition has none.
        last_known_elr => last_known,
    }

    /// The replicas that it has once its reassignment, if there is one, has ended.
    pub(crate) fn target_replicas(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let removing = self.removing_replicas();
        self.replicas().iter().copied().filter(move |id| !removing.contains(id))
    }

    /// The brokers that the metadata takes to have the most of its messages.
    pub(crate) fn holders(&self) -> Vec<NodeId> {
        let in_sync = [self.isr(), self.eligible_leader_replicas()].concat();
        let lists = [&in_sync[..], self.last_known_elr(), self.replicas()];
        lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default().to_vec()
    }

    /// [`Self::replicas`] as integers.
    pub fn plain_replicas(&self) -> &'a [i32] {
        self.lists.plain_brokers(self.state.replicas)
    }

    /// [`Self::isr`] as integers.
    pub fn plain_isr(&self) -> &'a [i32] {
        self.lists.plain_brokers(self.state.isr)
    }

    /// The log directory of each replica, [`Uuid::ZERO`] where it is not known.
    pub fn directories(&self) -> impl Iterator<Item = Uuid> + use<'a> {
        let known = self.lists.directories(self.state.directories).iter().copied();
        known.chain(std::iter::repeat(Uuid::ZERO)).take(self.replicas().len())
    }

    /// Each replica's broker and log directory.
    pub(crate) fn placements(&self) -> impl Iterator<Item = (NodeId, Uuid)> + use<'a> {
        self.replicas().iter().copied().zip(self.directories())
    }

    /// The log directory of this broker's replica. `None` if the broker has no replica.
    pub(crate) fn directory_of(&self, broker: NodeId) -> Option<Uuid> {
        self.placements().find(|(replica, _)| *replica == broker).map(|(_, directory)| directory)
    }

    /// Whether it has no leader.
    #[inline]
    pub fn is_offline(&self) -> bool {
        self.state.leader == NO_LEADER
    }

    /// Whether replicas are being added or removed.
    #[inline]
    pub fn is_reassigning(&self) -> bool {
        (self.state.adding, self.state.removing) != (ListId::EMPTY, ListId::EMPTY)
    }

    /// As Kafka counts it: a replica that a reassignment is adding is not expected to be in sync yet.
    #[inline]
    pub fn is_under_replicated(&self) -> bool {
        self.isr().len() + self.adding_replicas().len() < self.replicas().len()
    }

    /// Whether it refuses `acks=all` writes, given its topic's `min.insync.replicas`. Kafka caps that at the replica count.
    #[inline]
    pub fn is_under_min_isr(&self, min_isr: usize) -> bool {
        self.isr().len() < min_isr.min(self.replicas().len())
    }

    /// The same, or it is offline. Without ELR such a partition keeps its last leader in the ISR, but takes no writes.
    #[inline(always)]
    pub(crate) fn refuses_safe_writes(&self, min_isr: usize) -> bool {
        self.is_offline() || self.is_under_min_isr(min_isr)
    }

    /// Whether a later view from the same image differs in nothing but the partition epoch.
    pub(crate) fn is_unchanged_in(&self, later: &Self) -> bool {
        *self.state == PartitionState { partition_epoch: self.state.partition_epoch, ..*later.state }
    }

    /// Whether it has the same replicas, in the same order, as another view from the same image.
    #[inline]
    pub(crate) fn has_replicas_of(&self, other: &Self) -> bool {
        self.state.replicas == other.state.replicas
    }

    /// Whether [`Self::directories`] gives the same for both, which may be of different images.
    #[inline]
    pub(crate) fn has_directories_of(&self, other: &Partition<'_>) -> bool {
        // A stored list is either empty, for all unknown, or has an entry for each replica.
        self.replicas().len() == other.replicas().len()
            && self.lists.directories(self.state.directories) == other.lists.directories(other.state.directories)
    }
}

/// Such as `orders-3`.
impl std::fmt::Display for Partition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.topic.name, self.index)
    }
}

impl std::fmt::Debug for Partition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self} (leader {}, replicas {:?}, ISR {:?})", self.leader(), self.replicas(), self.isr())
    }
}
