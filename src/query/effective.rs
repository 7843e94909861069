//! Each config in force for a topic or a broker, and where its value comes from.

use std::collections::{BTreeMap, BTreeSet};

use super::configs::{InForce, spellings, unusable};
use crate::config::ServerConfig;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::json::java_double;
use crate::release::keys::{self, Key, Scope};
use crate::release::{Kind, NEWEST, Release};
use crate::state::{ConfigEntry, Image};
use crate::wire::NodeId;
use crate::words;

/// Strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Topic,
    Broker,
    Cluster,
    File,
    Default,
}

impl Source {
    /// As Kafka's tools print it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Topic => "DYNAMIC_TOPIC_CONFIG",
            Self::Broker => "DYNAMIC_BROKER_CONFIG",
            Self::Cluster => "DYNAMIC_DEFAULT_BROKER_CONFIG",
            Self::File => "STATIC_BROKER_CONFIG",
            Self::Default => "DEFAULT_CONFIG",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Setting<'a> {
    pub name: &'a str,
    /// `None` if it has none, or if the file takes it from a provider that cannot be read here.
    pub value: Option<String>,
    pub source: Source,
    /// What Kafka's tools call its source. They overlook a key in another unit, such as `log.retention.hours`.
    pub kafkas_source: Source,
    /// The key that is set there, such as `log.retention.hours` for a topic's `retention.ms`.
    pub source_key: &'a str,
}

type Level<'a> = BTreeMap<&'a str, Option<&'a str>>;

/// The configs as one broker sees them.
pub struct Viewpoint<'a> {
    /// `None` for a broker with no settings of its own.
    pub broker: Option<NodeId>,
    pub file: Option<&'a ServerConfig>,
    pub release: Release,
    image: &'a Image,
    /// Strongest first.
    levels: Vec<(Source, Level<'a>)>,
}

impl<'a> Viewpoint<'a> {
    pub fn of(image: &'a Image, broker: Option<NodeId>, file: Option<&'a ServerConfig>) -> Self {
        let release = broker.and_then(|id| image.release_of(id)).or(image.running_releases().pop()).unwrap_or(NEWEST);
        let stored = |resource_name: &str| -> Level<'a> {
            let all = image.settings(BROKER_CONFIG, resource_name).into_iter().flatten();
            let is_applied = |(name, value): &(&String, &String)| {
                unusable(&ConfigEntry { resource_type: BROKER_CONFIG, resource_name, name, value }, release).is_none()
            };
            all.filter(is_applied).map(|(name, value)| (name.as_str(), Some(value.as_str()))).collect()
        };
        let mut levels = Vec::new();
        if file.zip(broker).is_none_or(|(file, id)| InForce::of(file, image, id, release).conflict.is_none()) {
            levels.extend(broker.map(|id| (Source::Broker, stored(&id.to_string()))));
            levels.push((Source::Cluster, stored("")));
        }
        if let Some(file) = file {
            let mut level: Level = file.keys().map(|name| (name, file.get(name))).collect();
            // Kafka copies either id to the other.
            if let Some(id) = level.get("node.id").or(level.get("broker.id")).copied() {
                level.extend([("node.id", id), ("broker.id", id)]);
            }
            levels.push((Source::File, level));
        }
        Self { broker, file, release, image, levels }
    }

    /// By name. A stored key takes the place of those that set the same thing in another unit.
    pub fn broker_settings(&self) -> Vec<Setting<'a>> {
        let set = self.levels.iter().flat_map(|(_, level)| level.keys().copied());
        let setting = |name| {
            let key = keys::find(Scope::Broker, name, self.release);
            let default = key.and_then(|key| key.default);
            let strongest_first: Vec<&str> = spellings(name).into_iter().rev().collect();
            let (source, source_key, value) = match self.strongest(&strongest_first) {
                Some((source, level, source_key)) => (source, source_key, level.get(name).copied().unwrap_or(default)),
                None => (Source::Default, name, default),
            };
            let kafkas_source = self.source_of(&[name]);
            Setting { name, value: value.map(|value| as_kafka_prints(value, key)), source, kafkas_source, source_key }
        };
        self.names(Scope::Broker, set).into_iter().map(setting).collect()
    }

    /// By name.
    pub fn topic_settings(&self, topic: &str) -> Vec<Setting<'a>> {
        let set = self.image.settings(TOPIC_CONFIG, topic).into_iter().flat_map(|own| own.keys().map(String::as_str));
        self.names(Scope::Topic, set).into_iter().map(|name| self.topic_setting(topic, name)).collect()
    }

    pub fn topic_setting(&self, topic: &str, name: &'a str) -> Setting<'a> {
        let key = keys::find(Scope::Topic, name, self.release);
        let synonyms: Vec<&str> = key.into_iter().flat_map(Key::synonyms).collect();
        let own = self.image.config(TOPIC_CONFIG, topic, name);
        let (source, source_key, value) = match (own, self.strongest(&synonyms)) {
            (Some(value), _) => (Source::Topic, name, Some(value.to_owned())),
            (None, Some((source, level, synonym))) => {
                (source, synonym, level[synonym].map(|value| for_topic(synonym, value)))
            }
            (None, None) => (Source::Default, name, key.and_then(|key| key.default).map(str::to_owned)),
        };
        let kafkas_source =
            if source == Source::Topic { source } else { self.source_of(synonyms.get(..1).unwrap_or_default()) };
        Setting { name, value: value.map(|value| as_kafka_prints(&value, key)), source, kafkas_source, source_key }
    }

    /// The release's keys, and any others that are set.
    fn names(&self, scope: Scope, set: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let mut names: BTreeSet<&str> = set.collect();
        for name in keys::names(scope).filter(|name| keys::find(scope, name, self.release).is_some()) {
            names.insert(name);
        }
        names
    }

    fn source_of(&self, names: &[&'a str]) -> Source {
        self.strongest(names).map_or(Source::Default, |(source, ..)| source)
    }

    /// The strongest level that sets any of the keys, and the first of them that it sets.
    fn strongest(&self, names: &[&'a str]) -> Option<(Source, &Level<'a>, &'a str)> {
        let mut levels = self.levels.iter();
        levels.find_map(|(source, level)| Some((*source, level, *names.iter().find(|name| level.contains_key(*name))?)))
    }
}

/// A topic's times are in milliseconds, and any negative retention of a broker becomes -1.
fn for_topic(broker_key: &str, value: &str) -> String {
    let (stem, unit) = broker_key.rsplit_once('.').unwrap_or_default();
    match (value.trim().parse::<i64>(), unit) {
        (Ok(..0), "ms" | "minutes" | "hours") if stem == "log.retention" => "-1".into(),
        (Ok(number), "minutes") => number.saturating_mul(60_000).to_string(),
        (Ok(number), "hours") => number.saturating_mul(3_600_000).to_string(),
        _ => value.to_owned(),
    }
}

/// Kafka prints what it parsed, not what was typed.
fn as_kafka_prints(value: &str, key: Option<&Key>) -> String {
    let Some(key) = key else { return value.to_owned() };
    let value = value.trim();
    let parsed = match key.kind {
        Kind::Boolean => Some(value.to_lowercase()),
        Kind::Short | Kind::Int | Kind::Long => value.parse::<i64>().ok().map(|number| number.to_string()),
        Kind::Double => value.parse().ok().map(java_double),
        Kind::List => Some(words::join(value.split(',').map(str::trim), ",")),
        _ => None,
    };
    parsed.unwrap_or_else(|| value.to_owned())
}
