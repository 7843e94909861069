//! A partition, and a change to it, in words.

use super::{Election, Reassignment};
use crate::state::Partition;
use crate::wire::NodeId;
use crate::words;

/// `leader 13, replicas 13,14, ISR 13`.
pub fn partition(partition: &Partition<'_>) -> String {
    let (replicas, isr) = (words::ids(partition.replicas()), words::ids(partition.isr()));
    format!("leader {}, replicas {replicas}, ISR {isr}", words::leader(partition.leader()))
}

/// `leader 13 → 14 (clean); ISR 13,14 → 14`.
pub fn partition_change(before: &Partition<'_>, after: &Partition<'_>) -> String {
    let mut parts = Vec::new();
    if before.leader() != after.leader() {
        let election = Election::between(before, after);
        let kind = election.map(|election| format!(" ({})", election.name())).unwrap_or_default();
        parts.push(format!("leader {} → {}{kind}", words::leader(before.leader()), words::leader(after.leader())));
    }
    let mut list = |label: &str, old: &[NodeId], new: &[NodeId]| {
        if old != new {
            parts.push(format!("{label} {} → {}", words::ids(old), words::ids(new)));
        }
    };
    list("ISR", before.isr(), after.isr());
    list("replicas", before.replicas(), after.replicas());
    list("ELR", before.eligible_leader_replicas(), after.eligible_leader_replicas());
    list("last known ELR", before.last_known_elr(), after.last_known_elr());
    parts.extend(Reassignment::between(before, after).map(|step| match step {
        Reassignment::Started => format!(
            "move started (adding {}, removing {})",
            words::ids(after.adding_replicas()),
            words::ids(after.removing_replicas())
        ),
        Reassignment::Completed => "move completed".into(),
        Reassignment::Cancelled => "move cancelled".into(),
    }));
    if before.is_recovering() != after.is_recovering() {
        parts.push(if after.is_recovering() { "recovering" } else { "recovered" }.into());
    }
    if before.replicas() == after.replicas() {
        let moved = after
            .replicas()
            .iter()
            .zip(before.directories().zip(after.directories()))
            .filter(|(_, (old, new))| old != new);
        parts.extend(moved.map(|(broker, (_, new))| format!("directory on {broker} → {}", words::directory(new))));
    }
    if parts.is_empty() {
        parts.push(format!(
            "epochs only: leader epoch {}, partition epoch {}",
            after.leader_epoch(),
            after.partition_epoch()
        ));
    }
    parts.join("; ")
}
