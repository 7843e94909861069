//! The part of a `server.properties` that formatting depends on, checked by Kafka's rules.

use std::collections::BTreeSet;

use super::listener::{Listener, host_and_port, static_voter};
use super::{Refusal, providers};
use crate::config::Properties;
use crate::config::properties::Quirk;
use crate::config::server::{DEFAULT_LOG_DIRECTORY, VOTERS};
use crate::record::codes::SECURITY_PROTOCOL;
use crate::wire::NodeId;

const BOOTSTRAP_SERVERS: &str = "controller.quorum.bootstrap.servers";
const CONTROLLER_NAMES: &str = "controller.listener.names";
const PROTOCOL_MAP: &str = "listener.security.protocol.map";
const AUTO_JOIN: &str = "controller.quorum.auto.join.enable";
const INTER_BROKER_NAME: &str = "inter.broker.listener.name";
const INTER_BROKER_PROTOCOL: &str = "security.inter.broker.protocol";
const ALL_INTERFACES: &str = "0.0.0.0";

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
}

impl NodeConfig {
    /// Reads the file as Kafka will, in Latin-1, since the node must find the directories that we format.
    pub fn parse(bytes: &[u8]) -> Result<Self, Refusal> {
        let text: String = bytes.iter().copied().map(char::from).collect();
        let properties = Properties::parse(text.as_bytes());
        Self::from_properties(&properties.map_err(|error| invalid(format!("in the configuration, {error}")))?)
    }

    /// Where Kafka, and so [`Self::parse`], reads something other than what the author meant.
    pub fn misreadings(bytes: &[u8]) -> Vec<String> {
        let describe = |quirk| match quirk {
            Quirk::Utf16 => Some("the configuration is in UTF-16, which Kafka cannot read".into()),
            Quirk::MarkBeforeKey { key } => Some(format!("a byte order mark hides {key} from Kafka")),
            Quirk::NotLatin1 { key, .. } if key.contains("log.dir") => {
                Some(format!("{key} is in UTF-8, which Kafka reads as Latin-1; write such letters as \\uXXXX"))
            }
            _ => None,
        };
        Properties::parse(bytes).unwrap_or_default().quirks.into_iter().filter_map(describe).collect()
    }

    pub(super) fn from_properties(properties: &Properties) -> Result<Self, Refusal> {
        let settings = Settings(properties);
        let roles = settings.list("process.roles")?.unwrap_or_default();
        if roles.is_empty() {
            let hint = "only KRaft nodes are formatted; set process.roles to broker, controller or both";
            return Err(Refusal::new("the configuration does not set process.roles", hint));
        }
        if let Some(role) = roles.iter().find(|role| !matches!(role.as_str(), "broker" | "controller")) {
            return Err(invalid(format!("process.roles holds '{role}', which is neither broker nor controller")));
        }
        let has_role = |role: &str| roles.iter().any(|held| held == role);
        let (node_id, is_controller, is_broker) = (settings.node_id()?, has_role("controller"), has_role("broker"));

        let voters = settings.parsed(VOTERS, "ID@HOST:PORT", static_voter)?.unwrap_or_default();
        let servers = settings.parsed(BOOTSTRAP_SERVERS, "HOST:PORT", |text| host_and_port(text).map(drop))?;
        if voters.is_empty() && servers.unwrap_or_default().is_empty() {
            return Err(invalid(format!("the configuration sets neither {BOOTSTRAP_SERVERS} nor {VOTERS}")));
        }
        let voter_address = voters.iter().find(|(id, _)| *id == node_id).map(|(_, address)| address.clone());
        if !voters.is_empty() && voter_address.is_some() != is_controller {
            let fault = if is_controller { "a controller, but is not" } else { "only a broker, but is" };
            return Err(invalid(format!("node {node_id} is {fault} in {VOTERS}")));
        }

        let data_directories = settings.list("log.dirs")?.or(settings.list("log.dir")?);
        let data_directories = data_directories.unwrap_or_else(|| vec![DEFAULT_LOG_DIRECTORY.into()]);
        let first = data_directories.first().ok_or_else(|| invalid("log.dirs is empty"))?;
        let metadata_directory = settings.text("metadata.log.dir")?.unwrap_or_else(|| first.clone());
        if metadata_directory.is_empty() {
            return Err(invalid("metadata.log.dir is empty"));
        }

        let listeners = Listeners::read(&settings)?;
        // Kafka turns these names into upper case only to look them up in a map that the user gave.
        let is_case_free = !is_controller && settings.text(PROTOCOL_MAP)?.is_some();
        let mut names = settings.list(CONTROLLER_NAMES)?.into_iter().flatten();
        if let Some(name) = names.find(|name| !is_case_free && *name != name.to_uppercase()) {
            return Err(invalid(format!("{CONTROLLER_NAMES} must have {name} in upper case")));
        }
        listeners.check_roles(is_controller, is_broker)?;
        listeners.check_ports()?;
        listeners.check_protocols(&settings)?;
        let inter_broker_name = listeners.inter_broker_name(&settings)?;
        if is_broker {
            listeners.check_advertised(&inter_broker_name)?;
        }
        if settings.flag(AUTO_JOIN)? && !is_controller {
            return Err(invalid(format!("{AUTO_JOIN} is only for a controller")));
        }
        let own = listeners.for_controller().filter(|_| is_controller);
        let has_host = |listener: &&Listener| !["", ALL_INTERFACES].contains(&listener.host.as_str());
        Ok(Self {
            node_id,
            is_controller,
            is_broker,
            is_dynamic: voters.is_empty(),
            allows_unstable: settings.flag("unstable.feature.versions.enable")?,
            data_directories,
            metadata_directory,
            controller_address: own
                .map(|it| (if has_host(&it) { it.host.as_str() } else { "localhost" }.into(), it.port)),
            stated_address: own.filter(has_host).filter(|it| it.host != "::").map(|it| (it.host.clone(), it.port)),
            voter_address,
            controller_listener: listeners.controller_names[0].clone(),
        })
    }

    /// Every directory as written, sorted.
    pub fn directories(&self) -> BTreeSet<&str> {
        self.data_directories.iter().chain([&self.metadata_directory]).map(String::as_str).collect()
    }
}

fn invalid(message: impl ToString) -> Refusal {
    Refusal::new(message, "correct the file given to --config; Kafka would not start with it either")
}

struct Settings<'a>(&'a Properties);

impl Settings<'_> {
    fn text(&self, key: &str) -> Result<Option<String>, Refusal> {
        Ok(providers::resolve(self.0, key)?.map(|value| crate::wire::java_trim(&value).to_owned()))
    }

    fn flag(&self, key: &str) -> Result<bool, Refusal> {
        let text = self.text(key)?.unwrap_or_else(|| "false".into());
        text.to_lowercase().parse().map_err(|_| invalid(format!("{key} must be true or false, not '{text}'")))
    }

    /// Repeated items count once.
    fn list(&self, key: &str) -> Result<Option<Vec<String>>, Refusal> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        let mut items = Vec::<String>::new();
        for item in text.split(',').map(crate::wire::java_trim).filter(|_| !text.is_empty()) {
            if item.is_empty() {
                return Err(invalid(format!("{key} has an empty item")));
            } else if !items.iter().any(|known| known == item) {
                items.push(item.into());
            }
        }
        Ok(Some(items))
    }

    fn parsed<T>(&self, key: &str, form: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<Vec<T>>, Refusal> {
        let read = |item: &String| parse(item).ok_or_else(|| invalid(format!("'{item}' in {key} is not {form}")));
        self.list(key)?.map(|items| items.iter().map(read).collect()).transpose()
    }

    fn node_id(&self) -> Result<NodeId, Refusal> {
        let read = |key: &str| {
            let parse = |text: String| {
                let id = text.parse::<NodeId>().ok().filter(|id| *id >= NodeId(0));
                id.ok_or_else(|| invalid(format!("{key} must be a number from 0 up, not '{text}'")))
            };
            self.text(key)?.map(parse).transpose()
        };
        match (read("node.id")?, read("broker.id")?) {
            (Some(id), Some(old)) if id != old => Err(invalid(format!("node.id is {id}, but broker.id is {old}"))),
            (id, old) => id.or(old).ok_or_else(|| invalid("the configuration does not set node.id")),
        }
    }
}

struct Listeners {
    bound: Vec<Listener>,
    advertised: Option<Vec<Listener>>,
    /// Never empty.
    controller_names: Vec<String>,
}

impl Listeners {
    fn read(settings: &Settings<'_>) -> Result<Self, Refusal> {
        let read = |key: &str| {
            let listeners = settings.parsed(key, "NAME://HOST:PORT", Listener::parse)?;
            let mut names = BTreeSet::new();
            match listeners.iter().flatten().find(|listener| !names.insert(listener.name.clone())) {
                Some(again) => Err(invalid(format!("{key} has two listeners named {}", again.name))),
                None => Ok(listeners),
            }
        };
        let names = settings.list(CONTROLLER_NAMES)?.filter(|names| !names.is_empty());
        let names = names.ok_or_else(|| invalid(format!("the configuration does not set {CONTROLLER_NAMES}")))?;
        Ok(Self {
            bound: read("listeners")?.unwrap_or_else(|| Listener::parse("PLAINTEXT://:9092").into_iter().collect()),
            advertised: read("advertised.listeners")?,
            controller_names: names.iter().map(|name| name.to_uppercase()).collect(),
        })
    }

    fn is_for_controllers(&self, listener: &Listener) -> bool {
        self.controller_names.contains(&listener.name)
    }

    fn binds(&self, name: &str) -> bool {
        self.bound.iter().any(|listener| listener.name == name)
    }

    fn check_roles(&self, is_controller: bool, is_broker: bool) -> Result<(), Refusal> {
        if let Some(name) = self.controller_names.iter().find(|name| self.binds(name) != is_controller) {
            let fault = if is_controller { "a controller needs" } else { "a node that is only a broker cannot have" };
            return Err(invalid(format!("{fault} the controller listener {name} in listeners")));
        }
        if let Some(extra) = self.bound.iter().find(|listener| !is_broker && !self.is_for_controllers(listener)) {
            return Err(invalid(format!("a node that is only a controller cannot have the listener {}", extra.name)));
        }
        // A controller listener that is only bound to all interfaces is advertised without a host.
        let bound_for_brokers = self.bound.iter().filter(|listener| !self.is_for_controllers(listener));
        let advertised: Vec<&Listener> =
            self.advertised.as_ref().map_or_else(|| bound_for_brokers.collect(), |listed| listed.iter().collect());
        match advertised.iter().find(|listener| listener.host == ALL_INTERFACES) {
            Some(listener) => {
                Err(invalid(format!("advertised.listeners needs a reachable host for {}", listener.name)))
            }
            None => Ok(()),
        }
    }

    fn check_ports(&self) -> Result<(), Refusal> {
        for (index, listener) in self.bound.iter().enumerate() {
            if let Some(other) = self.bound[..index].iter().find(|other| other.clashes_with(listener)) {
                return Err(invalid(format!(
                    "{} and {} both listen on port {}",
                    other.name, listener.name, other.port
                )));
            }
        }
        Ok(())
    }

    fn check_protocols(&self, settings: &Settings<'_>) -> Result<(), Refusal> {
        let is_protocol = |name: &str| SECURITY_PROTOCOL.code(name).is_some();
        let listed = self.bound.iter().chain(self.advertised.iter().flatten()).map(|listener| &listener.name);
        let mut names = listed.chain(&self.controller_names);
        let is_all_plain = !names.clone().any(|name| is_protocol(name) && name != "PLAINTEXT");
        let map = settings.text(PROTOCOL_MAP)?.map(|map| map.to_uppercase());
        let is_mapped = |name: &String| match &map {
            Some(map) => {
                let mut pairs = map.split(',').filter_map(|pair| pair.rsplit_once(':'));
                pairs.any(|(key, protocol)| key.trim() == name && is_protocol(protocol.trim()))
            }
            None => is_protocol(name) || is_all_plain && self.controller_names.contains(name),
        };
        match names.find(|name| !is_mapped(name)) {
            Some(name) => Err(invalid(format!("{PROTOCOL_MAP} gives the listener {name} no security protocol"))),
            None => Ok(()),
        }
    }

    fn inter_broker_name(&self, settings: &Settings<'_>) -> Result<String, Refusal> {
        match (settings.text(INTER_BROKER_NAME)?, settings.text(INTER_BROKER_PROTOCOL)?) {
            (Some(_), Some(_)) => Err(invalid(format!("both {INTER_BROKER_NAME} and {INTER_BROKER_PROTOCOL} are set"))),
            (Some(name), None) if self.controller_names.contains(&name.to_uppercase()) => {
                Err(invalid(format!("{INTER_BROKER_NAME} names the controller listener {name}")))
            }
            (name, protocol) => Ok(name.or(protocol).map_or("PLAINTEXT".into(), |name| name.to_uppercase())),
        }
    }

    fn check_advertised(&self, name: &str) -> Result<(), Refusal> {
        let advertised = self.advertised.as_ref().unwrap_or(&self.bound);
        let mut for_brokers = advertised.iter().filter(|listener| !self.is_for_controllers(listener));
        if let Some(unbound) = for_brokers.clone().find(|listener| !self.binds(&listener.name)) {
            return Err(invalid(format!("{} is in advertised.listeners, but not in listeners", unbound.name)));
        }
        if !for_brokers.any(|listener| listener.name == name) {
            return Err(invalid(format!("the inter-broker listener {name} is not an advertised broker listener")));
        }
        Ok(())
    }

    fn for_controller(&self) -> Option<&Listener> {
        self.advertised.iter().flatten().chain(&self.bound).find(|listener| listener.name == self.controller_names[0])
    }
}
