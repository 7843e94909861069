//! Fills in what a controller writes along with a new leader or ISR.
//!
//! The ELR lists the replicas outside the ISR that still hold every acknowledged message. Kafka elects from it without
//! further checks, so a list that outlives a forced election lets a replica lead that has none of the newer messages.

use super::value::Object;
use crate::record::metadata::NO_LEADER;
use crate::state::{Image, Partition};
use crate::wire::NodeId;

const RECOVERING: i32 = 1;

/// For a PartitionChange row. What the row states itself stays.
pub fn complete_change(data: &mut Object<'_>, before: &Partition<'_>, image: &Image, version: i16) {
    let leader = named_leader(data);
    if let Some(leader) = leader.filter(|id| before.is_offline() && before.replicas().contains(id))
        && !before.isr().contains(&leader)
    {
        data.fill("isr", || vec![leader]);
    }
    let isr = data.node_ids("isr").unwrap_or_else(|| before.isr().to_vec());
    mark_recovering(data, before, &isr);

    let has_elr_fields = version >= 2;
    if !image.has_elr() || !has_elr_fields {
        return;
    }
    let replicas = data.node_ids("replicas").unwrap_or_else(|| before.replicas().to_vec());
    let is_unclean = leader.is_some_and(|id| is_unclean(id, before));
    let has_enough_in_sync = isr.len() >= image.min_isr(before.topic_name()).min(replicas.len());
    let mut eligible = Vec::new();
    if !is_unclean && !has_enough_in_sync {
        eligible.extend(before.eligible_leader_replicas());
        // Kafka always adds those that leave the ISR. Whoever takes one out by hand distrusts it, unless nobody is left.
        if isr.is_empty() {
            eligible.extend(before.isr());
        }
        eligible.retain(|id| replicas.contains(id) && !isr.contains(id));
    }
    if eligible != before.eligible_leader_replicas() {
        data.fill("eligibleLeaderReplicas", || eligible);
    }
    if leader.is_some() && !before.last_known_elr().is_empty() {
        data.fill("lastKnownElr", Vec::<NodeId>::new);
    } else if data.int("leader").map(NodeId) == Some(NO_LEADER) && !before.is_offline() {
        data.fill("lastKnownElr", || vec![before.leader()]);
    }
}

/// Kafka marks an unclean election in this way, and allows the mark only while the leader is alone in the ISR.
pub fn mark_recovering(data: &mut Object<'_>, before: &Partition<'_>, isr: &[NodeId]) {
    if named_leader(data).is_some_and(|leader| is_unclean(leader, before) && isr == [leader]) {
        data.fill("leaderRecoveryState", || RECOVERING);
    }
}

fn named_leader(data: &Object<'_>) -> Option<NodeId> {
    data.int("leader").map(NodeId).filter(|id| *id >= NodeId(0))
}

fn is_unclean(leader: NodeId, before: &Partition<'_>) -> bool {
    !before.isr().contains(&leader) && !before.eligible_leader_replicas().contains(&leader)
}
