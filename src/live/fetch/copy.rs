//! The log of a copy. It only ever holds committed batches, so it grows and is never rolled back.

use std::fs;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use super::destination::claim;
use crate::files::{Folder, SourceFile};
use crate::live::LiveError;
use crate::log::batch::MAGIC;
use crate::log::names::{LogFile, METADATA_PARTITION};
use crate::log::{Access, Batch, Entry, Log, Place, Segment, Snapshot, SnapshotId};
use crate::sys::Ownership;
use crate::sys::durable::{self, UNFINISHED_SUFFIX, Unfinished};
use crate::sys::lock::Lock;
use crate::wire::{Epoch, Offset};

/// Resuming verifies the last segment, so this bounds its work.
const SEGMENT_BYTES: u64 = 128 << 20;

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

pub struct Copy {
    folder: PathBuf,
    _lock: Lock,
    /// The offset that is due next, and the epoch of the record before it.
    pub end: SnapshotId,
    /// `None` if the copy is empty or ends with a snapshot.
    pub last_batch: Option<Fingerprint>,
    /// Where the next batch goes.
    place: Place,
    segment_bytes: u64,
    pub newest_snapshot: Option<SnapshotId>,
}

impl Copy {
    /// Makes the directory, or takes up an earlier copy and tidies what an interruption left.
    pub fn open(directory: &Path, cluster_id: &str) -> Result<Self, LiveError> {
        let mut copy = Self {
            _lock: claim(directory, cluster_id)?,
            folder: directory.join(METADATA_PARTITION),
            end: SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) },
            last_batch: None,
            place: Place::start_of(Offset::ZERO),
            segment_bytes: SEGMENT_BYTES,
            newest_snapshot: None,
        };
        for file in Folder::read(&copy.folder)?.files {
            if file.name().ends_with(UNFINISHED_SUFFIX) || file.name().ends_with(".checkpoint.part") {
                durable::remove(&file.path)?;
            }
        }
        let log = copy.log()?;
        for segment in log.segments.iter().rev() {
            if copy.resume_in(segment)? {
                break;
            }
        }
        if let Some(newest) = log.snapshots.last() {
            copy.adopt(newest.id)?;
        }
        Ok(copy)
    }

    /// As that of a running node, which is read in windows and not mapped.
    pub fn log(&self) -> Result<Log, LiveError> {
        Ok(Log::in_folder(&Folder::read(&self.folder)?, Access::RUNNING)?)
    }

    /// Cuts a segment back to its last sound batch. If it has none, removes it and returns false.
    fn resume_in(&mut self, segment: &Segment) -> Result<bool, LiveError> {
        let Segment { base_offset, file } = segment;
        let (mut end, mut last_batch, mut inner_damage) = (Place::start_of(*base_offset), None, None);
        Log::of_segment(segment.clone(), Access::RUNNING).scan(end, |entry| {
            match entry {
                Entry::Batch { batch, place, .. } => {
                    (end, last_batch) = (place.after(&batch), Some(Fingerprint::of(&batch)))
                }
                Entry::Damage(damage) if damage.resumes_at.is_some() => inner_damage = Some(damage),
                Entry::Damage(_) => {}
            }
            if inner_damage.is_some() { Break(()) } else { Continue(()) }
        })?;
        // No interruption does that, and the batches after it may be the last of their kind.
        if let Some(damage) = inner_damage {
            return Err(LiveError::CopyDamaged(damage));
        }
        if last_batch.is_none() {
            durable::remove(&file.path)?;
            return Ok(false);
        }
        if end.position < file.size {
            durable::truncate(&file.path, end.position)?;
        }
        (self.place, self.last_batch, self.end) =
            (end, last_batch, SnapshotId { end_offset: end.offset, epoch: end.epoch });
        Ok(true)
    }

    /// The batches are on disk when this returns.
    pub fn append(&mut self, batches: &Committed<'_>) -> Result<(), LiveError> {
        let Some(last) = &batches.last else { return Ok(()) };
        if self.place.position >= self.segment_bytes {
            self.place = Place::start_of(self.end.end_offset);
        }
        let path = self.folder.join(LogFile::Segment(self.place.segment).name());
        match self.place.position {
            0 => durable::publish(&path, batches.bytes, Ownership::PRIVATE)?,
            _ => durable::append(&path, batches.bytes)?,
        }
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
    pub fn begin_snapshot(&mut self, id: SnapshotId) -> Result<Option<Unfinished>, LiveError> {
        let path = self.folder.join(LogFile::Snapshot(id).name());
        if self.newest_snapshot >= Some(id) {
            Ok(None)
        } else if path.exists() {
            self.adopt(id).map(|()| None)
        } else {
            Ok(Some(Unfinished::file(&path, Ownership::PRIVATE)?))
        }
    }

    /// Gives a snapshot its name, if it is sound.
    pub fn finish_snapshot(&mut self, id: SnapshotId, file: Unfinished) -> Result<(), LiveError> {
        let mut first_damage = None;
        Snapshot::named(id, SourceFile::open(file.path())?.for_scanning(true)?).scan(|entry| match entry {
            Entry::Batch { .. } => Continue(()),
            Entry::Damage(damage) => {
                first_damage = Some(damage);
                Break(())
            }
        })?;
        if let Some(damage) = first_damage {
            let part = format!("snapshot {}", LogFile::Snapshot(id).name());
            return Err(LiveError::LeaderDamaged { part, reason: damage.describe() });
        }
        file.publish()?;
        self.adopt(id)
    }

    fn adopt(&mut self, snapshot: SnapshotId) -> Result<(), LiveError> {
        if snapshot.end_offset > self.end.end_offset {
            self.restart_at(snapshot)?;
        }
        self.newest_snapshot = Some(snapshot);
        Ok(())
    }

    /// Starts the log anew past its end. The files before the gap are renamed as Kafka renames what it drops, so that
    /// the rest reads as sound and `--include-deleted` still finds them.
    pub fn restart_at(&mut self, start: SnapshotId) -> Result<(), LiveError> {
        let log = self.log()?;
        let older =
            log.snapshots.iter().filter(|older| older.id.end_offset < start.end_offset).map(|older| &older.file);
        for file in log.segments.iter().map(|segment| &segment.file).chain(older) {
            fs::rename(&file.path, file.path.with_added_extension("deleted"))
                .map_err(LiveError::writing(&file.path))?;
        }
        (self.end, self.place) = (start, Place::start_of(start.end_offset));
        (self.last_batch, self.newest_snapshot) = (None, None);
        Ok(durable::sync(&self.folder)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::BatchBuilder;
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
