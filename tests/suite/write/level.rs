//! `recover quorum` with the brokers' disks, and without.

use std::fs;

use serde_json::{Value, json};

use crate::support::{assert_matches_schema, edit};
use crate::write::cluster::{assert_says, risks, topic_id};
use crate::write::{LOG, NO_OP, Site, rows};

const HELD: [&str; 3] = ["cleanup.policy=delete", "retention.bytes=-1", "retention.ms=-1"];
const ALL_SMALL: &str = "node-1 b11.properties b12.properties b13.properties";

fn recover(site: &Site, sources: &str) -> Value {
    let config = if site.path("c1.properties").exists() { "c1" } else { "node-1" };
    let plan = site
        .run(&format!("recover quorum {sources} -c {config}.properties --into new --apply -o json"))
        .exits(0)
        .json();
    assert_matches_schema("recover", &plan);
    plan
}

/// With topic `t`, whose id is 1 and whose one partition has these fields, and three empty brokers.
fn with_partition(format_arguments: &str, fields: &str) -> Site {
    let (topic, partition) = (format!(r#""name":"t","topicId":"{}""#, topic_id(1)), format!(r#""topic":"t",{fields}"#));
    let site = Site::small(format_arguments, &[("Topic", &topic), ("Partition", &partition)]);
    [11, 12, 13].into_iter().for_each(|id| site.add_broker(id, ""));
    site
}

fn placement(site: &Site, name: &str) -> Value {
    let row = site.partition("new", name);
    json!([row["replicas"], row["leader"], row["isr"]])
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

#[test]
fn an_old_backup_is_brought_level_with_the_disks() {
    let site = Site::cluster("stale").without_metadata(&["b11a", "b12"]);
    let plan = recover(&site, "backup b11.properties b12.properties");
    assert_eq!(site.topics("new"), site.topics("c1"));
    for real in site.rows("show partitions c1") {
        let name = format!("{}-{}", real["topic"].as_str().unwrap(), real["partition"]);
        let row = site.partition("new", &name);
        assert!(number(&row["leaderEpoch"]) > number(&real["leaderEpoch"]), "{row}");
        assert_eq!((&row["isr"], &row["eligibleLeaderReplicas"]), (&json!([row["leader"]]), &json!([])), "{row}");
        assert_eq!(row["replicas"].as_array().unwrap().len(), real["replicas"].as_array().unwrap().len(), "{row}");
    }
    // The backup has broker 12 leading it, which lacks its last 15 messages.
    assert_eq!(placement(&site, "orders-1"), json!([[12, 11], 11, [11]]));
    assert!(site.next_producer_id("new") > site.next_producer_id("c1"));
    assert_eq!(site.settings("new", "newer"), HELD);
    // Its retention was lifted after the backup.
    assert_eq!(site.settings("new", "solo"), HELD[1..]);
    assert_eq!(site.settings("new", "__consumer_offsets"), site.settings("c1", "__consumer_offsets"));
    assert_eq!(site.rows("show acls new"), site.rows("show acls backup"));
    assert_says(&plan, "changes", "payments (was retention.ms=2592000000)");
    assert_says(&plan, "changes", "archive (was retention.ms=-1)");
    assert_says(&plan, "heldTopics", "solo");
    assert_eq!((risks(&plan), &plan["losses"]), (vec![], &json!([])));
    assert!(!plan["warnings"].to_string().contains("do not prove"), "{plan}");
    site.run("check new").exits(0);
    // A broker that starts without a copy is sent this, and so never sees the backup's state.
    assert_eq!(site.state(&site.last_snapshot("new")), site.state("new"));
}

#[test]
fn bundles_give_the_same_result_as_the_disks() {
    for (name, copy) in [("stale", "backup"), ("unclean", "--release-version 4.4")] {
        let site = Site::cluster(name).without_metadata(&["b11a", "b12"]);
        let direct = recover(&site, &format!("b11.properties b12.properties {copy}"));
        fs::rename(site.path("new"), site.path("direct")).unwrap();
        for broker in ["b11", "b12"] {
            site.run(&format!("bundle {broker}.properties --into {broker}.tar.gz")).exits(0);
        }
        let bundled = recover(&site, &format!("b11.tar.gz b12.tar.gz {copy}"));
        assert_eq!(site.state("new"), site.state("direct"));
        assert_eq!((risks(&bundled), &bundled["warnings"]), (risks(&direct), &direct["warnings"]));
    }
}

#[test]
fn a_disk_that_is_not_mounted_is_not_taken_for_an_empty_one() {
    let site = Site::cluster("stale").without_metadata(&["b11a", "b12"]);
    fs::rename(site.path("b11b"), site.path("elsewhere")).unwrap();
    fs::create_dir(site.path("b11b")).unwrap();
    let plan = recover(&site, "backup b11.properties b12.properties");
    assert!(risks(&plan).contains(&"unseen-broker solo 11".into()), "{plan}");
}

#[test]
fn metadata_that_every_broker_confirms_changes_only_in_its_producer_ids() {
    let site = Site::cluster("stale");
    let plan = recover(&site, "backup b11.properties b12.properties");
    assert_eq!(site.rows("show configs new"), site.rows("show configs c1"));
    assert_eq!(site.rows("show partitions new"), site.rows("show partitions c1"));
    assert!(site.next_producer_id("new") > site.next_producer_id("c1"));
    assert_says(&plan, "nextSteps", "their copies were checked: 11, 12");
}

#[test]
fn the_disks_alone_give_every_topic_back() {
    let site = Site::cluster("healthy").without_metadata(&["b11a", "b12"]);
    let line = "recover quorum b11.properties b12.properties -c c1.properties --into new";
    site.run(line).exits(2).says("--release-version").says("4.4-IV2");
    site.run(&format!("{line} --release-version 3.6")).exits(2).says("dynamic quorum");
    site.run(&format!("{line} --release-version 4.4")).exits(0).prints("--add-scram");

    let sources = "b11a b11b b12 --release-version 4.4 --add-scram SCRAM-SHA-256=[name=admin,password=admin-pw]";
    let plan = recover(&site, sources);
    assert!(!plan.to_string().contains("admin-pw"));
    assert_eq!(site.topics("new"), site.topics("c1"));
    assert_eq!(site.rows("show features new"), site.rows("show features c1"));
    assert_eq!(site.rows("show users new")[0]["name"], "admin");
    assert_eq!(site.status("new", "clusterId"), site.status("c1", "clusterId"));
    assert_eq!(site.settings("new", "archive"), HELD);
    assert_eq!(site.settings("new", "__consumer_offsets"), site.settings("c1", "__consumer_offsets"));
    assert!(site.settings("new", "__transaction_state").contains(&"cleanup.policy=compact".into()));
    assert_eq!(site.settings("new", ""), ["min.insync.replicas=1"]);
    assert_eq!(site.partition("new", "lagging-0")["isr"], site.partition("c1", "lagging-0")["lastKnownElr"]);
    assert!(site.next_producer_id("new") > site.next_producer_id("c1"));
    site.run("check new").exits(0);
    site.run(&format!("recover quorum {sources} -c c1.properties --into new --apply")).exits(0).says("nothing to do");
    site.run("recover quorum b11a b11b --release-version 4.4 -c c1.properties --into new")
        .exits(2)
        .says("not overwritten");
}

#[test]
fn without_metadata_the_folders_betray_a_forgotten_disk_or_broker() {
    let site = Site::cluster("healthy").without_metadata(&["b11a", "b12"]);
    for (sources, wanted) in [
        ("b11a b12", &["unseen-broker"][..]),
        ("b12.properties", &["unseen-broker"]),
        ("b11.properties b12.properties", &[]),
    ] {
        let plan = recover(&site, &format!("{sources} --release-version 4.4"));
        assert_eq!(risks(&plan), wanted, "{sources}");
        assert_eq!(plan["warnings"].to_string().contains("all log directories"), sources == "b11a b12");
        fs::remove_dir_all(site.path("new")).unwrap();
    }
}

#[test]
fn a_copy_alone_leaves_wide_margins_and_asks_for_bundles() {
    let site = Site::cluster("stale");
    let plan = recover(&site, "backup");
    assert_eq!(risks(&plan), ["no-disks"]);
    assert_says(&plan, "warnings", "kraftlog bundle");
    let (old, new) = (site.partition("backup", "orders-0"), site.partition("new", "orders-0"));
    assert_eq!(number(&new["leaderEpoch"]), number(&old["leaderEpoch"]) + 100_000);
    assert_eq!((&new["leader"], &new["isr"]), (&old["leader"], &old["isr"]));
    assert!(site.next_producer_id("new") > 1_000_000_000_000);
    assert_eq!(site.rows("show configs new"), site.rows("show configs backup"));
}

#[test]
fn diverged_replicas_are_named_with_the_offset_at_which_they_part() {
    let site = Site::cluster("unclean").without_metadata(&["b11a", "b12", "b13"]);
    let plan = recover(&site, "b11.properties b12.properties b13.properties --release-version 4.4");
    assert_eq!(risks(&plan), ["diverged ledger 0 11 100", "diverged ledger 0 12 100"]);
    assert_says(
        &plan,
        "losses",
        "ledger-0 has diverged: broker 11 will drop its messages at partition offsets 100 to 209",
    );
    assert_says(&plan, "nextSteps", "--salvage");
    assert_eq!(["ledger-0", "ledger-1"].map(|name| site.partition("new", name)["leader"].clone()), [13, 11]);
}

#[test]
fn what_the_plan_calls_diverged_is_salvaged_though_old_metadata_has_it_leading() {
    let site = with_partition("", r#""replicas":[11,12]"#);
    site.add_folder(11, "t-0", 1, &[0, 0, 0]);
    site.add_folder(12, "t-0", 1, &[0, 1]);
    site.run(&format!("replicas {ALL_SMALL} --broker 11 --salvage saved")).exits(0).says("saved offsets 1 to 2 of t-0");
    site.run(&format!("replicas {ALL_SMALL} --broker 11 --if-elected 11 --salvage none")).says("nothing was saved");
    assert_eq!(risks(&recover(&site, ALL_SMALL)), ["diverged t 0 11 1"]);
}

#[test]
fn a_brokers_metadata_alone_does_not_pass_for_an_empty_disk() {
    let site = Site::cluster("stale");
    fs::rename(site.path("b12"), site.path("whole")).unwrap();
    fs::create_dir(site.path("b12")).unwrap();
    for name in ["meta.properties", LOG] {
        fs::rename(site.path("whole").join(name), site.path("b12").join(name)).unwrap();
    }
    assert_eq!(risks(&recover(&site, "b11.properties b12.properties"))[0], "unseen-broker 12");
}

#[test]
fn a_broker_given_in_part_loses_no_replica() {
    let site = Site::cluster("stale").without_metadata(&["b11a", "b12"]);
    let plan = recover(&site, "backup b11a b12");
    assert_says(&plan, "warnings", "the disks of broker 11 were given only in part");
    assert!(risks(&plan).contains(&"unseen-broker solo 11".into()), "{plan}");
    for name in ["solo-0", "orders-2"] {
        assert_eq!(site.partition("new", name)["replicas"], site.partition("backup", name)["replicas"]);
    }
}

#[test]
fn a_partition_follows_its_folders_to_other_brokers() {
    let site = with_partition("", r#""replicas":[11,12]"#);
    site.add_folder(11, "t-0.1-delete", 1, &[0]);
    site.add_folder(12, "t-0", 1, &[0, 1]);
    site.add_folder(13, "t-0", 1, &[0, 1, 1]);
    let plan = recover(&site, ALL_SMALL);
    assert_eq!(placement(&site, "t-0"), json!([[13, 12], 13, [13]]));
    assert_eq!(site.partition("new", "t-0")["directories"], json!([topic_id(213), topic_id(212)]));
    assert_says(&plan, "changes", "t-0 (11,12 → 13,12)");
}

#[test]
fn a_broker_with_a_new_disk_stays_a_replica_but_does_not_lead() {
    let site = with_partition("", r#""replicas":[11,12],"isr":[11]"#);
    site.add_folder(12, "t-0", 1, &[0, 0]);
    recover(&site, ALL_SMALL);
    assert_eq!(placement(&site, "t-0"), json!([[11, 12], 12, [12]]));
}

#[test]
fn a_partition_that_went_with_its_only_disk_is_not_left_assigned_to_that_disk() {
    let site = with_partition("", &format!(r#""replicas":[11],"directories":["{}"]"#, topic_id(99)));
    site.produce("node-1 --apply", &crate::write::topic("dropped")).exits(0);
    let offset = site.last_offset("node-1");
    let disks = "b11.properties b12.properties b13.properties";
    site.run(&format!("recover log node-1 --drop {offset} --disks {disks} --apply --accept-loss")).exits(0);
    assert_ne!(site.partition("node-1", "t-0")["directories"], json!([topic_id(99)]));
}

#[test]
fn an_unseen_broker_leads_only_if_it_alone_was_in_sync() {
    for (isr, epochs, leader) in [("11", [0, 0], 11), ("11", [0, 1], 12), ("11,12", [0, 0], 12)] {
        let site = with_partition("", &format!(r#""replicas":[11,12],"isr":[{isr}]"#));
        site.add_folder(12, "t-0", 1, &epochs);
        let plan = recover(&site, "node-1 b12.properties b13.properties");
        assert_eq!(placement(&site, "t-0"), json!([[11, 12], leader, [leader]]), "{isr} {epochs:?}");
        assert_eq!(risks(&plan), ["unseen-broker 11", "unseen-broker t 11"]);
        assert!(number(&site.partition("new", "t-0")["leaderEpoch"]) >= 100_000);
    }
}

#[test]
fn a_recreated_topic_gets_its_new_id_though_a_broker_missed_that() {
    for has_metadata in [true, false] {
        let site = with_partition("", r#""replicas":[11,12]"#);
        site.produce(
            "node-1 --apply",
            &rows(&[("Config", r#""resourceType":2,"resourceName":"t","name":"segment.ms","value":"9""#)]),
        )
        .exits(0);
        site.add_folder(11, "t-0", 1, &[0, 0, 0]);
        site.add_folder(12, "t-0.1-delete", 1, &[0, 0, 0]);
        site.add_folder(12, "t-0", 2, &[0]);
        let plan = recover(&site, if has_metadata { ALL_SMALL } else { "b11 b12 --release-version 4.4" });
        assert_eq!(site.topics("new"), [("t".into(), topic_id(2), 1)]);
        assert_eq!(placement(&site, "t-0"), json!([[12], 12, [12]]));
        assert_eq!(site.settings("new", "t"), HELD);
        assert_eq!(risks(&plan), ["deleted t"]);
    }
}

#[test]
fn a_deleted_topic_goes_and_does_not_return_through_a_broker_that_was_down() {
    let site = with_partition("", r#""replicas":[11]"#);
    let gone = format!(r#""name":"gone","topicId":"{}""#, topic_id(2));
    site.produce("node-1 --apply", &rows(&[("Topic", &gone), ("RemoveTopic", r#""topic":"gone""#)])).exits(0);
    site.add_folder(11, "t-0.1-delete", 1, &[0]);
    site.add_folder(12, "gone-0", 2, &[0]);
    let plan = recover(&site, ALL_SMALL);
    assert_eq!(site.topics("new"), []);
    assert_eq!(risks(&plan), ["deleted t", "deleted gone"]);
    assert_says(&plan, "losses", "kraftlog recover topic t ");
}

#[test]
fn stray_folders_count_and_are_asked_back() {
    let site = with_partition("", r#""replicas":[11]"#);
    site.add_folder(11, "t-0", 1, &[]);
    site.add_folder(11, "t-0.1-stray", 2, &[0, 3]);
    let plan = recover(&site, ALL_SMALL);
    assert_eq!(site.topics("new"), [("t".into(), topic_id(2), 1)]);
    assert_says(&plan, "nextSteps", "On broker 11, before it starts, put back or repair the folders of t-0");
}

#[test]
fn without_elr_a_leader_that_has_yet_to_register_is_left_to_kafka_to_elect() {
    let site = with_partition("", r#""replicas":[11]"#);
    site.add_folder(11, "t-0", 1, &[0]);
    site.add_folder(12, "t-0", 1, &[0, 0]);
    recover(&site, "b11 b12 --release-version 3.9");
    let row = site.partition("new", "t-0");
    assert_eq!((&row["leader"], &row["isr"]), (&json!(-1), &json!([12])));
}

#[test]
fn unclean_elections_are_turned_off_while_a_replica_is_behind() {
    for (follower, setting) in [(&[0][..], "false"), (&[0, 0], "true")] {
        let site = with_partition("", r#""replicas":[11,12]"#);
        let unclean = r#""resourceType":2,"resourceName":"t","name":"unclean.leader.election.enable","value":"true""#;
        site.produce("node-1 --apply", &rows(&[("Config", unclean)])).exits(0);
        site.add_folder(11, "t-0", 1, follower);
        site.add_folder(12, "t-0", 1, &[0, 0]);
        recover(&site, ALL_SMALL);
        assert!(site.settings("new", "t").contains(&format!("unclean.leader.election.enable={setting}")));
    }
}

#[test]
fn unclean_elections_are_turned_off_if_only_a_controllers_file_allows_them() {
    let site = with_partition("", r#""replicas":[11,12]"#);
    edit(&site.path("node-1.properties"), |text| text.extend(b"unclean.leader.election.enable=true\n"));
    site.add_folder(11, "t-0", 1, &[0]);
    site.add_folder(12, "t-0", 1, &[0, 0]);
    site.run("recover log node-1 --disks node-1.properties b11 b12 b13 --apply").exits(0);
    assert!(site.settings("node-1", "t").contains(&"unclean.leader.election.enable=false".into()));
}

#[test]
fn compaction_is_paused_because_it_may_have_been_turned_off_since() {
    let paused = |key: &str| format!("{key}.compaction.lag.ms={}", i64::MAX);
    let policy = r#""topic":"t","name":"cleanup.policy","value":"delete,compact""#;
    let lag = r#""topic":"t","name":"max.compaction.lag.ms","value":"5""#;
    for (stored, in_file, wanted) in [
        (&[][..], "", vec![]),
        (&[], "log.cleanup.policy=compact", vec![paused("min")]),
        (&[("Config", policy)], "", vec![paused("min")]),
        (&[("Config", policy), ("Config", lag)], "", vec![paused("max"), paused("min")]),
    ] {
        let site = with_partition("", r#""replicas":[11]"#);
        site.produce("node-1 --apply", &(rows(stored) + NO_OP)).exits(0);
        site.add_broker(11, in_file);
        site.add_folder(11, "t-0", 1, &[0]);
        let plan = recover(&site, ALL_SMALL);
        let mut lags = site.settings("new", "t");
        lags.retain(|setting| setting.contains("compaction"));
        assert_eq!(lags, wanted);
        assert_eq!(plan["changes"].to_string().contains("t (was max.compaction.lag.ms=5)"), wanted.len() == 2);
    }
}

#[test]
fn old_messages_that_only_a_follower_still_has_are_named() {
    let site = with_partition("", r#""replicas":[11,12]"#);
    site.add_folder(11, "t-0", 1, &[0, 0, 0]);
    site.add_folder(12, "t-0", 1, &[0, 0, 0, 0]);
    fs::write(site.path("b12/log-start-offset-checkpoint"), "0\n1\nt 0 2\n").unwrap();
    let plan = recover(&site, ALL_SMALL);
    assert_eq!(risks(&plan), ["expired t 0 11 0"]);
    assert_says(&plan, "losses", "t-0 (offsets 0 to 1 on broker 11)");
}

#[test]
fn a_partition_whose_only_folder_cannot_be_read_stays_with_that_broker() {
    let site = Site::fresh("");
    site.add_folder(11, "t-0", 1, &[0]);
    site.add_folder(13, "t-1", 1, &[0]);
    site.add_broker(12, "");
    std::os::unix::fs::symlink("gone", site.path(&format!("b13/t-1/{:020}.log", 1))).unwrap();
    let plan = recover(&site, "b11 b12 b13 --release-version 4.4");
    assert_eq!(placement(&site, "t-1"), json!([[13], 13, [13]]));
    assert_eq!(risks(&plan), ["unreadable t 1 13"]);
}

#[test]
fn a_partition_on_no_disk_is_made_empty_and_named() {
    let site = Site::fresh("");
    site.add_broker(11, "transaction.state.log.num.partitions=3");
    ["t-0", "t-2"].into_iter().for_each(|name| site.add_folder(11, name, 1, &[0]));
    ["__transaction_state-0", "__transaction_state-1"].into_iter().for_each(|name| site.add_folder(11, name, 2, &[]));
    let plan = recover(&site, "b11.properties --release-version 4.4");
    assert_eq!(site.topics("new"), [("__transaction_state".into(), topic_id(2), 3), ("t".into(), topic_id(1), 3)]);
    assert_eq!(risks(&plan), ["no-replica __transaction_state 2", "no-replica t 1"]);

    site.add_folder(11, "t-2000000000", 1, &[]);
    site.run("recover quorum b11 --release-version 4.4 -c node-1.properties --into x")
        .exits(2)
        .says("hardly any before it");
}

#[test]
fn the_groups_themselves_tell_the_partition_count_of_their_topic() {
    // The real count is 3, and all three groups hash to partition 1.
    for (configured, is_last_lost) in [(3, true), (5, false), (50, true)] {
        let site = Site::cluster("healthy").without_metadata(&["b11a", "b12"]);
        for config in ["b11.properties", "b12.properties"] {
            edit(&site.path(config), |text| {
                text.extend(format!("offsets.topic.num.partitions={configured}\n").bytes())
            });
        }
        let lost = ["b11a", "b11b", "b12"].map(|disk| site.path(disk).join("__consumer_offsets-2"));
        lost.iter().filter(|path| is_last_lost && path.exists()).for_each(|path| fs::remove_dir_all(path).unwrap());
        recover(&site, "b11.properties b12.properties --release-version 4.4");
        assert_eq!(site.topics("new")[0], site.topics("c1")[0], "{configured}");
    }
}

#[test]
fn a_tiered_topic_is_named_and_stays_tiered() {
    let site = with_partition("", r#""replicas":[11]"#);
    site.add_folder(11, "__remote_log_metadata-0", 2, &[]);
    site.add_folder(11, "t-0", 1, &[0, 0]);
    // The first message is only in the remote store.
    let [first, second] = [0, 1].map(|base| site.path(&format!("b11/t-0/{base:020}.log")));
    edit(&first, |bytes| *bytes = bytes.split_off(bytes.len() / 2));
    fs::rename(first, second).unwrap();
    fs::write(site.path("b11/log-start-offset-checkpoint"), "0\n1\nt 0 0\n").unwrap();
    // The metadata knows the topic from before it was tiered.
    for sources in ["b11 --release-version 4.4", ALL_SMALL] {
        let plan = recover(&site, sources);
        assert_says(&plan, "warnings", "tiered storage");
        assert!(site.settings("new", "t").contains(&"remote.storage.enable=true".into()));
        fs::remove_dir_all(site.path("new")).unwrap();
    }
}

#[test]
fn an_open_transaction_does_not_swallow_the_new_records() {
    let site = with_partition("", r#""replicas":[11]"#);
    site.produce("node-1 --unchecked --apply", &rows(&[("BeginTransaction", ""), ("Topic", r#""name":"half""#)]))
        .exits(0);
    site.add_folder(11, "u-0", 2, &[0]);
    let plan = recover(&site, ALL_SMALL);
    assert_says(&plan, "losses", "a transaction that never ended");
    assert_eq!(site.topics("new"), [("t".into(), topic_id(1), 1), ("u".into(), topic_id(2), 1)]);
}

#[test]
fn a_configuration_needs_to_suit_only_the_clusters_own_release() {
    // Kafka 4 refuses an empty item in a list.
    let site = Site::with("kafka-3.6", &["node-2"]);
    site.configure(2, "controller.quorum.voters=2@b:2\nlog.dirs=node-2,");
    site.run("recover quorum node-2 -c node-2.properties --into new").exits(0);
}
