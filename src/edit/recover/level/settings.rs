//! The topic settings that keep Kafka from deleting messages while the real ones are unknown.

use super::basis::Knowledge;
use super::internal::{Internal, REMOTE_LOG_METADATA};
use super::leveller::Leveller;
use super::outcome::Held;
use super::topics::OnDisk;
use crate::config::UNCLEAN_ELECTIONS;
use crate::edit::recover::records;
use crate::record::Record;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::state::Image;

const REMOTE_STORAGE: &str = "remote.storage.enable";
const CLEANUP_POLICY: &str = "cleanup.policy";
const DEFAULT_CLEANUP_POLICY: &str = "log.cleanup.policy";

const RETENTION_KEYS: [&str; 2] = ["retention.ms", "retention.bytes"];
const UNLIMITED: &str = "-1";

const MIN_COMPACTION_LAG: &str = "min.compaction.lag.ms";
const MAX_COMPACTION_LAG: &str = "max.compaction.lag.ms";
/// The longest lag that Kafka accepts.
const FOR_EVER: &str = "9223372036854775807";

impl Leveller<'_> {
    /// For a topic that the metadata has. Kafka applies its old settings within seconds of the start.
    pub(super) fn hold_known(&mut self, name: &str, on_disk: Option<&OnDisk<'_>>) {
        let image = self.cluster.image;
        let is_tiered = image.config(TOPIC_CONFIG, name, REMOTE_STORAGE).is_some_and(is_true);
        if is_tiered {
            self.outcome.tiered.push(name.to_owned());
        }
        let is_in_doubt = self.cluster.knowledge == Knowledge::Less && !self.cluster.disks.is_empty();
        if !is_in_doubt || Internal::named(name).is_some() {
            return;
        }
        let held = self.hold(name, &RETENTION_KEYS, UNLIMITED);
        self.outcome.held.extend(held);

        if self.is_compacted(name) {
            self.pause_compaction(name);
        } else if !is_tiered && on_disk.is_some_and(OnDisk::looks_tiered) {
            self.keep_tiered(name);
        }
    }

    /// It may have been turned off since. The policy itself stays, because some clients insist on it.
    fn pause_compaction(&mut self, name: &str) {
        let mut keys = vec![MIN_COMPACTION_LAG];
        // Kafka refuses later changes to a topic whose minimum is above its maximum.
        if self.cluster.image.config(TOPIC_CONFIG, name, MAX_COMPACTION_LAG).is_some() {
            keys.push(MAX_COMPACTION_LAG);
        }
        let held = self.hold(name, &keys, FOR_EVER);
        self.outcome.uncompacted.extend(held);
    }

    /// For a topic that only the disks know.
    pub(super) fn hold_unknown(&mut self, name: &str, topic: &OnDisk<'_>) {
        // The brokers' default may be to compact.
        self.set(name, CLEANUP_POLICY, "delete");
        for key in RETENTION_KEYS {
            self.set(name, key, UNLIMITED);
        }
        self.outcome.held.push(Held { topic: name.to_owned(), former: Vec::new() });
        if topic.looks_tiered() {
            self.keep_tiered(name);
        }
    }

    /// Kafka would elect whichever replica starts first, however stale. `known_in` is the state that has the topic.
    pub(super) fn forbid_unclean_election(&mut self, name: &str, known_in: Option<&Image>) {
        let own = known_in.and_then(|image| image.config(TOPIC_CONFIG, name, UNCLEAN_ELECTIONS));
        let for_all = self.cluster.image.config(BROKER_CONFIG, "", UNCLEAN_ELECTIONS);
        let is_on_in_a_file = self.cluster.disks.allows_unclean_elections
            || self.config.is_some_and(|config| config.is_true(UNCLEAN_ELECTIONS));
        if own.or(for_all).map_or(is_on_in_a_file, is_true) {
            self.set(name, UNCLEAN_ELECTIONS, "false");
            self.outcome.made_clean.push(name.to_owned());
        }
    }

    pub(super) fn set(&mut self, topic: &str, key: &str, value: &str) {
        self.records.push(Record::Config(records::config(TOPIC_CONFIG, topic, key, Some(value))));
    }

    /// Sets the keys to the value. Returns `None` if they all have it already.
    fn hold(&mut self, name: &str, keys: &[&str], value: &str) -> Option<Held> {
        let image = self.cluster.image;
        let old = |key: &str| image.config(TOPIC_CONFIG, name, key);
        if keys.iter().all(|key| old(key) == Some(value)) {
            return None;
        }
        for key in keys.iter().filter(|key| old(key) != Some(value)) {
            self.set(name, key, value);
        }
        // One that had the value already is named too, or the operator would delete it along with the others.
        let former = keys.iter().filter_map(|key| Some(format!("{key}={}", old(key)?))).collect();
        Some(Held { topic: name.to_owned(), former })
    }

    fn is_compacted(&self, name: &str) -> bool {
        let image = self.cluster.image;
        let own = image.config(TOPIC_CONFIG, name, CLEANUP_POLICY);
        let compacts = |policy: &str| policy.contains("compact");
        match own.or(image.config(BROKER_CONFIG, "", DEFAULT_CLEANUP_POLICY)) {
            Some(policy) => compacts(policy),
            None => self.cluster.disks.configured(DEFAULT_CLEANUP_POLICY).any(compacts),
        }
    }

    /// Without the setting, Kafka moves the log's start past the remote segments. But a broker that has no tiered
    /// storage does not start with it.
    fn keep_tiered(&mut self, name: &str) {
        self.outcome.tiered.push(name.to_owned());
        if self.cluster.disks.inventory.folders().any(|folder| folder.topic == REMOTE_LOG_METADATA) {
            self.set(name, REMOTE_STORAGE, "true");
        } else {
            self.outcome.untiered.push(name.to_owned());
        }
    }
}

pub fn is_true(value: &str) -> bool {
    value.trim().eq_ignore_ascii_case("true")
}
