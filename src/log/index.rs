//! The entries of a segment's `.index` and `.timeindex`. While the segment is written, zeros follow the last one.

/// The batch at `position` starts at or before the offset.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OffsetEntry {
    /// From the segment's base offset.
    pub relative_offset: i32,
    pub position: i32,
}

/// No record up to the offset is stamped later than `timestamp`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeEntry {
    pub timestamp: i64,
    /// From the segment's base offset.
    pub relative_offset: i32,
}

/// An entry of `BYTES` bytes. Those of a sound index ascend, and the default is what its zeros read as.
pub trait IndexEntry<const BYTES: usize>: Copy + Default + Ord {
    fn parse(slot: [u8; BYTES]) -> Self;

    /// Every whole slot of an index, the zeros too.
    fn read_all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks().0.iter().copied().map(Self::parse)
    }
}

impl IndexEntry<8> for OffsetEntry {
    fn parse([a, b, c, d, position @ ..]: [u8; 8]) -> Self {
        Self { relative_offset: i32::from_be_bytes([a, b, c, d]), position: i32::from_be_bytes(position) }
    }
}

impl IndexEntry<12> for TimeEntry {
    fn parse([timestamp @ .., a, b, c, d]: [u8; 12]) -> Self {
        Self { timestamp: i64::from_be_bytes(timestamp), relative_offset: i32::from_be_bytes([a, b, c, d]) }
    }
}
