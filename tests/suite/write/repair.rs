//! `recover log`, `recover snapshot` and `snapshot`.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{assert_matches_schema, copy, edit};
use crate::write::{LOG, NO_OP, Site, batches, position_of, rows, topic};

const HEALTHY: &str = "F/upgrade/node-1";
const RECORDS_POSITION: usize = 61;

fn flip(site: &Site, offset: i64, position: usize) {
    edit(&site.segment("node-1", 0), |bytes| {
        let at = position_of(bytes, offset) + position;
        bytes[at] ^= 4;
    });
}

fn newest_snapshot(site: &Site) -> PathBuf {
    site.path("node-1").join(LOG).join("00000000000000000269-0000000001.checkpoint")
}

/// Applies a command, after which the node must be sound and the command have nothing left to do.
fn mend(site: &Site, line: &str) -> String {
    let plan = site.run(&format!("{line} --apply")).exits(0).stdout;
    site.run("check node-1").exits(0);
    let files = site.files("node-1");
    site.run(&format!("{line} --apply")).exits(0).says("nothing to do");
    assert_eq!(site.files("node-1"), files);
    plan
}

#[test]
fn a_wrong_header_is_corrected_without_loss() {
    for position in [6, 11, 14, 16] {
        let site = Site::sole_voter();
        let original = site.log("node-1");
        flip(&site, 272, position);
        assert!(mend(&site, "recover log node-1").contains("correct the batch header at offset 272"));
        assert_eq!(site.log("node-1"), original);
    }
}

#[test]
fn damage_under_a_snapshot_costs_only_history() {
    let site = Site::sole_voter();
    flip(&site, 140, RECORDS_POSITION);
    assert!(mend(&site, "recover log node-1").contains("history of offsets 0 to 140"));
    assert_eq!((site.last_offset("node-1"), site.state("node-1")), (276, site.state(HEALTHY)));
}

#[test]
fn a_cut_names_its_losses_and_needs_consent() {
    let site = Site::sole_voter();
    flip(&site, 269, RECORDS_POSITION);
    let damaged = site.files("node-1");
    site.run("recover log node-1 --apply")
        .exits(2)
        .prints("min.insync.replicas of topic guarded")
        .says("--accept-loss");
    assert_matches_schema("recover", &site.run("recover log node-1 -o json").exits(0).json());
    assert_eq!(site.files("node-1"), damaged);
    mend(&site, "recover log node-1 --accept-loss --bare");
    assert_eq!(site.state("node-1"), site.state(&format!("{HEALTHY} --at 268")));
    site.run("recover undo node-1 --apply").exits(0);
    assert_eq!(site.files("node-1"), damaged);
}

#[test]
fn a_torn_tail_needs_no_consent() {
    let site = Site::sole_voter();
    edit(&site.segment("node-1", 0), |bytes| bytes.truncate(bytes.len() - 5));
    mend(&site, "recover log node-1");
    assert_eq!(site.last_offset("node-1"), 275);
}

#[test]
fn any_damage_is_restored_from_a_brokers_copy_and_never_costs_more_than_a_cut() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..12 {
        let site = Site::with("incident", &["node-1"]);
        let (original, mut first_damaged) = (site.log("node-1"), i64::MAX);
        let mut bases = [0, 206, 334, 449];
        rng.shuffle(&mut bases);
        for base in &bases[..rng.usize(1..3)] {
            edit(&site.segment("node-1", *base), |bytes| {
                let at = rng.usize(..bytes.len());
                let (_, offset) = batches(bytes).into_iter().rfind(|(start, _)| *start <= at).unwrap();
                first_damaged = first_damaged.min(offset);
                match rng.u8(..3) {
                    0 => bytes.truncate(at | 1),
                    1 => bytes[at..].iter_mut().take(rng.usize(1..3000)).for_each(|byte| *byte = 0),
                    _ => bytes[at] ^= 1 << rng.u8(..8),
                }
            });
        }
        copy(&site.path("node-1"), &site.path("alone"));
        mend(&site, "recover log node-1 --from-copy F/incident/node-12");
        assert_eq!(site.log("node-1"), original);

        let alone = site.run("recover log alone --apply --accept-loss");
        if !alone.stderr.contains("Kafka would skip them") {
            alone.exits(0);
            let last = site.last_offset("alone");
            assert!(last >= (first_damaged - 1).max(300), "{last}, with damage at {first_damaged}");
            assert_eq!(site.state("alone"), site.state(&format!("node-1 --at {last}")));
        }
    }
}

#[test]
fn a_member_of_a_quorum_is_told_of_the_better_way() {
    for (node, advice) in [("node-1", "other voters (2, 3) have a leader"), ("node-15", "does not vote")] {
        let site = Site::with("incident", &[node]);
        edit(&site.segment(node, 334), |bytes| bytes[RECORDS_POSITION] ^= 1);
        site.run(&format!("recover log {node}")).exits(0).prints(advice).prints("wipe");
    }
}

#[test]
fn a_lost_beginning_comes_from_another_copys_snapshot() {
    let site = Site::with("incident", &["node-1"]);
    for name in site.files(&format!("node-1/{LOG}")).keys().filter(|name| name.ends_with(".checkpoint")) {
        fs::remove_file(site.path(&format!("node-1/{LOG}{name}"))).unwrap();
    }
    fs::remove_file(site.segment("node-1", 0)).unwrap();
    site.run("recover log node-1").exits(2).says("--from-copy");
    site.run("recover snapshot node-1").exits(2).says("--from-copy");
    mend(&site, "recover log node-1 --from-copy F/incident/node-15");
    assert_eq!(site.state("node-1"), site.state("F/incident/node-1"));
}

#[test]
fn a_copy_of_another_history_is_not_used() {
    let site = Site::sole_voter();
    copy(&site.path("node-1"), &site.path("fork"));
    site.produce("node-1 --apply", &topic("ours")).exits(0);
    site.produce("fork --apply", &topic("theirs")).exits(0);
    site.run("recover log node-1 --from-copy fork").exits(2).says("have forked").says("offset 277");
    site.run("recover log node-1 --from-copy F/incident/node-2").exits(2).says("one cluster only");

    // Node 1's tail was never committed, so it cannot stand in for what node 2 has lost there.
    let site = Site::with("diverged", &["node-1", "node-2"]);
    let offset = site.run("compare . -o json").json()["divergesAt"].as_i64().unwrap();
    edit(&site.segment("node-2", 0), |bytes| {
        let at = position_of(bytes, offset);
        bytes[at + RECORDS_POSITION] ^= 1;
    });
    site.run("recover log node-2 --from-copy node-1 --apply --accept-loss").exits(0);
    assert_eq!(site.last_offset("node-2"), offset - 1);
}

#[test]
fn a_shorter_copy_is_used_as_far_as_it_goes() {
    let site = Site::sole_voter();
    site.produce("node-1 --apply", &topic("a")).exits(0);
    copy(&site.path("node-1"), &site.path("short"));
    for name in ["b", "c"] {
        site.produce("node-1 --apply", &topic(name)).exits(0);
    }
    [277, 278].into_iter().for_each(|base| edit(&site.segment("node-1", base), |bytes| bytes[RECORDS_POSITION] ^= 1));
    assert!(mend(&site, "recover log node-1 --from-copy short --accept-loss --bare").contains("1 new topic (c)"));
    assert_eq!(site.log("node-1"), site.log("short"));
}

#[test]
fn a_copy_that_is_damaged_where_ours_ends_costs_us_nothing() {
    let site = Site::sole_voter();
    copy(&site.path("node-1"), &site.path("longer"));
    site.produce("longer --apply", &topic("a")).exits(0);
    edit(&site.segment("longer", 0), |bytes| *bytes.last_mut().unwrap() ^= 1);
    site.run("recover log node-1 --from-copy longer --apply").exits(0).says("nothing to do");
}

#[test]
fn a_fetched_snapshot_wins_over_the_stale_log_beside_it() {
    let site = Site::with("diverged", &["node-1"]);
    let file = site.run("snapshot F/diverged/node-2 --at 36 --into saved").exits(0).stdout;
    let file = site.path(file.trim_end());
    let state = site.state(file.to_str().unwrap());
    fs::rename(&file, site.path("node-1").join(LOG).join(file.file_name().unwrap())).unwrap();
    mend(&site, "recover log node-1 --accept-loss");
    assert_eq!(site.state("node-1"), state);
}

#[test]
fn a_gap_is_padded_only_for_a_sole_voter_whose_later_records_fit() {
    let partition = rows(&[("Partition", r#""topic":"lost","replicas":[1]"#)]);
    for (later, last_offset) in [(topic("kept"), 278), (partition, 276)] {
        let site = Site::sole_voter();
        site.produce("node-1 --apply", &topic("lost")).exits(0);
        site.produce("node-1 --apply", &later).exits(0);
        fs::remove_file(site.segment("node-1", 277)).unwrap();
        site.run("recover log node-1 --apply").exits(2).says("--accept-loss");
        mend(&site, "recover log node-1 --accept-loss --bare");
        assert_eq!(site.last_offset("node-1"), last_offset);
    }
    let site = Site::with("incident", &["node-1"]);
    edit(&site.segment("node-1", 449), |bytes| _ = bytes.drain(position_of(bytes, 528)..position_of(bytes, 531)));
    site.run("recover log node-1").exits(2).says("differ from its peers");
    site.produce("node-1 --risk-fork", NO_OP).exits(2).says("not sound");
}

#[test]
fn a_poison_record_is_named_and_cut_off_with_the_snapshots_after_it() {
    let site = Site::sole_voter();
    site.produce("node-1 --unchecked --apply", &rows(&[("UnregisterBroker", r#""brokerId":9,"brokerEpoch":1"#)]))
        .exits(0);
    site.run("recover log node-1").exits(2).says("--cut-at 277");
    mend(&site, "recover log node-1 --cut-at 277 --accept-loss");
    let state = site.run("status node-1 -o json").json();
    assert_eq!((&state["lastOffset"], &state["quorumState"]["leaderEpoch"]), (&276.into(), &1001.into()), "{state}");

    assert!(mend(&site, "recover log node-1 --cut-at end-70 --accept-loss --bare").contains("lies after the cut"));
    let last = site.last_offset("node-1");
    assert!((195..206).contains(&last) && !newest_snapshot(&site).exists());
    assert_eq!(site.state("node-1"), site.state(&format!("{HEALTHY} --at {last}")));

    let site = Site::with("single", &["node-1"]);
    site.run("recover log node-1 --cut-at 170").exits(2).says("cut at offset 184 or later");
}

#[test]
fn damage_that_reaches_into_the_next_batchs_offset_is_no_fork() {
    const OFFSET_BYTES: usize = 8;
    // At the log's start, below its last snapshot, and above it.
    let places = [(0, 20), (100, 110), (270, 273)];
    for ((first, next), filler) in places.into_iter().flat_map(|place| [(place, 0), (place, 0x55), (place, 0xff)]) {
        let site = Site::sole_voter();
        let whole = site.log("node-1");
        let damaged = position_of(&whole, first)..position_of(&whole, next) + OFFSET_BYTES;
        edit(&site.segment("node-1", 0), |bytes| bytes[damaged].fill(filler));
        assert_eq!(site.run(&format!("compare node-1 {HEALTHY} -o json")).exits(1).json()["divergesAt"], json!(null));
        let alone = site.run("recover log node-1").exits(0).stdout;
        assert_eq!(alone.contains("cut the log at offset 270"), first == 270, "{alone}");
        mend(&site, &format!("recover log node-1 --from-copy {HEALTHY}"));
        assert_eq!(site.log("node-1"), whole);
    }
}

#[test]
fn a_relative_cut_that_is_repeated_with_more_nodes_cuts_them_at_the_same_offset() {
    let site = Site::with("incident", &["node-1", "node-2", "node-3"]);
    site.run("recover log node-1 --cut-at end-5 --apply --accept-loss").exits(0);
    for line in ["recover log node-1 node-2 --cut-at end-5", "recover log node-1 node-2 node-3 --cut-at end-5"] {
        assert!(mend(&site, &format!("{line} --accept-loss")).contains("to mean offset 528"));
    }
    assert_eq!(["node-1", "node-2", "node-3"].map(|node| site.last_offset(node)), [527; 3]);
}

#[test]
fn a_time_in_another_zone_is_no_repeat() {
    let site = Site::sole_voter();
    let time = site.rows("dump node-1 --from 270 --to 270")[0]["time"].as_str().unwrap().replace('Z', "");
    let line = format!("recover log node-1 --cut-at {time}");
    mend(&site, &format!("{line} --accept-loss"));
    // An hour earlier, the log had not begun.
    site.run(&format!("{line} --tz Etc/GMT-1")).exits(0).prints("cut the log at offset 0");
}

#[test]
fn a_bad_snapshot_is_rebuilt_from_the_log() {
    let older = fs::read(
        crate::support::fixture("upgrade/node-1").join(LOG).join("00000000000000000066-0000000001.checkpoint"),
    );
    let older = older.unwrap();
    type Breakage<'a> = &'a dyn Fn(&mut Vec<u8>);
    let breakages: [Breakage; 4] =
        [&|bytes| bytes[500] ^= 1, &Vec::clear, &|bytes| bytes.truncate(batches(bytes).last().unwrap().0), &|bytes| {
            bytes.clone_from(&older)
        }];
    for breakage in breakages {
        let site = Site::sole_voter();
        let path = newest_snapshot(&site);
        let state = site.state(path.to_str().unwrap());
        edit(&path, breakage);
        assert!(mend(&site, "recover snapshot node-1").contains("rebuild 00000000000000000269"));
        assert_eq!(site.state(path.to_str().unwrap()), state);
    }
}

#[test]
fn a_missing_snapshot_is_rebuilt_from_deleted_files_and_only_of_committed_state() {
    let site = Site::with("single", &["node-1"]);
    for name in site.files(&format!("node-1/{LOG}")).keys().filter(|name| name.ends_with(".checkpoint")) {
        fs::remove_file(site.path(&format!("node-1/{LOG}{name}"))).unwrap();
    }
    site.run("check node-1").exits(1);
    mend(&site, "recover snapshot node-1");
    assert_eq!(site.last_offset("node-1"), 277);

    let site = Site::with("diverged", &["node-1"]);
    site.run("recover snapshot node-1 --at end").exits(2).says("are committed");
}

#[test]
fn a_snapshot_ends_on_a_batch_outside_any_transaction() {
    let site = Site::with("incident", &[]);
    let written =
        site.run("snapshot F/incident/node-1 --at 284 --into saved -o json").exits(0).says("inside a batch").json();
    assert_matches_schema("snapshot", &written);
    let file = written["file"].as_str().unwrap();
    assert_eq!(site.state(file), site.state("F/incident/node-1 --at before:284"));
    assert_eq!(site.status(file, "voters"), json!([1, 2, 3]));
    site.run("snapshot F/incident/node-1 --at 284 --into saved").exits(0).says("kept");
    fs::write(site.path(file), "other").unwrap();
    site.run("snapshot F/incident/node-1 --at 284 --into saved").exits(2).says("not overwritten");

    let site = Site::sole_voter();
    site.produce("node-1 --apply --batch-records 1", &(rows(&[("BeginTransaction", "")]) + &topic("t"))).exits(0);
    site.run("snapshot node-1 --into saved").exits(0).prints("00000000000000000277-0000000001.checkpoint");
    site.run(&format!("snapshot node-1 --into node-1/{LOG}")).exits(2).says("inside Kafka's log directory");
    flip(&site, 272, RECORDS_POSITION);
    site.run("snapshot node-1 --into other").exits(2).says("may be wrong");
}
