//! Edits of a log directory that consist of renames alone, so that nothing is deleted and no partition is copied.
//!
//! New files are first written under names that Kafka passes over. The list of renames then goes into the backup, and
//! only after that are they made, in order. So the names that exist always tell how far an edit has come.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::error::{Result, refuse};
use super::files::{self, Digest};
use super::target::lock_directory;
use super::work::FileChanges;
use crate::files::SourceFile;
use crate::log::names;
use crate::sys::lock::Lock;
use crate::sys::{Ownership, durable};
use crate::wire::NodeId;

/// What a backup keeps of one log directory.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Renames {
    pub node_id: Option<NodeId>,
    /// Resolved. All other paths are relative to it.
    pub directory: PathBuf,
    /// The files and folders that the edit wrote, under their first names.
    created: Vec<PathBuf>,
    /// What lies inside a folder is renamed before the folder is.
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Step {
    from: PathBuf,
    to: PathBuf,
    /// For a folder, a digest of its segments' and snapshots' names and sizes. It shows whether Kafka has written there.
    segments: Option<Digest>,
}

/// [`Renames`] that are yet to be made, with the contents of the new files.
#[derive(Debug)]
pub struct PlannedRenames {
    pub renames: Renames,
    /// Each with its path.
    new_files: Vec<(PathBuf, SourceFile)>,
    ownership: Ownership,
    /// In the operator's terms, which leave out the names that a file has only in passing.
    pub changes: FileChanges,
}

impl PlannedRenames {
    pub fn new(node_id: Option<NodeId>, directory: &Path, ownership: Ownership) -> Result<Self> {
        let changes = FileChanges { node_id, directory: directory.to_owned(), ..FileChanges::default() };
        let directory = files::resolved(directory);
        if directory.to_str().is_none() {
            let reason = format!("the path of {} is not UTF-8, so a backup cannot name it", directory.display());
            return refuse(reason, "rename that folder");
        }
        let renames = Renames { node_id, directory, created: Vec::new(), steps: Vec::new() };
        Ok(Self { renames, new_files: Vec::new(), ownership, changes })
    }

    pub fn is_empty(&self) -> bool {
        self.renames.steps.is_empty()
    }

    pub fn rename_file(&mut self, from: impl Into<PathBuf>, to: impl Into<PathBuf>) {
        self.renames.steps.push(Step { from: from.into(), to: to.into(), segments: None });
    }

    pub fn rename_folder(&mut self, from: &str, to: &str) -> Result {
        let segments = Some(segments_in(&self.renames.directory.join(from))?);
        self.renames.steps.push(Step { from: from.into(), to: to.into(), segments });
        self.changes.renamed.push((from.to_owned(), to.to_owned()));
        Ok(())
    }

    /// Writes a file as `staged`, and gives it the name `path` in its turn.
    pub fn add_file(&mut self, path: PathBuf, staged: PathBuf, bytes: Vec<u8>) {
        self.new_files.push((staged.clone(), SourceFile::in_memory(staged.clone(), bytes)));
        self.renames.created.push(staged.clone());
        self.rename_file(staged, path);
    }

    /// The same for a folder of these files, each with its name.
    pub fn add_folder(&mut self, name: &str, staged: &str, files: &[(String, SourceFile)]) {
        self.new_files.extend(files.iter().map(|(name, file)| (Path::new(staged).join(name), file.clone())));
        self.renames.created.push(staged.into());
        let segments = Some(segments_of(files.iter().map(|(name, file)| (name.as_str(), file.size))));
        self.renames.steps.push(Step { from: staged.into(), to: name.into(), segments });
        self.changes.added.push(name.to_owned());
    }

    pub fn lock(&self) -> Result<Lock> {
        let directory = &self.renames.directory;
        if !directory.exists() {
            durable::create_folders(durable::parent(directory))?;
            durable::create_folder(directory, self.ownership)?;
            durable::sync(durable::parent(directory))?;
        }
        lock_directory(directory, self.ownership)
    }

    /// Writes the new files, and makes sure that the directory is still as it was read. The caller holds the lock.
    pub fn prepare(&self) -> Result {
        let directory = &self.renames.directory;
        self.renames.remove_created();
        for (name, file) in &self.new_files {
            let (path, contents) = (directory.join(name), file.contents()?);
            if !durable::parent(&path).exists() {
                durable::create_folder(durable::parent(&path), self.ownership)?;
            }
            durable::write_new(&path, &contents, self.ownership)?;
            if Digest::of_file(&path)? != Digest::of(&contents) {
                return refuse(format!("{} does not read back as it was written", path.display()), "check that disk");
            }
            durable::sync(durable::parent(&path))?;
        }
        durable::sync(directory)?;
        if self.renames.progress() != Some(0) || !self.renames.can_finish() {
            return refuse(
                format!("the files of {} changed while the plan was being made", directory.display()),
                "make sure that Kafka is stopped and stays so, and run the command again",
            );
        }
        Ok(())
    }
}

impl Renames {
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Whether no path leads out of the directory, as none in a backup of ours does.
    pub fn stays_inside(&self) -> bool {
        let is_plain = |path: &PathBuf| {
            !path.as_os_str().is_empty() && path.components().all(|part| matches!(part, Component::Normal(_)))
        };
        self.steps.iter().flat_map(|step| [&step.from, &step.to]).chain(&self.created).all(is_plain)
    }

    pub fn lock(&self) -> Result<Lock> {
        let ownership = Ownership::like(&self.directory, &self.directory.join(names::META_PROPERTIES));
        lock_directory(&self.directory, ownership)
    }

    /// How many of the steps have been made. `None` if something else has been at their files since.
    pub fn progress(&self) -> Option<usize> {
        let is_made = |step: &Step| self.has(&step.to) && !self.has(&step.from);
        let count = self.steps.iter().rposition(is_made).map_or(0, |last| last + 1);
        let (made, pending) = self.steps.split_at(count);

        // What a step has named moves on if the folder around it is renamed later.
        let mut moved_folders = HashMap::<&Path, &Path>::new();
        for step in made.iter().rev() {
            let moved = step.to.parent().and_then(|folder| moved_folders.get(folder)).zip(step.to.file_name());
            let place = moved.map_or(step.to.clone(), |(folder, name)| folder.join(name));
            if !self.holds(&place, step) {
                return None;
            }
            moved_folders.insert(&step.from, &step.to);
        }
        let mut vacated = HashSet::<&Path>::new();
        for step in pending {
            if self.has(&step.to) && !vacated.contains(step.to.as_path()) {
                return None;
            }
            vacated.insert(&step.from);
        }
        Some(count)
    }

    /// Whether any of the new files still has its first name.
    pub fn has_leftovers(&self) -> bool {
        self.created.iter().any(|name| self.has(name))
    }

    /// Whether all that the remaining steps need is there. An undo removes the new files.
    pub fn can_finish(&self) -> bool {
        self.progress().is_some_and(|count| self.steps[count..].iter().all(|step| self.holds(&step.from, step)))
    }

    pub fn finish(&self) -> Result {
        self.steps[self.checked_progress()?..].iter().try_for_each(|step| self.rename(&step.from, &step.to))
    }

    pub fn undo(&self) -> Result {
        self.steps[..self.checked_progress()?].iter().rev().try_for_each(|step| self.rename(&step.to, &step.from))?;
        self.remove_created();
        Ok(())
    }

    /// One that stays does no harm, because Kafka passes over its name.
    pub fn remove_created(&self) {
        for name in &self.created {
            let _ = durable::remove(&self.directory.join(name));
        }
    }

    /// The folders that [`Self::finish`] would rename.
    pub fn left_to_finish(&self) -> FileChanges {
        let pending = &self.steps[self.progress().unwrap_or_default()..];
        self.changes(pending.iter().map(|step| (&step.from, &step.to)))
    }

    /// The folders that [`Self::undo`] would rename.
    pub fn left_to_undo(&self) -> FileChanges {
        let made = &self.steps[..self.progress().unwrap_or_default()];
        self.changes(made.iter().rev().map(|step| (&step.to, &step.from)))
    }

    fn changes<'a>(&self, steps: impl Iterator<Item = (&'a PathBuf, &'a PathBuf)>) -> FileChanges {
        let renamed = steps.map(|(from, to)| (from.display().to_string(), to.display().to_string())).collect();
        FileChanges { node_id: self.node_id, directory: self.directory.clone(), renamed, ..FileChanges::default() }
    }

    fn checked_progress(&self) -> Result<usize> {
        match self.progress() {
            Some(count) => Ok(count),
            None => refuse(
                format!("the files of {} changed while the plan was being made", self.directory.display()),
                "make sure that Kafka is stopped and stays so, and run the command again",
            ),
        }
    }

    /// Each step is synced before the next, so that after a power cut the steps that were made are the first ones.
    fn rename(&self, from: &Path, to: &Path) -> Result {
        let to = self.directory.join(to);
        durable::rename_new(&self.directory.join(from), &to)?;
        Ok(durable::sync(durable::parent(&to))?)
    }

    fn has(&self, name: &Path) -> bool {
        self.directory.join(name).symlink_metadata().is_ok()
    }

    /// Whether `name` is what the step moves.
    fn holds(&self, name: &Path, step: &Step) -> bool {
        self.has(name)
            && step.segments.is_none_or(|digest| segments_in(&self.directory.join(name)).ok() == Some(digest))
    }
}

fn segments_in(folder: &Path) -> Result<Digest> {
    Ok(segments_of(files::listing(folder)?.files.iter().map(|file| (file.name(), file.size))))
}

/// Of files' names and sizes.
fn segments_of<'a>(files: impl Iterator<Item = (&'a str, u64)>) -> Digest {
    let sorted: BTreeMap<&str, u64> = files.filter(|(name, _)| files::is_fingerprinted(name)).collect();
    Digest::of(sorted.iter().map(|(name, size)| format!("{name} {size}\n")).collect::<String>().as_bytes())
}

/// A word for the names of the files that one edit moves aside. It has no dot, which Kafka would split a name at.
pub fn time_tag() -> String {
    jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%6fZ").to_string()
}
