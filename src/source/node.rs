//! One Kafka node's copy of the metadata, with whatever else of the node the SOURCE includes.

use std::path::PathBuf;
use std::sync::Arc;

use crate::anonymize::MARKER;
use crate::config::{MetaProperties, ServerConfig};
use crate::disk::StreamedFolders;
use crate::files::{Folder, ReadError};
use crate::log::names::{self, split_partition};
use crate::log::retry::retrying;
use crate::log::{Access, Log, QuorumState, Snapshot};
use crate::wire::{NodeId, Uuid};

/// How much of the node the SOURCE holds. A file outside that is not missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Directory,
    /// `__cluster_metadata-0` without the directory around it.
    Partition,
    /// One segment or checkpoint, or the text of kafka-dump-log.
    File,
}

/// One of a node's log directories.
#[derive(Debug, Clone)]
pub struct Disk {
    /// Empty if the directory does not exist.
    pub folder: Folder,
    /// False if only the configuration speaks of it.
    pub exists: bool,
    /// `None` if the file is missing or unreadable; [`Self::read_meta`] tells which.
    pub meta: Option<MetaProperties>,
    /// The topics' partitions, if it came through a pipe. A folder or an archive is read for them only when need be.
    pub(super) piped: Option<Arc<StreamedFolders>>,
}

impl Disk {
    pub fn new(folder: Folder) -> Self {
        let disk = Self { folder, exists: true, meta: None, piped: None };
        Self { meta: disk.read_meta().ok().flatten(), ..disk }
    }

    pub fn missing(path: PathBuf) -> Self {
        Self { folder: Folder { path, ..Folder::default() }, exists: false, meta: None, piped: None }
    }

    pub fn read_meta(&self) -> Result<Option<MetaProperties>, ReadError> {
        self.folder.file(names::META_PROPERTIES).map(MetaProperties::read).transpose()
    }

    pub fn has_log(&self) -> bool {
        self.folder.has_folder(names::METADATA_PARTITION)
    }

    /// Whether a broker has kept ordinary topics here.
    pub fn has_data(&self) -> bool {
        self.folder.files.iter().any(|file| file.name().ends_with("-offset-checkpoint"))
            || self
                .folder
                .folders
                .iter()
                .any(|name| name != names::METADATA_PARTITION && split_partition(name).is_some())
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    /// The directory, partition folder or file, as the user would name it.
    pub path: PathBuf,
    pub form: Form,
    /// The metadata log's directory comes first. Empty unless the form is [`Form::Directory`].
    pub disks: Vec<Disk>,
    /// `__cluster_metadata-0`. A node that has never started may lack it.
    pub partition: Option<Folder>,
    pub config: Option<ServerConfig>,
    pub log: Log,
}

impl Node {
    /// A log that belongs to no directory, such as one that an edit has only planned.
    pub fn of_log(log: Log) -> Self {
        Self { path: log.path.clone(), form: Form::File, disks: Vec::new(), partition: None, config: None, log }
    }

    /// A node whose folders are already listed, such as those [in memory](Folder::in_memory).
    #[cfg(feature = "network")]
    pub fn of_folders(mut directory: Folder, partition: Folder) -> Result<Self, ReadError> {
        directory.folder_paths.push(partition.path.clone());
        directory.finish();
        let (path, log) = (directory.path.clone(), Log::in_folder(&partition, Access::STOPPED)?);
        let disks = vec![Disk::new(directory)];
        Ok(Self { path, form: Form::Directory, disks, partition: Some(partition), config: None, log })
    }

    /// The same node, whose log also has the files named `*.deleted` and `*.part`.
    pub fn with_deleted(&self) -> Result<Self, ReadError> {
        // A running cluster sends no such files.
        let Some(partition) = self.partition.as_ref().filter(|_| self.log.origin.is_none()) else {
            return Ok(self.clone());
        };
        let access = Access { includes_deleted: true, is_running: self.log.is_running };
        let log = match Log::in_folder(partition, access) {
            // A running node has deleted one of them for good since it was listed.
            Err(error) if error.is_not_found() => {
                retrying(&partition.path, || Log::in_folder(&Folder::read(&partition.path)?, access))?
            }
            log => log?,
        };
        Ok(Self { log, ..self.clone() })
    }

    pub fn meta(&self) -> Option<&MetaProperties> {
        self.disks.iter().find_map(|disk| disk.meta.as_ref())
    }

    pub fn id(&self) -> Option<NodeId> {
        self.meta()?.node_id
    }

    pub fn cluster_id(&self) -> Option<&str> {
        self.meta()?.cluster_id.as_deref()
    }

    /// The id of the directory that holds the metadata log, by which a dynamic quorum knows the node.
    pub fn directory_id(&self) -> Option<Uuid> {
        self.disks.first()?.meta.as_ref()?.directory_id
    }

    /// Whether any of its files come from `bundle --anonymize`.
    pub fn is_anonymized(&self) -> bool {
        let mut folders = self.disks.iter().map(|disk| &disk.folder).chain(&self.partition);
        let is_lone_file_of_one = self.form == Form::File && self.path.with_file_name(MARKER).exists();
        is_lone_file_of_one || folders.any(|folder| folder.file(MARKER).is_some())
    }

    /// Whether its log came from a running leader, and so holds only what is committed.
    pub fn is_fetched(&self) -> bool {
        let is_copy = |meta: &MetaProperties| meta.properties.get(names::FETCHED_COPY_KEY).is_some();
        self.log.origin.is_some() || self.meta().is_some_and(is_copy)
    }

    /// Such as `node 11 (incident/node-11)`.
    pub fn label(&self) -> String {
        match self.id().filter(|_| self.log.origin.is_none()) {
            Some(id) => format!("node {id} ({})", self.path.display()),
            None => self.path.display().to_string(),
        }
    }

    pub fn quorum_state(&self) -> Result<Option<QuorumState>, ReadError> {
        self.partition.as_ref().and_then(|folder| folder.file(names::QUORUM_STATE)).map(QuorumState::read).transpose()
    }

    pub fn bootstrap_checkpoint(&self) -> Result<Option<Snapshot>, ReadError> {
        let file = self.disks.first().and_then(|disk| disk.folder.file(names::BOOTSTRAP_CHECKPOINT));
        file.cloned().map(Snapshot::unnamed).transpose()
    }

    /// Fails if its configuration names its directory by a variable that cannot be filled in here.
    pub fn require_known_directory(&self) -> Result<(), ReadError> {
        let Some(config) = self.config.as_ref().filter(|_| self.disks.iter().all(|disk| !disk.exists)) else {
            return Ok(());
        };
        match config.unknown_directories() {
            Some(unknown) => {
                Err(ReadError::UnknownDirectory { config: config.path.clone(), reason: unknown.to_string() })
            }
            None => Ok(()),
        }
    }

    /// Fails if there is no metadata log here to read. An empty one, as on a node that has never started, will do.
    pub fn require_log(&self) -> Result<(), ReadError> {
        self.require_known_directory()?;
        let path = self.path.clone();
        match (self.disks.first().filter(|disk| !disk.has_log()), &self.config) {
            (None, _) => Ok(()),
            (Some(Disk { exists: false, .. }), Some(config)) => {
                Err(ReadError::MissingDirectory { config: config.path.clone(), directory: path })
            }
            (Some(Disk { meta: Some(meta), .. }), _) if meta.version == 0 => Err(ReadError::ZooKeeperMode { path }),
            (Some(disk), _) if disk.has_data() => Err(ReadError::DataDisk { path }),
            (Some(disk), _) => disk.read_meta()?.map(drop).ok_or(ReadError::NothingFound { path }),
        }
    }
}
