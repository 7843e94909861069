//! The tables of `history`: each change as old → new.

use std::io::{self, Write};

use super::entities::{address, endpoints, feature_level};
use super::text;
use super::{Cells, Column, Presentation, Table, Tone};
use crate::history::{Election, EventKind, Step, ValueChange, describe, rows};
use crate::record::Secrets;
use crate::record::acl::acl_in_words;
use crate::record::metadata::DelegationToken;
use crate::row::Value;
use crate::state::{Broker, Change, ConfigEntry, Entity, Image, Kind, Quorum, Quota};
use crate::wire::NodeId;
use crate::words::{self, append};

/// `None` is for a mix of kinds.
pub fn columns(kind: Option<Kind>) -> Vec<Column> {
    let subject = match kind {
        Some(kind @ (Kind::Brokers | Kind::Controllers)) => Column::number(kind.facts().heading),
        Some(kind @ Kind::Acls) => Column::text(kind.facts().heading).optional(1),
        Some(kind) if kind.is_sole() => Column::text("").redundant(),
        Some(kind) => Column::text(kind.facts().heading),
        None => Column::text("WHAT"),
    };
    let event = Column::text("EVENT");
    // For these the change says it all, so the event can make room.
    let is_evident = matches!(kind, Some(Kind::Partitions | Kind::Configs | Kind::Quotas));
    vec![
        Column::number("OFFSET"),
        Column::time("TIME"),
        subject,
        if is_evident { event.redundant() } else { event },
        Column::text("CHANGE"),
    ]
}

/// Writes lines that were collected beforehand.
pub fn write_table(out: &mut dyn Write, kind: Option<Kind>, lines: Vec<Cells>, look: &Presentation) -> io::Result<()> {
    let mut table = Table::new(&columns(kind), look);
    lines.into_iter().try_for_each(|line| table.push_with(out, |cells| *cells = line))?;
    table.finish(out).map(drop)
}

/// Whether the step is a newly started broker saying that it has no cordoned directories, which tells a person nothing.
pub fn is_formality(step: &Step<'_>) -> bool {
    let Change::Updated { before: before @ Entity::Broker(_), after: after @ Entity::Broker(broker) } = step.change
    else {
        return false;
    };
    let is_uncordoned = broker.registration.cordoned_log_dirs.as_ref().is_some_and(|list| list.is_empty());
    is_uncordoned && before.fields().unlike(&after.fields()).0 == [("cordonedLogDirs", Value::Null)]
}

/// A line that is kept for [`write_table`].
pub fn line(step: &Step<'_>, is_mixed: bool, look: &Presentation) -> Cells {
    let mut cells = Cells::default();
    add_cells(step, is_mixed, look, &mut cells);
    cells
}

pub fn add_cells(step: &Step<'_>, is_mixed: bool, look: &Presentation, cells: &mut Cells) {
    use EventKind::*;
    let entity = step.change.latest();
    let tone = match step.event {
        _ if step.election().is_some_and(Election::may_lose_writes) => Tone::Bad,
        Offline | Fenced | DiskLost => Tone::Bad,
        IsrShrunk | ControlledShutdown | Restarted | Deleted | Unregistered => Tone::Warning,
        Unfenced | Recovered => Tone::Good,
        Baseline => Tone::Faint,
        _ => Tone::Plain,
    };
    cells.add_offset(step.at.offset);
    cells.add_time(step.at.timestamp, &look.clock);
    cells.add(Tone::Plain, |text| match entity {
        Entity::Partition(partition) => append!(text, partition.topic_name(), "-", partition.index()),
        _ => text.push_str(&subject(&entity, is_mixed)),
    });
    cells.add_text(tone, step.event.name());
    let story_tone = if entity.kind() == Kind::Partitions { tone } else { Tone::Plain };
    cells.add(story_tone, |text| append_story(text, step, look));
}

fn subject(entity: &Entity<'_>, is_mixed: bool) -> String {
    match entity {
        _ if entity.kind().is_sole() && is_mixed => entity.label(),
        _ if entity.kind().is_sole() => String::new(),
        Entity::Config(config) if is_mixed => format!("config of {}", config.resource()),
        Entity::Config(config) => config.resource(),
        Entity::Quota(quota) if is_mixed => format!("quota of {}", quota.subject()),
        Entity::Quota(quota) => quota.subject(),
        _ if is_mixed => format!("{} {}", entity.kind().singular(), entity.label()),
        _ => entity.label(),
    }
}

fn append_story(text: &mut String, step: &Step<'_>, look: &Presentation) {
    match &step.change {
        Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) } => {
            describe::append_partition_change(text, before, after)
        }
        Change::Added(Entity::Partition(new)) => {
            append!(text, step.event.name(), ": ");
            describe::append_partition(text, new);
        }
        _ => text.push_str(&rare_story(step, look)),
    }
}

fn rare_story(step: &Step<'_>, look: &Presentation) -> String {
    use Entity::*;
    match (step.change, step.change.latest(), step.grown_from) {
        (Change::Updated { before: Broker(before), .. }, Broker(after), _) => broker_story(step, before, after, look),
        (Change::Removed(_), Broker(broker), _) => {
            let epoch = broker.registration.broker_epoch;
            format!("was {} at epoch {epoch}{}", broker.state().name(), holdings(step, broker))
        }
        (_, Topic(topic), Some(before)) => format!("partitions {before} → {}", topic.partition_count()),
        (change, ..) => in_words(change, step.image, look),
    }
}

/// What a change did, whenever it was made. `image` is the state that holds [`Change::latest`].
pub fn in_words(change: Change<'_>, image: &Image, look: &Presentation) -> String {
    use Entity::*;
    match (change, change.latest()) {
        (Change::Updated { before: Partition(before), .. }, Partition(after)) => {
            describe::partition_change(&before, &after)
        }
        (Change::Removed(_), Partition(_)) => "deleted with its topic".into(),
        (_, Partition(new)) => describe::partition(&new),
        (_, Broker(broker)) => format!("{}, {}", broker.state().name(), registration(broker)),
        (change, Quorum(after)) => match change.before() {
            Some(Quorum(before)) => quorum_story(before, after),
            _ => quorum_story(&Default::default(), after),
        },
        (_, Controller(controller)) => format!(
            "incarnation {}, {}",
            controller.registration.incarnation_id,
            endpoints(&controller.registration.end_points)
        ),
        (_, Topic(topic)) => match rows::replication_factor(topic, image) {
            // Among other kinds a new topic is a step of its own, and its partitions follow.
            None => format!("id {}", topic.id),
            Some(factor) => {
                let partitions = words::count(topic.partition_count(), "partition");
                format!("{partitions} of {}, id {}", words::count(factor, "replica"), topic.id)
            }
        },
        (_, Config(ConfigEntry { name: key, .. }) | Entity::Quota(self::Quota { key, .. })) => {
            setting(key, &ValueChange::of(change), look)
        }
        (_, Feature { name, .. }) => feature(name, &ValueChange::of(change)),
        (_, Acl(acl)) => acl_in_words(acl),
        (_, ProducerIds(block)) if block.broker_id >= NodeId(0) => {
            format!("ids below {} to broker {}", block.next_producer_id, block.broker_id)
        }
        (_, Token(token)) => self::token(token, look),
        (Change::Updated { before, after }, _) => differences(&before, &after, look),
        (_, other) => {
            let fields = other.fields();
            let told = fields.0.iter().filter(|(key, value)| {
                !["name", "mechanism"].contains(key)
                    && (look.secrets == Secrets::Show || !matches!(value, Value::Secret(_)))
            });
            words::join(told.map(|(key, value)| format!("{key} {}", text::value(value, look))), ", ")
        }
    }
}

/// Of a config or a quota.
pub fn setting(key: &str, change: &ValueChange, look: &Presentation) -> String {
    let value = |value| text::value(value, look);
    match change {
        ValueChange::Set(new) => format!("{key}={}", value(new)),
        ValueChange::Changed(old, new) => format!("{key} {} → {}", value(old), value(new)),
        ValueChange::Deleted(old) => format!("{key} deleted, was {}", value(old)),
    }
}

pub fn feature(name: &str, change: &ValueChange) -> String {
    let level = |value: &Value<'_>| match value {
        Value::Int(level) => feature_level(name, *level as i16),
        _ => String::new(),
    };
    match change {
        ValueChange::Set(new) => level(new),
        ValueChange::Changed(old, new) => format!("{} → {}", level(old), level(new)),
        ValueChange::Deleted(old) => format!("was {}", level(old)),
    }
}

pub fn token(token: &DelegationToken<'_>, look: &Presentation) -> String {
    format!("for {}, expires {}", token.owner, look.clock.to_the_second(token.expiration_timestamp))
}

/// `key old → new` for each field that differs.
fn differences(before: &Entity<'_>, after: &Entity<'_>, look: &Presentation) -> String {
    let after = after.fields();
    let changed = before.fields().unlike(&after);
    let new = |key| after.get(key).map(|value| text::value(value, look)).unwrap_or_default();
    words::join(changed.0.iter().map(|(key, old)| format!("{key} {} → {}", text::value(old, look), new(key))), ", ")
}

fn registration(broker: &Broker) -> String {
    let registration = &broker.registration;
    let rack = broker.rack().map(|rack| format!(", rack {rack}")).unwrap_or_default();
    let mode = if registration.is_migrating_zk_broker { ", in ZooKeeper mode" } else { "" };
    format!("epoch {}, incarnation {}{rack}{mode}", registration.broker_epoch, registration.incarnation_id)
}

fn holdings(step: &Step<'_>, broker: &Broker) -> String {
    match step.load.replicas(broker.id()) {
        0 => String::new(),
        count => format!("; holds {}", words::count(count, "replica")),
    }
}

fn broker_story(step: &Step<'_>, before: &Broker, after: &Broker, look: &Presentation) -> String {
    let (old, new) = (&before.registration, &after.registration);
    let lasted = before.since.map(|since| words::duration(step.at.timestamp - since.timestamp));
    match step.event {
        EventKind::Restarted => restart_story(before, after),
        EventKind::Unfenced => lasted.map(|lasted| format!("after {lasted} fenced")).unwrap_or_default(),
        EventKind::Fenced if old.in_controlled_shutdown => {
            format!("ends its controlled shutdown{}", holdings(step, after))
        }
        EventKind::Fenced => format!("no controlled shutdown seen{}", holdings(step, after)),
        EventKind::ControlledShutdown => format!("leads {}", words::count(step.load.leaders(after.id()), "partition")),
        EventKind::DiskLost => {
            format!("directory {}; {} left", words::join(before.directories_lost_in(after), ", "), new.log_dirs.len())
        }
        _ => differences(&Entity::Broker(before), &Entity::Broker(after), look),
    }
}

fn restart_story(before: &Broker, after: &Broker) -> String {
    let (old, new) = (&before.registration, &after.registration);
    let [old_rack, new_rack] = [before, after].map(|broker| broker.rack().unwrap_or("none"));
    let parts = [
        Some(format!("epoch {} → {}", old.broker_epoch, new.broker_epoch)),
        Some(format!("incarnation {}", new.incarnation_id)),
        (!old.fenced).then(|| "before the old one was fenced".into()),
        (old.rack != new.rack).then(|| format!("rack {old_rack} → {new_rack}")),
        (old.end_points != new.end_points).then(|| format!("now at {}", endpoints(&new.end_points))),
        (old.is_migrating_zk_broker && !new.is_migrating_zk_broker).then(|| "now in KRaft mode".into()),
        (!old.log_dirs.is_empty() && old.log_dirs != new.log_dirs).then(|| "with other disks".into()),
    ];
    words::join(parts.into_iter().flatten(), ", ")
}

fn quorum_story(before: &Quorum, after: &Quorum) -> String {
    let mut parts = Vec::new();
    if let Some(new) = after.leadership.as_ref().filter(|_| before.leadership != after.leadership) {
        let old = before.leadership.as_ref().map(|old| format!("{} → ", old.leader)).unwrap_or_default();
        parts.push(format!(
            "leader {old}{} in epoch {}, with the votes of {}",
            new.leader,
            new.since.epoch,
            text::ids(&new.granting_voters)
        ));
    }
    if before.kraft_version != after.kraft_version {
        parts.push(format!("kraft.version {}", after.kraft_version.unwrap_or(0)));
    }
    match (before.voter_ids(), after.voter_ids()) {
        (old, new) if old.is_empty() && !new.is_empty() => parts.push(format!("voters {}", text::ids(&new))),
        (old, new) if old != new => parts.push(format!("voters {} → {}", text::ids(&old), text::ids(&new))),
        _ => {}
    }
    for voter in after.voters.iter().flatten().filter(|voter| before.voters.iter().flatten().all(|old| old != *voter)) {
        let endpoints = voter.endpoints.iter().map(|at| address(&at.name, &at.host, at.port));
        parts.push(format!("{} at {}", voter.voter_id, words::join(endpoints, " ")));
    }
    parts.join("; ")
}
