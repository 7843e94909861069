//! Damage is found wherever it falls, and sound nodes have no error.

use std::fs;

use crate::check::rig::*;
use crate::support::log::{Made, NOON, batch, no_op, record, topic};
use crate::support::{edit, fixture, kraftlog};

#[test]
fn no_fixture_has_an_error_however_it_is_given() {
    for cluster in fixture("").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let nodes = cluster.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        let folders: Vec<_> = nodes.map(|node| node.join("__cluster_metadata-0")).filter(|it| it.is_dir()).collect();
        let files = folders.iter().take(1).flat_map(|folder| folder.read_dir().unwrap()).map(|it| it.unwrap().path());
        let files = files.filter(|file| file.extension().is_some_and(|it| it == "log" || it == "checkpoint"));
        let whole = folders.first().map(|_| cluster.clone());
        let nodes = folders.iter().map(|folder| folder.parent().unwrap().to_owned());
        for source in files.chain(folders.clone()).chain(nodes).chain(whole) {
            kraftlog(&format!("check {}", source.display())).exits(0);
        }
    }
}

#[test]
fn any_flipped_bit_is_an_error_in_its_file() {
    let mut random = fastrand::Rng::with_seed(5);
    for (cluster, name) in [("upgrade", SEGMENT), ("upgrade", SNAPSHOT), ("migration-3.9", SEGMENT)] {
        let rig = Rig::of(cluster);
        let sound = fs::read(rig.file(name)).unwrap();
        for round in 0..40 {
            // Half fall where the checksum does not reach. The last batch's epoch has a test of its own.
            rig.batches(name, |all| {
                let index = random.usize(..all.len() - 1);
                let position = random.usize(..if round % 2 == 0 { 17 } else { all[index].len() });
                all[index][position] ^= 1 << random.u8(..8);
            });
            let errors = rig.errors();
            assert_eq!(errors.len(), 1, "{cluster} {name}, round {round}: {errors:#?}");
            assert_says(&errors[0], "file", name);
            assert!(errors[0]["position"].is_u64() && errors[0]["atStart"].is_string(), "{errors:#?}");
            fs::write(rig.file(name), &sound).unwrap();
        }
    }
}

#[test]
fn the_last_batch_s_epoch_is_judged_by_the_side_files() {
    let rig = Rig::new();
    rig.spoil(276, |it| it[EPOCH + 2] ^= 4);
    assert_eq!(rig.finding("bad-epoch")["severity"], "error");
    assert_eq!(rig.run("compare -o json").json()["copies"][0]["lastEpoch"], 1);
    fs::remove_file(rig.file("quorum-state")).unwrap();
    assert_eq!(rig.finding("bad-epoch")["severity"], "warning");
}

#[test]
fn what_kafka_would_lose_is_named_in_words() {
    let rig = Rig::new();
    rig.spoil(27, |it| it[RECORDS + 9] ^= 1);
    let finding = rig.finding("bad-crc");
    assert_eq!((finding["position"].as_i64(), finding["offset"].as_i64()), (Some(2462), Some(27)));
    assert_says(&finding, "consequence", "resumes from the snapshot at offset 269. It loses offsets 269 to 276");
    assert_says(&finding, "consequence", "1 config change (min.insync.replicas of topic guarded), 1 feature change");
}

#[test]
fn a_gap_costs_what_the_snapshot_and_later_records_decide() {
    let outcome = |lost, later: &[Vec<u8>]| {
        let rig = Rig::new();
        rig.append(&[topic("a", 7)]);
        rig.append(later);
        rig.lose(lost);
        let errors = rig.errors();
        assert_eq!(errors.len(), 1, "{errors:#?}");
        errors[0]["atStart"].clone()
    };
    assert_eq!(outcome(27..265, &[no_op()]), "starts");
    assert_eq!(outcome(END..END + 1, &[no_op()]), "loses");
    assert_eq!(outcome(END..END + 1, &[moving_partition(7, 12)]), "refuses");
}

#[test]
fn kafka_cuts_at_a_low_magic_byte_and_trips_over_a_high_one() {
    for (offset, magic, outcome) in [(272, 0, "loses"), (272, 0x82, "loses"), (272, 3, "refuses"), (27, 3, "starts")] {
        let rig = Rig::new();
        rig.spoil(offset, |it| it[16] = magic);
        assert_eq!(rig.finding("bad-framing")["atStart"], outcome);
    }
}

#[test]
fn only_the_first_record_that_does_not_fit_is_a_finding() {
    let rig = Rig::new();
    rig.append(&[no_op(), fence(12, 5), fence(12, 6), fence(77, 1)]);
    let errors = rig.errors();
    assert_eq!((errors.len(), &errors[0]["offset"], &errors[0]["relatedOffset"]), (1, &278.into(), &198.into()));
    assert_says(&errors[0], "message", "2 records after it");
    assert_says(&errors[0], "hint", "--cut-at 278");
}

#[test]
fn a_snapshot_that_differs_only_in_configs_is_a_warning() {
    let rig = Rig::new();
    rig.batches(SNAPSHOT, |all| forge(&mut all[1], b"min.insync.replicas", b"min.insync.replicaz"));
    assert_eq!(rig.finding("snapshot-differs")["severity"], "warning");
    rig.run("check").exits(0);
}

#[test]
fn a_snapshot_is_held_against_its_records_when_the_log_s_start_is_gone() {
    let node = Made::empty();
    node.append(5, &batch(5, 1, NOON, &[topic("forgotten", 7)]));
    let snapshot = fixture("upgrade/node-1/__cluster_metadata-0").join(SNAPSHOT);
    fs::copy(snapshot, node.segment(5).with_file_name("00000000000000000006-0000000001.checkpoint")).unwrap();
    kraftlog(&format!("check {node}")).exits(1).prints("the snapshot lacks topic forgotten");
}

#[test]
fn a_record_that_does_not_fit_casts_doubt_on_a_snapshot_that_no_log_vouches_for() {
    let rig = Rig::new();
    rig.append(&[moving_partition(7, 12)]);
    assert_eq!(rig.errors().len(), 1);
    rig.lose(0..269);
    assert_says(&rig.finding("snapshot-differs"), "message", "either the snapshot or the record at offset 277");
}

#[test]
fn a_log_that_ends_below_its_snapshot_after_passing_it_is_replayed_once() {
    let rig = Rig::new();
    rig.batches(SEGMENT, |all| all.push(batch(6, 1, NOON, &[no_op()])));
    assert_says(&rig.finding("offsets-go-back"), "message", "to 6 where 277 was due");
}

#[test]
fn a_hopeless_file_gives_a_bounded_report() {
    let node = Made::of(&vec![&[record(20, &[])][..]; 400]);
    edit(&node.segment(0), |bytes| bytes.chunks_mut(144).for_each(|pair| pair[RECORDS + 9] ^= 1));
    let findings = kraftlog(&format!("check {node} -o jsonl")).exits(1).rows();
    assert_eq!(findings.len(), 20);
    assert_says(&findings[19], "message", "180 more damaged places");
    assert_eq!(kraftlog(&format!("dump {node} -o jsonl")).exits(1).rows().len(), 200);
}
