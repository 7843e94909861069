//! Which Kafka releases support which `metadata.version` and feature levels.
//!
//! Only stable levels count: a release runs the others under a hidden setting, and their meaning can change.

use std::fmt;

use crate::record::MetadataVersion;
use crate::record::version::{ELR_VERSION, KRAFT_VERSION, METADATA_VERSION};

/// The features besides `metadata.version`, in the order in which Kafka lists them.
pub const FEATURES: [&str; 6] =
    [KRAFT_VERSION, "transaction.version", "group.version", ELR_VERSION, "share.version", "streams.version"];

/// A release line, as of its latest patch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Release {
    /// Such as `3.9`.
    pub name: &'static str,
    /// The lowest level that it starts on.
    pub oldest: MetadataVersion,
    /// The highest stable level, which it formats with by default.
    pub newest: MetadataVersion,
    /// The highest stable level of each of [`FEATURES`].
    feature_levels: [i16; FEATURES.len()],
}

/// Oldest first.
pub const RELEASES: [Release; 12] = [
    Release::new("3.3", 1, 7, [0, 0, 0, 0, 0, 0]),
    Release::new("3.4", 1, 8, [0, 0, 0, 0, 0, 0]),
    Release::new("3.5", 1, 11, [0, 0, 0, 0, 0, 0]),
    Release::new("3.6", 1, 14, [0, 0, 0, 0, 0, 0]),
    Release::new("3.7", 1, 19, [0, 0, 0, 0, 0, 0]),
    Release::new("3.8", 1, 20, [0, 0, 0, 0, 0, 0]),
    Release::new("3.9", 1, 21, [1, 0, 0, 0, 0, 0]),
    Release::new("4.0", 7, 25, [1, 2, 1, 1, 0, 0]),
    Release::new("4.1", 7, 27, [1, 2, 1, 1, 1, 0]),
    Release::new("4.2", 7, 29, [1, 2, 1, 1, 1, 1]),
    Release::new("4.3", 7, 30, [1, 2, 1, 1, 1, 1]),
    Release::new("4.4", 7, 33, [1, 2, 1, 1, 2, 1]),
];

pub const NEWEST: Release = RELEASES[RELEASES.len() - 1];

impl Release {
    const fn new(name: &'static str, oldest: i16, newest: i16, feature_levels: [i16; FEATURES.len()]) -> Self {
        Self { name, oldest: MetadataVersion(oldest), newest: MetadataVersion(newest), feature_levels }
    }

    /// Whether it starts with a feature, or `metadata.version`, at this level. Level 0 means that a feature is off.
    pub fn supports(&self, feature: &str, level: i16) -> bool {
        if feature == METADATA_VERSION {
            return (self.oldest..=self.newest).contains(&MetadataVersion(level));
        }
        let highest = FEATURES.iter().position(|known| *known == feature).map_or(0, |index| self.feature_levels[index]);
        (0..=highest).contains(&level)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// The releases that support every one of these levels, oldest first and without gaps.
pub fn supporting<'a>(levels: impl IntoIterator<Item = (&'a str, i16)>) -> Vec<Release> {
    let mut releases = RELEASES.to_vec();
    for (feature, level) in levels {
        releases.retain(|release| release.supports(feature, level));
    }
    releases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::join;

    #[test]
    fn every_level_narrows_the_range() {
        let names = |levels: &[(&str, i16)]| join(supporting(levels.iter().copied()), " ");
        assert_eq!(names(&[(METADATA_VERSION, 6)]), "3.3 3.4 3.5 3.6 3.7 3.8 3.9");
        assert_eq!(names(&[(METADATA_VERSION, 19), (KRAFT_VERSION, 1)]), "3.9 4.0 4.1 4.2 4.3 4.4");
        assert_eq!(names(&[(METADATA_VERSION, 25), ("streams.version", 1), ("other", 0)]), "4.2 4.3 4.4");
        assert_eq!(names(&[(METADATA_VERSION, 34)]), "");
        assert_eq!(names(&[("other", 1)]), "");
    }
}
