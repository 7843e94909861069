//! One word for what a change means. These are the values of `event` in `history`.

use crate::row::Value;
use crate::state::{Broker, Change, Entity, Partition, Quorum};
use crate::wire::NodeId;

macro_rules! event_kinds {
    ($($kind:ident = $name:literal),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum EventKind { $($kind),* }

        impl EventKind {
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }
        }
    };
}

event_kinds! {
    Baseline = "baseline", Created = "created", Changed = "changed", Deleted = "deleted", Grown = "grown",
    Registered = "registered", ReRegistered = "re-registered", Unregistered = "unregistered", Restarted = "restarted",
    Fenced = "fenced", Unfenced = "unfenced", ControlledShutdown = "controlled-shutdown",
    DiskLost = "disk-lost", CordonChanged = "cordon-changed",
    Offline = "offline", Elected = "elected", IsrShrunk = "isr-shrunk", IsrExpanded = "isr-expanded",
    Recovered = "recovered", ReassignmentStarted = "reassignment-started",
    ReassignmentCompleted = "reassignment-completed", ReassignmentCancelled = "reassignment-cancelled",
    Upgraded = "upgraded", Downgraded = "downgraded", Allocated = "allocated",
    VersionChanged = "version-changed", VotersChanged = "voters-changed",
}

impl EventKind {
    pub fn of(change: &Change<'_>) -> Self {
        use Entity::*;
        match change {
            Change::Added(Broker(_) | Controller(_)) => Self::Registered,
            Change::Removed(Broker(_) | Controller(_)) => Self::Unregistered,
            Change::Added(Quorum(quorum)) => of_quorum(&Default::default(), quorum),
            Change::Added(ProducerIds(_)) | Change::Updated { after: ProducerIds(_), .. } => Self::Allocated,
            Change::Added(_) => Self::Created,
            Change::Removed(_) => Self::Deleted,
            Change::Updated { before, after } => match (before, after) {
                (Broker(before), Broker(after)) => of_broker(before, after),
                (Partition(before), Partition(after)) => of_partition(before, after),
                (Quorum(before), Quorum(after)) => of_quorum(before, after),
                (Controller(before), Controller(after))
                    if before.registration.incarnation_id != after.registration.incarnation_id =>
                {
                    Self::Restarted
                }
                (Feature { level: before, .. }, Feature { level: after, .. }) if after > before => Self::Upgraded,
                (Feature { .. }, Feature { .. }) => Self::Downgraded,
                _ => Self::Changed,
            },
        }
    }
}

fn of_broker(before: &Broker, after: &Broker) -> EventKind {
    let (old, new) = (&before.registration, &after.registration);
    if old.incarnation_id != new.incarnation_id {
        EventKind::Restarted
    } else if old.broker_epoch != new.broker_epoch {
        EventKind::ReRegistered
    } else if old.fenced != new.fenced {
        if new.fenced { EventKind::Fenced } else { EventKind::Unfenced }
    } else if new.in_controlled_shutdown && !old.in_controlled_shutdown {
        EventKind::ControlledShutdown
    } else if before.directories_lost_in(after).next().is_some() {
        EventKind::DiskLost
    } else if old.cordoned_log_dirs.clone().unwrap_or_default() != new.cordoned_log_dirs.clone().unwrap_or_default() {
        EventKind::CordonChanged
    } else {
        EventKind::Changed
    }
}

/// One record can do several things; the gravest names it.
fn of_partition(before: &Partition<'_>, after: &Partition<'_>) -> EventKind {
    if after.is_offline() && !before.is_offline() {
        EventKind::Offline
    } else if let Some(step) = Reassignment::between(before, after) {
        step.event()
    } else if after.leader() != before.leader() {
        EventKind::Elected
    } else if after.isr().len() != before.isr().len() {
        if after.isr().len() < before.isr().len() { EventKind::IsrShrunk } else { EventKind::IsrExpanded }
    } else if before.is_recovering() && !after.is_recovering() {
        EventKind::Recovered
    } else {
        EventKind::Changed
    }
}

fn of_quorum(before: &Quorum, after: &Quorum) -> EventKind {
    if before.leadership != after.leadership {
        EventKind::Elected
    } else if before.kraft_version != after.kraft_version {
        EventKind::VersionChanged
    } else {
        EventKind::VotersChanged
    }
}

/// A step in moving a partition's replicas.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reassignment {
    /// Also when a new target replaces that of a move under way.
    Started,
    /// Also a move with nothing to copy, such as a reordering, which takes one record.
    Completed,
    Cancelled,
}

impl Reassignment {
    #[inline]
    pub fn between(before: &Partition<'_>, after: &Partition<'_>) -> Option<Self> {
        let is_kept = |replica: &NodeId| after.replicas().contains(replica);
        match (before.is_reassigning(), after.is_reassigning()) {
            (false, false) => (!before.has_replicas_of(after)).then_some(Self::Completed),
            (true, false)
                if before.adding_replicas().iter().all(is_kept) && !before.removing_replicas().iter().any(is_kept) =>
            {
                Some(Self::Completed)
            }
            (true, false) => Some(Self::Cancelled),
            (_, true) => {
                let is_same = before.adding_replicas() == after.adding_replicas()
                    && before.removing_replicas() == after.removing_replicas();
                (!is_same).then_some(Self::Started)
            }
        }
    }

    pub fn event(self) -> EventKind {
        match self {
            Self::Started => EventKind::ReassignmentStarted,
            Self::Completed => EventKind::ReassignmentCompleted,
            Self::Cancelled => EventKind::ReassignmentCancelled,
        }
    }
}

/// What became of a config's or a quota's value, or of a feature's level.
#[derive(Debug)]
pub enum ValueChange {
    Set(Value<'static>),
    Changed(Value<'static>, Value<'static>),
    Deleted(Value<'static>),
}

impl ValueChange {
    pub fn of(change: Change<'_>) -> Self {
        let value = |entity: Entity<'_>| match entity {
            Entity::Feature { level, .. } => level.into(),
            _ => entity.fields().get("value").cloned().map_or(Value::Null, Value::into_owned),
        };
        match change {
            Change::Added(new) => Self::Set(value(new)),
            Change::Updated { before, after } => Self::Changed(value(before), value(after)),
            Change::Removed(old) => Self::Deleted(value(old)),
        }
    }
}
