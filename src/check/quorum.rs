//! Findings about the voters, as the logs and the configurations give them.

use std::collections::BTreeMap;

use super::settings::finding;
use super::{Code, Finding};
use crate::config::server::VOTERS;
use crate::config::{NodeConfig, ServerConfig};
use crate::copies::Survey;
use crate::release::RELEASES;
use crate::wire::{NodeId, Offset};
use crate::words;

/// `best` is the most advanced copy, whose voter set counts.
pub fn check(surveys: &[Survey<'_>], best: &Survey<'_>, findings: &mut Vec<Finding>) {
    let voters = best.voters();
    findings.extend(voter_count(&voters));
    findings.extend(unlike_formatting(surveys));
    if best.stored_voters.is_none() {
        findings.extend(differing_lists(surveys, best));
    }
    for survey in surveys {
        let Some(settings) = survey.settings() else { continue };
        let Ok(config) = NodeConfig::accepted_by_any(settings, &RELEASES) else { continue };
        let found = [
            mixed_modes(settings, &config, best),
            not_voter(settings, &config, best),
            endpoint(settings, &config, best),
        ];
        findings.extend(found.into_iter().flatten().map(|finding| finding.on(survey.node)));
    }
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

fn mixed_modes(settings: &ServerConfig, config: &NodeConfig, best: &Survey<'_>) -> Option<Finding> {
    match (&best.stored_voters, config.is_dynamic) {
        (Some(_), false) => {
            let finding = finding(
                settings,
                Code::MixedQuorumModes,
                VOTERS,
                format!("the quorum is dynamic, but {VOTERS} is set"),
            );
            Some(if best.node.log.size() > 0 { finding.starts("Kafka takes the voters from the log") } else { finding })
        }
        (None, true) if config.is_controller && !best.electors.is_empty() => {
            let message = format!("the quorum is static, but this controller does not set {VOTERS}");
            Some(finding(settings, Code::MixedQuorumModes, VOTERS, message).starts("Kafka starts, but never leads"))
        }
        _ => None,
    }
}

fn not_voter(settings: &ServerConfig, config: &NodeConfig, best: &Survey<'_>) -> Option<Finding> {
    let voters = best.voters();
    let message = format!("controller {} is not among the voters, {}", config.node_id, words::join(&voters, ", "));
    let is_left_out = config.is_controller && best.stored_voters.is_some() && !voters.contains(&config.node_id);
    is_left_out.then(|| Finding::new(Code::ControllerNotVoter, message).file(&settings.path))
}

fn endpoint(settings: &ServerConfig, config: &NodeConfig, best: &Survey<'_>) -> Option<Finding> {
    let (host, port) = config.controller_address.as_ref()?;
    let (source, known) = match &best.stored_voters {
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
    Some(if source == VOTERS { finding.hint(format!("make listeners and {VOTERS} agree")) } else { finding })
}

fn is_same_host(a: &str, b: &str) -> bool {
    let address = |host: &str| host.parse::<std::net::IpAddr>().ok();
    a.eq_ignore_ascii_case(b) || address(a).is_some() && address(a) == address(b)
}
