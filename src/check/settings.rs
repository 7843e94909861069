//! A `server.properties` as Kafka sees it, and the findings that it gives by itself.

use std::path::Path;

use super::{Code, Finding, Severity};
use crate::config::properties::Quirk;
pub use crate::config::server::VOTERS;
use crate::config::server::split_voter;
use crate::config::{Properties, ServerConfig};
use crate::copies::Survey;
use crate::edit::format::NodeConfig;
use crate::source::Node;
use crate::wire::NodeId;
use crate::words;

const FETCH_TIMEOUT: (&str, i32) = ("controller.quorum.fetch.timeout.ms", 2000);
const ELECTION_TIMEOUT: (&str, i32) = ("controller.quorum.election.timeout.ms", 1000);

/// The keys that say what a node is and how it is reached. None of them holds a secret.
const STRUCTURAL: [&str; 11] = [
    "process.roles",
    "node.id",
    "broker.id",
    VOTERS,
    "controller.quorum.bootstrap.servers",
    CONTROLLER_NAMES,
    "listeners",
    "advertised.listeners",
    "listener.security.protocol.map",
    "inter.broker.listener.name",
    "security.inter.broker.protocol",
];

/// Kafka refuses an empty item in these lists since 4.2, and skipped it before.
const LENIENT_LISTS: [&str; 4] = ["listeners", "advertised.listeners", CONTROLLER_NAMES, "log.dirs"];
const CONTROLLER_NAMES: &str = "controller.listener.names";

impl<'a> Survey<'a> {
    pub fn settings(&self) -> Option<Settings<'a>> {
        self.node.config.as_ref().map(Settings::new)
    }
}

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub path: &'a Path,
    properties: &'a Properties,
}

impl<'a> Settings<'a> {
    pub fn new(config: &'a ServerConfig) -> Self {
        Self { path: &config.path, properties: &config.properties }
    }

    /// `None` also for a key that Kafka does not see, and for a value that is filled in from elsewhere.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let is_hidden = |quirk: &Quirk| matches!(quirk, Quirk::MarkBeforeKey { key: hidden } if hidden == key);
        self.properties.get(key).filter(|value| !is_indirect(value) && !self.properties.quirks.iter().any(is_hidden))
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.get(key).unwrap_or_default().split(',').map(str::trim)
    }

    pub fn has_role(&self, role: &str) -> bool {
        self.list("process.roles").any(|held| held == role)
    }

    pub fn is_for_zookeeper(&self) -> bool {
        self.properties.list("process.roles").is_empty() && self.properties.get("zookeeper.connect").is_some()
    }

    pub fn node_id(&self) -> Option<NodeId> {
        self.get("node.id").or_else(|| self.get("broker.id"))?.parse().ok()
    }

    /// The static voters with their `HOST:PORT`, sorted.
    pub fn voters(&self) -> Vec<(NodeId, &'a str)> {
        let mut voters: Vec<_> = self.list(VOTERS).filter_map(split_voter).collect();
        voters.sort_unstable();
        voters
    }

    /// The node's roles and listeners under Kafka's rules, or the rule that they break. `None` if they cannot be told.
    pub fn validated(&self) -> Option<Result<NodeConfig, String>> {
        if self.is_for_zookeeper() || self.indirect_keys().next().is_some() {
            return None;
        }
        let escaped = |value: &str| words::join(value.encode_utf16().map(|unit| format!("\\u{unit:04x}")), "");
        let value = |key| match LENIENT_LISTS.contains(&key) {
            true => self.get(key).map(|_| self.properties.list(key).join(",")),
            false => self.get(key).map(str::to_owned),
        };
        let lines = STRUCTURAL.into_iter().filter_map(|key| Some(format!("{key}={}", escaped(&value(key)?))));
        Some(NodeConfig::parse(words::join(lines, "\n").as_bytes()).map_err(|refusal| refusal.to_string()))
    }

    /// The lists that have a comma too many.
    pub fn gapped_lists(&self) -> impl Iterator<Item = &'static str> {
        LENIENT_LISTS.into_iter().filter(|key| self.list(key).count() > 1 && self.list(key).any(str::is_empty))
    }

    /// What only some releases refuse.
    fn check_spelling(&self, findings: &mut Vec<Finding>) {
        let mut warn = |key, fault, releases| {
            let finding = self.finding(Code::BadSetting, key, format!("{key} {fault}")).severity(Severity::Warning);
            findings.push(finding.unsure(format!("Kafka {releases} refuses to start")));
        };
        self.gapped_lists().for_each(|key| warn(key, "has a comma too many", "since 4.2"));
        if ["broker", "controller"].iter().any(|role| self.list("process.roles").filter(|it| it == role).count() > 1) {
            warn("process.roles", "repeats a role", "before 4.2");
        }
    }

    fn indirect_keys(&self) -> impl Iterator<Item = &'static str> {
        STRUCTURAL.into_iter().filter(|key| self.properties.get(key).is_some_and(is_indirect))
    }

    /// A finding about one key, with its line.
    pub fn finding(&self, code: Code, key: &str, message: impl std::fmt::Display) -> Finding {
        let line = self.properties.property(key).map(|property| format!(" (line {})", property.line));
        Finding::new(code, format!("{message}{}", line.unwrap_or_default())).file(self.path)
    }

    pub fn check(&self, findings: &mut Vec<Finding>) {
        findings.extend(self.properties.quirks.iter().map(|quirk| misreading(quirk).file(self.path)));
        if let keys @ [_, ..] = &*self.indirect_keys().collect::<Vec<_>>() {
            let message = format!("filled in from elsewhere: {}", keys.join(", "));
            findings.push(Finding::new(Code::IndirectSettings, message).file(self.path));
        }
        let voters: Vec<NodeId> = self.voters().into_iter().map(|(id, _)| id).collect();
        let left_out =
            self.node_id().filter(|id| self.has_role("controller") && !voters.is_empty() && !voters.contains(id));
        if let Some(id) = left_out {
            let finding = self.finding(Code::ControllerNotVoter, VOTERS, format!("controller {id} is not in {VOTERS}"));
            findings.push(finding.severity(Severity::Error).refuses().hint(format!("correct node.id or {VOTERS}")));
        } else if let Some(Err(message)) = self.validated() {
            findings.push(Finding::new(Code::BadSetting, message).file(self.path).refuses());
        } else if self.has_role("controller") && self.list(CONTROLLER_NAMES).any(|name| name != name.to_uppercase()) {
            let message = format!("{CONTROLLER_NAMES} must be in upper case to match a listener");
            findings.push(self.finding(Code::BadSetting, CONTROLLER_NAMES, message).refuses());
        }
        self.check_spelling(findings);
        match [FETCH_TIMEOUT, ELECTION_TIMEOUT]
            .map(|(key, default)| self.get(key).map_or(Ok(default), str::parse).or(Err(key)))
        {
            [Err(key), _] | [_, Err(key)] => {
                findings.push(self.finding(Code::BadSetting, key, format!("{key} is not a number")).refuses());
            }
            [Ok(fetch), Ok(election)] if fetch < election => {
                let message = format!("the fetch timeout, {fetch} ms, is below the election timeout, {election} ms");
                findings.push(self.finding(Code::ShortFetchTimeout, FETCH_TIMEOUT.0, message));
            }
            _ => {}
        }
    }
}

/// Hands a configuration from another machine, whose directories are not here, to the only copy with its node id.
pub fn pair_configs(nodes: Vec<Node>) -> Vec<Node> {
    let is_homeless = |node: &Node| node.config.is_some() && node.disks.iter().all(|disk| !disk.exists);
    let (homeless, mut nodes): (Vec<Node>, Vec<Node>) = nodes.into_iter().partition(is_homeless);
    for other in homeless {
        let id = other.config.as_ref().and_then(|config| Settings::new(config).node_id());
        let mut copies = nodes.iter_mut().filter(|node| node.config.is_none() && id.is_some() && node.id() == id);
        match (copies.next(), copies.next()) {
            (Some(copy), None) => copy.config = other.config,
            _ => nodes.push(other),
        }
    }
    nodes
}

fn is_indirect(value: &str) -> bool {
    value.contains("${") || value.contains("{{")
}

/// Names keys only, since a value could be a password.
pub fn misreading(quirk: &Quirk) -> Finding {
    let finding = |message: String| Finding::new(Code::MisreadProperty, message);
    match quirk {
        Quirk::Utf16 => {
            finding("the file is in UTF-16, which Java does not read".into()).severity(Severity::Error).refuses()
        }
        Quirk::MarkBeforeKey { key } => finding(format!("a byte order mark hides {key} from Kafka (line 1)")),
        Quirk::NotLatin1 { key, line } => {
            finding(format!("{key} is in UTF-8, which Kafka reads as Latin-1 (line {line})"))
        }
        Quirk::Repeated { key, line, earlier_line } => {
            finding(format!("{key} is set on lines {earlier_line} and {line}, and the later one wins"))
        }
    }
}
