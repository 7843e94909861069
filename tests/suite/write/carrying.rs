//! `recover log` moves no partition backwards, and `--drop` removes one record only.

use std::fs;

use serde_json::{Value, json};

use crate::support::log::{NOON, batch_of_bytes, no_op};
use crate::support::{assert_matches_schema, copy, edit};
use crate::write::{LOG, Site, position_of, rows};

const GO: &str = "--apply --accept-loss";
const POISON: (&str, &str) = ("BrokerRegistrationChange", r#""brokerId":1,"brokerEpoch":999,"fenced":true"#);
const SHRINK: (&str, &str) = ("PartitionChange", r#""topic":"t","partitionId":0,"isr":[1],"leader":1"#);
const IDS: (&str, &str) = ("ProducerIds", r#""nextProducerId":5000"#);
const NEW_TOPIC: [(&str, &str); 3] = [
    ("Topic", r#""name":"later""#),
    ("Config", r#""topic":"later","name":"cleanup.policy","value":"compact""#),
    ("Partition", r#""topic":"later","replicas":[1]"#),
];

/// A sole voter with brokers 1 and 2, and the partition `t-0`, which 2 leads.
fn cluster() -> Site {
    let site = Site::fresh("--release-version 4.3");
    let brokers = [1, 2].map(|id| format!(r#""brokerId":{id},"fenced":false"#));
    append(&site, &[("RegisterBroker", &brokers[0]), ("RegisterBroker", &brokers[1])]);
    append(&site, &[("Topic", r#""name":"t""#), ("Partition", r#""topic":"t","replicas":[2,1]"#)]);
    site
}

/// Writes one batch, and returns its first offset.
fn append(site: &Site, records: &[(&str, &str)]) -> i64 {
    let plan = site.produce("node-1 --unchecked --apply -o json", &rows(records)).exits(0).json();
    plan["firstOffset"].as_i64().unwrap()
}

fn recover(site: &Site, arguments: &str) -> Value {
    let plan = site.run(&format!("recover log {arguments} {GO} -o json")).exits(0).json();
    assert_matches_schema("recover", &plan);
    site.run(&format!("recover log {arguments} {GO}")).exits(0).says("nothing to do");
    plan
}

fn data(site: &Site, source: &str, record_type: &str) -> Vec<Value> {
    let of_type = site.state(source).into_iter().filter(|row| row["type"] == record_type);
    of_type.map(|row| row["data"].clone()).collect()
}

fn partitions(site: &Site, source: &str) -> Vec<Value> {
    data(site, source, "PARTITION_RECORD")
}

fn setting(site: &Site, name: &str) -> Value {
    let configs = data(site, "node-1", "CONFIG_RECORD");
    configs.iter().find(|config| config["name"] == name).map_or(Value::Null, |config| config["value"].clone())
}

#[test]
fn a_cut_keeps_what_the_messages_depend_on_and_nothing_else() {
    let site = cluster();
    let cut = append(&site, &[SHRINK, IDS, ("BrokerRegistrationChange", r#""brokerId":2,"fenced":true"#)]);
    append(&site, &NEW_TOPIC);
    let wanted = site.state("node-1");
    append(&site, &[POISON, ("Config", r#""topic":"t","name":"max.message.bytes","value":9"#)]);
    let files = site.files("node-1");

    let plan = recover(&site, &format!("node-1 --cut-at {cut}"));
    assert_eq!(site.state("node-1"), wanted);
    let sealed = format!("{:020}-{:010}.checkpoint", site.last_offset("node-1") + 1, plan["epoch"].as_i64().unwrap());
    assert_eq!(site.state(&format!("node-1/{LOG}/{sealed}")), wanted);
    assert_eq!((&plan["firstOffset"], &plan["atRisk"]), (&json!(cut), &json!([])));
    assert!(plan["changes"].to_string().contains("t-0") && plan["changes"].to_string().contains("later"), "{plan}");
    site.run("recover undo node-1 --apply").exits(0);
    assert_eq!(site.files("node-1"), files);

    recover(&site, &format!("node-1 --cut-at {cut} --bare"));
    assert_eq!(site.last_offset("node-1"), cut - 1);
}

#[test]
fn wherever_a_real_log_is_cut_no_partition_goes_back() {
    const VOTERS: &str = "node-1 node-2 node-3";
    for cut in [120, 276, 345, 460, 528] {
        let site = Site::with("incident", &["node-1", "node-2", "node-3"]);
        let (latest, ids) = (partitions(&site, "."), site.next_producer_id("."));
        recover(&site, &format!("{VOTERS} --cut-at {cut}"));
        let kept = partitions(&site, "node-1");
        assert!(latest.iter().all(|partition| kept.contains(partition)), "cut at {cut}");
        assert_eq!(site.next_producer_id("node-1"), ids);
        site.run(&format!("compare {VOTERS}")).exits(0);
        assert!(["node-2", "node-3"].iter().all(|node| site.last_offset(node) == site.last_offset("node-1")));
    }
}

#[test]
fn a_record_that_stops_kafka_is_not_carried_forward() {
    for poison in [
        ("PartitionChange", r#""topic":"t","partitionId":0,"isr":[2,2],"leader":2"#),
        ("PartitionChange", r#""topic":"t","partitionId":0,"isr":[9],"leader":9"#),
        ("Partition", r#""topic":"t","partitionId":-1,"replicas":[1]"#),
        ("Config", r#""topic":"t","name":"retention.ms","value":"1d""#),
        ("ProducerIds", r#""nextProducerId":10"#),
    ] {
        for flag in ["--cut-at", "--drop"] {
            let site = cluster();
            append(&site, &[SHRINK, IDS]);
            let offset = append(&site, &[poison]);
            recover(&site, &format!("node-1 {flag} {offset}"));
            let [partition] = &partitions(&site, "node-1")[..] else { panic!("{poison:?}") };
            assert_eq!((&partition["isr"], &partition["leader"]), (&json!([1]), &json!(1)), "{poison:?}");
            // Brokers may have seen the epoch that the bad record gave.
            assert_eq!(partition["leaderEpoch"], if poison.0 == "PartitionChange" { 2 } else { 1 });
            assert_eq!((setting(&site, "retention.ms"), site.next_producer_id("node-1")), (Value::Null, 5000));
        }
    }
}

#[test]
fn of_two_retentions_the_one_that_keeps_more_stays() {
    const MONTH: &str = "2592000000";
    for (old, new, wanted) in [
        ("1000", MONTH, MONTH),
        (MONTH, "1000", MONTH),
        ("1000", "-1", "-1"),
        ("null", MONTH, MONTH),
        ("null", "1000", "-1"),
        ("1000", "null", "-1"),
    ] {
        let site = cluster();
        let set = |value: &str| {
            append(&site, &[("Config", &format!(r#""topic":"t","name":"retention.ms","value":{value}"#))])
        };
        set(old);
        let plan = recover(&site, &format!("node-1 --cut-at {}", set(new)));
        assert_eq!(setting(&site, "retention.ms"), wanted, "{old} then {new}");
        assert_eq!(plan["heldTopics"] == json!(["t"]), ![old, new].contains(&wanted));
    }
}

#[test]
fn a_topic_that_was_deleted_comes_back_unless_a_new_one_has_its_name() {
    let remove = ("RemoveTopic", r#""topic":"t""#);
    let site = cluster();
    let cut = append(&site, &[SHRINK]);
    let last = site.state("node-1");
    append(&site, &[remove]);
    assert!(recover(&site, &format!("node-1 --cut-at {cut}"))["nextSteps"].to_string().contains("recover folders"));
    assert_eq!(site.state("node-1"), last);

    let cut = append(&site, &[remove, ("Topic", r#""name":"t""#), ("Partition", r#""topic":"t","replicas":[2]"#)]);
    let last = site.state("node-1");
    recover(&site, &format!("node-1 --cut-at {cut}"));
    assert_eq!(site.state("node-1"), last);
}

#[test]
fn unreadable_records_leave_wide_margins_and_those_after_them_still_count() {
    let site = cluster();
    let damaged = append(&site, &[IDS]);
    append(&site, &[SHRINK]);
    edit(&site.segment("node-1", damaged), |bytes| *bytes.last_mut().unwrap() ^= 1);
    let plan = recover(&site, "node-1");
    let partition = &partitions(&site, "node-1")[0];
    assert_eq!(partition["isr"], json!([1]));
    assert!(partition["leaderEpoch"].as_i64() > Some(100_000) && site.next_producer_id("node-1") > 1_000_000_000);
    assert_eq!(plan["atRisk"][0]["reason"], "no-disks");
}

#[test]
fn a_voter_that_is_whole_spares_the_others_their_loss() {
    let site = Site::with("incident", &["node-1", "node-2", "node-3"]);
    let state = site.state(".");
    edit(&site.segment("node-1", 449), |bytes| {
        let at = position_of(bytes, 528) + 65;
        bytes[at] ^= 1;
    });
    let plan = site.run("recover log node-1 node-2 node-3 --apply -o json").exits(0).json();
    assert_eq!((site.state("node-1"), &plan["firstOffset"]), (state, &Value::Null));
}

#[test]
fn with_voters_missing_nothing_is_appended_unless_the_fork_is_risked() {
    let site = Site::with("incident", &["node-2"]);
    let latest = partitions(&site, "node-2");
    let plan = site.run("recover log node-2 --cut-at 460 -o json").exits(0).json();
    assert!(plan["firstOffset"].is_null() && plan["warnings"].to_string().contains("nothing is carried forward"));
    site.run("recover log node-2 --drop 460").exits(2).says("voters 1, 3 are missing");
    recover(&site, "node-2 --cut-at 460 --risk-fork");
    for (before, after) in latest.iter().zip(partitions(&site, "node-2")) {
        assert!(before["isr"] == after["isr"] && before["leaderEpoch"].as_i64() < after["leaderEpoch"].as_i64());
    }
}

#[test]
fn a_drop_changes_one_record_and_moves_what_follows_to_new_epochs() {
    let site = cluster();
    let poison = append(&site, &[SHRINK, POISON, IDS]) + 1;
    append(&site, &NEW_TOPIC);
    let before = site.rows("dump node-1");
    site.run("recover log node-1").exits(2).says(&format!("--drop {poison}"));
    site.run(&format!("recover log node-1 --drop {poison} --apply")).exits(2).says("--accept-loss");
    recover(&site, &format!("node-1 --drop {poison}"));

    let (after, highest) = (site.rows("dump node-1"), before.last().unwrap()["epoch"].as_i64());
    assert_eq!(after.len(), before.len());
    for (old, new) in before.iter().zip(&after) {
        let offset = old["offset"].as_i64().unwrap();
        assert_eq!(new["epoch"].as_i64() > highest, offset >= poison - 1, "{new}");
        let content =
            |row: &Value| json!([row["offset"], row["baseOffset"], row["timestamp"], row["type"], row["data"]]);
        assert!(if offset == poison { new["type"] == "NO_OP_RECORD" } else { content(old) == content(new) }, "{new}");
    }
}

#[test]
fn a_drop_is_refused_where_later_records_need_the_record() {
    let site = cluster();
    let topic = append(&site, &NEW_TOPIC);
    site.run(&format!("recover log node-1 --drop {topic}")).exits(2).says(&format!("--drop {topic},{}", topic + 2));
    site.run("recover log node-1 --drop 9999").exits(2).says("no record at offset 9999");
    let begin = append(&site, &[("BeginTransaction", ""), IDS, ("EndTransaction", "")]);
    site.run(&format!("recover log node-1 --drop {}", begin + 2)).exits(2).says("would never end");
    recover(&site, &format!("node-1 --drop {begin} --drop {}", begin + 2));
    assert_eq!(site.next_producer_id("node-1"), 5000);
}

#[test]
fn a_record_that_cannot_be_decoded_or_split_can_be_dropped() {
    let with_timestamp = [&[20, 0, 2, 0, 1, 8], &*no_op(), &[0]].concat();
    for record in [with_timestamp, vec![20, 0, 0, 0, 1, 8, 1, 2, 0, 0xff, 0], vec![99]] {
        let site = Site::sole_voter();
        let state = site.state("node-1");
        edit(&site.segment("node-1", 0), |bytes| bytes.extend(batch_of_bytes(277, 1, NOON, 0, 1, &record)));
        site.run("check node-1").exits(1);
        recover(&site, "node-1 --drop 277");
        site.run("check node-1").exits(0);
        assert_eq!((site.state("node-1"), site.last_offset("node-1")), (state, 277));
    }
}

#[test]
fn a_drop_levels_the_voters_and_a_broker_that_is_given() {
    const NODES: &str = "node-1 node-2 node-3 node-11";
    let site = Site::with("diverged", &["node-1", "node-2", "node-3", "node-11"]);
    copy(&site.path("node-2").join(LOG), &site.path("old/node-2").join(LOG));
    fs::copy(site.path("node-2/meta.properties"), site.path("old/node-2/meta.properties")).unwrap();
    let state = site.state("node-2");
    let election = site.rows("dump node-2 --type LeaderChange").last().unwrap()["offset"].clone();
    recover(&site, &format!("{NODES} --drop {election}"));
    assert!(site.log("node-1") == site.log("node-2") && site.log("node-2") == site.log("node-3"));
    assert!(site.state("node-1") == state && site.log("node-11") == site.log("node-1"));
    // A copy that still has the record differs by its epoch, as Raft expects.
    let comparison = site.run("compare node-2 old -o json").json();
    assert!(comparison["divergesAt"] == election && !comparison.to_string().contains("forked"), "{comparison}");
}

#[test]
fn the_brokers_own_copies_restore_a_tail_that_the_voters_have_lost() {
    let site = Site::cluster("stale");
    let latest = partitions(&site, "b12.properties");
    site.run(&format!("recover log c1.properties --cut-at end-150 --bare {GO}")).exits(0);
    assert_ne!(partitions(&site, "c1.properties"), latest);
    let plan = recover(&site, "c1.properties --disks b11.properties b12.properties");
    assert_eq!((&plan["losesCommitted"], &plan["heldTopics"]), (&json!(false), &json!([])), "{plan}");
    let epochs = |all: Vec<Value>| all.iter().map(|it| it["leaderEpoch"].as_i64()).collect::<Vec<_>>();
    let (before, after) = (epochs(latest), epochs(partitions(&site, "c1.properties")));
    assert!(before.len() == after.len() && before.iter().zip(&after).all(|(old, new)| old <= new));
}

#[test]
fn the_partition_folders_make_up_for_records_that_no_copy_holds() {
    let site = Site::cluster("stale").without_metadata(&["b11a", "b12"]);
    let (topics, old_end) = (site.topics("c1.properties"), site.last_offset("backup") + 1);
    site.run(&format!("recover log c1.properties --cut-at {old_end} --bare {GO}")).exits(0);
    assert_ne!(site.topics("c1.properties"), topics);
    recover(&site, "c1.properties --disks b11.properties b12.properties");
    assert_eq!(site.topics("c1.properties"), topics);
    let replicas = site.run("replicas c1.properties b11.properties b12.properties -o jsonl").rows();
    for best in replicas.iter().filter(|replica| replica["best"] == true) {
        let partition =
            site.partition("c1.properties", &format!("{}-{}", best["topic"].as_str().unwrap(), best["partition"]));
        assert!(partition["leaderEpoch"].as_i64() > best["lastEpoch"].as_i64(), "{partition}");
        assert_eq!(partition["isr"], json!([best["brokerId"]]));
    }
    assert!(replicas.len() > 20);
    site.run("recover log c1.properties --disks backup").exits(2).says("no broker's partition folders");
}

#[test]
fn a_node_with_topic_data_and_no_log_is_seeded_if_its_configuration_is_given() {
    let site = Site::cluster("healthy").without_metadata(&["b12"]);
    site.run("recover log b12 --from-copy c1 --apply").exits(2).says("data disks");
    site.run("recover log b12.properties --from-copy c1 --apply").exits(0);
    assert_eq!(site.state("b12"), site.state("c1"));
}

#[test]
fn a_brokers_copy_can_be_rid_of_a_record_for_recover_quorum() {
    let site = Site::with("incident", &["node-12"]);
    let change = site.rows("dump node-12 --type RegisterController").last().unwrap()["offset"].clone();
    site.run(&format!("recover log node-12 --drop {change}")).exits(2).says("none of these nodes is a voter");
    recover(&site, &format!("node-12 --drop {change} --risk-fork"));
    assert_eq!(site.rows(&format!("dump node-12 --from {change} --to {change}"))[0]["type"], "NO_OP_RECORD");
}

#[test]
fn what_several_nodes_share_is_said_once() {
    let site = Site::with("incident", &["node-1", "node-2", "node-3"]);
    let plan = site.run("recover log node-1 node-2 node-3 --cut-at 528 -o json").exits(0).json();
    assert_eq!(
        plan["actions"][0],
        "node 1 (node-1), node 2 (node-2), node 3 (node-3): cut the log at offset 528, as asked"
    );
    assert_eq!(plan["losses"].as_array().unwrap().len(), 1, "{plan}");
}
