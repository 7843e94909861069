//! A plan names all that it loses, and asks before it loses what may have been committed.

use std::fs;

use crate::support::edit;
use crate::{LOG, Site, rows, topic};

const RECOVER: &str = "--config node-1.properties --into new";

/// One list of a plan, a line for each entry.
fn told(site: &Site, line: &str, key: &str) -> String {
    let plan = site.run(&format!("{line} -o json")).exits(0).json();
    plan[key].as_array().unwrap().iter().map(|entry| entry.as_str().unwrap().to_owned() + "\n").collect()
}

fn needs_consent(site: &Site, line: &str) {
    site.run(&format!("{line} --apply")).exits(2).says("--accept-loss");
    let losses = told(site, line, "losses");
    assert!(!losses.contains("never"), "{losses}");
}

#[test]
fn the_new_leader_is_not_told_to_move_its_new_log_aside() {
    let site = Site::with("upgrade", &["node-1", "node-1.properties"]);
    edit(&site.segment("node-1", 0), |bytes| *bytes.last_mut().unwrap() ^= 1);
    needs_consent(&site, &format!("recover quorum node-1 {RECOVER}"));
    let steps = told(&site, &format!("recover quorum node-1 {RECOVER}"), "nextSteps");
    assert!(steps.contains("in its place") && !steps.contains("aside there"), "{steps}");
}

#[test]
fn damage_from_below_a_snapshot_to_the_end_needs_consent() {
    let site = Site::with("incident", &["node-2"]);
    edit(&site.segment("node-2", 449), |bytes| bytes[512..].fill(0));
    needs_consent(&site, "recover log node-2");
    site.run("recover log node-2 --from-copy F/incident/node-2 --apply").exits(0);
    assert_eq!(site.last_offset("node-2"), 533);

    let site = Site::sole_voter();
    edit(&site.segment("node-1", 0), |bytes| bytes.truncate(3000));
    needs_consent(&site, "recover log node-1");
}

#[test]
fn a_producer_snapshot_shows_that_a_file_was_truncated() {
    for is_between_batches in [false, true] {
        let site = Site::with("single", &["node-1"]);
        fs::remove_file(site.path("node-1").join(LOG).join("00000000000000000277-0000000001.checkpoint")).unwrap();
        edit(&site.segment("node-1", 233), |bytes| {
            let length = if is_between_batches { crate::position_of(bytes, 240) } else { 500 };
            bytes.truncate(length);
        });
        needs_consent(&site, "recover log node-1");
        assert!(told(&site, "recover log node-1", "losses").contains(" to 277, "));
        site.run("recover log node-1 --apply --accept-loss").exits(0);
        site.run("recover log node-1 --apply").exits(0).says("nothing to do");
    }
}

#[test]
fn an_epoch_that_an_edit_wrote_disproves_no_commit() {
    let site = Site::with("diverged", &["node-1", "node-2", "node-3", "node-11", "node-1.properties"]);
    site.run(&format!("recover quorum node-1 {RECOVER} --apply")).exits(0);
    let again = "recover quorum new node-2 node-11 --config node-1.properties --into new2";
    needs_consent(&site, again);
    assert!(told(&site, again, "nextSteps").contains("node 11 (node-11), and move"));
    needs_consent(&site, "recover log node-2 node-3 --from-copy new");
}

#[test]
fn a_cut_prints_the_dump_that_saves_its_whole_batch() {
    let site = Site::sole_voter();
    let input = topic("good") + &rows(&[("UnregisterBroker", r#""brokerId":9,"brokerEpoch":1"#)]);
    site.produce("node-1 --unchecked --apply", &input).exits(0);
    let warnings = told(&site, "recover log node-1 --cut-at 278", "warnings");
    assert!(warnings.contains("`kraftlog dump node-1 --from 277 -o jsonl --show-secrets`"), "{warnings}");
}

#[test]
fn a_cut_across_a_voters_record_names_the_voters_that_return() {
    let site = Site::with("incident", &["node-2", "node-1.properties"]);
    assert!(!told(&site, "recover log node-2 --cut-at 530", "warnings").contains("change of the voters"));
    site.run(&format!("recover quorum node-2 {RECOVER} --apply")).exits(0);
    let warnings = told(&site, "recover log new --cut-at 530", "warnings");
    assert!(warnings.contains("3@127.0.0.1:20003") && warnings.contains("recover quorum"), "{warnings}");
}

#[test]
fn a_hole_that_no_copy_holds_is_named_as_unknown() {
    let site = Site::with("incident", &["node-2", "node-15", "node-1.properties"]);
    site.run("recover log node-2 --cut-at 250 --apply --accept-loss").exits(0);
    edit(&site.path("node-15").join(LOG).join("00000000000000000301-0000000001.checkpoint"), |bytes| bytes[500] ^= 1);
    let losses = told(&site, &format!("recover quorum node-2 node-15 {RECOVER}"), "losses");
    let hole = format!("offsets {} to 300, which no copy given holds", site.last_offset("node-2") + 1);
    assert!(losses.contains(&hole) && losses.contains("offsets 301 to "), "{losses}");
}
