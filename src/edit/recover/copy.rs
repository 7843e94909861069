//! What can be believed of one node's copy: batches with their true headers, and snapshots that are right.

use super::layout::producer_snapshots;
use super::snapshots::{self, Flawed};
use crate::check::{EpochCheckpoint, Epochs};
use crate::edit::error::Result;
use crate::edit::run::Run;
use crate::edit::survey::Survey;
use crate::state::{Focus, Replay};
use crate::storage::{Log, Node, Snapshot, names};
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone)]
pub struct VettedCopy {
    pub node: Node,
    /// Its log has only the snapshots that are sound or were rebuilt. Its epochs never go back.
    pub survey: Survey,
    pub flawed: Vec<Flawed>,
    pub has_malformed_checkpoint: bool,
}

impl VettedCopy {
    pub fn of(node: &Node) -> Result<Self> {
        let mut survey = Survey::of(&node.log)?;
        let file = node.partition.as_ref().and_then(|folder| folder.file(names::LEADER_EPOCH_CHECKPOINT));
        let checkpoint = file.map(|file| file.read_small()).transpose()?.map(|bytes| EpochCheckpoint::parse(&bytes));
        let has_malformed_checkpoint = matches!(checkpoint, Some(Err(_)));
        let promised = node.quorum_state().ok().flatten().map(|state| state.epoch);
        survey.epochs.verify(&checkpoint.and_then(|parsed| parsed.ok()).unwrap_or_default(), promised);
        correct_epochs(&mut survey.runs, &survey.epochs);
        let (good, flawed) = snapshots::audit(&survey)?;
        // A node that crashed just after fetching a snapshot still has the log that this replaces.
        let is_stale = |(last, newest): (&Run, &Snapshot)| {
            last.epoch < newest.id.epoch && last.offsets.end >= newest.id.end_offset
        };
        if survey.runs.last().zip(good.last()).is_some_and(is_stale) {
            survey.runs.clear();
        }
        survey.log.snapshots = good.into();
        Ok(Self { node: node.clone(), survey, flawed, has_malformed_checkpoint })
    }

    pub fn all_of(nodes: &[Node]) -> Result<Vec<Self>> {
        nodes.iter().map(Self::of).collect()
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
        self.log().snapshots.last().map_or(0, |snapshot| snapshot.id.end_offset)
    }
}

/// A run whose epoch still goes back is left out, like any other damage.
fn correct_epochs(runs: &mut Vec<Run>, epochs: &Epochs) {
    for lone in epochs.stretches.iter().filter(|it| it.epoch != it.stored_epoch && !it.is_doubt) {
        if let Some(run) = runs.iter_mut().find(|run| run.offsets == (lone.start.offset..lone.end_offset)) {
            (run.epoch, run.has_wrong_header) = (lone.epoch, true);
        }
    }
    let mut reached: Epoch = 0;
    runs.retain(|run| {
        reached = reached.max(run.epoch);
        run.epoch == reached
    });
}
