//! Who a node is to the nodes that it connects to.

use super::scram::Mechanism;
use super::{NodeConfig, ServerConfig, jaas};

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
            true => Some(config.value(mechanism_key).ok()?.unwrap_or("GSSAPI")),
            false => None,
        };
        Some(Self { listener, protocol, mechanism, config })
    }

    /// The key of its login module. Without it, Kafka looks in a JAAS file that only its command line names.
    pub fn jaas_key(&self) -> Option<String> {
        Some(format!("listener.name.{}.{}.sasl.jaas.config", self.listener, self.mechanism?).to_lowercase())
    }

    /// An option of its login module, such as `username`.
    pub fn option(&self, name: &str) -> Option<String> {
        jaas::parse(self.config.get(&self.jaas_key()?)?).ok()?.options.remove(name)
    }

    /// `None` also if a plug-in on the other node, `server`, may keep the users.
    pub fn scram(&self, server: &ServerConfig) -> Option<Mechanism> {
        let handler = self.jaas_key()?.replace("sasl.jaas.config", "sasl.server.callback.handler.class");
        Mechanism::from_name(self.mechanism?).filter(|_| server.value(&handler) == Ok(None))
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
