//! Writes a whole new node directory. It gets its name last, so it is either complete or absent.

use std::path::{Path, PathBuf};

use super::error::Result;
use super::files;
use super::loading::Strictness;
use super::patch::Patch;
use super::swap::read_back;
use super::work::{FileChanges, Work};
use crate::log::names;
use crate::sys::Ownership;
use crate::sys::durable::{self, Unfinished};
use crate::wire::NodeId;

#[derive(Debug)]
pub struct NewNode {
    pub path: PathBuf,
    pub id: NodeId,
    pub meta_properties: String,
    /// Every file of its `__cluster_metadata-0`.
    pub log: Patch,
    pub ownership: Ownership,
}

impl Work for NewNode {
    fn files(&self) -> Vec<FileChanges> {
        let added = self.log.written.keys().cloned().chain([names::META_PROPERTIES.to_owned()]).collect();
        vec![FileChanges { node_id: Some(self.id), directory: self.path.clone(), added, ..FileChanges::default() }]
    }

    fn apply(&self, _: &str, _: Option<&Path>) -> Result<Option<PathBuf>> {
        let node = Unfinished::folder(&files::resolved(&self.path), self.ownership)?;
        let folder = node.path().join(names::METADATA_PARTITION);
        durable::create_folder(&folder, self.ownership)?;
        for (name, file) in &self.log.written {
            durable::write_new(&folder.join(name), &file.contents()?, self.ownership)?;
        }
        durable::sync(&folder)?;
        read_back(&folder, Strictness::Replayable)?;
        // Kafka does not start on a directory without this file.
        durable::write_new(&node.path().join(names::META_PROPERTIES), self.meta_properties.as_bytes(), self.ownership)?;
        node.publish()?;
        Ok(None)
    }
}
