//! The brokers' partition folders against the metadata that the brokers will get.

use serde_json::{Value, json};

use crate::check::codes::{Case, raise};
use crate::check::rig::{Rig, assert_says};

const HEALTHY: &str = "disks/healthy";
const CLUSTER_ID: &str = "D0O2T5Q9RTy3zIpgNc0Hyg";
const ORDERS_ID: &str = "6rPbMLCLSimrwILICtmKQg";
const SUFFIX: &str = "0123456789abcdef0123456789abcdef";

fn spoil(rig: &Rig, line: &str) {
    rig.shell(line).exits(0);
}

fn produce(rig: &Rig, rows: &[(&str, Value)]) {
    let lines: String = rows.iter().map(|(kind, data)| format!("{}\n", json!({"type": kind, "data": data}))).collect();
    rig.write("rows", &lines);
    spoil(rig, "kraftlog produce c1 --input rows --apply --unchecked");
}

fn format_controller_anew(rig: &Rig) {
    spoil(rig, &format!("rm -r c1; kraftlog storage format -c c1.properties -t {CLUSTER_ID} --standalone"));
}

/// Broker 12 is 25 messages behind.
fn let_the_lagging_replica_lead(rig: &Rig) {
    produce(rig, &[("PartitionChange", json!({"topic": "lagging", "partitionId": 0, "leader": 12, "isr": [12]}))]);
}

fn forget_retention(rig: &Rig) {
    produce(rig, &[("Config", json!({"topic": "archive", "name": "retention.ms", "value": null}))]);
}

fn add_unknown_topic(rig: &Rig, disk: &str) {
    spoil(rig, &format!("cp -r b12/orders-0 {disk}/gone-0"));
    rig.replace(&format!("{disk}/gone-0/partition.metadata"), ORDERS_ID, "7rPbMLCLSimrwILICtmKQg");
}

fn of_node(rig: &Rig, code: &str, node: i32) -> Vec<Value> {
    rig.findings().into_iter().filter(|it| it["code"] == code && it["nodeId"] == node).collect()
}

fn alone(rig: &Rig, sources: &str, code: &str) -> Value {
    let findings = rig.shell(&format!("kraftlog check {sources} -o jsonl")).rows();
    let found = findings.iter().find(|finding| finding["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} among {findings:#?}")).clone()
}

pub const CASES: &[Case] = &[
    ("stray-partition", "loses", "gone-0 (no such topic)", HEALTHY, |rig| add_unknown_topic(rig, "b12")),
    ("set-aside-folder", "starts", "5 -delete folders", "disks/deleted", |_| ()),
    ("missing-partition", "starts", "lacks 31 partitions", "single", |_| ()),
    ("new-directory-id", "unsure", "__consumer_offsets-0", HEALTHY, |rig| {
        spoil(rig, "sed -i '/^directory.id=/d' b11*/meta.properties")
    }),
    ("leader-lacks-messages", "loses", "broker 13 lacks partition offsets 100 to 209", "disks/unclean", |_| ()),
    ("metadata-behind-disks", "unsure", "higher leader epoch", "disks/stale", |rig| {
        spoil(
            rig,
            "rm -r backup b1*/__cluster_metadata-0; kraftlog recover log c1 --cut-at 237 --bare --apply --accept-loss",
        )
    }),
    ("expired-messages", "loses", "archive-0 (messages 30 d", HEALTHY, |rig| forget_retention(rig)),
    ("untrimmed-index", "loses", "orders-0", HEALTHY, |rig| {
        spoil(rig, "head -c 24 /dev/zero >> b12/orders-0/*.timeindex")
    }),
    ("damaged-partition", "loses", "orders-0", HEALTHY, |rig| {
        spoil(rig, "rm b12/.kafka_cleanshutdown");
        crate::support::edit(&rig.path("b12/orders-0/00000000000000000000.log"), |bytes| bytes[70] ^= 1);
    }),
    ("bad-broker-file", "refuses", "recovery-point", HEALTHY, |rig| {
        rig.write("b12/recovery-point-offset-checkpoint", "\0\0")
    }),
    ("unjudged-folders", "-", "orders-0", HEALTHY, |rig| spoil(rig, "rm -r c1* b1*/__cluster_metadata-0")),
    ("voters-behind", "loses", "it is the only voter", HEALTHY, |rig| format_controller_anew(rig)),
    ("never-elected", "-", "new-0", HEALTHY, |rig| {
        let partition = json!({"topic": "new", "replicas": [77], "isr": [77], "leader": -1});
        produce(rig, &[("Topic", json!({"name": "new"})), ("Partition", partition)])
    }),
];

#[test]
fn every_code_is_raised() {
    raise(CASES);
}

#[test]
fn a_follower_that_lags_and_a_topic_that_was_deleted_are_no_error() {
    for fixture in [HEALTHY, "disks/stale", "disks/deleted"] {
        Rig::of(fixture).assert_no_errors();
    }
    assert_eq!(Rig::of(HEALTHY).verdicts(), ["sound"; 3]);
}

#[test]
fn an_empty_voter_puts_every_folder_at_risk() {
    let rig = Rig::of(HEALTHY);
    format_controller_anew(&rig);
    assert_eq!(rig.verdicts(), ["loses-metadata", "loses-messages", "loses-messages"]);
    assert!(of_node(&rig, "copy-behind", 1).is_empty());
    assert_says(&of_node(&rig, "stray-partition", 12)[0], "message", "archive-0 (no such topic)");

    rig.follow(&rig.finding("voters-behind"), "recover quorum", "--apply --accept-loss");
    spoil(&rig, "rm -r c1; mv NEW c1");
    rig.assert_no_errors();
}

#[test]
fn two_empty_voters_of_three_outvote_the_third() {
    let rig = Rig::of("diverged");
    let empty = |id: i32| {
        spoil(&rig, &format!("rm -r node-{id}/__cluster_metadata-0"));
        let voters = "controller.quorum.voters=1@127.0.0.1:24001,2@127.0.0.1:24002,3@127.0.0.1:24003";
        spoil(&rig, &format!("echo {voters} >> node-{id}.properties"));
    };
    empty(1);
    assert!(of_node(&rig, "voters-behind", 1).is_empty());
    empty(3);
    assert_says(&of_node(&rig, "voters-behind", 3)[0], "message", "one of 2 voters");
}

#[test]
fn a_directory_from_zookeeper_is_judged_once_it_is_configured_for_kraft() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "rm -r b11* b12/__cluster_metadata-0");
    rig.write("b12/meta.properties", &format!("version=0\nbroker.id=12\ncluster.id={CLUSTER_ID}\n"));
    format_controller_anew(&rig);
    assert_eq!(rig.verdicts()[1], "loses-messages");

    rig.write("b12.properties", "broker.id=12\nlog.dirs=b12\nzookeeper.connect=localhost:2181\n");
    assert!(of_node(&rig, "stray-partition", 12).is_empty());
    rig.replace("b12/meta.properties", "version=0\nbroker.id", "version=1\nnode.id");
    assert_eq!(rig.finding("bad-meta-properties")["atStart"], "refuses");
}

#[test]
fn an_edited_node_id_orphans_the_folders() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "sed -i.old s/node.id=12/node.id=14/ b12.properties b12/meta.properties; rm b12.properties.old");
    let stray = rig.finding("stray-partition");
    assert_eq!(stray["severity"], "error");
    assert_says(&stray, "hint", "change it back");
    assert_says(&rig.finding("node-id-mismatch"), "hint", "back to 12");
}

#[test]
fn a_folder_that_the_log_took_away_is_routine() {
    let moved = json!({"topic": "orders", "partitionId": 0, "replicas": [11], "isr": [11], "leader": 11});
    for row in [("RemoveTopic", json!({"topicId": ORDERS_ID})), ("PartitionChange", moved)] {
        let rig = Rig::of(HEALTHY);
        produce(&rig, &[row]);
        assert_eq!(of_node(&rig, "stray-partition", 12)[0]["severity"], "note");
        rig.assert_no_errors();
    }
}

#[test]
fn a_move_that_copied_nothing_is_not() {
    let rig = Rig::of(HEALTHY);
    let moved = json!({"topic": "solo", "partitionId": 0, "replicas": [12], "isr": [12], "leader": 12});
    produce(&rig, &[("PartitionChange", moved)]);
    assert_eq!(of_node(&rig, "stray-partition", 11)[0]["severity"], "error");
}

#[test]
fn an_empty_stray_is_an_error_only_where_groups_depend_on_it() {
    for (name, severity) in [("orders-3", "warning"), ("__consumer_offsets-3", "error")] {
        let rig = Rig::of(HEALTHY);
        let sibling = name.replace('3', "0");
        spoil(&rig, &format!("mkdir b12/{name}; cp b12/{sibling}/partition.metadata b12/{name}"));
        assert_eq!(rig.finding("stray-partition")["severity"], severity);
    }
}

#[test]
fn old_releases_delete_what_newer_ones_rename() {
    let mut rig = Rig::of("kafka-3.6");
    spoil(&rig, "cp -r node-11/orders-0 node-11/precious-0");
    rig.write("node-11/precious-0/partition.metadata", &format!("version: 0\ntopic_id: {ORDERS_ID}"));
    assert_says(&rig.finding("stray-partition"), "consequence", "Kafka 3.6 deletes");
    rig.flags("--upgrade-to 3.9");
    assert_says(&rig.finding("stray-partition"), "consequence", "renames");
}

#[test]
fn a_lost_topic_id_is_written_by_the_hint() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "rm b11b/solo-0/partition.metadata b12/orders-0/partition.metadata");
    let [only, follower] = [11, 12].map(|id| of_node(&rig, "stray-partition", id).remove(0));
    assert_eq!([&only["severity"], &follower["severity"]], ["error", "warning"]);
    rig.follow(&only, "printf", "");
    rig.follow(&follower, "printf", "");
    assert_eq!(rig.verdicts(), ["sound"; 3]);
}

#[test]
fn a_folder_that_was_set_aside_matters_as_much_as_its_messages() {
    for (folder, suffix, severity) in
        [("b11b/solo-0", "stray", "error"), ("b11b/solo-0", "delete", "error"), ("b12/orders-0", "stray", "note")]
    {
        let rig = Rig::of(HEALTHY);
        spoil(&rig, &format!("mv {folder} {folder}.{SUFFIX}-{suffix}"));
        let finding = rig.finding("set-aside-folder");
        assert_eq!(finding["severity"], severity);
        if severity == "error" {
            rig.follow(&finding, "recover folders", "--apply");
            assert!(rig.path(folder).is_dir());
        }
        rig.assert_no_errors();
    }
}

#[test]
fn a_deleted_topic_is_brought_back_by_the_hint() {
    let rig = Rig::of("disks/deleted");
    rig.follow(&rig.finding("set-aside-folder"), "recover topic orders", "--apply");
    assert!(rig.path("b12/orders-0").is_dir());
    rig.assert_no_errors();
}

#[test]
fn older_metadata_is_levelled_by_the_hint() {
    let rig = Rig::of("disks/stale");
    spoil(&rig, "rm -r backup b1*/__cluster_metadata-0");
    spoil(&rig, "kraftlog recover log c1 --cut-at 237 --bare --apply --accept-loss");
    rig.follow(&rig.finding("metadata-behind-disks"), "recover quorum", "--apply --accept-loss");
    spoil(&rig, "rm -r c1; mv NEW c1");
    rig.assert_no_errors();
}

#[test]
fn a_stale_leader_is_replaced_by_the_hint() {
    let rig = Rig::of(HEALTHY);
    let_the_lagging_replica_lead(&rig);
    let finding = rig.finding("leader-lacks-messages");
    assert_eq!((&finding["severity"], &finding["nodeId"]), (&json!("error"), &json!(11)));
    rig.follow(&finding, "printf", "--apply");
    rig.assert_no_errors();
}

#[test]
fn an_election_from_outside_the_isr_counts_though_the_high_watermark_lags() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "rm b11a/replication-offset-checkpoint");
    let_the_lagging_replica_lead(&rig);
    produce(&rig, &[("PartitionChange", json!({"topic": "lagging", "partitionId": 0, "leaderRecoveryState": 0}))]);
    assert_eq!(rig.finding("leader-lacks-messages")["severity"], "error");
}

#[test]
fn an_uncommitted_tail_is_a_note() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "rm b11a/replication-offset-checkpoint");
    let change = |leader: i32, isr: &[i32]| {
        ("PartitionChange", json!({"topic": "lagging", "partitionId": 0, "leader": leader, "isr": isr}))
    };
    produce(&rig, &[change(11, &[11, 12]), change(12, &[12])]);
    assert_eq!(rig.finding("leader-lacks-messages")["severity"], "note");
    rig.assert_no_errors();
}

#[test]
fn a_leader_without_its_folder_empties_the_others() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "rm -r b11a/orders-0");
    assert_says(&of_node(&rig, "leader-lacks-messages", 12)[0], "message", "broker 11 lacks partition offsets 0 to 79");
    assert_eq!(alone(&rig, "c1 b11.properties", "missing-partition")["severity"], "error");

    let follower = Rig::of(HEALTHY);
    spoil(&follower, "rm -r b12/orders-0");
    follower.assert_no_errors();
}

#[test]
fn a_disk_that_was_left_out_of_log_dirs_is_missed() {
    let rig = Rig::of(HEALTHY);
    rig.replace("b11.properties", "b11a,b11b", "b11a");
    let finding = alone(&rig, "c1.properties b11.properties b12.properties", "leader-lacks-messages");
    assert_eq!(finding["severity"], "error");
}

#[test]
fn producer_ids_on_disk_must_have_been_handed_out() {
    let rig = Rig::of("disks/stale");
    spoil(
        &rig,
        "rm -r backup b1*/__cluster_metadata-0; kraftlog recover log c1 --cut-at 237 --bare --apply --accept-loss",
    );
    let findings = of_node(&rig, "metadata-behind-disks", 11);
    assert_says(&findings[1], "message", "producer id");
    assert_eq!(findings[1]["severity"], "error");
}

#[test]
fn lost_retention_is_held_by_the_hint_or_by_the_file() {
    let rig = Rig::of(HEALTHY);
    forget_retention(&rig);
    assert_eq!(alone(&rig, "c1 b12", "expired-messages")["severity"], "warning");
    spoil(&rig, "echo log.retention.hours=1000 >> b12.properties");
    assert!(of_node(&rig, "expired-messages", 12).is_empty());
    rig.follow(&rig.finding("expired-messages"), "printf", "--apply");
    rig.assert_no_errors();

    produce(&rig, &[("Config", json!({"topic": "profiles", "name": "cleanup.policy", "value": null}))]);
    assert_says(&rig.finding("expired-messages"), "message", "profiles-0");
}

#[test]
fn an_edit_long_after_the_stop_expires_nothing() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, r#"echo '{"type":"NoOp"}' | kraftlog produce c1 --apply --timestamp 1900000000000"#);
    rig.assert_no_errors();
}

#[test]
fn a_bad_file_stops_a_broker_only_on_the_disk_that_it_cannot_spare() {
    for name in ["replication", "recovery-point", "log-start", "cleaner"] {
        let rig = Rig::of(HEALTHY);
        for (disk, outcome) in [("b11a", "refuses"), ("b11b", "unsure")] {
            rig.write(&format!("{disk}/{name}-offset-checkpoint"), "0\n2\norders 0 5\n");
            let finding = rig.finding("bad-broker-file");
            assert_eq!(finding["atStart"], outcome);
            rig.follow(&finding, "rm", "");
        }
        rig.assert_no_errors();
    }
    for name in ["partition.metadata", "leader-epoch-checkpoint"] {
        let rig = Rig::of(HEALTHY);
        rig.write(&format!("b12/orders-0/{name}"), "\0\0\0");
        assert_eq!(rig.errors().iter().map(|it| &it["code"]).collect::<Vec<_>>(), ["bad-broker-file"]);
    }
}

#[test]
fn an_untrimmed_index_is_removed_by_the_hint_and_is_usual_after_a_crash() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "for broker in b11a b12; do head -c 24 /dev/zero >> $broker/orders-0/*.timeindex; done");
    spoil(&rig, "rm b11a/.kafka_cleanshutdown");
    let [finding] = &rig.errors()[..] else { panic!("{:#?}", rig.errors()) };
    rig.follow(finding, "find", "");
    rig.assert_no_errors();
}

#[test]
fn an_archive_gives_the_same_findings() {
    let rig = Rig::of("disks/unclean");
    let packed = crate::support::kraftlog("check fixtures/disks/unclean.tar.gz -o jsonl").exits(1);
    assert_eq!(packed.column("code"), rig.findings().iter().map(|it| it["code"].clone()).collect::<Vec<_>>());
}

#[test]
fn a_renamed_folder_is_renamed_back_by_the_hint_and_a_copy_is_moved_out() {
    for (line, severity) in
        [("mv b11b/solo-0 b11b/solo-old-0", "error"), ("cp -r b11b/solo-0 b11b/solo-old-0", "warning")]
    {
        let rig = Rig::of(HEALTHY);
        spoil(&rig, line);
        let finding = rig.finding("stray-partition");
        assert_eq!(finding["severity"], severity);
        rig.follow(&finding, "mv", "");
        assert_eq!(rig.verdicts(), ["sound"; 3]);
    }
}

#[test]
fn a_file_that_kafka_takes_for_a_segment_is_hidden_by_the_hint() {
    for name in ["._00000000000000000000.log", "dump.log", "state.snapshot", "copy.cleaned"] {
        let rig = Rig::of(HEALTHY);
        rig.write(&format!("b11b/solo-0/{name}"), "");
        rig.write("b11b/solo-0/notes.txt", "");
        let finding = rig.finding("foreign-file");
        assert_eq!(finding["atStart"], "refuses");
        rig.follow(&finding, "mv", "");
        assert_eq!(rig.verdicts(), ["sound"; 3]);
    }
}

#[test]
fn an_interrupted_compaction_is_a_risk() {
    let rig = Rig::of(HEALTHY);
    rig.write("b12/orders-0/00000000000000000000.log.swap", "");
    assert_eq!(rig.verdicts()[2], "at-risk");
}

#[test]
fn a_log_that_ends_before_its_noted_start_is_kept_by_the_hint() {
    let rig = Rig::of(HEALTHY);
    rig.write("b11b/log-start-offset-checkpoint", "0\n1\nsolo 0 50\n");
    rig.assert_no_errors();
    rig.write("b11b/log-start-offset-checkpoint", "0\n1\nsolo 0 51\n");
    assert_eq!(rig.verdicts()[1], "loses-messages");
    rig.follow(&rig.finding("bad-broker-file"), "rm", "");
    assert_eq!(rig.verdicts(), ["sound"; 3]);
}

#[test]
fn of_two_folders_the_hint_moves_the_one_that_holds_less() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "cp -r b12/lagging-0 b11b/");
    rig.follow(&rig.finding("duplicate-partition"), "mv", "");
    assert!(rig.path("b11a/lagging-0").is_dir() && rig.path("b11b.saved.lagging-0").is_dir());
    rig.assert_no_errors();
}

#[test]
fn a_second_folder_of_an_older_topic_is_a_stray_and_stops_nothing() {
    let rig = Rig::of(HEALTHY);
    spoil(&rig, "cp -r b11a/orders-0 b11b/");
    rig.replace("b11b/orders-0/partition.metadata", ORDERS_ID, "7rPbMLCLSimrwILICtmKQg");
    assert_eq!(rig.verdicts()[1], "loses-messages");
}

#[test]
fn a_short_future_copy_on_the_assigned_disk_is_a_risk() {
    for (disk, verdict) in [("b11a", "at-risk"), ("b11b", "sound")] {
        let rig = Rig::of(HEALTHY);
        spoil(&rig, &format!("cp -r b12/lagging-0 {disk}/lagging-0.{SUFFIX}-future"));
        assert_eq!(rig.verdicts()[1], verdict);
    }
}

#[test]
fn a_retention_that_empties_a_topic_is_a_risk() {
    for (name, value) in [("retention.ms", "1000"), ("retention.bytes", "0")] {
        let rig = Rig::of(HEALTHY);
        produce(&rig, &[("Config", json!({"topic": "solo", "name": name, "value": value}))]);
        assert_eq!(rig.verdicts()[1], "at-risk");
        rig.follow(&rig.finding("expired-messages"), "printf", "--apply");
        assert_eq!(rig.verdicts(), ["sound"; 3]);
    }
}

#[test]
fn a_partition_that_is_never_elected_gets_a_leader_by_the_hint() {
    let rig = Rig::of(HEALTHY);
    let partition = json!({"topic": "new", "replicas": [77], "isr": [77], "leader": -1});
    produce(&rig, &[("Topic", json!({"name": "new"})), ("Partition", partition)]);
    rig.follow(&rig.finding("never-elected"), "printf", "--apply");
    assert_eq!(rig.run("show partitions --topic new -o jsonl").column("leader"), [77]);
}
