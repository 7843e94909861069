//! What can be wrong with a partition's folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::producers::snapshot_offset_in;
use crate::wire::PartitionOffset;
use crate::words;

/// Bundles store it, so its names are part of their format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum FolderProblem {
    /// Nothing is known of the folder's log.
    Unreadable { reason: String },
    /// A running broker renamed or deleted the folder while it was being read.
    Vanished,
    /// Kafka starts an empty log in it.
    NoSegment,
    /// The log ends in part of a batch, or in zeros, as after a crash. Kafka cuts that off.
    TornTail { file: String, position: u64, bytes: u64 },
    /// Bytes that are no sound batch stand where `offset` was due.
    Damaged {
        file: String,
        position: u64,
        offset: PartitionOffset,
        /// The end of the last sound batch, if any follows the damage.
        readable_until: Option<PartitionOffset>,
        /// Whether Kafka will end the log here when it starts.
        is_cut_at_start: bool,
    },
    /// A recovery point or a producer snapshot shows that the log was longer.
    EndsEarly { once_ended_at: PartitionOffset },
    /// `leader-epoch-checkpoint` is missing, or gives other epochs than the batches.
    StaleEpochs,
    /// A batch has a lower leader epoch than one before it.
    EpochGoesBack { offset: PartitionOffset },
    /// `partition.metadata`, `leader-epoch-checkpoint` or a producer snapshot cannot be used.
    BadSideFile { file: String, reason: String },
}

impl FolderProblem {
    /// Whether messages in the folder cannot be read.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Unreadable { .. } | Self::Damaged { .. })
    }

    /// Whether someone has to act. Kafka starts despite the others, and writes a spoilt producer snapshot anew.
    pub fn is_error(&self) -> bool {
        match self {
            Self::BadSideFile { file, .. } => snapshot_offset_in(file).is_none(),
            _ => self.is_damage(),
        }
    }
}

impl fmt::Display for FolderProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { reason } => f.write_str(reason),
            Self::Vanished => f.write_str("the broker renamed or deleted it while it was being read"),
            Self::NoSegment => f.write_str("it holds no segment"),
            Self::TornTail { file, bytes, .. } => {
                write!(f, "{file} ends in {} of an unfinished write", words::count(bytes, "byte"))
            }
            Self::Damaged { file, position, offset, readable_until, is_cut_at_start } => {
                write!(f, "{file} is damaged at byte {position}, where offset {offset} was due")?;
                if let Some(end) = readable_until {
                    write!(f, "; sound batches follow, up to offset {}", *end - 1)?;
                    if *is_cut_at_start {
                        f.write_str(", but Kafka deletes them when it starts")?;
                    }
                }
                Ok(())
            }
            Self::EndsEarly { once_ended_at } => {
                write!(f, "its side files show that the log once reached offset {}", *once_ended_at - 1)
            }
            Self::StaleEpochs => f.write_str("leader-epoch-checkpoint is missing or does not match the batches"),
            Self::EpochGoesBack { offset } => {
                write!(f, "the leader epoch goes back at offset {offset}, so the broker has run on older metadata")
            }
            Self::BadSideFile { file, reason } => write!(f, "{file} cannot be used: {reason}"),
        }
    }
}
