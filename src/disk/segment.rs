//! The segments of a partition's folder, and the quickest way to an offset in them.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use super::batches::{BatchReader, Checks, FIRST_READ_BYTES, Input, Step};
use super::index;
use super::scan::{Stretch, scan};
use crate::files::{Folder, ReadError, SourceFile};
use crate::log::names::LogFile;
use crate::wire::PartitionOffset;

const END: PartitionOffset = PartitionOffset(i64::MAX);

/// The base offset of the segment with this name.
///
/// Compaction names its result `.swap` until the segments that it replaces are gone. Kafka finishes that at start.
pub fn base_offset_in(name: &str) -> Option<PartitionOffset> {
    match LogFile::parse(name.strip_suffix(".swap").unwrap_or(name))? {
        LogFile::Segment(base) => Some(PartitionOffset(base.0)),
        LogFile::Snapshot(_) => None,
    }
}

pub struct Segment<'a> {
    pub base_offset: PartitionOffset,
    pub file: &'a SourceFile,
    folder: &'a Folder,
    opened: OnceCell<SourceFile>,
}

impl<'a> Segment<'a> {
    /// By offset.
    pub fn all_in(folder: &'a Folder) -> Vec<Self> {
        let segment = |file: &'a SourceFile| {
            Some(Self { base_offset: base_offset_in(file.name())?, file, folder, opened: OnceCell::new() })
        };
        let mut segments: Vec<Self> = folder.files.iter().filter_map(segment).collect();
        segments.dedup_by_key(|segment| segment.base_offset);
        segments
    }

    pub fn index(&self) -> Option<&'a SourceFile> {
        self.folder.file(&format!("{:020}.index", self.base_offset))
    }

    /// Lets go of the file, since a folder can have more segments than a process may hold open.
    pub fn close(&mut self) {
        self.opened.take();
    }

    fn reader(&self, checks: Checks) -> Result<BatchReader<'_>, ReadError> {
        let file = match self.opened.get() {
            Some(file) => file,
            None => {
                let file = held_open(self.file)?;
                self.opened.get_or_init(|| file)
            }
        };
        Ok(BatchReader::new(Input::File(file), self.base_offset, checks))
    }

    pub fn scan_whole(&self) -> Result<Vec<Stretch>, ReadError> {
        scan(&mut self.reader(Checks::Every)?, self.base_offset)
    }

    /// Whether [`Self::scan_end`] reads all of it.
    pub fn is_small(&self) -> bool {
        self.file.size <= FIRST_READ_BYTES as u64
    }

    /// Its last few batches.
    pub fn scan_end(&self, checks: Checks) -> Result<Vec<Stretch>, ReadError> {
        let mut reader = self.reader(checks)?;
        if self.is_small() || self.jump_by_index(&mut reader, END)? {
            return scan(&mut reader, self.base_offset);
        }
        let mut distance = FIRST_READ_BYTES as u64;
        while distance < self.file.size {
            reader.jump_to(self.file.size - distance);
            if reader.find_batch()?.is_some() {
                let stretches = scan(&mut reader, self.base_offset)?;
                // What a search finds may be a batch inside a message. Only a clean walk to the end shows otherwise.
                if stretches.iter().all(|stretch| stretch.bad.is_none()) {
                    return Ok(stretches);
                }
                break;
            }
            distance *= 4;
        }
        reader.jump_to(0);
        scan(&mut reader, self.base_offset)
    }

    /// A reader that stands at a batch no later than the one that holds `target`.
    fn reader_near(&self, target: PartitionOffset, checks: Checks) -> Result<BatchReader<'_>, ReadError> {
        let mut reader = self.reader(checks)?;
        if self.is_small() || target <= self.base_offset || self.jump_by_index(&mut reader, target)? {
            return Ok(reader);
        }
        let mut undecided = 0..self.file.size;
        while undecided.end.saturating_sub(undecided.start) > FIRST_READ_BYTES as u64 {
            let middle = undecided.start.midpoint(undecided.end);
            reader.jump_to(middle);
            let found = reader.find_batch()?;
            let position = reader.position();
            if found.is_some_and(|batch| batch.base_offset <= target) && is_followed_by_batch(&mut reader)? {
                undecided.start = position;
            } else {
                undecided.end = middle;
            }
        }
        reader.jump_to(undecided.start);
        Ok(reader)
    }

    /// Whether the index has a true entry at or before `target`. If so, `reader` stands there.
    fn jump_by_index(&self, reader: &mut BatchReader<'_>, target: PartitionOffset) -> Result<bool, ReadError> {
        let Some(index) = self.index().filter(|index| index.size > 0) else { return Ok(false) };
        // The segment has the answer too, so an index that cannot be read is only a missing one.
        let entry =
            held_open(index).and_then(|index| index::entry_before(&index, self.base_offset, self.file.size, target));
        let Ok(Some(entry)) = entry else { return Ok(false) };
        reader.jump_to(entry.position);
        Ok(reader.peek()?.is_some_and(|batch| batch.base_offset <= entry.offset))
    }
}

/// A batch inside a message is followed by the rest of that message.
fn is_followed_by_batch(reader: &mut BatchReader<'_>) -> Result<bool, ReadError> {
    reader.step()?;
    Ok(reader.peek()?.is_some())
}

/// Opened once for all reads, and never mapped, since a running broker may cut it.
fn held_open(file: &SourceFile) -> Result<SourceFile, ReadError> {
    let may_change = true;
    file.clone().for_scanning(may_change)
}

/// Visits the batch that holds `from`, or else the next, and all that follows.
pub fn walk(
    segments: &mut [Segment<'_>],
    from: PartitionOffset,
    checks: Checks,
    mut visit: impl FnMut(Step<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let first = segments.partition_point(|segment| segment.base_offset <= from).saturating_sub(1);
    for segment in &mut segments[first..] {
        let mut reader = segment.reader_near(from, checks)?;
        while let Some(step) = reader.step()? {
            let is_early = matches!(&step, Step::Batch(batch) if batch.header.end_offset <= from);
            if !is_early && visit(step).is_break() {
                return Ok(());
            }
        }
        segment.close();
    }
    Ok(())
}
