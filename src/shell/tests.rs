//! The cursor against fresh replays of real logs, and the parsers on random text.

use std::path::PathBuf;

use super::*;
use crate::files::SourceFile;
use crate::log::point::{Point, earliest_state, last_state};
use crate::log::{Log, Mark, RawRecord, Segment};
use crate::source::{OpenOptions, find_nodes};
use crate::state::{Change, Focus, Image, Kind, Observer, Replay};
use crate::wire::Offset;

fn fixture(name: &str) -> Log {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name);
    find_nodes(&[path], OpenOptions::default()).unwrap().remove(0).log
}

/// With one flipped byte in its second segment, which a later snapshot mends.
fn damaged() -> Log {
    let mut log = fixture("incident/node-1");
    let mut segments = log.segments.to_vec();
    let mut bytes = segments[1].file.contents().unwrap().to_vec();
    bytes[2000] ^= 1;
    segments[1] = Segment { file: SourceFile::in_memory(segments[1].file.path.clone(), bytes), ..segments[1] };
    log.segments = segments.into();
    log
}

fn logs() -> Vec<Log> {
    let names = ["incident/node-1", "incident/node-15", "elr/node-1", "migration-3.9/node-1", "kafka-4.4/node-1"];
    names.into_iter().map(fixture).chain([damaged()]).collect()
}

fn range(log: &Log) -> std::ops::RangeInclusive<Offset> {
    earliest_state(log).unwrap()..=last_state(log).unwrap().unwrap().offset
}

fn described(replay: &Replay) -> String {
    let entities = Kind::ALL.into_iter().flat_map(|kind| replay.image().entities(kind));
    let fields: Vec<_> = entities.map(|entity| entity.fields()).collect();
    format!("{:?}", (replay.last, replay.is_inside_batch, &replay.holes, replay.open_transaction(), fields))
}

fn fresh_state(log: &Log, offset: Offset) -> String {
    let mut replay = Replay::near(log, offset, Focus::Everything).unwrap().verifying_earlier_segments();
    replay.advance(offset, &mut ()).unwrap();
    described(&replay)
}

#[test]
fn any_sequence_of_moves_gives_the_state_of_a_fresh_replay() {
    for (seed, log) in (0..).zip(logs()) {
        let (mut rng, range) = (fastrand::Rng::with_seed(seed), range(&log));
        let any_offset = |rng: &mut fastrand::Rng| Offset(rng.i64(range.start().0..=range.end().0));
        let mut offset = any_offset(&mut rng);
        let mut cursor = Cursor::open(log.clone().indexed().unwrap(), offset).unwrap();
        for step in 0..80 {
            match rng.u8(..8) {
                0 => offset = Offset::MAX,
                1 | 2 => offset = (cursor.here().offset() + rng.i64(-3..=3)).clamp(*range.start(), *range.end()),
                _ => offset = any_offset(&mut rng),
            }
            match rng.u8(..4) {
                0 if offset > *range.start() => cursor.step_to(offset.min(*range.end()), &mut ()).unwrap(),
                _ => cursor.seek(offset).unwrap(),
            }
            assert_eq!(described(cursor.here()), fresh_state(&log, offset), "seed {seed}, step {step}, at {offset}");
        }
    }
}

/// Where each partition's change takes effect, by one replay from the start.
#[derive(Default)]
struct Effects {
    reading: Offset,
    offsets: Vec<Offset>,
}

impl Observer for Effects {
    fn record(&mut self, at: Mark, _: &RawRecord<'_>, _: &Image) {
        self.reading = at.offset;
    }

    fn change(&mut self, _: Mark, change: Change<'_>, _: &Image) {
        self.offsets.extend((change.kind() == Kind::Partitions).then_some(self.reading));
    }
}

#[test]
fn stepping_either_way_visits_every_change_once() {
    for name in ["incident/node-1", "incident/node-15", "migration-3.9/node-1"] {
        let (log, mut wanted) = (fixture(name).indexed().unwrap(), Effects::default());
        Replay::from_start(&log, Focus::Everything).unwrap().advance(Offset::MAX, &mut wanted).unwrap();
        wanted.offsets.dedup();
        assert!(wanted.offsets.len() > 3, "{name}");
        let scope = Scope::of(&Path::default().glob("/topics/*/*")).unwrap();
        let mut cursor = Cursor::open(log.clone(), *range(&log).start()).unwrap();
        let mut walk = |direction| {
            let mut visited = vec![];
            while let (Some(offset), _) = cursor.find_change(direction, &scope).unwrap() {
                cursor.step_to(offset, &mut ()).unwrap();
                visited.push(offset);
            }
            visited
        };
        assert_eq!(walk(Direction::Forward), wanted.offsets, "{name}");
        // The way back starts at the last change, and so does not visit it.
        assert_eq!(walk(Direction::Back), wanted.offsets.into_iter().rev().skip(1).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn an_interrupted_seek_stays_where_it_was() {
    let log = fixture("incident/node-1").indexed().unwrap();
    let mut cursor = Cursor::open(log.clone(), Offset(100)).unwrap();
    log.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(cursor.seek(Offset(120)).is_err());
    log.interrupt.store(false, std::sync::atomic::Ordering::Relaxed);
    assert_eq!(described(cursor.here()), fresh_state(&log, Offset(100)));
}

#[test]
fn arbitrary_lines_and_names_are_handled() {
    let mut rng = fastrand::Rng::with_seed(6);
    let pieces =
        ["a", "é", " ", "'", "\"", "\\", "{", "}", ",", "*", "?", "/", ".", ";", "#", "%", "2F", "<", "|", "\n"];
    for _ in 0..5000 {
        let text: String = (0..rng.usize(..10)).map(|_| rng.choice(pieces).unwrap()).collect();
        fuzz(text.as_bytes());
    }
}

#[test]
fn a_distance_counts_from_the_current_state() {
    let cursor = Cursor::open(fixture("incident/node-1"), Offset(300)).unwrap();
    let now = cursor.here().last.unwrap().timestamp;
    let cases = [
        ("+10", Point::at_offset(Offset(310))),
        ("-10", Point::at_offset(Offset(290))),
        ("10", "10".parse().unwrap()),
        ("-1m30s", Point::at_time(now - 90_000)),
        ("+250ms", Point::at_time(now + 250)),
        ("-1d", Point::at_time(now - 86_400_000)),
    ];
    for (typed, wanted) in cases {
        assert_eq!(cursor.point(typed).unwrap(), wanted, "{typed}");
    }
}
