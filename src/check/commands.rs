//! The commands that hints suggest, with the paths of the nodes at hand.

use std::path::Path;

use serde_json::Value;

use crate::advice::{CommandLine, path_word};
use crate::copies::Survey;
use crate::source::{Form, Node};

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

    /// Adds all nodes as the command's SOURCEs.
    pub fn on_all(&self, command: CommandLine) -> CommandLine {
        let mut paths: Vec<&Path> = self.nodes.iter().flat_map(|node| sources_of(node)).collect();
        paths.dedup();
        if paths.len() > MOST_PATHS { command.fixed("SOURCE...") } else { command.paths(paths) }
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
        let command = self.on_all(CommandLine::kraftlog("recover quorum"));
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
    if let Some(archive) = node.path.ancestors().find(|path| path.is_file()) {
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
