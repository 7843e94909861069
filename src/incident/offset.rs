//! Offsets as they are shown. Only its name places a snapshot in the log, so a renamed one has none.

use crate::state::{Focus, Replay};
use crate::storage::{Log, PointError, Snapshot};
use crate::wire::Offset;
use crate::words;

/// As in Kafka's protocol.
pub const UNKNOWN: Offset = -1;

/// The snapshot that is all of this log, if its name gives no offset.
pub fn unplaced_snapshot(log: &Log) -> Option<&Snapshot> {
    log.snapshots.iter().find(|snapshot| !snapshot.is_named)
}

/// Like [`Replay::from_start`], but observers see an unplaced snapshot at [`UNKNOWN`], not at its count of records.
pub(super) fn replay_from_start(log: &Log, focus: Focus) -> Result<Replay, PointError> {
    let mut replay = Replay::from_start(log, focus)?;
    if let Some(start) = replay.last.as_mut().filter(|_| unplaced_snapshot(log).is_some()) {
        (start.offset, start.base_offset) = (UNKNOWN, UNKNOWN);
    }
    Ok(replay)
}

/// For a column.
pub fn label(offset: Offset) -> String {
    if offset == UNKNOWN { "?".into() } else { offset.to_string() }
}

/// `offset 7`, or `an unknown offset`.
pub fn in_words(offset: Offset) -> String {
    range_in_words(offset, offset)
}

pub fn range_in_words(first: Offset, last: Offset) -> String {
    if last == UNKNOWN { "an unknown offset".into() } else { words::offsets(first, last) }
}
