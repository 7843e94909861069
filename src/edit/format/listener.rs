//! The addresses in a configuration.

use std::net::IpAddr;

use crate::config::server::split_voter;
use crate::wire::NodeId;

/// An item of `listeners` or `advertised.listeners`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listener {
    /// In upper case.
    pub name: String,
    /// Empty for all interfaces.
    pub host: String,
    pub port: u16,
}

impl Listener {
    /// Reads `NAME://HOST:PORT`.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, address) = text.rsplit_once("://")?;
        let (host, port) = host_and_port(address)?;
        Some(Self { name: name.to_uppercase(), host: host.into(), port })
    }

    /// Two listeners can share a port only if one has an IPv4 address and the other an IPv6 one. Port 0 is any.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let is_ipv4 = |listener: &Self| listener.host.parse().ok().map(|address: IpAddr| address.is_ipv4());
        let differ_in_family = is_ipv4(self).zip(is_ipv4(other)).is_some_and(|(one, other)| one != other);
        self.port == other.port && self.port != 0 && !differ_in_family
    }
}

/// Reads `HOST:PORT`, where an IPv6 host may stand in brackets. Any `NAME://` before it is skipped.
pub fn host_and_port(text: &str) -> Option<(&str, u16)> {
    let (host, port) = text.rsplit_once("://").map_or(text, |(_, address)| address).rsplit_once(':')?;
    let host = host.strip_prefix('[').unwrap_or(host);
    let host = host.strip_suffix(']').unwrap_or(host);
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-%._:".contains(&byte));
    Some((host, port.parse().ok().filter(|_| is_plain)?))
}

/// Reads `ID@HOST:PORT`, an item of `controller.quorum.voters`.
pub fn static_voter(text: &str) -> Option<(NodeId, (String, u16))> {
    let (id, address) = split_voter(text)?;
    host_and_port(address).map(|(host, port)| (id, (host.into(), port)))
}
