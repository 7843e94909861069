//! Follows each broker, and decides which incident answers for its leaving an ISR.
//!
//! Kafka writes the partition changes of a fence, a failed disk or an unclean restart before the record that explains
//! them. So a broker that leaves an ISR opens an incident of mere lag, which that record then takes over.

use foldhash::HashMap;

use super::heartbeat::SESSION_TIMEOUT_MS;
use super::impact::ClusterStop;
use super::recorder::Recorder;
use super::{Cause, Effect, Family, Moment, Note, Outage, Role, Shape, Stop};
use crate::log::Mark;
use crate::record::MetadataVersion;
use crate::state::{Broker, BrokerState, Image};
use crate::wire::{NodeId, Offset, Uuid};

/// How long after a broker first leaves an ISR its further departures, and its fence, count as the same incident.
const LAG_WINDOW_MS: i64 = 60_000;
/// Brokers that are fenced within this of each other went down together.
const TOGETHER_MS: i64 = 120_000;

#[derive(Debug, Default)]
struct Watch {
    /// Its latest incident.
    incident: Option<usize>,
    /// Whether that is an outage, or an unregistration, that has not ended.
    is_away: bool,
    has_served: bool,
    /// When it was last unfenced.
    active_since: Offset,
    incarnation: Uuid,
    elr_memberships: i64,
    dropped_from_elr: Option<Offset>,
}

#[derive(Default)]
pub struct Brokers {
    watches: HashMap<NodeId, Watch>,
    /// Outages that together took a rack or the cluster down.
    pub joint_outages: Vec<(Shape, Vec<usize>)>,
}

impl Brokers {
    /// The incident that answers for this broker leaving an ISR, or giving up a partition.
    #[inline(always)]
    pub fn blame(&mut self, broker: NodeId, at: Mark, recorder: &mut Recorder) -> usize {
        if let Some(watch) = self.watches.get(&broker)
            && let Some(incident) = watch.incident
            && (watch.is_away || is_unfolding(incident, at, recorder))
        {
            return incident;
        }
        self.open_lag(broker, at.into(), recorder)
    }

    #[cold]
    fn open_lag(&mut self, broker: NodeId, at: Moment, recorder: &mut Recorder) -> usize {
        let incident = recorder.open(Cause::Lag { broker }, at);
        recorder[incident].involve(broker);
        *self.watches.entry(broker).or_default().incident.insert(incident)
    }

    /// The incident in which the broker is away, if it is.
    pub fn absence(&self, broker: NodeId) -> Option<usize> {
        self.watches.get(&broker).filter(|watch| watch.is_away)?.incident
    }

    /// `dropped_at` is given if the record did nothing but shrink the ELR.
    pub fn follow_elr(&mut self, before: &[NodeId], after: &[NodeId], dropped_at: Option<Mark>) {
        for broker in before.iter().filter(|broker| !after.contains(broker)) {
            let watch = self.watches.entry(*broker).or_default();
            watch.elr_memberships -= 1;
            if let Some(at) = dropped_at.filter(|at| watch.dropped_from_elr.is_none_or(|known| known < at.base_offset))
            {
                watch.dropped_from_elr = Some(at.offset);
            }
        }
        for broker in after.iter().filter(|broker| !before.contains(broker)) {
            self.watches.entry(*broker).or_default().elr_memberships += 1;
        }
    }

    /// Takes up the brokers of a snapshot, which may differ in any way from those followed so far.
    pub fn adopt(&mut self, at: Mark, image: &Image, recorder: &mut Recorder) {
        let mut gone: Vec<NodeId> = self.watches.keys().copied().filter(|id| !image.brokers.contains_key(id)).collect();
        gone.sort_unstable();
        for id in gone {
            self.update_outage(id, at.into(), recorder, |outage| _ = outage.unregistered.get_or_insert(at.into()));
            recorder.timeline.roles.push((at.into(), id, Role::Broker(None)));
        }
        self.watches.values_mut().for_each(|watch| watch.elr_memberships = 0);
        for broker in image.brokers.values() {
            self.watches.entry(broker.id()).or_default().has_served = true;
            self.follow(broker, at, image, recorder);
            recorder.timeline.roles.push((at.into(), broker.id(), Role::Broker(Some(broker.state()))));
        }
    }

    pub fn change(
        &mut self,
        before: Option<&Broker>,
        after: &Broker,
        at: Mark,
        image: &Image,
        recorder: &mut Recorder,
    ) {
        let (id, new) = (after.id(), &after.registration);
        if before.map(Broker::state) != Some(after.state()) {
            recorder.timeline.roles.push((at.into(), id, Role::Broker(Some(after.state()))));
            if after.state() == BrokerState::Active {
                self.watches.entry(id).or_default().active_since = at.offset;
            }
        }
        self.follow(after, at, image, recorder);
        let Some(old) = before.map(|before| &before.registration) else {
            if self.absence(id).is_none() {
                self.explain_by_registration(id, at, recorder);
                let rack = after.rack().filter(|rack| !rack.is_empty()).map(str::to_owned);
                let joined = Note::BrokerJoined { id, rack, is_in_zookeeper_mode: new.is_migrating_zk_broker };
                note(recorder, Effect::BrokerJoined, at, joined);
            }
            return;
        };
        if old.is_migrating_zk_broker && !new.is_migrating_zk_broker {
            note(recorder, Effect::BrokerChanged, at, Note::BrokerMigrated { id });
        }
        if (old.incarnation_id, old.broker_epoch) != (new.incarnation_id, new.broker_epoch) {
            return self.explain_by_registration(id, at, recorder);
        }
        let kept = new.log_dirs.to_vec();
        let directories: Vec<Uuid> = old.log_dirs.iter().filter(|directory| !kept.contains(directory)).collect();
        if !directories.is_empty() {
            let cause = Cause::DiskFailure { broker: id, directories };
            match self.absence(id) {
                Some(_) => {
                    let incident = recorder.open(cause, at.into());
                    recorder[incident].involve(id);
                }
                None => _ = self.explain(id, cause, at, recorder),
            }
        }
        let [was, is] = [old, new].map(|known| known.cordoned_log_dirs.clone().unwrap_or_default().to_vec());
        if was != is {
            note(recorder, Effect::BrokerChanged, at, Note::Cordoned { id, directories: is.len() });
        }
    }

    pub fn unregister(&mut self, broker: NodeId, at: Mark, recorder: &mut Recorder) {
        recorder.timeline.roles.push((at.into(), broker, Role::Broker(None)));
        if !self.update_outage(broker, at.into(), recorder, |outage| outage.unregistered = Some(at.into())) {
            self.explain(broker, Cause::Unregistration { broker }, at, recorder);
            let watch = self.watches.entry(broker).or_default();
            watch.is_away = watch.has_served;
        }
    }

    /// A fence of a broker that is fenced already changes no state, so only its record shows it.
    pub fn repeat_fence(&mut self, broker: NodeId, at: Mark, recorder: &mut Recorder) {
        self.update_outage(broker, at.into(), recorder, |outage| {
            if outage.restarted.is_none() {
                outage.fenced_again.get_or_insert(at.offset);
            }
        });
    }

    /// Opens, advances or ends the broker's outage to match its registration.
    fn follow(&mut self, broker: &Broker, at: Mark, image: &Image, recorder: &mut Recorder) {
        let (id, state, now) = (broker.id(), broker.state(), Moment::from(at));
        let watch = self.watches.entry(id).or_default();
        let former = std::mem::replace(&mut watch.incarnation, broker.registration.incarnation_id);
        let is_restart = former != Uuid::ZERO && former != watch.incarnation;
        // The new epoch is the offset of the first record that the registration brought about.
        let first_record = Offset(broker.registration.broker_epoch.0).min(at.base_offset);
        let stop = match watch.dropped_from_elr.filter(|offset| *offset >= first_record) {
            Some(offset) => Some(Stop::DroppedFromElr(offset)),
            None => (watch.elr_memberships > 0).then_some(Stop::KeptInElr),
        };
        let is_in_outage = watch.is_away && watch.incident.is_some_and(|known| recorder[known].outage().is_some());
        if state != BrokerState::Active && watch.has_served && !is_in_outage {
            let could_be_marked =
                image.metadata_version().is_some_and(|now| now >= MetadataVersion::CONTROLLED_SHUTDOWN);
            // A broker that has been heard from since the silence, or that asks to stop, was not missing in it.
            let is_stopping = broker.registration.in_controlled_shutdown;
            let unwatched = silence_before(now, recorder).filter(|(end, _)| watch.active_since < *end && !is_stopping);
            let outage = Outage { broker: id, could_be_marked, unwatched, ..Outage::default() };
            let incident = self.explain(id, Cause::Outage(Box::new(outage)), at, recorder);
            recorder[incident].was_noticed_late = unwatched.is_some();
            self.watches.entry(id).or_default().is_away = true;
        }
        let mut is_newly_fenced = false;
        self.update_outage(id, now, recorder, |outage| {
            outage.unregistered = None;
            if is_restart {
                outage.restarts += 1;
                outage.restarted.get_or_insert(now);
                outage.stop = outage.stop.or(stop);
            }
            if broker.registration.in_controlled_shutdown && outage.fenced.is_none() {
                outage.shutdown.get_or_insert(now);
            }
            match state {
                BrokerState::Fenced if outage.fenced.is_none() => {
                    outage.fenced = Some(now);
                    is_newly_fenced = true;
                }
                BrokerState::Fenced => {}
                BrokerState::ShuttingDown if outage.fenced.is_none() => {}
                _ => outage.unfenced = Some(now),
            }
        });
        let watch = self.watches.entry(id).or_default();
        watch.has_served |= state != BrokerState::Fenced;
        let outage = watch.incident.and_then(|known| recorder[known].outage());
        watch.is_away &= outage.is_some_and(|outage| outage.unfenced.is_none());
        if is_newly_fenced && !recorder.timeline.is_baseline(now) {
            self.look_for_joint_outage(broker, now, image, recorder);
        }
    }

    /// Returns whether the broker is in an outage.
    fn update_outage(
        &self,
        broker: NodeId,
        at: Moment,
        recorder: &mut Recorder,
        update: impl FnOnce(&mut Outage),
    ) -> bool {
        let Some(incident) = self.absence(broker) else { return false };
        let Cause::Outage(outage) = &mut recorder[incident].cause else { return false };
        update(outage);
        recorder.touch(incident, at);
        true
    }

    /// Gives the broker's unfolding lag its real cause, or else opens an incident.
    fn explain(&mut self, broker: NodeId, cause: Cause, at: Mark, recorder: &mut Recorder) -> usize {
        let watch = self.watches.entry(broker).or_default();
        let is_lag = |known: &usize| matches!(recorder[*known].cause, Cause::Lag { .. });
        let incident = match watch.incident.filter(is_lag).filter(|lag| is_unfolding(*lag, at, recorder)) {
            Some(lag) => {
                let incident = recorder.touch(lag, at.into());
                (incident.cause, incident.at) = (cause, at.into());
                lag
            }
            None => recorder.open(cause, at.into()),
        };
        recorder[incident].involve(broker);
        watch.incident = Some(incident);
        incident
    }

    /// Kafka takes a broker out of ISRs as it registers, in the same batch.
    fn explain_by_registration(&mut self, broker: NodeId, at: Mark, recorder: &mut Recorder) {
        let latest = self.watches.get(&broker).and_then(|watch| watch.incident).map(|incident| &recorder[incident]);
        if latest.is_some_and(|it| matches!(it.cause, Cause::Lag { .. }) && it.first.offset >= at.base_offset) {
            self.explain(broker, Cause::Registration { broker }, at, recorder);
        }
    }

    fn look_for_joint_outage(&mut self, last: &Broker, now: Moment, image: &Image, recorder: &mut Recorder) {
        let recent_outage = |broker: &Broker| {
            let incident = self.absence(broker.id())?;
            (now.since(recorder[incident].outage()?.fenced?) <= TOGETHER_MS).then_some(incident)
        };
        let serving = || image.brokers.values().filter(|broker| broker.state() != BrokerState::Fenced);
        let (shape, rack) = match last.rack().filter(|rack| !rack.is_empty()) {
            _ if serving().next().is_none() => (Shape::ClusterDown, None),
            Some(rack) if serving().all(|broker| broker.rack() != Some(rack)) => {
                (Shape::LostRack(rack.into()), Some(rack))
            }
            _ => return,
        };
        let affected = image.brokers.values().filter(|broker| rack.is_none() || broker.rack() == rack);
        let members: Vec<usize> = affected.filter_map(recent_outage).collect();
        if members.len() > 1 {
            if shape == Shape::ClusterDown {
                let began = members.iter().map(|member| recorder[*member].at).max().unwrap_or(now);
                recorder.timeline.impact.stop_cluster(ClusterStop { began, fenced: now.offset });
            }
            self.joint_outages.push((shape, members));
        }
    }
}

/// Whether more departures from ISRs belong to this incident of a broker that is not away.
#[inline]
fn is_unfolding(incident: usize, at: Mark, recorder: &Recorder) -> bool {
    let incident = &recorder[incident];
    let is_recent = incident.unresolved > 0 && Moment::from(at).since(incident.first) <= LAG_WINDOW_MS;
    matches!(incident.cause, Cause::Lag { .. } | Cause::DiskFailure { .. })
        && (is_recent || incident.last.offset >= at.base_offset)
}

/// A new controller gives every broker a fresh session, so one that died while none led is fenced only after that.
fn silence_before(now: Moment, recorder: &Recorder) -> Option<(Offset, i64)> {
    let (end, silence_ms) = recorder.last_silence?;
    (now.since(end) <= 3 * SESSION_TIMEOUT_MS).then_some((end.offset, silence_ms))
}

fn note(recorder: &mut Recorder, effect: Effect, at: Mark, note: Note) {
    let incident = recorder.routine(Family::Brokers, at.into());
    recorder.note(incident, effect, at.into(), note);
}
