//! Why a partition could not ride out the loss of a broker.

use crate::state::{Broker, BrokerState, Image, Partition};
use crate::wire::NodeId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weakness {
    OneReplica,
    /// `min.insync.replicas` asks for every replica.
    MinimumOfAll,
    /// The replicas that failed together are all in one rack.
    OneRack,
    /// Another replica's broker was running, but had not caught up.
    OutOfSync,
    /// A broker was shut down while another replica's broker was away.
    OverlappingRestarts,
    /// A broker failed while another replica's broker was away.
    OverlappingFailures,
    WholeCluster,
    /// It was so already in the snapshot that the history starts from.
    Unknown,
}

impl Weakness {
    pub const ALL: [Self; 8] = [
        Self::OneReplica,
        Self::MinimumOfAll,
        Self::OneRack,
        Self::OutOfSync,
        Self::OverlappingRestarts,
        Self::OverlappingFailures,
        Self::WholeCluster,
        Self::Unknown,
    ];

    /// Of a partition that has just gone offline, or under its `min_isr`. `leaving` is the broker that tipped it.
    pub(super) fn of(partition: &Partition<'_>, leaving: Option<NodeId>, min_isr: usize, image: &Image) -> Self {
        let settled = || partition.replicas().iter().copied().filter(|id| !partition.adding_replicas().contains(id));
        if settled().count() == 1 {
            return Self::OneReplica;
        }
        if min_isr >= settled().count() {
            return Self::MinimumOfAll;
        }
        let state = |id: NodeId| image.brokers.get(&id).map(Broker::state);
        let missing = || settled().filter(|id| Some(*id) != leaving && !partition.isr().contains(id));
        if missing().any(|id| state(id) == Some(BrokerState::Active)) {
            return Self::OutOfSync;
        }
        let Some(leaving) = leaving else { return Self::Unknown };
        let rack = |id: NodeId| image.brokers.get(&id)?.rack().filter(|rack| !rack.is_empty());
        if state(leaving) == Some(BrokerState::ShuttingDown) {
            Self::OverlappingRestarts
        } else if rack(leaving).is_some() && missing().all(|id| rack(id) == rack(leaving)) {
            Self::OneRack
        } else {
            Self::OverlappingFailures
        }
    }
}
