//! `what-if`, `can`, and the lists of `show` that are worked out from a state.

mod can;
mod views;
mod what_if;

use serde_json::{Value, json};

use crate::support::log::Made;
use crate::support::{Output, kraftlog};

/// A node whose log holds these records, each as its type and its data.
fn node_with(records: impl IntoIterator<Item = (&'static str, Value)>) -> Made {
    let (node, input) = (Made::empty(), tempfile::NamedTempFile::new().unwrap());
    let rows = records.into_iter().map(|(kind, data)| format!("{}\n", json!({"type": kind, "data": data})));
    std::fs::write(&input, rows.collect::<String>()).unwrap();
    kraftlog(&format!("produce {node} --input {} --apply --unchecked --risk-fork", input.path().display())).exits(0);
    node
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
