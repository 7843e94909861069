//! What a reader can meet in a log and read past.

use std::fmt;
use std::path::PathBuf;

use super::Rejection;
use crate::files::SourceFile;
use crate::log::batch::BadRecords;
use crate::log::{Batch, Damage, DamageKind, Place};
use crate::record::{RecordError, RecordType};
use crate::wire::Offset;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RecordPlace {
    pub file: PathBuf,
    /// Of the record's batch.
    pub position: u64,
    pub offset: Offset,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    Damage(Damage),
    Undecodable { place: RecordPlace, error: RecordError },
    Rejected { place: RecordPlace, record_type: RecordType, rejection: Rejection },
}

/// The advice for a record that is only unknown to us.
pub const KEEP_UNKNOWN: &str =
    "keep the log as it is, and start the Kafka that wrote this record: a newer release, or a vendor's";

impl Problem {
    /// A batch that matches its CRC, but whose records cannot all be split.
    pub fn bad_records(file: &SourceFile, place: Place, batch: &Batch<'_>, bad: BadRecords) -> Self {
        let kind = DamageKind::BadRecords { reason: bad.reason };
        let file = file.path.clone();
        let offset = bad.offset;
        Self::Damage(Damage {
            kind,
            file,
            position: place.position,
            length: 0,
            offset,
            resumes_at: Some(batch.end_offset()),
        })
    }

    pub fn undecodable(file: &SourceFile, place: Place, offset: Offset, error: RecordError) -> Self {
        Self::Undecodable { place: RecordPlace { file: file.path.clone(), position: place.position, offset }, error }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (RecordPlace { file, position, offset }, what) = match self {
            Self::Damage(damage) => return damage.fmt(f),
            Self::Undecodable { place, error } => (place, format!("cannot be decoded: {error}")),
            Self::Rejected { place, record_type, rejection } => {
                (place, format!("({}) does not fit the state: {rejection}", record_type.short_name()))
            }
        };
        write!(f, "{}, byte {position}: the record at offset {offset} {what}", file.display())
    }
}

/// The first problems in full, and a count of all, so that a hopeless file cannot fill memory.
#[derive(Debug, Clone, Default)]
pub struct Problems {
    pub first: Vec<Problem>,
    pub damage: u64,
    pub undecodable: u64,
    pub rejected: u64,
}

impl Problems {
    const KEPT_OF_EACH_KIND: u64 = 100;

    /// Returns false for one that is known already, as when a replay resumes at the batch that has it.
    pub fn add(&mut self, problem: &Problem) -> bool {
        if matches!(problem, Problem::Damage(_)) && self.first.contains(problem) {
            return false;
        }
        let count = match problem {
            Problem::Damage(_) => &mut self.damage,
            Problem::Undecodable { .. } => &mut self.undecodable,
            Problem::Rejected { .. } => &mut self.rejected,
        };
        *count += 1;
        if *count <= Self::KEPT_OF_EACH_KIND {
            self.first.push(problem.clone());
        }
        true
    }

    pub fn count(&self) -> u64 {
        self.damage + self.undecodable + self.rejected
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }
}
