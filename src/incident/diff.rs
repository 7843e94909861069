//! What differs between two states.

use std::collections::BTreeMap;

use crate::row::Row;
use crate::state::{Change, Entity, Image, Kind, Topic};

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

impl<'a> Sides<'a> {
    /// Visits the differences by kind, then by name or id, until `visit` fails.
    pub fn compare<E>(&self, visit: &mut dyn FnMut(Difference<'a>) -> Result<(), E>) -> Result<(), E> {
        let topics = self.topics();
        for kind in Kind::ALL {
            match kind {
                Kind::Topics => {
                    topics.iter().try_for_each(|pair| self.judge(pair.map(|it| it.map(Entity::Topic)), visit))?
                }
                Kind::Partitions => topics.iter().try_for_each(|pair| self.compare_partitions(*pair, visit))?,
                _ => {
                    let [old, new] = [self.from, self.to].map(|image| image.entities(kind));
                    paired(old, new, |entity| self.identity(entity)).try_for_each(|pair| self.judge(pair, visit))?
                }
            }
        }
        Ok(())
    }

    /// A topic that was recreated is two, the removed one first.
    fn topics(&self) -> Vec<[Option<&'a Topic>; 2]> {
        let by_name = paired(self.from.topics.iter(), self.to.topics.iter(), |topic| topic.name.clone());
        let split = by_name.flat_map(|pair| match pair {
            [Some(old), Some(new)] if self.is_one_cluster && old.id != new.id => {
                vec![[Some(old), None], [None, Some(new)]]
            }
            pair => vec![pair],
        });
        split.collect()
    }

    fn compare_partitions<E>(
        &self,
        [old, new]: [Option<&'a Topic>; 2],
        visit: &mut dyn FnMut(Difference<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let of = |image: &'a Image, topic: Option<&'a Topic>| {
            topic.into_iter().flat_map(|it| image.topics.partitions_of(it))
        };
        paired(of(self.from, old), of(self.to, new), |partition| partition.index())
            .try_for_each(|pair| self.judge(pair.map(|it| it.map(Entity::Partition)), visit))
    }

    /// Sorts as `show` does: numbers by value.
    fn identity(&self, entity: &Entity<'_>) -> (i32, String) {
        match entity {
            Entity::Broker(broker) => (broker.id().0, String::new()),
            Entity::Controller(controller) => (controller.registration.controller_id.0, String::new()),
            Entity::Acl(_) if !self.is_one_cluster => (0, format!("{:?}", &entity.fields().0[1..])),
            // A label joins names that may themselves hold its separators.
            Entity::Config(it) => (it.resource_type.into(), format!("{:?}", (it.resource_name, it.name))),
            Entity::Quota(it) => (0, format!("{:?}", (it.entity, it.key))),
            _ => (0, entity.label()),
        }
    }

    fn judge<E>(
        &self,
        [old, new]: [Option<Entity<'a>>; 2],
        visit: &mut dyn FnMut(Difference<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(change) = Change::between(old, new) else { return Ok(()) };
        let mut changed = Row::default();
        if let Change::Updated { before, after } = change {
            changed = before.fields().unlike(&after.fields());
            changed.0.retain(|(key, _)| self.is_comparable(change.kind(), key));
            if changed.0.is_empty() {
                return Ok(());
            }
        } else if matches!(change.latest(), Entity::Migration(0)) || self.is_quorum_unknown(change.kind()) {
            // Whether a state says that it is not migrating depends on the release that wrote its snapshot.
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

fn paired<T: Copy, K: Ord>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> impl Iterator<Item = [Option<T>; 2]> {
    let mut pairs: BTreeMap<K, [Option<T>; 2]> = BTreeMap::new();
    for (side, item) in old.map(|item| (0, item)).chain(new.map(|item| (1, item))) {
        pairs.entry(key(&item)).or_default()[side] = Some(item);
    }
    pairs.into_values()
}

impl<'a> Difference<'a> {
    pub fn name(&self) -> &'static str {
        match self.change {
            Change::Added(_) => "added",
            Change::Updated { .. } => "changed",
            Change::Removed(_) => "removed",
        }
    }

    /// Whether it is a partition that went through changes and ended as it began, bar its epochs and its ISR's order.
    pub fn is_round_trip(&self) -> bool {
        let Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) } = self.change else {
            return false;
        };
        let is_same_isr =
            before.isr().len() == after.isr().len() && before.isr().iter().all(|it| after.isr().contains(it));
        self.changed
            .0
            .iter()
            .all(|(key, _)| matches!(*key, "leaderEpoch" | "partitionEpoch") || *key == "isr" && is_same_isr)
    }
}
