//! The files that kraftlog itself writes into a bundle: a manifest for each node, and an inventory for each disk.
//!
//! An inventory has one JSON object a line: a header, and then one for each folder. Readers ignore keys that they do not know,
//! so only a change of meaning needs a new version.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::Messages;
use super::{FolderProblem, GroupOffset, LogDirectory, Origin, PartitionLog};
use crate::files::{ReadError, SourceFile};
use crate::wire::{NodeId, Uuid};

pub const INVENTORY: &str = "kraftlog-inventory.jsonl";
/// In the folder of each node in a bundle.
pub const MANIFEST: &str = "kraftlog-bundle.json";
/// Of the whole bundle format.
pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub version: u32,
    pub made_by: String,
    /// In RFC 3339.
    pub made_at: String,
    pub node_id: Option<NodeId>,
    pub directories: Vec<BundledDirectory>,
    /// The metadata files that could not be read.
    pub omissions: Vec<Omission>,
    /// Only in an anonymized bundle: what could not be decoded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<Omission>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct BundledDirectory {
    /// On the node.
    pub path: String,
    /// In the bundle, from the manifest's folder.
    pub place: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Omission {
    pub path: String,
    pub reason: String,
}

impl Manifest {
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        let bytes = file.read_small()?;
        check_version(&file.path, &bytes)?;
        serde_json::from_slice(&bytes).map_err(|error| damaged(&file.path, error))
    }
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    version: u32,
    is_running: bool,
    /// How many lines follow, so that a file that was cut between two is noticed.
    folders: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    name: Cow<'a, str>,
    topic_id: Option<Uuid>,
    bytes: u64,
    log: Option<Cow<'a, PartitionLog>>,
    problems: Cow<'a, [FolderProblem]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group_offsets: Option<Cow<'a, [GroupOffset]>>,
}

/// Refuses a manifest or an inventory that a newer kraftlog wrote.
fn check_version(path: &Path, bytes: &[u8]) -> Result<(), ReadError> {
    match serde_json::Deserializer::from_slice(bytes).into_iter::<Versioned>().next() {
        Some(Ok(Versioned { version: ..=VERSION })) => Ok(()),
        Some(Ok(Versioned { version })) => Err(ReadError::NewerBundle { path: path.to_owned(), version }),
        Some(Err(error)) => Err(damaged(path, error)),
        None => Err(damaged(path, "it is empty")),
    }
}

fn damaged(path: &Path, reason: impl ToString) -> ReadError {
    ReadError::DamagedBundle { path: path.to_owned(), reason: reason.to_string() }
}

impl LogDirectory {
    /// The groups' offsets are stored for each folder whose messages have been replaced by them.
    pub fn to_stored(&self) -> serde_json::Result<Vec<u8>> {
        let header = Header { version: VERSION, is_running: self.is_running, folders: self.folders.len() };
        let mut bytes = serde_json::to_vec(&header)?;
        for folder in &self.folders {
            let group_offsets = match &folder.messages {
                Messages::NotBundled { group_offsets } => group_offsets.as_deref().map(Cow::Borrowed),
                _ => None,
            };
            let line = Line {
                name: folder.name().into(),
                topic_id: folder.topic_id,
                bytes: folder.bytes,
                log: folder.log.as_ref().map(Cow::Borrowed),
                problems: Cow::Borrowed(&folder.problems),
                group_offsets,
            };
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, &line)?;
        }
        bytes.push(b'\n');
        Ok(bytes)
    }

    /// Takes the folders from a bundle's inventory.
    pub fn read_stored(&mut self, file: &SourceFile) -> Result<(), ReadError> {
        let bytes = file.contents()?;
        check_version(&file.path, &bytes)?;
        let mut headers = serde_json::Deserializer::from_slice(&bytes).into_iter::<Header>();
        let header = headers.next().transpose().map_err(|error| damaged(&file.path, error))?;
        let header = header.ok_or_else(|| damaged(&file.path, "it is empty"))?;
        self.origin = Origin::Bundle;
        self.is_running = header.is_running;
        for line in serde_json::Deserializer::from_slice(&bytes[headers.byte_offset()..]).into_iter::<Line<'_>>() {
            let line = line.map_err(|error| damaged(&file.path, error))?;
            let folder = self.unread_folder(&line.name).filter(|_| !line.name.contains('/'));
            let mut folder = folder.ok_or_else(|| damaged(&file.path, format!("{} is no partition", line.name)))?;
            folder.topic_id = line.topic_id;
            folder.bytes = line.bytes;
            folder.log = line.log.map(Cow::into_owned);
            folder.problems = line.problems.into_owned();
            folder.messages = Messages::NotBundled { group_offsets: line.group_offsets.map(Cow::into_owned) };
            self.folders.push(folder);
        }
        if self.folders.len() != header.folders {
            let reason = format!("it announces {} folders and has {}", header.folders, self.folders.len());
            return Err(damaged(&file.path, reason));
        }
        Ok(())
    }
}
