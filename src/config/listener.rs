//! The addresses in a configuration.

use std::net::IpAddr;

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

    /// Whether one has an IPv4 address and the other an IPv6 one.
    pub(super) fn differs_in_family(&self, other: &Self) -> bool {
        let is_ipv4 = |listener: &Self| listener.host.parse().ok().map(|address: IpAddr| address.is_ipv4());
        is_ipv4(self).zip(is_ipv4(other)).is_some_and(|(one, other)| one != other)
    }
}

/// Reads `HOST:PORT`, where an IPv6 host may stand in brackets. Any `NAME://` before it is skipped.
pub fn host_and_port(text: &str) -> Option<(&str, u16)> {
    let (host, port) = text.rsplit_once("://").map_or(text, |(_, address)| address).rsplit_once(':')?;
    let host = host.strip_prefix('[').unwrap_or(host);
    let host = host.strip_suffix(']').unwrap_or(host);
    if !is_host(host) {
        return None;
    }
    Some((host, port.parse().ok()?))
}

/// Whether it has only the characters that Kafka allows in a host's name or address.
pub(super) fn is_host(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-%._:".contains(&byte))
}

/// Reads `ID@HOST:PORT`, an item of `controller.quorum.voters`. The address is left as written.
pub fn split_voter(item: &str) -> Option<(NodeId, &str)> {
    let (id, address) = item.split_once('@')?;
    Some((id.parse().ok()?, address))
}

/// The same, with the address taken apart.
pub(super) fn static_voter(text: &str) -> Option<(NodeId, (String, u16))> {
    let (id, address) = split_voter(text)?;
    host_and_port(address).map(|(host, port)| (id, (host.into(), port)))
}
