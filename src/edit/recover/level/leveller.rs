//! Goes through the topics, and makes the records that bring each one level.

use super::basis::{Basis, Knowledge};
use super::disks::Disks;
use super::internal::Internal;
use super::outcome::{Outcome, Unused};
use super::partition::{Cluster, Placement, replica_count};
use super::past::Past;
use super::topics::{Evidence, OnDisk};
use crate::config::ServerConfig;
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::recover::records;
use crate::edit::risk::{Reason, Risk};
use crate::query::replicas::{self, ReplicaSet};
use crate::record::codes::TOPIC_CONFIG;
use crate::record::{Record, Versioned, metadata};
use crate::state::{Image, Topic};
use crate::wire::Uuid;

/// Added to the highest producer id on any disk. A producer that has not written yet holds an id that no disk shows.
const PRODUCER_ID_MARGIN: i64 = 1_000_000_000;
/// Added instead where a broker was not seen. It clears the margins of earlier recoveries too.
const WIDE_PRODUCER_ID_MARGIN: i64 = 1_000_000_000_000;
/// More partitions without a folder than this come from a folder's wrong name, and not from a lost disk.
const MOST_MISSING_PARTITIONS: usize = 100_000;

/// A deleted topic that is to be brought back.
#[derive(Debug, Clone, Copy)]
pub struct Revival<'a> {
    pub name: &'a str,
    pub id: Uuid,
    /// A state that has the topic. Without one, its folders are all that is known of it.
    pub former: Option<&'a Image>,
}

/// The data records that bring the state level with the disks. Without disks they leave wide margins.
pub fn level(basis: &Basis<'_>, disks: &Disks, report: &mut Report) -> Result<Vec<Versioned<'static>>> {
    level_and_revive(basis, disks, None, report)
}

/// The same, and those that bring a topic back. Its caller repairs the folders of the brokers that were given in place.
pub fn revive(
    basis: &Basis<'_>,
    disks: &Disks,
    revival: Revival<'_>,
    report: &mut Report,
) -> Result<Vec<Versioned<'static>>> {
    level_and_revive(basis, disks, Some(revival), report)
}

fn level_and_revive(
    basis: &Basis<'_>,
    disks: &Disks,
    revival: Option<Revival<'_>>,
    report: &mut Report,
) -> Result<Vec<Versioned<'static>>> {
    let image = basis.image;
    if let Some(vendor) = image.vendor() {
        report.at_risk.push(Risk::anywhere(Reason::NoDisks));
        report.warnings.push(format!(
            "this is a log of {vendor}, whose records kraftlog cannot write in full, so it is not brought level with the \
             brokers' disks. If it is older than they are, Kafka may drop messages. Copy the disks before a broker starts"
        ));
        return Ok(Vec::new());
    }
    let sets = replicas::compare(&disks.inventory, Some(image));
    let mut on_disk = OnDisk::by_name(&sets);
    if let Some(revival) = revival {
        on_disk.remove(revival.name);
    }
    let past = if disks.is_empty() { Past::default() } else { Past::of(basis.log)? };
    let evidence = Evidence { image, past: &past, may_miss_deletions: basis.knowledge == Knowledge::Less };
    // If no record is missing, a topic that the state lacks was deleted, unless the log would have to show that.
    let may_be_newer = |topic: &&OnDisk<'_>| {
        basis.knowledge != Knowledge::Everything || past.is_complete || image.topics.get(topic.id).is_some()
    };
    let is_behind = on_disk.values().flatten().filter(may_be_newer).any(|topic| evidence.is_ahead(topic));
    let knowledge = if is_behind { Knowledge::Less } else { basis.knowledge };

    let mut leveller = Leveller::new(image, disks, knowledge, basis.config);
    for known in image.topics.iter() {
        let namesakes = on_disk.get(&*known.name).map_or(&[][..], Vec::as_slice);
        leveller.level_name(&known.name, Some(known), namesakes, &evidence)?;
    }
    for (name, namesakes) in on_disk.iter().filter(|(name, _)| image.topics.named(name).is_none()) {
        leveller.level_name(name, None, namesakes, &evidence)?;
    }
    if let Some(revival) = revival {
        leveller.revive(revival)?;
    }
    leveller.raise_producer_ids();

    let Leveller { cluster, outcome, .. } = &mut leveller;
    outcome.note_unreadable(&sets);
    outcome.describe(cluster, report);
    outcome.describe_repairs(|broker| revival.is_none() || !disks.is_in_place(broker), report);
    Ok(records::versioned(leveller.records, image))
}

pub(super) struct Leveller<'a> {
    pub cluster: Cluster<'a>,
    /// A controller's.
    pub config: Option<&'a ServerConfig>,
    pub records: Vec<Record<'static>>,
    pub outcome: Outcome,
    /// How many partitions have been given their replicas anew.
    turn: usize,
}

impl<'a> Leveller<'a> {
    fn new(image: &'a Image, disks: &'a Disks, knowledge: Knowledge, config: Option<&'a ServerConfig>) -> Self {
        let cluster = Cluster { image, disks, knowledge, unseen: disks.unseen(image) };
        Self { cluster, config, records: Vec::new(), outcome: Outcome::default(), turn: 0 }
    }

    fn level_name(
        &mut self,
        name: &str,
        known: Option<&Topic>,
        namesakes: &[OnDisk<'_>],
        evidence: &Evidence<'_>,
    ) -> Result {
        let image = self.cluster.image;
        let own_folders = known.and_then(|known| namesakes.iter().find(|topic| topic.id == known.id));
        let mut chosen = known.map(|known| known.id);
        if self.cluster.knowledge == Knowledge::Less {
            // A move to a broker that was not seen also leaves only `-delete` folders.
            let is_deleted = own_folders.is_some() && self.cluster.unseen.is_empty();
            match evidence.newest(namesakes) {
                Some(newest) => chosen = Some(newest.id),
                None if is_deleted => chosen = None,
                None => {}
            }
        }
        for unused in namesakes.iter().filter(|topic| Some(topic.id) != chosen && topic.holds_messages()) {
            let is_replaced = chosen.is_some();
            self.outcome.unused.push(Unused { name: name.to_owned(), id: unused.id, is_replaced });
        }
        match known {
            Some(known) if Some(known.id) == chosen => {
                self.level_partitions(name, known.id, Some((image, known)), own_folders)?;
                self.hold_known(name, own_folders);
                return Ok(());
            }
            Some(known) => {
                self.records.push(records::removal(known.id));
                self.outcome.removed.push((name.to_owned(), chosen.is_some()));
            }
            None => {}
        }
        let Some(topic) = namesakes.iter().find(|topic| Some(topic.id) == chosen) else { return Ok(()) };
        if let Some(other) = image.topics.get(topic.id).map(|it| &*it.name).or(self.outcome.name_of(topic.id)) {
            return refuse(
                format!("the folders of {name} have the topic id of {other}, {}", topic.id),
                "one of them is a renamed copy; move it out of the broker's log directory",
            );
        }
        self.records.push(records::topic(name, topic.id));
        self.build(name, topic)
    }

    fn revive(&mut self, Revival { name, id, former }: Revival<'_>) -> Result {
        let disks = self.cluster.disks;
        let sets = replicas::compare_where(&disks.inventory, former, |_, topic_id, _| topic_id == Some(id));
        let by_name = OnDisk::by_name(&sets);
        let on_disk = by_name.get(name).and_then(|namesakes| namesakes.first());
        // Its former state says nothing of what has happened to the brokers since.
        let knowledge = std::mem::replace(&mut self.cluster.knowledge, Knowledge::Less);
        self.records.push(records::topic(name, id));
        match (former.and_then(|image| Some((image, image.topics.get(id)?))), on_disk) {
            (Some((image, known)), _) => {
                for (key, value) in image.settings(TOPIC_CONFIG, name).into_iter().flatten() {
                    self.set(name, key, value);
                }
                self.level_partitions(name, id, Some((image, known)), on_disk)?;
            }
            (None, Some(topic)) => self.build(name, topic)?,
            (None, None) => {
                return refuse(format!("no folder of {name} has the id {id}"), "`kraftlog replicas` lists them");
            }
        }
        self.cluster.knowledge = knowledge;
        Ok(())
    }

    /// Gives a topic that only the disks know its settings and its partitions.
    fn build(&mut self, name: &str, topic: &OnDisk<'_>) -> Result {
        // The settings come first, so that no state has the partitions without them.
        match Internal::named(name) {
            Some(internal) => internal.settings.iter().for_each(|(key, value)| self.set(name, key, value)),
            None => self.hold_unknown(name, topic),
        }
        let count = self.level_partitions(name, topic.id, None, Some(topic))?;
        let counts = || topic.sets.values().map(|set| replica_count(set));
        let configured = Internal::named(name).and_then(|internal| internal.configured_replicas(self.cluster.disks));
        if counts().min() < counts().max().max(configured) {
            self.outcome.short_of_replicas.push(name.to_owned());
        }
        self.outcome.created.insert(topic.id, (name.to_owned(), count));
        Ok(())
    }

    /// Returns the partition count. `known` is the topic, in the state that has it.
    fn level_partitions(
        &mut self,
        name: &str,
        topic_id: Uuid,
        known: Option<(&Image, &Topic)>,
        on_disk: Option<&OnDisk<'_>>,
    ) -> Result<i32> {
        let known_count = known.map_or(0, |(image, topic)| {
            image.topics.partitions_of(topic).last().map_or(0, |last| last.index().saturating_add(1))
        });
        let count = known_count.max(self.count_on_disk(name, on_disk, known.is_some())?);
        if known.is_some() && count > known_count {
            self.outcome.grown.push((name.to_owned(), known_count, count));
        }
        let sets = on_disk.into_iter().flat_map(|topic| topic.sets.values());
        let most_replicas = sets.map(|set| replica_count(set)).max().unwrap_or(1);
        let mut has_stale_replica = false;
        for index in 0..count {
            let set = on_disk.and_then(|topic| topic.sets.get(&index).copied());
            let partition = known.and_then(|(image, topic)| image.topics.partition(topic, index));
            let placement = match &partition {
                Some(partition) => self.cluster.place_known(partition, set),
                // The metadata itself has a gap there.
                None if index < known_count && set.is_none() => continue,
                None => self.place_anew(set, most_replicas),
            };
            self.outcome.note_partition(name, index, partition.as_ref(), &placement, set, &self.cluster);
            has_stale_replica |= is_any_behind(&placement, set);
            if placement.is_level {
                continue;
            }
            let blank = || metadata::Partition { topic_id, partition_id: index, ..Default::default() };
            let before = partition.map_or_else(blank, |it| it.to_record(self.cluster.image.has_elr()));
            self.records.push(Record::Partition(self.cluster.record(before, &placement, set)?));
        }
        if has_stale_replica {
            self.forbid_unclean_election(name, known.map(|(image, _)| image));
        }
        Ok(count)
    }

    fn count_on_disk(&mut self, name: &str, on_disk: Option<&OnDisk<'_>>, is_known: bool) -> Result<i32> {
        let Some(topic) = on_disk else { return Ok(0) };
        let seen = topic.partition_count();
        if seen as usize - topic.sets.len() > MOST_MISSING_PARTITIONS {
            return refuse(
                format!("{name} has a folder for partition {}, but hardly any before it", seen - 1),
                "that folder's name is probably wrong; move it out of the broker's log directory",
            );
        }
        if is_known {
            return Ok(seen);
        }
        let Some(internal) = Internal::named(name) else { return Ok(seen) };
        let count = internal.partition_count(topic, self.cluster.disks);
        if internal.configured_count(self.cluster.disks) != Some(count) {
            self.outcome.doubted_counts.push((name.to_owned(), count, internal.count_key));
        }
        Ok(count)
    }

    fn place_anew(&mut self, set: Option<&ReplicaSet<'_>>, replica_count: usize) -> Placement {
        let turn = self.turn;
        self.turn += 1;
        let held = set.and_then(|set| self.cluster.place_new(set, turn));
        held.unwrap_or_else(|| self.cluster.place_missing(replica_count, turn))
    }

    /// Kafka acknowledges the writes of a producer whose id was used before, and drops them as duplicates.
    fn raise_producer_ids(&mut self) {
        let Cluster { image, disks, knowledge, unseen } = &self.cluster;
        let next = records::next_producer_id(image);
        let next_on_disk = disks.inventory.highest_producer_id().map_or(0, |id| id.saturating_add(1));
        // A broker gets its ids in a reply, so its own copy of the log need not show them.
        if *knowledge == Knowledge::Everything && next_on_disk <= next {
            return;
        }
        let margin = if unseen.is_empty() && !disks.is_empty() { PRODUCER_ID_MARGIN } else { WIDE_PRODUCER_ID_MARGIN };
        // A client may make up any id, and Kafka could hand out none after the very highest.
        let next_producer_id = next.max(next_on_disk.min(i64::MAX / 2)).saturating_add(margin);
        self.records.push(records::producer_ids(next_producer_id));
        self.outcome.producer_ids = Some((next, next_producer_id));
    }
}

/// Whether a replica may lack messages that the new leader has.
fn is_any_behind(placement: &Placement, set: Option<&ReplicaSet<'_>>) -> bool {
    let Some(leader) = placement.leader else { return false };
    let mut followers = placement.replicas.iter().filter(|id| **id != leader);
    match set {
        Some(set) if placement.unseen.is_empty() => {
            let has_messages = set.best().is_some_and(|best| best.folder.may_hold_messages());
            has_messages && followers.any(|id| set.lost_if_led_by(*id).is_some())
        }
        _ => followers.next().is_some(),
    }
}
