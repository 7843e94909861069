//! One effect of an incident on one thing. A log can hold millions, so the rarer parts are boxed.

use super::{Effect, Moment};
use crate::history::Election;
use crate::wire::NodeId;

/// A partition, with its topic as an index into [`Timeline::topics`](super::Timeline::topics).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
#[derive(Debug, Clone, Copy)]
pub struct Risk {
    /// `None` if the log never shows it in the ISR.
    pub left_isr: Option<Moment>,
    /// When the partition last had a leader to take writes.
    pub led_until: Moment,
    /// Whether a config in the log allows unclean elections for the topic.
    pub is_configured: bool,
}

impl Risk {
    /// Why Kafka would run it.
    pub fn reason(&self) -> &'static str {
        match self.is_configured {
            true => "unclean.leader.election.enable is set",
            false => "someone asked for it, or server.properties allows it; no config in the log does",
        }
    }
}

#[derive(Debug)]
pub struct Move {
    pub from: Vec<NodeId>,
    pub to: Vec<NodeId>,
}

/// A change that is told in words.
#[derive(Debug)]
pub struct Note {
    /// As `event` in `history`.
    pub action: &'static str,
    pub node: Option<NodeId>,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Recovered,
    Elected(Election, NodeId),
    MinIsrChanged,
    Completed,
    Cancelled,
    /// By a reassignment with another target.
    Replaced,
    /// The replica was reassigned away.
    Removed,
    Deleted,
    /// Somewhere among records that are lost.
    Unseen,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Recovered => "recovered",
            Self::Elected(..) => "elected",
            Self::MinIsrChanged => "min-isr-changed",
            Self::Completed => "completed",
            Self::Cancelled => "cancelled",
            Self::Replaced => "replaced",
            Self::Removed => "replica-removed",
            Self::Deleted => "deleted",
            Self::Unseen => "unseen",
        }
    }
}
