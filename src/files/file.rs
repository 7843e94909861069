//! One file of a SOURCE, on disk or in an archive, and the safe way to its bytes.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{ReadError, limits};
use crate::sys::file::{may_stay_open, read_at};
use crate::sys::mapping::{Mmap, map};
use crate::sys::memory;
use crate::words;

/// A file that was written this recently may belong to a node whose lock we cannot see.
const SETTLING_TIME: Duration = Duration::from_secs(60);

/// All of a file's bytes. Clones share them.
#[derive(Debug, Clone)]
pub enum Contents {
    Mapped(Arc<Mmap>),
    Held(Arc<Vec<u8>>),
}

impl Deref for Contents {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(mapping) => mapping,
            Self::Held(bytes) => bytes,
        }
    }
}

#[derive(Debug, Clone)]
pub struct SourceFile {
    /// Inside an archive, the archive's path followed by the entry's.
    pub path: PathBuf,
    /// When it was listed.
    pub size: u64,
    origin: Origin,
}

#[derive(Debug, Clone)]
enum Origin {
    /// On disk and not being written. Loaded on first use.
    AtRest {
        loaded: Arc<OnceLock<Contents>>,
        is_recent: bool,
    },
    /// On disk and liable to change, so never mapped. The handle outlasts a rename or deletion.
    /// A file that got none, since a process may hold only so many, is opened for each read.
    Changing(Option<Arc<File>>),
    Unpacked(Contents),
    /// In an archive, and of no use to us.
    Skipped,
}

impl SourceFile {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        Ok(Self::on_disk(path.to_owned(), &path.metadata().map_err(ReadError::reading(path))?))
    }

    pub fn on_disk(path: PathBuf, metadata: &Metadata) -> Self {
        let age = metadata.modified().ok().and_then(|modified| modified.elapsed().ok());
        let is_recent = age.is_none_or(|age| age < SETTLING_TIME);
        Self { path, size: metadata.len(), origin: Origin::AtRest { loaded: Arc::default(), is_recent } }
    }

    pub fn in_memory(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self { path, size: bytes.len() as u64, origin: Origin::Unpacked(Contents::Held(bytes.into())) }
    }

    pub fn skipped(path: PathBuf, size: u64) -> Self {
        Self { path, size, origin: Origin::Skipped }
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self.origin, Origin::AtRest { .. } | Origin::Changing(_))
    }

    /// Readies a segment or snapshot: unpacks it if it is gzipped, and holds it open if it may change.
    pub fn for_scanning(mut self, is_running: bool) -> Result<Self, ReadError> {
        if self.name().ends_with(".gz") {
            return self.gunzipped();
        }
        if matches!(self.origin, Origin::AtRest { is_recent, .. } if is_recent || is_running) {
            let handle = self.handle()?;
            self.origin = Origin::Changing(may_stay_open(&handle).then_some(handle));
        }
        Ok(self)
    }

    pub fn gunzipped(self) -> Result<Self, ReadError> {
        let unpacked = gunzip(&self.contents()?, limits::UNPACKED_BYTES);
        let bytes = unpacked.map_err(|error| ReadError::unpacking(&self.path, error))?;
        Ok(Self::in_memory(self.path, bytes))
    }

    /// The whole file: mapped if it is at rest, read if it may change.
    pub fn contents(&self) -> Result<Contents, ReadError> {
        let failed = ReadError::reading(&self.path);
        match &self.origin {
            Origin::Unpacked(contents) => Ok(contents.clone()),
            Origin::Skipped => Err(failed(io::Error::other("it is not unpacked from archives"))),
            Origin::Changing(_) => read_whole(&*self.handle()?).map_err(failed),
            Origin::AtRest { loaded, is_recent } => {
                if let Some(contents) = loaded.get() {
                    return Ok(contents.clone());
                }
                let file = self.handle()?;
                // Some file systems cannot map at all.
                let mapping = if *is_recent { None } else { map(&file).ok() };
                match mapping {
                    Some(mapping) => Ok(loaded.get_or_init(|| Contents::Mapped(mapping.into())).clone()),
                    None => read_whole(&file).map_err(failed),
                }
            }
        }
    }

    /// A properties file or another small side file.
    pub fn read_small(&self) -> Result<Vec<u8>, ReadError> {
        if self.size > limits::TEXT_FILE_BYTES {
            return Err(ReadError::oversized_text(&self.path));
        }
        self.head(limits::TEXT_FILE_BYTES as usize)
    }

    /// Up to `count` bytes from the start.
    pub fn head(&self, count: usize) -> Result<Vec<u8>, ReadError> {
        self.part(0, count)
    }

    /// Up to `count` bytes from `position`.
    pub fn part(&self, position: usize, count: usize) -> Result<Vec<u8>, ReadError> {
        let mut bytes = Vec::new();
        let (failed, start) = (ReadError::reading(&self.path), position as u64);
        match &self.origin {
            Origin::AtRest { .. } | Origin::Changing(_) => {
                read_range(&*self.handle()?, start, count, &mut bytes).map_err(failed)?;
            }
            Origin::Unpacked(_) | Origin::Skipped => {
                let contents = self.contents()?;
                let rest = contents.get(position..).unwrap_or_default();
                memory::append(&mut bytes, &rest[..count.min(rest.len())]).map_err(failed)?;
            }
        }
        Ok(bytes)
    }

    /// Whether it may change, and so has to be read piece by piece.
    pub fn is_changing(&self) -> bool {
        matches!(self.origin, Origin::Changing(_))
    }

    /// Whether the file has another size than `size`, or has left its place.
    pub fn has_changed_from(&self, size: u64) -> bool {
        self.is_changing() && self.path.metadata().ok().is_none_or(|now| now.len() != size)
    }

    /// For a file on disk.
    pub fn handle(&self) -> Result<Arc<File>, ReadError> {
        let opened = match &self.origin {
            Origin::Changing(Some(held)) => return Ok(held.clone()),
            // Kafka keeps a file under this other name for a minute before it deletes it.
            Origin::Changing(None) if !self.path.exists() => File::open(self.path.with_added_extension("deleted")),
            _ => File::open(&self.path),
        };
        opened.map(Arc::new).map_err(ReadError::reading(&self.path))
    }
}

fn gunzip(packed: &[u8], limit_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match memory::append_all(&mut bytes, flate2::bufread::MultiGzDecoder::new(packed).take(limit_bytes + 1)) {
        Err(error) if bytes.is_empty() || error.kind() == io::ErrorKind::OutOfMemory => Err(error),
        _ if bytes.len() as u64 > limit_bytes => {
            Err(limits::exceeded(format!("it unpacks to more than {}", words::limit(limit_bytes))))
        }
        // What a cut file held is still evidence. The stray byte makes it end torn, even if cut between batches.
        Err(_) => memory::append(&mut bytes, &[0]).map(|()| bytes),
        Ok(()) => Ok(bytes),
    }
}

fn read_whole(file: &File) -> io::Result<Contents> {
    let mut bytes = Vec::new();
    read_range(file, 0, usize::MAX, &mut bytes)?;
    Ok(Contents::Held(bytes.into()))
}

/// Replaces `buffer` with up to `count` bytes from `position`; fewer means that the file ends there.
pub fn read_range(file: &File, position: u64, count: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
    let available = usize::try_from(file.metadata()?.len().saturating_sub(position)).unwrap_or(usize::MAX);
    let wanted = count.min(available);
    buffer.try_reserve_exact(wanted.saturating_sub(buffer.len()))?;
    buffer.resize(wanted, 0);
    let filled = read_at(file, buffer, position)?;
    buffer.truncate(filled);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gzipped_file_unpacks_up_to_the_limit_and_no_further() {
        const LIMIT: u64 = 1 << 20;
        let zeros = |count| {
            let mut packed = Vec::new();
            flate2::read::GzEncoder::new(io::repeat(0).take(count), Default::default())
                .read_to_end(&mut packed)
                .unwrap();
            packed
        };
        assert_eq!(gunzip(&zeros(LIMIT), LIMIT).unwrap().len() as u64, LIMIT);
        assert_eq!(gunzip(&zeros(LIMIT + 1), LIMIT).unwrap_err().to_string(), "it unpacks to more than 1 MiB");
    }
}
