//! Values that several commands' documents hold, so that a key has one shape everywhere.

use crate::log::{QuorumState, SnapshotId};
use crate::row::{Row, row};

/// An item of `snapshots`. A renamed snapshot has no id, as only its name gave it.
pub fn snapshot(id: Option<SnapshotId>) -> Row<'static> {
    row! { "endOffset": id.map(|id| id.end_offset), "epoch": id.map(|id| id.epoch) }
}

pub fn quorum_state(state: &QuorumState) -> Row<'static> {
    row! { "leaderEpoch": state.epoch, "leaderId": state.leader.map_or(-1, i64::from), "votedId": state.voted_for.map_or(-1, i64::from) }
}
