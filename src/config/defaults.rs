//! The defaults for topics that stand in `server.properties`, and so are not in the metadata log.

use super::ServerConfig;

pub const MIN_ISR: &str = "min.insync.replicas";
pub const UNCLEAN_ELECTIONS: &str = "unclean.leader.election.enable";

/// A value in the log, of a topic or of the cluster, wins over these.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StaticDefaults {
    /// Where the files differ, the highest, since any broker may come to lead.
    pub min_isr: Option<usize>,
    /// Whether a controller allows unclean elections. `None` if no controller's file was given.
    pub allows_unclean: Option<bool>,
}

impl StaticDefaults {
    pub fn of<'a>(configs: impl IntoIterator<Item = &'a ServerConfig>) -> Self {
        let mut defaults = Self::default();
        for config in configs {
            let min_isr = config.get(MIN_ISR).and_then(|value| value.trim().parse().ok());
            defaults.min_isr = defaults.min_isr.max(min_isr);
            if config.is_controller() && config.value(UNCLEAN_ELECTIONS).is_ok() {
                defaults.allows_unclean = defaults.allows_unclean.max(Some(config.is_true(UNCLEAN_ELECTIONS)));
            }
        }
        defaults
    }
}
