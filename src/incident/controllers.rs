//! Follows the controllers: their elections, their registrations and the set of voters.

use std::collections::BTreeMap;

use super::heartbeat::Heartbeat;
use super::length::BlindSpot;
use super::recorder::Recorder;
use super::{Cause, Effect, Failover, Family, Moment, Note, Role, VoterChange};
use crate::history::EventKind;
use crate::log::Mark;
use crate::state::{Change, Image, Leadership, Quorum};
use crate::wire::{NodeId, Offset};

/// A former leader that registers again within this was down for the failover.
const RESTART_WINDOW_MS: i64 = 600_000;

/// The pause before the current epoch.
#[derive(Clone, Copy)]
struct Handover {
    previous: Mark,
    pause_ms: i64,
    is_silence: bool,
}

#[derive(Default)]
pub struct Controllers {
    pub heartbeat: Heartbeat,
    handover: Option<Handover>,
    roles: BTreeMap<NodeId, Role>,
}

impl Controllers {
    /// Looks at the pause between the record `last` and the batch from `next` to `batch_end`.
    #[inline]
    pub fn pause(&mut self, last: Mark, next: Mark, batch_end: Offset, recorder: &mut Recorder) {
        let pause_ms = next.timestamp - last.timestamp;
        if last.epoch != next.epoch || self.heartbeat.is_silence(pause_ms) {
            self.resume(last, next, batch_end, recorder);
        }
    }

    #[cold]
    fn resume(&mut self, last: Mark, next: Mark, batch_end: Offset, recorder: &mut Recorder) {
        let pause_ms = next.timestamp - last.timestamp;
        // Where records are lost, the pause is theirs.
        let mut is_silence = next.offset == last.offset + 1;
        if last.epoch != next.epoch {
            is_silence &= self.heartbeat.change_leader(pause_ms);
            self.handover = Some(Handover { previous: last, pause_ms, is_silence });
        } else if is_silence {
            let leader = self.roles.iter().find(|(_, role)| **role == Role::Leader).map(|(id, _)| *id);
            let incident = recorder.open(Cause::Silence { leader }, last.into());
            recorder.touch(incident, next.into());
            if let Some(leader) = leader {
                recorder[incident].involve(leader);
                recorder
                    .timeline
                    .roles
                    .extend([(last.into(), leader, Role::Silent), (next.into(), leader, Role::Leader)]);
            }
        }
        if is_silence {
            recorder.last_silence = Some((next.into(), pause_ms));
            recorder.add_blind_spot(BlindSpot { after: last.offset, through: batch_end });
        }
    }

    pub fn change_quorum(&mut self, before: &Quorum, at: Mark, image: &Image, recorder: &mut Recorder) {
        let after = &image.quorum;
        if let Some(new) = &after.leadership
            && before.leadership != after.leadership
        {
            self.elect(before.leadership.as_ref().map(|old| old.leader), new, at, recorder);
        }
        // The first list of voters is no change of voters.
        if !before.voter_ids().is_empty() {
            Self::change_voters(before, after, at, recorder);
        }
        self.follow_roles(at.into(), image, recorder);
    }

    fn elect(&mut self, from: Option<NodeId>, new: &Leadership, at: Mark, recorder: &mut Recorder) {
        if from.is_none()
            && let Some(creation) = recorder.creation(at.into())
        {
            let first = Note::FirstLeader { id: new.leader, epoch: at.epoch };
            return recorder.note(creation, Effect::Voters, at.into(), first);
        }
        let failover = Failover {
            from,
            to: new.leader,
            epoch: at.epoch,
            votes: new.granting_voters.clone(),
            previous: self.handover.map(|handover| handover.previous),
            silence_ms: self.handover.map(|handover| handover.pause_ms),
            has_heartbeat: self.heartbeat.was_seen,
            is_long: self.handover.is_some_and(|handover| handover.is_silence),
        };
        if failover.has_heartbeat
            && let Some((leader, previous)) = from.zip(failover.previous)
        {
            self.roles.insert(leader, Role::Silent);
            recorder.timeline.roles.push((previous.into(), leader, Role::Silent));
        }
        let incident = recorder.open(Cause::Failover(failover), at.into());
        for node in from.into_iter().chain([new.leader]) {
            recorder[incident].involve(node);
        }
        recorder.last_failover = Some(incident);
    }

    fn change_voters(before: &Quorum, after: &Quorum, at: Mark, recorder: &mut Recorder) {
        let (old, new) = (before.voter_ids(), after.voter_ids());
        let entry = |quorum: &'_ Quorum, id| quorum.voters.iter().flatten().find(|it| it.voter_id == id).cloned();
        for &id in old.iter().chain(new.iter().filter(|id| !old.contains(id))) {
            let change = match (entry(before, id), entry(after, id)) {
                _ if !new.contains(&id) => VoterChange::Removed,
                _ if !old.contains(&id) => VoterChange::Added,
                (Some(was), Some(is)) if was.voter_directory_id != is.voter_directory_id => VoterChange::Replaced,
                (Some(was), Some(is)) if was.endpoints != is.endpoints => VoterChange::Moved,
                _ => continue,
            };
            let incident = recorder.routine(Family::Quorum, at.into());
            recorder.note(incident, Effect::Voters, at.into(), Note::Voter { id, change, voters: new.clone() });
        }
    }

    pub fn change_controller(
        &mut self,
        id: NodeId,
        change: Change<'_>,
        at: Mark,
        image: &Image,
        recorder: &mut Recorder,
    ) {
        let event = EventKind::of(&change);
        let failover = recorder.last_failover.filter(|incident| {
            let incident = &recorder[*incident];
            matches!(&incident.cause, Cause::Failover(failover) if failover.from == Some(id))
                && event == EventKind::Restarted
                && Moment::from(at).since(incident.at) <= RESTART_WINDOW_MS
        });
        let incident = failover.or(recorder.creation(at.into()));
        let incident = incident.unwrap_or_else(|| recorder.routine(Family::Quorum, at.into()));
        recorder.note(incident, Effect::Controller, at.into(), Note::Controller { id, event });
        self.follow_roles(at.into(), image, recorder);
    }

    pub fn follow_roles(&mut self, at: Moment, image: &Image, recorder: &mut Recorder) {
        let mut roles: BTreeMap<_, _> = self.roles.keys().map(|id| (*id, Role::FormerController)).collect();
        roles.extend(image.controllers.keys().map(|id| (*id, Role::Observer)));
        roles.extend(image.quorum.voter_ids().into_iter().map(|id| (id, Role::Voter)));
        roles.extend(image.quorum.leadership.iter().map(|leadership| (leadership.leader, Role::Leader)));
        let changed = roles.iter().filter(|(id, role)| self.roles.get(id) != Some(role));
        recorder.timeline.roles.extend(changed.map(|(id, role)| (at, *id, *role)));
        self.roles = roles;
    }
}
