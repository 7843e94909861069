//! Which replica should lead.

use std::cmp::Reverse;

use super::Replica;
use crate::disk::{FolderKind, PartitionLog};
use crate::wire::NodeId;

/// The index of the best replica, or `None` if none could be read. `preferred` is the partition's assignment.
///
/// The best has the batch with the highest leader epoch, because what the last leader wrote was acknowledged last.
/// Among those it is the longest.
pub fn choose(replicas: &[Replica<'_>], preferred: &[NodeId]) -> Option<usize> {
    let readable = replicas.iter().enumerate().filter_map(|(index, it)| Some((index, it.folder.log.as_ref()?)));
    let candidates = readable.filter(|(index, _)| !is_copy_of_live_folder(&replicas[*index], replicas));
    let (empty, filled): (Vec<_>, Vec<_>) = candidates.partition(|(_, log)| log.is_empty());

    let tie_break = |index: usize, log: &PartitionLog| {
        let Replica { folder, standing, .. } = replicas[index];
        let place = preferred.iter().position(|id| *id == folder.broker).unwrap_or(usize::MAX);
        // Of these, lower is better.
        Reverse((folder.is_damaged(), log.start_offset, folder.kind, standing, place, index))
    };
    let best_filled = filled
        .into_iter()
        .max_by_key(|(index, log)| (log.highest_batch_epoch(), log.end_offset, tie_break(*index, log)));
    let best_empty = empty.into_iter().max_by_key(|(index, log)| (log.end_offset, tie_break(*index, log)));
    match (best_filled, best_empty) {
        (Some((_, filled)), Some((index, empty))) if has_outlived(empty, filled) => Some(index),
        (filled, empty) => filled.or(empty).map(|(index, _)| index),
    }
}

/// Whether retention has emptied a log that had gone on past `filled`. Electing that one would use offsets again.
fn has_outlived(empty: &PartitionLog, filled: &PartitionLog) -> bool {
    empty.end_offset > filled.end_offset && empty.highest_epoch >= filled.highest_batch_epoch()
}

/// A future folder follows its broker's live one, so it seems to be ahead only if it was read later.
fn is_copy_of_live_folder(replica: &Replica<'_>, all: &[Replica<'_>]) -> bool {
    let folder = replica.folder;
    let is_original = |other: &Replica<'_>| {
        other.folder.broker == folder.broker && other.folder.kind == FolderKind::Live && other.folder.log.is_some()
    };
    folder.kind == FolderKind::Future && folder.is_running && all.iter().any(is_original)
}
