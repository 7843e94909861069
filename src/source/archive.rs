//! Reads the files that matter from a tar, tar.gz or zip into memory. Nothing is unpacked onto disk.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::entries::{Entries, Entry};
use crate::disk::{StreamedFolders, stored};
use crate::files::folder::Store;
use crate::files::{Folder, ReadError, Skipped, SkippedKind, SourceFile, limits};
use crate::log::names::{self, LogFile};
use crate::log::walk;
use crate::sys::memory;
use crate::words;

/// The archive's contents as folders below the returned path, or `None` if the file is no archive.
pub fn open(file: &SourceFile) -> Result<Option<(Store, PathBuf)>, ReadError> {
    let entries = Entries::of(&file.path);
    let mut unpacker = Unpacker::new(entries.root.clone(), limits::UNPACKED_BYTES);
    if !entries.read(file, &mut |path, entry| unpacker.take(path, entry))? {
        return Ok(None);
    }
    unpacker.folder(&entries.root);
    unpacker.folders.values_mut().for_each(Folder::finish);
    Ok(Some((Store::Archive(unpacker.folders), entries.root)))
}

/// Goes through the archive again, for the topics' partitions. Few commands need them, so [`open`] passes them by.
pub fn read_partitions(file: &SourceFile) -> Result<StreamedFolders, ReadError> {
    let mut folders = StreamedFolders::default();
    Entries::of(&file.path).read(file, &mut |path, entry| {
        match entry {
            Entry::File { size, reader } => folders.add(&path, size, reader).map_err(io::Error::other)?,
            Entry::Link | Entry::HardLink { .. } => folders.add_link(path),
            Entry::Folder => {}
        }
        Ok(())
    })?;
    Ok(folders)
}

struct Unpacker {
    root: PathBuf,
    folders: BTreeMap<PathBuf, Folder>,
    limit_bytes: u64,
    unpacked_bytes: u64,
}

impl Unpacker {
    fn new(root: PathBuf, limit_bytes: u64) -> Self {
        Self { root, folders: BTreeMap::new(), limit_bytes, unpacked_bytes: 0 }
    }

    fn take(&mut self, path: PathBuf, entry: Entry<'_>) -> io::Result<()> {
        match entry {
            Entry::Folder => _ = self.folder(&path),
            Entry::File { size, reader } => self.file(path, size, reader)?,
            Entry::Link => self.skip_link(&path),
            Entry::HardLink { target } => self.hard_link(path, &target),
        }
        Ok(())
    }

    fn folder(&mut self, path: &Path) -> &mut Folder {
        let is_new_below_root = !self.folders.contains_key(path) && path != self.root && path.starts_with(&self.root);
        if is_new_below_root && let Some(parent) = path.parent() {
            self.folder(parent).folder_paths.push(path.to_owned());
        }
        self.folders.entry(path.to_owned()).or_insert_with(|| Folder { path: path.to_owned(), ..Folder::default() })
    }

    fn file(&mut self, path: PathBuf, size: u64, reader: &mut dyn Read) -> io::Result<()> {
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

    fn hard_link(&mut self, path: PathBuf, target: &Path) {
        let folder = target.parent().and_then(|parent| self.folders.get(parent));
        if let Some(mut file) = folder.and_then(|folder| folder.files.iter().find(|file| file.path == target)).cloned()
        {
            file.path = path;
            self.add(file);
        } else {
            self.skip_link(&path);
        }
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
        || (name.ends_with("-offset-checkpoint") || name == stored::MANIFEST) && size <= limits::TEXT_FILE_BYTES
        || name == stored::INVENTORY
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
        let entries = Entries { root: "bundle".into(), limit: limit_entries };
        let unpacker = || {
            let mut unpacker = Unpacker::new("bundle".into(), limit_bytes);
            move |path: PathBuf, entry: Entry<'_>| unpacker.take(path, entry)
        };
        [
            entries.tar(&tar.into_inner().unwrap()[..], &mut unpacker()),
            entries.zip(zip.finish().unwrap(), &mut unpacker()),
        ]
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
