//! The findings that a `server.properties` gives by itself.

use std::fmt::Display;

use super::candidates::Candidates;
use super::context::{Context, Member};
use super::{Code, Finding, Severity};
use crate::config::properties::Quirk;
use crate::config::server::{METADATA_DIRECTORY, TIERED_STORAGE, VOTERS};
use crate::config::{Fault, NodeConfig, ServerConfig};
use crate::copies::Survey;
use crate::release::keys::{self, Scope};
use crate::release::{Kind, NEWEST};
use crate::source::Node;
use crate::state::Image;
use crate::words;

const FETCH_TIMEOUT: &str = "controller.quorum.fetch.timeout.ms";
const ELECTION_TIMEOUT: &str = "controller.quorum.election.timeout.ms";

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

pub fn check(context: &Context<'_>, member: &Member<'_>, findings: &mut Vec<Finding>) {
    let Some(config) = member.survey.settings() else { return };
    findings.extend(config.properties.quirks.iter().map(|quirk| misreading(quirk).file(&config.path)));
    findings.extend(unknown_values(config));
    findings.extend(misread_directory(config));
    match left_out(config) {
        Some(finding) => findings.push(finding),
        None if config.is_for_zookeeper() => {}
        None => check_rules(config, &member.candidates, context.is_apache(), findings),
    }
    findings.extend(short_fetch_timeout(config));
    findings.extend(context.state().and_then(|image| tiered_storage_off(config, image)));
    let too_low = config.starved_keys().map(|key| (key, "low"));
    for (key, side) in too_low.chain(config.overflowing_key().map(|key| (key, "high"))) {
        let finding =
            finding(config, Code::BadSetting, key, format!("{key} is far too {side}")).severity(Severity::Warning);
        findings.push(finding.unsure("Kafka is unlikely to start, or to reach the other nodes"));
    }
}

fn short_fetch_timeout(config: &ServerConfig) -> Option<Finding> {
    let timeout = |key| {
        let default = keys::find(Scope::Broker, key, NEWEST)?.default;
        config.value(key).ok()?.or(default)?.parse::<i32>().ok()
    };
    let (fetch, election) = timeout(FETCH_TIMEOUT).zip(timeout(ELECTION_TIMEOUT))?;
    let message = format!("the fetch timeout, {fetch} ms, is below the election timeout, {election} ms");
    (fetch < election).then(|| finding(config, Code::ShortFetchTimeout, FETCH_TIMEOUT, message))
}

fn tiered_storage_off(config: &ServerConfig, image: &Image) -> Option<Finding> {
    if !config.is_broker() || config.is_true(TIERED_STORAGE) || config.value(TIERED_STORAGE).is_err() {
        return None;
    }
    let tiered = image.config_entries().filter(|entry| entry.name == "remote.storage.enable" && entry.is_true());
    let topics = words::some_of(tiered.map(|entry| entry.resource_name), words::SHOWN);
    if topics.is_empty() {
        return None;
    }
    let message = format!("{TIERED_STORAGE} is off, but these topics use tiered storage: {topics}");
    let finding = finding(config, Code::BadSetting, TIERED_STORAGE, message).severity(Severity::Warning);
    let hint = format!("set {TIERED_STORAGE}=true and the settings of the remote storage before the broker starts");
    Some(finding.unsure("the broker does not serve the messages that are only in remote storage").hint(hint))
}

/// The files were found where the author meant, but Kafka looks elsewhere.
fn misread_directory(config: &ServerConfig) -> Option<Finding> {
    let is_lost = |key: &&str| match config.value(key) {
        Ok(Some(text)) => text
            .split(',')
            .any(|path| !path.trim().is_empty() && !path.is_ascii() && !config.directories().contains(&path.trim())),
        _ => false,
    };
    let is_misread = |key: &&str| config.properties.property(key).is_some_and(|property| property.misread.is_some());
    let key = [METADATA_DIRECTORY, "log.dirs"].into_iter().filter(is_misread).find(is_lost)?;
    let finding = finding(config, Code::MisreadProperty, key, format!("Kafka looks for {key} under another name"));
    Some(finding.severity(Severity::Error).refuses())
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

/// A vendor's Kafka has keys and ranges of its own, so only its roles and listeners are judged.
fn check_rules(config: &ServerConfig, candidates: &Candidates, is_apache: bool, findings: &mut Vec<Finding>) {
    let faults_of = |release| {
        let layout = NodeConfig::of(config, release).err();
        let mut faults = if is_apache { config.start_faults(release) } else { Vec::new() };
        faults.retain(|fault| layout.as_ref().is_none_or(|first| first.key() != fault.key()));
        layout.into_iter().chain(faults)
    };
    for (fault, refusing) in candidates.refusals(faults_of) {
        if let Fault::Refused { key, message } = fault {
            let code = if candidates.blocks_only_target(&refusing) { Code::BlockingSetting } else { Code::BadSetting };
            let finding = finding(config, code, &key, message).hint(Code::BadSetting.next_step());
            findings.extend(candidates.refused_by(&refusing, finding));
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
