//! Batch headers, for `dump --batches`.

use super::text::cells;
use super::{Cell, Column, Presentation};
use crate::files::SourceFile;
use crate::log::{Batch, Mark, Place};
use crate::row::{Row, Value, row};

pub const COLUMNS: &[Column] = &[
    Column::number("OFFSET"),
    Column::time("TIME"),
    Column::number("EPOCH"),
    Column::number("RECORDS"),
    Column::number("BYTES"),
    Column::text("KIND"),
    Column::text("CRC").optional(2),
    Column::number("POSITION"),
    Column::text("FILE").optional(1),
];

pub struct Header {
    last: Mark,
    count: i32,
    size: usize,
    is_control: bool,
    codec: &'static str,
    crc: u32,
    position: u64,
    file: String,
}

impl Header {
    pub fn of(batch: &Batch<'_>, place: Place, file: &SourceFile) -> Self {
        Self {
            last: Mark::within(batch, batch.last_offset()),
            count: batch.count(),
            size: batch.bytes().len(),
            is_control: batch.is_control(),
            codec: batch.codec().map_or("unknown", |codec| codec.name()),
            crc: batch.crc(),
            position: place.position,
            file: file.name().to_owned(),
        }
    }

    pub fn row(&self) -> Row<'_> {
        row! {
            "baseOffset": self.last.base_offset,
            "lastOffset": self.last.offset,
            "count": self.count,
            "epoch": self.last.epoch,
            "timestamp": self.last.timestamp,
            "time": Value::Time(self.last.timestamp),
            "isControl": self.is_control,
            "compression": self.codec,
            "crc": self.crc,
            "size": self.size,
            "position": self.position,
            "file": &self.file,
        }
    }

    pub fn line(&self, look: &Presentation) -> Vec<Cell> {
        let Mark { base_offset, timestamp, epoch, .. } = self.last;
        let kind = if self.is_control { "control" } else { "data" };
        cells![
            base_offset,
            look.clock.full(timestamp),
            epoch,
            self.count,
            self.size,
            kind,
            self.crc,
            self.position,
            &self.file
        ]
    }
}
