//! Finds the partitions that a batch is about to change, and asks the processor for them.
//!
//! A million partitions fit neither its caches nor its TLB. Applied one by one, each change would wait for memory on
//! its own. Asked for together, the waits overlap.

use super::{Image, Topics};
use crate::log::Batch;
use crate::log::batch::Records;
use crate::record::peek_partition_change;
use crate::wire::Uuid;

/// The records of one look: enough for many waits to overlap, and few enough that what is fetched stays.
const STRIDE: usize = 64;
const LEAST_RECORDS: i32 = 16;

/// All that it gives are hints, so records that it misreads, such as compressed ones, only cost time.
pub struct Lookahead<'a> {
    records: Records<'a>,
    /// The slot of each record's topic.
    slots: [usize; STRIDE],
    /// How many of those records have been applied.
    done: usize,
}

impl<'a> Lookahead<'a> {
    /// `None` where it would not pay.
    #[inline(always)]
    pub fn of(batch: &Batch<'a>, image: &Image) -> Option<Box<Self>> {
        let pays = batch.count() >= LEAST_RECORDS && image.focus.is_everything();
        pays.then(|| Box::new(Self { records: batch.stored_records(), slots: [0; STRIDE], done: STRIDE }))
    }

    /// Call it before each record of the batch.
    #[inline(always)]
    pub fn step(&mut self, topics: &mut Topics) {
        if self.done >= STRIDE {
            self.look(topics);
            self.done = 0;
        }
        topics.all.likely_slot = self.slots[self.done];
        self.done += 1;
    }

    /// Each stage is a tight loop of its own, so that the processor can run far ahead in it.
    #[inline(never)]
    fn look(&mut self, topics: &Topics) {
        // Changes come in runs for one topic, which is looked up once.
        let (mut ids, mut last_run) = ([Uuid::ZERO; STRIDE + 1], 0);
        let mut wanted = [(0, 0); STRIDE];
        let mut records = self.records.clone();
        for wanted in &mut wanted {
            let Some(Ok(record)) = records.next() else { break };
            if let Some((id, index)) = peek_partition_change(record.value_bytes()) {
                last_run += usize::from(ids[last_run] != id);
                (ids[last_run], *wanted) = (id, (last_run, index));
            }
        }
        self.records = records;
        let mut found = [usize::MAX; STRIDE + 1];
        for (slot, id) in found.iter_mut().zip(&ids[..=last_run]).skip(1) {
            *slot = topics.all.find(*id).unwrap_or(usize::MAX);
        }
        for (slot, (run, index)) in self.slots.iter_mut().zip(wanted) {
            *slot = found[run];
            topics.all.in_slot(*slot).inspect(|topic| topic.states.prefetch(index));
        }
    }
}
