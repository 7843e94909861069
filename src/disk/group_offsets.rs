//! The offsets that consumer groups last committed, as a partition of `__consumer_offsets` holds them.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::DataBatch;
use super::commits::{Commit, CommitKey};
use crate::log::batch::{MAGIC, TRANSACTIONAL};
use crate::log::{Batch, RawRecord};
use crate::record::field::{Field, Layout};
use crate::wire::{PartitionOffset, Reader, Timestamp, Uuid};

pub const CONSUMER_OFFSETS: &str = "__consumer_offsets";

/// Bundles store it, so its names are part of their format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupOffset {
    pub group: String,
    pub topic: String,
    pub partition: i32,
    pub offset: PartitionOffset,
    pub committed_at: Timestamp,
    /// Only newer releases record it.
    pub topic_id: Option<Uuid>,
    /// Whether Kafka has since forgotten it, as it does when the topic or the group is deleted.
    pub is_deleted: bool,
}

/// Group, topic and partition.
type Key = (String, String, i32);

/// A commit, or with no value its deletion.
struct Write {
    key: Key,
    value: Option<GroupOffset>,
    /// Its own offset in `__consumer_offsets`.
    place: i64,
}

/// Replays batches as a group coordinator does.
#[derive(Default)]
pub struct GroupOffsets {
    latest: BTreeMap<Key, (i64, GroupOffset)>,
    /// By producer id.
    open_transactions: HashMap<i64, Vec<Write>>,
}

impl GroupOffsets {
    /// The error says what is wrong with the batch.
    pub fn apply(&mut self, batch: &DataBatch<'_>) -> Result<(), String> {
        let Some(batch) = Batch::spanning(batch.bytes).filter(|batch| batch.magic() == MAGIC) else { return Ok(()) };
        // Compaction leaves empty batches behind.
        if batch.count() == 0 {
            return Ok(());
        }
        let applied = batch.for_each_record(|record| self.apply_record(&batch, record));
        applied.map_err(|bad| format!("the record at offset {} cannot be read: {}", bad.offset, bad.reason))
    }

    fn apply_record(&mut self, batch: &Batch<'_>, record: &RawRecord<'_>) {
        const COMMIT_MARKER: &[u8] = &[0, 0, 0, 1];
        if record.is_control {
            let writes = self.open_transactions.remove(&batch.producer_id()).unwrap_or_default();
            if record.key == Some(COMMIT_MARKER) {
                writes.into_iter().for_each(|write| self.store(write));
            }
            return;
        }
        let Some(write) = decode(record) else { return };
        if batch.attributes() & TRANSACTIONAL == 0 {
            self.store(write);
        } else {
            self.open_transactions.entry(batch.producer_id()).or_default().push(write);
        }
    }

    fn store(&mut self, write: Write) {
        let known = self.latest.get_mut(&write.key);
        match (write.value, known) {
            // A transaction that ends late does not undo what was written after its record.
            (_, Some((place, _))) if *place > write.place => {}
            (Some(value), _) => _ = self.latest.insert(write.key, (write.place, value)),
            (None, Some((place, value))) => {
                *place = write.place;
                value.is_deleted = true;
            }
            (None, None) => {}
        }
    }

    /// By group, topic and partition. A transaction that has not ended has committed nothing.
    pub fn finish(self) -> Vec<GroupOffset> {
        self.latest.into_values().map(|(_, offset)| offset).collect()
    }
}

/// `None` for the other kinds of record, which are about a group's members.
fn decode(record: &RawRecord<'_>) -> Option<Write> {
    const FLEXIBLE_FROM: i16 = 4;
    let mut reader = Reader::new(record.key?);
    if !matches!(reader.i16(), Ok(0 | 1)) {
        return None;
    }
    let key = CommitKey::read(&mut reader, Layout { version: 0, flexible: false }).ok()?;
    let mut value = None;
    if let Some(bytes) = record.value {
        let mut reader = Reader::new(bytes);
        let version = reader.i16().ok()?;
        // Version 1 has an expiry time after these fields.
        let commit = Commit::read(&mut reader, Layout { version, flexible: version >= FLEXIBLE_FROM }).ok()?;
        value = Some(GroupOffset {
            group: key.group.to_string(),
            topic: key.topic.to_string(),
            partition: key.partition,
            offset: PartitionOffset(commit.offset),
            committed_at: Timestamp(commit.commit_timestamp),
            topic_id: (commit.topic_id != Uuid::ZERO).then_some(commit.topic_id),
            is_deleted: false,
        });
    }
    Some(Write { key: (key.group.into_owned(), key.topic.into_owned(), key.partition), value, place: record.offset.0 })
}
