//! A timeline: incidents, each a cause with its effects.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::event::PartitionKey;
use super::length::BlindSpot;
use super::loss::{DiskEvidence, RiskyElection};
use super::spans::OpenSpans;
use super::store::Overflow;
use super::{Effect, Effects, Ending, Event, Impact, Length, Moment, Severity, TopicIndex};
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
    /// Of the selected topics, in the period that was asked for.
    pub impact: Impact,
    /// The first of those on selected partitions, in order.
    pub risky_elections: Vec<RiskyElection>,
    /// How many more there are in the period.
    pub unlisted_risky_elections: u64,
    /// Of the selected topics, with their indexes.
    pub deleted_topics: Vec<(Moment, u32)>,
    pub disks: DiskEvidence,
    /// Kept only if it was asked for.
    pub topic_index: Option<TopicIndex>,
    pub(super) topic_numbers: HashMap<Uuid, u32>,
    pub(super) blind_spots: Vec<BlindSpot>,
    /// At the end of the log.
    pub(super) open: OpenSpans,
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

    pub(super) fn key(&self, topic: Uuid, index: i32) -> Option<PartitionKey> {
        Some(PartitionKey { topic: *self.topic_numbers.get(&topic)?, index })
    }

    /// Of something in `incident`. Without an end, it lasts to the end of the log.
    pub fn length(&self, incident: &Incident, start: Moment, end: Option<Moment>) -> Length {
        let Some(end) = end else { return Length::at_least(self.end().since(start)) };
        let next_spot = self.blind_spots.get(self.blind_spots.partition_point(|spot| spot.through < start.offset));
        let may_be_shorter = self.is_baseline(end) && end != start;
        let touches_spot = match may_be_shorter {
            true => self.is_baseline(start),
            false => next_spot.is_some_and(|spot| spot.after < end.offset),
        };
        Length { ms: end.since(start), may_be_longer: touches_spot || incident.was_noticed_late, may_be_shorter }
    }

    pub fn length_of_span(&self, event: &Event) -> Length {
        let length = self.length(&self.incidents[event.incident as usize], event.at, event.end.map(|(end, _)| end));
        Length { may_be_shorter: matches!(event.end, Some((_, Ending::Unseen))), ..length }
    }

    pub fn length_of_incident(&self, incident: &Incident) -> Length {
        self.length(incident, incident.start(), (!incident.is_open()).then_some(incident.last))
    }

    pub fn risky_election(&self, at: Moment) -> Option<&RiskyElection> {
        let place = self.risky_elections.binary_search_by_key(&at.offset, |election| election.at.offset).ok()?;
        self.risky_elections.get(place)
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
    /// Its place in [`Timeline::incidents`].
    pub index: usize,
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
    pub elected: BTreeSet<NodeId>,
    /// The index of the pattern that it is part of.
    pub pattern: Option<usize>,
    pub(super) events: Vec<u32>,
    /// How many of its spans are open, selected or not.
    pub(super) unresolved: u64,
    /// Whether its broker had to give up leading a partition.
    pub has_lost_leadership: bool,
    /// Whether its broker went missing while no controller could notice.
    pub was_noticed_late: bool,
}

impl Incident {
    pub(super) fn new(index: usize, cause: Cause, at: Moment) -> Self {
        Self {
            id: 0,
            index,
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
            was_noticed_late: false,
        }
    }

    /// A broker may fall behind for a while before the record that shows why. Then the incident starts with that.
    pub fn start(&self) -> Moment {
        if self.follows(self.first) { self.first } else { self.at }
    }

    /// Whether the record of its cause came too late to be part of the same decision as the record at `moment`.
    pub fn follows(&self, moment: Moment) -> bool {
        /// Kafka splits the many records of one decision into batches that it writes at once.
        const ONE_DECISION_MS: i64 = 1000;
        self.at.offset > moment.offset && self.at.since(moment) >= ONE_DECISION_MS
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
                outage.end().is_none() || outage.is_crash() || !outage.is_planned() && outage.unfenced.is_some()
            }
            Cause::Lag { .. } | Cause::DiskFailure { .. } | Cause::Failover(_) => true,
            Cause::Silence { .. } | Cause::Gap { .. } => true,
            Cause::Pattern(pattern) => return pattern.severity,
            Cause::Registration { .. } | Cause::Unregistration { .. } | Cause::Routine(_) | Cause::Snapshot => false,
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
            self.effects.spans(Effect::Offline).longest.ms,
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
    /// The first of a broker that partitions already listed as in sync.
    Registration {
        broker: NodeId,
    },
    /// Of a broker that was not in an outage.
    Unregistration {
        broker: NodeId,
    },
    Failover(Failover),
    /// The active controller wrote nothing for long, and then went on in the same epoch.
    Silence {
        leader: Option<NodeId>,
    },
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
            Self::Registration { .. } => "broker-registered",
            Self::Silence { .. } => "controller-silence",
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
    /// The end and the length of a silence just before it, in which no broker could be fenced.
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

    pub fn is_planned(&self) -> bool {
        self.shutdown.is_some() || self.stop == Some(Stop::KeptInElr)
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
    /// From that record to the first of this epoch. Negative if the two leaders' clocks differ.
    pub silence_ms: Option<i64>,
    /// Whether this cluster's leaders write NoOps, so that silence means there was none.
    pub has_heartbeat: bool,
    /// Whether the silence was long enough to hide a broker's failure.
    pub is_long: bool,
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
