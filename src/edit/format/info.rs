//! What `storage info` finds in a node's directories.

use std::collections::BTreeMap;
use std::path::Path;

use super::{java, meta};
use crate::config::{MetaProperties, NodeConfig};
use crate::log::names::META_PROPERTIES;

/// The sentences are Kafka's, since scripts match them.
#[derive(Debug, Default)]
pub struct Survey {
    pub directories: Vec<String>,
    /// The first readable `meta.properties`.
    first: Option<MetaProperties>,
    pub problems: Vec<String>,
}

impl Survey {
    pub fn of(config: &NodeConfig) -> Self {
        let mut survey = Self::default();
        for directory in config.directories() {
            let problem = survey.visit(java::path(directory));
            survey.problems.extend(problem);
        }
        if survey.first.as_ref().is_some_and(|meta| meta.version == 0) {
            let problem = "The kafka configuration file appears to be for a cluster in KRaft mode, \
                           but the directories are formatted for legacy mode.";
            survey.problems.push(problem.into());
        }
        survey
    }

    /// The settings of the first readable `meta.properties` that Kafka knows.
    pub fn metadata(&self) -> Option<BTreeMap<&'static str, String>> {
        let meta = self.first.as_ref()?;
        let settings = [
            ("version", Some(meta.version.to_string())),
            ("cluster.id", meta.cluster_id.clone()),
            (if meta.version == 0 { "broker.id" } else { "node.id" }, meta.node_id.map(|id| id.to_string())),
            ("directory.id", meta.directory_id.map(|id| id.to_string())),
        ];
        Some(settings.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }

    /// Returns the directory's problem, if it has one.
    fn visit(&mut self, directory: String) -> Option<String> {
        match Path::new(&directory).metadata() {
            Ok(found) if found.is_dir() => self.directories.push(directory.clone()),
            Ok(_) => return Some(format!("{directory} is not a directory")),
            Err(_) => return Some(format!("{directory} does not exist")),
        }
        let meta = match meta::read(&directory) {
            Ok(Some(meta)) => meta,
            Ok(None) => return Some(format!("{directory} is not formatted.")),
            Err(error) => return Some(format!("Error loading {directory}/{META_PROPERTIES}: {error}")),
        };
        let first = self.first.get_or_insert_with(|| meta.clone());
        if first.cluster_id != meta.cluster_id {
            return Some("Mismatched cluster IDs between storage directories.".into());
        }
        (first.node_id != meta.node_id).then(|| "Mismatched node IDs between storage directories.".into())
    }
}
