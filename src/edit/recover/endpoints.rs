//! `recover endpoints`: new hosts and ports for the voters of a dynamic quorum.

use std::path::Path;
use std::str::FromStr;

use super::catch_up::caught_up;
use crate::advice::Advice;
use crate::config::{NodeConfig, ServerConfig};
use crate::edit::append::Appendable;
use crate::edit::error::{EditError, Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::packer::{Packer, SEGMENT_BYTES};
use crate::edit::{Plan, Report, Target, voters};
use crate::record::control::{Voter, VoterEndpoint};
use crate::record::field::MAX_STRING_BYTES;
use crate::release::{RELEASES, Release};
use crate::wire::{NodeId, Timestamp};
use crate::words;

#[derive(Debug, Clone)]
pub struct NewEndpoint {
    voter: NodeId,
    /// It can be left out for a voter with one listener.
    listener: Option<String>,
    host: String,
    port: u16,
}

impl FromStr for NewEndpoint {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parse = || {
            let (voter, address) = text.trim().split_once('@')?;
            let (listener, address) =
                address.split_once("://").map_or((None, address), |(name, rest)| (Some(name), rest));
            let (host, port) = address.rsplit_once(':')?;
            let host = host
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
                .or(Some(host).filter(|it| !it.contains(':')))?;
            let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-%._:".contains(&byte));
            let is_reachable = is_plain && !["", "0.0.0.0", "::"].contains(&host) && text.len() <= MAX_STRING_BYTES;
            let port = port.parse().ok().filter(|port| *port > 0 && is_reachable)?;
            Some(Self {
                voter: voter.parse().ok()?,
                listener: listener.map(str::to_uppercase),
                host: host.into(),
                port,
            })
        };
        parse().ok_or("give ID@HOST:PORT, or ID@LISTENER://HOST:PORT, with a host that the other nodes can reach")
    }
}

/// With no endpoint given, each node's own `server.properties` tells.
pub fn endpoints(targets: Vec<Target>, given: &[NewEndpoint], risks_fork: bool) -> Result<Plan> {
    let wanted = if given.is_empty() { configured(&targets)? } else { given.to_vec() };
    let mut levelling = Report::default();
    let log = Appendable::of(caught_up(targets, &mut levelling)?, Strictness::Framed, risks_fork)?;
    let Some(old) = &log.quorum.voters else {
        return refuse(
            "this quorum is static, so its log stores no endpoints",
            "change controller.quorum.voters in every node's server.properties instead",
        );
    };
    let mut new = old.clone();
    for (index, endpoint) in wanted.iter().enumerate() {
        if wanted[..index].iter().any(|it| (it.voter, &it.listener) == (endpoint.voter, &endpoint.listener)) {
            return refuse(format!("voter {} is given twice", endpoint.voter), "give each listener once");
        }
        // A configuration may belong to a controller that is no voter.
        if !given.is_empty() || old.iter().any(|voter| voter.voter_id == endpoint.voter) {
            change(&mut new, endpoint)?;
        }
    }
    let addresses: Vec<String> = new.iter().flat_map(|voter| &voter.endpoints).map(address).collect();
    if let Some((_, twice)) = addresses.iter().enumerate().find(|(index, it)| addresses[..*index].contains(it)) {
        return refuse(format!("two voters would listen on {twice}"), "give each its own host or port");
    }
    if new == *old {
        let actions = vec!["leave the voters as they are: they have these endpoints already".into()];
        return Ok(Plan::patching(
            "recover endpoints",
            Report { actions, ..Report::default() },
            Vec::new(),
            Strictness::Framed,
        ));
    }

    let (end, epoch) = (log.end(), voters::safe_epoch(log.highest_epoch)?);
    // Not the clock: should someone edit equal logs one by one after all, they stay equal.
    let mut packer =
        Packer::new(end, epoch, log.replay.last.map_or(Timestamp(0), |last| last.timestamp), SEGMENT_BYTES)?;
    packer.push_all(voters::records_naming(new.clone(), log.replay.image()));
    let mut report = Report { appended: Some((end, packer.next_offset() - 1)), epoch: Some(epoch), ..levelling };
    report.absorb(log.report.clone(), None);
    report.actions.push(format!("append a Voters record to {}: offset {end} in epoch {epoch}", log.labels()));
    for (before, after) in old.iter().zip(&new) {
        let moves = before.endpoints.iter().zip(&after.endpoints).filter(|(before, after)| before != after);
        let id = before.voter_id;
        report
            .changes
            .extend(moves.map(|(old, new)| format!("voter {id}, {}: {} → {}", old.name, address(old), address(new))));
    }
    let servers = words::join(new.iter().filter_map(|voter| voter.endpoints.first()).map(address), ",");
    report.next_steps.splice(
        ..0,
        [
            "Give each controller its new address in listeners and advertised.listeners.".to_owned(),
            format!("On every node, set controller.quorum.bootstrap.servers={servers}"),
        ],
    );
    report.next_steps.push("Start the controllers, then restart the brokers.".into());
    Ok(Plan::patching("recover endpoints", report, log.patches(&packer.into_tail()), Strictness::Framed))
}

fn configured(targets: &[Target]) -> Result<Vec<NewEndpoint>> {
    let mut found = Vec::new();
    for path in targets.iter().filter_map(|target| Some(&target.node.config.as_ref()?.path)) {
        let config = accepted_config(&ServerConfig::open(path)?, &RELEASES)?;
        if config.is_controller {
            let (host, port) = stated_address(&config, path)?;
            found.push(NewEndpoint { voter: config.node_id, listener: Some(config.controller_listener), host, port });
        }
    }
    if found.is_empty() {
        return refuse(
            "no new endpoint was given",
            "add --voter ID@HOST:PORT for each voter that moves, or give the voters' new server.properties as SOURCE",
        );
    }
    Ok(found)
}

/// Where other nodes reach a controller. A guess would stay in the log, and send them all to the wrong host.
pub(super) fn stated_address(config: &NodeConfig, path: &Path) -> Result<(String, u16)> {
    let name = &config.controller_listener;
    config.stated_address.clone().ok_or_else(|| {
        EditError::refused(
            format!("{} names no host at which other nodes reach the listener {name}", path.display()),
            format!("add {name}://HOST:PORT to its advertised.listeners"),
        )
    })
}

pub(super) fn accepted_config(file: &ServerConfig, releases: &[Release]) -> Result<NodeConfig> {
    // No release knows all the levels of a log that a later one wrote.
    let releases = if releases.is_empty() { &RELEASES } else { releases };
    NodeConfig::accepted_by_any(file, releases)
        .map_err(|fault| EditError::refused(format!("{}: {fault}", file.path.display()), fault.hint()))
}

fn change(voters: &mut [Voter<'static>], new: &NewEndpoint) -> Result {
    let (id, ids) = (new.voter, words::join(voters.iter().map(|voter| voter.voter_id), ", "));
    let Some(voter) = voters.iter_mut().find(|voter| voter.voter_id == id) else {
        return refuse(format!("node {id} is not a voter; the voters are {ids}"), "`kraftlog show quorum` lists them");
    };
    let names = words::join(voter.endpoints.iter().map(|endpoint| &endpoint.name), ", ");
    let is_meant = |endpoint: &&mut VoterEndpoint<'_>| {
        new.listener.as_ref().is_none_or(|name| endpoint.name.eq_ignore_ascii_case(name))
    };
    match &mut voter.endpoints.iter_mut().filter(is_meant).collect::<Vec<_>>()[..] {
        [endpoint] => (endpoint.host, endpoint.port) = (new.host.clone().into(), new.port),
        _ => {
            return refuse(
                format!("the listeners of voter {id} are {names}"),
                format!("name one of them: {id}@LISTENER://HOST:PORT"),
            );
        }
    }
    Ok(())
}

pub(super) fn address(endpoint: &VoterEndpoint<'_>) -> String {
    let VoterEndpoint { host, port, .. } = endpoint;
    if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
}
