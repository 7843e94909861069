//! Reads segments in order as one run of verified batches, with the damage between them.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::ahead;
use super::batch::HEADER_BYTES;
use super::names::LogFile;
use super::walk::{Neighbours, Search, claimed_end, classify, sound_batch};
use super::{Batch, Damage, DamageKind, Sequence};
use crate::files::limits::BATCH_BYTES;
use crate::files::{ReadError, SourceFile};
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone)]
pub struct Segment {
    pub base_offset: Offset,
    pub file: SourceFile,
}

/// How far a scan has come, for another thread to show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reading {
    pub done_bytes: u64,
    pub total_bytes: u64,
}

/// Where a batch starts, and so where a scan can begin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    /// The base offset of the segment.
    pub segment: Offset,
    pub position: u64,
    /// The offset that is due here.
    pub offset: Offset,
    /// The epoch of the batch before, or -1 if that is not known.
    pub epoch: Epoch,
}

impl Place {
    pub fn start_of(segment: Offset) -> Self {
        Self { segment, position: 0, offset: segment, epoch: Epoch(-1) }
    }

    /// The place after `batch`, which stands here.
    #[inline]
    pub fn after(self, batch: &Batch<'_>) -> Self {
        Self {
            position: self.position + batch.bytes().len() as u64,
            offset: batch.end_offset(),
            epoch: batch.epoch(),
            ..self
        }
    }
}

#[derive(Debug)]
pub enum Entry<'a> {
    /// A batch that matches its CRC.
    Batch {
        batch: Batch<'a>,
        place: Place,
        file: &'a SourceFile,
    },
    Damage(Box<Damage>),
}

/// What a scan hands on at one time.
pub enum Found<'a> {
    Batches(Sequence<'a>, &'a SourceFile),
    Damage(Box<Damage>),
}

impl Found<'_> {
    /// Visits it entry by entry, until `visit` breaks.
    #[inline]
    pub fn visit_entries(self, visit: &mut impl FnMut(Entry<'_>) -> ControlFlow<()>) -> ControlFlow<()> {
        match self {
            Self::Batches(mut batches, file) => {
                batches.try_for_each(|(batch, place)| visit(Entry::Batch { batch, place, file }))
            }
            Self::Damage(damage) => visit(Entry::Damage(damage)),
        }
    }
}

/// Scans from `from` until the segments end or `visit` breaks.
///
/// Large batches that reach the offset `briefs_from` may come with their [briefs](Batch::briefs).
pub fn scan(
    segments: &[Segment],
    from: Place,
    is_running: bool,
    briefs_from: Option<Offset>,
    visit: &mut dyn FnMut(Found<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let mut scanner =
        Scanner { visit, place: from, unresolved: None, claimed_end: None, is_running, briefs_from, next_base: None };
    let first = segments.partition_point(|segment| segment.base_offset < from.segment);
    let mut size_read = 0;
    for (index, segment) in segments.iter().enumerate().skip(first) {
        if segment.base_offset != scanner.place.segment {
            let is_broken = index > first && segment.base_offset != scanner.place.offset;
            if is_broken && scanner.was_truncated_between(&segments[index - 1], size_read, segment) {
                break;
            }
            scanner.place = Place { segment: segment.base_offset, position: 0, ..scanner.place };
        }
        scanner.next_base = segments.get(index + 1).map(|next| next.base_offset);
        let flow = if segment.file.is_read_in_windows() {
            scanner.in_windows(&segment.file)?
        } else {
            let contents = segment.file.contents()?;
            scanner.rest_of_file(&segment.file, contents.get(scanner.place.position as usize..).unwrap_or_default())
        };
        if flow.is_break() {
            return Ok(());
        }
        size_read = scanner.place.position;
    }
    // An empty last segment still says where the log ended.
    let last = segments.last().filter(|last| last.base_offset == scanner.place.segment && scanner.place.position == 0);
    let _ = match last.filter(|last| last.base_offset > scanner.place.offset) {
        Some(last) => scanner.discontinuity(&last.file, last.base_offset),
        None => scanner.resolve(None),
    };
    Ok(())
}

/// A lookup reads little, and a long scan gets windows that are worth sharing among cores.
fn window_bytes(bytes_read: usize) -> usize {
    const FIRST: usize = 32 << 10;
    const USUAL: usize = 1 << 20;
    const MOST: usize = 12 << 20;
    if bytes_read < USUAL { bytes_read.max(FIRST) } else { (bytes_read / 8).clamp(USUAL, MOST) }
}

struct Scanner<'a> {
    visit: &'a mut dyn FnMut(Found<'_>) -> ControlFlow<()>,
    place: Place,
    /// Damage whose extent in offsets shows only at the next sound batch.
    unresolved: Option<Box<Damage>>,
    /// Where that damage ends by its own header.
    claimed_end: Option<Offset>,
    is_running: bool,
    briefs_from: Option<Offset>,
    next_base: Option<Offset>,
}

impl Scanner<'_> {
    /// Whether `next` does not follow `previous` because the node truncates its log while we read it.
    fn was_truncated_between(&self, previous: &Segment, size_read: u64, next: &Segment) -> bool {
        if previous.file.has_changed_from(size_read) || next.file.has_changed_from(next.file.size) {
            return true;
        }
        // Kafka renames the segments of the tail from first to last, so for a moment its folder does have a gap.
        let due = next.file.path.with_file_name(LogFile::Segment(self.place.offset).name());
        self.is_running && due.with_added_extension("deleted").exists()
    }

    /// Delivers the batches at the start of `bytes` that are sound and in order, and returns where the last one lies.
    fn orderly_run(&mut self, file: &SourceFile, bytes: &[u8]) -> ControlFlow<(), Range<usize>> {
        let (mut last, mut flow) = (0..0, Continue(()));
        if self.unresolved.is_some() {
            return Continue(last);
        }
        ahead::prepare(bytes, self.briefs_from, &mut |part| {
            let Some(batches) = part.sequence_at(self.place) else { return Break(()) };
            let end = last.end + batches.size();
            last = end - batches.last_batch().bytes().len()..end;
            flow = self.deliver(file, batches);
            if part.is_whole() { flow } else { Break(()) }
        });
        flow.map_continue(|()| last)
    }

    fn deliver(&mut self, file: &SourceFile, batches: Sequence<'_>) -> ControlFlow<()> {
        self.place = batches.end();
        (self.visit)(Found::Batches(batches, file))
    }

    /// Reads a file that is compressed or may shrink at any moment, so that memory stays flat and nothing is mapped.
    fn in_windows(&mut self, file: &SourceFile) -> Result<ControlFlow<()>, ReadError> {
        let opened = file.held_open()?;
        let mut window = Vec::new();
        let mut header = Vec::new();
        let (mut wanted, mut bytes_read) = (window_bytes(0), 0);
        let mut last_batch: Option<(u64, Vec<u8>)> = None;
        loop {
            let start = self.place.position;
            opened.read_window(start, wanted, &mut window)?;
            if let Some((position, seen)) = &last_batch {
                opened.read_window(*position, HEADER_BYTES, &mut header)?;
                if header != *seen {
                    // Truncated behind us. What was delivered is the log as it stood a moment ago.
                    return Ok(Break(()));
                }
            }
            if wanted == usize::MAX {
                return Ok(self.rest_of_file(file, &window));
            }
            let Continue(Range { start: at, end: used }) = self.orderly_run(file, &window) else {
                return Ok(Break(()));
            };
            if used > 0 {
                last_batch = Some((start + at as u64, window[at..at + HEADER_BYTES].to_vec()));
            }
            let (rest, reached_end) = (&window[used..], window.len() < wanted);
            bytes_read = used.saturating_add(bytes_read);
            let usual = window_bytes(bytes_read);
            wanted = match Batch::declared_size(rest) {
                _ if reached_end && rest.is_empty() => return Ok(Continue(())),
                Some(size) if !reached_end && size > rest.len() && size <= BATCH_BYTES => size.max(usual),
                _ if used > 0 => usual,
                // Something is out of order. Judging it takes the rest of the file, read afresh.
                _ => usize::MAX,
            };
        }
    }

    fn rest_of_file(&mut self, file: &SourceFile, mut rest: &[u8]) -> ControlFlow<()> {
        let (mut search, file_size) = (Search::new(rest.len()), self.place.position + rest.len() as u64);
        loop {
            rest = &rest[self.orderly_run(file, rest)?.end..];
            if rest.is_empty() {
                return Continue(());
            }
            if let Some(batch) = sound_batch(rest) {
                rest = &rest[batch.bytes().len()..];
                self.out_of_order(file, batch, rest)?;
                continue;
            }
            let damaged;
            (damaged, rest) = rest.split_at(search.distance_to_sound_batch(rest));
            match (classify(damaged, rest.is_empty()), Batch::spanning(damaged)) {
                (DamageKind::BadFraming, Some(batch)) => {
                    self.resolve(Some(batch.base_offset))?;
                    self.report(file, DamageKind::BadFraming, batch.base_offset)?;
                    self.out_of_order(file, batch, rest)?;
                }
                (DamageKind::TornTail, _)
                    if self.is_running && self.next_base.is_none() || file.has_changed_from(file_size) =>
                {
                    self.resolve(None)?;
                    return Break(());
                }
                (kind, _) => {
                    self.resolve(Some(self.place.segment))?;
                    self.unresolved = Some(self.damage(file, kind, damaged.len() as u64, None));
                    self.claimed_end = claimed_end(damaged, self.place.offset.max(self.place.segment));
                    self.place.position += damaged.len() as u64;
                }
            }
        }
    }

    /// Delivers a sound batch that does not simply follow the one before, after saying what is wrong.
    #[cold]
    fn out_of_order(&mut self, file: &SourceFile, mut batch: Batch<'_>, after: &[u8]) -> ControlFlow<()> {
        let (stored, due, segment) = (batch.base_offset, self.place.offset, self.place.segment);
        let implied = self.offset_at(after).map(|next| next - (i64::from(batch.last_offset_delta()) + 1));
        let follows_damage = self.unresolved.is_some();
        let starts_file = self.place.position == 0;
        // With nothing after it, one flipped bit is a better explanation than a jump, unless a segment's name agrees.
        let is_one_bit_off = (stored.0 ^ due.0).count_ones() == 1 && !(starts_file && stored == segment);
        let is_due = implied.map_or(is_one_bit_off && !follows_damage, |implied| implied == due);
        let mut right = stored;
        if follows_damage && self.claimed_end == Some(stored) {
            // The damaged batch itself says that it ends here.
        } else if is_due {
            right = due;
        } else if starts_file && implied.map_or(follows_damage, |implied| implied == segment) {
            right = segment;
        } else if !starts_file
            && let Some(neighbours) = self.neighbours(implied, after)
            && neighbours.contradict(&batch)
        {
            // A guess at its offset could end up in a repaired log, so without proof the batch counts as lost.
            let Some(proven) = neighbours.proven() else {
                self.add_to_damage(&batch);
                return Continue(());
            };
            right = proven;
        } else if stored < Offset::ZERO {
            right = due;
        }
        self.discontinuity(file, right)?;
        if right != stored {
            self.place.offset = right;
            self.report(file, DamageKind::BadOffset { stored, follows_damage }, right)?;
            batch = batch.placed_at(right);
        }
        self.place.offset = batch.base_offset;
        if batch.epoch() < self.place.epoch {
            self.report(
                file,
                DamageKind::EpochGoesBack { from: self.place.epoch, to: batch.epoch() },
                batch.base_offset,
            )?;
        }
        self.deliver(file, Sequence::new(batch.bytes(), batch, self.place))
    }

    /// The offset of what starts `rest` of the file, or else of the next segment.
    fn offset_at(&self, rest: &[u8]) -> Option<Offset> {
        if rest.is_empty() { self.next_base } else { Batch::spanning(rest).map(|next| next.base_offset) }
    }

    /// `None` unless the batch before `after` follows damage.
    fn neighbours(&self, implied: Option<Offset>, after: &[u8]) -> Option<Neighbours> {
        let damage = self.unresolved.as_ref()?;
        let is_followed = |next: Batch<'_>| self.offset_at(&after[next.bytes().len()..]) == Some(next.end_offset());
        Some(Neighbours {
            due: damage.offset.max(self.place.segment),
            damaged_bytes: damage.length,
            claimed: self.claimed_end,
            implied,
            is_implied_confirmed: after.is_empty() || Batch::at_start_of(after).is_some_and(is_followed),
        })
    }

    fn add_to_damage(&mut self, batch: &Batch<'_>) {
        let size = batch.bytes().len() as u64;
        if let Some(damage) = &mut self.unresolved {
            damage.length += size;
        }
        self.claimed_end = self.claimed_end.map(|start| batch.placed_at(start).end_offset());
        self.place.position += size;
    }

    fn discontinuity(&mut self, file: &SourceFile, next: Offset) -> ControlFlow<()> {
        let is_explained = self.unresolved.is_some();
        self.resolve(Some(next))?;
        if next < self.place.offset {
            self.report(file, DamageKind::OffsetsGoBack, next)
        } else if next > self.place.offset && !is_explained {
            let mut gap = self.damage(file, DamageKind::Gap, 0, Some(next));
            // The segment before may just have been cut short, so only an index proves that one is missing.
            let missing = gap.file.with_file_name(LogFile::Segment(gap.offset).name());
            if gap.position == 0 && missing.with_extension("index").exists() {
                gap.file = missing;
            }
            (self.visit)(Found::Damage(gap))
        } else {
            Continue(())
        }
    }

    fn resolve(&mut self, resumes_at: Option<Offset>) -> ControlFlow<()> {
        let Some(mut damage) = self.unresolved.take() else { return Continue(()) };
        damage.resumes_at = resumes_at;
        self.place.offset = resumes_at.map_or(self.place.offset, |next| next.max(self.place.offset));
        (self.visit)(Found::Damage(damage))
    }

    fn report(&mut self, file: &SourceFile, kind: DamageKind, resumes_at: Offset) -> ControlFlow<()> {
        let damage = self.damage(file, kind, 0, Some(resumes_at));
        (self.visit)(Found::Damage(damage))
    }

    fn damage(&self, file: &SourceFile, kind: DamageKind, length: u64, resumes_at: Option<Offset>) -> Box<Damage> {
        let Place { position, offset, .. } = self.place;
        Box::new(Damage { kind, file: file.path.clone(), position, length, offset, resumes_at })
    }
}
