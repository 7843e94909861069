//! Advice fits the case, and a guess is not told as a fact.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::check::rig::*;
use crate::support::log::{record, topic_config};

fn has(rig: &Rig, code: &str) -> bool {
    rig.findings().iter().any(|finding| finding["code"] == code)
}

#[test]
fn damage_is_mended_from_the_copy_at_hand() {
    let rig = Rig::new();
    rig.clone_node(11);
    rig.spoil(272, |it| it[RECORDS + 9] ^= 1);
    let finding = rig.finding("bad-crc");
    assert_says(&finding, "hint", "node-11");
    rig.follow(&finding, "recover log", "--apply");
    rig.assert_no_errors();
}

#[test]
fn a_broker_and_a_lone_file_are_not_told_to_run_what_would_not_help() {
    let rig = Rig::of("disks/healthy");
    crate::support::edit(&rig.path("b12/__cluster_metadata-0").join(SEGMENT), |bytes| bytes[70] ^= 1);
    assert_says(&rig.finding("bad-crc"), "hint", "fetches the log anew");
    let file = rig.shell(&format!("kraftlog check b12/__cluster_metadata-0/{SEGMENT} -o jsonl")).rows();
    assert_says(&file[0], "hint", "on the node");
    rig.follow(&rig.finding("bad-crc"), "set-aside", "--apply");
    rig.assert_no_errors();
}

#[test]
fn a_snapshot_that_its_log_cannot_rebuild_is_borrowed() {
    let rig = Rig::new();
    rig.clone_node(11);
    rig.lose(0..265);
    rig.batches(SNAPSHOT, |all| all[1][RECORDS + 9] ^= 1);
    rig.follow(&rig.finding("snapshot-damaged"), "--from-copy", "--apply");
    rig.assert_no_errors();
}

#[test]
fn a_poison_record_is_dropped_by_the_hint() {
    let rig = Rig::new();
    rig.append(&[fence(12, 5)]);
    rig.append(&[crate::support::log::topic("later", 7)]);
    rig.follow(&rig.finding("wrong-broker-epoch"), "--drop 277", "--apply --accept-loss");
    rig.assert_no_errors();
    rig.run("show topics").prints("later");
}

#[test]
fn a_lost_meta_properties_is_written_as_it_was() {
    let rig = Rig::of("disks/healthy");
    for disk in ["c1", "b11b", "b12"] {
        let path = rig.path(disk).join("meta.properties");
        let lines = || {
            let text = fs::read_to_string(&path).unwrap();
            text.lines()
                .filter(|line| !line.starts_with('#'))
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        };
        let before = lines();
        fs::remove_file(&path).unwrap();
        rig.follow(&rig.finding("unformatted"), "printf", "");
        assert_eq!(lines(), before);
    }
}

#[test]
fn partition_folders_show_a_directory_that_has_lost_all_its_files() {
    let rig = Rig::of("disks/healthy");
    let findings = rig.shell("find b12 -maxdepth 1 -type f -delete; kraftlog check b12 -o jsonl").exits(1);
    assert_eq!(findings.column("code")[0], "unformatted");
}

#[test]
fn the_disk_with_the_partitions_keeps_its_cluster_id() {
    let rig = Rig::of("disks/healthy");
    rig.replace("c1/meta.properties", "cluster.id=", "cluster.id=new");
    assert_says(&rig.finding("mixed-clusters"), "hint", "belong to 'D0O2");
    assert!(!rig.verdicts().contains(&"sound".to_owned()));

    rig.shell("rm c1.properties").exits(0);
    rig.shell("mkdir meta; sed s/cluster.id=/cluster.id=new/ b12/meta.properties > meta/meta.properties").exits(0);
    rig.shell("echo metadata.log.dir=meta >> b12.properties").exits(0);
    assert_says(&rig.finding("cluster-id-mismatch"), "hint", "b12, which holds the partitions");
}

#[test]
fn a_sole_voter_with_another_directory_id_never_leads() {
    let rig = Rig::of("disks/healthy");
    rig.replace("c1/meta.properties", "directory.id=4", "directory.id=5");
    let finding = rig.finding("voter-directory-mismatch");
    assert_eq!(finding["severity"], "error");
    assert_says(&finding, "hint", "directory.id=4K08TkYsR8KZ6SPcYIDBkQ");
}

#[test]
fn a_ghost_controller_is_removed_in_the_way_that_the_level_allows() {
    let at_level = |level: &str| {
        let rig = Rig::of("disks/healthy");
        let format = format!("kraftlog storage format -c c1.properties -t x --standalone --release-version {level}");
        let ghost = r#"{"type":"RegisterController","data":{"controllerId":3,"endPoints":[],"features":[{"name":"metadata.version","minSupportedVersion":1,"maxSupportedVersion":21}]}}"#;
        rig.shell(&format!("rm -r b1* c1; {format}; echo '{ghost}' | kraftlog produce c1 --apply --unchecked"))
            .exits(0);
        rig
    };
    assert_says(&at_level("4.4").finding("ghost-controller"), "hint", "unregister-controller");
    let rig = at_level("3.9");
    rig.follow(&rig.finding("ghost-controller"), "printf", "--apply");
    assert!(!has(&rig, "ghost-controller"));
}

#[test]
fn a_stopped_broker_is_no_ghost() {
    let rig = Rig::of("disks/healthy");
    let idle = r#"{"type":"RegisterBroker","data":{"brokerId":13,"endPoints":[],"fenced":true}}"#;
    rig.shell(&format!("echo '{idle}' | kraftlog produce c1 --apply")).exits(0);
    assert!(!has(&rig, "ghost-broker"));

    let running = Rig::of("incident");
    assert_says(&running.finding("ghost-broker"), "hint", "--id 16");
    running.clone_node(16);
    let own = running.shell("kraftlog check node-16 -o jsonl").exits(0);
    assert!(!own.stdout.contains("16 (fenced"));
}

#[test]
fn a_migration_is_advised_by_how_far_it_came() {
    let hint = |rig: Rig, state: u8| {
        rig.append(&[record(21, &[&[state]])]);
        rig.finding("unfinished-migration")["hint"].as_str().unwrap().to_owned()
    };
    assert!(hint(Rig::new(), 2).starts_with("move no broker yet"));
    assert!(hint(Rig::new(), 1).starts_with("every broker is in KRaft mode"));
    let without_topics = Rig::new();
    without_topics.shell("rm node-1/*/*.checkpoint").exits(0);
    without_topics.lose(25..END);
    assert!(hint(without_topics, 1).contains("copied no topic"));
}

#[test]
fn a_minimum_above_the_replicas_is_not_blamed_on_brokers() {
    let rig = Rig::new();
    rig.append(&[topic_config("guarded", "min.insync.replicas", "9")]);
    let finding = rig.finding("under-min-isr");
    assert_says(&finding, "hint", "lower it");
    assert_says(&finding, "message", &format!("{} partitions", rig.run("status -o json").json()["underMinIsr"]));
}

#[test]
fn an_error_names_no_segment_that_never_was() {
    for lost in [0..273, 270..273] {
        let rig = Rig::new();
        rig.lose(lost);
        let exists = |finding: &Value| Path::new(finding["file"].as_str().unwrap()).exists();
        assert!(!rig.errors().is_empty() && rig.errors().iter().all(exists), "{:#?}", rig.errors());
        rig.run("dump").exits(1).says("00000000000000000273.log");
    }
}

#[test]
fn a_log_without_any_segment_is_named() {
    let rig = Rig::new();
    rig.shell("cd node-1/*-0; rm -f *.log *index *.snapshot").exits(0);
    assert_eq!(rig.finding("log-ends-early")["severity"], "warning");
    assert_eq!(rig.verdicts(), ["at-risk"]);
    rig.shell("rm node-1/*-0/*.checkpoint").exits(0);
    assert_eq!(rig.finding("log-ends-early")["severity"], "error");
}

#[test]
fn a_new_disk_is_formatted_by_the_hint_but_a_lost_sole_voter_is_not() {
    let rig = Rig::of("disks/healthy");
    rig.replace("b12.properties", "log.dirs=b12", "log.dirs=b12,added");
    let found = rig.shell("kraftlog check *.properties -o jsonl").exits(1).rows();
    rig.follow(&found[0], "storage format", "");
    assert_eq!(rig.verdicts(), ["sound"; 3]);

    let found = rig.shell("rm -r c1; kraftlog check *.properties -o jsonl").exits(1).rows();
    assert_says(&found[0], "hint", "do not format it");
    assert_says(&found[0], "hint", "recover quorum");
}

#[test]
fn what_is_in_the_way_is_moved_by_the_hint() {
    for (line, code, word) in [
        ("mkdir b12/backup", "foreign-folder", "mv"),
        ("mkdir b12/lost+found", "foreign-folder", "rmdir"),
        ("touch c1/__cluster_metadata-0/server.log", "foreign-file", "mv"),
        (": > c1/__cluster_metadata-0/quorum-state", "bad-side-file", "mv"),
        (": > c1/bootstrap.checkpoint", "bootstrap-damaged", "mv"),
        (": > b12/meta.properties", "bad-meta-properties", "printf"),
        ("echo x > b12/orders-0/leader-epoch-checkpoint", "bad-broker-file", "rm"),
        ("cp -r b12/__cluster_metadata-0 b11b", "misplaced-log", "mv"),
    ] {
        let rig = Rig::of("disks/healthy");
        rig.shell(line).exits(0);
        rig.follow(&rig.finding(code), word, "");
        rig.assert_no_errors();
    }
}

#[test]
fn a_dynamic_quorum_whose_only_voter_has_lost_its_log_elects_nobody() {
    let rig = Rig::of("disks/healthy");
    for line in ["rm -r c1/__cluster_metadata-0", "rm -r b1*/__cluster_metadata-0"] {
        rig.shell(line).exits(0);
        let finding = rig.finding("mixed-quorum-modes");
        assert_eq!(finding["severity"], "error");
        assert_says(&finding, "hint", "recover quorum");
    }
}

#[test]
fn nodes_that_share_an_id_or_an_address_are_at_risk() {
    let rig = Rig::of("disks/healthy");
    rig.replace("b12.properties", ":33012", ":33011");
    assert_eq!(rig.verdicts(), ["sound", "at-risk", "at-risk"]);

    let rig = Rig::of("disks/healthy");
    rig.shell(
        "sed 's/=b12/=b13/; s/33012/33013/' b12.properties > b13.properties
         kraftlog storage format -c b13.properties -t D0O2T5Q9RTy3zIpgNc0Hyg",
    )
    .exits(0);
    assert_eq!(rig.finding("shared-identity")["atStart"], "unsure");
}

#[test]
fn a_quorum_whose_start_is_gone_is_not_called_static() {
    let rig = Rig::of("incident");
    rig.shell("cd node-1/*-0; rm *.checkpoint quorum-state 00000000000000000000.*").exits(0);
    rig.shell("kraftlog status node-1").prints("Quorum     dynamic");
    rig.shell("rm node-1/*-0/00000000000000000206.*; kraftlog status node-1").prints("dynamic");
}

#[test]
fn a_broker_that_looks_for_the_wrong_controllers_is_told_so() {
    let rig = Rig::of("disks/healthy");
    rig.replace("b12.properties", ":33001", ":33009");
    assert_says(&rig.finding("endpoint-mismatch"), "hint", "servers=127.0.0.1:33001");

    let rig = Rig::of("disks/healthy");
    rig.replace("b12/meta.properties", "cluster.id=", "cluster.id=new");
    assert_says(&rig.finding("cluster-id-mismatch"), "hint", "do not format this broker");
    assert_eq!(rig.verdicts()[2], "may-fail");
}

#[test]
fn a_voter_that_has_moved_gets_its_new_address_by_the_hint() {
    let rig = Rig::of("disks/healthy");
    rig.shell("for file in *.properties; do sed s/:33001/:33009/ $file > moved; mv moved $file; done").exits(0);
    rig.follow(&rig.finding("endpoint-mismatch"), "recover endpoints", "--apply");
    assert!(!has(&rig, "endpoint-mismatch"));
}

#[test]
fn every_lock_out_advises_the_same_super_users() {
    let rig = Rig::of("disks/healthy");
    rig.shell("for file in *.properties; do echo super.users= >> $file; done").exits(0);
    assert_eq!(rig.errors().len(), 4);
    rig.errors().iter().for_each(|finding| assert_says(finding, "hint", "=User:ANONYMOUS;User:admin on"));
}

#[test]
fn a_voter_that_has_forgotten_the_last_election_is_started_last() {
    let rig = Rig::of("diverged");
    assert!(!has(&rig, "bad-side-file"));
    rig.shell("rm node-3/*/quorum-state").exits(0);
    assert_says(&rig.finding("bad-side-file"), "hint", "other voters first");
    rig.shell("cp node-1/*/quorum-state node-3/__cluster_metadata-0").exits(0);
    assert_says(&rig.finding("bad-side-file"), "message", "it led epoch 2");
}

#[test]
fn a_refused_value_surely_stops_only_a_broker_that_has_fetched_it() {
    let rig = Rig::of("disks/healthy");
    let store = |value: &str| {
        let row = format!(r#"{{"type":"Config","data":{{"topic":"solo","name":"segment.bytes","value":{value}}}}}"#);
        rig.shell(&format!("echo '{row}' | kraftlog produce c1 --apply --unchecked")).exits(0);
    };
    store(r#""1""#);
    rig.shell("rm -r b12/__cluster_metadata-0; cp -r c1/__cluster_metadata-0 b12").exits(0);
    assert_eq!(rig.verdicts()[1..], ["may-fail", "refuses"]);
    store("null");
    assert_eq!(rig.verdicts(), ["sound", "sound", "at-risk"]);
}
