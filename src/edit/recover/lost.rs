//! The state that the lost records led to, as far as any copy can still tell.

use std::collections::BTreeSet;

use super::copy::VettedCopy;
use super::merge::Merged;
use super::records;
use super::repair::{Copies, Peers};
use crate::copies::runs::{self, Run};
use crate::edit::Report;
use crate::edit::error::Result;
use crate::edit::produce::is_fatal;
use crate::log::{DamageKind, Mark};
use crate::record::metadata::{NO_LEADER, NO_LEADER_CHANGE, PartitionChange};
use crate::record::{NodeIds, Record, Versioned};
use crate::state::{ControllerImage, Focus, Image, Replay, restore};
use crate::wire::{NodeId, Offset, Uuid};

pub struct LostRecords {
    /// Without the effect of any record that would stop Kafka, since that is often why they are cut.
    state: ControllerImage,
    /// The topics that the records delete. The image keeps each as it last was, unless a new one takes its name.
    pub deleted: BTreeSet<Uuid>,
    pub next_producer_id: i64,
    /// Whether every lost record was read.
    pub is_complete: bool,
}

impl LostRecords {
    /// `kept` is the state before them, and `own` the best voter's copy.
    pub fn read(own: &VettedCopy, copies: &Copies, kept: &Replay) -> Result<Self> {
        let lenders = copies.lenders_to(own, Peers::Lend)?;
        // Copies that have forked after the cut cannot be merged. The voter's own then has to do.
        let merged =
            Merged::of(own, &lenders, &mut Report::default()).map_or_else(|_| own.survey.clone(), |it| it.survey);
        let start = kept.open_transaction().map_or(kept.offset() + 1, |began| began.offset);
        let (mut image, mut due) = (kept.image().clone(), start);

        // A snapshot beyond a hole says what the records in that hole did.
        let after = |offset: Offset| runs::within(&merged.runs, offset..Offset::MAX);
        let reach = |due: Offset, run: &Run| if run.offsets.start == due { run.offsets.end } else { due };
        let first_hole = after(start)?.iter().fold(start, reach);
        if let Some(snapshot) = own.log().snapshots.last().filter(|it| it.id.end_offset > first_hole) {
            (image, due) = (restore(snapshot, &Focus::default())?.0, snapshot.id.end_offset);
        }

        let next_producer_id = records::next_producer_id(&image);
        let state = ControllerImage::new(image, ());
        let mut lost = Self { state, deleted: BTreeSet::new(), next_producer_id, is_complete: true };
        let mut undecoded_count = 0;
        for run in after(due)? {
            lost.is_complete &= run.offsets.start == due;
            due = run.offsets.end;
            for batch in runs::batches(&run.bytes()?) {
                let split = batch.for_each_record(|raw| match raw.decode() {
                    Ok(versioned) => lost.add(&versioned, Mark::within(&batch, raw.offset)),
                    Err(_) => undecoded_count += 1,
                });
                lost.is_complete &= split.is_ok() || batch.count() == 1;
            }
        }
        // One is the poison record. If there are more, a newer Kafka may have written them, and acted on them.
        lost.is_complete &= undecoded_count <= 1;
        // With records missing, the end of a transaction may be among them.
        if lost.is_complete {
            lost.state.abort();
        }
        // What a deposed leader wrote beyond that was never committed.
        let mut current = copies.all().filter(|copy| copy.reach().0 >= merged.reach().0);
        lost.is_complete &= !current.any(|copy| went_beyond(copy, due));
        Ok(lost)
    }

    pub fn image(&self) -> &Image {
        &self.state.image
    }

    fn add(&mut self, versioned: &Versioned<'_>, at: Mark) {
        match &versioned.record {
            Record::ProducerIds(block) => self.next_producer_id = self.next_producer_id.max(block.next_producer_id),
            Record::RemoveTopic(removal) => _ = self.deleted.insert(removal.topic_id),
            Record::PartitionChange(change) if !self.is_sound(change) => {
                // Brokers may have taken up its epochs.
                let Some(leader) = self.leader_before(change) else { return };
                let (topic_id, partition_id) = (change.topic_id, change.partition_id);
                let leader = if change.leader == NO_LEADER_CHANGE { NO_LEADER_CHANGE } else { leader };
                let step = PartitionChange { topic_id, partition_id, leader, ..Default::default() };
                let _ = self.state.apply(&Record::PartitionChange(step), at);
            }
            Record::Partition(new) if !are_lists(&new.replicas.to_vec(), &new.isr.to_vec()) => {}
            _ if is_fatal(self.image(), versioned) => {}
            record => {
                if let Record::Topic(topic) = record {
                    self.make_room(&topic.name, at);
                }
                // What does not fit was not applied by Kafka either, or depends on a record that cannot be read.
                let _ = self.state.apply(record, at);
            }
        }
    }

    fn make_room(&mut self, name: &str, at: Mark) {
        if let Some(topic_id) = self.image().topics.named(name).map(|former| former.id)
            && self.deleted.remove(&topic_id)
        {
            let _ = self.state.apply(&records::removal(topic_id), at);
        }
    }

    fn leader_before(&self, change: &PartitionChange<'_>) -> Option<NodeId> {
        let topics = &self.image().topics;
        Some(topics.partition(topics.get(change.topic_id)?, change.partition_id)?.leader())
    }

    /// Whether a controller could have written it.
    fn is_sound(&self, change: &PartitionChange<'_>) -> bool {
        let topics = &self.image().topics;
        let Some(before) = topics.get(change.topic_id).and_then(|it| topics.partition(it, change.partition_id)) else {
            return false;
        };
        let or = |new: &Option<NodeIds<'_>>, old: &[NodeId]| new.as_ref().map_or_else(|| old.to_vec(), NodeIds::to_vec);
        let (replicas, isr) = (or(&change.replicas, before.replicas()), or(&change.isr, before.isr()));
        let leader = if change.leader == NO_LEADER_CHANGE { before.leader() } else { change.leader };
        // Old releases left odd partitions, and after a hole the fields that a record leaves alone may be out of date.
        let was_nested = self.is_complete && is_nested(before.replicas(), before.isr(), before.leader());
        are_lists(&replicas, &isr) && (is_nested(&replicas, &isr, leader) || !was_nested)
    }
}

fn is_nested(replicas: &[NodeId], isr: &[NodeId], leader: NodeId) -> bool {
    isr.iter().all(|id| replicas.contains(id)) && (leader == NO_LEADER || isr.contains(&leader))
}

fn are_lists(replicas: &[NodeId], isr: &[NodeId]) -> bool {
    !replicas.is_empty() && are_brokers(replicas) && are_brokers(isr)
}

fn are_brokers(ids: &[NodeId]) -> bool {
    ids.iter().enumerate().all(|(index, id)| *id >= NodeId(0) && !ids[..index].contains(id))
}

/// Whether the node once held `offset`. A half-written batch was never acknowledged.
fn went_beyond(copy: &VettedCopy, offset: Offset) -> bool {
    let mut unread = copy.survey.damage.iter().filter(|it| it.loses_records() && it.kind != DamageKind::TornTail);
    copy.shown_end() > offset || unread.any(|damage| damage.offset >= offset)
}
