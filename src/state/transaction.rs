//! Metadata transactions, which make several batches one change.
//!
//! Kafka has two ways with them. A broker holds their records back until they commit, as [`Loader`] does. A controller
//! applies them at once and takes them back on an abort, as [`ControllerImage`] does. Both obey [`Marker::check`].

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Image, Observer, Problem, RecordPlace, Rejection};
use crate::files::SourceFile;
use crate::log::{Brief, Entry, Log, Mark, Place, RawRecord};
use crate::record::metadata::{Partition, PartitionChange};
use crate::record::{Record, RecordType, Versioned, data_key, peek_partition_change, read_in_place};
use crate::wire::Offset;

const NO_OP: &[u8] = &[1, RecordType::NoOp.key() as u8, 0, 0];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Marker {
    Begin,
    End,
    Abort,
}

impl Marker {
    fn of(record_type: RecordType) -> Option<Self> {
        match record_type {
            RecordType::BeginTransaction => Some(Self::Begin),
            RecordType::EndTransaction => Some(Self::End),
            RecordType::AbortTransaction => Some(Self::Abort),
            _ => None,
        }
    }

    /// Transactions do not nest. A marker that is rejected changes nothing, so one that is open stays open.
    fn check(self, open_since: Option<Offset>) -> Result<Self, Rejection> {
        match (self, open_since) {
            (Self::Begin, Some(began_at)) => Err(Rejection::NestedTransaction { began_at }),
            (Self::End | Self::Abort, None) => Err(Rejection::NoTransaction),
            _ => Ok(self),
        }
    }
}

/// An image as a controller keeps it, and an observer whose memory is taken back with it.
#[derive(Debug, Default)]
pub struct ControllerImage<O = ()> {
    pub image: Image,
    pub observer: O,
    /// Where the open transaction began, and both as they were then.
    before_transaction: Option<(Offset, Image, O)>,
}

impl<O: Observer + Clone> ControllerImage<O> {
    pub fn new(image: Image, observer: O) -> Self {
        Self { image, observer, before_transaction: None }
    }

    pub fn open_transaction(&self) -> Option<Offset> {
        self.before_transaction.as_ref().map(|(began_at, ..)| *began_at)
    }

    pub fn apply(&mut self, record: &Record<'_>, at: Mark) -> Result<(), Rejection> {
        let Some(marker) = Marker::of(record.record_type()) else {
            return self.image.apply(record, at, &mut self.observer);
        };
        match marker.check(self.open_transaction())? {
            Marker::Begin => self.before_transaction = Some((at.offset, self.image.clone(), self.observer.clone())),
            Marker::End => self.before_transaction = None,
            Marker::Abort => self.abort(),
        }
        Ok(())
    }

    /// Takes back the open transaction, if there is one. Raft's records are no part of it.
    pub fn abort(&mut self) {
        if let Some((_, mut image, observer)) = self.before_transaction.take() {
            image.quorum = std::mem::take(&mut self.image.quorum);
            (self.image, self.observer) = (image, observer);
        }
    }
}

/// What became of the metadata transaction that a record is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Open,
    Committed,
    Aborted,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Committed => "committed",
            Self::Aborted => "aborted",
        }
    }
}

/// How far a transaction reaches, and how it ends.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    /// The offset of its last record.
    pub last: Offset,
    fate: Fate,
}

impl Extent {
    /// Looks ahead from its first record. It stops at its last, so all these looks add up to one pass.
    pub fn find(log: &Log, place: Place, began_at: Offset) -> Self {
        let (mut found, mut has_hole) = (None, false);
        // Whatever keeps this from reading on, the caller's own pass meets and reports.
        let _ = log.scan(place, |entry| {
            match entry {
                Entry::Damage(damage) => has_hole |= damage.loses_records(),
                Entry::Batch { batch, .. } => {
                    _ = batch.for_each_record(|raw| {
                        if found.is_some() || raw.is_control || raw.offset <= began_at {
                            return;
                        }
                        let record_type =
                            data_key(raw.value_bytes()).and_then(|key| RecordType::from_data_key(key.into()));
                        found = match record_type.and_then(Marker::of).map(|marker| marker.check(Some(began_at))) {
                            Some(Ok(Marker::End)) => Some(Self { last: raw.offset, fate: Fate::Committed }),
                            Some(Ok(Marker::Abort)) => Some(Self { last: raw.offset, fate: Fate::Aborted }),
                            // The next one begins, so the end of this one was in the hole.
                            Some(Err(_)) if has_hole => Some(Self { last: raw.offset - 1, fate: Fate::Open }),
                            _ => None,
                        };
                    })
                }
            }
            if found.is_some() { Break(()) } else { Continue(()) }
        });
        found.unwrap_or(Self { last: Offset::MAX, fate: Fate::Open })
    }

    /// A log that grows can bring the end of a transaction that was open when it was found.
    #[inline]
    pub fn is_ended_by(record: &Record<'_>) -> bool {
        matches!(Marker::of(record.record_type()), Some(Marker::End | Marker::Abort))
    }

    /// `None` for a record after it, and for Raft's own.
    #[inline]
    pub fn fate_of(self, raw: &RawRecord<'_>) -> Option<Fate> {
        (!raw.is_control && raw.offset <= self.last).then_some(self.fate)
    }
}

#[derive(Debug, Clone)]
pub struct Transaction {
    pub began_at: Mark,
    /// A clone shares the records that it has so far, so that many states can lie inside one large transaction.
    parts: Vec<Arc<Part>>,
}

/// Records that follow each other in a transaction.
#[derive(Debug, Default)]
struct Part {
    /// The values, still encoded, because a migration's transaction holds the whole cluster.
    values: Vec<u8>,
    records: Vec<Withheld>,
    files: Vec<PathBuf>,
}

#[derive(Debug)]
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
    /// Whether the record changes nothing in this image, which shows without decoding it.
    #[inline]
    pub fn ignores(&mut self, raw: &RawRecord<'_>) -> bool {
        let value = raw.value_bytes();
        !raw.is_control && (value == NO_OP || self.transaction.is_none() && self.is_out_of_focus(value))
    }

    #[inline]
    fn is_out_of_focus(&mut self, value: &[u8]) -> bool {
        let topics = &mut self.image.topics;
        !self.image.focus.is_everything()
            && peek_partition_change(value)
                .and_then(|(id, ..)| topics.all.slot(id))
                .is_some_and(|slot| !topics.all[slot].is_tracked)
    }

    /// Applies the change that a brief holds. If it returns false, the record is left to [`Self::apply`].
    #[inline]
    pub fn apply_brief(&mut self, brief: &Brief, at: Mark, observer: &mut impl Observer) -> bool {
        let Some(change) = brief.change() else { return false };
        self.transaction.is_none() && self.image.change_partition(&change, at, observer).is_ok()
    }

    /// Its observer is dynamic, so this code exists once.
    #[inline(never)]
    pub fn apply(
        &mut self,
        raw: &RawRecord<'_>,
        at: Mark,
        file: &SourceFile,
        place: Place,
        observer: &mut dyn Observer,
        problems: &mut Vec<Problem>,
    ) {
        let is_applied =
            !raw.is_control && self.transaction.is_none() && self.apply_to_partition(raw.value_bytes(), at, observer);
        if !is_applied {
            self.apply_any(raw, at, file, place, observer, problems);
        }
    }

    /// Applies the two records that make up nearly all of a log or a snapshot. False for anything else or amiss.
    #[inline]
    fn apply_to_partition(&mut self, value: &[u8], at: Mark, mut observer: &mut dyn Observer) -> bool {
        if data_key(value) == Some(RecordType::Partition.key()) {
            let mut partition = Partition::default();
            return read_in_place(RecordType::Partition, value, &mut partition).is_some()
                && self.image.put_partition(&partition, at, &mut observer).is_ok();
        }
        let mut change = PartitionChange::default();
        read_in_place(RecordType::PartitionChange, value, &mut change).is_some()
            && self.image.change_partition(&change, at, &mut observer).is_ok()
    }

    fn apply_any(
        &mut self,
        raw: &RawRecord<'_>,
        at: Mark,
        file: &SourceFile,
        place: Place,
        mut observer: &mut dyn Observer,
        problems: &mut Vec<Problem>,
    ) {
        let record = match raw.decode() {
            Ok(decoded) => decoded.record,
            Err(error) if self.image.count_if_foreign(error) => return,
            Err(error) => return problems.push(Problem::undecodable(file, place, at.offset, error)),
        };
        let open_since = self.transaction.as_ref().map(|open| open.began_at.offset);
        let marker = Marker::of(record.record_type()).map(|marker| marker.check(open_since));
        let outcome = match (marker, &mut self.transaction) {
            (Some(Err(rejection)), _) => Err(rejection),
            (Some(Ok(Marker::Begin)), _) => {
                self.transaction = Some(Transaction { began_at: at, parts: Vec::new() });
                Ok(())
            }
            (Some(Ok(Marker::End)), _) => return self.commit(observer, problems),
            (Some(Ok(Marker::Abort)), _) => {
                self.transaction = None;
                Ok(())
            }
            // Raft's records take effect when they are appended.
            (_, Some(open)) if !raw.is_control => return open.withhold(raw.value_bytes(), at, file, place),
            _ => self.image.apply(&record, at, &mut observer),
        };
        if let Err(rejection) = outcome {
            let place = RecordPlace { file: file.path.clone(), position: place.position, offset: at.offset };
            problems.push(Problem::Rejected { place, record_type: record.record_type(), rejection });
        }
    }

    pub fn commit(&mut self, observer: &mut dyn Observer, problems: &mut Vec<Problem>) {
        let Some(Transaction { parts, .. }) = self.transaction.take() else { return };
        for part in parts {
            self.apply_withheld(&part, observer, problems);
        }
    }

    fn apply_withheld(&mut self, part: &Part, mut observer: &mut dyn Observer, problems: &mut Vec<Problem>) {
        let Part { values, records, files } = part;
        for &Withheld { at, ref value, file, position } in records {
            let Ok(Versioned { record, .. }) = Versioned::decode_data(&values[value.clone()]) else { continue };
            if let Err(rejection) = self.image.apply(&record, at, &mut observer) {
                let place = RecordPlace { file: files[file].clone(), position, offset: at.offset };
                problems.push(Problem::Rejected { place, record_type: record.record_type(), rejection });
            }
        }
    }
}

impl Transaction {
    fn withhold(&mut self, value: &[u8], at: Mark, file: &SourceFile, place: Place) {
        if let Some(unshared) = self.parts.last_mut().and_then(Arc::get_mut) {
            return unshared.withhold(value, at, file, place);
        }
        let mut part = Part::default();
        part.withhold(value, at, file, place);
        self.parts.push(Arc::new(part));
    }
}

impl Part {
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
