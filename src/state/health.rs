//! What ails partitions, one by one and in sum.

use super::{Image, Partition, Topic};
pub use crate::config::MIN_ISR;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};

impl Image {
    /// The topic's own value of a config, else the cluster-wide default. Values in `server.properties` are not in the log.
    pub fn topic_config(&self, topic: &str, key: &str) -> Option<&str> {
        self.config(TOPIC_CONFIG, topic, key).or_else(|| self.config(BROKER_CONFIG, "", key))
    }

    /// The topic's `min.insync.replicas` from the log, else from a `server.properties`, else Kafka's default of 1.
    pub fn min_isr(&self, topic: &str) -> usize {
        self.min_isr_or_default(self.logged_min_isr(topic))
    }

    /// The same for a topic of this image, without a look-up.
    pub fn min_isr_of(&self, topic: &Topic) -> usize {
        self.min_isr_or_default(topic.logged_min_isr)
    }

    fn min_isr_or_default(&self, logged: Option<usize>) -> usize {
        logged.or(self.defaults.min_isr).unwrap_or(1)
    }

    pub(super) fn logged_min_isr(&self, topic: &str) -> Option<usize> {
        self.topic_config(topic, MIN_ISR)?.trim().parse().ok()
    }

    /// Brings the topics up to date after this resource's `min.insync.replicas` has changed.
    pub(super) fn reread_min_isr(&mut self, resource_type: i8, resource_name: &str) {
        let slots = match (resource_type, resource_name) {
            (TOPIC_CONFIG, name) => self.topics.slot_named(name).map_or(0..0, |slot| slot..slot + 1),
            (BROKER_CONFIG, "") => 0..self.topics.len(),
            _ => 0..0,
        };
        for slot in slots {
            self.topics.all[slot].logged_min_isr = self.logged_min_isr(&self.topics.all[slot].name);
        }
    }

    pub fn partition_counts(&self) -> PartitionCounts {
        let mut counts = PartitionCounts::default();
        for topic in self.topics.iter() {
            let min_isr = self.min_isr_of(topic);
            self.topics.partitions_of(topic).for_each(|partition| counts.add(Health::of(&partition, min_isr)));
        }
        counts
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Health {
    pub offline: bool,
    pub under_min_isr: bool,
    pub under_replicated: bool,
    pub reassigning: bool,
    pub recovering: bool,
}

impl Health {
    #[inline]
    pub fn of(partition: &Partition<'_>, min_isr: usize) -> Self {
        Self {
            offline: partition.is_offline(),
            under_min_isr: partition.refuses_safe_writes(min_isr),
            under_replicated: partition.is_offline() || partition.is_under_replicated(),
            reassigning: partition.is_reassigning(),
            recovering: partition.is_recovering(),
        }
    }
}

/// The counts overlap: an offline partition is also under its minimum, and under-replicated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PartitionCounts {
    pub all: usize,
    pub offline: usize,
    pub under_min_isr: usize,
    pub under_replicated: usize,
    pub reassigning: usize,
    pub recovering: usize,
}

impl PartitionCounts {
    #[inline]
    pub fn add(&mut self, health: Health) {
        self.all += 1;
        self.offline += usize::from(health.offline);
        self.under_min_isr += usize::from(health.under_min_isr);
        self.under_replicated += usize::from(health.under_replicated);
        self.reassigning += usize::from(health.reassigning);
        self.recovering += usize::from(health.recovering);
    }
}
