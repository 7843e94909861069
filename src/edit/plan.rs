//! What an edit would do, worked out without writing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::backup::Request;
use super::create::NewNode;
use super::error::{Result, refuse};
use super::survey::Strictness;
use super::undo::Reversal;
use super::{Target, swap};
use crate::files::{Folder, SourceFile};
use crate::log::Log;
use crate::log::names::{self, LogFile};
use crate::wire::{Epoch, NodeId, Offset, Uuid};
use crate::words;

/// A plan in words. Each entry is one sentence.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub actions: Vec<String>,
    /// What the new records do to the state.
    pub changes: Vec<String>,
    pub losses: Vec<String>,
    /// Whether records that may have been committed are among the losses.
    pub loses_committed: bool,
    pub warnings: Vec<String>,
    /// What the operator does afterwards, in order.
    pub next_steps: Vec<String>,
    /// The offsets of the first and last record appended.
    pub appended: Option<(Offset, Offset)>,
    /// The epoch that the edit takes the quorum to.
    pub epoch: Option<Epoch>,
}

impl Report {
    pub(super) fn lose_committed(&mut self, what: String) {
        self.losses.push(what);
        self.loses_committed = true;
    }

    /// Takes in the report of one node. Among several, `label` says which.
    pub(super) fn absorb(&mut self, other: Self, label: Option<String>) {
        let labelled = |line: String| label.as_ref().map_or(line.clone(), |label| format!("{label}: {line}"));
        self.actions.extend(other.actions.into_iter().map(labelled));
        self.losses.extend(other.losses.into_iter().map(labelled));
        self.loses_committed |= other.loses_committed;
        for (known, new) in [(&mut self.warnings, other.warnings), (&mut self.next_steps, other.next_steps)] {
            known.extend(new.into_iter().filter(|line| !known.contains(line)).collect::<Vec<_>>());
        }
    }
}

/// The files that an edit touches in one node's `__cluster_metadata-0`.
#[derive(Debug, Clone, Default)]
pub struct FileChanges {
    pub node_id: Option<NodeId>,
    pub directory: PathBuf,
    pub added: Vec<String>,
    pub replaced: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Debug)]
pub struct Plan {
    /// Such as `recover log`.
    pub command: &'static str,
    /// Kept in the backup, so that a repeat means the same.
    pub(super) request: Option<Request>,
    pub report: Report,
    pub(super) work: Work,
}

#[derive(Debug)]
pub(super) enum Work {
    Patch(Vec<(Target, Patch)>, Strictness),
    Create(Box<NewNode>),
    Resume(Box<Reversal>),
}

impl Plan {
    pub(super) fn patching(
        command: &'static str,
        report: Report,
        mut patches: Vec<(Target, Patch)>,
        strictness: Strictness,
    ) -> Self {
        patches.retain(|(_, patch)| !patch.is_empty());
        Self { command, request: None, report, work: Work::Patch(patches, strictness) }
    }

    /// Empty if there is nothing to do.
    pub fn files(&self) -> Vec<FileChanges> {
        match &self.work {
            Work::Patch(patches, _) => patches.iter().map(|(target, patch)| patch.files(target)).collect(),
            Work::Create(node) => vec![node.files()],
            Work::Resume(reversal) => reversal.files(),
        }
    }

    /// Carries it out, and returns the backup's folder if it made one.
    pub fn apply(&self, accepts_loss: bool, backup_dir: Option<&Path>) -> Result<Option<PathBuf>> {
        if self.report.loses_committed && !accepts_loss {
            return refuse(
                "this loses records that may have been committed, so nothing was written",
                "look for another copy that has them; or else read the losses in the plan and add --accept-loss",
            );
        }
        match &self.work {
            Work::Patch(patches, _) if patches.is_empty() => Ok(None),
            Work::Patch(patches, strictness) => swap::apply(self, patches, *strictness, backup_dir).map(Some),
            Work::Create(node) => node.create().map(|()| None),
            Work::Resume(reversal) => reversal.apply().map(|()| None),
        }
    }
}

/// The difference between a `__cluster_metadata-0` and what it is to become.
#[derive(Debug, Clone, Default)]
pub(super) struct Patch {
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
        let lines = words::join(starts.iter().map(|(epoch, offset)| format!("{epoch} {offset}\n")), "");
        self.write(names::LEADER_EPOCH_CHECKPOINT, format!("0\n{}\n{lines}", starts.len()).into_bytes());
    }

    pub fn write_partition_metadata(&mut self) {
        self.write(names::PARTITION_METADATA, format!("version: 0\ntopic_id: {}", Uuid::METADATA_TOPIC).into_bytes());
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
        Ok(Log::in_folder(&Folder { path: folder.path.clone(), files, ..Folder::default() }, false, false)?)
    }

    pub fn files(&self, target: &Target) -> FileChanges {
        let (replaced, added) = self.written.keys().cloned().partition(|name| target.folder.file(name).is_some());
        let removed = self.removed.iter().cloned().collect();
        FileChanges { node_id: target.node.id(), directory: target.node.path.clone(), added, replaced, removed }
    }
}
