//! The one writer of files that must survive a power cut.
//!
//! What is new is built under a name of its own and gets its real name last, so it is either whole or absent.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use super::Ownership;
use super::file::has_name;

pub const UNFINISHED_SUFFIX: &str = ".kraftlog-unfinished";

type Result<T = ()> = std::result::Result<T, WriteError>;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct WriteError {
    pub path: PathBuf,
    pub source: io::Error,
}

impl WriteError {
    /// For `map_err`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self { path: path.to_owned(), source }
    }
}

/// A file or folder that is being built. Dropping it removes it.
///
/// It is locked, which tells a run that is at work on it from one that has died and left it behind.
#[derive(Debug)]
pub struct Unfinished {
    handle: File,
    path: PathBuf,
    destination: PathBuf,
}

impl Unfinished {
    /// Fails with `AlreadyExists` if the destination does, and with `ResourceBusy` if another run is building it.
    pub fn file(destination: &Path, ownership: Ownership) -> Result<Self> {
        Self::begin(destination, ownership, Ownership::create_file)
    }

    /// Like [`Self::file`]. Its caller syncs the files and folders that it puts inside.
    pub fn folder(destination: &Path, ownership: Ownership) -> Result<Self> {
        Self::begin(destination, ownership, Ownership::create_folder)
    }

    fn begin(
        destination: &Path,
        ownership: Ownership,
        create: fn(&Ownership, &Path) -> io::Result<File>,
    ) -> Result<Self> {
        let failed = WriteError::at(destination);
        // This drops a final slash.
        let mut path: PathBuf = destination.components().collect();
        path.as_mut_os_string().push(UNFINISHED_SUFFIX);
        create_folders(parent(&path))?;
        remove_leftover(&path).map_err(&failed)?;
        let handle = create(&ownership, &path).map_err(as_race).map_err(&failed)?;
        claim(&handle, &path).map_err(&failed)?;
        let unfinished = Self { handle, path, destination: destination.components().collect() };
        if destination.symlink_metadata().is_ok() {
            return Err(failed(Errno::EXIST.into()));
        }
        ownership.adopt(&unfinished.handle).map_err(&failed)?;
        Ok(unfinished)
    }

    /// Where it is being built.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gives it its name, but never in place of another. After a failure it does not have that name.
    pub fn publish(self) -> Result {
        self.handle.sync_all().map_err(WriteError::at(&self.destination))?;
        rename_new(&self.path, &self.destination)?;
        sync(parent(&self.destination)).inspect_err(|_| _ = rename_new(&self.destination, &self.path))
    }
}

impl Write for Unfinished {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.handle.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        // Once it is published, the name may be another run's. What stays after a failure here, the next run removes.
        if has_name(&self.handle, &self.path) {
            let _ = remove(&self.path);
        }
    }
}

/// Only the holder of the lock may fill, rename or remove what is at `path`.
fn claim(handle: &File, path: &Path) -> io::Result<()> {
    match handle.try_lock() {
        Ok(()) if has_name(handle, path) => Ok(()),
        Ok(()) | Err(TryLockError::WouldBlock) => Err(busy()),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn remove_leftover(path: &Path) -> io::Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if !found.is_file() && !found.is_dir() {
        return Err(io::Error::other(format!("{} is in the way", path.display())));
    }
    // NFS locks only files that are open for writing.
    let handle = File::options().read(true).write(found.is_file()).open(path).map_err(as_race)?;
    claim(&handle, path)?;
    remove(path).map_err(|error| error.source)
}

/// A name that has come or gone since the last look is another run's doing.
fn as_race(error: io::Error) -> io::Error {
    if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) { busy() } else { error }
}

fn busy() -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, "another kraftlog is writing it")
}

/// Writes a file that must not exist yet, whole or not at all.
pub fn publish(path: &Path, bytes: &[u8], ownership: Ownership) -> Result {
    let mut file = Unfinished::file(path, ownership)?;
    file.write_all(bytes).map_err(WriteError::at(path))?;
    file.publish()
}

/// Creates and syncs a file, in a folder that the caller is building.
pub fn write_new(path: &Path, bytes: &[u8], ownership: Ownership) -> Result {
    let write = || {
        let mut file = ownership.create_file(path)?;
        ownership.adopt(&file)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().map_err(WriteError::at(path))
}

/// Adds to the end of an existing file, in a folder that the caller has locked.
pub fn append(path: &Path, bytes: &[u8]) -> Result {
    let write = || {
        let mut file = File::options().append(true).open(path)?;
        file.write_all(bytes)?;
        file.sync_data()
    };
    write().map_err(WriteError::at(path))
}

#[cfg(feature = "network")]
pub fn truncate(path: &Path, size: u64) -> Result {
    let cut = |file: File| file.set_len(size).and_then(|()| file.sync_all());
    File::options().write(true).open(path).and_then(cut).map_err(WriteError::at(path))
}

/// Creates one folder, which must not exist yet.
pub fn create_folder(path: &Path, ownership: Ownership) -> Result {
    ownership.create_folder(path).and_then(|folder| ownership.adopt(&folder)).map_err(WriteError::at(path))
}

/// Creates a folder and those above it, as far as they are missing.
pub fn create_folders(path: &Path) -> Result {
    let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
    let missing: Vec<&Path> = path.ancestors().take_while(is_missing).collect();
    fs::create_dir_all(path).map_err(WriteError::at(path))?;
    missing.into_iter().map(parent).try_for_each(sync)
}

/// Makes a file's bytes, or a folder's list of names, survive a power cut.
pub fn sync(path: &Path) -> Result {
    File::open(path).and_then(|file| file.sync_all()).map_err(WriteError::at(path))
}

/// Removes a file, or a folder with all that is in it, if it is there.
pub fn remove(path: &Path) -> Result {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    };
    match removed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.map_err(WriteError::at(path)),
    }
}

/// Renames, unless that would replace something.
pub fn rename_new(from: &Path, to: &Path) -> Result {
    let renamed = match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Some file systems know no flags.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) if to.symlink_metadata().is_err() => fs::rename(from, to),
        outcome => outcome.map_err(io::Error::from),
    };
    renamed.map_err(WriteError::at(to))
}

/// Gives each folder the other's name, in one step. Fails with `Unsupported` where that cannot be done.
pub fn exchange(one: &Path, other: &Path) -> Result {
    let cause = |errno| match errno {
        Errno::INVAL | Errno::NOSYS | Errno::NOTSUP | Errno::XDEV | Errno::BUSY => ErrorKind::Unsupported.into(),
        errno => io::Error::from(errno),
    };
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).map_err(cause).map_err(WriteError::at(other))
}

pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
