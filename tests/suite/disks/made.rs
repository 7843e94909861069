//! Writes brokers' disks as Kafka does, independently of the crate's own code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::log::{NOON, batch};

pub const TOPIC_ID: &str = "q1Sh-9_ISia_zwGINzRvyQ";
pub const OTHER_TOPIC_ID: &str = "b8tRS7h4TJ2Vt43Dp85v2A";
pub const SEGMENT: &str = "00000000000000000000.log";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    pub offset: i64,
    pub count: i64,
    pub epoch: i32,
    pub value_bytes: usize,
    /// Batches that differ in this have other messages.
    pub content: u8,
}

impl Batch {
    pub fn end(&self) -> i64 {
        self.offset + self.count
    }

    pub fn bytes(&self) -> Vec<u8> {
        batch(self.offset, self.epoch, NOON, &vec![vec![self.content; self.value_bytes]; self.count as usize])
    }
}

/// Batches of one message and 269 bytes, for each pair of an epoch and the offset at which it ends.
pub fn log(epochs: &[(i32, i64)]) -> Vec<Batch> {
    let mut batches = Vec::new();
    for &(epoch, end) in epochs {
        let offsets = batches.len() as i64..end;
        batches.extend(offsets.map(|offset| Batch { offset, count: 1, epoch, value_bytes: 199, content: b'a' }));
    }
    batches
}

pub struct Disk(pub PathBuf);

impl Disk {
    /// That of a broker that has crashed.
    pub fn of(broker: i32, path: PathBuf) -> Self {
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("meta.properties"), format!("version=1\nnode.id={broker}\ncluster.id=made-up\n")).unwrap();
        let disk = Self(path);
        disk.checkpoint("replication-offset-checkpoint", &[]);
        disk
    }

    pub fn stop_cleanly(&self) {
        fs::write(self.0.join(".kafka_cleanshutdown"), "").unwrap();
    }

    pub fn checkpoint(&self, file: &str, entries: &[String]) {
        write_checkpoint(&self.0.join(file), entries);
    }

    /// A folder with one segment from offset 0, and all its side files.
    pub fn folder(&self, name: &str, batches: &[Batch]) -> PathBuf {
        let folder = self.bare_folder(name);
        write_segment(&folder, 0, batches);
        write_epochs(&folder, &epoch_starts(batches));
        folder
    }

    pub fn bare_folder(&self, name: &str) -> PathBuf {
        let folder = self.0.join(name);
        fs::create_dir(&folder).unwrap();
        write_topic_id(&folder, TOPIC_ID);
        folder
    }
}

pub fn write_topic_id(folder: &Path, id: &str) {
    fs::write(folder.join("partition.metadata"), format!("version: 0\ntopic_id: {id}")).unwrap();
}

/// With an index that has an entry every 4 KiB.
pub fn write_segment(folder: &Path, base_offset: i64, batches: &[Batch]) {
    let (mut segment, mut index, mut last_indexed) = (Vec::new(), Vec::new(), 0);
    for batch in batches {
        if segment.len() - last_indexed > 4096 {
            last_indexed = segment.len();
            index.extend(((batch.end() - 1 - base_offset) as i32).to_be_bytes());
            index.extend((last_indexed as i32).to_be_bytes());
        }
        segment.extend(batch.bytes());
    }
    fs::write(folder.join(format!("{base_offset:020}.log")), segment).unwrap();
    fs::write(folder.join(format!("{base_offset:020}.index")), index).unwrap();
}

pub fn epoch_starts(batches: &[Batch]) -> Vec<(i32, i64)> {
    let mut starts: Vec<_> = batches.iter().map(|batch| (batch.epoch, batch.offset)).collect();
    starts.dedup_by_key(|(epoch, _)| *epoch);
    starts
}

pub fn write_epochs(folder: &Path, starts: &[(i32, i64)]) {
    let entries: Vec<String> = starts.iter().map(|(epoch, offset)| format!("{epoch} {offset}")).collect();
    write_checkpoint(&folder.join("leader-epoch-checkpoint"), &entries);
}

fn write_checkpoint(path: &Path, entries: &[String]) {
    let lines: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
    fs::write(path, format!("0\n{}\n{lines}", entries.len())).unwrap();
}
