//! Verified batches that follow each other. A scan hands them on many at a time.
//!
//! So the scanner is compiled once, and only the short loop over a sequence is compiled for each of its users.

use prefetch_index::prefetch_index;

use super::{Batch, Brief, Place};

const PREFETCH_BYTES: usize = 2 << 10;

/// Gives each batch with its place.
pub struct Sequence<'a> {
    /// The batches that have not been given yet.
    bytes: &'a [u8],
    /// It is kept apart, because its length field or its offset may have proved wrong.
    last: Batch<'a>,
    place: Place,
    briefs: &'a [Brief],
    /// For each batch that is large enough for briefs, how many it has.
    brief_counts: &'a [usize],
}

impl<'a> Sequence<'a> {
    /// The `bytes` start at `place`, and end with the batch `last`.
    pub(super) fn new(bytes: &'a [u8], last: Batch<'a>, place: Place) -> Self {
        Self { bytes, last, place, briefs: &[], brief_counts: &[] }
    }

    pub(super) fn with_briefs(self, briefs: &'a [Brief], brief_counts: &'a [usize]) -> Self {
        Self { briefs, brief_counts, ..self }
    }

    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn last_batch(&self) -> Batch<'a> {
        self.last
    }

    /// The place after its last batch.
    pub(super) fn end(&self) -> Place {
        Place { position: self.place.position + self.bytes.len() as u64, ..self.place.after(&self.last) }
    }
}

impl<'a> Iterator for Sequence<'a> {
    type Item = (Batch<'a>, Place);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let is_last = self.bytes.len() == self.last.bytes().len();
        let mut batch = if is_last { self.last } else { Batch::at_start_of(self.bytes)? };
        self.bytes = &self.bytes[batch.bytes().len()..];
        prefetch_batches(self.bytes);
        if Brief::pay_for(&batch)
            && let Some(count) = self.brief_counts.split_off_first()
        {
            batch.briefs = self.briefs.split_off(..*count).unwrap_or_default();
        }
        let place = self.place;
        self.place = place.after(&batch);
        Some((batch, place))
    }
}

/// Each length says where the next one is, so among small batches a reader would wait for memory at each.
#[inline]
pub(super) fn prefetch_batches(rest: &[u8]) {
    prefetch_index(rest, PREFETCH_BYTES);
}
