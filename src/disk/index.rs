//! Looks up a segment's offset index without reading it whole. An active one is 10 MB of mostly zeros.

use crate::files::{ReadError, SourceFile};
use crate::log::batch::HEADER_BYTES;
use crate::log::index::{IndexEntry, OffsetEntry};
use crate::wire::PartitionOffset;

const ENTRY_BYTES: usize = 8;
const ENTRIES_PER_READ: usize = 512;
/// Kafka's default `index.interval.bytes`.
const USUAL_INTERVAL_BYTES: usize = 4096;

/// The batch at `position` starts at or before `offset`.
#[derive(Debug, Clone, Copy)]
pub struct Indexed {
    pub offset: PartitionOffset,
    pub position: u64,
}

impl Indexed {
    fn of(slot: [u8; ENTRY_BYTES], segment_base: PartitionOffset) -> Self {
        let OffsetEntry { relative_offset, position } = OffsetEntry::parse(slot);
        Self { offset: segment_base + i64::from(relative_offset), position: position.try_into().unwrap_or(u64::MAX) }
    }
}

/// The last entry that lies within the segment and at or before `target`. The index may be stale, so verify it.
pub fn entry_before(
    index: &SourceFile,
    segment_base: PartitionOffset,
    segment_bytes: u64,
    target: PartitionOffset,
) -> Result<Option<Indexed>, ReadError> {
    // No entry is for position 0, so that is how the zeros after the last one read.
    let is_before = |entry: Indexed| (1..segment_bytes).contains(&entry.position) && entry.offset <= target;
    let most_batches = segment_bytes as usize / HEADER_BYTES;
    let mut undecided = 0..most_batches.min(index.size as usize / ENTRY_BYTES);
    let usual_count = undecided.end.min(segment_bytes as usize / USUAL_INTERVAL_BYTES + 1);
    let mut start = usual_count.saturating_sub(ENTRIES_PER_READ);
    let mut found = None;
    while !undecided.is_empty() {
        let count = ENTRIES_PER_READ.min(undecided.end - start);
        let bytes = index.part(start * ENTRY_BYTES, count * ENTRY_BYTES)?;
        let slots = bytes.as_chunks().0;
        let passed = slots.partition_point(|slot| is_before(Indexed::of(*slot, segment_base)));
        if let Some(slot) = slots[..passed].last() {
            found = Some(Indexed::of(*slot, segment_base));
            undecided.start = start + passed;
        }
        if passed < count {
            undecided.end = start + passed;
        }
        start = undecided.start + undecided.len().saturating_sub(ENTRIES_PER_READ) / 2;
    }
    Ok(found)
}
