//! How two images that should be one state differ.

use std::collections::{BTreeMap, BTreeSet};

use super::Severity;
use super::sample::Sample;
use crate::record::MetadataVersion;
use crate::record::version::{KRAFT_VERSION, METADATA_VERSION};
use crate::state::{Entity, Image, Kind, Partition};
use crate::words;

/// What `found` has, against what it should have.
#[derive(Debug, Default)]
pub struct Difference {
    lacking: Sample,
    extra: Sample,
    changed: Sample,
    is_beyond_configs: bool,
}

impl Difference {
    /// `None` if they are the same state.
    pub fn between(wanted: &Image, found: &Image) -> Option<Self> {
        let mut difference = Self::default();
        difference.compare_topics(wanted, found);
        for kind in Kind::ALL {
            // Snapshots do not say who leads, and 4.x drops the migration state.
            if !matches!(kind, Kind::Topics | Kind::Partitions | Kind::Quorum | Kind::Migration) {
                difference.compare_kind(kind, wanted, found);
            }
        }
        if voters(wanted) != voters(found) {
            difference.add(Kind::Quorum, |it| &mut it.changed, || "the voters".into());
        }
        (difference.lacking.count + difference.extra.count + difference.changed.count > 0).then_some(difference)
    }

    /// Newer releases drop configs that they do not know, so those alone prove no fault.
    pub fn severity(&self) -> Severity {
        if self.is_beyond_configs { Severity::Error } else { Severity::Warning }
    }

    /// Such as `lacks topic orders; differs in broker 11 (fenced)`. It names no value, since that could be a secret.
    pub fn describe(&self) -> String {
        let parts = [("lacks", &self.lacking), ("adds", &self.extra), ("differs in", &self.changed)];
        let parts = parts.iter().filter(|(_, names)| names.count > 0);
        words::join(parts.map(|(verb, names)| format!("{verb} {names}")), "; ")
    }

    fn add(&mut self, kind: Kind, list: fn(&mut Self) -> &mut Sample, name: impl FnOnce() -> String) {
        self.is_beyond_configs |= kind != Kind::Configs;
        list(self).add(name);
    }

    fn compare(&mut self, wanted: Option<Entity<'_>>, found: Option<Entity<'_>>) {
        match (wanted, found) {
            (Some(wanted), Some(found)) => {
                let unlike = found.fields().unlike(&wanted.fields());
                if !unlike.0.is_empty() {
                    let keys = || words::join(unlike.0.iter().map(|(key, _)| key), ", ");
                    self.add(found.kind(), |it| &mut it.changed, || format!("{} ({})", name(found), keys()));
                }
            }
            (Some(wanted), None) => self.add(wanted.kind(), |it| &mut it.lacking, || name(wanted)),
            (None, Some(found)) => self.add(found.kind(), |it| &mut it.extra, || name(found)),
            (None, None) => {}
        }
    }

    fn compare_kind(&mut self, kind: Kind, wanted: &Image, found: &Image) {
        let stated = |image| Image::entities(image, kind).filter(|entity| !is_implied(entity));
        let mut unmatched: BTreeMap<String, Entity<'_>> = stated(found).map(|it| (it.label(), it)).collect();
        for entity in stated(wanted) {
            self.compare(Some(entity), unmatched.remove(&entity.label()));
        }
        unmatched.into_values().for_each(|entity| self.compare(None, Some(entity)));
    }

    /// There can be millions of partitions, so these are compared in place.
    fn compare_topics(&mut self, wanted: &Image, found: &Image) {
        let has_elr = wanted.has_elr();
        for topic in wanted.topics.iter() {
            let other = found.topics.named(&topic.name);
            self.compare(Some(Entity::Topic(topic)), other.map(Entity::Topic));
            let Some(other) = other.filter(|other| other.id == topic.id) else { continue };
            for partition in wanted.topics.partitions_of(topic) {
                let twin = found.topics.partition(other, partition.index());
                if !twin.is_some_and(|twin| is_same(&partition, &twin, has_elr)) {
                    self.compare(Some(Entity::Partition(partition)), twin.map(Entity::Partition));
                }
            }
        }
        let extra = found.topics.iter().filter(|topic| wanted.topics.named(&topic.name).is_none());
        extra.for_each(|topic| self.compare(None, Some(Entity::Topic(topic))));
    }
}

fn name(entity: Entity<'_>) -> String {
    match entity.kind() {
        Kind::ProducerIds => "the next producer id".into(),
        kind => format!("{} {}", kind.singular(), entity.label()),
    }
}

/// Some releases write these into a snapshot though no record set them.
fn is_implied(entity: &Entity<'_>) -> bool {
    match *entity {
        Entity::Feature { name: METADATA_VERSION, level } => level == MetadataVersion::IMPLIED.0,
        Entity::Feature { name: KRAFT_VERSION, level } => level == 0,
        Entity::ProducerIds(block) => block.next_producer_id <= 0,
        _ => false,
    }
}

fn is_same(a: &Partition<'_>, b: &Partition<'_>, has_elr: bool) -> bool {
    let numbers = |it: &Partition<'_>| (it.leader(), it.leader_epoch(), it.partition_epoch(), it.is_recovering());
    numbers(a) == numbers(b)
        && (a.replicas(), a.isr()) == (b.replicas(), b.isr())
        && (a.adding_replicas(), a.removing_replicas()) == (b.adding_replicas(), b.removing_replicas())
        && a.directories().eq(b.directories())
        && (!has_elr
            || (a.eligible_leader_replicas(), a.last_known_elr()) == (b.eligible_leader_replicas(), b.last_known_elr()))
}

fn voters(image: &Image) -> BTreeSet<impl Ord> {
    let voters = image.quorum.voters.iter().flatten();
    voters
        .map(|voter| {
            let endpoints: BTreeSet<_> = voter.endpoints.iter().map(|at| (&at.name, &at.host, at.port)).collect();
            (voter.voter_id, voter.voter_directory_id, endpoints)
        })
        .collect()
}
