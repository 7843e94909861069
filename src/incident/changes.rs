//! The changes that are told in words: the quorum's, and what administrators do.

use std::collections::BTreeMap;

use super::event::Note;
use super::ledger::Ledger;
use super::model::{Failover, Family, Role};
use super::{Cause, Effect, Moment, What};
use crate::history::{Load, Step, event};
use crate::log::Mark;
use crate::record::{MetadataVersion, codes};
use crate::render::{Presentation, changes, text};
use crate::state::{Change, Entity, Image, Quorum};
use crate::wire::{NodeId, Timestamp};

/// From 3.3-IV1, an idle leader writes a NoOp twice a second.
const NO_OPS: MetadataVersion = MetadataVersion(5);
/// A former leader that registers again within this was down for the failover.
const RESTART_WINDOW_MS: i64 = 600_000;

/// Enters a change of a config, ACL, quota, user, token, feature or migration phase, and returns its incident.
pub fn administer(
    at: Mark,
    change: Change<'_>,
    image: &Image,
    is_selected: bool,
    look: &Presentation,
    ledger: &mut Ledger,
) -> Option<usize> {
    let (entity, action) = (change.latest(), event::name(&change));
    let (effect, family) = match entity {
        Entity::Config(_) => (Effect::Config, Family::Administration),
        Entity::Acl(_) => (Effect::Acl, Family::Administration),
        Entity::Quota(_) => (Effect::Quota, Family::Administration),
        Entity::User(_) => (Effect::User, Family::Administration),
        Entity::Token(_) => (Effect::Token, Family::Administration),
        Entity::Feature { .. } => (Effect::Feature, Family::Features),
        // Every cluster from 3.4 to 3.9 says once that it is not migrating.
        Entity::Migration(0) if change.before().is_none() => return None,
        Entity::Migration(_) => (Effect::Migration, Family::Migration),
        _ => return None,
    };
    let creation = ledger.creation(at.into()).filter(|_| family != Family::Migration);
    let incident = creation.unwrap_or_else(|| ledger.routine(family, at.into()));
    let node = match entity {
        Entity::Config(config) if config.resource_type == codes::BROKER_CONFIG => config.resource_name.parse().ok(),
        _ => None,
    };
    node.into_iter().for_each(|broker| ledger[incident].involve(broker));
    ledger.enter(incident, effect, at.into(), is_selected, || {
        let step = Step { at, event: action, change, grown_from: None, image, load: &Load::default() };
        let story = changes::story(&step, look);
        let text = match entity {
            Entity::Config(config) => format!("config of {}: {story}", config.resource()),
            Entity::Quota(quota) => format!("quota of {}: {story}", quota.subject()),
            Entity::Acl(_) => format!("ACL {action}: {story}"),
            Entity::Feature { name, .. } if action == "created" => format!("{name} set to {story}"),
            Entity::Feature { name, .. } if action == "deleted" => format!("{name} turned off, {story}"),
            Entity::Feature { name, .. } => format!("{name} {action}: {story}"),
            Entity::Migration(phase) => format!("ZooKeeper migration enters {}", codes::MIGRATION_STATE.name(phase)),
            Entity::User(_) => format!("user {} {action}", entity.label()),
            _ => format!("token {} {action}, {story}", entity.label()),
        };
        What::Note(Box::new(Note { action, node, text }))
    });
    Some(incident)
}

#[derive(Default)]
pub struct Controllers {
    /// The last record before the current epoch, and the time of the first in it.
    pub handover: Option<(Mark, Timestamp)>,
    roles: BTreeMap<NodeId, Role>,
}

impl Controllers {
    pub fn change_quorum(&mut self, before: &Quorum, at: Mark, image: &Image, ledger: &mut Ledger) {
        let after = &image.quorum;
        if let Some(new) = after.leadership.as_ref().filter(|_| before.leadership != after.leadership) {
            let from = before.leadership.as_ref().map(|old| old.leader);
            match ledger.creation(at.into()).filter(|_| from.is_none()) {
                Some(creation) => {
                    let text = format!("controller {} leads epoch {}", new.leader, at.epoch);
                    note(ledger, creation, Effect::Voters, "elected", new.leader, text, at);
                }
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
                        ledger.timeline.roles.push((previous.into(), leader, Role::Silent));
                    }
                    let incident = ledger.open(Cause::Failover(failover), at.into());
                    from.into_iter().chain([new.leader]).for_each(|node| ledger[incident].involve(node));
                    ledger.last_failover = Some(incident);
                }
            }
        }
        let (old, new) = (before.voter_ids(), after.voter_ids());
        let entry = |quorum: &'_ Quorum, id| quorum.voters.iter().flatten().find(|it| it.voter_id == id).cloned();
        for &id in old.iter().chain(new.iter().filter(|id| !old.contains(id))).filter(|_| !old.is_empty()) {
            let action = match (entry(before, id), entry(after, id)) {
                _ if !new.contains(&id) => "removed",
                _ if !old.contains(&id) => "added",
                (Some(was), Some(is)) if was.voter_directory_id != is.voter_directory_id => "replaced",
                (Some(was), Some(is)) if was.endpoints != is.endpoints => "moved",
                _ => continue,
            };
            let incident = ledger.routine(Family::Quorum, at.into());
            let text = format!("voter {id} {action} (now {})", text::ids(&new));
            note(ledger, incident, Effect::Voters, action, id, text, at);
        }
        self.follow_roles(at.into(), image, ledger);
    }

    pub fn change_controller(&mut self, id: NodeId, change: Change<'_>, at: Mark, image: &Image, ledger: &mut Ledger) {
        let action = event::name(&change);
        let failover = ledger.last_failover.filter(|incident| {
            let incident = &ledger[*incident];
            matches!(&incident.cause, Cause::Failover(failover) if failover.from == Some(id))
                && action == "restarted"
                && Moment::from(at).since(incident.at) <= RESTART_WINDOW_MS
        });
        let incident = failover.or(ledger.creation(at.into()));
        let incident = incident.unwrap_or_else(|| ledger.routine(Family::Quorum, at.into()));
        note(ledger, incident, Effect::Controller, action, id, format!("controller {id} {action}"), at);
        self.follow_roles(at.into(), image, ledger);
    }

    pub fn follow_roles(&mut self, at: Moment, image: &Image, ledger: &mut Ledger) {
        let mut roles: BTreeMap<_, _> = self.roles.keys().map(|id| (*id, Role::FormerController)).collect();
        roles.extend(image.controllers.keys().map(|id| (*id, Role::Observer)));
        roles.extend(image.quorum.voter_ids().into_iter().map(|id| (id, Role::Voter)));
        roles.extend(image.quorum.leadership.iter().map(|leadership| (leadership.leader, Role::Leader)));
        let changed = roles.iter().filter(|(id, role)| self.roles.get(id) != Some(role));
        ledger.timeline.roles.extend(changed.map(|(id, role)| (at, *id, *role)));
        self.roles = roles;
    }
}

fn note(
    ledger: &mut Ledger,
    incident: usize,
    effect: Effect,
    action: &'static str,
    id: NodeId,
    text: String,
    at: Mark,
) {
    ledger.note(incident, effect, at.into(), Note { action, node: Some(id), text });
}
