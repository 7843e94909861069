//! Finding nodes in whatever the user has: folders, archives and single files.

mod archive;
mod discover;
mod finder;
mod node;

pub use discover::{find_nodes, search, unopened_archives};
pub use finder::{Found, OpenOptions};
pub use node::{Disk, Form, Node};
