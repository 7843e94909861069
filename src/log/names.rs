//! The names of Kafka's files and folders.

use crate::files::compression::plain_name;
use crate::wire::{Epoch, Offset};

pub const METADATA_PARTITION: &str = "__cluster_metadata-0";
pub const META_PROPERTIES: &str = "meta.properties";
pub const BOOTSTRAP_CHECKPOINT: &str = "bootstrap.checkpoint";
pub const QUORUM_STATE: &str = "quorum-state";
pub const PARTITION_METADATA: &str = "partition.metadata";
pub const LEADER_EPOCH_CHECKPOINT: &str = "leader-epoch-checkpoint";
pub const LOCK: &str = ".lock";
/// The key in `meta.properties` that marks a copy made by `fetch`, and gives the version of its format.
pub const FETCHED_COPY_KEY: &str = "kraftlog.copy.version";

const OFFSET_DIGITS: usize = 20;
const EPOCH_DIGITS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SnapshotId {
    /// Exclusive: the snapshot is the state after `end_offset - 1`, and the log resumes here.
    pub end_offset: Offset,
    pub epoch: Epoch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogFile {
    Segment(Offset),
    Snapshot(SnapshotId),
}

impl LogFile {
    /// Reads a name exactly as Kafka gives it.
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(base) = name.strip_suffix(".log") {
            return number(base, OFFSET_DIGITS).map(Self::Segment);
        }
        let (offset, epoch) = name.strip_suffix(".checkpoint")?.split_once('-')?;
        Some(Self::Snapshot(SnapshotId {
            end_offset: number(offset, OFFSET_DIGITS)?,
            epoch: number(epoch, EPOCH_DIGITS)?,
        }))
    }

    /// Also reads the names of files that are compressed, unfinished or awaiting deletion.
    pub fn parse_loosely(name: &str) -> Option<Self> {
        let name = plain_name(name);
        if let Some(unfinished) = name.strip_suffix(".checkpoint.part") {
            // A random number follows the id.
            let id = unfinished.get(..OFFSET_DIGITS + 1 + EPOCH_DIGITS)?;
            return Self::parse(&format!("{id}.checkpoint"));
        }
        Self::parse(name.strip_suffix(".deleted").unwrap_or(name))
    }

    pub fn name(self) -> String {
        match self {
            Self::Segment(base) => format!("{base:0OFFSET_DIGITS$}.log"),
            Self::Snapshot(id) => format!("{:0OFFSET_DIGITS$}-{:0EPOCH_DIGITS$}.checkpoint", id.end_offset, id.epoch),
        }
    }
}

fn number<T: std::str::FromStr>(digits: &str, width: usize) -> Option<T> {
    if digits.len() != width || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok()
}

/// Whether it is a segment or snapshot that is unfinished or awaits deletion.
pub fn is_leftover(name: &str) -> bool {
    LogFile::parse_loosely(name).is_some() && LogFile::parse(plain_name(name)).is_none()
}

/// Whether a node's metadata would be incomplete without the file or folder of this name.
pub fn is_metadata(name: &str) -> bool {
    let fixed = [
        METADATA_PARTITION,
        META_PROPERTIES,
        BOOTSTRAP_CHECKPOINT,
        QUORUM_STATE,
        PARTITION_METADATA,
        LEADER_EPOCH_CHECKPOINT,
    ];
    fixed.contains(&name) || LogFile::parse_loosely(name).is_some()
}

/// Kafka puts a file with this suffix in the place of the segments that it covers.
pub const SWAPPED_SEGMENT: &str = ".log.swap";

/// Whether Kafka, as it loads any log, takes the file for its own and fails because the name begins with no offset.
pub fn lacks_its_offset(name: &str) -> bool {
    let suffixes = [".log", ".index", ".timeindex", ".txnindex", ".snapshot", ".swap", ".cleaned"];
    let (digits, _) = name.split_once('.').unwrap_or_default();
    suffixes.iter().any(|suffix| name.ends_with(suffix)) && digits.parse::<i64>().is_err()
}

/// Splits `orders-3` into topic and partition.
pub fn split_partition(name: &str) -> Option<(&str, i32)> {
    let (topic, index) = name.rsplit_once('-')?;
    let is_plain = !topic.is_empty() && index.bytes().all(|byte| byte.is_ascii_digit());
    if is_plain { Some((topic, index.parse().ok()?)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leftovers_are_told_from_live_files() {
        let snapshot = LogFile::Snapshot(SnapshotId { end_offset: Offset(132), epoch: Epoch(1) });
        assert_eq!(snapshot.name(), "00000000000000000132-0000000001.checkpoint");
        assert_eq!(LogFile::parse_loosely("00000000000000000132-0000000001-77.checkpoint.part"), Some(snapshot));
        assert_eq!(LogFile::parse_loosely("00000000000000000206.log.deleted"), Some(LogFile::Segment(Offset(206))));
        assert_eq!(LogFile::parse_loosely("00000000000000000206.log.gz"), Some(LogFile::Segment(Offset(206))));
        assert!(is_leftover("00000000000000000206.log.deleted.gz") && !is_leftover("00000000000000000206.log.gz"));
        assert_eq!(LogFile::parse_loosely("server.log"), None);
        assert_eq!(LogFile::parse("99999999999999999999.log"), None);
    }
}
