//! Listing a folder, whether it is on disk or in an archive.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::{ReadError, SourceFile};

#[derive(Debug, Clone, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// Sorted by name.
    pub files: Vec<SourceFile>,
    /// The names of the folders in it, sorted.
    pub folders: Vec<String>,
    /// In an archive, the names of links that stand where metadata should, sorted.
    pub skipped_links: Vec<String>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let mut folder = Self { path: path.to_owned(), ..Self::default() };
        for entry in path.read_dir().map_err(ReadError::reading(path))? {
            let entry = entry.map_err(ReadError::reading(path))?;
            // This follows links, which operators use to spread a node over disks.
            match entry.path().metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    folder.folders.push(entry.file_name().to_string_lossy().into_owned())
                }
                Ok(metadata) if metadata.is_file() => folder.files.push(SourceFile::on_disk(entry.path(), &metadata)),
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                    return Err(ReadError::reading(&entry.path())(error));
                }
                // A device, a dead link, or a file that a running node has just deleted.
                _ => {}
            }
        }
        folder.sort();
        Ok(folder)
    }

    pub fn sort(&mut self) {
        self.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.folders.sort();
        self.skipped_links.sort();
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    pub fn file(&self, name: &str) -> Option<&SourceFile> {
        self.files.iter().find(|file| file.name() == name)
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
                let missing = || ReadError::reading(path)(std::io::ErrorKind::NotFound.into());
                folders.get(&self.identity(path)).cloned().ok_or_else(missing)
            }
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        match self {
            Self::Disk => path.is_dir(),
            Self::Archive(folders) => folders.contains_key(&self.identity(path)),
        }
    }

    /// The same for every spelling of one place.
    pub fn identity(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            Self::Archive(_) => path.components().filter(|part| *part != Component::CurDir).collect(),
        }
    }
}
