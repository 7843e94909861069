//! Reads a replay's changes and writes the timeline.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::brokers::Brokers;
use super::controllers::Controllers;
use super::event::PartitionKey;
use super::partitions::{OpenSpans, PartitionUpdate};
use super::recorder::{Entry, Recorder};
use super::store::Store;
use super::{Cause, Detail, Effect, Family, Timeline, What, administration, patterns};
use crate::log::{Batch, Mark, Place, RawRecord};
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::{Record, RecordType, Versioned, data_key};
use crate::state::{
    Change, ConfigEntry, Entity, Image, MIN_ISR, Observer, Partition, Problem, Quorum, Selector, Topic,
};
use crate::wire::{Offset, Uuid};

const FENCE: u16 = RecordType::FenceBroker.key();
const BROKER_CHANGE: u16 = RecordType::BrokerRegistrationChange.key();
const REMOVE_TOPIC: u16 = RecordType::RemoveTopic.key();

const UNCLEAN_ELECTIONS: &str = "unclean.leader.election.enable";

pub fn allows_unclean(topic: &str, image: &Image) -> bool {
    image.topic_config(topic, UNCLEAN_ELECTIONS).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
}

#[derive(Clone, Copy)]
struct KnownTopic {
    number: u32,
    min_isr: usize,
    allows_unclean: bool,
    is_selected: bool,
}

pub struct Detector {
    /// Without its brokers, which choose among whole incidents afterwards.
    selector: Selector,
    recorder: Recorder,
    brokers: Brokers,
    controllers: Controllers,
    spans: OpenSpans,
    /// Each topic's place in the timeline's list.
    numbers: HashMap<Uuid, u32>,
    /// Spares each change a hash lookup. A snapshot gives new serials, so the id is checked.
    by_serial: Vec<Option<(Uuid, KnownTopic)>>,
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
            numbers: HashMap::default(),
            by_serial: Vec::new(),
            deleted_names: HashSet::default(),
            growing: None,
            deletion: None,
            last: None,
        }
    }

    pub fn store(&mut self) -> &mut Store {
        &mut self.recorder.store
    }

    /// `last` is where the replay stopped.
    pub fn finish(mut self, last: Option<Mark>) -> Timeline {
        if let Some(last) = last {
            self.reach(last);
        }
        self.spans.leave_open(&mut self.recorder);
        let mut timeline = self.recorder.into_timeline();
        patterns::find(&mut timeline.incidents, self.brokers.joint_outages);
        let mut order: Vec<_> = timeline.incidents.iter_mut().collect();
        order.sort_by_key(|incident| (incident.at.offset, incident.members().is_empty()));
        order.into_iter().zip(1..).for_each(|(incident, id)| incident.id = id);
        timeline
    }

    #[inline(always)]
    fn reach(&mut self, last: Mark) {
        self.last = Some(last);
        self.recorder.timeline.extent.get_or_insert((last.into(), last.into())).1 = last.into();
    }

    #[inline(always)]
    fn known(&mut self, topic: &Topic, image: &Image) -> KnownTopic {
        match self.by_serial.get(topic.serial) {
            Some(Some((id, known))) if *id == topic.id => *known,
            _ => self.learn(topic, image),
        }
    }

    /// Reads the topic's settings, anew if it is known.
    #[inline(never)]
    fn learn(&mut self, topic: &Topic, image: &Image) -> KnownTopic {
        let names = &mut self.recorder.timeline.topics;
        let number = *self.numbers.entry(topic.id).or_insert_with(|| {
            names.push((topic.name.clone(), topic.id));
            names.len() as u32 - 1
        });
        let known = KnownTopic {
            number,
            min_isr: image.min_isr(&topic.name),
            allows_unclean: allows_unclean(&topic.name, image),
            is_selected: self.selector.covers_topic(&topic.name, Some(topic.id)),
        };
        self.by_serial.resize(self.by_serial.len().max(topic.serial + 1), None);
        self.by_serial[topic.serial] = Some((topic.id, known));
        known
    }

    #[inline(always)]
    fn update(&mut self, at: Mark, partition: &Partition<'_>, image: &Image) -> PartitionUpdate<'_> {
        let known = self.known(partition.topic, image);
        PartitionUpdate {
            at,
            partition: PartitionKey { topic: known.number, index: partition.index() },
            min_isr: known.min_isr,
            allows_unclean: known.allows_unclean,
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
                self.enter_topic(at, Effect::TopicDeleted, topic, topic.partition_count(), image);
            }
            (Some(Entity::Broker(broker)), None) => self.brokers.unregister(broker.id(), at, &mut self.recorder),
            (before, Some(Entity::Broker(after))) => {
                let before = if let Some(Entity::Broker(before)) = before { Some(before) } else { None };
                self.brokers.change(before, after, at, image, &mut self.recorder);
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
                let incident = administration::enter(at, change, is_selected, &mut self.recorder);
                if let Entity::Config(config @ ConfigEntry { name: MIN_ISR | UNCLEAN_ELECTIONS, .. }) = change.latest()
                    && let Some(incident) = incident
                {
                    self.reconfigure(at, config, incident, image);
                }
            }
        }
    }

    fn enter_topic(&mut self, at: Mark, effect: Effect, topic: &Topic, before: usize, image: &Image) -> (u32, Entry) {
        let known = self.known(topic, image);
        let incident = self.recorder.routine(Family::Administration, at.into());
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

impl Observer for Detector {
    fn baseline(&mut self, at: Mark, image: &Image) {
        self.reach(at);
        self.recorder.timeline.baselines.push(at.offset);
        let snapshot = self.recorder.open(Cause::Snapshot, at.into());
        self.brokers.adopt(at, image, &mut self.recorder);
        self.controllers.follow_roles(at.into(), image, &mut self.recorder);
        image.topics.iter().for_each(|topic| _ = self.learn(topic, image));
        let names = self.recorder.timeline.topics.clone();
        self.spans.reconcile(at.into(), &mut self.recorder, |key| {
            let (name, id) = &names[key.topic as usize];
            Some((image.topics.partition(image.topics.get(*id)?, key.index)?, image.min_isr(name)))
        });
        for partition in image.topics.partitions() {
            self.update(at, &partition, image).adopt(&partition, Some(snapshot));
        }
    }

    #[inline(always)]
    fn batch(&mut self, batch: &Batch<'_>, _: Place) {
        let first = Mark::within(batch, batch.base_offset);
        match self.last {
            Some(last) if last.epoch == first.epoch => {}
            Some(last) => self.controllers.handover = Some((last, first.timestamp)),
            None => {
                self.reach(first);
                match first.offset {
                    Offset(..=0) => self.recorder.routine(Family::Creation, first.into()),
                    next => self.recorder.open(Cause::Gap { from: Offset::ZERO, resumes_at: Some(next) }, first.into()),
                };
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, at: Mark, raw: &RawRecord<'_>, image: &Image) {
        match data_key(raw.value_bytes()) {
            Some(FENCE | BROKER_CHANGE) => self.look_for_repeated_fence(at, raw, image),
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

    #[inline(always)]
    fn batch_end(&mut self, last: Mark, _: &Image) {
        self.growing = None;
        self.reach(last);
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.recorder.store.is_full()
    }

    fn problem(&mut self, problem: &Problem) {
        // Before anything is read, damage is that of a snapshot, which the replay does without.
        let (Problem::Damage(damage), Some(last)) = (problem, self.last) else { return };
        if damage.loses_records() && damage.resumes_at.is_none_or(|resumes_at| resumes_at > last.offset + 1) {
            self.recorder.open(Cause::Gap { from: last.offset + 1, resumes_at: damage.resumes_at }, last.into());
        }
    }
}
