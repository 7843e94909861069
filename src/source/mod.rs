//! Finding nodes in whatever the user has: folders, archives and single files.
#![allow(dead_code, unused_imports)]

mod archive;
mod discover;
mod entries;
mod finder;
mod inventory;
mod node;

pub use discover::{find_nodes, search, unopened_archives};
pub use entries::plain_names;
pub use finder::{Found, OpenOptions};
pub use inventory::{DiskReader, inventory};
pub use node::{Disk, Form, Node};
