//! A checkpoint file: the state at one offset, as records between a header and a footer.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::scan::scan;
use super::{Batch, Damage, DamageKind, Entry, Place, Reading, Segment, SnapshotId};
use crate::files::{ReadError, SourceFile};
use crate::record::{Record, RecordType};
use crate::wire::{Epoch, Offset, Timestamp};

#[derive(Debug, Clone)]
pub struct Snapshot {
    pub id: SnapshotId,
    pub file: SourceFile,
    /// False for a file whose name gives no offset. Its last offset is then [`Offset::UNKNOWN`].
    pub is_named: bool,
    /// How far the scan that is under way has come, or 0. Clones share it.
    bytes_scanned: Arc<AtomicU64>,
}

impl Snapshot {
    pub fn named(id: SnapshotId, file: SourceFile) -> Self {
        Self { id, file, is_named: true, bytes_scanned: Arc::default() }
    }

    /// A renamed snapshot, or one of the checkpoints that formatting writes.
    pub fn unnamed(file: SourceFile) -> Result<Self, ReadError> {
        let mut epoch = Epoch(0);
        let id = SnapshotId { end_offset: Offset::UNKNOWN + 1, epoch };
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
    pub fn scan(&self, mut visit: impl FnMut(Entry<'_>) -> ControlFlow<()>) -> Result<(), ReadError> {
        self.scan_for(&mut visit)
    }

    /// Its visitor is dynamic, so this code exists once.
    fn scan_for(&self, visit: &mut dyn FnMut(Entry<'_>) -> ControlFlow<()>) -> Result<(), ReadError> {
        let lack = |kind, end: Place| {
            let (file, Place { position, offset, .. }) = (self.file.path.clone(), end);
            Entry::Damage(Box::new(Damage { kind, file, position, length: 0, offset, resumes_at: None }))
        };
        let mut end = Place::start_of(Offset::ZERO);
        let (mut is_started, mut is_closed) = (false, false);
        let mut flow = Continue(());
        let segment = [Segment { base_offset: Offset::ZERO, file: self.file.clone() }];
        let start = end;
        let mut pass_on = |entry: Entry<'_>| {
            let is_first = !std::mem::replace(&mut is_started, true);
            match &entry {
                Entry::Batch { batch, place, .. } => {
                    if is_first && !holds(batch, RecordType::SnapshotHeader) {
                        flow = visit(lack(DamageKind::NoHeader, end));
                        flow?;
                    }
                    end = place.after(batch);
                    is_closed = holds(batch, RecordType::SnapshotFooter);
                    self.bytes_scanned.store(end.position, Ordering::Relaxed);
                }
                // Damage at the end explains the missing footer.
                Entry::Damage(damage) => is_closed = damage.resumes_at.is_none(),
            }
            flow = visit(entry);
            flow
        };
        let scanned = scan(&segment, start, false, None, &mut |found| found.visit_entries(&mut pass_on));
        self.bytes_scanned.store(0, Ordering::Relaxed);
        scanned?;
        if flow.is_continue() && !is_closed {
            let _ = visit(lack(if is_started { DamageKind::NoFooter } else { DamageKind::NoHeader }, end));
        }
        Ok(())
    }

    /// `None` unless it is being scanned.
    pub fn progress(&self) -> Option<Reading> {
        let done_bytes = self.bytes_scanned.load(Ordering::Relaxed);
        (done_bytes > 0).then_some(Reading { done_bytes, total_bytes: self.file.size })
    }

    /// The time of the last record that it covers, from its header.
    pub fn timestamp(&self) -> Result<Option<Timestamp>, ReadError> {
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
        Ok(timestamp.filter(|timestamp| *timestamp > Timestamp(0)))
    }
}

fn holds(batch: &Batch<'_>, wanted: RecordType) -> bool {
    first_control_record(batch, |record| (record.record_type() == wanted).then_some(())).is_some()
}

fn first_control_record<T>(batch: &Batch<'_>, read: impl FnOnce(Record<'_>) -> Option<T>) -> Option<T> {
    let payload = batch.is_control().then(|| batch.payload().ok())??;
    read(batch.records(&payload).next()?.ok()?.decode().ok()?.record)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::Log;

    #[test]
    fn a_log_shows_how_far_its_snapshot_has_been_read() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/incident/node-1/bootstrap.checkpoint");
        let snapshot = Snapshot::unnamed(SourceFile::open(path.as_ref()).unwrap()).unwrap();
        let (log, size) = (Log::of_snapshot(snapshot.clone()), snapshot.file.size);
        let mut seen = Vec::new();
        let watch = |_: Entry<'_>| {
            seen.push(log.progress());
            Continue(())
        };
        snapshot.scan(watch).unwrap();
        assert!(seen[0].done_bytes < size);
        assert_eq!(seen.last(), Some(&Reading { done_bytes: size, total_bytes: size }));
        assert_eq!(log.progress(), Reading::default());
    }
}
