//! All that an edit must know of a copy's bytes: its sound runs, its damage, and how it relates to another copy.

use std::ops::ControlFlow::Continue;

use super::error::{Result, quoted, refuse};
use super::run::{Run, batches, is_election};
use crate::check::Epochs;
use crate::state::{Focus, Problem, Replay};
use crate::storage::{Damage, DamageKind, Entry, Log, Node, SnapshotId};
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

/// Where two copies stop telling the same history.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Overlap {
    /// The end of the last stretch that both hold alike, before any difference.
    pub agreed_until: Option<Offset>,
    pub differs_at: Option<Offset>,
    /// They differ within one epoch, which Raft never notices and never mends.
    pub is_fork: bool,
}

impl Survey {
    pub fn of(log: &Log) -> Result<Self> {
        let (mut runs, mut damage, mut epochs) = (Vec::<Run>::new(), Vec::new(), Epochs::default());
        let (mut has_wrong_header, mut is_lost) = (false, false);
        let covered = log.snapshots.last().map_or(0, |snapshot| snapshot.id.end_offset);
        log.scan(log.first_place(), |entry| {
            match entry {
                Entry::Damage(found) => {
                    has_wrong_header |= matches!(found.kind, DamageKind::BadFraming | DamageKind::BadOffset { .. });
                    damage.push(*found);
                }
                Entry::Batch { batch, place, file } => {
                    let is_election = is_election(&batch);
                    epochs.add(&batch, place, is_election);
                    // Of two claims to an offset, the later wins if a snapshot makes the earlier needless.
                    match runs.last().map(|last| last.offsets.end).filter(|due| batch.base_offset < *due) {
                        Some(due) if due <= covered && !is_lost => runs.clear(),
                        Some(_) => is_lost = true,
                        None => {}
                    }
                    let (position, has_wrong_header) = (place.position as usize, std::mem::take(&mut has_wrong_header));
                    let last = runs.last_mut().filter(|last| last.file().path.as_os_str() == file.path.as_os_str());
                    if !is_lost
                        && (has_wrong_header || is_election || !last.is_some_and(|last| last.extend(&batch, position)))
                    {
                        let mut run = Run::of(&batch, position, file, runs.last());
                        run.has_wrong_header = has_wrong_header;
                        runs.push(run);
                    }
                }
            }
            Continue(())
        })?;
        Ok(Self { log: log.clone(), runs, damage, epochs })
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
        let run = self.runs.iter().find(|run| run.offsets.contains(&(end - 1))).map(|run| run.epoch);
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
            let hint = format!("repair it first: `kraftlog recover log {}` shows how", quoted(&node.path));
            refuse(format!("the log of {} is not sound: {flaw}", node.label()), hint)
        })
    }

    /// Compares by bytes, since one offset and epoch can hold different records after a careless rescue.
    pub fn overlap(&self, other: &Self) -> Result<Overlap> {
        let mut overlap = self.overlap_of_runs(other)?;
        let mut named: Vec<SnapshotId> = self.log.snapshots.iter().chain(&*other.log.snapshots).map(|s| s.id).collect();
        named.sort_unstable();
        for SnapshotId { end_offset, epoch } in named {
            let Some(epochs) = self.epoch_before(end_offset).zip(other.epoch_before(end_offset)) else { continue };
            if overlap.differs_at.is_some_and(|offset| offset < end_offset) {
                break;
            } else if epochs == (epoch, epoch) {
                overlap.agreed_until = overlap.agreed_until.max(Some(end_offset));
            } else if overlap.agreed_until < Some(end_offset) {
                (overlap.differs_at, overlap.is_fork) = (Some(end_offset - 1), false);
            }
        }
        Ok(overlap)
    }

    fn overlap_of_runs(&self, other: &Self) -> Result<Overlap> {
        let mut agreed_until = None;
        for ours in &self.runs {
            let first = other.runs.partition_point(|theirs| theirs.offsets.end <= ours.offsets.start);
            for theirs in other.runs[first..].iter().take_while(|theirs| theirs.offsets.start < ours.offsets.end) {
                let shared = ours.offsets.start.max(theirs.offsets.start)..ours.offsets.end.min(theirs.offsets.end);
                let mut next = shared.start;
                if ours.epoch == theirs.epoch {
                    let (a, b) = (ours.bytes()?, theirs.bytes()?);
                    let [a, b] =
                        [&a, &b].map(|bytes| batches(bytes).skip_while(|batch| batch.base_offset < shared.start));
                    for (a, _) in a.zip(b).take_while(|(a, b)| a.bytes() == b.bytes()) {
                        (next, agreed_until) = (a.end_offset(), Some(a.end_offset()));
                    }
                }
                if next < shared.end {
                    return Ok(Overlap { agreed_until, differs_at: Some(next), is_fork: ours.epoch == theirs.epoch });
                }
            }
        }
        Ok(Overlap { agreed_until, ..Overlap::default() })
    }
}
