//! Takes encoded records to the image, holding back those of a metadata transaction until it commits.

use std::ops::Range;
use std::path::PathBuf;

use super::{Image, Observer, Problem, RecordPlace, Rejection};
use crate::files::SourceFile;
use crate::log::{Mark, Place, RawRecord};
use crate::record::metadata::PartitionChange;
use crate::record::{Record, RecordType, Versioned, peek_partition_change, read_partition_change};

const NO_OP: &[u8] = &[1, RecordType::NoOp.key() as u8, 0, 0];

#[derive(Debug, Clone)]
pub struct Transaction {
    pub began_at: Mark,
    /// The values, still encoded, because a migration's transaction holds the whole cluster.
    values: Vec<u8>,
    records: Vec<Withheld>,
    files: Vec<PathBuf>,
}

#[derive(Debug, Clone)]
struct Withheld {
    at: Mark,
    value: Range<usize>,
    file: usize,
    position: u64,
}

/// An image and the transaction that is open on it.
#[derive(Debug, Clone, Default)]
pub struct Loader {
    pub image: Image,
    pub transaction: Option<Transaction>,
}

impl Loader {
    /// Applies the two records that make up nearly all of a log, and returns false for anything else or amiss.
    #[inline(always)]
    pub fn apply_common(&mut self, raw: &RawRecord<'_>, at: Mark, observer: &mut impl Observer) -> bool {
        match raw.value_bytes() {
            _ if raw.is_control => false,
            NO_OP => true,
            _ if self.transaction.is_some() => false,
            value if self.is_out_of_focus(value) => true,
            value => {
                let mut change = PartitionChange::default();
                read_partition_change(value, &mut change).is_some()
                    && self.image.change_partition(&change, at, observer).is_ok()
            }
        }
    }

    #[inline(always)]
    fn is_out_of_focus(&mut self, value: &[u8]) -> bool {
        let topics = &mut self.image.topics;
        !self.image.focus.is_everything()
            && peek_partition_change(value)
                .and_then(|(id, _)| topics.all.slot(id))
                .is_some_and(|slot| !topics.all[slot].is_tracked)
    }

    #[inline(never)]
    pub fn apply(
        &mut self,
        raw: &RawRecord<'_>,
        at: Mark,
        file: &SourceFile,
        place: Place,
        observer: &mut impl Observer,
        problems: &mut Vec<Problem>,
    ) {
        let record = match raw.decode() {
            Ok(decoded) => decoded.record,
            Err(error) => return problems.push(Problem::undecodable(file, place, at.offset, error)),
        };
        let outcome = match (&record, &mut self.transaction) {
            (Record::BeginTransaction(_), Some(open)) => {
                Err(Rejection::NestedTransaction { began_at: open.began_at.offset })
            }
            (Record::BeginTransaction(_), None) => {
                self.transaction =
                    Some(Transaction { began_at: at, values: Vec::new(), records: Vec::new(), files: Vec::new() });
                Ok(())
            }
            (Record::EndTransaction(_) | Record::AbortTransaction(_), None) => Err(Rejection::NoTransaction),
            (Record::EndTransaction(_), Some(_)) => return self.commit(observer, problems),
            (Record::AbortTransaction(_), Some(_)) => return self.transaction = None,
            // Raft's records take effect when they are appended.
            (_, Some(open)) if !raw.is_control => return open.withhold(raw.value_bytes(), at, file, place),
            _ => self.image.apply(&record, at, observer),
        };
        if let Err(rejection) = outcome {
            let place = RecordPlace { file: file.path.clone(), position: place.position, offset: at.offset };
            problems.push(Problem::Rejected { place, record_type: record.record_type(), rejection });
        }
    }

    pub fn commit(&mut self, observer: &mut impl Observer, problems: &mut Vec<Problem>) {
        let Some(Transaction { values, records, files, .. }) = self.transaction.take() else { return };
        for Withheld { at, value, file, position } in records {
            let Ok(Versioned { record, .. }) = Versioned::decode_data(&values[value]) else { continue };
            if let Err(rejection) = self.image.apply(&record, at, observer) {
                let place = RecordPlace { file: files[file].clone(), position, offset: at.offset };
                problems.push(Problem::Rejected { place, record_type: record.record_type(), rejection });
            }
        }
    }
}

impl Transaction {
    fn withhold(&mut self, value: &[u8], at: Mark, file: &SourceFile, place: Place) {
        if self.files.last().is_none_or(|last| last.as_os_str() != file.path.as_os_str()) {
            self.files.push(file.path.clone());
        }
        let start = self.values.len();
        self.values.extend_from_slice(value);
        self.records.push(Withheld {
            at,
            value: start..self.values.len(),
            file: self.files.len() - 1,
            position: place.position,
        });
    }
}
