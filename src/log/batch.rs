//! A record batch (magic 2) and the records in it.

use std::borrow::Cow;

use super::Brief;
use super::codec::{Codec, CodecError};
use crate::record::{RecordError, RecordType, Versioned};
use crate::wire::{Epoch, Fault, Offset, Reader, Timestamp};

pub const HEADER_BYTES: usize = 61;
/// The base offset and the length, which the length does not count.
pub const PREFIX_BYTES: usize = 12;
pub const MAGIC_POSITION: usize = 16;
pub const MAGIC: u8 = 2;
/// The CRC covers from here on. Offset, length, epoch and magic are unprotected.
pub const CRC_COVERS_FROM: usize = 21;
/// The length field of the smallest message, one of magic 0.
pub const SMALLEST_LENGTH: i32 = 14;

// The bits of a batch's attributes.
pub const LOG_APPEND_TIME: i16 = 0x08;
pub const TRANSACTIONAL: i16 = 0x10;
pub const CONTROL_ATTRIBUTE: i16 = 0x20;
pub const DELETE_HORIZON: i16 = 0x40;
/// Kafka leaves this bit unused. Ours is on a batch that was rebuilt from text, but not byte for byte. No file gets it.
const INEXACT: i16 = 0x4000;

/// Sets that bit, and lets the batch span `offset_count` offsets even if it holds fewer records.
pub fn mark_as_inexact(bytes: &mut [u8], offset_count: i32) {
    let (crc, covered) = bytes[CRC_COVERS_FROM - 4..].split_at_mut(4);
    covered[0] |= INEXACT.to_be_bytes()[0];
    covered[2..6].copy_from_slice(&offset_count.wrapping_sub(1).to_be_bytes());
    crc.copy_from_slice(&crc32c::crc32c(covered).to_be_bytes());
}

/// Makes a batch's header claim `size` bytes in all.
pub fn set_length(bytes: &mut [u8], size: usize) {
    bytes[PREFIX_BYTES - 4..PREFIX_BYTES].copy_from_slice(&((size - PREFIX_BYTES) as i32).to_be_bytes());
}

#[derive(Debug, Clone, Copy)]
pub struct Batch<'a> {
    header: &'a [u8; HEADER_BYTES],
    bytes: &'a [u8],
    /// The stored one, unless a scan has proved that wrong.
    pub base_offset: Offset,
    /// One for each record if the scan has read them in advance, and otherwise none.
    pub briefs: &'a [Brief],
}

macro_rules! header_fields {
    ($($name:ident: $type:ident $(($raw:ident))? at $position:literal;)*) => {$(
        #[inline]
        pub fn $name(&self) -> $type {
            header_fields!(@number $type $($raw)?, std::array::from_fn(|index| self.header[$position + index]))
        }
    )*};
    (@number $type:ident $raw:ident, $bytes:expr) => { $type($raw::from_be_bytes($bytes)) };
    (@number $type:ident, $bytes:expr) => { $type::from_be_bytes($bytes) };
}

impl<'a> Batch<'a> {
    /// Takes all of `bytes` as one batch, whatever its length field says. Nothing is verified.
    #[inline]
    pub fn spanning(bytes: &'a [u8]) -> Option<Self> {
        let unplaced = Self { header: bytes.first_chunk()?, bytes, base_offset: Offset::ZERO, briefs: &[] };
        Some(unplaced.placed_at(unplaced.stored_base_offset()))
    }

    /// The batch at the start of `bytes`, if its length field fits in them. Nothing is verified.
    #[inline]
    pub fn at_start_of(bytes: &'a [u8]) -> Option<Self> {
        Self::spanning(bytes.get(..Self::declared_size(bytes)?)?)
    }

    /// The size that the batch at the start of `bytes` claims.
    #[inline]
    pub fn declared_size(bytes: &[u8]) -> Option<usize> {
        let length = i32::from_be_bytes(*bytes.get(8..)?.first_chunk()?);
        Some(usize::try_from(length).ok()? + PREFIX_BYTES)
    }

    pub fn placed_at(self, base_offset: Offset) -> Self {
        Self { base_offset, ..self }
    }

    header_fields! {
        stored_base_offset: Offset(i64) at 0;
        epoch: Epoch(i32) at 12;
        magic: u8 at 16;
        crc: u32 at 17;
        attributes: i16 at 21;
        last_offset_delta: i32 at 23;
        base_timestamp: Timestamp(i64) at 27;
        max_timestamp: Timestamp(i64) at 35;
        producer_id: i64 at 43;
        producer_epoch: i16 at 51;
        base_sequence: i32 at 53;
        count: i32 at 57;
    }

    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub fn last_offset(&self) -> Offset {
        self.base_offset + i64::from(self.last_offset_delta())
    }

    /// The offset at which the next batch starts.
    #[inline]
    pub fn end_offset(&self) -> Offset {
        self.last_offset() + 1
    }

    /// Whether it can come after a batch that ends at this offset and has this epoch.
    #[inline]
    pub fn follows(&self, end_offset: Offset, epoch: Epoch) -> bool {
        self.base_offset == end_offset && self.epoch() >= epoch
    }

    #[inline]
    pub fn is_control(&self) -> bool {
        self.attributes() & CONTROL_ATTRIBUTE != 0
    }

    /// Whether the two can be the same batch. Of one that text did not give exactly, only the place and the time count.
    pub fn agrees_with(&self, other: &Batch<'_>) -> bool {
        let outline =
            |batch: &Batch<'_>| (batch.base_offset, batch.last_offset(), batch.epoch(), batch.max_timestamp());
        let is_inexact = (self.attributes() | other.attributes()) & INEXACT != 0;
        self.bytes == other.bytes || is_inexact && outline(self) == outline(other)
    }

    #[inline]
    pub fn codec(&self) -> Result<Codec, CodecError> {
        Codec::from_attributes(self.attributes())
    }

    #[inline]
    pub fn crc_matches(&self) -> bool {
        crc32c::crc32c(&self.bytes[CRC_COVERS_FROM..]) == self.crc()
    }

    /// The records' bytes, decompressed if need be, for [`Self::records`].
    #[inline]
    pub fn payload(&self) -> Result<Cow<'a, [u8]>, CodecError> {
        let stored = &self.bytes[HEADER_BYTES..];
        match self.codec()? {
            Codec::None => Ok(Cow::Borrowed(stored)),
            codec => codec.decompress(stored).map(Cow::Owned),
        }
    }

    /// Visits the records up to the first that cannot be split from the rest.
    #[inline(always)]
    pub fn for_each_record(&self, mut visit: impl FnMut(&RawRecord<'_>)) -> Result<(), BadRecords> {
        // Nearly nine in ten real batches are exactly this, and here the visitor is compiled for it alone.
        const LONE_NO_OP: &[u8; 11] = &[20, 0, 0, 0, 1, 8, 1, RecordType::NoOp.key() as u8, 0, 0, 0];
        let mut offset = self.base_offset;
        if &self.bytes[HEADER_BYTES..] == LONE_NO_OP && (self.attributes(), self.count()) == (0, 1) {
            let (value, headers) = (Some(&LONE_NO_OP[6..10]), &LONE_NO_OP[10..]);
            visit(&RawRecord { offset, timestamp_delta: 0, key: None, value, headers, is_control: false });
            return Ok(());
        }
        let bad = |offset, reason: &dyn ToString| BadRecords { offset, reason: reason.to_string() };
        let payload = self.payload().map_err(|error| bad(offset, &error))?;
        for record in self.records(&payload) {
            let record = record.map_err(|fault| bad(offset, &fault))?;
            if record.offset < offset || record.offset > self.last_offset() {
                return Err(bad(offset, &"a record's offset is out of order"));
            }
            offset = record.offset + 1;
            visit(&record);
        }
        Ok(())
    }

    /// The records as stored, which make sense only if the batch is not compressed.
    #[inline]
    pub fn stored_records(&self) -> Records<'a> {
        self.records(&self.bytes[HEADER_BYTES..])
    }

    #[inline]
    pub fn records<'p>(&self, payload: &'p [u8]) -> Records<'p> {
        Records {
            reader: Reader::new(payload),
            remaining: self.count(),
            base_offset: self.base_offset,
            is_control: self.is_control(),
        }
    }
}

/// Why a batch's records cannot be read from `offset` on.
#[derive(Debug, Clone)]
pub struct BadRecords {
    pub offset: Offset,
    pub reason: String,
}

/// A record as a batch frames it.
#[derive(Debug, Clone, Copy)]
pub struct RawRecord<'a> {
    pub offset: Offset,
    pub timestamp_delta: i64,
    pub key: Option<&'a [u8]>,
    pub value: Option<&'a [u8]>,
    /// The count of headers, then the headers. Raft writes none.
    pub headers: &'a [u8],
    pub is_control: bool,
}

impl<'a> RawRecord<'a> {
    /// The value, taking null as empty.
    #[inline]
    pub fn value_bytes(&self) -> &'a [u8] {
        self.value.unwrap_or_default()
    }

    #[inline(always)]
    pub fn decode(&self) -> Result<Versioned<'a>, RecordError> {
        if self.is_control {
            Versioned::decode_control(self.key.unwrap_or_default(), self.value_bytes())
        } else {
            Versioned::decode_data(self.value_bytes())
        }
    }
}

/// The records of one batch. It ends after the first fault.
#[derive(Debug, Clone)]
pub struct Records<'a> {
    reader: Reader<'a>,
    remaining: i32,
    base_offset: Offset,
    is_control: bool,
}

impl<'a> Records<'a> {
    #[inline(always)]
    fn read(&mut self) -> Result<RawRecord<'a>, Fault> {
        let mut record = Reader::new(self.reader.varint_bytes()?.ok_or(Fault::NegativeLength)?);
        let _attributes = record.u8()?;
        Ok(RawRecord {
            timestamp_delta: record.varlong()?,
            offset: self.base_offset + i64::from(record.varint()?),
            key: record.varint_bytes()?,
            value: record.varint_bytes()?,
            headers: record.rest(),
            is_control: self.is_control,
        })
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<RawRecord<'a>, Fault>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let record = if self.remaining > 0 { self.read() } else { Err(self.reader.finish().err()?) };
        self.remaining = self.remaining.saturating_sub(1);
        if record.is_err() {
            (self.remaining, self.reader) = (0, Reader::new(&[]));
        }
        Some(record)
    }
}
