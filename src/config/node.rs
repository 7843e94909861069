//! A node's roles, id, quorum and directories, checked by the rules of one Kafka release.

use std::collections::BTreeSet;

use super::listener::{Listener, host_and_port, static_voter};
use super::listeners::{ALL_INTERFACES, Listeners};
use super::properties::Quirk;
use super::reading::{Reading, refuse};
use super::server::{BOOTSTRAP_SERVERS, DEFAULT_LOG_DIRECTORY, METADATA_DIRECTORY, ROLES, VOTERS};
use super::{Fault, ServerConfig};
use crate::release::{Behaviour, NEWEST, Release};
use crate::wire::NodeId;

const AUTO_JOIN: &str = "controller.quorum.auto.join.enable";

#[derive(Debug, Clone)]
pub struct NodeConfig {
    pub node_id: NodeId,
    pub is_controller: bool,
    pub is_broker: bool,
    /// Whether `controller.quorum.voters` is unset.
    pub is_dynamic: bool,
    pub allows_unstable: bool,
    /// As written.
    pub data_directories: Vec<String>,
    pub metadata_directory: String,
    /// The first controller listener's name, in upper case.
    pub controller_listener: String,
    /// That listener's address, with `localhost` for all interfaces, as in kafka-storage. Only a controller has one.
    pub controller_address: Option<(String, u16)>,
    /// The same, but only if the file names a host.
    pub stated_address: Option<(String, u16)>,
    /// The node's own address in `controller.quorum.voters`.
    pub voter_address: Option<(String, u16)>,
    pub listeners: Listeners,
}

impl NodeConfig {
    /// As the newest of these releases that accepts it reads it. The fault is the newest one's.
    pub fn accepted_by_any(config: &ServerConfig, releases: &[Release]) -> Result<Self, Fault> {
        let accepted = releases.iter().rev().find_map(|release| Self::of(config, *release).ok());
        accepted.map_or_else(|| Self::of(config, releases.last().copied().unwrap_or(NEWEST)), Ok)
    }

    pub fn of(config: &ServerConfig, release: Release) -> Result<Self, Fault> {
        let settings = Reading { config, release };
        if config.properties.quirks.contains(&Quirk::Utf16) {
            return refuse(ROLES, Quirk::Utf16);
        }
        check_roles(settings)?;
        let (node_id, is_controller, is_broker) = (node_id(settings)?, config.is_controller(), config.is_broker());

        let voters = settings.parsed(VOTERS, "ID@HOST:PORT", static_voter)?.unwrap_or_default();
        let servers = settings.parsed(BOOTSTRAP_SERVERS, "HOST:PORT", host_and_port)?.unwrap_or_default();
        if voters.is_empty() && config.list(BOOTSTRAP_SERVERS).is_empty() {
            return refuse(VOTERS, format!("the configuration sets neither {BOOTSTRAP_SERVERS} nor {VOTERS}"));
        }
        if voters.is_empty() && (servers.is_empty() || !release.has(Behaviour::DynamicQuorum)) {
            return refuse(VOTERS, format!("the configuration does not set {VOTERS}"));
        }
        let voter_address = voters.iter().find(|(id, _)| *id == node_id).map(|(_, address)| address.clone());
        if !voters.is_empty() && voter_address.is_some() != is_controller {
            let fault = if is_controller { "a controller, but is not" } else { "only a broker, but is" };
            return refuse(VOTERS, format!("node {node_id} is {fault} in {VOTERS}"));
        }

        let (data_directories, metadata_directory) = directories(settings)?;
        let listeners = Listeners::checked(settings)?;
        if settings.flag(AUTO_JOIN)? && !is_controller {
            return refuse(AUTO_JOIN, format!("{AUTO_JOIN} is only for a controller"));
        }
        let own = listeners.for_controller().filter(|_| is_controller);
        let has_host = |listener: &&Listener| !["", ALL_INTERFACES].contains(&listener.host.as_str());
        let named = own.filter(has_host).map(|listener| (listener.host.clone(), listener.port));
        Ok(Self {
            node_id,
            is_controller,
            is_broker,
            is_dynamic: voters.is_empty(),
            allows_unstable: settings.flag("unstable.feature.versions.enable")?,
            data_directories,
            metadata_directory,
            controller_address: named.clone().or(own.map(|listener| ("localhost".into(), listener.port))),
            stated_address: named.filter(|(host, _)| host != "::"),
            voter_address,
            controller_listener: listeners.controller_names[0].clone(),
            listeners,
        })
    }

    /// Every directory as written, sorted.
    pub fn directories(&self) -> BTreeSet<&str> {
        self.data_directories.iter().chain([&self.metadata_directory]).map(String::as_str).collect()
    }
}

fn check_roles(settings: Reading<'_>) -> Result<(), Fault> {
    let roles = settings.list(ROLES)?.unwrap_or_default();
    if roles.is_empty() {
        return refuse(ROLES, format!("the configuration does not set {ROLES}, which a KRaft node needs"));
    }
    if let Some(role) = roles.iter().find(|role| !["broker", "controller"].contains(role)) {
        return refuse(ROLES, format!("{ROLES} holds '{role}', which is neither broker nor controller"));
    }
    if BTreeSet::from_iter(&roles).len() < roles.len() {
        return refuse(ROLES, format!("{ROLES} repeats a role"));
    }
    Ok(())
}

fn node_id(settings: Reading<'_>) -> Result<NodeId, Fault> {
    let read = |key: &str| {
        let Some(text) = settings.text(key)? else { return Ok(None) };
        match text.parse() {
            Ok(id) if id >= NodeId(0) => Ok(Some(id)),
            _ => refuse(key, format!("{key} must be a number from 0 up, not '{text}'")),
        }
    };
    match (read("node.id")?, read("broker.id")?) {
        (Some(id), Some(old)) if id != old => refuse("node.id", format!("node.id is {id}, but broker.id is {old}")),
        (Some(id), _) | (_, Some(id)) => Ok(id),
        (None, None) => refuse("node.id", "the configuration does not set node.id"),
    }
}

/// The data directories, and the metadata log's.
fn directories(settings: Reading<'_>) -> Result<(Vec<String>, String), Fault> {
    let data = match settings.list("log.dirs")? {
        Some(data) => data,
        None => settings.list("log.dir")?.unwrap_or_else(|| vec![DEFAULT_LOG_DIRECTORY]),
    };
    let Some(first) = data.first() else { return refuse("log.dirs", "log.dirs is empty") };
    match settings.text(METADATA_DIRECTORY)?.unwrap_or(first) {
        "" => refuse(METADATA_DIRECTORY, format!("{METADATA_DIRECTORY} is empty")),
        metadata => Ok((data.iter().map(|path| (*path).to_owned()).collect(), metadata.to_owned())),
    }
}
