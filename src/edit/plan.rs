//! What an edit would do, worked out without writing.

use std::path::{Path, PathBuf};

use super::backup::default_root;
use super::error::{Result, refuse};
use super::loading::Strictness;
use super::patch::Patch;
use super::swap::Patches;
use super::work::{FileChanges, Work};
use super::{Report, Target, files};
use crate::sys::file::share_file_system;
use crate::sys::lock::shows_open_files;

#[derive(Debug)]
pub struct Plan {
    /// Such as `recover log`.
    pub command: &'static str,
    pub report: Report,
    work: Box<dyn Work>,
}

impl Plan {
    pub(super) fn new(command: &'static str, mut report: Report, work: impl Work + 'static) -> Self {
        if !shows_open_files() && !work.files().is_empty() {
            report.warnings.push(
                "this system has no /proc, so only Kafka's .lock file shows whether a node runs. A node that is still \
                 starting, or whose .lock was deleted, is not noticed. Make sure yourself that Kafka is stopped"
                    .into(),
            );
        }
        Self { command, report, work: Box::new(work) }
    }

    pub(super) fn patching(
        command: &'static str,
        report: Report,
        patches: Vec<(Target, Patch)>,
        strictness: Strictness,
    ) -> Self {
        Self::new(command, report, Patches::new(patches, strictness, None))
    }

    /// Empty if there is nothing to do.
    pub fn files(&self) -> Vec<FileChanges> {
        self.work.files()
    }

    /// In a container, the folder around a node's volume is gone with the container.
    pub fn warn_of_distant_backup(&mut self, backup_dir: Option<&Path>) {
        let Some(first) = self.files().into_iter().next().filter(|_| self.work.makes_backup()) else { return };
        let directory = files::resolved(&first.directory);
        let root = backup_dir.map_or_else(|| default_root(&directory), Path::to_owned);
        if !share_file_system(&root, &directory) {
            self.report.warnings.push(format!(
                "the backup goes to {}, which is on another file system than {}. If that one does not last, as in a \
                 container, nothing can be undone; give --backup-dir a place that does",
                root.display(),
                first.directory.display()
            ));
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
        self.work.apply(self.command, backup_dir)
    }
}
