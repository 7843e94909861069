//! Follows each partition's elections and spans, and gives each to an incident.

use std::ops::RangeInclusive;

use super::brokers::Brokers;
use super::event::{Move, PartitionKey};
use super::impact::Suffering;
use super::recorder::Recorder;
use super::spans::{LostDisk, OpenSpan, OpenSpans};
use super::{
    Effect, Ending, Family, Harm, Loss, Moment, Risk, RiskyElection, Severity, UncleanSetting, Weakness, What,
};
use crate::history::{Election, Reassignment};
use crate::log::Mark;
use crate::record::metadata::NO_LEADER;
use crate::state::{Image, Partition};
use crate::wire::{NodeId, Offset};

/// Later ones are only counted.
const MOST_RISKY_ELECTIONS: usize = 100_000;

/// Ends the spans that a snapshot no longer shows. `look_up` gives a partition and its `min.insync.replicas`.
pub fn reconcile<'a>(
    spans: &mut OpenSpans,
    at: Moment,
    recorder: &mut Recorder,
    look_up: impl Fn(PartitionKey) -> Option<(Partition<'a>, usize)>,
) {
    spans.of_partitions.retain(|(key, effect), span| {
        let goes_on = look_up(*key).is_some_and(|(partition, min_isr)| suffers(&partition, *effect, min_isr));
        if !goes_on {
            end_span(*span, *effect, at, Ending::Unseen, recorder);
        }
        goes_on
    });
    for (topic, absences) in (0..).zip(&mut spans.absences) {
        absences.retain(|(index, broker), span| {
            let is_missing = |it: Partition<'_>| it.replicas().contains(&broker) && !it.isr().contains(&broker);
            let goes_on = look_up(PartitionKey { topic, index }).is_some_and(|(partition, _)| is_missing(partition));
            if !goes_on {
                recorder.end(span, Effect::OutOfSync, at, Ending::Unseen);
            }
            goes_on
        });
    }
    spans.lost_disks.clear();
}

/// While a partition is offline, Kafka keeps its last leader in one of two lists.
fn last_leader(partition: &Partition<'_>) -> Option<NodeId> {
    match (partition.isr(), partition.last_known_elr()) {
        _ if !partition.is_offline() => Some(partition.leader()),
        ([last], _) | ([], [last]) => Some(*last),
        _ => None,
    }
}

fn end_span(open: (OpenSpan, Option<Suffering>), effect: Effect, at: Moment, ending: Ending, recorder: &mut Recorder) {
    let (span, suffering) = open;
    let length = recorder.end(span, effect, at, ending);
    if let Some(suffering) = suffering {
        recorder.timeline.impact.end(suffering, at, length);
    }
}

#[inline]
fn suffers(partition: &Partition<'_>, effect: Effect, min_isr: usize) -> bool {
    match effect {
        Effect::Offline => partition.is_offline(),
        Effect::UnderMinIsr => partition.refuses_safe_writes(min_isr),
        Effect::Recovering => partition.is_recovering(),
        _ => partition.is_reassigning(),
    }
}

/// Whether the release heeded `unclean.leader.election.enable` in the batch at an offset.
pub type KnownSetting = (Offset, Option<bool>);

/// What one record means for one partition.
pub struct PartitionUpdate<'a> {
    pub at: Mark,
    pub partition: PartitionKey,
    pub min_isr: usize,
    pub is_selected: bool,
    pub period: &'a RangeInclusive<Offset>,
    pub image: &'a Image,
    pub last_setting: &'a mut Option<KnownSetting>,
    pub spans: &'a mut OpenSpans,
    pub brokers: &'a mut Brokers,
    pub recorder: &'a mut Recorder,
}

impl PartitionUpdate<'_> {
    #[inline(always)]
    pub fn change(&mut self, before: &Partition<'_>, after: &Partition<'_>) {
        let moving = Reassignment::between(before, after).map(|step| self.reassign(step, before, after));
        let (mut cause, mut leaving) = (None, None);
        for &broker in before.isr().iter().filter(|it| !after.isr().contains(it) && after.replicas().contains(it)) {
            let incident = self.brokers.blame(broker, self.at, self.recorder);
            self.begin_absence(incident, broker);
            (cause, leaving) = (Some(incident), Some(broker));
        }
        if before.leader() != after.leader() {
            cause = Some(self.change_leader(before, after, moving));
            if after.is_offline() {
                leaving = Some(before.leader());
            }
        }
        for &broker in after.isr().iter().filter(|broker| !before.isr().contains(broker)) {
            self.end_absence(broker, Ending::Recovered);
            if !self.spans.lost_disks.is_empty() {
                self.spans.lost_disks.remove(&(self.partition, broker));
            }
        }
        for effect in [Effect::UnderMinIsr, Effect::Recovering] {
            match (suffers(before, effect, self.min_isr), suffers(after, effect, self.min_isr)) {
                (false, true) => self.begin_for(cause.or(moving), effect, after, leaving),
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
                let cause = match effect {
                    Effect::Offline | Effect::UnderMinIsr => outages.next().or(snapshot),
                    _ => snapshot,
                };
                self.begin_for(cause, effect, partition, None);
            }
        }
        let Some(snapshot) = snapshot else { return };
        if partition.is_offline() {
            self.find_lost_disks(partition);
        }
        for &broker in partition.replicas() {
            let is_missing = !partition.isr().contains(&broker) && !partition.adding_replicas().contains(&broker);
            if is_missing && self.absence(broker).is_none() {
                self.begin_absence(self.brokers.absence(broker).unwrap_or(snapshot), broker);
            }
        }
    }

    /// A snapshot does not show a disk being lost, only a replica in a directory that its broker does not list.
    fn find_lost_disks(&mut self, partition: &Partition<'_>) {
        for (broker, directory) in partition.placements() {
            let Some(listed) = self.image.brokers.get(&broker).map(|it| &it.registration.log_dirs) else { continue };
            if !directory.is_reserved_directory() && !listed.is_empty() && listed.iter().all(|it| it != directory) {
                self.spans.lost_disks.insert((self.partition, broker), LostDisk { directory, at: self.at.offset });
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
            (false, true) => self.begin_for(Some(incident), effect, partition, None),
            (true, false) => self.end(effect, Ending::MinIsrChanged),
            _ => {}
        }
    }

    /// Returns the incident that answers for it.
    fn change_leader(&mut self, before: &Partition<'_>, after: &Partition<'_>, moving: Option<usize>) -> usize {
        let (partition, now, from, to) = (self.partition, Moment::from(self.at), before.leader(), after.leader());
        let Some(kind) = Election::between(before, after) else {
            let incident = moving.unwrap_or_else(|| self.blame_leader(from));
            let suffering = self.suffering(Effect::Offline, after, Some(from));
            self.begin(incident, Effect::Offline, suffering, || What::Offline { partition, last_leader: from });
            return incident;
        };
        let (offline, absence) = self.spans_before_election(before, kind, to);
        let incident = match (offline.map(|span| span.incident()).or(moving), absence) {
            (Some(incident), _) => incident,
            _ if !after.isr().contains(&from) || self.brokers.absence(from).is_some() => self.blame_leader(from),
            (None, Some(absence)) => absence.incident(),
            (None, None) => {
                let incident = self.recorder.routine(Family::Elections, now);
                self.recorder[incident].involve(from);
                self.recorder[incident].involve(to);
                incident
            }
        };
        // A replica that lost its disk while the partition still had a leader may have copied most of it again.
        let lost_disk = if before.is_offline() { self.spans.lost_disks.remove(&(partition, to)) } else { None };
        let had_no_source =
            |at: Offset| kind != Election::Unclean || offline.is_some_and(|span| at >= span.since.offset);
        let effect = match kind {
            _ if lost_disk.is_some_and(|disk| had_no_source(disk.at)) => Effect::EmptyLeader,
            Election::Clean if before.is_offline() => Effect::LeaderRestored,
            Election::Clean => Effect::LeaderMoved,
            Election::Preferred => Effect::Preferred,
            Election::Reassignment => Effect::LeaderReassigned,
            Election::Eligible => Effect::Eligible,
            Election::LastKnown => Effect::LastKnown,
            Election::Unclean => Effect::Unclean,
        };
        self.enter_election(before, after, kind, effect, incident);
        if before.is_offline() {
            self.end(Effect::Offline, Ending::Elected(kind, to));
        }
        incident
    }

    /// Since when the partition has been offline, and since when an uncleanly elected broker has been out of the ISR.
    #[inline]
    fn spans_before_election(
        &self,
        before: &Partition<'_>,
        kind: Election,
        elected: NodeId,
    ) -> (Option<OpenSpan>, Option<OpenSpan>) {
        let offline = if before.is_offline() { self.open(Effect::Offline) } else { None };
        let absence = if kind == Election::Unclean { self.absence(elected) } else { None };
        (offline, absence)
    }

    /// The leader is back without its disk, and has led all along. Kafka 3.7 and 3.8 allow that if it was never fenced.
    pub fn lead_on_without_disk(&mut self, partition: &Partition<'_>) {
        self.spans.lost_disks.remove(&(self.partition, partition.leader()));
        let incident = self.blame_leader(partition.leader());
        self.enter_election(partition, partition, Election::Clean, Effect::EmptyLeader, incident);
    }

    fn enter_election(
        &mut self,
        before: &Partition<'_>,
        after: &Partition<'_>,
        kind: Election,
        effect: Effect,
        incident: usize,
    ) {
        let (partition, now, from, to) = (self.partition, Moment::from(self.at), before.leader(), after.leader());
        let mut risk = None;
        if self.is_selected && effect.severity() > Severity::Info {
            self.recorder[incident].elected.insert(to);
        }
        let is_risky = self.is_selected && effect.severity() == Severity::Critical;
        if is_risky && self.is_list_full() && !self.recorder.keeps_next(incident, effect) {
            self.count_unlisted();
        } else if is_risky {
            let (offline, absence) = self.spans_before_election(before, kind, to);
            let election = RiskyElection {
                partition,
                at: now,
                incident,
                effect,
                leader: to,
                leader_epoch: after.leader_epoch(),
                previous_leader: last_leader(before),
                fresher_replicas: self.fresher_replicas(before, to, effect),
                risk: Risk {
                    left_isr: absence.map(|span| span.since),
                    led_until: offline.map_or(now, |span| span.since),
                    setting: self.unclean_setting(after),
                },
                loss: Loss::Unchecked,
            };
            risk = (kind == Election::Unclean).then(|| Box::new(election.risk));
            self.list(election);
        }
        self.recorder.index_topic(incident, partition.topic);
        self.recorder.enter(incident, effect, now, self.is_selected, || What::Election {
            partition,
            kind,
            from,
            to,
            risk,
        });
    }

    /// The later a replica left the ISR, the more it has. Any replica has more than an empty disk.
    fn fresher_replicas(&self, before: &Partition<'_>, elected: NodeId, effect: Effect) -> Vec<NodeId> {
        let in_sync_until = |broker: NodeId| match self.absence(broker) {
            Some(absence) => absence.since.offset,
            None if before.isr().contains(&broker) => Offset::MAX,
            None => Offset::MIN,
        };
        let is_fresher = |broker: NodeId| {
            effect == Effect::EmptyLeader
                || Some(broker) == last_leader(before)
                || in_sync_until(broker) >= in_sync_until(elected)
        };
        before.replicas().iter().copied().filter(|broker| *broker != elected && is_fresher(*broker)).collect()
    }

    /// Finding the release takes a look at every node, and one batch can elect thousands of partitions.
    fn unclean_setting(&mut self, partition: &Partition<'_>) -> UncleanSetting {
        let batch = self.at.base_offset;
        self.last_setting.take_if(|(known, _)| *known != batch);
        UncleanSetting::given(partition.topic_name(), self.image, || {
            self.last_setting.get_or_insert_with(|| (batch, UncleanSetting::is_heeded(self.image))).1
        })
    }

    fn is_list_full(&self) -> bool {
        self.recorder.timeline.risky_elections.len() >= MOST_RISKY_ELECTIONS
    }

    fn list(&mut self, election: RiskyElection) {
        if self.is_list_full() { self.count_unlisted() } else { self.recorder.timeline.risky_elections.push(election) }
    }

    fn count_unlisted(&mut self) {
        self.recorder.timeline.unlisted_risky_elections += u64::from(self.period.contains(&self.at.offset));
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
        let under_way = if step == Reassignment::Started { None } else { self.open(Effect::Reassignment) };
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
        self.begin(incident, Effect::Reassignment, None, || What::Reassignment {
            partition,
            replicas: Box::new(Move { from, to }),
        });
    }

    /// Begins a span that the state `now` shows. Without a cause, it is put down to how the topic was set up.
    #[inline(never)]
    fn begin_for(&mut self, cause: Option<usize>, effect: Effect, now: &Partition<'_>, leaving: Option<NodeId>) {
        let incident = cause.unwrap_or_else(|| self.recorder.routine(Family::Administration, self.at.into()));
        let (partition, min_isr) = (self.partition, self.min_isr.min(now.replicas().len()));
        let what = match effect {
            Effect::Offline => What::Offline { partition, last_leader: NO_LEADER },
            Effect::UnderMinIsr => What::UnderMinIsr { partition, min_isr },
            Effect::Recovering => What::Recovering { partition, leader: now.leader() },
            _ => return self.begin_move(incident, now, now),
        };
        self.begin(incident, effect, self.suffering(effect, now, leaving), || what);
    }

    /// What a span that begins here means for clients. `leaving` is the broker whose loss began it.
    fn suffering(&self, effect: Effect, now: &Partition<'_>, leaving: Option<NodeId>) -> Option<Suffering> {
        let (harm, min_isr) = match effect {
            _ if !self.is_selected => return None,
            Effect::Offline => (Harm::Offline, 1),
            // At a minimum of 1, being under it is being offline.
            Effect::UnderMinIsr if self.min_isr.min(now.replicas().len()) > 1 => (Harm::WritesRefused, self.min_isr),
            _ => return None,
        };
        let weakness = Weakness::of(now, leaving, min_isr, self.image);
        Some(Suffering { topic: self.partition.topic, harm, weakness, since: self.at.into() })
    }

    fn open(&self, effect: Effect) -> Option<OpenSpan> {
        self.spans.get(self.partition, effect)
    }

    fn absence(&self, broker: NodeId) -> Option<OpenSpan> {
        self.spans.absence(self.partition, broker)
    }

    fn begin(&mut self, incident: usize, effect: Effect, suffering: Option<Suffering>, what: impl FnOnce() -> What) {
        let span = self.recorder.begin(incident, effect, self.at.into(), self.is_selected, what);
        self.recorder.index_topic(incident, self.partition.topic);
        if let Some(suffering) = suffering {
            self.recorder.timeline.impact.begin(suffering);
        }
        self.spans.of_partitions.insert((self.partition, effect), (span, suffering));
    }

    #[inline(never)]
    fn end(&mut self, effect: Effect, ending: Ending) {
        if let Some(span) = self.spans.of_partitions.remove(&(self.partition, effect)) {
            end_span(span, effect, self.at.into(), ending, self.recorder);
        }
    }

    #[inline(always)]
    fn begin_absence(&mut self, incident: usize, broker: NodeId) {
        let partition = self.partition;
        let what = || What::OutOfSync { partition, broker };
        let span = self.recorder.begin(incident, Effect::OutOfSync, self.at.into(), self.is_selected, what);
        self.recorder.index_topic(incident, partition.topic);
        self.spans.absences_in(partition.topic).insert((partition.index, broker), span);
    }

    #[inline(always)]
    fn end_absence(&mut self, broker: NodeId, ending: Ending) {
        if let Some(span) = self.spans.absences_in(self.partition.topic).remove((self.partition.index, broker)) {
            self.recorder.end(span, Effect::OutOfSync, self.at.into(), ending);
        }
    }
}
