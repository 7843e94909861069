//! The levels of `metadata.version`.

use std::fmt;

pub const METADATA_VERSION: &str = "metadata.version";
pub const KRAFT_VERSION: &str = "kraft.version";
pub const ELR_VERSION: &str = "eligible.leader.replicas.version";

/// Level 1 comes first.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "3.0-IV1", "3.1-IV0", "3.2-IV0",
    "3.3-IV0", "3.3-IV1", "3.3-IV2", "3.3-IV3",
    "3.4-IV0",
    "3.5-IV0", "3.5-IV1", "3.5-IV2",
    "3.6-IV0", "3.6-IV1", "3.6-IV2",
    "3.7-IV0", "3.7-IV1", "3.7-IV2", "3.7-IV3", "3.7-IV4",
    "3.8-IV0", "3.9-IV0",
    "4.0-IV0", "4.0-IV1", "4.0-IV2", "4.0-IV3",
    "4.1-IV0", "4.1-IV1", "4.2-IV0", "4.2-IV1", "4.3-IV0",
    "4.4-IV0", "4.4-IV1", "4.4-IV2",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MetadataVersion(pub i16);

impl MetadataVersion {
    /// What 3.x assumes of a log that never sets a level.
    pub const IMPLIED: Self = Self(1);
    pub const CONTROLLED_SHUTDOWN: Self = Self(7);
    pub const MIGRATION: Self = Self(8);
    pub const TRANSACTIONS: Self = Self(13);
    pub const DIRECTORIES: Self = Self(17);
    pub const ELR: Self = Self(23);
    pub const CORDONING: Self = Self(30);
    pub const CONTROLLER_REMOVAL: Self = Self(33);
    pub const NEWEST_KNOWN: Self = Self(NAMES.len() as i16);

    /// Such as `3.9-IV0`.
    pub fn name(self) -> Option<&'static str> {
        NAMES.get(usize::try_from(self.0).ok()?.checked_sub(1)?).copied()
    }
}

/// Such as `21 (3.9-IV0)`.
impl fmt::Display for MetadataVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.0, self.name().unwrap_or("unknown to this kraftlog"))
    }
}
