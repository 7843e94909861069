//! The part of a plan that changes files.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use super::error::Result;
use crate::wire::NodeId;

pub trait Work: Debug {
    /// Empty if there is nothing to do.
    fn files(&self) -> Vec<FileChanges>;

    fn makes_backup(&self) -> bool {
        false
    }

    /// Returns the backup's folder, if it made one. Unless it fails as `Interrupted`, a failure has changed nothing.
    fn apply(&self, command: &str, backup_dir: Option<&Path>) -> Result<Option<PathBuf>>;
}

/// The files that an edit touches in one node's `__cluster_metadata-0`, or for an edit of renames in its directory.
#[derive(Debug, Clone, Default)]
pub struct FileChanges {
    pub node_id: Option<NodeId>,
    pub directory: PathBuf,
    pub added: Vec<String>,
    pub replaced: Vec<String>,
    pub removed: Vec<String>,
    /// Each with its old and its new name.
    pub renamed: Vec<(String, String)>,
}
