//! Kafka's compression codecs. Raft never compresses, but its reader accepts compressed batches, and so do we.

use std::io::{self, Read};

use crate::files::limits::DECOMPRESSED_BYTES;
use crate::sys::memory;
use crate::wire::Reader;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    None,
    Gzip,
    Snappy,
    Lz4,
    Zstd,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CodecError {
    #[error("compression codec {0} is unknown")]
    Unknown(u8),
    #[error("the records unpack to more than the limit of {} MiB", DECOMPRESSED_BYTES >> 20)]
    TooLarge,
    #[error("there is not enough memory to unpack the records, which may be sound; allow more memory and try again")]
    NoMemory,
    #[error("the {} data is corrupt: {reason}", codec.name())]
    Corrupt { codec: Codec, reason: String },
}

const XERIAL_MAGIC: &[u8] = b"\x82SNAPPY\0";

impl Codec {
    #[inline(always)]
    pub fn from_attributes(attributes: i16) -> Result<Self, CodecError> {
        match attributes as u8 & 7 {
            0 => Ok(Self::None),
            1 => Ok(Self::Gzip),
            2 => Ok(Self::Snappy),
            3 => Ok(Self::Lz4),
            4 => Ok(Self::Zstd),
            other => Err(CodecError::Unknown(other)),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Gzip => "gzip",
            Self::Snappy => "snappy",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
        }
    }

    pub fn decompress(self, mut packed: &[u8]) -> Result<Vec<u8>, CodecError> {
        let mut out = Vec::new();
        match self {
            Self::None => memory::append(&mut out, packed).map_err(|_| CodecError::NoMemory)?,
            Self::Gzip => self.drain(flate2::bufread::MultiGzDecoder::new(packed), &mut out)?,
            Self::Lz4 => self.drain(lz4_flex::frame::FrameDecoder::new(packed), &mut out)?,
            Self::Zstd => {
                // A flush in the producer can end one frame and begin another.
                while !packed.is_empty() {
                    let frame =
                        ruzstd::decoding::StreamingDecoder::new(&mut packed).map_err(|error| self.corrupt(error))?;
                    self.drain(frame, &mut out)?;
                }
            }
            Self::Snappy => self.unsnap(packed, &mut out)?,
        }
        Ok(out)
    }

    fn drain(self, decoder: impl Read, out: &mut Vec<u8>) -> Result<(), CodecError> {
        let room = (DECOMPRESSED_BYTES + 1 - out.len()) as u64;
        memory::append_all(out, decoder.take(room)).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => CodecError::NoMemory,
            _ => self.corrupt(error),
        })?;
        if out.len() > DECOMPRESSED_BYTES { Err(CodecError::TooLarge) } else { Ok(()) }
    }

    /// Java producers frame their blocks as xerial's library does; other clients send one bare block.
    fn unsnap(self, packed: &[u8], out: &mut Vec<u8>) -> Result<(), CodecError> {
        if !packed.starts_with(XERIAL_MAGIC) {
            return self.unsnap_block(packed, out);
        }
        let mut reader = Reader::new(packed);
        while !reader.rest().is_empty() {
            if reader.rest().starts_with(XERIAL_MAGIC) {
                reader.take(XERIAL_MAGIC.len() + 8).map_err(|fault| self.corrupt(fault))?;
            } else {
                let block = reader.i32().and_then(|length| reader.take(length as u32 as usize));
                self.unsnap_block(block.map_err(|fault| self.corrupt(fault))?, out)?;
            }
        }
        Ok(())
    }

    fn unsnap_block(self, block: &[u8], out: &mut Vec<u8>) -> Result<(), CodecError> {
        /// Snappy's best case is 64 bytes from 3.
        const MAX_RATIO: usize = 22;
        let start = out.len();
        let size = snap::raw::decompress_len(block).map_err(|error| self.corrupt(error))?;
        if size > DECOMPRESSED_BYTES - start {
            return Err(CodecError::TooLarge);
        }
        if size / MAX_RATIO > block.len() {
            return Err(self.corrupt("a block claims more bytes than it can hold"));
        }
        out.try_reserve(size).map_err(|_| CodecError::NoMemory)?;
        out.resize(start + size, 0);
        snap::raw::Decoder::new().decompress(block, &mut out[start..]).map(drop).map_err(|error| self.corrupt(error))
    }

    fn corrupt(self, reason: impl ToString) -> CodecError {
        CodecError::Corrupt { codec: self, reason: reason.to_string() }
    }
}
