//! A run: sound batches of one epoch that lie back to back in one file. Repairs cut logs into runs and join them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use crate::record::RecordType;
use crate::storage::batch::{MAGIC, MAGIC_POSITION, PREFIX_BYTES};
use crate::storage::{Batch, Contents, RawRecord, SourceFile, StorageError};
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone)]
pub struct Run {
    backing: Rc<Backing>,
    pub positions: Range<usize>,
    pub offsets: Range<Offset>,
    pub epoch: Epoch,
    /// One batch whose stored offset, length, epoch or magic byte is wrong. The CRC covers none of these.
    pub has_wrong_header: bool,
}

/// Most edits never look at a run's bytes, so a file is loaded on first use.
#[derive(Debug)]
struct Backing {
    file: SourceFile,
    contents: OnceCell<Contents>,
}

impl Run {
    /// The run of one batch. It shares the file with `earlier` if it can.
    pub fn of(batch: &Batch<'_>, position: usize, file: &SourceFile, earlier: Option<&Self>) -> Self {
        let shared = earlier.filter(|earlier| earlier.file().path == file.path).map(|earlier| earlier.backing.clone());
        Self {
            backing: shared.unwrap_or_else(|| Rc::new(Backing { file: file.clone(), contents: OnceCell::new() })),
            positions: position..position + batch.bytes().len(),
            offsets: batch.base_offset..batch.end_offset(),
            epoch: batch.epoch(),
            has_wrong_header: false,
        }
    }

    /// Takes in the next batch of the scan if it goes on where this run ends.
    pub fn extend(&mut self, batch: &Batch<'_>, position: usize) -> bool {
        let follows =
            (position, batch.base_offset, batch.epoch()) == (self.positions.end, self.offsets.end, self.epoch);
        if follows && !self.has_wrong_header {
            (self.positions.end, self.offsets.end) = (position + batch.bytes().len(), batch.end_offset());
        }
        follows && !self.has_wrong_header
    }

    pub fn file(&self) -> &SourceFile {
        &self.backing.file
    }

    /// The batches as they should be.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>, StorageError> {
        let Backing { file, contents } = &*self.backing;
        let contents = match contents.get() {
            Some(contents) => contents,
            None => file.contents().map(|loaded| contents.get_or_init(|| loaded))?,
        };
        let shrank = || StorageError::malformed(&file.path, "it shrank while it was being read");
        let mut bytes = Cow::Borrowed(contents.get(self.positions.clone()).ok_or_else(shrank)?);
        if self.has_wrong_header {
            let length = (bytes.len() - PREFIX_BYTES) as i32;
            let header =
                [&self.offsets.start.to_be_bytes()[..], &length.to_be_bytes(), &self.epoch.to_be_bytes(), &[MAGIC]];
            bytes.to_mut()[..=MAGIC_POSITION].copy_from_slice(&header.concat());
        }
        Ok(bytes)
    }

    /// The batches that lie wholly inside `wanted`, if there are any.
    pub fn within(&self, wanted: &Range<Offset>) -> Result<Option<Self>, StorageError> {
        if wanted.start <= self.offsets.start && self.offsets.end <= wanted.end {
            return Ok(Some(self.clone()));
        }
        if wanted.end <= self.offsets.start || self.offsets.end <= wanted.start {
            return Ok(None);
        }
        let (bytes, mut position, mut part) = (self.bytes()?, self.positions.start, None::<Self>);
        for batch in batches(&bytes).take_while(|batch| batch.end_offset() <= wanted.end) {
            match &mut part {
                Some(part) => _ = part.extend(&batch, position),
                None if batch.base_offset >= wanted.start => {
                    part = Some(Self::of(&batch, position, self.file(), Some(self)))
                }
                None => {}
            }
            position += batch.bytes().len();
        }
        Ok(part)
    }
}

pub fn batches(mut bytes: &[u8]) -> impl Iterator<Item = Batch<'_>> {
    std::iter::from_fn(move || Batch::at_start_of(bytes).inspect(|batch| bytes = &bytes[batch.bytes().len()..]))
}

/// The parts of `runs` that lie inside `wanted`.
pub fn within(runs: &[Run], wanted: Range<Offset>) -> Result<Vec<Run>, StorageError> {
    runs.iter().filter_map(|run| run.within(&wanted).transpose()).collect()
}

pub fn is_election(batch: &Batch<'_>) -> bool {
    let is_leader_change =
        |raw: RawRecord<'_>| raw.decode().is_ok_and(|it| it.record_type() == RecordType::LeaderChange);
    batch.is_control() && batch.stored_records().flatten().any(is_leader_change)
}
