//! The commands that hints suggest, with the paths of the nodes at hand.

use std::path::Path;

use serde_json::{Value, json};

use crate::advice::{CommandLine, kafka_configs, path_word};
use crate::copies::Survey;
use crate::record::codes::CONFIG_RESOURCE;
use crate::source::{Form, Given, Node};
use crate::state::ConfigEntry;
use crate::wire::{NodeId, Uuid};

/// A command with more paths than this is of no use on a screen.
const MOST_PATHS: usize = 12;

pub struct Commands<'a> {
    nodes: Vec<&'a Node>,
    /// The voters whose directories are here to be edited.
    voters: Vec<&'a Node>,
    has_all_voters: bool,
}

impl<'a> Commands<'a> {
    /// `history` is the copy whose voter set counts.
    pub fn new(nodes: &[&'a Node], history: &Survey<'_>) -> Self {
        let ids = history.voters();
        let is_voter = |node: &&Node| is_editable(node) && node.id().is_some_and(|id| ids.contains(&id));
        let voters: Vec<&Node> = nodes.iter().copied().filter(is_voter).collect();
        let has_all_voters = !ids.is_empty() && ids.iter().all(|id| voters.iter().any(|node| node.id() == Some(*id)));
        Self { nodes: nodes.to_vec(), voters, has_all_voters }
    }

    /// Adds all nodes as the SOURCEs of a command that reads.
    pub fn on_all(&self, command: CommandLine) -> CommandLine {
        self.given().for_reader(command)
    }

    /// Adds all nodes as the SOURCEs of an edit.
    pub fn edit_all(&self, command: CommandLine) -> CommandLine {
        self.given().for_edit(command)
    }

    fn given(&self) -> Given {
        let mut paths: Vec<&Path> = self.nodes.iter().flat_map(|node| sources_of(node)).collect();
        paths.dedup();
        if paths.len() > MOST_PATHS {
            paths = vec![Path::new("SOURCE...")];
        }
        Given::new(paths.into_iter().map(Path::to_owned).collect(), self.nodes.iter().copied())
    }

    /// Adds every voter's directory, with a placeholder for those that are not here.
    pub fn on_voters(&self, command: CommandLine) -> CommandLine {
        let command = command.paths(self.voters.iter().map(|node| &node.path));
        match self.voters.len() {
            _ if self.has_all_voters => command,
            0 => command.fixed("EACH-VOTER..."),
            _ => command.fixed("OTHER-VOTERS..."),
        }
    }

    pub fn recover_quorum(&self) -> CommandLine {
        let command = self.edit_all(CommandLine::kraftlog("recover quorum"));
        let configs = self.nodes.iter().filter_map(|node| node.config.as_ref());
        match configs.filter(|config| config.is_controller()).find(|config| config.path.is_file()) {
            Some(config) => command.path_option("--config", &config.path).fixed("--into NEW"),
            None => command.fixed("--config CONTROLLER.properties --into NEW"),
        }
    }

    /// A pipeline that plans the append of these rows to the voters' logs.
    pub fn produce(&self, rows: impl IntoIterator<Item = Value>) -> String {
        let print = rows.into_iter().fold(print_lines(), CommandLine::operand);
        format!("{print} | {}", self.on_voters(CommandLine::kraftlog("produce")))
    }

    /// The same, as a clause of a hint.
    pub fn offline_edit(&self, rows: impl IntoIterator<Item = Value>) -> String {
        format!("with the controllers stopped, run `{}`", self.produce(rows))
    }
}

/// The row that makes a broker the leader, and the only replica in sync.
pub fn election(topic: &str, partition: i32, leader: NodeId) -> Value {
    json!({"type": "PartitionChange", "data": {"topic": topic, "partitionId": partition, "leader": leader, "isr": [leader]}})
}

/// The row that gives a stored config another value. Null removes it.
pub fn config_row(entry: &ConfigEntry<'_>, value: Value) -> Value {
    let ConfigEntry { resource_type, resource_name, name, .. } = entry;
    let resource_type = CONFIG_RESOURCE.name(*resource_type);
    json!({"type": "Config", "data": {"resourceType": resource_type, "resourceName": resource_name, "name": name, "value": value}})
}

pub fn set_config(entry: &ConfigEntry<'_>, value: &str) -> CommandLine {
    let pair = kafka_configs::pairs(&[(entry.name, value)]).unwrap_or_else(|| format!("{}=VALUE", entry.name));
    alter_configs(entry).option("--add-config", pair)
}

pub fn delete_config(entry: &ConfigEntry<'_>) -> CommandLine {
    alter_configs(entry).option("--delete-config", entry.name)
}

fn alter_configs(entry: &ConfigEntry<'_>) -> CommandLine {
    let entity_type = kafka_configs::entity_type(entry.resource_type).unwrap_or("brokers");
    let command = CommandLine::new("kafka-configs.sh").fixed("--bootstrap-server HOST:PORT --alter");
    kafka_configs::for_entity(command, entity_type, entry.resource_name)
}

pub fn unregister_broker(id: NodeId) -> CommandLine {
    CommandLine::new("kafka-cluster.sh unregister").fixed("--bootstrap-server HOST:PORT").option("--id", id)
}

/// `config` is the controller's own `server.properties`.
pub fn add_controller(config: &Path) -> CommandLine {
    quorum_tool().path_option("--command-config", config).fixed("add-controller")
}

pub fn remove_controller(id: NodeId, directory: Uuid) -> CommandLine {
    quorum_tool()
        .fixed("remove-controller")
        .option("--controller-id", id)
        .option("--controller-directory-id", directory)
}

fn quorum_tool() -> CommandLine {
    CommandLine::new("kafka-metadata-quorum.sh").fixed("--bootstrap-controller HOST:PORT")
}

/// Renames a file so that Kafka overlooks it.
pub fn hide_file(path: &Path) -> CommandLine {
    let mut hidden = path.as_os_str().to_owned();
    hidden.push(".saved");
    CommandLine::new("mv -i").path(path).path(hidden)
}

/// Moves a folder out of its log directory, to a name beside that. A broker allows no other folders inside.
pub fn move_out(folder: &Path) -> CommandLine {
    let directory = folder.parent().unwrap_or(folder);
    let directory = match directory.file_name() {
        Some(_) => directory.to_owned(),
        None => directory.canonicalize().unwrap_or_default(),
    };
    let mut beside = directory.into_os_string();
    beside.push(".saved.");
    beside.push(folder.file_name().unwrap_or_default());
    CommandLine::new("mv -i").path(folder).path(beside)
}

/// A command that writes these lines into a file.
pub fn write_file(lines: impl IntoIterator<Item = String>, path: &Path) -> String {
    format!("{} > {}", lines.into_iter().fold(print_lines(), CommandLine::operand), path_word(path))
}

fn print_lines() -> CommandLine {
    CommandLine::new("printf").fixed(r"'%s\n'")
}

/// The SOURCEs that lead to all of the node.
pub fn sources_of(node: &Node) -> Vec<&Path> {
    if let Some(archive) = crate::source::pipe::container_of(&node.path) {
        return vec![archive];
    }
    match &node.config {
        // A configuration from another machine does not lead to the copy.
        Some(config) if config.directories().first().is_some_and(|first| node.path.ends_with(first)) => {
            vec![&config.path]
        }
        _ if node.disks.is_empty() => vec![&node.path],
        _ => node.disks.iter().map(|disk| &*disk.folder.path).collect(),
    }
}

pub fn is_editable(node: &Node) -> bool {
    node.form == Form::Directory && node.path.is_dir()
}
