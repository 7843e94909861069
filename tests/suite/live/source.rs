//! A running cluster as a SOURCE: its answers, finding its controllers, following it, and what refuses it.

use std::process::Stdio;

use serde_json::json;

use crate::live::mock::raft::{Batch, Raft};
use crate::live::mock::{
    self, CLUSTER, DESCRIBE_CLUSTER, DESCRIBE_CONFIGS, DESCRIBE_QUORUM, FETCH, FETCH_SNAPSHOT, Mock,
};
use crate::support::following::Following;
use crate::support::log::{NOON, batch, no_op, topic};
use crate::support::{Output, Scratch, command, kraftlog};

const DYNAMIC: &str = "kafka-3.9/node-1";

fn leader_of(raft: Raft) -> Mock {
    Mock::start(|node| node.raft = raft)
}

/// A broker that knows this controller.
fn broker_of(controller: &Mock, is_old: bool) -> Mock {
    Mock::start(|node| {
        (node.is_broker, node.is_old, node.names_real_ports) = (true, is_old, true);
        node.controllers = vec![(1, controller.port)];
    })
}

/// Commits a batch of one record, a second after the one before.
fn commit(raft: &mut Raft, epoch: i32, record: Vec<u8>) {
    let base = raft.end();
    let bytes = batch(base, epoch, NOON + 1000 * base, &[record]);
    raft.batches.push(Batch { base, end: base + 1, epoch, bytes });
    raft.high_watermark = raft.end();
}

fn log_of(records: impl IntoIterator<Item = Vec<u8>>) -> Raft {
    let mut raft = Raft::default();
    records.into_iter().for_each(|record| commit(&mut raft, 7, record));
    raft
}

#[test]
fn every_reader_gives_the_directorys_answers_and_writes_nothing() {
    let (mock, scratch) = (leader_of(Raft::of(DYNAMIC)), tempfile::tempdir().unwrap());
    let directory = format!("fixtures/{DYNAMIC}");
    mock.node().cluster_id =
        kraftlog(&format!("status {directory} -o json")).json()["clusterId"].as_str().unwrap().into();
    let address = format!("kafka://{mock}");
    let live = |line: &str| {
        let mut command = command();
        command.current_dir(&scratch).env("TMPDIR", scratch.path()).env("HOME", scratch.path());
        Output::of(command.args(line.replace("SOURCE", &address).split(' ')))
    };
    for line in [
        "dump SOURCE -o jsonl",
        "show records SOURCE -o jsonl",
        "show partitions SOURCE --at 60 -o jsonl",
        "history all SOURCE -o jsonl",
        "timeline SOURCE -o jsonl",
        "timeline SOURCE --include-deleted -o csv",
        "diff SOURCE --from 20 -o jsonl",
        "can User:nobody read topic:orders SOURCE -o json",
        "shell SOURCE -c tree",
    ] {
        let (got, wanted) = (live(line), kraftlog(&line.replace("SOURCE", &directory)));
        assert!(!wanted.stdout.is_empty(), "{line}: {wanted:?}");
        assert_eq!((got.status, got.stdout), (wanted.status, wanted.stdout), "{line}: {}", got.stderr);
    }
    for line in ["status SOURCE", "stats SOURCE", "check SOURCE"] {
        live(line).exits(0);
    }
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
    kraftlog(&format!("compare {directory} {address}")).exits(0).prints(&address);
    assert!(kraftlog(&format!("diff {directory} --against {address} -o jsonl")).exits(0).rows().is_empty());
}

#[test]
fn only_what_is_committed_is_read() {
    let mock = leader_of(Raft { high_watermark: 1, ..log_of([topic("committed", 1), topic("pending", 2)]) });
    assert_eq!(kraftlog(&format!("show topics kafka://{mock} -o jsonl")).exits(0).column("topic"), ["committed"]);
    let status = kraftlog(&format!("status kafka://{mock}")).exits(0);
    status.prints(&format!("the running cluster {CLUSTER}")).prints("through 0, since only committed records");
}

#[test]
fn a_trimmed_log_is_read_from_its_earliest_snapshot() {
    let mut raft = Raft::of(DYNAMIC);
    raft.trim_to(43);
    let state = |source: &str| kraftlog(&format!("show records {source} --at 50 -o jsonl")).exits(0).stdout;
    assert_eq!(state(&format!("KAFKA://{}/", leader_of(raft))), state(&format!("fixtures/{DYNAMIC}")));
}

#[test]
fn the_client_file_is_used() {
    let mock = Mock::start(|node| (node.raft, node.tls) = (Raft::of(DYNAMIC), mock::tls("server.pem", false)));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "security.protocol=SSL\nssl.truststore.location=fixtures/tls/ca.pem\n").unwrap();
    for reader in ["status", "timeline", "check"] {
        kraftlog(&format!("{reader} kafka://{mock}")).exits(2).says("pass --command-config");
        kraftlog(&format!("{reader} kafka://{mock} --command-config {}", file.path().display())).exits(0);
    }
    let with_file = format!("kafka://{mock} --command-config {}", file.path().display());
    let suggested = format!("why clicks-0 {with_file}");
    kraftlog(&format!("timeline {with_file}")).prints(&format!("kraftlog {suggested}"));
    kraftlog(&suggested).exits(0);
}

#[test]
fn a_controller_that_keeps_its_clusters_id_is_read_all_the_same() {
    let old = Mock::start(|node| (node.raft, node.is_old) = (Raft::of(DYNAMIC), true));
    let guarded = Mock::start(|node| (node.raft, node.denied) = (Raft::of(DYNAMIC), vec![DESCRIBE_CLUSTER]));
    for mock in [old, guarded] {
        let output =
            kraftlog(&format!("timeline kafka://{mock} -o jsonl")).exits(0).says("the cluster's id is unknown");
        assert_eq!(output.rows()[0].get("clusterId"), Some(&json!(null)));
        kraftlog(&format!("check kafka://{mock}")).exits(0);
    }
}

#[test]
fn a_broker_tells_where_the_controllers_are() {
    let controller = Mock::start(|node| (node.raft, node.is_old) = (Raft::of(DYNAMIC), true));
    let status = |broker: &Mock| kraftlog(&format!("status kafka://{broker} -o json"));
    let (new, old) = (broker_of(&controller, false), broker_of(&controller, true));
    new.node().denied = vec![DESCRIBE_CONFIGS];
    for broker in [&new, &old] {
        assert_eq!(status(broker).exits(0).says(&format!("kafka://{controller}")).json()["clusterId"], CLUSTER);
        assert!(broker.requests(FETCH).is_empty());
    }
    new.node().denied = vec![DESCRIBE_QUORUM];
    status(&new).exits(0);

    old.node().denied = vec![DESCRIBE_CONFIGS];
    status(&old).exits(2).says("does not say where the controllers are").says("controller.quorum.voters");
    // As when a broker names localhost, and another cluster runs there.
    controller.node().cluster_id = "other".into();
    status(&new).exits(2).says("the controllers that it names fail").says("belongs to another cluster");
}

#[test]
fn a_mistake_in_the_address_is_named() {
    kraftlog("status kafka://127.0.0.1").exits(2).says("'127.0.0.1' is not HOST:PORT");
    kraftlog("status kafka://").exits(2).says("the list of addresses is empty");
    let mock = Mock::start(|node| node.leader = None);
    for bare in [format!("{mock}"), format!("CONTROLLER://{mock},{mock}")] {
        kraftlog(&format!("status {bare}")).exits(2).says("write kafka://HOST:PORT");
    }
    assert!(mock.node().requests.is_empty());
    kraftlog(&format!("status kafka://{mock} --timeout 2s")).exits(2).says("no leader answered within 2.0 s");
}

#[test]
fn a_snapshot_past_the_limit_is_refused_at_its_first_piece() {
    let mut raft = Raft::of(DYNAMIC);
    raft.trim_to(88);
    let size = (raft.snapshots[&(88, 3)].len() as i64).to_be_bytes();
    let mock = leader_of(raft);
    mock.node().hook = Some(Box::new(move |key, _, frame| {
        if key == FETCH_SNAPSHOT {
            let at = frame.windows(8).position(|bytes| bytes == size).unwrap();
            frame[at..at + 8].copy_from_slice(&((512 << 20) + 1_i64).to_be_bytes());
        }
    }));
    let fetch = format!("kraftlog fetch --bootstrap-controller {mock} --into DIR");
    kraftlog(&format!("status kafka://{mock}")).exits(2).says("at most 512 MiB").says(&fetch);
    assert_eq!(mock.requests(FETCH_SNAPSHOT).len(), 1);
}

#[test]
fn a_bundle_of_it_reads_like_the_cluster() {
    let (mock, folder) = (leader_of(Raft::of(DYNAMIC)), tempfile::tempdir().unwrap());
    let bundle = folder.path().join("bundle.tar.gz").display().to_string();
    kraftlog(&format!("bundle kafka://{mock} --into {bundle}")).exits(0).says("gives only the metadata log");
    let timeline = |source: &str| kraftlog(&format!("timeline {source} -o jsonl")).exits(0).stdout;
    assert_eq!(timeline(&bundle), timeline(&format!("kafka://{mock}")));
}

#[test]
fn edits_refuse_it_without_connecting() {
    let (mock, node) = (leader_of(Raft::of(DYNAMIC)), Scratch::of(DYNAMIC));
    let (config, into) = (format!("fixtures/{DYNAMIC}.properties"), node.folder.path().join("new"));
    for line in [
        "produce SOURCE".to_owned(),
        "recover log SOURCE".to_owned(),
        format!("recover log {node} --from-copy SOURCE"),
        format!("recover quorum SOURCE --config {config} --into {}", into.display()),
        "recover topic orders SOURCE".to_owned(),
        format!("recover folders {node} --metadata SOURCE"),
    ] {
        let line = line.replace("SOURCE", &format!("kafka://{mock}"));
        kraftlog(&format!("{line} --apply")).exits(2).says("is a running cluster").says("kraftlog fetch");
    }
    assert!(mock.node().requests.is_empty() && !into.exists());
}

#[test]
fn the_shell_reloads_it() {
    use std::io::{BufRead, BufReader, Write};
    let mock = leader_of(log_of([topic("first", 1)]));
    let mut command = command();
    command.args(["shell", &format!("kafka://{mock}")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut shell = command.stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) = (shell.stdin.take().unwrap(), BufReader::new(shell.stdout.take().unwrap()).lines());
    writeln!(input, "ls /topics").unwrap();
    assert!(output.next().unwrap().unwrap().contains("first"));
    commit(&mut mock.node().raft, 7, topic("second", 2));
    writeln!(input, "reload\nls /topics").unwrap();
    drop(input);
    assert!(output.any(|line| line.unwrap().contains("second")));
    output.for_each(drop);
    assert!(shell.wait().unwrap().success());
}

#[test]
fn followers_tell_of_a_leader_that_hangs_and_go_on_with_the_next() {
    let raft = log_of([topic("first", 1)]);
    let heir = Mock::start(|node| (node.id, node.leader, node.raft) = (2, None, raft.clone()));
    let (first, copy) = (leader_of(raft), tempfile::tempdir().unwrap());
    first.node().controllers.push((2, heir.port));
    let mut readers = ["history topics", "timeline", "dump"]
        .map(|reader| Following::caught_up(&format!("{reader} kafka://{first} --timeout 5s -o jsonl")));
    let into = copy.path().display();
    let mut fetch = Following::caught_up(&format!("fetch --bootstrap-controller {first} --timeout 5s --into {into}"));

    first.node().is_frozen = true;
    for follower in readers.iter_mut().chain([&mut fetch]) {
        follower.await_note("the leader is silent: no leader has answered");
    }
    let mut node = heir.node();
    (node.leader, node.epoch) = (Some(2), 8);
    commit(&mut node.raft, 8, topic("second", 2));
    drop(node);
    for follower in readers.iter_mut().chain([&mut fetch]) {
        follower.await_note("a leader is at work again");
    }
    for reader in &mut readers[..2] {
        assert_eq!(reader.await_rows("\"topic\":\"second\"").pop().unwrap()["clusterId"], CLUSTER);
    }
    readers[2].await_rows("second");
    fetch.stop().exits(0).prints("from node 2");
}

#[test]
fn followers_tell_of_a_leader_that_answers_but_commits_nothing() {
    let (mock, copy) = (leader_of(log_of([no_op(), no_op()])), tempfile::tempdir().unwrap());
    let fetch = format!("fetch --bootstrap-controller {mock} --into {}", copy.path().display());
    let mut followers = [format!("timeline kafka://{mock}"), fetch].map(|line| Following::start(&line));
    followers.iter_mut().for_each(|follower| follower.await_note("silent: no record has come"));
    commit(&mut mock.node().raft, 7, no_op());
    followers.iter_mut().for_each(|follower| follower.await_note("a leader is at work again"));
}

#[test]
fn a_follower_goes_on_when_the_leader_has_trimmed_what_it_missed() {
    let mock = leader_of(Raft::of(DYNAMIC).until(50));
    let mut follower = Following::caught_up(&format!("history topics kafka://{mock} --from end -o jsonl"));
    let mut raft = Raft::of(DYNAMIC);
    raft.trim_to(88);
    commit(&mut raft, 7, topic("later", 1));
    mock.node().raft = raft;
    assert_eq!(follower.await_rows("later")[0]["event"], "baseline");
    assert!(!follower.stop().says("to 87, so what happened there is not shown").stderr.contains("error"));
}

#[test]
fn a_follower_stops_at_a_cluster_that_was_rebuilt() {
    let mock = leader_of(log_of([topic("first", 1), topic("second", 2)]));
    let mut follower = Following::caught_up(&format!("history topics kafka://{mock}"));
    let mut node = mock.node();
    (node.raft, node.epoch) = (log_of([topic("other", 3), topic("history", 4)]), 8);
    drop(node);
    follower.await_note("error: ");
    follower.await_end().exits(2).says("they differ at offset 1").says("run the command again");
}
