//! Finding nodes in whatever the user has: folders, archives and single files.

mod archive;
mod bundle;
mod discover;
mod entries;
mod finder;
mod inventory;
mod node;

pub use bundle::{BundleError, BundleOptions, Bundled, write_bundle};
pub use discover::{find_nodes, search, unopened_archives};
pub use finder::{Found, OpenOptions};
pub use inventory::inventory;
pub use node::{Disk, Form, Node};
