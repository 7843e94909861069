//! What differs between two states.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::history::{Load, Step};
use crate::log::Mark;
use crate::render::text::{self, cells};
use crate::render::{Cell, Column, Presentation, Table, Tone, changes, entities};
use crate::row::{Row, Value, row};
use crate::state::{Change, Entity, Image, Kind, Partition, Topic};
use crate::wire::{Epoch, NodeId, Offset, Timestamp};
use crate::words;

pub const COLUMNS: &[Column] =
    &[Column::text("CHANGE"), Column::text("KIND"), Column::text("WHAT"), Column::text("DETAIL")];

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
    changed: Row<'a>,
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
            Entity::Acl(acl) if !self.is_one_cluster => (0, entities::acl_in_words(acl)),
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

    pub fn row(&self) -> Row<'a> {
        let entity = self.change.latest();
        row! {
            "kind": entity.kind().singular(),
            "change": self.name(),
            "name": entity.label(),
            "fields": Value::list(self.changed.0.iter().map(|(key, _)| *key)),
            "before": self.change.before().map(|before| before.fields()),
            "after": self.change.after().map(|after| after.fields()),
        }
    }

    pub fn line(&self, look: &Presentation) -> Vec<Cell> {
        let entity = self.change.latest();
        let tone = match self.change {
            Change::Added(_) => Tone::Good,
            Change::Updated { .. } => Tone::Warning,
            Change::Removed(_) => Tone::Bad,
        };
        let subject = match entity {
            Entity::Quorum(_) | Entity::ProducerIds(_) | Entity::Migration(_) => String::new(),
            Entity::Config(config) => config.resource(),
            Entity::Quota(quota) => quota.subject(),
            _ => entity.label(),
        };
        cells![Cell::toned(self.name(), tone), entity.kind().singular(), subject, self.detail(look)]
    }

    fn detail(&self, look: &Presentation) -> String {
        let story = |change| {
            let at = Mark { offset: Offset::ZERO, base_offset: Offset::ZERO, epoch: Epoch(0), timestamp: Timestamp(0) };
            let step = Step { at, event: "", change, grown_from: None, image: self.image, load: &Load::default() };
            changes::story(&step, look)
        };
        match (self.change, self.change.latest()) {
            // Many records lie between the two states, so their lists cannot be read as one election or move.
            (Change::Added(_) | Change::Removed(_), Entity::Partition(it)) => {
                let [replicas, isr] = [it.replicas(), it.isr()].map(text::ids);
                format!("leader {}, replicas {replicas}, ISR {isr}", text::leader(it.leader()))
            }
            (Change::Added(entity) | Change::Removed(entity), _) => story(Change::Added(entity)),
            (change, Entity::Config(_) | Entity::Quota(_) | Entity::Feature { .. }) => story(change),
            (Change::Updated { before: Entity::Partition(before), .. }, Entity::Partition(after)) => {
                partition_detail(&before, &after, &self.changed)
            }
            (_, entity) => {
                let after = entity.fields();
                let told = self.changed.0.iter().filter_map(|(key, old)| {
                    let spelt = [old, after.get(key)?].map(|value| text::value(value, look));
                    let is_evident = spelt[0] != spelt[1] || matches!(old, Value::Secret(_));
                    Some(if is_evident {
                        format!("{key} {} → {}", spelt[0], spelt[1])
                    } else {
                        format!("{key} restated")
                    })
                });
                words::join(told, "; ")
            }
        }
    }
}

/// Without the epochs, which change with everything else.
fn partition_detail(before: &Partition<'_>, after: &Partition<'_>, changed: &Row<'_>) -> String {
    let compares_directories = changed.get("directories").is_some();
    let elr = |key: &str, ids: &[NodeId]| changed.get(key).map(|_| text::ids(ids)).unwrap_or_default();
    let values = |it: &Partition<'_>| {
        [
            ("leader", text::leader(it.leader())),
            ("replicas", text::ids(it.replicas())),
            ("ISR", text::ids(it.isr())),
            ("adding", text::ids(it.adding_replicas())),
            ("removing", text::ids(it.removing_replicas())),
            ("ELR", elr("eligibleLeaderReplicas", it.eligible_leader_replicas())),
            ("last known ELR", elr("lastKnownElr", it.last_known_elr())),
            ("recovering", it.is_recovering().to_string()),
        ]
    };
    let changed = values(before).into_iter().zip(values(after)).filter(|(old, new)| old != new);
    let mut parts: Vec<String> = changed.map(|((label, old), (_, new))| format!("{label} {old} → {new}")).collect();
    let placed = |it: &Partition<'_>| it.replicas().iter().copied().zip(it.directories()).collect::<BTreeMap<_, _>>();
    let (old, new) = (placed(before), placed(after));
    let moved =
        new.iter().filter(|(broker, new)| compares_directories && old.get(broker).is_some_and(|old| old != *new));
    let moved: Vec<_> = moved.map(|(broker, _)| *broker).collect();
    parts.extend((!moved.is_empty()).then(|| format!("directory on {}", text::ids(&moved))));
    parts.join("; ")
}

/// How many of each kind were added, removed and changed.
#[derive(Default)]
pub struct Tally(BTreeMap<Kind, BTreeMap<&'static str, u64>>);

impl Tally {
    pub fn add(&mut self, difference: &Difference<'_>) {
        *self.0.entry(difference.change.kind()).or_default().entry(difference.name()).or_default() += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn write(&self, out: &mut dyn Write, look: &Presentation) -> io::Result<()> {
        let columns =
            [Column::text("KIND"), Column::number("ADDED"), Column::number("REMOVED"), Column::number("CHANGED")];
        let mut table = Table::new(&columns, look);
        for (kind, counts) in &self.0 {
            let count = |name| words::thousands(counts.get(name).copied().unwrap_or(0));
            table.push(out, cells![kind.name(), count("added"), count("removed"), count("changed")])?;
        }
        table.finish(out).map(drop)
    }
}
