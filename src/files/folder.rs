//! Listing a folder, whether it is on disk or in an archive.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::error::describe;
use super::{ReadError, Skipped, SkippedKind, SourceFile};

#[derive(Debug, Clone, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// Sorted by name.
    pub files: Vec<SourceFile>,
    /// The names of the folders in it, sorted. One that is not UTF-8 is only approximate here.
    pub folders: Vec<String>,
    /// The same folders, exactly.
    pub folder_paths: Vec<PathBuf>,
    /// All else that it holds, sorted.
    pub skipped: Vec<Skipped>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let mut folder = Self { path: path.to_owned(), ..Self::default() };
        for entry in path.read_dir().map_err(ReadError::reading(path))? {
            let path = entry.map_err(ReadError::reading(path))?.path();
            // This follows links, which operators use to spread a node over disks.
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => folder.folder_paths.push(path),
                Ok(metadata) if metadata.is_file() => folder.files.push(SourceFile::on_disk(path, &metadata)),
                Ok(_) => folder.skipped.push(Skipped { path, kind: SkippedKind::Device }),
                Err(error) if path.is_symlink() => {
                    folder.skipped.push(Skipped { path, kind: SkippedKind::BrokenLink(describe(&error)) })
                }
                // A running node has just deleted it.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(ReadError::reading(&path)(error)),
            }
        }
        folder.finish();
        Ok(folder)
    }

    /// A folder that is on no disk, from the names and bytes of its files.
    #[cfg(feature = "network")]
    pub fn in_memory(path: PathBuf, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| SourceFile::in_memory(path.join(name), bytes)).collect();
        let mut folder = Self { path, files, ..Self::default() };
        folder.finish();
        folder
    }

    /// Sorts the entries, and takes the folders' names from their paths.
    pub fn finish(&mut self) {
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        self.folder_paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let names = self.folder_paths.iter().filter_map(|path| path.file_name());
        self.folders = names.map(|name| name.to_string_lossy().into_owned()).collect();
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn file(&self, name: &str) -> Option<&SourceFile> {
        let index = self.files.binary_search_by_key(&Some(name.as_ref()), |file| file.path.file_name()).ok()?;
        Some(&self.files[index])
    }

    pub fn has_folder(&self, name: &str) -> bool {
        self.folders.iter().any(|folder| folder == name)
    }
}

/// Where folders are listed from.
pub enum Store {
    Disk,
    Archive(BTreeMap<PathBuf, Folder>),
}

impl Store {
    pub fn list(&self, path: &Path) -> Result<Folder, ReadError> {
        match self {
            Self::Disk => Folder::read(path),
            Self::Archive(folders) => {
                let missing = || ReadError::reading(path)(ErrorKind::NotFound.into());
                folders.get(&self.identity(path)).cloned().ok_or_else(missing)
            }
        }
    }

    /// Whether this file of an archive is an archive too, and can be listed.
    pub fn has_inner_archive(&self, path: &Path) -> bool {
        matches!(self, Self::Archive(folders) if folders.contains_key(path))
    }

    /// The same for every spelling of one place.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            Self::Archive(_) => path.components().filter(|part| *part != Component::CurDir).collect(),
        }
    }
}
