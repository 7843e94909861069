//! A reader shows what survives, names what is lost, and exits 1.

use crate::support::log::{Made, NOON, batch, no_op, partition, record, topic};
use crate::support::{Output, Scratch, edit, kraftlog};

/// Five batches of one size, which create the topics t0 to t4.
fn five_topics() -> (Made, usize) {
    let batches: Vec<_> = (0..5).map(|index| [topic(&format!("t{index}"), index + 1)]).collect();
    let node = Made::of(&batches.iter().map(|batch| &batch[..]).collect::<Vec<_>>());
    let size = node.segment(0).metadata().unwrap().len() as usize / 5;
    (node, size)
}

fn dump_after(change: impl FnOnce(&mut Vec<u8>, usize)) -> Output {
    let (node, size) = five_topics();
    edit(&node.segment(0), |bytes| change(bytes, size));
    kraftlog(&format!("dump {node} -o jsonl")).exits(1).says("00000000000000000000.log")
}

#[test]
fn a_bad_checksum_costs_one_batch() {
    let (node, size) = five_topics();
    edit(&node.segment(0), |bytes| bytes[3 * size - 2] ^= 1);
    let dump = kraftlog(&format!("dump {node} -o jsonl")).exits(1).says(&format!("byte {}", 2 * size));
    assert_eq!(dump.says("does not match its CRC").says("lost: offset 2\n").column("offset"), [0, 1, 3, 4]);
    let state = kraftlog(&format!("show topics {node} -o jsonl")).exits(1).says("rebuilt across a hole (offset 2)");
    assert_eq!(state.column("topic"), ["t0", "t1", "t3", "t4"]);
    assert_eq!(kraftlog(&format!("status {node} -o json")).exits(1).json()["rebuiltAcrossHole"], true);
    kraftlog(&format!("show topics {node} --at 1")).exits(0);
}

#[test]
fn a_torn_or_zeroed_tail_is_named() {
    let torn = dump_after(|bytes, size| bytes.truncate(4 * size + 30));
    assert_eq!(torn.says("ends 30 bytes into a batch").column("offset"), [0, 1, 2, 3]);
    let zeroed = dump_after(|bytes, size| bytes[3 * size..].fill(0));
    assert_eq!(zeroed.says("of zeros").says("offset 3 and any after it").column("offset"), [0, 1, 2]);
}

#[test]
fn reading_resumes_after_a_hole_of_any_bytes() {
    for filler in [0, 2, 0xff] {
        let dump = dump_after(|bytes, size| bytes[size + 5..3 * size - 5].fill(filler));
        assert_eq!(dump.says("lost: offsets 1 to 2").column("offset"), [0, 3, 4]);
    }
}

#[test]
fn a_hole_that_ends_inside_an_offset_takes_that_batch_too() {
    const OFFSET_BYTES: usize = 8;
    for (first, filler) in [(0, 0), (1, 0), (1, 2), (1, 0xff)] {
        let dump = dump_after(|bytes, size| bytes[first * size + 20..2 * size + OFFSET_BYTES].fill(filler));
        assert_eq!(dump.says(&format!("lost: offsets {first} to 2")).column("offset")[first..], [3, 4]);
    }
}

#[test]
fn a_sound_batch_between_damage_and_a_gap_keeps_its_offset() {
    let dump = dump_after(|bytes, size| {
        bytes[size - 2] ^= 1;
        bytes.drain(2 * size..3 * size);
    });
    assert_eq!(dump.says("lost: offset 0\n").says("lost: offset 2\n").column("offset"), [1, 3, 4]);
}

#[test]
fn damage_outside_the_checksum_loses_nothing() {
    const OFFSET: usize = 3;
    const LENGTH: usize = 10;
    const MAGIC: usize = 16;
    for field in [OFFSET, LENGTH, MAGIC] {
        let dump = dump_after(|bytes, size| bytes[2 * size + field] ^= 0x10);
        assert_eq!(dump.says("its records are intact").column("offset"), [0, 1, 2, 3, 4]);
    }
}

#[test]
fn offsets_and_epochs_that_go_back_are_shown_and_named() {
    let again = dump_after(|bytes, size| bytes.extend_from_within(size..3 * size));
    assert_eq!(again.says("offsets go back to 1 where 5 was due").column("offset"), [0, 1, 2, 3, 4, 1, 2]);
    dump_after(|bytes, _| bytes.extend(batch(5, 0, NOON, &[no_op()]))).says("the epoch goes back from 1 to 0");
}

#[test]
fn a_missing_segment_is_a_hole_until_the_next_snapshot() {
    let node = Scratch::of("incident/node-1");
    std::fs::remove_file(node.log_file("00000000000000000206.log")).unwrap();
    kraftlog(&format!("dump {node}")).exits(1).says("00000000000000000206.log").says("lost: offsets 206 to 333");
    kraftlog(&format!("show brokers {node}")).exits(1).says("across a hole (offsets 301 to 333)");
}

#[test]
fn a_log_that_ends_before_its_snapshot_has_a_gap() {
    let node = Scratch::of("incident/node-1");
    for base in [206, 334, 449] {
        std::fs::remove_file(node.log_file(&format!("{base:020}.log"))).unwrap();
    }
    for reader in ["status", "dump", "dump --from 250", "show brokers", "history brokers", "timeline"] {
        kraftlog(&format!("{reader} {node}")).exits(1).says("lost: offsets 206 to 300");
    }
    kraftlog(&format!("show brokers {node} --at 250")).exits(1).says("rebuilt across a hole");
    kraftlog(&format!("show brokers {node} --at 205")).exits(0);
}

#[test]
fn a_snapshot_without_a_footer_is_passed_over() {
    const FOOTER_BATCH_BYTES: usize = 75;
    let node = Scratch::of("incident/node-1");
    let snapshot = node.log_file("00000000000000000301-0000000001.checkpoint");
    edit(&snapshot, |bytes| bytes.truncate(bytes.len() - FOOTER_BATCH_BYTES));
    let state = kraftlog(&format!("show records {node} -o jsonl")).exits(1).says("no footer");
    assert_eq!(state.stdout, kraftlog("show records fixtures/incident/node-1 -o jsonl").stdout);
}

#[test]
fn an_unknown_record_is_shown_raw_and_never_guessed_at() {
    let node = Made::of(&[&[record(99, &[b"hunter2"]), vec![1, 2, 9, 0], topic("orders", 1)]]);
    let dump = kraftlog(&format!("dump {node} -o jsonl")).exits(1).says("its type, 99, is unknown");
    assert_eq!(dump.column("type"), ["UNKNOWN", "UNKNOWN", "TOPIC_RECORD"]);
    assert_eq!(dump.says("version 9 of TOPIC_RECORD").rows()[0]["raw"], "[redacted]");
    assert_eq!(kraftlog(&format!("dump {node} -o jsonl --show-secrets")).rows()[1]["raw"], "AQIJAA==");
    assert_eq!(kraftlog(&format!("show topics {node} -o jsonl")).exits(1).column("topic"), ["orders"]);
}

#[test]
fn a_log_of_kafka_2_8_is_named() {
    let node = Made::of(&[&[vec![0, 20, 0, 0]]]);
    kraftlog(&format!("status {node}")).exits(1).says("Kafka 2.8");
}

#[test]
fn a_record_that_does_not_fit_is_named_and_the_rest_applied() {
    let node = Made::of(&[&[partition(7, 0, &[1]), topic("orders", 1), partition(1, 0, &[1])]]);
    let state = kraftlog(&format!("show partitions {node} -o jsonl")).exits(1);
    assert_eq!(state.says("the record at offset 0 (Partition) does not fit").column("topic"), ["orders"]);
}

#[test]
fn a_half_written_batch_is_no_damage_while_the_node_holds_its_lock() {
    let (node, size) = five_topics();
    edit(&node.segment(0), |bytes| bytes.truncate(5 * size - 9));
    let lock = std::fs::File::create(node.0.path().join(".lock")).unwrap();
    kraftlog(&format!("status {node}")).exits(1);
    rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::NonBlockingLockExclusive).unwrap();
    let status = kraftlog(&format!("status {node} -o json")).exits(0).json();
    assert_eq!((&status["running"], &status["lastOffset"]), (&true.into(), &3.into()));
}

#[test]
fn a_running_node_that_has_set_aside_part_of_its_tail_has_no_gap() {
    let node = Made::empty();
    for offset in 0..3 {
        node.append(offset, &batch(offset, 1, NOON, &[no_op()]));
    }
    let set_aside = node.segment(1).with_added_extension("deleted");
    std::fs::rename(node.segment(1), &set_aside).unwrap();
    kraftlog(&format!("status {node}")).exits(1).says("gap");

    let lock = std::fs::File::create(node.0.path().join(".lock")).unwrap();
    rustix::fs::fcntl_lock(&lock, rustix::fs::FlockOperation::NonBlockingLockExclusive).unwrap();
    for reader in ["status", "show records", "history all", "timeline", "stats"] {
        kraftlog(&format!("{reader} {node}")).exits(0);
    }
    assert_eq!(kraftlog(&format!("dump {node} -o jsonl")).exits(0).column("offset"), [0]);
    assert!(!kraftlog(&format!("check {node}")).stdout.contains("gap"));

    std::fs::remove_file(set_aside).unwrap();
    kraftlog(&format!("status {node}")).exits(1).says("gap");
}

/// Batches of two records each, with damage in the second and `claimed` as the offset of the one at `wrong`.
fn dump_of_two_faults(spoil: fn(&mut [u8]), wrong: usize, claimed: i64, batches: usize) -> Output {
    let mut all: Vec<Vec<u8>> =
        (0..batches as i64).map(|index| batch(2 * index, 1, NOON, &[no_op(), no_op()])).collect();
    spoil(&mut all[1]);
    all[wrong][..8].copy_from_slice(&claimed.to_be_bytes());
    let node = Made::empty();
    node.append(0, &all.concat());
    kraftlog(&format!("dump {node} --all -o jsonl")).exits(1)
}

#[test]
fn a_wrong_offset_right_after_damage_is_not_believed() {
    let bad_checksum: fn(&mut [u8]) = |bytes| bytes[20] ^= 1;
    let garbage: fn(&mut [u8]) = |bytes| bytes.fill(0xee);
    let without =
        |lost: std::ops::Range<i64>, end| (0..end).filter(|offset| !lost.contains(offset)).collect::<Vec<_>>();
    for claimed in [-4, 0, 3, 5, 6, 12, 3338, 1 << 50] {
        // The damaged batch's header and the next batch agree on offset 4.
        let dump = dump_of_two_faults(bad_checksum, 2, claimed, 6).says("lost: offsets 2 to 3\n");
        assert_eq!(
            dump.says("at offset 4, right after the damage, has a wrong offset").column("offset"),
            without(2..4, 12)
        );
        // With one witness only, the batch is given up.
        let dump = dump_of_two_faults(garbage, 2, claimed, 6).says("lost: offsets 2 to 5\n");
        assert_eq!(dump.column("offset"), without(2..6, 12));
        let dump = dump_of_two_faults(bad_checksum, 2, claimed, 3).says("lost: offset 2 and any after it");
        assert_eq!(dump.column("offset"), [0, 1]);
        // The batch after the damage is right, and the next one wrong.
        for spoil in [bad_checksum, garbage].into_iter().filter(|_| claimed != 6) {
            let dump = dump_of_two_faults(spoil, 3, claimed, 6).says("lost: offsets 2 to 3\n");
            assert_eq!(dump.column("offset"), without(2..4, 12), "{claimed}");
        }
    }
    // So few bytes cannot have held so many records.
    assert_eq!(dump_of_two_faults(garbage, 2, 3338, 3).says("offset 2 and any after it").column("offset"), [0, 1]);
}

#[test]
fn a_segments_name_corrects_its_first_offset_after_damage_or_a_gap() {
    let at = |offset| batch(offset, 1, NOON, &[no_op()]);
    for rest_of_first in [&at(1)[..30], &[]] {
        let node = Made::empty();
        node.append(0, &[&at(0), rest_of_first].concat());
        node.append(2, &[at(3338), at(3)].concat());
        let dump = kraftlog(&format!("dump {node} --all -o jsonl")).exits(1).says("lost: offset 1\n");
        assert_eq!(dump.says("the batch at offset 2").column("offset"), [0, 2, 3]);
    }
}
