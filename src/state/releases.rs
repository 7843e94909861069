//! What an image says about the Kafka releases that run it.

use super::Image;
use crate::record::metadata::SupportedFeature;
use crate::release::{self, FEATURES, KRAFT_VERSION, METADATA_VERSION, RELEASES, Release};
use crate::wire::NodeId;

impl Image {
    /// The releases that its feature levels allow, oldest first. A vendor's own features do not count.
    pub fn releases(&self) -> Vec<Release> {
        let levels = self.features.iter().map(|(name, level)| (name.as_str(), *level));
        let kafkas = levels.filter(|(name, _)| *name == METADATA_VERSION || FEATURES.contains(name));
        release::supporting(kafkas.chain(self.quorum.kraft_version.map(|level| (KRAFT_VERSION, level))))
    }

    /// The release that a node ran when it last registered. Controllers register from `metadata.version` 3.7-IV0 on.
    pub fn release_of(&self, id: NodeId) -> Option<Release> {
        let as_controller = self.controllers.get(&id).and_then(|node| release_with(&node.registration.features));
        let as_broker = self.brokers.get(&id).and_then(|node| release_with(&node.registration.features));
        // A registration from before the levels were raised is out of date.
        as_controller.max(as_broker).filter(|release| self.releases().contains(release))
    }

    /// The releases that its nodes last ran, oldest first. If no registration tells, all that its levels allow.
    pub fn running_releases(&self) -> Vec<Release> {
        let ids = self.controllers.keys().chain(self.brokers.keys());
        let mut releases: Vec<Release> = ids.filter_map(|id| self.release_of(*id)).collect();
        releases.sort_unstable();
        releases.dedup();
        if releases.is_empty() { self.releases() } else { releases }
    }
}

/// Each release has a highest `metadata.version` of its own.
fn release_with(features: &[SupportedFeature<'_>]) -> Option<Release> {
    let highest = features.iter().find(|feature| feature.name == METADATA_VERSION)?.max_supported_version;
    RELEASES.into_iter().find(|release| release.newest.0 == highest)
}
