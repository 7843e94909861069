//! Which metadata the cluster will have after its next start. That is not always the best copy's.

use std::collections::{BTreeMap, BTreeSet};

use super::commands::Commands;
use super::contents::describe_records;
use super::{AtStart, Code, Finding};
use crate::copies::{Comparison, Pairs, Rank, Survey, best_of};
use crate::files::ReadError;
use crate::source::Form;
use crate::wire::{NodeId, Offset};
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metadata {
    /// That of the survey with this index.
    Of(usize),
    /// Voters that hold nothing will begin a new log.
    Empty,
    /// It is on nodes that were not given.
    Unknown,
}

pub struct Future {
    pub metadata: Metadata,
    /// The surveys of voters that lack committed records, and are enough to elect a leader among themselves.
    pub voters_behind: Vec<usize>,
    /// The offset before which they hold what the best copy does.
    held_end: Offset,
}

impl Future {
    pub fn of(surveys: &[Survey<'_>], compared: Option<(&Pairs<'_>, &Comparison)>) -> Result<Self, ReadError> {
        let Some((pairs, comparison)) = compared.filter(|(_, it)| it.best().end_offset > Offset::ZERO) else {
            let empty = (0..surveys.len()).filter(|index| is_known_empty(&surveys[*index]));
            let can_elect = !majority_among(surveys, empty, None).is_empty();
            let metadata = if can_elect { Metadata::Empty } else { Metadata::Unknown };
            return Ok(Self { metadata, voters_behind: Vec::new(), held_end: Offset::ZERO });
        };
        let best = pairs.surveys[pairs.best];
        let mut committed_end = comparison.committed_offset.map_or(Offset::ZERO, |last| last + 1);
        // The first leader writes nothing but its election until that is committed.
        if best.epochs.stretches.iter().any(|stretch| stretch.has_data) {
            committed_end = committed_end.max(Offset(1));
        }
        let held_end = |index: usize| match pairs.nodes.iter().position(|node| *node == index) {
            Some(copy) => Some(pairs.agreed_end(copy, pairs.best)),
            None => is_known_empty(&surveys[index]).then_some(Offset::ZERO),
        };
        // A copy whose own damage keeps it short has findings that say so.
        let is_behind =
            |index: &usize| held_end(*index).is_some_and(|end| end < committed_end) && !surveys[*index].is_damaged();
        let voters_behind = majority_among(surveys, (0..surveys.len()).filter(is_behind), Some(best));

        let given_voters: Vec<usize> =
            comparison.copies.iter().filter(|copy| copy.is_voter).map(|copy| copy.node).collect();
        let is_settled = !given_voters.is_empty()
            && comparison.missing_voters().is_empty()
            && given_voters.iter().all(|index| !surveys[*index].node.log.is_running);
        let electable = if !voters_behind.is_empty() {
            voters_behind.clone()
        } else if is_settled {
            given_voters
        } else {
            vec![comparison.best().node]
        };
        let ranks = electable.iter().map(|index| Rank::of(&surveys[*index])).collect::<Result<Vec<_>, _>>()?;
        let metadata = match best_of(ranks).map(|place| electable[place]) {
            Some(leader) if surveys[leader].reach().1 > Offset::ZERO => Metadata::Of(leader),
            _ => Metadata::Empty,
        };
        let held_end = voters_behind.iter().filter_map(|index| held_end(*index)).max().unwrap_or_default();
        Ok(Self { metadata, voters_behind, held_end })
    }

    /// The finding for each of [`Self::voters_behind`].
    pub fn finding(&self, best: &Survey<'_>, commands: &Commands<'_>) -> Result<Finding, ReadError> {
        let end = best.reach().1;
        let mut lost = words::offsets(self.held_end, end - 1);
        let records = describe_records(&best.node.log, self.held_end..end)?;
        if !records.is_empty() {
            lost += &format!(", among them {records}");
        }
        let who = match self.voters_behind.len() {
            1 => "it is the only voter".into(),
            count => format!("it is one of {count} voters that make a majority"),
        };
        let message = format!("{who}, and lacks committed records that {} holds", best.node.label());
        let hint = format!(
            "do not start it. `{}` builds a controller from the best copy and the brokers' disks",
            commands.recover_quorum()
        );
        let finding = Finding::new(Code::VotersBehind, message).offset(self.held_end).hint(hint);
        Ok(finding.predict(AtStart::Loses, format!("Kafka elects a leader that lacks {lost}")))
    }
}

/// A data disk by itself says nothing about the node's log.
fn is_known_empty(survey: &Survey<'_>) -> bool {
    let node = survey.node;
    let is_metadata_disk = node.disks.first().is_some_and(|disk| {
        disk.exists && (disk.has_log() || node.config.is_some() || disk.meta.is_some() && !disk.has_data())
    });
    node.form == Form::Directory && is_metadata_disk && survey.reach().1 == Offset::ZERO
}

/// Those of the stopped `candidates` that would elect a leader without any other node. Empty if none would.
fn majority_among(
    surveys: &[Survey<'_>],
    candidates: impl Iterator<Item = usize>,
    best: Option<&Survey<'_>>,
) -> Vec<usize> {
    let mut by_voters: BTreeMap<BTreeSet<NodeId>, Vec<usize>> = BTreeMap::new();
    for index in candidates.filter(|index| !surveys[*index].node.log.is_running) {
        if let Some(voters) = own_voters(&surveys[index], best) {
            by_voters.entry(voters).or_default().push(index);
        }
    }
    let is_majority = |(voters, members): &(BTreeSet<NodeId>, Vec<usize>)| {
        let ids: BTreeSet<_> = members.iter().map(|index| surveys[*index].node.id()).collect();
        ids.len() > voters.len() / 2
    };
    by_voters.into_iter().find(is_majority).map(|(_, members)| members).unwrap_or_default()
}

/// The voters as this node will see them at its start. `None` unless it is one of them.
fn own_voters(survey: &Survey<'_>, best: Option<&Survey<'_>>) -> Option<BTreeSet<NodeId>> {
    let node = survey.node;
    let voters = match (&survey.stored_voters, &node.config) {
        (Some(_), _) if !survey.has_voter(node) => return None,
        (None, Some(config)) => config.voter_ids(),
        // A static quorum has the same list on every node.
        (None, None) if survey.voters().is_empty() => best.filter(|best| best.stored_voters.is_none())?.voters(),
        _ => survey.voters(),
    };
    voters.contains(&node.id()?).then(|| voters.into_iter().collect())
}
