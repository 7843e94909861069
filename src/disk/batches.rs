//! Reads the batches of a topic's segment through a small window, and finds its way past damage.
//!
//! The metadata log's scanner does not serve here: it needs offsets without gaps and batches of one format, and a
//! topic's log may be compacted or older than that format.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::limits::BATCH_BYTES;
use crate::files::{ReadError, SourceFile};
use crate::log::Batch;
use crate::log::batch::{DELETE_HORIZON, HEADER_BYTES, MAGIC, MAGIC_POSITION, PREFIX_BYTES, SMALLEST_LENGTH};
use crate::sys::memory;
use crate::wire::{LeaderEpoch, PartitionOffset, Reader, Timestamp};

/// Kafka indexes a batch every 4 KiB, so the first read usually reaches from the last index entry to the end.
pub const FIRST_READ_BYTES: usize = 8 << 10;
const LARGEST_READ_BYTES: usize = 1 << 20;
/// That of messages from before Kafka 0.11.
const NO_EPOCH: LeaderEpoch = LeaderEpoch(-1);

/// What identifies a batch among replicas. Bundles store it, so its names are part of their format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchHeader {
    pub base_offset: PartitionOffset,
    /// The offset after its last message.
    pub end_offset: PartitionOffset,
    /// Negative in the message formats of before Kafka 0.11.
    pub epoch: LeaderEpoch,
    /// -1 if the producer is not idempotent.
    pub producer_id: i64,
    pub timestamp: Timestamp,
    /// `None` if compaction may have rewritten the batch, which each replica does in its own time.
    pub crc: Option<u32>,
}

impl BatchHeader {
    /// Reads the header that starts `bytes`, and the size of its batch. Nothing is verified.
    fn parse(bytes: &[u8]) -> Option<(Self, usize)> {
        let size = Batch::declared_size(bytes).filter(|size| *size <= BATCH_BYTES)?;
        match *bytes.get(MAGIC_POSITION)? {
            MAGIC if size >= HEADER_BYTES => Some((Self::of_batch(&Batch::spanning(bytes)?)?, size)),
            0 | 1 if size >= PREFIX_BYTES + SMALLEST_LENGTH as usize => Some((Self::of_old_message(bytes)?, size)),
            _ => None,
        }
    }

    fn of_batch(batch: &Batch<'_>) -> Option<Self> {
        let offsets = u32::try_from(batch.last_offset_delta()).ok()? + 1;
        let is_as_produced = i64::from(batch.count()) == i64::from(offsets) && batch.attributes() & DELETE_HORIZON == 0;
        Some(Self {
            base_offset: PartitionOffset(batch.base_offset.0),
            end_offset: PartitionOffset(batch.end_offset().0),
            epoch: LeaderEpoch(batch.epoch().0),
            producer_id: batch.producer_id(),
            timestamp: batch.max_timestamp(),
            crc: is_as_produced.then(|| batch.crc()),
        })
    }

    /// A compressed one states only the offset of the last message inside it.
    fn of_old_message(bytes: &[u8]) -> Option<Self> {
        let offset = PartitionOffset(Reader::new(bytes).i64().ok()?);
        let timestamp = match bytes.get(MAGIC_POSITION..)? {
            [1, _attributes, rest @ ..] => Timestamp(Reader::new(rest).i64().ok()?),
            _ => Timestamp(-1),
        };
        Some(Self {
            base_offset: offset,
            end_offset: offset + 1,
            epoch: NO_EPOCH,
            producer_id: -1,
            timestamp,
            crc: None,
        })
    }

    pub fn has_epoch(&self) -> bool {
        self.epoch > NO_EPOCH
    }

    /// Whether the two hold different messages at some offset.
    pub fn contradicts(&self, other: &Self) -> bool {
        let overlaps = self.base_offset < other.end_offset && other.base_offset < self.end_offset;
        let identity = |batch: &Self| (batch.base_offset, batch.end_offset, batch.epoch, batch.producer_id);
        let crcs_differ = self.crc.zip(other.crc).is_some_and(|(own, others)| own != others);
        overlaps && self.has_epoch() && other.has_epoch() && (identity(self) != identity(other) || crcs_differ)
    }
}

fn crc_matches(bytes: &[u8]) -> bool {
    if bytes[MAGIC_POSITION] == MAGIC {
        return Batch::spanning(bytes).is_some_and(|batch| batch.crc_matches());
    }
    crc32fast::hash(&bytes[MAGIC_POSITION..]).to_be_bytes() == bytes[PREFIX_BYTES..MAGIC_POSITION]
}

/// A sound batch of a topic's log.
#[derive(Debug, Clone, Copy)]
pub struct DataBatch<'a> {
    pub header: BatchHeader,
    /// As stored. With [`Checks::Quick`], a large batch has only its header here.
    pub bytes: &'a [u8],
}

/// Bytes that are no sound batch, up to the next one or the end of the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadBytes {
    pub position: u64,
    pub length: u64,
    /// The offset that was due.
    pub offset: PartitionOffset,
    /// Whether they end the file and look like a write that was not finished.
    pub is_torn: bool,
}

pub enum Step<'a> {
    Batch(DataBatch<'a>),
    Bad(BadBytes),
}

/// How much of a segment is read to be sure of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    Every,
    /// As [`Self::Every`], but a long stretch of zeros ends the file. `log.preallocate` leaves a gigabyte of them.
    UntilZeros,
    /// As [`Self::UntilZeros`], and large batches are taken on trust. For logs that no crash has touched.
    Quick,
}

pub enum Input<'a> {
    File(&'a SourceFile),
    /// An entry of an archive. It cannot skip, so it needs [`Checks::Every`].
    Stream {
        path: &'a Path,
        size: u64,
        reader: &'a mut dyn Read,
    },
}

pub struct BatchReader<'a> {
    input: Input<'a>,
    checks: Checks,
    segment_base: PartitionOffset,
    size: u64,
    position: u64,
    due: PartitionOffset,
    window: Vec<u8>,
    window_start: u64,
    next_read_bytes: usize,
    /// Bytes that may still be checksummed in vain. Without a bound, a file full of false headers takes quadratic time.
    search_budget: u64,
}

impl<'a> BatchReader<'a> {
    pub fn new(input: Input<'a>, segment_base: PartitionOffset, checks: Checks) -> Self {
        let size = match &input {
            Input::File(file) => file.size,
            Input::Stream { size, .. } => *size,
        };
        Self {
            input,
            checks,
            segment_base,
            size,
            position: 0,
            due: segment_base,
            window: Vec::new(),
            window_start: 0,
            next_read_bytes: FIRST_READ_BYTES,
            search_budget: size.saturating_mul(8),
        }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Not for a stream.
    pub fn jump_to(&mut self, position: u64) {
        self.position = position.min(self.size);
        self.due = self.segment_base;
        self.next_read_bytes = FIRST_READ_BYTES;
    }

    /// The header of the batch that starts here, if that is sound.
    pub fn peek(&mut self) -> Result<Option<BatchHeader>, ReadError> {
        Ok(self.sound_batch()?.map(|(header, _)| header))
    }

    /// `None` at the end of the file.
    pub fn step(&mut self) -> Result<Option<Step<'_>>, ReadError> {
        if self.look(1)?.is_empty() {
            return Ok(None);
        }
        let Some((header, size)) = self.sound_batch()? else {
            return self.pass_bad_bytes().map(|bad| Some(Step::Bad(bad)));
        };
        let start = (self.position - self.window_start) as usize;
        let held = if self.is_trusted(size) { HEADER_BYTES } else { size };
        self.position += size as u64;
        self.due = header.end_offset;
        Ok(Some(Step::Batch(DataBatch { header, bytes: &self.window[start..start + held] })))
    }

    /// Moves to the next sound batch from here on, or to the end of the file, and returns its header.
    pub fn find_batch(&mut self) -> Result<Option<BatchHeader>, ReadError> {
        const STRIDE_BYTES: usize = 4 << 10;
        const ENDLESS_ZEROS: usize = 64 << 10;
        let mut zeros = 0;
        while self.size - self.position >= HEADER_BYTES as u64 {
            let bytes = self.look(MAGIC_POSITION + STRIDE_BYTES)?;
            let magics = bytes.get(MAGIC_POSITION..).unwrap_or_default();
            let Some(skipped) = memchr::memchr(MAGIC, magics) else {
                let passed = magics.len();
                zeros = if magics.iter().all(|byte| *byte == 0) { zeros + passed } else { 0 };
                if zeros >= ENDLESS_ZEROS && self.checks != Checks::Every {
                    break;
                }
                self.position += passed as u64;
                continue;
            };
            self.position += skipped as u64;
            if let Some(header) = self.candidate()? {
                return Ok(Some(header));
            }
            self.position += 1;
        }
        self.position = self.size;
        Ok(None)
    }

    /// Unlike a batch that follows another, one that a search has found is never taken on trust.
    fn candidate(&mut self) -> Result<Option<BatchHeader>, ReadError> {
        let Some((header, size)) = self.whole_batch()? else { return Ok(None) };
        if header.base_offset < self.due || size as u64 > self.search_budget {
            return Ok(None);
        }
        if self.is_intact(size)? {
            return Ok(Some(header));
        }
        self.search_budget -= size as u64;
        Ok(None)
    }

    fn pass_bad_bytes(&mut self) -> Result<BadBytes, ReadError> {
        let (position, room) = (self.position, self.size - self.position);
        let head = self.look(HEADER_BYTES)?;
        let is_cut = head.len() < HEADER_BYTES || BatchHeader::parse(head).is_some_and(|(_, size)| size as u64 > room);
        let is_zeroed = head.iter().all(|byte| *byte == 0);
        self.position += 1;
        let ends_file = self.position >= self.size || self.find_batch()?.is_none();
        let is_torn = ends_file && (is_cut || is_zeroed);
        Ok(BadBytes { position, length: self.position.saturating_sub(position), offset: self.due, is_torn })
    }

    fn sound_batch(&mut self) -> Result<Option<(BatchHeader, usize)>, ReadError> {
        let Some((header, size)) = self.whole_batch()? else { return Ok(None) };
        let is_sound = self.is_trusted(size) || self.is_intact(size)?;
        Ok(is_sound.then_some((header, size)))
    }

    /// The batch that starts here, if it ends within the file and its offsets can belong to the segment.
    fn whole_batch(&mut self) -> Result<Option<(BatchHeader, usize)>, ReadError> {
        let parsed = BatchHeader::parse(self.look(HEADER_BYTES)?);
        // No checksum covers a batch's offset, but an index must be able to express it.
        let offsets = self.segment_base..=self.segment_base + i64::from(i32::MAX);
        let room = self.size.saturating_sub(self.position);
        Ok(parsed.filter(|(header, size)| *size as u64 <= room && offsets.contains(&header.base_offset)))
    }

    fn is_trusted(&self, size: usize) -> bool {
        self.checks == Checks::Quick && size > FIRST_READ_BYTES
    }

    fn is_intact(&mut self, size: usize) -> Result<bool, ReadError> {
        let bytes = self.look(size)?;
        Ok(bytes.len() == size && crc_matches(bytes))
    }

    /// The next `count` bytes, or as many as the file has.
    fn look(&mut self, count: usize) -> Result<&[u8], ReadError> {
        let window_end = self.window_start + self.window.len() as u64;
        let wanted_end = self.size.min(self.position + count as u64);
        if !(self.window_start..=window_end).contains(&self.position) {
            self.window.clear();
            self.window_start = self.position;
            self.next_read_bytes = FIRST_READ_BYTES;
            self.read_until(wanted_end)?;
        } else if wanted_end > window_end {
            self.window.drain(..(self.position - self.window_start) as usize);
            self.window_start = self.position;
            self.read_until(wanted_end)?;
        }
        let rest = &self.window[(self.position - self.window_start) as usize..];
        Ok(&rest[..count.min(rest.len())])
    }

    fn read_until(&mut self, wanted_end: u64) -> Result<(), ReadError> {
        let from = self.window_start + self.window.len() as u64;
        let count = wanted_end.max(from + self.next_read_bytes as u64).min(self.size).saturating_sub(from);
        if count == 0 {
            return Ok(());
        }
        self.next_read_bytes = LARGEST_READ_BYTES.min(self.next_read_bytes * 2);
        match &mut self.input {
            Input::File(file) => {
                let bytes = file.part(from as usize, count as usize)?;
                if self.window.is_empty() {
                    self.window = bytes;
                } else {
                    memory::append(&mut self.window, &bytes).map_err(ReadError::reading(&file.path))?;
                }
            }
            Input::Stream { path, reader, .. } => {
                memory::append_all(&mut self.window, reader.take(count)).map_err(ReadError::reading(path))?;
            }
        }
        // A running broker may have cut the file since it was listed.
        let end = self.window_start + self.window.len() as u64;
        if end < from + count {
            self.size = end;
        }
        Ok(())
    }
}
