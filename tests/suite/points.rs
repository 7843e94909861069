//! What each form of POINT means.

use crate::support::kraftlog;
use crate::support::log::{Made, NOON, abort, batch, begin, end, no_op, topic};

/// Offsets 0 | 1 2 3 | 4 | 5, at 12:00:00, :01, :02 and :03 UTC on 2026-12-25. Each record creates a topic.
fn six_topics() -> Made {
    let [a, b, c, d, e, f] = [1, 2, 3, 4, 5, 6].map(|id| topic(&format!("t{id}"), id));
    Made::of(&[&[a], &[b, c, d], &[e], &[f]])
}

fn topics_at(node: &Made, point: &str, zone: &str) -> usize {
    crate::support::run(["show", "topics", &node.to_string(), "--at", point, "--tz", zone, "-o", "jsonl"])
        .exits(0)
        .rows()
        .len()
}

#[test]
fn at_is_the_state_after_the_point() {
    let node = six_topics();
    let cases = [
        ("0", 1),
        ("2", 3),
        ("start", 1),
        ("end", 6),
        ("end-2", 4),
        ("end-1s", 5),
        ("end-1s500ms", 4),
        ("before:0", 0),
        ("before:3", 1),
        ("before:end", 5),
        ("2026-12-25T12:00:01Z", 4),
        ("2026-12-25T13:00:01.999+01:00", 4),
        ("2026-12-25 12:00:00,999", 1),
        ("[2026-12-25 12:00:02,000]", 5),
        ("before:2026-12-25T12:00:01Z", 1),
        ("@1798200002000", 5),
        ("2026-12-26", 6),
    ];
    for (point, topics) in cases {
        assert_eq!(topics_at(&node, point, "UTC"), topics, "{point}");
    }
}

#[test]
fn tz_sets_how_times_are_read_and_printed() {
    let node = six_topics();
    assert_eq!(topics_at(&node, "2026-12-25 14:00:01", "+02:00"), 4);
    assert_eq!(topics_at(&node, "2026-12-25T12:00:01Z", "+02:00"), 4);
    let first = kraftlog(&format!("dump {node} --limit 1 --tz -05:00 -o jsonl")).exits(0);
    assert_eq!(first.column("time"), ["2026-12-25T07:00:00.000-05:00"]);
    kraftlog(&format!("dump {node} --tz Mars/Olympus")).exits(2).says("Europe/Berlin");
}

#[test]
fn a_clock_that_steps_back_does_not_move_the_point() {
    let node = Made::empty();
    for (offset, seconds) in [0, 10, 2, 3].into_iter().enumerate() {
        let created = topic(&format!("t{offset}"), offset as u8 + 1);
        node.append(0, &batch(offset as i64, 1, NOON + 1000 * seconds, &[created]));
    }
    assert_eq!(topics_at(&node, "2026-12-25T12:00:05Z", "UTC"), 1);
    assert_eq!(topics_at(&node, "2026-12-25T12:00:10Z", "UTC"), 4);
}

#[test]
fn ranges_of_records_are_inclusive() {
    let node = six_topics();
    let offsets = |range: &str| kraftlog(&format!("dump {node} {range} -o jsonl")).exits(0).column("offset");
    assert_eq!(offsets("--from 2 --to 4"), [2, 3, 4]);
    assert_eq!(offsets("--from 2026-12-25T12:00:00.001Z --to 2026-12-25T12:00:02Z"), [1, 2, 3, 4]);
    assert_eq!(offsets("--from end-1 --to 2026-12-25"), [4, 5]);
    assert_eq!(offsets("--to before:2"), [0]);
    kraftlog(&format!("dump {node} --from 4 --to 1")).exits(2).says("is after --to");
}

#[test]
fn a_history_can_start_at_its_own_baseline() {
    let history = kraftlog("history brokers fixtures/incident/node-15 --from 300 -o jsonl").exits(0);
    assert_eq!(history.rows()[0]["offset"], 300);
}

#[test]
fn a_selector_that_matches_only_at_other_times_says_so() {
    kraftlog("show brokers fixtures/incident/node-1 --broker 15").exits(2).says("'15' at offset 533").says("history");
}

#[test]
fn a_point_out_of_reach_names_the_range() {
    let node = six_topics();
    for point in ["6", "end-7", "2026-12-24"] {
        kraftlog(&format!("show topics {node} --at {point}")).exits(2).says("offsets 0 to 5");
    }
    kraftlog("show topics fixtures/single/node-1 --at 100").exits(2).says("offsets 183 to");
    kraftlog(&format!("show topics {node} --at yesterday")).exits(2).says("end-15m");
}

#[test]
fn a_state_inside_a_batch_is_marked() {
    let node = six_topics();
    kraftlog(&format!("show topics {node} --at 2")).exits(0).says("no node ever published");
    assert!(!kraftlog(&format!("show topics {node} --at 3")).stderr.contains("published"));
}

#[test]
fn only_a_committed_transaction_is_state() {
    let node = Made::of(&[
        &[begin(), topic("kept", 1)],
        &[end()],
        &[begin(), topic("aborted", 2), abort()],
        &[no_op()],
        &[begin(), topic("open", 3)],
    ]);
    let topics = |point| kraftlog(&format!("show topics {node} --at {point} -o jsonl")).exits(0);
    assert_eq!(topics("1").says("began at offset 0 is open").stdout, "");
    assert_eq!(topics("end").says("began at offset 7 is open").column("topic"), ["kept"]);
    let fates = kraftlog(&format!("dump {node} --type topic -o jsonl")).column("transaction");
    assert_eq!(fates, ["committed", "aborted", "open"]);
    kraftlog(&format!("dump {node}")).prints("[aborted] topic aborted").prints("[open] topic open");
}

#[test]
fn a_point_after_a_snapshot_reads_no_earlier_segment() {
    let node = crate::support::Scratch::of("incident/node-1");
    crate::support::edit(&node.log_file("00000000000000000000.log"), |bytes| bytes.fill(0xff));
    let partitions = |node: &str| kraftlog(&format!("show partitions {node} --at 310 -o jsonl")).exits(0).stdout;
    assert_eq!(partitions(&node.to_string()), partitions("fixtures/incident/node-1"));
    kraftlog(&format!("show partitions {node} --at 210")).exits(1);
}

#[test]
fn a_length_of_time_is_read_alike_in_a_point_and_in_the_shell() {
    let node = "fixtures/incident/node-1";
    let seek = |point: &str| crate::support::run(["shell", node, "-c", &format!("seek '{point}'"), "-c", "seek"]);
    let wanted = seek("end-90s").exits(0).stdout;
    assert_ne!(wanted, seek("end").exits(0).stdout);
    for length in ["90s", "90000ms", "1m30s", "1min30s", "1.5m", "1 minute 30 seconds", "0d0h90s", "PT90S"] {
        assert_eq!(seek(&format!("end-{length}")).exits(0).stdout, wanted, "{length}");
        assert_eq!(seek(&format!("-{length}")).exits(0).stdout, wanted, "{length}");
    }
    for length in ["-90s", "90x", "1mo"] {
        seek(&format!("end-{length}")).exits(2).says("is not a point");
        seek(&format!("-{length}")).exits(2).says("is not a point");
    }
}
