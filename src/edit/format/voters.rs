//! The first voters of a dynamic quorum.

use std::net::Ipv6Addr;

use super::Refusal;
use crate::record::field::MAX_STRING_BYTES;
use crate::wire::{NodeId, Uuid, java_trim};
use crate::words;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InitialVoter {
    pub id: NodeId,
    pub directory_id: Uuid,
    pub host: String,
    pub port: u16,
}

impl InitialVoter {
    /// Spells the host as Java does, so that the record equals one from Kafka's formatter.
    pub fn new(id: NodeId, directory_id: Uuid, host: &str, port: u16) -> Self {
        let host = match host.parse::<Ipv6Addr>() {
            Ok(address) => match address.to_ipv4_mapped() {
                Some(mapped) => mapped.to_string(),
                None => words::join(address.segments().map(|segment| format!("{segment:x}")), ":"),
            },
            Err(_) if host.is_empty() => "localhost".into(),
            Err(_) => host.into(),
        };
        Self { id, directory_id, host, port }
    }
}

/// Reads the value of `--initial-controllers`, and sorts it by id.
pub fn parse(text: &str) -> Result<Vec<InitialVoter>, Refusal> {
    let refuse = |message: String| {
        let hint = "list each voter as ID@HOST:PORT:DIRECTORY_ID; `kraftlog storage random-uuid` makes a directory id";
        Refusal::new(message, hint)
    };
    let read = |item| parse_one(java_trim(item)).map_err(|fault| refuse(format!("the voter '{item}' {fault}")));
    let items = java_trim(text).split(',').filter(|item| !item.is_empty());
    let mut voters = items.map(read).collect::<Result<Vec<_>, _>>()?;
    voters.sort_by_key(|voter| voter.id);
    match voters.windows(2).find(|pair| pair[0].id == pair[1].id) {
        Some(pair) => Err(refuse(format!("--initial-controllers lists node {} twice", pair[0].id))),
        None if voters.is_empty() => Err(refuse("--initial-controllers lists no voter".into())),
        None => Ok(voters),
    }
}

fn parse_one(text: &str) -> Result<InitialVoter, &'static str> {
    let (id, rest) = text.split_once('@').ok_or("has no @")?;
    let id = id.parse().ok().filter(|id| *id >= NodeId(0)).ok_or("does not begin with a node id")?;
    let parts = match rest.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once("]:"),
        None => rest.split_once(':'),
    };
    let (host, rest) = parts.filter(|(host, _)| host.len() <= MAX_STRING_BYTES).ok_or("has no host and port")?;
    let (port, directory_id) = rest.split_once(':').ok_or("has no directory id")?;
    let port = port.parse().map_err(|_| "has no port from 0 to 65535")?;
    let directory_id = Uuid::parse(directory_id).ok_or("does not end in a directory id of 22 characters")?;
    Ok(InitialVoter::new(id, directory_id, host, port))
}
