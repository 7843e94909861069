//! `export --as strimzi`. The script `tests/strimzi_schema.py` holds it against Strimzi's own schemas.

use super::{acl, config, level, node_with, quota, topic, user};
use crate::support::kraftlog;

#[test]
fn a_topic_gets_a_name_that_kubernetes_takes_and_all_its_configs() {
    let topics = ["orders.v1", "A_B", "a_b", "_", "__consumer_offsets"].map(|name| topic(name, &[1, 2], &[1]));
    let retention = config("TOPIC", "orders.v1", "retention.ms", "-1");
    let node =
        node_with([level("metadata.version", 21)].into_iter().chain(topics.into_iter().flatten()).chain([retention]));
    let output = kraftlog(&format!("export {node} --as strimzi --kind topics --strimzi-cluster main")).exits(0).prints(
        r#"kind: KafkaTopic
metadata:
  name: "orders.v1"
  labels:
    strimzi.io/cluster: "main"
spec:
  topicName: "orders.v1"
  partitions: 1
  replicas: 2
  config:
    "retention.ms": "-1"
"#,
    );
    let names: std::collections::BTreeSet<_> =
        output.stdout.lines().filter_map(|it| it.strip_prefix("  name: ")).collect();
    let legal = regex_lite::Regex::new(r#"^"[a-z0-9]([-.a-z0-9]*[a-z0-9])?"$"#).unwrap();
    assert!(names.len() == 4 && names.iter().all(|name| legal.is_match(name)), "{names:?}");
}

#[test]
fn a_user_keeps_its_login_and_what_has_no_place_is_named() {
    let node = node_with([
        level("metadata.version", 21),
        user("alice", "SCRAM-SHA-512"),
        acl("ALLOW", "User:alice", "DESCRIBE_CONFIGS", "TOPIC", "*"),
        acl("ALLOW", "User:alice", "READ", "TOPIC", "*"),
        quota(&[("user", Some("alice"))], "producer_byte_rate", 1024.0),
        acl("DENY", "User:CN=bob", "ALTER", "CLUSTER", "kafka-cluster"),
        acl("DENY", "User:*", "READ", "TOPIC", "private"),
        acl("ALLOW", "User:CN=alice", "READ", "GROUP", "g"),
        quota(&[("user", None)], "producer_byte_rate", 1.0),
    ]);
    let output = kraftlog(&format!("export {node} --as strimzi")).exits(0);
    let specs: Vec<&str> = output.stdout.split("---\n").skip(1).map(|it| it.split_once("spec:\n").unwrap().1).collect();
    let alice = r#"  authentication:
    type: scram-sha-512
    password:
      valueFrom:
        secretKeyRef:
          name: "alice-password"
          key: password
  authorization:
    type: simple
    acls:
      - type: allow
        resource:
          type: topic
          name: "*"
          patternType: literal
        host: "*"
        operations: [Read, DescribeConfigs]
  quotas:
    producerByteRate: 1024
"#;
    let bob = r#"  authentication:
    type: tls-external
  authorization:
    type: simple
    acls:
      - type: deny
        resource:
          type: cluster
        host: "*"
        operations: [Alter]
"#;
    assert_eq!(specs, [alice, bob]);
    output.says("DENY User:* READ").says("User:CN=alice").says("user=(default)").says("alice-password");
}
