//! Who may use a file, and how much room its volume has.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{StatVfsMountFlags, statvfs};

pub const ROOT: u32 = 0;
pub const READ: u32 = 0o4;
pub const WRITE: u32 = 0o2;
pub const ENTER: u32 = 0o1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    pub user: u32,
    pub group: u32,
    pub mode: u32,
}

impl Access {
    pub fn of(file: &Metadata) -> Self {
        Self { user: file.uid(), group: file.gid(), mode: super::file::mode(file) }
    }

    /// Whether the mode gives all of `rights` to a user who is in `group`.
    pub fn allows(self, user: u32, group: u32, rights: u32) -> bool {
        let granted = if self.user == user {
            self.mode >> 6
        } else if self.group == group {
            self.mode >> 3
        } else {
            self.mode
        };
        granted & rights == rights
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Volume {
    /// For anyone but root, who may have a reserve.
    pub free_bytes: u64,
    /// False if it has run out of inodes.
    pub takes_more_files: bool,
    pub is_read_only: bool,
}

impl Volume {
    /// `None` for a file system that does not tell its size.
    pub fn holding(path: &Path) -> io::Result<Option<Self>> {
        let found = statvfs(path)?;
        let volume = Self {
            free_bytes: found.f_bavail.saturating_mul(found.f_frsize),
            takes_more_files: found.f_files == 0 || found.f_favail > 0,
            is_read_only: found.f_flag.contains(StatVfsMountFlags::RDONLY),
        };
        Ok((found.f_blocks > 0).then_some(volume))
    }
}
