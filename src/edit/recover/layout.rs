//! Turns the batches and snapshots that a log should have into changes to its files.

use std::collections::BTreeSet;

use crate::copies::runs::Run;
use crate::edit::error::Result;
use crate::edit::patch::Patch;
use crate::files::{Folder, SourceFile};
use crate::log::names::{self, LogFile};
use crate::log::{Log, Snapshot};
use crate::wire::Offset;

/// A sound log.
#[derive(Debug, Clone)]
pub struct Layout {
    /// Without gaps.
    pub runs: Vec<Run>,
    pub snapshots: Vec<Snapshot>,
    /// The offset of the next record.
    pub end: Offset,
}

impl Layout {
    pub fn start(&self) -> Offset {
        self.runs.first().map_or(self.end, |first| first.offsets.start)
    }

    /// The size of the runs that start at or after `offset`.
    pub fn bytes_from(&self, offset: Offset) -> u64 {
        self.runs.iter().filter(|run| run.offsets.start >= offset).map(|run| run.positions.len() as u64).sum()
    }

    pub fn preview(&self) -> Result<Log> {
        self.patch(&Log::default(), &Folder::default())?.preview(&Folder::default())
    }

    /// What it takes to make `folder`, which holds `old`, hold this log. Files that are right already stay untouched.
    pub fn patch(&self, old: &Log, folder: &Folder) -> Result<Patch> {
        let (mut patch, mut bases) = (Patch::default(), BTreeSet::new());
        let is_old_base = |offset: Offset| old.segment(offset).is_some();
        for runs in self.runs.chunk_by(|_, next| next.positions.start > 0 && !is_old_base(next.offsets.start)) {
            let (base, whole) = (runs[0].offsets.start, whole_file(runs));
            bases.insert(base);
            let is_there = |file: &SourceFile| old.segment(base).is_some_and(|segment| segment.file.path == file.path);
            match whole {
                Some(file) if is_there(file) => {}
                Some(file) => patch.write_segment(base, file.clone()),
                None => {
                    let mut bytes = Vec::with_capacity(runs.iter().map(|run| run.positions.len()).sum());
                    runs.iter().try_for_each(|run| run.bytes().map(|part| bytes.extend_from_slice(&part)))?;
                    patch.write_segment(base, SourceFile::in_memory(LogFile::Segment(base).name().into(), bytes));
                }
            }
        }
        let has_empty_end = old.segment(self.end).is_some_and(|segment| segment.file.size == 0);
        if has_empty_end {
            bases.insert(self.end);
        } else if self.runs.is_empty() && !old.segments.is_empty() {
            patch.write_segment(self.end, SourceFile::in_memory(LogFile::Segment(self.end).name().into(), Vec::new()));
        }
        for segment in old.segments.iter().filter(|segment| !bases.contains(&segment.base_offset)) {
            patch.remove_segment(segment.base_offset, folder);
        }
        self.patch_snapshots(old, folder, &mut patch);
        for (name, _) in producer_snapshots(folder).filter(|(_, offset)| *offset > self.end) {
            patch.remove(name, folder);
        }
        if !patch.is_empty() {
            self.patch_side_files(folder, &mut patch);
        }
        Ok(patch)
    }

    fn patch_snapshots(&self, old: &Log, folder: &Folder, patch: &mut Patch) {
        for snapshot in &self.snapshots {
            let is_there = |it: &Snapshot| it.file.path == snapshot.file.path && snapshot.file.is_on_disk();
            if !old.snapshots.iter().any(is_there) {
                patch.copy(&LogFile::Snapshot(snapshot.id).name(), snapshot.file.clone());
            }
        }
        // Kafka takes the all-zero checkpoint for the beginning of a log that starts at 0.
        let zero = old.zero_checkpoint.iter().filter(|_| self.start() > old.start_offset().unwrap_or(Offset::ZERO));
        for gone in old.snapshots.iter().chain(zero).filter(|old| self.snapshots.iter().all(|kept| kept.id != old.id)) {
            patch.remove(gone.file.name(), folder);
        }
    }

    pub fn patch_side_files(&self, folder: &Folder, patch: &mut Patch) {
        patch.write_epochs(self.runs.iter().map(|run| (run.epoch, run.offsets.start)));
        if folder.file(names::PARTITION_METADATA).is_none() {
            patch.write_partition_metadata();
        }
    }
}

/// The files that hold the state of producers, of which this log has none. Each is named for an end that the log had.
pub fn producer_snapshots(folder: &Folder) -> impl Iterator<Item = (&str, Offset)> {
    let names = folder.files.iter().map(SourceFile::name);
    names.filter_map(|name| Some((name, name.strip_suffix(".snapshot")?.parse().ok()?)))
}

/// The file that consists of exactly these runs.
fn whole_file(runs: &[Run]) -> Option<&SourceFile> {
    let (file, mut position) = (runs.first()?.file(), 0);
    for run in runs {
        if run.has_wrong_header || run.file().path != file.path || run.positions.start != position {
            return None;
        }
        position = run.positions.end;
    }
    (position as u64 == file.size && file.is_on_disk()).then_some(file)
}
