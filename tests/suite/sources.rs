//! Every form of SOURCE, and what is said of one that is none.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use crate::support::{Output, Scratch, command, fixture, kraftlog};
use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

pub const NODE: &str = "fixtures/incident/node-1";
pub const SEGMENT: &str = "incident/node-1/__cluster_metadata-0/00000000000000000206.log";
const SNAPSHOT: &str = "incident/node-1/__cluster_metadata-0/00000000000000000301-0000000001.checkpoint";

pub fn state(source: impl std::fmt::Display) -> String {
    kraftlog(&format!("show records {source} -o jsonl")).exits(0).stdout
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

pub fn tar_of(folder: &str) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("./bundle/var/lib", fixture(folder)).unwrap();
    archive.into_inner().unwrap()
}

fn add_to_zip(archive: &mut zip::ZipWriter<File>, path: &Path, name: &str) {
    if path.is_dir() {
        for entry in path.read_dir().unwrap().map(Result::unwrap) {
            add_to_zip(archive, &entry.path(), &format!("{name}\\{}", entry.file_name().display()));
        }
    } else {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&fs::read(path).unwrap()).unwrap();
    }
}

pub fn saved(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path.display().to_string()
}

#[test]
fn every_way_to_name_a_node_gives_its_state() {
    let wanted = state(NODE);
    assert!(wanted.contains(r#""name":"payments""#));
    for source in ["/__cluster_metadata-0", "/meta.properties", ".properties", "/"] {
        assert_eq!(state(format!("{NODE}{source}")), wanted, "{source}");
    }
    let show = ["show", "records", "-o", "jsonl"];
    assert_eq!(Output::of(command().args(show).env("KRAFTLOG_SOURCE", NODE)).stdout, wanted);
    assert_eq!(Output::of(command().args(show).current_dir(fixture("incident/node-1"))).stdout, wanted);
}

#[test]
fn archives_are_told_by_content_and_read_like_folders() {
    let (folder, tar) = (TempDir::new().unwrap(), tar_of("incident"));
    let zip = folder.path().join("from-windows.zip");
    let mut archive = zip::ZipWriter::new(File::create(&zip).unwrap());
    add_to_zip(&mut archive, &fixture("incident"), "bundle");
    archive.finish().unwrap();
    for source in [saved(&folder, "a.tar", &tar), saved(&folder, "attachment", gzip(&tar)), zip.display().to_string()] {
        assert_eq!(state(format!("{source} --node 1")), state(NODE), "{source}");
    }
}

#[test]
fn an_archives_paths_and_links_reach_nothing_outside_it() {
    let (folder, mut archive) = (TempDir::new().unwrap(), tar::Builder::new(Vec::new()));
    let mut add = |name: &str, kind, target: &Path| {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(0);
        header.set_link_name(target).unwrap();
        header.set_cksum();
        archive.append(&header, std::io::empty()).unwrap();
    };
    let outside = saved(&folder, "o/00000000000000000206.log", fs::read(fixture(SEGMENT)).unwrap());
    add("node", tar::EntryType::Symlink, Path::new(&outside).parent().unwrap());
    add("00000000000000000206.log", tar::EntryType::Link, Path::new(&outside));
    add("../o/", tar::EntryType::Directory, Path::new("."));
    add("../escaped", tar::EntryType::Regular, Path::new("."));
    let source = saved(&folder, "a.tar", archive.into_inner().unwrap());
    kraftlog(&format!("dump {source}")).exits(2).says("206.log is a link, which is not followed");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_link_that_stands_for_metadata_in_an_archive_is_named() {
    let (node, folder) = (Scratch::of("incident/node-1"), TempDir::new().unwrap());
    let name = "00000000000000000206.log";
    fs::remove_file(node.log_file(name)).unwrap();
    let zip = folder.path().join("a.zip");
    let mut archive = zip::ZipWriter::new(File::create(&zip).unwrap());
    add_to_zip(&mut archive, &node.path, "node");
    let options = zip::write::SimpleFileOptions::default();
    archive.add_symlink(format!("node/__cluster_metadata-0/{name}"), "/elsewhere", options).unwrap();
    archive.finish().unwrap();

    for link in [name, "notes.txt"] {
        std::os::unix::fs::symlink(fixture(SEGMENT), node.log_file(link)).unwrap();
    }
    let mut archive = tar::Builder::new(Vec::new());
    archive.follow_symlinks(false);
    archive.append_dir_all("node", &node.path).unwrap();
    for source in [saved(&folder, "a.tar", archive.into_inner().unwrap()), zip.display().to_string()] {
        for command in ["status", "dump", "check", "compare", &format!("recover log {node} --from-copy")] {
            let output = kraftlog(&format!("{command} {source}")).says(&format!("{name} is a link"));
            assert!(!output.says("tar --dereference").stderr.contains("notes.txt"));
        }
    }
}

#[test]
fn a_lone_file_is_read_under_any_name() {
    let (folder, segment, snapshot) =
        (TempDir::new().unwrap(), fs::read(fixture(SEGMENT)).unwrap(), fs::read(fixture(SNAPSHOT)).unwrap());
    let offsets: Vec<i64> = (206..334).collect();
    for source in [saved(&folder, "copy (1).bin", &segment), saved(&folder, "copy.gz", gzip(&segment))] {
        assert_eq!(crate::support::run(["dump", &source, "-o", "jsonl"]).exits(0).column("offset"), offsets);
        crate::support::run(["show", "topics", &source]).exits(2).says("it starts at offset 206");
    }
    for source in [saved(&folder, "state", &snapshot), saved(&folder, "state.gz", gzip(&snapshot))] {
        assert_eq!(state(source), state(format!("{NODE} --at 300")));
    }
}

#[test]
fn of_several_copies_the_most_advanced_is_read_unless_one_is_named() {
    let node = |arguments: &str| kraftlog(&format!("status fixtures/diverged -o json {arguments}")).exits(0);
    // Node 1 is the deposed leader.
    assert_ne!(node("").says("the most advanced of 4 copies").json()["nodeId"], 1);
    assert_eq!(node("--node 1").json()["nodeId"], 1);
    assert_eq!(node("--node node-11").json()["nodeId"], 11);
    kraftlog("status fixtures/diverged --node 7").exits(2).says("no node matches '7'").says("node 11");
    kraftlog("status fixtures").exits(2).says("different clusters");
}

#[test]
fn deleted_files_extend_the_history_on_request() {
    let first = |flag| kraftlog(&format!("dump fixtures/single/node-1 --limit 1 -o jsonl {flag}")).column("offset");
    assert_eq!(first(""), [160]);
    assert_eq!(first("--include-deleted"), [0]);
}

#[test]
fn what_is_no_metadata_log_gets_one_message_and_a_hint() {
    let folder = TempDir::new().unwrap();
    let parent = |path: String| Path::new(&path).parent().unwrap().display().to_string();
    fs::create_dir(folder.path().join("empty")).unwrap();
    let cut_archive = &gzip(&tar_of("incident"))[..20_000];
    let cases = [
        ("no/such/place".to_owned(), "does not exist"),
        (format!("{}/empty", folder.path().display()), "holds no KRaft metadata log"),
        ("fixtures/single/node-1/data-none-0".into(), "ordinary topic"),
        ("fixtures/single/node-1/data-gzip-0/00000000000000000000.log".into(), "ordinary topic"),
        ("fixtures/incident/node-12-disk2".into(), "data disks"),
        (parent(saved(&folder, "zk/meta.properties", "version=0\nbroker.id=1\ncluster.id=x\n")), "ZooKeeper mode"),
        (parent(saved(&folder, "bad/meta.properties", "version=1\nnode.id=one\n")), "node.id must be a number"),
        (saved(&folder, "server.properties", "log.dirs=/no/such/place\n"), "/no/such/place, which does not exist"),
        (saved(&folder, "server.log", "[2026-12-25 05:46:56,291] INFO started\n"), "a text file"),
        (saved(&folder, "nothing", ""), "an empty file"),
        (saved(&folder, "cut.tar.gz", cut_archive), "not a readable archive"),
        ("/dev/null".into(), "a device"),
    ];
    for (source, cause) in cases {
        for reader in ["status", "dump", "show brokers", "history topics", "stats"] {
            let output = kraftlog(&format!("{reader} {source}")).exits(2).says(cause);
            let labels: Vec<_> = output.stderr.lines().map(|line| line.split(' ').next().unwrap()).collect();
            assert_eq!((labels, &*output.stdout), (vec!["error:", "hint:"], ""), "{reader} {source}");
        }
    }
}

#[test]
fn a_directory_without_permission_says_whom_to_run_as() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;
    let node = Scratch::of("elr/node-1");
    let (binary, mode) = (node.folder.path().join("kraftlog"), fs::Permissions::from_mode);
    // Through cp, because a file that this process has open for writing cannot be run.
    assert!(std::process::Command::new("cp").arg(crate::support::BINARY).arg(&binary).status().unwrap().success());
    fs::set_permissions(node.folder.path(), mode(0o755)).unwrap();
    fs::set_permissions(node.log_file("00000000000000000000.log"), mode(0)).unwrap();
    let mut reader = std::process::Command::new(binary);
    if rustix::process::geteuid().is_root() {
        reader.uid(NOBODY);
    }
    Output::of(reader.arg("status").arg(&node.path))
        .exits(2)
        .says("permission denied")
        .says("the user that Kafka runs as");
}

#[test]
fn reading_changes_nothing() {
    fn listing(path: &Path, found: &mut Vec<(std::path::PathBuf, u64, std::time::SystemTime)>) {
        let metadata = path.metadata().unwrap();
        found.push((path.to_owned(), metadata.len(), metadata.modified().unwrap()));
        path.read_dir().into_iter().flatten().for_each(|entry| listing(&entry.unwrap().path(), found));
    }
    let (node, mut before, mut after) = (Scratch::of("single/node-1"), Vec::new(), Vec::new());
    listing(&node.path, &mut before);
    for reader in ["status", "dump", "show records", "history partitions", "stats"] {
        kraftlog(&format!("{reader} {node}")).exits(0);
    }
    listing(&node.path, &mut after);
    assert_eq!(before, after);
}

#[test]
fn of_two_renamed_checkpoints_the_later_is_read() {
    for (older, newer) in [("a.checkpoint", "b.checkpoint"), ("b.checkpoint", "a.checkpoint")] {
        let folder = TempDir::new().unwrap();
        fs::copy(fixture(&SNAPSHOT.replace("301-", "132-")), folder.path().join(older)).unwrap();
        fs::copy(fixture(SNAPSHOT), folder.path().join(newer)).unwrap();
        let status = kraftlog(&format!("status {} -o json", folder.path().display())).exits(0).json();
        assert!(status["nodePath"].as_str().unwrap().ends_with(newer), "{status}");
    }
}

#[test]
fn a_renamed_checkpoint_has_no_offset() {
    let folder = TempDir::new().unwrap();
    let renamed = folder.path().join("x.checkpoint");
    fs::copy(fixture(SNAPSHOT), &renamed).unwrap();
    let run = |command: &str| kraftlog(&format!("{command} {}", renamed.display())).says("gives no log offset");

    assert_eq!(run("history brokers -o jsonl").exits(0).column("offset"), [-1; 4]);
    run("history brokers --to 2026-12-25").exits(0).prints("?  2026-12-25");
    let status = run("status -o json").exits(0).json();
    crate::support::assert_matches_schema("status", &status);
    assert!(status["lastOffset"].is_null() && status["earliestStateOffset"].is_null(), "{status}");
    assert!(!run("status -o prometheus").exits(0).prints("last_epoch{").stdout.contains("offset{"));
    for point in ["start", "2027-01-01"] {
        run(&format!("show brokers --at {point}")).exits(0).says("the state after an unknown offset");
    }
    run("show brokers --at 5").exits(2).says("only `end`, whose offset is unknown");
    run("shell -c seek").exits(0).prints("? 2026-12-25T");
    run("shell -c next").exits(2).says("does not change after an unknown offset");

    let into = folder.path().join("saved");
    run(&format!("snapshot --into {}", into.display())).exits(2).says("is named by its offset");
    assert!(!into.exists());

    let node = Scratch::of("incident/node-1");
    let quorum = format!("recover quorum --config {NODE}.properties --into {} {node}", into.display());
    for command in [quorum, format!("recover log {node} --from-copy")] {
        run(&command).exits(2).says("rename it to its original name");
    }
}
