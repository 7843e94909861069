//! One file of a SOURCE, on disk or in an archive, and the safe way to its bytes.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::compression::{Compression, UntilCut, head_of, plain_name};
use super::holder::Chunks;
use super::{Holder, ReadError, limits};
use crate::sys::file::{may_stay_open, read_at};
use crate::sys::mapping::{Mmap, map};
use crate::sys::memory;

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
    /// In memory too, but compressed.
    Chunked(Arc<Chunks>),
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

    pub(super) fn in_chunks(path: PathBuf, chunks: Chunks) -> Self {
        Self { path, size: chunks.size(), origin: Origin::Chunked(chunks.into()) }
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

    /// Readies a segment or snapshot: unpacks it if it is compressed, and holds it open if it may change.
    pub fn for_scanning(mut self, is_running: bool) -> Result<Self, ReadError> {
        if plain_name(self.name()) != self.name() {
            self = self.unpacked()?;
        }
        if matches!(self.origin, Origin::AtRest { is_recent, .. } if is_recent || is_running) {
            let handle = self.handle()?;
            self.origin = Origin::Changing(may_stay_open(&handle).then_some(handle));
        }
        Ok(self)
    }

    /// The file itself, unless it is compressed.
    pub fn unpacked(self) -> Result<Self, ReadError> {
        match Compression::of(&self.head(Compression::MAGIC_BYTES)?) {
            Some(compression) => {
                self.decompressed(compression).map_err(|error| ReadError::unpacking(&self.path, error))
            }
            None => Ok(self),
        }
    }

    fn decompressed(&self, compression: Compression) -> io::Result<Self> {
        let mut decoder = compression.decoder(self.reader());
        // A file that gives nothing at all is broken, and not just cut.
        let head = head_of(&mut decoder, 1)?;
        Holder::default().read(self.path.clone(), None, head.as_slice().chain(UntilCut::new(decoder)))
    }

    /// The file from its start, as a stream.
    pub fn reader(&self) -> impl Read {
        Parts { file: self, position: 0 }
    }

    /// The whole file: mapped if it is at rest, read if it may change.
    pub fn contents(&self) -> Result<Contents, ReadError> {
        let failed = ReadError::reading(&self.path);
        match &self.origin {
            Origin::Unpacked(contents) => Ok(contents.clone()),
            Origin::Chunked(_) => Ok(Contents::Held(self.part(0, usize::MAX)?.into())),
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
        self.read_window(position as u64, count, &mut bytes)?;
        Ok(bytes)
    }

    /// Replaces `buffer` with up to `count` bytes from `position`; fewer means that the file ends there.
    pub fn read_window(&self, position: u64, count: usize, buffer: &mut Vec<u8>) -> Result<(), ReadError> {
        let failed = ReadError::reading(&self.path);
        match &self.origin {
            Origin::AtRest { .. } | Origin::Changing(_) => {
                read_range(&*self.handle()?, position, count, buffer).map_err(failed)
            }
            Origin::Chunked(chunks) => {
                chunks.read_range(position, count, buffer).map_err(|error| ReadError::unpacking(&self.path, error))
            }
            Origin::Unpacked(_) | Origin::Skipped => {
                let contents = self.contents()?;
                let rest = contents.get(position as usize..).unwrap_or_default();
                buffer.clear();
                memory::append(buffer, &rest[..count.min(rest.len())]).map_err(failed)
            }
        }
    }

    /// The same file, which stays the same from one read to the next even if it is renamed or replaced.
    pub fn held_open(&self) -> Result<Self, ReadError> {
        match self.origin {
            Origin::Changing(None) => Ok(Self { origin: Origin::Changing(Some(self.handle()?)), ..self.clone() }),
            _ => Ok(self.clone()),
        }
    }

    /// Whether [`Self::contents`] would have to copy all of it into memory.
    pub fn is_read_in_windows(&self) -> bool {
        matches!(self.origin, Origin::Changing(_) | Origin::Chunked(_))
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

struct Parts<'a> {
    file: &'a SourceFile,
    position: usize,
}

impl Read for Parts<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let part = self.file.part(self.position, buffer.len()).map_err(io::Error::other)?;
        self.position += part.len();
        part.as_slice().read(buffer)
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
