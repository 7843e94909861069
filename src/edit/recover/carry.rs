//! Says again what the lost records said about messages: where they are, who leads, and how long they are kept.
//!
//! Brokers have acted on those records. Without them a stale replica would be back in the ISR, and could lead.

use std::collections::BTreeSet;

use super::level::{Disks, is_true};
use super::lost::LostRecords;
use super::records::{self, config};
use crate::config::UNCLEAN_ELECTIONS;
use crate::edit::Report;
use crate::edit::produce::value_fault;
use crate::edit::report::NAMED;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::metadata::{self, NO_LEADER};
use crate::record::{Record, Versioned};
use crate::release::keys::{self, Scope};
use crate::state::{ConfigEntry, Image, Partition, Topic};
use crate::wire::{NodeId, Uuid};
use crate::words;

const UNLIMITED: &str = "-1";
/// Topic keys that say how much is kept. The greater value is carried forward.
const LIMITS: [&str; 2] = ["retention.ms", "retention.bytes"];
/// Topic keys that shaped what is on the disks now. The later value is carried forward.
const POLICIES: [&str; 6] = [
    "cleanup.policy",
    "min.compaction.lag.ms",
    "max.compaction.lag.ms",
    "delete.retention.ms",
    "remote.storage.enable",
    UNCLEAN_ELECTIONS,
];

/// The records that take `base` to the lost state, as far as messages depend on it.
pub fn carry_forward(base: &Image, lost: &LostRecords, disks: &Disks, report: &mut Report) -> Vec<Versioned<'static>> {
    let mut carrier = Carrier { base, later: lost.image(), records: Vec::new(), carried: Carried::default() };
    let brokers = [base, lost.image()].into_iter().flat_map(|image| image.configs.get(&BROKER_CONFIG));
    for broker in brokers.flat_map(|by_name| by_name.keys()).collect::<BTreeSet<_>>() {
        carrier.settings(BROKER_CONFIG, broker);
    }
    for topic in lost.image().topics.iter() {
        let is_deleted = lost.deleted.contains(&topic.id);
        if base.topics.get(topic.id).is_some() {
            carrier.settings(TOPIC_CONFIG, &topic.name);
            carrier.partitions(topic);
            if is_deleted {
                carrier.carried.undeleted.push(topic.name.to_string());
            }
        } else if !is_deleted && topic.partition_count() > 0 {
            carrier.new_topic(topic);
        }
    }
    carrier.producer_ids(lost.next_producer_id);
    carrier.carried.describe(disks, report);

    records::versioned(carrier.registrations().into_iter().chain(carrier.records), base)
}

struct Carrier<'a> {
    base: &'a Image,
    later: &'a Image,
    records: Vec<Record<'static>>,
    carried: Carried,
}

impl Carrier<'_> {
    /// Without it, its brokers would set its folders aside or delete them.
    fn new_topic(&mut self, topic: &Topic) {
        let name = &*topic.name;
        if let Some(former) = self.base.topics.named(name) {
            self.records.push(records::removal(former.id));
        }
        self.records.push(records::topic(name, topic.id));
        for (key, value) in self.later.settings(TOPIC_CONFIG, name).into_iter().flatten() {
            let config = config(TOPIC_CONFIG, name, key, Some(value));
            if value_fault(self.base, &config).is_none() {
                self.records.push(Record::Config(config));
            }
        }
        for partition in self.later.topics.partitions_of(topic) {
            self.records.push(Record::Partition(self.record_of(partition)));
        }
        self.carried.topics.push(name.to_owned());
    }

    fn partitions(&mut self, topic: &Topic) {
        let topics = &self.base.topics;
        for later in self.later.topics.partitions_of(topic) {
            let before = topics.get(topic.id).and_then(|known| topics.partition(known, later.index()));
            if before.is_some_and(|before| before.to_record(true) == later.to_record(true)) {
                continue;
            }
            let mut record = self.record_of(later);
            if let Some(before) = before {
                record.leader_epoch = record.leader_epoch.max(before.leader_epoch());
                // A broker takes up a partition only if this epoch changes.
                record.partition_epoch = record.partition_epoch.max(before.partition_epoch() + 1);
            }
            self.records.push(Record::Partition(record));
            self.carried.partitions.push(later.to_string());
        }
    }

    fn record_of(&self, later: Partition<'_>) -> metadata::Partition<'static> {
        let name = later.topic_name();
        let mut isr = later.isr().to_vec();
        // The lists hold only under the minimum for which they were made. While the ISR is empty, nothing is written.
        let keeps_elr = self.base.has_elr() && (isr.is_empty() || self.base.min_isr(name) == self.later.min_isr(name));
        let mut record = later.to_record(keeps_elr);
        if isr.is_empty() && !keeps_elr {
            let eligible = later.eligible_leader_replicas();
            isr = if eligible.is_empty() { later.last_known_elr() } else { eligible }.to_vec();
        }
        // Where records are missing, the ISR can be newer than the replicas or the leader.
        let joined: Vec<NodeId> = isr.iter().copied().filter(|id| !later.replicas().contains(id)).collect();
        record.replicas = [later.replicas(), &joined].concat()[..].into();
        record.directories = later.directories().chain(joined.iter().map(|_| Uuid::UNASSIGNED_DIRECTORY)).collect();
        if !later.is_offline() && !isr.contains(&later.leader()) {
            record.leader = isr.first().copied().unwrap_or(NO_LEADER);
        }
        record.isr = isr[..].into();
        record
    }

    /// Of a topic or a broker that both states have.
    fn settings(&mut self, resource_type: i8, resource: &str) {
        for topic_key in LIMITS.into_iter().chain(POLICIES) {
            let Some(definition) = keys::history(Scope::Topic, topic_key).last() else { continue };
            let key = if resource_type == TOPIC_CONFIG { Some(topic_key) } else { definition.synonyms().next() };
            let Some(key) = key else { continue };
            let [old, new] = [self.base, self.later].map(|image| image.config(resource_type, resource, key));
            if old == new || value_fault(self.base, &config(resource_type, resource, key, new)).is_some() {
                continue;
            }
            let value = match topic_key {
                UNCLEAN_ELECTIONS if new.is_some_and(is_true) => continue,
                _ if POLICIES.contains(&topic_key) => new,
                _ => Some(more_generous(old, new, definition.default)),
            };
            if value == old {
                continue;
            }
            self.records.push(Record::Config(config(resource_type, resource, key, value)));
            let entry = ConfigEntry { resource_type, resource_name: resource, name: key, value: "" };
            let setting = format!("{key} of {}", entry.resource());
            if value == new {
                self.carried.settings.push(setting);
            } else {
                self.carried.held.push(setting);
                if resource_type == TOPIC_CONFIG {
                    self.carried.held_topics.insert(resource.to_owned());
                }
            }
        }
    }

    /// Kafka acknowledges the writes of a producer whose id was used before, and drops them as duplicates.
    fn producer_ids(&mut self, next_producer_id: i64) {
        if next_producer_id > records::next_producer_id(self.base) {
            self.records.push(records::producer_ids(next_producer_id));
            self.carried.next_producer_id = Some(next_producer_id);
        }
    }

    /// A controller replaces a dead leader only if it takes that broker to be active. And it tells a clean stop, after
    /// which a replica stays eligible, by the broker's epoch.
    fn registrations(&self) -> Vec<Record<'static>> {
        let mut replicas = BTreeSet::new();
        for record in &self.records {
            if let Record::Partition(partition) = record {
                replicas.extend(partition.replicas.iter());
            }
        }
        let registration = |image: &Image, id| image.brokers.get(id).map(|broker| broker.registration.clone());
        let changed = replicas.iter().filter(|id| registration(self.base, id) != registration(self.later, id));
        changed.filter_map(|id| registration(self.later, id)).map(Record::RegisterBroker).collect()
    }
}

/// The limit that deletes less. Where one is not stored, the brokers' own files decide it, and only no limit is safe.
fn more_generous<'a>(old: Option<&'a str>, new: Option<&'a str>, default: Option<&str>) -> &'a str {
    // As an unsigned number, -1 is the greatest.
    let amount = |limit: &str| limit.trim().parse::<i64>().map_or(0, i64::cast_unsigned);
    match (old, new) {
        (Some(old), Some(new)) if amount(old) >= amount(new) => old,
        (Some(_), Some(new)) => new,
        (None, Some(new)) if amount(new) >= default.map_or(u64::MAX, amount) => new,
        _ => UNLIMITED,
    }
}

/// What was carried, by name.
#[derive(Default)]
struct Carried {
    partitions: Vec<String>,
    topics: Vec<String>,
    settings: Vec<String>,
    held: Vec<String>,
    held_topics: BTreeSet<String>,
    undeleted: Vec<String>,
    next_producer_id: Option<i64>,
}

impl Carried {
    fn describe(&self, disks: &Disks, report: &mut Report) {
        for (what, names) in [
            ("these partitions keep their latest replicas, ISR, leader and epochs", &self.partitions),
            ("these new topics stay, with their partitions and settings", &self.topics),
            ("these settings keep their latest values, since messages depend on them", &self.settings),
            ("these limits become -1, since it is unknown which of their values keeps more", &self.held),
        ] {
            if !names.is_empty() {
                report.changes.push(format!("{what}: {}", words::some_of(names, NAMED)));
            }
        }
        if let Some(next) = self.next_producer_id {
            report.changes.push(format!("the next producer id stays at {}", words::thousands(next)));
        }
        if !self.held.is_empty() {
            report.held_topics.extend(self.held_topics.iter().cloned());
            report.last_steps.push(format!(
                "Set {} again with kafka-configs.sh. Until then nothing is deleted there, and the disks fill.",
                words::some_of(&self.held, NAMED)
            ));
        }
        if !self.undeleted.is_empty() {
            let names = words::some_of(&self.undeleted, NAMED);
            report.changes.push(format!("the deletion of these topics is not carried forward: {names}"));
            // With the disks, levelling says this for each broker that needs it.
            if disks.is_empty() {
                report.next_steps.push(format!(
                    "On each broker, before it starts, put back the -delete folders of {names}: `kraftlog recover folders \
                     server.properties --metadata COPY --apply`, where COPY is a copy of an edited voter. Without them, \
                     these topics are empty."
                ));
            }
        }
    }
}
