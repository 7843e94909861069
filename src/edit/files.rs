//! Where an edit may write, whom its files belong to, and how it knows them again.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{Result, refuse};
use crate::files::{Folder, ReadError, SourceFile};
use crate::log::names::{self, LogFile};
use crate::source::Node;
use crate::sys::Ownership;
use crate::sys::file::read_at;

/// That of the node's own files, which is what Kafka needs.
pub fn ownership_of(node: &Node) -> Ownership {
    let folder = if node.log.path.exists() { &node.log.path } else { &node.path };
    match node.log.segments.last() {
        Some(last) => Ownership::like(folder, &last.file.path),
        None => Ownership::like(folder, &node.path.join(names::META_PROPERTIES)),
    }
}

/// The nodes' log directories, resolved.
pub fn directories_of<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<PathBuf> {
    nodes.into_iter().flat_map(|node| &node.disks).map(|disk| resolved(&disk.folder.path)).collect()
}

/// The absolute path without links, though its end need not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            std::path::Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Refuses a place inside a log directory, where a stray folder stops Kafka and a stray snapshot replaces its state.
pub fn require_outside_log_directories<'a>(
    path: &Path,
    flag: &str,
    nodes: impl IntoIterator<Item = &'a Node>,
) -> Result {
    require_outside(path, flag, &directories_of(nodes))
}

/// The same, with the known log directories as resolved paths.
pub fn require_outside(path: &Path, flag: &str, known: &[PathBuf]) -> Result {
    let is_log_directory = |folder: &&Path| {
        known.iter().any(|disk| disk == folder)
            || folder.join(names::META_PROPERTIES).exists()
            || folder.ends_with(names::METADATA_PARTITION) && folder.exists()
    };
    match resolved(path).ancestors().find(is_log_directory) {
        Some(directory) => refuse(
            format!("{} is inside Kafka's log directory {}", path.display(), directory.display()),
            format!("give {flag} a place outside every log directory"),
        ),
        None => Ok(()),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub size: u64,
    pub crc32c: u32,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, crc32c: crc32c::crc32c(bytes) }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let read = || {
            let (file, mut window, mut digest) = (File::open(path)?, vec![0; 256 << 10], Self::of(&[]));
            loop {
                match read_at(&file, &mut window, digest.size)? {
                    0 => return Ok(digest),
                    count => {
                        digest.size += count as u64;
                        digest.crc32c = crc32c::crc32c_append(digest.crc32c, &window[..count]);
                    }
                }
            }
        };
        Ok(read().map_err(ReadError::reading(path))?)
    }
}

/// The files that say what a node holds and has promised, by name. Kafka rebuilds the others at each start.
pub type Fingerprint = BTreeMap<String, Digest>;

pub fn is_fingerprinted(name: &str) -> bool {
    name == names::QUORUM_STATE || LogFile::parse(name).is_some()
}

pub fn fingerprint(folder: &Path) -> Result<Fingerprint> {
    let digest = |file: &SourceFile| Ok((file.name().to_owned(), Digest::of_file(&file.path)?));
    listing(folder)?.files.iter().filter(|file| is_fingerprinted(file.name())).map(digest).collect()
}

/// A folder that does not exist lists as empty.
pub fn listing(path: &Path) -> Result<Folder> {
    Ok(if path.exists() { Folder::read(path)? } else { Folder { path: path.to_owned(), ..Folder::default() } })
}
