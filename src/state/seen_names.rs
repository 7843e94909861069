//! Tells a selector that matches nothing from a quiet log.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::selector::matches;
use super::{Change, Entity, Image, Observer, PartitionPattern, Selector, SelectorError};
use crate::advice::nearest;
use crate::log::Mark;
use crate::log::names::split_partition;
use crate::wire::{NodeId, Uuid};
use crate::words;

/// The brokers and topics that have been seen.
#[derive(Debug, Default)]
pub struct SeenNames {
    nodes: BTreeSet<NodeId>,
    /// With the highest partition number seen.
    topics: BTreeMap<(Arc<str>, Uuid), i32>,
}

impl SeenNames {
    pub fn of(image: &Image) -> Self {
        let mut seen_names = Self::default();
        seen_names.add_image(image);
        seen_names
    }

    pub fn add_image(&mut self, image: &Image) {
        self.nodes.extend(image.brokers.keys().chain(image.controllers.keys()));
        for topic in image.topics.iter() {
            self.add(Entity::Topic(topic));
            if let Some(last) = image.topics.partitions_of(topic).last() {
                self.add(Entity::Partition(last));
            }
        }
        // A replica can be assigned to a broker that is no longer registered.
        self.nodes.extend(image.topics.lists.all_brokers());
    }

    fn add(&mut self, entity: Entity<'_>) {
        let (topic, index) = match entity {
            Entity::Broker(broker) => return self.nodes.extend([broker.id()]),
            Entity::Controller(controller) => return self.nodes.extend([controller.registration.controller_id]),
            Entity::Topic(topic) => (topic, -1),
            Entity::Partition(partition) => {
                self.nodes.extend(partition.replicas());
                (partition.topic, partition.index())
            }
            _ => return,
        };
        let highest = self.topics.entry((topic.name.clone(), topic.id)).or_insert(index);
        *highest = index.max(*highest);
    }

    /// Fails on the first term of the selector that matches nothing seen.
    pub fn verify(&self, selector: &Selector) -> Result<(), SelectorError> {
        selector.brokers.iter().try_for_each(|id| self.verify_broker(*id))?;
        selector.patterns().try_for_each(|pattern| self.verify_topic(pattern))?;
        selector.partitions.iter().try_for_each(|partition| self.verify_partition(partition))
    }

    fn verify_broker(&self, id: NodeId) -> Result<(), SelectorError> {
        if self.nodes.contains(&id) {
            return Ok(());
        }
        let mut by_distance: Vec<NodeId> = self.nodes.iter().copied().collect();
        by_distance.sort_by_key(|known| known.0.abs_diff(id.0));
        let suggestion =
            (!by_distance.is_empty()).then(|| format!("the nearest ids are {}", words::some_of(by_distance, 6)));
        Err(SelectorError::NoMatch { what: "broker", wanted: id.to_string(), suggestion })
    }

    fn verify_topic(&self, pattern: &str) -> Result<(), SelectorError> {
        if self.highest_partition(pattern).is_some() {
            return Ok(());
        }
        let names_partition =
            split_partition(pattern).is_some_and(|(topic, _)| self.highest_partition(topic).is_some());
        let suggestion = if names_partition {
            Some(format!("did you mean --partition {pattern}?"))
        } else {
            let names = self.topics.keys().map(|(name, _)| &**name);
            nearest(pattern, names).map(|name| format!("did you mean '{name}'?"))
        };
        Err(SelectorError::NoMatch { what: "topic", wanted: pattern.to_owned(), suggestion })
    }

    fn verify_partition(&self, PartitionPattern { topic, index }: &PartitionPattern) -> Result<(), SelectorError> {
        let highest = self.highest_partition(topic);
        if highest >= Some(*index) {
            return Ok(());
        }
        let suggestion = highest.filter(|last| *last >= 0).map(|last| format!("its last partition is {topic}-{last}"));
        Err(SelectorError::NoMatch { what: "partition", wanted: format!("{topic}-{index}"), suggestion })
    }

    /// `None` if no topic matches, and -1 if none that does has a partition.
    fn highest_partition(&self, pattern: &str) -> Option<i32> {
        let matching = self.topics.iter().filter(|((name, id), _)| matches(pattern, name, Some(*id)));
        matching.map(|(_, highest)| *highest).max()
    }
}

impl Observer for SeenNames {
    fn baseline(&mut self, _: Mark, image: &Image) {
        self.add_image(image);
    }

    #[inline(always)]
    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        if let Change::Added(entity) = change {
            self.add(entity);
        }
    }
}
