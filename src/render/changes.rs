//! The tables of `history`: each change as old → new.

use super::entities::{acl_in_words, address, endpoints, feature_level};
use super::text::{self, cells};
use super::{Cell, Column, Presentation, Tone};
use crate::history::{Election, Step, event, rows};
use crate::record::Secrets;
use crate::row::Value;
use crate::state::{Broker, Change, ConfigEntry, Entity, Kind, Partition, Quorum};
use crate::wire::NodeId;
use crate::words;

/// `None` is for a mix of kinds.
pub fn columns(kind: Option<Kind>) -> Vec<Column> {
    let subject = match kind {
        Some(Kind::Brokers) => Column::number("BROKER"),
        Some(Kind::Controllers) => Column::number("CONTROLLER"),
        Some(Kind::Topics) => Column::text("TOPIC"),
        Some(Kind::Partitions) => Column::text("PARTITION"),
        Some(Kind::Configs) => Column::text("RESOURCE"),
        Some(Kind::Acls) => Column::text("ID").optional(1),
        Some(Kind::Quotas) => Column::text("ENTITY"),
        Some(Kind::Users) => Column::text("USER"),
        Some(Kind::Tokens) => Column::text("TOKEN"),
        Some(Kind::Features) => Column::text("FEATURE"),
        Some(Kind::Quorum | Kind::ProducerIds | Kind::Migration) => Column::text("").redundant(),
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

/// Whether the step is a newly started broker saying that it has no cordoned directories, which tells a person nothing.
pub fn is_formality(step: &Step<'_>) -> bool {
    let Change::Updated { before: before @ Entity::Broker(_), after: after @ Entity::Broker(broker) } = step.change
    else {
        return false;
    };
    let is_uncordoned = broker.registration.cordoned_log_dirs.as_ref().is_some_and(|list| list.is_empty());
    is_uncordoned && before.fields().unlike(&after.fields()).0 == [("cordonedLogDirs", Value::Null)]
}

pub fn line(step: &Step<'_>, is_mixed: bool, look: &Presentation) -> Vec<Cell> {
    let entity = step.change.latest();
    let subject = match entity {
        Entity::Quorum(_) | Entity::ProducerIds(_) | Entity::Migration(_) => {
            if is_mixed {
                entity.label()
            } else {
                String::new()
            }
        }
        Entity::Config(config) if is_mixed => format!("config of {}", config.resource()),
        Entity::Config(config) => config.resource(),
        Entity::Quota(quota) if is_mixed => format!("quota of {}", quota.subject()),
        Entity::Quota(quota) => quota.subject(),
        Entity::Partition(_) => entity.label(),
        _ if is_mixed => format!("{} {}", entity.kind().singular(), entity.label()),
        _ => entity.label(),
    };
    let tone = match step.event {
        _ if step.election().is_some_and(Election::may_lose_writes) => Tone::Bad,
        "offline" | "fenced" | "disk-lost" => Tone::Bad,
        "isr-shrunk" | "controlled-shutdown" | "restarted" | "deleted" | "unregistered" => Tone::Warning,
        "unfenced" | "recovered" => Tone::Good,
        event::BASELINE => Tone::Faint,
        _ => Tone::Plain,
    };
    let story = Cell::toned(story(step, look), if entity.kind() == Kind::Partitions { tone } else { Tone::Plain });
    cells![
        words::offset_label(step.at.offset),
        look.clock.full(step.at.timestamp),
        subject,
        Cell::toned(step.event, tone),
        story
    ]
}

pub fn story(step: &Step<'_>, look: &Presentation) -> String {
    use Entity::*;
    let value =
        |entity: Entity<'_>| entity.fields().get("value").map(|value| text::value(value, look)).unwrap_or_default();
    match (step.change, step.change.latest()) {
        (Change::Updated { before: Broker(before), .. }, Broker(after)) => broker_story(step, before, after, look),
        (Change::Updated { before: Partition(before), .. }, Partition(after)) => {
            partition_story(&before, &after, step.election())
        }
        (Change::Removed(_), Broker(broker)) => format!(
            "was {} at epoch {}{}",
            broker.state().name(),
            broker.registration.broker_epoch,
            holdings(step, broker)
        ),
        (Change::Removed(_), Partition(_)) => "deleted with its topic".into(),
        (_, Broker(broker)) => format!("{}, {}", broker.state().name(), registration(broker)),
        (_, Partition(new)) => {
            let (replicas, isr) = (text::ids(new.replicas()), text::ids(new.isr()));
            format!("{}: leader {}, replicas {replicas}, ISR {isr}", step.event, text::leader(new.leader()))
        }
        (change, Quorum(after)) => match change.before() {
            Some(Quorum(before)) => quorum_story(before, after),
            _ => quorum_story(&Default::default(), after),
        },
        (_, Controller(controller)) => format!(
            "incarnation {}, {}",
            controller.registration.incarnation_id,
            endpoints(&controller.registration.end_points)
        ),
        (_, Topic(topic)) => match (step.grown_from, rows::replication_factor(topic, step.image)) {
            (Some(before), _) => format!("partitions {before} → {}", topic.partition_count()),
            // Among other kinds a new topic is a step of its own, and its partitions follow.
            (None, None) => format!("id {}", topic.id),
            (None, Some(factor)) => {
                let size = format!(
                    "{} of {}",
                    words::count(topic.partition_count(), "partition"),
                    words::count(factor, "replica")
                );
                format!("{size}, id {}", topic.id)
            }
        },
        (change, Config(ConfigEntry { name: key, .. }) | Quota(crate::state::Quota { key, .. })) => match change {
            Change::Added(new) => format!("{key}={}", value(new)),
            Change::Updated { before, after } => format!("{key} {} → {}", value(before), value(after)),
            Change::Removed(old) => format!("{key} deleted, was {}", value(old)),
        },
        (change, Feature { name, level }) => match change {
            Change::Updated { before: Feature { level: before, .. }, .. } => {
                format!("{} → {}", feature_level(name, before), feature_level(name, level))
            }
            Change::Removed(_) => format!("was {}", feature_level(name, level)),
            _ => feature_level(name, level),
        },
        (_, Acl(acl)) => acl_in_words(acl),
        (_, ProducerIds(block)) if block.broker_id >= NodeId(0) => {
            format!("ids below {} to broker {}", block.next_producer_id, block.broker_id)
        }
        (_, Token(token)) => {
            format!("for {}, expires {}", token.owner, look.clock.to_the_second(token.expiration_timestamp))
        }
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
        "restarted" => restart_story(before, after),
        "unfenced" => lasted.map(|lasted| format!("after {lasted} fenced")).unwrap_or_default(),
        "fenced" if old.in_controlled_shutdown => format!("ends its controlled shutdown{}", holdings(step, after)),
        "fenced" => format!("no controlled shutdown seen{}", holdings(step, after)),
        "controlled-shutdown" => format!("leads {}", words::count(step.load.leaders(after.id()), "partition")),
        "disk-lost" => {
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

pub fn partition_story(before: &Partition<'_>, after: &Partition<'_>, election: Option<Election>) -> String {
    let mut parts = Vec::new();
    if before.leader() != after.leader() {
        let kind = election.map(|election| format!(" ({})", election.name())).unwrap_or_default();
        parts.push(format!("leader {} → {}{kind}", text::leader(before.leader()), text::leader(after.leader())));
    }
    let mut list = |label: &str, old: &[NodeId], new: &[NodeId]| {
        parts.extend((old != new).then(|| format!("{label} {} → {}", text::ids(old), text::ids(new))))
    };
    list("ISR", before.isr(), after.isr());
    list("replicas", before.replicas(), after.replicas());
    list("ELR", before.eligible_leader_replicas(), after.eligible_leader_replicas());
    list("last known ELR", before.last_known_elr(), after.last_known_elr());
    parts.extend(event::Reassignment::between(before, after).map(|step| match step {
        event::Reassignment::Started => format!(
            "move started (adding {}, removing {})",
            text::ids(after.adding_replicas()),
            text::ids(after.removing_replicas())
        ),
        event::Reassignment::Completed => "move completed".into(),
        event::Reassignment::Cancelled => "move cancelled".into(),
    }));
    if before.is_recovering() != after.is_recovering() {
        parts.push(if after.is_recovering() { "recovering" } else { "recovered" }.into());
    }
    if before.replicas() == after.replicas() {
        let moved = after
            .replicas()
            .iter()
            .zip(before.directories().zip(after.directories()))
            .filter(|(_, (old, new))| old != new);
        parts.extend(moved.map(|(broker, (_, new))| format!("directory on {broker} → {}", text::directory(new))));
    }
    if parts.is_empty() {
        parts.push(format!(
            "epochs only: leader epoch {}, partition epoch {}",
            after.leader_epoch(),
            after.partition_epoch()
        ));
    }
    parts.join("; ")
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
