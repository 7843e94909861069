//! A partition, and a change to it, in words.

use super::{Election, Reassignment};
use crate::state::Partition;
use crate::wire::NodeId;
use crate::words::{self, Leader, Separated, append};

/// `leader 13, replicas 13,14, ISR 13`.
pub fn partition(partition: &Partition<'_>) -> String {
    words::written(|text| append_partition(text, partition))
}

pub fn append_partition(text: &mut String, partition: &Partition<'_>) {
    append!(
        text,
        "leader ",
        Leader(partition.leader()),
        ", replicas ",
        partition.replicas(),
        ", ISR ",
        partition.isr()
    );
}

/// `leader 13 → 14 (clean); ISR 13,14 → 14`.
pub fn partition_change(before: &Partition<'_>, after: &Partition<'_>) -> String {
    words::written(|text| append_partition_change(text, before, after))
}

pub fn append_partition_change(text: &mut String, before: &Partition<'_>, after: &Partition<'_>) {
    let mut parts = Separated::new(text, "; ");
    if before.leader() != after.leader() {
        let text = parts.item();
        append!(text, "leader ", Leader(before.leader()), " → ", Leader(after.leader()));
        if let Some(election) = Election::between(before, after) {
            append!(text, " (", election.name(), ")");
        }
    }
    let mut list = |label: &str, old: &[NodeId], new: &[NodeId]| {
        if old != new {
            append!(parts.item(), label, " ", old, " → ", new);
        }
    };
    list("ISR", before.isr(), after.isr());
    list("replicas", before.replicas(), after.replicas());
    list("ELR", before.eligible_leader_replicas(), after.eligible_leader_replicas());
    list("last known ELR", before.last_known_elr(), after.last_known_elr());
    match Reassignment::between(before, after) {
        Some(Reassignment::Started) => {
            let (adding, removing) = (after.adding_replicas(), after.removing_replicas());
            append!(parts.item(), "move started (adding ", adding, ", removing ", removing, ")");
        }
        Some(Reassignment::Completed) => append!(parts.item(), "move completed"),
        Some(Reassignment::Cancelled) => append!(parts.item(), "move cancelled"),
        None => {}
    }
    if before.is_recovering() != after.is_recovering() {
        append!(parts.item(), if after.is_recovering() { "recovering" } else { "recovered" });
    }
    if !before.has_directories_of(after) && before.replicas() == after.replicas() {
        let directories = after.replicas().iter().zip(before.directories().zip(after.directories()));
        for (broker, (_, new)) in directories.filter(|(_, (old, new))| old != new) {
            append!(parts.item(), "directory on ", broker.0, " → ", words::directory(new).as_str());
        }
    }
    if parts.is_empty() {
        let (leader_epoch, partition_epoch) = (after.leader_epoch().0, after.partition_epoch().0);
        append!(text, "epochs only: leader epoch ", leader_epoch, ", partition epoch ", partition_epoch);
    }
}
