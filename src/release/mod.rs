//! What differs by Kafka release: the feature levels that each supports, its behaviours and its config keys.
//!
//! Only stable levels count: a release runs the others under a hidden setting, and their meaning can change.

mod behaviour;
pub mod classes;
pub mod keys;
mod level;
mod rules;
mod vendor;

use std::fmt;

pub use behaviour::Behaviour;
pub use level::{ELR_VERSION, KRAFT_VERSION, METADATA_VERSION, MetadataVersion};
pub use rules::Kind;
pub use vendor::Vendor;

/// The features besides `metadata.version`, in the order in which Kafka lists them.
pub const FEATURES: [&str; 6] =
    [KRAFT_VERSION, "transaction.version", "group.version", ELR_VERSION, "share.version", "streams.version"];

/// A feature, one of its levels, and the `metadata.version` from which a new cluster has that level by default.
const DEFAULT_LEVELS: [(&str, i16, i16); 7] = [
    (KRAFT_VERSION, 1, 21),
    ("transaction.version", 2, 24),
    ("group.version", 1, 22),
    (ELR_VERSION, 1, 26),
    ("share.version", 1, 28),
    ("share.version", 2, 31),
    ("streams.version", 1, 29),
];

/// The one level that the newest release runs only with `unstable.feature.versions.enable`, and its name.
pub const UNSTABLE: (MetadataVersion, &str) = (MetadataVersion(34), "4.5-IV0");

/// How many unstable levels a release has beyond its newest, for those with [`Behaviour::AlwaysReadsBootstrapLevel`].
const UNSTABLE_LEVELS: [(&str, i16); 3] = [("3.7", 1), ("3.8", 1), ("3.9", 2)];

/// A release line, as of its latest patch. A later one is greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    /// The lowest level that it starts on.
    pub oldest: MetadataVersion,
    /// The highest stable level, which it formats with by default.
    pub newest: MetadataVersion,
    /// Such as `3.9`.
    pub name: &'static str,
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

    pub fn named(name: &str) -> Option<Self> {
        RELEASES.into_iter().find(|release| release.name == name)
    }

    /// Whether it starts with a feature, or `metadata.version`, at this level. Level 0 means that a feature is off.
    pub fn supports(&self, feature: &str, level: i16) -> bool {
        if feature == METADATA_VERSION {
            return (self.oldest..=self.newest).contains(&MetadataVersion(level));
        }
        (0..=self.highest(feature)).contains(&level)
    }

    /// The highest stable level of one of [`FEATURES`]. It is 0 for any other.
    pub fn highest(&self, feature: &str) -> i16 {
        FEATURES.iter().position(|known| *known == feature).map_or(0, |index| self.feature_levels[index])
    }

    /// Whether it has a name for the level, stable or not.
    pub fn knows(&self, level: MetadataVersion) -> bool {
        let unstable = UNSTABLE_LEVELS.iter().find(|(name, _)| *name == self.name).map_or(0, |(_, count)| *count);
        level.0 <= self.newest.0 + unstable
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

/// The levels that go with a `metadata.version`, in the order in which Kafka lists them.
pub fn default_levels(version: MetadataVersion) -> impl Iterator<Item = (&'static str, i16)> {
    FEATURES.into_iter().map(move |feature| {
        let reached = DEFAULT_LEVELS.iter().filter(|(name, _, from)| *name == feature && *from <= version.0);
        (feature, reached.map(|(_, level, _)| *level).max().unwrap_or(0))
    })
}

/// Asks each release for some items, and returns each item once, with the releases that gave it.
pub fn gather<T: PartialEq, Items: IntoIterator<Item = T>>(
    releases: impl IntoIterator<Item = Release>,
    items_of: impl Fn(Release) -> Items,
) -> Vec<(T, Vec<Release>)> {
    let mut gathered: Vec<(T, Vec<Release>)> = Vec::new();
    for release in releases {
        for item in items_of(release) {
            match gathered.iter_mut().find(|(known, _)| *known == item) {
                Some((_, giving)) => giving.push(release),
                None => gathered.push((item, vec![release])),
            }
        }
    }
    gathered
}

/// Sorted releases for a sentence: `3.6`, `3.3 to 3.6`, `3.9 and later`, or several of these.
pub fn describe(releases: &[Release]) -> String {
    let are_neighbours = |a: &Release, b: &Release| RELEASES.windows(2).any(|pair| pair == [*a, *b]);
    let runs = releases.chunk_by(are_neighbours).map(|run| match run {
        [first, .., NEWEST] => format!("{first} and later"),
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    });
    crate::words::join(runs, ", ")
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

    #[test]
    fn a_behaviour_holds_on_a_run_of_releases() {
        assert!(RELEASES.is_sorted());
        assert_eq!(describe(&Behaviour::DeletesStrays.releases()), "3.3 to 3.6");
        assert_eq!(describe(&Behaviour::UncleanElectionSetting.releases()), "3.9 and later");
        assert_eq!(describe(&[RELEASES[0], RELEASES[2], RELEASES[3]]), "3.3, 3.5 to 3.6");
        let deletes_at = |level| Behaviour::DeletesStrays.holds_on(&supporting([(METADATA_VERSION, level)]));
        assert_eq!([14, 15, 99].map(deletes_at), [None, Some(false), None]);
    }
}
