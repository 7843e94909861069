//! What clients could not do, topic by topic, within the period that was asked for.

use foldhash::HashMap;

use super::{Length, Moment, Weakness};
use crate::wire::Offset;

/// Brokers that stop together are noticed within one heartbeat of each other, which by default takes 2 s.
const TOGETHER_MS: i64 = 3000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Harm {
    /// No reads and no writes.
    Offline,
    /// No writes with `acks=all`, because of a `min.insync.replicas` above 1.
    WritesRefused,
}

/// The time during which at least one partition of a topic suffered a harm.
#[derive(Debug, Clone, Default)]
pub struct Downtime {
    pub first: Moment,
    /// How many separate stretches there were.
    pub times: u32,
    pub total: Length,
    pub most_partitions: u32,
    /// How many partitions still suffer at the end of the period.
    pub open: u32,
    /// How often a partition suffered for each [`Weakness`].
    causes: [u32; Weakness::ALL.len()],
    since: Moment,
}

impl Downtime {
    pub fn caused_by(&self, weakness: Weakness) -> u32 {
        self.causes[weakness as usize]
    }
}

/// One partition's time of harm.
#[derive(Debug, Clone, Copy)]
pub struct Suffering {
    pub topic: u32,
    pub harm: Harm,
    pub weakness: Weakness,
    pub since: Moment,
}

/// The loss of the last broker.
#[derive(Debug, Clone, Copy)]
pub struct ClusterStop {
    /// When it began to shut down, or else its fence.
    pub began: Moment,
    pub fenced: Offset,
}

#[derive(Debug, Default)]
pub struct Impact {
    /// By the topic's index in the timeline.
    pub topics: HashMap<(u32, Harm), Downtime>,
    /// Of a single partition.
    pub longest_offline: Option<Length>,
    cluster_stops: Vec<ClusterStop>,
    start: Option<Moment>,
    is_closed: bool,
}

impl Impact {
    pub(super) fn begin(&mut self, suffering: Suffering) {
        if self.is_closed {
            return;
        }
        let downtime = self.topics.entry((suffering.topic, suffering.harm)).or_default();
        if downtime.times == 0 {
            downtime.first = suffering.since;
        }
        if downtime.open == 0 {
            downtime.since = suffering.since;
            downtime.times += 1;
        }
        downtime.open += 1;
        downtime.most_partitions = downtime.most_partitions.max(downtime.open);
    }

    /// `length` is that of the whole span.
    pub(super) fn end(&mut self, suffering: Suffering, at: Moment, length: Length) {
        let Some(downtime) = self.count(suffering, at, length) else { return };
        downtime.open = downtime.open.saturating_sub(1);
        let ms = if downtime.open == 0 { at.since(downtime.since) } else { 0 };
        downtime.total = downtime.total.plus(Length { ms, ..length });
    }

    pub(super) fn stop_cluster(&mut self, stop: ClusterStop) {
        self.cluster_stops.push(stop);
    }

    /// Forgets all that was over before the period.
    pub(super) fn start_period(&mut self, start: Moment) {
        self.topics.retain(|_, downtime| downtime.open > 0);
        for downtime in self.topics.values_mut() {
            let (open, total) = (downtime.open, Length::at_least(0));
            *downtime = Downtime {
                first: start,
                times: 1,
                total,
                most_partitions: open,
                open,
                since: start,
                causes: Default::default(),
            };
        }
        (self.start, self.longest_offline) = (Some(start), None);
    }

    /// Counts what is still open up to `at`, and nothing after that.
    pub(super) fn end_period(&mut self, at: Moment, open: impl Iterator<Item = Suffering>) {
        if self.is_closed {
            return;
        }
        for suffering in open {
            self.count(suffering, at, Length::at_least(at.since(suffering.since)));
        }
        for downtime in self.topics.values_mut().filter(|downtime| downtime.open > 0) {
            downtime.total = downtime.total.plus(Length::at_least(at.since(downtime.since)));
        }
        self.is_closed = true;
    }

    fn count(&mut self, suffering: Suffering, at: Moment, mut length: Length) -> Option<&mut Downtime> {
        if self.is_closed {
            return None;
        }
        if let Some(start) = self.start.filter(|start| suffering.since.offset < start.offset) {
            length = Length::at_least(at.since(start));
        }
        if suffering.harm == Harm::Offline {
            self.longest_offline = Some(self.longest_offline.unwrap_or_default().longer(length));
        }
        let next_stop = self.next_cluster_stop(suffering.since.offset);
        let is_part_of_stop = next_stop.is_some_and(|stop| stop.began.since(suffering.since) <= TOGETHER_MS);
        let weakness = match suffering.weakness {
            // Here a broker that was running could have taken over, had it been in sync.
            Weakness::OutOfSync => Weakness::OutOfSync,
            _ if is_part_of_stop => Weakness::WholeCluster,
            other => other,
        };
        let downtime = self.topics.get_mut(&(suffering.topic, suffering.harm))?;
        downtime.causes[weakness as usize] += 1;
        Some(downtime)
    }

    fn next_cluster_stop(&self, from: Offset) -> Option<ClusterStop> {
        self.cluster_stops.get(self.cluster_stops.partition_point(|stop| stop.fenced < from)).copied()
    }
}
