//! What can be believed of one node's copy: batches with their true headers, and snapshots that are right.

use super::flawed::{Flawed, sort_snapshots};
use super::layout::producer_snapshots;
use crate::copies::runs::{self, Run};
use crate::copies::{Rank, Survey, SurveyedLog};
use crate::edit::error::Result;
use crate::log::{EpochCheckpoint, Log, Snapshot, names};
use crate::source::Node;
use crate::state::{Focus, Replay};
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone)]
pub struct VettedCopy {
    pub node: Node,
    /// Its log has only the snapshots that are sound or were rebuilt. Its epochs never go back.
    pub survey: SurveyedLog,
    pub rank: Rank,
    pub flawed: Vec<Flawed>,
    pub has_malformed_checkpoint: bool,
}

impl VettedCopy {
    pub fn of(node: &Node) -> Result<Self> {
        Self::from_survey(&Survey::for_repair(node)?)
    }

    pub fn from_survey(found: &Survey<'_>) -> Result<Self> {
        let node = found.node;
        let (damage, epochs) = (found.damage.clone(), found.epochs.clone());
        let mut survey = SurveyedLog { log: node.log.clone(), runs: believable_runs(found), damage, epochs };
        let file = node.partition.as_ref().and_then(|folder| folder.file(names::LEADER_EPOCH_CHECKPOINT));
        let checkpoint = file.map(|file| file.read_small()).transpose()?;
        let has_malformed_checkpoint = checkpoint.is_some_and(|bytes| <EpochCheckpoint>::parse(&bytes).is_err());
        let (good, flawed) = sort_snapshots(found)?;
        // A node that crashed just after fetching a snapshot still has the log that this replaces.
        let is_stale = |(last, newest): (&Run, &Snapshot)| {
            last.epoch < newest.id.epoch && last.offsets.end >= newest.id.end_offset
        };
        if survey.runs.last().zip(good.last()).is_some_and(is_stale) {
            survey.runs.clear();
        }
        survey.log.snapshots = good.into();
        Ok(Self { node: node.clone(), survey, rank: Rank::of(found)?, flawed, has_malformed_checkpoint })
    }

    /// Its last epoch and end offset. An epoch that is in doubt stays in its batch, but does not put the copy ahead.
    pub fn reach(&self) -> (Epoch, Offset) {
        let is_in_doubt = self.survey.epochs.stretches.last().is_some_and(|last| last.is_doubt);
        if is_in_doubt { self.rank.reach } else { self.survey.reach() }
    }

    pub fn log(&self) -> &Log {
        &self.survey.log
    }

    /// Whether all from `offset` on is a transaction that never ended, and so never became state.
    pub fn is_open_transaction_from(&self, offset: Offset) -> Result<bool> {
        let open = Replay::at(self.log(), Offset::MAX, Focus::NoPartitions)?.open_transaction();
        Ok(open.is_some_and(|began| began.offset <= offset))
    }

    /// How far the node is known to have come, counting each damage as at least one record.
    pub fn known_end(&self) -> Offset {
        let damaged = self.survey.damage.iter().filter(|damage| damage.loses_records()).map(|damage| damage.offset + 1);
        damaged.fold(self.shown_end(), Offset::max)
    }

    /// How far its sound batches and the names of its files show it to have come.
    pub fn shown_end(&self) -> Offset {
        let log = &self.node.log;
        let named = log.snapshots.iter().map(|it| it.id.end_offset).chain(log.segments.iter().map(|it| it.base_offset));
        let reached = self.node.partition.iter().flat_map(producer_snapshots).map(|(_, offset)| offset);
        let scanned = self.survey.epochs.stretches.iter().map(|stretch| stretch.end_offset);
        named.chain(reached).chain(scanned).fold(self.survey.end(), Offset::max)
    }

    /// The end of its newest snapshot. Only committed state is put in one.
    pub fn covered(&self) -> Offset {
        self.log().snapshots.last().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset)
    }
}

/// A mere doubt changes no epoch. A run whose epoch still goes back is left out, like any other damage.
fn believable_runs(found: &Survey<'_>) -> Vec<Run> {
    let mut runs = runs::corrected(found.runs.dependable(), found.epochs.stretches.iter().filter(|it| !it.is_doubt));
    let mut reached = Epoch(0);
    runs.retain(|run| {
        reached = reached.max(run.epoch);
        run.epoch == reached
    });
    runs
}
