//! A node that may be edited: a whole directory, on disk, and stopped.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::error::{EditError, Result, refuse};
use super::files;
use crate::disk::Inventory;
use crate::files::compression::plain_name;
use crate::files::{Folder, ReadError};
use crate::log::names::{self, LogFile};
use crate::source::{Form, Node, OpenOptions, find_directories, find_nodes};
use crate::sys::Ownership;
use crate::sys::durable::UNFINISHED_SUFFIX;
use crate::sys::file::Identity;
use crate::sys::lock::{self, Lock};

/// Name, identity, size and time of writing: enough to see that someone else has been at a file.
type Stamp = (String, Identity, u64, Option<SystemTime>);

#[derive(Debug, Clone)]
pub struct Target {
    pub node: Node,
    /// The log directory, resolved.
    pub(super) directory: PathBuf,
    /// Its `__cluster_metadata-0`, resolved. It is empty if it does not exist yet.
    pub(super) folder: Folder,
    stamps: Vec<Stamp>,
}

impl Target {
    pub(super) fn found_in(sources: &[PathBuf]) -> Result<Vec<Self>> {
        let mut nodes = finished(find_directories(sources)?, sources)?;
        if nodes.iter().all(is_awaiting_log) {
            require_one_cluster(&nodes)?;
        } else {
            nodes = copies_among(nodes)?;
        }
        nodes.into_iter().map(Self::new).collect()
    }

    pub(super) fn new(node: Node) -> Result<Self> {
        let path = node.path.display();
        require_stopped_directory(&node)?;
        if node.disks.first().map(|disk| disk.read_meta()).transpose()?.flatten().is_none() {
            return refuse(
                format!("{path} has no meta.properties, so it is unknown whose log this is"),
                "restore that file, or let `kraftlog recover quorum` build a new directory from all the copies",
            );
        }
        let folder = files::listing(&files::resolved(&node.path.join(names::METADATA_PARTITION)))?;
        if folder.path.to_str().is_none() || files::resolved(&node.path).to_str().is_none() {
            return refuse(
                format!("the path of {path} is not UTF-8, so a backup cannot name it"),
                "rename that folder",
            );
        }
        let is_packed = |name: &&str| plain_name(name) != *name && LogFile::parse_loosely(name).is_some();
        let packed = folder.files.iter().map(|file| file.name()).find(is_packed);
        if let Some(name) = packed.or(folder.folders.first().map(String::as_str)) {
            return refuse(
                format!("{} is not something that Kafka writes or reads", folder.path.join(name).display()),
                "unpack it, or move it out of the log directory",
            );
        }
        let stamps = node.partition.as_ref().map(stamps).unwrap_or_default();
        Ok(Self { directory: files::resolved(&node.path), stamps, folder, node })
    }

    pub(super) fn ownership(&self) -> Ownership {
        files::ownership_of(&self.node)
    }

    /// Takes Kafka's lock, and makes sure that the files are still those that were read.
    pub(super) fn lock(&self) -> Result<Lock> {
        let lock = lock_directory(&self.directory, self.ownership())?;
        if stamps(&files::listing(&self.folder.path)?) != self.stamps {
            return refuse(
                format!("the files of {} changed while the plan was being made", self.node.label()),
                "make sure that Kafka is stopped and stays so, and run the command again",
            );
        }
        Ok(lock)
    }
}

pub(super) fn require_stopped_directory(node: &Node) -> Result {
    if is_in_use(node) {
        return Err(running(&node.path));
    }
    if node.form != Form::Directory || !node.path.is_dir() {
        return refuse(
            format!("{} is not a node's directory on disk, so it cannot be edited", node.path.display()),
            "give the directory that holds meta.properties and __cluster_metadata-0; unpack an archive first",
        );
    }
    Ok(())
}

/// Kafka's own lock, which keeps it from starting during an edit.
pub(super) fn lock_directory(directory: &Path, ownership: Ownership) -> Result<Lock> {
    Lock::take(&directory.join(names::LOCK), ownership)?.ok_or_else(|| running(directory))
}

pub(super) fn running(directory: &Path) -> EditError {
    EditError::refused(
        format!("{} is in use by a running process", directory.display()),
        "stop Kafka on that node first; while a quorum is alive, Kafka's admin tools are the safer way to change it",
    )
}

/// The lock alone does not tell: Kafka opens its metadata log before a broker takes it, and people delete `.lock`.
pub(super) fn is_in_use(node: &Node) -> bool {
    node.log.is_running || node.log.segments.last().is_some_and(|last| lock::is_open_for_writing(&last.file.path))
}

/// The nodes in the sources, but none that a recovery has left unfinished.
pub(super) fn nodes_in(sources: &[PathBuf]) -> Result<Vec<Node>> {
    finished(find_nodes(sources, OpenOptions::default())?, sources)
}

fn finished(mut nodes: Vec<Node>, sources: &[PathBuf]) -> Result<Vec<Node>> {
    nodes.retain(|node| !node.path.to_string_lossy().ends_with(UNFINISHED_SUFFIX));
    if nodes.is_empty() {
        return Err(ReadError::NothingFound { path: sources.first().cloned().unwrap_or_default() }.into());
    }
    Ok(nodes)
}

/// The copies of one cluster's log that the sources hold.
pub(super) fn copies(sources: &[PathBuf]) -> Result<Vec<Node>> {
    copies_among(nodes_in(sources)?)
}

/// Whether its log was set aside. Without a configuration, it could as well be a data disk that never had one.
fn is_awaiting_log(node: &Node) -> bool {
    let has_no_log = !node.disks.iter().any(|disk| disk.has_log());
    has_no_log && node.config.is_some() && matches!(node.require_log(), Err(ReadError::DataDisk { .. }))
}

fn copies_among(mut nodes: Vec<Node>) -> Result<Vec<Node>> {
    if let Some(node) = nodes.iter().find(|node| node.require_log().is_ok()).or(nodes.first()) {
        node.require_log()?;
    }
    nodes.retain(|node| node.require_log().is_ok());
    require_one_cluster(&nodes)?;
    Ok(nodes)
}

/// The [`copies`] to recover from. One that would count for less than it holds is refused.
pub(super) fn usable_copies(sources: &[PathBuf]) -> Result<Vec<Node>> {
    require_placed(copies(sources)?)
}

/// Like [`usable_copies`], but brokers' disks will do in place of any copy.
pub(super) fn usable_among(nodes: &[Node], disks: &Inventory) -> Result<Vec<Node>> {
    require_one_cluster(nodes)?;
    match copies_among(nodes.to_vec()) {
        Err(EditError::Storage(ReadError::DataDisk { .. } | ReadError::MissingDirectory { .. }))
            if !disks.is_empty() =>
        {
            Ok(Vec::new())
        }
        copies => require_placed(copies?),
    }
}

fn require_placed(nodes: Vec<Node>) -> Result<Vec<Node>> {
    if let Some(snapshot) = nodes.iter().find_map(|node| node.log.unplaced_snapshot()) {
        return refuse(
            format!("the name of {} gives no log offset, so it cannot serve as a copy", snapshot.file.path.display()),
            "rename it to its original name, such as 00000000000000000301-0000000001.checkpoint, or leave it out",
        );
    }
    Ok(nodes)
}

pub(super) fn require_one_cluster<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Result {
    let mut named = nodes.into_iter().filter_map(|node| Some((node.cluster_id()?, node.label())));
    let Some((cluster, first)) = named.next() else { return Ok(()) };
    match named.find(|(other, _)| *other != cluster) {
        Some((other, second)) => refuse(
            format!("{first} belongs to cluster {cluster}, but {second} to cluster {other}"),
            "give the directories of one cluster only",
        ),
        None => Ok(()),
    }
}

/// The sizes are those of the listing, which is what the plan goes by.
fn stamps(folder: &Folder) -> Vec<Stamp> {
    let stamped = folder.files.iter().filter_map(|file| {
        let found = file.path.metadata().ok()?;
        Some((file.name().to_owned(), Identity::of(&found), file.size, found.modified().ok()))
    });
    stamped.collect()
}
