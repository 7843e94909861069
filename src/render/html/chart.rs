//! The numbers that the page's script draws.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::incident::{Moment, Request, Role, Timeline};
use crate::log::Mark;
use crate::render::Clock;
use crate::state::{Change, Entity, Image, Observer, Partition};
use crate::wire::{NodeId, Offset, Timestamp};

const MOST_POINTS: usize = 10_000;
const MOST_LANE_CHANGES: usize = 20_000;

/// The offline and the under-replicated partitions.
type Counts = [i64; 2];

/// Counts partitions in trouble after each batch in a range.
pub struct TroubleCounts {
    range: RangeInclusive<Offset>,
    counts: Counts,
    /// Where the counts changed.
    points: Vec<(Timestamp, Counts)>,
    /// The first and last batch in the range. The last has the latest time seen, since clocks can step back.
    pub window: Option<(Moment, Moment)>,
}

impl TroubleCounts {
    pub fn new(request: &Request) -> Self {
        let range = request.from.unwrap_or(Offset::MIN)..=request.through.unwrap_or(Offset::MAX);
        Self { range, counts: [0; 2], points: Vec::new(), window: None }
    }

    /// The most that were offline, and under-replicated, at once.
    pub fn peaks(&self) -> Counts {
        peaks(&self.points)
    }

    #[inline(always)]
    fn count(&mut self, partition: &Partition<'_>, step: i64) {
        self.counts[0] += step * i64::from(partition.is_offline());
        self.counts[1] += step * i64::from(partition.is_offline() || partition.is_under_replicated());
    }

    /// Rows of time and counts. Where there are too many, each run gives way to its peak and its last.
    fn thinned(&self) -> Vec<[i64; 3]> {
        let row = |time: Timestamp, [offline, under_replicated]: Counts| [time.0, offline, under_replicated];
        let runs = self.points.chunks(self.points.len().div_ceil(MOST_POINTS / 2).max(1));
        let mut rows: Vec<_> =
            runs.flat_map(|run| [row(run[0].0, peaks(run)), row(run[run.len() - 1].0, run[run.len() - 1].1)]).collect();
        rows.dedup();
        rows
    }
}

fn peaks(points: &[(Timestamp, Counts)]) -> Counts {
    [0, 1].map(|which| points.iter().map(|(_, counts)| counts[which]).max().unwrap_or(0))
}

impl Observer for TroubleCounts {
    fn baseline(&mut self, at: Mark, image: &Image) {
        self.counts = [0; 2];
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

/// `None` if no batch is in the range.
pub fn data(trouble: &TroubleCounts, timeline: &Timeline, clock: &Clock) -> Option<Value> {
    let (start, end) = trouble.window?;
    let (lanes, is_cut) = lanes(timeline, start, end);
    Some(json!({
        "start": start.timestamp,
        "end": end.timestamp,
        "zone": zone_offsets(clock, start.timestamp, end.timestamp),
        "counts": trouble.thinned(),
        "lanes": lanes,
        "lanesAreCut": is_cut,
    }))
}

/// Controllers, then brokers, each with the times from which it was in a state. True if the earliest had to go.
fn lanes(timeline: &Timeline, start: Moment, end: Moment) -> (Vec<Value>, bool) {
    let roles = &timeline.roles[..timeline.roles.partition_point(|(at, ..)| at.offset <= end.offset)];
    let in_window = roles.partition_point(|(at, ..)| at.offset < start.offset);
    let first_drawn = in_window.max(roles.len().saturating_sub(MOST_LANE_CHANGES));
    let mut time = roles.get(first_drawn).filter(|_| first_drawn > in_window).map_or(start, |(at, ..)| *at).timestamp;
    let mut lanes: BTreeMap<(bool, NodeId), Vec<(Timestamp, &str)>> = BTreeMap::new();
    for (index, (at, id, role)) in roles.iter().enumerate() {
        let state = match role {
            Role::Broker(Some(state)) => state.name(),
            Role::Leader => "leader",
            Role::Silent => "silent",
            Role::Voter => "voter",
            Role::Observer => "observer",
            Role::Broker(None) | Role::FormerController => "",
        };
        let lane = lanes.entry((matches!(role, Role::Broker(_)), *id)).or_default();
        match index < first_drawn {
            true => lane.clear(),
            false => time = time.max(at.timestamp),
        }
        lane.push((time, state));
    }
    let present = lanes.into_iter().filter(|(_, states)| states.iter().any(|(_, state)| !state.is_empty()));
    let lanes = present.map(|((is_broker, id), states)| {
        json!({ "role": if is_broker { "broker" } else { "controller" }, "id": id, "states": states })
    });
    (lanes.collect(), first_drawn > in_window)
}

/// Pairs of a time and the zone's offset from then on, in milliseconds, so that the reader's own zone plays no part.
fn zone_offsets(clock: &Clock, start: Timestamp, end: Timestamp) -> Vec<[i64; 2]> {
    const MOST_TRANSITIONS: usize = 200;
    let first = jiff::Timestamp::from_millisecond(start.0).unwrap_or_default();
    let later = clock.zone.following(first).map(|transition| transition.timestamp());
    let changes = later.take_while(|at| at.as_millisecond() <= end.0).take(MOST_TRANSITIONS);
    let offset = |at: jiff::Timestamp| [at.as_millisecond(), i64::from(clock.zone.to_offset(at).seconds()) * 1000];
    std::iter::once(first).chain(changes).map(offset).collect()
}
