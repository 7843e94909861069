//! Reads a replay's changes and writes the timeline.

use std::ops::RangeInclusive;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::brokers::Brokers;
use super::controllers::Controllers;
use super::event::PartitionKey;
use super::length::BlindSpot;
use super::partitions::{self, KnownSetting, PartitionUpdate};
use super::recorder::Recorder;
use super::spans::{Entry, LostDisk, OpenSpans};
use super::store::Store;
use super::topic_index::TopicName;
use super::{Cause, Detail, Effect, Family, Moment, Timeline, TopicIndex, What, administration, patterns};
use crate::log::{Batch, Mark, Place, RawRecord};
use crate::record::codes::{BROKER_CONFIG, PREFIXED_ACL, TOPIC_ACL, TOPIC_CONFIG};
use crate::record::{Record, RecordType, Versioned, data_key};
use crate::state::{
    Broker, Change, ConfigEntry, Entity, Image, MIN_ISR, Observer, Partition, Problem, Quorum, Selector, Topic,
};
use crate::wire::{NodeId, Offset, Uuid};

const FENCE: u16 = RecordType::FenceBroker.key();
const BROKER_CHANGE: u16 = RecordType::BrokerRegistrationChange.key();
const NO_OP: u16 = RecordType::NoOp.key();
const REMOVE_TOPIC: u16 = RecordType::RemoveTopic.key();

#[derive(Clone, Copy)]
struct KnownTopic {
    number: u32,
    min_isr: usize,
    is_selected: bool,
}

pub struct Detector {
    /// Without its brokers, which choose among whole incidents afterwards.
    selector: Selector,
    recorder: Recorder,
    brokers: Brokers,
    controllers: Controllers,
    spans: OpenSpans,
    /// The offsets whose impact is summed up.
    period: RangeInclusive<Offset>,
    /// The offset from which a batch starts or ends that period.
    period_edge: Offset,
    /// Each broker's log directories, as it last listed them.
    disks: HashMap<NodeId, Vec<Uuid>>,
    /// Spares each change a hash lookup. A snapshot gives new serials, so the id is checked.
    by_serial: Vec<Option<(Uuid, KnownTopic)>>,
    last_setting: Option<KnownSetting>,
    deleted_names: HashSet<Arc<str>>,
    /// The topic that this batch is giving partitions.
    growing: Option<(u32, Entry)>,
    /// The last record that deleted a topic, and with it the topic's configs.
    deletion: Option<Offset>,
    last: Option<Mark>,
}

impl Detector {
    pub fn new(selector: &Selector, detail: Detail, store: Store) -> Self {
        Self {
            selector: Selector { brokers: Vec::new(), ..selector.clone() },
            recorder: Recorder::new(detail, store, !selector.names_topics()),
            brokers: Brokers::default(),
            controllers: Controllers::default(),
            spans: OpenSpans::default(),
            period: Offset::MIN..=Offset::MAX,
            period_edge: Offset::MAX,
            disks: HashMap::default(),
            by_serial: Vec::new(),
            last_setting: None,
            deleted_names: HashSet::default(),
            growing: None,
            deletion: None,
            last: None,
        }
    }

    pub fn within(self, period: RangeInclusive<Offset>) -> Self {
        Self { period_edge: *period.start(), period, ..self }
    }

    pub fn indexing_topics(mut self) -> Self {
        self.recorder.timeline.topic_index = Some(TopicIndex::default());
        self
    }

    pub fn store(&mut self) -> &mut Store {
        &mut self.recorder.store
    }

    /// `last` is where the replay stopped.
    pub fn finish(mut self, last: Option<Mark>) -> Timeline {
        if let Some(last) = last {
            self.reach(last);
        }
        for ((_, effect), (span, _)) in &self.spans.of_partitions {
            self.recorder.leave_open(*span, *effect);
        }
        for span in self.spans.absences.iter().flat_map(|absences| absences.spans()) {
            self.recorder.leave_open(span, Effect::OutOfSync);
        }
        let mut timeline = Timeline { open: self.spans, ..self.recorder.into_timeline() };
        let end = timeline.end();
        if end.offset < *self.period.start() {
            timeline.impact.start_period(end);
        }
        timeline.impact.end_period(end, timeline.open.sufferings());
        if let Some(index) = &mut timeline.topic_index {
            index.resolve_names(&timeline.topics);
        }
        patterns::find(&mut timeline.incidents, self.brokers.joint_outages);
        let mut order: Vec<_> = timeline.incidents.iter_mut().collect();
        order.sort_by_key(|incident| (incident.start().offset, incident.members().is_empty()));
        order.into_iter().zip(1..).for_each(|(incident, id)| incident.id = id);
        timeline
    }

    #[inline]
    fn reach(&mut self, last: Mark) {
        self.last = Some(last);
        self.recorder.timeline.extent.get_or_insert((last.into(), last.into())).1 = last.into();
    }

    #[inline]
    fn known(&mut self, topic: &Topic, image: &Image) -> KnownTopic {
        match self.by_serial.get(topic.serial) {
            Some(Some((id, known))) if *id == topic.id => *known,
            _ => self.learn(topic, image),
        }
    }

    /// Reads the topic's settings, anew if it is known.
    #[inline(never)]
    fn learn(&mut self, topic: &Topic, image: &Image) -> KnownTopic {
        let Timeline { topics: names, topic_numbers, .. } = &mut self.recorder.timeline;
        let number = *topic_numbers.entry(topic.id).or_insert_with(|| {
            names.push((topic.name.clone(), topic.id));
            names.len() as u32 - 1
        });
        let known = KnownTopic {
            number,
            min_isr: image.min_isr(&topic.name),
            is_selected: self.selector.covers_topic(&topic.name, Some(topic.id)),
        };
        self.by_serial.resize(self.by_serial.len().max(topic.serial + 1), None);
        self.by_serial[topic.serial] = Some((topic.id, known));
        known
    }

    #[inline(always)]
    fn update<'a>(&'a mut self, at: Mark, partition: &Partition<'_>, image: &'a Image) -> PartitionUpdate<'a> {
        let known = self.known(partition.topic, image);
        PartitionUpdate {
            at,
            partition: PartitionKey { topic: known.number, index: partition.index() },
            min_isr: known.min_isr,
            period: &self.period,
            last_setting: &mut self.last_setting,
            image,
            is_selected: known.is_selected
                && (self.selector.partitions.is_empty() || self.selector.covers_partition(partition)),
            spans: &mut self.spans,
            brokers: &mut self.brokers,
            recorder: &mut self.recorder,
        }
    }

    #[inline(never)]
    fn change_partition(&mut self, at: Mark, before: &Partition<'_>, after: &Partition<'_>, image: &Image) {
        self.update(at, after, image).change(before, after);
    }

    #[inline(never)]
    fn change_other(&mut self, at: Mark, change: Change<'_>, image: &Image) {
        match (change.before(), change.after()) {
            (None, Some(Entity::Partition(added))) => {
                self.grow(at, added.topic, image);
                self.update(at, &added, image).adopt(&added, None);
            }
            (Some(Entity::Partition(deleted)), None) => self.update(at, &deleted, image).delete(&deleted),
            (None, Some(Entity::Topic(topic))) => {
                let is_new = !self.deleted_names.contains(&topic.name);
                self.learn(topic, image);
                let effect = if is_new { Effect::TopicCreated } else { Effect::TopicRecreated };
                self.growing = Some(self.enter_topic(at, effect, topic, 0, image));
            }
            (Some(Entity::Topic(topic)), None) => {
                self.deleted_names.insert(topic.name.clone());
                let (number, entry) = self.enter_topic(at, Effect::TopicDeleted, topic, topic.partition_count(), image);
                if entry != Entry::UNSELECTED {
                    self.recorder.timeline.deleted_topics.push((at.into(), number));
                }
            }
            (Some(Entity::Broker(broker)), None) => self.brokers.unregister(broker.id(), at, &mut self.recorder),
            (before, Some(Entity::Broker(after))) => {
                let before = if let Some(Entity::Broker(before)) = before { Some(before) } else { None };
                if before.is_some_and(|before| before.registration.fenced) && !after.registration.fenced {
                    self.find_empty_leaders(after.id(), at, image);
                }
                self.brokers.change(before, after, at, image, &mut self.recorder);
                self.follow_disks(after, at, image);
            }
            (Some(Entity::Quorum(before)), _) => self.controllers.change_quorum(before, at, image, &mut self.recorder),
            (None, Some(Entity::Quorum(_))) => {
                self.controllers.change_quorum(&Quorum::default(), at, image, &mut self.recorder)
            }
            (Some(Entity::Controller(controller)), _) | (_, Some(Entity::Controller(controller))) => {
                let id = controller.registration.controller_id;
                self.controllers.change_controller(id, change, at, image, &mut self.recorder);
            }
            _ if self.deletion == Some(at.offset) => {}
            _ => {
                let is_selected = self.selector.covers_change(&change, image);
                let Some(incident) = administration::enter(at, change, is_selected, &mut self.recorder) else { return };
                if let Some(index) = &mut self.recorder.timeline.topic_index
                    && let Some(name) = named_topics(change.latest())
                {
                    index.add_name(incident, name);
                }
                if let Entity::Config(config @ ConfigEntry { name: MIN_ISR, .. }) = change.latest() {
                    self.reconfigure(at, config, incident, image);
                }
            }
        }
    }

    fn enter_topic(&mut self, at: Mark, effect: Effect, topic: &Topic, before: usize, image: &Image) -> (u32, Entry) {
        let known = self.known(topic, image);
        let incident = self.recorder.routine(Family::Administration, at.into());
        self.recorder.index_topic(incident, known.number);
        let what = || What::Topic { topic: known.number, partitions_before: before, partitions: 0 };
        (known.number, self.recorder.enter(incident, effect, at.into(), known.is_selected, what))
    }

    /// Each partition has a record of its own, but together they are one event.
    fn grow(&mut self, at: Mark, topic: &Topic, image: &Image) {
        let number = self.known(topic, image).number;
        let (_, entry) = match self.growing.filter(|(growing, _)| *growing == number) {
            Some(growing) => growing,
            None => self.enter_topic(at, Effect::TopicGrown, topic, topic.partition_count() - 1, image),
        };
        self.growing = Some((number, entry));
        if let Some(What::Topic { partitions, .. }) = self.recorder.event_mut(entry).map(|event| &mut event.what) {
            *partitions = topic.partition_count();
        }
    }

    fn reconfigure(&mut self, at: Mark, config: ConfigEntry<'_>, incident: usize, image: &Image) {
        let topics: Vec<&Topic> = match (config.resource_type, config.resource_name) {
            (TOPIC_CONFIG, name) => image.topics.named(name).into_iter().collect(),
            (BROKER_CONFIG, "") => image.topics.iter().collect(),
            _ => return,
        };
        for topic in topics {
            let former = self.known(topic, image).min_isr;
            if self.learn(topic, image).min_isr == former {
                continue;
            }
            for partition in image.topics.partitions_of(topic) {
                self.update(at, &partition, image).change_min_isr(&partition, former, incident);
            }
        }
    }

    /// Notes the replicas that were in a log directory that the broker no longer lists.
    fn follow_disks(&mut self, broker: &Broker, at: Mark, image: &Image) {
        let (id, listed) = (broker.id(), broker.registration.log_dirs.to_vec());
        if listed.is_empty() || self.disks.get(&id) == Some(&listed) {
            return;
        }
        let former = self.disks.insert(id, listed.clone()).unwrap_or_default();
        let has_lost_all = former.iter().all(|directory| !listed.contains(directory));
        if let Some(&any_lost) = former.iter().find(|directory| !listed.contains(directory)) {
            for partition in image.topics.partitions() {
                let directory = match partition.directory_of(id) {
                    // After a quick restart, Kafka assigns the replica to the new directory before the registration.
                    Some(directory) if listed.contains(&directory) && !former.contains(&directory) => any_lost,
                    Some(directory) if listed.contains(&directory) => continue,
                    Some(directory) if former.contains(&directory) => directory,
                    Some(_) if has_lost_all => any_lost,
                    _ => continue,
                };
                let key = PartitionKey { topic: self.known(partition.topic, image).number, index: partition.index() };
                self.spans.lost_disks.entry((key, id)).or_insert(LostDisk { directory, at: at.offset });
            }
        }
        self.spans.lost_disks.retain(|(_, broker), lost| *broker != id || !listed.contains(&lost.directory));
    }

    /// Finds the partitions that a returning broker still leads, though it has lost their disk.
    fn find_empty_leaders(&mut self, broker: NodeId, at: Mark, image: &Image) {
        let lost = self.spans.lost_disks.keys().filter(|(_, owner)| *owner == broker);
        let mut keys: Vec<PartitionKey> = lost.map(|(key, _)| *key).collect();
        keys.sort_unstable();
        for key in keys {
            let topic = image.topics.get(self.recorder.timeline.topics[key.topic as usize].1);
            let partition = topic.and_then(|topic| image.topics.partition(topic, key.index));
            if let Some(partition) = partition.filter(|partition| partition.leader() == broker) {
                self.update(at, &partition, image).lead_on_without_disk(&partition);
            }
        }
    }

    /// The batch that starts at `first` is the first in the period, or may be the first after it.
    #[cold]
    fn cross_edge(&mut self, first: Moment) {
        let impact = &mut self.recorder.timeline.impact;
        let after = *self.period.end() + 1;
        if self.period_edge == *self.period.start() && self.period_edge > Offset::ZERO {
            impact.start_period(first);
        }
        self.period_edge = after;
        if first.offset >= after {
            impact.end_period(self.last.map_or(first, Moment::from), self.spans.sufferings());
            self.period_edge = Offset::MAX;
        }
    }

    #[cold]
    fn look_for_repeated_fence(&mut self, at: Mark, raw: &RawRecord<'_>, image: &Image) {
        let id = match raw.decode() {
            Ok(Versioned { record: Record::FenceBroker(broker), .. }) => broker.id,
            Ok(Versioned { record: Record::BrokerRegistrationChange(it), .. }) if it.fenced == 1 => it.broker_id,
            _ => return,
        };
        if image.brokers.get(&id).is_some_and(|broker| broker.registration.fenced) {
            self.brokers.repeat_fence(id, at, &mut self.recorder);
        }
    }
}

/// The topics that a config or an ACL is about.
fn named_topics(entity: Entity<'_>) -> Option<TopicName> {
    match entity {
        Entity::Config(config) if config.resource_type == TOPIC_CONFIG => {
            Some(TopicName::Whole(config.resource_name.into()))
        }
        Entity::Acl(acl) if acl.resource_type == TOPIC_ACL => Some(match &*acl.resource_name {
            prefix if acl.pattern_type == PREFIXED_ACL => TopicName::Prefix(prefix.into()),
            "*" => TopicName::Prefix(String::new()),
            name => TopicName::Whole(name.into()),
        }),
        _ => None,
    }
}

impl Observer for Detector {
    fn baseline(&mut self, at: Mark, image: &Image) {
        self.reach(at);
        self.recorder.timeline.baselines.push(at.offset);
        let snapshot = self.recorder.open(Cause::Snapshot, at.into());
        self.brokers.adopt(at, image, &mut self.recorder);
        self.disks = image.brokers.iter().map(|(id, broker)| (*id, broker.registration.log_dirs.to_vec())).collect();
        self.controllers.follow_roles(at.into(), image, &mut self.recorder);
        image.topics.iter().for_each(|topic| _ = self.learn(topic, image));
        let names = self.recorder.timeline.topics.clone();
        partitions::reconcile(&mut self.spans, at.into(), &mut self.recorder, |key| {
            let (name, id) = &names[key.topic as usize];
            Some((image.topics.partition(image.topics.get(*id)?, key.index)?, image.min_isr(name)))
        });
        self.recorder.add_blind_spot(BlindSpot { after: at.offset - 1, through: at.offset });
        for partition in image.topics.partitions() {
            self.update(at, &partition, image).adopt(&partition, Some(snapshot));
        }
    }

    #[inline(always)]
    fn batch(&mut self, batch: &Batch<'_>, _: Place) {
        let first = Mark::within(batch, batch.base_offset);
        if batch.last_offset() >= self.period_edge {
            self.cross_edge(first.into());
        }
        match self.last {
            Some(last) => self.controllers.pause(last, first, batch.last_offset(), &mut self.recorder),
            None => {
                self.reach(first);
                match first.offset {
                    Offset(..=0) => self.recorder.routine(Family::Creation, first.into()),
                    next => self.recorder.open(Cause::Gap { from: Offset::ZERO, resumes_at: Some(next) }, first.into()),
                };
            }
        }
    }

    #[inline]
    fn record(&mut self, at: Mark, raw: &RawRecord<'_>, image: &Image) {
        match data_key(raw.value_bytes()) {
            Some(FENCE | BROKER_CHANGE) => self.look_for_repeated_fence(at, raw, image),
            Some(NO_OP) => self.controllers.heartbeat.beat(at.timestamp),
            Some(REMOVE_TOPIC) => self.deletion = Some(at.offset),
            _ => {}
        }
    }

    #[inline(always)]
    fn change(&mut self, at: Mark, change: Change<'_>, image: &Image) {
        match change {
            Change::Updated { before: Entity::Partition(before), after: Entity::Partition(after) } => {
                self.change_partition(at, &before, &after, image)
            }
            _ => self.change_other(at, change, image),
        }
    }

    #[inline]
    fn batch_end(&mut self, last: Mark, _: &Image) {
        self.growing = None;
        self.reach(last);
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.recorder.store.is_full()
    }

    fn problem(&mut self, problem: &Problem) {
        // Before anything is read, damage is that of a snapshot, which the replay does without.
        let (Problem::Damage(damage), Some(last)) = (problem, self.last) else { return };
        if damage.loses_records() && damage.resumes_at.is_none_or(|resumes_at| resumes_at > last.offset + 1) {
            self.recorder.open(Cause::Gap { from: last.offset + 1, resumes_at: damage.resumes_at }, last.into());
            let through = damage.resumes_at.unwrap_or(last.offset);
            self.recorder.add_blind_spot(BlindSpot { after: last.offset, through });
        }
    }
}
