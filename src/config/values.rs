//! The values in a `server.properties`: each against its key's type and range, and some against each other.

use super::listener::is_host;
use super::reading::{Reading, refuse};
use super::server::{MIGRATION, TIERED_STORAGE};
use super::{Fault, ServerConfig};
use crate::release::keys::{self, Place, Scope};
use crate::release::{Behaviour, RELEASES, Release};

type Rule = fn(Reading<'_>) -> Result<(), Fault>;

/// Pairs of keys of which the first must not be above the second.
const ORDERED: [(&str, &str); 6] = [
    ("replica.fetch.wait.max.ms", "replica.socket.timeout.ms"),
    ("replica.fetch.wait.max.ms", "replica.lag.time.max.ms"),
    ("offsets.commit.required.acks", "offsets.topic.replication.factor"),
    ("group.streams.num.standby.replicas", "group.streams.max.standby.replicas"),
    ("group.streams.num.warmup.replicas", "group.streams.max.warmup.replicas"),
    ("group.share.max.size", "group.share.max.share.sessions"),
];
const GROUP_TYPES: [&str; 3] = ["group.consumer", "group.share", "group.streams"];

impl ServerConfig {
    /// What a release refuses as it reads the values. Roles, listeners and directories are for `NodeConfig`.
    pub fn value_faults(&self, release: Release) -> Vec<Fault> {
        let settings = Reading { config: self, release };
        let faults: Vec<Fault> =
            self.known().filter_map(|(key, value)| one_value(settings, key, value).err()).collect();
        if !faults.is_empty() {
            return faults;
        }
        let rules: [Rule; 9] =
            [ordered, group_limits, share_groups, log_times, buffers, codecs, connections, zookeeper, others];
        rules.iter().filter_map(|rule| rule(settings).err()).collect()
    }
}

fn one_value(settings: Reading<'_>, name: &str, value: &str) -> Result<(), Fault> {
    let is_read = keys::split_listener(name).is_none_or(|(listener, _)| settings.config.binds(listener));
    let key = keys::find(Scope::Broker, name, settings.release).filter(|key| is_read && key.place != Place::StoredOnly);
    key.map_or(Ok(()), |key| key.check(value).or_else(|rule| refuse(name, format!("{name} {rule}"))))
}

/// Blames whichever of the two the file sets.
pub(super) fn in_order(settings: Reading<'_>, low_key: &str, high_key: &str) -> Result<(), Fault> {
    let key = if settings.config.get(low_key).is_some() { low_key } else { high_key };
    match settings.number(low_key).zip(settings.number(high_key)) {
        Some((low, high)) if low > high => {
            refuse(key, format!("{low_key} is {low}, but must not be above {high_key}, which is {high}"))
        }
        _ => Ok(()),
    }
}

fn ordered(settings: Reading<'_>) -> Result<(), Fault> {
    ORDERED.iter().try_for_each(|(low, high)| in_order(settings, low, high))
}

/// `group.TYPE.KEY` lies between `group.TYPE.min.KEY` and `group.TYPE.max.KEY`.
fn group_limits(settings: Reading<'_>) -> Result<(), Fault> {
    for group in GROUP_TYPES {
        for (name, _) in settings.config.known() {
            let Some(rest) = name.strip_prefix(group).and_then(|rest| rest.strip_prefix('.')) else { continue };
            let key = rest.strip_prefix("min.").or(rest.strip_prefix("max.")).unwrap_or(rest);
            in_order(settings, &format!("{group}.min.{key}"), &format!("{group}.{key}"))?;
            in_order(settings, &format!("{group}.{key}"), &format!("{group}.max.{key}"))?;
        }
        let (heartbeat, session) = (format!("{group}.heartbeat.interval.ms"), format!("{group}.session.timeout.ms"));
        let is_too_slow = settings.number(&heartbeat).zip(settings.number(&session)).is_some_and(|(a, b)| a >= b);
        if is_too_slow && settings.release.has(Behaviour::ChecksGroupHeartbeats) {
            return refuse(&heartbeat, format!("{heartbeat} must be below {session}"));
        }
    }
    Ok(())
}

fn share_groups(settings: Reading<'_>) -> Result<(), Fault> {
    const ASSIGNORS: &str = "group.share.assignors";
    const UPDATES: &str = "share.coordinator.snapshot.update.records.per.snapshot";
    const MOST_UPDATES: i64 = 500;
    if settings.list(ASSIGNORS).is_ok_and(|assignors| assignors.is_some_and(|assignors| assignors.len() != 1)) {
        return refuse(ASSIGNORS, format!("{ASSIGNORS} must name exactly one assignor"));
    }
    if settings.number(UPDATES) > Some(MOST_UPDATES) {
        return refuse(UPDATES, format!("{UPDATES} must be at most {MOST_UPDATES}"));
    }
    Ok(())
}

/// Of keys that give one time in different units, the finest that is set counts.
fn log_times(settings: Reading<'_>) -> Result<(), Fault> {
    let first_set = |keys: &[&'static str]| {
        let key = *keys.iter().find(|key| settings.config.value(key) != Ok(None))?;
        Some((key, settings.number(key)?))
    };
    if let Some((key, ..1)) = first_set(&["log.roll.ms", "log.roll.hours"]) {
        return refuse(key, format!("{key} must be at least 1"));
    }
    if let Some((key, ..0)) = first_set(&["log.roll.jitter.ms", "log.roll.jitter.hours"]) {
        return refuse(key, format!("{key} must be at least 0"));
    }
    if let Some((key, 0)) = first_set(&["log.retention.ms", "log.retention.minutes", "log.retention.hours"]) {
        return refuse(key, format!("{key} must be at least 1, or -1 for no limit"));
    }
    Ok(())
}

fn buffers(settings: Reading<'_>) -> Result<(), Fault> {
    const BUFFER: &str = "log.cleaner.dedupe.buffer.size";
    const THREADS: &str = "log.cleaner.threads";
    const QUEUE: &str = "queued.max.request.bytes";
    match settings.number(BUFFER).zip(settings.number(THREADS)) {
        Some((_, 0)) => return refuse(THREADS, format!("{THREADS} must be at least 1")),
        Some((bytes, threads)) if bytes / threads <= 1 << 20 => {
            return refuse(BUFFER, format!("{BUFFER} must be more than 1 MiB for each of the {THREADS}"));
        }
        _ => {}
    }
    if settings.number(QUEUE) > Some(0) { in_order(settings, "socket.request.max.bytes", QUEUE) } else { Ok(()) }
}

fn codecs(settings: Reading<'_>) -> Result<(), Fault> {
    for key in ["offsets.topic.compression.codec", "share.coordinator.state.topic.compression.codec"] {
        if settings.number(key).is_some_and(|codec| !(0..=4).contains(&codec)) {
            return refuse(key, format!("{key} must be from 0 to 4"));
        }
    }
    Ok(())
}

fn connections(settings: Reading<'_>) -> Result<(), Fault> {
    const PER_IP: &str = "max.connections.per.ip";
    const OVERRIDES: &str = "max.connections.per.ip.overrides";
    const IDLE: &str = "connections.max.idle.ms";
    const DELAY: &str = "connection.failed.authentication.delay.ms";
    let overrides = settings.config.list(OVERRIDES);
    let is_limit = |item: &&str| {
        item.rsplit_once(':').is_some_and(|(host, count)| is_host(host.trim()) && count.trim().parse::<i32>().is_ok())
    };
    if !overrides.iter().all(is_limit) {
        return refuse(OVERRIDES, format!("{OVERRIDES} must be a list of HOST:COUNT, without ranges of addresses"));
    }
    if settings.number(PER_IP) == Some(0) && overrides.is_empty() && settings.config.value(OVERRIDES).is_ok() {
        return refuse(PER_IP, format!("{PER_IP} can be 0 only if {OVERRIDES} is set"));
    }
    match settings.number(IDLE).zip(settings.number(DELAY)) {
        Some((idle @ 0.., delay)) if idle <= delay => {
            refuse(IDLE, format!("{IDLE} must be above {DELAY}, which is {delay}"))
        }
        _ => Ok(()),
    }
}

/// Settings from the time of ZooKeeper that a KRaft node minds.
fn zookeeper(settings: Reading<'_>) -> Result<(), Fault> {
    const CONTROL_PLANE: &str = "control.plane.listener.name";
    const PROTOCOL: &str = "inter.broker.protocol.version";
    if settings.flag(MIGRATION) == Ok(true) && settings.config.value("zookeeper.connect") == Ok(None) {
        return refuse(MIGRATION, format!("{MIGRATION} needs zookeeper.connect"));
    }
    if settings.known(CONTROL_PLANE).is_some() {
        return refuse(CONTROL_PLANE, format!("a KRaft node cannot have {CONTROL_PLANE}"));
    }
    if settings.known(PROTOCOL).is_some_and(|version| !version.starts_with("3.")) {
        return refuse(PROTOCOL, format!("{PROTOCOL} must be 3.0 or later; a KRaft node does not need it"));
    }
    for key in [PROTOCOL, "log.message.format.version"] {
        if settings.known(key).is_some_and(|version| !may_be_known(version, settings.release)) {
            return refuse(
                key,
                format!("{key} names no version that this release knows; a KRaft node does not need it"),
            );
        }
    }
    Ok(())
}

/// Whether a release can know a version such as `2.8`, `3.6.1` or `3.6-IV2`.
fn may_be_known(version: &str, release: Release) -> bool {
    const BEFORE_OURS: [&str; 22] = [
        "0.8.0", "0.8.1", "0.8.2", "0.9.0", "0.10.0", "0.10.1", "0.10.2", "0.11.0", "1.0", "1.1", "2.0", "2.1", "2.2",
        "2.3", "2.4", "2.5", "2.6", "2.7", "2.8", "3.0", "3.1", "3.2",
    ];
    let is_of =
        |line: &str| version.strip_prefix(line).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']));
    // A release also knows the first levels of the next one, by their full names.
    let ours = RELEASES.into_iter().filter(|other| *other <= release || version.contains("-IV"));
    BEFORE_OURS.into_iter().chain(ours.map(|other| other.name)).any(is_of)
}

fn others(settings: Reading<'_>) -> Result<(), Fault> {
    const EARLY: &str = "early.start.listeners";
    const PROTOCOLS: &str = "group.coordinator.rebalance.protocols";
    const CORDONED: &str = "cordoned.log.dirs";
    let config = settings.config;
    let items = |key| if settings.known(key).is_some() { config.list(key) } else { Vec::new() };
    let is_listener = |name: &&str| config.binds(name) && *name == name.to_uppercase();
    if config.get("listeners").is_some() && !items(EARLY).iter().all(is_listener) {
        return refuse(EARLY, format!("{EARLY} has a name that is not in listeners"));
    }
    if settings.known(PROTOCOLS).is_some() && !items(PROTOCOLS).contains(&"classic") {
        return refuse(PROTOCOLS, format!("{PROTOCOLS} must include classic"));
    }
    let (cordoned, disks) = (items(CORDONED), config.data_directories());
    let are_disks = cordoned == ["*"] || cordoned.iter().all(|path| disks.contains(path));
    if config.is_broker() && !are_disks && config.unknown_directories().is_none() {
        return refuse(CORDONED, format!("{CORDONED} must be * or some of log.dirs"));
    }
    if settings.release.has(Behaviour::TiersOneDiskOnly) && config.is_true(TIERED_STORAGE) && disks.len() > 1 {
        return refuse(TIERED_STORAGE, format!("{TIERED_STORAGE} cannot be used with several log.dirs"));
    }
    Ok(())
}
