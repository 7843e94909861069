//! Verifies checksums and reads briefs on other cores, ahead of a scan.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::ops::Range;

use prefetch_index::prefetch_index;

use super::walk::sound_batch;
use super::{Batch, Brief};
use crate::parallel::ordered_map;
use crate::wire::Offset;

/// Long enough that handing it to another thread costs little, and short enough to stay in the processor's caches.
const PART_BYTES: usize = 256 << 10;
const PREFETCH_BYTES: usize = 2 << 10;

/// What is known about some batches that lie back to back. The default knows nothing.
#[derive(Default)]
pub struct Prepared {
    /// The bytes that the batches claim.
    pub size: usize,
    /// How many of those bytes, from the start, are batches that match their CRC.
    pub sound_bytes: usize,
    briefs: Vec<Brief>,
    /// The position of each batch that has briefs, and which those are.
    briefed: Vec<(usize, Range<usize>)>,
}

/// Cuts the batches at the start of `bytes` into parts, and visits what is known of each, in order.
///
/// Batches that reach the offset `briefs_from` get their briefs.
pub fn prepare(bytes: &[u8], briefs_from: Option<Offset>, visit: &mut dyn FnMut(&Prepared) -> ControlFlow<()>) {
    // Fresh memory for each part would cost more than filling it does.
    let spare = RefCell::new(Vec::new());
    let take_spare = || spare.borrow_mut().pop().unwrap_or_default();
    let _ = ordered_map(
        |submit| parts(bytes).try_for_each(|part| submit((part, take_spare()))),
        |(part, reused): (&[u8], Prepared)| reused.refilled(part, briefs_from),
        |prepared| {
            let flow = visit(&prepared);
            spare.borrow_mut().push(prepared);
            flow.continue_value().ok_or(())
        },
    );
}

/// It goes by the length fields alone, as far as those fit.
fn parts(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let mut size = 0;
        while size < PART_BYTES
            && let Some(batch) = Batch::at_start_of(&rest[size..])
        {
            size += batch.bytes().len();
            // Each length says where the next one is, so among small batches this would wait for memory at each.
            prefetch_index(rest, size + PREFETCH_BYTES);
        }
        rest.split_off(..size).filter(|part| !part.is_empty())
    })
}

impl Prepared {
    fn refilled(mut self, part: &[u8], briefs_from: Option<Offset>) -> Self {
        self.briefs.clear();
        self.briefed.clear();
        let mut position = 0;
        while let Some(batch) = sound_batch(&part[position..]) {
            let first = self.briefs.len();
            let is_wanted = Brief::pay_for(&batch) && briefs_from.is_some_and(|from| batch.last_offset() >= from);
            if is_wanted && Brief::append_all(&batch, &mut self.briefs) {
                self.briefed.push((position, first..self.briefs.len()));
            }
            position += batch.bytes().len();
        }
        Self { size: part.len(), sound_bytes: position, ..self }
    }

    /// The batch at `position` of the part's `bytes`, if it is sound. What is not yet verified is verified now.
    #[inline]
    pub fn batch_at<'a>(&'a self, bytes: &'a [u8], position: usize) -> Option<Batch<'a>> {
        let rest = &bytes[position..];
        let batch = Batch::at_start_of(rest)?;
        if position >= self.sound_bytes && !starts_with_sound_batch(rest) {
            return None;
        }
        let briefs = if Brief::pay_for(&batch) { self.briefs_at(position) } else { &[] };
        Some(batch.with_briefs(briefs))
    }

    #[inline(never)]
    fn briefs_at(&self, position: usize) -> &[Brief] {
        match self.briefed.binary_search_by_key(&position, |(position, _)| *position) {
            Ok(index) => &self.briefs[self.briefed[index].1.clone()],
            Err(_) => &[],
        }
    }
}

/// A function of its own, so that the scan's loop over verified batches stays small.
#[inline(never)]
fn starts_with_sound_batch(bytes: &[u8]) -> bool {
    sound_batch(bytes).is_some()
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
}
