//! A copy in memory, which leaves nothing on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::store::{Store, verify_snapshot};
use crate::files::{Folder, SourceFile};
use crate::live::LiveError;
use crate::live::api::RECORDS_REPLY_BYTES;
use crate::log::names::LogFile;
use crate::log::{Access, Log, Place, SnapshotId};
use crate::wire::Offset;

/// For segments and snapshots together. Under a cap of 1 GB, it leaves room for the state that a reader builds.
pub const LIMIT_BYTES: u64 = 512 << 20;
/// Readers share a segment's bytes, so each append copies the last segment. It must be small.
pub const SEGMENT_BYTES: u64 = 1 << 20;

pub struct Memory {
    /// What messages call the folder.
    path: PathBuf,
    limit_bytes: u64,
    segments: BTreeMap<Offset, SourceFile>,
    snapshots: BTreeMap<SnapshotId, SourceFile>,
    pub bytes_since_snapshot: u64,
}

impl Memory {
    pub fn new(path: PathBuf, limit_bytes: u64) -> Self {
        Self { path, limit_bytes, segments: BTreeMap::new(), snapshots: BTreeMap::new(), bytes_since_snapshot: 0 }
    }

    pub fn folder(&self) -> Folder {
        let mut folder =
            Folder { path: self.path.clone(), files: self.files().cloned().collect(), ..Folder::default() };
        folder.finish();
        folder
    }

    /// Drops the files that hold only what came before this snapshot.
    pub fn trim_to(&mut self, snapshot: SnapshotId) {
        let first_needed = self.segments.range(..=snapshot.end_offset).next_back().map(|(base, _)| *base);
        self.segments.retain(|base, _| Some(*base) >= first_needed);
        self.snapshots.retain(|id, _| *id >= snapshot);
    }

    fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.segments.values().chain(self.snapshots.values())
    }

    /// Makes `buffer` able to hold `size` bytes, of which `added` are not in the copy yet.
    fn reserve(&self, buffer: &mut Vec<u8>, size: u64, added: u64) -> Result<(), LiveError> {
        let held: u64 = self.files().map(|file| file.size).sum();
        if held.saturating_add(added) > self.limit_bytes {
            return Err(LiveError::TooLarge { limit_bytes: self.limit_bytes });
        }
        let lacking = (size as usize).saturating_sub(buffer.len());
        buffer.try_reserve_exact(lacking).map_err(|_| LiveError::NoMemory)?;
        // The next reply needs room too, and running out there would abort the process.
        let mut spare = Vec::<u8>::new();
        spare.try_reserve_exact(RECORDS_REPLY_BYTES).map_err(|_| LiveError::NoMemory)?;
        std::hint::black_box(spare);
        Ok(())
    }

    fn file(&self, name: LogFile, bytes: Vec<u8>) -> SourceFile {
        SourceFile::in_memory(self.path.join(name.name()), bytes)
    }
}

impl Store for Memory {
    type Draft = Vec<u8>;

    fn log(&self) -> Result<Log, LiveError> {
        Ok(Log::in_folder(&self.folder(), Access::RUNNING)?)
    }

    fn append(&mut self, place: Place, batches: &[u8]) -> Result<(), LiveError> {
        let (mut bytes, added) = (Vec::new(), batches.len() as u64);
        self.reserve(&mut bytes, place.position + added, added)?;
        if let Some(earlier) = self.segments.get(&place.segment) {
            bytes.extend_from_slice(&earlier.contents()?);
        }
        bytes.extend_from_slice(batches);
        self.segments.insert(place.segment, self.file(LogFile::Segment(place.segment), bytes));
        self.bytes_since_snapshot += added;
        Ok(())
    }

    fn begin_snapshot(&mut self, _: SnapshotId) -> Result<Vec<u8>, LiveError> {
        Ok(Vec::new())
    }

    fn extend_snapshot(&mut self, draft: &mut Vec<u8>, piece: &[u8], whole_bytes: u64) -> Result<(), LiveError> {
        self.reserve(draft, whole_bytes, whole_bytes)?;
        draft.extend_from_slice(piece);
        Ok(())
    }

    fn finish_snapshot(&mut self, id: SnapshotId, draft: Vec<u8>) -> Result<(), LiveError> {
        let file = self.file(LogFile::Snapshot(id), draft);
        verify_snapshot(id, file.clone())?;
        self.snapshots.insert(id, file);
        self.bytes_since_snapshot = 0;
        Ok(())
    }

    fn set_aside(&mut self, start: SnapshotId) -> Result<(), LiveError> {
        self.segments.clear();
        self.snapshots.retain(|id, _| id.end_offset >= start.end_offset);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::checkpoint;
    use crate::wire::{Epoch, Timestamp};

    fn snapshot_at(offset: i64) -> SnapshotId {
        SnapshotId { end_offset: Offset(offset), epoch: Epoch(1) }
    }

    #[test]
    fn it_fills_to_its_limit_and_no_further() {
        let (mut memory, start) = (Memory::new("log".into(), 100), Place::start_of(Offset::ZERO));
        memory.append(start, &[1; 60]).unwrap();
        // A snapshot is refused at its first piece.
        assert!(matches!(memory.extend_snapshot(&mut Vec::new(), &[0], 41), Err(LiveError::TooLarge { .. })));
        memory.append(Place { position: 60, ..start }, &[2; 40]).unwrap();
        assert!(matches!(memory.append(Place::start_of(Offset(9)), &[3]), Err(LiveError::TooLarge { .. })));
        assert_eq!(*memory.log().unwrap().segments[0].file.contents().unwrap(), [&[1; 60][..], &[2; 40]].concat());
    }

    #[test]
    fn trimming_keeps_the_snapshot_and_every_record_after_it() {
        for (offset, first_segment) in [(9, 0), (10, 10), (25, 20)] {
            let mut memory = Memory::new("log".into(), LIMIT_BYTES);
            [0, 10, 20].into_iter().for_each(|base| memory.append(Place::start_of(Offset(base)), &[0]).unwrap());
            for id in [5, offset, 28].map(snapshot_at) {
                memory.finish_snapshot(id, checkpoint(Timestamp(1), Vec::new(), [], id.epoch, Timestamp(1))).unwrap();
            }
            memory.trim_to(snapshot_at(offset));
            let log = memory.log().unwrap();
            assert_eq!(log.start_offset(), Some(Offset(first_segment)));
            assert_eq!(log.snapshots.iter().map(|it| it.id).collect::<Vec<_>>(), [offset, 28].map(snapshot_at));
        }
    }
}
