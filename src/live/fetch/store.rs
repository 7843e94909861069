//! Where a copy keeps its bytes: in a directory for `fetch`, or in memory for a cluster that is a SOURCE.

use std::ops::ControlFlow::{Break, Continue};

use crate::files::SourceFile;
use crate::live::LiveError;
use crate::log::names::LogFile;
use crate::log::{Entry, Log, Place, Snapshot, SnapshotId};

pub trait Store {
    /// A snapshot that has not arrived in full. Dropping it leaves nothing behind.
    type Draft;

    fn log(&self) -> Result<Log, LiveError>;

    /// `place` is the end of the last segment, or the start of a new one.
    fn append(&mut self, place: Place, batches: &[u8]) -> Result<(), LiveError>;

    fn begin_snapshot(&mut self, id: SnapshotId) -> Result<Self::Draft, LiveError>;

    /// `whole_bytes` is the size that the snapshot will have.
    fn extend_snapshot(&mut self, draft: &mut Self::Draft, piece: &[u8], whole_bytes: u64) -> Result<(), LiveError>;

    /// Makes the snapshot part of the log, if it passes [`verify_snapshot`].
    fn finish_snapshot(&mut self, id: SnapshotId, draft: Self::Draft) -> Result<(), LiveError>;

    /// Takes every segment out of the log, and the snapshots that end before `start`.
    fn set_aside(&mut self, start: SnapshotId) -> Result<(), LiveError>;
}

pub fn verify_snapshot(id: SnapshotId, file: SourceFile) -> Result<(), LiveError> {
    let mut first_damage = None;
    Snapshot::named(id, file).scan(|entry| match entry {
        Entry::Batch { .. } => Continue(()),
        Entry::Damage(damage) => {
            first_damage = Some(damage);
            Break(())
        }
    })?;
    let Some(damage) = first_damage else { return Ok(()) };
    let part = format!("snapshot {}", LogFile::Snapshot(id).name());
    Err(LiveError::LeaderDamaged { part, reason: damage.describe() })
}
