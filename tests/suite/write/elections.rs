//! What `produce` fills in, refuses and points out when rows touch partitions that hold messages.

use serde_json::{Value, json};

use crate::write::{Site, rows};

/// With ELR on, a minimum of 2, and the partition `t-0` on brokers 1, 2 and 3.
fn cluster(partition: &str) -> Site {
    let site = Site::fresh("--release-version 4.3");
    let partition = format!(r#""topic":"t","replicas":[1,2,3],{partition}"#);
    let minimum = r#""topic":"t","name":"min.insync.replicas","value":2"#;
    let input = rows(&[("Topic", r#""name":"t""#), ("Config", minimum), ("Partition", &partition)]);
    assert_eq!(site.produce("node-1 --apply -o json", &input).exits(0).json()["losses"], json!([]));
    site
}

const OFFLINE: &str = r#""isr":[],"leader":-1,"eligibleLeaderReplicas":[1,2],"lastKnownElr":[2]"#;
const ONLINE: &str = r#""isr":[1,2],"leader":1"#;

fn change(fields: &str) -> String {
    rows(&[("PartitionChange", &format!(r#""topic":"t","partitionId":0,{fields}"#))])
}

fn told(site: &Site, input: &str, key: &str) -> String {
    site.produce("node-1 -o json", input).exits(0).json()[key].to_string()
}

/// The ISR, ELR, last known ELR and recovery state.
fn lists(site: &Site) -> Value {
    let data = &site.state("node-1").into_iter().find(|row| row["type"] == "PARTITION_RECORD").unwrap()["data"];
    let list = |key: &str| if data[key].is_null() { json!([]) } else { data[key].clone() };
    let recovery = data["leaderRecoveryState"].as_i64().unwrap_or(0);
    json!([data["isr"], list("eligibleLeaderReplicas"), list("lastKnownElr"), recovery])
}

#[test]
fn an_election_is_written_as_kafka_writes_it() {
    for (before, fields, wanted) in [
        (OFFLINE, r#""leader":1"#, json!([[1], [2], [], 0])),
        (OFFLINE, r#""leader":1,"isr":[1,2]"#, json!([[1, 2], [], [], 0])),
        (OFFLINE, r#""leader":3,"isr":[3]"#, json!([[3], [], [], 1])),
        (OFFLINE, r#""leader":1,"eligibleLeaderReplicas":[]"#, json!([[1], [], [], 0])),
        (ONLINE, r#""leader":3,"isr":[3]"#, json!([[3], [], [], 1])),
        (ONLINE, r#""leader":-1,"isr":[]"#, json!([[], [1, 2], [1], 0])),
        (ONLINE, r#""leader":2"#, json!([[1, 2], [], [], 0])),
    ] {
        let site = cluster(before);
        site.produce("node-1 --apply", &change(fields)).exits(0);
        assert_eq!(lists(&site), wanted, "{fields}");
    }
}

#[test]
fn a_row_that_destroys_messages_is_named_under_losses() {
    let site = cluster(ONLINE);
    let replaced = rows(&[("Partition", r#""topic":"t","partitionId":0,"replicas":[3,1]"#)]);
    let in_two_steps = change(r#""isr":[1,2,3]"#) + &change(r#""leader":3"#);
    for (input, loss) in [
        (change(r#""replicas":[4],"isr":[4],"leader":4"#), "t-0 (held by 1,2, moved to 4)"),
        (change(r#""replicas":[3],"isr":[3],"leader":3"#), "t-0 (held by 1,2, moved to 3)"),
        (change(r#""isr":[1,2,3]"#), "t-0 (adds 3; in sync: 1,2)"),
        (in_two_steps, "t-0 (led by 3; in sync: 1,2)"),
        (replaced, "t-0 (led by 3; in sync: 1,2)"),
        (rows(&[("RemoveTopic", r#""topic":"t""#)]), "deleted: t"),
    ] {
        let losses = told(&site, &input, "losses");
        assert!(losses.contains(loss), "{losses}");
    }
    for harmless in [r#""leader":2"#, r#""isr":[1]"#, r#""replicas":[2,4],"isr":[2],"leader":2"#] {
        assert_eq!(told(&site, &change(harmless), "losses"), "[]");
    }
    assert_eq!(told(&cluster(OFFLINE), &change(r#""leader":1"#), "losses"), "[]");
}

#[test]
fn with_elr_on_the_minimum_changes_only_as_kafka_allows() {
    let site = cluster(OFFLINE);
    let minimum = |broker: &str, value: &str| {
        let data = format!(
            r#""resourceType":"BROKER","resourceName":"{broker}","name":"min.insync.replicas","value":{value}"#
        );
        rows(&[("Config", &data)])
    };
    for refused in [minimum("1", "2"), minimum("", "null")] {
        site.produce("node-1", &refused).exits(2).says("eligible leader replicas");
        site.produce("node-1 --unchecked", &refused).exits(0);
    }
    site.produce("node-1", &change(r#""leader":1,"eligibleLeaderReplicas":[1]"#)).exits(2).says("overlaps the ISR");
    site.produce("node-1 --apply", &minimum("", "3")).exits(0).prints("clear the eligible leader replicas");
    assert_eq!(lists(&site), json!([[], [], [], 0]));

    let without_elr = Site::fresh("--release-version 3.9");
    without_elr.produce("node-1", &(minimum("1", "2") + &minimum("", "null"))).exits(0);
}

#[test]
fn a_misspelt_key_and_a_row_without_effect_get_a_warning() {
    let site = cluster(ONLINE);
    let config =
        |name: &str, value: &str| rows(&[("Config", &format!(r#""topic":"t","name":"{name}","value":{value}"#))]);
    for (input, warning) in [
        (config("retention.sm", "5"), "unknown config key retention.sm"),
        (config("retension.ms", "5"), "did you mean retention.ms?"),
        (config("retention.ms", "null"), "line 1 changes nothing"),
        (config("min.insync.replicas", "2"), "line 1 changes nothing"),
        (change(r#""isr":[1,2]"#), "line 1 changes nothing"),
    ] {
        let warnings = told(&site, &input, "warnings");
        assert!(warnings.contains(warning), "{warnings}");
    }
    assert_eq!(told(&site, &(config("retention.ms", "5") + &change(r#""leader":1"#)), "warnings"), "[]");
    site.produce("node-1", &config("segment.ms", "0")).exits(2).says("segment.ms must be at least 1");
}

#[test]
fn plans_name_topics_and_acls() {
    const ACL: &str = "ALLOW User:alice READ on topic t from any host";
    let (site, id) = (cluster(ONLINE), r#""id":"x7Xn2dVLQ4mO0pJb8kFz1A""#);
    let acl = format!(r#""resourceType":"TOPIC","resourceName":"t","principal":"User:alice","operation":"READ",{id}"#);
    site.produce("node-1 --apply", &rows(&[("AccessControlEntry", &acl)])).exits(0);
    let (cut, removals) =
        (site.last_offset("node-1") + 1, rows(&[("RemoveAccessControlEntry", id), ("RemoveTopic", r#""topic":"t""#)]));
    assert!(told(&site, &removals, "changes").contains(&format!("acl deleted: {ACL}")));
    site.produce("node-1 --apply", &removals).exits(0);
    let losses = site.run(&format!("recover log node-1 --cut-at {cut} -o json")).exits(0).json()["losses"].to_string();
    assert!(losses.contains("deleted topic (t)") && losses.contains(&format!("removal of {ACL}")), "{losses}");
}
