//! The ways in which messages may be lost after an edit, as values that a script can hold against its own records.

use crate::wire::{NodeId, PartitionOffset};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// No broker's partition folders were given.
    NoDisks,
    /// A broker that was not given may hold more than those that were.
    UnseenBroker,
    /// A replica holds messages that its new leader lacks.
    Diverged,
    /// A replica holds old messages that its new leader has deleted.
    Expired,
    /// No given disk holds the partition.
    NoReplica,
    /// The folders are those of a topic that has been deleted or replaced.
    Deleted,
    /// What a folder holds is unknown.
    Unreadable,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoDisks => "no-disks",
            Self::UnseenBroker => "unseen-broker",
            Self::Diverged => "diverged",
            Self::Expired => "expired",
            Self::NoReplica => "no-replica",
            Self::Deleted => "deleted",
            Self::Unreadable => "unreadable",
        }
    }
}

/// What is `None` is not narrowed down: it stands for any topic, partition, broker or offset.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Risk {
    pub reason: Reason,
    pub topic: Option<String>,
    pub partition: Option<i32>,
    pub broker: Option<NodeId>,
    pub from_offset: Option<PartitionOffset>,
}

impl Risk {
    pub fn anywhere(reason: Reason) -> Self {
        Self { reason, topic: None, partition: None, broker: None, from_offset: None }
    }

    pub fn in_topic(reason: Reason, topic: &str) -> Self {
        Self { topic: Some(topic.to_owned()), ..Self::anywhere(reason) }
    }

    pub fn in_partition(reason: Reason, topic: &str, partition: i32) -> Self {
        Self { partition: Some(partition), ..Self::in_topic(reason, topic) }
    }

    pub fn on(self, broker: NodeId) -> Self {
        Self { broker: Some(broker), ..self }
    }
}
