//! Writes the state at a point as a checkpoint that Kafka loads.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::error::{Result, refuse, require_apache};
use super::files::{self, Digest};
use super::packer;
use super::patch::Patch;
use super::{Report, voters};
use crate::copies::Mismatch;
use crate::files::{Folder, SourceFile};
use crate::log::names::LogFile;
use crate::log::{Log, Snapshot, SnapshotId};
use crate::source::Node;
use crate::state::{Focus, Problem, Replay, restore};
use crate::sys::WriteError;
use crate::sys::durable::Unfinished;
use crate::wire::{Epoch, Offset, Timestamp};
use crate::words;

/// A snapshot in memory. The same state always gives the same bytes.
#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub snapshot: Snapshot,
    /// Of the last record that it covers.
    pub timestamp: Timestamp,
    pub record_count: usize,
}

/// The last state at or before `offset` that a snapshot may hold: on a batch boundary, outside any transaction.
/// The flag is set if that took a step back.
pub fn settled_state(log: &Log, offset: Offset) -> Result<(Replay, bool)> {
    let mut replay = Replay::at(log, offset, Focus::default())?;
    let reached = replay.offset();
    while let Some(unsettled) = replay.open_transaction().or(replay.last.filter(|_| replay.is_inside_batch)) {
        let earlier = unsettled.base_offset.min(replay.offset()) - 1;
        replay = Replay::at(log, earlier, Focus::default())?;
        if replay.offset() > earlier {
            break;
        }
    }
    let has_moved = replay.offset() < reached;
    Ok((replay, has_moved))
}

/// Adds a snapshot of the log's end, as the patch leaves it. Every voter must get the same log.
///
/// A broker acts on each state that it passes while it catches up. With this snapshot, one that starts without a copy
/// of the log passes none.
pub fn seal(patch: &mut Patch, folder: &Folder, report: &mut Report) -> Result {
    let log = patch.preview(folder)?;
    let replay = settled_state(&log, Offset::MAX)?.0;
    if replay.image().vendor().is_some() || log.snapshots.iter().any(|it| it.last_offset() >= replay.offset()) {
        return Ok(());
    }
    match Checkpoint::of(&replay) {
        Ok(Checkpoint { snapshot, .. }) => patch.copy(&LogFile::Snapshot(snapshot.id).name(), snapshot.file),
        Err(refusal) => {
            let warning = format!(
                "no snapshot can be written of the result, so a broker without a copy of the log may act on older states \
                 while it catches up. Give each one the log with `kraftlog recover log DIR --from-copy LEADER`. The cause: {refusal}"
            );
            if !report.warnings.contains(&warning) {
                report.warnings.push(warning);
            }
        }
    }
    Ok(())
}

impl Checkpoint {
    /// Refuses a state that may be wrong, since a snapshot would make it look sound.
    pub fn of(replay: &Replay) -> Result<Self> {
        Self::at_epoch(replay, replay.last.map_or(Epoch(0), |last| last.epoch))
    }

    /// For a caller that knows the last batch's epoch better than its header does.
    pub fn at_epoch(replay: &Replay, epoch: Epoch) -> Result<Self> {
        if let Some(source) = replay.log().unplaced_snapshot() {
            return refuse(
                format!("a snapshot is named by its offset, and that of {} is unknown", source.file.path.display()),
                "give that file back the name that Kafka gave it, or use a node's directory",
            );
        }
        require_apache(replay.image(), "write a snapshot")?;
        let is_record = |problem: &&Problem| !matches!(problem, Problem::Damage(_));
        let hole =
            replay.holes.first().map(|hole| format!("{} cannot be read", words::offsets(hole.start, hole.end - 1)));
        if let Some(doubt) = hole.or_else(|| replay.problems.first.iter().find(is_record).map(Problem::to_string)) {
            return refuse(
                format!("the state at offset {} may be wrong: {doubt}", replay.offset()),
                "choose an earlier point with --at, or use another node's copy",
            );
        }
        let image = replay.image();
        let Some(last) = replay.last.filter(|_| image.records().next().is_some()) else {
            return refuse("there is no state yet at that point", "choose a point after the bootstrap records");
        };
        let quorum = voters::quorum_records(&voters::quorum_of(image, replay.log())?);
        let mut record_count = 0;
        let records = image.records().inspect(|_| record_count += 1);
        let bytes = packer::checkpoint(last.timestamp, quorum, records, epoch, last.timestamp);

        let id = SnapshotId { end_offset: last.offset + 1, epoch };
        let file = SourceFile::in_memory(LogFile::Snapshot(id).name().into(), bytes);
        let checkpoint = Self { snapshot: Snapshot::named(id, file), timestamp: last.timestamp, record_count };
        let (mut restored, problems) = restore(&checkpoint.snapshot, &Focus::default())?;
        if let Some(problem) = problems.first.first() {
            return refuse(format!("the snapshot would not load: {problem}"), "choose another point with --at");
        }
        // Its voters may rightly be those of formatting, which the image lacks.
        restored.quorum = image.quorum.clone();
        match Mismatch::between(image, &restored) {
            Some(mismatch) => refuse(
                format!("a snapshot cannot hold the state at offset {}: it {}", last.offset, mismatch.describe()),
                "if metadata.version was lowered, choose a point before that with --at",
            ),
            None => Ok(checkpoint),
        }
    }

    /// Writes it into a folder, which may exist. Returns the file, and false if it was there already.
    pub fn save(&self, folder: &Path, source: &Node) -> Result<(PathBuf, bool)> {
        let (name, bytes) = (self.snapshot.file.name(), self.snapshot.file.contents()?);
        let path = folder.join(name);
        files::require_outside_log_directories(folder, "--into", [source])?;
        if path.symlink_metadata().is_ok() {
            return match SourceFile::open(&path)?.contents()?[..] == bytes[..] {
                true => Ok((path, false)),
                false => {
                    refuse(format!("{} exists, and is not overwritten", path.display()), "give --into another folder")
                }
            };
        }
        let mut file = Unfinished::file(&path, files::ownership_of(source).where_allowed())?;
        file.write_all(&bytes).map_err(WriteError::at(&path))?;
        if Digest::of_file(file.path())? != Digest::of(&bytes) {
            return refuse(format!("{} does not read back as it was written", path.display()), "check that disk");
        }
        file.publish()?;
        Ok((path, true))
    }
}
