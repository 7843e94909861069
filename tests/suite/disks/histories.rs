//! Random histories of elections and writes. A model that knows every batch says what `replicas` must find.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::made::{Batch, Disk, epoch_starts, write_epochs, write_segment};
use super::{Place, pick};
use crate::support::edit;

const PARTITIONS: usize = 200;
const KEYS: &[&str] =
    &["partition", "brokerId", "logStartOffset", "logEndOffset", "lastEpoch", "best", "divergesAt", "lostIfElected"];

type Log = Vec<Batch>;

fn end(log: &[Batch]) -> i64 {
    log.last().map_or(0, Batch::end)
}

fn shared<'a>(a: &'a [Batch], b: &[Batch]) -> &'a [Batch] {
    &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]
}

/// Any replica may be elected. Each other one stays away, or cuts its log to match and copies some of the rest.
fn history(rng: &mut Rng) -> [Log; 3] {
    let mut logs: [Log; 3] = Default::default();
    for epoch in 0..rng.i32(1..6) {
        let leader = rng.usize(..3);
        for _ in 0..[0, rng.usize(..5), rng.usize(..40), rng.usize(..40)][rng.usize(..4)] {
            let value_bytes = if rng.u8(..25) == 0 { 9000 } else { rng.usize(..300) };
            let (offset, count) = (end(&logs[leader]), rng.i64(1..4));
            logs[leader].push(Batch { offset, count, epoch, value_bytes, content: rng.u8(..4) });
        }
        for follower in 0..3 {
            if rng.u8(..5) > 1 {
                let (kept, all) = (shared(&logs[follower], &logs[leader]).len(), logs[leader].len());
                let copied = if rng.bool() { all } else { rng.usize(kept..=all) };
                logs[follower] = logs[leader][..copied].to_vec();
            }
        }
    }
    logs
}

/// Writes one replica, in one of the states that a disk can be in. Returns the offset at which its log starts.
fn write(folder: &Path, log: &[Batch], expendable: usize, rng: &mut Rng) -> i64 {
    let deleted = if rng.u8(..3) == 0 { rng.usize(..expendable.max(1)) } else { 0 };
    let start = end(&log[..deleted]);
    let is_compacted = rng.u8(..4) == 0;
    let mut rest = &log[deleted..];
    let mut base = start;
    loop {
        let (segment, later) = rest.split_at(rng.usize(1..60).min(rest.len()));
        let is_active = later.is_empty() && (segment.is_empty() || rng.u8(..4) > 0);
        let survives = |batch: &Batch| !is_compacted || later.is_empty() || batch.content > 1;
        write_segment(folder, base, &segment.iter().copied().filter(survives).collect::<Vec<_>>());
        spoil_index(&folder.join(format!("{base:020}.index")), rng);
        if is_active {
            break;
        }
        (rest, base) = (later, end(segment));
    }
    let unfinished = Batch { offset: end(log), count: 1, epoch: 9, value_bytes: 500, content: 2 }.bytes();
    match rng.u8(..6) {
        0 => edit(&folder.join(format!("{base:020}.log")), |bytes| bytes.extend(&unfinished[..rng.usize(1..500)])),
        1 => edit(&folder.join(format!("{base:020}.log")), |bytes| bytes.extend(vec![0; rng.usize(1..100_000)])),
        _ => {}
    }

    let mut starts = epoch_starts(&log[deleted..]);
    // A compacted log's epochs are only in this file, so there it stays.
    match if is_compacted { 0 } else { rng.u8(..6) } {
        1 => return start,
        2 => _ = starts.pop(),
        // It was elected, and nothing was written.
        3 => starts.push((8, end(log))),
        _ => {}
    }
    write_epochs(folder, &starts);
    start
}

fn spoil_index(index: &Path, rng: &mut Rng) {
    match rng.u8(..8) {
        0 => fs::remove_file(index).unwrap(),
        1 => edit(index, |bytes| bytes.resize(20_000, 0)),
        2 => edit(index, |bytes| bytes.truncate(bytes.len() / 16 * 8)),
        3 => edit(index, |bytes| bytes.iter_mut().skip(7).step_by(8).for_each(|byte| *byte ^= 1)),
        4 => edit(index, |bytes| bytes.extend([0, 0, 9, 9, 0, 90, 0, 0])),
        _ => {}
    }
}

fn expected_rows(partition: usize, logs: &[Log; 3], starts: [i64; 3]) -> impl Iterator<Item = Value> {
    let epoch = |log: &Log| log.last().map(|batch| batch.epoch);
    let best = (0..3).max_by_key(|&at| (epoch(&logs[at]), end(&logs[at]), Reverse((starts[at], at)))).unwrap();
    (0..3).map(move |at| {
        let (log, agreed) = (&logs[at], end(shared(&logs[at], &logs[best])));
        let diverges_at = (agreed < end(log)).then_some(agreed);
        let lost = end(&logs[best]) - agreed + (starts[at] - starts[best]).max(0);
        json!([partition, at, starts[at], end(log), epoch(log), at == best, diverges_at, lost])
    })
}

#[test]
fn every_kind_of_source_gives_what_the_history_implies() {
    let (place, mut rng) = (Place::empty(), Rng::with_seed(14));
    let disks = [0, 1, 2].map(|broker| Disk::of(broker, place.path(&format!("cluster/{broker}"))));
    let mut expected = Vec::new();
    for partition in 0..PARTITIONS {
        let logs = history(&mut rng);
        let on_all = shared(shared(&logs[0], &logs[1]), &logs[2]).len();
        let starts =
            [0, 1, 2].map(|at| write(&disks[at].bare_folder(&format!("t-{partition}")), &logs[at], on_all, &mut rng));
        expected.extend(expected_rows(partition, &logs, starts));
    }
    let count = |column: usize, idle: Value| expected.iter().filter(|row| row[column] != idle).count();
    assert!(
        count(2, json!(0)) > 10 && count(6, Value::Null) > 20 && count(7, json!(0)) > 60,
        "the histories are too tame"
    );

    place.pack("cluster");
    place.run("bundle cluster --into bundle.tar.gz").exits(0);
    let from_directories = place.replicas("cluster");
    assert_eq!(from_directories.len(), expected.len());
    for (found, expected) in pick(&from_directories, KEYS).as_array().unwrap().iter().zip(&expected) {
        assert_eq!(found, expected, "{KEYS:?}");
    }
    assert!(from_directories.iter().all(|row| row["damaged"] == false && row["exact"] == true));
    for source in ["cluster --verify", "cluster.tar", "bundle.tar.gz"] {
        let rows = place.replicas(source);
        assert_eq!(rows.len(), expected.len(), "{source}");
        for (row, wanted) in rows.iter().zip(&from_directories) {
            assert_eq!(row, wanted, "{source}");
        }
    }
}
