//! The formats: their schemas, their widths, and what they keep from a terminal and a reader's eyes.

use crate::support::log::{Made, topic, topic_config};
use crate::support::schema::{published, validate};
use crate::support::{Output, assert_matches_schema, command, kraftlog};
use serde_json::{Value, json};

const KINDS: [&str; 13] = [
    "brokers",
    "controllers",
    "quorum",
    "topics",
    "partitions",
    "configs",
    "acls",
    "quotas",
    "users",
    "tokens",
    "features",
    "producer-ids",
    "migration",
];
const NODE: &str = "fixtures/incident/node-1";

/// Every list that the readers print.
fn lists() -> impl Iterator<Item = String> {
    let of_kinds = KINDS.into_iter().flat_map(|kind| [format!("show {kind}"), format!("history {kind}")]);
    of_kinds.chain(["show records", "dump", "dump --batches", "dump --hex 200", "stats"].map(String::from))
}

#[test]
fn json_matches_the_published_schemas() {
    for node in [NODE, "fixtures/migration-3.9/node-1", "fixtures/single/node-1"] {
        for line in lists().filter(|line| node == NODE || !line.contains("--hex")).chain(["status".into()]) {
            let output = kraftlog(&format!("{line} {node} -o json")).exits(0).json();
            let schema = match line.as_str() {
                "dump" => "dump#record".into(),
                "dump --batches" => "dump#batch".into(),
                "dump --hex 200" => "dump#span".into(),
                line => line.replace(' ', "#"),
            };
            assert_matches_schema(&schema, &output);
            assert_matches_schema(line.split(' ').next().unwrap(), &output);
        }
    }
    let (empty, unknown) = (Made::empty(), Made::of(&[&[vec![9]]]));
    assert_matches_schema("status", &kraftlog(&format!("status {empty} -o json")).exits(0).json());
    assert_matches_schema("dump", &kraftlog(&format!("dump {unknown} -o json")).exits(1).json());
}

#[test]
fn wrong_rows_fail_the_schemas() {
    let bare = json!([{"offset": 1, "timestamp": 1, "time": "x", "event": "deleted", "before": {}}]);
    assert!(validate("history", &bare).is_err());
    assert!(validate("show", &json!([{"nextProducerId": 1, "leader": "x"}])).is_err());
    assert!(validate("show#partitions", &json!([{"nextProducerId": 1}])).is_err());

    let rows = kraftlog(&format!("history partitions {NODE} -o jsonl")).exits(0).rows();
    for event in ["created", "deleted"] {
        let row = rows.iter().find(|row| row["event"] == event).unwrap();
        assert_matches_schema("history#partitions", &json!([row]));
        assert!(validate("history#topics", &json!([row])).is_err());
        for (key, value) in
            [("leader", json!("x")), ("topic", Value::Null), ("kind", json!("partitions")), ("new", json!(1))]
        {
            let mut wrong = row.clone();
            wrong[key] = value;
            assert!(validate("history#partitions", &json!([wrong])).is_err(), "{wrong}");
        }
    }
    let mut status = kraftlog(&format!("status {NODE} -o json")).exits(0).json();
    status["snapshots"][0]["new"] = 1.into();
    assert!(validate("status", &status).is_err());
}

#[test]
fn the_published_schemas_let_a_later_release_add_keys() {
    for (file, schema) in published() {
        assert!(!schema.to_string().contains("Properties\":false"), "{file}");
    }
}

#[test]
fn status_and_compare_agree_on_the_keys_of_a_copy() {
    let empty = Made::empty();
    for (node, last_epoch) in [(NODE.to_owned(), json!(3)), (empty.to_string(), Value::Null)] {
        let [status, compare] = ["status", "compare"].map(|name| kraftlog(&format!("{name} {node} -o json")).json());
        assert_matches_schema("compare", &compare);
        let copy = compare["copies"][0].as_object().unwrap();
        for key in ["nodeId", "nodePath", "firstOffset", "lastOffset", "lastEpoch", "quorumState", "snapshots"] {
            assert_eq!(status.get(key), Some(&copy[key]), "{key} of {node}");
        }
        assert_eq!(status["lastEpoch"], last_epoch);
    }
    let status = kraftlog(&format!("status {NODE} -o json")).json();
    assert_eq!(status["snapshots"], json!([{"endOffset": 132, "epoch": 1}, {"endOffset": 301, "epoch": 1}]));
    assert_eq!(status["snapshotOffset"], 300);
}

#[test]
fn verifying_the_encoding_takes_no_format() {
    kraftlog(&format!("dump {NODE} --verify-encoding -o json")).exits(2).says("cannot be used with");
}

#[test]
fn the_machine_formats_hold_the_same_rows() {
    for line in lists().filter(|line| !line.contains("migration")) {
        let [json, jsonl, csv] = ["json", "jsonl", "csv"].map(|format| kraftlog(&format!("{line} {NODE} -o {format}")));
        let rows = jsonl.exits(0).rows();
        assert_eq!(json.json().as_array().unwrap(), &rows, "{line}");
        assert_eq!(csv.stdout.lines().count(), rows.len() + 1, "{line}");
        let keys: Vec<_> = rows[0].as_object().unwrap().keys().cloned().collect();
        assert!(csv.stdout.starts_with(&keys.join(",")), "{line}");
    }
}

#[test]
fn tables_fit_the_terminal() {
    for width in [72, 80, 200] {
        for line in lists().chain(["status".into()]) {
            let table = Output::of(command().args(line.split(' ')).arg(NODE).env("COLUMNS", width.to_string()));
            let widest = table.exits(0).stdout.lines().map(|line| line.chars().count()).max().unwrap_or(0);
            assert!(widest <= width, "{line} takes {widest} of {width} columns");
        }
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let is_coloured =
        |command: &mut std::process::Command| Output::of(command.args(["dump", NODE])).stdout.contains('\x1b');
    assert!(!is_coloured(command().env_remove("NO_COLOR")));
    assert!(is_coloured(command().env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")));
    assert!(!is_coloured(command().env("CLICOLOR_FORCE", "1")));
}

#[test]
fn text_from_a_log_stays_text() {
    let hostile = "=cmd\x1b[2J\r\n\u{9b}\u{202e}x";
    let node = Made::of(&[&[topic(hostile, 1), topic_config(hostile, hostile, hostile), topic(hostile, 2)]]);
    for line in ["dump", "dump --hex 1", "show configs", "show records", "history topics", "history configs", "stats"] {
        for format in ["table", "csv", "json"] {
            let output = kraftlog(&format!("{line} {node} -o {format}")).prints("cmd");
            assert!(!(output.stdout.clone() + &output.stderr).contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{line}");
            assert!(
                format != "csv" || !output.stdout.split([',', '\n']).any(|field| field.starts_with("=cmd")),
                "{line}"
            );
        }
    }
    assert_eq!(kraftlog(&format!("show configs {node} -o jsonl --show-secrets")).column("value"), [hostile]);
}

#[test]
fn secrets_show_only_on_request() {
    let salt = kraftlog(&format!("show users {NODE} -o jsonl --show-secrets")).rows()[0]["salt"].clone();
    let node =
        Made::of(&[&[topic_config("t", "sasl.jaas.config", "hunter2")], &[topic_config("t", "sasl.jaas.config", "x")]]);
    let cases = [
        (NODE.to_owned(), salt.as_str().unwrap(), ["dump", "show records", "show users", "history users"]),
        (node.to_string(), "hunter2", ["dump", "dump --hex 0", "show configs --at 0", "history configs --from 1"]),
    ];
    for (source, secret, lines) in cases {
        for line in lines {
            kraftlog(&format!("{line} {source} -o jsonl --show-secrets")).prints(secret);
            for format in ["table", "json", "csv"] {
                let hidden = kraftlog(&format!("{line} {source} -o {format}")).exits(0).stdout;
                assert!(!hidden.contains(secret) && !hidden.contains("68 75 6e"), "{line} -o {format}");
            }
        }
    }
}

#[test]
fn a_usage_error_repeats_no_password() {
    let output = kraftlog("storage format -c x -t y SCRAM-SHA-512=[name=b,password=hunter2]").exits(1);
    assert!(!output.says("--add-scram").stderr.contains("hunter2"));
}

#[test]
fn the_filters_of_show_find_the_incidents_partitions() {
    let found = |filter: &str| -> Vec<String> {
        let rows = kraftlog(&format!("show partitions {NODE} {filter} -o jsonl")).exits(0).rows();
        rows.iter().map(|row| format!("{}-{}", row["topic"].as_str().unwrap(), row["partition"])).collect()
    };
    // Brokers 13 and 14 are both fenced at offset 331.
    assert_eq!(found("--at 331 --offline"), ["audit.log-v2-0", "payments-2", "solo-0"]);
    assert_eq!(found("--at 331 --under-min-isr --topic orders"), ["orders-0", "orders-1", "orders-2", "orders-5"]);
    assert_eq!(found("--at 331 --under-replicated --topic payments"), ["payments-1", "payments-2", "payments-3"]);
    assert!(found("--at before:285 --offline").is_empty());
}

#[test]
fn status_gives_prometheus_gauges() {
    let gauges = kraftlog(&format!("status {NODE} -o prometheus")).exits(0).stdout;
    let samples: Vec<_> = gauges.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(
        samples
            .iter()
            .all(|line| line.starts_with("kraftlog_") && line.rsplit(' ').next().unwrap().parse::<f64>().is_ok())
    );
    assert!(samples.iter().any(|line| line.contains("node_id=\"1\"") && line.ends_with(" 533")), "{gauges}");
}

#[test]
fn every_gauge_of_status_and_check_is_documented() {
    let page = std::fs::read_to_string(format!("{}/docs/reading.md", crate::support::ROOT)).unwrap();
    for command in ["status", "check"] {
        let gauges = kraftlog(&format!("{command} {NODE} -o prometheus")).prints("# TYPE").stdout;
        for name in gauges.lines().filter_map(|line| line.strip_prefix("# TYPE kraftlog_")?.strip_suffix(" gauge")) {
            assert!(page.contains(&format!("`{name}`")), "{name}");
        }
    }
}
