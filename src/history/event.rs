//! One word for what a change means. These are the values of `event` in `history`.

use crate::state::{Broker, Change, Entity, Partition, Quorum};
use crate::wire::NodeId;

pub const BASELINE: &str = "baseline";

pub fn name(change: &Change<'_>) -> &'static str {
    use Entity::*;
    match change {
        Change::Added(Broker(_) | Controller(_)) => "registered",
        Change::Removed(Broker(_) | Controller(_)) => "unregistered",
        Change::Added(Quorum(quorum)) => of_quorum(&Default::default(), quorum),
        Change::Added(ProducerIds(_)) | Change::Updated { after: ProducerIds(_), .. } => "allocated",
        Change::Added(_) => "created",
        Change::Removed(_) => "deleted",
        Change::Updated { before, after } => match (before, after) {
            (Broker(before), Broker(after)) => of_broker(before, after),
            (Partition(before), Partition(after)) => of_partition(before, after),
            (Quorum(before), Quorum(after)) => of_quorum(before, after),
            (Controller(before), Controller(after))
                if before.registration.incarnation_id != after.registration.incarnation_id =>
            {
                "restarted"
            }
            (Feature { level: before, .. }, Feature { level: after, .. }) => {
                if after > before {
                    "upgraded"
                } else {
                    "downgraded"
                }
            }
            _ => "changed",
        },
    }
}

fn of_broker(before: &Broker, after: &Broker) -> &'static str {
    let (old, new) = (&before.registration, &after.registration);
    if old.incarnation_id != new.incarnation_id {
        "restarted"
    } else if old.broker_epoch != new.broker_epoch {
        "re-registered"
    } else if old.fenced != new.fenced {
        if new.fenced { "fenced" } else { "unfenced" }
    } else if new.in_controlled_shutdown && !old.in_controlled_shutdown {
        "controlled-shutdown"
    } else if before.directories_lost_in(after).next().is_some() {
        "disk-lost"
    } else if old.cordoned_log_dirs.clone().unwrap_or_default() != new.cordoned_log_dirs.clone().unwrap_or_default() {
        "cordon-changed"
    } else {
        "changed"
    }
}

/// One record can do several things; the gravest names it.
fn of_partition(before: &Partition<'_>, after: &Partition<'_>) -> &'static str {
    if after.is_offline() && !before.is_offline() {
        "offline"
    } else if let Some(step) = Reassignment::between(before, after) {
        step.event()
    } else if after.leader() != before.leader() {
        "elected"
    } else if after.isr().len() != before.isr().len() {
        if after.isr().len() < before.isr().len() { "isr-shrunk" } else { "isr-expanded" }
    } else if before.is_recovering() && !after.is_recovering() {
        "recovered"
    } else {
        "changed"
    }
}

fn of_quorum(before: &Quorum, after: &Quorum) -> &'static str {
    if before.leadership != after.leadership {
        "elected"
    } else if before.kraft_version != after.kraft_version {
        "version-changed"
    } else {
        "voters-changed"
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

    pub fn event(self) -> &'static str {
        match self {
            Self::Started => "reassignment-started",
            Self::Completed => "reassignment-completed",
            Self::Cancelled => "reassignment-cancelled",
        }
    }
}
