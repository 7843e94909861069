//! Verifies batches and reads their briefs ahead of a scan, on other cores if the scan is long.

use std::cell::RefCell;
use std::ops::ControlFlow;

use super::sequence::{Sequence, prefetch_batches};
use super::walk::{Search, sound_batch};
use super::{Batch, Brief, Place};
use crate::parallel::ordered_map;
use crate::wire::Offset;

/// A scan that ends within this, as a lookup does, starts no thread.
const UNAIDED_BYTES: usize = 512 << 10;
/// Long enough that handing it to another thread costs little, and short enough to stay in the processor's caches.
const PART_BYTES: usize = 256 << 10;
/// Among tiny batches, a whole one lies within so many bytes of any place.
const SEARCH_BYTES: usize = 512;

/// Some bytes of a segment, and what is known about the batches at their start.
#[derive(Default)]
pub struct Part<'a> {
    bytes: &'a [u8],
    /// How many of those bytes are batches that match their CRC and follow each other.
    sound_bytes: usize,
    /// The last of those batches.
    last: Option<Batch<'a>>,
    briefs: Vec<Brief>,
    /// For each batch that is large enough for briefs, how many it has.
    brief_counts: Vec<usize>,
}

/// Cuts the batches at the start of `bytes` into parts, and visits each part in order.
///
/// Batches that reach the offset `briefs_from` get their briefs.
pub fn prepare(bytes: &[u8], briefs_from: Option<Offset>, visit: &mut dyn FnMut(&Part<'_>) -> ControlFlow<()>) {
    let (mut rest, mut part) = (bytes, Part::default());
    // The parts start small and grow, because a lookup wants one batch, and damage can end a run at once.
    loop {
        let done = bytes.len() - rest.len();
        if done >= UNAIDED_BYTES && rest.len() >= 3 * UNAIDED_BYTES {
            break;
        }
        let Some(next) = cut_off(&mut rest, done.clamp(1, PART_BYTES)) else { return };
        part = part.refilled(next, briefs_from);
        if visit(&part).is_break() {
            return;
        }
    }

    // Fresh memory for each part would cost more than filling it does.
    let spare = RefCell::new(vec![part]);
    let take_spare = || spare.borrow_mut().pop().unwrap_or_default();
    let mut parts = std::iter::from_fn(|| cut_off(&mut rest, PART_BYTES));
    let _ = ordered_map(
        |submit| parts.try_for_each(|next| submit((next, take_spare()))),
        |(next, reused): (&[u8], Part<'_>)| reused.refilled(next, briefs_from),
        |part| {
            let flow = visit(&part);
            spare.borrow_mut().push(part);
            flow.continue_value().ok_or(())
        },
    );
}

/// Takes about `wanted` bytes, up to where a batch seems to start. A wrong cut only ends the part's batches early.
fn cut_off<'a>(rest: &mut &'a [u8], wanted: usize) -> Option<&'a [u8]> {
    let size = batch_start_near(rest, wanted).unwrap_or_else(|| size_of_batches(rest, wanted));
    rest.split_off(..size).filter(|part| !part.is_empty())
}

/// A quiet log has millions of tiny batches, and a search is quicker than following all their lengths.
fn batch_start_near(bytes: &[u8], position: usize) -> Option<usize> {
    if position < PART_BYTES {
        return None;
    }
    let window = bytes.get(position..position + SEARCH_BYTES)?;
    let skipped = Search::new(window.len()).distance_to_sound_batch(window);
    (skipped < window.len()).then_some(position + skipped)
}

/// It goes by the length fields alone, as far as those fit.
fn size_of_batches(bytes: &[u8], wanted: usize) -> usize {
    let mut size = 0;
    while size < wanted
        && let Some(batch) = Batch::at_start_of(&bytes[size..])
    {
        size += batch.bytes().len();
    }
    size
}

impl<'a> Part<'a> {
    fn refilled(mut self, bytes: &'a [u8], briefs_from: Option<Offset>) -> Self {
        self.briefs.clear();
        self.brief_counts.clear();
        let mut last: Option<Batch<'a>> = None;
        let mut end = 0;
        while let Some(batch) = sound_batch(&bytes[end..])
            && last.is_none_or(|last| batch.follows(last.end_offset(), last.epoch()))
        {
            if Brief::pay_for(&batch) {
                self.add_briefs(&batch, briefs_from);
            }
            end += batch.bytes().len();
            last = Some(batch);
            prefetch_batches(&bytes[end..]);
        }
        Self { bytes, sound_bytes: end, last, ..self }
    }

    fn add_briefs(&mut self, batch: &Batch<'_>, briefs_from: Option<Offset>) {
        let known = self.briefs.len();
        if briefs_from.is_some_and(|from| batch.last_offset() >= from) {
            Brief::append_all(batch, &mut self.briefs);
        }
        self.brief_counts.push(self.briefs.len() - known);
    }

    /// Its sound batches, if it starts with the one that is due at `place`.
    pub fn sequence_at(&self, place: Place) -> Option<Sequence<'_>> {
        let first = Batch::at_start_of(self.bytes)?;
        if !first.follows(place.offset, place.epoch) {
            return None;
        }
        let sequence = Sequence::new(&self.bytes[..self.sound_bytes], self.last?, place);
        Some(sequence.with_briefs(&self.briefs, &self.brief_counts))
    }

    /// Whether its sound batches fill it, so that the next part can follow them.
    pub fn is_whole(&self) -> bool {
        self.sound_bytes == self.bytes.len()
    }
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow::Continue;

    use crate::files::SourceFile;
    use crate::log::{Access, BatchBuilder, DamageKind, Entry, Log, Segment};
    use crate::wire::{Epoch, Offset, Timestamp};

    #[test]
    fn every_checksum_of_a_long_log_is_verified_whichever_way_it_is_read() {
        const BATCHES: i64 = 800;
        // The first lies so far in that the windows have grown large enough for several cores.
        const DAMAGED: [i64; 5] = [470, 472, 591, 660, BATCHES - 2];
        let (mut bytes, mut batch) = (Vec::new(), BatchBuilder::default());
        for offset in 0..BATCHES {
            batch.push_encoded(None, &vec![0; 50_000]);
            batch.finish(Offset(offset), Epoch(1), Timestamp(0), &mut bytes);
            *bytes.last_mut().unwrap() ^= u8::from(DAMAGED.contains(&offset));
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.log");
        std::fs::write(&path, &bytes).unwrap();
        let in_windows = SourceFile::open(&path).unwrap().for_scanning(true).unwrap();
        for file in [SourceFile::in_memory(path, bytes), in_windows] {
            let log = Log::of_segment(Segment { base_offset: Offset::ZERO, file }, Access::STOPPED);
            let mut seen = Vec::new();
            let note = |entry: Entry<'_>| {
                seen.push(match entry {
                    Entry::Batch { batch, .. } => (batch.base_offset.0, None),
                    Entry::Damage(damage) => (damage.offset.0, Some(damage.kind)),
                });
                Continue(())
            };
            log.scan(log.first_place(), note).unwrap();
            let expected = (0..BATCHES).map(|offset| (offset, DAMAGED.contains(&offset).then_some(DamageKind::BadCrc)));
            assert_eq!(seen, expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_batch_that_lies_inside_a_record_is_not_taken_for_the_next() {
        const BATCHES: i64 = 12_000;
        let (mut bytes, mut inner, mut batch) = (Vec::new(), Vec::new(), BatchBuilder::default());
        batch.push_encoded(None, &[0; 4]);
        batch.finish(Offset(7), Epoch(1), Timestamp(0), &mut inner);
        for offset in 0..BATCHES {
            batch.push_encoded(None, &inner.repeat(3));
            batch.finish(Offset(offset), Epoch(1), Timestamp(0), &mut bytes);
        }
        assert!(bytes.len() > 5 * super::UNAIDED_BYTES);
        let file = SourceFile::in_memory("nested.log".into(), bytes);
        let log = Log::of_segment(Segment { base_offset: Offset::ZERO, file }, Access::STOPPED);
        let mut seen = Vec::new();
        let note = |entry: Entry<'_>| {
            let Entry::Batch { batch, .. } = entry else { panic!("{entry:?}") };
            seen.push(batch.base_offset.0);
            Continue(())
        };
        log.scan(log.first_place(), note).unwrap();
        assert_eq!(seen, (0..BATCHES).collect::<Vec<_>>());
    }
}
