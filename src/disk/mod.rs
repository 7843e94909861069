//! A broker's log directories: the folders of its partitions, and its checkpoint files.
//!
//! Disks are large, so a folder is known by its side files and by a few batches at the ends of its log. Only where
//! those disagree or are damaged is all of it read. [`Inventory`] holds the result for a whole cluster.

mod batches;
mod checkpoints;
pub mod commits;
mod directory;
mod epochs;
mod folder;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod group_offsets;
mod index;
mod inventory;
mod name;
mod problem;
pub mod producers;
mod read;
mod scan;
mod segment;
pub mod stored;
mod streamed;

pub use batches::{BatchHeader, DataBatch};
pub use checkpoints::{CheckpointFile, Checkpoints};
pub use directory::{CLEAN_SHUTDOWN, Depth, LogDirectory, Origin};
pub use folder::{Messages, PartitionFolder, PartitionLog};
pub use group_offsets::{CONSUMER_OFFSETS, GroupOffset};
pub use inventory::{BrokerDisks, Inventory, LeftOut};
pub use name::{FolderKind, FolderName};
pub use problem::FolderProblem;
pub use streamed::StreamedFolders;
