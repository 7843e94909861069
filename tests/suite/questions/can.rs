//! `can`, and the selectors of ACLs.

use serde_json::{Value, json};

use super::{configure, level, node_with};
use crate::support::log::Made;
use crate::support::{self, assert_matches_schema, kraftlog};

const STANDARD: &str = "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer";

fn node() -> Made {
    let acl = |line: &str| {
        let [permission, principal, host, operation, pattern, name] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let data = json!({"permissionType": permission, "principal": principal, "host": host, "operation": operation,
            "resourceType": "TOPIC", "patternType": pattern, "resourceName": name});
        ("AccessControlEntry", data)
    };
    let acls = [
        "ALLOW User:ann * READ PREFIXED ord",
        "DENY User:* * READ LITERAL orders-secret",
        "ALLOW User:bob 0:0:0:0:0:0:0:1 ALTER_CONFIGS LITERAL orders",
    ];
    node_with([level("metadata.version", 21)].into_iter().chain(acls.map(acl)))
}

fn ask(question: &str, source: impl std::fmt::Display) -> Value {
    let output = kraftlog(&format!("can {question} {source} -o json"));
    let answer = output.json();
    assert_matches_schema("can", &answer);
    assert_eq!(output.status, i32::from(answer["allowed"] == false), "{question}");
    answer
}

#[test]
fn the_answer_names_the_acls_that_decide() {
    let node = node();
    for (question, allowed, reason, deciding) in [
        ("User:ann read topic:orders", true, "allow-acl", json!("ord")),
        ("User:ann Describe topic:orders-secret", true, "allow-acl", json!("ord")),
        ("User:ann READ topic:orders-secret", false, "deny-acl", json!("orders-secret")),
        ("User:ann write topic:orders", false, "no-matching-acl", Value::Null),
        ("User:ann read group:orders", false, "no-acls", Value::Null),
        ("User:ann cluster-action cluster", false, "no-acls", Value::Null),
        ("User:bob DescribeConfigs topic:orders --host ::1", true, "allow-acl", json!("orders")),
    ] {
        let answer = ask(question, &node);
        let found = (&answer["allowed"], &answer["reason"], &answer["acls"][0]["resourceName"]);
        assert_eq!(found, (&json!(allowed), &json!(reason), &deciding), "{question}");
    }
    let in_shell = support::run(["shell", &node.to_string(), "-c", "can User:ann read topic:orders"]);
    in_shell.exits(0).prints("Yes, User:ann has READ on topic orders").prints("ord (prefixed)");
}

#[test]
fn it_says_what_it_could_not_see() {
    let node = node();
    kraftlog(&format!("can User:root read topic:new {node}")).exits(1).says("no server.properties was given");
    kraftlog(&format!("can User:bob alter-configs topic:orders {node}")).exits(1).says("from 0:0:0:0:0:0:0:1 the");

    let open =
        configure(&node, &format!("{STANDARD}\nsuper.users=User:x; User:root\nallow.everyone.if.no.acl.found=true"));
    assert_eq!(ask("User:root read topic:orders-secret", &open)["reason"], "super-user");
    assert_eq!(ask("User:eve read topic:orders", &open)["allowed"], false);
    let answer = ask("User:eve read topic:new", &open);
    assert_eq!((&answer["allowed"], &answer["doubts"]), (&json!(true), &json!([])));
    kraftlog(&format!("can User:eve read topic:new {}", configure(&node, ""))).says("ignores all ACLs");
}

#[test]
fn a_mistyped_question_gets_the_nearest_name() {
    for (question, hint) in [
        ("ann read topic:t", "User:ann"),
        ("User:ann raed topic:t", "did you mean read?"),
        ("User:ann read topik:t", "did you mean topic?"),
        ("User:ann read topic", "give a name too"),
        ("User:ann read topic:t --host example.com", "give an IP address"),
    ] {
        kraftlog(&format!("can {question} fixtures/incident/node-1")).exits(2).says(hint);
    }
}

#[test]
fn acls_are_selected_by_principal_and_by_a_topic_that_does_not_exist() {
    let node = node();
    for command in ["show", "history"] {
        let names = |selector: &str| {
            let mut names =
                kraftlog(&format!("{command} acls {node} {selector} -o jsonl")).exits(0).column("resourceName");
            names.sort_by_key(Value::to_string);
            names
        };
        assert_eq!(names("--principal User:ann"), ["ord", "orders-secret"]);
        assert_eq!(names("--topic orders"), ["ord", "orders"]);
        assert_eq!(names("--topic orders --principal User:bob"), ["orders"]);
        kraftlog(&format!("{command} topics {node} --principal User:ann")).exits(2).says("acls only");
    }
}

#[test]
fn create_on_the_cluster_is_pointed_out_for_a_topic() {
    let node = node_with([
        level("metadata.version", 21),
        super::acl("ALLOW", "User:ann", "CREATE", "CLUSTER", "kafka-cluster"),
    ]);
    kraftlog(&format!("can User:ann create topic:new {node}")).exits(1).says("lets it create any topic");
    assert!(!kraftlog(&format!("can User:bob create topic:new {node}")).exits(1).stderr.contains("any topic"));
}
