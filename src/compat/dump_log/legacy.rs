//! Messages of magic 0 and 1, which brokers wrote before Kafka 0.11 and, on request, until 3.x.

use super::frame::Reason;
use crate::files::limits::DECOMPRESSED_BYTES;
use crate::log::batch::{Batch, LOG_APPEND_TIME, PREFIX_BYTES, SMALLEST_LENGTH};
use crate::log::codec::Codec;
use crate::wire::{Fault, Reader};

/// After its offset and length: CRC, magic, attributes, a timestamp from magic 1 on, key and value.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    pub offset: i64,
    pub crc: u32,
    pub magic: i8,
    attributes: i16,
    /// -1 in magic 0.
    pub timestamp: i64,
    /// From the magic on, which is what the CRC covers.
    covered: &'a [u8],
    key_and_value: &'a [u8],
}

impl<'a> Message<'a> {
    /// Takes all of `bytes` as one message.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader::new(bytes);
        let (offset, _length, crc) = (reader.i64().ok()?, reader.i32().ok()?, reader.i32().ok()? as u32);
        let (covered, magic, attributes) = (reader.rest(), reader.i8().ok()?, reader.u8().ok()?.into());
        let timestamp = if magic == 0 { -1 } else { reader.i64().ok()? };
        Some(Self { offset, crc, magic, attributes, timestamp, covered, key_and_value: reader.rest() })
    }

    pub fn is_valid(&self) -> bool {
        crc32fast::hash(self.covered) == self.crc
    }

    pub fn is_log_append_time(&self) -> bool {
        self.attributes & LOG_APPEND_TIME != 0
    }

    pub fn codec(&self) -> Result<Codec, Reason> {
        Codec::from_attributes(self.attributes).map_err(|error| error.to_string())
    }

    /// The key, the value's size as stored, and what follows that.
    fn split(&self) -> Result<(i32, &'a [u8], i32, Reader<'a>), Reason> {
        let mut reader = Reader::new(self.key_and_value);
        let mut read = || {
            let key_size = reader.i32()?;
            Ok((key_size, reader.take(key_size.max(0) as usize)?, reader.i32()?, reader))
        };
        read().map_err(|_: Fault| "a message's key runs past its end".into())
    }

    /// The sizes of key and value as stored; a negative one means null.
    pub fn sizes(&self) -> Result<(i32, i32), Reason> {
        self.split().map(|(key_size, _, value_size, _)| (key_size, value_size))
    }

    pub fn key(&self) -> Result<Option<&'a [u8]>, Reason> {
        self.split().map(|(size, key, ..)| (size >= 0).then_some(key))
    }

    pub fn value(&self) -> Result<Option<&'a [u8]>, Reason> {
        let (_, _, size, mut rest) = self.split()?;
        let value = usize::try_from(size).ok().map(|size| rest.take(size));
        value.transpose().map_err(|_| "a message's value runs past its end".into())
    }

    /// Visits the message itself, or those that it wraps if it is compressed.
    pub fn for_each(&self, mut visit: impl FnMut(&Message<'_>) -> Result<(), Reason>) -> Result<(), Reason> {
        if self.codec()? == Codec::None {
            return visit(self);
        }
        let unpacked = self.unpack()?;
        let inner = split_messages(&unpacked)?;
        let last = inner.last().ok_or("a compressed message is empty")?.offset;
        // From magic 1 on, inner offsets are relative. Some old clients left the wrapper's at 0.
        let base = match self.offset {
            _ if self.magic == 0 => 0,
            0 => 0,
            wrapper if wrapper < last => return Err(format!("a message at offset {wrapper} wraps offset {last}")),
            wrapper => wrapper.wrapping_sub(last),
        };
        for mut message in inner {
            if message.codec()? != Codec::None {
                return Err("a compressed message wraps another".into());
            }
            if message.magic == 1 && self.magic == 1 && self.is_log_append_time() {
                message.timestamp = self.timestamp;
            }
            visit(&Message { offset: message.offset.wrapping_add(base), ..message })?;
        }
        Ok(())
    }

    fn unpack(&self) -> Result<Vec<u8>, Reason> {
        let packed = self.value()?.ok_or("a compressed message has no value")?;
        match self.codec()? {
            Codec::Zstd => Err("zstd needs magic 2".into()),
            Codec::Lz4 if self.magic == 0 => unpack_early_lz4(packed).ok_or_else(|| "the lz4 data is corrupt".into()),
            codec => codec.decompress(packed).map_err(|error| error.to_string()),
        }
    }
}

/// A last message that is cut short is dropped in silence, as in Kafka.
fn split_messages(mut bytes: &[u8]) -> Result<Vec<Message<'_>>, Reason> {
    let mut messages = Vec::new();
    while bytes.len() >= PREFIX_BYTES {
        let size = Batch::declared_size(bytes).filter(|size| *size >= PREFIX_BYTES + SMALLEST_LENGTH as usize);
        let Some((message, rest)) = bytes.split_at_checked(size.ok_or("an inner message is too small")?) else { break };
        messages.extend(Message::new(message));
        bytes = rest;
    }
    Ok(messages)
}

/// With magic 0, Kafka got the frame header's checksum wrong, so no ordinary frame decoder accepts it.
fn unpack_early_lz4(packed: &[u8]) -> Option<Vec<u8>> {
    const FRAME_MAGIC: [u8; 4] = [0x04, 0x22, 0x4d, 0x18];
    const HAS_CONTENT_SIZE: u8 = 0x08;
    const HAS_BLOCK_CHECKSUMS: u8 = 0x10;
    const STORED: u32 = 1 << 31;
    let mut reader = Reader::new(packed.strip_prefix(&FRAME_MAGIC)?);
    let [flags, block_code] = reader.array().ok()?;
    if flags & 0xe3 != 0x60 || block_code & 0xcf != 0x40 {
        return None;
    }
    reader.take(if flags & HAS_CONTENT_SIZE == 0 { 1 } else { 9 }).ok()?;
    let (mut unpacked, mut scratch) = (Vec::new(), vec![0; 1 << (8 + 2 * (block_code >> 4))]);
    while unpacked.len() <= DECOMPRESSED_BYTES {
        let length = u32::from_le_bytes(reader.array().ok()?);
        match reader.take((length & !STORED) as usize).ok()? {
            [] => return Some(unpacked),
            block if length & STORED != 0 => unpacked.extend_from_slice(block),
            block => {
                let size = lz4_flex::block::decompress_into(block, &mut scratch).ok()?;
                unpacked.extend_from_slice(&scratch[..size]);
            }
        }
        reader.take(if flags & HAS_BLOCK_CHECKSUMS == 0 { 0 } else { 4 }).ok()?;
    }
    None
}
