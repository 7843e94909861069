//! Finding nodes in whatever the user has: folders, archives and single files.

mod archive;
mod discover;
mod finder;
mod node;

pub use discover::{OpenOptions, choose_node, find_nodes};
pub use node::{Disk, Form, Node};
