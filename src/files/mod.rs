//! Reading files and folders, on disk or inside an archive.

pub mod compression;
mod error;
pub mod file;
pub mod folder;
pub mod holder;
pub mod limits;

pub use error::{ReadError, Skipped, SkippedKind};
pub use file::SourceFile;
pub use folder::Folder;
pub use holder::Holder;
