//! A record of a large batch, read in advance so that a replay only has to apply it.
//!
//! Reading needs no state, so other cores can do it. Nearly all records of large batches give a partition another ISR
//! or leader, and a brief holds all that such a record says.

use std::mem::ManuallyDrop;
use std::ops::RangeInclusive;

use super::codec::Codec;
use super::{Batch, RawRecord};
use crate::record::metadata::{NO_LEADER_CHANGE, PartitionChange};
use crate::record::{NodeIds, peek_partition_change};
use crate::wire::{NodeId, Offset, Uuid};

/// For fewer records it does not pay. The upper end bounds memory, and is far above what Kafka writes.
const RECORDS: RangeInclusive<i32> = 16..=100_000;
const MOST_ISR_IDS: usize = 3;
/// The count of a record's headers, which is 0.
const NO_HEADERS: &[u8] = &[0];

#[derive(Debug, Clone, Copy)]
pub struct Brief {
    /// [`Uuid::ZERO`] unless the record changes a partition.
    pub topic_id: Uuid,
    pub partition: i32,
    leader: NodeId,
    /// The ids as they are encoded. The first `isr_count` are the new ISR.
    isr: [[u8; 4]; MOST_ISR_IDS],
    isr_count: Option<u8>,
    /// Whether the fields above are all that the record says.
    is_complete: bool,
    /// Where the record's value lies in its batch.
    value_start: u32,
    value_end: u32,
}

impl Brief {
    #[inline]
    pub fn pay_for(batch: &Batch<'_>) -> bool {
        RECORDS.contains(&batch.count())
    }

    /// Appends a brief for each record. If the batch is not as Raft writes data, it appends none.
    pub fn append_all(batch: &Batch<'_>, briefs: &mut Vec<Self>) {
        if batch.is_control() || batch.codec() != Ok(Codec::None) {
            return;
        }
        let (first, mut due) = (briefs.len(), batch.base_offset);
        for raw in batch.stored_records() {
            match raw {
                Ok(RawRecord {
                    offset,
                    timestamp_delta: 0,
                    key: None,
                    value: Some(value),
                    headers: NO_HEADERS,
                    ..
                }) if offset == due && offset <= batch.last_offset() => briefs.push(Self::of(value, batch)),
                _ => return briefs.truncate(first),
            }
            due += 1;
        }
    }

    #[inline]
    fn of(value: &[u8], batch: &Batch<'_>) -> Self {
        let start = value.as_ptr().addr() - batch.bytes().as_ptr().addr();
        let mut brief = Self {
            topic_id: Uuid::ZERO,
            partition: 0,
            leader: NO_LEADER_CHANGE,
            isr: Default::default(),
            isr_count: None,
            is_complete: false,
            value_start: start as u32,
            value_end: (start + value.len()) as u32,
        };
        if let Some((topic_id, partition, tags)) = peek_partition_change(value) {
            (brief.topic_id, brief.partition) = (topic_id, partition);
            brief.is_complete = brief.read_tags(tags).is_some();
        }
        brief
    }

    /// `None` unless the change's tagged fields are a short ISR, a leader or both, encoded as Kafka does.
    #[inline]
    fn read_tags(&mut self, tags: &[u8]) -> Option<()> {
        const ISR: u8 = 0;
        const LEADER: u8 = 1;
        // First comes the count of fields. Each then has its tag, its size and its value.
        let (isr, leader) = match tags {
            [1, ISR, 0..0x80, isr @ ..] => (Some(isr), None),
            [1, LEADER, 4, a, b, c, d] => (None, Some([*a, *b, *c, *d])),
            [2, ISR, 0..0x80, isr @ .., LEADER, 4, a, b, c, d] => (Some(isr), Some([*a, *b, *c, *d])),
            _ => return None,
        };
        if let Some(leader) = leader {
            self.leader = NodeId(i32::from_be_bytes(leader));
        }
        if let Some(isr) = isr {
            // A list starts with its length plus one.
            let (length, ids) = isr.split_first()?;
            (self.isr, self.isr_count) = match (length, ids.as_chunks::<4>()) {
                (2, (&[a], [])) => ([a, a, a], Some(1)),
                (3, (&[a, b], [])) => ([a, b, b], Some(2)),
                (4, (&[a, b, c], [])) => ([a, b, c], Some(3)),
                _ => return None,
            };
        }
        Some(())
    }

    /// The record, if it is a change that the brief holds all of.
    ///
    /// It owns no memory, and without a drop the compiler leaves out all work on the fields that it lacks.
    #[inline]
    pub fn change(&self) -> Option<ManuallyDrop<PartitionChange<'_>>> {
        if !self.is_complete {
            return None;
        }
        let isr = self.isr_count.map(|count| NodeIds::encoded(&self.isr[..usize::from(count).min(MOST_ISR_IDS)]));
        Some(ManuallyDrop::new(PartitionChange {
            topic_id: self.topic_id,
            partition_id: self.partition,
            leader: self.leader,
            isr,
            replicas: None,
            removing_replicas: None,
            adding_replicas: None,
            leader_recovery_state: -1,
            directories: None,
            eligible_leader_replicas: None,
            last_known_elr: None,
            unknown_tags: Vec::new(),
        }))
    }

    /// The record as `batch` frames it at `offset`.
    #[inline]
    pub fn record<'a>(&self, batch: &Batch<'a>, offset: Offset) -> RawRecord<'a> {
        let value = batch.bytes().get(self.value_start as usize..self.value_end as usize);
        RawRecord { offset, timestamp_delta: 0, key: None, value, headers: NO_HEADERS, is_control: false }
    }
}
