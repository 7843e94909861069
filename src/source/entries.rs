//! Goes once through a file or a pipe, and through every archive and compression inside it.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use zip::result::ZipError;

use super::packaging::{HEAD_BYTES, Packaging, has_archive_name};
use crate::files::compression::{UntilCut, head_of};
use crate::files::{ReadError, limits};
use crate::log::names::LogFile;
use crate::sys::memory;
use crate::words;

const READ_BYTES: usize = 64 << 10;

pub enum Entry<'a> {
    Folder,
    File {
        size: u64,
        reader: &'a mut dyn Read,
    },
    Link,
    HardLink {
        target: PathBuf,
    },
    /// An archive or a compressed file. What it holds follows.
    Packed {
        size: u64,
    },
    /// A further tar in the same stream, whose entries follow. It is no part of the first.
    NextArchive,
    /// The content of a pipe or of a compressed file, if that is no archive.
    Stream(&'a mut dyn Read),
    /// A packed file that could not be read to its end. What came out of it is not to be trusted.
    Failed(ReadError),
}

/// Gets each entry with its path, which begins with the paths of the archives around it.
pub type Visit<'a> = &'a mut dyn FnMut(PathBuf, Entry<'_>) -> io::Result<()>;

pub struct Entries<'a> {
    visit: Visit<'a>,
    /// The most entries that an archive may have, with those of the archives in it.
    pub limit: usize,
    count: usize,
    /// The archives and compressions around the bytes that are being read.
    layers: usize,
}

/// The path with which the paths of a source's entries begin.
pub fn root_of(source: &Path) -> PathBuf {
    source.components().filter(|part| *part != Component::CurDir).collect()
}

impl<'a> Entries<'a> {
    pub fn new(visit: Visit<'a>) -> Self {
        Self { visit, limit: limits::ARCHIVE_ENTRIES, count: 0, layers: 0 }
    }

    pub fn of_file(&mut self, path: &Path) -> Result<(), ReadError> {
        let mut file = BufReader::with_capacity(READ_BYTES, File::open(path).map_err(ReadError::reading(path))?);
        let outcome = match Packaging::of(file.fill_buf().map_err(ReadError::reading(path))?) {
            // A zip has its list of entries at its end. On disk, that can be reached without holding the rest.
            Some(Packaging::Zip) => self.layer(|entries| entries.zip(&root_of(path), file)),
            _ => self.unpack(&root_of(path), &mut file),
        };
        outcome.map_err(|error| ReadError::unpacking(path, error))
    }

    pub fn of_stream(&mut self, path: &Path, reader: &mut dyn Read) -> Result<(), ReadError> {
        let outcome = self.unpack(&root_of(path), &mut BufReader::with_capacity(READ_BYTES, reader));
        outcome.map_err(|error| ReadError::unpacking(path, error))
    }

    fn unpack(&mut self, path: &Path, reader: &mut dyn Read) -> io::Result<()> {
        let head = head_of(&mut *reader, HEAD_BYTES)?;
        let mut reader = head.as_slice().chain(reader);
        match Packaging::of(&head) {
            Some(Packaging::Tar) => self.layer(|entries| entries.tars(path, &mut reader)),
            Some(Packaging::Zip) => self.layer(|entries| entries.zip(path, io::Cursor::new(whole(reader)?))),
            Some(Packaging::Compressed(kind)) => self.layer(|entries| entries.unpack(path, &mut kind.decoder(reader))),
            Some(Packaging::Other(what)) => Err(io::Error::new(io::ErrorKind::Unsupported, what)),
            None => (self.visit)(path.to_owned(), Entry::Stream(&mut UntilCut::new(reader))),
        }
    }

    fn layer(&mut self, read: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        if self.layers == limits::PACKING_LAYERS {
            let limit = limits::PACKING_LAYERS;
            return Err(limits::exceeded(format!("it has more than {limit} layers of archives and compression")));
        }
        self.layers += 1;
        let outcome = read(self);
        self.layers -= 1;
        outcome
    }

    /// A file in an archive.
    fn member(&mut self, path: PathBuf, size: u64, reader: &mut dyn Read) -> io::Result<()> {
        let head = head_of(&mut *reader, HEAD_BYTES)?;
        let reader = &mut head.as_slice().chain(reader);
        let is_log_file = path.file_name().and_then(|name| LogFile::parse_loosely(name.to_str()?)).is_some();
        let is_opened = match Packaging::of(&head) {
            // A compressed segment stays so, as it does in a folder.
            _ if is_log_file => false,
            Some(Packaging::Tar | Packaging::Compressed(_)) => true,
            _ => has_archive_name(&path),
        };
        if !is_opened {
            return (self.visit)(path, Entry::File { size, reader });
        }
        (self.visit)(path.clone(), Entry::Packed { size })?;
        match self.unpack(&path, reader) {
            // The limits are those of the whole source.
            Err(error) if matches!(error.kind(), io::ErrorKind::FileTooLarge | io::ErrorKind::OutOfMemory) => {
                Err(error)
            }
            Err(error) => (self.visit)(path.clone(), Entry::Failed(ReadError::unpacking(&path, error))),
            Ok(()) => Ok(()),
        }
    }

    /// A loop over pods writes one tar after another, all with the same paths. So each further one gets a path of its own.
    fn tars(&mut self, root: &Path, reader: &mut dyn Read) -> io::Result<()> {
        self.tar(root, reader)?;
        let mut number = 1;
        // Reading to the end also verifies the compression's checksum, and lets the writer of a pipe finish.
        loop {
            let block = head_of(&mut *reader, HEAD_BYTES)?;
            if Packaging::of(&block) == Some(Packaging::Tar) {
                number += 1;
                let next_root = root.join(format!("archive-{number}"));
                (self.visit)(next_root.clone(), Entry::NextArchive)?;
                self.tar(&next_root, &mut block.as_slice().chain(&mut *reader))?;
            } else if block.iter().any(|byte| *byte != 0) {
                return io::copy(reader, &mut io::sink()).map(drop);
            } else if block.is_empty() {
                return Ok(());
            }
        }
    }

    fn tar(&mut self, root: &Path, reader: &mut dyn Read) -> io::Result<()> {
        (self.visit)(root.to_owned(), Entry::Folder)?;
        let allowed_until = Cell::new(limits::ENTRY_HEADER_BYTES);
        let mut archive = tar::Archive::new(TarInput { reader, position: 0, allowed_until: &allowed_until });
        for entry in archive.entries()? {
            self.count(1)?;
            let mut entry = entry?;
            let (path, kind) = (place(root, &entry.path()?)?, entry.header().entry_type());
            let stored_bytes = if kind.is_gnu_sparse() { entry.header().entry_size()? } else { entry.size() };
            let end = entry.raw_file_position().saturating_add(stored_bytes);
            allowed_until.set(end.saturating_add(limits::ENTRY_HEADER_BYTES));
            if kind.is_dir() {
                (self.visit)(path, Entry::Folder)?;
            } else if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
                self.member(path, entry.size(), &mut entry)?;
            } else if kind.is_symlink() {
                (self.visit)(path, Entry::Link)?;
            } else if kind.is_hard_link()
                && let Some(target) = entry.link_name()?
            {
                (self.visit)(path, Entry::HardLink { target: place(root, &target)? })?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, root: &Path, reader: impl Read + Seek) -> io::Result<()> {
        (self.visit)(root.to_owned(), Entry::Folder)?;
        let mut archive = zip::ZipArchive::new(reader)?;
        self.count(archive.len())?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).map_err(unsupported_zip)?;
            // Many tools write UTF-8 without marking it. Any other name is read in zip's own code page.
            let name = str::from_utf8(entry.name_raw()).map(Cow::from).or_else(|_| entry.name())?;
            let path = place(root, Path::new(&name.replace('\\', "/")))?;
            if entry.is_dir() {
                (self.visit)(path, Entry::Folder)?;
            } else if entry.is_symlink() {
                (self.visit)(path, Entry::Link)?;
            } else {
                self.member(path, entry.size(), &mut entry)?;
            }
        }
        Ok(())
    }

    fn count(&mut self, entries: usize) -> io::Result<()> {
        self.count += entries;
        if self.count > self.limit {
            return Err(limits::exceeded(format!("it has more than {} entries", words::thousands(self.limit))));
        }
        Ok(())
    }
}

/// Watches what the tar crate reads. Left alone, it would hold a name of any length, and take a cut for the end.
struct TarInput<'a> {
    reader: &'a mut dyn Read,
    position: u64,
    allowed_until: &'a Cell<u64>,
}

impl Read for TarInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position > self.allowed_until.get() {
            let (name, header) = (words::thousands(limits::ENTRY_NAME_BYTES), words::limit(limits::ENTRY_HEADER_BYTES));
            let limit = format!("an entry's name has more than {name} bytes, or its header more than {header}");
            return Err(limits::exceeded(limit));
        }
        let count = self.reader.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it ends too early, so it was cut short"));
        }
        self.position += count as u64;
        Ok(count)
    }
}

fn unsupported_zip(error: ZipError) -> io::Error {
    match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            io::Error::new(io::ErrorKind::Unsupported, "a zip with a password, or with a method other than deflate")
        }
        other => other.into(),
    }
}

fn whole(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    memory::append_all(&mut bytes, reader.take(limits::STREAMED_ZIP_BYTES + 1))?;
    if bytes.len() as u64 > limits::STREAMED_ZIP_BYTES {
        let limit = words::limit(limits::STREAMED_ZIP_BYTES);
        return Err(limits::exceeded(format!("a zip in a pipe or in another archive has more than {limit}")));
    }
    Ok(bytes)
}

fn place(root: &Path, entry: &Path) -> io::Result<PathBuf> {
    if entry.as_os_str().len() > limits::ENTRY_NAME_BYTES {
        let limit = words::thousands(limits::ENTRY_NAME_BYTES);
        return Err(limits::exceeded(format!("an entry's name has more than {limit} bytes")));
    }
    Ok(root.join(plain_names(entry)))
}

/// A path as an archive holds it. Only plain names count, so no entry can lie outside the archive.
pub fn plain_names(path: &Path) -> PathBuf {
    const MAX_DEPTH: usize = 256;
    path.components().filter(|part| matches!(part, Component::Normal(_))).take(MAX_DEPTH).collect()
}
