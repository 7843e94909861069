//! Several nodes' copies of one log, side by side.

use std::path::PathBuf;

use super::majority::{self, Holder};
use super::{Pairs, Survey};
use crate::files::ReadError;
use crate::log::{QuorumState, SnapshotId};
use crate::source::Node;
use crate::wire::{Epoch, NodeId, Offset};

#[derive(Debug, Clone)]
pub struct LogCopy {
    /// Its index among the nodes that were given.
    pub node: usize,
    pub id: Option<NodeId>,
    pub path: PathBuf,
    pub is_voter: bool,
    /// The base offset of the first segment.
    pub start_offset: Option<Offset>,
    /// Exclusive, and counting sound snapshots.
    pub end_offset: Offset,
    /// As far as the witnesses of a batch's epoch bear it out.
    pub last_epoch: Epoch,
    /// In any batch, snapshot name or `quorum-state`, right or wrong.
    pub highest_epoch: Epoch,
    pub quorum_state: Option<QuorumState>,
    pub snapshots: Vec<SnapshotId>,
    pub is_damaged: bool,
    /// The first offset at which it differs from the best copy.
    pub parts_at: Option<Offset>,
}

#[derive(Debug, Clone)]
pub struct Comparison {
    /// Never empty.
    pub copies: Vec<LogCopy>,
    /// The index in `copies` of the one to recover from.
    pub best: usize,
    /// As the best copy has them. Empty if unknown.
    pub voters: Vec<NodeId>,
    /// The first offset that two copies both hold, and differ at.
    pub diverges_at: Option<Offset>,
    /// The last offset that a majority of voters holds alike. Voters whose copies are missing may hold more.
    pub majority_offset: Option<Offset>,
    /// The last offset that is provably committed.
    pub committed_offset: Option<Offset>,
}

/// The last offset that the copies prove to be committed.
pub fn committed_offset(nodes: &[Node]) -> Result<Option<Offset>, ReadError> {
    let surveys = Survey::of_all(&nodes.iter().collect::<Vec<_>>())?;
    Ok(Pairs::of(&surveys)?.and_then(|pairs| Comparison::of(&pairs).committed_offset))
}

impl Comparison {
    pub fn best(&self) -> &LogCopy {
        &self.copies[self.best]
    }

    /// Whether all copies are sound, and end alike.
    pub fn is_identical(&self) -> bool {
        let end = |copy: &LogCopy| (copy.last_epoch, copy.end_offset);
        self.diverges_at.is_none() && self.copies.iter().all(|copy| !copy.is_damaged && end(copy) == end(self.best()))
    }

    /// The voters of which there is no copy.
    pub fn missing_voters(&self) -> Vec<NodeId> {
        let has_copy = |id: &NodeId| self.copies.iter().any(|copy| copy.is_voter && copy.id == Some(*id));
        self.voters.iter().copied().filter(|id| !has_copy(id)).collect()
    }

    pub fn of(pairs: &Pairs<'_>) -> Self {
        let mut comparison = Self {
            copies: (0..pairs.surveys.len()).map(|index| log_copy(pairs, index)).collect(),
            best: pairs.best,
            voters: pairs.surveys[pairs.best].voters(),
            diverges_at: pairs.first_parting(),
            majority_offset: None,
            committed_offset: None,
        };
        comparison.count_voters(pairs);
        comparison
    }

    fn count_voters(&mut self, pairs: &Pairs<'_>) {
        let most_advanced = |id: &NodeId| {
            let is_its = |index: &usize| self.copies[*index].is_voter && self.copies[*index].id == Some(*id);
            (0..self.copies.len()).filter(is_its).max_by_key(|index| pairs.surveys[*index].reach())
        };
        let present: Vec<usize> = self.voters.iter().filter_map(most_advanced).collect();
        let majorities = present.iter().filter_map(|&history| {
            let holders: Vec<Holder> = present.iter().map(|voter| holder(pairs, *voter, history)).collect();
            Some((majority::held_end(&holders, self.voters.len())?, history, holders))
        });
        let majority = majorities.max_by_key(|(end, ..)| *end);
        let by_majority = majority.as_ref().filter(|(end, history, holders)| {
            let epoch = pairs.surveys[*history].epoch_at(*end - 1);
            epoch.is_some_and(|epoch| majority::is_committed(holders, self.voters.len(), *end, epoch))
        });
        let proven = (0..self.copies.len())
            .map(|index| pairs.surveys[index].proven_end().min(pairs.agreed_end(index, self.best)));
        let last = |end: Offset| (end > Offset::ZERO).then_some(end - 1);
        self.committed_offset = proven.chain(by_majority.map(|(end, ..)| *end)).max().and_then(last);
        self.majority_offset = majority.and_then(|(end, ..)| last(end));
    }
}

fn holder(pairs: &Pairs<'_>, voter: usize, history: usize) -> Holder {
    let survey = pairs.surveys[voter];
    Holder {
        agreed_end: pairs.agreed_end(voter, history).min(survey.first_hole.unwrap_or(Offset::MAX)),
        reach: survey.reach(),
        quorum_epoch: survey.quorum_state.as_ref().map(|state| state.epoch),
    }
}

fn log_copy(pairs: &Pairs<'_>, index: usize) -> LogCopy {
    let survey = pairs.surveys[index];
    let (log, (last_epoch, end_offset)) = (&survey.node.log, survey.reach());
    let snapshots: Vec<SnapshotId> = log.snapshots.iter().map(|snapshot| snapshot.id).collect();
    let epochs = survey.epochs.stretches.iter().map(|stretch| stretch.stored_epoch);
    let epochs =
        epochs.chain(snapshots.iter().map(|id| id.epoch)).chain(survey.quorum_state.as_ref().map(|it| it.epoch));
    LogCopy {
        node: pairs.nodes[index],
        id: survey.node.id(),
        path: survey.node.path.clone(),
        is_voter: pairs.surveys[pairs.best].has_voter(survey.node),
        start_offset: log.start_offset(),
        end_offset,
        last_epoch,
        highest_epoch: epochs.fold(last_epoch, Epoch::max),
        quorum_state: survey.quorum_state.clone(),
        snapshots,
        is_damaged: survey.is_damaged(),
        parts_at: pairs.overlap(index, pairs.best).parts_at,
    }
}
