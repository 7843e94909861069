//! Where copies part, what a majority holds, and which is best.

use std::fs;

use serde_json::{Value, json};

use crate::check::rig::*;
use crate::support::log::{no_op, record, topic};
use crate::support::{assert_matches_schema, kraftlog};

/// `divergesAt`, `majorityOffset`, `committedOffset` and `best`.
fn gist(comparison: &Value) -> Value {
    assert_matches_schema("compare", comparison);
    ["divergesAt", "majorityOffset", "committedOffset", "best"].iter().map(|key| comparison[key].clone()).collect()
}

fn compare(sources: &str, status: i32) -> Value {
    gist(&kraftlog(&format!("compare {sources} -o json")).exits(status).json())
}

#[test]
fn an_old_leader_s_tail_is_shown_and_is_no_error() {
    assert_eq!(compare("fixtures/diverged", 0), json!([31, 71, 71, 2]));
    let text = kraftlog("compare fixtures/diverged").exits(0).prints("parts at 31");
    text.prints("Only this copy holds offsets 31 to 39: 1 new topic (phantom)");
    kraftlog("compare fixtures/diverged --strict").exits(1);
}

#[test]
fn a_tail_that_an_edit_replaced_may_have_been_committed() {
    const DOUBT: &str = "no election that proves";
    assert!(!kraftlog("compare fixtures/diverged -o json").exits(0).stdout.contains(DOUBT));
    let rig = Rig::new();
    append(&rig.clone_node(11).join(SEGMENT), None, &[topic("b", 8)]);
    append(&rig.file(SEGMENT), Some(1001), &[topic("a", 7)]);
    assert_says(&rig.finding("uncommitted-tail"), "message", DOUBT);
}

#[test]
fn a_minority_proves_only_what_its_own_log_does() {
    // Leader 2 wrote records in the epoch that begins at 31, so everything before was committed.
    assert_eq!(compare("fixtures/diverged/node-2 fixtures/diverged/node-11", 0), json!([null, null, 30, 2]));
    assert_eq!(compare("fixtures/diverged/node-1 fixtures/diverged/node-2", 0), json!([31, 30, 30, 2]));
}

#[test]
fn two_copies_of_one_voter_are_not_a_majority() {
    let rig = Rig::of("diverged");
    assert_eq!(compare(&format!("fixtures/diverged/node-2 {}", rig.path("node-2").display()), 0)[1], Value::Null);
}

#[test]
fn equal_snapshots_and_lag_are_no_difference() {
    assert_eq!(compare("fixtures/incident", 0), json!([null, 533, 533, 1]));
}

#[test]
fn a_fork_with_equal_offsets_and_epochs_is_an_error() {
    let rig = Rig::new();
    edit_batches(&rig.clone_node(11).join(SEGMENT), |all| {
        forge(all.iter_mut().find(|it| base_offset(it) == 270).unwrap(), b"replicas\x021", b"replicas\x022")
    });
    let output = rig.run("compare -o json").exits(1);
    assert_eq!(
        (gist(&output.json()), &output.json()["findings"][0]["code"]),
        (json!([270, 276, 276, 1]), &"forked-log".into())
    );
}

#[test]
fn a_fork_is_found_far_into_a_long_log() {
    let rig = Rig::new();
    rig.append(&vec![no_op(); 9000]);
    append(&rig.clone_node(11).join(SEGMENT), None, &[topic("b", 8)]);
    rig.append(&[topic("a", 7)]);
    assert_eq!(rig.run("compare -o json").exits(1).json()["divergesAt"], END + 9000);
}

#[test]
fn a_flipped_epoch_does_not_make_a_copy_the_best() {
    let rig = Rig::new();
    edit_batches(&rig.clone_node(11).join(SEGMENT), |all| all.last_mut().unwrap()[EPOCH + 1] ^= 1);
    rig.append(&[no_op()]);
    assert_eq!(gist(&rig.run("compare -o json").exits(1).json()), json!([null, 277, 277, 1]));
}

#[test]
fn a_snapshot_counts_where_the_segments_are_gone() {
    let rig = Rig::new();
    let other = rig.clone_node(11);
    fs::remove_file(other.join(SEGMENT)).unwrap();
    fs::remove_file(rig.file(SNAPSHOT)).unwrap();
    rig.lose(265..END);
    assert_eq!(gist(&rig.run("compare -o json").exits(0).json()), json!([null, 264, 268, 11]));
}

#[test]
fn logs_that_share_no_batch_are_compared_through_a_snapshot() {
    let rig = Rig::new();
    let other = rig.clone_node(11);
    for file in other.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|file| !file.ends_with(SNAPSHOT)) {
        fs::remove_file(file).unwrap();
    }
    rig.run("compare").exits(0);
    edit_batches(&other.join(SNAPSHOT), |all| forge(&mut all[1], b"before-30", b"before-3x"));
    assert_eq!(rig.run("compare -o json").exits(1).json()["divergesAt"], 268);
}

#[test]
fn another_copy_s_log_vouches_for_a_snapshot_whose_own_is_gone() {
    let rig = Rig::new();
    fs::remove_file(rig.clone_node(11).join(SNAPSHOT)).unwrap();
    rig.lose(0..269);
    rig.run("compare").exits(0);
    rig.batches(SNAPSHOT, |all| forge(&mut all[1], b"before-30", b"before-3x"));
    rig.run("compare").exits(1).prints("against the log of node 11").prints("lacks topic before-30");
}

#[test]
fn clusters_are_never_mixed() {
    kraftlog("compare fixtures/upgrade fixtures/single").exits(2).says("give the nodes of one cluster");
}

#[test]
fn csv_has_a_row_for_each_copy() {
    let csv = kraftlog("compare fixtures/diverged -o csv").exits(0).stdout;
    let ids: Vec<_> = csv.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(ids, ["nodeId", "1", "2", "3", "11"]);
}

#[test]
fn recovery_is_not_steered_to_a_record_that_cannot_be_replayed() {
    for bad in [fence(11, 9999), record(99, &[])] {
        let rig = Rig::new();
        rig.clone_node(11);
        rig.append(&[no_op(), bad]);
        assert_eq!(rig.run("compare -o json").exits(0).json()["best"], 1);
        rig.run("compare").prints("unreplayable-tail on node 1");
        assert_eq!(rig.finding("unreplayable-tail")["offset"], END + 1);
        assert_says(&rig.finding("copy-behind"), "hint", "keep this copy");
    }
}

#[test]
fn a_bad_record_that_all_copies_hold_favours_none() {
    let rig = Rig::new();
    rig.append(&[fence(11, 9999)]);
    rig.clone_node(11);
    rig.append(&[no_op()]);
    assert!(rig.findings().iter().all(|finding| finding["code"] != "unreplayable-tail"));
    assert_says(&rig.finding("copy-behind"), "hint", "Do not recover from this copy");
}

#[test]
fn a_renamed_snapshot_is_left_out() {
    let rig = Rig::new();
    fs::copy(rig.file(SNAPSHOT), rig.path("renamed")).unwrap();
    let renamed = format!("compare {}", rig.path("renamed").display());
    let comparison = kraftlog(&format!("{renamed} fixtures/upgrade/node-1 -o json")).exits(0).says("left out").json();
    assert_eq!((comparison["copies"].as_array().unwrap().len(), &comparison["findings"]), (1, &json!([])));
    kraftlog(&renamed).exits(2).says("is unknown");
}

#[test]
fn segments_that_roll_at_other_offsets_are_no_difference() {
    let rig = Rig::new();
    (0..5).for_each(|_| rig.append(&vec![no_op(); 2000]));
    rig.clone_node(11);
    rig.lose(END + 6000..END + 6000);
    assert_eq!(rig.run("compare -o json").exits(0).json()["identical"], true);
}

#[test]
fn a_fork_is_found_behind_a_repeated_batch() {
    let rig = Rig::new();
    append(&rig.clone_node(11).join(SEGMENT), None, &[topic("b", 8)]);
    rig.batches(SEGMENT, |all| all.push(all.last().unwrap().clone()));
    rig.append(&[topic("a", 7)]);
    assert_eq!(rig.run("compare -o json").exits(1).json()["divergesAt"], END);
}
