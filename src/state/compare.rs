//! What differs between two states. `diff`, the snapshot audit and the edits all use this one comparison.

use std::collections::BTreeMap;

use super::entity::Key;
use super::lists::ListId;
use super::{Change, Entity, Image, Kind, Partition, Topic};
use crate::record::version::{KRAFT_VERSION, METADATA_VERSION};
use crate::record::{MetadataVersion, codes};
use crate::row::Row;

/// What a cluster draws at random or counts up, and so never shares with another.
const LOCAL_KEYS: &[&str] =
    &["topicId", "id", "brokerEpoch", "incarnationId", "logDirs", "directories", "leaderEpoch", "partitionEpoch"];
/// With ELR off, a replay keeps the lists as they were and a snapshot drops them.
const ELR_KEYS: &[&str] = &["eligibleLeaderReplicas", "lastKnownElr"];
const ELECTION_KEYS: &[&str] = &["leaderId", "leaderEpoch", "grantingVoters"];

#[derive(Clone, Copy)]
pub struct Sides<'a> {
    pub from: &'a Image,
    pub to: &'a Image,
    /// Between two clusters, topics are matched by name and ACLs by what they say, and ids and epochs are ignored.
    pub is_one_cluster: bool,
}

pub struct Difference<'a> {
    pub change: Change<'a>,
    /// The state that holds [`Change::latest`].
    pub image: &'a Image,
    /// For an update, the old values of what differs.
    pub changed: Row<'a>,
}

type Visit<'v, 'a, E> = dyn FnMut(Difference<'a>) -> Result<(), E> + 'v;

impl<'a> Sides<'a> {
    /// Visits the differences by kind, then by name or id, until `visit` fails.
    pub fn compare<E>(&self, visit: &mut Visit<'_, 'a, E>) -> Result<(), E> {
        let topics = self.topics();
        for kind in Kind::ALL {
            match kind {
                Kind::Topics => {
                    topics.iter().try_for_each(|pair| self.judge(pair.map(|it| it.map(Entity::Topic)), visit))?
                }
                Kind::Partitions => topics.iter().try_for_each(|pair| self.compare_partitions(*pair, visit))?,
                // There can be one for each topic, and most comparisons find no difference.
                Kind::Configs if self.from.configs == self.to.configs => {}
                _ => {
                    let [old, new] = [self.from, self.to].map(|image| image.entities(kind));
                    paired(old, new, |entity| self.key(*entity)).try_for_each(|pair| self.judge(pair, visit))?
                }
            }
        }
        Ok(())
    }

    /// A topic that was recreated is two, the removed one first.
    fn topics(&self) -> Vec<[Option<&'a Topic>; 2]> {
        let mut topics = Vec::new();
        for pair in paired(self.from.topics.iter(), self.to.topics.iter(), |topic| &*topic.name) {
            match pair {
                [Some(old), Some(new)] if self.is_one_cluster && old.id != new.id => {
                    topics.extend([[Some(old), None], [None, Some(new)]]);
                }
                // One side does not keep the topic's partitions, and there is nothing else to it.
                [Some(old), Some(new)] if old.is_tracked != new.is_tracked => {}
                pair => topics.push(pair),
            }
        }
        topics
    }

    /// There can be millions of partitions, so those that are plainly the same are passed over in place.
    fn compare_partitions<E>(&self, [old, new]: [Option<&'a Topic>; 2], visit: &mut Visit<'_, 'a, E>) -> Result<(), E> {
        let has_elr = self.to.has_elr();
        let (mut pairs, mut in_both) = (BTreeMap::new(), 0);
        for before in old.into_iter().flat_map(|topic| self.from.topics.partitions_of(topic)) {
            let after = new.and_then(|topic| self.to.topics.partition(topic, before.index()));
            in_both += usize::from(after.is_some());
            if !after.is_some_and(|after| is_same(&before, &after, has_elr)) {
                pairs.insert(before.index(), [Some(before), after]);
            }
        }
        let grown = new.filter(|topic| topic.partition_count() > in_both);
        for after in grown.into_iter().flat_map(|topic| self.to.topics.partitions_of(topic)) {
            if old.and_then(|topic| self.from.topics.partition(topic, after.index())).is_none() {
                pairs.insert(after.index(), [None, Some(after)]);
            }
        }
        pairs.into_values().try_for_each(|pair| self.judge(pair.map(|it| it.map(Entity::Partition)), visit))
    }

    fn key(&self, entity: Entity<'a>) -> Key<'a> {
        if self.is_one_cluster { entity.key() } else { key_without_id(entity) }
    }

    fn judge<E>(&self, [old, new]: [Option<Entity<'a>>; 2], visit: &mut Visit<'_, 'a, E>) -> Result<(), E> {
        let Some(change) = Change::between(old, new) else { return Ok(()) };
        if [old, new].iter().flatten().all(is_implied) {
            return Ok(());
        }
        let mut changed = Row::default();
        if let Change::Updated { before, after } = change {
            changed = before.fields().unlike(&after.fields());
            changed.0.retain(|(key, _)| self.is_comparable(change.kind(), key));
            if changed.0.is_empty() {
                return Ok(());
            }
        } else if self.is_quorum_unknown(change.kind()) {
            return Ok(());
        }
        visit(Difference { change, image: if new.is_some() { self.to } else { self.from }, changed })
    }

    fn is_comparable(&self, kind: Kind, key: &str) -> bool {
        let has_voters = |image: &Image| !image.quorum.voter_ids().is_empty();
        let is_unknown = self.is_quorum_unknown(kind)
            && (ELECTION_KEYS.contains(&key) || key == "voters" && !(has_voters(self.from) && has_voters(self.to)));
        let is_unused = ELR_KEYS.contains(&key) && !self.to.has_elr();
        !is_unknown && !is_unused && (self.is_one_cluster || !LOCAL_KEYS.contains(&key))
    }

    /// A snapshot does not say who leads, nor who votes in a static quorum.
    fn is_quorum_unknown(&self, kind: Kind) -> bool {
        let lacks_leader = |image: &&Image| image.quorum.leadership.is_none() && image.restored_from.is_some();
        kind == Kind::Quorum && [self.from, self.to].iter().any(lacks_leader)
    }
}

fn key_without_id(entity: Entity<'_>) -> Key<'_> {
    let Entity::Acl(acl) = entity else { return entity.key() };
    Key::Acl(vec![
        codes::ACL_PERMISSION.name(acl.permission_type).into(),
        acl.principal.to_string(),
        codes::ACL_OPERATION.name(acl.operation).into(),
        codes::ACL_RESOURCE.name(acl.resource_type).into(),
        acl.resource_name.to_string(),
        codes::ACL_PATTERN.name(acl.pattern_type).into(),
        acl.host.to_string(),
    ])
}

fn paired<T: Copy, K: Ord>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = [Option<T>; 2]> {
    let mut all: Vec<(K, usize, T)> = old.map(|item| (key(&item), 0, item)).collect();
    all.extend(new.map(|item| (key(&item), 1, item)));
    // Each side is usually in order already, and then this only merges them.
    all.sort_by(|a, b| a.0.cmp(&b.0));
    let pair = |alike: &[(K, usize, T)]| {
        let mut pair = [None; 2];
        alike.iter().for_each(|(_, side, item)| pair[*side] = Some(*item));
        pair
    };
    all.chunk_by(|a, b| a.0 == b.0).map(pair).collect::<Vec<_>>().into_iter()
}

/// Whether it says no more than its absence. Some releases write these into a snapshot though no record set them.
fn is_implied(entity: &Entity<'_>) -> bool {
    match *entity {
        Entity::Feature { name: METADATA_VERSION, level } => level == MetadataVersion::IMPLIED.0,
        Entity::Feature { name: KRAFT_VERSION, level } => level == 0,
        Entity::ProducerIds(block) => block.next_producer_id <= 0,
        Entity::Migration(state) => state == 0,
        _ => false,
    }
}

fn is_same(a: &Partition<'_>, b: &Partition<'_>, has_elr: bool) -> bool {
    let numbers = |it: &Partition<'_>| (it.leader(), it.leader_epoch(), it.partition_epoch(), it.is_recovering());
    let (old, new) = (a.state, b.state);
    let is_same_list = |old: ListId, new: ListId| {
        (old, new) == (ListId::EMPTY, ListId::EMPTY) || a.lists.brokers(old) == b.lists.brokers(new)
    };
    numbers(a) == numbers(b)
        && is_same_list(old.replicas, new.replicas)
        && is_same_list(old.isr, new.isr)
        && is_same_list(old.adding, new.adding)
        && is_same_list(old.removing, new.removing)
        && a.has_directories_of(b)
        && (!has_elr || is_same_list(old.eligible, new.eligible) && is_same_list(old.last_known, new.last_known))
}

impl<'a> Difference<'a> {
    pub fn name(&self) -> &'static str {
        match self.change {
            Change::Added(_) => "added",
            Change::Updated { .. } => "changed",
            Change::Removed(_) => "removed",
        }
    }

    /// What it is about. A difference between two other states has the same subject if it is about the same name.
    pub fn subject(&self) -> (Kind, Key<'a>) {
        (self.change.kind(), key_without_id(self.change.latest()))
    }

    /// The keys of the fields that differ.
    pub fn fields(&self) -> impl Iterator<Item = &'static str> {
        self.changed.0.iter().map(|(key, _)| *key)
    }

    /// Whether it is a partition that went through changes and ended as it began, bar its epochs and its ISR's order.
    pub fn is_round_trip(&self) -> bool {
        let Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) } = self.change else {
            return false;
        };
        let is_same_isr =
            before.isr().len() == after.isr().len() && before.isr().iter().all(|it| after.isr().contains(it));
        self.fields().all(|key| matches!(key, "leaderEpoch" | "partitionEpoch") || key == "isr" && is_same_isr)
    }
}
