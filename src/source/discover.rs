//! Turns SOURCEs into distinct nodes, and chooses one of them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::finder::nodes_in;
use super::{Form, Node};
use crate::files::ReadError;
use crate::files::folder::Store;
use crate::log::retry::retrying;
use crate::words;

#[derive(Debug, Clone, Copy, Default)]
pub struct OpenOptions {
    /// Also read the files named `*.deleted` and `*.part`.
    pub include_deleted: bool,
}

/// Every node in the sources, each once, with its disks and configuration where those are there too. Never empty.
pub fn find_nodes(sources: &[PathBuf], options: OpenOptions) -> Result<Vec<Node>, ReadError> {
    let mut nodes = Vec::new();
    for source in sources {
        nodes.extend(retrying(source, || nodes_in(source, options))?);
    }
    // A directory may be given both by itself and through its configuration.
    nodes.sort_by_key(|node| node.config.is_none());
    let mut seen = HashSet::new();
    nodes.retain(|node| {
        let is_new = seen.insert(Store::Disk.identity(&node.path));
        seen.extend(node.disks.iter().map(|disk| Store::Disk.identity(&disk.folder.path)));
        is_new
    });
    let mut nodes = join_disks(nodes);
    nodes.sort_by(|a, b| (a.id(), &a.path).cmp(&(b.id(), &b.path)));
    Ok(nodes)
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
    let (count, mut best) = (nodes.len(), None);
    for node in nodes {
        let reach = if count > 1 { node.log.reach()? } else { None };
        // Renamed snapshots have no offsets, so only their times tell them apart.
        let renamed = node.log.unplaced_snapshot().filter(|_| count > 1);
        let time = renamed.map(|snapshot| snapshot.timestamp()).transpose()?.flatten();
        // Among equals, the longest history is the most use.
        let history = node.log.start_offset().map(std::cmp::Reverse);
        let rank = (reach.map(|reach| (reach.epoch, reach.end_offset)), time, history);
        if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
            best = Some((rank, node));
        }
    }
    let (_, node) =
        best.ok_or_else(|| ReadError::NoSuchNode { wanted: wanted.unwrap_or_default().to_owned(), known })?;
    node.require_log().map(|()| (node, count))
}

/// Hands each directory without a log to the node with the same ids, since a node's other disks are not copies.
fn join_disks(found: Vec<Node>) -> Vec<Node> {
    let (spare, mut nodes): (Vec<_>, Vec<_>) = found
        .into_iter()
        .partition(|node| node.partition.is_none() && node.form == Form::Directory && node.config.is_none());
    for other in spare {
        let shared_depth =
            |node: &Node| node.path.components().zip(other.path.components()).take_while(|(a, b)| a == b).count();
        let is_same = |node: &&mut Node| {
            other.id().is_some() && (node.id(), node.cluster_id()) == (other.id(), other.cluster_id())
        };
        match nodes.iter_mut().filter(is_same).max_by_key(|node| shared_depth(node)) {
            Some(owner) => owner.disks.extend(other.disks),
            None => nodes.push(other),
        }
    }
    nodes
}
