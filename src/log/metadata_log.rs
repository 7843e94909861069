//! A node's segments and snapshots as one timeline.

use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::from_text::Unshown;
use super::names::{LogFile, is_leftover};
use super::retry::retrying;
use super::scan::scan;
use super::{Batch, Damage, DamageKind, Entry, Found, Place, Reading, Segment, Snapshot, SparseIndex};
use crate::config::StaticDefaults;
use crate::files::{Folder, ReadError, SourceFile};
use crate::wire::{Epoch, Offset, Timestamp};

/// A record's offset, with the epoch and time of its batch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Mark {
    /// The record's offset.
    pub offset: Offset,
    /// The offset at which its batch starts.
    pub base_offset: Offset,
    /// The epoch of the leader that wrote it.
    pub epoch: Epoch,
    /// That leader's clock, in milliseconds since 1970.
    pub timestamp: Timestamp,
}

impl Mark {
    #[inline]
    pub(crate) fn within(batch: &Batch<'_>, offset: Offset) -> Self {
        Self { offset, base_offset: batch.base_offset, epoch: batch.epoch(), timestamp: batch.max_timestamp() }
    }
}

/// How a log's files are opened.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    /// Whether the files named `*.deleted` and `*.part` count.
    pub includes_deleted: bool,
    /// Whether a process may be writing them.
    pub is_running: bool,
}

impl Access {
    pub const STOPPED: Self = Self { includes_deleted: false, is_running: false };
    #[cfg(any(test, feature = "network"))]
    pub const RUNNING: Self = Self { includes_deleted: false, is_running: true };

    pub fn with_deleted(self) -> Self {
        Self { includes_deleted: true, ..self }
    }
}

/// Where a log comes from that is on no disk, and yet grows.
pub trait Origin: std::fmt::Debug + Send + Sync + RefUnwindSafe {
    fn latest(&self) -> Result<Log, ReadError>;

    /// The client properties file with which it is reached.
    fn client_file(&self) -> Option<&Path>;
}

/// Clones share the files.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// The folder, or the lone file.
    pub path: PathBuf,
    /// By base offset.
    pub segments: Arc<[Segment]>,
    /// Oldest first, without the zero checkpoint.
    pub snapshots: Arc<[Snapshot]>,
    /// What formatting wrote. Only its voters count as state.
    pub zero_checkpoint: Option<Snapshot>,
    /// Whether these are all the files that the node has, so that a missing one is damage.
    pub is_whole: bool,
    /// Whether a process holds the node's lock, so that the last batch may be half written.
    pub is_running: bool,
    /// Raising it fails every scan of this log and its clones, until it is lowered.
    pub interrupt: Arc<AtomicBool>,
    /// Empty unless the log was [indexed](Self::indexed).
    pub sparse_index: SparseIndex,
    /// From the `server.properties` files that were given with it. Each state that is rebuilt from it has them.
    pub defaults: StaticDefaults,
    /// Set for the log of a running cluster.
    pub origin: Option<Arc<dyn Origin>>,
    /// `None` unless it was rebuilt from the text of kafka-dump-log.
    pub unshown: Option<Unshown>,
    includes_deleted: bool,
    progress: Arc<AtomicU64>,
}

impl Log {
    /// The log in a listed `__cluster_metadata-0`.
    pub fn in_folder(folder: &Folder, Access { includes_deleted, is_running }: Access) -> Result<Self, ReadError> {
        let (leftovers, mut files): (Vec<_>, Vec<_>) = folder.files.iter().partition(|file| is_leftover(file.name()));
        if includes_deleted {
            // They come last, so that of two files for one place the live one wins.
            files.extend(leftovers);
        }
        let (mut segments, mut snapshots) = (Vec::<Segment>::new(), Vec::<Snapshot>::new());
        for file in files {
            let Some(kind) = LogFile::parse_loosely(file.name()) else { continue };
            let file = file.clone().for_scanning(is_running)?;
            match kind {
                LogFile::Segment(_) if file.size == 0 && is_leftover(file.name()) => {}
                LogFile::Segment(base_offset) => segments.push(Segment { base_offset, file }),
                LogFile::Snapshot(id) => snapshots.push(Snapshot::named(id, file)),
            }
        }
        segments.sort_by_key(|segment| segment.base_offset);
        segments.dedup_by_key(|segment| segment.base_offset);
        snapshots.sort_by_key(|snapshot| snapshot.id);
        snapshots.dedup_by_key(|snapshot| snapshot.id);
        let zero_checkpoint = snapshots.extract_if(.., |snapshot| snapshot.id.end_offset == Offset::ZERO).last();
        let (segments, snapshots) = (segments.into(), snapshots.into());
        Ok(Self {
            path: folder.path.clone(),
            segments,
            snapshots,
            zero_checkpoint,
            is_whole: true,
            is_running,
            includes_deleted,
            ..Self::default()
        })
    }

    pub fn of_segment(segment: Segment, Access { is_running, .. }: Access) -> Self {
        Self { path: segment.file.path.clone(), segments: [segment].into(), is_running, ..Self::default() }
    }

    pub fn of_snapshot(snapshot: Snapshot) -> Self {
        Self { path: snapshot.file.path.clone(), snapshots: [snapshot].into(), ..Self::default() }
    }

    /// Fails for a log that was rebuilt from text. What Kafka is to load must come from Kafka's own bytes.
    pub fn require_own_bytes(&self) -> Result<(), ReadError> {
        match self.unshown {
            Some(_) => Err(ReadError::DumpAsCopy { path: self.path.clone() }),
            None => Ok(()),
        }
    }

    /// The same log as it is now. One from an archive stays as it is.
    pub fn reopened(&self) -> Result<Self, ReadError> {
        if let Some(origin) = &self.origin {
            return Ok(Self { defaults: self.defaults, origin: Some(origin.clone()), ..origin.latest()? });
        }
        let access = Access { includes_deleted: self.includes_deleted, is_running: self.is_running };
        let log = match &*self.segments {
            _ if self.path.is_dir() => retrying(&self.path, || Self::in_folder(&Folder::read(&self.path)?, access)),
            [Segment { base_offset, file }] if file.is_on_disk() => {
                let file = SourceFile::open(&file.path)?.for_scanning(self.is_running)?;
                Ok(Self::of_segment(Segment { base_offset: *base_offset, file }, access))
            }
            _ => Ok(self.clone()),
        };
        Ok(Self { defaults: self.defaults, ..log? })
    }

    /// The snapshot that is all of this log, if its name gives no offset.
    pub fn unplaced_snapshot(&self) -> Option<&Snapshot> {
        self.snapshots.iter().find(|snapshot| !snapshot.is_named)
    }

    /// The base offset of the first segment.
    pub fn start_offset(&self) -> Option<Offset> {
        self.segments.first().map(|segment| segment.base_offset)
    }

    /// The segment that starts at `base_offset`.
    pub fn segment(&self, base_offset: Offset) -> Option<&Segment> {
        let index = self.segments.binary_search_by_key(&base_offset, |segment| segment.base_offset).ok()?;
        Some(&self.segments[index])
    }

    /// The start of the segment that holds `offset`, or of the first one if the log begins later.
    pub fn place_before(&self, offset: Offset) -> Place {
        let later = self.segments.partition_point(|segment| segment.base_offset <= offset);
        Place::start_of(self.segments.get(later.saturating_sub(1)).map_or(offset, |segment| segment.base_offset))
    }

    /// Visits batches and damage in order from `from`, until the log ends or `visit` breaks.
    pub fn scan(&self, from: Place, mut visit: impl FnMut(Entry<'_>) -> ControlFlow<()>) -> Result<(), ReadError> {
        self.scan_with_briefs(from, None, &mut |found| found.visit_entries(&mut visit))
    }

    /// The same, many batches at a time. Large ones that reach `briefs_from` may come with their [briefs](Batch::briefs).
    pub fn scan_with_briefs(
        &self,
        from: Place,
        briefs_from: Option<Offset>,
        visit: &mut dyn FnMut(Found<'_>) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let earlier = self.segments.iter().take_while(|segment| segment.base_offset < from.segment);
        let mut bytes_behind = earlier.map(|segment| segment.file.size).sum::<u64>() + from.position;
        let mut is_interrupted = false;
        scan(&self.segments, from, self.is_running, briefs_from, &mut |found| {
            if self.interrupt.load(Ordering::Relaxed) {
                is_interrupted = true;
                return Break(());
            }
            if let Found::Batches(batches, _) = &found {
                bytes_behind += batches.size() as u64;
                self.progress.store(bytes_behind, Ordering::Relaxed);
            }
            visit(found)
        })?;
        if is_interrupted { Err(ReadError::Interrupted) } else { Ok(()) }
    }

    /// The gap between `end`, where a scan ran out of batches, and a snapshot that lies beyond it.
    ///
    /// A running node has one for a moment after it fetches a snapshot.
    pub fn gap_before_snapshot(&self, end: Place) -> Option<Damage> {
        let (last, covered) = (self.segments.last()?, self.snapshots.last()?.id.end_offset);
        let is_at_end = (end.segment, end.position) == (last.base_offset, last.file.size);
        (is_at_end && end.offset < covered && !self.is_running).then(|| Damage {
            kind: DamageKind::Gap,
            file: last.file.path.clone(),
            position: end.position,
            length: 0,
            offset: end.offset,
            resumes_at: Some(covered),
        })
    }

    /// The size of all segments.
    pub fn size(&self) -> u64 {
        self.segments.iter().map(|segment| segment.file.size).sum()
    }

    /// The size of all snapshots.
    pub fn snapshot_size(&self) -> u64 {
        self.snapshots.iter().map(|snapshot| snapshot.file.size).sum()
    }

    /// The same log, whose scans do not count in the progress of this one.
    pub fn with_own_progress(&self) -> Self {
        Self { progress: Arc::default(), ..self.clone() }
    }

    /// How far this log or a clone has come in the snapshot being read, or else in the segments.
    pub fn progress(&self) -> Reading {
        let in_segments = || Reading { done_bytes: self.progress.load(Ordering::Relaxed), total_bytes: self.size() };
        self.snapshots.iter().find_map(Snapshot::progress).unwrap_or_else(in_segments)
    }

    /// Where a scan of everything begins. If no snapshot reaches the first segment, that scan reports a gap.
    pub fn first_place(&self) -> Place {
        let first = self.place_before(Offset::ZERO);
        let covered = self.snapshots.last().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset);
        Place { offset: if self.is_whole { first.offset.min(covered) } else { first.offset }, ..first }
    }

    /// The first sound batch from `from` on that `is_wanted`, as the marks of its first and last record.
    pub fn find(
        &self,
        from: Place,
        mut is_wanted: impl FnMut(&Batch<'_>) -> bool,
    ) -> Result<Option<(Mark, Mark)>, ReadError> {
        let mut found = None;
        self.scan(from, |entry| match entry {
            Entry::Batch { batch, .. } if is_wanted(&batch) => {
                found = Some((Mark::within(&batch, batch.base_offset), Mark::within(&batch, batch.last_offset())));
                Break(())
            }
            _ => Continue(()),
        })?;
        Ok(found)
    }

    /// The first sound record of the segments.
    pub fn first_record(&self) -> Result<Option<Mark>, ReadError> {
        Ok(self.find(self.place_before(Offset::ZERO), |_| true)?.map(|(first, _)| first))
    }

    /// The last sound record of the segments.
    pub fn last_record(&self) -> Result<Option<Mark>, ReadError> {
        let mut last = None;
        for segment in self.segments.iter().rev() {
            let shortcut = self.sparse_index.last().filter(|place| place.segment == segment.base_offset);
            self.find(shortcut.unwrap_or(Place::start_of(segment.base_offset)), |batch| {
                last = Some(Mark::within(batch, batch.last_offset()));
                false
            })?;
            if last.is_some() {
                break;
            }
        }
        Ok(last)
    }
}
