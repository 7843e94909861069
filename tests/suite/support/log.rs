//! Assembles batches and records byte by byte, independently of the crate's own encoder.

use std::path::PathBuf;

use tempfile::TempDir;

pub const NOON: i64 = 1_798_200_000_000;

pub fn batch(base_offset: i64, epoch: i32, timestamp: i64, values: &[Vec<u8>]) -> Vec<u8> {
    let mut records = Vec::new();
    for (delta, value) in values.iter().enumerate() {
        let record = [&[0, 0], &*varint(delta), &[1], &varint(value.len()), value, &[0]].concat();
        records.extend(varint(record.len()).into_iter().chain(record));
    }
    batch_of_bytes(base_offset, epoch, timestamp, 0, values.len() as i32, &records)
}

pub fn batch_of_bytes(base_offset: i64, epoch: i32, time: i64, attributes: i16, count: i32, records: &[u8]) -> Vec<u8> {
    let (time, last_delta) = (time.to_be_bytes(), (count - 1).to_be_bytes());
    let covered =
        [&attributes.to_be_bytes()[..], &last_delta, &time, &time, &[0xff; 14], &count.to_be_bytes(), records].concat();
    let (length, crc) = ((covered.len() as i32 + 9).to_be_bytes(), crc32c::crc32c(&covered).to_be_bytes());
    [&base_offset.to_be_bytes()[..], &length, &epoch.to_be_bytes(), &[2], &crc, &covered].concat()
}

fn varint(number: usize) -> Vec<u8> {
    unsigned_varint(number * 2)
}

fn unsigned_varint(number: usize) -> Vec<u8> {
    if number < 128 { vec![number as u8] } else { [vec![number as u8 | 128], unsigned_varint(number >> 7)].concat() }
}

fn text(text: &str) -> Vec<u8> {
    [&unsigned_varint(text.len() + 1), text.as_bytes()].concat()
}

fn ids(ids: &[i32]) -> Vec<u8> {
    [ids.len() as u8 + 1].into_iter().chain(ids.iter().flat_map(|id| id.to_be_bytes())).collect()
}

/// Version 0 of a data record, without tagged fields.
pub fn record(key: u8, fields: &[&[u8]]) -> Vec<u8> {
    [&[1, key, 0], &*fields.concat(), &[0]].concat()
}

/// A record of a type that may take several bytes, as vendors' types do.
pub fn foreign(key: usize) -> Vec<u8> {
    [&[1], &*unsigned_varint(key), b"\0foreign\0"].concat()
}

pub fn feature(name: &str, level: i16) -> Vec<u8> {
    record(12, &[&text(name), &level.to_be_bytes()])
}

pub fn no_op() -> Vec<u8> {
    record(20, &[])
}

pub fn topic(name: &str, id: u8) -> Vec<u8> {
    record(2, &[&text(name), &[id; 16]])
}

pub fn partition(topic_id: u8, index: i32, replicas: &[i32]) -> Vec<u8> {
    let (list, none, leader) = (ids(replicas), ids(&[]), replicas[0].to_be_bytes());
    record(3, &[&index.to_be_bytes(), &[topic_id; 16], &list, &list, &none, &none, &leader, &[0; 8]])
}

pub fn topic_config(topic: &str, name: &str, value: &str) -> Vec<u8> {
    record(4, &[&[2], &text(topic), &text(name), &text(value)])
}

pub fn begin() -> Vec<u8> {
    record(23, &[])
}

pub fn end() -> Vec<u8> {
    record(24, &[])
}

pub fn abort() -> Vec<u8> {
    record(25, &[])
}

/// A node's directory, which is gone when this is dropped.
pub struct Made(pub TempDir);

impl Made {
    pub fn empty() -> Self {
        let made = Self(TempDir::new().unwrap());
        std::fs::create_dir(made.0.path().join("__cluster_metadata-0")).unwrap();
        std::fs::write(made.0.path().join("meta.properties"), "version=1\nnode.id=1\ncluster.id=made\n").unwrap();
        made
    }

    /// One segment with these batches from offset 0, a second apart from [`NOON`].
    pub fn of(batches: &[&[Vec<u8>]]) -> Self {
        let (made, mut offset) = (Self::empty(), 0);
        for (index, values) in batches.iter().enumerate() {
            made.append(0, &batch(offset, 1, NOON + 1000 * index as i64, values));
            offset += values.len() as i64;
        }
        made
    }

    pub fn segment(&self, base_offset: i64) -> PathBuf {
        self.0.path().join(format!("__cluster_metadata-0/{base_offset:020}.log"))
    }

    pub fn append(&self, segment: i64, bytes: &[u8]) {
        let mut file = std::fs::File::options().create(true).append(true).open(self.segment(segment)).unwrap();
        std::io::Write::write_all(&mut file, bytes).unwrap();
    }
}

impl std::fmt::Display for Made {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.path().display().fmt(f)
    }
}
