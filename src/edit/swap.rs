//! Applies patches so that a crash leaves each node old or new.
//!
//! All nodes are locked, staged, read back and backed up before the first one changes.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::backup::{Backup, Request, SavedNode};
use super::error::{EditError, Result, refuse};
use super::files::{self, Fingerprint};
use super::loading::Strictness;
use super::patch::Patch;
use super::renames::PlannedRenames;
use super::target::Target;
use super::work::{FileChanges, Work};
use crate::copies::SurveyedLog;
use crate::files::Folder;
use crate::log::{Access, Log};
use crate::sys::file::is_mount_point;
use crate::sys::lock::Lock;
use crate::sys::{Ownership, durable};

/// Kafka stops at a folder in a log directory whose name is not a partition's, but passes over any folder of the
/// metadata topic. So one that a crash leaves behind does no harm.
pub const STAGE: &str = "__cluster_metadata-0.kraftlog-delete";

/// A node's next `__cluster_metadata-0`, beside the live one so that it can share its unchanged files.
#[derive(Debug)]
pub struct Stage {
    pub path: PathBuf,
    live: PathBuf,
}

impl Stage {
    pub fn beside(live: &Path) -> Self {
        Self { path: live.with_file_name(STAGE), live: live.to_owned() }
    }

    pub fn build(&self, folder: &Folder, patch: &Patch, ownership: Ownership) -> Result {
        if is_mount_point(&self.live) {
            return Err(self.cannot_exchange());
        }
        durable::remove(&self.path)?;
        durable::create_folder(&self.path, ownership)?;
        for (name, file) in patch.outcome(folder) {
            let path = self.path.join(name);
            if patch.touches(name) || fs::hard_link(&file.path, &path).is_err() {
                durable::write_new(&path, &file.contents()?, ownership)?;
            } else {
                // Kafka may have died before syncing it, and what we append must not outlast what it follows.
                durable::sync(&path)?;
            }
        }
        durable::sync(&self.path)?;
        Ok(durable::sync(durable::parent(&self.path))?)
    }

    pub fn require(&self, planned: &Fingerprint) -> Result {
        if files::fingerprint(&self.path)? != *planned {
            return refuse(
                format!("{} does not read back as it was written", self.path.display()),
                "the node was not changed; check its disk, or edit a copy of it on another",
            );
        }
        Ok(())
    }

    /// The one step that changes the node. Afterwards the stage holds the old files, if there were any.
    pub fn swap(&self) -> Result {
        if !self.live.exists() {
            return Ok(durable::rename_new(&self.path, &self.live)?);
        }
        match durable::exchange(&self.path, &self.live) {
            // Two renames would leave a moment without a log, and Kafka starts afresh on such a directory.
            Err(error) if error.source.kind() == ErrorKind::Unsupported => Err(self.cannot_exchange()),
            outcome => Ok(outcome?),
        }
    }

    fn cannot_exchange(&self) -> EditError {
        let live = self.live.display();
        EditError::refused(
            format!("{live} is a mount point, or its file system cannot exchange two folders in one step"),
            "copy the node's directory to a local disk, edit the copy, and put that back",
        )
    }

    /// Takes the live folder away, for a node that had none before the edit.
    pub fn withdraw(&self) -> Result {
        durable::remove(&self.path)?;
        Ok(durable::rename_new(&self.live, &self.path)?)
    }

    /// Makes a swap last, and checks what is now live before the old files go.
    pub fn settle(&self, planned: &Fingerprint) -> Result {
        durable::sync(durable::parent(&self.live))?;
        if files::fingerprint(&self.live)? != *planned {
            return refuse(format!("{} does not read back as it was written", self.live.display()), "check its disk");
        }
        self.discard();
        Ok(())
    }

    /// A stage that stays is harmless, and the next edit removes it.
    pub fn discard(&self) {
        let _ = durable::remove(&self.path);
    }
}

/// The work of most edits: a patch for each node's log, and renames in its directories.
#[derive(Debug)]
pub struct Patches {
    patches: Vec<(Target, Patch)>,
    strictness: Strictness,
    /// Kept in the backup, so that a repeat means the same.
    request: Option<Request>,
    renames: Vec<PlannedRenames>,
    /// A file for the operator, with its path. It is written before any node changes, and an undo leaves it.
    output: Option<(PathBuf, Vec<u8>)>,
}

impl Patches {
    pub fn new(mut patches: Vec<(Target, Patch)>, strictness: Strictness, request: Option<Request>) -> Self {
        patches.retain(|(_, patch)| !patch.is_empty());
        Self { patches, strictness, request, renames: Vec::new(), output: None }
    }

    pub fn renaming(renames: Vec<PlannedRenames>) -> Self {
        Self::new(Vec::new(), Strictness::Framed, None).with_renames(renames)
    }

    pub fn with_renames(self, renames: Vec<PlannedRenames>) -> Self {
        Self { renames, ..self }
    }

    pub fn with_output(self, path: PathBuf, bytes: Vec<u8>) -> Self {
        Self { output: Some((path, bytes)), ..self }
    }

    pub fn backup_root(&self, backup_dir: Option<&Path>) -> Result<PathBuf> {
        let targets = self.patches.iter().map(|(target, _)| target);
        let mut directories: Vec<PathBuf> = targets.clone().map(|target| target.directory.clone()).collect();
        directories.extend(self.renames.iter().map(|planned| planned.renames.directory.clone()));
        directories.extend(files::directories_of(targets.map(|target| &target.node)));
        Backup::root_for(&directories, backup_dir)
    }

    fn lock(&self) -> Result<Vec<Lock>> {
        let is_patched = |directory: &Path| self.patches.iter().any(|(target, _)| target.directory == directory);
        let others = self.renames.iter().filter(|planned| !is_patched(&planned.renames.directory));
        self.patches.iter().map(|(target, _)| target.lock()).chain(others.map(PlannedRenames::lock)).collect()
    }

    /// All that comes before the first change to a node.
    fn prepare(&self, stages: &[Stage], root: &Path, command: &str) -> Result<Backup> {
        let mut nodes = Vec::new();
        for ((target, patch), stage) in self.patches.iter().zip(stages) {
            let saved = SavedNode::before_patching(target, patch)?;
            stage.build(&target.folder, patch, target.ownership())?;
            stage.require(&saved.after)?;
            read_back(&stage.path, self.strictness)?;
            nodes.push(saved);
        }
        self.renames.iter().try_for_each(PlannedRenames::prepare)?;
        let renames = self.renames.iter().map(|planned| planned.renames.clone()).collect();
        let backup = Backup::create(root, command, self.request.clone(), nodes, renames)?;
        if let Some((path, bytes)) = self.output.as_ref().filter(|(path, _)| !path.exists()) {
            durable::publish(path, bytes, Ownership::USUAL).inspect_err(|_| backup.discard())?;
        }
        Ok(backup)
    }
}

impl Work for Patches {
    fn files(&self) -> Vec<FileChanges> {
        let patched = self.patches.iter().map(|(target, patch)| patch.files(target));
        patched.chain(self.renames.iter().map(|planned| planned.changes.clone())).collect()
    }

    fn makes_backup(&self) -> bool {
        true
    }

    fn apply(&self, command: &str, backup_dir: Option<&Path>) -> Result<Option<PathBuf>> {
        if self.patches.is_empty() && self.renames.is_empty() {
            return Ok(None);
        }
        let root = self.backup_root(backup_dir)?;
        let _locks = self.lock()?;
        let stages: Vec<Stage> = self.patches.iter().map(|(target, _)| Stage::beside(&target.folder.path)).collect();
        let discard = |_: &EditError| {
            stages.iter().for_each(Stage::discard);
            self.renames.iter().for_each(|planned| planned.renames.remove_created());
        };
        let backup = self.prepare(&stages, &root, command).inspect_err(discard)?;

        let interrupted = |cause| EditError::Interrupted { cause: Box::new(cause), backup: backup.path.clone() };
        for (index, stage) in stages.iter().enumerate() {
            match stage.swap() {
                Err(error) if index == 0 => {
                    discard(&error);
                    backup.discard();
                    return Err(error);
                }
                outcome => outcome.map_err(interrupted)?,
            }
        }
        self.renames.iter().try_for_each(|planned| planned.renames.finish()).map_err(interrupted)?;
        for (stage, node) in stages.iter().zip(&backup.manifest.nodes) {
            stage.settle(&node.after).map_err(interrupted)?;
        }
        Ok(Some(backup.path))
    }
}

/// Scans and replays a folder as Kafka will at its start.
pub fn read_back(folder: &Path, strictness: Strictness) -> Result {
    let survey = SurveyedLog::of(&Log::in_folder(&Folder::read(folder)?, Access::STOPPED)?)?;
    match survey.load(strictness)? {
        Ok(_) => Ok(()),
        Err(flaw) => refuse(
            format!("the edited log would not be sound: {flaw}"),
            "no node was changed; `kraftlog check` says what else is wrong with the log",
        ),
    }
}
