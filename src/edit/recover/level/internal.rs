//! Kafka's own topics: their settings, and their partition counts.
//!
//! A group or transaction is found by its name's hash, modulo the count. With another count, its state is not found.

use super::disks::Disks;
use super::topics::OnDisk;
use crate::disk::CONSUMER_OFFSETS;
use crate::edit::format::java;

/// Every one of them has this many partitions unless the brokers' configuration says otherwise.
const DEFAULT_COUNT: i32 = 50;
/// Kafka deals partitions out in turn, so a missing broker takes no long row of them with it.
const MOST_MISSING_IN_A_ROW: i32 = 8;
/// How far beyond the last folder a count is sought that fits the groups.
const WIDEST_SEARCH: i32 = 1000;

#[derive(Debug)]
pub struct Internal {
    name: &'static str,
    /// The broker setting that gave it its partition count.
    pub count_key: &'static str,
    /// The one that gave it its number of replicas.
    replicas_key: &'static str,
    /// Those that Kafka creates it with, as far as they do not depend on the configuration.
    pub settings: &'static [(&'static str, &'static str)],
}

const KEPT_FOR_EVER: &[(&str, &str)] =
    &[("cleanup.policy", "delete"), ("retention.bytes", "-1"), ("retention.ms", "-1")];

const ALL: [Internal; 4] = [
    Internal {
        name: CONSUMER_OFFSETS,
        count_key: "offsets.topic.num.partitions",
        replicas_key: "offsets.topic.replication.factor",
        settings: &[("cleanup.policy", "compact"), ("compression.type", "producer"), ("segment.bytes", "104857600")],
    },
    Internal {
        name: "__transaction_state",
        count_key: "transaction.state.log.num.partitions",
        replicas_key: "transaction.state.log.replication.factor",
        settings: &[
            ("cleanup.policy", "compact"),
            ("compression.type", "uncompressed"),
            ("segment.bytes", "104857600"),
            ("unclean.leader.election.enable", "false"),
        ],
    },
    Internal {
        name: "__share_group_state",
        count_key: "share.coordinator.state.topic.num.partitions",
        replicas_key: "share.coordinator.state.topic.replication.factor",
        settings: KEPT_FOR_EVER,
    },
    Internal {
        name: REMOTE_LOG_METADATA,
        count_key: "remote.log.metadata.topic.num.partitions",
        replicas_key: "remote.log.metadata.topic.replication.factor",
        settings: KEPT_FOR_EVER,
    },
];

pub const REMOTE_LOG_METADATA: &str = "__remote_log_metadata";

impl Internal {
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|topic| topic.name == name)
    }

    /// The count in the brokers' configurations, if any was given.
    pub fn configured_count(&self, disks: &Disks) -> Option<i32> {
        let stated = disks.configured(self.count_key).filter_map(|value| value.trim().parse().ok()).max();
        stated.or((!disks.configs.is_empty()).then_some(DEFAULT_COUNT))
    }

    /// The number of replicas in the brokers' configurations, if they state one.
    pub fn configured_replicas(&self, disks: &Disks) -> Option<usize> {
        disks.configured(self.replicas_key).filter_map(|value| value.trim().parse().ok()).min()
    }

    /// The last partitions may have been on a disk that is gone, and the setting may have changed since it was used.
    pub fn partition_count(&self, topic: &OnDisk<'_>, disks: &Disks) -> i32 {
        let seen = topic.partition_count();
        let configured = self.configured_count(disks);
        let wanted = configured.unwrap_or(DEFAULT_COUNT);
        let has_gaps = topic.sets.len() < seen as usize;
        let is_plausible = wanted - seen <= MOST_MISSING_IN_A_ROW || has_gaps && configured.is_some();
        let likeliest = if wanted > seen && is_plausible { wanted } else { seen };

        let groups = if self.name == CONSUMER_OFFSETS { group_hashes(topic) } else { Vec::new() };
        let fits = |count: &i32| *count >= seen && groups.iter().all(|(hash, partition)| hash % count == *partition);
        let mut counts = [likeliest, wanted].into_iter().chain(seen..seen.saturating_add(WIDEST_SEARCH));
        counts.find(fits).unwrap_or(likeliest)
    }
}

/// The hash of each group that has offsets here, with the partition that holds them.
fn group_hashes(topic: &OnDisk<'_>) -> Vec<(i32, i32)> {
    let mut hashes = Vec::new();
    for (partition, set) in &topic.sets {
        // A folder that cannot be read is named in the plan anyway.
        let offsets = set.best().and_then(|best| best.folder.group_offsets().ok()).unwrap_or_default();
        // Kafka's `Utils.abs` takes the lowest integer to 0.
        hashes.extend(offsets.iter().map(|it| (java::hash_code(&it.group).checked_abs().unwrap_or(0), *partition)));
    }
    hashes.dedup();
    hashes
}
