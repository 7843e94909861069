//! Writes a whole new node directory. It gets its name last, so it is either complete or absent.

use std::fs;
use std::path::PathBuf;

use super::FileChanges;
use super::error::{EditError, Result};
use super::files::{self, Ownership};
use super::plan::Patch;
use super::survey::Strictness;
use super::swap::read_back;
use crate::log::names;
use crate::wire::NodeId;

pub const UNFINISHED_SUFFIX: &str = ".kraftlog-unfinished";

#[derive(Debug)]
pub struct NewNode {
    pub path: PathBuf,
    pub id: NodeId,
    pub meta_properties: String,
    /// Every file of its `__cluster_metadata-0`.
    pub log: Patch,
    pub ownership: Ownership,
}

impl NewNode {
    pub fn files(&self) -> FileChanges {
        let added = self.log.written.keys().cloned().chain([names::META_PROPERTIES.to_owned()]).collect();
        FileChanges { node_id: Some(self.id), directory: self.path.clone(), added, ..FileChanges::default() }
    }

    pub fn create(&self) -> Result {
        let path = files::resolved(&self.path);
        let (parent, mut unfinished) = (files::parent(&path), path.clone());
        unfinished.as_mut_os_string().push(UNFINISHED_SUFFIX);
        let folder = unfinished.join(names::METADATA_PARTITION);
        let write = || {
            files::remove_folder(&unfinished)?;
            fs::create_dir_all(parent).map_err(EditError::writing(parent))?;
            [&unfinished, &folder].into_iter().try_for_each(|new| self.ownership.create_folder(new))?;
            for (name, file) in &self.log.written {
                self.ownership.write(&folder.join(name), &file.contents()?)?;
            }
            files::sync_folder(&folder)?;
            read_back(&folder, Strictness::Replayable)?;
            // Kafka does not start on a directory without this file.
            self.ownership.write(&unfinished.join(names::META_PROPERTIES), self.meta_properties.as_bytes())?;
            files::sync_folder(&unfinished)?;
            files::rename_new(&unfinished, &path)
        };
        write().inspect_err(|_| _ = files::remove_folder(&unfinished))?;
        files::sync_folder(parent).inspect_err(|_| _ = files::rename_new(&path, &unfinished))
    }
}
