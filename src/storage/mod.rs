//! A node's files: batches, segments, snapshots and side files, and finding them in whatever the user has.

mod archive;
pub mod batch;
mod builder;
pub mod codec;
mod damage;
mod discover;
mod error;
mod file;
mod folder;
pub mod limits;
mod log;
pub mod mapping;
mod meta;
pub mod names;
mod node;
pub mod point;
pub mod properties;
mod quorum_state;
mod scan;
mod snapshot;
mod walk;

pub use batch::{Batch, RawRecord};
pub use builder::BatchBuilder;
pub use damage::{Damage, DamageKind};
pub use discover::{OpenOptions, choose_node, find_nodes};
pub use error::StorageError;
pub use file::{Contents, SourceFile};
pub use folder::Folder;
pub use log::{Log, Mark, Segment};
pub use meta::MetaProperties;
pub use node::{Disk, Form, Node, ServerConfig};
pub use point::{Point, PointError};
pub use properties::Properties;
pub use quorum_state::QuorumState;
pub use scan::{Entry, Place};
pub use snapshot::{Snapshot, SnapshotId};
