//! What the brokers' disks add. In `unclean`, the replicas of `ledger` are 11, 13 and 12. Broker 13 stopped at offset
//! 100, 12 at 150 and 11 at 210. Then `ledger-0` and the idle `ledger-2` elected 13, and `ledger-1` stayed offline.

use std::path::Path;

use serde_json::json;

use crate::forensics::story::Set::*;
use crate::forensics::story::*;
use crate::forensics::{assert_has, section, table};
use crate::support::{assert_matches_schema, fixture, kraftlog};

const UNCLEAN: &str = "fixtures/disks/unclean.tar.gz";

fn unpacked() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let archive = std::fs::File::open(fixture("disks/unclean.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(folder.path()).unwrap();
    folder
}

fn sources(folder: &Path, names: &[&str]) -> String {
    names.iter().map(|name| format!("{}/unclean/{name} ", folder.display())).collect()
}

fn losses(sources: &str) -> Vec<String> {
    let elections =
        table(&format!("timeline {sources}"), "election", "type name .loss .firstLostOffset .lastLostOffset .heldBy");
    let mut unclean: Vec<String> =
        elections.iter().filter_map(|line| line.strip_prefix("unclean ")).map(str::to_owned).collect();
    unclean.sort();
    unclean
}

#[test]
fn the_disks_tell_a_loss_from_none() {
    assert_eq!(losses(UNCLEAN), ["ledger-0 lost 100 209 11", "ledger-2 none - - -"]);
    assert_matches_schema("timeline", &kraftlog(&format!("timeline {UNCLEAN} -o json")).exits(0).json());
    let text = section(UNCLEAN, "Were messages lost?");
    assert_has(&text, "ledger-0: offsets 100 to 209 were lost; broker 11 still has them.");
    assert_has(&text, "ledger-2: nothing was lost.");
    kraftlog(&format!("why ledger-0 {UNCLEAN}"))
        .exits(0)
        .prints("offsets 100 to 209 were lost; broker 11 still has them");
    kraftlog(&format!("why ledger-2 {UNCLEAN}")).exits(0).prints("nothing was lost");
}

#[test]
fn bundles_tell_the_same() {
    let (folder, mut bundles) = (unpacked(), String::new());
    for names in [&["c1"][..], &["b11a", "b11b"], &["b12"], &["b13"]] {
        let bundle = folder.path().join(format!("{}.tar.gz", names[0]));
        kraftlog(&format!("bundle {} --into {}", sources(folder.path(), names), bundle.display())).exits(0);
        bundles += &format!("{} ", bundle.display());
    }
    assert_eq!(losses(&bundles), ["ledger-0 lost 100 209 11", "ledger-2 none - - -"]);
    kraftlog(&format!("why ledger-1 {bundles}")).exits(0).prints("It lacks offsets 150 to 209 (60 in all)");
    // A path within a bundle is of no use on the broker.
    assert_has(&section(&bundles, "What is still wrong"), "copy its folder ledger-0 to a safe place");
}

#[test]
fn without_the_former_leaders_disk_nothing_is_promised() {
    let folder = unpacked();
    assert_eq!(losses(&sources(folder.path(), &["c1"])), ["ledger-0 unknown - - -", "ledger-2 unknown - - -"]);
    let without_11 = sources(folder.path(), &["c1", "b12", "b13"]);
    assert_eq!(losses(&without_11), ["ledger-0 lost 100 149 12", "ledger-2 unknown - - -"]);
    assert_has(&section(&without_11, "Were messages lost?"), "later ones may be lost too");
    // Broker 11 has more than broker 12, so both must be copied.
    let steps = section(&without_11, "What is still wrong");
    assert_has(&steps, "Before you start broker 11, copy its folders ledger-0 and ledger-2");
    assert_has(&steps, "Before you start broker 12, copy its folder");
}

#[test]
fn a_copy_is_asked_for_before_the_broker_is_started() {
    let folder = unpacked();
    for names in [&["c1"][..], &["c1", "b11a", "b11b", "b12", "b13"]] {
        let steps = section(&sources(folder.path(), names), "What is still wrong");
        let (copy, start) = (steps.find("Before you start broker 11, copy"), steps.find("Start broker 11"));
        assert!(copy.is_some() && copy < start, "{steps}");
    }
}

#[test]
fn every_stopped_replica_that_may_hold_more_than_the_leader_is_to_be_copied() {
    let to_copy = |story: &Story| {
        let steps = section(&story.node.to_string(), "What is still wrong");
        Vec::from_iter((1..=6).filter(|broker| steps.contains(&format!("Before you start broker {broker}, copy"))))
    };
    // Broker 2 stops first, then 3, then 5 and last the leader. Broker 3 is elected.
    let mut story = Story::new(&[&[1, 2, 3, 5]]);
    story.then(60, &[change(0, &[Isr(&[1, 3, 5])]), fence(2)]);
    story.then(600, &[change(0, &[Isr(&[1, 5])]), fence(3)]);
    story.then(600, &[change(0, &[Isr(&[1])]), fence(5)]);
    story.then(600, &[change(0, &[Leader(NONE)]), fence(1)]);
    story.then(60, &[unfence(3), change(0, &[Isr(&[3]), Leader(3)])]);
    assert_eq!(to_copy(&story), [1, 5]);

    // The last leader comes back with a new disk, so the stale broker 3 has the only copy.
    let mut story = Story::new(&[&[2, 3]]);
    story.then(0, &[register_with_disks(2, 1, &[8]), unfence(2)]);
    story.then(60, &[change(0, &[Isr(&[2])]), fence(3)]);
    story.then(600, &[change(0, &[Leader(NONE)]), fence(2)]);
    story.then(60, &[register_with_disks(2, 2, &[9])]);
    story.then(1, &[unfence(2), change(0, &[Leader(2)])]);
    assert_eq!(to_copy(&story), [3]);
    assert_has(
        &section(&story.node.to_string(), "In short"),
        "without its old disk, which loses every earlier message",
    );
}

#[test]
fn the_replica_that_loses_least_is_recommended_with_or_without_disks() {
    let folder = unpacked();
    for source in [&sources(folder.path(), &["c1"]), UNCLEAN] {
        let answer = kraftlog(&format!("why ledger-1 {source} -o json")).exits(0).json();
        assert_matches_schema("why", &answer);
        assert_eq!(json!([answer["cleanCandidates"], answer["bestCandidate"]]), json!([[11], 12]));
        assert_has(&answer["advice"].to_string(), "Start broker 12, and keep brokers 11 and 13 stopped.");
    }
    let screen = kraftlog(&format!("why ledger-1 {UNCLEAN}")).exits(0);
    screen.prints("It lacks offsets 150 to 209 (60 in all)").prints("which lacks offsets 100 to 209 (110 in all)");
}

#[test]
fn the_disks_say_nothing_of_an_earlier_state() {
    let screen = kraftlog(&format!("why ledger-1 {UNCLEAN} --at 390")).exits(0).prints("inferred from the metadata");
    assert!(!screen.stdout.contains("150 to 209"));
}

#[test]
fn a_running_broker_that_kafka_would_prefer_has_to_stop() {
    let mut story = Story::new(&[&[1, 3, 5]]);
    story.then(60, &[change(0, &[Isr(&[1, 5])])]);
    story.then(600, &[change(0, &[Isr(&[1])])]);
    story.then(600, &[change(0, &[Leader(NONE)]), fence(1)]);
    let candidates = |story: &Story| {
        let answer = kraftlog(&format!("why t-0 {} -o json", story.node)).exits(0).json();
        json!([answer["uncleanCandidate"], answer["bestCandidate"]])
    };
    assert_eq!(candidates(&story), json!([3, 5]));
    kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("Stop broker 3, which Kafka would choose instead");
    story.then(1, &[fence(5)]);
    assert_eq!(candidates(&story), json!([3, 3]));
    let screen = kraftlog(&format!("why t-0 {}", story.node)).exits(0).prints("elect broker 5 (fenced");
    screen.prints("If broker 5 cannot be started, broker 3 is the best that is running");
}

#[test]
fn a_deleted_topic_is_named_with_what_is_left_of_it() {
    let deleted = "fixtures/disks/deleted.tar.gz";
    let incidents = table(&format!("timeline {deleted}"), "incident", "severity summary");
    assert!(incidents.iter().any(|it| it.starts_with("warning topics payments and orders deleted")), "{incidents:?}");
    assert_has(&section(deleted, "Were messages lost?"), "Its files are still on brokers 11 and 12");
}
