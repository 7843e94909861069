//! Copies of fixtures, and ways to spoil them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::log::{batch, record};
use crate::support::{Output, Scratch, copy, edit, kraftlog};

pub const SEGMENT: &str = "00000000000000000000.log";
/// The newest of `fixtures/upgrade`, whose log has one epoch and ends before [`END`].
pub const SNAPSHOT: &str = "00000000000000000269-0000000001.checkpoint";
pub const END: i64 = 277;

// Where a batch's fields start.
pub const OFFSET: usize = 0;
pub const LENGTH: usize = 8;
pub const EPOCH: usize = 12;
pub const RECORDS: usize = 61;

/// A copy of a fixture's folder. Its methods work on node 1, and all its nodes are checked.
pub struct Rig {
    scratch: Scratch,
    flags: &'static str,
}

impl Rig {
    pub fn of(fixture: &str) -> Self {
        match fixture.strip_prefix("disks/") {
            Some(name) => Self::of_disks(name),
            None => Self { scratch: Scratch::of(fixture), flags: "" },
        }
    }

    /// A stopped cluster with messages: controller `c1`, broker 11 on `b11a` and `b11b`, and broker 12 on `b12`.
    fn of_disks(name: &str) -> Self {
        let folder = tempfile::TempDir::new().unwrap();
        let packed = fs::File::open(crate::support::fixture(&format!("disks/{name}.tar.gz"))).unwrap();
        tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(folder.path()).unwrap();
        Self { scratch: Scratch { path: folder.path().join(name), folder }, flags: "" }
    }

    /// A sole static controller.
    pub fn new() -> Self {
        Self::of("upgrade")
    }

    pub fn flags(&mut self, flags: &'static str) {
        self.flags = flags;
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path.join(name)
    }

    /// A file in node 1's `__cluster_metadata-0`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.path("node-1/__cluster_metadata-0").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, &text.replace(old, new));
    }

    /// Gives node 1's settings these values.
    pub fn set(&self, lines: &str) {
        let old = fs::read_to_string(self.path("node-1.properties")).unwrap();
        let is_kept = |old: &&str| lines.lines().all(|new| new.split('=').next() != old.split('=').next());
        self.write(
            "node-1.properties",
            &old.lines().filter(is_kept).chain(lines.lines()).collect::<Vec<_>>().join("\n"),
        );
    }

    /// Changes a log file as a list of its batches.
    pub fn batches(&self, name: &str, change: impl FnOnce(&mut Vec<Vec<u8>>)) {
        edit_batches(&self.file(name), change);
    }

    /// Changes the batch that starts at `offset`.
    pub fn spoil(&self, offset: i64, change: impl FnOnce(&mut Vec<u8>)) {
        self.batches(SEGMENT, |batches| change(batches.iter_mut().find(|it| base_offset(it) == offset).unwrap()));
    }

    /// Splits the segment around these offsets, and leaves them out.
    pub fn lose(&self, offsets: Range<i64>) {
        self.batches(SEGMENT, |batches| {
            let later: Vec<_> = batches.iter().filter(|it| base_offset(it) >= offsets.end).cloned().collect();
            if !later.is_empty() {
                fs::write(self.file(&format!("{:020}.log", offsets.end)), later.concat()).unwrap();
            }
            batches.retain(|it| base_offset(it) < offsets.start);
        });
        if offsets.start == 0 {
            fs::remove_file(self.file(SEGMENT)).unwrap();
        }
    }

    /// Appends a batch, in the last one's epoch and two hours after it.
    pub fn append(&self, values: &[Vec<u8>]) {
        append(&self.file(SEGMENT), None, values);
    }

    /// Adds a copy of node 1, as an observer with this id.
    pub fn clone_node(&self, id: i32) -> PathBuf {
        copy(&self.path("node-1"), &self.path(&format!("node-{id}")));
        let meta = fs::read_to_string(self.path("node-1/meta.properties")).unwrap();
        let cluster = meta.lines().find(|line| line.starts_with("cluster.id")).unwrap();
        self.write(&format!("node-{id}/meta.properties"), &format!("version=1\nnode.id={id}\n{cluster}\n"));
        self.path(&format!("node-{id}/__cluster_metadata-0"))
    }

    /// Makes node 1 of [`Self::new`] a broker too, with a second disk that has this `meta.properties`.
    pub fn add_disk(&self, change: impl FnOnce(String) -> String) {
        self.set(
            "process.roles=broker,controller\nlog.dirs=node-1,disk\ninter.broker.listener.name=PLAIN\n\
             listeners=CONTROLLER://127.0.0.1:22001,PLAIN://127.0.0.1:22002",
        );
        self.write("disk/meta.properties", &change(fs::read_to_string(self.path("node-1/meta.properties")).unwrap()));
    }

    pub fn run(&self, command: &str) -> Output {
        kraftlog(&format!("{command} {} {}", self.scratch, self.flags))
    }

    /// Runs a line of bash in the copy's folder, where `kraftlog` is the binary under test.
    pub fn shell(&self, line: &str) -> Output {
        let script = format!("set -e; kraftlog() {{ \"$0\" \"$@\"; }}\n{line}");
        let mut bash = std::process::Command::new("bash");
        Output::of(bash.args(["-c", &script, crate::support::BINARY]).current_dir(&self.scratch.path))
    }

    /// Runs the command in the finding's hint that contains `word`, with `more` after it.
    #[track_caller]
    pub fn follow(&self, finding: &Value, word: &str, more: &str) {
        let mut commands = finding["hint"].as_str().unwrap().split('`').skip(1).step_by(2);
        let command = commands.find(|it| it.contains(word)).unwrap_or_else(|| panic!("no {word} in {finding:#}"));
        self.shell(&format!("{command} {more}")).exits(0);
    }

    /// Each node's verdict, by id.
    pub fn verdicts(&self) -> Vec<String> {
        let report = self.run("check -o json").json();
        report["nodes"].as_array().unwrap().iter().map(|node| node["verdict"].as_str().unwrap().to_owned()).collect()
    }

    #[track_caller]
    pub fn assert_no_errors(&self) {
        assert!(self.errors().is_empty(), "{:#?}", self.errors());
    }

    /// The findings of `check`, whose exit status must fit them.
    pub fn findings(&self) -> Vec<Value> {
        let output = self.run("check -o jsonl");
        let findings = output.rows();
        output.exits(findings.iter().any(|finding| finding["severity"] == "error").into());
        findings
    }

    pub fn errors(&self) -> Vec<Value> {
        self.findings().into_iter().filter(|finding| finding["severity"] == "error").collect()
    }

    #[track_caller]
    pub fn finding(&self, code: &str) -> Value {
        let findings = self.findings();
        let found = findings.iter().find(|finding| finding["code"] == code);
        found.unwrap_or_else(|| panic!("no {code} among {findings:#?}")).clone()
    }
}

pub fn edit_batches(path: &Path, change: impl FnOnce(&mut Vec<Vec<u8>>)) {
    edit(path, |bytes| {
        let (mut batches, mut rest) = (Vec::new(), &bytes[..]);
        while !rest.is_empty() {
            let (batch, later) = rest.split_at(EPOCH + int(rest, LENGTH) as usize);
            batches.push(batch.to_vec());
            rest = later;
        }
        change(&mut batches);
        *bytes = batches.concat();
    });
}

/// Appends a batch two hours after the last, in its epoch unless one is given.
pub fn append(segment: &Path, epoch: Option<i32>, values: &[Vec<u8>]) {
    edit_batches(segment, |batches| {
        let last = batches.last().unwrap();
        let (end, time) = (base_offset(last) + i64::from(int(last, RECORDS - 4)), long(last, 27) + 7_200_000);
        batches.push(batch(end, epoch.unwrap_or(int(last, EPOCH)), time, values));
    });
}

/// Replaces text of one length in a batch, under a checksum that fits.
pub fn forge(batch: &mut [u8], old: &[u8], new: &[u8]) {
    let start = batch.windows(old.len()).position(|window| window == old).unwrap();
    batch[start..][..old.len()].copy_from_slice(new);
    let crc = crc32c::crc32c(&batch[21..]);
    batch[17..21].copy_from_slice(&crc.to_be_bytes());
}

pub fn base_offset(batch: &[u8]) -> i64 {
    long(batch, OFFSET)
}

fn long(bytes: &[u8], position: usize) -> i64 {
    i64::from_be_bytes(bytes[position..][..8].try_into().unwrap())
}

fn int(bytes: &[u8], position: usize) -> i32 {
    i32::from_be_bytes(bytes[position..][..4].try_into().unwrap())
}

pub fn fence(broker: i32, epoch: i64) -> Vec<u8> {
    record(7, &[&broker.to_be_bytes(), &epoch.to_be_bytes()])
}

pub fn metadata_version(level: i16) -> Vec<u8> {
    record(12, &[b"\x11metadata.version", &level.to_be_bytes()])
}

/// Partition 0, led by broker 11 and moving to another.
pub fn moving_partition(topic_id: u8, to: i32) -> Vec<u8> {
    let (from, to) = (11i32.to_be_bytes(), to.to_be_bytes());
    record(3, &[&[0; 4], &[topic_id; 16], &[3], &from, &to, &[2], &from, &[2], &from, &[2], &to, &from, &[0; 8]])
}

#[track_caller]
pub fn assert_says(finding: &Value, key: &str, words: &str) {
    assert!(finding[key].as_str().is_some_and(|text| text.contains(words)), "{key} lacks {words:?}: {finding:#}");
}
