//! The records themselves, in order, with the topic names and transaction outcomes that they lack.
//!
//! Unlike a replay this needs no beginning, so it also reads a lone segment and what precedes the first snapshot.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use crate::files::{ReadError, SourceFile};
use crate::log::point::earliest_state;
use crate::log::{Batch, Entry, Log, Mark, Place, PointError, RawRecord};
use crate::record::codes::TOPIC_CONFIG;
use crate::record::{NodeIds, Record, RecordError, RecordType, Versioned, data_key};
use crate::release::Vendor;
use crate::state::{
    ByTopic, Extent, Fate, Focus, Image, Problem, Problems, Replay, SeenNames, Selector, SelectorError,
};
use crate::wire::{NodeId, Offset, Uuid};

#[derive(Debug, Clone)]
pub struct Query {
    /// `None` for the log's start.
    pub from: Option<Offset>,
    pub through: Offset,
    pub selector: Selector,
    /// Empty for all.
    pub types: Vec<RecordType>,
}

pub struct Line<'a> {
    pub at: Mark,
    pub raw: &'a RawRecord<'a>,
    pub decoded: &'a Result<Versioned<'a>, RecordError>,
    /// The name of the topic that the record is about, where that is known.
    pub topic: Option<&'a str>,
    pub transaction: Option<Fate>,
}

#[allow(unused_variables)]
pub trait Visitor {
    /// Sees each batch in the range before its lines.
    #[inline]
    fn batch(&mut self, batch: &Batch<'_>, place: Place, file: &SourceFile) {}

    fn line(&mut self, line: &Line<'_>) -> ControlFlow<()>;
}

impl<F: FnMut(&Line<'_>) -> ControlFlow<()>> Visitor for F {
    #[inline(always)]
    fn line(&mut self, line: &Line<'_>) -> ControlFlow<()> {
        self(line)
    }
}

pub struct Journal {
    query: Query,
    /// Where the next read goes on.
    place: Place,
    transaction: Option<Extent>,
    names: Names,
    /// Kept only for a selector. It has the records before `image_from` already.
    image: Image,
    image_from: Offset,
    vendor: Option<Vendor>,
    /// `None` where the log lacks its beginning, so that not having seen something proves nothing.
    seen_names: Option<SeenNames>,
    pub problems: Problems,
}

impl Journal {
    pub fn new(log: &Log, query: Query) -> Result<Self, ReadError> {
        let focus = if query.selector.is_empty() { Focus::NoPartitions } else { query.selector.focus() };
        let start = earliest_state(log).and_then(|earliest| {
            Replay::near(log, query.from.map_or(earliest, |from| earliest.max(from - 1)), focus.clone())
        });
        let (image_from, image, seen_names) = match start {
            Ok(replay) => (replay.offset() + 1, replay.into_image(), Some(SeenNames::default())),
            Err(PointError::Storage(error)) => return Err(error),
            Err(_) => (Offset::ZERO, Image::focused(focus), None),
        };
        let place = query.from.map_or(log.first_place(), |from| log.place_before(from.min(image_from)));
        let mut names = Names::default();
        image.topics.iter().for_each(|topic| names.learn(topic.id, topic.name.clone()));
        let seen_names = seen_names.filter(|_| !query.selector.is_empty()).map(|_| SeenNames::of(&image));
        Ok(Self {
            query,
            place,
            transaction: None,
            names,
            vendor: image.declared_vendor(),
            image,
            image_from,
            seen_names,
            problems: Problems::default(),
        })
    }

    /// Reads on from where it stopped, to the end of the range or the log. It breaks unless the log ended first.
    pub fn read(&mut self, log: &Log, visitor: &mut impl Visitor) -> Result<ControlFlow<()>, ReadError> {
        self.read_until(log, Offset::MAX, visitor)
    }

    /// The same, as if the log ended with the batch that holds `last`.
    pub fn read_until(
        &mut self,
        log: &Log,
        last: Offset,
        visitor: &mut impl Visitor,
    ) -> Result<ControlFlow<()>, ReadError> {
        let mut flow = Continue(());
        log.scan(self.place, |entry| {
            match entry {
                Entry::Batch { batch, .. } if batch.base_offset > last => return Break(()),
                Entry::Batch { batch, place, file } => flow = self.batch(log, &batch, place, file, visitor),
                Entry::Damage(damage) => {
                    let ends_before_range = damage.resumes_at.is_some_and(|end| Some(end) < self.query.from);
                    if !ends_before_range {
                        self.problems.add(&Problem::Damage(*damage));
                    }
                }
            }
            flow
        })?;
        if let Some(gap) = log.gap_before_snapshot(self.place).filter(|_| flow.is_continue()) {
            self.problems.add(&Problem::Damage(gap));
        }
        Ok(flow)
    }

    /// Fails if part of the selector has matched nothing in what was read.
    pub fn verify_selector(&self) -> Result<(), SelectorError> {
        self.seen_names.as_ref().map_or(Ok(()), |seen_names| seen_names.verify(&self.query.selector))
    }

    #[inline(always)]
    fn batch(
        &mut self,
        log: &Log,
        batch: &Batch<'_>,
        place: Place,
        file: &SourceFile,
        visitor: &mut impl Visitor,
    ) -> ControlFlow<()> {
        let range = self.query.from.unwrap_or(Offset::MIN)..=self.query.through;
        if batch.base_offset > *range.end() {
            return Break(());
        }
        if batch.last_offset() >= *range.start() {
            visitor.batch(batch, place, file);
        }
        let mut at = Mark::within(batch, batch.base_offset);
        let mut flow = Continue(());
        let is_selective = !self.query.selector.is_empty();
        let read = batch.for_each_record(|raw| {
            at.offset = raw.offset;
            let is_in_range = range.contains(&raw.offset);
            if flow.is_break() || !is_in_range && !is_selective && is_routine(raw) {
                return;
            }
            let mut decoded = raw.decode();
            if let Err(error) = &mut decoded {
                *error = error.in_log_of(self.vendor);
            }
            let record = decoded.as_ref().map(|decoded| &decoded.record);
            match record {
                Ok(Record::BeginTransaction(_)) if self.transaction.is_none_or(|it| it.last < raw.offset) => {
                    self.transaction = Some(Extent::find(log, place, raw.offset))
                }
                Ok(Record::Topic(topic)) => self.names.learn(topic.topic_id, (*topic.name).into()),
                Ok(Record::FeatureLevel(feature)) => self.vendor = self.vendor.or(Vendor::with_feature(&feature.name)),
                Err(RecordError::Foreign { .. }) => {}
                Err(error) if is_in_range => {
                    _ = self.problems.add(&Problem::undecodable(file, place, raw.offset, *error))
                }
                _ => {}
            }
            let (record, transaction) = (record.ok(), self.transaction.and_then(|it| it.fate_of(raw)));
            let topic = record.and_then(|record| self.names.of(record));
            let is_of_type = || {
                record.is_some_and(|record| {
                    self.query.types.iter().any(|wanted| wanted.name() == record.record_type().name())
                })
            };
            if is_in_range
                && (self.query.types.is_empty() || is_of_type())
                && (!is_selective
                    || record.is_some_and(|record| concerns(&self.query.selector, record, topic, &self.image)))
            {
                flow = visitor.line(&Line { at, raw, decoded: &decoded, topic, transaction });
            }
            if record.is_some_and(Extent::is_ended_by) {
                self.transaction = None;
            }
            // A record that does not fit is still shown; judging it is the replay's job.
            if is_selective
                && raw.offset >= self.image_from
                && transaction != Some(Fate::Aborted)
                && let Some(record) = record
            {
                let _ = self.image.apply(record, at, &mut self.seen_names);
            }
        });
        if let Err(bad) = read {
            self.problems.add(&Problem::bad_records(file, place, batch, bad));
        }
        self.place = place.after(batch);
        if batch.last_offset() >= *range.end() { Break(()) } else { flow }
    }
}

/// Whether the record can neither name a topic nor begin or end a transaction.
#[inline]
fn is_routine(raw: &RawRecord<'_>) -> bool {
    data_key(raw.value_bytes())
        .is_some_and(|key| [RecordType::PartitionChange.key(), RecordType::NoOp.key()].contains(&key))
}

/// Every topic id seen so far, deleted ones too.
#[derive(Default)]
struct Names {
    by_id: ByTopic<Arc<str>>,
}

impl Names {
    fn learn(&mut self, id: Uuid, name: Arc<str>) {
        self.by_id.insert(id, name);
    }

    #[inline(always)]
    fn of<'a>(&'a mut self, record: &'a Record<'_>) -> Option<&'a str> {
        match record.topic_id() {
            Some(id) => self.by_id.slot(id).map(|slot| &*self.by_id[slot]),
            None => record.topic_name(),
        }
    }
}

/// Whether a record is about what the selector names. `image` is the state before it.
pub fn concerns(selector: &Selector, record: &Record<'_>, topic: Option<&str>, image: &Image) -> bool {
    let name = topic.unwrap_or_default();
    let on_partition = |id: Uuid, index: i32, listed: &[Option<&NodeIds<'_>>]| {
        let is_selected = |broker: NodeId| selector.covers_broker(broker);
        let current = || image.topics.get(id).and_then(|topic| image.topics.partition(topic, index));
        selector.covers_index(name, id, index)
            && (selector.brokers.is_empty()
                || listed.iter().flatten().any(|list| list.iter().any(is_selected))
                || current().is_some_and(|partition| partition.replicas().iter().copied().any(is_selected)))
    };
    match record {
        Record::Partition(new) => on_partition(new.topic_id, new.partition_id, &[Some(&new.replicas)]),
        Record::PartitionChange(change) => {
            on_partition(change.topic_id, change.partition_id, &[change.replicas.as_ref(), change.isr.as_ref()])
        }
        Record::Topic(_) | Record::RemoveTopic(_) => {
            selector.names_topics() && selector.covers_topic(name, record.topic_id())
        }
        Record::ClearElr(_) => {
            selector.names_topics() && (topic.is_none() || selector.covers_resource(TOPIC_CONFIG, name, image))
        }
        Record::Config(config) => selector.covers_resource(config.resource_type, &config.resource_name, image),
        Record::AccessControlEntry(acl) => selector.covers_acl(acl, image),
        Record::RemoveAccessControlEntry(removal) => {
            image.acls.get(&removal.id).is_some_and(|acl| selector.covers_acl(acl, image))
        }
        _ => record.node_id().is_some_and(|id| selector.brokers.contains(&id)),
    }
}
