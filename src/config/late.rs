//! Values that pass as Kafka reads its configuration, and stop it later in its start.

use std::path::{Component, Path};

use super::listener::static_voter;
use super::listeners::ALL_INTERFACES;
use super::reading::{Reading, refuse};
use super::server::{METADATA_DIRECTORY, TIERED_STORAGE, VOTERS};
use super::values::in_order;
use super::{Fault, ServerConfig};
use crate::release::classes::{STANDARD_AUTHORIZER, ZOOKEEPER_AUTHORIZER};
use crate::release::keys::{self, Scope};
use crate::release::{Behaviour, Kind, Release};

type Rule = fn(Reading<'_>) -> Result<(), Fault>;

/// Times and sizes without a useful range of their own, and the least at which a node has a chance to start.
const LEAST_OF_USE: [(&str, i64); 17] = [
    ("broker.heartbeat.interval.ms", 10),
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
        let faults_of =
            |rules: &[Rule]| -> Vec<Fault> { rules.iter().filter_map(|rule| rule(settings).err()).collect() };
        let mut faults = self.value_faults(release);
        if faults.is_empty() {
            faults = faults_of(&[of_any_node, class_names, metadata_log, voter_hosts]);
        }
        if faults.is_empty() && self.is_broker() {
            faults = faults_of(&[of_broker, topic_defaults, tiered_storage]);
        }
        faults
    }

    /// The keys whose times or sizes are so small that a start is unlikely to succeed.
    pub fn starved_keys(&self) -> impl Iterator<Item = &'static str> {
        let is_starved = |(key, least): &&(&str, i64)| match self.get(key).map(str::parse::<i64>) {
            // For these, -1 leaves the choice to the system, or means no limit.
            Some(Ok(-1)) if key.ends_with("buffer.bytes") || key.ends_with("idle.ms") => false,
            // That is a fault already.
            Some(Ok(..=0)) if key.ends_with("heartbeat.interval.ms") => false,
            Some(Ok(value)) => value < *least,
            _ => false,
        };
        LEAST_OF_USE.iter().filter(is_starved).map(|(key, _)| *key)
    }

    /// The key of an interval that overflows once Kafka counts it in nanoseconds. People set it so to turn the check off.
    pub fn overflowing_key(&self) -> Option<&'static str> {
        const INTERVAL: &str = "leader.imbalance.check.interval.seconds";
        const MOST_SECONDS: i64 = 9_000_000_000;
        let seconds: i64 = self.get(INTERVAL)?.parse().ok()?;
        (self.is_controller() && seconds > MOST_SECONDS).then_some(INTERVAL)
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
        let message = format!("the authorizer keeps its ACLs in ZooKeeper; a KRaft node has {STANDARD_AUTHORIZER}");
        return refuse(AUTHORIZER, message);
    }
    Ok(())
}

fn metadata_log(settings: Reading<'_>) -> Result<(), Fault> {
    const SEGMENT_BYTES: &str = "metadata.log.segment.bytes";
    at_least_one(settings, "metadata.log.segment.ms")?;
    if let Some(least) = settings.number("metadata.log.segment.min.bytes")
        && settings.number(SEGMENT_BYTES).is_some_and(|bytes| bytes < least)
    {
        return refuse(SEGMENT_BYTES, format!("{SEGMENT_BYTES} must be at least {least}"));
    }
    // Kafka compares the texts, so it finds the metadata log a second time, in what it takes for a data directory.
    let Some(own) = settings.known(METADATA_DIRECTORY) else { return Ok(()) };
    let is_respelt = |disk: &&str| *disk != own && is_same_path(disk, own);
    match settings.config.data_directories().into_iter().find(is_respelt) {
        Some(disk) => refuse(METADATA_DIRECTORY, format!("{METADATA_DIRECTORY} must be spelt as in log.dirs, {disk}")),
        None => Ok(()),
    }
}

fn is_same_path(a: &str, b: &str) -> bool {
    let is_step = |part: &Component<'_>| *part != Component::CurDir;
    Path::new(a).components().filter(is_step).eq(Path::new(b).components().filter(is_step))
}

fn voter_hosts(settings: Reading<'_>) -> Result<(), Fault> {
    let mut voters = settings.config.list(VOTERS).into_iter().filter_map(static_voter);
    match voters.find(|(_, (host, _))| host == ALL_INTERFACES) {
        Some((id, _)) if settings.release.has(Behaviour::RefusesUnroutableVoters) => {
            refuse(VOTERS, format!("{VOTERS} needs a reachable host for voter {id}, not {ALL_INTERFACES}"))
        }
        _ => Ok(()),
    }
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
    let disks = settings.list("log.dirs").ok().flatten().unwrap_or_default();
    match disks.iter().enumerate().find(|(index, disk)| disks[..*index].iter().any(|other| is_same_path(other, disk))) {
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
    if settings.release.has(Behaviour::ChecksTopicDefaults) {
        in_order(settings, "log.cleaner.min.compaction.lag.ms", "log.cleaner.max.compaction.lag.ms")?;
    }
    Ok(())
}

fn tiered_storage(settings: Reading<'_>) -> Result<(), Fault> {
    const MANAGER: &str = "remote.log.storage.manager.class.name";
    /// A local limit with this value is the same as the total one.
    const AS_TOTAL: i64 = -2;
    if settings.flag(TIERED_STORAGE) != Ok(true) || !settings.release.has(Behaviour::ChecksTopicDefaults) {
        return Ok(());
    }
    if settings.text(MANAGER) == Ok(None) {
        return refuse(TIERED_STORAGE, format!("{TIERED_STORAGE} needs {MANAGER}"));
    }
    let in_unit = |key, milliseconds: i64| settings.number(key).map(|count| count.saturating_mul(milliseconds));
    let total_ms = in_unit("log.retention.ms", 1)
        .or(in_unit("log.retention.minutes", 60_000))
        .or(in_unit("log.retention.hours", 3_600_000));
    let total_bytes = settings.number("log.retention.bytes");
    for (key, total) in [("log.local.retention.ms", total_ms), ("log.local.retention.bytes", total_bytes)] {
        if let (Some(local), Some(total @ 0..)) = (settings.number(key), total)
            && local != AS_TOTAL
            && !(0..=total).contains(&local)
        {
            return refuse(key, format!("{key} must not be above the total retention, which is {total}"));
        }
    }
    Ok(())
}
