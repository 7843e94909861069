//! A log as runs: sound batches of one epoch that lie back to back in one file.
//!
//! Copies are compared run by run, and repairs cut logs into runs and join them.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use foldhash::quality::FixedState;

use super::epochs::Stretch;
use crate::files::{ReadError, SourceFile};
use crate::log::batch::{MAGIC, MAGIC_POSITION, PREFIX_BYTES};
use crate::log::{Batch, Damage, DamageKind, Log, Place};
use crate::wire::{Epoch, Offset};

/// A run's batches start in one aligned block of offsets, so that equal copies mostly have equal runs.
const BLOCK_OFFSETS: i64 = 4096;

#[derive(Debug, Clone)]
pub struct Run {
    file: Rc<SourceFile>,
    pub positions: Range<usize>,
    pub offsets: Range<Offset>,
    pub epoch: Epoch,
    /// One batch whose stored offset, length, epoch or magic byte is wrong. The CRC covers none of these.
    pub has_wrong_header: bool,
    /// Of the batches without those four fields.
    digest: u64,
    /// The offset and position of each batch. Once a part of the run is asked for, many more may be.
    starts: OnceCell<Rc<[(Offset, usize)]>>,
}

impl Run {
    fn of(batch: &Batch<'_>, position: usize, file: Rc<SourceFile>) -> Self {
        Self {
            file,
            positions: position..position + batch.bytes().len(),
            offsets: batch.base_offset..batch.end_offset(),
            epoch: batch.epoch(),
            has_wrong_header: false,
            digest: digest(0, batch),
            starts: OnceCell::new(),
        }
    }

    /// Takes in the file's next batch if it goes on where this run ends.
    #[inline]
    fn extend(&mut self, batch: &Batch<'_>, position: usize) -> bool {
        let fits = (position, batch.base_offset, batch.epoch()) == (self.positions.end, self.offsets.end, self.epoch)
            && batch.base_offset.0 / BLOCK_OFFSETS == self.offsets.start.0 / BLOCK_OFFSETS
            && !self.has_wrong_header;
        if fits {
            (self.positions.end, self.offsets.end) = (position + batch.bytes().len(), batch.end_offset());
            self.digest = digest(self.digest, batch);
        }
        fits
    }

    pub fn file(&self) -> &SourceFile {
        &self.file
    }

    /// The batches as they should be.
    pub fn bytes(&self) -> Result<Vec<u8>, ReadError> {
        let mut bytes = self.stored_bytes(self.positions.clone())?;
        if self.has_wrong_header {
            let length = (bytes.len() - PREFIX_BYTES) as i32;
            let header =
                [&self.offsets.start.0.to_be_bytes()[..], &length.to_be_bytes(), &self.epoch.0.to_be_bytes(), &[MAGIC]];
            bytes[..=MAGIC_POSITION].copy_from_slice(&header.concat());
        }
        Ok(bytes)
    }

    fn stored_bytes(&self, positions: Range<usize>) -> Result<Vec<u8>, ReadError> {
        let bytes = self.file.part(positions.start, positions.len())?;
        if bytes.len() < positions.len() {
            return Err(ReadError::malformed(&self.file.path, "it shrank while it was being read"));
        }
        Ok(bytes)
    }

    /// The position and the bytes of the batches that start inside `wanted`.
    fn bytes_starting_in(&self, wanted: &Range<Offset>) -> Result<(usize, Vec<u8>), ReadError> {
        if self.starts.get().is_none() {
            let (mut starts, mut position) = (Vec::new(), self.positions.start);
            for batch in batches(&self.bytes()?) {
                starts.push((batch.base_offset, position));
                position += batch.bytes().len();
            }
            self.starts.get_or_init(|| starts.into());
        }
        let starts = self.starts.get().map_or(&[][..], |starts| starts);
        let position_of = |offset: Offset| {
            let next = starts.get(starts.partition_point(|(start, _)| *start < offset));
            next.map_or(self.positions.end, |(_, position)| *position)
        };
        let positions = position_of(wanted.start)..position_of(wanted.end);
        let bytes = if positions == self.positions { self.bytes()? } else { self.stored_bytes(positions.clone())? };
        Ok((positions.start, bytes))
    }

    /// The batches that lie wholly inside `wanted`, if there are any.
    fn within(&self, wanted: &Range<Offset>) -> Result<Option<Self>, ReadError> {
        if wanted.start <= self.offsets.start && self.offsets.end <= wanted.end {
            return Ok(Some(self.clone()));
        }
        if wanted.end <= self.offsets.start || self.offsets.end <= wanted.start {
            return Ok(None);
        }
        let (mut position, bytes) = self.bytes_starting_in(wanted)?;
        let mut part = None::<Self>;
        for batch in batches(&bytes).take_while(|batch| batch.end_offset() <= wanted.end) {
            match &mut part {
                Some(part) => _ = part.extend(&batch, position),
                None => part = Some(Self::of(&batch, position, self.file.clone())),
            }
            position += batch.bytes().len();
        }
        Ok(part)
    }

    /// The offset before which both hold the same, from `start` on. Bytes are read only if the digests differ.
    fn alike_until(&self, other: &Self, start: Offset) -> Result<Offset, ReadError> {
        if self.epoch != other.epoch {
            return Ok(start);
        }
        if (&self.offsets, self.digest) == (&other.offsets, other.digest) {
            return Ok(self.offsets.end);
        }
        let shared = start..self.offsets.end.min(other.offsets.end);
        let ((_, ours), (_, theirs)) = (self.bytes_starting_in(&shared)?, other.bytes_starting_in(&shared)?);
        let alike = batches(&ours).zip(batches(&theirs)).take_while(|(ours, theirs)| ours.agrees_with(theirs));
        Ok(alike.last().map_or(start, |(last, _)| last.end_offset()))
    }
}

#[inline]
fn digest(earlier: u64, batch: &Batch<'_>) -> u64 {
    FixedState::with_seed(earlier).hash_one(&batch.bytes()[MAGIC_POSITION + 1..])
}

/// Splits the bytes of a run.
pub fn batches(mut bytes: &[u8]) -> impl Iterator<Item = Batch<'_>> {
    std::iter::from_fn(move || Batch::at_start_of(bytes).inspect(|batch| bytes = &bytes[batch.bytes().len()..]))
}

/// Collects the runs of a scan.
#[derive(Debug, Default)]
pub struct Runs {
    all: Vec<Run>,
    /// How many there were when offsets first went back.
    count_before_relapse: Option<usize>,
    /// The end of the newest snapshot.
    covered: Offset,
    /// The base offset of the last run's segment.
    segment: Offset,
    is_next_header_wrong: bool,
    /// The offset that was due where bytes have just been skipped.
    due_at_damage: Option<Offset>,
}

impl Runs {
    pub fn new(log: &Log) -> Self {
        Self {
            covered: log.snapshots.last().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset),
            ..Self::default()
        }
    }

    pub fn pass_damage(&mut self, damage: &Damage) {
        self.is_next_header_wrong |= matches!(damage.kind, DamageKind::BadFraming | DamageKind::BadOffset { .. });
        if damage.length > 0 {
            self.due_at_damage = Some(damage.offset);
        }
    }

    #[inline]
    pub fn add(&mut self, batch: &Batch<'_>, place: Place, file: &SourceFile, is_election: bool) {
        let (position, has_wrong_header) = (place.position as usize, std::mem::take(&mut self.is_next_header_wrong));
        // Right after damage, an offset that goes back is that of a stale batch, or is damaged itself.
        if self.due_at_damage.take().is_some_and(|due| batch.base_offset < due) {
            return;
        }
        // Of two claims to an offset, the later wins if a snapshot makes the earlier needless.
        match self.all.last().map(|last| last.offsets.end).filter(|due| batch.base_offset < *due) {
            Some(due) if due <= self.covered && self.count_before_relapse.is_none() => self.all.clear(),
            Some(_) => {
                self.count_before_relapse.get_or_insert(self.all.len());
                return;
            }
            None => {}
        }
        let mut last = self.all.last_mut().filter(|_| self.segment == place.segment);
        if has_wrong_header || is_election || !last.as_mut().is_some_and(|last| last.extend(batch, position)) {
            let file = last.map_or_else(|| Rc::new(file.clone()), |last| last.file.clone());
            self.all.push(Run { has_wrong_header, ..Run::of(batch, position, file) });
            self.segment = place.segment;
        }
    }

    /// In the order of their offsets, without overlaps.
    pub fn all(&self) -> &[Run] {
        &self.all
    }

    /// Those that a log can be built from. Once offsets have gone back, the rest may be of another history.
    pub fn dependable(&self) -> &[Run] {
        &self.all[..self.count_before_relapse.unwrap_or(self.all.len())]
    }
}

/// `runs` with the verified epochs of these stretches.
pub fn corrected<'a>(runs: &[Run], stretches: impl IntoIterator<Item = &'a Stretch>) -> Vec<Run> {
    let mut runs = runs.to_vec();
    for lone in stretches.into_iter().filter(|stretch| stretch.epoch != stretch.stored_epoch) {
        let index = runs.partition_point(|run| run.offsets.start < lone.start.offset);
        if let Some(run) = runs.get_mut(index).filter(|run| run.offsets == (lone.start.offset..lone.end_offset)) {
            (run.epoch, run.has_wrong_header) = (lone.epoch, true);
        }
    }
    runs
}

/// The run that holds `offset`.
pub fn holding(runs: &[Run], offset: Offset) -> Option<&Run> {
    runs.get(runs.partition_point(|run| run.offsets.end <= offset)).filter(|run| run.offsets.start <= offset)
}

/// The parts of `runs` that lie inside `wanted`.
pub fn within(runs: &[Run], wanted: Range<Offset>) -> Result<Vec<Run>, ReadError> {
    let first = runs.partition_point(|run| run.offsets.end <= wanted.start);
    let touched = runs[first..].iter().take_while(|run| run.offsets.start < wanted.end);
    touched.filter_map(|run| run.within(&wanted).transpose()).collect()
}

/// Where two copies stop telling the same history.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Overlap {
    /// The end of the last stretch that both hold alike, before any difference.
    pub agreed_until: Option<Offset>,
    /// The first offset that both hold, and differ at.
    pub parts_at: Option<Offset>,
    /// They differ within one epoch, which Raft never notices and never mends.
    pub is_fork: bool,
}

/// Compares the records too, since one offset and epoch can hold different ones after a careless rescue.
pub fn overlap(a: &[Run], b: &[Run]) -> Result<Overlap, ReadError> {
    let mut agreed_until = None;
    for ours in a {
        let first = b.partition_point(|theirs| theirs.offsets.end <= ours.offsets.start);
        for theirs in b[first..].iter().take_while(|theirs| theirs.offsets.start < ours.offsets.end) {
            let shared = ours.offsets.start.max(theirs.offsets.start)..ours.offsets.end.min(theirs.offsets.end);
            let alike_until = ours.alike_until(theirs, shared.start)?;
            if alike_until > shared.start {
                agreed_until = Some(alike_until);
            }
            if alike_until < shared.end {
                return Ok(Overlap { agreed_until, parts_at: Some(alike_until), is_fork: ours.epoch == theirs.epoch });
            }
        }
    }
    Ok(Overlap { agreed_until, ..Overlap::default() })
}
