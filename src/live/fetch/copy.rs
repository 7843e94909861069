//! The log of a copy. It only ever holds committed batches, so it grows and is never rolled back.

use super::store::Store;
use crate::live::LiveError;
use crate::log::batch::MAGIC;
use crate::log::{Batch, Place, SnapshotId};
use crate::wire::{Epoch, Offset};

/// Tells a batch from any other that could stand in its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    base_offset: Offset,
    epoch: Epoch,
    crc: u32,
}

impl Fingerprint {
    pub fn of(batch: &Batch<'_>) -> Self {
        Self { base_offset: batch.base_offset, epoch: batch.epoch(), crc: batch.crc() }
    }
}

/// The batches at the start of a reply that can be kept.
#[derive(Debug, Default)]
pub struct Committed<'a> {
    pub bytes: &'a [u8],
    last: Option<Batch<'a>>,
    /// What is wrong with the next one, if anything.
    pub fault: Option<String>,
}

impl<'a> Committed<'a> {
    /// `after` is where the copy ends, and `epoch` is the leader's.
    pub fn find(bytes: &'a [u8], after: SnapshotId, high_watermark: Offset, epoch: Epoch) -> Self {
        let (mut found, SnapshotId { end_offset: mut due, epoch: mut earliest_epoch }) = (Self::default(), after);
        while due < high_watermark && found.bytes.len() < bytes.len() {
            let Some(batch) = Batch::at_start_of(&bytes[found.bytes.len()..]) else {
                // A reply may stop inside any batch but its first.
                found.fault = found.last.is_none().then(|| "a batch has a wrong length".into());
                break;
            };
            found.fault = if batch.magic() != MAGIC || batch.last_offset_delta() < 0 || !batch.crc_matches() {
                Some("a batch does not match its CRC".into())
            } else if batch.base_offset != due {
                Some(format!("a batch claims offset {}", batch.base_offset))
            } else if !(earliest_epoch..=epoch).contains(&batch.epoch()) {
                Some(format!("a batch claims epoch {}, outside {earliest_epoch} to {epoch}", batch.epoch()))
            } else {
                None
            };
            if found.fault.is_some() || batch.end_offset() > high_watermark {
                break;
            }
            (due, earliest_epoch) = (batch.end_offset(), batch.epoch());
            (found.bytes, found.last) = (&bytes[..found.bytes.len() + batch.bytes().len()], Some(batch));
        }
        found
    }
}

pub struct Copy<S> {
    pub store: S,
    /// The offset that is due next, and the epoch of the record before it.
    pub end: SnapshotId,
    /// `None` if the copy is empty or ends with a snapshot.
    pub last_batch: Option<Fingerprint>,
    /// Where the next batch goes.
    pub place: Place,
    segment_bytes: u64,
    pub newest_snapshot: Option<SnapshotId>,
}

impl<S: Store> Copy<S> {
    pub fn empty(store: S, segment_bytes: u64) -> Self {
        Self {
            store,
            end: SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) },
            last_batch: None,
            place: Place::start_of(Offset::ZERO),
            segment_bytes,
            newest_snapshot: None,
        }
    }

    pub fn append(&mut self, batches: &Committed<'_>) -> Result<(), LiveError> {
        let Some(last) = &batches.last else { return Ok(()) };
        if self.place.position >= self.segment_bytes {
            self.place = Place::start_of(self.end.end_offset);
        }
        self.store.append(self.place, batches.bytes)?;
        self.place.position += batches.bytes.len() as u64;
        self.end = SnapshotId { end_offset: last.end_offset(), epoch: last.epoch() };
        self.last_batch = Some(Fingerprint::of(last));
        Ok(())
    }

    /// One snapshot for each segment keeps replays short, without filling the disk with hourly ones.
    pub fn wants_snapshot(&self) -> bool {
        self.newest_snapshot.is_none_or(|newest| newest.end_offset <= self.place.segment)
    }

    /// `None` if the copy has that snapshot, or a later one.
    pub fn begin_snapshot(&mut self, id: SnapshotId) -> Result<Option<S::Draft>, LiveError> {
        if self.newest_snapshot >= Some(id) {
            Ok(None)
        } else if self.store.log()?.snapshots.iter().any(|held| held.id == id) {
            self.adopt(id).map(|()| None)
        } else {
            self.store.begin_snapshot(id).map(Some)
        }
    }

    /// Keeps a snapshot, if it is sound.
    pub fn finish_snapshot(&mut self, id: SnapshotId, draft: S::Draft) -> Result<(), LiveError> {
        self.store.finish_snapshot(id, draft)?;
        self.adopt(id)
    }

    pub fn adopt(&mut self, snapshot: SnapshotId) -> Result<(), LiveError> {
        if snapshot.end_offset > self.end.end_offset {
            self.restart_at(snapshot)?;
        }
        self.newest_snapshot = Some(snapshot);
        Ok(())
    }

    /// Starts the log anew past its end. The files before the gap leave the log, so that the rest reads as sound.
    pub fn restart_at(&mut self, start: SnapshotId) -> Result<(), LiveError> {
        self.store.set_aside(start)?;
        (self.end, self.place) = (start, Place::start_of(start.end_offset));
        (self.last_batch, self.newest_snapshot) = (None, None);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::log::BatchBuilder;
    use crate::log::names::{LogFile, METADATA_PARTITION};
    use crate::sys::durable;
    use crate::wire::Timestamp;

    const START: SnapshotId = SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) };

    /// Batches of two records each, from offset 0 on.
    fn batches(epochs: &[i32]) -> Vec<u8> {
        let (mut builder, mut bytes) = (BatchBuilder::default(), Vec::new());
        for (index, epoch) in epochs.iter().enumerate() {
            (0..2).for_each(|_| builder.push_encoded(None, &[1, 20, 0, 0]));
            builder.finish(Offset(index as i64 * 2), Epoch(*epoch), Timestamp(1000), &mut bytes);
        }
        bytes
    }

    #[test]
    fn only_whole_batches_below_the_high_watermark_are_kept() {
        let bytes = batches(&[1, 1, 2]);
        let kept = |bytes: &[u8], high_watermark| {
            let found = Committed::find(bytes, START, Offset(high_watermark), Epoch(2));
            (found.last.map(|last| last.end_offset().0), found.fault)
        };
        let wanted = [None, None, None, Some(2), Some(4), Some(6)].map(|end| (end, None));
        assert_eq!([-1, 0, 1, 3, 4, 99].map(|high_watermark| kept(&bytes, high_watermark)), wanted);
        assert_eq!(kept(&bytes[..bytes.len() - 1], 99), (Some(4), None));
        assert!(kept(&bytes[..20], 99).1.unwrap().contains("length"));
        assert!(kept(&batches(&[2, 1]), 99).1.unwrap().contains("epoch 1"));
        assert!(kept(&batches(&[1, 3]), 99).1.unwrap().contains("epoch 3"));
        assert!(kept(&bytes[bytes.len() / 3..], 99).1.unwrap().contains("offset 2"));
    }

    #[test]
    fn segments_roll_and_a_cut_at_any_byte_of_the_last_resumes() {
        let (scratch, bytes) = (tempfile::tempdir().unwrap(), batches(&[1, 1, 2, 2]));
        let (size, last) =
            (bytes.len() / 4, scratch.path().join(METADATA_PARTITION).join(LogFile::Segment(Offset(4)).name()));
        let fill = || {
            let mut copy = Copy { segment_bytes: size as u64 * 2, ..Copy::open(scratch.path(), "c").unwrap() };
            for batch in bytes.chunks(size).skip(copy.end.end_offset.0 as usize / 2) {
                copy.append(&Committed::find(batch, copy.end, Offset(8), Epoch(2))).unwrap();
            }
            assert_eq!(fs::read(&last).unwrap(), bytes[size * 2..]);
        };
        fill();
        for length in (0..size * 2).step_by(7) {
            durable::truncate(&last, length as u64).unwrap();
            fill();
        }
    }
}
