//! What sets apart a log that was rebuilt from the text of kafka-dump-log.
//!
//! Such a log is batches in memory, like any other. Where a line of the text was bad, a [`BadLine`] stands between the
//! batches. So the one scanner meets it in its place, and reports it as damage.

use std::fmt;

use super::batch::{HEADER_BYTES, MAGIC_POSITION};
use crate::wire::{Offset, Reader};
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineFault {
    Broken,
    LinesMissing,
    Repeated,
    EndsInBatch,
    Altered,
    NotDecoded,
    UnknownRecord,
    TooLarge,
    ToolFailed,
}

impl LineFault {
    const ALL: [Self; 9] = [
        Self::Broken,
        Self::LinesMissing,
        Self::Repeated,
        Self::EndsInBatch,
        Self::Altered,
        Self::NotDecoded,
        Self::UnknownRecord,
        Self::TooLarge,
        Self::ToolFailed,
    ];

    pub fn hint(self) -> &'static str {
        match self {
            Self::NotDecoded => "print the text with the Kafka release that wrote the log, or give the log's own files",
            Self::UnknownRecord => {
                "a newer Kafka, or a vendor's, may have printed it; give the log's own files instead"
            }
            Self::TooLarge => "give the log's own files instead",
            Self::ToolFailed => "give the log's own files instead; kraftlog reads past the damage in them",
            Self::Altered => {
                "if nobody edited the text, letters beyond ASCII were lost; print it again with LC_ALL=C.UTF-8"
            }
            _ => "print the text again straight into a file, with `> dump.txt`, or give the log's own files",
        }
    }
}

impl fmt::Display for LineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Broken => "the line was cut, wrapped or changed",
            Self::LinesMissing => "lines are missing here",
            Self::Repeated => "the text goes back to a batch that it has shown already",
            Self::EndsInBatch => "the text ends before all the records of this batch",
            Self::Altered => "the records of this batch do not match its CRC, so the text differs from the log",
            Self::NotDecoded => "kafka-dump-log could not decode this record",
            Self::UnknownRecord => "the record has a type, a field or a value that kraftlog does not know",
            Self::TooLarge => "the batch is past the limit for one that is read from text",
            Self::ToolFailed => "kafka-dump-log failed here, and did not print the rest",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadLine {
    /// It counts from 1.
    pub number: u64,
    pub fault: LineFault,
}

/// It stands where a batch has its length, epoch and magic byte, and is none of these.
const TAG: &[u8; MAGIC_POSITION + 1 - 8] = b"\xffbad line";

impl BadLine {
    /// The bytes that stand for it. `due` is the offset after the batch before, and `next` that of the batch after.
    pub fn to_bytes(self, due: Offset, next: Option<Offset>) -> Vec<u8> {
        let next = next.unwrap_or(Offset::UNKNOWN).0.to_be_bytes();
        let mut bytes =
            [&due.0.to_be_bytes()[..], TAG, &next, &self.number.to_be_bytes(), &[self.fault as u8]].concat();
        bytes.resize(HEADER_BYTES, 0);
        bytes
    }

    /// The one at the start of `damaged`. If no other damage follows it, also the offset of the batch after it.
    pub fn at_start_of(damaged: &[u8]) -> Option<(Self, Option<Offset>)> {
        let mut reader = Reader::new(damaged.get(8..)?.strip_prefix(TAG)?);
        let next = Offset(i64::from_be_bytes(reader.array().ok()?));
        let number = u64::from_be_bytes(reader.array().ok()?);
        let fault = *LineFault::ALL.get(usize::from(reader.u8().ok()?))?;
        let is_next_known = next >= Offset::ZERO && damaged.len() == HEADER_BYTES;
        Some((Self { number, fault }, is_next_known.then_some(next)))
    }
}

/// How much of a log its text left out, though no line was damaged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Unshown {
    /// Elections whose leader and voters are not known.
    pub elections: u64,
    /// Other control records, such as the voters of a dynamic quorum.
    pub control_records: u64,
    /// Batches that were compressed, so that their CRC says nothing of the text.
    pub unchecked_batches: u64,
    /// Records at the start, whose batch begins before the text does.
    pub leading_records: u64,
}

impl Unshown {
    pub fn add(&mut self, other: Self) {
        self.elections += other.elections;
        self.control_records += other.control_records;
        self.unchecked_batches += other.unchecked_batches;
        self.leading_records += other.leading_records;
    }

    /// What a reader of the answers must know.
    pub fn sentences(self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.elections > 0 {
            let elections = words::count(self.elections, "election");
            sentences.push(format!("the text does not show who won, so the answers leave out {elections}"));
        }
        if self.control_records > 0 {
            let records = words::count(self.control_records, "control record");
            sentences.push(format!(
                "--skip-record-metadata or an older tool has hidden {records}, so a dynamic quorum may pass for a \
                static one, and its voters may be out of date"
            ));
        }
        if self.unchecked_batches > 0 {
            let batches = words::count(self.unchecked_batches, "compressed batch");
            sentences.push(format!("the text could not be checked against the CRC of {batches}"));
        }
        if self.leading_records > 0 {
            let records = words::count(self.leading_records, "record");
            sentences.push(format!("the text begins inside a batch, so the answers leave out {records}"));
        }
        sentences
    }
}
