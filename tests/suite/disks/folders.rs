//! One trap a test, on made-up disks.

use std::fs::{self, File};

use rustix::fs::{FlockOperation, fcntl_lock};
use serde_json::json;

use super::made::{Batch, Disk, OTHER_TOPIC_ID, SEGMENT, log, write_epochs, write_segment, write_topic_id};
use super::{Place, pick};
use crate::support::edit;
use crate::support::log::{NOON, batch, batch_of_bytes};

const BATCH_BYTES: usize = 269;
const VERDICT: &[&str] = &["logEndOffset", "best", "divergesAt", "lostIfElected"];
const SET_ASIDE: &str = "0123456789abcdef0123456789abcdef";

fn two_brokers() -> (Place, Disk, Disk) {
    let place = Place::empty();
    let [one, two] = [1, 2].map(|id| Disk::of(id, place.path(&format!("c/{id}"))));
    (place, one, two)
}

/// The lock is Kafka's sign of life, and lasts while the file is open.
fn start(disk: &Disk) -> File {
    let lock = File::create(disk.0.join(".lock")).unwrap();
    fcntl_lock(&lock, FlockOperation::NonBlockingLockExclusive).unwrap();
    lock
}

#[test]
fn an_epoch_that_was_used_twice_is_seen_through() {
    let (place, one, two) = two_brokers();
    let mut rewritten = log(&[(0, 50), (1, 180)]);
    rewritten[137..].iter_mut().for_each(|batch| batch.content = b'b');
    one.folder("t-0", &log(&[(0, 50), (1, 200)]));
    two.folder("t-0", &rewritten);
    // Here each broker began epoch 1 at its own end.
    one.folder("t-1", &log(&[(0, 50), (1, 200)]));
    let mut other_leaders = log(&[(0, 60), (1, 90)]);
    other_leaders[60..].iter_mut().for_each(|batch| batch.content = b'b');
    two.folder("t-1", &other_leaders);
    let exact = json!([[200, true, null, 0], [180, false, 137, 63], [200, true, null, 0], [90, false, 50, 150]]);
    assert_eq!(pick(&place.replicas("c"), VERDICT), exact);

    place.run("bundle c --into b.tar.gz").exits(0);
    let rows = place.replicas("b.tar.gz --partition t-1 --broker 2");
    assert_eq!(pick(&rows, &["divergesAt", "exact"]), json!([[1, false]]), "it must not be later than the truth");
    place.run("replicas b.tar.gz").exits(1).prints("diverges at 1 or later");
}

#[test]
fn a_log_whose_epoch_went_back_beats_its_follower() {
    let (place, one, two) = two_brokers();
    // Kafka drops the higher epochs from the file when a lower one begins.
    write_epochs(&one.folder("t-0", &log(&[(2, 40), (11, 80), (12, 120), (8, 160)])), &[(2, 0), (8, 120)]);
    two.folder("t-0", &log(&[(2, 40), (11, 80), (12, 120)]));
    let output = place.run("replicas c -o jsonl").exits(0).says("the leader epoch goes back at offset 120");
    assert_eq!(pick(&output.rows(), VERDICT), json!([[160, true, null, 0], [120, false, null, 40]]));
    assert_eq!(pick(&output.rows(), &["lastEpoch", "highestEpoch"]), json!([[8, 12], [12, 12]]));
}

#[test]
fn a_log_that_retention_has_emptied_is_best_only_if_it_went_on_from_the_other() {
    let (place, one, two) = two_brokers();
    for (name, epoch, end) in [("t-0", 3, 100), ("t-1", 1, 100), ("t-2", 9, 20)] {
        let emptied = one.bare_folder(name);
        write_segment(&emptied, end, &[]);
        write_epochs(&emptied, &[(epoch, end)]);
        two.folder(name, &log(&[(2, 50)]));
    }
    let rows = place.replicas("c --broker 1");
    assert_eq!(pick(&rows, &["best", "lostIfElected"]), json!([[true, 0], [false, 50], [false, 50]]));
    assert_eq!(place.replicas("c --partition t-0 --broker 2")[0]["divergesAt"], json!(null));
}

#[test]
fn a_tiered_replica_loses_nothing_by_keeping_fewer_segments() {
    let (place, one, two) = two_brokers();
    let whole = log(&[(0, 30), (1, 100)]);
    for name in ["tiered-0", "trimmed-0"] {
        one.folder(name, &whole);
        write_segment(&two.bare_folder(name), 60, &whole[60..]);
    }
    write_epochs(&two.0.join("tiered-0"), &[(0, 0), (1, 30)]);
    write_epochs(&two.0.join("trimmed-0"), &[(1, 60)]);
    let rows = place.run("replicas c --broker 2 -o jsonl").exits(0).rows();
    let keys = ["logStartOffset", "looksTiered", "divergesAt", "lostIfElected"];
    assert_eq!(pick(&rows, &keys), json!([[60, true, null, 0], [60, false, null, 60]]));
}

#[test]
fn deleted_records_move_the_start_of_the_live_folder_only() {
    let (place, one, _) = two_brokers();
    write_epochs(&one.folder("t-0", &log(&[(0, 30), (1, 100)])), &[(1, 45)]);
    write_topic_id(&one.folder(&format!("t-0.{SET_ASIDE}-delete"), &log(&[(0, 70)])), OTHER_TOPIC_ID);
    one.checkpoint("log-start-offset-checkpoint", &["t 0 45".into()]);
    let rows = place.run("replicas c -o jsonl").exits(0).rows();
    let keys = ["folder", "logStartOffset", "best", "looksTiered", "problems"];
    assert_eq!(pick(&rows, &keys), json!([["live", 45, true, false, []], ["delete", 0, true, false, []]]));
    place.run("replicas c").prints(&format!("topic id {OTHER_TOPIC_ID}"));
}

#[test]
fn a_stray_folder_can_be_the_best_even_under_a_shortened_name() {
    let (place, one, two) = two_brokers();
    let topic = "x".repeat(249);
    one.folder(&format!("{topic}-0"), &[]);
    one.folder(&format!("{}-0.{SET_ASIDE}-stray", &topic[..214]), &log(&[(4, 70)]));
    two.folder(&format!("t-0.{SET_ASIDE}-future"), &log(&[(4, 10)]));
    let rows = place.replicas("c");
    let expected = json!([["t", "future", true, 0], [topic, "live", false, 70], [topic, "stray", true, 0]]);
    assert_eq!(pick(&rows, &["topic", "folder", "best", "lostIfElected"]), expected);
}

#[test]
fn damage_ends_a_log_only_where_kafka_would_cut_it() {
    let (place, one, two) = two_brokers();
    edit(&one.folder("t-0", &log(&[(0, 25)])).join(SEGMENT), |bytes| bytes[10 * BATCH_BYTES + 100] ^= 1);
    two.folder("t-0", &log(&[(0, 15)]));
    let damage = "c/1/t-0: 00000000000000000000.log is damaged at byte 2690, where offset 10 was due; sound batches follow, up to offset 24";
    let crashed = place.run("replicas c -o jsonl").exits(1).says(&format!("{damage}, but Kafka deletes them"));
    assert_eq!(pick(&crashed.rows(), VERDICT), json!([[10, false, null, 5], [15, true, null, 0]]));

    place.run("replicas c --salvage saved").exits(1).says("saved offsets 11 to 24 of t-0 on broker 1");
    let behind: Vec<u8> = log(&[(0, 25)])[11..].iter().flat_map(Batch::bytes).collect();
    assert_eq!(fs::read(place.path("saved/broker-1/t-0/00000000000000000011.log")).unwrap(), behind);

    one.stop_cleanly();
    let stopped = place.run("replicas c -o jsonl").exits(1).says(&format!("{damage}\n"));
    assert_eq!(pick(&stopped.rows(), VERDICT), json!([[25, true, null, 0], [15, false, null, 10]]));
}

#[test]
fn only_verify_reads_the_middle_of_a_long_log() {
    let (place, one, _) = two_brokers();
    edit(&one.folder("t-0", &log(&[(0, 1000)])).join(SEGMENT), |bytes| bytes[500 * BATCH_BYTES + 100] ^= 1);
    place.run("replicas c").exits(0);
    place.run("replicas c --verify").exits(1).says("where offset 500 was due");
    place.run("bundle c --verify --into b.tar.gz").exits(1).says("where offset 500 was due");
    place.run("replicas b.tar.gz").exits(1).says("where offset 500 was due");
}

#[test]
fn a_batch_inside_a_message_is_not_taken_for_the_end() {
    let (place, one, _) = two_brokers();
    let folder = one.folder("t-0", &log(&[(0, 40)]));
    let inner = batch(7000, 0, NOON, &[b"mirrored".to_vec()]);
    edit(&folder.join(SEGMENT), |bytes| bytes.extend(batch(40, 0, NOON, &[[vec![1; 20_000], inner].concat()])));
    fs::remove_file(folder.join("00000000000000000000.index")).unwrap();
    assert_eq!(place.run("replicas c -o jsonl").exits(0).column("logEndOffset"), [41]);
}

#[test]
fn batches_that_compaction_rewrote_do_not_differ() {
    let (place, one, two) = two_brokers();
    let first = Batch { offset: 0, count: 3, epoch: 0, value_bytes: 5, content: b'a' };
    let second = Batch { offset: 3, ..first };
    one.folder("t-0", &[first, second]);
    // No record is left, but the batch keeps its offsets.
    let mut emptied = batch_of_bytes(0, 0, NOON, 0, 3, &[]);
    emptied[57..61].fill(0);
    let crc = crc32c::crc32c(&emptied[21..]);
    emptied[17..21].copy_from_slice(&crc.to_be_bytes());
    fs::write(two.folder("t-0", &[first]).join(SEGMENT), emptied).unwrap();
    assert_eq!(pick(&place.replicas("c"), VERDICT), json!([[6, true, null, 0], [3, false, null, 3]]));
}

#[test]
fn logs_of_every_codec_and_of_the_old_formats_are_read() {
    let place = Place::empty();
    let disk = Disk::of(1, place.path("c"));
    let mut compared = 0;
    for root in ["dump-log/files", "single/node-1"] {
        for entry in crate::support::fixture(root).read_dir().unwrap().map(Result::unwrap) {
            let segment = entry.path().join(SEGMENT);
            let dump = place.run(&format!("dump-log --deep-iteration --files {}", segment.display()));
            let is_sound =
                dump.status == 0 && !dump.stdout.contains("isvalid: false") && !dump.stdout.contains("invalid bytes");
            let Some(last) =
                dump.stdout.lines().rev().find_map(|line| line.strip_prefix("| offset: ")).filter(|_| is_sound)
            else {
                continue;
            };
            let last: i64 = last.split(' ').next().unwrap().parse().unwrap();
            fs::copy(segment, disk.bare_folder(&format!("t-{compared}")).join(SEGMENT)).unwrap();
            let rows = place.replicas(&format!("c --partition t-{compared}"));
            assert_eq!(pick(&rows, &["logEndOffset", "damaged"]), json!([[last + 1, false]]), "{entry:?}");
            compared += 1;
        }
    }
    assert!(compared >= 8, "{compared}");
}

#[test]
fn a_running_broker_may_be_in_the_middle_of_a_write() {
    let (place, one, two) = two_brokers();
    edit(&one.folder("t-0", &log(&[(0, 100)])).join(SEGMENT), |bytes| bytes.truncate(99 * BATCH_BYTES + 70));
    two.folder("t-0", &log(&[(0, 105)]));
    place.run("replicas c").exits(0).says("ends in 70 bytes of an unfinished write");
    place.run("replicas c --if-elected 1").exits(1).says("broker 2 holds messages at offsets 99 to 104");

    one.stop_cleanly();
    place.run("replicas c").exits(1).says("is damaged at byte 26631, where offset 99 was due");
    fs::remove_file(one.0.join(".kafka_cleanshutdown")).unwrap();

    let _running = start(&one);
    place.run("bundle c --into b.tar.gz").exits(0).says("is running");
    for source in ["c", "b.tar.gz"] {
        // The follower was read later than the leader.
        let rows = place.run(&format!("replicas {source} --if-elected 1 -o jsonl")).exits(0).rows();
        assert_eq!(pick(&rows, &["logEndOffset", "divergesAt", "problems"]), json!([[99, null, []], [105, null, []]]));
    }
}

#[test]
fn a_folder_that_cannot_be_read_is_named_and_is_not_empty() {
    let (place, one, two) = two_brokers();
    let segment = one.folder("t-0", &[]).join(SEGMENT);
    fs::remove_file(&segment).unwrap();
    std::os::unix::fs::symlink("/not/mounted", segment).unwrap();
    fs::write(one.folder("t-1", &log(&[(0, 3)])).join("partition.metadata"), "?").unwrap();
    two.folder("t-0", &log(&[(0, 5)]));
    two.folder("t-1", &log(&[(0, 5)]));
    place.run("bundle c --into b.tar.gz").exits(1).says("c/1/t-0: ");
    for source in ["c", "b.tar.gz"] {
        let output =
            place.run(&format!("replicas {source} -o jsonl")).exits(1).says("1/t-0: ").says("names no topic id");
        let expected = json!([[null, false, null, null], [5, true, null, 0], [3, false, null, 2], [5, true, null, 0]]);
        assert_eq!(pick(&output.rows(), VERDICT), expected);
    }
}

#[test]
fn an_archive_without_the_segments_does_not_show_empty_logs() {
    let (place, one, _) = two_brokers();
    fs::remove_file(one.folder("t-0", &log(&[(0, 5)])).join(SEGMENT)).unwrap();
    place.pack("c");
    assert_eq!(place.run("replicas c -o jsonl").exits(0).says("it holds no segment").column("logEndOffset"), [0]);
    let packed = place.run("replicas c.tar -o jsonl").exits(1).says("the archive holds none of its segments");
    assert_eq!(packed.column("logEndOffset"), [json!(null)]);
}

#[test]
fn an_archive_with_more_messages_than_are_kept_is_still_read_through() {
    let (place, one, two) = two_brokers();
    let large = (0..66).map(|offset| Batch { offset, count: 1, epoch: 0, value_bytes: 1 << 20, content: 0 });
    one.folder("t-0", &large.collect::<Vec<_>>());
    two.folder("t-0", &log(&[(1, 5)]));
    place.pack("c");
    assert_eq!(pick(&place.replicas("c.tar"), VERDICT), json!([[66, false, 0, 5], [5, true, null, 0]]));
    place.run("replicas c.tar --salvage saved").exits(1).says("holds more than 64 MiB of messages");
}

#[test]
fn brokers_of_two_clusters_are_not_compared() {
    let (place, one, two) = two_brokers();
    one.folder("t-0", &[]);
    two.folder("t-0", &[]);
    fs::write(two.0.join("meta.properties"), "version=1\nnode.id=2\ncluster.id=another\n").unwrap();
    place.run("replicas c").exits(2).says("brokers of different clusters: another (c/2), made-up (c/1)");
}

#[test]
fn a_disk_that_does_not_say_whose_it_is_is_named() {
    let (place, one, two) = two_brokers();
    one.folder("t-0", &log(&[(0, 5)]));
    two.folder("t-0", &log(&[(0, 9)]));
    two.checkpoint("recovery-point-offset-checkpoint", &[]);
    fs::remove_file(two.0.join("meta.properties")).unwrap();
    place.run("replicas c").exits(1).says("the partitions in c/2 are left out").prints("t-0");

    fs::write(place.path("c/2.properties"), "node.id=2\nprocess.roles=broker\nlog.dirs=2\n").unwrap();
    assert_eq!(pick(&place.replicas("c"), &["brokerId", "best"]), json!([[1, false], [2, true]]));
}
