//! The numbers that the page's script draws.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::incident::{Counts, Moment, Role, Timeline, TroubleCounts};
use crate::render::Clock;
use crate::wire::{NodeId, Timestamp};

const MOST_POINTS: usize = 10_000;
const MOST_LANE_CHANGES: usize = 20_000;

/// Rows of time and counts. Where there are too many, each run gives way to its peak and its last.
fn thinned(points: &[(Timestamp, Counts)]) -> Vec<[i64; 3]> {
    let row = |time: Timestamp, counts: Counts| [time.0, counts.offline, counts.under_replicated];
    let mut rows = Vec::new();
    for run in points.chunks(points.len().div_ceil(MOST_POINTS / 2).max(1)) {
        let ((start, _), (end, last)) = (run[0], run[run.len() - 1]);
        rows.extend([row(start, Counts::peak_of(run)), row(end, last)]);
    }
    rows.dedup();
    rows
}

/// `None` if no batch is in the range.
pub fn data(trouble: &TroubleCounts, timeline: &Timeline, clock: &Clock) -> Option<Value> {
    let (start, end) = trouble.window?;
    let (lanes, is_cut) = lanes(timeline, start, end);
    Some(json!({
        "start": start.timestamp,
        "end": end.timestamp,
        "zone": zone_offsets(clock, start.timestamp, end.timestamp),
        "counts": thinned(&trouble.points),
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
