//! Picks, from all of a partition's changes, the few that made it what it is, and finds the reason for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::history::{Election, EventKind, Reassignment, describe};
use crate::incident::event::PartitionKey;
use crate::incident::{Cause, Effect, Event, Family, Moment, Risk, Severity, Timeline, What};
use crate::log::Mark;
use crate::state::{Change, Entity, Image, Observer, Partition, Selector};
use crate::wire::{NodeId, Offset, Uuid};

pub struct Link {
    pub at: Moment,
    pub event: EventKind,
    pub change: String,
    pub reasons: Vec<Reason>,
    /// How many of the partition's changes lie between this link and the next, or the end.
    pub left_out_after: usize,
}

/// Why a change was made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    /// The index of an incident.
    Incident(usize),
    RegisteredAfterCrash {
        broker: NodeId,
        at: Offset,
    },
    Unfenced {
        broker: NodeId,
        at: Offset,
    },
    /// Kafka took the broker out of the ISR as it registered.
    Registered {
        broker: NodeId,
        at: Offset,
    },
    FellBehind(NodeId),
    /// An election that may have lost messages.
    Risky {
        leader: NodeId,
        effect: Effect,
        risk: Option<Risk>,
    },
    PreferredElection,
}

struct Step {
    at: Moment,
    event: EventKind,
    change: String,
    /// The new leader, if that changed.
    leader: Option<NodeId>,
    /// The leader before that.
    deposed: Option<NodeId>,
    election: Option<Election>,
    left_isr: Vec<NodeId>,
    joined_isr: bool,
    /// In a record that changed nothing else.
    dropped_from_elr: Vec<NodeId>,
    reassignment: Option<Reassignment>,
    /// A broker that left the ISR here and registered in the same batch, with the offset at which it did.
    registration: Option<(NodeId, Offset)>,
}

/// The changes of the selected partition, for each topic that has had its name.
pub struct PartitionSteps<'a> {
    selector: &'a Selector,
    steps: HashMap<Uuid, Vec<Step>>,
    last_deleted: Option<(Arc<str>, Uuid)>,
}

impl<'a> PartitionSteps<'a> {
    pub fn new(selector: &'a Selector) -> Self {
        Self { selector, steps: HashMap::default(), last_deleted: None }
    }

    /// The topic's name and id, and the partition's first and last change.
    pub fn last_deleted(&self, timeline: &Timeline) -> Option<(String, Uuid, Vec<Link>)> {
        let (name, id) = self.last_deleted.as_ref()?;
        let steps = self.steps.get(id)?;
        Some((name.to_string(), *id, links(steps, &BTreeSet::from([0, steps.len().checked_sub(1)?]), timeline)))
    }

    pub fn chain(&self, now: &Partition<'_>, timeline: &Timeline) -> Vec<Link> {
        let steps = self.steps.get(&now.topic_id()).map_or(&[][..], Vec::as_slice);
        let last_before = |end: usize, is_wanted: &dyn Fn(&Step) -> bool| steps[..end].iter().rposition(is_wanted);
        let last = |is_wanted: &dyn Fn(&Step) -> bool| last_before(steps.len(), is_wanted);
        let mut picked: BTreeSet<usize> =
            last(&|step| matches!(step.event, EventKind::Baseline | EventKind::Created)).into_iter().collect();
        let is_risky = |step: &Step| timeline.risky_election(step.at).is_some();
        // An unclean election matters long after another has followed it.
        for index in [last(&|step| step.leader.is_some()), last(&is_risky)].into_iter().flatten() {
            let step = &steps[index];
            let previous = last_before(index, &|step| step.leader.is_some());
            picked.extend(
                previous.filter(|previous| steps[*previous].event == EventKind::Offline).into_iter().chain([index]),
            );
            if let Some(leader) = step.leader
                && (is_risky(step) || step.election == Some(Election::Eligible))
            {
                picked.extend(departure(&steps[..index], leader));
            }
        }
        for broker in now.replicas().iter().filter(|broker| !now.isr().contains(broker)) {
            picked.extend(departure(steps, *broker));
        }
        if let Some(index) = last(&|step| step.reassignment.is_some()) {
            let previous = last_before(index, &|step| step.reassignment.is_some());
            picked.extend(previous.filter(|it| steps[*it].reassignment == Some(Reassignment::Started)));
            picked.insert(index);
        }
        // The story ends with how the ISR came to be as it is, if the rest does not say.
        if let Some(index) = last(&|step| step.joined_isr).filter(|index| picked.last() < Some(index)) {
            picked.extend(last_before(index, &|step| !step.left_isr.is_empty()).into_iter().chain([index]));
        }
        let mut chain = links(steps, &picked, timeline);
        if let Some(link) = lasting_leader(now, steps, timeline) {
            chain.insert(chain.partition_point(|earlier| earlier.at.offset < link.at.offset), link);
        }
        chain
    }

    fn register(&mut self, broker: NodeId, at: Mark) {
        for steps in self.steps.values_mut() {
            let in_batch = steps.iter_mut().rev().take_while(|step| step.at.offset >= at.base_offset);
            for step in in_batch.filter(|step| step.left_isr.contains(&broker) || step.deposed == Some(broker)) {
                step.registration = Some((broker, at.offset));
            }
        }
    }

    fn begin(&mut self, at: Mark, event: EventKind, how: &str, partition: &Partition<'_>) {
        self.push(partition, Step::new(at, event, format!("{how}: {}", describe::partition(partition))));
    }

    fn push(&mut self, partition: &Partition<'_>, step: Step) {
        self.steps.entry(partition.topic_id()).or_default().push(step);
    }
}

impl Observer for PartitionSteps<'_> {
    fn baseline(&mut self, at: Mark, image: &Image) {
        let selector = self.selector;
        for partition in image.topics.partitions().filter(|partition| selector.covers_partition(partition)) {
            self.steps.remove(&partition.topic_id());
            self.begin(at, EventKind::Baseline, "in the snapshot that the history starts from", &partition);
        }
    }

    fn change(&mut self, at: Mark, change: Change<'_>, _: &Image) {
        if let Entity::Broker(broker) = change.latest()
            && matches!(EventKind::of(&change), EventKind::Registered | EventKind::Restarted | EventKind::ReRegistered)
        {
            return self.register(broker.id(), at);
        }
        let Entity::Partition(after) = change.latest() else { return };
        if !self.selector.covers_partition(&after) {
            return;
        }
        let event = EventKind::of(&change);
        match (change.before(), change.after()) {
            (Some(Entity::Partition(before)), Some(_)) => {
                let missing = |old: &[NodeId], new: &[NodeId]| -> Vec<NodeId> {
                    old.iter().copied().filter(|id| !new.contains(id) && after.replicas().contains(id)).collect()
                };
                let election = Election::between(&before, &after);
                let mut dropped_from_elr = missing(before.eligible_leader_replicas(), after.eligible_leader_replicas());
                dropped_from_elr.retain(|_| before.isr() == after.isr());
                let step = Step {
                    leader: Some(after.leader()).filter(|leader| *leader != before.leader()),
                    deposed: Some(before.leader()).filter(|leader| *leader != after.leader()),
                    election,
                    left_isr: missing(before.isr(), after.isr()),
                    joined_isr: !missing(after.isr(), before.isr()).is_empty(),
                    dropped_from_elr,
                    reassignment: Reassignment::between(&before, &after),
                    ..Step::new(at, event, describe::partition_change(&before, &after))
                };
                self.push(&after, step);
            }
            (_, Some(_)) => self.begin(at, event, "created", &after),
            (_, None) => {
                self.last_deleted = Some((after.topic.name.clone(), after.topic_id()));
                self.push(&after, Step::new(at, event, "deleted with its topic".into()));
            }
        }
    }
}

/// The step in which the broker last left the ISR, and that in which it then left the ELR.
fn departure(steps: &[Step], broker: NodeId) -> impl Iterator<Item = usize> {
    let left = steps.iter().rposition(|step| step.left_isr.contains(&broker));
    let dropped = steps.iter().rposition(|step| step.dropped_from_elr.contains(&broker));
    [left, if dropped > left { dropped } else { None }].into_iter().flatten()
}

fn links(steps: &[Step], picked: &BTreeSet<usize>, timeline: &Timeline) -> Vec<Link> {
    let following = picked.iter().copied().skip(1).chain([steps.len()]);
    picked.iter().zip(following).map(|(index, next)| steps[*index].link(next - index - 1, timeline)).collect()
}

impl Step {
    fn new(at: Mark, event: EventKind, change: String) -> Self {
        Self {
            at: at.into(),
            event,
            change,
            leader: None,
            deposed: None,
            election: None,
            left_isr: Vec::new(),
            joined_isr: false,
            dropped_from_elr: Vec::new(),
            reassignment: None,
            registration: None,
        }
    }

    fn link(&self, left_out_after: usize, timeline: &Timeline) -> Link {
        let mut reasons = Vec::from_iter(self.return_of_broker(timeline));
        let events = timeline.events.iter().filter(|event| event.at == self.at && event.partition().is_some());
        for reason in events.filter_map(|event| reason_for(event, timeline)) {
            let reason = match (reason, self.registration) {
                (Reason::Incident(_) | Reason::FellBehind(_), Some((broker, at))) => Reason::Registered { broker, at },
                _ => reason,
            };
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        Link { at: self.at, event: self.event, change: self.change.clone(), reasons, left_out_after }
    }

    /// A registration or an unfencing in the same batch.
    fn return_of_broker(&self, timeline: &Timeline) -> Option<Reason> {
        let coincides = |moment: &Moment| moment.timestamp == self.at.timestamp;
        timeline.incidents.iter().filter_map(|incident| incident.outage()).find_map(|outage| {
            let broker = outage.broker;
            if self.dropped_from_elr.contains(&broker) {
                return Some(Reason::RegisteredAfterCrash { broker, at: outage.restarted.filter(coincides)?.offset });
            }
            let unfenced = outage.unfenced.filter(|it| coincides(it) && self.leader == Some(broker))?;
            Some(Reason::Unfenced { broker, at: unfenced.offset })
        })
    }
}

/// A leader can return without its disk and lead on. That loses messages though the partition has no change.
fn lasting_leader(partition: &Partition<'_>, steps: &[Step], timeline: &Timeline) -> Option<Link> {
    let key = PartitionKey { topic: *timeline.topic_numbers.get(&partition.topic_id())?, index: partition.index() };
    let election = timeline.risky_elections.iter().rfind(|election| election.partition == key)?;
    if steps.iter().any(|step| step.at.offset == election.at.offset) {
        return None;
    }
    Some(Link {
        at: election.at,
        event: EventKind::Elected,
        change: format!("{} stays the leader", election.leader),
        reasons: vec![Reason::Risky { leader: election.leader, effect: election.effect, risk: None }],
        left_out_after: 0,
    })
}

fn reason_for(event: &Event, timeline: &Timeline) -> Option<Reason> {
    let incident = event.incident as usize;
    match (&event.what, &timeline.incidents[incident].cause) {
        (What::Election { to, risk, .. }, _) if event.effect.severity() == Severity::Critical => {
            Some(Reason::Risky { leader: *to, effect: event.effect, risk: risk.as_deref().copied() })
        }
        // These belong to the incident that took the partition offline, which is not what brought it back.
        (What::Election { from: NodeId(..0), .. } | What::Recovering { .. }, _) => None,
        (_, Cause::Lag { broker }) => Some(Reason::FellBehind(*broker)),
        (
            _,
            Cause::Outage(_) | Cause::DiskFailure { .. } | Cause::Registration { .. } | Cause::Unregistration { .. },
        ) => {
            // A fence that came later explains nothing here.
            match timeline.incidents[incident].follows(event.at) {
                true => timeline.incidents[incident].nodes.first().copied().map(Reason::FellBehind),
                false => Some(Reason::Incident(incident)),
            }
        }
        (What::Election { kind: Election::Preferred, .. }, Cause::Routine(Family::Elections)) => {
            Some(Reason::PreferredElection)
        }
        _ => None,
    }
}
