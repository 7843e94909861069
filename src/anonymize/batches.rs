//! Writes a segment or a snapshot anew, batch by batch. Damage stays damage of its kind, but loses its bytes.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{StandIns, records};
use crate::files::file::Contents;
use crate::log::batch::{CRC_COVERS_FROM, HEADER_BYTES, MAGIC, MAGIC_POSITION, PREFIX_BYTES};
use crate::log::codec::Codec;
use crate::log::walk::{Search, claimed_end, classify, sound_batch};
use crate::log::{Batch, DamageKind, RawRecord};
use crate::wire::put_varint;

// Where the fields of a batch's header start.
const LENGTH_POSITION: usize = 8;
const CODEC_POSITION: usize = 22;
const LAST_DELTA_POSITION: usize = 23;
const COUNT_POSITION: usize = 57;

const CODEC_BITS: u8 = 7;
const GZIP: u8 = 1;
/// No record, no compressed data and no batch begins or ends with this byte.
const UNREADABLE: u8 = 0xff;
const NO_HEADERS: &[u8] = &[0];
/// A count of 1, an empty name and a null value.
const ONE_EMPTY_HEADER: &[u8] = &[2, 0, 1];

/// What is known of a file once all of it has been written.
#[derive(Default)]
pub struct Outcome {
    pub size: u64,
    /// By how much the bytes from each position of the original on have moved.
    pub shifts: BTreeMap<u64, i64>,
    /// For each thing that is left out, its first position in the original and how often it came.
    pub left_out: BTreeMap<&'static str, (u64, u64)>,
}

/// Yields the new file's bytes, and never holds more than one batch of them.
pub struct Rewriter<'a> {
    original: Contents,
    position: usize,
    end: usize,
    search: Search,
    stand_ins: &'a mut StandIns,
    piece: Cursor<Vec<u8>>,
    outcome: Outcome,
}

impl<'a> Rewriter<'a> {
    /// It takes at most `size` bytes of the original.
    pub fn new(original: Contents, size: usize, stand_ins: &'a mut StandIns) -> Self {
        let end = size.min(original.len());
        let (piece, outcome) = Default::default();
        Self { original, position: 0, end, search: Search::new(end), stand_ins, piece, outcome }
    }

    /// Runs through the file without keeping the result. An archive needs a file's size before its bytes.
    pub fn measure(mut self) -> io::Result<Outcome> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(self.outcome)
    }

    /// The next batch, or the damage up to it.
    fn next_piece(&mut self) -> io::Result<Vec<u8>> {
        let original = self.original.clone();
        let rest = &original[self.position..self.end];
        let (length, piece) = match sound_batch(rest) {
            Some(batch) => (batch.bytes().len(), self.batch(&batch)?),
            None => {
                let length = self.search.distance_to_sound_batch(rest);
                (length, self.damage(&rest[..length], length == rest.len())?)
            }
        };
        self.position += length;
        self.outcome.size += piece.len() as u64;
        if piece.len() != length {
            self.outcome.shifts.insert(self.position as u64, self.outcome.size as i64 - self.position as i64);
        }
        Ok(piece)
    }

    fn batch(&mut self, batch: &Batch<'_>) -> io::Result<Vec<u8>> {
        let mut bytes = batch.bytes()[..HEADER_BYTES].to_vec();
        match batch.payload() {
            Ok(payload) if batch.codec() == Ok(Codec::None) => bytes.extend(self.records(batch, &payload)),
            // Unpacked, it could pass the limit of a batch's size.
            Ok(payload) => {
                bytes[CODEC_POSITION] = bytes[CODEC_POSITION] & !CODEC_BITS | GZIP;
                let mut packed = GzEncoder::new(bytes, Compression::default());
                packed.write_all(&self.records(batch, &payload))?;
                bytes = packed.finish()?;
            }
            Err(_) => {
                self.leave_out("the records of a batch that cannot be unpacked");
                bytes.push(UNREADABLE);
            }
        }
        // A length that was wrong stays wrong by as much.
        let stored_length = i32::from_be_bytes(std::array::from_fn(|index| bytes[LENGTH_POSITION + index]));
        let growth = bytes.len() as i32 - batch.bytes().len() as i32;
        set_length(&mut bytes, stored_length.wrapping_add(growth));
        let crc = crc32c::crc32c(&bytes[CRC_COVERS_FROM..]);
        bytes[MAGIC_POSITION + 1..CRC_COVERS_FROM].copy_from_slice(&crc.to_be_bytes());
        Ok(bytes)
    }

    fn records(&mut self, batch: &Batch<'_>, payload: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(payload.len());
        for raw in batch.records(payload) {
            let Ok(raw) = raw else {
                self.leave_out("the rest of a batch whose records cannot be read");
                out.push(UNREADABLE);
                break;
            };
            let record = self.record(&raw, raw.offset - batch.base_offset);
            put_sized(&mut out, Some(&record));
        }
        out
    }

    fn record(&mut self, raw: &RawRecord<'_>, offset_delta: i64) -> Vec<u8> {
        let rewritten = records::rewrite(raw, self.stand_ins);
        if let Some(what) = rewritten.left_out {
            self.leave_out(what);
        }
        // No attributes.
        let mut record = vec![0];
        put_varint(&mut record, raw.timestamp_delta);
        put_varint(&mut record, offset_delta);
        put_sized(&mut record, rewritten.key.as_deref());
        put_sized(&mut record, rewritten.value.as_deref());
        if raw.headers == NO_HEADERS {
            record.extend(NO_HEADERS);
        } else {
            self.leave_out("the headers of a record");
            record.extend(ONE_EMPTY_HEADER);
        }
        record
    }

    /// As many bytes, in which a reader finds the same damage.
    fn damage(&mut self, damaged: &[u8], ends_file: bool) -> io::Result<Vec<u8>> {
        let mut blank = vec![0; damaged.len()];
        match (classify(damaged, ends_file), Batch::spanning(damaged)) {
            (DamageKind::BadFraming, Some(batch)) => return self.batch(&batch),
            (DamageKind::ZeroedTail, _) => return Ok(blank),
            (DamageKind::Garbage, _) => blank.fill(UNREADABLE),
            (_, Some(batch)) => keep_frame(&batch, &mut blank),
            (_, None) => blank.iter_mut().skip(MAGIC_POSITION).take(1).for_each(|byte| *byte = MAGIC),
        }
        self.leave_out("bytes that are damaged");
        Ok(blank)
    }

    fn leave_out(&mut self, what: &'static str) {
        self.outcome.left_out.entry(what).or_insert((self.position as u64, 0)).1 += 1;
    }
}

impl Read for Rewriter<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 && self.position < self.end {
            self.piece = Cursor::new(self.next_piece()?);
        }
        self.piece.read(buffer)
    }
}

/// Copies what a reader learns from the header of a damaged batch, as far as that is surely numbers and not text.
fn keep_frame(batch: &Batch<'_>, blank: &mut [u8]) {
    const SURELY_NO_TEXT: i64 = 1 << 48;
    let damaged = batch.bytes();
    // A torn batch claims more bytes than there are, and it does not matter how many more.
    let claimed_size = Batch::declared_size(damaged).unwrap_or(usize::MAX).min(damaged.len() + 1);
    set_length(blank, (claimed_size - PREFIX_BYTES) as i32);
    blank[MAGIC_POSITION] = MAGIC;
    if (0..SURELY_NO_TEXT).contains(&batch.base_offset.0) && claimed_end(damaged, batch.base_offset).is_some() {
        for field in [0..LENGTH_POSITION, LAST_DELTA_POSITION..LAST_DELTA_POSITION + 4, COUNT_POSITION..HEADER_BYTES] {
            blank[field.clone()].copy_from_slice(&damaged[field]);
        }
    }
}

fn set_length(batch: &mut [u8], length: i32) {
    batch[LENGTH_POSITION..PREFIX_BYTES].copy_from_slice(&length.to_be_bytes());
}

fn put_sized(out: &mut Vec<u8>, bytes: Option<&[u8]>) {
    put_varint(out, bytes.map_or(-1, |bytes| bytes.len() as i64));
    out.extend(bytes.unwrap_or_default());
}
