//! What the log shows of some topics' history, which tells a routine leftover from a loss.

use std::collections::{HashMap, HashSet};

use crate::copies::replay_or_empty;
use crate::files::ReadError;
use crate::history::Election;
use crate::log::{Log, Mark};
use crate::state::{Change, Entity, Focus, Image, Observer, Partition, Replay};
use crate::wire::{LeaderEpoch, NodeId, Offset, Uuid};

#[derive(Default)]
pub struct Past {
    topics: HashSet<Uuid>,
    deleted: HashSet<Uuid>,
    moved_away: HashSet<(Uuid, i32, NodeId)>,
    terms: HashMap<(Uuid, i32), Vec<Term>>,
    /// Whether the log has lost its start, so that an old deletion or move would not show.
    pub is_partial: bool,
}

/// One leader epoch of a partition.
struct Term {
    epoch: LeaderEpoch,
    leader: NodeId,
    may_lose_writes: bool,
}

impl Past {
    pub fn of(log: &Log, topics: HashSet<Uuid>) -> Result<Self, ReadError> {
        let mut past = Self { topics, is_partial: log.start_offset() != Some(Offset::ZERO), ..Self::default() };
        if !past.topics.is_empty() {
            replay_or_empty(Replay::from_start(log, Focus::default()), log)?.advance(Offset::MAX, &mut past)?;
        }
        Ok(past)
    }

    pub fn was_deleted(&self, topic: Option<Uuid>) -> bool {
        topic.is_some_and(|id| self.deleted.contains(&id))
    }

    pub fn was_moved_away(&self, partition: &Partition<'_>, broker: NodeId) -> bool {
        self.moved_away.contains(&(partition.topic_id(), partition.index(), broker))
    }

    /// Whether `leader` may lack acknowledged messages of `epoch`: it wrote them itself, or an election skipped them.
    pub fn may_have_lost(&self, partition: &Partition<'_>, epoch: LeaderEpoch, leader: NodeId) -> bool {
        let terms = self.terms.get(&(partition.topic_id(), partition.index())).map_or(&[][..], Vec::as_slice);
        let later = || terms.iter().filter(|term| term.epoch > epoch);
        let has_led_since = terms.iter().any(|term| term.epoch == epoch && term.leader == leader)
            && later().all(|term| term.leader == leader || term.leader < NodeId(0));
        has_led_since || later().any(|term| term.may_lose_writes)
    }

    fn add_term(&mut self, partition: &Partition<'_>, election: Option<Election>) {
        let terms = self.terms.entry((partition.topic_id(), partition.index())).or_default();
        let (epoch, leader) = (partition.leader_epoch(), partition.leader());
        if terms.last().is_none_or(|last| (last.epoch, last.leader) != (epoch, leader)) {
            terms.push(Term { epoch, leader, may_lose_writes: election.is_some_and(Election::may_lose_writes) });
        }
    }
}

impl Observer for Past {
    fn baseline(&mut self, _: Mark, image: &Image) {
        for partition in image.topics.partitions() {
            if self.topics.contains(&partition.topic_id()) {
                self.add_term(&partition, None);
            }
        }
    }

    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        match (change.before(), change.after()) {
            (Some(Entity::Topic(topic)), None) if self.topics.contains(&topic.id) => _ = self.deleted.insert(topic.id),
            (before, Some(Entity::Partition(after))) if self.topics.contains(&after.topic_id()) => {
                let Some(Entity::Partition(before)) = before else { return self.add_term(&after, None) };
                self.add_term(&after, Election::between(&before, &after));
                let gone = before.replicas().iter().filter(|id| !after.replicas().contains(id));
                self.moved_away.extend(gone.map(|id| (after.topic_id(), after.index(), *id)));
            }
            _ => {}
        }
    }
}
