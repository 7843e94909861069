//! The findings that a `server.properties` gives by itself.

use std::fmt::Display;

use super::candidates::Candidates;
use super::{Code, Finding, Severity};
use crate::config::properties::Quirk;
use crate::config::server::VOTERS;
use crate::config::{Fault, NodeConfig, ServerConfig};
use crate::copies::Survey;
use crate::release::Kind;
use crate::release::keys::{self, Scope};
use crate::source::Node;
use crate::words;

const FETCH_TIMEOUT: (&str, i32) = ("controller.quorum.fetch.timeout.ms", 2000);
const ELECTION_TIMEOUT: (&str, i32) = ("controller.quorum.election.timeout.ms", 1000);

impl<'a> Survey<'a> {
    pub fn settings(&self) -> Option<&'a ServerConfig> {
        self.node.config.as_ref()
    }
}

/// A finding about one key, with its line.
pub fn finding(config: &ServerConfig, code: Code, key: &str, message: impl Display) -> Finding {
    let line = config.properties.property(key).map(|property| format!(" (line {})", property.line));
    Finding::new(code, format!("{message}{}", line.unwrap_or_default())).file(&config.path)
}

pub fn check(config: &ServerConfig, candidates: &Candidates, findings: &mut Vec<Finding>) {
    findings.extend(config.properties.quirks.iter().map(|quirk| misreading(quirk).file(&config.path)));
    findings.extend(unknown_values(config));
    match left_out(config) {
        Some(finding) => findings.push(finding),
        None if config.is_for_zookeeper() => {}
        None => check_rules(config, candidates, findings),
    }
    match [FETCH_TIMEOUT, ELECTION_TIMEOUT]
        .map(|(key, default)| config.get(key).map_or(Ok(default), str::parse).or(Err(key)))
    {
        [Err(key), _] | [_, Err(key)] => {
            findings.push(finding(config, Code::BadSetting, key, format!("{key} is not a number")).refuses());
        }
        [Ok(fetch), Ok(election)] if fetch < election => {
            let message = format!("the fetch timeout, {fetch} ms, is below the election timeout, {election} ms");
            findings.push(finding(config, Code::ShortFetchTimeout, FETCH_TIMEOUT.0, message));
        }
        _ => {}
    }
}

/// Passwords are left out: no rule looks at them, and they are what providers are mostly for.
fn unknown_values(config: &ServerConfig) -> Option<Finding> {
    let is_checked = |key: &str| keys::history(Scope::Broker, key).iter().any(|key| key.kind != Kind::Password);
    let unknowns: Vec<_> = config.unknowns().filter(|unknown| is_checked(&unknown.key)).collect();
    let keys = words::some_of(unknowns.iter().map(|unknown| &unknown.key), 8);
    let message = format!("not known here, and so not checked: {keys} ({})", unknowns.first()?.reason);
    Some(Finding::new(Code::IndirectSettings, message).file(&config.path))
}

fn left_out(config: &ServerConfig) -> Option<Finding> {
    let (id, voters) = (config.node_id()?, config.voter_ids());
    if !config.is_controller() || voters.is_empty() || voters.contains(&id) {
        return None;
    }
    let finding = finding(config, Code::ControllerNotVoter, VOTERS, format!("controller {id} is not in {VOTERS}"));
    Some(finding.severity(Severity::Error).refuses().hint(format!("correct node.id or {VOTERS}")))
}

fn check_rules(config: &ServerConfig, candidates: &Candidates, findings: &mut Vec<Finding>) {
    for (fault, refusing) in candidates.refusals(|release| NodeConfig::of(config, release).err()) {
        if let Fault::Refused { key, message } = fault {
            let code = if candidates.blocks_only_target(&refusing) { Code::BlockingSetting } else { Code::BadSetting };
            findings.extend(candidates.refused_by(&refusing, finding(config, code, &key, message)));
        }
    }
}

/// Hands a configuration from another machine, whose directories are not here, to the only copy with its node id.
pub fn pair_configs(nodes: Vec<Node>) -> Vec<Node> {
    let is_homeless = |node: &Node| node.config.is_some() && node.disks.iter().all(|disk| !disk.exists);
    let (homeless, mut nodes): (Vec<Node>, Vec<Node>) = nodes.into_iter().partition(is_homeless);
    for other in homeless {
        let id = other.config.as_ref().and_then(ServerConfig::node_id);
        let mut copies = nodes.iter_mut().filter(|node| node.config.is_none() && id.is_some() && node.id() == id);
        match (copies.next(), copies.next()) {
            (Some(copy), None) => copy.config = other.config,
            _ => nodes.push(other),
        }
    }
    nodes
}

pub fn misreading(quirk: &Quirk) -> Finding {
    let finding = Finding::new(Code::MisreadProperty, quirk.to_string());
    if *quirk == Quirk::Utf16 { finding.severity(Severity::Error).refuses() } else { finding }
}
