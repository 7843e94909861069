//! `export` as commands, as rows and as a reassignment. The interop suite `Export` gives them to Kafka's tools.

use serde_json::json;

use super::{Record, acl, broker, calls_of, config, level, moving_topic, node_with, produce, quota, topic, user};
use crate::support::log::Made;
use crate::support::{Output, kraftlog};

fn cluster(more: impl IntoIterator<Item = Record>) -> Made {
    node_with([level("metadata.version", 21), broker(1, "a"), broker(2, "b"), broker(3, "c")].into_iter().chain(more))
}

fn export(node: &Made, flags: &str) -> Output {
    kraftlog(&format!("export {node} {flags}")).exits(0)
}

#[test]
fn a_partition_in_the_middle_of_a_move_keeps_its_replication_factor() {
    let node = cluster(moving_topic("t"));
    let plan = export(&node, "--as reassignment").says("in the middle of a move");
    assert_eq!(plan.json(), json!({"version": 1, "partitions": [{"topic": "t", "partition": 0, "replicas": [3, 2]}]}));
    let create = "kafka-topics.sh|--create|--if-not-exists|--topic|t";
    assert_eq!(calls_of(&export(&node, "--as commands").stdout), [format!("{create}|--replica-assignment|3:2")]);
    assert_eq!(
        calls_of(&export(&node, "--as commands --kind topics").stdout),
        [format!("{create}|--partitions|1|--replication-factor|2")]
    );
    export(&node, "--as strimzi").prints("  replicas: 2\n");
}

#[test]
fn a_topic_with_lists_of_several_lengths_is_created_and_then_moved() {
    let second = ("Partition", json!({"topic": "t", "replicas": [3]}));
    let node = cluster(topic("t", &[1, 2], &[1]).into_iter().chain([second]));
    let calls = calls_of(&export(&node, "--as commands").stdout);
    assert!(calls[0].ends_with("--partitions|2|--replication-factor|2"), "{calls:?}");
    assert!(calls[1].contains("--execute") && calls[1].contains(r#""partition":1,"replicas":[3]"#), "{calls:?}");
}

#[test]
fn any_name_reaches_the_tool_as_one_word() {
    for name in
        ["CN=Zoë <ops>, O=\"A/B\"", "it's $(echo x) `y` *", "two  spaces", "line\nbreak\u{1b}[2J", "back\\slash!"]
    {
        let principal = format!("User:{name}");
        let node = cluster([acl("ALLOW", &principal, "ALTER_CONFIGS", "TOPIC", "-x"), user(name, "SCRAM-SHA-256")]);
        let script = export(&node, "--as commands").stdout;
        assert!(!script.contains('\u{1b}'));
        let wanted = format!("kafka-acls.sh|--add|--allow-principal|{principal}|--operation|AlterConfigs|--topic=-x");
        assert_eq!(calls_of(&script), [wanted]);
        assert_eq!(script.contains("LC_ALL"), !name.is_ascii());
    }
}

#[test]
fn a_value_that_the_tool_would_alter_goes_in_a_file() {
    let node = cluster([
        config("BROKER", "", "log.cleanup.policy", "compact,delete"),
        config("BROKER", "1", "max.connections.per.ip.overrides", "[::1]:5"),
    ]);
    let configs = "kafka-configs.sh|--alter|--entity-type|brokers";
    assert_eq!(
        calls_of(&export(&node, "--as commands").stdout),
        [
            format!(
                "{configs}|--entity-name|1|--add-config-file|/dev/stdinmax.connections.per.ip.overrides=[\\:\\:1]\\:5\n"
            ),
            format!("{configs}|--entity-default|--add-config|log.cleanup.policy=[compact,delete]"),
        ]
    );
}

#[test]
fn what_cannot_be_restored_is_named() {
    let others = [
        acl("DENY", "User:padded ", "READ", "TOPIC", "t"),
        acl("ALLOW", "User:a", "CLUSTER_ACTION", "TOPIC", "t"),
        quota(&[("client-id", Some(""))], "producer_byte_rate", 5.0),
        config("TOPIC", "gone", "retention.ms", "1"),
        config("BROKER", "", "log.dirs", "/x"),
        user("alice", "SCRAM-SHA-512"),
    ];
    let node = cluster(topic("__consumer_offsets", &[1], &[1]).into_iter().chain(others));
    let script = export(&node, "--as commands").says("does not hold passwords");
    assert_eq!(calls_of(&script.stdout), [""; 0]);
    for name in ["__consumer_offsets", "User:padded", "CLUSTER_ACTION", "client-id=", "topic gone", "log.dirs", "alice"]
    {
        assert!(script.stdout.lines().any(|line| line.starts_with("#   ") && line.contains(name)), "{name}");
        assert!(script.stderr.contains(name), "{name}");
    }
}

#[test]
fn secrets_are_left_out_unless_asked_for() {
    let store = |key: &str, value| config("BROKER", "1", &format!("listener.name.tls.ssl.keystore.{key}"), value);
    let node = cluster([store("password", "hunter2"), store("location", "/keys"), user("alice", "SCRAM-SHA-512")]);
    for form in ["commands", "rows", "strimzi"] {
        let output = export(&node, &format!("--as {form}"));
        for hidden in ["hunter2", "/keys", "c2FsdA", "redacted"] {
            assert!(!output.stdout.contains(hidden) && !output.stderr.contains(hidden), "{output:?}");
        }
    }
    let calls = calls_of(&export(&node, "--as commands --show-secrets").stdout);
    assert!(calls[0].split_once("/dev/stdin").unwrap().1.contains("password=hunter2"), "{calls:?}");
    export(&node, "--as rows --show-secrets").prints("hunter2").prints("c2FsdA");
}

#[test]
fn rows_give_a_new_node_the_state_of_each_fixture() {
    for name in ["incident", "kafka-3.6", "kafka-3.9", "kafka-4.4"] {
        let source = format!("fixtures/{name}/node-1");
        let rows = kraftlog(&format!("export {source} --as rows --show-secrets")).exits(0).stdout;
        let node = node_with([level("metadata.version", 21)]);
        produce(&node, &rows, "").exits(0);
        kraftlog(&format!("diff {source} --against {node} --kind topics,configs,acls,quotas,users,tokens --exit-code"))
            .exits(0);
        let plan = |source: &str| kraftlog(&format!("export {source} --as reassignment")).json();
        assert_eq!(plan(&node.to_string()), plan(&source));
        assert_ne!(plan(&source)["partitions"], json!([]));
    }
}

#[test]
fn selectors_and_kinds_narrow_it() {
    let configs = [config("TOPIC", "a", "retention.ms", "5"), config("TOPIC", "b", "retention.ms", "6")];
    let node = cluster([topic("a", &[1], &[1]), topic("b", &[2], &[2])].into_iter().flatten().chain(configs));
    assert_eq!(
        calls_of(&export(&node, "--as commands --topic b").stdout),
        ["kafka-topics.sh|--create|--if-not-exists|--topic|b|--replica-assignment|2|--config|retention.ms=6"]
    );
    assert_eq!(
        calls_of(&export(&node, "--as commands --topic a --kind configs").says("which messages Kafka deletes").stdout),
        ["kafka-configs.sh|--alter|--entity-type|topics|--entity-name|a|--add-config|retention.ms=5"]
    );
    assert_eq!(export(&node, "--as reassignment --broker 2").json()["partitions"][0]["topic"], "b");
    export(&node, "--as commands --kind quotas").says("nothing to apply");
    let refused = |flags: &str| kraftlog(&format!("export {node} {flags}")).exits(2);
    refused("--as commands --kind brokers").says("it can hold topics, partitions");
    refused("--as commands --topic c").says("no topic matches 'c'");
    refused("--as rows --kind partitions").says("--kind topics,partitions");
}
