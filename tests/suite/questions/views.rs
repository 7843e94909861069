//! The configs in force, disks, racks, the history of all kinds, Markdown and `diff --exit-code`.

use serde_json::{Value, json};

use super::{broker, config, configure, level, node_with, picked, topic};
use crate::support::{assert_matches_schema, kraftlog};

const INCIDENT: &str = "fixtures/incident/node-1";

#[test]
fn a_value_comes_from_the_strongest_place_that_sets_it() {
    let stored = [
        config("TOPIC", "t", "cleanup.policy", "compact, delete"),
        config("BROKER", "1", "message.max.bytes", "2000"),
        config("BROKER", "", "message.max.bytes", "3000"),
        config("BROKER", "", "log.retention.ms", "-5"),
    ];
    let start = [level("metadata.version", 21), broker(1, "a"), broker(2, "a")];
    let node = node_with(start.into_iter().chain(topic("t", &[1], &[1])).chain(stored));
    let listeners = "listeners=PLAINTEXT://localhost:1,CONTROLLER://localhost:2\ncontroller.listener.names=CONTROLLER";
    let file =
        configure(&node, &format!("{listeners}\nlog.retention.hours=1\nlog.roll.hours=2\nssl.key.password=canary"));
    let find = |arguments: &str, name: &str| {
        let output = kraftlog(&format!("show configs {file} --effective {arguments} -o jsonl")).exits(0);
        let rows = picked(&output, &["name", "value", "trueSource", "sourceKey"]);
        Value::from(&rows.as_array().unwrap().iter().find(|row| row[0] == name).unwrap().as_array().unwrap()[1..])
    };
    for (arguments, name, wanted) in [
        ("--topic t", "cleanup.policy", json!(["compact,delete", "DYNAMIC_TOPIC_CONFIG", "cleanup.policy"])),
        ("--topic t", "max.message.bytes", json!(["2000", "DYNAMIC_BROKER_CONFIG", "message.max.bytes"])),
        (
            "--topic t --broker 2",
            "max.message.bytes",
            json!(["3000", "DYNAMIC_DEFAULT_BROKER_CONFIG", "message.max.bytes"]),
        ),
        ("--topic t", "retention.ms", json!(["-1", "DYNAMIC_DEFAULT_BROKER_CONFIG", "log.retention.ms"])),
        ("--topic t", "segment.ms", json!(["7200000", "STATIC_BROKER_CONFIG", "log.roll.hours"])),
        ("--topic t", "retention.bytes", json!(["-1", "DEFAULT_CONFIG", "retention.bytes"])),
        ("--broker 1", "ssl.key.password", json!(["[redacted]", "STATIC_BROKER_CONFIG", "ssl.key.password"])),
        ("--broker 1", "num.io.threads", json!(["8", "DEFAULT_CONFIG", "num.io.threads"])),
    ] {
        assert_eq!(find(arguments, name), wanted, "{arguments}: {name}");
    }
    let rows = kraftlog(&format!("show configs {file} --effective --topic t -o jsonl")).rows();
    let label = |name: &str| &rows.iter().find(|row| row["name"] == name).unwrap()["source"];
    assert_eq!([label("segment.ms"), label("max.message.bytes")], ["DEFAULT_CONFIG", "DYNAMIC_BROKER_CONFIG"]);
    assert_matches_schema("show-effective", &kraftlog(&format!("show configs {file} --effective -o json")).json());
    let without_file = kraftlog(&format!("show configs {INCIDENT} --effective --topic orders")).exits(0);
    without_file.prints("default?").says("server.properties was not given");
    kraftlog(&format!("show topics {node} --effective")).exits(2).says("configs only");
}

#[test]
fn racks_count_replicas_and_leaders_against_the_mean() {
    let start = [level("metadata.version", 21), broker(1, "a"), broker(2, "a"), broker(3, "b")];
    let topics = [topic("t", &[1, 2], &[1, 2]), topic("u", &[3, 1], &[1])];
    let node = node_with(start.into_iter().chain(topics.into_iter().flatten()));
    let keys = ["rack", "brokers", "replicaCount", "replicaSkew", "leaderCount", "leaderSkew", "confinedPartitions"];
    let racks = picked(&kraftlog(&format!("show racks {node} -o jsonl")).exits(0), &keys);
    assert_eq!(racks, json!([["a", [1, 2], 3, 50, 2, 100, 1], ["b", [3], 1, -50, 0, -100, 0]]));
    assert_matches_schema("show-spread", &kraftlog(&format!("show racks {node} -o json")).json());
}

#[test]
fn a_brokers_disks_add_up_to_its_load() {
    for source in ["fixtures/kafka-3.3", "fixtures/kafka-3.9", "fixtures/kafka-4.4", "fixtures/elr"] {
        let disks = kraftlog(&format!("show disks {source} -o json")).exits(0).json();
        assert_matches_schema("show-spread", &disks);
        for broker in kraftlog(&format!("show brokers {source} -o jsonl")).rows() {
            let own = || disks.as_array().unwrap().iter().filter(|disk| disk["brokerId"] == broker["brokerId"]);
            for key in ["replicaCount", "leaderCount"] {
                assert_eq!(own().map(|disk| disk[key].as_u64().unwrap()).sum::<u64>(), broker[key], "{source}");
            }
        }
    }
    let disks = kraftlog("show disks fixtures/kafka-3.9 --broker 11 -o jsonl").rows();
    let placed: Vec<&Value> = disks.iter().filter(|disk| disk["path"].is_string()).collect();
    assert!(!placed.is_empty());
    for disk in placed {
        let meta = crate::support::fixture("..").join(disk["path"].as_str().unwrap()).join("meta.properties");
        assert!(std::fs::read_to_string(meta).unwrap().contains(disk["directoryId"].as_str().unwrap()));
    }
    let failure = kraftlog("history brokers fixtures/elr/node-1 -o jsonl").rows();
    let failure = failure.iter().find(|row| row["event"] == "disk-lost").unwrap();
    let line = format!("show disks fixtures/elr/node-1 --broker {} --at {}", failure["brokerId"], failure["offset"]);
    kraftlog(&line).prints("offline");
}

#[test]
fn the_history_of_all_kinds_holds_that_of_each() {
    let all = kraftlog(&format!("history all {INCIDENT} -o jsonl")).exits(0).rows();
    assert!(all.is_sorted_by_key(|row| row["offset"].as_i64()));
    for kind in ["broker", "partition", "config", "acl", "quota", "user", "token", "feature", "quorum"] {
        let offsets: Vec<Value> =
            all.iter().filter(|row| row["kind"] == kind).map(|row| row["offset"].clone()).collect();
        assert!(!offsets.is_empty(), "{kind}");
        assert_eq!(offsets, kraftlog(&format!("history {kind} {INCIDENT} -o jsonl")).column("offset"), "{kind}");
    }
    kraftlog(&format!("history all {INCIDENT} -o csv")).exits(2).says("-o jsonl");
}

#[test]
fn a_table_in_markdown_keeps_names_as_text() {
    let node = node_with([level("metadata.version", 21), broker(1, "<b>|*x*")]);
    let table = kraftlog(&format!("show racks {node} -o markdown")).exits(0).stdout;
    let wanted = "\
| RACK | REPLICAS | LEADERS | ONLY-HERE | ACTIVE | BROKERS |
| --- | ---: | ---: | ---: | ---: | --- |
| `<b>\\|*x*` | 0 | 0 | 0 | 1 | 1 |
";
    assert_eq!(table, wanted);
    for command in ["dump", "history all", "stats", "diff", "what-if --down=11", "can User:x read topic:orders"] {
        kraftlog(&format!("{command} {INCIDENT} -o markdown")).prints(" |\n| ---");
    }
}

#[test]
fn diff_can_exit_1_on_a_difference() {
    let diff = |arguments: &str| kraftlog(&format!("diff {INCIDENT} {arguments}"));
    diff("--from 275").exits(0);
    diff("--from 275 --exit-code").exits(1);
    diff("--from 275 --exit-code --summary").exits(1);
    diff("--from 275 --exit-code --kind features").exits(0);
    diff("--from end --exit-code").exits(0);
}
