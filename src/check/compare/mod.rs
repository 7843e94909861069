//! Several nodes' copies of one log, side by side.

mod findings;
mod majority;

use std::cmp::Reverse;
use std::path::PathBuf;

use self::majority::Holder;
use super::difference::Difference;
use super::runs::{self, Overlap};
use super::survey::Survey;
use super::{Finding, Severity, by_cluster, segments};
use crate::files::ReadError;
use crate::log::{QuorumState, Snapshot, SnapshotId};
use crate::source::Node;
use crate::state::{Focus, Replay, restore};
use crate::wire::{Epoch, NodeId, Offset};
use crate::words;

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
    pub findings: Vec<Finding>,
}

/// False for a renamed snapshot, which cannot be placed in the log and so is never compared.
pub fn has_offsets(node: &Node) -> bool {
    node.log.snapshots.iter().all(|snapshot| snapshot.is_named)
}

/// Compares the nodes that have a log. The findings include damage, but only the best copy's tail is replayed.
pub fn compare_copies(nodes: &[Node]) -> Result<Comparison, ReadError> {
    if let clusters @ [_, _, ..] = &*by_cluster(nodes) {
        let named = clusters
            .iter()
            .filter_map(|nodes| Some(format!("{} ({})", nodes[0].cluster_id()?, nodes[0].path.display())));
        return Err(ReadError::MixedClusters { clusters: words::some_of(named, 6) });
    }
    let surveys = Survey::of_all(&nodes.iter().collect::<Vec<_>>())?;
    let mut comparison = compare_surveys(&surveys)?;
    for survey in &surveys {
        let mut found = Vec::new();
        segments::check(survey, &mut found)?;
        found.extend(
            survey
                .snapshots
                .iter()
                .filter_map(|(snapshot, damage)| Some(super::snapshots::of_damage(snapshot, damage.as_ref()?))),
        );
        // What Kafka does at start can depend on a replay, so that is left to `check`.
        comparison
            .findings
            .extend(found.into_iter().map(|finding| Finding { at_start: None, ..finding.on(survey.node) }));
    }
    comparison.findings.sort_by_key(|finding| finding.severity);
    Ok(comparison)
}

/// Compares nodes of one cluster that were surveyed already. The findings leave out damage.
pub fn compare_surveys(surveys: &[Survey<'_>]) -> Result<Comparison, ReadError> {
    if let Some(comparison) = Comparison::of(surveys)? {
        return Ok(comparison);
    }
    surveys.iter().try_for_each(|survey| survey.node.require_log())?;
    Err(ReadError::NothingFound { path: surveys.first().map(|it| it.node.path.clone()).unwrap_or_default() })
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

    /// `None` if no node has a log.
    pub(super) fn of(all: &[Survey<'_>]) -> Result<Option<Self>, ReadError> {
        let (nodes, surveys): (Vec<usize>, Vec<&Survey<'_>>) = all
            .iter()
            .enumerate()
            .filter(|(_, survey)| survey.node.require_log().is_ok() && has_offsets(survey.node))
            .unzip();
        let rank = |index: &usize| {
            let survey = surveys[*index];
            let history = Reverse(survey.node.log.start_offset().unwrap_or(Offset::MAX));
            (survey.reach(), !survey.is_damaged(), is_voter(survey, survey), history, Reverse(*index))
        };
        let Some(best) = (0..surveys.len()).max_by_key(rank) else { return Ok(None) };
        let pairs = Pairs::of(surveys)?;
        let copies = nodes.into_iter().enumerate().map(|(index, node)| pairs.copy(index, node, best)).collect();
        let mut comparison = Self {
            copies,
            best,
            voters: pairs.surveys[best].voters(),
            diverges_at: pairs.overlaps.iter().flatten().filter_map(|overlap| overlap.parts_at).min(),
            majority_offset: None,
            committed_offset: None,
            findings: Vec::new(),
        };
        comparison.count_voters(&pairs);
        comparison.findings = findings::of(&comparison, &pairs)?;
        Ok(Some(comparison))
    }

    fn count_voters(&mut self, pairs: &Pairs<'_>) {
        let most_advanced = |id: &NodeId| {
            let is_its = |index: &usize| self.copies[*index].is_voter && self.copies[*index].id == Some(*id);
            (0..self.copies.len()).filter(is_its).max_by_key(|index| pairs.surveys[*index].reach())
        };
        let present: Vec<usize> = self.voters.iter().filter_map(most_advanced).collect();
        let majorities = present.iter().filter_map(|&history| {
            let holders: Vec<Holder> = present.iter().map(|voter| pairs.holder(*voter, history)).collect();
            Some((majority::held_end(&holders, self.voters.len())?, history, holders))
        });
        let majority = majorities.max_by_key(|(end, ..)| *end);
        let by_majority = majority.as_ref().filter(|(end, history, holders)| {
            let epoch = epoch_at(pairs.surveys[*history], *end - 1);
            epoch.is_some_and(|epoch| majority::is_committed(holders, self.voters.len(), *end, epoch))
        });
        let proven = (0..self.copies.len())
            .map(|index| proven_end(pairs.surveys[index]).min(pairs.agreed_end(index, self.best)));
        let last = |end: Offset| (end > Offset::ZERO).then_some(end - 1);
        self.committed_offset = proven.chain(by_majority.map(|(end, ..)| *end)).max().and_then(last);
        self.majority_offset = majority.and_then(|(end, ..)| last(end));
    }
}

/// Every two copies, held against each other.
struct Pairs<'a> {
    surveys: Vec<&'a Survey<'a>>,
    /// Row `a` has the columns below `a`.
    overlaps: Vec<Vec<Overlap>>,
}

impl<'a> Pairs<'a> {
    fn of(surveys: Vec<&'a Survey<'a>>) -> Result<Self, ReadError> {
        let runs: Vec<_> = surveys.iter().map(|it| runs::corrected(it.runs.all(), &it.epochs.stretches)).collect();
        let relate = |a: usize, b: usize| {
            let mut found = runs::overlap(&runs[a], &runs[b])?;
            if found.parts_at.is_none() && found.agreed_until.is_none() {
                let (a, b) = (surveys[a], surveys[b]);
                found.parts_at = [parting_by_snapshot(a, b)?, parting_by_snapshot(b, a)?].into_iter().flatten().min();
            }
            Ok(found)
        };
        let rows = (0..surveys.len()).map(|a| (0..a).map(|b| relate(a, b)).collect());
        Ok(Self { overlaps: rows.collect::<Result<_, ReadError>>()?, surveys })
    }

    fn overlap(&self, a: usize, b: usize) -> Overlap {
        self.overlaps[a.max(b)].get(a.min(b)).copied().unwrap_or_default()
    }

    /// The offset before which both hold the same.
    fn agreed_end(&self, a: usize, b: usize) -> Offset {
        let ends = [self.surveys[a].reach().1, self.surveys[b].reach().1];
        ends.into_iter().chain(self.overlap(a, b).parts_at).min().unwrap_or_default()
    }

    fn holder(&self, voter: usize, history: usize) -> Holder {
        let survey = self.surveys[voter];
        Holder {
            agreed_end: self.agreed_end(voter, history).min(survey.first_hole.unwrap_or(Offset::MAX)),
            reach: survey.reach(),
            quorum_epoch: survey.quorum_state.as_ref().map(|state| state.epoch),
        }
    }

    fn copy(&self, index: usize, node: usize, best: usize) -> LogCopy {
        let survey = self.surveys[index];
        let (log, (last_epoch, end_offset)) = (&survey.node.log, survey.reach());
        let snapshots: Vec<SnapshotId> = log.snapshots.iter().map(|snapshot| snapshot.id).collect();
        let epochs = survey.epochs.stretches.iter().map(|stretch| stretch.stored_epoch);
        let epochs =
            epochs.chain(snapshots.iter().map(|id| id.epoch)).chain(survey.quorum_state.as_ref().map(|it| it.epoch));
        LogCopy {
            node,
            id: survey.node.id(),
            path: survey.node.path.clone(),
            is_voter: is_voter(survey, self.surveys[best]),
            start_offset: log.start_offset(),
            end_offset,
            last_epoch,
            highest_epoch: epochs.fold(last_epoch, Epoch::max),
            quorum_state: survey.quorum_state.clone(),
            snapshots,
            is_damaged: survey.is_damaged(),
            parts_at: self.overlap(index, best).parts_at,
        }
    }
}

/// Whether the voter set of `history` has the node. A dynamic one also goes by the directory id.
fn is_voter(survey: &Survey<'_>, history: &Survey<'_>) -> bool {
    let Some(id) = survey.node.id() else { return false };
    let stored = history.stored_voters.iter().flatten().find(|voter| voter.voter_id == id);
    let directories = stored.map(|voter| voter.voter_directory_id).zip(survey.node.directory_id());
    history.voters().contains(&id)
        && directories.is_none_or(|(stored, own)| stored == own || stored.is_reserved_directory())
}

fn epoch_at(survey: &Survey<'_>, offset: Offset) -> Option<Epoch> {
    let snapshot = || survey.sound_snapshots().find(|snapshot| snapshot.last_offset() == offset);
    survey.epochs.at(offset).or_else(|| Some(snapshot()?.id.epoch))
}

/// The offset before which a copy shows by itself that all is committed. Only committed state is put in a snapshot.
fn proven_end(survey: &Survey<'_>) -> Offset {
    survey.sound_snapshot_end().max(survey.epochs.committed_end())
}

/// For logs that share no batch: the end of a snapshot of `a` at which `b` has another epoch or state.
fn parting_by_snapshot(a: &Survey<'_>, b: &Survey<'_>) -> Result<Option<Offset>, ReadError> {
    for snapshot in a.sound_snapshots() {
        let offset = snapshot.last_offset();
        let Some(epoch) = epoch_at(b, offset) else { continue };
        if epoch != snapshot.id.epoch {
            return Ok(Some(offset));
        }
        if let Some(difference) = against_replay(snapshot, b)? {
            return Ok(difference.filter(|difference| difference.severity() == Severity::Error).map(|_| offset));
        }
    }
    Ok(None)
}

/// How a snapshot differs from another copy's state at its offset. `None` if that copy cannot give the state.
fn against_replay(snapshot: &Snapshot, other: &Survey<'_>) -> Result<Option<Option<Difference>>, ReadError> {
    let offset = snapshot.last_offset();
    let replay = (other.further_damage == 0).then(|| Replay::at(&other.node.log, offset, Focus::default()).ok());
    let Some(replay) = replay.flatten().filter(|replay| replay.offset() == offset && replay.problems.is_empty()) else {
        return Ok(None);
    };
    Ok(Some(Difference::between(replay.image(), &restore(snapshot, &Focus::default())?.0)))
}
