//! Writes one directory. `meta.properties` comes last, so an interrupted run leaves it unformatted.

use std::io::Write;
use std::path::Path;

use super::bootstrap::voters_checkpoint;
use super::meta::meta_properties;
use super::plan::Target;
use super::{Plan, Refusal};
use crate::edit::packer;
use crate::log::SnapshotId;
use crate::log::names::{BOOTSTRAP_CHECKPOINT, LogFile, META_PROPERTIES, METADATA_PARTITION};
use crate::sys::durable::{self, Unfinished};
use crate::sys::{Ownership, WriteError};
use crate::wire::{Epoch, Offset};

impl Plan<'_> {
    pub fn write(&self, target: &Target) -> Result<(), Refusal> {
        let hint = "check the disk and who owns the directory, then run this again with --ignore-formatted";
        self.write_files(target).map_err(|error| Refusal::new(error, hint))
    }

    fn write_files(&self, target: &Target) -> Result<(), WriteError> {
        let (directory, now) = (Path::new(&target.path), packer::now());
        let meta_path = directory.join(META_PROPERTIES);
        // Beginning this file first keeps any other run from putting its checkpoints beside it.
        let mut meta = Unfinished::file(&meta_path, Ownership::USUAL)?;
        let mut checkpoints = vec![(directory.join(BOOTSTRAP_CHECKPOINT), self.bootstrap.checkpoint(now))];
        let zero = LogFile::Snapshot(SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) }).name();
        let zero = directory.join(METADATA_PARTITION).join(zero);
        if target.is_metadata && !target.holds_log {
            if self.voters.is_empty() {
                // Voters left by an interrupted run with other flags would start a quorum of their own.
                durable::remove(&zero)?;
            } else {
                checkpoints.push((zero, voters_checkpoint(&self.voters, &self.config.controller_listener, now)));
            }
        }
        for (path, bytes) in checkpoints.iter().filter(|(path, _)| !(target.holds_log && path.exists())) {
            durable::remove(path)?;
            durable::publish(path, bytes, Ownership::USUAL)?;
        }
        let text = meta_properties(self.cluster_id, self.config.node_id, target.directory_id);
        meta.write_all(text.as_bytes()).map_err(WriteError::at(&meta_path))?;
        meta.publish()
    }
}
