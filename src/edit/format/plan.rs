//! Decides what `storage format` writes where, and makes every refusal before anything is written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::bootstrap::Bootstrap;
use super::features::{Levels, parse_level};
use super::voters::{self, InitialVoter};
use super::{Refusal, credential, java, meta, random};
use crate::advice::Advice;
use crate::config::{Fault, MetaProperties, NodeConfig, ServerConfig};
use crate::files::ReadError;
use crate::files::folder::Store;
use crate::log::names::{LogFile, METADATA_PARTITION};
use crate::record::MetadataVersion;
use crate::release::{self, Behaviour, METADATA_VERSION, Release};
use crate::wire::{Offset, Uuid};

/// What the user said of the quorum's first voters.
#[derive(Debug, Clone, Copy)]
pub enum Quorum<'a> {
    Unstated,
    Standalone,
    InitialControllers(&'a str),
    NoInitialControllers,
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub cluster_id: &'a str,
    pub release_version: Option<&'a str>,
    pub features: &'a [String],
    pub scram: &'a [String],
    pub quorum: Quorum<'a>,
    pub ignores_formatted: bool,
    /// The release that will start on the result, if that is known.
    pub installed: Option<Release>,
}

impl<'a> Request<'a> {
    /// `None` leaves the choice to `--feature`, or else to the newest release.
    fn release(&self) -> Option<&'a str> {
        if self.release_version.is_some() || names_level(self.features) {
            return self.release_version;
        }
        self.installed.filter(|release| *release < release::NEWEST).map(|release| release.name)
    }
}

/// Whether the values of `--feature` choose the `metadata.version`.
pub fn names_level(features: &[String]) -> bool {
    features.iter().any(|text| parse_level(text).is_ok_and(|(name, _)| name == METADATA_VERSION))
}

/// A directory that is to be formatted.
#[derive(Debug, Clone)]
pub struct Target {
    /// As the configuration spells it.
    pub path: String,
    /// Its role, in Kafka's words.
    pub description: &'static str,
    /// Whether a node has run on it, so that only its `meta.properties` is missing.
    pub holds_log: bool,
    pub(super) is_metadata: bool,
    pub(super) directory_id: Option<Uuid>,
}

#[derive(Debug)]
pub struct Plan<'a> {
    pub bootstrap: Bootstrap,
    /// In the order in which Kafka formats them.
    pub targets: Vec<Target>,
    /// Directories whose `meta.properties` cannot be read. They stay as they are.
    pub unreadable: Vec<(String, ReadError)>,
    /// The releases that can start on the result.
    pub releases: Vec<Release>,
    pub(super) config: &'a NodeConfig,
    pub(super) cluster_id: &'a str,
    pub(super) voters: Vec<InitialVoter>,
}

impl<'a> Plan<'a> {
    pub fn new(config: &'a NodeConfig, request: Request<'a>) -> Result<Self, Refusal> {
        let voters = initial_voters(config, request.quorum)?;
        let levels = Levels::choose(request.release(), request.features, config.is_dynamic, config.allows_unstable)?;
        let mut releases = release::supporting(levels.iter());
        if let Some(installed) = request.installed.filter(|_| !config.allows_unstable) {
            if let Some((feature, level)) = levels.iter().find(|(feature, level)| !installed.supports(feature, *level))
            {
                let hint = format!("leave out --release-version and --feature, to format for Kafka {installed}");
                return Err(Refusal::new(format!("Kafka {installed} does not support {feature} {level}"), hint));
            }
            releases = vec![installed];
        }
        let users = credential::parse_all(request.scram, levels.metadata_version)?;
        let mut plan = Self {
            releases,
            bootstrap: Bootstrap { levels, users },
            targets: Vec::new(),
            unreadable: Vec::new(),
            config,
            cluster_id: request.cluster_id,
            voters,
        };
        let (directories, mut formatted) = (distinct_directories(config), Vec::new());
        for &directory in &directories {
            match meta::read(directory) {
                Ok(Some(meta)) => formatted.push((directory, meta)),
                Ok(None) => plan.targets.push(plan.target(directory, directories.len())?),
                Err(error) => plan.unreadable.push((directory.into(), error)),
            }
        }
        plan.check_identity(&formatted)?;
        if let Some((directory, _)) = formatted.first().filter(|_| !request.ignores_formatted) {
            let hint = "--ignore-formatted leaves it as it is and formats the others";
            return Err(Refusal::new(format!("log directory {directory} is already formatted"), hint));
        }
        java::sort_as_hash_map(&mut plan.targets, |target| &target.path);
        Ok(plan)
    }

    /// Refuses if no directory is usable. Kafka names the unreadable ones first, so this is a step of its own.
    pub fn check_usable(&self) -> Result<(), Refusal> {
        if self.unreadable.len() < distinct_directories(self.config).len() {
            return Ok(());
        }
        let hint = "repair meta.properties, or empty the directory if it holds nothing of value";
        Err(Refusal::new("no log directory can be formatted", hint))
    }

    /// Refuses values with which none of [`Self::releases`] starts, and returns a warning for those that only some refuse.
    pub fn check_values(&self, file: &ServerConfig) -> Result<Vec<String>, Fault> {
        let releases = if self.releases.is_empty() { &[release::NEWEST][..] } else { &self.releases };
        let faults = release::gather(releases.iter().copied(), |release| file.value_faults(release));
        let is_refusing = |release: &Release| faults.iter().any(|(_, refusing)| refusing.contains(release));
        match faults.last() {
            Some((fault, _)) if releases.iter().all(is_refusing) => Err(fault.clone()),
            _ => {
                let warn = |(fault, refusing): &(Fault, Vec<Release>)| {
                    format!("Kafka {} will not start: {fault}", release::describe(refusing))
                };
                Ok(faults.iter().map(warn).collect())
            }
        }
    }

    /// What is allowed, but probably not meant.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for target in self.targets.iter().filter(|target| target.holds_log) {
            let path = &target.path;
            warnings.push(format!(
                "{path} holds a metadata log, which stays as it is: its features, users and voters apply, not those given here"
            ));
        }
        let has_disks = self.config.is_broker && self.config.data_directories.len() > 1;
        if has_disks && self.bootstrap.levels.metadata_version < MetadataVersion::DIRECTORIES {
            let needed = MetadataVersion::DIRECTORIES;
            warnings.push(format!("from Kafka 3.7 on, a broker with several log.dirs needs metadata.version {needed}"));
        }
        if self.cluster_id.is_empty() {
            warnings.push("the cluster id is empty".into());
        }
        warnings
    }

    fn target(&self, path: &str, directory_count: usize) -> Result<Target, Refusal> {
        let is_metadata = path == self.config.metadata_directory;
        let own_entry = self.voters.iter().find(|voter| is_metadata && voter.id == self.config.node_id);
        let description = match own_entry {
            Some(_) => "dynamic metadata voter directory",
            None if !is_metadata => "data directory",
            None if self.voters.is_empty() => "metadata directory",
            None => "dynamic metadata directory",
        };
        // Releases before 3.7 refuse directories whose files differ at all, and later ones add a missing id.
        let may_predate_ids = self.releases.first().is_some_and(|oldest| !oldest.has(Behaviour::DirectoryIds));
        let directory_id = match own_entry {
            Some(voter) if voter.directory_id.is_reserved_directory() => {
                let message = format!("the directory id {} is reserved, so Kafka would not start", voter.directory_id);
                return Err(Refusal::new(message, "make one with `kraftlog storage random-uuid`"));
            }
            Some(voter) => Some(voter.directory_id),
            None if may_predate_ids && directory_count > 1 => None,
            None => Some(random::uuid().map_err(Refusal::no_randomness)?),
        };
        let holds_log = holds_log(path).map_err(|error| Refusal::new(&error, error.hint()))?;
        Ok(Target { path: path.into(), description, holds_log, is_metadata, directory_id })
    }

    /// Directories of another cluster or node are refused even when formatted ones are to be ignored.
    fn check_identity(&self, formatted: &[(&str, MetaProperties)]) -> Result<(), Refusal> {
        let mut owners = HashMap::new();
        for (directory, meta) in formatted {
            let refuse = |how: String, hint| Err(Refusal::new(format!("{directory} {how}"), hint));
            if let Some(other) = meta.cluster_id.as_ref().filter(|id| *id != self.cluster_id) {
                let hint = "give that id to --cluster-id, or check that log.dirs names the right disks";
                return refuse(format!("belongs to cluster '{other}', not to '{}'", self.cluster_id), hint);
            }
            if let Some(other) = meta.node_id.filter(|id| *id != self.config.node_id) {
                let hint = "check node.id and log.dirs in the configuration";
                return refuse(format!("belongs to node {other}, not to node {}", self.config.node_id), hint);
            }
            let Some(id) = meta.directory_id else { continue };
            let hint = "on a data disk, remove directory.id from meta.properties, and Kafka assigns a new one";
            if id.is_reserved_directory() {
                return refuse(format!("has the reserved directory id {id}"), hint);
            }
            if let Some(other) = owners.insert(id, directory) {
                return refuse(format!("has the same directory id as {other}"), hint);
            }
        }
        Ok(())
    }
}

fn initial_voters(config: &NodeConfig, quorum: Quorum<'_>) -> Result<Vec<InitialVoter>, Refusal> {
    match quorum {
        Quorum::Standalone | Quorum::InitialControllers(_) if !config.is_dynamic => Err(Refusal::new(
            "--standalone and --initial-controllers make a dynamic quorum, but controller.quorum.voters is set",
            "drop the flag, or set controller.quorum.bootstrap.servers in place of controller.quorum.voters",
        )),
        Quorum::Unstated if config.is_dynamic && config.is_controller => Err(Refusal::new(
            "controller.quorum.voters is not set, so this controller must be told who votes first",
            "give --standalone or --initial-controllers for a new cluster, or --no-initial-controllers to join one",
        )),
        Quorum::Unstated | Quorum::NoInitialControllers => Ok(Vec::new()),
        Quorum::InitialControllers(list) => voters::parse(list),
        Quorum::Standalone => {
            let (host, port) = config.controller_address.as_ref().ok_or_else(|| {
                Refusal::new("--standalone is only for a controller", "format a broker without the flag")
            })?;
            let directory_id = random::uuid().map_err(Refusal::no_randomness)?;
            Ok(vec![InitialVoter::new(config.node_id, directory_id, host, *port)])
        }
    }
}

/// Sorted, and with one spelling of each, so that no directory is given two ids.
fn distinct_directories(config: &NodeConfig) -> Vec<&str> {
    let place = |text: &str| {
        Path::new(text).canonicalize().or_else(|_| std::path::absolute(text)).unwrap_or_else(|_| PathBuf::from(text))
    };
    let mut places = vec![place(&config.metadata_directory)];
    let is_new = |directory: &&str| {
        let is_known = places.contains(&place(directory));
        places.push(place(directory));
        *directory == config.metadata_directory || !is_known
    };
    config.directories().into_iter().filter(is_new).collect()
}

/// An interrupted format leaves only the all-zero checkpoint, which does not count.
fn holds_log(directory: &str) -> Result<bool, ReadError> {
    let partition = Path::new(directory).join(METADATA_PARTITION);
    if !partition.is_dir() {
        return Ok(false);
    }
    Ok(Store::Disk.list(&partition)?.files.iter().any(|file| match LogFile::parse(file.name()) {
        Some(LogFile::Segment(_)) => file.size > 0,
        Some(LogFile::Snapshot(id)) => id.end_offset > Offset::ZERO,
        None => false,
    }))
}
