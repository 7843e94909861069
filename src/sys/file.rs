//! Reading a file at a position, and what the system knows about a file.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Fills `buffer` from `position` and returns the count of bytes. Fewer than fit means that the file ends there.
pub fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read_at(&mut buffer[filled..], position + filled as u64) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Whether keeping this file open leaves the process half of the handles that it may have.
pub fn may_stay_open(file: &File) -> bool {
    // A new handle gets the lowest free number, so its number counts those in use.
    let in_use = file.as_raw_fd().unsigned_abs();
    getrlimit(Resource::Nofile).current.is_none_or(|limit| u64::from(in_use) < limit / 2)
}

/// Raises the limit on open files as far as the process is allowed to.
pub fn allow_more_open_files() -> io::Result<()> {
    let limit = getrlimit(Resource::Nofile);
    Ok(setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit })?)
}

pub fn is_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.file_type().is_fifo())
}

/// What messages call the SOURCE `-`.
pub const STANDARD_INPUT: &str = "/dev/stdin";

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new(STANDARD_INPUT)
}

/// Tells a file from every other on this machine, whatever its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino() }
    }

    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }
}

/// Whether `path` still leads to this open file.
pub fn has_name(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|open| Identity::at(path) == Some(Identity::of(&open)))
}

/// A path that does not exist yet counts as on the file system where it would be made.
pub fn share_file_system(one: &Path, other: &Path) -> bool {
    let device = |path: &Path| Some(std::path::absolute(path).ok()?.ancestors().find_map(Identity::at)?.device);
    device(one) == device(other)
}

/// It does not see a folder that is mounted from the same file system as its parent.
pub fn is_mount_point(folder: &Path) -> bool {
    folder.exists() && !share_file_system(folder, &folder.join(".."))
}

/// Who may read, write and run the file.
pub fn mode(file: &Metadata) -> u32 {
    file.mode() & 0o777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode & 0o777))
}
