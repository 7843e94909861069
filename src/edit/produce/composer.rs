//! Takes rows one by one: completes each, encodes it, replays it and packs it.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::acls::AclIndex;
use super::batcher::{Batcher, Transactions};
use super::encode::Encoder;
use super::fault::Fault;
use super::fill::{Filler, required};
use super::input::{Origin, Row};
use super::options::Options;
use super::rules::{Rules, rejected};
use super::value::Value;
use crate::advice::CommandLine;
use crate::edit::packer::{BATCH_BYTES, RECORD_FRAME_BYTES};
use crate::edit::summary::Summary;
use crate::log::Mark;
use crate::log::batch::HEADER_BYTES;
use crate::record::codes::TOPIC_CONFIG;
use crate::record::metadata::ClearElr;
use crate::record::{MetadataVersion, Record, RecordType, Versioned};
use crate::release::keys::{self, Scope};
use crate::state::{ControllerImage, Image, MIN_ISR, Topic};
use crate::wire::{NodeId, Uuid};
use crate::words;

#[derive(Debug, Default)]
pub struct Tally {
    pub records: u64,
    pub skipped_control: u64,
    pub aborted_transactions: u64,
    /// What `--unchecked` let through.
    pub bad_records: u64,
    pub first_bad: Option<(usize, Fault)>,
    /// The lines of the hand-written rows that change nothing.
    pub idle_lines: Vec<usize>,
    /// The config keys that no release has, each with the line that first sets it.
    pub unknown_keys: BTreeMap<(Scope, String), usize>,
    /// The partitions that were there before and that a row changes, unless that row is from a history.
    pub touched: BTreeSet<(Uuid, i32)>,
    pub has_cleared_elr: bool,
}

#[derive(Debug)]
pub struct Composer {
    pub state: ControllerImage<Summary>,
    pub batcher: Batcher,
    pub tally: Tally,
    options: Options,
    seed: Vec<u8>,
    voters: Vec<NodeId>,
    former_topics: HashSet<Uuid>,
    acls: AclIndex,
    value: Vec<u8>,
}

impl Composer {
    pub fn new(image: Image, batcher: Batcher, options: Options, seed: Vec<u8>, voters: Vec<NodeId>) -> Self {
        let former_topics = image.topics.iter().map(|topic| topic.id).collect();
        let acls = AclIndex::of(&image);
        let state = ControllerImage::new(image, Summary::default());
        Self { state, batcher, tally: Tally::default(), options, seed, voters, former_topics, acls, value: Vec::new() }
    }

    pub fn add_line(&mut self, line: &[u8], number: usize) -> Result<(), Fault> {
        let Some(mut row) = Row::parse(line)? else { return Ok(()) };
        match row.record_type {
            // A dump of a checkpoint has these, and a log must not.
            Some(RecordType::SnapshotHeader | RecordType::SnapshotFooter) => return Ok(()),
            Some(known) if known.is_control() && !self.options.with_control => {
                if row.origin() != Origin::History {
                    let hint = "add --with-control; `kraftlog recover` is the safer way to change the voters";
                    return Err(Fault::new(format!("{} is a control record", known.short_name()), hint));
                }
                self.tally.skipped_control += 1;
                return Ok(());
            }
            _ => {}
        }
        // The input's transactions get batches of their own, since ours could not enclose them.
        let is_loose = row.origin() != Origin::History;
        if is_loose && row.record_type == Some(RecordType::BeginTransaction) {
            self.batcher.end_group();
        }
        let transactions = self.transactions();
        self.batcher.enter(&row);
        let mut value = std::mem::take(&mut self.value);
        value.clear();
        self.encode(&mut row, &mut value)?;
        if HEADER_BYTES + RECORD_FRAME_BYTES + value.len() > BATCH_BYTES {
            return Err(Fault::new(
                format!("at {}, it fits in no batch", words::size(value.len() as u64)),
                "shorten it",
            ));
        }
        let key = row.record_type.filter(|known| known.is_control()).map(|known| u32::from(known.key()).to_be_bytes());
        let decoded = key.map_or_else(|| Versioned::decode_data(&value), |key| Versioned::decode_control(&key, &value));
        let effects_before = self.state.observer.effect_count;
        let verdict = match &decoded {
            Ok(record) => self.require_enclosed(&row).and(self.replay(record, row.origin())),
            Err(error) => Err(Fault::bad_record(format!("Kafka could not read it: {error}"), "leave the row out")),
        };
        let is_sound = verdict.is_ok();
        match verdict {
            Err(fault) if self.options.unchecked => {
                self.tally.bad_records += 1;
                self.tally.first_bad.get_or_insert((number, fault));
            }
            verdict => verdict?,
        }
        self.batcher.push(key, &value, transactions);
        if let Ok(Versioned { record, .. }) = &decoded {
            if is_loose {
                self.note_partition(record);
            }
            if is_sound && row.origin() == Origin::Hand {
                self.follow_up(record, self.state.observer.effect_count != effects_before, number);
            }
        }
        drop(decoded);
        if is_loose && transactions == Transactions::Open && self.state.open_transaction().is_none() {
            self.batcher.end_group();
        }
        self.tally.records += 1;
        self.value = value;
        Ok(())
    }

    fn note_partition(&mut self, record: &Record<'_>) {
        let (topic_id, index) = match record {
            Record::Partition(it) => (it.topic_id, it.partition_id),
            Record::PartitionChange(it) => (it.topic_id, it.partition_id),
            _ => return,
        };
        if self.former_topics.contains(&topic_id) {
            self.tally.touched.insert((topic_id, index));
        }
    }

    /// For a hand-written row that has been applied.
    fn follow_up(&mut self, record: &Record<'_>, has_effect: bool, number: usize) {
        use RecordType::{AbortTransaction, BeginTransaction, EndTransaction, NoOp};
        let is_meant_idle = matches!(record.record_type(), NoOp | BeginTransaction | EndTransaction | AbortTransaction);
        if !has_effect && !is_meant_idle {
            self.tally.idle_lines.push(number);
        }
        let Record::Config(config) = record else { return };
        let is_foreign = |scope: &Scope| config.value.is_some() && !keys::is_known(*scope, &config.name);
        if let Some(scope) = Scope::of(config.resource_type).filter(is_foreign) {
            self.tally.unknown_keys.entry((scope, config.name.to_string())).or_insert(number);
        }
        if has_effect && config.name == MIN_ISR {
            self.clear_elr(if config.resource_type == TOPIC_CONFIG { &config.resource_name } else { "" });
        }
    }

    /// Which replicas are eligible depends on the minimum, so Kafka forgets them when that changes. No name means all.
    fn clear_elr(&mut self, topic_name: &str) {
        let topics = &self.state.image.topics;
        let has_lists = |topic: &Topic| {
            topics
                .partitions_of(topic)
                .any(|it| !it.eligible_leader_replicas().is_empty() || !it.last_known_elr().is_empty())
        };
        let is_needed = match topic_name {
            "" => topics.iter().any(has_lists),
            name => topics.named(name).is_some_and(has_lists),
        };
        if is_needed && self.state.image.has_elr() {
            let record = Record::ClearElr(ClearElr { topic_name: topic_name.into(), ..Default::default() });
            let _ = self.state.apply(&record, self.mark());
            self.batcher.push(None, &Versioned::new(record, 0).to_bytes(), self.transactions());
            self.tally.has_cleared_elr = true;
        }
    }

    /// Adds records that Kafka wrote, in a batch of their own.
    pub fn add_trusted(&mut self, records: &[Versioned<'_>]) {
        let at = self.mark();
        records.iter().for_each(|it| _ = self.state.apply(&it.record, at));
        self.batcher.packer.push_all(records.iter().cloned());
    }

    fn encode(&self, row: &mut Row<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        let allows_placeholders = self.options.unchecked;
        let Some(record_type) = row.record_type else {
            // A placeholder is no record, whatever the flags.
            let encoder = Encoder { record_type: RecordType::NoOp, version: 0, allows_placeholders: false };
            out.extend(encoder.bytes(row.raw.as_ref().unwrap_or(&Value::Null)).map_err(|fault| fault.within("raw"))?);
            return Ok(());
        };
        let filler = Filler { image: &self.state.image, offset: self.batcher.packer.next_offset(), seed: &self.seed };
        let version = filler.version(record_type, row);
        let encoder = Encoder { record_type, version, allows_placeholders };
        filler.complete(record_type, version, row)?;
        // A misspelt field is named before the one that it leaves missing.
        encoder.record(&row.data, out)?;
        match required(record_type).iter().find(|field| row.origin() != Origin::History && !row.data.has(field)) {
            Some(field) => {
                let name = record_type.short_name();
                let hint =
                    format!("`{}` prints an example", CommandLine::kraftlog("produce").option("--template", name));
                Err(Fault::new(format!("{name} needs it"), hint).within(field))
            }
            None => Ok(()),
        }
    }

    /// A filtered dump can lack the BeginTransaction that kept a row from becoming state.
    fn require_enclosed(&self, row: &Row<'_>) -> Result<(), Fault> {
        let needs_none = row.record_type.is_some_and(|it| it.is_control() || it == RecordType::BeginTransaction);
        if !row.is_uncommitted || needs_none || self.state.open_transaction().is_some() {
            return Ok(());
        }
        let reason = "the row's transaction was never committed, but here it would become state";
        Err(Fault::bad_record(reason, "leave the row out, or delete this key to apply it").within("transaction"))
    }

    /// A record that breaks a rule is still applied if it can be, since `--unchecked` goes on after it.
    fn replay(&mut self, versioned: &Versioned<'_>, origin: Origin) -> Result<(), Fault> {
        let allowed = Rules { image: &self.state.image, origin, voters: &self.voters }.before(versioned);
        let is_new = match &versioned.record {
            Record::AccessControlEntry(acl) => self.acls.add(acl, &self.state.image),
            _ => Ok(()),
        };
        let applied = self.state.apply(&versioned.record, self.mark());
        if applied.is_ok() && versioned.record_type() == RecordType::AbortTransaction {
            self.tally.aborted_transactions += 1;
        }
        let applied = applied.map_err(|rejection| rejected(versioned.record_type(), &rejection, origin));
        allowed.and(applied)?;
        if origin == Origin::Hand {
            is_new?;
        }
        Rules { image: &self.state.image, origin, voters: &self.voters }.after(&versioned.record)
    }

    fn transactions(&self) -> Transactions {
        match self.state.image.metadata_version() {
            _ if self.state.open_transaction().is_some() => Transactions::Open,
            Some(level) if level >= MetadataVersion::TRANSACTIONS => Transactions::Possible,
            _ => Transactions::Unsupported,
        }
    }

    fn mark(&self) -> Mark {
        let packer = &self.batcher.packer;
        let offset = packer.next_offset();
        Mark { offset, base_offset: offset, epoch: packer.epoch, timestamp: packer.timestamp }
    }
}
