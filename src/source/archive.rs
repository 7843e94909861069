//! Reads the files that matter from an archive, a compressed file or a pipe. Nothing is unpacked onto disk.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::entries::{Entries, Entry, root_of};
use super::packaging::has_archive_name;
use super::text::{self, Dumps};
use crate::disk::{CLEAN_SHUTDOWN, FolderName, StreamedFolders, stored};
use crate::files::compression::{head_of, plain_name};
use crate::files::{Folder, Holder, ReadError, Skipped, SkippedKind, SourceFile, limits};
use crate::log::names::{self, LogFile};
use crate::log::walk::{Sniffed, sniff};
use crate::words;

/// What a file or a pipe held.
#[derive(Default)]
pub struct Unpacked {
    /// The path that all others begin with.
    pub root: PathBuf,
    /// Empty if it was no archive. An archive inside is a file of its folder, and a folder under the same path too.
    pub folders: BTreeMap<PathBuf, Folder>,
    /// The tars that followed another in one stream. No folder lists them.
    pub further_roots: Vec<PathBuf>,
    /// The content, if it was neither an archive nor a dump. Of a file that is no metadata, it is only the start.
    pub lone_file: Option<SourceFile>,
    pub dumps: Dumps,
    /// The archives inside that could not be read.
    pub unread: Vec<ReadError>,
    /// Only of a pipe, which cannot be read again for them.
    pub partitions: Option<StreamedFolders>,
}

pub fn open_file(path: &Path, holder: &mut Holder) -> Result<Unpacked, ReadError> {
    let mut unpacker = Unpacker::new(path, holder);
    Entries::new(&mut |path, entry| unpacker.take(path, entry)).of_file(path)?;
    Ok(unpacker.finish())
}

pub fn open_pipe(path: &Path, reader: &mut dyn Read, holder: &mut Holder) -> Result<Unpacked, ReadError> {
    let mut unpacker = Unpacker::new(path, holder);
    unpacker.unpacked.partitions = Some(StreamedFolders::sparing());
    Entries::new(&mut |path, entry| unpacker.take(path, entry)).of_stream(path, reader)?;
    Ok(unpacker.finish())
}

/// Goes through the archive again, for the topics' partitions. Few commands need them, so [`open_file`] passes them by.
pub fn read_partitions(path: &Path) -> Result<StreamedFolders, ReadError> {
    let mut folders = StreamedFolders::default();
    let mut take = |path: PathBuf, entry: Entry<'_>| match entry {
        Entry::File { size, reader } => folders.add(&path, size, reader).map_err(io::Error::other),
        Entry::Link | Entry::HardLink { .. } => {
            folders.add_link(path);
            Ok(())
        }
        Entry::Folder | Entry::Packed { .. } | Entry::NextArchive | Entry::Stream(_) | Entry::Failed(_) => Ok(()),
    };
    Entries::new(&mut take).of_file(path)?;
    Ok(folders)
}

struct Unpacker<'a> {
    unpacked: Unpacked,
    holder: &'a mut Holder,
    /// The archives and compressed files inside.
    packed: HashSet<PathBuf>,
    listing_bytes: u64,
}

impl<'a> Unpacker<'a> {
    fn new(source: &Path, holder: &'a mut Holder) -> Self {
        let unpacked = Unpacked { root: root_of(source), ..Unpacked::default() };
        Self { unpacked, holder, packed: HashSet::new(), listing_bytes: 0 }
    }

    fn take(&mut self, path: PathBuf, entry: Entry<'_>) -> io::Result<()> {
        match entry {
            Entry::Folder => self.folder(&path).map(drop),
            Entry::File { size, reader } => self.file(path, size, reader),
            Entry::Link => self.skip_link(path),
            Entry::HardLink { target } => self.hard_link(path, &target),
            Entry::Packed { size } => {
                self.packed.insert(path.clone());
                self.add(SourceFile::skipped(path, size))
            }
            Entry::NextArchive => {
                self.packed.insert(path.clone());
                self.unpacked.further_roots.push(path);
                Ok(())
            }
            Entry::Stream(reader) => self.stream(path, reader),
            Entry::Failed(error) => {
                self.forget(&path, error);
                Ok(())
            }
        }
    }

    fn finish(mut self) -> Unpacked {
        for folder in self.unpacked.folders.values_mut() {
            // A later entry replaces an earlier one of the same path, as it would when unpacked.
            folder.files.reverse();
            folder.finish();
            folder.files.dedup_by(|earlier, later| earlier.path == later.path);
        }
        self.unpacked
    }

    fn folder(&mut self, path: &Path) -> io::Result<&mut Folder> {
        if !self.unpacked.folders.contains_key(path) {
            const COPIES_OF_A_FOLDERS_PATH: u64 = 4;
            self.count_listed(path, COPIES_OF_A_FOLDERS_PATH)?;
            let is_archive = path == self.unpacked.root || self.packed.contains(path);
            if !is_archive && let Some(parent) = self.parent_of(path) {
                self.folder(parent)?.folder_paths.push(path.to_owned());
            }
        }
        let new = || Folder { path: path.to_owned(), ..Folder::default() };
        Ok(self.unpacked.folders.entry(path.to_owned()).or_insert_with(new))
    }

    fn parent_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.parent().filter(|parent| parent.starts_with(&self.unpacked.root))
    }

    fn count_listed(&mut self, path: &Path, copies: u64) -> io::Result<()> {
        const ENTRY_BYTES: u64 = 128;
        self.listing_bytes += copies * (ENTRY_BYTES + path.as_os_str().len() as u64);
        if self.listing_bytes > limits::LISTING_BYTES {
            let limit = words::limit(limits::LISTING_BYTES);
            return Err(limits::exceeded(format!("the list of its entries takes more than {limit}")));
        }
        Ok(())
    }

    fn file(&mut self, path: PathBuf, size: u64, reader: &mut dyn Read) -> io::Result<()> {
        let head = head_of(&mut *reader, text::SNIFFED_BYTES)?;
        let reader = &mut head.as_slice().chain(reader);
        if is_wanted(&path, size, &head) {
            let file = self.hold(path, size, reader)?;
            self.pass_to_partitions(&file.path, size, &mut file.reader())?;
            return self.add(file);
        }
        if text::is_dump(&head) {
            self.unpacked.dumps.read(&path, reader, self.holder)?;
        } else {
            self.pass_to_partitions(&path, size, reader)?;
        }
        if is_kafkas(&name_of(&path)) {
            return self.add(SourceFile::skipped(path, size));
        }
        // Of any other file not even the name is kept. Many archives have no entries for their folders, though.
        self.parent_of(&path).map_or(Ok(()), |parent| self.folder(parent).map(drop))
    }

    fn hold(&mut self, path: PathBuf, size: u64, reader: &mut dyn Read) -> io::Result<SourceFile> {
        if !path.to_string_lossy().ends_with("index") || size > limits::TEXT_FILE_BYTES {
            return self.holder.read(path, Some(size), reader);
        }
        let bytes = head_of(reader, size as usize)?;
        let mut file = self.holder.read(path, None, without_index_padding(&bytes))?;
        file.size = size;
        Ok(file)
    }

    fn pass_to_partitions(&mut self, path: &Path, size: u64, reader: &mut dyn Read) -> io::Result<()> {
        match &mut self.unpacked.partitions {
            Some(partitions) => partitions.add(path, size, reader).map_err(io::Error::other),
            None => Ok(()),
        }
    }

    fn stream(&mut self, path: PathBuf, reader: &mut dyn Read) -> io::Result<()> {
        let is_source = path == self.unpacked.root;
        let head = head_of(&mut *reader, if is_source { text::SEARCHED_BYTES } else { text::SNIFFED_BYTES })?;
        let reader = &mut head.as_slice().chain(reader);
        let is_metadata = sniff(&head).is_metadata()
            || LogFile::parse_loosely(&name_of(&path)).is_some()
            || path.parent().is_some_and(|folder| folder.ends_with(names::METADATA_PARTITION));
        if text::is_dump(&head) {
            self.unpacked.dumps.read(&path, reader, self.holder)?;
        } else if is_source {
            let file =
                if is_metadata { self.holder.read(path, None, reader)? } else { SourceFile::in_memory(path, head) };
            self.unpacked.lone_file = Some(file);
        } else if is_metadata {
            let file = self.holder.read(path, None, reader)?;
            self.add(file)?;
        } else if has_archive_name(&path) {
            self.unpacked.unread.push(ReadError::no_archive(&path, &head));
        }
        Ok(())
    }

    /// Drops what came out of a broken archive, which could pass for a node that merely ends early.
    fn forget(&mut self, archive: &Path, error: ReadError) {
        // Such as a server's gzipped log.
        if !self.unpacked.folders.contains_key(archive) && !has_archive_name(archive) {
            return;
        }
        // What is no longer listed cannot be reached.
        self.unpacked.folders.remove(archive);
        self.unpacked.further_roots.retain(|root| !root.starts_with(archive));
        self.unpacked.unread.push(error);
    }

    fn hard_link(&mut self, path: PathBuf, target: &Path) -> io::Result<()> {
        let folder = target.parent().and_then(|parent| self.unpacked.folders.get(parent));
        let found = folder.and_then(|folder| folder.files.iter().rfind(|file| file.path == target));
        let Some(mut file) = found.cloned() else { return self.skip_link(path) };
        if let Some(partitions) = &mut self.unpacked.partitions {
            partitions.add_link(path.clone());
        }
        file.path = path;
        self.add(file)
    }

    /// A link could lead out of the archive, so it is never followed.
    fn skip_link(&mut self, path: PathBuf) -> io::Result<()> {
        self.count_listed(&path, 1)?;
        if let Some(partitions) = &mut self.unpacked.partitions {
            partitions.add_link(path.clone());
        }
        if let Some(parent) = self.parent_of(&path) {
            self.folder(parent)?.skipped.push(Skipped { path: path.clone(), kind: SkippedKind::ArchivedLink });
        }
        Ok(())
    }

    fn add(&mut self, file: SourceFile) -> io::Result<()> {
        self.count_listed(&file.path, 1)?;
        if let Some(parent) = self.parent_of(&file.path) {
            self.folder(parent)?.files.push(file.clone());
        }
        Ok(())
    }
}

/// A support bundle can hold gigabytes of topic data and server logs, which stay packed.
fn is_wanted(path: &Path, size: u64, head: &[u8]) -> bool {
    /// A folder under another name may be a metadata partition too, and its small files do not show by their content.
    const SMALL_BYTES: u64 = 4096;
    let (name, folder) = (name_of(path), name_of(path.parent().unwrap_or(path)));
    let is_compressed_log = plain_name(&name) != name && LogFile::parse_loosely(&name).is_some();
    let looks_like_metadata = match sniff(head) {
        // Messages for a schema registry begin with the same bytes.
        Sniffed::Preview => FolderName::parse(&folder).is_none(),
        other => other.is_metadata(),
    };
    folder.starts_with(names::METADATA_PARTITION)
        || is_side_file(&name) && size <= limits::TEXT_FILE_BYTES
        || is_kafkas(&name) && size <= SMALL_BYTES
        || name == stored::INVENTORY
        || is_compressed_log
        || looks_like_metadata
}

fn is_kafkas(name: &str) -> bool {
    is_side_file(name) || names::is_metadata(name) || name.ends_with("index")
}

fn is_side_file(name: &str) -> bool {
    name.ends_with(".properties")
        || name.ends_with("-offset-checkpoint")
        || name.starts_with("kraftlog-")
        || [names::LOCK, CLEAN_SHUTDOWN].contains(&name)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// An active index is 10 MB of mostly zeros. One whole zero entry of either kind stays, to show where it ends.
fn without_index_padding(bytes: &[u8]) -> &[u8] {
    const BOTH_ENTRY_SIZES: usize = 24;
    let used = bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1);
    &bytes[..bytes.len().min(used.next_multiple_of(BOTH_ENTRY_SIZES) + BOTH_ENTRY_SIZES)]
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
        [tar.into_inner().unwrap(), zip.finish().unwrap().into_inner()].map(|archive| {
            let (path, mut holder) = (Path::new("bundle"), Holder::new(limit_bytes, limit_bytes));
            let mut unpacker = Unpacker::new(path, &mut holder);
            let mut take = |path: PathBuf, entry: Entry<'_>| unpacker.take(path, entry);
            let mut entries = Entries::new(&mut take);
            entries.limit = limit_entries;
            entries.of_stream(path, &mut &archive[..]).err().map(|error| error.to_string())
        })
    }

    #[test]
    fn an_archive_is_read_up_to_its_limits_and_no_further() {
        let both = |limit: &str| [0; 2].map(|_| Some(format!("bundle is past a limit: {limit}")));
        assert_eq!(refusals(3, 3 << 20), [None, None]);
        assert_eq!(refusals(2, 3 << 20), both("it has more than 2 entries"));
        assert_eq!(refusals(3, 2 << 20), both("its metadata files unpack to more than 2 MiB"));
    }
}
