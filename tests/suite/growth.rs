//! Logs with very many segments or damaged places, and very large input for `produce`.

use std::process::Command;

use crate::limits::capped;
use crate::support::log::{Made, NOON, batch, no_op, partition, topic};
use crate::support::{BINARY, Output, Scratch, kraftlog};

/// A node that is the only voter, with the batches that `bytes_at` gives for the offsets before `end`.
fn sole_voter(end: i64, bytes_at: impl Fn(i64) -> Vec<u8>) -> Made {
    let node = Made::empty();
    node.append(0, &(0..end).flat_map(bytes_at).collect::<Vec<u8>>());
    let state = r#"{"clusterId":"","leaderId":1,"leaderEpoch":1,"votedId":-1,"appliedOffset":0,
        "currentVoters":[{"voterId":1}],"data_version":0}"#;
    std::fs::write(node.segment(0).with_file_name("quorum-state"), state.replace('\n', "")).unwrap();
    node
}

fn topic_at(offset: i64) -> Vec<u8> {
    match offset {
        0..200 => batch(offset, 1, NOON, &[topic(&format!("topic-{offset}"), offset as u8 + 2)]),
        _ => batch(offset, 1, NOON, &[no_op()]),
    }
}

fn with_odd_batches_damaged(offset: i64) -> Vec<u8> {
    let mut bytes = topic_at(offset);
    *bytes.last_mut().unwrap() ^= (offset % 2) as u8;
    bytes
}

#[test]
fn more_changing_segments_than_a_process_may_open_are_read() {
    // Files that were just written count as changing, like those of a running node.
    let node = Made::empty();
    (0..200).for_each(|offset| node.append(offset, &topic_at(offset)));
    let script = format!("ulimit -n 64 && exec \"$0\" show topics {node} -o jsonl");
    let output = Output::of(Command::new("sh").args(["-c", &script, BINARY])).exits(0);
    assert_eq!(output.rows().len(), 200);
}

#[test]
fn a_plan_sums_up_thousands_of_damaged_places() {
    let node = sole_voter(4001, with_odd_batches_damaged);
    // 2,000 places, of which ten are named. The ten parts that are named end with the sound batch at offset 10.
    let plan = kraftlog(&format!("recover log {node} --bare -o json"))
        .prints("what cannot be read at 1,990 more places, from offset 21 on")
        .prints("offsets 11 to 4000, with 1,995 parts that no copy given holds");
    assert_eq!(plan.json()["losses"].as_array().unwrap().len(), 22);
}

#[test]
fn thousands_of_damaged_places_are_filled_from_a_copy() {
    let (node, copy) = (sole_voter(4001, with_odd_batches_damaged), sole_voter(4001, topic_at));
    let backups = tempfile::TempDir::new().unwrap();
    kraftlog(&format!(
        "recover log {node} --from-copy {copy} --apply -o json --backup-dir {}",
        backups.path().display()
    ))
    .exits(0)
    .prints("take the records at 1,990 more places");
    assert_eq!(std::fs::read(node.segment(0)).unwrap(), std::fs::read(copy.segment(0)).unwrap());
}

#[test]
fn gaps_are_padded_up_to_the_first_that_the_state_cannot_do_without() {
    // Every third batch is missing. The partition at offset 91 needs the topic at offset 89, which is one of those.
    let node = sole_voter(150, |offset| match offset {
        _ if offset % 3 == 2 => Vec::new(),
        91 => batch(offset, 1, NOON, &[partition(89 + 2, 0, &[1])]),
        _ => topic_at(offset),
    });
    kraftlog(&format!("recover log {node} --bare -o json"))
        .prints("pad 19 more gaps from offset 32 on")
        .prints("cut the log at offset 89");
}

fn produce_capped(megabytes: u32, node: &impl std::fmt::Display, input: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    capped(megabytes, &format!("produce {node} --input {}", file.path().display()))
}

#[test]
fn a_huge_row_is_refused_whatever_it_is_made_of() {
    let node = Scratch::of("single/node-1");
    for (item, count) in [("0,", 5_000_000), ("{},", 2_000_000)] {
        let row = format!(r#"{{"type":"Partition","data":{{"replicas":[{}0]}}}}"#, item.repeat(count));
        produce_capped(800, &node, &row).exits(2).says("more values than any record can");
    }
    let row = format!(r#"{{"{}":0}}"#, "k".repeat(1000));
    produce_capped(800, &node, &row).exits(2).says("a key of more than 255 bytes");
}

#[test]
fn input_that_outgrows_memory_is_refused() {
    let (node, value) = (Scratch::of("single/node-1"), "x".repeat(30_000));
    let row = |index| {
        format!(
            r#"{{"type":"Config","data":{{"resourceType":4,"resourceName":"","name":"k{index}","value":"{value}"}}}}"#
        )
    };
    let input = (0..2000).map(row).collect::<Vec<_>>().join("\n");
    produce_capped(100, &node, &input).exits(2).says("not enough memory to go on after line");
}

#[test]
fn a_fresh_node_does_not_hold_all_of_its_input() {
    let node = Made::empty();
    let bootstrap = crate::support::fixture("incident/node-1/bootstrap.checkpoint");
    std::fs::copy(bootstrap, node.0.path().join("bootstrap.checkpoint")).unwrap();
    let input = format!("# {}\n", "x".repeat(100_000)).repeat(1500) + r#"{"type":"NoOp"}"#;
    produce_capped(100, &node, &input).exits(0).prints("begin with the bootstrap records");
}
