//! The rows of `show` and `history`: an entity's own fields, then what the image around it adds.

use super::{Load, Step};
use crate::log::Mark;
use crate::row::{Fields, Row, Value, row};
use crate::state::{Change, Entity, Health, Image, Kind, PartitionCounts, Topic};

pub fn of_entity<'a>(entity: &Entity<'a>, image: &Image, load: &Load) -> Row<'a> {
    Row::filled(|row| put_entity(entity, image, load, row))
}

pub fn put_entity<'a>(entity: &Entity<'a>, image: &Image, load: &Load, row: &mut impl Fields<'a>) {
    entity.put_fields(row);
    match entity {
        Entity::Partition(partition) => row.put("minIsr", image.min_isr_of(partition.topic)),
        _ => row.put_all(surroundings(entity, image, load)),
    }
}

fn surroundings(entity: &Entity<'_>, image: &Image, load: &Load) -> Row<'static> {
    match entity {
        Entity::Broker(broker) => row! { "state": broker.state().name() }
            .and(since(broker.since))
            .and(row! { "leaderCount": load.leaders(broker.id()), "replicaCount": load.replicas(broker.id()) }),
        Entity::Controller(controller) => {
            let voters = image.quorum.voter_ids();
            since(controller.since).and(
                row! { "voter": (!voters.is_empty()).then(|| voters.contains(&controller.registration.controller_id)) },
            )
        }
        Entity::Quorum(quorum) => since(quorum.leadership.as_ref().map(|leadership| leadership.since)),
        Entity::Topic(topic) => {
            let counts = partition_counts(topic, image);
            row! {
                "replicationFactor": replication_factor(topic, image),
                "minIsr": image.min_isr(&topic.name),
                "offline": counts.offline,
                "underMinIsr": counts.under_min_isr,
                "underReplicated": counts.under_replicated,
                "reassigning": counts.reassigning,
            }
        }
        _ => Row::default(),
    }
}

pub fn put_step<'a>(step: &Step<'a>, row: &mut impl Fields<'a>) {
    let Mark { offset, timestamp, .. } = step.at;
    row.put("offset", offset);
    row.put("timestamp", timestamp);
    row.put("time", Value::Time(timestamp));
    row.put("event", step.event.name());
    match step.change {
        Change::Removed(entity) => row.put_all(of_removed(&entity, step)),
        Change::Added(after) | Change::Updated { after, .. } => put_entity(&after, step.image, step.load, row),
    }
    if step.change.kind() == Kind::Partitions {
        row.put("election", step.election().map(|election| election.name()));
    }
    row.put_object("before", |row| match (step.change, step.grown_from) {
        (_, Some(count)) => row.put("partitionCount", count),
        (Change::Added(_), _) => {}
        (Change::Updated { before, after }, _) => before.put_fields_unlike(&after, row),
        (Change::Removed(entity), _) => row.put_all(entity.fields().unlike(&of_removed(&entity, step))),
    });
}

/// Only the fields that say which one it was keep their values.
fn of_removed<'a>(entity: &Entity<'a>, step: &Step<'_>) -> Row<'a> {
    let mut row = of_entity(entity, step.image, step.load);
    for (key, value) in row.0.iter_mut().filter(|(key, _)| !entity.kind().facts().keys.contains(key)) {
        *value = if *key == "registered" { false.into() } else { Value::Null };
    }
    row
}

pub fn partition_counts(topic: &Topic, image: &Image) -> PartitionCounts {
    let (mut counts, min_isr) = (PartitionCounts::default(), image.min_isr(&topic.name));
    image.topics.partitions_of(topic).for_each(|partition| counts.add(Health::of(&partition, min_isr)));
    counts
}

/// Of the first partition, as Kafka's tools report it, and without the replicas that a move is adding.
pub fn replication_factor(topic: &Topic, image: &Image) -> Option<usize> {
    let first = image.topics.partitions_of(topic).next()?;
    Some(first.replicas().len().saturating_sub(first.adding_replicas().len()))
}

fn since(mark: Option<Mark>) -> Row<'static> {
    row! {
        "sinceOffset": mark.map(|mark| mark.offset),
        "sinceTimestamp": mark.map(|mark| mark.timestamp),
        "sinceTime": mark.map(|mark| Value::Time(mark.timestamp)),
    }
}
