//! Directories and records written by real Kafka releases, held against Kafka's answers.
//! `tests/interop` makes both; its README describes the files.

use std::collections::{BTreeMap, HashMap};

use crate::support::{Output, command, fixture, json_lines, kraftlog};
use serde_json::{Value, json};

const RECORD_KEYS: [&str; 3] = ["type", "version", "data"];

macro_rules! clusters {
    ($($module:ident: $folder:literal, $nodes:expr;)*) => {$(
        mod $module {
            #[test]
            fn dump() {
                super::dump_gives_kafkas_payloads($folder);
            }

            #[test]
            fn dump_log() {
                super::dump_log_prints_what_kafka_prints($folder);
            }

            #[test]
            fn states() {
                $nodes.into_iter().for_each(|node| super::states_equal_kafkas_images($folder, node));
            }

            #[test]
            fn partition_history() {
                super::partitions_change_as_in_kafka($folder);
            }

            #[test]
            fn broker_history() {
                super::brokers_change_as_in_kafka($folder);
            }
        }
    )*};
}

clusters! {
    kafka_3_3: "kafka-3.3", [1, 2, 11];
    kafka_3_6: "kafka-3.6", [1, 2, 11];
    kafka_3_9: "kafka-3.9", [1, 2, 11];
    kafka_4_0: "kafka-4.0", [1, 2, 11];
    kafka_4_4: "kafka-4.4", [1, 2, 11];
    migration: "migration-3.9", [1];
}

/// These come without Kafka's dumps.
macro_rules! recordings {
    ($($folder:ident)*) => {$(
        #[test]
        fn $folder() {
            states_equal_kafkas_images(stringify!($folder), 1);
            partitions_change_as_in_kafka(stringify!($folder));
            brokers_change_as_in_kafka(stringify!($folder));
        }
    )*};
}

recordings!(incident elr upgrade single);

#[test]
fn every_record_version_decodes_to_kafkas_json() {
    let wanted = json_lines(&read("vectors/records.jsonl"));
    let got = rows("dump fixtures/vectors/00000000000000000000.log --show-secrets");
    // As text, so that the order of keys counts too.
    assert_same(wanted.iter().map(Value::to_string), got.iter().map(|row| like(&wanted[0], row).to_string()), "dump");
}

#[test]
fn every_record_version_encodes_to_kafkas_bytes() {
    kraftlog("dump fixtures/vectors/00000000000000000000.log --verify-encoding").exits(0);
}

fn dump_gives_kafkas_payloads(folder: &str) {
    let dump = answer(folder, "dump-metadata.txt");
    let segments = dump.split("\nDumping ").skip(1).filter(|file| file.lines().next().unwrap().ends_with(".log"));
    let wanted: BTreeMap<i64, Value> = segments
        .flat_map(str::lines)
        .filter_map(|line| {
            let (offset, rest) = line.strip_prefix("| offset: ")?.split_once(' ')?;
            Some((offset.parse().unwrap(), serde_json::from_str(rest.split_once(" payload: ")?.1).unwrap()))
        })
        .collect();
    let got = rows(&format!("dump fixtures/{folder}/node-1 --show-secrets"));
    let data_records = got.iter().filter(|row| row["type"].as_str().unwrap().ends_with("_RECORD"));
    assert_same(wanted, data_records.map(|row| (offset(row), pick(row, RECORD_KEYS))), "dump");
    kraftlog(&format!("dump fixtures/{folder}/node-1 --verify-encoding")).exits(0);
}

fn dump_log_prints_what_kafka_prints(folder: &str) {
    let dump = answer(folder, "dump-metadata.txt");
    let (arguments, wanted) = dump.split_once('\n').unwrap();
    let got = Output::of(command().current_dir(fixture(folder)).arg("dump-log").args(arguments.split(' '))).exits(0);
    assert_same(wanted.split('\n'), got.stdout.split('\n'), "dump-log");
}

/// The answers are node 1's. The other nodes stopped at other offsets, and have snapshots of their own.
fn states_equal_kafkas_images(folder: &str, node: i32) {
    let source = format!("fixtures/{folder}/node-{node}");
    let end = offset(rows(&format!("dump {source}")).last().unwrap());
    let mut states = json_lines(&answer(folder, "states.jsonl"));
    states.retain(|state| node == 1 || offset(state) <= end);
    assert!(states.len() > 1, "{source} is too short to compare");
    for state in states {
        let line = format!("show records {source} --at {} --show-secrets", offset(&state));
        assert_same(comparable(state["records"].as_array().unwrap()), comparable(&rows(&line)), &line);
    }
}

fn partitions_change_as_in_kafka(folder: &str) {
    let wanted = json_lines(&answer(folder, "partitions.jsonl"));
    let mut got = rows(&format!("history partitions fixtures/{folder}/node-1"));
    got.retain(|row| row["event"] != "deleted" && row["event"] != "baseline");
    got.sort_by_key(|row| (offset(row), row["topicId"].to_string(), row["partition"].as_i64()));
    assert_same(wanted.clone(), got.iter().map(|row| like(&wanted[0], row)), "history partitions");
}

fn brokers_change_as_in_kafka(folder: &str) {
    let wanted = broker_steps(&json_lines(&answer(folder, "brokers.jsonl")));
    let mut got = rows(&format!("history brokers fixtures/{folder}/node-1"));
    got.retain(|row| row["event"] != "baseline");
    assert_same(wanted, broker_steps(&got), "history brokers");
}

/// Leaves out rows in which nothing but a broker's directories changed.
fn broker_steps(rows: &[Value]) -> Vec<Value> {
    let mut latest = HashMap::new();
    let step = |row: &Value| {
        let state = (row["registered"] == true)
            .then(|| pick(row, ["brokerEpoch", "incarnationId", "fenced", "inControlledShutdown"]));
        let is_news = latest.insert(row["brokerId"].as_i64(), state.clone()).as_ref() != Some(&state);
        is_news.then(|| json!([pick(row, ["offset", "timestamp", "brokerId"]), state]))
    };
    rows.iter().filter_map(step).collect()
}

/// A 3.x image spells out "no migration" even when its log does not.
fn comparable(state: &[Value]) -> Vec<String> {
    let records = state.iter().filter(|row| row["data"] != json!({"zkMigrationState": 0}));
    let mut records: Vec<_> = records.map(|row| canonical(pick(row, RECORD_KEYS)).to_string()).collect();
    records.sort();
    records
}

/// Kafka orders lists of structs by hash, so their order means nothing.
fn canonical(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, field)| (key, canonical(field))).collect(),
        Value::Array(mut items) if items.iter().any(Value::is_object) => {
            items.sort_by_key(Value::to_string);
            Value::Array(items)
        }
        other => other,
    }
}

#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(
    wanted: impl IntoIterator<Item = T>,
    got: impl IntoIterator<Item = T>,
    what: &str,
) {
    let (wanted, got) = (Vec::from_iter(wanted), Vec::from_iter(got));
    assert!(!wanted.is_empty(), "{what}: Kafka's answer is empty");
    for index in 0..wanted.len().max(got.len()) {
        assert_eq!(wanted.get(index), got.get(index), "{what}: item {index}, Kafka's on the left");
    }
}

fn rows(line: &str) -> Vec<Value> {
    kraftlog(&format!("{line} -o jsonl")).exits(0).rows()
}

fn answer(folder: &str, file: &str) -> String {
    let path = format!("{folder}/expected/node-1/{file}");
    match std::fs::File::open(fixture(&format!("{path}.gz"))) {
        Ok(packed) => std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap(),
        Err(_) => read(&path),
    }
}

fn read(path: &str) -> String {
    std::fs::read_to_string(fixture(path)).unwrap()
}

fn offset(row: &Value) -> i64 {
    row["offset"].as_i64().unwrap()
}

fn pick<'a>(row: &Value, keys: impl IntoIterator<Item = &'a str>) -> Value {
    keys.into_iter().map(|key| (key, row[key].clone())).collect()
}

/// The row with the model's keys only.
fn like(model: &Value, row: &Value) -> Value {
    pick(row, model.as_object().unwrap().keys().map(String::as_str))
}
