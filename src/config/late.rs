//! Values that pass as Kafka reads its configuration, and stop it later in its start.

use std::path::{Component, Path};

use super::reading::{Reading, refuse};
use super::{Fault, ServerConfig};
use crate::release::keys::{self, Scope};
use crate::release::{Behaviour, Kind, Release};

const ZOOKEEPER_AUTHORIZER: &str = "kafka.security.authorizer.AclAuthorizer";

/// Times and sizes without a useful range of their own, and the least at which a node has a chance to start.
const LEAST_OF_USE: [(&str, i64); 16] = [
    ("broker.session.timeout.ms", 100),
    ("connections.max.idle.ms", 200),
    ("controller.quorum.election.timeout.ms", 10),
    ("controller.quorum.fetch.timeout.ms", 10),
    ("controller.quorum.request.timeout.ms", 10),
    ("controller.socket.timeout.ms", 100),
    ("initial.broker.registration.timeout.ms", 1000),
    ("internal.metadata.log.segment.bytes", 1000),
    ("internal.metadata.max.batch.size.in.bytes", 1000),
    ("request.timeout.ms", 100),
    ("server.max.startup.time.ms", 1000),
    ("socket.connection.setup.timeout.max.ms", 10),
    ("socket.connection.setup.timeout.ms", 10),
    ("socket.receive.buffer.bytes", 100),
    ("socket.request.max.bytes", 1000),
    ("socket.send.buffer.bytes", 100),
];

impl ServerConfig {
    /// [`Self::value_faults`], or else what stops the release after it has read the values.
    pub fn start_faults(&self, release: Release) -> Vec<Fault> {
        let settings = Reading { config: self, release };
        let mut faults = self.value_faults(release);
        if faults.is_empty() {
            faults.extend([of_any_node(settings), class_names(settings)].into_iter().filter_map(Result::err));
        }
        if faults.is_empty() && self.is_broker() {
            faults.extend([of_broker(settings), topic_defaults(settings)].into_iter().filter_map(Result::err));
        }
        faults
    }

    /// The keys whose times or sizes are so small that a start is unlikely to succeed.
    pub fn starved_keys(&self) -> impl Iterator<Item = &'static str> {
        let is_starved = |(key, least): &&(&str, i64)| match self.get(key).map(str::parse::<i64>) {
            // For these, -1 leaves the choice to the system, or means no limit.
            Some(Ok(-1)) if key.ends_with("buffer.bytes") || key.ends_with("idle.ms") => false,
            Some(Ok(value)) => value < *least,
            _ => false,
        };
        LEAST_OF_USE.iter().filter(is_starved).map(|(key, _)| *key)
    }
}

fn at_least_one(settings: Reading<'_>, key: &str) -> Result<(), Fault> {
    match settings.number(key) {
        Some(..1) => refuse(key, format!("{key} must be at least 1")),
        _ => Ok(()),
    }
}

fn of_any_node(settings: Reading<'_>) -> Result<(), Fault> {
    const LEVEL: &str = "metrics.recording.level";
    const AUTHORIZER: &str = "authorizer.class.name";
    if settings.known(LEVEL).is_some_and(|level| !["INFO", "DEBUG", "TRACE"].contains(&&*level.to_uppercase())) {
        return refuse(LEVEL, format!("{LEVEL} can only be INFO, DEBUG, TRACE"));
    }
    let has_zookeeper = settings.release.has(Behaviour::ZooKeeper) && settings.text("zookeeper.connect") != Ok(None);
    if settings.known(AUTHORIZER) == Some(ZOOKEEPER_AUTHORIZER) && !has_zookeeper {
        let instead = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";
        return refuse(AUTHORIZER, format!("the authorizer keeps its ACLs in ZooKeeper; a KRaft node has {instead}"));
    }
    at_least_one(settings, "metadata.log.segment.ms")
}

/// Kafka loads the value of every key of the type `class`, whether or not the node uses it.
fn class_names(settings: Reading<'_>) -> Result<(), Fault> {
    let is_part = |part: &str| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.chars().all(|it| it.is_alphanumeric() || "_$".contains(it))
    };
    for (name, value) in settings.config.known() {
        let is_loaded = keys::find(Scope::Broker, name, settings.release)
            .is_some_and(|key| key.name == name && key.kind == Kind::Class);
        if is_loaded && !value.split('.').all(is_part) {
            return refuse(name, format!("{name} must name a class"));
        }
    }
    Ok(())
}

fn of_broker(settings: Reading<'_>) -> Result<(), Fault> {
    const SELECTOR: &str = "replica.selector.class";
    at_least_one(settings, "broker.heartbeat.interval.ms")?;
    if settings.known(SELECTOR) == Some("") {
        return refuse(SELECTOR, format!("{SELECTOR} must name a class"));
    }
    let plain = |path| Path::new(path).components().filter(|part| *part != Component::CurDir).collect::<Vec<_>>();
    let disks = settings.list("log.dirs").ok().flatten().unwrap_or_default();
    match disks.iter().enumerate().find(|(index, disk)| disks[..*index].iter().any(|other| plain(other) == plain(disk)))
    {
        Some((_, disk)) => refuse("log.dirs", format!("log.dirs names {disk} twice")),
        None => Ok(()),
    }
}

/// A broker's value is the default of a topic's key, and must fit that key's range too.
fn topic_defaults(settings: Reading<'_>) -> Result<(), Fault> {
    let topic_keys = keys::names(Scope::Topic).filter_map(|name| keys::find(Scope::Topic, name, settings.release));
    // A broker turns any negative retention into -1.
    for key in topic_keys.filter(|key| key.name != "retention.ms") {
        let Some((name, value)) = key.synonyms().find_map(|name| Some((name, settings.known(name)?))) else { continue };
        key.check(value).or_else(|rule| refuse(name, format!("{name} {rule}")))?;
    }
    Ok(())
}
