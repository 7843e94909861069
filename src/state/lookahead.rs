//! Finds the partitions that a batch is about to change, and asks the processor for them.
//!
//! A million partitions fit neither its caches nor its TLB. Applied one by one, each change would wait for memory on
//! its own. Asked for early, they arrive while other changes are applied.

use super::Topics;
use crate::log::Brief;
use crate::wire::Uuid;

/// So many records ahead is far enough for memory to answer.
const DISTANCE: usize = 16;
const NO_SLOT: usize = usize::MAX;

/// All that it gives are hints, so topics that the batch itself creates or deletes only cost time.
pub struct Lookahead<'a> {
    briefs: &'a [Brief],
    /// The slot of each record's topic.
    slots: Vec<usize>,
}

impl<'a> Lookahead<'a> {
    pub fn of(briefs: &'a [Brief], topics: &Topics) -> Self {
        // Changes come in runs for one topic, which is looked up once.
        let (mut id, mut slot) = (Uuid::ZERO, NO_SLOT);
        let slots = briefs.iter().map(|brief| {
            if brief.topic_id != id {
                (id, slot) = (brief.topic_id, topics.all.find(brief.topic_id).unwrap_or(NO_SLOT));
            }
            slot
        });
        Self { briefs, slots: slots.collect() }
    }

    /// Call it before the batch's record with this index is applied.
    #[inline]
    pub fn step(&self, index: usize, topics: &mut Topics) {
        topics.all.likely_slot = self.slots[index];
        let ahead = index + DISTANCE;
        if let Some(topic) = self.slots.get(ahead).and_then(|slot| topics.all.in_slot(*slot)) {
            topic.states.prefetch(self.briefs[ahead].partition);
        }
    }
}
