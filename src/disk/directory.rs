//! One of a broker's log directories, with all its partition folders.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use super::folder::Messages;
use super::read::{Batches, Surroundings, read_folder};
use super::segment::Segment;
use super::{CheckpointFile, Checkpoints, FolderKind, FolderName, FolderProblem, PartitionFolder, StreamedFolders};
use crate::files::Folder;
use crate::parallel::ordered_map;
use crate::wire::{NodeId, PartitionOffset, Uuid};

/// Kafka writes it last when it stops, and deletes it when it starts.
pub const CLEAN_SHUTDOWN: &str = ".kafka_cleanshutdown";

/// How much of each log is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// A few batches, however long the log is. Damage between them goes unseen.
    Ends,
    /// Every batch.
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A directory on this machine.
    InPlace,
    Archive,
    /// The inventory that `bundle` made, packed or not.
    Bundle,
}

#[derive(Debug, Clone)]
pub struct LogDirectory {
    pub path: PathBuf,
    pub broker: NodeId,
    /// Kafka gives directories ids since 3.7.
    pub id: Option<Uuid>,
    pub origin: Origin,
    /// For a bundle, whether it was when the bundle was made.
    pub is_running: bool,
    pub stopped_cleanly: bool,
    pub checkpoints: Checkpoints,
    /// By name.
    pub folders: Vec<PartitionFolder>,
}

impl LogDirectory {
    /// All that the directory's own files say. It has no folders until one of the `read` methods has run.
    pub fn new(listing: &Folder, broker: NodeId, id: Option<Uuid>, is_running: bool) -> Self {
        Self {
            path: listing.path.clone(),
            broker,
            id,
            origin: Origin::InPlace,
            is_running,
            stopped_cleanly: listing.file(CLEAN_SHUTDOWN).is_some(),
            checkpoints: Checkpoints::read(listing),
            folders: Vec::new(),
        }
    }

    /// Reads the folders on this machine. One that cannot be read gets a problem, and the rest go on.
    pub fn read_in_place(&mut self, names: &[String], depth: Depth) {
        const FOLDERS_PER_TASK: usize = 64;
        let mut folders = Vec::with_capacity(names.len());
        let Ok(()) = ordered_map::<_, _, Infallible>(
            |submit| names.chunks(FOLDERS_PER_TASK).try_for_each(submit),
            |names: &[String]| names.iter().filter_map(|name| self.folder_in_place(name, depth)).collect::<Vec<_>>(),
            |read| {
                folders.extend(read);
                Ok(())
            },
        );
        self.folders = folders;
    }

    /// Takes the folders from what went by in an archive.
    pub fn read_streamed(&mut self, names: &[String], streamed: &StreamedFolders) {
        self.origin = Origin::Archive;
        self.folders = names.iter().filter_map(|name| self.streamed_folder(name, streamed)).collect();
    }

    /// What is known of a folder before it is opened. `None` if it is not a partition's.
    pub(super) fn unread_folder(&self, name: &str) -> Option<PartitionFolder> {
        let FolderName { topic, partition, kind } = FolderName::parse(name)?;
        let mut folder = PartitionFolder {
            path: self.path.join(name),
            topic: topic.to_owned(),
            partition,
            kind,
            broker: self.broker,
            directory_id: self.id,
            is_running: self.is_running,
            ..PartitionFolder::default()
        };
        folder.high_watermark = self.checkpointed(CheckpointFile::HighWatermarks, &folder);
        Some(folder)
    }

    fn folder_in_place(&self, name: &str, depth: Depth) -> Option<PartitionFolder> {
        /// A running broker deletes, replaces and cuts files between our listing and our reading them.
        const TRIES_WHILE_RUNNING: usize = 3;
        let mut tries_left = if self.is_running { TRIES_WHILE_RUNNING } else { 1 };
        loop {
            let mut folder = self.unread_folder(name)?;
            let surroundings = self.surroundings(&folder);
            let outcome = Folder::read(&folder.path)
                .and_then(|files| read_folder(&mut folder, &files, surroundings, Batches::Read(depth)));
            match outcome {
                Ok(()) => {}
                Err(error) if self.is_running && error.is_not_found() && !folder.path.exists() => {
                    folder.problems.push(FolderProblem::Vanished);
                }
                Err(error) => folder.problems.push(FolderProblem::Unreadable { reason: error.to_string() }),
            }
            tries_left -= 1;
            if folder.problems.is_empty() || tries_left == 0 {
                return Some(folder);
            }
        }
    }

    fn streamed_folder(&self, name: &str, streamed: &StreamedFolders) -> Option<PartitionFolder> {
        let mut folder = self.unread_folder(name)?;
        folder.messages = Messages::Packed;
        // Kafka never leaves a folder without a segment, so whoever made the archive left them out.
        let Some(found) = streamed.get(&folder.path).filter(|found| !found.stretches.is_empty()) else {
            folder.problems.push(FolderProblem::Unreadable { reason: "the archive holds none of its segments".into() });
            return Some(folder);
        };
        let segments = Segment::all_in(&found.files);
        let scans = segments.iter().filter_map(|segment| found.stretches.get(segment.file.name()));
        let batches = Batches::Scanned(scans.flatten().cloned().collect());
        let surroundings = self.surroundings(&folder);
        if let Err(error) = read_folder(&mut folder, &found.files, surroundings, batches) {
            folder.problems.push(FolderProblem::Unreadable { reason: error.to_string() });
        }
        if !found.has_packed_segment {
            folder.messages = Messages::Unpacked(Arc::new(found.files.clone()));
        }
        Some(folder)
    }

    fn surroundings(&self, folder: &PartitionFolder) -> Surroundings {
        Surroundings {
            log_start: self.checkpointed(CheckpointFile::LogStarts, folder),
            recovery_point: self.checkpointed(CheckpointFile::RecoveryPoints, folder),
            needs_recovery: !self.is_running && (!self.stopped_cleanly || is_set_aside(folder)),
        }
    }

    fn checkpointed(&self, file: CheckpointFile, folder: &PartitionFolder) -> Option<PartitionOffset> {
        // An entry is for the folder that has the name now, which may be a newer topic's.
        if is_set_aside(folder) {
            return None;
        }
        self.checkpoints.get(file, &folder.topic, folder.partition)
    }
}

fn is_set_aside(folder: &PartitionFolder) -> bool {
    matches!(folder.kind, FolderKind::Stray | FolderKind::Delete)
}
