//! One effect of an incident on one thing. A log can hold millions, so the rarer parts are boxed.

use super::{Effect, Ending};
use crate::history::{Election, EventKind, ValueChange};
use crate::log::Mark;
use crate::record::metadata::{AccessControlEntry, DelegationToken};
pub use crate::state::UncleanSetting;
use crate::wire::{Epoch, NodeId, Offset, Timestamp};

/// A record's offset and its batch's time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub offset: Offset,
    pub timestamp: Timestamp,
}

impl Moment {
    /// Zero if a clock stepped back in between.
    pub fn since(self, earlier: Self) -> i64 {
        (self.timestamp - earlier.timestamp).max(0)
    }
}

impl From<Mark> for Moment {
    #[inline]
    fn from(mark: Mark) -> Self {
        Self { offset: mark.offset, timestamp: mark.timestamp }
    }
}

/// A partition, with its topic as an index into [`Timeline::topics`](super::Timeline::topics).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartitionKey {
    pub topic: u32,
    pub index: i32,
}

#[derive(Debug)]
pub struct Event {
    /// The index of its incident.
    pub incident: u32,
    pub effect: Effect,
    pub at: Moment,
    /// `None` while a span is open, and for what takes no time.
    pub end: Option<(Moment, Ending)>,
    pub what: What,
}

impl Event {
    pub fn is_open(&self) -> bool {
        self.effect.is_span() && self.end.is_none()
    }

    /// An index into [`Timeline::topics`](super::Timeline::topics).
    pub fn topic(&self) -> Option<u32> {
        match self.what {
            What::Topic { topic, .. } => Some(topic),
            _ => self.partition().map(|partition| partition.topic),
        }
    }

    pub fn partition(&self) -> Option<PartitionKey> {
        match self.what {
            What::Offline { partition, .. }
            | What::UnderMinIsr { partition, .. }
            | What::Recovering { partition, .. }
            | What::OutOfSync { partition, .. }
            | What::Election { partition, .. }
            | What::Reassignment { partition, .. } => Some(partition),
            What::Topic { .. } | What::Note(_) => None,
        }
    }
}

#[derive(Debug)]
pub enum What {
    Offline { partition: PartitionKey, last_leader: NodeId },
    UnderMinIsr { partition: PartitionKey, min_isr: usize },
    Recovering { partition: PartitionKey, leader: NodeId },
    OutOfSync { partition: PartitionKey, broker: NodeId },
    Election { partition: PartitionKey, kind: Election, from: NodeId, to: NodeId, risk: Option<Box<Risk>> },
    Reassignment { partition: PartitionKey, replicas: Box<Move> },
    Topic { topic: u32, partitions_before: usize, partitions: usize },
    Note(Box<Note>),
}

/// The writes that a stale replica may lack.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Risk {
    /// `None` if the log never shows it in the ISR.
    pub left_isr: Option<Moment>,
    /// When the partition last had a leader to take writes.
    pub led_until: Moment,
    pub setting: UncleanSetting,
}

#[derive(Debug)]
pub struct Move {
    pub from: Vec<NodeId>,
    pub to: Vec<NodeId>,
}

/// A change to something other than a topic.
#[derive(Debug)]
pub enum Note {
    BrokerJoined { id: NodeId, rack: Option<String>, is_in_zookeeper_mode: bool },
    BrokerMigrated { id: NodeId },
    Cordoned { id: NodeId, directories: usize },
    FirstLeader { id: NodeId, epoch: Epoch },
    Voter { id: NodeId, change: VoterChange, voters: Vec<NodeId> },
    Controller { id: NodeId, event: EventKind },
    Administration(EventKind, Administered),
}

#[derive(Debug, Clone, Copy)]
pub enum VoterChange {
    Added,
    Removed,
    Replaced,
    Moved,
}

#[derive(Debug)]
pub enum Administered {
    Config { resource: String, broker: Option<NodeId>, key: String, change: ValueChange },
    Quota { subject: String, key: String, change: ValueChange },
    Feature { name: String, change: ValueChange },
    Acl(AccessControlEntry<'static>),
    User(String),
    Token(DelegationToken<'static>),
    Migration(i8),
}

impl Note {
    /// The broker or controller that it is about.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::BrokerJoined { id, .. } | Self::BrokerMigrated { id } | Self::Cordoned { id, .. } => Some(id),
            Self::FirstLeader { id, .. } | Self::Voter { id, .. } | Self::Controller { id, .. } => Some(id),
            Self::Administration(_, Administered::Config { broker, .. }) => broker,
            Self::Administration(..) => None,
        }
    }
}
