//! Whether Kafka elects a replica that is out of sync.

use super::Image;
use crate::config::UNCLEAN_ELECTIONS;
use crate::release::Behaviour;

/// What `unclean.leader.election.enable` means for a topic.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UncleanSetting {
    /// The log does not set it, and no controller's `server.properties` was given.
    Unknown,
    Off,
    On,
    /// It is on, but this release of Kafka ignores it.
    Ignored,
    /// It is on, and the log leaves open whether the release heeds it.
    OnIfHeeded,
}

impl UncleanSetting {
    pub fn of(topic: &str, image: &Image) -> Self {
        Self::given(topic, image, || Self::is_heeded(image))
    }

    /// Whether the cluster's release obeys the setting, if the log tells. This takes a look at every node.
    pub fn is_heeded(image: &Image) -> Option<bool> {
        Behaviour::UncleanElectionSetting.holds_on(&image.running_releases())
    }

    /// [`Self::of`], for a caller that remembers what [`Self::is_heeded`] said.
    pub fn given(topic: &str, image: &Image, mut is_heeded: impl FnMut() -> Option<bool>) -> Self {
        let in_log =
            image.topic_config(topic, UNCLEAN_ELECTIONS).map(|value| value.trim().eq_ignore_ascii_case("true"));
        match in_log.or(image.defaults.allows_unclean) {
            None if is_heeded() == Some(false) => Self::Off,
            None => Self::Unknown,
            Some(false) => Self::Off,
            Some(true) => match is_heeded() {
                Some(true) => Self::On,
                Some(false) => Self::Ignored,
                None => Self::OnIfHeeded,
            },
        }
    }
}
