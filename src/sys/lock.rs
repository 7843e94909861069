//! Kafka's own lock on a log directory, and other signs that a process is using one.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use rustix::process::{Flock, FlockType, fcntl_getlk};

use super::file::{Identity, has_name, mode};
use super::{Ownership, WriteError, durable};

/// A POSIX lock, as Java takes it. The process loses it on closing any handle to the file, so nothing may open
/// that file while this lives. That includes [`is_locked`], and so finding nodes.
#[derive(Debug)]
pub struct Lock {
    _held: File,
    created: Option<PathBuf>,
}

impl Lock {
    /// `None` if another process has it. A lock file that is missing is made, and removed again at the end.
    pub fn take(path: &Path, ownership: Ownership) -> Result<Option<Self>, WriteError> {
        let is_new = !path.exists();
        // It has its owner before it has its name, because a lock file that root owns stops Kafka.
        if is_new && let Err(error) = durable::publish(path, &[], ownership) {
            let is_race = matches!(error.source.kind(), ErrorKind::AlreadyExists | ErrorKind::ResourceBusy);
            return if is_race { Ok(None) } else { Err(error) };
        }
        let file = File::options().write(true).open(path).map_err(WriteError::at(path))?;
        match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            // Whoever held it last may have deleted it between our opening and locking it.
            Ok(()) if has_name(&file, path) => Ok(Some(Self { _held: file, created: is_new.then(|| path.to_owned()) })),
            Ok(()) | Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
            Err(errno) => Err(WriteError::at(path)(errno.into())),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some(path) = &self.created {
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether another process holds a [`Lock`] on the file. Asking takes no lock.
pub fn is_locked(path: &Path) -> bool {
    let holder = |file: File| fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok().flatten();
    path.is_file() && File::open(path).ok().and_then(holder).is_some()
}

/// Whether [`is_open_for_writing`] can ever say yes. It needs Linux's `/proc`.
pub fn shows_open_files() -> bool {
    Path::new("/proc/self/fd").is_dir()
}

/// Whether a process has the file open for writing, as far as Linux shows.
pub fn is_open_for_writing(path: &Path) -> bool {
    const OWNER_WRITES: u32 = 0o200;
    let Some(identity) = Identity::at(path) else { return false };
    let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    entries(Path::new("/proc")).flat_map(|process| entries(&process.join("fd"))).any(|handle| {
        handle.read_link().is_ok_and(|opened| opened.file_name() == path.file_name())
            && handle.symlink_metadata().is_ok_and(|link| mode(&link) & OWNER_WRITES != 0)
            && Identity::at(&handle) == Some(identity)
    })
}
