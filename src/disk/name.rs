//! The names of partition folders.

use crate::log::names::split_partition;

const METADATA_TOPIC: &str = "__cluster_metadata";

/// In order of preference, when folders hold the same messages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FolderKind {
    /// The broker serves it.
    #[default]
    Live,
    /// The broker set it aside, because the metadata did not give it this replica.
    Stray,
    /// The broker is about to delete it.
    Delete,
    /// A copy in the making, while the replica moves to another disk of the same broker.
    Future,
}

impl FolderKind {
    /// For all but a live folder, this also ends the folder's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Stray => "stray",
            Self::Delete => "delete",
            Self::Future => "future",
        }
    }
}

/// `orders-3`, or `orders-3.ID-stray` and the like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FolderName<'a> {
    /// Kafka shortens it in the name of a stray or deleted folder, if that would pass 255 characters.
    pub topic: &'a str,
    pub partition: i32,
    pub kind: FolderKind,
}

impl<'a> FolderName<'a> {
    /// `None` for any other folder, and for the metadata log's.
    pub fn parse(name: &'a str) -> Option<Self> {
        let suffix = name.rsplit('-').next()?;
        let set_aside = [FolderKind::Stray, FolderKind::Delete, FolderKind::Future];
        let (plain, kind) = match set_aside.into_iter().find(|kind| kind.name() == suffix) {
            Some(kind) => (name.rsplit_once('.')?.0, kind),
            None => (name, FolderKind::Live),
        };
        let (topic, partition) = split_partition(plain)?;
        (topic != METADATA_TOPIC).then_some(Self { topic, partition, kind })
    }
}
