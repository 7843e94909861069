//! Who a node is to the nodes that it connects to.

use std::collections::BTreeSet;

use super::scram::Mechanism;
use super::{NodeConfig, ServerConfig, jaas};

pub const DEFAULT_MECHANISM: &str = "GSSAPI";
pub const ENABLED_MECHANISMS: &str = "sasl.enabled.mechanisms";

impl ServerConfig {
    /// The SASL mechanisms that a listener offers. `None` if that is unknown.
    pub fn mechanisms(&self, listener: &str) -> Option<Vec<&str>> {
        let key = self.key_for_listener(listener, ENABLED_MECHANISMS);
        Some(if self.value(&key).ok()?.is_some() { self.list(&key) } else { vec![DEFAULT_MECHANISM] })
    }
}

impl NodeConfig {
    /// The keys of all login modules that the node loads as it starts: to accept logins, and to log in itself.
    pub fn jaas_keys(&self, config: &ServerConfig) -> BTreeSet<String> {
        let mut keys = BTreeSet::new();
        for name in self.listeners.bound.iter().map(|listener| &listener.name) {
            if self.listeners.protocol_of(name).is_some_and(|protocol| protocol.starts_with("SASL")) {
                keys.extend(config.mechanisms(name).into_iter().flatten().map(|mechanism| jaas_key(name, mechanism)));
            }
        }
        keys.extend(Login::of(config, self, Route::ToController).and_then(|login| login.jaas_key()));
        keys
    }
}

fn jaas_key(listener: &str, mechanism: &str) -> String {
    format!("listener.name.{listener}.{mechanism}.sasl.jaas.config").to_lowercase()
}

/// The two ways in which nodes reach each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    ToController,
    ToBroker,
}

/// How a node connects on one [`Route`].
pub struct Login<'a> {
    pub listener: &'a str,
    /// Such as `SASL_SSL`.
    pub protocol: &'a str,
    /// `None` without SASL.
    pub mechanism: Option<&'a str>,
    config: &'a ServerConfig,
}

impl<'a> Login<'a> {
    pub fn of(config: &'a ServerConfig, node: &'a NodeConfig, route: Route) -> Option<Self> {
        let (listener, mechanism_key) = match route {
            Route::ToController => (&node.controller_listener, "sasl.mechanism.controller.protocol"),
            Route::ToBroker => (&node.listeners.inter_broker_name, "sasl.mechanism.inter.broker.protocol"),
        };
        let protocol = node.listeners.protocol_of(listener)?;
        let mechanism = match protocol.starts_with("SASL") {
            true => Some(config.value(mechanism_key).ok()?.unwrap_or(DEFAULT_MECHANISM)),
            false => None,
        };
        Some(Self { listener, protocol, mechanism, config })
    }

    /// The key of its login module. Without it, Kafka looks in a JAAS file that only its command line names.
    pub fn jaas_key(&self) -> Option<String> {
        Some(jaas_key(self.listener, self.mechanism?))
    }

    /// An option of its login module, such as `username`.
    pub fn option(&self, name: &str) -> Option<String> {
        jaas::parse(self.config.get(&self.jaas_key()?)?).ok()?.options.remove(name)
    }

    /// `None` also if a plug-in on the other node, `server`, may keep the users.
    pub fn scram(&self, server: &ServerConfig) -> Option<Mechanism> {
        if self.meets_plug_in(server) { None } else { Mechanism::from_name(self.mechanism?) }
    }

    /// Whether the users in `server`'s own login module include this one. `None` unless that decides, as with PLAIN.
    pub fn is_listed_by(&self, server: &ServerConfig) -> Option<bool> {
        if self.mechanism != Some("PLAIN") || self.meets_plug_in(server) {
            return None;
        }
        let users = jaas::parse(server.get(&self.jaas_key()?)?).ok()?.options;
        Some(users.get(&format!("user_{}", self.option("username")?)) == Some(&self.option("password")?))
    }

    fn meets_plug_in(&self, server: &ServerConfig) -> bool {
        let handler = self.jaas_key().map(|key| key.replace("sasl.jaas.config", "sasl.server.callback.handler.class"));
        handler.is_some_and(|key| server.value(&key) != Ok(None))
    }

    /// As `server` sees it. `None` if that takes a certificate, a ticket, a token or a plug-in to tell.
    pub fn principal(&self, server: &ServerConfig) -> Option<String> {
        let setting = |key| server.value(&server.key_for_listener(self.listener, key));
        if setting("principal.builder.class") != Ok(None) {
            return None;
        }
        let name = match (self.mechanism, setting("ssl.client.auth")) {
            (Some("PLAIN" | "SCRAM-SHA-256" | "SCRAM-SHA-512"), _) => self.option("username")?,
            (None, Ok(None | Some("none"))) => "ANONYMOUS".into(),
            (None, _) if self.protocol == "PLAINTEXT" => "ANONYMOUS".into(),
            _ => return None,
        };
        Some(format!("User:{name}"))
    }
}
