//! Holds each segment's indexes against its batches, as a scan passes them.

use std::path::PathBuf;

use crate::files::Folder;
use crate::log::index::{IndexEntry, OffsetEntry, TimeEntry};
use crate::log::{Batch, Place};
use crate::source::Node;
use crate::wire::Offset;

/// Kafka's indexes stop at 10 MiB unless configured otherwise.
const READ_BYTES: usize = 96 << 20;

#[derive(Default)]
pub struct IndexCheck<'a> {
    /// `None` if there is nothing to check: a running node's indexes are in flux.
    folder: Option<&'a Folder>,
    segment: Option<Offset>,
    /// The positions and offsets that the scan has yet to pass, last first.
    pending: Vec<(u64, Offset)>,
    stale: Vec<PathBuf>,
}

impl<'a> IndexCheck<'a> {
    pub fn new(node: &'a Node) -> Self {
        let folder = node.partition.as_ref().filter(|_| !node.log.is_running);
        Self { folder, ..Self::default() }
    }

    #[inline]
    pub fn pass(&mut self, batch: &Batch<'_>, place: Place) {
        if self.segment != Some(place.segment) {
            self.enter(Some(place.segment));
        }
        // A follower indexes a whole fetch at once, under its first position and its last offset.
        self.pending.pop_if(|(position, offset)| *position == place.position && *offset >= batch.base_offset);
    }

    /// The indexes that are wrong or missing.
    pub fn finish(mut self) -> Vec<PathBuf> {
        self.enter(None);
        self.stale
    }

    #[cold]
    fn enter(&mut self, segment: Option<Offset>) {
        let left = std::mem::replace(&mut self.segment, segment);
        let Some(folder) = self.folder else { return };
        if let Some(base) = left.filter(|_| !std::mem::take(&mut self.pending).is_empty()) {
            self.stale.push(folder.path.join(format!("{base:020}.index")));
        }
        let Some(base) = segment else { return };
        let entries: Vec<OffsetEntry> = self.read(folder, &format!("{base:020}.index"));
        let placed = |entry: &OffsetEntry| (entry.position as u64, base + i64::from(entry.relative_offset));
        self.pending = entries.iter().rev().map(placed).collect();
        let _: Vec<TimeEntry> = self.read(folder, &format!("{base:020}.timeindex"));
    }

    /// The entries before the zeros. An index that is missing, cut or out of order is noted, and gives none.
    fn read<E: IndexEntry<BYTES>, const BYTES: usize>(&mut self, folder: &Folder, name: &str) -> Vec<E> {
        if let Some(file) = folder.file(name).filter(|file| file.size.is_multiple_of(BYTES as u64)) {
            // Indexes are not always unpacked from archives.
            let bytes = file.head(READ_BYTES).unwrap_or_default();
            let entries: Vec<E> = E::read_all(&bytes).take_while(|entry| *entry != E::default()).collect();
            if entries.is_sorted() {
                return entries;
            }
        }
        self.stale.push(folder.path.join(name));
        Vec::new()
    }
}
