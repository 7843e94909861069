//! What ails partitions, one by one and in sum.

use super::{Image, Partition};
pub use crate::config::MIN_ISR;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};

impl Image {
    /// The topic's own value of a config, else the cluster-wide default. Values in `server.properties` are not in the log.
    pub fn topic_config(&self, topic: &str, key: &str) -> Option<&str> {
        self.config(TOPIC_CONFIG, topic, key).or_else(|| self.config(BROKER_CONFIG, "", key))
    }

    /// The topic's `min.insync.replicas` from the log, else from a `server.properties`, else Kafka's default of 1.
    pub fn min_isr(&self, topic: &str) -> usize {
        let in_log = self.topic_config(topic, MIN_ISR).and_then(|value| value.trim().parse().ok());
        in_log.or(self.defaults.min_isr).unwrap_or(1)
    }

    pub fn partition_counts(&self) -> PartitionCounts {
        let mut counts = PartitionCounts::default();
        for topic in self.topics.iter() {
            let min_isr = self.min_isr(&topic.name);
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
            // Without ELR an offline partition keeps its last leader in the ISR, though it takes no writes either.
            under_min_isr: partition.is_offline() || partition.is_under_min_isr(min_isr),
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
