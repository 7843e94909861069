//! `history --follow` and `timeline --follow` on a directory that changes under them.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::following::Following;
use crate::support::log::{Made, NOON, batch, begin, end, no_op, partition, topic};
use crate::support::{assert_matches_schema, fixture, kraftlog};

const INCIDENT: &str = "incident/node-1/__cluster_metadata-0";

/// Each segment of the fixture, with its base offset.
fn segments() -> Vec<(i64, Vec<u8>)> {
    let read = |base: i64| (base, fs::read(fixture(INCIDENT).join(format!("{base:020}.log"))).unwrap());
    [0, 206, 334, 449].map(read).to_vec()
}

/// Appends a topic to the fixture's last segment, so that a test can tell when a follower has read everything.
fn append_sentinel(node: &Made) {
    let last = kraftlog(&format!("dump {node} --tail 1 -o jsonl")).exits(0).json();
    let number = |key: &str| last[key].as_i64().unwrap();
    let records = [topic("sentinel", 1), partition(1, 0, &[11])];
    node.append(449, &batch(number("offset") + 1, number("epoch") as i32, number("timestamp") + 1, &records));
}

fn without(keys: &[&str], mut row: Value) -> Value {
    keys.iter().for_each(|key| _ = row.as_object_mut().unwrap().shift_remove(*key));
    row
}

/// The last word on each event. While it is open, its sentence and its incident may still change.
fn settled_events(rows: &[Value]) -> BTreeMap<String, Value> {
    let events = rows.iter().filter(|row| row["kind"] != "incident" && row["kind"] != "leader-silence");
    let identity = |row: &Value| json!(["offset", "kind", "topic", "partition", "brokerId"].map(|key| &row[key]));
    events.map(|row| (identity(row).to_string(), without(&["incident", "summary"], row.clone()))).collect()
}

#[test]
fn a_follower_ends_up_with_the_answers_of_the_finished_log() {
    let (node, segments) = (Made::empty(), segments());
    node.append(0, &[]);
    let mut history = Following::caught_up(&format!("history all {node} -o jsonl"));
    let mut timeline = Following::caught_up(&format!("timeline {node} -o jsonl"));
    let mut table = Following::caught_up(&format!("timeline {node}"));
    for (base, bytes) in &segments {
        // Nearly every piece ends inside a batch.
        for piece in bytes.chunks(2500) {
            node.append(*base, piece);
            std::thread::sleep(Duration::from_millis(250));
        }
    }
    append_sentinel(&node);

    let followed = history.await_rows("\"kind\":\"partition\",\"offset\":");
    let followed = [followed, history.await_rows("sentinel"), history.await_rows("sentinel")].concat();
    assert!(followed.iter().all(|row| row["clusterId"] == "made"));
    assert_matches_schema("history", &followed.clone().into());
    let followed: Vec<Value> = followed.into_iter().map(|row| without(&["clusterId"], row)).collect();
    assert_eq!(followed, kraftlog(&format!("history all {node} -o jsonl")).exits(0).rows());

    let followed = timeline.await_rows("\"topic\":\"sentinel\"");
    let finished = kraftlog(&format!("timeline {node} -o jsonl")).exits(0).rows();
    assert_matches_schema("timeline", &followed.clone().into());
    assert_eq!(settled_events(&followed), settled_events(&finished));
    for wanted in finished.iter().filter(|row| row["kind"] == "incident") {
        let is_alike = |row: &Value| ["type", "offset", "endOffset", "severity"].iter().all(|it| row[it] == wanted[it]);
        assert!(followed.iter().any(is_alike), "{wanted}");
    }
    let was_open = |row: &Value| row["kind"] == "partition-offline" && row["endOffset"].is_null();
    assert!(followed.iter().any(was_open), "an outage is told before it ends");

    let screen = table.await_output("sentinel");
    assert!(screen.contains("critical") && screen.contains("solo-0"), "{screen}");
    let unclean = finished.iter().find(|row| row["kind"] == "election" && row["type"] == "unclean").unwrap();
    assert!(screen.contains(unclean["summary"].as_str().unwrap()), "{screen}");
    for follower in [&mut history, &mut timeline, &mut table] {
        let notes = follower.stop().stderr;
        assert!(!notes.contains("error") && !notes.contains("truncated"), "{notes}");
    }
}

fn created(offset: i64, epoch: i32, name: &str) -> Vec<u8> {
    batch(offset, epoch, NOON + offset, &[topic(name, 10 * epoch as u8 + offset as u8)])
}

#[test]
fn what_replaces_a_truncated_tail_is_shown() {
    for command in ["history topics", "timeline"] {
        let node = Made::of(&[&[topic("first", 1)]]);
        let mut follower = Following::caught_up(&format!("{command} {node} -o jsonl"));
        let mut next_offset =
            |name: &str| follower.await_rows(&format!("\"topic\":\"{name}\"")).pop().unwrap()["offset"].clone();
        node.append(0, &created(1, 1, "doomed"));
        node.append(2, &created(2, 1, "doomed-too"));
        assert_eq!([next_offset("doomed"), next_offset("doomed-too")], [1, 2]);

        // The cut takes a whole segment, and the end of the one before.
        fs::remove_file(node.segment(2)).unwrap();
        let segment = fs::File::options().write(true).open(node.segment(0)).unwrap();
        segment.set_len(segment.metadata().unwrap().len() - created(1, 1, "doomed").len() as u64).unwrap();
        node.append(0, &[created(1, 2, "heir"), created(2, 2, "doomed")].concat());
        assert_eq!([next_offset("heir"), next_offset("doomed")], [1, 2]);
        let output = follower.stop().says("the node truncated its log: offset");
        assert!(!output.stderr.contains("error"), "{output:?}");
        assert_eq!(output.stdout.matches("\"topic\":\"first\"").count(), 1);
    }
}

#[test]
fn a_follower_goes_on_from_a_snapshot_that_took_the_place_of_the_log() {
    const SNAPSHOT: &str = "00000000000000000301-0000000001.checkpoint";
    let (node, segments) = (Made::empty(), segments());
    node.append(0, &segments[0].1);
    let mut history = Following::caught_up(&format!("history topics {node} --from end -o jsonl"));
    let mut timeline = Following::caught_up(&format!("timeline {node} --from end -o jsonl"));

    fs::remove_file(node.segment(0)).unwrap();
    fs::copy(fixture(INCIDENT).join(SNAPSHOT), node.segment(0).with_file_name(SNAPSHOT)).unwrap();
    let records = [topic("later", 1), partition(1, 0, &[11])];
    node.append(301, &batch(301, 1, NOON, &records));

    let rows = history.await_rows("\"later\"");
    let (last, baseline) = rows.split_last().unwrap();
    let in_snapshot = kraftlog(&format!("show topics {node} --at 300 -o jsonl")).exits(0).rows();
    assert_eq!((baseline.len(), &last["offset"]), (in_snapshot.len(), &json!(301)));
    assert!(baseline.iter().all(|row| row["event"] == "baseline"));
    timeline.await_rows("\"topic\":\"later\"");
    for follower in [&mut history, &mut timeline] {
        assert!(!follower.stop().says("no longer has offsets 206 to 300").stderr.contains("error"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_segment_that_the_node_deletes_is_not_held_open() {
    for command in ["history topics", "timeline", "dump"] {
        let node = Made::of(&[&[topic("first", 1)]]);
        node.append(1, &created(1, 1, "second"));
        let mut follower = Following::caught_up(&format!("{command} {node} -o jsonl"));
        fs::remove_file(node.segment(0)).unwrap();
        // A listing from before the deletion may still be on its way.
        for (offset, name) in [(2, "third"), (3, "fourth"), (4, "fifth")] {
            node.append(1, &created(offset, 1, name));
            follower.await_output(name);
        }
        let handles = fs::read_dir(format!("/proc/{}/fd", follower.process_id())).unwrap();
        let files: Vec<_> = handles.filter_map(|handle| fs::read_link(handle.ok()?.path()).ok()).collect();
        let is_open = |base: i64| files.iter().any(|it| it.to_string_lossy().contains(&format!("{base:020}.log")));
        assert!(is_open(1) && !is_open(0), "{command}: {files:?}");
    }
}

#[test]
fn a_transaction_is_shown_when_it_commits_and_a_topic_can_be_waited_for() {
    for command in ["history topics", "timeline"] {
        let node = Made::of(&[&[topic("first", 1)], &[begin(), topic("awaited", 2)]]);
        let mut follower = Following::caught_up(&format!("{command} {node} --topic awaited -o jsonl"));
        node.append(0, &batch(3, 1, NOON + 2000, &[end()]));
        follower.await_rows("\"topic\":\"awaited\"");
        assert!(!follower.stop().says("no topic matches 'awaited' so far").stdout.contains("\"topic\":\"first\""));
    }
}

#[test]
fn damage_is_named_once_and_read_past() {
    for command in ["history topics", "timeline", "dump"] {
        let node = Made::of(&[&[topic("first", 1)]]);
        let mut follower = Following::caught_up(&format!("{command} {node} -o jsonl"));
        let mut damaged = created(1, 1, "lost");
        *damaged.last_mut().unwrap() ^= 1;
        node.append(0, &[damaged, created(2, 1, "second")].concat());
        follower.await_output("second");
        node.append(0, &created(3, 1, "third"));
        follower.await_output("third");
        let notes = follower.stop().stderr;
        assert_eq!(notes.matches("error: ").count(), 1, "{notes}");
    }
}

#[test]
fn a_silence_is_told_when_it_begins_and_when_it_ends() {
    let node = Made::of(&[&[topic("first", 1)], &[no_op()], &[no_op()]]);
    let mut followers =
        ["timeline", "history all", "dump"].map(|it| Following::start(&format!("{it} {node} -o jsonl")));
    followers.iter_mut().for_each(|follower| follower.await_note("the leader is silent: no record has come"));
    let began = followers[0].await_rows("leader-silence").pop().unwrap();
    node.append(0, &batch(3, 1, NOON + 60_000, &[no_op()]));
    followers.iter_mut().for_each(|follower| follower.await_note("a leader is at work again"));
    let ended = followers[0].await_rows("leader-silence").pop().unwrap();

    let span = |row: &Value| json!([row["offset"], row["endOffset"], row["durationMs"], row["clusterId"]]);
    assert_eq!([span(&began), span(&ended)], [json!([2, null, null, "made"]), json!([2, 3, 58_000, "made"])]);
    assert_matches_schema("timeline", &json!([began, ended]));
    // Now the log itself shows it.
    followers[0].await_rows("controller-silence");
}

#[test]
fn a_log_without_no_ops_is_not_called_silent() {
    let node = Made::of(&[&[topic("first", 1)], &[topic("second", 2)]]);
    let mut follower = Following::start(&format!("history topics {node}"));
    follower.await_note("no regular NoOp records");
    assert!(!follower.stop().stderr.contains("warning"));
}

#[test]
fn what_cannot_be_followed_is_refused() {
    for command in ["history all", "timeline"] {
        kraftlog(&format!("{command} fixtures/incident/node-1 --follow -o json")).exits(2).says("use -o jsonl");
        kraftlog(&format!("{command} fixtures/incident/node-1 --follow --to 9")).exits(2).says("cannot be used with");
        let segment = format!("fixtures/{INCIDENT}/00000000000000000000.log");
        kraftlog(&format!("{command} {segment} --follow")).exits(2).says("cannot be followed");
    }
}

#[cfg(not(feature = "network"))]
#[test]
fn a_build_without_the_network_says_why_it_reads_no_cluster() {
    kraftlog("status kafka://127.0.0.1:1").exits(2).says("built without the network feature");
}
