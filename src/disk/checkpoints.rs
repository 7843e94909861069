//! The files in which a broker notes one offset for each partition on a disk.

use std::collections::HashMap;

use crate::files::Folder;
use crate::log::checkpoint_entries;
use crate::wire::PartitionOffset;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckpointFile {
    /// How far each partition was committed. It is written every few seconds, so it lags.
    HighWatermarks,
    /// How far each log is known to be flushed. After a crash, Kafka checks the segments from here on.
    RecoveryPoints,
    /// Where each log starts, if that is not where its first segment does.
    LogStarts,
    /// How far each log has been compacted.
    Cleaner,
}

impl CheckpointFile {
    pub const ALL: [Self; 4] = [Self::HighWatermarks, Self::RecoveryPoints, Self::LogStarts, Self::Cleaner];

    pub fn name(self) -> &'static str {
        match self {
            Self::HighWatermarks => "replication-offset-checkpoint",
            Self::RecoveryPoints => "recovery-point-offset-checkpoint",
            Self::LogStarts => "log-start-offset-checkpoint",
            Self::Cleaner => "cleaner-offset-checkpoint",
        }
    }
}

/// By topic, then partition.
type Offsets = HashMap<String, HashMap<i32, PartitionOffset>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checkpoints {
    offsets: [Offsets; CheckpointFile::ALL.len()],
    /// Each file that is there but cannot be used, and why.
    pub faults: Vec<(CheckpointFile, String)>,
}

impl Checkpoints {
    pub fn read(directory: &Folder) -> Self {
        let mut checkpoints = Self::default();
        for kind in CheckpointFile::ALL {
            let Some(file) = directory.file(kind.name()) else { continue };
            match file.read_small().map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes)) {
                Ok(offsets) => checkpoints.offsets[kind as usize] = offsets,
                Err(reason) => checkpoints.faults.push((kind, reason)),
            }
        }
        checkpoints
    }

    /// Whether the files name no partition at all.
    pub fn is_empty(&self) -> bool {
        self.offsets.iter().all(Offsets::is_empty)
    }

    pub fn get(&self, file: CheckpointFile, topic: &str, partition: i32) -> Option<PartitionOffset> {
        self.offsets[file as usize].get(topic)?.get(&partition).copied()
    }
}

fn parse(bytes: &[u8]) -> Result<Offsets, String> {
    let entry = |words: &[&str]| match words {
        [topic, partition, offset] => Some((topic.to_string(), partition.parse().ok()?, offset.parse().ok()?)),
        _ => None,
    };
    let mut offsets = Offsets::new();
    for (topic, partition, offset) in checkpoint_entries(bytes, "a topic, a partition and an offset", entry)? {
        offsets.entry(topic).or_default().insert(partition, offset);
    }
    Ok(offsets)
}
