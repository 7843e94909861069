//! Whom new files belong to, and who may read them.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub struct Ownership {
    /// User and group. `None` leaves them to the system.
    ids: Option<(u32, u32)>,
    /// False if the files will do even when they stay ours.
    is_required: bool,
    /// `None` leaves them to the umask.
    modes: Option<Modes>,
}

#[derive(Debug, Clone, Copy)]
struct Modes {
    file: u32,
    folder: u32,
}

const PRIVATE: Modes = Modes { file: 0o600, folder: 0o700 };
const OPEN: Modes = Modes { file: 0o666, folder: 0o777 };

impl Ownership {
    /// What any program's files get.
    pub const USUAL: Self = Self { ids: None, is_required: false, modes: None };
    /// A metadata log holds passwords.
    pub const PRIVATE: Self = Self { modes: Some(PRIVATE), ..Self::USUAL };

    /// The owner and mode of `folder`, and for files the mode of `model`. If `folder` is a file, only its mode counts.
    pub fn like(folder: &Path, model: &Path) -> Self {
        let Ok(found) = folder.metadata() else { return Self::PRIVATE };
        let file = model.metadata().map_or(found.mode(), |model| model.mode()) & OPEN.file | PRIVATE.file;
        if !found.is_dir() {
            return Self { modes: Some(Modes { file, ..PRIVATE }), ..Self::PRIVATE };
        }
        let modes = Modes { file, folder: found.mode() & 0o7777 | PRIVATE.folder };
        Self { ids: Some((found.uid(), found.gid())), is_required: true, modes: Some(modes) }
    }

    pub fn where_allowed(self) -> Self {
        Self { is_required: false, ..self }
    }

    /// The file must not exist yet.
    pub(super) fn create_file(&self, path: &Path) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(self.first_modes().file).open(path)
    }

    pub(super) fn create_folder(&self, path: &Path) -> io::Result<File> {
        DirBuilder::new().mode(self.first_modes().folder).create(path)?;
        File::open(path)
    }

    /// Nobody else may open a file before it has its owner.
    fn first_modes(&self) -> Modes {
        if self.modes.is_some() { PRIVATE } else { OPEN }
    }

    /// Gives an open file or folder its owner and mode.
    pub fn adopt(&self, file: &File) -> io::Result<()> {
        let Some(modes) = self.modes else { return Ok(()) };
        let found = file.metadata()?;
        if let Some((user, group)) = self.ids.filter(|ids| *ids != (found.uid(), found.gid())) {
            match fchown(file, Some(user), Some(group)) {
                // Its owner needs no group to open it.
                Err(error) if error.kind() == ErrorKind::PermissionDenied && user == found.uid() => {}
                Err(error) if self.is_required => return Err(error),
                _ => {}
            }
        }
        file.set_permissions(Permissions::from_mode(if found.is_dir() { modes.folder } else { modes.file }))
    }
}
