//! A timeline: incidents, each a cause with its effects.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::event::PartitionKey;
use super::store::Overflow;
use super::{Effect, Effects, Event, Moment, Severity};
use crate::log::Mark;
use crate::wire::{Epoch, NodeId, Offset, Uuid};

#[derive(Debug, Default)]
pub struct Timeline {
    /// In the order in which they were found. Events and patterns refer to them by their index here.
    pub incidents: Vec<Incident>,
    pub events: Vec<Event>,
    /// Set if `events` has only the first of those that were wanted, and samples of the rest.
    pub(super) overflow: Option<Overflow>,
    pub topics: Vec<(Arc<str>, Uuid)>,
    /// The first and last record, or snapshot, that was read.
    pub extent: Option<(Moment, Moment)>,
    /// The snapshots that state was taken from. What starts at one of these started then or earlier.
    pub baselines: Vec<Offset>,
    /// What each node was from each moment on.
    pub roles: Vec<(Moment, NodeId, Role)>,
}

impl Timeline {
    /// Such as `orders-3`.
    pub fn name(&self, partition: PartitionKey) -> String {
        format!("{}-{}", self.topics[partition.topic as usize].0, partition.index)
    }

    pub fn end(&self) -> Moment {
        self.extent.map(|(_, end)| end).unwrap_or_default()
    }

    pub fn is_baseline(&self, moment: Moment) -> bool {
        self.baselines.contains(&moment.offset)
    }

    /// Those that were kept, in order.
    pub fn events_of<'a>(&'a self, incident: &'a Incident) -> impl Iterator<Item = &'a Event> + Clone {
        incident.events.iter().map(|index| &self.events[*index as usize])
    }

    pub fn members_of<'a>(&'a self, incident: &'a Incident) -> impl Iterator<Item = &'a Incident> + Clone {
        incident.members().iter().map(|index| &self.incidents[*index])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// `None` once it is unregistered.
    Broker(Option<crate::state::BrokerState>),
    Leader,
    /// A leader after its last record, until the next is elected.
    Silent,
    Voter,
    /// A controller that is registered, but no voter.
    Observer,
    FormerController,
}

#[derive(Debug)]
pub struct Incident {
    /// Counts from 1 in the order of `at`, whatever is selected.
    pub id: usize,
    pub cause: Cause,
    /// The record that shows the cause.
    pub at: Moment,
    /// The first and last of its records. A fence's effects precede it.
    pub first: Moment,
    pub last: Moment,
    /// Only those on what is selected.
    pub effects: Effects,
    /// The nodes that it is about, sorted.
    pub nodes: Vec<NodeId>,
    /// The brokers that it made leaders of selected partitions from outside the ISR.
    pub(super) elected: BTreeSet<NodeId>,
    /// The index of the pattern that it is part of.
    pub pattern: Option<usize>,
    pub(super) events: Vec<u32>,
    /// How many of its spans are open, selected or not.
    pub(super) unresolved: u64,
    /// Whether its broker had to give up leading a partition.
    pub has_lost_leadership: bool,
}

impl Incident {
    pub(super) fn new(cause: Cause, at: Moment) -> Self {
        Self {
            id: 0,
            cause,
            at,
            first: at,
            last: at,
            effects: Effects::default(),
            nodes: Vec::new(),
            elected: BTreeSet::new(),
            pattern: None,
            events: Vec::new(),
            unresolved: 0,
            has_lost_leadership: false,
        }
    }

    pub fn members(&self) -> &[usize] {
        match &self.cause {
            Cause::Pattern(pattern) => &pattern.members,
            _ => &[],
        }
    }

    pub fn outage(&self) -> Option<&Outage> {
        match &self.cause {
            Cause::Outage(outage) => Some(outage),
            _ => None,
        }
    }

    /// Whether the log ends before it does.
    pub fn is_open(&self) -> bool {
        self.effects.has_open_spans()
            || match &self.cause {
                Cause::Outage(outage) => outage.end().is_none(),
                Cause::Pattern(pattern) => pattern.is_open,
                _ => false,
            }
    }

    pub fn severity(&self) -> Severity {
        let is_alarming = match &self.cause {
            Cause::Outage(outage) => {
                let is_planned = outage.shutdown.is_some() || outage.stop == Some(Stop::KeptInElr);
                outage.end().is_none() || outage.is_crash() || !is_planned && outage.unfenced.is_some()
            }
            Cause::Lag { .. } | Cause::DiskFailure { .. } | Cause::Failover(_) | Cause::Gap { .. } => true,
            Cause::Pattern(pattern) => return pattern.severity,
            Cause::Unregistration { .. } | Cause::Routine(_) | Cause::Snapshot => false,
        };
        let least = if is_alarming { Severity::Warning } else { Severity::Info };
        self.effects.present().map(Effect::severity).fold(least, Severity::max)
    }

    /// Orders incidents by how much a reader needs them. Of two alike, the later comes first.
    pub fn gravity(&self) -> impl Ord + use<> {
        let may_lose_writes = self.effects.unclean_elections() > 0;
        let is_pattern = !self.members().is_empty();
        (
            self.severity(),
            self.is_open(),
            may_lose_writes,
            self.effects.spans(Effect::Offline).longest_ms,
            is_pattern,
            self.id,
        )
    }

    #[inline]
    pub(super) fn involve(&mut self, node: NodeId) {
        if let Err(place) = self.nodes.binary_search(&node) {
            self.nodes.insert(place, node);
        }
    }
}

#[derive(Debug)]
pub enum Cause {
    Outage(Box<Outage>),
    /// A broker left ISRs, and no record about it says why.
    Lag {
        broker: NodeId,
    },
    DiskFailure {
        broker: NodeId,
        directories: Vec<Uuid>,
    },
    /// Of a broker that was not in an outage.
    Unregistration {
        broker: NodeId,
    },
    Failover(Failover),
    /// Changes of one family, close together in time.
    Routine(Family),
    /// The history starts from a snapshot, or resumes from one.
    Snapshot,
    /// Records are lost. `resumes_at` is unknown at the log's end.
    Gap {
        from: Offset,
        resumes_at: Option<Offset>,
    },
    Pattern(Pattern),
}

impl Cause {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Outage(_) => "broker-outage",
            Self::Lag { .. } => "isr-shrink",
            Self::DiskFailure { .. } => "disk-failure",
            Self::Unregistration { .. } => "broker-unregistered",
            Self::Failover(_) => "controller-failover",
            Self::Routine(Family::Creation) => "cluster-created",
            Self::Routine(Family::Brokers) => "broker-changes",
            Self::Routine(Family::Quorum) => "quorum-changes",
            Self::Routine(Family::Administration) => "administration",
            Self::Routine(Family::Features) => "feature-changes",
            Self::Routine(Family::Migration) => "migration",
            Self::Routine(Family::Reassignments) => "reassignments",
            Self::Routine(Family::Elections) => "elections",
            Self::Snapshot => "snapshot",
            Self::Gap { .. } => "gap",
            Self::Pattern(pattern) => match pattern.shape {
                Shape::ClusterDown => "cluster-down",
                Shape::LostRack(_) => "lost-rack",
                Shape::RollingRestart => "rolling-restart",
                Shape::FlappingBroker => "flapping-broker",
                Shape::FlappingIsr => "flapping-isr",
                Shape::ElectionStorm => "election-storm",
            },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Creation,
    Brokers,
    Quorum,
    Administration,
    Features,
    Migration,
    Reassignments,
    Elections,
}

#[derive(Debug, Default)]
pub struct Outage {
    pub broker: NodeId,
    /// The controlled-shutdown marker.
    pub shutdown: Option<Moment>,
    /// Whether the metadata.version has that marker at all.
    pub could_be_marked: bool,
    /// The election just before it, and the long silence that this ended, in which no broker could be fenced.
    pub unwatched: Option<(Offset, i64)>,
    /// `None` while a controlled shutdown is under way.
    pub fenced: Option<Moment>,
    /// A second fence of the same registration.
    pub fenced_again: Option<Offset>,
    /// The first registration of a new process, and how many there were.
    pub restarted: Option<Moment>,
    pub restarts: u32,
    pub stop: Option<Stop>,
    pub unfenced: Option<Moment>,
    pub unregistered: Option<Moment>,
}

/// How the controller judged the old process's end when the new one registered. Only an ELR shows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    DroppedFromElr(Offset),
    KeptInElr,
}

impl Outage {
    pub fn end(&self) -> Option<Moment> {
        self.unfenced.or(self.unregistered)
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.stop, Some(Stop::DroppedFromElr(_)))
    }

    pub fn kind(&self) -> &'static str {
        match (self.shutdown, self.restarted, self.unfenced) {
            (_, None, None) => "never-returned",
            (Some(_), ..) => "controlled-shutdown",
            (None, Some(_), _) => "restart",
            (None, None, Some(_)) => "pause",
        }
    }
}

#[derive(Debug)]
pub struct Failover {
    /// Snapshots do not say who leads.
    pub from: Option<NodeId>,
    pub to: NodeId,
    pub epoch: Epoch,
    pub votes: Vec<NodeId>,
    /// The last record of the epoch before.
    pub previous: Option<Mark>,
    /// From that record to the first of this epoch.
    pub silence_ms: Option<i64>,
    /// Whether an idle leader writes NoOps at this metadata.version, so that silence means there was none.
    pub has_heartbeat: bool,
}

#[derive(Debug)]
pub struct Pattern {
    pub shape: Shape,
    /// Indexes of incidents, in order.
    pub members: Vec<usize>,
    pub(super) severity: Severity,
    pub(super) is_open: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shape {
    ClusterDown,
    LostRack(String),
    RollingRestart,
    FlappingBroker,
    FlappingIsr,
    ElectionStorm,
}
