//! Where a node listens.

use std::fmt;

use crate::config::listener::{host_and_port, split_voter};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Address {
    /// `None` if either part is unset, as in a reply it may be.
    pub(super) fn advertised(host: &str, port: impl TryInto<u16>) -> Option<Self> {
        Some(Self { host: host.to_owned(), port: port.try_into().ok()? }).filter(|_| !host.is_empty())
    }

    /// Reads a bootstrap list. An item may be pasted from `listeners` or from `controller.quorum.voters`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        let parse = |item: &str| {
            let address = host_and_port(split_voter(item).map_or(item, |(_, address)| address));
            let address = address.and_then(|(host, port)| Self::advertised(host, port));
            address.ok_or_else(|| format!("'{item}' is not HOST:PORT"))
        };
        let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
        let addresses: Vec<Self> = items.map(parse).collect::<Result<_, _>>()?;
        if addresses.is_empty() { Err("the list of addresses is empty".into()) } else { Ok(addresses) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

/// A named listener.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub listener: String,
    pub address: Address,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.listener, self.address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    #[test]
    fn bootstrap_lists_take_the_forms_of_a_server_configuration() {
        let list = Address::parse_list("a:1, CONTROLLER://b.example:2,3@[::1]:3,").unwrap();
        assert_eq!(words::join(&list, " "), "a:1 b.example:2 [::1]:3");
        assert_eq!(list[2].host, "::1");
        for bad in ["a", "a:", ":1", "a:65536", "a b:1", " , "] {
            assert!(Address::parse_list(bad).is_err(), "{bad}");
        }
    }
}
