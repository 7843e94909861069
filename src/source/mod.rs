//! Finding nodes in whatever the user has: folders, archives and single files.

mod address;
mod archive;
mod bundle;
mod discover;
mod entries;
mod finder;
mod inventory;
mod node;

pub use address::addresses_in;
pub use bundle::{BundleError, BundleOptions, Bundled, write_bundle};
pub use discover::{find_nodes, search, unopened_archives};
pub use finder::{Found, OpenOptions};
pub use inventory::inventory;
pub use node::{Disk, Form, Node};
