//! The rows of `show` and `history`: an entity's own fields, then what the image around it adds.

use super::{Load, Step};
use crate::log::Mark;
use crate::row::{Row, Value, row};
use crate::state::{Change, Entity, Health, Image, Kind, PartitionCounts, Topic};

pub fn of_entity<'a>(entity: &Entity<'a>, image: &Image, load: &Load) -> Row<'a> {
    entity.fields().and(match entity {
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
        Entity::Partition(partition) => row! { "minIsr": image.min_isr(partition.topic_name()) },
        _ => Row::default(),
    })
}

pub fn of_step<'a>(step: &Step<'a>) -> Row<'a> {
    let (entity, kind) = (step.change.latest(), step.change.kind());
    let mut after = of_entity(&entity, step.image, step.load);
    let before = match (step.change, step.grown_from) {
        (_, Some(count)) => row! { "partitionCount": count },
        (Change::Added(_), _) => Row::default(),
        (Change::Updated { before, .. }, _) => before.fields().unlike(&after),
        (Change::Removed(_), _) => {
            for (key, value) in after.0.iter_mut().filter(|(key, _)| !kind.facts().keys.contains(key)) {
                *value = if *key == "registered" { false.into() } else { Value::Null };
            }
            entity.fields().unlike(&after)
        }
    };
    let Mark { offset, timestamp, .. } = step.at;
    let mut row = row! { "offset": offset, "timestamp": timestamp, "time": Value::Time(timestamp) };
    row.push("event", step.event.name());
    row.0.extend(after.0);
    if kind == Kind::Partitions {
        row.push("election", step.election().map(|election| election.name()));
    }
    row.and(row! { "before": before })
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
