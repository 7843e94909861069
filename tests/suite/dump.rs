//! `dump`'s filters, and following a log that changes.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::support::log::{Made, NOON, batch, no_op, partition, topic, topic_config};
use crate::support::{command, kraftlog};
use serde_json::{Value, json};

fn shop() -> Made {
    Made::of(&[
        &[topic("orders", 1), partition(1, 0, &[1, 2]), partition(1, 1, &[2, 3])],
        &[no_op()],
        &[topic("offers", 2), partition(2, 0, &[3]), topic_config("orders", "retention.ms", "5")],
        &[no_op()],
    ])
}

#[test]
fn filters_choose_records() {
    let node = shop();
    let offsets = |filter: &str| kraftlog(&format!("dump {node} {filter} -o jsonl")).exits(0).column("offset");
    assert_eq!(offsets("--topic orders"), [0, 1, 2, 6]);
    assert_eq!(offsets("--topic of*"), [4, 5]);
    assert_eq!(offsets("--topic AgICAgICAgICAgICAgICAg"), [4, 5]);
    assert_eq!(offsets("--partition orders-1 --type partition"), [2]);
    assert_eq!(offsets("--broker 3"), [2, 5]);
    assert_eq!(offsets("--type config,NO_OP_RECORD"), [3, 6, 7]);
    assert_eq!(offsets("--limit 2 --from 2"), [2, 3]);
    assert_eq!(offsets("--tail 3"), [5, 6, 7]);
    assert_eq!(offsets("--tail 1 --topic offers"), [5]);
    assert_eq!(offsets("--tail 99").len(), 8);
}

#[test]
fn a_selector_that_matches_nothing_suggests_the_nearest() {
    let node = shop();
    for reader in ["dump", "show partitions", "history partitions", "stats"] {
        kraftlog(&format!("{reader} {node} --topic ordres")).exits(2).says("did you mean 'orders'?");
        kraftlog(&format!("{reader} {node} --partition orders-2")).exits(2).says("its last partition is orders-1");
    }
    kraftlog(&format!("dump {node} --type partiton")).exits(2).says("did you mean Partition?");
}

#[test]
fn a_name_covers_every_topic_that_had_it() {
    let history = kraftlog("history topics fixtures/incident/node-1 --topic scratch -o jsonl").exits(0);
    assert_eq!(history.column("event"), ["created", "deleted", "created"]);
    let ids = history.column("topicId");
    assert!(ids[0] == ids[1] && ids[1] != ids[2]);
}

#[test]
fn tables_hide_no_ops_and_say_how_many() {
    let node = shop();
    let table = kraftlog(&format!("dump {node} --tail 1")).says("1 NoOp record hidden").prints("retention.ms=5");
    assert!(!table.stdout.contains("NoOp"));
    assert_eq!(kraftlog(&format!("dump {node} --all")).stdout.matches("NoOp").count(), 2);
}

#[test]
fn batches_tile_the_file() {
    let node = shop();
    let (batches, mut position) = (kraftlog(&format!("dump {node} --batches -o jsonl")), 0);
    assert_eq!(batches.column("baseOffset"), [0, 3, 4, 7]);
    for row in batches.rows() {
        assert_eq!(row["position"], position);
        position += row["size"].as_u64().unwrap();
    }
    assert_eq!(position, node.segment(0).metadata().unwrap().len());
}

#[test]
fn hex_names_every_byte() {
    let node = shop();
    let spans = kraftlog(&format!("dump {node} --hex 4 -o jsonl")).exits(0).rows();
    let bytes: Vec<_> = spans.iter().map(|span| span["bytes"].as_str().unwrap()).collect();
    let wanted: Vec<_> = topic("offers", 2).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(bytes.join(" "), wanted.join(" "));
    assert!(spans.iter().any(|span| span["field"] == "name" && span["value"].as_str().unwrap().contains("offers")));
}

#[test]
fn stats_add_up_to_the_log() {
    let node = shop();
    let rows = kraftlog(&format!("stats {node} -o jsonl")).exits(0).rows();
    let sum = |by: &str, key: &str| -> u64 {
        rows.iter().filter(|row| row["by"] == by).map(|row| row[key].as_u64().unwrap()).sum()
    };
    for by in ["total", "type", "time"] {
        assert_eq!((sum(by, "records"), sum(by, "bytes")), (8, node.segment(0).metadata().unwrap().len()), "{by}");
    }
    let records =
        |by: &str, key: &str| &rows.iter().find(|row| row["by"] == by && row["key"] == key).unwrap()["records"];
    assert_eq!((records("topic", "orders"), records("broker", "2")), (&json!(4), &json!(2)));
}

#[test]
fn follow_goes_on_across_a_split_write_a_roll_and_a_truncation() {
    let node = Made::of(&[&[topic("first", 1)]]);
    let arguments = ["dump", &node.to_string(), "--follow", "--limit", "5", "-o", "jsonl"];
    let mut child = command().args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut expect = |offset: i64, name: &str| {
        let row: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert_eq!((&row["offset"], &row["data"]["name"]), (&json!(offset), &json!(name)));
    };
    let created =
        |offset: i64, epoch, name| batch(offset, epoch, NOON, &[topic(name, 10 * epoch as u8 + offset as u8)]);
    expect(0, "first");

    let split = created(2, 1, "split");
    node.append(0, &[&created(1, 1, "appended"), &split[..30]].concat());
    expect(1, "appended");
    node.append(0, &split[30..]);
    expect(2, "split");
    node.append(3, &created(3, 1, "uncommitted"));
    expect(3, "uncommitted");
    std::fs::write(node.segment(3), created(3, 2, "replacement")).unwrap();
    expect(3, "replacement");

    let stderr = std::io::read_to_string(child.stderr.take().unwrap()).unwrap();
    assert!(child.wait().unwrap().success() && stderr.contains("truncated its log: offset 3"), "{stderr}");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let node = Made::of(&[&vec![no_op(); 20_000]]);
    let arguments = ["dump", &node.to_string(), "-o", "jsonl"];
    let mut child = command().args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
