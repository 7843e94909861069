//! What can be wrong with the bytes of a segment or snapshot.

use std::fmt;
use std::path::PathBuf;

use super::from_text::BadLine;
use crate::wire::{Epoch, Offset};
use crate::words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Damage {
    pub kind: DamageKind,
    /// For a gap between segments, the missing one if its index is still there, or else the next.
    pub file: PathBuf,
    pub position: u64,
    /// How many bytes could not be used.
    pub length: u64,
    /// The offset that was due here. In a snapshot, offsets count from the file's start.
    pub offset: Offset,
    /// The offset of the next sound batch, or `None` if there is none.
    pub resumes_at: Option<Offset>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DamageKind {
    /// The file ends inside a batch.
    TornTail,
    /// Zeros stand where batches should, from a batch's start to the file's end.
    ZeroedTail,
    /// A batch does not match its CRC.
    BadCrc,
    /// Bytes that are no batch.
    Garbage,
    /// A batch's length or magic byte is wrong. Its CRC proves the rest, so nothing is lost.
    BadFraming,
    /// A batch's base offset is wrong. Its neighbours prove the right one, so nothing is lost.
    BadOffset {
        stored: Offset,
        follows_damage: bool,
    },
    /// Offsets are skipped between sound batches.
    Gap,
    /// A batch starts at an offset that was already used.
    OffsetsGoBack,
    EpochGoesBack {
        from: Epoch,
        to: Epoch,
    },
    /// A batch matches its CRC, but its records cannot be split.
    BadRecords {
        reason: String,
    },
    /// A snapshot does not begin with its header.
    NoHeader,
    /// A snapshot does not end with its footer, so it may lack any number of records.
    NoFooter,
    /// The log was rebuilt from text, and the text is at fault. The log itself may be sound.
    BadLine(BadLine),
}

impl Damage {
    /// Whether records are, or may be, missing because of it.
    pub fn loses_records(&self) -> bool {
        use DamageKind::*;
        !matches!(self.kind, BadFraming | BadOffset { .. } | OffsetsGoBack | EpochGoesBack { .. })
            && self.resumes_at.is_none_or(|resumes_at| resumes_at > self.offset)
    }

    /// What is wrong and what it costs, without the place.
    pub fn describe(&self) -> String {
        let (offset, bytes) = (self.offset, words::count(self.length, "byte"));
        let what = match &self.kind {
            DamageKind::TornTail => format!("the file ends {bytes} into a batch"),
            DamageKind::ZeroedTail => format!("the file ends in {bytes} of zeros"),
            DamageKind::BadCrc => format!("a batch does not match its CRC, and {bytes} cannot be used"),
            DamageKind::Garbage => format!("no batch starts here, and {bytes} cannot be used"),
            DamageKind::BadFraming => {
                format!("the batch at offset {offset} has a wrong length or magic byte; its records are intact")
            }
            // Beside the offsets that were lost, one more number would only confuse.
            DamageKind::BadOffset { follows_damage: true, .. } => {
                format!(
                    "the batch at offset {offset}, right after the damage, has a wrong offset; its records are intact"
                )
            }
            DamageKind::BadOffset { stored, .. } => {
                format!("the batch at offset {offset} claims offset {stored}; its records are intact")
            }
            DamageKind::Gap => "the log has a gap".into(),
            DamageKind::OffsetsGoBack => {
                format!("offsets go back to {} where {offset} was due", self.resumes_at.unwrap_or_default())
            }
            DamageKind::EpochGoesBack { from, to } => {
                format!("the epoch goes back from {from} to {to} at offset {offset}")
            }
            DamageKind::BadRecords { reason } => {
                format!("a batch matches its CRC but its records cannot be read: {reason}")
            }
            DamageKind::BadLine(BadLine { number, fault }) => format!("line {number}: {fault}"),
            DamageKind::NoHeader => return "the snapshot does not begin with a header".into(),
            DamageKind::NoFooter => return "the snapshot has no footer, so it may be cut short".into(),
        };
        match self.resumes_at {
            _ if !self.loses_records() => what,
            Some(resumes_at) => format!("{what}; lost: {}", words::offsets(offset, resumes_at - 1)),
            None => format!("{what}; lost: offset {offset} and any after it"),
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            DamageKind::Gap if self.position == 0 => write!(f, "{}: {}", self.file.display(), self.describe()),
            // The file's path is that of the text, and then its name.
            DamageKind::BadLine(_) => {
                write!(f, "{}, {}", self.file.parent().unwrap_or(&self.file).display(), self.describe())
            }
            _ => write!(f, "{}, byte {}: {}", self.file.display(), self.position, self.describe()),
        }
    }
}
