//! Which stored configs a node applies, and what that makes of its `server.properties`.

use std::fmt;

use crate::config::{Fault, ServerConfig};
use crate::record::codes::BROKER_CONFIG;
use crate::release::Release;
use crate::release::keys::{self, Place, Scope};
use crate::state::{ConfigEntry, Image};
use crate::wire::NodeId;

/// Keys that are stored for a single listener, yet can be stored for the whole cluster.
const LIMITS_OF_LISTENERS: [&str; 3] = ["max.connections", "max.connection.creation.rate", "num.network.threads"];

/// Why a release does not apply a stored config.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unusable {
    /// Other releases have the key.
    NoSuchKey,
    /// With the rule that the value breaks.
    Invalid(String),
    FileOnly,
    PerBrokerOnly,
    PerListenerOnly,
}

/// It goes on from the key's name.
impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSuchKey => "is no key of that release",
            Self::Invalid(rule) => rule,
            Self::FileOnly => "can only be set in server.properties",
            Self::PerBrokerOnly => "can only be stored for a single broker",
            Self::PerListenerOnly => "can only be stored for a single listener, as listener.name.NAME.KEY",
        })
    }
}

/// `None` also for a key that no release has, which may be a plug-in's.
pub fn unusable(entry: &ConfigEntry<'_>, release: Release) -> Option<Unusable> {
    let scope = Scope::of(entry.resource_type).filter(|scope| keys::is_known(*scope, entry.name))?;
    let Some(key) = keys::find(scope, entry.name, release) else { return Some(Unusable::NoSuchKey) };
    let is_for_listener = key.name != entry.name;
    let is_for_cluster = scope == Scope::Broker && entry.resource_name.is_empty();
    if key.place == Place::FileOnly && !is_for_listener {
        return Some(Unusable::FileOnly);
    }
    if !is_for_listener && is_of_store(key.name) {
        return Some(Unusable::PerListenerOnly);
    }
    if is_for_cluster && (key.place == Place::PerBroker || is_for_listener && !LIMITS_OF_LISTENERS.contains(&key.name))
    {
        return Some(Unusable::PerBrokerOnly);
    }
    key.check(entry.value).err().map(Unusable::Invalid)
}

/// Whether a key has a say in which messages Kafka deletes.
pub fn decides_deletion(name: &str) -> bool {
    ["retention", "cleanup.policy", "compaction"].iter().any(|part| name.contains(part))
}

fn is_of_store(key: &str) -> bool {
    ["ssl.keystore.", "ssl.truststore.", "ssl.key."].iter().any(|start| key.starts_with(start))
}

/// The keys that set one thing in different units, such as `log.retention.ms` and `log.retention.hours`.
pub fn spellings(name: &str) -> Vec<&str> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_in_units = |other: &&str| matches!(other.strip_prefix(stem), Some(".ms" | ".minutes" | ".hours"));
    if !["log.retention", "log.roll", "log.roll.jitter"].contains(&stem) || !is_in_units(&name) {
        return vec![name];
    }
    let mut names: Vec<&str> = keys::names(Scope::Broker).filter(is_in_units).collect();
    names.dedup();
    names
}

/// A node's settings once it has read the metadata.
pub struct InForce<'a> {
    pub config: ServerConfig,
    /// The stored configs that it applies, each key once.
    pub stored: Vec<ConfigEntry<'a>>,
    /// Why it applies none of them: together with the file, they break one of Kafka's rules.
    pub conflict: Option<Fault>,
}

impl<'a> InForce<'a> {
    /// What is stored for the node wins over what is stored for the cluster, and both over the file.
    pub fn of(file: &ServerConfig, image: &'a Image, id: NodeId, release: Release) -> Self {
        let mut stored: Vec<ConfigEntry<'a>> = Vec::new();
        for resource in [id.to_string(), String::new()] {
            let found = image.configs.get(&BROKER_CONFIG).and_then(|all| all.get_key_value(&resource));
            let Some((resource_name, settings)) = found else { continue };
            for (name, value) in settings {
                let entry = ConfigEntry { resource_type: BROKER_CONFIG, resource_name, name, value };
                if unusable(&entry, release).is_none() && stored.iter().all(|known| known.name != name) {
                    stored.push(entry);
                }
            }
        }
        let mut config = file.clone();
        for entry in &stored {
            config.0.replace(&spellings(entry.name), entry.name, entry.value);
        }
        let own_faults = file.value_faults(release);
        match config.value_faults(release).into_iter().find(|fault| !own_faults.contains(fault)) {
            None => Self { config, stored, conflict: None },
            conflict => Self { config: file.clone(), stored: Vec::new(), conflict },
        }
    }

    /// `None` if the value comes from the file.
    pub fn source_of(&self, name: &str) -> Option<&ConfigEntry<'a>> {
        self.stored.iter().find(|entry| entry.name == name)
    }
}
