//! Kafka's own lock on a log directory, which keeps it from starting during an edit.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

use super::error::{EditError, Result};
use super::files::Ownership;
use crate::log::names;

/// A POSIX lock, as Java takes it. The process loses it on closing any handle to the file, so nothing may open
/// `.lock` while this lives, and that includes finding nodes.
#[derive(Debug)]
pub struct Lock {
    _held: File,
    created: Option<PathBuf>,
}

impl Lock {
    pub fn take(directory: &Path, ownership: Ownership) -> Result<Self> {
        let path = directory.join(names::LOCK);
        let failed = EditError::writing(&path);
        let (file, is_new) = match File::options().write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // It gets its name last, because a lock file that root owns stops Kafka.
                let unnamed = tempfile::Builder::new().prefix(".lock-").tempfile_in(directory).map_err(&failed)?;
                ownership.adopt(unnamed.as_file()).map_err(&failed)?;
                (unnamed.persist_noclobber(&path).map_err(|error| failed(error.error))?, true)
            }
            opened => (opened.map_err(&failed)?, false),
        };
        match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::AGAIN | Errno::ACCESS) => return Err(running(directory)),
            outcome => outcome.map_err(|errno| failed(errno.into()))?,
        }
        // Whoever held it last may have deleted it between our opening and locking it.
        if path.metadata().ok().map(|named| named.ino()) != file.metadata().ok().map(|held| held.ino()) {
            return Err(running(directory));
        }
        drop(failed);
        Ok(Self { _held: file, created: is_new.then_some(path) })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(path) = &self.created {
            let _ = fs::remove_file(path);
        }
    }
}

pub fn running(directory: &Path) -> EditError {
    EditError::refused(
        format!("{} is in use by a running process", directory.display()),
        "stop Kafka on that node first; while a quorum is alive, Kafka's admin tools are the safer way to change it",
    )
}

/// Whether a process has the file open for writing, as far as Linux shows.
///
/// Kafka opens its metadata log before a broker takes the lock, and people delete `.lock`.
pub fn is_open_for_writing(path: &Path) -> bool {
    const OWNER_WRITES: u32 = 0o200;
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries(Path::new("/proc")).flat_map(|process| entries(&process.join("fd"))).any(|handle| {
        handle.read_link().is_ok_and(|opened| opened.file_name() == path.file_name())
            && handle.symlink_metadata().is_ok_and(|link| link.mode() & OWNER_WRITES != 0)
            && identity(&handle).is_some_and(|opened| Some(opened) == identity(path))
    })
}
