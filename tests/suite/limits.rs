//! Files at and past the limits, read under caps on memory and CPU time.

use std::io::Write;
use std::os::unix::fs::FileExt;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::log::{Made, NOON, batch, batch_of_bytes, no_op, partition, record, topic, topic_config};
use crate::support::{BINARY, Output};

/// The cap on memory counts the heap, and not mapped files.
pub fn capped(megabytes: u32, arguments: &str) -> Output {
    let script = format!("ulimit -d {} && ulimit -t 120 && exec \"$0\" {arguments}", megabytes * 1000);
    Output::of(Command::new("sh").args(["-c", &script, BINARY]))
}

const GZIP: i16 = 1;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn gzipped_zeros(mebibytes: usize) -> Vec<u8> {
    gzip(&vec![0; 1 << 20]).repeat(mebibytes)
}

const SEGMENT: &str = "__cluster_metadata-0/00000000000000000000.log";

fn tar_header(kind: tar::EntryType, size: u64) -> Vec<u8> {
    header_of(SEGMENT, kind, size)
}

fn header_of(path: &str, kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(path).unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn status_of_file(megabytes: u32, bytes: &[u8]) -> Output {
    on_file(megabytes, "status", bytes)
}

/// The file's path follows `command`.
fn on_file(megabytes: u32, command: &str, bytes: &[u8]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    capped(megabytes, &format!("{command} {}", file.path().display()))
}

/// A file's part of a tar.gz, from its content that is gzipped already and padded to whole blocks.
fn gzipped_entry(path: &str, size: usize, content: &[u8]) -> Vec<u8> {
    [&gzip(&header_of(path, tar::EntryType::Regular, size as u64)), content].concat()
}

fn gzipped_blocks(bytes: &[u8]) -> Vec<u8> {
    gzip(&[bytes, &vec![0; bytes.len().next_multiple_of(512) - bytes.len()]].concat())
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
    let node = Made::empty();
    node.append(0, &batch_of_bytes(0, 1, NOON, GZIP, 1, &gzipped_zeros(2000)));
    node.append(0, &batch(1, 1, NOON, &[topic("after", 1)]));
    capped(700, &format!("show topics {node}")).exits(1).says("more than the limit of 256 MiB").prints("after");
}

#[test]
fn a_batch_that_outgrows_memory_is_not_called_corrupt() {
    const SNAPPY: i16 = 2;
    // A block that declares 128 MiB, and is long enough to hold them.
    let snappy = [&[0x80, 0x80, 0x80, 0x40][..], &vec![0; 7 << 20]].concat();
    for (codec, packed) in [(GZIP, gzipped_zeros(128)), (SNAPPY, snappy)] {
        let node = Made::empty();
        node.append(0, &batch_of_bytes(0, 1, NOON, codec, 1, &packed));
        capped(60, &format!("show topics {node}")).exits(1).says("not enough memory to unpack the records");
    }
}

#[test]
fn a_packed_source_that_outgrows_memory_is_refused() {
    let tar = [gzip(&tar_header(tar::EntryType::Regular, 200 << 20)), gzipped_zeros(201)].concat();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(SEGMENT, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(&vec![0; 64 << 20]).unwrap();
    let segment = [gzip(&batch(0, 1, NOON, &[no_op()])), gzipped_zeros(200)].concat();
    for packed in [segment, tar, zip.finish().unwrap().into_inner()] {
        status_of_file(60, &packed).exits(2).says("not enough memory to unpack").says("unpack it onto disk");
    }
}

#[test]
fn a_changing_file_that_outgrows_memory_is_refused() {
    let node = Made::of(&[&[no_op()]]);
    std::fs::File::options().write(true).open(node.segment(0)).unwrap().set_len(1 << 30).unwrap();
    capped(60, &format!("status {node}")).exits(2).says("not enough memory").says("allow more memory");
}

#[test]
fn an_archive_that_declares_too_much_is_refused_unread() {
    let tar = [tar_header(tar::EntryType::Regular, (8 << 30) + 1), vec![0; 1 << 20]].concat();
    status_of_file(60, &tar).exits(2).says("unpack to more than 8 GiB");
}

#[test]
fn an_archive_with_an_endless_name_is_refused() {
    let name = [tar_header(tar::EntryType::GNULongName, 1 << 20), vec![b'x'; 1 << 20]].concat();
    let tar = [name, tar_header(tar::EntryType::Regular, 0)].concat();
    status_of_file(60, &tar).exits(2).says("name has more than 65,535 bytes");
    for kind in [tar::EntryType::GNULongName, tar::EntryType::GNULongLink, tar::EntryType::XHeader] {
        let tar = [gzip(&tar_header(kind, 3 << 30)), gzipped_zeros(3 << 10)].concat();
        status_of_file(60, &tar).exits(2).says("name has more than 65,535 bytes");
    }
}

#[test]
fn twenty_copies_take_little_more_memory_than_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    let value: String = std::iter::repeat_with(|| rng.alphanumeric()).take(100).collect();
    let mut log = batch(0, 1, NOON, &[topic("orders", 1)]);
    for offset in 1..=150 {
        // A compressor finds nothing to save in it.
        let mut noise = vec![0; 128 << 10];
        rng.fill(&mut noise);
        let padded_no_op = [&[1, 20, 0, 1, 9, 0x80, 0x80, 8][..], &noise].concat();
        log.extend(batch(2 * offset - 1, 1, NOON, &[topic_config("orders", "a", &value), padded_no_op]));
    }
    let (packed_log, mut archive) = (gzipped_blocks(&log), Vec::new());
    for id in 1..=20 {
        let meta = format!("version=1\nnode.id={id}\ncluster.id=made\n");
        archive.extend(gzipped_entry(&format!("{id}/meta.properties"), meta.len(), &gzipped_blocks(meta.as_bytes())));
        archive.extend(gzipped_entry(&format!("{id}/{SEGMENT}"), log.len(), &packed_log));
    }
    archive.extend(gzipped_zeros(1));
    assert!(20 * log.len() > 390_000_000);
    let mut command = Command::new("sh");
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::thread::spawn(move || _ = writer.write_all(&archive));
    command.args(["-c", "ulimit -d 220000 && exec \"$0\" compare - -o json", BINARY]).stdin(reader);
    assert_eq!(Output::of(&mut command).exits(0).json()["copies"].as_array().unwrap().len(), 20);
}

#[test]
fn an_archives_other_files_take_no_memory() {
    let (content, log) = (gzipped_blocks(&[b'x'; 4000]), batch(0, 1, NOON, &[topic("orders", 1)]));
    let others = gzipped_entry("notes/same.txt", 4000, &content).repeat(20_000);
    let archive = [others, gzipped_entry(SEGMENT, log.len(), &gzipped_blocks(&log)), gzipped_zeros(1)].concat();
    on_file(40, "show topics", &archive).exits(0).prints("orders");
}

#[test]
fn a_dump_is_read_line_by_line() {
    let text = std::fs::read(crate::support::fixture("dump-text/3.3.txt")).unwrap();
    let endless_line = [gzip(&text), gzipped_zeros(100), gzip(b"\n")].concat();
    on_file(40, "show brokers", &endless_line).exits(1).says("line 166: the line was cut").prints("east");
}

#[test]
fn a_line_without_end_is_refused() {
    let node = crate::support::Scratch::of("single/node-1");
    for shell in ["shell", "metadata-shell --snapshot"] {
        let output = capped(60, &format!("{shell} {node} </dev/zero")).says("longer than 1 MiB");
        output.exits(if shell == "shell" { 2 } else { 1 });
    }
    capped(300, &format!("produce {node} </dev/zero")).exits(2).says("longer than 64 MiB");
}

/// A copy of the 40 MB in each of the shell's states would take over 200 MB.
#[test]
fn the_states_of_the_shell_share_an_open_transaction() {
    use crate::support::log::{begin, end, topic, topic_config};
    let (first, last) = ([begin(), topic("large", 1)], [end()]);
    let setting = [topic_config("large", "key", &"x".repeat(25_000))];
    let batches = [&first[..]].into_iter().chain(std::iter::repeat_n(&setting[..], 1600)).chain([&last[..]]);
    let node = Made::of(&batches.collect::<Vec<_>>());
    let script = "seek 800; ls /topics; seek end; ls /topics";
    assert_eq!(capped(150, &format!("shell {node} -c '{script}'")).exits(0).stdout, "large\n");
}

#[test]
fn a_search_that_ends_at_its_depth_says_so() {
    let status_at_depth = |depth| {
        let folder = tempfile::TempDir::new().unwrap();
        crate::support::copy(&crate::support::fixture("elr/node-1"), &folder.path().join("d/".repeat(depth)));
        capped(100, &format!("status {}", folder.path().display()))
    };
    status_at_depth(12).exits(0);
    status_at_depth(13).exits(2).says("limit of 12 folders down").says("/d/d was not searched");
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
    capped(100, &format!("status {}", path.display())).exits(2).says("is past a limit: it has more than 16 MiB");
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
