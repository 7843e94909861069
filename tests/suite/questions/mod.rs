//! `what-if`, `can`, `export`, `diff --as`, and the lists of `show` that are worked out from a state.

mod can;
mod export;
mod strimzi;
mod undo;
mod views;
mod what_if;

use serde_json::{Value, json};

use crate::support::log::Made;
use crate::support::{Output, kraftlog};

type Record = (&'static str, Value);

/// A node whose log holds these records, each as its type and its data.
fn node_with(records: impl IntoIterator<Item = Record>) -> Made {
    let node = Made::empty();
    append(&node, records);
    node
}

fn append(node: &Made, records: impl IntoIterator<Item = Record>) {
    let rows = records.into_iter().map(|(kind, data)| format!("{}\n", json!({"type": kind, "data": data})));
    produce(node, &rows.collect::<String>(), "--unchecked").exits(0);
}

fn produce(node: &impl std::fmt::Display, rows: &str, flags: &str) -> Output {
    let input = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&input, rows).unwrap();
    kraftlog(&format!("produce {node} --input {} --apply --risk-fork {flags}", input.path().display()))
}

fn acl(permission: &str, principal: &str, operation: &str, resource_type: &str, resource: &str) -> Record {
    let data = json!({
        "permissionType": permission, "principal": principal, "operation": operation,
        "resourceType": resource_type, "resourceName": resource,
    });
    ("AccessControlEntry", data)
}

fn quota(entity: &[(&str, Option<&str>)], key: &str, value: f64) -> Record {
    let parts: Value = entity.iter().map(|(kind, name)| json!({"entityType": kind, "entityName": name})).collect();
    ("ClientQuota", json!({"entity": parts, "key": key, "value": value}))
}

fn user(name: &str, mechanism: &str) -> Record {
    let data = json!({
        "name": name, "mechanism": mechanism, "iterations": 4096, "salt": "c2FsdA==", "storedKey": "a2V5", "serverKey": "a2V5",
    });
    ("UserScramCredential", data)
}

/// Partition 0 of a new topic, half way from brokers 1 and 2 to brokers 3 and 2.
fn moving_topic(name: &str) -> [Record; 2] {
    let partition = json!({
        "topic": name, "replicas": [3, 2, 1], "isr": [1, 2], "leader": 1, "addingReplicas": [3], "removingReplicas": [1],
    });
    [("Topic", json!({"name": name})), ("Partition", partition)]
}

/// Runs a script in bash, with tools that only print their arguments. Gives a line for each call, with `|` between
/// its words, and then the file that it was given.
fn calls_of(script: &str) -> Vec<String> {
    const TOOL: &str =
        r#"printf '%s' "${FUNCNAME[0]}"; printf '|%s' "${@:3}"; [[ $* == */dev/stdin* ]] && cat; printf '\0'"#;
    let tools =
        ["topics", "configs", "acls", "reassign-partitions"].map(|name| format!("kafka-{name}.sh() {{ {TOOL}; }}\n"));
    let mut bash = std::process::Command::new("bash");
    bash.args(["-c", &(tools.concat() + script), "script", "--bootstrap-server", "HOST:PORT"]);
    Output::of(&mut bash).exits(0).stdout.split_terminator('\0').map(str::to_owned).collect()
}

fn level(name: &str, level: i16) -> (&'static str, Value) {
    ("FeatureLevel", json!({"name": name, "featureLevel": level}))
}

fn broker(id: i32, rack: &str) -> (&'static str, Value) {
    ("RegisterBroker", json!({"brokerId": id, "endPoints": [], "fenced": false, "rack": rack}))
}

/// A topic with one partition, whose first in-sync replica leads.
fn topic(name: &str, replicas: &[i32], isr: &[i32]) -> [(&'static str, Value); 2] {
    let partition = json!({"topic": name, "replicas": replicas, "isr": isr, "leader": isr[0]});
    [("Topic", json!({"name": name})), ("Partition", partition)]
}

fn config(resource_type: &str, resource: &str, name: &str, value: &str) -> (&'static str, Value) {
    ("Config", json!({"resourceType": resource_type, "resourceName": resource, "name": name, "value": value}))
}

/// Writes the node's `server.properties`, and returns its path.
fn configure(node: &Made, lines: &str) -> String {
    let path = node.0.path().join("server.properties");
    std::fs::write(&path, format!("node.id=1\nprocess.roles=broker,controller\nlog.dirs={node}\n{lines}")).unwrap();
    path.display().to_string()
}

/// Some keys of every row.
fn picked(output: &Output, keys: &[&str]) -> Value {
    output.rows().iter().map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>()).collect()
}
