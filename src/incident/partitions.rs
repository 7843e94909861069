//! Follows each partition's elections and spans, and gives each to an incident.
//!
//! Only what ails a partition is remembered, so a million healthy ones cost nothing.

use foldhash::HashMap;

use super::absences::Absences;
use super::brokers::Brokers;
use super::event::{Move, PartitionKey};
use super::recorder::{OpenSpan, Recorder};
use super::{Effect, Ending, Family, Moment, Risk, What};
use crate::history::{Election, Reassignment};
use crate::log::Mark;
use crate::record::metadata::NO_LEADER;
use crate::state::Partition;
use crate::wire::NodeId;

/// The spans that are open.
#[derive(Default)]
pub struct OpenSpans {
    of_partitions: HashMap<(PartitionKey, Effect), OpenSpan>,
    /// By topic.
    absences: Vec<Absences<OpenSpan>>,
}

impl OpenSpans {
    /// Ends those that a snapshot no longer shows. `look_up` gives a partition and its `min.insync.replicas`.
    pub fn reconcile<'a>(
        &mut self,
        at: Moment,
        recorder: &mut Recorder,
        look_up: impl Fn(PartitionKey) -> Option<(Partition<'a>, usize)>,
    ) {
        let mut keep = |span: OpenSpan, effect, goes_on: bool| {
            if !goes_on {
                recorder.end(span, effect, at, Ending::Unseen);
            }
            goes_on
        };
        self.of_partitions.retain(|(key, effect), span| {
            keep(*span, *effect, look_up(*key).is_some_and(|(partition, min)| suffers(&partition, *effect, min)))
        });
        for (topic, absences) in (0..).zip(&mut self.absences) {
            absences.retain(|(index, broker), span| {
                let is_missing =
                    |(it, _): (Partition<'_>, _)| it.replicas().contains(&broker) && !it.isr().contains(&broker);
                keep(span, Effect::OutOfSync, look_up(PartitionKey { topic, index }).is_some_and(is_missing))
            });
        }
    }

    #[inline(always)]
    fn absences_in(&mut self, topic: u32) -> &mut Absences<OpenSpan> {
        if self.absences.len() <= topic as usize {
            self.absences.resize_with(topic as usize + 1, Absences::default);
        }
        &mut self.absences[topic as usize]
    }

    pub fn leave_open(self, recorder: &mut Recorder) {
        self.of_partitions.into_iter().for_each(|((_, effect), span)| recorder.leave_open(span, effect));
        self.absences
            .into_iter()
            .flat_map(Absences::into_spans)
            .for_each(|span| recorder.leave_open(span, Effect::OutOfSync));
    }
}

/// At a minimum of 1, being under it is being offline, which has its own span.
#[inline(always)]
fn suffers(partition: &Partition<'_>, effect: Effect, min_isr: usize) -> bool {
    match effect {
        Effect::Offline => partition.is_offline(),
        Effect::UnderMinIsr => {
            let needed = min_isr.min(partition.replicas().len());
            needed > 1 && (partition.isr().len() < needed || partition.is_offline())
        }
        Effect::Recovering => partition.is_recovering(),
        _ => partition.is_reassigning(),
    }
}

/// What one record means for one partition.
pub struct PartitionUpdate<'a> {
    pub at: Mark,
    pub partition: PartitionKey,
    pub min_isr: usize,
    pub allows_unclean: bool,
    pub is_selected: bool,
    pub spans: &'a mut OpenSpans,
    pub brokers: &'a mut Brokers,
    pub recorder: &'a mut Recorder,
}

impl PartitionUpdate<'_> {
    #[inline(always)]
    pub fn change(&mut self, before: &Partition<'_>, after: &Partition<'_>) {
        let moving = Reassignment::between(before, after).map(|step| self.reassign(step, before, after));
        let mut cause = None;
        for &broker in before.isr().iter().filter(|it| !after.isr().contains(it) && after.replicas().contains(it)) {
            let incident = self.brokers.blame(broker, self.at, self.recorder);
            self.begin_absence(incident, broker);
            cause = Some(incident);
        }
        if before.leader() != after.leader() {
            cause = Some(self.change_leader(before, after, moving));
        }
        for &broker in after.isr().iter().filter(|broker| !before.isr().contains(broker)) {
            self.end_absence(broker, Ending::Recovered);
        }
        for effect in [Effect::UnderMinIsr, Effect::Recovering] {
            match (suffers(before, effect, self.min_isr), suffers(after, effect, self.min_isr)) {
                (false, true) => self.begin_for(cause.or(moving), effect, after),
                (true, false) => self.end(effect, Ending::Recovered),
                _ => {}
            }
        }
        let (was_eligible, is_eligible) = (before.eligible_leader_replicas(), after.eligible_leader_replicas());
        if !(was_eligible.is_empty() && is_eligible.is_empty()) {
            let is_only_elr = before.isr() == after.isr() && before.leader() == after.leader();
            self.brokers.follow_elr(was_eligible, is_eligible, is_only_elr.then_some(self.at));
        }
    }

    /// Takes up a partition that is new, or that the incident `snapshot` starts from.
    pub fn adopt(&mut self, partition: &Partition<'_>, snapshot: Option<usize>) {
        self.brokers.follow_elr(&[], partition.eligible_leader_replicas(), None);
        for effect in [Effect::Offline, Effect::UnderMinIsr, Effect::Recovering, Effect::Reassignment] {
            if suffers(partition, effect, self.min_isr) && self.open(effect).is_none() {
                // The last leader is in one of these lists. After it, any replica that is away will do.
                let suspects = partition.last_known_elr().iter().chain(partition.isr()).chain(partition.replicas());
                let mut outages = suspects.filter_map(|broker| self.brokers.absence(*broker));
                let is_from_outage = matches!(effect, Effect::Offline | Effect::UnderMinIsr);
                let cause = outages.next().filter(|_| is_from_outage).or(snapshot);
                self.begin_for(cause, effect, partition);
            }
        }
        let Some(snapshot) = snapshot else { return };
        for &broker in partition.replicas() {
            let is_missing = !partition.isr().contains(&broker) && !partition.adding_replicas().contains(&broker);
            if is_missing && self.absence(broker).is_none() {
                self.begin_absence(self.brokers.absence(broker).unwrap_or(snapshot), broker);
            }
        }
    }

    pub fn delete(&mut self, partition: &Partition<'_>) {
        Effect::SPANS.into_iter().for_each(|effect| self.end(effect, Ending::Deleted));
        partition.replicas().iter().for_each(|broker| self.end_absence(*broker, Ending::Deleted));
        self.brokers.follow_elr(partition.eligible_leader_replicas(), &[], None);
    }

    /// `incident` has the config change.
    pub fn change_min_isr(&mut self, partition: &Partition<'_>, former: usize, incident: usize) {
        let effect = Effect::UnderMinIsr;
        match (suffers(partition, effect, former), suffers(partition, effect, self.min_isr)) {
            (false, true) => self.begin_for(Some(incident), effect, partition),
            (true, false) => self.end(effect, Ending::MinIsrChanged),
            _ => {}
        }
    }

    /// Returns the incident that answers for it.
    fn change_leader(&mut self, before: &Partition<'_>, after: &Partition<'_>, moving: Option<usize>) -> usize {
        let (partition, now, from, to) = (self.partition, Moment::from(self.at), before.leader(), after.leader());
        let Some(kind) = Election::between(before, after) else {
            let incident = moving.unwrap_or_else(|| self.blame_leader(from));
            self.begin(incident, Effect::Offline, || What::Offline { partition, last_leader: from });
            return incident;
        };
        let offline = before.is_offline().then(|| self.open(Effect::Offline)).flatten();
        let absence = (kind == Election::Unclean).then(|| self.absence(to)).flatten();
        let incident = match (offline.map(|span| span.incident()).or(moving), absence) {
            (Some(incident), _) => incident,
            _ if !after.isr().contains(&from) || self.brokers.absence(from).is_some() => self.blame_leader(from),
            (None, Some(absence)) => absence.incident(),
            (None, None) => {
                let incident = self.recorder.routine(Family::Elections, now);
                [from, to].into_iter().for_each(|broker| self.recorder[incident].involve(broker));
                incident
            }
        };
        let effect = match kind {
            Election::Clean if before.is_offline() => Effect::LeaderRestored,
            Election::Clean => Effect::LeaderMoved,
            Election::Preferred => Effect::Preferred,
            Election::Reassignment => Effect::LeaderReassigned,
            Election::Eligible => Effect::Eligible,
            Election::LastKnown => Effect::LastKnown,
            Election::Unclean => Effect::Unclean,
        };
        if self.is_selected && matches!(kind, Election::Eligible | Election::LastKnown | Election::Unclean) {
            self.recorder[incident].elected.insert(to);
        }
        self.recorder.enter(incident, effect, now, self.is_selected, || {
            let risk = Risk {
                left_isr: absence.map(|it| it.since),
                led_until: offline.map_or(now, |it| it.since),
                is_configured: self.allows_unclean,
            };
            What::Election { partition, kind, from, to, risk: (kind == Election::Unclean).then(|| Box::new(risk)) }
        });
        if before.is_offline() {
            self.end(Effect::Offline, Ending::Elected(kind, to));
        }
        incident
    }

    fn blame_leader(&mut self, leader: NodeId) -> usize {
        let incident = self.brokers.blame(leader, self.at, self.recorder);
        self.recorder[incident].has_lost_leadership = true;
        incident
    }

    /// Returns the reassignment's incident.
    #[inline(never)]
    fn reassign(&mut self, step: Reassignment, before: &Partition<'_>, after: &Partition<'_>) -> usize {
        for &broker in before.replicas().iter().filter(|broker| !after.replicas().contains(broker)) {
            self.end_absence(broker, Ending::Removed);
        }
        let under_way = self.open(Effect::Reassignment).filter(|_| step != Reassignment::Started);
        let incident = under_way.map(|span| span.incident()).unwrap_or_else(|| {
            self.end(Effect::Reassignment, Ending::Replaced);
            let incident = self.recorder.routine(Family::Reassignments, self.at.into());
            self.begin_move(incident, before, after);
            incident
        });
        match step {
            Reassignment::Started => {}
            Reassignment::Completed => self.end(Effect::Reassignment, Ending::Completed),
            Reassignment::Cancelled => self.end(Effect::Reassignment, Ending::Cancelled),
        }
        incident
    }

    fn begin_move(&mut self, incident: usize, before: &Partition<'_>, after: &Partition<'_>) {
        let without = |all: &[NodeId], some: &[NodeId]| all.iter().copied().filter(|id| !some.contains(id)).collect();
        let from: Vec<NodeId> = without(before.replicas(), before.adding_replicas());
        let to: Vec<NodeId> = without(after.replicas(), after.removing_replicas());
        for broker in [without(&from, &to), without(&to, &from)].concat() {
            self.recorder[incident].involve(broker);
        }
        let partition = self.partition;
        self.begin(incident, Effect::Reassignment, || What::Reassignment {
            partition,
            replicas: Box::new(Move { from, to }),
        });
    }

    /// Begins a span that the state `now` shows. Without a cause, it is put down to how the topic was set up.
    #[inline(never)]
    fn begin_for(&mut self, cause: Option<usize>, effect: Effect, now: &Partition<'_>) {
        let incident = cause.unwrap_or_else(|| self.recorder.routine(Family::Administration, self.at.into()));
        let (partition, min_isr) = (self.partition, self.min_isr.min(now.replicas().len()));
        let what = match effect {
            Effect::Offline => What::Offline { partition, last_leader: NO_LEADER },
            Effect::UnderMinIsr => What::UnderMinIsr { partition, min_isr },
            Effect::Recovering => What::Recovering { partition, leader: now.leader() },
            _ => return self.begin_move(incident, now, now),
        };
        self.begin(incident, effect, || what);
    }

    fn open(&self, effect: Effect) -> Option<OpenSpan> {
        self.spans.of_partitions.get(&(self.partition, effect)).copied()
    }

    fn absence(&self, broker: NodeId) -> Option<OpenSpan> {
        self.spans.absences.get(self.partition.topic as usize)?.get((self.partition.index, broker))
    }

    fn begin(&mut self, incident: usize, effect: Effect, what: impl FnOnce() -> What) {
        let span = self.recorder.begin(incident, effect, self.at.into(), self.is_selected, what);
        self.spans.of_partitions.insert((self.partition, effect), span);
    }

    #[inline(never)]
    fn end(&mut self, effect: Effect, ending: Ending) {
        if let Some(span) = self.spans.of_partitions.remove(&(self.partition, effect)) {
            self.recorder.end(span, effect, self.at.into(), ending);
        }
    }

    #[inline(always)]
    fn begin_absence(&mut self, incident: usize, broker: NodeId) {
        let partition = self.partition;
        let what = || What::OutOfSync { partition, broker };
        let span = self.recorder.begin(incident, Effect::OutOfSync, self.at.into(), self.is_selected, what);
        self.spans.absences_in(partition.topic).insert((partition.index, broker), span);
    }

    #[inline(always)]
    fn end_absence(&mut self, broker: NodeId, ending: Ending) {
        if let Some(span) = self.spans.absences_in(self.partition.topic).remove((self.partition.index, broker)) {
            self.recorder.end(span, Effect::OutOfSync, self.at.into(), ending);
        }
    }
}
