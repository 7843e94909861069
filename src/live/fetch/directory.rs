//! A copy on disk, which outlasts a crash at any moment.

use std::fs;
use std::io::Write;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use super::copy::{Copy, Fingerprint};
use super::destination::claim;
use super::store::{Store, verify_snapshot};
use crate::files::{Folder, SourceFile};
use crate::live::LiveError;
use crate::log::names::{LogFile, METADATA_PARTITION};
use crate::log::{Access, Entry, Log, Place, Segment, SnapshotId};
use crate::sys::Ownership;
use crate::sys::durable::{self, UNFINISHED_SUFFIX, Unfinished};
use crate::sys::lock::Lock;

/// Resuming verifies the last segment, so this bounds its work.
const SEGMENT_BYTES: u64 = 128 << 20;

pub struct Directory {
    /// Its `__cluster_metadata-0`.
    folder: PathBuf,
    _lock: Lock,
}

impl Copy<Directory> {
    /// Makes the directory, or takes up an earlier copy and tidies what an interruption left.
    pub fn open(directory: &Path, cluster_id: &str) -> Result<Self, LiveError> {
        let store = Directory { _lock: claim(directory, cluster_id)?, folder: directory.join(METADATA_PARTITION) };
        for file in Folder::read(&store.folder)?.files {
            if file.name().ends_with(UNFINISHED_SUFFIX) || file.name().ends_with(".checkpoint.part") {
                durable::remove(&file.path)?;
            }
        }
        let log = store.log()?;
        let mut copy = Self::empty(store, SEGMENT_BYTES);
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
}

impl Store for Directory {
    type Draft = Unfinished;

    /// As that of a running node, which is read in windows and not mapped.
    fn log(&self) -> Result<Log, LiveError> {
        Ok(Log::in_folder(&Folder::read(&self.folder)?, Access::RUNNING)?)
    }

    /// The batches are on disk when this returns.
    fn append(&mut self, place: Place, batches: &[u8]) -> Result<(), LiveError> {
        let path = self.folder.join(LogFile::Segment(place.segment).name());
        match place.position {
            0 => Ok(durable::publish(&path, batches, Ownership::PRIVATE)?),
            _ => Ok(durable::append(&path, batches)?),
        }
    }

    fn begin_snapshot(&mut self, id: SnapshotId) -> Result<Unfinished, LiveError> {
        Ok(Unfinished::file(&self.folder.join(LogFile::Snapshot(id).name()), Ownership::PRIVATE)?)
    }

    fn extend_snapshot(&mut self, draft: &mut Unfinished, piece: &[u8], _: u64) -> Result<(), LiveError> {
        draft.write_all(piece).map_err(LiveError::writing(draft.path()))
    }

    fn finish_snapshot(&mut self, id: SnapshotId, draft: Unfinished) -> Result<(), LiveError> {
        verify_snapshot(id, SourceFile::open(draft.path())?.for_scanning(true)?)?;
        Ok(draft.publish()?)
    }

    /// The files are renamed as Kafka renames what it drops, so that `--include-deleted` still finds them.
    fn set_aside(&mut self, start: SnapshotId) -> Result<(), LiveError> {
        let log = self.log()?;
        let older =
            log.snapshots.iter().filter(|older| older.id.end_offset < start.end_offset).map(|older| &older.file);
        for file in log.segments.iter().map(|segment| &segment.file).chain(older) {
            fs::rename(&file.path, file.path.with_added_extension("deleted"))
                .map_err(LiveError::writing(&file.path))?;
        }
        Ok(durable::sync(&self.folder)?)
    }
}
