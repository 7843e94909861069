//! Pipes, compressions, and archives inside archives and folders.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;

use crate::sources::{NODE, SEGMENT, gzip, saved, state, tar_of};
use crate::support::{BINARY, Output, ROOT, Scratch, fixture, kraftlog, piped};

const PACKED_NODE: &str = "fixtures/diverged/node-1";

pub fn tar_with(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip_with(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Uncompressed)
}

fn piped_state(input: impl AsRef<[u8]>) -> String {
    piped(input, "show records - -o jsonl").exits(0).stdout
}

#[test]
fn every_compression_gives_the_state_from_a_file_and_from_a_pipe() {
    let wanted = state(PACKED_NODE);
    for name in ["node-1.tar.zst", "node-1.tar.xz", "node-1.tar.bz2", "ticket.zip"] {
        assert_eq!(state(format!("fixtures/packed/{name}")), wanted, "{name}");
        assert_eq!(piped_state(fs::read(fixture("packed").join(name)).unwrap()), wanted, "{name}");
    }
}

#[test]
fn a_stream_may_come_in_parts_and_with_padding() {
    let (wanted, tar) = (state(PACKED_NODE), tar_of("diverged/node-1"));
    let (first, second) = tar.split_at(5000);
    let skippable_frame = b"\x50\x2a\x4d\x18\x04\0\0\0size".to_vec();
    assert_eq!(piped_state([gzip(first), gzip(second), vec![0; 9000]].concat()), wanted);
    assert_eq!(piped_state([skippable_frame.clone(), zstd(first), skippable_frame, zstd(second)].concat()), wanted);
}

#[test]
fn a_suggested_command_takes_a_pipe_again() {
    piped(tar_of("kafka-4.4/node-1"), "timeline -").exits(0).prints("kraftlog why clicks-0 -\n");
    let script = "\"$0\" timeline <(tar -cf - fixtures/kafka-4.4/node-1)";
    let output = Output::of(std::process::Command::new("bash").args(["-c", script, BINARY]).current_dir(ROOT));
    output.exits(0).prints("kraftlog why clicks-0 SOURCE\n");
}

#[test]
fn a_named_pipe_is_a_source() {
    let script = "\"$0\" show records <(cat fixtures/packed/node-1.tar.xz) -o jsonl";
    let output = Output::of(std::process::Command::new("bash").args(["-c", script, BINARY]).current_dir(ROOT));
    assert_eq!(output.exits(0).stdout, state(PACKED_NODE));
}

#[test]
fn a_pipe_serves_every_reader() {
    let tar = tar_of("single/node-1");
    for reader in ["dump", "history all", "stats", "timeline --include-deleted", "diff", "dump --include-deleted"] {
        let wanted = kraftlog(&format!("{reader} fixtures/single/node-1 -o jsonl")).exits(0).stdout;
        assert_eq!(piped(&tar, &format!("{reader} - -o jsonl")).exits(0).stdout, wanted, "{reader}");
    }
    piped(&tar, "shell - -c ls").exits(0).prints("topics");
    piped(&tar, "shell -").exits(2).says("give the commands with -c");
    piped(fs::read(fixture(SEGMENT)).unwrap(), "dump - --limit 1").exits(0).prints("PartitionChange");
    piped("", "status -").exits(2).says("nothing came through /dev/stdin");
    piped(&tar, "recover log -").exits(2).says("cannot be edited");
}

#[test]
fn a_pipe_brings_the_partitions_and_the_settings_too() {
    let (archive, folder) = ("fixtures/disks/unclean.tar.gz", TempDir::new().unwrap());
    let bytes = fs::read(fixture("disks/unclean.tar.gz")).unwrap();
    let ends = |output: Output| output.column("logEndOffset");
    let wanted = ends(kraftlog(&format!("replicas {archive} -o jsonl")));
    assert!(wanted.iter().any(|end| end.as_i64() > Some(0)));
    assert_eq!(ends(piped(&bytes, "replicas - -o jsonl")), wanted);

    let bundle = folder.path().join("bundle.tar.gz").display().to_string();
    piped(&bytes, &format!("bundle - --into {bundle}"));
    assert_eq!(ends(kraftlog(&format!("replicas {bundle} -o jsonl"))), wanted);
    let nested = saved(&folder, "ticket.zip", zip_with("disks/unclean.tgz", &bytes));
    assert_eq!(ends(kraftlog(&format!("replicas {nested} -o jsonl"))), wanted);
}

#[test]
fn tars_that_follow_each_other_stay_apart() {
    // Both have the same paths, as two pods do.
    let from_inside = |node: &str| {
        let mut archive = tar::Builder::new(Vec::new());
        archive.append_dir_all(".", fixture(node)).unwrap();
        archive.into_inner().unwrap()
    };
    let both = [from_inside("diverged/node-1"), from_inside("diverged/node-2")].concat();
    for id in [1, 2] {
        let output = piped(&both, &format!("show records - --node {id} -o jsonl")).exits(0);
        assert_eq!(output.stdout, state(format!("fixtures/diverged/node-{id}")));
    }
}

#[test]
fn a_folder_of_archives_and_several_sources_are_the_same_copies() {
    let folder = TempDir::new().unwrap();
    let first = saved(&folder, "copies/a.tgz", gzip(&tar_of("diverged/node-1")));
    let second = saved(&folder, "copies/deeper/B.TAR", tar_of("diverged/node-2"));
    for sources in [folder.path().display().to_string(), format!("{first} {second} {first}")] {
        let status = kraftlog(&format!("status {sources} -o json")).exits(0).says("the most advanced of 2 copies");
        assert_eq!(status.json()["nodeId"], 2);
        assert_eq!(state(format!("{sources} --node 1")), state(PACKED_NODE));
    }
}

#[test]
fn an_archive_beside_its_own_contents_is_no_second_node_and_stops_no_edit() {
    let node = Scratch::of("single/node-1");
    saved(&node.folder, "before.tar", tar_of("single/node-1"));
    let around = node.folder.path().display();
    assert!(!kraftlog(&format!("status {around}")).exits(0).stderr.contains("copies"));
    let row = r#"{"type":"Topic","data":{"name":"new"}}"#;
    piped(row, &format!("produce {around} --apply")).exits(0);
    kraftlog(&format!("show topics {around}")).exits(0).says("the most advanced of 2 copies").prints("new");
}

#[test]
fn a_broken_archive_beside_a_sound_one_is_named_and_nothing_of_it_is_used() {
    let (sound, better) = (gzip(&tar_of("diverged/node-1")), tar_of("diverged/node-2"));
    let without_end = &better[..better.len() - 1024];
    let cases = [
        ("b.tar", without_end, "cut short"),
        ("b.tgz", b"", "it is empty"),
        ("b.zip", b"<html>Please log in</html>", "neither a tar nor a zip"),
        ("b.7z", b"7z\xbc\xaf\x27\x1c\0\x04", "unpack it first"),
    ];
    for (name, bytes, cause) in cases {
        let files = [("a.tgz", &sound[..]), (name, bytes), ("server.log.gz", b"\x1f\x8bnoise")];
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| drop(saved(&folder, &format!("copies/{name}"), bytes)));
        for source in [format!("{}/copies", folder.path().display()), saved(&folder, "ticket.tar", tar_with(&files))] {
            let output = kraftlog(&format!("status {source} -o json")).exits(1).says(name).says(cause);
            assert_eq!(output.json()["nodeId"], 1);
            assert!(!output.stderr.contains("server.log"), "{}", output.stderr);
        }
    }
}

#[test]
fn other_packaging_is_named() {
    let cases: [(&[u8], &str); 4] = [
        (b"Rar!\x1a\x07\x01\0", "is a RAR archive"),
        (b"\x04\x22\x4d\x18\x64\x40", "is compressed with lz4"),
        (b"H4sIAAAAAAAAA+3RMQ", "base64"),
        (&gzip(b"070701000"), "is a cpio archive"),
    ];
    for (bytes, what) in cases {
        piped(bytes, "status -").exits(2).says(what).says("unpack it first");
    }
}

#[test]
fn a_wrong_checksum_of_the_compression_is_noticed() {
    let mut zstd = fs::read(fixture("packed/node-1.tar.zst")).unwrap();
    *zstd.last_mut().unwrap() ^= 1;
    let mut gzip = gzip(&tar_of("diverged/node-1"));
    let in_checksum = gzip.len() - 5;
    gzip[in_checksum] ^= 1;
    for bytes in [zstd, gzip] {
        piped(bytes, "status -").exits(2).says("checksum");
    }
}

#[test]
fn nesting_works_up_to_its_limit() {
    let mut nested = tar_of("diverged/node-1");
    for _ in 1..8 {
        nested = tar_with(&[("inner.tar", &nested)]);
    }
    assert_eq!(piped_state(&nested), state(PACKED_NODE));
    piped(gzip(&nested), "status -").exits(2).says("more than 8 layers");
}

#[test]
fn a_segment_may_be_compressed_in_its_folder() {
    let node = Scratch::of("incident/node-1");
    let segment = node.log_file("00000000000000000206.log");
    fs::write(segment.with_added_extension("zst"), zstd(&fs::read(&segment).unwrap())).unwrap();
    fs::remove_file(segment).unwrap();
    let records = |source: &str| kraftlog(&format!("dump {source} -o jsonl")).exits(0).stdout;
    assert_eq!(records(&node.to_string()), records(NODE));
}
