//! The feature levels that a new cluster starts with, as the newest release chooses them.

use std::collections::BTreeMap;

use super::{Refusal, java};
use crate::advice::nearest;
use crate::record::MetadataVersion;
use crate::record::version::{ELR_VERSION, KRAFT_VERSION, METADATA_VERSION};
use crate::release::{FEATURES, NEWEST, UNSTABLE, default_levels};
use crate::wire::java_trim;

/// Every feature's level, `metadata.version` aside.
#[derive(Debug, Clone)]
pub struct Levels {
    pub metadata_version: MetadataVersion,
    pub others: BTreeMap<&'static str, i16>,
}

impl Levels {
    /// `asked` holds the values of `--feature`. The kind of quorum decides `kraft.version`.
    pub fn choose(
        release: Option<&str>,
        asked: &[String],
        is_dynamic: bool,
        allows_unstable: bool,
    ) -> Result<Self, Refusal> {
        let mut asked: BTreeMap<&str, i16> = asked.iter().map(|text| parse_level(text)).collect::<Result<_, _>>()?;
        let metadata_version = match (release, asked.remove(METADATA_VERSION)) {
            (Some(_), Some(_)) => {
                let message = "both --release-version and --feature set metadata.version";
                return Err(Refusal::new(message, "keep --release-version alone"));
            }
            (Some(release), None) => parse_release(release, allows_unstable)?,
            (None, Some(level)) => known_version(level, allows_unstable)?,
            (None, None) => highest(allows_unstable),
        };
        let mut others: BTreeMap<_, _> = default_levels(metadata_version).collect();
        others.insert(KRAFT_VERSION, is_dynamic.into());
        for (feature, level) in asked {
            if let Some(needed) = requirement(feature, level)?.filter(|needed| *needed > metadata_version) {
                let message = format!("{feature}={level} needs metadata.version {needed}, not {metadata_version}");
                return Err(Refusal::new(message, "raise --release-version, or leave the feature out"));
            }
            if feature == KRAFT_VERSION && level != i16::from(is_dynamic) {
                let state = if is_dynamic { "is not set" } else { "is set" };
                let message = format!("kraft.version cannot be {level} while controller.quorum.voters {state}");
                return Err(Refusal::new(message, "leave the feature out; it follows from the kind of quorum"));
            }
            others.extend(FEATURES.iter().filter(|known| **known == feature).map(|known| (*known, level)));
        }
        Ok(Self { metadata_version, others })
    }

    /// `metadata.version`, then the others by name.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, i16)> {
        [(METADATA_VERSION, self.metadata_version.0)].into_iter().chain(self.others.clone())
    }
}

/// Such as `3.9-IV0`.
pub fn version_name(version: MetadataVersion) -> &'static str {
    version.name().unwrap_or(UNSTABLE.1)
}

fn highest(allows_unstable: bool) -> MetadataVersion {
    if allows_unstable { UNSTABLE.0 } else { NEWEST.newest }
}

/// Reads `3.7-IV2`, or `3.7` and `3.7.1`, which mean that release's highest level.
pub fn parse_release(text: &str, allows_unstable: bool) -> Result<MetadataVersion, Refusal> {
    let parts = java::split(text, '.');
    let wanted = if parts.len() > 2 { parts[..2].join(".") } else { text.to_owned() };
    let is_meant = |version: &MetadataVersion| {
        let name = version_name(*version);
        name == wanted || *version <= NEWEST.newest && name.split('-').next() == Some(&wanted)
    };
    (NEWEST.oldest.0..=highest(allows_unstable).0).map(MetadataVersion).rfind(is_meant).ok_or_else(|| {
        let (oldest, newest) = (version_name(NEWEST.oldest), version_name(NEWEST.newest));
        let hint = format!("give a release such as {NEWEST}, or a level from {oldest} to {newest}");
        Refusal::new(format!("'{text}' is not a known, stable metadata.version"), hint)
    })
}

pub fn known_version(level: i16, allows_unstable: bool) -> Result<MetadataVersion, Refusal> {
    let known = NEWEST.oldest..=highest(allows_unstable);
    Some(MetadataVersion(level)).filter(|version| known.contains(version)).ok_or_else(|| {
        let hint = format!("give a level from {} to {}", NEWEST.oldest, NEWEST.newest);
        Refusal::new(format!("{level} is not a known, stable metadata.version"), hint)
    })
}

/// Reads `group.version=1`.
pub fn parse_level(text: &str) -> Result<(&str, i16), Refusal> {
    let parsed = text.split_once('=').and_then(|(name, level)| Some((java_trim(name), java_trim(level).parse().ok()?)));
    parsed.ok_or_else(|| Refusal::new(format!("'{text}' is not FEATURE=LEVEL"), "write it like group.version=1"))
}

/// The `metadata.version` that a feature's level depends on, if any. Refuses unknown features and levels.
pub fn requirement(feature: &str, level: i16) -> Result<Option<MetadataVersion>, Refusal> {
    if !FEATURES.contains(&feature) {
        let hint = match nearest(feature, FEATURES) {
            Some(meant) => format!("did you mean {meant}? The features are {}", FEATURES.join(", ")),
            None => format!("the features are {}", FEATURES.join(", ")),
        };
        return Err(Refusal::new(format!("'{feature}' is not a known feature"), hint));
    }
    if !NEWEST.supports(feature, level) {
        let hint = "`kraftlog storage version-mapping` shows each feature's highest level";
        return Err(Refusal::new(format!("{feature} has no level {level}"), hint));
    }
    Ok((feature == ELR_VERSION && level > 0).then_some(MetadataVersion::ELR))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::release::supporting;

    #[test]
    fn a_release_means_its_highest_stable_level() {
        let level = |text| parse_release(text, false).ok().map(|version| version.0);
        assert_eq!(["3.7", "3.7.1", "3.7-IV2", "3.3", "4.4"].map(level), [19, 19, 17, 7, 33].map(Some));
        assert_eq!(["3.2", "3.3-IV2", "4.5-IV0", "4", "3.7.", ""].map(level), [None; 6]);
        assert_eq!(parse_release("4.5-IV0", true).unwrap().0, 34);
        assert!(parse_release("4.5", true).is_err());
    }

    #[test]
    fn default_features_shut_out_no_release_that_knows_the_metadata_version() {
        for level in NEWEST.oldest.0..=NEWEST.newest.0 {
            let levels = Levels::choose(None, &[format!("metadata.version={level}")], false, false).unwrap();
            assert_eq!(supporting(levels.iter()), supporting([(METADATA_VERSION, level)]), "level {level}");
        }
    }
}
