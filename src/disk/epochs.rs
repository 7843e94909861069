//! Where each leader epoch begins in a partition's log.
//!
//! `leader-epoch-checkpoint` has the exact offsets, even where compaction has removed the batches. But Kafka writes it
//! late, and drops entries from it when an epoch goes back. So it counts only if the batches agree with it.

use super::BatchHeader;
use super::scan::Edges;
use crate::log::EpochCheckpoint;
use crate::wire::{LeaderEpoch, PartitionOffset};

pub type EpochStarts = Vec<(LeaderEpoch, PartitionOffset)>;
pub type ListedEpochs = EpochCheckpoint<LeaderEpoch, PartitionOffset>;

/// Whether the file gives each of these batches its epoch. It says nothing of those before the log's start.
pub fn agree(listed: &ListedEpochs, edges: &Edges, log_start: PartitionOffset) -> bool {
    let is_listed = |batch: &BatchHeader| {
        let offsets = [batch.base_offset.max(log_start), batch.end_offset - 1];
        offsets.into_iter().all(|offset| listed.epoch_at(offset) == Some(batch.epoch))
    };
    let ascends = listed.0.is_sorted_by(|a, b| a.0 < b.0 && a.1 <= b.1);
    ascends && edges.0.iter().filter(|batch| batch.has_epoch() && batch.end_offset > log_start).all(is_listed)
}

/// The file's entries, without the epochs in which nothing was written.
pub fn as_listed(listed: &ListedEpochs, log_end: PartitionOffset) -> EpochStarts {
    let ends = listed.0.iter().skip(1).map(|(_, start)| *start).chain([log_end]);
    listed.0.iter().zip(ends).filter(|((_, start), end)| *start < log_end.min(*end)).map(|(entry, _)| *entry).collect()
}

pub fn as_in_batches(edges: &Edges) -> EpochStarts {
    let with_epoch = edges.0.iter().filter(|batch| batch.has_epoch());
    let mut starts: EpochStarts = with_epoch.map(|batch| (batch.epoch, batch.base_offset)).collect();
    starts.dedup_by_key(|(epoch, _)| *epoch);
    starts
}

/// The first offset with a lower epoch than the one before it.
pub fn first_step_back(starts: &EpochStarts) -> Option<PartitionOffset> {
    starts.windows(2).find(|pair| pair[1].0 < pair[0].0).map(|pair| pair[1].1)
}
