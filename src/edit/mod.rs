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
mod lock;
mod packer;
mod plan;
pub mod produce;
pub mod recover;
pub mod snapshot;
mod summary;
mod survey;
mod swap;
mod target;
pub mod undo;
mod voters;

pub use error::EditError;
use plan::Report;
pub use plan::{FileChanges, Plan};
pub use target::Target;
