//! Borrowed views of what a state holds and of how it changes.

use std::fmt;

use crate::history::{Step, rows};
use crate::render::{Presentation, RowWriter};
use crate::state::{self, Entity};

/// A broker's registration.
#[derive(Debug, Clone, Copy)]
pub struct Broker<'a>(pub(super) &'a state::Broker);

impl<'a> Broker<'a> {
    /// Its `node.id`.
    pub fn id(&self) -> i32 {
        self.0.id().0
    }

    /// Its broker epoch, which is new after each restart.
    pub fn epoch(&self) -> i64 {
        self.0.registration.broker_epoch.0
    }

    /// Whether it is barred from leading and from ISRs.
    pub fn is_fenced(&self) -> bool {
        self.0.registration.fenced
    }

    /// Whether it has asked to shut down.
    pub fn is_in_controlled_shutdown(&self) -> bool {
        self.0.registration.in_controlled_shutdown
    }

    /// Its `broker.rack`.
    pub fn rack(&self) -> Option<&'a str> {
        self.0.rack()
    }
}

/// A partition. It displays as `orders-3`.
#[derive(Debug, Clone, Copy)]
pub struct Partition<'a>(pub(super) state::Partition<'a>);

impl<'a> Partition<'a> {
    /// The name of its topic.
    pub fn topic(&self) -> &'a str {
        self.0.topic_name()
    }

    /// Its number within the topic.
    pub fn index(&self) -> i32 {
        self.0.index()
    }

    /// The leading broker, or `None` while it is offline.
    pub fn leader(&self) -> Option<i32> {
        (!self.0.is_offline()).then(|| self.0.leader().0)
    }

    /// Rises whenever a record names a leader.
    pub fn leader_epoch(&self) -> i32 {
        self.0.leader_epoch().0
    }

    /// The assigned brokers, the preferred leader first.
    pub fn replicas(&self) -> &'a [i32] {
        self.0.plain_replicas()
    }

    /// The replicas that are in sync.
    pub fn isr(&self) -> &'a [i32] {
        self.0.plain_isr()
    }
}

impl fmt::Display for Partition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What one record did to one broker, partition, config or other entity.
#[derive(Clone, Copy)]
pub struct Change<'a>(pub(super) &'a Step<'a>);

impl<'a> Change<'a> {
    /// The record's offset, or -1 in the baseline of a renamed checkpoint.
    pub fn offset(&self) -> i64 {
        self.0.at.offset.0
    }

    /// The time of the record's batch, in milliseconds since 1970.
    pub fn timestamp(&self) -> i64 {
        self.0.at.timestamp.0
    }

    /// What changed, as the `kind` of `kraftlog diff` names it, such as `broker` or `config`.
    pub fn kind(&self) -> &'static str {
        self.0.change.kind().singular()
    }

    /// The `event` of `kraftlog history`, such as `created`, `fenced` or `elected`.
    pub fn event(&self) -> &'static str {
        self.0.event.name()
    }

    /// The broker that changed: as it is now or, if it was unregistered, as it last was.
    pub fn broker(&self) -> Option<Broker<'a>> {
        let Entity::Broker(broker) = self.0.change.latest() else { return None };
        Some(Broker(broker))
    }

    /// The partition that changed: as it is now or, if it was deleted, as it last was.
    pub fn partition(&self) -> Option<Partition<'a>> {
        let Entity::Partition(partition) = self.0.change.latest() else { return None };
        Some(Partition(partition))
    }

    /// The row that `kraftlog history -o jsonl` prints, with every field and the old values. Secrets are redacted.
    pub fn to_json(&self) -> String {
        let mut writer = RowWriter::new(&Presentation::default());
        writer.object(|row| rows::put_step(self.0, row));
        writer.output.into_string()
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}
