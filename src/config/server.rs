//! A `server.properties`, and the settings in it that several commands read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Properties;
use crate::files::limits::TEXT_FILE_BYTES;
use crate::files::{ReadError, SourceFile};
use crate::wire::NodeId;

pub const VOTERS: &str = "controller.quorum.voters";
/// Where Kafka keeps its logs if nothing else is set.
pub const DEFAULT_LOG_DIRECTORY: &str = "/tmp/kafka-logs";

#[derive(Debug, Clone)]
pub struct ServerConfig {
    pub path: PathBuf,
    pub properties: Properties,
}

impl ServerConfig {
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        Ok(Self { path: file.path.clone(), properties: Properties::read(file)? })
    }

    /// Whether it is a server's configuration, and not some other properties file.
    pub fn is_for_server(&self) -> bool {
        let keys = ["log.dirs", "log.dir", "metadata.log.dir", "process.roles", "zookeeper.connect"];
        keys.iter().any(|key| self.properties.get(key).is_some())
    }

    /// `log.dirs`, as written.
    pub fn data_directories(&self) -> Vec<&str> {
        stated_data_directories(&self.properties).unwrap_or_else(|| vec![DEFAULT_LOG_DIRECTORY])
    }

    /// The directories that Kafka uses, as written, with the metadata log's first.
    pub fn directories(&self) -> Vec<&str> {
        let mut directories = vec![stated_metadata_directory(&self.properties).unwrap_or(DEFAULT_LOG_DIRECTORY)];
        let is_only_controller = self.properties.list("process.roles") == ["controller"];
        if own_metadata_directory(&self.properties).is_none() || !is_only_controller {
            for directory in self.data_directories() {
                if !directories.iter().any(|known| Path::new(known) == Path::new(directory)) {
                    directories.push(directory);
                }
            }
        }
        directories
    }

    /// The ids in `controller.quorum.voters`.
    pub fn voter_ids(&self) -> Vec<NodeId> {
        self.properties.list(VOTERS).into_iter().filter_map(split_voter).map(|(id, _)| id).collect()
    }
}

/// `metadata.log.dir`, or else the first data directory. `None` if that is left to Kafka's default.
pub fn stated_metadata_directory(properties: &Properties) -> Option<&str> {
    own_metadata_directory(properties).or_else(|| stated_data_directories(properties)?.first().copied())
}

fn own_metadata_directory(properties: &Properties) -> Option<&str> {
    properties.get("metadata.log.dir").filter(|path| !path.is_empty())
}

fn stated_data_directories(properties: &Properties) -> Option<Vec<&str>> {
    ["log.dirs", "log.dir"].into_iter().map(|key| properties.list(key)).find(|list| !list.is_empty())
}

/// Reads `ID@HOST:PORT`, an item of `controller.quorum.voters`. The address is left as written.
pub fn split_voter(item: &str) -> Option<(NodeId, &str)> {
    let (id, address) = item.split_once('@')?;
    Some((id.parse().ok()?, address))
}

/// A configuration, or a file that one names. It is read to its end and not by size, so that it can be a pipe.
pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(TEXT_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(ReadError::reading(path))? as u64 > TEXT_FILE_BYTES {
        return Err(ReadError::oversized_text(path));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config(text: &str) -> ServerConfig {
        ServerConfig { path: PathBuf::new(), properties: Properties::parse(text.as_bytes()).unwrap() }
    }

    #[test]
    fn the_metadata_directory_comes_first() {
        for (text, wanted) in [
            ("", &["/tmp/kafka-logs"][..]),
            ("log.dir=/c", &["/c"]),
            ("log.dir=/c\nlog.dirs=/a, /b\nmetadata.log.dir=", &["/a", "/b"]),
            ("log.dirs=/a,/b\nmetadata.log.dir=/b/", &["/b/", "/a"]),
            ("log.dirs=/a\nmetadata.log.dir=/m,n\nprocess.roles=controller", &["/m,n"]),
        ] {
            assert_eq!(config(text).directories(), wanted, "{text}");
        }
    }

    #[test]
    fn voters_keep_their_order() {
        assert_eq!(config("controller.quorum.voters=3@a:1, 1@[::1]:2,b:3,").voter_ids(), [3, 1].map(NodeId));
    }
}
