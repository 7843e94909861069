//! A file that is read piece by piece. It is never mapped, since a running broker may cut it at any time.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::DumpError;
use crate::files::ReadError;
use crate::sys::file::read_at;

pub struct Input {
    pub path: PathBuf,
    /// When it was opened. What is appended later is not read.
    pub size: u64,
    origin: Origin,
}

enum Origin {
    File(File),
    #[cfg(any(test, fuzzing))]
    Memory(Vec<u8>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let opened = path.metadata().and_then(|found| match found.is_file() {
            true => Ok((found.len(), File::open(path)?)),
            false => Err(io::Error::other("it is not a regular file")),
        });
        let (size, file) = opened.map_err(ReadError::reading(path))?;
        Ok(Self { path: path.into(), size, origin: Origin::File(file) })
    }

    #[cfg(any(test, fuzzing))]
    pub fn in_memory(bytes: &[u8]) -> Self {
        Self { path: PathBuf::new(), size: bytes.len() as u64, origin: Origin::Memory(bytes.into()) }
    }

    /// `count` bytes from `position`, or as many as the file has.
    pub fn read(&self, position: u64, count: usize) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        self.read_into(position, count, &mut bytes).map(|()| bytes)
    }

    pub fn read_all(&self) -> Result<Vec<u8>, ReadError> {
        self.read(0, usize::MAX)
    }

    /// Like [`Self::read`], in place of what `bytes` holds.
    pub fn read_into(&self, position: u64, count: usize, bytes: &mut Vec<u8>) -> Result<(), ReadError> {
        let count = self.size.saturating_sub(position).min(count as u64) as usize;
        let mut fill = || -> io::Result<()> {
            bytes.try_reserve(count.saturating_sub(bytes.len()))?;
            bytes.resize(count, 0);
            match &self.origin {
                Origin::File(file) if read_at(file, bytes, position)? == count => Ok(()),
                Origin::File(_) => Err(io::ErrorKind::UnexpectedEof.into()),
                #[cfg(any(test, fuzzing))]
                Origin::Memory(all) => io::Read::read_exact(&mut &all[all.len().min(position as usize)..], bytes),
            }
        };
        fill()
            .map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other("it shrank while it was being read"),
                _ => error,
            })
            .map_err(ReadError::reading(&self.path))
    }

    pub fn damaged(&self, position: u64, reason: impl ToString) -> DumpError {
        DumpError::Damaged { path: self.path.clone(), position, reason: reason.to_string() }
    }
}
