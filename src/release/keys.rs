//! Kafka's config keys, as each release defines them.
//!
//! `config-keys.tsv` has a row for each run of releases that agree on a key, with `-` for an empty cell. The interop
//! suite `SaveConfigKeys` writes it from Kafka's own definitions, and `ConfigKeys` holds it against them.

use std::sync::LazyLock;

use super::Release;
use super::rules::{self, Kind};

/// What a config belongs to. Each has its own keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Broker,
    ClientMetrics,
    Group,
    Topic,
}

impl Scope {
    /// From the `resourceType` of a Config record.
    pub fn of(resource_type: i8) -> Option<Self> {
        match resource_type {
            2 => Some(Self::Topic),
            4 => Some(Self::Broker),
            16 => Some(Self::ClientMetrics),
            32 => Some(Self::Group),
            _ => None,
        }
    }
}

/// Where a key can be set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    FileOnly,
    /// In the file, or stored in the metadata for one broker.
    PerBroker,
    /// In the file, or stored for one broker or for all.
    ClusterWide,
    StoredOnly,
}

/// A key as the releases from `since` to `until` define it.
#[derive(Debug)]
pub struct Key {
    pub scope: Scope,
    pub name: &'static str,
    pub since: Release,
    pub until: Release,
    pub kind: Kind,
    pub default: Option<&'static str>,
    pub place: Place,
    rules: &'static str,
    synonyms: &'static str,
}

pub const TABLE: &str = include_str!("config-keys.tsv");

/// Sorted by scope, name and release.
static KEYS: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let rows = TABLE.lines().skip(1);
    rows.map(|row| Key::parse(row).expect("each row of the table of config keys is well formed")).collect()
});

/// Keys that a listener sets for each SASL mechanism, as in `listener.name.internal.plain.sasl.jaas.config`.
const PER_MECHANISM: [&str; 5] = [
    "sasl.jaas.config",
    "sasl.login.callback.handler.class",
    "sasl.login.class",
    "sasl.server.callback.handler.class",
    "connections.max.reauth.ms",
];

impl Key {
    fn parse(row: &'static str) -> Option<Self> {
        let cells: Vec<&str> = row.split('\t').collect();
        let [scope, name, since, until, kind, default, rules, place, synonyms] = cells[..] else { return None };
        let filled = |cell: &'static str| (cell != "-").then_some(cell);
        Some(Self {
            scope: match scope {
                "broker" => Scope::Broker,
                "client-metrics" => Scope::ClientMetrics,
                "group" => Scope::Group,
                "topic" => Scope::Topic,
                _ => return None,
            },
            name,
            since: Release::named(since)?,
            until: Release::named(until)?,
            kind: Kind::named(kind)?,
            default: filled(default),
            place: match place {
                "file-only" => Place::FileOnly,
                "per-broker" => Place::PerBroker,
                "cluster-wide" => Place::ClusterWide,
                "stored-only" => Place::StoredOnly,
                _ => return None,
            },
            rules: filled(rules).unwrap_or_default(),
            synonyms: filled(synonyms).unwrap_or_default(),
        })
    }

    /// The error goes on from the key's name, as "must be at least 1" does. It never repeats the value.
    pub fn check(&self, value: &str) -> Result<(), String> {
        rules::check(self.kind, self.rules, value)
    }

    /// The broker keys that a topic's key falls back on, the strongest first.
    pub fn synonyms(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.synonyms.split_terminator(',')
    }
}

/// Splits `listener.name.LISTENER.KEY` into the listener and the key, without any SASL mechanism between them.
pub fn split_listener(name: &str) -> Option<(&str, &str)> {
    let (listener, key) = name.strip_prefix("listener.name.")?.split_once('.')?;
    Some((listener, PER_MECHANISM.into_iter().find(|known| key.ends_with(known)).unwrap_or(key)))
}

/// Every definition that a key has had, oldest first. A listener's own setting has those of the key that it overrides.
pub fn history(scope: Scope, name: &str) -> &'static [Key] {
    let name = match split_listener(name) {
        Some((_, key)) if scope == Scope::Broker => key,
        _ => name,
    };
    let start = KEYS.partition_point(|key| (key.scope, key.name) < (scope, name));
    let count = KEYS[start..].iter().take_while(|key| (key.scope, key.name) == (scope, name)).count();
    &KEYS[start..start + count]
}

pub fn find(scope: Scope, name: &str, release: Release) -> Option<&'static Key> {
    history(scope, name).iter().find(|key| (key.since..=key.until).contains(&release))
}

/// Whether any release has the key.
pub fn is_known(scope: Scope, name: &str) -> bool {
    !history(scope, name).is_empty()
}

/// Whether a broker key's value is a Java class, or a list of them.
pub fn names_classes(name: &str) -> bool {
    let is_by_name = [".class", ".class.name", ".reporters", ".assignors"].iter().any(|ending| name.ends_with(ending));
    is_by_name && is_known(Scope::Broker, name)
}

/// The keys of all releases. A name can come more than once.
pub fn names(scope: Scope) -> impl Iterator<Item = &'static str> {
    KEYS.iter().filter(move |key| key.scope == scope).map(|key| key.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_sorted_and_defines_a_key_once_for_a_release() {
        for pair in KEYS.windows(2) {
            let (key, next) = (&pair[0], &pair[1]);
            assert!((key.scope, key.name, key.until) < (next.scope, next.name, next.since), "{}", next.name);
        }
    }

    #[test]
    fn every_default_is_allowed() {
        for key in KEYS.iter() {
            assert_eq!(key.default.map_or(Ok(()), |default| key.check(default)), Ok(()), "{}", key.name);
        }
    }
}
