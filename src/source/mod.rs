//! Finding nodes in whatever the user has: folders, archives, pipes, single files and text.

mod address;
mod archive;
mod bundle;
mod discover;
mod entries;
mod finder;
mod given;
mod inventory;
mod node;
mod opener;
mod packaging;
pub mod pipe;
mod text;

pub use address::addresses_in;
pub use bundle::{BundleError, BundleOptions, Bundled, write_bundle};
#[cfg(any(test, fuzzing))]
pub use discover::search_stream;
pub use discover::{Found, find_directories, find_nodes, search};
pub use given::Given;
pub use inventory::inventory;
pub use node::{Disk, Form, Node};
pub use opener::OpenOptions;
pub use text::rows_for_produce;
