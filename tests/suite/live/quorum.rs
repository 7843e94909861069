//! `metadata-quorum`: Kafka's layouts, the other formats, limits and membership.

use serde_json::json;

use crate::live::mock::{ADD_VOTER, CLUSTER, DESCRIBE_CLUSTER, DESCRIBE_QUORUM, Mock, REMOVE_VOTER, UNREGISTER};
use crate::support::{self, Output, Scratch, assert_matches_schema, kraftlog};

const DIRECTORY_3: &str = "AwMDAwMDAwMDAwMDAwMDAw";

/// Voter 2 is 10 records and 1.5 s behind, and the broker is further behind still.
fn lagging() -> Mock {
    Mock::start(|node| (node.voters, node.observers) = (vec![(2, 90, 3500), (1, 100, 5000)], vec![(11, 7, -1)]))
}

fn quorum(mock: &Mock, arguments: &str) -> Output {
    kraftlog(&format!("metadata-quorum --bootstrap-controller {mock} {arguments}"))
}

#[test]
fn status_has_kafkas_layout() {
    let wanted = r#"ClusterId:              MockClusterIdAAAAAAAAA
LeaderId:               1
LeaderEpoch:            7
HighWatermark:          98
MaxFollowerLag:         10
MaxFollowerLagTimeMs:   1500
CurrentVoters:          [{"id": 2, "directoryId": "AgICAgICAgICAgICAgICAg", "endpoints": ["CONTROLLER://c2.invalid:9093"]}, {"id": 1, "directoryId": "AQEBAQEBAQEBAQEBAQEBAQ", "endpoints": ["CONTROLLER://c1.invalid:9093"]}]
CurrentObservers:       [{"id": 11, "directoryId": "CwsLCwsLCwsLCwsLCwsLCw"}]
"#;
    assert_eq!(quorum(&lagging(), "describe --status").exits(0).stdout, wanted);
}

#[test]
fn replication_has_kafkas_layout() {
    let wanted = "\
NodeId\tDirectoryId           \tLogEndOffset\tLag\tLastFetchTimestamp\tLastCaughtUpTimestamp\tStatus  \t
1     \tAQEBAQEBAQEBAQEBAQEBAQ\t100         \t0  \t5000              \t5000                 \tLeader  \t
2     \tAgICAgICAgICAgICAgICAg\t90          \t10 \t3500              \t3500                 \tFollower\t
11    \tCwsLCwsLCwsLCwsLCwsLCw\t7           \t93 \t-1                \t-1                   \tObserver\t
";
    let mock = lagging();
    assert_eq!(quorum(&mock, "describe --replication").exits(0).stdout, wanted);
    assert_eq!(quorum(&mock, "desc --repl --human").exits(0).stdout.matches(" ms ago").count(), 4);
}

#[test]
fn a_link_with_kafkas_name_asks_a_broker() {
    let (folder, broker) = (tempfile::tempdir().unwrap(), Mock::start(|node| node.is_broker = true));
    let link = folder.path().join("kafka-metadata-quorum.sh");
    std::os::unix::fs::symlink(support::BINARY, &link).unwrap();
    let arguments = ["--bootstrap-server", &broker.to_string(), "describe", "--status"];
    Output::of(std::process::Command::new(link).args(arguments)).exits(0).prints(CLUSTER);
}

#[test]
fn machine_formats_carry_the_same_figures() {
    let mock = lagging();
    let (status, rows) =
        (quorum(&mock, "describe --status -o json").json(), quorum(&mock, "describe --replication -o json").json());
    assert_matches_schema("metadata-quorum-status", &status);
    assert_matches_schema("metadata-quorum-replication", &rows);
    assert_eq!([&status["highWatermark"], &status["maxFollowerLag"], &status["maxFollowerLagTimeMs"]], [98, 10, 1500]);
    assert_eq!(status["currentVoters"][0], rows[1]);
    assert_eq!(rows[1]["endpoints"], json!([{"name": "CONTROLLER", "host": "c2.invalid", "port": 9093}]));
    assert_eq!(rows[1]["lastFetchTime"], "1970-01-01T00:00:03.500Z");
    assert_eq!(json!([rows[2]["status"], rows[2]["lag"], rows[2]["lagTimeMs"]]), json!(["Observer", 93, null]));
    assert_eq!(quorum(&mock, "describe --replication -o csv").stdout.lines().count(), 4);

    let labels =
        format!(r#"cluster_id="{CLUSTER}",node_id="2",directory_id="AgICAgICAgICAgICAgICAg",status="follower""#);
    quorum(&mock, "describe --status -o prometheus")
        .prints(&format!("kraftlog_quorum_high_watermark{{cluster_id=\"{CLUSTER}\"}} 98\n"))
        .prints(&format!("kraftlog_quorum_replica_lag{{{labels}}} 10\n"))
        .prints(&format!("kraftlog_quorum_replica_lag_seconds{{{labels}}} 1.5\n"));
}

#[test]
fn limits_judge_voters_and_set_the_exit_status() {
    let mock = lagging();
    quorum(&mock, "describe --status --max-lag 10 --max-lag-time 1500").exits(0);
    quorum(&mock, "describe --status --max-lag 9").exits(1).prints("LeaderId").says("voter 2 is 10 records behind");
    quorum(&mock, "describe --replication --max-lag-time 1s").exits(1).says("voter 2 was last caught up 1.5 s ago");
    mock.node().voters.push((3, -1, -1));
    quorum(&mock, "describe --status --max-lag 50").exits(1).says("voter 3 has not fetched").prints("TimeMs:   -1\n");
    quorum(&mock, "describe --status --max-lag-time 1h").exits(1).says("voter 3 has not caught up");
    mock.node().denied = vec![DESCRIBE_QUORUM];
    quorum(&mock, "describe --status --max-lag 9").exits(2);
    quorum(&mock, "describe --status").exits(1).says("needs the Describe permission").says("kafka-acls.sh");
}

#[test]
fn only_kafkas_status_layout_demands_the_cluster_id() {
    let mock = Mock::start(|node| node.denied = vec![DESCRIBE_CLUSTER]);
    quorum(&mock, "describe --status").exits(1).says("needs the Alter permission");
    quorum(&mock, "describe --replication").exits(0);
    assert_eq!(quorum(&mock, "describe --status -o json").exits(0).json()["clusterId"], json!(null));
    let old = Mock::start(|node| node.is_old = true);
    quorum(&old, "describe --replication").exits(0).prints("1     \tAAAAAAAAAAAAAAAAAAAAAA\t100");
}

#[test]
fn text_from_the_node_stays_text() {
    let mock = Mock::start(|node| node.cluster_id = "a\x1b[2J\n\"b".into());
    for format in ["table", "prometheus"] {
        let output = quorum(&mock, &format!("describe --status -o {format}")).exits(0);
        assert!(!output.stdout.contains('\x1b') && !output.stdout.contains("\n\"b"), "{output:?}");
    }
}

#[test]
fn mistakes_in_the_arguments_exit_1_and_send_nothing() {
    let mock = lagging();
    for arguments in [
        "describe",
        "describe --status --replication",
        "describe --status --human-readable",
        "add-controller",
        "remove-controller -i 3 -d short",
        &format!("remove-controller -i=-3 -d {DIRECTORY_3}"),
        &format!("--bootstrap-server {mock} describe --status"),
    ] {
        quorum(&mock, arguments).exits(1);
    }
    kraftlog("metadata-quorum describe --status").exits(1).says("--bootstrap-controller");
    assert!(mock.node().requests.is_empty());
}

#[test]
fn a_controller_is_added_from_its_own_configuration() {
    let (mock, node) = (lagging(), Scratch::of("kafka-4.4/node-2"));
    let meta = format!("version=1\nnode.id=3\ncluster.id={CLUSTER}\ndirectory.id={DIRECTORY_3}\n");
    std::fs::write(node.path.join("meta.properties"), meta).unwrap();
    let config = node.folder.path().join("server.properties");
    let add = |id: i32, more: &str| {
        let listeners = "listeners=C://:9093,D://[::1]:9094\nadvertised.listeners=C://c3.invalid:9093";
        let text = format!(
            "node.id={id}\nprocess.roles=controller\nlog.dirs={node}\ncontroller.listener.names=C,D\n{listeners}"
        );
        std::fs::write(&config, text).unwrap();
        quorum(&mock, &format!("--command-config {} add-controller {more}", config.display()))
    };
    let line =
        format!("controller 3 with directory id {DIRECTORY_3} and endpoints: C://c3.invalid:9093, D://[::1]:9094\n");
    assert_eq!(add(3, "--dry-run").exits(0).stdout, format!("DRY RUN of adding {line}"));
    add(4, "").exits(1).says("belongs to node 3");
    assert!(mock.node().requests.is_empty());

    assert_eq!(add(3, "").exits(0).stdout, format!("Added {line}"));
    let voter = [&[0, 0, 0, 3][..], &[3; 16], b"\x03\x02C\x0bc3.invalid\x23\x85\0\x02D\x04::1\x23\x86\0\0"].concat();
    assert!(mock.requests(ADD_VOTER)[0].ends_with(&voter));
    mock.node().refusal = 104;
    add(3, "").exits(1).says("belongs to another cluster");
}

#[test]
fn a_controller_is_removed_at_the_leader() {
    let leader = lagging();
    let follower = Mock::start(|node| (node.id, node.controllers) = (2, vec![(1, leader.port)]));
    let remove = format!("remove-controller -i 3 -d {DIRECTORY_3} --unregister");
    quorum(&follower, &format!("{remove} --dry-run")).exits(0).prints("DRY RUN of unregistering KRaft controller 3\n");
    assert!(follower.node().requests.is_empty());

    let wanted =
        format!("Removed KRaft controller 3 with directory id {DIRECTORY_3}\nUnregistered KRaft controller 3\n");
    assert_eq!(quorum(&follower, &remove).exits(0).stdout, wanted);
    assert_eq!(leader.requests(REMOVE_VOTER), [[&[0, 0, 0, 0, 3][..], &[3; 16], &[0]].concat()]);
    assert_eq!(leader.requests(UNREGISTER), [[0, 0, 0, 3, 0]]);
    leader.node().refusal = 35;
    assert_eq!(quorum(&follower, &remove).exits(1).says("dynamic quorum").stdout, "");
}

#[test]
fn a_change_whose_reply_is_lost_is_not_sent_again() {
    let (first, second) = (lagging(), lagging());
    first.node().hook = Some(Box::new(|key, _, frame| frame.retain(|_| key != REMOVE_VOTER)));
    kraftlog(&format!(
        "metadata-quorum --bootstrap-controller {first},{second} remove-controller -i 3 -d {DIRECTORY_3}"
    ))
    .exits(1)
    .says("may or may not have been made");
    assert_eq!((first.requests(REMOVE_VOTER).len(), second.requests(REMOVE_VOTER).len()), (1, 0));
}
