//! Tells what kind of thing a SOURCE is, and opens it.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::archive::{self, Unpacked};
use super::finder::{Finder, Finds};
use super::packaging::Packaging;
use super::{pipe, text};
use crate::files::folder::Store;
use crate::files::{Holder, ReadError, SourceFile};
use crate::log::walk::{Sniffed, sniff};

#[derive(Debug, Clone, Copy, Default)]
pub struct OpenOptions {
    /// Also read the files named `*.deleted` and `*.part`.
    pub include_deleted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchivesInFolders {
    Open,
    Ignore,
}

/// One serves all the sources of a command, so that the copies in them share their memory.
pub struct Opener {
    pub options: OpenOptions,
    pub archives_in_folders: ArchivesInFolders,
    holder: Holder,
}

impl Opener {
    pub fn new(options: OpenOptions, archives_in_folders: ArchivesInFolders) -> Self {
        Self { options, archives_in_folders, holder: Holder::default() }
    }

    /// It fails if the source holds nothing.
    pub fn source(&mut self, source: &Path) -> Result<Finds, ReadError> {
        if let Some((mut reader, name)) = pipe::open(source)? {
            return self.pipe(name, &mut reader);
        }
        let finds = match source.is_dir() {
            true => Finder::new(&Store::Disk, self).search(source)?,
            false => self.file(source)?,
        };
        Finder::new(&Store::Disk, self).conclude(source, finds)
    }

    pub fn pipe(&mut self, name: &Path, reader: &mut dyn Read) -> Result<Finds, ReadError> {
        let unpacked = archive::open_pipe(name, reader, &mut self.holder)?;
        if unpacked.lone_file.as_ref().is_some_and(|file| file.size == 0) {
            return Err(ReadError::EmptyPipe { path: name.to_owned() });
        }
        let finds = self.search_unpacked(unpacked)?;
        Finder::new(&Store::Disk, self).conclude(name, finds)
    }

    fn file(&mut self, path: &Path) -> Result<Finds, ReadError> {
        let file = SourceFile::open(path)?;
        if !path.is_file() {
            return Err(ReadError::WrongFile { path: path.to_owned(), what: "a device or a socket" });
        }
        let head = file.head(text::SEARCHED_BYTES)?;
        if Packaging::of(&head).is_none() && (sniff(&head) != Sniffed::Other || !text::is_dump(&head)) {
            return Finder::new(&Store::Disk, self).lone_file(file);
        }
        let unpacked = archive::open_file(path, &mut self.holder)?;
        self.search_unpacked(unpacked)
    }

    /// An archive or a dump that a search has come across. It may well hold nothing.
    pub fn file_in_folder(&mut self, path: &Path) -> Result<Finds, ReadError> {
        let unpacked = archive::open_file(path, &mut self.holder)?;
        match &unpacked.lone_file {
            Some(file) if !sniff(&file.head(text::SNIFFED_BYTES)?).is_metadata() => {
                Err(ReadError::no_archive(path, &file.head(1)?))
            }
            _ => self.search_unpacked(unpacked),
        }
    }

    fn search_unpacked(&mut self, unpacked: Unpacked) -> Result<Finds, ReadError> {
        let Unpacked { root, folders, further_roots, lone_file, dumps, unread, partitions } = unpacked;
        let mut finds = match lone_file {
            Some(file) => Finder::new(&Store::Disk, self).lone_file(file)?,
            None if folders.is_empty() => Finds::default(),
            None => {
                let (store, mut finds) = (Store::Archive(folders), Finds::default());
                for root in [&root].into_iter().chain(&further_roots) {
                    finds.append(Finder::new(&store, self).search(root)?);
                }
                finds
            }
        };
        finds.dumps.append(dumps);
        finds.unread.extend(unread);
        if let Some(partitions) = partitions.map(Arc::new) {
            // A configuration that came by itself names directories on disk.
            let disks = finds.nodes.iter_mut().flat_map(|node| &mut node.disks);
            for disk in disks.filter(|disk| disk.folder.path.starts_with(&root)) {
                disk.piped = Some(partitions.clone());
            }
        }
        Ok(finds)
    }
}
