//! Goes through the entries of a tar, tar.gz or zip.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use crate::files::{ReadError, SourceFile, limits};
use crate::words;

pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const TAR_BLOCK_BYTES: usize = 512;

pub enum Entry<'a> {
    Folder,
    File { size: u64, reader: &'a mut dyn Read },
    Link,
    HardLink { target: PathBuf },
}

/// Gets each entry with its path, which begins with the archive's own.
pub type Visit<'a> = &'a mut dyn FnMut(PathBuf, Entry<'_>) -> io::Result<()>;

pub struct Entries {
    pub root: PathBuf,
    /// The most entries that an archive may have.
    pub limit: usize,
}

impl Entries {
    pub fn of(archive: &Path) -> Self {
        let root = archive.components().filter(|part| *part != Component::CurDir).collect();
        Self { root, limit: limits::ARCHIVE_ENTRIES }
    }

    /// Returns false if the file is no archive.
    pub fn read(&self, file: &SourceFile, visit: Visit<'_>) -> Result<bool, ReadError> {
        let path = &file.path;
        let reader = || File::open(path).map(BufReader::new).map_err(ReadError::reading(path));
        let gunzipped = || reader().map(flate2::bufread::MultiGzDecoder::new);
        let head = file.head(TAR_BLOCK_BYTES)?;
        let outcome = if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            self.zip(reader()?, visit)
        } else if is_tar(&head[..]) {
            self.tar(reader()?, visit)
        } else if head.starts_with(GZIP_MAGIC) && is_tar(gunzipped()?) {
            self.tar(gunzipped()?, visit)
        } else {
            return Ok(false);
        };
        outcome.map(|()| true).map_err(|error| ReadError::unpacking(path, error))
    }

    pub fn tar(&self, reader: impl Read, visit: Visit<'_>) -> io::Result<()> {
        for (index, entry) in tar::Archive::new(reader).entries()?.enumerate() {
            self.allow(index + 1)?;
            let mut entry = entry?;
            let (path, kind) = (self.place(&entry.path()?)?, entry.header().entry_type());
            if kind.is_dir() {
                visit(path, Entry::Folder)?;
            } else if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
                visit(path, Entry::File { size: entry.size(), reader: &mut entry })?;
            } else if kind.is_symlink() {
                visit(path, Entry::Link)?;
            } else if kind.is_hard_link()
                && let Some(target) = entry.link_name()?
            {
                visit(path, Entry::HardLink { target: self.place(&target)? })?;
            }
        }
        Ok(())
    }

    pub fn zip(&self, reader: impl Read + Seek, visit: Visit<'_>) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(reader)?;
        self.allow(archive.len())?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            // Many tools write UTF-8 without marking it. Any other name is read in zip's own code page.
            let name = str::from_utf8(entry.name_raw()).map(Cow::from).or_else(|_| entry.name())?;
            let path = self.place(Path::new(&name.replace('\\', "/")))?;
            if entry.is_dir() {
                visit(path, Entry::Folder)?;
            } else if entry.is_symlink() {
                visit(path, Entry::Link)?;
            } else {
                visit(path, Entry::File { size: entry.size(), reader: &mut entry })?;
            }
        }
        Ok(())
    }

    fn allow(&self, count: usize) -> io::Result<()> {
        if count > self.limit {
            return Err(limits::exceeded(format!("it has more than {} entries", words::thousands(self.limit))));
        }
        Ok(())
    }

    fn place(&self, entry: &Path) -> io::Result<PathBuf> {
        if entry.as_os_str().len() > limits::ENTRY_NAME_BYTES {
            let limit = words::thousands(limits::ENTRY_NAME_BYTES);
            return Err(limits::exceeded(format!("an entry's name has more than {limit} bytes")));
        }
        Ok(self.root.join(plain_names(entry)))
    }
}

/// A path as an archive holds it. Only plain names count, so no entry can lie outside the archive.
pub fn plain_names(path: &Path) -> PathBuf {
    const MAX_DEPTH: usize = 256;
    path.components().filter(|part| matches!(part, Component::Normal(_))).take(MAX_DEPTH).collect()
}

fn is_tar(mut reader: impl Read) -> bool {
    const MAGIC_POSITION: usize = 257;
    let mut block = [0; TAR_BLOCK_BYTES];
    reader.read_exact(&mut block).is_ok() && block[MAGIC_POSITION..].starts_with(b"ustar")
}
