//! What administrators change: configs, ACLs, quotas, users, tokens, features and the phase of a migration.

use super::recorder::Recorder;
use super::{Administered, Effect, Family, Note, What};
use crate::history::{EventKind, ValueChange};
use crate::log::Mark;
use crate::record::codes::BROKER_CONFIG;
use crate::state::{Change, Entity};

/// Returns the change's incident, or `None` for a change of another kind.
pub fn enter(at: Mark, change: Change<'_>, is_selected: bool, recorder: &mut Recorder) -> Option<usize> {
    let entity = change.latest();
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
    let creation = if family == Family::Migration { None } else { recorder.creation(at.into()) };
    let incident = creation.unwrap_or_else(|| recorder.routine(family, at.into()));
    let broker = match entity {
        Entity::Config(config) if config.resource_type == BROKER_CONFIG => config.resource_name.parse().ok(),
        _ => None,
    };
    if let Some(broker) = broker {
        recorder[incident].involve(broker);
    }
    recorder.enter(incident, effect, at.into(), is_selected, || {
        let values = || ValueChange::of(change);
        let subject = match entity {
            Entity::Config(it) => {
                Administered::Config { resource: it.resource(), broker, key: it.name.into(), change: values() }
            }
            Entity::Quota(it) => Administered::Quota { subject: it.subject(), key: it.key.into(), change: values() },
            Entity::Feature { name, .. } => Administered::Feature { name: name.into(), change: values() },
            Entity::Acl(acl) => Administered::Acl(acl.clone()),
            Entity::Token(token) => Administered::Token(token.clone()),
            Entity::Migration(phase) => Administered::Migration(phase),
            _ => Administered::User(entity.label()),
        };
        What::Note(Box::new(Note::Administration(EventKind::of(&change), subject)))
    });
    Some(incident)
}
