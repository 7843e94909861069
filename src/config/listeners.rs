//! A node's listeners, checked by the rules of one Kafka release.

use std::collections::{BTreeMap, BTreeSet};

use super::Fault;
use super::listener::Listener;
use super::login::{DEFAULT_MECHANISM, ENABLED_MECHANISMS};
use super::reading::{Reading, refuse};
use crate::record::codes::SECURITY_PROTOCOL;
use crate::release::{Behaviour, Release};

const BOUND: &str = "listeners";
const ADVERTISED: &str = "advertised.listeners";
const CONTROLLER_NAMES: &str = "controller.listener.names";
const PROTOCOL_MAP: &str = "listener.security.protocol.map";
const INTER_BROKER_NAME: &str = "inter.broker.listener.name";
const INTER_BROKER_PROTOCOL: &str = "security.inter.broker.protocol";
pub const ALL_INTERFACES: &str = "0.0.0.0";

/// All names are in upper case.
#[derive(Debug, Clone)]
pub struct Listeners {
    pub bound: Vec<Listener>,
    advertised: Option<Vec<Listener>>,
    /// Never empty.
    pub controller_names: Vec<String>,
    pub inter_broker_name: String,
    /// `None` if it is left to Kafka's default.
    protocols: Option<BTreeMap<String, String>>,
}

impl Listeners {
    pub(super) fn checked(settings: Reading<'_>) -> Result<Self, Fault> {
        let default = || Listener::parse("PLAINTEXT://:9092").into_iter().collect();
        let listeners = Self {
            controller_names: controller_names(settings)?,
            bound: read(settings, BOUND)?.unwrap_or_else(default),
            advertised: read(settings, ADVERTISED)?,
            inter_broker_name: inter_broker_name(settings)?,
            protocols: settings.text(PROTOCOL_MAP)?.map(protocols).transpose()?,
        };
        listeners.check_roles(settings)?;
        listeners.check_advertised(settings)?;
        listeners.check_ports(settings.release)?;
        listeners.check_protocols()?;
        listeners.check_inter_broker(settings)?;
        listeners.check_mechanism(settings)?;
        Ok(listeners)
    }

    /// Such as `SASL_SSL`.
    pub fn protocol_of<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        if let Some(protocols) = &self.protocols {
            return protocols.get(name).map(String::as_str);
        }
        if is_protocol(name) {
            return Some(name);
        }
        let mut names = self.bound.iter().map(|listener| &listener.name).chain(&self.controller_names);
        let is_all_plain = !names.any(|name| is_protocol(name) && name != "PLAINTEXT");
        (is_all_plain && self.is_for_controllers(name)).then_some("PLAINTEXT")
    }

    pub(super) fn for_controller(&self) -> Option<&Listener> {
        self.advertised.iter().flatten().chain(&self.bound).find(|listener| listener.name == self.controller_names[0])
    }

    /// The addresses with a host of their own at which other nodes reach this one.
    pub fn for_other_nodes(&self) -> impl Iterator<Item = &Listener> {
        let all = self.bound.iter().chain(self.advertised.iter().flatten());
        all.filter(|it| it.name == self.inter_broker_name || self.is_for_controllers(&it.name))
            .filter(|it| it.port != 0 && !["", ALL_INTERFACES, "::"].contains(&it.host.as_str()))
    }

    pub fn is_for_controllers(&self, name: &str) -> bool {
        self.controller_names.iter().any(|known| known == name)
    }

    fn binds(&self, name: &str) -> bool {
        self.bound.iter().any(|listener| listener.name == name)
    }

    fn advertised_for_brokers(&self) -> impl Iterator<Item = &Listener> {
        let advertised = self.advertised.as_ref().unwrap_or(&self.bound);
        advertised.iter().filter(|listener| !self.is_for_controllers(&listener.name))
    }

    fn check_roles(&self, settings: Reading<'_>) -> Result<(), Fault> {
        let is_controller = settings.config.is_controller();
        if let Some(name) = self.controller_names.iter().find(|name| self.binds(name) != is_controller) {
            let fault = if is_controller { "a controller needs" } else { "a node that is only a broker cannot have" };
            return refuse(BOUND, format!("{fault} the controller listener {name} in listeners"));
        }
        match self.bound.iter().find(|listener| !self.is_for_controllers(&listener.name)) {
            Some(extra) if !settings.config.is_broker() => {
                refuse(BOUND, format!("a node that is only a controller cannot have the listener {}", extra.name))
            }
            _ => Ok(()),
        }
    }

    fn check_advertised(&self, settings: Reading<'_>) -> Result<(), Fault> {
        let (stated, is_broker) = (self.advertised.iter().flatten(), settings.config.is_broker());
        if !settings.release.has(Behaviour::AdvertisesControllerListeners)
            && let Some(listener) = stated.clone().find(|it| !is_broker || self.is_for_controllers(&it.name))
        {
            return refuse(ADVERTISED, format!("{ADVERTISED} has {}, which is no broker's listener", listener.name));
        }
        // A controller listener that is only bound to all interfaces is advertised without a host.
        if let Some(listener) = stated.chain(self.advertised_for_brokers()).find(|it| it.host == ALL_INTERFACES) {
            return refuse(ADVERTISED, format!("{ADVERTISED} needs a reachable host for {}", listener.name));
        }
        match self.advertised_for_brokers().find(|listener| is_broker && !self.binds(&listener.name)) {
            Some(unbound) => refuse(ADVERTISED, format!("{} is in {ADVERTISED}, but not in listeners", unbound.name)),
            None => Ok(()),
        }
    }

    fn check_ports(&self, release: Release) -> Result<(), Fault> {
        let may_share = release.has(Behaviour::SharesPortsAcrossFamilies);
        // Port 0 stands for any free one.
        for (index, listener) in self.bound.iter().enumerate().filter(|(_, listener)| listener.port != 0) {
            let mut on_port = self.bound[..index].iter().filter(|other| other.port == listener.port);
            if let Some(other) = on_port.find(|other| !(may_share && other.differs_in_family(listener))) {
                let message = format!("{} and {} both listen on port {}", other.name, listener.name, other.port);
                return refuse(BOUND, message);
            }
        }
        Ok(())
    }

    fn check_protocols(&self) -> Result<(), Fault> {
        let listed = self.bound.iter().chain(self.advertised.iter().flatten()).map(|listener| &listener.name);
        match listed.chain(&self.controller_names).find(|name| self.protocol_of(name).is_none()) {
            Some(name) => {
                refuse(PROTOCOL_MAP, format!("{PROTOCOL_MAP} gives the listener {name} no security protocol"))
            }
            None => Ok(()),
        }
    }

    fn check_inter_broker(&self, settings: Reading<'_>) -> Result<(), Fault> {
        let (name, is_broker) = (&self.inter_broker_name, settings.config.is_broker());
        let is_named = settings.text(INTER_BROKER_NAME)?.is_some();
        let is_checked = is_broker || settings.release.has(Behaviour::ChecksInterBrokerNameOnControllers);
        let message = if is_named && is_checked && self.is_for_controllers(name) {
            format!("{INTER_BROKER_NAME} names the controller listener {name}")
        } else if is_broker && !self.advertised_for_brokers().any(|listener| listener.name == *name) {
            format!("the inter-broker listener {name} is not an advertised broker listener")
        } else if is_named && self.protocol_of(name).is_none() {
            format!("{PROTOCOL_MAP} gives the inter-broker listener {name} no security protocol")
        } else {
            return Ok(());
        };
        refuse(INTER_BROKER_NAME, message)
    }

    /// Kafka asks this even of a node that is only a controller.
    fn check_mechanism(&self, settings: Reading<'_>) -> Result<(), Fault> {
        const MECHANISM: &str = "sasl.mechanism.inter.broker.protocol";
        let (config, name) = (settings.config, &self.inter_broker_name);
        let (Ok(mechanism), Some(enabled)) = (config.value(MECHANISM), config.mechanisms(name)) else { return Ok(()) };
        let mechanism = mechanism.unwrap_or(DEFAULT_MECHANISM);
        let has_sasl = self.protocol_of(name).unwrap_or(name).starts_with("SASL_");
        if has_sasl && !enabled.contains(&mechanism) {
            let key = config.key_for_listener(name, ENABLED_MECHANISMS);
            return refuse(MECHANISM, format!("the brokers log in to each other with {mechanism}, which {key} lacks"));
        }
        Ok(())
    }
}

fn is_protocol(name: &str) -> bool {
    SECURITY_PROTOCOL.code(name).is_some()
}

fn read(settings: Reading<'_>, key: &str) -> Result<Option<Vec<Listener>>, Fault> {
    let listeners = settings.parsed(key, "NAME://HOST:PORT", Listener::parse)?;
    let mut names = BTreeSet::new();
    match listeners.iter().flatten().find(|listener| !names.insert(listener.name.clone())) {
        Some(again) => refuse(key, format!("{key} has two listeners named {}", again.name)),
        None => Ok(listeners),
    }
}

fn controller_names(settings: Reading<'_>) -> Result<Vec<String>, Fault> {
    let names = settings.list(CONTROLLER_NAMES)?.unwrap_or_default();
    if names.is_empty() {
        return refuse(CONTROLLER_NAMES, format!("the configuration does not set {CONTROLLER_NAMES}"));
    }
    let has_space = settings.text(CONTROLLER_NAMES)?.is_some_and(|text| text.contains(' '));
    if has_space && !settings.release.has(Behaviour::TrimsControllerNames) {
        return refuse(CONTROLLER_NAMES, format!("{CONTROLLER_NAMES} has a space, which becomes part of a name"));
    }
    // Kafka turns these names into upper case only to look them up in a map that the user gave.
    let is_case_free = !settings.config.is_controller() && settings.text(PROTOCOL_MAP)?.is_some();
    match names.iter().find(|name| !is_case_free && **name != name.to_uppercase()) {
        Some(name) => refuse(CONTROLLER_NAMES, format!("{CONTROLLER_NAMES} must have {name} in upper case")),
        None => Ok(names.iter().map(|name| name.to_uppercase()).collect()),
    }
}

fn inter_broker_name(settings: Reading<'_>) -> Result<String, Fault> {
    match (settings.text(INTER_BROKER_NAME)?, settings.text(INTER_BROKER_PROTOCOL)?) {
        (Some(_), Some(_)) => {
            refuse(INTER_BROKER_NAME, format!("both {INTER_BROKER_NAME} and {INTER_BROKER_PROTOCOL} are set"))
        }
        (name, protocol) => Ok(name.or(protocol).unwrap_or("PLAINTEXT").to_uppercase()),
    }
}

fn protocols(map: &str) -> Result<BTreeMap<String, String>, Fault> {
    let read = |item: &str| match item.to_uppercase().rsplit_once(':') {
        Some((name, protocol)) if is_protocol(protocol.trim()) => Ok((name.trim().into(), protocol.trim().into())),
        _ => refuse(
            PROTOCOL_MAP,
            format!("'{item}' in {PROTOCOL_MAP} is not NAME:PROTOCOL, with PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"),
        ),
    };
    map.trim_end_matches([',', ' ']).split_terminator(',').map(read).collect()
}
