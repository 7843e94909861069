//! `what-if`, against what Kafka wrote in the fixtures and on states made for one rule each.

use serde_json::{Value, json};

use super::{broker, config, configure, level, node_with, picked, topic};
use crate::support::log::Made;
use crate::support::{assert_matches_schema, kraftlog};

const KEYS: &[&str] = &["topic", "leader", "isr", "outcome", "election"];

fn sorted(rows: Value) -> Vec<String> {
    let mut rows: Vec<String> = rows.as_array().unwrap().iter().map(Value::to_string).collect();
    rows.sort();
    rows
}

#[test]
fn it_predicts_what_kafka_wrote_at_every_fence_in_the_fixtures() {
    let (mut fences, mut changes) = (0, 0);
    for name in ["incident", "elr", "upgrade", "kafka-3.3", "kafka-3.6", "kafka-3.9", "kafka-4.0", "kafka-4.4"] {
        let node = format!("fixtures/{name}/node-1");
        let records = kraftlog(&format!("dump {node} --all -o jsonl")).rows();
        let batch_of = |row: &Value| &records.iter().find(|it| it["offset"] == row["offset"]).unwrap()["baseOffset"];
        let mut written = kraftlog(&format!("history partitions {node} -o jsonl")).rows();
        // Kafka 3.3 also repeats that an offline partition has no leader.
        written.retain(|row| ["leader", "isr"].iter().any(|key| row["before"].get(key).is_some()));
        for fence in kraftlog(&format!("history brokers {node} -o jsonl")).rows() {
            if fence["event"] != "fenced" && fence["event"] != "controlled-shutdown" {
                continue;
            }
            let keys = ["topic", "partition", "leader", "isr", "replicas", "election"];
            let of_fence = written.iter().filter(|row| batch_of(row) == batch_of(&fence));
            let wanted =
                sorted(of_fence.map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>()).collect());
            let line = format!("what-if {node} --down {} --at before:{} -o jsonl", fence["brokerId"], fence["offset"]);
            assert_eq!(sorted(picked(&kraftlog(&line), &keys)), wanted, "{line}");
            fences += 1;
            changes += wanted.len();
        }
    }
    assert!(fences > 30 && changes > 100, "{fences} fences, {changes} changes");
}

/// Brokers 1 and 2 are in rack a, 3 in rack b and 4 in rack c.
fn cluster(metadata_version: i16, more: impl IntoIterator<Item = (&'static str, Value)>) -> Made {
    let start =
        [level("metadata.version", metadata_version), broker(1, "a"), broker(2, "a"), broker(3, "b"), broker(4, "c")];
    node_with(start.into_iter().chain(more))
}

#[test]
fn the_exit_status_says_whether_it_is_safe() {
    let minimum = config("TOPIC", "strict", "min.insync.replicas", "2");
    let topics = [topic("easy", &[1, 3, 4], &[1, 4, 3]), topic("lone", &[2], &[2]), topic("strict", &[3, 4], &[3, 4])];
    let node = cluster(21, topics.into_iter().flatten().chain([minimum]));
    let down = |ids: &str| kraftlog(&format!("what-if {node} {ids} -o jsonl"));
    // The order of the replicas decides, not that of the ISR.
    assert_eq!(picked(&down("--down 1").exits(0), KEYS), json!([["easy", 3, [4, 3], "under-replicated", "clean"]]));
    assert_eq!(picked(&down("--down 2").exits(1), KEYS), json!([["lone", -1, [2], "offline", null]]));
    assert_eq!(picked(&down("--down 4").exits(1), KEYS)[0], json!(["strict", 3, [3], "under-min-isr", null]));
    assert_eq!(down("--rack a").exits(1).stdout, down("--down 1 2").stdout);
    down("--down 4 --topic easy").exits(0).says("only the selected partitions");
    let screen = kraftlog(&format!("what-if {node} --down 2,4")).stdout;
    assert!(screen.starts_with("It is not safe to stop brokers 2, 4: 1 partition would go offline; 1 partition would"));

    let weak = picked(&down("").exits(1), &["brokerId", "rack", "offline", "underMinIsr"]);
    let racks = [json!([null, "a", 1, 0]), json!([null, "b", 0, 1]), json!([null, "c", 0, 1])];
    assert_eq!(
        weak.as_array().unwrap()[..],
        [[json!([2, "a", 1, 0]), json!([3, "b", 0, 1]), json!([4, "c", 0, 1])], racks].concat()
    );
    for arguments in ["", "--rack a"] {
        assert_matches_schema("what-if", &kraftlog(&format!("what-if {node} {arguments} -o json")).json());
    }
    down("--down 5").exits(2).says("the nearest ids are 4");
    down("--rack A").exits(2).says("did you mean 'a'?");
}

#[test]
fn the_minimum_in_a_server_properties_counts() {
    let node = cluster(21, topic("pair", &[1, 3], &[1, 3]));
    kraftlog(&format!("what-if {node} --down 3")).exits(0).says("min.insync.replicas is taken as 1");
    kraftlog(&format!("what-if {} --down 3", configure(&node, "min.insync.replicas=2"))).exits(1).prints("acks=all");
}

#[test]
fn a_minimum_that_is_stored_for_one_broker_counts_where_it_leads() {
    let node = cluster(
        21,
        topic("pair", &[1, 3], &[1, 3]).into_iter().chain([config("BROKER", "3", "min.insync.replicas", "2")]),
    );
    kraftlog(&format!("what-if {node} --down 3")).exits(0);
    kraftlog(&format!("what-if {node} --down 1")).exits(1).prints("acks=all");
    assert_eq!(kraftlog(&format!("what-if {node} -o jsonl")).column("brokerId"), [json!(1), Value::Null]);
}

#[test]
fn the_unclean_setting_counts_from_the_release_that_heeds_it() {
    let unclean = config("TOPIC", "t", "unclean.leader.election.enable", "true");
    for (highest_level, wanted) in
        [(14, json!([["t", -1, [1], "offline", null]])), (21, json!([["t", 3, [3], "under-replicated", "unclean"]]))]
    {
        let range =
            json!([{"name": "metadata.version", "minSupportedVersion": 1, "maxSupportedVersion": highest_level}]);
        let register =
            |id| ("RegisterBroker", json!({"brokerId": id, "endPoints": [], "fenced": false, "features": range}));
        let start = [level("metadata.version", 14), register(1), register(3)];
        let node = node_with(start.into_iter().chain(topic("t", &[1, 3], &[1])).chain([unclean.clone()]));
        assert_eq!(picked(&kraftlog(&format!("what-if {node} --down 1 -o jsonl")).exits(1), KEYS), wanted);
    }
}

#[test]
fn a_replica_that_leaves_a_short_isr_stays_eligible() {
    let partition =
        json!({"topic": "t", "replicas": [1, 3, 4], "isr": [1], "leader": 1, "eligibleLeaderReplicas": [4]});
    let rows =
        [config("BROKER", "", "min.insync.replicas", "2"), ("Topic", json!({"name": "t"})), ("Partition", partition)];
    let node = cluster(27, [level("eligible.leader.replicas.version", 1)].into_iter().chain(rows));
    let down = |ids| {
        picked(
            &kraftlog(&format!("what-if {node} --down {ids} -o jsonl")),
            &["leader", "isr", "eligibleLeaderReplicas", "election"],
        )
    };
    assert_eq!(down("1"), json!([[4, [4], [1], "eligible"]]));
    assert_eq!(down("1 4"), json!([[-1, [], [1, 4], "eligible"]]));
}

#[test]
fn a_move_that_one_fence_ends_lowers_the_minimum_for_the_next() {
    let first = json!({"topic": "t", "replicas": [4, 1], "isr": [4, 1], "leader": 4, "removingReplicas": [1]});
    let second = json!({"topic": "t", "replicas": [3, 4], "isr": [3, 4], "leader": 4});
    let start = [level("eligible.leader.replicas.version", 1), config("BROKER", "", "min.insync.replicas", "2")];
    let node = cluster(
        27,
        start.into_iter().chain([("Topic", json!({"name": "t"})), ("Partition", first), ("Partition", second)]),
    );
    let eligible = |ids| {
        let rows = kraftlog(&format!("what-if {node} --down {ids} --partition t-1 -o jsonl"));
        rows.column("eligibleLeaderReplicas")
    };
    assert_eq!(eligible("3 1"), [json!([3])]);
    assert_eq!(eligible("1 3"), [json!([])]);
}

#[test]
fn the_quorum_needs_a_majority() {
    let down = |ids| kraftlog(&format!("what-if fixtures/diverged/node-2 --down {ids}"));
    down("1").exits(0).prints("The quorum survives if the other voters run: 2 of 3 voters");
    down("1 3").exits(1).prints("the quorum would lose its majority");
}

#[test]
fn the_list_of_weak_points_agrees_with_each_single_question() {
    for at in ["end", "before:285", "312"] {
        let ask =
            |arguments: &str| kraftlog(&format!("what-if fixtures/incident/node-1 --at {at} {arguments} -o jsonl"));
        let weak = ask("").column("brokerId");
        for id in kraftlog(&format!("show brokers fixtures/incident/node-1 --at {at} -o jsonl")).column("brokerId") {
            assert_eq!(ask(&format!("--down {id}")).status == 1, weak.contains(&id), "{id} at {at}");
        }
    }
}
