//! Formats, exit statuses and the verdict on each node.

use serde_json::json;

use crate::check::rig::*;
use crate::support::log::topic_config;
use crate::support::{copy, fixture, kraftlog};

#[test]
fn warnings_fail_only_with_strict() {
    kraftlog("check fixtures/upgrade").exits(0).prints("0 errors, 4 warnings");
    kraftlog("check fixtures/upgrade --strict").exits(1);
    kraftlog("check fixtures/nowhere").exits(2).says("fixtures/nowhere");
}

#[test]
fn the_verdict_is_the_gravest_prediction() {
    let rig = Rig::new();
    rig.spoil(276, |it| it.truncate(30));
    rig.run("check").exits(1).prints("starting Kafka loses metadata");
    rig.write("node-1/__cluster_metadata-0/quorum-state", "");
    rig.run("check").exits(1).prints("Kafka refuses to start");
    let gauges = rig.run("check -o prometheus").exits(1).prints("kraftlog_check_findings{severity=\"error\"} 2\n");
    let is_set =
        |start: &str| gauges.stdout.lines().any(|line| line.starts_with(start) && line.ends_with("node-1\"} 1"));
    assert!(is_set(r#"kraftlog_check_code_findings{code="torn-tail",severity="error",cluster_id=""#));
    assert!(is_set("kraftlog_check_start_refused{cluster_id="));
}

#[test]
fn gauges_join_those_of_status_and_keep_copies_of_one_node_apart() {
    let (node, twin) = ("fixtures/incident/node-1", tempfile::tempdir().unwrap());
    let twin = twin.path().join("twin");
    copy(&fixture("incident/node-1"), &twin);
    let labels = r#"{cluster_id="VLckP-K4QtGPrANdyhfA9g",node_id="1""#;
    kraftlog(&format!("status {node} -o prometheus")).prints(&format!("kraftlog_errors{labels}}} 0\n"));
    kraftlog(&format!("check {node} {} -o prometheus", twin.display()))
        .prints(&format!("kraftlog_check_start_refused{labels},path=\"{node}\"}} 0\n"))
        .prints(&format!("kraftlog_check_start_refused{labels},path=\"{}\"}} 0\n", twin.display()));
}

#[test]
fn the_releases_follow_from_the_levels_that_kafka_will_read() {
    let releases = |source| kraftlog(&format!("check {source} -o json")).json()["nodes"][0]["releases"].clone();
    // Its log begins at a level that 4.3 lacks too, but a snapshot covers that.
    assert_eq!(releases("fixtures/upgrade"), json!(["4.3", "4.4"]));
    assert_eq!(releases("fixtures/kafka-3.9"), json!(["3.9", "4.0", "4.1", "4.2", "4.3", "4.4"]));
    kraftlog("check fixtures/kafka-3.9 --upgrade-to 4.0.1").exits(0);
    kraftlog("check fixtures/kafka-3.9 --upgrade-to 9.9").exits(2).says("give a release from 3.3 to");
}

#[test]
fn text_from_a_log_stays_text_and_secrets_stay_out() {
    let rig = Rig::new();
    rig.append(&[topic_config("a\x1b[2Jb", "ssl.key.password", "hunter2")]);
    rig.spoil(276, |it| it[RECORDS + 9] ^= 1);
    rig.set("ssl.key.password=hünter2\nssl.key.password=hunter2");
    for format in ["table", "json", "csv"] {
        let text = rig.run(&format!("check -o {format}")).exits(1).prints("ssl.key.password of topic a").stdout;
        assert!(!text.contains("nter2") && (format == "csv" || !text.contains('\x1b')), "{text}");
    }
}

#[test]
fn checking_changes_no_file() {
    let rig = Rig::new();
    rig.spoil(272, |it| it.fill(0));
    let files = || {
        let entries = rig.file("").read_dir().unwrap().map(|entry| entry.unwrap().path());
        entries.map(|path| (std::fs::read(&path).unwrap(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = files();
    rig.run("check").exits(1);
    rig.run("compare").exits(1);
    assert!(files() == before);
}
