//! Writes batches as Kafka's Raft layer does: uncompressed, one timestamp, no producer.

use super::batch::{CONTROL_ATTRIBUTE, CRC_COVERS_FROM, HEADER_BYTES, MAGIC, PREFIX_BYTES};
use crate::record::Versioned;
use crate::wire::{Epoch, Offset, Timestamp, put_varint, varint_size};

/// Collects the records of one batch, all data or all control, and can then be used again.
#[derive(Debug, Clone, Default)]
pub struct BatchBuilder {
    records: Vec<u8>,
    count: i32,
    is_control: bool,
}

impl BatchBuilder {
    /// Its batch is a control batch even if it stays empty.
    pub fn of_control_records() -> Self {
        Self { is_control: true, ..Self::default() }
    }

    pub fn count(&self) -> i32 {
        self.count
    }

    /// The size of the batch if it were finished now.
    pub fn size(&self) -> usize {
        HEADER_BYTES + self.records.len()
    }

    pub fn push(&mut self, record: &Versioned<'_>) {
        self.push_encoded(record.key(), &record.to_bytes());
    }

    /// Adds a record as [`Versioned::key`] and [`Versioned::encode`] give it.
    pub fn push_encoded(&mut self, control_key: Option<[u8; 4]>, value: &[u8]) {
        let key = control_key.as_ref().map_or(&[][..], |key| key);
        let (offset_delta, value_length) = (self.count.into(), value.len() as i64);
        // The attributes, timestamp delta, key length and header count take a byte each.
        let size = 4 + varint_size(offset_delta) + key.len() + varint_size(value_length) + value.len();
        put_varint(&mut self.records, size as i64);
        self.records.extend([0, 0]);
        put_varint(&mut self.records, offset_delta);
        put_varint(&mut self.records, control_key.map_or(-1, |key| key.len() as i64));
        self.records.extend_from_slice(key);
        put_varint(&mut self.records, value_length);
        self.records.extend_from_slice(value);
        self.records.push(0);
        self.count += 1;
        self.is_control = control_key.is_some();
    }

    /// Appends the batch to `out`, empties the builder and returns the next batch's offset.
    pub fn finish(&mut self, base_offset: Offset, epoch: Epoch, timestamp: Timestamp, out: &mut Vec<u8>) -> Offset {
        let start = out.len();
        out.extend(base_offset.0.to_be_bytes());
        out.extend(((self.size() - PREFIX_BYTES) as i32).to_be_bytes());
        out.extend(epoch.0.to_be_bytes());
        out.extend([MAGIC, 0, 0, 0, 0]);
        out.extend(if self.is_control { CONTROL_ATTRIBUTE } else { 0 }.to_be_bytes());
        out.extend((self.count - 1).to_be_bytes());
        out.extend([timestamp.0.to_be_bytes(); 2].as_flattened());
        // Producer id, producer epoch and base sequence are all -1.
        out.extend([0xff; 14]);
        out.extend(self.count.to_be_bytes());
        out.append(&mut self.records);
        let covered = start + CRC_COVERS_FROM;
        let crc = crc32c::crc32c(&out[covered..]);
        out[covered - 4..covered].copy_from_slice(&crc.to_be_bytes());
        base_offset + i64::from(std::mem::take(&mut self.count))
    }
}
