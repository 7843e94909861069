//! Reads the files that matter from a tar, tar.gz or zip into memory. Nothing is unpacked onto disk.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use crate::files::folder::Store;
use crate::files::{Folder, ReadError, Skipped, SkippedKind, SourceFile, limits};
use crate::log::names::{self, LogFile};
use crate::log::walk;
use crate::sys::memory;
use crate::words;

pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const TAR_BLOCK_BYTES: usize = 512;

/// The archive's contents as folders below the returned path, or `None` if the file is no archive.
pub fn open(file: &SourceFile) -> Result<Option<(Store, PathBuf)>, ReadError> {
    let path = &file.path;
    let reader = || File::open(path).map(BufReader::new).map_err(ReadError::reading(path));
    let gunzipped = || reader().map(flate2::bufread::MultiGzDecoder::new);
    let root: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    let mut unpacker = Unpacker::new(root, limits::ARCHIVE_ENTRIES, limits::UNPACKED_BYTES);

    let head = file.head(TAR_BLOCK_BYTES)?;
    let outcome = if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        unpacker.zip(reader()?)
    } else if is_tar(&head[..]) {
        unpacker.tar(reader()?)
    } else if head.starts_with(GZIP_MAGIC) && is_tar(gunzipped()?) {
        unpacker.tar(gunzipped()?)
    } else {
        return Ok(None);
    };
    outcome.map_err(|error| ReadError::unpacking(path, error))?;
    unpacker.folder(&unpacker.root.clone());
    unpacker.folders.values_mut().for_each(Folder::finish);
    Ok(Some((Store::Archive(unpacker.folders), unpacker.root)))
}

fn is_tar(mut reader: impl Read) -> bool {
    const MAGIC_POSITION: usize = 257;
    let mut block = [0; TAR_BLOCK_BYTES];
    reader.read_exact(&mut block).is_ok() && block[MAGIC_POSITION..].starts_with(b"ustar")
}

struct Unpacker {
    root: PathBuf,
    folders: BTreeMap<PathBuf, Folder>,
    limit_entries: usize,
    limit_bytes: u64,
    unpacked_bytes: u64,
}

impl Unpacker {
    fn new(root: PathBuf, limit_entries: usize, limit_bytes: u64) -> Self {
        Self { root, folders: BTreeMap::new(), limit_entries, limit_bytes, unpacked_bytes: 0 }
    }

    fn tar(&mut self, reader: impl Read) -> io::Result<()> {
        for (index, entry) in tar::Archive::new(reader).entries()?.enumerate() {
            self.allow_entries(index + 1)?;
            let mut entry = entry?;
            let (path, kind) = (self.place(&entry.path()?)?, entry.header().entry_type());
            if kind.is_dir() {
                self.folder(&path);
            } else if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
                self.file(path, entry.size(), &mut entry)?;
            } else if kind.is_symlink() {
                self.skip_link(&path);
            } else if kind.is_hard_link()
                && let Some(target) = entry.link_name()?
            {
                self.hard_link(path, &target)?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, reader: impl Read + Seek) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(reader)?;
        self.allow_entries(archive.len())?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            // Many tools write UTF-8 without marking it. Any other name is read in zip's own code page.
            let name = str::from_utf8(entry.name_raw()).map(Cow::from).or_else(|_| entry.name())?;
            let path = self.place(Path::new(&name.replace('\\', "/")))?;
            if entry.is_dir() {
                self.folder(&path);
            } else if entry.is_symlink() {
                self.skip_link(&path);
            } else {
                self.file(path, entry.size(), &mut entry)?;
            }
        }
        Ok(())
    }

    fn allow_entries(&self, count: usize) -> io::Result<()> {
        if count > self.limit_entries {
            return Err(limits::exceeded(format!("it has more than {} entries", words::thousands(self.limit_entries))));
        }
        Ok(())
    }

    /// Only plain names count, so no entry can lie outside the archive.
    fn place(&self, entry: &Path) -> io::Result<PathBuf> {
        const MAX_DEPTH: usize = 256;
        if entry.as_os_str().len() > limits::ENTRY_NAME_BYTES {
            let limit = words::thousands(limits::ENTRY_NAME_BYTES);
            return Err(limits::exceeded(format!("an entry's name has more than {limit} bytes")));
        }
        let parts = entry.components().filter(|part| matches!(part, Component::Normal(_)));
        Ok(self.root.join(parts.take(MAX_DEPTH).collect::<PathBuf>()))
    }

    fn folder(&mut self, path: &Path) -> &mut Folder {
        let is_new_below_root = !self.folders.contains_key(path) && path != self.root && path.starts_with(&self.root);
        if is_new_below_root && let Some(parent) = path.parent() {
            self.folder(parent).folder_paths.push(path.to_owned());
        }
        self.folders.entry(path.to_owned()).or_insert_with(|| Folder { path: path.to_owned(), ..Folder::default() })
    }

    fn file(&mut self, path: PathBuf, size: u64, reader: &mut impl Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        reader.take(walk::SNIFF_BYTES as u64).read_to_end(&mut bytes)?;
        if !is_wanted(&path, size, &bytes) {
            self.add(SourceFile::skipped(path, size));
            return Ok(());
        }
        let room = self.limit_bytes - self.unpacked_bytes;
        if size <= room {
            memory::append_all(&mut bytes, reader.take(room))?;
        }
        // A zip can hold more than it declares.
        let size = size.max(bytes.len() as u64);
        if size > room {
            let limit = words::limit(self.limit_bytes);
            return Err(limits::exceeded(format!("its metadata files unpack to more than {limit}")));
        }
        self.unpacked_bytes += size;
        if path.to_string_lossy().ends_with("index") {
            drop_index_padding(&mut bytes);
        }
        let mut file = SourceFile::in_memory(path, bytes);
        file.size = size;
        self.add(file);
        Ok(())
    }

    fn hard_link(&mut self, path: PathBuf, target: &Path) -> io::Result<()> {
        let target = self.place(target)?;
        let folder = target.parent().and_then(|parent| self.folders.get(parent));
        if let Some(mut file) = folder.and_then(|folder| folder.files.iter().find(|file| file.path == target)).cloned()
        {
            file.path = path;
            self.add(file);
        } else {
            self.skip_link(&path);
        }
        Ok(())
    }

    /// A link could lead out of the archive, so it is never followed.
    fn skip_link(&mut self, path: &Path) {
        if let Some(parent) = path.parent().filter(|parent| parent.starts_with(&self.root)) {
            self.folder(parent).skipped.push(Skipped { path: path.to_owned(), kind: SkippedKind::ArchivedLink });
        }
    }

    fn add(&mut self, file: SourceFile) {
        if let Some(parent) = file.path.parent().filter(|parent| parent.starts_with(&self.root)) {
            self.folder(parent).files.push(file.clone());
        }
    }
}

/// A support bundle can hold gigabytes of topic data and server logs, which stay packed.
fn is_wanted(path: &Path, size: u64, head: &[u8]) -> bool {
    const SMALL_BYTES: u64 = 4096;
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let name = name_of(path);
    path.parent().is_some_and(|parent| name_of(parent).starts_with(names::METADATA_PARTITION))
        || name.ends_with(".properties") && size <= limits::TEXT_FILE_BYTES
        || size <= SMALL_BYTES
        || name.ends_with(".gz") && LogFile::parse_loosely(&name).is_some()
        || walk::sniff(head).is_metadata()
}

/// An active index is 10 MB of mostly zeros. One whole zero entry of either kind stays, to show where it ends.
fn drop_index_padding(bytes: &mut Vec<u8>) {
    const BOTH_ENTRY_SIZES: usize = 24;
    let used = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    bytes.truncate(used.next_multiple_of(BOTH_ENTRY_SIZES) + BOTH_ENTRY_SIZES);
    bytes.shrink_to_fit();
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;

    /// What a tar and a zip of three files of 1 MiB each are refused for.
    fn refusals(limit_entries: usize, limit_bytes: u64) -> [Option<String>; 2] {
        let (mut tar, mut zip) = (tar::Builder::new(Vec::new()), zip::ZipWriter::new(Cursor::new(Vec::new())));
        let bytes = vec![0; 1 << 20];
        for name in (0..3).map(|index| format!("{}/{index}", names::METADATA_PARTITION)) {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, &name, &bytes[..]).unwrap();
            zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(&bytes).unwrap();
        }
        let unpacker = || Unpacker::new("bundle".into(), limit_entries, limit_bytes);
        [unpacker().tar(&tar.into_inner().unwrap()[..]), unpacker().zip(zip.finish().unwrap())]
            .map(|outcome| outcome.err().map(|error| error.to_string()))
    }

    #[test]
    fn an_archive_is_read_up_to_its_limits_and_no_further() {
        let both = |refusal: &str| [Some(refusal.to_owned()), Some(refusal.to_owned())];
        assert_eq!(refusals(3, 3 << 20), [None, None]);
        assert_eq!(refusals(2, 3 << 20), both("it has more than 2 entries"));
        assert_eq!(refusals(3, 2 << 20), both("its metadata files unpack to more than 2 MiB"));
    }
}
