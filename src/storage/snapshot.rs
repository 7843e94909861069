//! A checkpoint file: the state at one offset, as records between a header and a footer.

use std::ops::ControlFlow::{self, Break, Continue};

use super::scan::scan;
use super::{Batch, Damage, DamageKind, Entry, Place, Segment, SourceFile, StorageError};
use crate::record::{Record, RecordType};
use crate::wire::{Epoch, Offset, Timestamp, UNKNOWN_OFFSET};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SnapshotId {
    /// Exclusive: the snapshot is the state after `end_offset - 1`, and the log resumes here.
    pub end_offset: Offset,
    pub epoch: Epoch,
}

#[derive(Debug, Clone)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub file: SourceFile,
    /// False for a file whose name gives no offset. Its last offset is then [`UNKNOWN_OFFSET`].
    pub is_named: bool,
}

impl Snapshot {
    pub fn named(id: SnapshotId, file: SourceFile) -> Self {
        Self { id, file, is_named: true }
    }

    /// A renamed snapshot, or one of the checkpoints that formatting writes.
    pub fn unnamed(file: SourceFile) -> Result<Self, StorageError> {
        let mut epoch = 0;
        let id = SnapshotId { end_offset: UNKNOWN_OFFSET + 1, epoch };
        let snapshot = Self { is_named: false, ..Self::named(id, file) };
        snapshot.scan(|entry| {
            let Entry::Batch { batch, .. } = entry else { return Continue(()) };
            epoch = batch.epoch();
            Break(())
        })?;
        Ok(Self { id: SnapshotId { epoch, ..id }, ..snapshot })
    }

    pub fn last_offset(&self) -> Offset {
        self.id.end_offset - 1
    }

    /// Visits the batches, whose offsets count from 0, and the damage, a missing header or footer included.
    pub fn scan(&self, mut visit: impl FnMut(Entry<'_>) -> ControlFlow<()>) -> Result<(), StorageError> {
        let lack = |kind, end: Place| {
            let (file, Place { position, offset, .. }) = (self.file.path.clone(), end);
            Entry::Damage(Box::new(Damage { kind, file, position, length: 0, offset, resumes_at: None }))
        };
        let (mut end, mut is_started, mut is_closed, mut flow) = (Place::start_of(0), false, false, Continue(()));
        let segment = [Segment { base_offset: 0, file: self.file.clone() }];
        scan(&segment, end, false, |entry| {
            let is_first = !std::mem::replace(&mut is_started, true);
            match &entry {
                Entry::Batch { batch, place, .. } => {
                    if is_first && !holds(batch, RecordType::SnapshotHeader) {
                        flow = visit(lack(DamageKind::NoHeader, end));
                        flow?;
                    }
                    (end, is_closed) = (place.after(batch), holds(batch, RecordType::SnapshotFooter));
                }
                // Damage at the end explains the missing footer.
                Entry::Damage(damage) => is_closed = damage.resumes_at.is_none(),
            }
            flow = visit(entry);
            flow
        })?;
        if flow.is_continue() && !is_closed {
            let _ = visit(lack(if is_started { DamageKind::NoFooter } else { DamageKind::NoHeader }, end));
        }
        Ok(())
    }

    /// The time of the last record that it covers, from its header.
    pub fn timestamp(&self) -> Result<Option<Timestamp>, StorageError> {
        let mut timestamp = None;
        self.scan(|entry| {
            if let Entry::Batch { batch, .. } = entry {
                timestamp = first_control_record(&batch, |record| match record {
                    Record::SnapshotHeader(header) => Some(header.last_contained_log_timestamp),
                    _ => None,
                });
            }
            Break(())
        })?;
        Ok(timestamp.filter(|timestamp| *timestamp > 0))
    }
}

fn holds(batch: &Batch<'_>, wanted: RecordType) -> bool {
    first_control_record(batch, |record| (record.record_type() == wanted).then_some(())).is_some()
}

fn first_control_record<T>(batch: &Batch<'_>, read: impl FnOnce(Record<'_>) -> Option<T>) -> Option<T> {
    let payload = batch.is_control().then(|| batch.payload().ok())??;
    read(batch.records(&payload).next()?.ok()?.decode().ok()?.record)
}
