//! Takes every node of an earlier edit to one side of it: back to the old files, or on to the new.

use std::path::{Path, PathBuf};

use super::backup::{Backup, SavedNode, Side};
use super::error::{EditError, Result, refuse};
use super::patch::Patch;
use super::renames::Renames;
use super::swap::Stage;
use super::work::Work;
use super::{FileChanges, Plan, Report, Target, files, target};
use crate::advice::CommandLine;
use crate::log::names;
use crate::sys::WriteError;
use crate::sys::file::set_mode;
use crate::sys::lock::is_locked;

#[derive(Debug)]
struct Reversal {
    backup: Backup,
    goal: Side,
    /// The nodes that are not there yet, with their places in the manifest.
    moving: Vec<(usize, Target)>,
    /// The others are locked too, so that none starts while its peers change.
    staying: Vec<Target>,
    /// The directories whose renames are not there yet.
    renaming: Vec<Renames>,
}

/// `sources` is a backup's folder, or nodes whose latest edit is meant.
pub fn undo(sources: &[PathBuf], backup_dir: Option<&Path>) -> Result<Plan> {
    plan("recover undo", find(sources, backup_dir)?, Side::Old)
}

pub fn finish(sources: &[PathBuf], backup_dir: Option<&Path>) -> Result<Plan> {
    plan("recover finish", find(sources, backup_dir)?, Side::New)
}

fn find(sources: &[PathBuf], backup_dir: Option<&Path>) -> Result<Backup> {
    match sources {
        [path] if Backup::is_at(path) => Backup::open(path),
        _ => {
            // An interrupted edit can leave a directory that does not look like a node's.
            let nodes = target::nodes_in(sources);
            let mut directories: Vec<PathBuf> = sources.iter().map(|source| files::resolved(source)).collect();
            directories.extend(files::directories_of(nodes.iter().flatten()));
            match Backup::latest_of(&directories, backup_dir)? {
                Some(backup) => Ok(backup),
                None => nodes.and(refuse(
                    "no backup of these nodes was found",
                    "give the backup's folder, which the edit printed, or the --backup-dir that it had",
                )),
            }
        }
    }
}

fn plan(command: &'static str, backup: Backup, goal: Side) -> Result<Plan> {
    let edit = format!("the `{}` of {}", backup.manifest.command, backup.manifest.time);
    let (mut moving, mut staying, mut report) = (Vec::new(), Vec::new(), Report::default());
    for (index, node) in backup.manifest.nodes.iter().enumerate() {
        let target = target_of(node)?;
        match node.side()? {
            Side::Neither => return written_since(&target.node.label(), &edit, &backup),
            side if side == goal => staying.push(target),
            _ if goal == Side::New && files::fingerprint(&Stage::beside(&node.folder).path)? != node.after => {
                return new_files_gone(&target.node.label(), &edit, &backup);
            }
            _ => moving.push((index, target)),
        }
    }
    let mut renaming = Vec::new();
    for renames in &backup.manifest.renames {
        let label = renames.directory.display().to_string();
        if is_locked(&renames.directory.join(names::LOCK)) {
            return Err(target::running(&renames.directory));
        }
        let wanted = if goal == Side::Old { 0 } else { renames.step_count() };
        match renames.progress() {
            None => return written_since(&label, &edit, &backup),
            Some(count) if count == wanted && !(goal == Side::Old && renames.has_leftovers()) => {}
            _ if goal == Side::New && !renames.can_finish() => return new_files_gone(&label, &edit, &backup),
            _ => renaming.push(renames.clone()),
        }
    }
    report.actions.push(match (goal, moving.is_empty() && renaming.is_empty()) {
        (Side::Old, false) => format!("restore the files from before {edit}, kept in {}", backup.path.display()),
        (Side::Old, true) => format!("{edit} is undone already; to undo an earlier edit, give its backup's folder"),
        (_, false) => format!("put in place the files that {edit} has left ready"),
        (_, true) => format!("{edit} is complete"),
    });
    Ok(Plan::new(command, report, Reversal { backup, goal, moving, staying, renaming }))
}

fn target_of(node: &SavedNode) -> Result<Target> {
    let found = Target::found_in(std::slice::from_ref(&node.directory))?;
    let is_it = |target: &Target| target.folder.path == node.folder && target.node.id() == node.node_id;
    found.into_iter().find(is_it).ok_or_else(|| {
        EditError::refused(
            format!("{} no longer holds the node that was edited", node.directory.display()),
            "put the node's directory back where it was",
        )
    })
}

fn new_files_gone<T>(label: &str, edit: &str, backup: &Backup) -> Result<T> {
    let undo = CommandLine::kraftlog("recover undo").path(&backup.path).fixed("--apply");
    refuse(format!("the new files that {edit} made for {label} are gone"), format!("run `{undo}`, then the edit again"))
}

fn written_since<T>(label: &str, edit: &str, backup: &Backup) -> Result<T> {
    refuse(
        format!("{label} has been written since {edit}, by Kafka or by a later edit"),
        format!(
            "undo later edits first. Once Kafka has started, other nodes may hold the edit, so correct it with a new \
             one; the old files stay in {}",
            backup.path.display()
        ),
    )
}

impl Reversal {
    fn nodes(&self) -> impl Iterator<Item = (usize, &SavedNode, &Target, Stage)> {
        self.moving.iter().map(|(index, target)| {
            (*index, &self.backup.manifest.nodes[*index], target, Stage::beside(&target.folder.path))
        })
    }

    fn stage(&self, index: usize, node: &SavedNode, target: &Target, stage: &Stage) -> Result {
        let mut patch = Patch::default();
        node.added.iter().for_each(|name| patch.remove(name, &target.folder));
        for name in node.saved.keys() {
            patch.copy(name, self.backup.saved_file(index, name)?);
        }
        stage.build(&target.folder, &patch, target.ownership())?;
        for (name, file) in &node.saved {
            let path = stage.path.join(name);
            set_mode(&path, file.mode).map_err(WriteError::at(&path))?;
        }
        stage.require(&node.before)
    }
}

impl Work for Reversal {
    fn files(&self) -> Vec<FileChanges> {
        let changes = self.nodes().map(|(_, node, target, stage)| {
            let other_side = if self.goal == Side::Old { &target.folder.path } else { &stage.path };
            let (replaced, mut added) = node.saved.keys().cloned().partition(|name| other_side.join(name).exists());
            let mut removed = node.added.clone();
            if self.goal == Side::New {
                std::mem::swap(&mut added, &mut removed);
            }
            let (node_id, directory) = (node.node_id, node.directory.clone());
            FileChanges { node_id, directory, added, replaced, removed, ..FileChanges::default() }
        });
        let left = if self.goal == Side::Old { Renames::left_to_undo } else { Renames::left_to_finish };
        changes.chain(self.renaming.iter().map(left)).collect()
    }

    fn apply(&self, _: &str, _: Option<&Path>) -> Result<Option<PathBuf>> {
        let targets = self.moving.iter().map(|(_, target)| target).chain(&self.staying);
        let _locks = targets.map(Target::lock).collect::<Result<Vec<_>>>()?;
        let _more_locks = self.renaming.iter().map(Renames::lock).collect::<Result<Vec<_>>>()?;
        if self.goal == Side::Old {
            let staged =
                self.nodes().try_for_each(|(index, node, target, stage)| self.stage(index, node, target, &stage));
            staged.inspect_err(|_| self.nodes().for_each(|(.., stage)| stage.discard()))?;
        }
        let interrupted = |cause| EditError::Interrupted { cause: Box::new(cause), backup: self.backup.path.clone() };
        for (_, node, _, stage) in self.nodes() {
            let (swapped, planned) = match self.goal {
                Side::Old if node.had_folder => (stage.swap(), &node.before),
                Side::Old => (stage.withdraw(), &node.before),
                _ => (stage.swap(), &node.after),
            };
            swapped.and_then(|()| stage.settle(planned)).map_err(interrupted)?;
        }
        let rename = if self.goal == Side::Old { Renames::undo } else { Renames::finish };
        self.renaming.iter().try_for_each(rename).map_err(interrupted)?;
        self.staying.iter().for_each(|target| Stage::beside(&target.folder.path).discard());
        Ok(None)
    }
}
