//! The metadata log: batches, codecs, the scanner, snapshots and points.

mod ahead;
pub mod batch;
mod brief;
mod builder;
pub mod codec;
mod damage;
pub mod from_text;
pub mod index;
mod metadata_log;
pub mod names;
pub mod point;
mod quorum_state;
pub mod retry;
mod scan;
mod seek;
mod sequence;
mod side_files;
mod snapshot;
mod sparse_index;
mod time;
pub mod walk;

pub use batch::{Batch, RawRecord};
pub use brief::Brief;
pub use builder::BatchBuilder;
pub use damage::{Damage, DamageKind};
#[cfg(feature = "network")]
pub use metadata_log::Origin;
pub use metadata_log::{Access, Log, Mark};
pub use names::SnapshotId;
pub use point::{Point, PointError, Role};
pub use quorum_state::QuorumState;
pub use scan::{Entry, Found, Place, Reading, Segment};
pub use sequence::Sequence;
pub use side_files::{EpochCheckpoint, checkpoint_entries, topic_id};
pub use snapshot::Snapshot;
pub use sparse_index::SparseIndex;
pub use time::{parse_duration, parse_zone};
