//! Fetch and FetchSnapshot by the rules of Kafka's Raft leader, served from a fixture.

use std::collections::BTreeMap;

use super::wire::{In, Out};
use super::{FETCH, FETCH_SNAPSHOT, Node, write_nodes};
use crate::support::fixture;

/// Small, so that a copy takes many requests and most replies end inside a batch.
const REPLY_BYTES: usize = 1500;
const UNKNOWN_SERVER_ERROR: i16 = -1;
const FENCED_EPOCH: i16 = 74;
const UNKNOWN_EPOCH: i16 = 75;
const SNAPSHOT_NOT_FOUND: i16 = 98;
const OTHER_CLUSTER: i16 = 104;

#[derive(Clone)]
pub struct Batch {
    pub base: i64,
    pub end: i64,
    pub epoch: i32,
    pub bytes: Vec<u8>,
}

#[derive(Default, Clone)]
pub struct Raft {
    pub batches: Vec<Batch>,
    /// By end offset and epoch.
    pub snapshots: BTreeMap<(i64, i32), Vec<u8>>,
    pub log_start: i64,
    pub high_watermark: i64,
}

enum Answer {
    Records(Vec<u8>),
    Snapshot((i64, i32)),
    Diverging((i64, i32)),
}

impl Raft {
    /// A fixture node's log, all committed.
    pub fn of(node: &str) -> Self {
        let mut raft = Self::default();
        for entry in fixture(node).join("__cluster_metadata-0").read_dir().unwrap().map(Result::unwrap) {
            let (name, bytes) = (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap());
            if name.ends_with(".checkpoint") {
                raft.snapshots.insert((name[..20].parse().unwrap(), name[21..31].parse().unwrap()), bytes);
            } else if name.ends_with(".log") {
                let mut rest = In(&bytes);
                while !rest.0.is_empty() {
                    let mut header = In(rest.0);
                    let (base, length, epoch, last_delta) =
                        (header.i64(), header.i32(), header.i32(), header.skip(7).i32());
                    let bytes = rest.take(length as usize + 12).to_vec();
                    raft.batches.push(Batch { base, end: base + i64::from(last_delta) + 1, epoch, bytes });
                }
            }
        }
        raft.batches.sort_by_key(|batch| batch.base);
        raft.high_watermark = raft.end();
        raft
    }

    /// Drops all before the snapshot that ends here.
    pub fn trim_to(&mut self, offset: i64) {
        self.snapshots.retain(|(end, _), _| *end >= offset);
        self.log_start = offset;
    }

    /// The log as it was when it ended here.
    pub fn until(mut self, offset: i64) -> Self {
        self.batches.retain(|batch| batch.end <= offset);
        self.snapshots.retain(|(end, _), _| *end <= offset);
        Self { high_watermark: self.end(), ..self }
    }

    pub fn end(&self) -> i64 {
        self.batches.last().map_or(0, |batch| batch.end)
    }

    pub fn bytes(&self, offsets: std::ops::Range<i64>) -> Vec<u8> {
        self.batches
            .iter()
            .filter(|batch| offsets.contains(&batch.base))
            .flat_map(|batch| batch.bytes.clone())
            .collect()
    }

    fn read(&self, offset: i64, epoch: i32, leader_epoch: i32) -> Answer {
        if let (Some(&(_, earliest_epoch)), Some(&newest)) =
            (self.snapshots.keys().next(), self.snapshots.keys().last())
        {
            let is_before_log = offset < self.log_start
                || offset == self.log_start && epoch != earliest_epoch
                || epoch < earliest_epoch;
            if offset == 0 && newest.0 > 0 || offset > 0 && is_before_log {
                return Answer::Snapshot(newest);
            }
        }
        let of_epoch =
            self.batches.iter().rfind(|batch| batch.epoch <= epoch).map_or((0, 0), |batch| (batch.end, batch.epoch));
        let epoch_end = if epoch == leader_epoch { (self.end(), epoch) } else { of_epoch };
        if offset > 0 && (epoch_end.1 != epoch || epoch_end.0 < offset) {
            return Answer::Diverging(epoch_end);
        }
        let Some(first) = self.batches.iter().find(|batch| batch.end > offset) else {
            return Answer::Records(Vec::new());
        };
        Answer::Records(self.bytes(first.base..i64::MAX).into_iter().take(REPLY_BYTES.max(first.bytes.len())).collect())
    }
}

impl Node {
    pub(super) fn fetch(&self, version: i16, mut request: In<'_>, out: &mut Out) {
        assert!(version >= 15 || request.i32() == -1, "it took a node's id");
        request.skip(4 + 4 + 4 + 1 + 4 + 4 + 1);
        assert_eq!(request.take(16), 1u128.to_be_bytes(), "the topic");
        let (epoch, offset, last_epoch) = (request.skip(1 + 4).i32(), request.i64(), request.i32());
        assert!(offset >= 0 && (0..=epoch).contains(&last_epoch), "Kafka calls this request invalid");
        assert!(request.skip(8 + 4).tags().is_empty(), "it named a directory");
        if let Some(code) = self.refuse(FETCH).or(self.check_cluster(request.skip(3))) {
            out.i32(0).i16(code).i32(0).count(0).end();
            return;
        }
        let (code, raft) = (self.check_epoch(epoch), &self.raft);
        let answer = code.map_or_else(|| raft.read(offset, last_epoch, self.epoch), |_| Answer::Records(Vec::new()));
        out.i32(0).i16(0).i32(0).count(1).raw(1u128.to_be_bytes()).count(1).i32(0).i16(code.unwrap_or(0));
        out.i64(raft.high_watermark).i64(-1).i64(raft.log_start).null().i32(-1);
        match answer {
            Answer::Records(bytes) => self.current_leader(1, out.bytes(bytes).varint(1)),
            Answer::Diverging((end, epoch)) => {
                self.current_leader(1, out.bytes([]).varint(2).tag(0, |out| out.i32(epoch).i64(end).end()))
            }
            Answer::Snapshot((end, epoch)) => {
                self.current_leader(1, out.bytes([]).varint(2)).tag(2, |out| out.i64(end).i32(epoch).end())
            }
        }
        .end();
        let leader: Vec<_> = self.controllers.iter().copied().filter(|(id, _)| Some(*id) == self.leader).collect();
        match version {
            ..16 => out.end(),
            _ => out.varint(1).tag(0, |out| write_nodes(out, &leader)),
        };
    }

    pub(super) fn fetch_snapshot(&self, mut request: In<'_>, out: &mut Out) {
        assert_eq!(request.i32(), -1, "it took a node's id");
        assert_eq!(request.skip(4 + 1).text(), "__cluster_metadata");
        let (epoch, id, position) = (request.skip(1 + 4).i32(), (request.i64(), request.i32()), request.skip(1).i64());
        let refusal = self.refuse(FETCH_SNAPSHOT).or(self.check_cluster(request.skip(2)));
        let file = self.raft.snapshots.get(&id);
        let code = self.check_epoch(epoch).unwrap_or(if file.is_some() { 0 } else { SNAPSHOT_NOT_FOUND });
        // Kafka 4.4 throws while it encodes a refusal.
        let refusal = refusal.or((code != 0 && !self.is_old).then_some(UNKNOWN_SERVER_ERROR));
        let file = file.map_or(&[][..], Vec::as_slice);
        let piece: Vec<u8> = file.iter().skip(position as usize).take(REPLY_BYTES).copied().collect();
        out.i32(0).i16(refusal.unwrap_or(0)).count(1).bytes("__cluster_metadata").count(1).i32(0).i16(code);
        out.i64(id.0).i32(id.1).end().i64(file.len() as i64).i64(position).bytes(piece);
        self.current_leader(0, out.varint(1)).end().end();
    }

    fn current_leader<'a>(&self, tag: usize, out: &'a mut Out) -> &'a mut Out {
        out.tag(tag, |out| out.i32(self.leader.unwrap_or(-1)).i32(self.epoch).end())
    }

    /// Reads the tagged fields that end a request.
    fn check_cluster(&self, request: &mut In<'_>) -> Option<i16> {
        let mut tags = request.tags();
        assert!(tags.iter().all(|(tag, _)| *tag == 0), "it took a node's id");
        tags.pop().is_some_and(|(_, mut id)| id.text() != self.cluster_id).then_some(OTHER_CLUSTER)
    }

    fn check_epoch(&self, epoch: i32) -> Option<i16> {
        match epoch.cmp(&self.epoch) {
            std::cmp::Ordering::Less => Some(FENCED_EPOCH),
            std::cmp::Ordering::Greater => Some(UNKNOWN_EPOCH),
            std::cmp::Ordering::Equal => self.misdirected(),
        }
    }
}
