//! A plan names all that it loses, and asks before it loses what may have been committed.

use std::fs;

use crate::support::log::{NOON, batch_of_bytes, no_op};
use crate::support::{copy, edit};
use crate::write::{LOG, Site, batches, position_of, rows, topic};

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

fn needs_no_consent(site: &Site, line: &str) {
    assert_eq!(site.run(&format!("{line} -o json")).exits(0).json()["losesCommitted"], false);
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
            let length = if is_between_batches { position_of(bytes, 240) } else { 500 };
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
    site.run("recover log node-2 --cut-at 250 --bare --apply --accept-loss").exits(0);
    edit(&site.path("node-15").join(LOG).join("00000000000000000301-0000000001.checkpoint"), |bytes| bytes[500] ^= 1);
    let losses = told(&site, &format!("recover quorum node-2 node-15 {RECOVER}"), "losses");
    let hole = format!("offsets {} to 300, which no copy given holds", site.last_offset("node-2") + 1);
    assert!(losses.contains(&hole) && losses.contains("offsets 301 to "), "{losses}");
    needs_consent(&site, &format!("recover quorum node-2 node-15 {RECOVER}"));
}

/// A recovered static quorum begins its epoch with an election too, but only among the new voters.
#[test]
fn an_election_after_a_leap_in_epochs_disproves_no_commit() {
    const EPOCH_POSITION: usize = 12;
    let site = Site::with("diverged", &["node-1", "node-2", "node-1.properties"]);
    let lines = ["recover log node-1 --from-copy node-2", &format!("recover quorum node-1 node-2 {RECOVER}")];
    lines.iter().for_each(|line| needs_no_consent(&site, line));
    edit(&site.segment("node-2", 0), |bytes| {
        for (at, _) in batches(bytes).into_iter().filter(|(_, offset)| *offset >= 31) {
            bytes[at + EPOCH_POSITION..][..4].copy_from_slice(&1002i32.to_be_bytes());
        }
    });
    for name in ["leader-epoch-checkpoint", "quorum-state"] {
        fs::remove_file(site.path("node-2").join(LOG).join(name)).unwrap();
    }
    lines.iter().for_each(|line| needs_consent(&site, line));
}

#[test]
fn a_tail_that_a_majority_holds_was_committed_whatever_was_elected() {
    let site = Site::with("diverged", &["node-1", "node-2", "node-3", "node-1.properties"]);
    let line = format!("recover quorum . {RECOVER}");
    needs_no_consent(&site, &line);
    fs::remove_dir_all(site.path("node-3").join(LOG)).unwrap();
    copy(&site.path("node-1").join(LOG), &site.path("node-3").join(LOG));
    needs_consent(&site, &line);
    assert!(told(&site, &line, "losses").contains("from offset 31 of node 3"));
}

#[test]
fn a_tail_that_nothing_of_a_later_epoch_but_a_snapshot_replaces_needs_consent() {
    let site = Site::with("diverged", &["node-1", "node-2"]);
    let file = site.run("snapshot node-2 --at 36 --into saved").exits(0).stdout;
    let line = format!("recover log node-1 --from-copy {}", file.trim_end());
    needs_consent(&site, &line);
    assert!(told(&site, &line, "losses").contains("may have been committed"));
}

#[test]
fn a_damaged_snapshot_shows_that_the_log_went_further() {
    let site = Site::sole_voter();
    edit(&site.segment("node-1", 0), |bytes| bytes.truncate(position_of(bytes, 260)));
    edit(&site.path("node-1").join(LOG).join("00000000000000000269-0000000001.checkpoint"), |bytes| bytes[500] ^= 1);
    needs_consent(&site, "recover log node-1");
    assert!(told(&site, "recover log node-1", "losses").contains(" to 268, of which only a file's name"));
}

#[test]
fn cutting_a_transaction_needs_consent_once_it_has_ended() {
    let open = rows(&[("BeginTransaction", "")]) + &topic("t");
    for (input, is_ended) in [(open.clone(), false), (open + &rows(&[("EndTransaction", "")]), true)] {
        let site = Site::sole_voter();
        site.produce("node-1 --apply", &input).exits(0);
        let check = if is_ended { needs_consent } else { needs_no_consent };
        check(&site, "recover log node-1 --cut-at 277");
    }
}

/// `node-1` ends near offset 340, in epoch 1. `node-2` has only what follows offset 449, in epoch 3.
fn far_apart() -> Site {
    let site = Site::with("incident", &["node-1", "node-2"]);
    site.run("recover log node-1 --cut-at 345 --bare --apply --accept-loss").exits(0);
    [0, 206, 334].into_iter().for_each(|base| fs::remove_file(site.segment("node-2", base)).unwrap());
    for name in site.files(&format!("node-2/{LOG}")).keys().filter(|name| name.ends_with("-0000000001.checkpoint")) {
        fs::remove_file(site.path(&format!("node-2/{LOG}{name}"))).unwrap();
    }
    site
}

#[test]
fn a_snapshot_that_nothing_ties_to_the_log_replaces_it_only_with_consent() {
    let (site, line) = (far_apart(), "recover log node-1 --from-copy node-2");
    needs_consent(&site, line);
    let losses = told(&site, line, "losses");
    assert!(losses.contains("cannot be verified") && !losses.contains("is kept"), "{losses}");
    site.run("recover endpoints node-1 node-2 --voter 1@a:1 --risk-fork").exits(2).says(line);
    site.run(&format!("{line} --apply --accept-loss")).exits(0);
    assert_eq!(site.state("node-1"), site.state("node-2"));
}

#[test]
fn a_copy_that_begins_after_the_best_one_ends_is_lost_only_with_consent() {
    let site = far_apart();
    site.configure(1, "controller.quorum.bootstrap.servers=localhost:19001");
    site.run(&format!("recover quorum node-1 {RECOVER} --apply")).exits(0);
    let again = "recover quorum new node-2 --config node-1.properties --into new2";
    needs_consent(&site, again);
    assert!(told(&site, again, "losses").contains(" to 533 of node 2"));
}

#[test]
fn a_third_copy_bridges_two_that_share_no_offset() {
    let site = far_apart();
    site.run("recover log node-1 --from-copy node-2 --from-copy F/incident/node-15 --apply").exits(0);
    assert_eq!(site.log("node-1"), Site::with("incident", &["node-1"]).log("node-1"));
}

#[test]
fn a_later_snapshot_of_the_same_epoch_replaces_a_log_with_a_warning() {
    let (site, line) = (Site::with("incident", &["node-1"]), "recover log node-1 --from-copy F/incident/node-15");
    site.run("recover log node-1 --cut-at 250 --bare --apply --accept-loss").exits(0);
    assert!(told(&site, line, "warnings").contains("cannot be verified"));
    site.run(&format!("{line} --apply")).exits(0);
    assert_eq!(site.state("node-1"), site.state("F/incident/node-15"));
}

#[test]
fn a_bad_record_that_only_the_best_copy_holds_is_pointed_out() {
    let site = Site::with("upgrade", &["node-1", "node-1.properties"]);
    let line = format!("recover quorum node-1 F/upgrade/node-1 {RECOVER}");
    site.produce("node-1 --unchecked --apply", &rows(&[("EndTransaction", "")])).exits(0);
    site.run(&line).exits(2).says("offset 277").says("leave out the copies that hold it");
    site.run("recover undo node-1 --apply").exits(0);

    // It fits the state, but has a timestamp of its own, on which a controller exits.
    let record = [&[20, 0, 2, 0, 1, 8], &*no_op(), &[0]].concat();
    edit(&site.segment("node-1", 0), |bytes| bytes.extend(batch_of_bytes(277, 1, NOON, 0, 1, &record)));
    let warnings = told(&site, &line, "warnings");
    assert!(warnings.contains("offset 277 of node 1") && warnings.contains("another copy lacks"), "{warnings}");
}
