//! Finding batches in bytes that may be damaged.

use super::DamageKind;
use super::batch::{Batch, HEADER_BYTES, MAGIC, MAGIC_POSITION};
use super::codec::Codec;
use super::from_text::BadLine;
use crate::files::limits::BATCH_BYTES;
use crate::record::RecordType;
use crate::wire::{Offset, Reader};

/// The batch at the start of `bytes`, if it is whole and matches its CRC.
#[inline]
pub fn sound_batch(bytes: &[u8]) -> Option<Batch<'_>> {
    Batch::at_start_of(bytes).filter(|batch| is_plausible(batch) && batch.crc_matches())
}

#[inline]
fn is_plausible(batch: &Batch<'_>) -> bool {
    batch.magic() == MAGIC && batch.last_offset_delta() >= 0 && batch.bytes().len() <= BATCH_BYTES
}

/// Searches one file for the batches that follow damage.
pub struct Search {
    /// Bytes that may still be checksummed in vain. Without a bound, a file full of false headers takes quadratic time.
    budget: usize,
}

impl Search {
    pub fn new(file_size: usize) -> Self {
        Self { budget: file_size.saturating_mul(8) }
    }

    /// How many bytes at the start of `bytes` precede the next sound batch, or all of them if there is none.
    pub fn distance_to_sound_batch(&mut self, bytes: &[u8]) -> usize {
        const ALWAYS_AFFORDABLE_BYTES: usize = 256;
        let candidates = memchr::memchr_iter(MAGIC, bytes.get(MAGIC_POSITION + 1..).unwrap_or_default());
        for start in candidates.map(|index| index + 1) {
            let fits = |batch: &Batch| is_plausible(batch) && has_every_offset(batch);
            let Some(batch) = Batch::at_start_of(&bytes[start..]).filter(fits) else { continue };
            if batch.bytes().len() <= self.budget.max(ALWAYS_AFFORDABLE_BYTES) {
                if batch.crc_matches() {
                    return start;
                }
                self.budget = self.budget.saturating_sub(batch.bytes().len());
            }
        }
        bytes.len()
    }
}

/// Says what `damaged` is: the bytes from where a batch was due to the next sound one, or to the file's end.
pub fn classify(damaged: &[u8], ends_file: bool) -> DamageKind {
    if let Some((bad_line, _)) = BadLine::at_start_of(damaged) {
        return DamageKind::BadLine(bad_line);
    }
    let has_magic = damaged.get(MAGIC_POSITION).is_none_or(|magic| *magic == MAGIC);
    let is_cut = damaged.len() < HEADER_BYTES || Batch::declared_size(damaged).is_some_and(|size| size > damaged.len());
    // A torn header can be all zeros too, since offsets begin with zero bytes.
    if ends_file && damaged.len() > MAGIC_POSITION && damaged.iter().all(|byte| *byte == 0) {
        DamageKind::ZeroedTail
    } else if Batch::spanning(damaged)
        .is_some_and(|batch| batch.last_offset_delta() >= 0 && batch.count() > 0 && batch.crc_matches())
    {
        DamageKind::BadFraming
    } else if ends_file && has_magic && is_cut {
        DamageKind::TornTail
    } else if has_magic && !is_cut {
        DamageKind::BadCrc
    } else {
        DamageKind::Garbage
    }
}

/// What the surroundings say of the offset of a sound batch that follows damage. No checksum covers an offset.
pub struct Neighbours {
    /// The first offset that the damage took.
    pub due: Offset,
    pub damaged_bytes: u64,
    /// Where the damage ends by its own header, if it is one batch.
    pub claimed: Option<Offset>,
    /// Where the batch starts, going by the one after it.
    pub implied: Option<Offset>,
    /// Whether that one is in turn followed without a break.
    pub is_implied_confirmed: bool,
}

impl Neighbours {
    /// The offset on which both sides agree.
    pub fn proven(&self) -> Option<Offset> {
        self.claimed.filter(|claimed| self.implied == Some(*claimed))
    }

    /// Whether the batch's own offset is not to be believed.
    pub fn contradict(&self, batch: &Batch<'_>) -> bool {
        const SMALLEST_RECORD_BYTES: u64 = 7;
        let stored = batch.base_offset;
        if self.implied == Some(stored) || self.claimed == Some(stored) {
            return false;
        }
        let is_compressed = batch.codec() != Ok(Codec::None);
        let most_records = if is_compressed { self.damaged_bytes } else { self.damaged_bytes / SMALLEST_RECORD_BYTES };
        let possible = self.due..=self.due + most_records as i64;
        let has_lost_leading_bytes = |whole: Offset| (0..8).any(|kept| whole.0 & ((1 << (8 * kept)) - 1) == stored.0);
        let is_better =
            |implied| has_lost_leading_bytes(implied) || self.is_implied_confirmed && possible.contains(&implied);
        !possible.contains(&stored) || self.claimed.is_some() || self.implied.is_some_and(is_better)
    }
}

/// The offset after `damaged`, if that is one whole batch whose header agrees with itself and with `due`.
pub fn claimed_end(damaged: &[u8], due: Offset) -> Option<Offset> {
    if let Some((_, next)) = BadLine::at_start_of(damaged) {
        return next;
    }
    let batch = Batch::at_start_of(damaged)?;
    let is_credible = batch.bytes().len() == damaged.len() && batch.base_offset == due && has_every_offset(&batch);
    is_credible.then(|| batch.end_offset())
}

/// Raft never compacts, so its counts and offset deltas always agree.
fn has_every_offset(batch: &Batch<'_>) -> bool {
    batch.count().checked_sub(1) == Some(batch.last_offset_delta())
}

/// Enough for [`sniff`].
pub const SNIFF_BYTES: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sniffed {
    Segment,
    /// A segment of Kafka 2.8, or else messages that happen to begin like its records.
    Preview,
    Snapshot,
    /// Batches of an ordinary topic.
    Data,
    Other,
}

impl Sniffed {
    pub fn is_metadata(self) -> bool {
        matches!(self, Self::Segment | Self::Preview | Self::Snapshot)
    }
}

/// Tells a file by its first bytes, whatever its name.
pub fn sniff(head: &[u8]) -> Sniffed {
    let is_batch = |batch: &Batch| batch.magic() == MAGIC && batch.base_offset >= Offset::ZERO && batch.count() > 0;
    let Some(batch) = Batch::spanning(head).filter(is_batch) else { return Sniffed::Other };
    if batch.producer_id() != -1 {
        return Sniffed::Data;
    }
    let mut record = Reader::new(&head[HEADER_BYTES..]);
    // The length, attributes, time and offset precede the key.
    let _ = (record.varint(), record.u8(), record.varlong(), record.varint());
    match record.varint_bytes().ok() {
        Some(Some([0, 0, 0, kind])) if batch.is_control() => {
            if u16::from(*kind) == RecordType::SnapshotHeader.key() {
                Sniffed::Snapshot
            } else {
                Sniffed::Segment
            }
        }
        // No key, and a value that starts like a metadata record: frame version, type, record version.
        Some(None) if record.varint().is_ok() => match record.rest() {
            [1, _, 0..0x20, ..] => Sniffed::Segment,
            [0, _, 0..0x20, ..] => Sniffed::Preview,
            _ => Sniffed::Data,
        },
        _ => Sniffed::Data,
    }
}
