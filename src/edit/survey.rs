//! All that an edit must know of a copy's bytes: its sound runs, its damage, and how it relates to another copy.

use std::ops::ControlFlow::Continue;

use super::error::{Result, refuse};
use crate::advice::CommandLine;
use crate::check::Epochs;
use crate::check::runs::{self, Overlap, Run, Runs};
use crate::log::{Batch, Damage, Entry, Log, RawRecord, SnapshotId};
use crate::record::RecordType;
use crate::source::Node;
use crate::state::{Focus, Problem, Replay};
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Every batch is sound, and every record fits the state.
    Replayable,
    /// Every batch is sound.
    Framed,
}

#[derive(Debug, Clone)]
pub struct Survey {
    pub log: Log,
    /// In the order of their offsets, without overlaps.
    pub runs: Vec<Run>,
    /// In the segments.
    pub damage: Vec<Damage>,
    /// Of every sound batch, also those that no run holds.
    pub epochs: Epochs,
}

impl Survey {
    /// Takes every epoch as it is stored, as Kafka will.
    pub fn of(log: &Log) -> Result<Self> {
        let (mut runs, mut damage, mut epochs) = (Runs::new(log), Vec::new(), Epochs::default());
        log.scan(log.first_place(), |entry| {
            match entry {
                Entry::Damage(found) => {
                    runs.pass_damage(&found);
                    damage.push(*found);
                }
                Entry::Batch { batch, place, file } => {
                    let is_election = is_election(&batch);
                    epochs.add(&batch, place, is_election);
                    runs.add(&batch, place, file, is_election);
                }
            }
            Continue(())
        })?;
        Ok(Self { log: log.clone(), runs: runs.dependable().to_vec(), damage, epochs })
    }

    /// How far the copy reaches, in the order by which Raft elects: last epoch, then end offset.
    pub fn reach(&self) -> (Epoch, Offset) {
        let snapshots = self.log.snapshots.iter().map(|snapshot| (snapshot.id.epoch, snapshot.id.end_offset));
        snapshots.chain(self.runs.last().map(|last| (last.epoch, last.offsets.end))).max().unwrap_or_default()
    }

    /// The offset of the next record.
    pub fn end(&self) -> Offset {
        self.reach().1
    }

    pub fn highest_epoch(&self) -> Epoch {
        self.runs.iter().map(|run| run.epoch).fold(self.reach().0, Epoch::max)
    }

    pub fn epoch_starts(&self) -> impl Iterator<Item = (Epoch, Offset)> {
        self.runs.iter().map(|run| (run.epoch, run.offsets.start))
    }

    /// The epoch of the last record before `end`, if the copy tells.
    pub fn epoch_before(&self, end: Offset) -> Option<Epoch> {
        let run = runs::holding(&self.runs, end - 1).map(|run| run.epoch);
        run.or_else(|| self.log.snapshots.iter().find(|known| known.id.end_offset == end).map(|known| known.id.epoch))
    }

    /// The state at the end as Kafka would load it, or else what keeps Kafka from loading all of it.
    pub fn load(&self, strictness: Strictness) -> Result<std::result::Result<Replay, String>> {
        if let Some(damage) = self.damage.first() {
            return Ok(Err(damage.to_string()));
        }
        if let Some((snapshot, last)) = self.log.snapshots.last().zip(self.runs.last())
            && (snapshot.id.end_offset > last.offsets.end
                || self.epoch_before(snapshot.id.end_offset).is_some_and(|epoch| epoch != snapshot.id.epoch))
        {
            return Ok(Err(format!("{} is ahead of the log, or of another history", snapshot.file.path.display())));
        }
        let replay = Replay::at(&self.log, Offset::MAX, Focus::default())?;
        let matters =
            |problem: &&Problem| strictness == Strictness::Replayable || matches!(problem, Problem::Damage(_));
        Ok(match replay.problems.first.iter().find(matters) {
            Some(problem) => Err(problem.to_string()),
            None => Ok(replay),
        })
    }

    /// Like [`Self::load`], as a refusal. Kafka cuts a log at its first damage, and with it whatever we append.
    pub fn require_sound(&self, node: &Node, strictness: Strictness) -> Result<Replay> {
        self.load(strictness)?.or_else(|flaw| {
            let hint =
                format!("repair it first: `{}` shows how", CommandLine::kraftlog("recover log").path(&node.path));
            refuse(format!("the log of {} is not sound: {flaw}", node.label()), hint)
        })
    }

    /// Where no batches meet, a snapshot's name can still show agreement or a difference.
    pub fn overlap(&self, other: &Self) -> Result<Overlap> {
        let mut overlap = runs::overlap(&self.runs, &other.runs)?;
        let mut named: Vec<SnapshotId> = self.log.snapshots.iter().chain(&*other.log.snapshots).map(|s| s.id).collect();
        named.sort_unstable();
        for SnapshotId { end_offset, epoch } in named {
            let Some(epochs) = self.epoch_before(end_offset).zip(other.epoch_before(end_offset)) else { continue };
            if overlap.parts_at.is_some_and(|offset| offset < end_offset) {
                break;
            } else if epochs == (epoch, epoch) {
                overlap.agreed_until = overlap.agreed_until.max(Some(end_offset));
            } else if overlap.agreed_until < Some(end_offset) {
                (overlap.parts_at, overlap.is_fork) = (Some(end_offset - 1), false);
            }
        }
        Ok(overlap)
    }
}

fn is_election(batch: &Batch<'_>) -> bool {
    let is_leader_change =
        |raw: RawRecord<'_>| raw.decode().is_ok_and(|it| it.record_type() == RecordType::LeaderChange);
    batch.is_control() && batch.stored_records().flatten().any(is_leader_change)
}
