//! Writes a log batch by batch, with the records that Kafka's controller would write.

use crate::support::log::{self, Made, NOON, record};

pub const NONE: i32 = -1;
/// The id of the topic `t`, in each of its bytes.
pub const TOPIC: u8 = 7;

pub struct Story {
    pub node: Made,
    /// Of the next record.
    pub offset: i64,
    pub epoch: i32,
    time: i64,
}

impl Story {
    /// Brokers 1 to 6 are active, two to a rack, and `t` has one partition for each list of replicas.
    pub fn new(partitions: &[&[i32]]) -> Self {
        let mut story = Self { node: Made::empty(), offset: 0, epoch: 1, time: NOON };
        story.then(0, &[metadata_version(14)]);
        story.elect(0, 100);
        (1..=6).for_each(|broker| _ = story.then(0, &[register(broker, 1), unfence(broker)]));
        let created = (0..).zip(partitions).map(|(index, replicas)| log::partition(TOPIC, index, replicas));
        story.then(0, &[log::topic("t", TOPIC)].into_iter().chain(created).collect::<Vec<_>>());
        story
    }

    /// Appends a batch so many seconds after the last, and returns its first offset.
    pub fn then(&mut self, seconds: i64, records: &[Vec<u8>]) -> i64 {
        self.time += seconds * 1000;
        self.node.append(0, &log::batch(self.offset, self.epoch, self.time, records));
        self.offset += records.len() as i64;
        self.offset - records.len() as i64
    }

    /// A LeaderChange in the current epoch, with the votes of 100 and 101.
    pub fn elect(&mut self, seconds: i64, leader: i32) {
        self.time += seconds * 1000;
        let voters = [3, 0, 0, 0, 100, 0, 0, 0, 0, 101, 0];
        let value = [&[0, 0], &leader.to_be_bytes()[..], &voters, &voters, &[0]].concat();
        let record = [&[0, 0, 0, 8, 0, 0, 0, 2, value.len() as u8 * 2], &value[..], &[0]].concat();
        let records = [&[record.len() as u8 * 2], &record[..]].concat();
        self.node.append(0, &log::batch_of_bytes(self.offset, self.epoch, self.time, 0x20, 1, &records));
        self.offset += 1;
    }

    /// NoOps, one a second.
    pub fn idle(&mut self, seconds: i64) {
        for _ in 0..seconds {
            self.then(1, &[log::no_op()]);
        }
    }

    pub fn table(&self, kind: &str, paths: &str) -> Vec<String> {
        crate::forensics::table(&format!("timeline {}", self.node), kind, paths)
    }

    /// Those after the three of the set-up.
    pub fn incidents(&self, paths: &str) -> Vec<String> {
        self.table("incident", paths).split_off(3)
    }
}

/// Fenced, and always at broker epoch 0.
pub fn register(broker: i32, incarnation: u8) -> Vec<u8> {
    let rack = b'a' + (broker as u8 - 1) / 2;
    record(0, &[&broker.to_be_bytes(), &[incarnation; 16], &[0; 8], &[1, 1, 2, rack, 1]])
}

/// Version 3, which lists the log directories. Each has the same number in all its bytes.
pub fn register_with_disks(broker: i32, incarnation: u8, disks: &[u8]) -> Vec<u8> {
    let ids: Vec<u8> = disks.iter().flat_map(|disk| [*disk; 16]).collect();
    let tags = [1, 0, ids.len() as u8 + 1, disks.len() as u8 + 1];
    [&[1, 0, 3], &broker.to_be_bytes()[..], &[0], &[incarnation; 16], &[0; 8], &[1, 1, 0, 1, 0], &tags, &ids].concat()
}

/// The marker of a controlled shutdown.
pub fn shut_down(broker: i32) -> Vec<u8> {
    [&[1, 17, 1], &broker.to_be_bytes()[..], &[0; 8], &[1, 1, 1, 1]].concat()
}

pub fn metadata_version(level: u8) -> Vec<u8> {
    record(12, &[&[17], b"metadata.version", &[0, level]])
}

pub fn unregister(broker: i32) -> Vec<u8> {
    record(1, &[&broker.to_be_bytes(), &[0; 8]])
}

pub fn fence(broker: i32) -> Vec<u8> {
    record(7, &[&broker.to_be_bytes(), &[0; 8]])
}

pub fn unfence(broker: i32) -> Vec<u8> {
    record(8, &[&broker.to_be_bytes(), &[0; 8]])
}

pub fn delete_topic() -> Vec<u8> {
    record(9, &[&[TOPIC; 16]])
}

#[derive(Clone, Copy)]
pub enum Set<'a> {
    Isr(&'a [i32]),
    Leader(i32),
    Replicas(&'a [i32]),
    Removing(&'a [i32]),
    Adding(&'a [i32]),
}

/// A PartitionChange of `t`. The fields must come in the order of [`Set`].
pub fn change(partition: i32, fields: &[Set<'_>]) -> Vec<u8> {
    let list =
        |ids: &[i32]| [ids.len() as u8 + 1].into_iter().chain(ids.iter().flat_map(|id| id.to_be_bytes())).collect();
    let mut bytes = [&[1, 5, 0], &partition.to_be_bytes()[..], &[TOPIC; 16], &[fields.len() as u8]].concat();
    for field in fields {
        let (tag, value): (u8, Vec<u8>) = match *field {
            Set::Isr(ids) => (0, list(ids)),
            Set::Leader(id) => (1, id.to_be_bytes().into()),
            Set::Replicas(ids) => (2, list(ids)),
            Set::Removing(ids) => (3, list(ids)),
            Set::Adding(ids) => (4, list(ids)),
        };
        bytes.extend([tag, value.len() as u8].into_iter().chain(value));
    }
    bytes
}
