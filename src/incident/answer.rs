//! The answer to a post-mortem's questions: what was unavailable, why, what was lost, and what is still wrong.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::why::Remedy;
use super::{Cause, Downtime, Effect, Harm, Incident, Moment, RiskyElection, Timeline, View, Weakness};
use crate::state::{BrokerState, Health, Image, Partition};
use crate::wire::{NodeId, Offset};

/// How many partitions of a group are kept, to be named.
const NAMED_PARTITIONS: usize = 8;

pub struct Answer<'a> {
    pub timeline: &'a Timeline,
    /// At the end of the log.
    pub image: &'a Image,
    /// Offline topics first, then the longest first.
    pub downtimes: Vec<TopicDowntime<'a>>,
    /// Times in which no controller worked, each with its start and its length in milliseconds. The longest is first.
    pub silences: Vec<(Moment, i64)>,
    /// The incidents that took partitions offline or under their minimum, gravest first. None is part of a pattern.
    pub triggers: Vec<&'a Incident>,
    /// The most frequent first.
    pub causes: Vec<Blame<'a>>,
    pub risky_elections: Vec<&'a RiskyElection>,
    /// With their indexes in the timeline.
    pub deleted_topics: Vec<(Moment, u32)>,
    pub still_wrong: StillWrong<'a>,
    /// How many records from the log's start are not in this copy, and how many later ones are lost.
    pub trimmed_records: i64,
    pub damaged_records: i64,
}

pub struct TopicDowntime<'a> {
    pub topic: &'a str,
    pub harm: Harm,
    pub downtime: &'a Downtime,
}

/// What one weakness is behind.
pub struct Blame<'a> {
    pub weakness: Weakness,
    /// For each harm that it caused.
    pub shares: Vec<Share>,
    pub topics: Vec<&'a str>,
}

/// How often a partition suffered a harm for one weakness, and how often for any.
pub struct Share {
    pub harm: Harm,
    pub times: u64,
    pub of_times: u64,
}

/// At the end of the log, whatever period was asked for.
#[derive(Default)]
pub struct StillWrong<'a> {
    pub offline: Partitions<'a>,
    /// The offline partitions by the broker whose return brings them back with all that the others hold.
    pub waiting_for: BTreeMap<NodeId, Partitions<'a>>,
    /// The offline partitions for which no broker's return is safe and enough.
    pub undecided: Partitions<'a>,
    /// These two are counted as `status` counts them, so each includes the offline partitions.
    pub under_min_isr: Partitions<'a>,
    pub under_replicated: Partitions<'a>,
    /// The brokers that are not active, with how many replicas each holds.
    pub away: BTreeMap<NodeId, u64>,
    /// The active brokers that hold replicas on a disk that they have lost.
    pub without_disk: BTreeMap<NodeId, Partitions<'a>>,
    /// The offline partitions among those. The lost disk may hold their only complete copy.
    pub offline_without_disk: BTreeMap<NodeId, Partitions<'a>>,
}

#[derive(Default)]
pub struct Partitions<'a> {
    pub count: u64,
    pub first: Vec<Partition<'a>>,
}

impl<'a> Partitions<'a> {
    fn add(&mut self, partition: Partition<'a>) {
        self.count += 1;
        if self.first.len() < NAMED_PARTITIONS {
            self.first.push(partition);
        }
    }
}

impl<'a> Answer<'a> {
    pub fn of(view: &'a View) -> Self {
        let (timeline, period) = (&view.timeline, view.request.period());
        let downtimes = downtimes(timeline);
        let in_period = timeline.incidents.iter().filter(|incident| view.request.overlaps(incident));
        let mut silences: Vec<_> = in_period.clone().filter_map(silence).collect();
        silences.sort_by_key(|(_, length_ms)| Reverse(*length_ms));
        let is_harmful = |incident: &&Incident| {
            incident.effects.count(Effect::UnderMinIsr) + incident.effects.count(Effect::Offline) > 0
        };
        let mut triggers: Vec<_> = in_period.filter(|incident| incident.pattern.is_none()).filter(is_harmful).collect();
        triggers.sort_by_cached_key(|incident| Reverse(incident.gravity()));
        let start = timeline.extent.map_or(Offset::ZERO, |(start, _)| start.offset);
        Self {
            timeline,
            image: view.replay.image(),
            causes: causes(&downtimes),
            downtimes,
            silences,
            triggers,
            risky_elections: timeline.risky_elections.iter().filter(|it| period.contains(&it.at.offset)).collect(),
            deleted_topics: timeline
                .deleted_topics
                .iter()
                .filter(|(at, _)| period.contains(&at.offset))
                .copied()
                .collect(),
            still_wrong: StillWrong::of(view),
            trimmed_records: start.0.max(0).saturating_add(timeline.baselines.contains(&start).into()),
            damaged_records: timeline.incidents.iter().map(lost_records).fold(0, i64::saturating_add),
        }
    }

    /// The topics that suffered and still have a partition with one replica, whatever cause they were put down to.
    pub fn unreplicated_topics(&self) -> Vec<&'a str> {
        let topics = &self.image.topics;
        let has_lone_replica = |name: &&str| {
            topics.named(name).is_some_and(|topic| topics.partitions_of(topic).any(|it| it.replicas().len() == 1))
        };
        let suffered: IndexSet<&str> = self.downtimes.iter().map(|it| it.topic).collect();
        suffered.into_iter().filter(has_lone_replica).collect()
    }

    /// Whether this copy lacks more records than it holds.
    pub fn is_most_history_gone(&self) -> bool {
        self.trimmed_records.saturating_add(self.damaged_records) > self.timeline.end().offset.0 / 2
    }
}

fn downtimes(timeline: &Timeline) -> Vec<TopicDowntime<'_>> {
    let all = &timeline.impact.topics;
    // A partition that is offline refuses writes too, which needs no second mention.
    let adds_to_offline = |topic: u32, refused: &Downtime| {
        all.get(&(topic, Harm::Offline)).is_none_or(|offline| {
            refused.total.ms > offline.total.ms || refused.most_partitions > offline.most_partitions
        })
    };
    let telling =
        all.iter().filter(|((topic, harm), downtime)| *harm == Harm::Offline || adds_to_offline(*topic, downtime));
    let mut downtimes: Vec<_> = telling
        .map(|(&(topic, harm), downtime)| TopicDowntime { topic: &timeline.topics[topic as usize].0, harm, downtime })
        .collect();
    downtimes.sort_by_key(|it| (it.harm, Reverse(it.downtime.total.ms), it.downtime.first.timestamp, it.topic));
    downtimes
}

fn causes<'a>(downtimes: &[TopicDowntime<'a>]) -> Vec<Blame<'a>> {
    let times = |harm, weakness| -> u64 {
        downtimes.iter().filter(|it| it.harm == harm).map(|it| u64::from(it.downtime.caused_by(weakness))).sum()
    };
    let mut causes = Vec::new();
    for weakness in Weakness::ALL {
        let share = |harm| Share {
            harm,
            times: times(harm, weakness),
            of_times: Weakness::ALL.map(|any| times(harm, any)).iter().sum(),
        };
        let shares: Vec<Share> =
            [Harm::Offline, Harm::WritesRefused].map(share).into_iter().filter(|it| it.times > 0).collect();
        let hit = downtimes.iter().filter(|it| it.downtime.caused_by(weakness) > 0);
        let topics: IndexSet<&str> = hit.map(|it| it.topic).collect();
        if !shares.is_empty() {
            causes.push(Blame { weakness, shares, topics: topics.into_iter().collect() });
        }
    }
    causes.sort_by_key(|blame| (blame.shares[0].harm, Reverse(blame.shares[0].times)));
    causes
}

fn silence(incident: &Incident) -> Option<(Moment, i64)> {
    match &incident.cause {
        Cause::Silence { .. } => Some((incident.at, incident.last.since(incident.at))),
        Cause::Failover(failover) if failover.is_long => Some((failover.previous?.into(), failover.silence_ms?)),
        _ => None,
    }
}

fn lost_records(incident: &Incident) -> i64 {
    match incident.cause {
        // Those before the first record count as trimmed.
        Cause::Gap { from, resumes_at: Some(next) } if from > Offset::ZERO => (next - from).max(0),
        _ => 0,
    }
}

impl<'a> StillWrong<'a> {
    fn of(view: &'a View) -> Self {
        let (image, selector, mut wrong) = (view.replay.image(), &view.request.selector, Self::default());
        let away = image.brokers.values().filter(|broker| broker.state() != BrokerState::Active);
        wrong.away = away.map(|broker| (broker.id(), 0)).collect();
        for topic in image.topics.iter().filter(|topic| selector.covers_topic(&topic.name, Some(topic.id))) {
            let min_isr = image.min_isr(&topic.name);
            for partition in image.topics.partitions_of(topic) {
                let health = Health::of(&partition, min_isr);
                let is_ailing = health.under_replicated || health.under_min_isr || health.reassigning;
                if is_ailing && selector.covers_index(&topic.name, topic.id, partition.index()) {
                    wrong.add(Remedy { partition, image, timeline: &view.timeline }, health);
                }
            }
        }
        if selector.names_topics() {
            wrong.away.retain(|_, replicas| *replicas > 0);
        }
        wrong
    }

    fn add(&mut self, remedy: Remedy<'a>, health: Health) {
        let partition = remedy.partition;
        if health.under_min_isr {
            self.under_min_isr.add(partition);
        }
        if health.under_replicated {
            self.under_replicated.add(partition);
        }
        if health.offline {
            self.offline.add(partition);
            match remedy.broker_to_wait_for() {
                Some(broker) => self.waiting_for.entry(broker).or_default().add(partition),
                None => self.undecided.add(partition),
            }
        }
        for &broker in partition.replicas() {
            if remedy.image.brokers.get(&broker).is_none_or(|known| known.state() != BrokerState::Active) {
                *self.away.entry(broker).or_default() += 1;
            } else if (health.offline || !partition.isr().contains(&broker)) && remedy.obstacle(broker).is_some() {
                self.without_disk.entry(broker).or_default().add(partition);
                if health.offline {
                    self.offline_without_disk.entry(broker).or_default().add(partition);
                }
            }
        }
    }
}
