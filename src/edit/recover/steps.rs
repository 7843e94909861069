//! What the operator does with a recovered directory. `docs/recovery.md` has the same steps at length.

use std::path::Path;

use super::endpoints::address;
use super::own_copy::may_replay_from_start;
use super::start::Start;
use crate::advice::CommandLine;
use crate::config::NodeConfig;
use crate::edit::files;
use crate::log::names::METADATA_PARTITION;
use crate::record::MetadataVersion;
use crate::record::control::VoterEndpoint;
use crate::release::NEWEST;
use crate::wire::NodeId;
use crate::words;

/// Through this level's release, 3.7, Kafka stops if `quorum-state` lists other voters than its configuration.
const LAST_TO_CHECK_VOTERS: MetadataVersion = MetadataVersion(19);

const SET_ASIDE: &str = "`kraftlog recover set-aside DIR --apply`";

pub struct Sequel<'a> {
    pub config: &'a NodeConfig,
    pub into: &'a Path,
    pub cluster_id: &'a str,
    pub endpoint: VoterEndpoint<'static>,
    pub start: &'a Start,
    /// Whether a broker whose copy was checked may keep it.
    pub spares_checked: bool,
}

impl Sequel<'_> {
    /// `on_brokers` are the steps that the brokers' folders need, which come once the new log exists.
    pub fn steps(&self, on_brokers: Vec<String>) -> Vec<String> {
        let id = self.config.node_id;
        let mut steps = Vec::from_iter(self.install());
        steps.extend([self.silence_controllers(), self.reset_brokers()]);
        if may_replay_from_start(&self.start.image) {
            let folders = CommandLine::kraftlog("recover folders").fixed("server.properties");
            let folders = folders.path_option("--metadata", self.into).fixed("--apply");
            steps.push(format!(
                "Then give each of those brokers the new log, so that it acts on no older state: `{folders}`"
            ));
        }
        steps.extend(on_brokers);
        steps.push(self.point_at_leader());
        steps.push(format!("Start node {id}, and wait until it leads. Then start or restart the brokers."));
        steps.push(self.regrow());
        steps
    }

    fn install(&self) -> Option<String> {
        let home = Path::new(&self.config.metadata_directory);
        if files::resolved(home) == files::resolved(self.into) {
            return None;
        }
        let install = CommandLine::kraftlog("recover install").path(self.into).path(home).fixed("--apply");
        Some(format!("On node {}, put the new log in its place: `{install}`", self.config.node_id))
    }

    fn silence_controllers(&self) -> String {
        let mut others = self.start.electorate.ids();
        others.retain(|id| *id != self.config.node_id);
        let who = match others.is_empty() {
            true => "any other controller".into(),
            false => format!("the other controllers ({})", words::join(others, ", ")),
        };
        format!(
            "Stop {who}, and run {SET_ASIDE} on each, where DIR is its metadata directory. Keep them stopped until you \
             regrow the quorum: with their old logs they can form a second one."
        )
    }

    /// A broker keeps a snapshot that is later than the leader's log, and goes on serving what that says.
    fn reset_brokers(&self) -> String {
        let is_other_broker = |id: &&NodeId| **id != self.config.node_id && self.start.image.brokers.contains_key(id);
        let checked = words::join(self.start.followers.checked.iter().filter(is_other_broker), ", ");
        let who = if self.config.is_broker { "every other broker" } else { "every broker" };
        let mut step =
            format!("Stop {who}, and run {SET_ASIDE} there, so that it takes all its metadata from the new leader.");
        if self.spares_checked && !checked.is_empty() {
            step += &format!(" Only these may skip that, because their copies were checked: {checked}.");
        }
        let ahead = self.start.followers.ahead.iter().filter(|(id, _)| **id != self.config.node_id);
        let ahead = words::join(ahead.map(|(_, label)| label), ", ");
        if !ahead.is_empty() {
            step += &format!(
                " Above all stop {ahead}, and move the log aside there: it has records that the new one lacks."
            );
        }
        step
    }

    fn point_at_leader(&self) -> String {
        let (id, address) = (self.config.node_id, address(&self.endpoint));
        match self.start.is_dynamic {
            true => format!("On every node, make sure that controller.quorum.bootstrap.servers lists {address}"),
            false if self.start.image.metadata_version() <= Some(LAST_TO_CHECK_VOTERS) => format!(
                "On every broker of Kafka 3.7 or older that keeps its copy, delete {METADATA_PARTITION}/quorum-state. On every node, this \
                 one too, set controller.quorum.voters={id}@{address}"
            ),
            false => format!("On every node, this one too, set controller.quorum.voters={id}@{address}"),
        }
    }

    fn regrow(&self) -> String {
        if let Some(vendor) = self.start.image.vendor() {
            return format!(
                "Regrow the quorum as {vendor} describes it. Format each new controller with its own tool."
            );
        }
        // Kafka does not start on a directory that is formatted for a newer release.
        let level = self
            .start
            .image
            .metadata_version()
            .max(Some(NEWEST.oldest))
            .and_then(MetadataVersion::name)
            .unwrap_or("VERSION");
        let format = CommandLine::kraftlog("storage format")
            .fixed("--config FILE")
            .option("--cluster-id=", self.cluster_id)
            .option("--release-version", level)
            .fixed("--ignore-formatted");
        if self.start.is_dynamic {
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
