//! How many partitions were in trouble at each moment of a period.

use std::ops::RangeInclusive;

use super::Moment;
use crate::log::Mark;
use crate::state::{Change, Entity, Image, Observer, Partition};
use crate::wire::{Offset, Timestamp};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub offline: i64,
    pub under_replicated: i64,
}

impl Counts {
    /// The most of each kind at any of the points.
    pub fn peak_of(points: &[(Timestamp, Self)]) -> Self {
        points.iter().fold(Self::default(), |peak, (_, counts)| Self {
            offline: peak.offline.max(counts.offline),
            under_replicated: peak.under_replicated.max(counts.under_replicated),
        })
    }
}

/// Counts after each batch.
pub struct TroubleCounts {
    range: RangeInclusive<Offset>,
    counts: Counts,
    /// Where the counts changed.
    pub points: Vec<(Timestamp, Counts)>,
    /// The first and last batch in the range. The last has the latest time seen, since clocks can step back.
    pub window: Option<(Moment, Moment)>,
}

impl TroubleCounts {
    pub fn new(range: RangeInclusive<Offset>) -> Self {
        Self { range, counts: Counts::default(), points: Vec::new(), window: None }
    }

    #[inline]
    fn count(&mut self, partition: &Partition<'_>, step: i64) {
        self.counts.offline += step * i64::from(partition.is_offline());
        self.counts.under_replicated += step * i64::from(partition.is_offline() || partition.is_under_replicated());
    }
}

impl Observer for TroubleCounts {
    fn baseline(&mut self, at: Mark, image: &Image) {
        self.counts = Counts::default();
        image.topics.partitions().for_each(|partition| self.count(&partition, 1));
        self.batch_end(at, image);
    }

    #[inline(always)]
    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        for (entity, step) in [(change.before(), -1), (change.after(), 1)] {
            if let Some(Entity::Partition(partition)) = entity {
                self.count(&partition, step);
            }
        }
    }

    #[inline(always)]
    fn batch_end(&mut self, last: Mark, _: &Image) {
        if last.offset < *self.range.start() || last.base_offset > *self.range.end() {
            return;
        }
        let first = Moment { offset: last.base_offset, timestamp: last.timestamp };
        let (_, end) = self.window.get_or_insert((first, first));
        *end = Moment { offset: last.offset, timestamp: last.timestamp.max(end.timestamp) };
        if self.points.last().is_none_or(|(_, counts)| *counts != self.counts) {
            self.points.push((end.timestamp, self.counts));
        }
    }
}
