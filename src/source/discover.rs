//! Turns SOURCEs into distinct nodes.

use std::collections::HashSet;
use std::path::PathBuf;

use super::address::refuse_address;
use super::finder::Finds;
use super::opener::{ArchivesInFolders, OpenOptions, Opener};
use super::{Form, Node};
use crate::files::ReadError;
use crate::files::folder::Store;
use crate::log::retry::retrying;

#[derive(Debug, Default)]
pub struct Found {
    pub nodes: Vec<Node>,
    /// What could not be read, and may be a node or part of one. While there is any, no copy is known to be the best.
    pub unread: Vec<ReadError>,
}

/// The nodes that an edit may draw on. It fails if anything is unread, since a copy that was left out could be the best.
pub fn find_nodes(sources: &[PathBuf], options: OpenOptions) -> Result<Vec<Node>, ReadError> {
    for_an_edit(search(sources, options)?)
}

/// The same for the nodes that are to be edited. An archive that merely lies beside them is not meant.
pub fn find_directories(sources: &[PathBuf]) -> Result<Vec<Node>, ReadError> {
    for_an_edit(search_with(sources, Opener::new(OpenOptions::default(), ArchivesInFolders::Ignore))?)
}

fn for_an_edit(Found { nodes, unread }: Found) -> Result<Vec<Node>, ReadError> {
    if let Some(node) = nodes.iter().find(|node| node.is_anonymized()) {
        return Err(ReadError::Anonymized { path: node.path.clone() });
    }
    if let Some(error) = unread.into_iter().next() {
        return Err(error);
    }
    nodes.iter().try_for_each(|node| node.log.require_own_bytes())?;
    Ok(nodes)
}

/// Every node in the sources, each once, with its disks and configuration where those are there too. Never empty.
pub fn search(sources: &[PathBuf], options: OpenOptions) -> Result<Found, ReadError> {
    search_with(sources, Opener::new(options, ArchivesInFolders::Open))
}

/// Takes the bytes as a pipe would bring them.
#[cfg(any(test, fuzzing))]
pub fn search_stream(mut bytes: &[u8]) -> Result<Found, ReadError> {
    distinct(Opener::new(OpenOptions::default(), ArchivesInFolders::Open).pipe("input".as_ref(), &mut bytes)?)
}

fn search_with(sources: &[PathBuf], mut opener: Opener) -> Result<Found, ReadError> {
    let (mut all, mut opened) = (Finds::default(), HashSet::new());
    for source in sources.iter().filter(|source| opened.insert(*source)) {
        refuse_address(source)?;
        all.append(retrying(source, || opener.source(source))?);
    }
    distinct(all)
}

fn distinct(Finds { mut nodes, mut unread, dumps, .. }: Finds) -> Result<Found, ReadError> {
    for dumped in dumps.into_nodes() {
        match dumped {
            Ok(node) => nodes.push(node),
            Err(error) => unread.push(error),
        }
    }
    if nodes.is_empty() && !unread.is_empty() {
        return Err(unread.remove(0));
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
