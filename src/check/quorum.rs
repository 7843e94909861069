//! Findings about the voters, as the logs and the configurations give them.

use std::collections::{BTreeMap, BTreeSet};

use super::commands::{add_controller, hide_file};
use super::context::{Configured, Context, Member};
use super::settings::finding;
use super::{AtStart, Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::config::listener::host_and_port;
use crate::config::server::{BOOTSTRAP_SERVERS, VOTERS};
use crate::config::{NodeConfig, ServerConfig};
use crate::copies::Survey;
use crate::log::names::QUORUM_STATE;
use crate::release::Behaviour;
use crate::source::{Disk, Form};
use crate::wire::{NodeId, Offset};
use crate::words;

const MAY_FIND_NO_LEADER: &str = "Kafka may find no leader, and a broker then exits";

pub fn check_cluster(context: &Context<'_>, findings: &mut Vec<Finding>) {
    findings.extend(voter_count(&context.voters));
    findings.extend(unlike_formatting(context.surveys));
    shared_addresses(context.surveys, findings);
    if context.best.stored_voters.is_none() {
        findings.extend(differing_lists(context.surveys, context.best));
    }
}

pub fn check_node(context: &Context<'_>, member: &Member<'_>, findings: &mut Vec<Finding>) {
    findings.extend(forgotten_election(context, member));
    let Some(own @ Configured { file, node }) = &member.configured else { return };
    let found = [
        mixed_modes(context, own).or_else(|| no_voters(context, member, own)),
        not_voter(file, node, context.best),
        endpoint(context, file, node),
        other_voters(context, member, file),
        other_port(context, own),
        other_bootstrap_port(context, own),
    ];
    findings.extend(found.into_iter().flatten());
}

/// Raft trusts a voter to remember its votes. One that hears of an election it should know can exit.
fn forgotten_election(context: &Context<'_>, member: &Member<'_>) -> Option<Finding> {
    let (node, id) = (member.survey.node, member.id()?);
    if context.voters.len() < 2 || !context.voters.contains(&id) || node.form != Form::Directory || node.log.is_running
    {
        return None;
    }
    let others = context.surveys.iter().filter(|survey| survey.node.id() != Some(id));
    let latest = others.filter_map(|survey| survey.quorum_state.as_ref()).max_by_key(|state| state.epoch)?;
    let message = match node.quorum_state().ok()? {
        None if latest.epoch.0 > 0 && node.id().is_some() => format!("this voter has no {QUORUM_STATE}"),
        Some(own) if latest.leader == Some(id) && own.epoch < latest.epoch => {
            format!("its {QUORUM_STATE} ends at epoch {}, but it led epoch {}", own.epoch, latest.epoch)
        }
        _ => return None,
    };
    let finding = Finding::new(Code::BadSideFile, format!("{message}, so it does not know the last election"));
    let finding =
        finding.severity(Severity::Warning).unsure("Kafka may exit if it starts together with the other voters");
    Some(finding.hint("start the other voters first, and start this one when they have elected a leader"))
}

fn voter_count(voters: &[NodeId]) -> Option<Finding> {
    let cost = match voters.len() {
        1 | 2 => "survives no failure".to_owned(),
        count if count > 0 && count % 2 == 0 => format!("survives no more failures than one of {}", count - 1),
        _ => return None,
    };
    let message = format!("a quorum of {} ({}) {cost}", words::count(voters.len(), "voter"), words::join(voters, ", "));
    Some(Finding::new(Code::VoterCount, message))
}

fn differing_lists(surveys: &[Survey<'_>], best: &Survey<'_>) -> Option<Finding> {
    let mut lists: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut has_other_ids = false;
    for settings in surveys.iter().filter_map(|survey| survey.settings()).filter(|it| !it.voters().is_empty()) {
        let voters = settings.voters();
        has_other_ids |= !best.electors.is_empty() && !voters.iter().map(|(id, _)| id).eq(&best.electors);
        let list = words::join(voters.iter().map(|(id, address)| format!("{id}@{address}")), ",");
        lists.entry(list).or_default().push(settings.path.display().to_string());
    }
    let mut parts: Vec<String> =
        lists.iter().map(|(list, files)| format!("{list} in {}", words::some_of(files, 2))).collect();
    parts.extend(has_other_ids.then(|| format!("{} at the last election", words::join(&best.electors, ","))));
    (parts.len() > 1).then(|| Finding::new(Code::VoterListsDiffer, format!("the voters are {}", parts.join("; "))))
}

/// Before the first election, only what formatting wrote says who votes.
fn unlike_formatting(surveys: &[Survey<'_>]) -> Option<Finding> {
    let dynamic = surveys.iter().find(|survey| survey.stored_voters.is_some())?;
    let is_new = |survey: &Survey<'_>| survey.reach().1 == Offset::ZERO;
    let describe = |survey: &Survey<'_>| {
        let voters =
            survey.stored_voters.iter().flatten().map(|it| format!("{}:{}", it.voter_id, it.voter_directory_id));
        let mut voters: Vec<String> = voters.collect();
        voters.sort();
        voters.join(",")
    };
    let message = surveys.iter().filter(|other| is_new(other)).find_map(|other| {
        let (first, second) = (dynamic.node.label(), other.node.label());
        let lists_itself =
            other.settings().is_some_and(|it| it.voters().iter().any(|(id, _)| Some(*id) == it.node_id()));
        match &other.stored_voters {
            None if lists_itself => {
                Some(format!("{first} is formatted for a dynamic quorum, but {second} for a static one"))
            }
            Some(_) if describe(other) != describe(dynamic) && (is_new(dynamic) || other.voters().len() == 1) => {
                Some(format!(
                    "{first} has the voters {}, but {second} was formatted with {}",
                    describe(dynamic),
                    describe(other)
                ))
            }
            _ => None,
        }
    })?;
    Some(Finding::new(Code::MixedQuorumModes, message).hint(
        "format the first controllers with the same --initial-controllers, and any later one with --no-initial-controllers",
    ))
}

fn mixed_modes(context: &Context<'_>, Configured { file, node }: &Configured<'_>) -> Option<Finding> {
    let best = context.best;
    if best.stored_voters.is_some() && !node.is_dynamic {
        let finding =
            finding(file, Code::MixedQuorumModes, VOTERS, format!("the quorum is dynamic, but {VOTERS} is set"));
        return Some(if best.node.log.size() > 0 {
            finding.starts("Kafka takes the voters from the log")
        } else {
            finding
        });
    }
    if !node.is_dynamic || !node.is_controller || !is_static(context) {
        return None;
    }
    let message = format!("the quorum is static, but this controller does not set {VOTERS}");
    let voters = words::join(context.voters.iter().map(|id| format!("{id}@{}", address_of(context, *id))), ",");
    let finding = finding(file, Code::MixedQuorumModes, VOTERS, message).hint(format!("set {VOTERS}={voters}"));
    Some(match context.voters == [node.node_id] {
        true if node.is_broker => finding
            .severity(Severity::Error)
            .predict(AtStart::Refuses, "Kafka never leads, and exits when its broker's registration times out"),
        true => finding.severity(Severity::Error).starts("Kafka starts, but never leads, so every broker exits"),
        false => finding.unsure("Kafka starts, but never votes or leads, so the others may be no majority"),
    })
}

/// From another node's list, or else from the voter's own listener.
fn address_of(context: &Context<'_>, id: NodeId) -> String {
    let mut listed = context.surveys.iter().filter_map(Survey::settings).flat_map(ServerConfig::voters);
    if let Some((_, address)) = listed.find(|(voter, _)| *voter == id) {
        return address.to_owned();
    }
    let own = context.controllers.iter().find(|it| it.node.node_id == id);
    match own.and_then(|it| it.node.stated_address.as_ref()) {
        Some((host, port)) => format!("{host}:{port}"),
        None => "HOST:PORT".into(),
    }
}

/// A controller of a dynamic quorum that has no log learns the voters from a leader, and cannot help to elect one.
fn no_voters(context: &Context<'_>, member: &Member<'_>, own: &Configured<'_>) -> Option<Finding> {
    let as_blank = |survey: &Survey<'_>| {
        let node = Configured::of(survey)?.node;
        let knows_nothing = survey.stored_voters.is_none() && survey.reach().1 == Offset::ZERO;
        (node.is_controller && node.is_dynamic && knows_nothing && survey.node.id().is_some()).then_some(node)
    };
    as_blank(member.survey)?;
    let blanks: Vec<NodeConfig> = context.surveys.iter().filter_map(as_blank).collect();
    let is_stuck = if context.voters.is_empty() {
        let is_blank =
            |(host, port): (&str, u16)| blanks.iter().any(|it| it.controller_address == Some((host.into(), port)));
        own.file.list(BOOTSTRAP_SERVERS).into_iter().filter_map(host_and_port).all(is_blank)
    } else {
        let able = context.voters.iter().filter(|id| blanks.iter().all(|blank| blank.node_id != **id));
        able.count() <= context.voters.len() / 2
    };
    if !is_stuck {
        return None;
    }
    let has_run =
        context.surveys.iter().any(|it| it.reach().1 > Offset::ZERO || it.node.disks.iter().any(Disk::has_data));
    let hint = if has_run {
        let recover = context.commands.recover_quorum();
        format!("check that its disk is mounted. If its log is lost, do not format it; `{recover}` builds a controller")
    } else {
        "for a new cluster, empty the directories and format them with --standalone or --initial-controllers".into()
    };
    let message = "this controller knows no voters, and too few others do to elect a leader";
    let finding = Finding::new(Code::MixedQuorumModes, message).severity(Severity::Error).file(&own.file.path);
    Some(finding.hint(hint).unsure("Kafka starts, but finds no leader, so every broker exits"))
}

/// A copied `server.properties` can leave two nodes with one address.
fn shared_addresses(surveys: &[Survey<'_>], findings: &mut Vec<Finding>) {
    let mut users: BTreeMap<String, BTreeMap<NodeId, &Survey<'_>>> = BTreeMap::new();
    for survey in surveys {
        let Some(Configured { node, .. }) = Configured::of(survey) else { continue };
        for listener in node.listeners.for_other_nodes() {
            users.entry(format!("{}:{}", listener.host, listener.port)).or_default().insert(node.node_id, survey);
        }
    }
    for (address, nodes) in users.iter().filter(|(_, nodes)| nodes.len() > 1) {
        let message = format!("nodes {} have the same address, {address}", words::some_of(nodes.keys(), words::SHOWN));
        let finding = Finding::new(Code::EndpointMismatch, message)
            .hint("give each node an address of its own, in listeners and advertised.listeners")
            .unsure("on one machine, the node that starts later exits; on several, they cannot reach each other");
        findings.extend(nodes.values().map(|survey| finding.clone().on(survey.node)));
    }
}

/// A log that lacks its start may have lost its voters with it, so their absence proves nothing there.
fn is_static(context: &Context<'_>) -> bool {
    let states = || context.surveys.iter().filter_map(|survey| survey.quorum_state.as_ref());
    if context.best.stored_voters.is_some() || states().any(|state| state.version > 0) {
        return false;
    }
    states().any(|state| !state.voters.is_empty()) || context.latest.is_whole && !context.best.electors.is_empty()
}

/// The node's list against the voters that its own `quorum-state` and the last election had.
fn other_voters(context: &Context<'_>, member: &Member<'_>, file: &ServerConfig) -> Option<Finding> {
    let mut listed = file.voter_ids();
    listed.dedup();
    if listed.is_empty() || context.best.stored_voters.is_some() {
        return None;
    }
    let mut remembered: Vec<NodeId> =
        member.survey.quorum_state.iter().flat_map(|state| state.voters.clone()).collect();
    remembered.sort_unstable();
    let differs = |ids: &[NodeId]| !ids.is_empty() && ids != listed;
    let describe = |code, source: &str, ids: &[NodeId]| {
        let message = format!("{VOTERS} lists {}, but {source} {}", words::join(&listed, ", "), words::join(ids, ", "));
        finding(file, code, VOTERS, message)
    };
    let refusals =
        member.candidates.refusals(|release| release.has(Behaviour::ComparesVotersWithQuorumState).then_some(()));
    if let Some(((), refusing)) = refusals.first().filter(|_| differs(&remembered)) {
        let hint = format!(
            "restore the old list. If the new one is meant, and no two majorities can arise from the change, run `{}`. \
             To go on with fewer voters, use `{}`",
            hide_file(&member.survey.node.log.path.join(QUORUM_STATE)),
            context.commands.recover_quorum()
        );
        let finding = describe(Code::QuorumStateVoters, &format!("{QUORUM_STATE} has"), &remembered).hint(hint);
        if let Some(finding) = member.candidates.refused_by(refusing, finding) {
            return Some(finding);
        }
    }
    let electors = &context.best.electors;
    differs(electors)
        .then(|| describe(Code::VoterListsDiffer, "the last election had", electors).unsure(MAY_FIND_NO_LEADER))
}

/// The node's list against the ports on which the other voters listen.
fn other_port(context: &Context<'_>, Configured { file, node }: &Configured<'_>) -> Option<Finding> {
    if context.best.stored_voters.is_some() {
        return None;
    }
    let (id, listed, bound) =
        file.voters().into_iter().filter(|(id, _)| *id != node.node_id).find_map(|(id, address)| {
            let voter = &context.controllers.iter().find(|it| it.node.node_id == id)?.node;
            let (listed, bound) = (host_and_port(address)?.1, voter.controller_address.as_ref()?.1);
            let is_bound = listed == bound || voter.listeners.bound.iter().any(|listener| listener.port == listed);
            (!is_bound).then_some((id, listed, bound))
        })?;
    let message = format!("{VOTERS} has voter {id} on port {listed}, but that listens on port {bound}");
    let finding = finding(file, Code::EndpointMismatch, VOTERS, message).hint(format!("correct {VOTERS}"));
    Some(finding.unsure(format!("unless something forwards the port, {MAY_FIND_NO_LEADER}")))
}

/// A node that does not vote finds the leader only through its bootstrap servers.
fn other_bootstrap_port(context: &Context<'_>, Configured { file, node }: &Configured<'_>) -> Option<Finding> {
    if !node.is_dynamic || context.voters.contains(&node.node_id) || !context.has_all_controllers() {
        return None;
    }
    let listeners = context.controllers.iter().map(|voter| &voter.node.listeners);
    let mut ports: BTreeSet<u16> = listeners.flat_map(|it| &it.bound).map(|listener| listener.port).collect();
    ports.extend(context.best.stored_voters.iter().flatten().flat_map(|it| &it.endpoints).map(|it| it.port));
    let mut servers = file.list(BOOTSTRAP_SERVERS).into_iter().filter_map(host_and_port);
    if servers.any(|(_, port)| ports.contains(&port)) {
        return None;
    }
    let message = format!("no voter listens on any port in {BOOTSTRAP_SERVERS}");
    let addresses = words::join(context.voters.iter().map(|id| address_of(context, *id)), ",");
    let finding = finding(file, Code::EndpointMismatch, BOOTSTRAP_SERVERS, message);
    let finding = finding.hint(format!("set {BOOTSTRAP_SERVERS}={addresses}"));
    Some(finding.unsure(format!("unless something forwards the port, {MAY_FIND_NO_LEADER}")))
}

fn not_voter(settings: &ServerConfig, config: &NodeConfig, best: &Survey<'_>) -> Option<Finding> {
    let voters = best.voters();
    let message = format!("controller {} is not among the voters, {}", config.node_id, words::join(&voters, ", "));
    let is_left_out = config.is_controller && best.stored_voters.is_some() && !voters.contains(&config.node_id);
    let hint = format!("once it runs, add it with `{}`, or else retire it", add_controller(&settings.path));
    is_left_out.then(|| Finding::new(Code::ControllerNotVoter, message).file(&settings.path).hint(hint))
}

fn endpoint(context: &Context<'_>, settings: &ServerConfig, config: &NodeConfig) -> Option<Finding> {
    let (host, port) = config.controller_address.as_ref()?;
    let (source, known) = match &context.best.stored_voters {
        Some(voters) => {
            let endpoints = &voters.iter().find(|voter| voter.voter_id == config.node_id)?.endpoints;
            let stored = endpoints.iter().find(|it| it.name.eq_ignore_ascii_case(&config.controller_listener));
            // A listener without a host stands for all of the machine's names.
            if stored.is_some_and(|it| it.port == *port && (is_same_host(&it.host, host) || host == "localhost")) {
                return None;
            }
            (
                "the voter set",
                words::join(endpoints.iter().map(|it| format!("{}://{}:{}", it.name, it.host, it.port)), ", "),
            )
        }
        // A static list often names a host by another name than the one that it binds, so only the port tells.
        None => {
            let (_, address) = settings.voters().into_iter().find(|(id, _)| *id == config.node_id)?;
            (VOTERS, Some(address).filter(|address| !address.ends_with(&format!(":{port}")))?.to_owned())
        }
    };
    let message =
        format!("it is configured as {}://{host}:{port}, but {source} has {known}", config.controller_listener);
    let finding = Finding::new(Code::EndpointMismatch, message).file(&settings.path);
    let finding =
        finding.unsure("unless something forwards that address, other nodes cannot reach it, and brokers may exit");
    if source == VOTERS {
        return Some(finding.hint(format!("make listeners and {VOTERS} agree")));
    }
    let host = config.stated_address.as_ref().map_or("HOST", |(host, _)| host.as_str());
    let rewrite = context.commands.on_voters(CommandLine::kraftlog("recover endpoints"));
    let rewrite = rewrite.option("--voter", format!("{}@{host}:{port}", config.node_id));
    Some(finding.hint(format!(
        "restore the old address. Or, if it has moved for good and the quorum finds no leader, stop the controllers \
         and run `{rewrite}`"
    )))
}

fn is_same_host(a: &str, b: &str) -> bool {
    let address = |host: &str| host.parse::<std::net::IpAddr>().ok();
    a.eq_ignore_ascii_case(b) || address(a).is_some() && address(a) == address(b)
}
