//! `diff --as`, above all from a later state to an earlier one.

use serde_json::{Value, json};

use super::{
    Record, acl, append, broker, calls_of, config, level, moving_topic, node_with, picked, produce, quota, topic, user,
};
use crate::support::log::Made;
use crate::support::{Output, kraftlog};

/// A cluster, and the last offset of its state before a mistake.
struct Case {
    node: Made,
    before: i64,
}

impl Case {
    fn of(before: impl IntoIterator<Item = Record>, mistake: impl IntoIterator<Item = Record>) -> Self {
        let start = [level("metadata.version", 21), broker(1, "a"), broker(2, "b"), broker(3, "c")];
        let node = node_with(start.into_iter().chain(before));
        let before = last_offset(&node);
        append(&node, mistake);
        Self { node, before }
    }

    fn undo(&self, form: &str) -> Output {
        kraftlog(&format!("diff {} --from end --to {} --as {form}", self.node, self.before)).exits(0)
    }

    /// Applies the rows, and gives the partitions as they then are.
    fn apply(&self, rows: &Output) -> Value {
        let plan = produce(&self.node, &rows.stdout, "").exits(0).stdout;
        assert!(!plan.contains("Loses"), "{plan}");
        let partitions = kraftlog(&format!("show partitions {} -o jsonl", self.node));
        picked(&partitions, &["replicas", "isr", "leader", "addingReplicas", "removingReplicas"])
    }
}

fn last_offset(node: &Made) -> i64 {
    kraftlog(&format!("dump {node} --all -o jsonl")).column("offset").last().unwrap().as_i64().unwrap()
}

fn change(data: Value) -> Record {
    let mut row = json!({"topic": "t", "partitionId": 0});
    row.as_object_mut().unwrap().extend(data.as_object().unwrap().clone());
    ("PartitionChange", row)
}

fn remove(topic: &str) -> Record {
    ("RemoveTopic", json!({"topic": topic}))
}

#[test]
fn a_newer_topic_stays_and_keeps_its_retention() {
    let case = Case::of([], topic("a.b", &[1], &[1]).into_iter().chain([config("TOPIC", "a.b", "retention.ms", "-1")]));
    let script = case.undo("commands").says("commented out: a.b");
    assert_eq!(calls_of(&script.stdout), [""; 0]);
    // The tool takes a pattern, which must not match a-b.
    assert_eq!(calls_of(&script.stdout.replace("# kafka-", "kafka-")), [r"kafka-topics.sh|--delete|--topic|a\.b"]);
    let rows = case.undo("rows").says("commented out: a.b");
    assert!(rows.stdout.lines().all(|line| line.starts_with('#')));
    produce(&case.node, &rows.stdout.replace("# {", "{"), "").exits(0).prints("topics that are deleted: a.b");
}

#[test]
fn a_topic_that_was_created_again_is_not_replaced() {
    let before = topic("t", &[1], &[1]).into_iter().chain([config("TOPIC", "t", "segment.ms", "5000")]);
    let case = Case::of(before, [remove("t")].into_iter().chain(topic("t", &[1], &[1])));
    assert_eq!(
        calls_of(&case.undo("commands").says("deleted and created again").stdout),
        ["kafka-configs.sh|--alter|--entity-type|topics|--entity-name|t|--add-config|segment.ms=5000"]
    );
    assert!(!case.undo("rows").says("deleted and created again").stdout.contains(r#"Topic""#));
}

#[test]
fn the_retention_of_a_deleted_topic_does_not_empty_its_successor() {
    let limits = [config("TOPIC", "t", "retention.ms", "1000"), config("TOPIC", "t", "retention.bytes", "-1")];
    let case = Case::of(
        topic("t", &[1], &[1]).into_iter().chain(limits),
        [remove("t")].into_iter().chain(topic("t", &[1], &[1])),
    );
    for form in ["commands", "rows"] {
        let text = case.undo(form).says("commented out: topic t: retention.ms").stdout;
        let is_comment = |part: &str| text.lines().rfind(|line| line.contains(part)).unwrap().starts_with('#');
        assert!(is_comment("retention.ms") && !is_comment("retention.bytes"), "{text}");
    }
}

#[test]
fn a_deleted_topic_comes_back_with_a_word_on_its_messages() {
    let case = Case::of(topic("t", &[1, 2], &[2]), [remove("t")]);
    case.undo("commands").says("kraftlog recover topic");
    assert_eq!(case.apply(&case.undo("rows").says("kraftlog recover topic")), json!([[[1, 2], [2], 2, [], []]]));
}

#[test]
fn no_topic_is_left_for_a_moment_with_a_default_that_was_not_meant_for_it() {
    let retention = |topic, value: Value| ("Config", json!({"topic": topic, "name": "retention.ms", "value": value}));
    let before = [config("BROKER", "", "log.retention.ms", "1000"), retention("z", json!("-1"))];
    let mistake =
        [config("BROKER", "", "log.retention.ms", "-1"), retention("z", Value::Null), retention("a", json!("9"))];
    let case = Case::of([topic("a", &[1], &[1]), topic("z", &[1], &[1])].into_iter().flatten().chain(before), mistake);
    let calls = calls_of(&case.undo("commands").says("all brokers: log.retention.ms (-1 → 1000)").stdout);
    let ends = ["z|--add-config|retention.ms=-1", "log.retention.ms=1000", "a|--delete-config|retention.ms"];
    assert!(calls.len() == 3 && calls.iter().zip(ends).all(|(call, end)| call.ends_with(end)), "{calls:?}");
}

#[test]
fn rows_never_drop_the_only_replicas_that_have_the_messages() {
    let case = Case::of(topic("t", &[1, 2], &[1, 2]), [change(json!({"replicas": [3], "isr": [3], "leader": 3}))]);
    assert_eq!(case.apply(&case.undo("rows")), json!([[[1, 2, 3], [3], 3, [1, 2], [3]]]));

    let raised = |isr| change(json!({"replicas": [3, 1, 2], "isr": isr, "leader": 3}));
    let case = Case::of(topic("t", &[1, 2], &[1, 2]), [raised(json!([3]))]);
    assert_eq!(case.apply(&case.undo("rows")), json!([[[1, 2, 3], [3], 3, [], [3]]]));
    let case = Case::of(topic("t", &[1, 2], &[1, 2]), [raised(json!([3, 2, 1]))]);
    assert_eq!(case.apply(&case.undo("rows")), json!([[[1, 2], [2, 1], 1, [], []]]));
}

#[test]
fn a_move_that_is_under_way_is_cancelled_first() {
    let under_way = change(json!({"replicas": [3, 2, 1], "addingReplicas": [3], "removingReplicas": [1]}));
    let case = Case::of(topic("t", &[1, 2], &[1, 2]), [under_way]);
    let calls = calls_of(&case.undo("commands").stdout);
    assert!(calls[0].contains("--cancel") && calls[1].contains(r#""replicas":[1,2]"#), "{calls:?}");
    assert_eq!(case.undo("reassignment").says("--cancel first").json()["partitions"][0]["replicas"], json!([1, 2]));
    assert_eq!(case.apply(&case.undo("rows")), json!([[[1, 2], [1, 2], 1, [], []]]));

    let ended = json!({"replicas": [3, 2], "isr": [2, 3], "leader": 3, "addingReplicas": [], "removingReplicas": []});
    Case::of(moving_topic("t"), [change(ended)]).undo("commands").says("nothing to apply");
}

#[test]
fn one_mistake_is_undone_in_the_cluster_as_it_is_now() {
    let raised = change(json!({"replicas": [1, 2], "isr": [1, 2]}));
    let case = Case::of(topic("t", &[1], &[1]), [raised, config("TOPIC", "t", "segment.ms", "5000")]);
    let after = last_offset(&case.node);
    append(&case.node, [change(json!({"isr": [2], "leader": 2})), config("TOPIC", "t", "flush.ms", "7")]);
    let rows = kraftlog(&format!("diff {} --from {after} --to {} --as rows", case.node, case.before)).exits(0);
    // Broker 1 was in sync after the mistake, but is not now.
    assert_eq!(case.apply(&rows), json!([[[1, 2], [2], 2, [], [2]]]));
    assert_eq!(kraftlog(&format!("show configs {} -o jsonl", case.node)).column("name"), ["flush.ms"]);
}

#[test]
fn a_deny_is_added_first_and_removed_last() {
    let with_id = |(kind, mut data): Record, id: &str| {
        data["id"] = json!(id);
        (kind, data)
    };
    let ids = ["x7Xn2dVLQ4mO0pJb8kFz1A", "y7Xn2dVLQ4mO0pJb8kFz1A"];
    let pair = |principal| ["ALLOW", "DENY"].map(|permission| acl(permission, principal, "READ", "TOPIC", "t"));
    let before = pair("User:old").into_iter().zip(ids).map(|(record, id)| with_id(record, id));
    let removals = ids.map(|id| ("RemoveAccessControlEntry", json!({"id": id})));
    let calls = calls_of(&Case::of(before, removals.into_iter().chain(pair("User:new"))).undo("commands").stdout);
    let order = ["add|--deny", "add|--allow", "force|--allow", "force|--deny"];
    assert!(calls.len() == 4 && calls.iter().zip(order).all(|(call, part)| call.contains(part)), "{calls:?}");
}

#[test]
fn what_kafka_cannot_undo_is_named() {
    let mistake = [("Partition", json!({"topic": "t", "replicas": [2]})), level("metadata.version", 22)];
    let case = Case::of(topic("t", &[1], &[1]), mistake);
    for form in ["commands", "rows"] {
        case.undo(form).says("t (2 → 1)").says("metadata.version").says("nothing to apply");
    }
    let forwards =
        kraftlog(&format!("diff {} --from {} --as commands", case.node, case.before)).says("swap --from and --to");
    assert_eq!(
        calls_of(&forwards.stdout),
        ["kafka-topics.sh|--alter|--topic|t|--partitions|2|--replica-assignment|1,2"]
    );
}

/// Some records that set or remove what `topics` and the users `u0` to `u3` have.
fn random_changes(rng: &mut fastrand::Rng, topics: &[&str]) -> Vec<Record> {
    let one = |rng: &mut fastrand::Rng| {
        let (name, topic) = (format!("u{}", rng.u8(..4)), topics[rng.usize(..topics.len())]);
        let value = rng.bool().then(|| rng.u32(100_000..200_000).to_string());
        match rng.u8(..6) {
            0 => ("Config", json!({"topic": topic, "name": "retention.ms", "value": value})),
            1 => {
                ("Config", json!({"resourceType": "BROKER", "resourceName": "", "name": "log.roll.ms", "value": value}))
            }
            2 => quota(&[("client-id", None), ("user", Some(&name))], "request_percentage", rng.f64() + 1.0),
            3 => acl("ALLOW", &format!("User:{}", rng.u64(..)), "READ", "TOPIC", topic),
            4 => user(&name, "SCRAM-SHA-512"),
            _ => (
                "PartitionChange",
                json!({"topic": topic, "partitionId": 0, "replicas": if rng.bool() { [1, 2] } else { [2, 1] }}),
            ),
        }
    };
    (0..12).map(|_| one(rng)).collect()
}

#[test]
fn rows_undo_random_changes() {
    for seed in 0..8 {
        let (mut rng, names) = (fastrand::Rng::with_seed(seed), ["a", "b", "c"]);
        let topics = names.into_iter().flat_map(|name| topic(name, &[1, 2], &[1, 2]));
        let case = Case::of(topics.chain(random_changes(&mut rng, &names)), [remove("c")]);
        let acls = kraftlog(&format!("show acls {} -o jsonl", case.node)).column("id");
        let removals = acls.into_iter().step_by(2).map(|id| ("RemoveAccessControlEntry", json!({"id": id})));
        append(&case.node, removals.chain(random_changes(&mut rng, &names[..2])));
        case.apply(&case.undo("rows --show-secrets"));
        let left = kraftlog(&format!("diff {} --from {} -o jsonl", case.node, case.before)).rows();
        let is_epoch = |row: &Value| row["fields"] == json!(["partitionEpoch"]);
        assert!(left.iter().all(is_epoch), "seed {seed}: {left:?}");
    }
}
