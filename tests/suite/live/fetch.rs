//! `fetch`: what a copy holds, resuming, following, and all that it refuses.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::live::mock::raft::Raft;
use crate::live::mock::{CLUSTER, DESCRIBE_CLUSTER, FETCH, FETCH_SNAPSHOT, Mock};
use crate::support::following::Following;
use crate::support::{self, Output, Scratch, assert_matches_schema, kraftlog};

/// A dynamic quorum, with snapshots at 43 in epoch 1 and at 88 in epoch 3.
const DYNAMIC: &str = "kafka-3.9/node-1";
/// A static quorum, with a snapshot at 46.
const STATIC: &str = "kafka-3.6/node-1";
const FIRST_SEGMENT: &str = "00000000000000000000.log";
const OLDER: &str = "00000000000000000043-0000000001.checkpoint";
const NEWER: &str = "00000000000000000088-0000000003.checkpoint";

fn leader_of(raft: Raft) -> Mock {
    Mock::start(|node| node.raft = raft)
}

struct Copy(Scratch);

impl Copy {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self(Scratch { path: folder.path().join("backups/copy"), folder })
    }

    fn arguments(&self, from: impl std::fmt::Display, more: &str) -> String {
        format!("fetch --bootstrap-controller {from} --into {} {more}", self.0)
    }

    fn fetch(&self, from: impl std::fmt::Display, more: &str) -> Output {
        kraftlog(&self.arguments(from, more))
    }

    fn files(&self) -> Vec<String> {
        let entries = self.0.log_file("").read_dir().unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn log(&self) -> Vec<u8> {
        let segments = self.files().into_iter().filter(|name| name.ends_with(".log"));
        segments.flat_map(|name| fs::read(self.0.log_file(&name)).unwrap()).collect()
    }

    #[track_caller]
    fn is_sound_and_like(&self, fixture: &str, point: &str) {
        let state = |source: String| {
            kraftlog(&format!("show records {source} --at {point} --show-secrets -o jsonl")).exits(0).stdout
        };
        assert_eq!(state(self.0.to_string()), state(format!("fixtures/{fixture}")));
        kraftlog(&format!("check {}", self.0)).exits(0);
    }
}

#[test]
fn a_copy_has_the_whole_log_and_the_newest_snapshot() {
    let (raft, copy) = (Raft::of(DYNAMIC), Copy::new());
    let summary = copy.fetch(leader_of(raft.clone()), "-o json").exits(0).json();
    assert_matches_schema("fetch", &summary);
    let figures = json!([summary["clusterId"], summary["firstOffset"], summary["lastOffset"], summary["snapshots"]]);
    assert_eq!(figures, json!([CLUSTER, 0, raft.end() - 1, [{"endOffset": 88, "epoch": 3}]]));
    assert_eq!(copy.log(), raft.bytes(0..i64::MAX));
    copy.is_sound_and_like(DYNAMIC, "20");
    copy.is_sound_and_like(DYNAMIC, "end");

    let meta = fs::read_to_string(copy.0.path.join("meta.properties")).unwrap();
    assert!(meta.contains("\nnode.id=-1\n") && meta.contains("\nkraftlog.copy.version=1\n"), "{meta}");
    let (root, folder) = (&copy.0.path, copy.0.log_file(""));
    let paths: [PathBuf; 5] =
        [root.clone(), root.join("meta.properties"), folder.join(FIRST_SEGMENT), folder.join(NEWER), folder];
    assert_eq!(
        paths.map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o700, 0o600, 0o600, 0o600, 0o700]
    );
}

#[test]
fn a_quorum_can_be_recovered_from_a_copy() {
    let copy = Copy::new();
    copy.fetch(leader_of(Raft::of(DYNAMIC)), "").exits(0);
    let into = copy.0.folder.path().join("recovered");
    let into = into.display();
    kraftlog(&format!("recover quorum {} --config fixtures/{DYNAMIC}.properties --into {into} --apply", copy.0))
        .exits(0);
    // Not the epochs, which a recovery from a backup raises.
    let partitions = |source: &str| {
        let output = kraftlog(&format!("show partitions {source} -o jsonl")).exits(0);
        ["topicId", "partition", "leader", "replicas", "isr", "directories"].map(|key| output.column(key))
    };
    assert_eq!(partitions(&into.to_string()), partitions(&format!("fixtures/{DYNAMIC}")));
}

#[test]
fn a_static_quorums_history_is_replayable_without_offset_0() {
    let (raft, copy) = (Raft::of(STATIC), Copy::new());
    let old = Mock::start(|node| (node.raft, node.is_old) = (raft.clone(), true));
    copy.fetch(&old, "").exits(2).says("pass --cluster-id");
    assert!(!copy.0.path.exists());
    copy.fetch(&old, &format!("--cluster-id {CLUSTER}")).exits(0).prints("holds offsets 1 to");
    assert_eq!(copy.log(), raft.bytes(1..i64::MAX));
    copy.is_sound_and_like(STATIC, "20");
}

#[test]
fn a_trimmed_log_is_copied_from_its_earliest_snapshot() {
    for (start, files) in
        [(43, &[OLDER, "00000000000000000043.log", NEWER][..]), (88, &[NEWER, "00000000000000000088.log"])]
    {
        let (mut raft, copy) = (Raft::of(DYNAMIC), Copy::new());
        raft.trim_to(start);
        copy.fetch(leader_of(raft.clone()), "").exits(0);
        assert_eq!(
            (copy.files(), copy.log()),
            (files.iter().map(ToString::to_string).collect(), raft.bytes(start..i64::MAX))
        );
        copy.is_sound_and_like(DYNAMIC, &start.to_string());
    }
}

#[test]
fn a_restarted_leader_gives_its_whole_log_though_not_its_earliest_snapshot() {
    // The first segment starts at 160, and the snapshots end at 184, 220 and 277.
    const TRIMMED: &str = "single/node-1";
    let raft = Raft { log_start: 160, ..Raft::of(TRIMMED) };
    let (fresh, left_behind) = (Copy::new(), Copy::new());
    left_behind.fetch(leader_of(Raft::of(DYNAMIC)), "").exits(0);
    for (copy, is_old) in [(fresh, false), (left_behind, true)] {
        let summary = copy
            .fetch(Mock::start(|node| (node.raft, node.is_old) = (raft.clone(), is_old)), "-o json")
            .exits(0)
            .json();
        assert_eq!(summary["snapshots"], json!([{"endOffset": 277, "epoch": 1}]));
        assert_eq!(copy.log(), raft.bytes(160..i64::MAX));
        copy.is_sound_and_like(TRIMMED, "end");
    }
}

#[test]
fn uncommitted_batches_are_left_until_they_commit() {
    let (raft, copy) = (Raft::of(DYNAMIC).until(42), Copy::new());
    let long = raft.batches.iter().rfind(|batch| batch.end - batch.base > 1).unwrap();
    let mock = leader_of(Raft { high_watermark: -1, ..raft.clone() });
    copy.fetch(&mock, "--timeout 2s").exits(2).says("no further committed record");
    assert!(copy.log().is_empty());
    mock.node().raft.high_watermark = long.base;
    copy.fetch(&mock, "").exits(0);
    assert_eq!(copy.log(), raft.bytes(0..long.base));

    mock.node().raft = Raft::of(DYNAMIC);
    copy.fetch(&mock, "").exits(0).says(&format!("resuming the earlier copy at offset {}", long.base));
    assert_eq!(copy.log(), Raft::of(DYNAMIC).bytes(0..i64::MAX));
    assert_eq!(copy.fetch(&mock, "-o json").exits(0).json()["fetchedBytes"], 0);
}

#[test]
fn a_cluster_id_from_a_windows_file_is_kept_whole() {
    let (mock, copy) = (leader_of(Raft::of(DYNAMIC)), Copy::new());
    mock.node().cluster_id = "production\r".into();
    copy.fetch(&mock, "").exits(0);
    copy.fetch(&mock, "").exits(0).says("resuming");
}

#[test]
fn what_a_crash_leaves_is_repaired_and_other_damage_is_left_alone() {
    let (raft, copy) = (Raft::of(DYNAMIC), Copy::new());
    let (mock, segment) = (leader_of(raft.clone()), copy.0.log_file(FIRST_SEGMENT));
    copy.fetch(&mock, "").exits(0);
    let crashes: [fn(&mut Vec<u8>); 2] = [|bytes| bytes.truncate(bytes.len() - 30), |bytes| bytes.extend([0; 4096])];
    for crash in crashes {
        support::edit(&segment, crash);
        fs::write(copy.0.log_file(&format!("{OLDER}.part")), "half").unwrap();
        copy.fetch(&mock, "").exits(0);
        assert_eq!((copy.log(), copy.files()), (raft.bytes(0..i64::MAX), vec![FIRST_SEGMENT.into(), NEWER.into()]));
    }
    support::edit(&segment, |bytes| bytes[100] ^= 1);
    let damaged = copy.log();
    copy.fetch(&mock, "").exits(2).says("the copy is damaged");
    assert_eq!(copy.log(), damaged);
}

#[test]
fn a_copy_that_fell_behind_the_leaders_log_keeps_its_old_files_aside() {
    let (mock, copy) = (leader_of(Raft::of(DYNAMIC).until(50)), Copy::new());
    let end = copy.fetch(&mock, "-o json").exits(0).json()["lastOffset"].as_i64().unwrap() + 1;
    mock.node().raft = Raft::of(DYNAMIC);
    mock.node().raft.trim_to(88);
    copy.fetch(&mock, "").exits(0).says(&format!("no longer has offsets {end} to 87"));
    assert_eq!(
        copy.files(),
        [&format!("{FIRST_SEGMENT}.deleted"), &format!("{OLDER}.deleted"), NEWER, "00000000000000000088.log"]
    );
    copy.is_sound_and_like(DYNAMIC, "end");
    kraftlog(&format!("dump {} --include-deleted --to 3", copy.0)).prints("LeaderChange");
}

#[test]
fn damage_from_the_leader_is_never_kept() {
    let (mut raft, copy) = (Raft::of(DYNAMIC), Copy::new());
    let bad = raft.batches[9].base;
    *raft.batches[9].bytes.last_mut().unwrap() ^= 1;
    copy.fetch(leader_of(raft.clone()), "").exits(2).says(&format!("log at offset {bad} is damaged")).says("CRC");
    assert_eq!(copy.log(), raft.bytes(0..bad));

    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes[500] ^= 1, |bytes| bytes.truncate(bytes.len() - 75)];
    for damage in damages {
        let mut raft = Raft::of(DYNAMIC);
        damage(raft.snapshots.get_mut(&(88, 3)).unwrap());
        copy.fetch(leader_of(raft), "").exits(2).says(&format!("snapshot {NEWER} is damaged"));
        assert_eq!(copy.files(), [FIRST_SEGMENT]);
    }
}

#[test]
fn a_snapshot_that_vanishes_or_a_line_that_drops_is_got_over() {
    let (mut raft, copy) = (Raft::of(DYNAMIC), Copy::new());
    raft.trim_to(43);
    let mock = leader_of(raft);
    mock.node().hook = Some(Box::new(|key, node, frame| match key {
        FETCH_SNAPSHOT => node.raft.trim_to(88),
        FETCH if node.requests.len() % 23 == 0 => frame.clear(),
        _ => {}
    }));
    copy.fetch(&mock, "").exits(0);
    assert_eq!(copy.files(), [NEWER, "00000000000000000088.log"]);
    copy.is_sound_and_like(DYNAMIC, "end");
}

#[test]
fn another_cluster_or_another_history_is_refused() {
    let (raft, copy) = (Raft::of(DYNAMIC).until(42), Copy::new());
    copy.fetch(leader_of(raft.clone()), "").exits(0);
    let before = copy.log();
    copy.fetch(Mock::start(|node| node.cluster_id = "other".into()), "").exits(2).says("belongs to another cluster");
    copy.fetch(leader_of(raft.clone()), "--cluster-id other").exits(2).says(&format!("is a copy of cluster {CLUSTER}"));
    // Formatted anew under the same id: the same offsets and epochs, with other records.
    copy.fetch(leader_of(Raft::of("kafka-4.4/node-1")), "")
        .exits(2)
        .says("they differ at offset")
        .says("keep this copy");
    copy.fetch(leader_of(raft.clone().until(20)), "").exits(2).says("it ends before offset");
    copy.fetch(Mock::start(|node| node.epoch = 0), "").exits(2).says("the leader is at epoch 0");
    assert_eq!(copy.log(), before);
}

#[test]
fn only_a_new_or_empty_directory_or_its_own_copy_is_written_to() {
    let (mock, node) = (leader_of(Raft::of(DYNAMIC)), Scratch::of(DYNAMIC));
    let into = |path: PathBuf| kraftlog(&format!("fetch --bootstrap-controller {mock} --into {}", path.display()));
    into(node.path.clone()).exits(2).says("is a Kafka node's directory");
    into(node.path.join("backup/today")).exits(2).says("a stray folder stops Kafka");
    into(node.path.join("meta.properties")).exits(2).says("is not a directory");
    into(node.folder.path().into()).exits(2).says("is not empty");
    assert!(mock.node().requests.is_empty() && !node.path.join(".lock").exists());

    let volume = node.folder.path().join("volume");
    fs::create_dir_all(volume.join("lost+found")).unwrap();
    into(volume.clone()).exits(0);
    support::edit(&volume.join("meta.properties"), |text| text.extend(b"kraftlog.copy.version=2\n"));
    into(volume).exits(2).says("is a copy in format 2");
}

#[test]
fn a_missing_permission_is_named() {
    let (mock, copy) = (leader_of(Raft::of(DYNAMIC)), Copy::new());
    mock.node().denied = vec![FETCH, DESCRIBE_CLUSTER];
    copy.fetch(&mock, "").exits(2).says("needs the ClusterAction permission");
    mock.node().denied = vec![DESCRIBE_CLUSTER];
    copy.fetch(&mock, "").exits(2).says("needs the Alter permission").says("--cluster-id");
    copy.fetch(&mock, &format!("--cluster-id {CLUSTER}")).exits(0);
    copy.fetch(&mock, "").exits(0);
}

#[test]
fn follow_outlasts_the_leader_and_drops_its_uncommitted_tail() {
    let (history, copy) = (Raft::of(DYNAMIC), Copy::new());
    let mut doomed = history.clone().until(42);
    let committed = doomed.end();
    let stranger = Raft::of(STATIC).batches.pop().unwrap();
    let bytes = [&committed.to_be_bytes()[..], &stranger.bytes[8..]].concat();
    doomed.batches.push(crate::live::mock::raft::Batch { base: committed, end: committed + 1, bytes, ..stranger });
    // A candidate that is cut off counts its epoch up, which must not make the next leader look stale.
    let heir = Mock::start(|node| (node.id, node.leader, node.epoch, node.raft) = (2, None, 900, history.clone()));
    let first = leader_of(doomed);
    first.node().controllers.push((2, heir.port));

    let mut follower = Following::start(&copy.arguments(&first, "--timeout 3s"));
    follower.await_note(&format!("caught up through offset {}", committed - 1));
    copy.fetch(&first, "").exits(2).says("another process is writing");
    first.node().is_dead = true;
    follower.await_note("still trying");
    let mut node = heir.node();
    (node.leader, node.epoch) = (Some(2), 8);
    drop(node);
    follower.await_note(&format!("node 2 at {heir} leads epoch 8"));
    follower.await_note(&format!("caught up through offset {}", history.end() - 1));
    follower.stop().exits(0).prints("from node 2");
    assert_eq!(copy.log(), history.bytes(0..i64::MAX));
}

#[test]
fn follow_ends_when_its_permission_is_taken_away() {
    let (mock, copy) = (leader_of(Raft::of(DYNAMIC)), Copy::new());
    let mut follower = Following::start(&copy.arguments(&mock, "--timeout 3s"));
    follower.await_note("caught up");
    mock.node().denied = vec![FETCH];
    follower.await_note("error: ");
    follower.await_end().exits(2);
}
