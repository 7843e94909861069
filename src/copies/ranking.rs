//! Which copy is the best.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use super::Survey;
use crate::files::ReadError;
use crate::files::folder::Store;
use crate::source::Node;
use crate::wire::{Epoch, Offset, Timestamp};
use crate::words;

/// The better copy is the greater. Each field counts only where those before it are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// The verified last epoch and the end offset, by which Raft elects.
    pub reach: (Epoch, Offset),
    /// A renamed snapshot has no offset, so only its epoch and its time tell it from another.
    renamed: Option<(Epoch, Option<Timestamp>)>,
    is_sound: bool,
    is_voter: bool,
    /// The longest history is the most use.
    start: Reverse<Offset>,
}

impl Rank {
    pub fn of(survey: &Survey<'_>) -> Result<Self, ReadError> {
        let log = &survey.node.log;
        let renamed = match log.unplaced_snapshot() {
            Some(snapshot) => Some((snapshot.id.epoch, snapshot.timestamp()?)),
            None => None,
        };
        Ok(Self {
            reach: survey.reach(),
            renamed,
            is_sound: !survey.is_damaged(),
            is_voter: survey.has_voter(survey.node),
            start: Reverse(log.start_offset().unwrap_or(Offset::MAX)),
        })
    }
}

/// The index of the best. Among equals it is the first.
pub fn best_of(ranks: impl IntoIterator<Item = Rank>) -> Option<usize> {
    ranks.into_iter().enumerate().min_by_key(|(_, rank)| Reverse(*rank)).map(|(index, _)| index)
}

/// The index of the best. A lone node is not read at all.
pub fn best_node<'a>(nodes: impl ExactSizeIterator<Item = &'a Node>) -> Result<Option<usize>, ReadError> {
    if nodes.len() == 1 {
        return Ok(Some(0));
    }
    let ranks = nodes.map(|node| Rank::of(&Survey::for_ranking(node)?));
    Ok(best_of(ranks.collect::<Result<Vec<_>, _>>()?))
}

/// The node that `wanted` names by id or path, or else the most advanced. The count is of those it was chosen from.
pub fn choose_node(mut nodes: Vec<Node>, wanted: Option<&str>) -> Result<(Node, usize), ReadError> {
    let known = words::some_of(nodes.iter().map(Node::label), 12);
    if let Some(wanted) = wanted {
        let identity = Store::Disk.identity(Path::new(wanted));
        let has_id = |node: &Node| node.id().is_some() && node.id() == wanted.parse().ok();
        let has_path = |node: &Node| node.path.ends_with(wanted) || Store::Disk.identity(&node.path) == identity;
        let by_id = nodes.iter().any(has_id);
        nodes.retain(|node| if by_id { has_id(node) } else { has_path(node) });
    }
    if nodes.iter().any(|node| node.require_log().is_ok()) {
        nodes.retain(|node| node.require_log().is_ok());
    }
    let clusters: BTreeSet<&str> = nodes.iter().filter_map(Node::cluster_id).collect();
    if clusters.len() > 1 {
        let first_of = |id| nodes.iter().find(|node| node.cluster_id() == Some(id)).map(|node| node.path.display());
        let examples = clusters.iter().filter_map(|id| Some(format!("{id} ({})", first_of(id)?)));
        return Err(ReadError::MixedClusters { clusters: words::some_of(examples, 6) });
    }
    let Some(best) = best_node(nodes.iter())? else {
        return Err(ReadError::NoSuchNode { wanted: wanted.unwrap_or_default().to_owned(), known });
    };
    let count = nodes.len();
    let node = nodes.swap_remove(best);
    node.require_log().map(|()| (node, count))
}
