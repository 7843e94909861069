//! Changes to the files of one metadata log, held in memory.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::error::Result;
use super::target::Target;
use super::work::FileChanges;
use crate::files::{Folder, SourceFile};
use crate::log::Log;
use crate::log::names::{self, LogFile};
use crate::log::{Access, EpochCheckpoint};
use crate::wire::{Epoch, NodeId, Offset, Uuid};

/// The difference between a `__cluster_metadata-0` and what it is to become.
#[derive(Debug, Clone, Default)]
pub struct Patch {
    /// By name; new, or in place of a file of that name.
    pub written: BTreeMap<String, SourceFile>,
    pub removed: BTreeSet<String>,
}

impl Patch {
    const INDEXES: [&str; 2] = ["index", "timeindex"];

    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }

    pub fn write(&mut self, name: &str, bytes: Vec<u8>) {
        self.copy(name, SourceFile::in_memory(name.into(), bytes));
    }

    pub fn copy(&mut self, name: &str, file: SourceFile) {
        self.removed.remove(name);
        self.written.insert(name.to_owned(), file);
    }

    pub fn remove(&mut self, name: &str, folder: &Folder) {
        if folder.file(name).is_some() && !self.written.contains_key(name) {
            self.removed.insert(name.to_owned());
        }
    }

    /// With empty indexes, which Kafka fills at every start.
    pub fn write_segment(&mut self, base_offset: Offset, file: SourceFile) {
        self.copy(&LogFile::Segment(base_offset).name(), file);
        Self::INDEXES.iter().for_each(|kind| self.write(&format!("{base_offset:020}.{kind}"), Vec::new()));
    }

    pub fn remove_segment(&mut self, base_offset: Offset, folder: &Folder) {
        for kind in Self::INDEXES.iter().chain(&["log", "txnindex"]) {
            self.remove(&format!("{base_offset:020}.{kind}"), folder);
        }
    }

    /// Also takes back one that this patch writes.
    pub fn withdraw_segment(&mut self, base_offset: Offset, folder: &Folder) {
        let stem = format!("{base_offset:020}.");
        self.written.retain(|name, _| !name.starts_with(&stem));
        self.remove_segment(base_offset, folder);
    }

    /// Kafka only ever adds later epochs to this file, so it has to be right and complete.
    pub fn write_epochs(&mut self, starts: impl IntoIterator<Item = (Epoch, Offset)>) {
        let mut starts: Vec<_> = starts.into_iter().collect();
        starts.dedup_by_key(|(epoch, _)| *epoch);
        self.write(names::LEADER_EPOCH_CHECKPOINT, EpochCheckpoint(starts).to_text().into_bytes());
    }

    pub fn write_partition_metadata(&mut self) {
        self.write(names::PARTITION_METADATA, partition_metadata(Uuid::METADATA_TOPIC));
    }

    /// A `quorum-state` without leader or vote, in the version that every release reads.
    pub fn write_quorum_state(&mut self, epoch: Epoch, voters: &[NodeId]) {
        let voters: Vec<_> = voters.iter().map(|id| json!({ "voterId": id })).collect();
        let state = json!({
            "clusterId": "", "leaderId": -1, "leaderEpoch": epoch, "votedId": -1, "appliedOffset": 0,
            "currentVoters": voters, "data_version": 0,
        });
        self.write(names::QUORUM_STATE, state.to_string().into_bytes());
    }

    pub fn touches(&self, name: &str) -> bool {
        self.removed.contains(name) || self.written.contains_key(name)
    }

    /// The files of `folder` as they will be, by name.
    pub fn outcome<'a>(&'a self, folder: &'a Folder) -> impl Iterator<Item = (&'a str, &'a SourceFile)> {
        let kept = folder.files.iter().map(|file| (file.name(), file)).filter(|(name, _)| !self.touches(name));
        kept.chain(self.written.iter().map(|(name, file)| (name.as_str(), file)))
    }

    /// The log as it will be.
    pub fn preview(&self, folder: &Folder) -> Result<Log> {
        let files = self.outcome(folder).map(|(name, file)| match file.name() == name {
            true => Ok(file.clone()),
            false => Ok(SourceFile::in_memory(folder.path.join(name), file.contents()?.to_vec())),
        });
        let files = files.collect::<Result<_>>()?;
        Ok(Log::in_folder(&Folder { path: folder.path.clone(), files, ..Folder::default() }, Access::STOPPED)?)
    }

    pub fn files(&self, target: &Target) -> FileChanges {
        let (replaced, added) = self.written.keys().cloned().partition(|name| target.folder.file(name).is_some());
        let removed = self.removed.iter().cloned().collect();
        FileChanges {
            node_id: target.node.id(),
            directory: target.node.path.clone(),
            added,
            replaced,
            removed,
            ..FileChanges::default()
        }
    }
}

/// The contents of a `partition.metadata`.
pub fn partition_metadata(topic_id: Uuid) -> Vec<u8> {
    format!("version: 0\ntopic_id: {topic_id}").into_bytes()
}
