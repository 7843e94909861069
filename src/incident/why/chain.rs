//! Picks, from all of a partition's changes, the few that made it what it is, and finds the reason for each.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::history::Election;
use crate::history::event::{self, BASELINE, Reassignment};
use crate::incident::evidence::{Basis, Statement};
use crate::incident::model::Family;
use crate::incident::{Cause, Event, Moment, Timeline, What, tell};
use crate::log::Mark;
use crate::render::changes::partition_story;
use crate::render::text;
use crate::state::{Change, Entity, Image, Observer, Partition, Selector};
use crate::wire::{NodeId, Uuid};

pub struct Link {
    pub at: Moment,
    pub event: &'static str,
    pub change: String,
    pub reasons: Vec<Statement>,
}

#[derive(Default)]
struct Step {
    at: Moment,
    event: &'static str,
    change: String,
    /// The new leader, if that changed.
    leader: Option<NodeId>,
    election: Option<Election>,
    left_isr: Vec<NodeId>,
    joined_isr: bool,
    /// In a record that changed nothing else.
    dropped_from_elr: Vec<NodeId>,
    reassignment: Option<Reassignment>,
}

/// The changes of the selected partition, for each topic that has had its name.
pub struct Trail<'a> {
    selector: &'a Selector,
    steps: HashMap<Uuid, Vec<Step>>,
    last_deleted: Option<(Arc<str>, Uuid)>,
}

impl<'a> Trail<'a> {
    pub fn new(selector: &'a Selector) -> Self {
        Self { selector, steps: HashMap::default(), last_deleted: None }
    }

    /// The topic's name and id, and the partition's first and last change.
    pub fn last_deleted(&self, timeline: &Timeline) -> Option<(String, Uuid, Vec<Link>)> {
        let (name, id) = self.last_deleted.as_ref()?;
        let steps = self.steps.get(id)?;
        Some((name.to_string(), *id, [steps.first()?, steps.last()?].map(|step| step.link(timeline)).into()))
    }

    pub fn chain(&self, now: &Partition<'_>, timeline: &Timeline) -> Vec<Link> {
        let steps = self.steps.get(&now.topic_id()).map_or(&[][..], Vec::as_slice);
        let last_before = |end: usize, is_wanted: &dyn Fn(&Step) -> bool| steps[..end].iter().rposition(is_wanted);
        let last = |is_wanted: &dyn Fn(&Step) -> bool| last_before(steps.len(), is_wanted);
        let mut picked: BTreeSet<usize> =
            last(&|step| [BASELINE, "created"].contains(&step.event)).into_iter().collect();
        let is_risky = |step: &Step| step.election.is_some_and(Election::may_lose_writes);
        // An unclean election matters long after another has followed it.
        for index in [last(&|step| step.leader.is_some()), last(&is_risky)].into_iter().flatten() {
            let step = &steps[index];
            let previous = last_before(index, &|step| step.leader.is_some());
            picked.extend(previous.filter(|previous| steps[*previous].event == "offline").into_iter().chain([index]));
            if let Some(leader) = step.leader.filter(|_| is_risky(step) || step.election == Some(Election::Eligible)) {
                let left = last_before(index, &|step| step.left_isr.contains(&leader));
                let dropped = last_before(index, &|step| step.dropped_from_elr.contains(&leader));
                picked.extend(left.into_iter().chain(dropped.filter(|_| dropped > left)));
            }
        }
        for broker in now.replicas().iter().filter(|broker| !now.isr().contains(broker)) {
            let left = last(&|step| step.left_isr.contains(broker));
            let dropped = last(&|step| step.dropped_from_elr.contains(broker));
            picked.extend(left.into_iter().chain(dropped.filter(|_| dropped > left)));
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
        picked.into_iter().map(|index| steps[index].link(timeline)).collect()
    }

    fn begin(&mut self, at: Mark, event: &'static str, how: &str, partition: &Partition<'_>) {
        let [replicas, isr] = [partition.replicas(), partition.isr()].map(text::ids);
        let change = format!("{how}: leader {}, replicas {replicas}, ISR {isr}", text::leader(partition.leader()));
        self.push(partition, Step { at: at.into(), event, change, ..Step::default() });
    }

    fn push(&mut self, partition: &Partition<'_>, step: Step) {
        self.steps.entry(partition.topic_id()).or_default().push(step);
    }
}

impl Observer for Trail<'_> {
    fn baseline(&mut self, at: Mark, image: &Image) {
        let selector = self.selector;
        for partition in image.topics.partitions().filter(|partition| selector.covers_partition(partition)) {
            self.steps.remove(&partition.topic_id());
            self.begin(at, BASELINE, "in the snapshot that the history starts from", &partition);
        }
    }

    fn change(&mut self, at: Mark, change: Change<'_>, _: &Image) {
        let Entity::Partition(after) = change.latest() else { return };
        if !self.selector.covers_partition(&after) {
            return;
        }
        let step = Step { at: at.into(), event: event::name(&change), ..Step::default() };
        match (change.before(), change.after()) {
            (Some(Entity::Partition(before)), Some(_)) => {
                let missing = |old: &[NodeId], new: &[NodeId]| -> Vec<NodeId> {
                    old.iter().copied().filter(|id| !new.contains(id) && after.replicas().contains(id)).collect()
                };
                let election = Election::between(&before, &after);
                let mut dropped_from_elr = missing(before.eligible_leader_replicas(), after.eligible_leader_replicas());
                dropped_from_elr.retain(|_| before.isr() == after.isr());
                let step = Step {
                    change: partition_story(&before, &after, election),
                    leader: Some(after.leader()).filter(|leader| *leader != before.leader()),
                    election,
                    left_isr: missing(before.isr(), after.isr()),
                    joined_isr: !missing(after.isr(), before.isr()).is_empty(),
                    dropped_from_elr,
                    reassignment: Reassignment::between(&before, &after),
                    ..step
                };
                self.push(&after, step);
            }
            (_, Some(_)) => self.begin(at, step.event, "created", &after),
            (_, None) => {
                self.last_deleted = Some((after.topic.name.clone(), after.topic_id()));
                self.push(&after, Step { change: "deleted with its topic".into(), ..step });
            }
        }
    }
}

impl Step {
    fn link(&self, timeline: &Timeline) -> Link {
        let mut reasons: Vec<Statement> = self.return_of_broker(timeline).into_iter().collect();
        for event in timeline.events.iter().filter(|event| event.at == self.at && event.partition().is_some()) {
            for reason in self.reasons_in(event, timeline) {
                if reasons.iter().all(|known| known.text != reason.text) {
                    reasons.push(reason);
                }
            }
        }
        Link { at: self.at, event: self.event, change: self.change.clone(), reasons }
    }

    /// A registration or an unfencing in the same batch.
    fn return_of_broker(&self, timeline: &Timeline) -> Option<Statement> {
        let coincides = |moment: &Moment| moment.timestamp == self.at.timestamp;
        timeline.incidents.iter().filter_map(|incident| incident.outage()).find_map(|outage| {
            let id = outage.broker;
            let (basis, at, text) = if self.dropped_from_elr.contains(&id) {
                (Basis::Inferred, outage.restarted.filter(coincides)?, format!("broker {id} registered after a crash"))
            } else {
                let unfenced = outage.unfenced.filter(|it| coincides(it) && self.leader == Some(id))?;
                (Basis::Shown, unfenced, format!("broker {id} was unfenced"))
            };
            Some(Statement { basis, offset: Some(at.offset), text })
        })
    }

    fn reasons_in(&self, event: &Event, timeline: &Timeline) -> Vec<Statement> {
        let incident = &timeline.incidents[event.incident as usize];
        let here = |basis, text| Statement { basis, offset: Some(self.at.offset), text };
        let there = |text| vec![Statement { basis: Basis::Shown, offset: Some(incident.at.offset), text }];
        match (&event.what, &incident.cause) {
            (What::Election { to, risk: Some(risk), .. }, _) => vec![
                here(Basis::Shown, format!("{to} {}", tell::exposure(risk, event.at, timeline))),
                here(Basis::Inferred, risk.reason().into()),
            ],
            (What::Election { kind: Election::LastKnown, to, .. }, _) => {
                vec![here(Basis::Inferred, tell::unflushed_tail(*to))]
            }
            // These belong to the incident that took the partition offline, which is not what brought it back.
            (What::Election { from: NodeId(..0), .. } | What::Recovering { .. }, _) => Vec::new(),
            (_, Cause::Outage(outage)) => there(match outage.shutdown {
                Some(_) => format!("broker {} began a controlled shutdown", outage.broker),
                None if outage.fenced == outage.restarted => format!("broker {} registered anew", outage.broker),
                None => format!("broker {} was fenced", outage.broker),
            }),
            (_, Cause::Lag { broker }) => {
                vec![here(Basis::Inferred, format!("broker {broker} fell behind; it was not fenced"))]
            }
            (_, Cause::DiskFailure { .. } | Cause::Unregistration { .. }) => there(tell::cause(incident, timeline)),
            (What::Election { kind: Election::Preferred, .. }, Cause::Routine(Family::Elections)) => {
                vec![here(Basis::Inferred, "a person or the controller's balancing asked for it".into())]
            }
            _ => Vec::new(),
        }
    }
}
