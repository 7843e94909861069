//! Turns SOURCEs into distinct nodes.

use std::collections::HashSet;
use std::path::PathBuf;

use super::address::refuse_address;
use super::finder::{Found, OpenOptions, nodes_in};
use super::{Form, Node};
use crate::files::folder::Store;
use crate::files::{Folder, ReadError};
use crate::log::retry::retrying;

/// The nodes of a [`search`] that could read everything. A copy that was left out could be the best, so edits use this.
pub fn find_nodes(sources: &[PathBuf], options: OpenOptions) -> Result<Vec<Node>, ReadError> {
    let Found { nodes, unread } = search(sources, options)?;
    if let Some(node) = nodes.iter().find(|node| node.is_anonymized()) {
        return Err(ReadError::Anonymized { path: node.path.clone() });
    }
    match unread.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(nodes),
    }
}

/// Every node in the sources, each once, with its disks and configuration where those are there too. Never empty.
pub fn search(sources: &[PathBuf], options: OpenOptions) -> Result<Found, ReadError> {
    let Found { mut nodes, mut unread } = Found::default();
    for source in sources {
        refuse_address(source)?;
        let found = retrying(source, || nodes_in(source, options))?;
        nodes.extend(found.nodes);
        unread.extend(found.unread);
    }
    let mut messages = HashSet::new();
    unread.retain(|error| messages.insert(error.to_string()));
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
    Ok(Found { nodes, unread })
}

/// The archives directly in a SOURCE folder, which a search does not open. One that is a SOURCE itself, or has been
/// unpacked beside itself, does not count.
pub fn unopened_archives(sources: &[PathBuf]) -> Vec<PathBuf> {
    let mut archives = Vec::new();
    // A search names the folders that cannot be listed.
    for folder in sources.iter().filter_map(|source| Folder::read(source).ok()) {
        for file in &folder.files {
            let stem = [".tar.gz", ".tgz", ".tar", ".zip"].iter().find_map(|ending| file.name().strip_suffix(ending));
            if stem.is_some_and(|stem| !folder.has_folder(stem)) && !sources.contains(&file.path) {
                archives.push(file.path.clone());
            }
        }
    }
    archives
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
