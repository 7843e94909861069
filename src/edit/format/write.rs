//! Writes one directory. `meta.properties` comes last, so an interrupted run leaves it unformatted.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::bootstrap::voters_checkpoint;
use super::meta::meta_properties;
use super::plan::Target;
use super::{Plan, Refusal};
use crate::log::SnapshotId;
use crate::log::names::{BOOTSTRAP_CHECKPOINT, LogFile, META_PROPERTIES, METADATA_PARTITION};
use crate::wire::{Epoch, Offset, Timestamp};

impl Plan<'_> {
    pub fn write(&self, target: &Target) -> Result<(), Refusal> {
        let (directory, now) = (Path::new(&target.path), Timestamp(jiff::Timestamp::now().as_millisecond()));
        let mut checkpoints = vec![(directory.join(BOOTSTRAP_CHECKPOINT), self.bootstrap.checkpoint(now))];
        let zero = LogFile::Snapshot(SnapshotId { end_offset: Offset::ZERO, epoch: Epoch(0) }).name();
        let zero = directory.join(METADATA_PARTITION).join(zero);
        if target.is_metadata && !target.holds_log {
            if self.voters.is_empty() {
                // Voters left by an interrupted run with other flags would start a quorum of their own.
                remove_if_present(&zero).map_err(failed(&zero))?;
            } else {
                checkpoints.push((zero, voters_checkpoint(&self.voters, &self.config.controller_listener, now)));
            }
        }
        for (path, bytes) in checkpoints.iter().filter(|(path, _)| !(target.holds_log && path.exists())) {
            remove_if_present(path).and_then(|()| create(path, bytes)).map_err(failed(path))?;
        }
        let path = directory.join(META_PROPERTIES);
        let text = meta_properties(self.cluster_id, self.config.node_id, target.directory_id);
        create(&path, text.as_bytes()).map_err(failed(&path))
    }
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Refusal {
    move |error| {
        let hint = "check the disk and who owns the directory, then run this again with --ignore-formatted";
        Refusal::new(format!("cannot write {}: {error}", path.display()), hint)
    }
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// The file appears whole or not at all, and never in place of another.
fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let new_folders = folder.ancestors().take_while(|ancestor| !ancestor.exists()).count();
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().suffix(".tmp").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(&path)?;
    folder.ancestors().take(new_folders + 1).try_for_each(|changed| File::open(changed)?.sync_all())
}
