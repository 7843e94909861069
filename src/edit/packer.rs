//! Packs records into batches and batches into segments, within Kafka's limits.

use super::error::{Result, refuse};
use super::patch::Patch;
use crate::copies::SurveyedLog;
use crate::files::{Folder, SourceFile};
use crate::log::batch::{MAGIC_POSITION, PREFIX_BYTES};
use crate::log::names::{self, LogFile};
use crate::log::{Batch, BatchBuilder};
use crate::record::control::{SnapshotFooter, SnapshotHeader};
use crate::record::{Record, Versioned};
use crate::wire::{Epoch, Offset, Timestamp};

/// The largest batch that Raft writes or fetches.
pub const BATCH_BYTES: usize = 8 << 20;
/// The most records that a controller puts in one atomic write.
pub const BATCH_RECORDS: i32 = 10_000;
/// The default of `metadata.log.segment.bytes`.
pub const SEGMENT_BYTES: usize = 1 << 30;
/// The most that a record takes in a batch besides its value.
pub const RECORD_FRAME_BYTES: usize = 24;

#[derive(Debug, Default)]
pub struct Packer {
    builder: BatchBuilder,
    /// Base offsets and bytes.
    segments: Vec<(Offset, Vec<u8>)>,
    epoch_starts: Vec<(Epoch, Offset)>,
    segment_bytes: usize,
    size: usize,
    /// The offset of the open batch.
    base_offset: Offset,
    pub batch_count: u64,
    /// Of the open batch.
    pub epoch: Epoch,
    /// Of the open batch.
    pub timestamp: Timestamp,
}

impl Packer {
    pub fn new(base_offset: Offset, epoch: Epoch, timestamp: Timestamp, segment_bytes: usize) -> Result<Self> {
        // This leaves more offsets than any input can use up.
        if !(0..i64::MAX / 2).contains(&base_offset.0) {
            return refuse(
                format!("no log of Kafka's ends at offset {base_offset}"),
                "`kraftlog check` finds the damage",
            );
        }
        Ok(Self { segment_bytes, base_offset, epoch, timestamp, ..Self::default() })
    }

    pub fn next_offset(&self) -> Offset {
        self.base_offset + i64::from(self.builder.count())
    }

    /// The size of the finished batches.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn has_room(&self, value_bytes: usize, most_records: i32) -> bool {
        self.builder.count() < most_records && self.builder.size() + value_bytes + RECORD_FRAME_BYTES <= BATCH_BYTES
    }

    /// Adds a record to the open batch, whatever its size.
    pub fn push_encoded(&mut self, control_key: Option<[u8; 4]>, value: &[u8]) {
        self.builder.push_encoded(control_key, value);
    }

    /// Adds records, all data or all control, in as few batches as they fit.
    pub fn push_all<'a>(&mut self, records: impl IntoIterator<Item = Versioned<'a>>) {
        let mut value = Vec::new();
        for record in records {
            value.clear();
            record.encode(&mut value);
            if !self.has_room(value.len(), BATCH_RECORDS) {
                self.end_batch();
            }
            self.push_encoded(record.key(), &value);
        }
        self.end_batch();
    }

    /// Writes a batch of one record ahead of the open batch.
    pub fn push_ahead(&mut self, record: &Versioned<'_>) {
        let open = std::mem::take(&mut self.builder);
        self.builder.push(record);
        self.end_batch();
        self.builder = open;
    }

    pub fn end_batch(&mut self) {
        if self.builder.count() == 0 {
            return;
        }
        self.begin_batch(self.builder.size());
        if let Some((_, bytes)) = self.segments.last_mut() {
            self.base_offset = self.builder.finish(self.base_offset, self.epoch, self.timestamp, bytes);
        }
    }

    /// Adds a finished batch, which must begin at the next offset. Only its epoch changes, which its CRC does not cover.
    pub fn copy_batch(&mut self, batch: &Batch<'_>) {
        self.end_batch();
        self.begin_batch(batch.bytes().len());
        if let Some((_, bytes)) = self.segments.last_mut() {
            bytes.extend(&batch.bytes()[..PREFIX_BYTES]);
            bytes.extend(self.epoch.0.to_be_bytes());
            bytes.extend(&batch.bytes()[MAGIC_POSITION..]);
        }
        self.base_offset = batch.end_offset();
    }

    fn begin_batch(&mut self, size: usize) {
        if self.segments.last().is_none_or(|(_, bytes)| bytes.len() + size > self.segment_bytes) {
            self.segments.push((self.base_offset, Vec::new()));
        }
        if self.epoch_starts.last().is_none_or(|(epoch, _)| *epoch != self.epoch) {
            self.epoch_starts.push((self.epoch, self.base_offset));
        }
        self.batch_count += 1;
        self.size += size;
    }

    /// All batches as one file.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.end_batch();
        self.segments.into_iter().map(|(_, bytes)| bytes).reduce(|a, b| [a, b].concat()).unwrap_or_default()
    }

    pub fn into_tail(mut self) -> Tail {
        self.end_batch();
        let named = |(base, bytes)| (base, SourceFile::in_memory(LogFile::Segment(base).name().into(), bytes));
        Tail { segments: self.segments.into_iter().map(named).collect(), epoch_starts: self.epoch_starts }
    }
}

/// New segments for the end of a log. Appending whole segments leaves every existing byte where it is.
#[derive(Debug)]
pub struct Tail {
    segments: Vec<(Offset, SourceFile)>,
    epoch_starts: Vec<(Epoch, Offset)>,
}

impl Tail {
    /// Adds them to `patch`. `survey` is of the log as that patch leaves it.
    pub fn patch_for(&self, mut patch: Patch, survey: &SurveyedLog, folder: &Folder) -> Patch {
        for empty in survey.log.segments.iter().filter(|segment| segment.file.size == 0) {
            patch.withdraw_segment(empty.base_offset, folder);
        }
        self.segments.iter().for_each(|(base, file)| patch.write_segment(*base, file.clone()));
        patch.write_epochs(survey.epoch_starts().chain(self.epoch_starts.iter().copied()));
        if folder.file(names::PARTITION_METADATA).is_none() {
            patch.write_partition_metadata();
        }
        patch
    }
}

/// The bytes of a checkpoint: a header, the control records that say who votes, the state's records, and a footer.
pub fn checkpoint<'a>(
    last_contained_log_timestamp: Timestamp,
    quorum: Vec<Versioned<'a>>,
    records: impl IntoIterator<Item = Versioned<'a>>,
    epoch: Epoch,
    written_at: Timestamp,
) -> Vec<u8> {
    let header = SnapshotHeader { last_contained_log_timestamp, ..Default::default() };
    let mut packer = Packer { segment_bytes: usize::MAX, epoch, timestamp: written_at, ..Packer::default() };
    packer.push_all([Versioned::new(Record::SnapshotHeader(header), 0)].into_iter().chain(quorum));
    packer.push_all(records);
    packer.push_all([Versioned::new(Record::SnapshotFooter(SnapshotFooter::default()), 0)]);
    packer.into_bytes()
}

pub fn now() -> Timestamp {
    Timestamp(jiff::Timestamp::now().as_millisecond())
}
