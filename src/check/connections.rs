//! Findings about connection limits that leave no room for clients, or for the nodes themselves.

use std::net::IpAddr;

use super::context::{Context, Member};
use super::{Code, Finding, settings, stored};
use crate::config::ServerConfig;
use crate::config::listener::{Listener, host_and_port};
use crate::query::configs::InForce;
use crate::record::codes::BROKER_CONFIG;
use crate::release::keys;
use crate::state::Image;
use crate::wire::NodeId;

const TOTAL: &str = "max.connections";
const RATE: &str = "max.connection.creation.rate";
const PER_IP: &str = "max.connections.per.ip";
const OVERRIDES: &str = "max.connections.per.ip.overrides";
/// A single broker opens this many to a controller: for the log, heartbeats, changes of ISRs and forwarded requests.
const FEWEST_OF_USE: i64 = 4;

/// A setting that keeps connections out.
struct Barrier<'a> {
    key: &'a str,
    value: &'a str,
    /// Whether it applies to the controller listener, if the node has one.
    may_hit_controller: bool,
}

pub fn check(context: &Context<'_>, member: &Member<'_>, in_force: &InForce<'_>, findings: &mut Vec<Finding>) {
    let Some(image) = context.state() else { return };
    for barrier in barriers(&in_force.config, image) {
        let finding = describe(context, in_force, &barrier);
        let hits_controller = member.is_controller(context) && barrier.may_hit_controller;
        findings.push(match hits_controller {
            true => {
                finding.unsure("Kafka may start, but other nodes cannot reach the controller, and brokers then exit")
            }
            false => finding.starts("Kafka starts, but clients or other brokers cannot connect"),
        });
    }
}

/// The limits that are stored for single brokers whose files were not given.
pub fn check_unseen(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let Some(image) = context.state() else { return };
    let is_given = |id: &NodeId| context.surveys.iter().any(|survey| survey.node.id() == Some(*id));
    let has_own = |id: &NodeId| image.settings(BROKER_CONFIG, &id.to_string()).is_some();
    for id in image.brokers.keys().filter(|id| has_own(id) && !is_given(id)) {
        let in_force = InForce::of(&ServerConfig::default(), image, *id, context.candidates().likeliest());
        for barrier in barriers(&in_force.config, image) {
            if in_force.source_of(barrier.key).is_some_and(|entry| !entry.resource_name.is_empty()) {
                findings.push(describe(context, &in_force, &barrier));
            }
        }
    }
}

fn describe(context: &Context<'_>, in_force: &InForce<'_>, barrier: &Barrier<'_>) -> Finding {
    let Barrier { key, value, .. } = barrier;
    match in_force.source_of(key) {
        Some(entry) => {
            let message = format!("{key}={value}, which is stored for {}, shuts out connections", entry.resource());
            let hint = format!("no tool can connect to change it, so {}", stored::remove_offline(context, &[*entry]));
            Finding::new(Code::ConnectionsShutOut, message).hint(hint)
        }
        None => settings::finding(
            &in_force.config,
            Code::ConnectionsShutOut,
            key,
            format!("{key}={value} shuts out connections"),
        ),
    }
}

fn barriers<'a>(config: &'a ServerConfig, image: &Image) -> Vec<Barrier<'a>> {
    let is_too_few = |value: &str| value.trim().parse().is_ok_and(|limit: i64| limit < FEWEST_OF_USE);
    let hosts = own_hosts(config, image);
    let overrides: Vec<(&str, &str)> =
        config.list(OVERRIDES).into_iter().filter_map(|it| it.rsplit_once(':')).collect();
    let is_own = |host: &str| hosts.iter().any(|own| same_host(own) == same_host(host));
    // The overrides can be a list of those who may connect. A name among them could be any node's.
    let admits_nodes = overrides.iter().any(|(host, _)| is_own(host) || host.trim().parse::<IpAddr>().is_err());
    let mut barriers = Vec::new();
    for (key, value) in config.known() {
        let (listener, limit) = keys::split_listener(key).map_or((None, key), |(name, limit)| (Some(name), limit));
        let is_barrier = match limit {
            _ if listener.is_some_and(|name| config.get("listeners").is_some() && !config.binds(name)) => false,
            TOTAL => is_too_few(value),
            RATE => value == "0",
            PER_IP => is_too_few(value) && !admits_nodes,
            OVERRIDES => overrides.iter().any(|(host, limit)| is_own(host) && is_too_few(limit)),
            _ => false,
        };
        if is_barrier {
            let names = config.list("controller.listener.names");
            let is_controllers = |name: &str| names.is_empty() || names.iter().any(|it| it.eq_ignore_ascii_case(name));
            barriers.push(Barrier { key, value, may_hit_controller: listener.is_none_or(is_controllers) });
        }
    }
    barriers
}

/// The hosts of the cluster's nodes. A limit on any other host is a ban that somebody meant.
fn own_hosts(config: &ServerConfig, image: &Image) -> Vec<String> {
    let listeners = config.list("listeners").into_iter().filter_map(Listener::parse).map(|listener| listener.host);
    let voters = config.voters().into_iter().filter_map(|(_, address)| Some(host_and_port(address)?.0.to_owned()));
    let brokers = image.brokers.values().flat_map(|broker| &broker.registration.end_points);
    listeners.chain(voters).chain(brokers.map(|endpoint| endpoint.host.to_string())).collect()
}

fn same_host(host: &str) -> &str {
    if host.trim() == "localhost" { "127.0.0.1" } else { host.trim() }
}
