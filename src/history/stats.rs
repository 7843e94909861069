//! What fills the log: records and bytes by type, topic, broker, partition and time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::ControlFlow::{self, Continue};

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::{Line, Visitor};
use crate::log::batch::HEADER_BYTES;
use crate::record::{Record, RecordType};
use crate::state::{ByTopic, Numbered};
use crate::wire::{NodeId, Timestamp, Uuid, varint_size};

const MOST_PERIODS: usize = 24;
/// In milliseconds, from a second to a week. Each is a multiple of the one before, so periods merge exactly.
const PERIODS: [i64; 9] = [1000, 10_000, 60_000, 300_000, 900_000, 3_600_000, 21_600_000, 86_400_000, 604_800_000];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub records: u64,
    /// As stored. A batch's header counts with its first record.
    pub bytes: u64,
}

impl Tally {
    #[inline]
    fn add(&mut self, other: Self) {
        self.records += other.records;
        self.bytes += other.bytes;
    }
}

#[derive(Default)]
struct TopicTally {
    name: String,
    all: Tally,
    changes: Numbered<Tally>,
}

pub struct Stats {
    pub total: Tally,
    /// The length of each period in [`Self::by_time`].
    pub period: i64,
    zone: TimeZone,
    /// Puts the periods' edges on the zone's hours and days.
    zone_shift: Option<i64>,
    types: BTreeMap<Option<RecordType>, Tally>,
    topics: ByTopic<TopicTally>,
    /// Changes that their partitions' tallies still lack. Added together, their waits for memory overlap.
    pending: Vec<(usize, i32, Tally)>,
    /// Records that refer to a topic by name.
    named: HashMap<String, Tally>,
    brokers: HashMap<NodeId, Tally>,
    periods: BTreeMap<Timestamp, Tally>,
}

impl Stats {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            total: Tally::default(),
            period: PERIODS[0],
            zone,
            zone_shift: None,
            types: BTreeMap::new(),
            topics: ByTopic::default(),
            pending: Vec::new(),
            named: HashMap::default(),
            brokers: HashMap::default(),
            periods: BTreeMap::new(),
        }
    }

    /// `None` is for records that cannot be decoded. Like the other lists, it has the largest first.
    pub fn by_type(&self) -> Vec<(Option<RecordType>, Tally)> {
        largest(self.types.iter().map(|(key, tally)| (*key, *tally)), usize::MAX)
    }

    /// By name, or by id where that is all that is known.
    pub fn by_topic(&self, top: usize) -> Vec<(String, Tally)> {
        let mut all = self.named.clone();
        self.topics.values().for_each(|topic| all.entry(topic.name.clone()).or_default().add(topic.all));
        largest(all, top)
    }

    /// Records about a node, and partition records that list it as a replica, in the ISR or as leader.
    pub fn by_broker(&self, top: usize) -> Vec<(NodeId, Tally)> {
        largest(self.brokers.iter().map(|(id, tally)| (*id, *tally)), top)
    }

    /// The partitions with the most PartitionChange records.
    pub fn by_partition(&mut self, top: usize) -> Vec<(String, Tally)> {
        self.add_pending();
        // The heap's top is the least changed, so that only `top` of a million partitions are ever held.
        let mut kept = BinaryHeap::new();
        for topic in self.topics.values() {
            for (index, tally) in topic.changes.iter().filter(|(_, tally)| tally.records > 0) {
                kept.push((Reverse(tally.records), &topic.name, index, tally.bytes));
                if kept.len() > top {
                    kept.pop();
                }
            }
        }
        let ranked = kept.into_sorted_vec().into_iter();
        ranked
            .map(|(Reverse(records), topic, index, bytes)| (format!("{topic}-{index}"), Tally { records, bytes }))
            .collect()
    }

    /// By the start of each period that has records, in order of time.
    pub fn by_time(&self) -> impl Iterator<Item = (Timestamp, Tally)> {
        self.periods.iter().map(|(start, tally)| (*start, *tally))
    }

    #[inline]
    fn count_time(&mut self, timestamp: Timestamp, tally: Tally) {
        match self.periods.last_entry() {
            Some(mut last) if (0..self.period).contains(&(timestamp - *last.key())) => last.get_mut().add(tally),
            _ => self.count_other_period(timestamp, tally),
        }
    }

    fn count_other_period(&mut self, timestamp: Timestamp, tally: Tally) {
        let offset = || self.zone.to_offset(jiff::Timestamp::from_millisecond(timestamp.0).unwrap_or_default());
        let shift = self.zone_shift.unwrap_or_else(|| i64::from(offset().seconds()) * 1000);
        self.zone_shift = Some(shift);
        let start = |timestamp: Timestamp, period: i64| timestamp - (timestamp + shift).0.rem_euclid(period);
        self.periods.entry(start(timestamp, self.period)).or_default().add(tally);
        while self.periods.len() > MOST_PERIODS {
            self.period =
                PERIODS.into_iter().find(|period| *period > self.period).unwrap_or(self.period.saturating_mul(2));
            for (timestamp, tally) in std::mem::take(&mut self.periods) {
                self.periods.entry(start(timestamp, self.period)).or_default().add(tally);
            }
        }
    }

    fn count_topic(&mut self, id: Uuid, name: Option<&str>, record: &Record<'_>, tally: Tally) {
        const MOST_PENDING: usize = 128;
        let slot = self.topics.slot(id).unwrap_or_else(|| {
            let name = name.map_or_else(|| id.to_string(), str::to_owned);
            self.topics.insert(id, TopicTally { name, ..TopicTally::default() })
        });
        self.topics[slot].all.add(tally);
        match record {
            Record::PartitionChange(change) => self.pending.push((slot, change.partition_id, tally)),
            // Partitions are created in order, which keeps their tallies in a vector.
            Record::Partition(partition) => self.pending.push((slot, partition.partition_id, Tally::default())),
            _ => {}
        }
        if self.pending.len() == MOST_PENDING {
            self.add_pending();
        }
    }

    fn add_pending(&mut self) {
        self.pending.iter().for_each(|(slot, index, _)| self.topics[*slot].changes.prefetch(*index));
        for (slot, index, tally) in self.pending.drain(..) {
            let changes = &mut self.topics[slot].changes;
            match changes.get_mut(index) {
                Some(known) => known.add(tally),
                None => _ = changes.insert(index, tally),
            }
        }
    }

    fn count_brokers(&mut self, record: &Record<'_>, tally: Tally) {
        let (list, one) = match record {
            Record::Partition(partition) => (Some(&partition.replicas), None),
            Record::PartitionChange(change) => (change.replicas.as_ref().or(change.isr.as_ref()), Some(change.leader)),
            _ => (None, record.node_id()),
        };
        let listed = || list.into_iter().flat_map(|list| list.iter());
        for id in listed().chain(one.filter(|one| *one >= NodeId(0) && listed().all(|id| id != *one))) {
            self.brokers.entry(id).or_default().add(tally);
        }
    }
}

impl Visitor for Stats {
    fn line(&mut self, line: &Line<'_>) -> ControlFlow<()> {
        let tally = Tally { records: 1, bytes: stored_size(line) as u64 };
        let record = line.decoded.as_ref().ok().map(|decoded| &decoded.record);
        self.total.add(tally);
        self.types.entry(record.map(Record::record_type)).or_default().add(tally);
        self.count_time(line.at.timestamp, tally);
        let Some(record) = record else { return Continue(()) };
        self.count_brokers(record, tally);
        if let Some(id) = record.topic_id() {
            self.count_topic(id, line.topic, record, tally);
        } else if let Some(name) = line.topic {
            self.named.entry(name.to_owned()).or_default().add(tally);
        }
        Continue(())
    }
}

fn stored_size(Line { at, raw, .. }: &Line<'_>) -> usize {
    let sized = |bytes: Option<&[u8]>| bytes.map_or(1, |bytes| varint_size(bytes.len() as i64) + bytes.len());
    let deltas = varint_size(raw.timestamp_delta) + varint_size(at.offset - at.base_offset);
    let body = 1 + deltas + sized(raw.key) + sized(raw.value) + raw.headers.len();
    varint_size(body as i64) + body + if at.offset == at.base_offset { HEADER_BYTES } else { 0 }
}

fn largest<K: Ord>(tallies: impl IntoIterator<Item = (K, Tally)>, top: usize) -> Vec<(K, Tally)> {
    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.sort_by(|a, b| b.1.bytes.cmp(&a.1.bytes).then_with(|| a.0.cmp(&b.0)));
    tallies.truncate(top);
    tallies
}
