//! Writing files that last, and that Kafka can open.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::error::{EditError, Result, refuse};
use crate::files::{Folder, ReadError, SourceFile};
use crate::log::names::{self, LogFile};
use crate::source::Node;

/// Whom new files belong to, and who may read them.
#[derive(Debug, Clone, Copy)]
pub struct Ownership {
    /// User and group. `None` leaves them to the system.
    ids: Option<(u32, u32)>,
    /// False if the files will do even when they stay ours.
    is_required: bool,
    pub file_mode: u32,
    folder_mode: u32,
}

impl Ownership {
    /// A metadata log holds passwords.
    pub const PRIVATE: Self = Self { ids: None, is_required: false, file_mode: 0o600, folder_mode: 0o700 };

    /// That of the node's own files, which is what Kafka needs.
    pub fn of(node: &Node) -> Self {
        let Ok(folder) = node.log.path.metadata().or_else(|_| node.path.metadata()) else { return Self::PRIVATE };
        if !folder.is_dir() {
            return Self { file_mode: folder.mode() & 0o666 | 0o600, ..Self::PRIVATE };
        }
        let model =
            node.log.segments.last().map_or(node.path.join(names::META_PROPERTIES), |last| last.file.path.clone());
        Self {
            ids: Some((folder.uid(), folder.gid())),
            is_required: true,
            file_mode: model.metadata().map_or(folder.mode(), |file| file.mode()) & 0o666 | 0o600,
            folder_mode: folder.mode() & 0o7777 | 0o700,
        }
    }

    pub fn where_allowed(self) -> Self {
        Self { is_required: false, ..self }
    }

    pub fn adopt(&self, file: &File) -> io::Result<()> {
        let found = file.metadata()?;
        if let Some((user, group)) = self.ids.filter(|ids| *ids != (found.uid(), found.gid())) {
            match fchown(file, Some(user), Some(group)) {
                // Its owner needs no group to open it.
                Err(error) if error.kind() == ErrorKind::PermissionDenied && user == found.uid() => {}
                Err(error) if self.is_required => return Err(error),
                _ => {}
            }
        }
        file.set_permissions(Permissions::from_mode(if found.is_dir() { self.folder_mode } else { self.file_mode }))
    }

    /// Creates a file that must not exist yet, and syncs it.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result {
        let write = || {
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
            self.adopt(&file)?;
            file.write_all(bytes)?;
            file.sync_all()
        };
        write().map_err(EditError::writing(path))
    }

    pub fn create_folder(&self, path: &Path) -> Result {
        fs::create_dir(path).and_then(|()| self.adopt(&File::open(path)?)).map_err(EditError::writing(path))
    }
}

/// Makes the folder's list of names survive a power cut.
pub fn sync_folder(path: &Path) -> Result {
    File::open(path).and_then(|folder| folder.sync_all()).map_err(EditError::writing(path))
}

pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn remove_folder(path: &Path) -> Result {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(EditError::writing(path)(error)),
        _ => Ok(()),
    }
}

/// Renames, unless that would replace something.
pub fn rename_new(from: &Path, to: &Path) -> Result {
    match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Some file systems know no flags.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) if to.symlink_metadata().is_err() => fs::rename(from, to),
        outcome => outcome.map_err(io::Error::from),
    }
    .map_err(EditError::writing(to))
}

/// Gives each folder the other's name, in one step.
pub fn exchange(staged: &Path, live: &Path) -> Result {
    match renameat_with(CWD, staged, CWD, live, RenameFlags::EXCHANGE) {
        // Two renames would leave a moment without a log, and Kafka starts afresh on such a directory.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP | Errno::XDEV | Errno::BUSY) => Err(cannot_exchange(live)),
        outcome => outcome.map_err(|errno| EditError::writing(live)(errno.into())),
    }
}

pub fn cannot_exchange(live: &Path) -> EditError {
    EditError::refused(
        format!("{} is a mount point, or its file system cannot exchange two folders in one step", live.display()),
        "copy the node's directory to a local disk, edit the copy, and put that back",
    )
}

/// The absolute path without links, though its end need not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            std::path::Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Refuses a place inside a log directory, where a stray folder stops Kafka and a stray snapshot replaces its state.
pub fn require_outside_log_directories<'a>(
    path: &Path,
    flag: &str,
    nodes: impl IntoIterator<Item = &'a Node>,
) -> Result {
    let known: Vec<PathBuf> =
        nodes.into_iter().flat_map(|node| &node.disks).map(|disk| resolved(&disk.folder.path)).collect();
    let is_log_directory = |folder: &&Path| {
        known.iter().any(|disk| disk == folder)
            || folder.join(names::META_PROPERTIES).exists()
            || folder.ends_with(names::METADATA_PARTITION) && folder.exists()
    };
    match resolved(path).ancestors().find(is_log_directory) {
        Some(directory) => refuse(
            format!("{} is inside Kafka's log directory {}", path.display(), directory.display()),
            format!("give {flag} a place outside every log directory"),
        ),
        None => Ok(()),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub size: u64,
    pub crc32c: u32,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, crc32c: crc32c::crc32c(bytes) }
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let read = || {
            let (file, mut window, mut digest) = (File::open(path)?, vec![0; 256 << 10], Self::of(&[]));
            loop {
                match file.read_at(&mut window, digest.size)? {
                    0 => return Ok(digest),
                    count => {
                        digest.size += count as u64;
                        digest.crc32c = crc32c::crc32c_append(digest.crc32c, &window[..count]);
                    }
                }
            }
        };
        Ok(read().map_err(ReadError::reading(path))?)
    }
}

/// The files that say what a node holds and has promised, by name. Kafka rebuilds the others at each start.
pub type Fingerprint = BTreeMap<String, Digest>;

pub fn is_fingerprinted(name: &str) -> bool {
    name == names::QUORUM_STATE || LogFile::parse(name).is_some()
}

pub fn fingerprint(folder: &Path) -> Result<Fingerprint> {
    let digest = |file: &SourceFile| Ok((file.name().to_owned(), Digest::of_file(&file.path)?));
    listing(folder)?.files.iter().filter(|file| is_fingerprinted(file.name())).map(digest).collect()
}

/// A folder that does not exist lists as empty.
pub fn listing(path: &Path) -> Result<Folder> {
    Ok(if path.exists() { Folder::read(path)? } else { Folder { path: path.to_owned(), ..Folder::default() } })
}
