//! Follows the controllers: their elections, their registrations and the set of voters.

use std::collections::BTreeMap;

use super::recorder::Recorder;
use super::{Cause, Effect, Failover, Family, Moment, Note, Role, VoterChange};
use crate::history::EventKind;
use crate::log::Mark;
use crate::record::MetadataVersion;
use crate::state::{Change, Image, Quorum};
use crate::wire::{NodeId, Timestamp};

/// From 3.3-IV1, an idle leader writes a NoOp twice a second.
const NO_OPS: MetadataVersion = MetadataVersion(5);
/// A former leader that registers again within this was down for the failover.
const RESTART_WINDOW_MS: i64 = 600_000;

#[derive(Default)]
pub struct Controllers {
    /// The last record before the current epoch, and the time of the first in it.
    pub handover: Option<(Mark, Timestamp)>,
    roles: BTreeMap<NodeId, Role>,
}

impl Controllers {
    pub fn change_quorum(&mut self, before: &Quorum, at: Mark, image: &Image, recorder: &mut Recorder) {
        let after = &image.quorum;
        if let Some(new) = after.leadership.as_ref().filter(|_| before.leadership != after.leadership) {
            let from = before.leadership.as_ref().map(|old| old.leader);
            match recorder.creation(at.into()).filter(|_| from.is_none()) {
                Some(creation) => recorder.note(
                    creation,
                    Effect::Voters,
                    at.into(),
                    Note::FirstLeader { id: new.leader, epoch: at.epoch },
                ),
                None => {
                    let failover = Failover {
                        from,
                        to: new.leader,
                        epoch: at.epoch,
                        votes: new.granting_voters.clone(),
                        previous: self.handover.map(|(previous, _)| previous),
                        silence_ms: self.handover.map(|(previous, resumed)| resumed - previous.timestamp),
                        has_heartbeat: image.metadata_version().is_some_and(|version| version >= NO_OPS),
                    };
                    if let Some((leader, previous)) = from.zip(failover.previous).filter(|_| failover.has_heartbeat) {
                        self.roles.insert(leader, Role::Silent);
                        recorder.timeline.roles.push((previous.into(), leader, Role::Silent));
                    }
                    let incident = recorder.open(Cause::Failover(failover), at.into());
                    from.into_iter().chain([new.leader]).for_each(|node| recorder[incident].involve(node));
                    recorder.last_failover = Some(incident);
                }
            }
        }
        let (old, new) = (before.voter_ids(), after.voter_ids());
        let entry = |quorum: &'_ Quorum, id| quorum.voters.iter().flatten().find(|it| it.voter_id == id).cloned();
        for &id in old.iter().chain(new.iter().filter(|id| !old.contains(id))).filter(|_| !old.is_empty()) {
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
        self.follow_roles(at.into(), image, recorder);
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
