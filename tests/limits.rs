//! Files at and past the limits, read under caps on memory and CPU time.

mod support;

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::{Duration, SystemTime};

use support::log::{Made, NOON, batch, batch_of_bytes, no_op, partition, record, topic};
use support::{BINARY, Output};

/// The cap on memory counts the heap, and not mapped files.
fn capped(megabytes: u32, arguments: &str) -> Output {
    let script = format!("ulimit -d {} && ulimit -t 120 && exec \"$0\" {arguments}", megabytes * 1000);
    Output::of(Command::new("sh").args(["-c", &script, BINARY]))
}

#[test]
fn a_number_in_a_file_sizes_no_allocation() {
    let endless_list = record(14, &[&[0xff, 0xff, 0xff, 0xff, 7]]);
    let node = Made::of(&[&[topic("wide", 1), partition(1, 2_000_000_000, &[i32::MAX]), endless_list]]);
    node.append(0, &batch_of_bytes(3, 1, NOON, 0, i32::MAX, &[]));
    let partitions = capped(100, &format!("show partitions {node} -o jsonl")).exits(1);
    assert_eq!(partitions.says("the bytes end too early").column("partition"), [2_000_000_000]);
    for reader in ["status", "dump", "stats", "history brokers", "history topics"] {
        capped(100, &format!("{reader} {node}")).exits(1);
    }
}

#[test]
fn a_batch_that_unpacks_without_end_is_refused() {
    const GZIP: i16 = 1;
    let mut megabyte = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    megabyte.write_all(&vec![0; 1 << 20]).unwrap();
    let node = Made::empty();
    node.append(0, &batch_of_bytes(0, 1, NOON, GZIP, 1, &megabyte.finish().unwrap().repeat(2000)));
    node.append(0, &batch(1, 1, NOON, &[topic("after", 1)]));
    capped(700, &format!("show topics {node}")).exits(1).says("more than the limit of 256 MiB").prints("after");
}

#[test]
fn a_file_full_of_false_headers_is_read_in_linear_time() {
    const HEADERS: usize = 100_000;
    let node = Made::of(&[&[no_op()]]);
    let mut header = batch_of_bytes(1, 1, NOON, 0, 1, &[]);
    // Each claims half of the file, so checking them all would take 300 GB of checksums.
    let half = (HEADERS * header.len() / 2) as i32;
    header[8..12].copy_from_slice(&half.to_be_bytes());
    node.append(0, &[header.repeat(HEADERS), batch(1, 1, NOON, &[topic("after", 1)])].concat());
    capped(100, &format!("dump {node}")).exits(1).prints("after");
}

#[test]
fn a_log_full_of_holes_is_replayed_in_linear_time() {
    let (node, mut bytes) = (Made::empty(), Vec::new());
    for offset in 0..200_000 {
        bytes.extend(batch(offset, 1, NOON, &[no_op()]));
        *bytes.last_mut().unwrap() = (offset % 2) as u8;
    }
    node.append(0, &[bytes, batch(200_000, 1, NOON, &[topic("after", 1)])].concat());
    capped(100, &format!("show topics {node}")).exits(1).says("100,000 damaged places").prints("after");
}

#[test]
fn an_oversized_properties_file_is_refused() {
    let node = Made::empty();
    let path = node.0.path().join("server.properties");
    std::fs::File::create(&path).unwrap().set_len(1 << 30).unwrap();
    capped(100, &format!("status {}", path.display())).exits(2).says("is past a limit: it has more than 16.8 MB");
}

#[test]
fn offsets_above_2_to_the_31_and_positions_above_4_gb_work() {
    const BASE: i64 = 5_000_000_000;
    const FAR: u64 = 4_300_000_000;
    let node = Made::empty();
    node.append(BASE, &batch(BASE, 1, NOON, &[topic("near", 1)]));
    // A sparse file, so the hole costs no disk.
    let file = std::fs::File::options().write(true).open(node.segment(BASE)).unwrap();
    file.write_all_at(&batch(BASE + 9, 1, NOON, &[topic("far", 2)]), FAR).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    let batches = capped(100, &format!("dump {} --batches -o jsonl", node.segment(BASE).display())).exits(1);
    assert_eq!(batches.column("position"), [0, FAR]);
    assert_eq!(batches.says("lost: offsets 5000000001 to 5000000008").column("baseOffset"), [BASE, BASE + 9]);
}
