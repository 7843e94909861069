//! What the brokers' disks hold, for as many of them as were given.

use std::fmt;
use std::path::PathBuf;

use super::{LogDirectory, Origin, PartitionFolder};
use crate::wire::NodeId;

#[derive(Debug, Clone, Default)]
pub struct Inventory {
    /// By id.
    pub brokers: Vec<BrokerDisks>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Clone)]
pub struct BrokerDisks {
    pub id: NodeId,
    pub cluster_id: Option<String>,
    /// Whether its configuration was given, and every directory that this names was found.
    pub has_all_disks: bool,
    pub directories: Vec<LogDirectory>,
}

/// A directory with partition folders that is not in the inventory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LeftOut {
    /// Neither `meta.properties` nor a configuration says whose it is.
    UnknownBroker {
        path: PathBuf,
    },
    /// The same disk was given twice, such as by itself and in a bundle.
    Repeated {
        path: PathBuf,
        kept: PathBuf,
    },
    Unreadable {
        path: PathBuf,
        broker: NodeId,
        reason: String,
    },
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownBroker { path } => write!(
                f,
                "the partitions in {} are left out, because no readable meta.properties says which broker has them",
                path.display()
            ),
            Self::Repeated { path, kept } => {
                write!(
                    f,
                    "the partitions in {} are left out, because {} is the same disk",
                    path.display(),
                    kept.display()
                )
            }
            Self::Unreadable { path, broker, reason } => {
                write!(f, "the partitions of broker {broker} in {} are left out: {reason}", path.display())
            }
        }
    }
}

impl Inventory {
    /// Whether no broker's disk was given.
    pub fn is_empty(&self) -> bool {
        self.brokers.is_empty()
    }

    pub fn broker(&self, id: NodeId) -> Option<&BrokerDisks> {
        self.brokers.iter().find(|broker| broker.id == id)
    }

    pub fn directories(&self) -> impl Iterator<Item = &LogDirectory> {
        self.brokers.iter().flat_map(|broker| &broker.directories)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PartitionFolder> {
        self.brokers.iter().flat_map(BrokerDisks::folders)
    }

    /// That of the brokers that hold partitions. An empty one may have been formatted anew.
    pub fn cluster_id(&self) -> Option<&str> {
        let holders = self.brokers.iter().filter(|broker| broker.folders().next().is_some());
        holders.chain(&self.brokers).find_map(|broker| broker.cluster_id.as_deref())
    }

    /// A higher one may hide in batches that were not read, so leave a wide margin above it.
    pub fn highest_producer_id(&self) -> Option<i64> {
        self.folders().filter_map(|folder| folder.log.as_ref()?.highest_producer_id).max()
    }
}

impl BrokerDisks {
    /// Whether it was given as its own directories, which can be edited, and not as an archive or bundle.
    pub fn is_in_place(&self) -> bool {
        self.directories.iter().all(|directory| directory.origin == Origin::InPlace)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PartitionFolder> {
        self.directories.iter().flat_map(|directory| &directory.folders)
    }
}
