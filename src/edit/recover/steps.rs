//! What the operator does with a recovered directory. `docs/recovery.md` has the same steps at length.

use std::path::Path;

use super::endpoints::address;
use crate::advice::CommandLine;
use crate::config::NodeConfig;
use crate::edit::files;
use crate::log::names::{META_PROPERTIES, METADATA_PARTITION};
use crate::record::MetadataVersion;
use crate::record::control::VoterEndpoint;
use crate::release::NEWEST;
use crate::wire::NodeId;
use crate::words::{self, quoted};

/// Through this level's release, 3.7, Kafka stops if `quorum-state` lists other voters than its configuration.
const LAST_TO_CHECK_VOTERS: MetadataVersion = MetadataVersion(19);

pub struct Sequel<'a> {
    pub config: &'a NodeConfig,
    pub into: &'a Path,
    pub cluster_id: &'a str,
    pub endpoint: VoterEndpoint<'static>,
    pub is_dynamic: bool,
    pub level: Option<MetadataVersion>,
    /// The other voters.
    pub lost: Vec<NodeId>,
    /// The labels of nodes that hold more than the new log.
    pub ahead: Vec<String>,
    /// Whether the node's present directory was seen.
    pub is_known: bool,
}

impl Sequel<'_> {
    pub fn steps(&self) -> Vec<String> {
        let id = self.config.node_id;
        let start = format!("Start node {id}, and wait until it leads. Then start or restart the brokers.");
        let mut steps = Vec::from_iter(self.put_in_place());
        steps.extend(self.wipe());
        if !self.ahead.is_empty() {
            steps.push(format!("Stop {}, and move {METADATA_PARTITION} aside there.", self.ahead.join(", ")));
        }
        steps.extend([self.point_at_leader(), start, self.regrow()]);
        steps
    }

    fn put_in_place(&self) -> Option<String> {
        let home = Path::new(&self.config.metadata_directory);
        if files::resolved(home) == files::resolved(self.into) {
            return None;
        }
        let (id, new, old) = (self.config.node_id, quoted(self.into), quoted(home));
        let holds_data =
            self.config.is_broker && self.config.data_directories.iter().any(|data| Path::new(data).starts_with(home));
        let owner = "Kafka's user must own the files.";
        Some(match (holds_data, self.is_known) {
            (false, _) => format!("On node {id}, move {old} aside if it exists, and put {new} in its place. {owner}"),
            (true, true) => format!(
                "On node {id}, keep the topic data in {old}: move only its {METADATA_PARTITION} and {META_PROPERTIES} \
                 out of it, and put those of {new} in their place. {owner}"
            ),
            (true, false) => format!(
                "On node {id}, put {new} in place as {old}. If that directory still exists, stop: it holds topic data. \
                 Run this command on that machine instead, so that the directory keeps its id. {owner}"
            ),
        })
    }

    fn wipe(&self) -> Option<String> {
        (!self.lost.is_empty()).then(|| {
            format!(
                "Stop the other controllers ({}) and move {METADATA_PARTITION} out of their directories. Keep them \
                 stopped until the last step: together they can form a second quorum.",
                words::join(&self.lost, ", ")
            )
        })
    }

    fn point_at_leader(&self) -> String {
        let (id, address) = (self.config.node_id, address(&self.endpoint));
        match self.is_dynamic {
            true => format!("On every node, make sure that controller.quorum.bootstrap.servers lists {address}"),
            false if self.level <= Some(LAST_TO_CHECK_VOTERS) => format!(
                "On every broker of Kafka 3.7 or older, delete {METADATA_PARTITION}/quorum-state. On every node, this \
                 one too, set controller.quorum.voters={id}@{address}"
            ),
            false => format!("On every node, this one too, set controller.quorum.voters={id}@{address}"),
        }
    }

    fn regrow(&self) -> String {
        // Kafka does not start on a directory that is formatted for a newer release.
        let level = self.level.max(Some(NEWEST.oldest)).and_then(MetadataVersion::name).unwrap_or("VERSION");
        let format = CommandLine::kraftlog("storage format")
            .fixed("--config FILE")
            .option("--cluster-id=", self.cluster_id)
            .option("--release-version", level)
            .fixed("--ignore-formatted");
        if self.is_dynamic {
            let format = format.fixed("--no-initial-controllers");
            let add = CommandLine::new("kafka-metadata-quorum.sh")
                .option("--bootstrap-controller", address(&self.endpoint))
                .fixed("--command-config FILE add-controller");
            return format!("Regrow, one controller at a time: run `{format}`, start it, and run `{add}`.");
        }
        let fill = CommandLine::kraftlog("recover log")
            .fixed("NEW_DIR")
            .path_option("--from-copy", &self.config.metadata_directory)
            .fixed("--apply");
        format!(
            "To regrow, stop node {}. For each new controller run `{format}` and `{fill}`, since empty voters could \
             outvote it. Then list all voters on every node, and restart them all.",
            self.config.node_id
        )
    }
}
