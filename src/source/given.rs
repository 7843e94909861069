//! The SOURCEs that the user gave, as a suggested command has to repeat them.

use std::path::{Path, PathBuf};

use super::{Node, addresses_in};
use crate::advice::CommandLine;

#[derive(Debug, Clone, Default)]
pub struct Given {
    paths: Vec<PathBuf>,
    /// The `--command-config` with which a running cluster among them was reached.
    client_file: Option<PathBuf>,
}

impl Given {
    /// `nodes` are those that were found in the paths.
    pub fn new<'a>(paths: Vec<PathBuf>, nodes: impl IntoIterator<Item = &'a Node>) -> Self {
        let client_file = nodes.into_iter().find_map(|node| node.log.origin.as_ref()?.client_file());
        Self { paths, client_file: client_file.map(Path::to_owned) }
    }

    /// Adds them to a command that reads.
    pub fn for_reader(&self, command: CommandLine) -> CommandLine {
        let command = command.sources(&self.paths);
        match &self.client_file {
            Some(file) => command.path_option("--command-config", file),
            None => command,
        }
    }

    /// Adds them to an edit. That refuses a running cluster, so a placeholder asks for the cluster's files.
    pub fn for_edit(&self, command: CommandLine) -> CommandLine {
        let (clusters, files): (Vec<_>, Vec<_>) = self.paths.iter().partition(|path| addresses_in(path).is_some());
        let command = command.sources(files);
        if clusters.is_empty() { command } else { command.fixed("CONTROLLER-DIRECTORIES...") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_gets_neither_an_address_nor_its_client_file() {
        let paths = vec!["kafka://c1:9093".into(), "broker 1".into()];
        let given = Given { paths, client_file: Some("client.properties".into()) };
        let reader = given.for_reader(CommandLine::kraftlog("replicas"));
        assert_eq!(
            reader.to_string(),
            "kraftlog replicas kafka://c1:9093 'broker 1' --command-config client.properties"
        );
        let edit = given.for_edit(CommandLine::kraftlog("recover quorum"));
        assert_eq!(edit.to_string(), "kraftlog recover quorum 'broker 1' CONTROLLER-DIRECTORIES...");
    }
}
