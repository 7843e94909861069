//! Watches a log as it grows, and notices when its leader falls silent.
//!
//! It has no clock. Its caller says how long it has waited, so the time that a slow reader takes is not held against
//! the leader.

use std::time::Duration;

use super::heartbeat::{Heartbeat, MISSED_NO_OPS};
use crate::files::ReadError;
use crate::history::{Discontinuity, Tail};
use crate::log::{Batch, Damage, Log, Mark};
use crate::record::{RecordType, data_key};
use crate::wire::{Offset, Timestamp};

/// By default, Kafka's own voters give up on a leader after two seconds.
const PATIENCE: Duration = Duration::from_secs(3);

/// Where the log comes from, which decides what a silence can be told by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Vantage {
    /// Only NoOp records show that the leader works.
    Directory,
    /// Its replies show it too.
    Leader,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    NoReply,
    NoRecords { interval_ms: i64 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Silence {
    /// The last record before it.
    pub after: Option<Mark>,
    pub evidence: Evidence,
    /// For how long it has been watched.
    pub length: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alert {
    Silent(Silence),
    /// `at` is the log's last record now.
    Resumed {
        silence: Silence,
        at: Option<Mark>,
    },
    /// The log stands still, but has no NoOps, so that says nothing. It comes only once.
    CannotTell,
}

/// What a newer listing of the log has brought.
#[derive(Debug, Default)]
pub struct Growth {
    pub discontinuity: Option<Discontinuity>,
    pub has_records: bool,
    /// Whether there is more than NoOps that came on time.
    pub is_eventful: bool,
    pub damage_at_end: Option<Damage>,
}

pub struct Watch {
    tail: Tail,
    vantage: Vantage,
    pulse: Pulse,
    since_record: Duration,
    since_reply: Duration,
    silence: Option<Silence>,
    has_said_it_cannot_tell: bool,
}

impl Watch {
    pub fn start(log: Log, vantage: Vantage) -> Result<Self, ReadError> {
        let (mut tail, mut pulse) = (Tail::of(log), Pulse::default());
        tail.read(|batch| _ = pulse.see(batch))?;
        let (since_record, since_reply) = Default::default();
        Ok(Self { tail, vantage, pulse, since_record, since_reply, silence: None, has_said_it_cannot_tell: false })
    }

    pub fn log(&self) -> &Log {
        self.tail.log()
    }

    /// A follower reads no further than this.
    pub fn last_offset(&self) -> Offset {
        self.tail.last_offset()
    }

    /// Takes a newer listing of the log. From a leader, each listing is a reply.
    pub fn renew(&mut self, log: Log) -> Result<Growth, ReadError> {
        let discontinuity = self.tail.move_to(log)?;
        let (mut has_records, mut is_eventful) = (false, discontinuity.is_some());
        let damage_at_end = self.tail.read(|batch| {
            has_records = true;
            is_eventful |= self.pulse.see(batch);
        })?;
        self.since_reply = Duration::ZERO;
        if has_records {
            self.since_record = Duration::ZERO;
        }
        Ok(Growth { discontinuity, has_records, is_eventful, damage_at_end })
    }

    /// Counts time in which the leader could have been heard from.
    pub fn wait(&mut self, time: Duration) {
        self.since_record += time;
        self.since_reply += time;
        if let Some(silence) = &mut self.silence {
            silence.length += time;
        }
    }

    /// What has changed since the last call.
    pub fn alert(&mut self) -> Option<Alert> {
        match (self.silence, self.silence_now()) {
            (None, Some(silence)) => {
                self.silence = Some(silence);
                Some(Alert::Silent(silence))
            }
            (Some(silence), None) => {
                self.silence = None;
                Some(Alert::Resumed { silence, at: self.pulse.last })
            }
            (None, None) if self.is_blind() && !self.has_said_it_cannot_tell => {
                self.has_said_it_cannot_tell = true;
                Some(Alert::CannotTell)
            }
            _ => None,
        }
    }

    fn silence_now(&self) -> Option<Silence> {
        let after = self.pulse.last;
        if self.vantage == Vantage::Leader && self.since_reply > PATIENCE {
            return Some(Silence { after, evidence: Evidence::NoReply, length: self.since_reply });
        }
        let interval_ms = self.pulse.interval_ms()?;
        let silence = Silence { after, evidence: Evidence::NoRecords { interval_ms }, length: self.since_record };
        (self.since_record > longest_pause(interval_ms)).then_some(silence)
    }

    fn is_blind(&self) -> bool {
        self.vantage == Vantage::Directory && self.pulse.interval_ms().is_none() && self.since_record > PATIENCE
    }
}

/// For a working leader that writes a NoOp at this interval.
fn longest_pause(interval_ms: i64) -> Duration {
    PATIENCE.max(Duration::from_millis(interval_ms.saturating_mul(MISSED_NO_OPS).unsigned_abs()))
}

fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    Duration::from_millis((later - earlier).max(0).unsigned_abs())
}

/// How often the current leader writes.
#[derive(Default)]
struct Pulse {
    last: Option<Mark>,
    heartbeat: Heartbeat,
    /// The leader before may have had other settings. Its interval serves only until this one has had time to show its
    /// own, and is kept with the time of the election.
    inherited: Option<(i64, Timestamp)>,
}

impl Pulse {
    fn interval_ms(&self) -> Option<i64> {
        self.heartbeat.interval_ms().or(self.inherited.map(|(interval_ms, _)| interval_ms))
    }

    /// Returns false for a NoOp that came on time.
    fn see(&mut self, batch: &Batch<'_>) -> bool {
        let now = Mark::within(batch, batch.last_offset());
        let before = self.last.replace(now);
        let is_late = match (before, self.interval_ms()) {
            (Some(before), Some(interval_ms)) => between(before.timestamp, now.timestamp) > longest_pause(interval_ms),
            _ => false,
        };
        if before.is_some_and(|before| before.epoch != now.epoch) {
            self.inherited = self.interval_ms().map(|interval_ms| (interval_ms, now.timestamp));
            self.heartbeat = Heartbeat::default();
        }
        self.inherited.take_if(|(interval_ms, elected)| between(*elected, now.timestamp) > longest_pause(*interval_ms));

        let (mut has_no_op, mut has_other) = (false, false);
        let read = batch.for_each_record(|raw| match data_key(raw.value_bytes()) {
            Some(key) if key == RecordType::NoOp.key() && !raw.is_control => has_no_op = true,
            _ => has_other = true,
        });
        if has_no_op {
            self.heartbeat.beat(now.timestamp);
        }
        is_late || has_other || read.is_err()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::SourceFile;
    use crate::log::{Access, BatchBuilder, Segment};
    use crate::wire::Epoch;

    const NO_OP: &[u8] = &[1, 20, 0, 0];
    const OTHER: &[u8] = &[1, 24, 0, 0];

    /// A batch for each epoch, time and record.
    fn log(batches: &[(i32, i64, &[u8])]) -> Log {
        let (mut builder, mut bytes) = (BatchBuilder::default(), Vec::new());
        for (offset, (epoch, time, record)) in batches.iter().enumerate() {
            builder.push_encoded(None, record);
            builder.finish(Offset(offset as i64), Epoch(*epoch), Timestamp(*time), &mut bytes);
        }
        let file = SourceFile::in_memory("log".into(), bytes);
        Log::of_segment(Segment { base_offset: Offset::ZERO, file }, Access::RUNNING)
    }

    /// The alerts of a minute in which the log stands still, each with its second.
    fn alerts(log: Log, vantage: Vantage, leader_replies: bool) -> Vec<(u64, Option<Evidence>)> {
        let (mut watch, mut alerts) = (Watch::start(log.clone(), vantage).unwrap(), Vec::new());
        for second in 1..=60 {
            watch.wait(Duration::from_secs(1));
            if leader_replies {
                watch.renew(log.clone()).unwrap();
            }
            match watch.alert() {
                Some(Alert::Silent(silence)) => alerts.push((second, Some(silence.evidence))),
                Some(Alert::CannotTell) => alerts.push((second, None)),
                Some(resumed) => panic!("{resumed:?}"),
                None => {}
            }
        }
        alerts
    }

    #[test]
    fn a_silence_is_measured_by_the_clusters_own_interval() {
        for (interval_ms, second) in [(500, 4), (5000, 21)] {
            let beating = || log(&[(1, 0, NO_OP), (1, interval_ms, NO_OP)]);
            let wanted = [(second, Some(Evidence::NoRecords { interval_ms }))];
            assert_eq!(alerts(beating(), Vantage::Directory, true), wanted);
            assert_eq!(alerts(beating(), Vantage::Leader, true), wanted);
            assert_eq!(alerts(beating(), Vantage::Leader, false), [(4, Some(Evidence::NoReply))]);
        }
    }

    #[test]
    fn without_no_ops_only_a_missing_reply_is_a_silence() {
        let quiet = || log(&[(1, 0, OTHER), (1, 500, OTHER)]);
        assert_eq!(alerts(quiet(), Vantage::Directory, true), [(4, None)]);
        assert_eq!(alerts(quiet(), Vantage::Leader, true), []);
        assert_eq!(alerts(quiet(), Vantage::Leader, false), [(4, Some(Evidence::NoReply))]);
    }

    #[test]
    fn a_new_leader_is_held_to_the_old_interval_until_it_shows_that_it_writes_no_no_ops() {
        let batches = [(1, 0, NO_OP), (1, 500, NO_OP), (2, 9000, OTHER), (2, 19_000, OTHER)];
        let silent = [(4, Some(Evidence::NoRecords { interval_ms: 500 }))];
        assert_eq!(alerts(log(&batches[..3]), Vantage::Leader, true), silent);
        assert_eq!(alerts(log(&batches), Vantage::Leader, true), []);
    }

    #[test]
    fn a_record_ends_a_silence_and_is_news_if_it_is_late() {
        let batches = [(1, 0, NO_OP), (1, 500, NO_OP), (1, 1000, NO_OP), (1, 13_000, NO_OP)];
        let mut watch = Watch::start(log(&batches[..2]), Vantage::Directory).unwrap();
        let on_time = watch.renew(log(&batches[..3])).unwrap();
        assert!(on_time.has_records && !on_time.is_eventful);
        watch.wait(Duration::from_secs(4));
        assert!(matches!(
            watch.alert(),
            Some(Alert::Silent(Silence { after: Some(Mark { offset: Offset(2), .. }), .. }))
        ));
        watch.wait(Duration::from_secs(8));
        assert!(watch.renew(log(&batches)).unwrap().is_eventful);
        let Some(Alert::Resumed { silence, at: Some(at) }) = watch.alert() else { panic!("it goes on") };
        assert_eq!((silence.length.as_secs(), at.offset), (12, Offset(3)));
    }
}
