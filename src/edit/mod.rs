//! Changing a stopped node's files. Every edit first makes a [`Plan`] in memory, and one mechanism applies it.
//!
//! No file is ever changed in place. `swap` builds the node's new `__cluster_metadata-0` beside the old one, reads
//! it back, and exchanges the two in one system call.

mod append;
mod backup;
mod create;
mod error;
mod files;
pub mod format;
mod loading;
mod packer;
mod patch;
mod plan;
pub mod produce;
pub mod recover;
mod renames;
mod report;
mod risk;
pub mod salvage;
pub mod snapshot;
mod summary;
mod swap;
mod target;
pub mod undo;
mod voters;
mod work;

pub use backup::targets_in;
pub use error::EditError;
#[cfg(feature = "network")]
pub use packer::checkpoint;
pub use plan::Plan;
pub use report::Report;
pub use target::Target;
pub use work::FileChanges;
