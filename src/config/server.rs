//! What a `server.properties` says about its node. Nothing is refused here; that is for `NodeConfig`.

use std::ops::Deref;
use std::path::Path;

use super::file::has_blank;
pub use super::file::read_file;
use super::listener::{Listener, split_voter};
use super::{ConfigFile, Properties, Purpose, Unknown};
use crate::files::{ReadError, SourceFile};
use crate::wire::{NodeId, java_trim};

pub const ROLES: &str = "process.roles";
pub const VOTERS: &str = "controller.quorum.voters";
pub const BOOTSTRAP_SERVERS: &str = "controller.quorum.bootstrap.servers";
pub const MIGRATION: &str = "zookeeper.metadata.migration.enable";
pub const TIERED_STORAGE: &str = "remote.log.storage.system.enable";
pub const METADATA_DIRECTORY: &str = "metadata.log.dir";
/// The first of these that is set counts.
pub const DATA_DIRECTORIES: [&str; 2] = ["log.dirs", "log.dir"];
/// Where Kafka keeps its logs if nothing else is set.
pub const DEFAULT_LOG_DIRECTORY: &str = "/tmp/kafka-logs";

#[derive(Debug, Clone, Default)]
pub struct ServerConfig(pub ConfigFile);

impl Deref for ServerConfig {
    type Target = ConfigFile;

    fn deref(&self) -> &ConfigFile {
        &self.0
    }
}

impl ServerConfig {
    /// One that a SOURCE holds.
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        let purpose = if file.is_on_disk() { Purpose::Inspect } else { Purpose::InspectPacked };
        let mut config = ConfigFile::new(&file.path, Properties::read(file)?, purpose);
        config.file = Some(file.clone());
        Ok(Self(config))
    }

    /// One that a node is to be prepared for.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        ConfigFile::open(path, Purpose::Prepare).map(Self)
    }

    /// Whether it is a server's configuration, and not some other properties file.
    pub fn is_for_server(&self) -> bool {
        let keys = ["log.dirs", "log.dir", METADATA_DIRECTORY, ROLES, "zookeeper.connect"];
        keys.iter().any(|key| self.properties.get(key).is_some())
    }

    pub fn is_for_zookeeper(&self) -> bool {
        self.properties.list(ROLES).is_empty() && self.properties.get("zookeeper.connect").is_some()
    }

    pub fn is_broker(&self) -> bool {
        self.list(ROLES).contains(&"broker")
    }

    pub fn is_controller(&self) -> bool {
        self.list(ROLES).contains(&"controller")
    }

    pub fn node_id(&self) -> Option<NodeId> {
        self.get("node.id").or_else(|| self.get("broker.id"))?.parse().ok()
    }

    /// Whether `listeners` has one of this name, in any case.
    pub fn binds(&self, name: &str) -> bool {
        self.list("listeners").into_iter().filter_map(Listener::parse).any(|it| it.name.eq_ignore_ascii_case(name))
    }

    /// The key from which a listener takes a setting: `listener.name.NAME.KEY` if that is set, or else the key itself.
    pub fn key_for_listener(&self, listener: &str, key: &str) -> String {
        let own = format!("listener.name.{}.{key}", listener.to_lowercase());
        if self.value(&own) == Ok(None) { key.to_owned() } else { own }
    }

    /// The static voters with their `HOST:PORT`, sorted.
    pub fn voters(&self) -> Vec<(NodeId, &str)> {
        let mut voters: Vec<_> = self.list(VOTERS).into_iter().filter_map(split_voter).collect();
        voters.sort_unstable();
        voters
    }

    pub fn voter_ids(&self) -> Vec<NodeId> {
        self.voters().into_iter().map(|(id, _)| id).collect()
    }

    /// `log.dirs`, as written.
    pub fn data_directories(&self) -> Vec<&str> {
        self.stated_data_directories().unwrap_or_else(|| vec![DEFAULT_LOG_DIRECTORY])
    }

    /// `metadata.log.dir`, or else the first data directory. `None` if that is left to Kafka's default.
    pub fn stated_metadata_directory(&self) -> Option<&str> {
        self.path_text(METADATA_DIRECTORY).or_else(|| self.stated_data_directories()?.first().copied())
    }

    /// The directories in which Kafka keeps logs, as written, with the metadata log's first.
    pub fn directories(&self) -> Vec<&str> {
        let mut directories = vec![self.stated_metadata_directory().unwrap_or(DEFAULT_LOG_DIRECTORY)];
        if self.path_text(METADATA_DIRECTORY).is_none() || self.list(ROLES) != ["controller"] {
            let is_variable = |text: &&str| self.unknown_directories().is_some() && has_blank(text);
            for directory in self.data_directories().into_iter().filter(|text| !is_variable(text)) {
                if !directories.iter().any(|known| Path::new(known) == Path::new(directory)) {
                    directories.push(directory);
                }
            }
        }
        directories
    }

    /// The `log.dirs` of a controller that has a `metadata.log.dir`. It keeps no log there, but wants them formatted.
    pub fn idle_directories(&self) -> Vec<&str> {
        let used = self.directories();
        let is_idle = |text: &&str| !has_blank(text) && used.iter().all(|known| Path::new(known) != Path::new(text));
        self.data_directories().into_iter().filter(is_idle).collect()
    }

    /// Why [`Self::directories`] lacks some, or begins with the variable that stands for one.
    pub fn unknown_directories(&self) -> Option<&Unknown> {
        let data = DATA_DIRECTORIES.into_iter().find(|key| self.path_text(key).is_some());
        data.into_iter().chain([METADATA_DIRECTORY]).find_map(|key| self.value(key).err())
    }

    fn stated_data_directories(&self) -> Option<Vec<&str>> {
        let items = DATA_DIRECTORIES.into_iter().find_map(|key| self.path_text(key))?.split(',').map(java_trim);
        Some(items.filter(|item| !item.is_empty()).collect()).filter(|items: &Vec<&str>| !items.is_empty())
    }

    /// Where Kafka misreads a setting and would find nothing, the files are looked for where its author meant.
    fn path_text(&self, key: &str) -> Option<&str> {
        let is_misread = self.properties.property(key).is_some_and(|property| property.misread.is_some());
        let is_of_use = |text: &&str| !is_misread || text.split(',').all(|path| Path::new(java_trim(path)).exists());
        self.get(key).filter(is_of_use).or_else(|| self.properties.get(key)).filter(|text| !text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_metadata_directory_comes_first() {
        for (text, wanted) in [
            ("", &["/tmp/kafka-logs"][..]),
            ("log.dir=/c", &["/c"]),
            ("log.dir=/c\nlog.dirs=/a, /b\nmetadata.log.dir=", &["/a", "/b"]),
            ("log.dirs=/a,/b\nmetadata.log.dir=/b/", &["/b/", "/a"]),
            ("log.dirs=/a\nmetadata.log.dir=/m,n\nprocess.roles=controller", &["/m,n"]),
        ] {
            let config = ServerConfig::read(&SourceFile::in_memory("s".into(), text.into())).unwrap();
            assert_eq!(config.directories(), wanted, "{text}");
        }
    }
}
