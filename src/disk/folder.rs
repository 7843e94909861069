//! One replica of a partition, as a folder on a broker's disk holds it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::batches::{Checks, Step};
use super::epochs::EpochStarts;
use super::group_offsets::GroupOffsets;
use super::segment::{Segment, walk};
use super::{BatchHeader, DataBatch, FolderKind, FolderProblem, GroupOffset};
use crate::files::{Folder, ReadError, limits};
use crate::wire::{LeaderEpoch, NodeId, PartitionOffset, Timestamp, Uuid};
use crate::words;

#[derive(Debug, Clone, Default)]
pub struct PartitionFolder {
    pub path: PathBuf,
    /// As in the folder's name.
    pub topic: String,
    pub partition: i32,
    pub kind: FolderKind,
    /// From `partition.metadata`.
    pub topic_id: Option<Uuid>,
    pub broker: NodeId,
    pub directory_id: Option<Uuid>,
    /// Whether its broker was running when it was read.
    pub is_running: bool,
    /// Of its segments.
    pub bytes: u64,
    /// As last checkpointed. Messages after it may well have been acknowledged.
    pub high_watermark: Option<PartitionOffset>,
    /// `None` if the folder could not be read. It may then hold anything.
    pub log: Option<PartitionLog>,
    pub problems: Vec<FolderProblem>,
    pub messages: Messages,
}

/// Where a folder's batches are to be had.
#[derive(Debug, Clone, Default)]
pub enum Messages {
    #[default]
    InPlace,
    /// From an archive.
    Unpacked(Arc<Folder>),
    /// In an archive that holds too many to keep in memory.
    Packed,
    /// A bundle has none. For a folder of `__consumer_offsets`, it may have what they amount to.
    NotBundled { group_offsets: Option<Vec<GroupOffset>> },
}

/// A partition's log, as Kafka will have it once it has started. Bundles store it, so its names are part of their format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PartitionLog {
    /// The first offset on this disk. Tiered storage may hold earlier ones.
    pub start_offset: PartitionOffset,
    /// The offset that the next message would get.
    pub end_offset: PartitionOffset,
    /// That of the last batch.
    pub last_epoch: Option<LeaderEpoch>,
    /// The highest in any batch or in `leader-epoch-checkpoint`.
    pub highest_epoch: Option<LeaderEpoch>,
    /// Each epoch in which messages were written, with its first offset, in the order of the log.
    pub epochs: EpochStarts,
    /// Of the newest producer snapshot and of the batches that were read, which may not be all.
    pub highest_producer_id: Option<i64>,
    /// Whether the side files say that the log starts before its first segment, as they do with tiered storage.
    pub looks_tiered: bool,
    /// That of the last batch.
    pub last_timestamp: Option<Timestamp>,
    /// The first and the last batch, and the two between which the last epoch begins.
    pub landmarks: Vec<BatchHeader>,
}

impl PartitionLog {
    /// Whether it holds no message that a consumer could read.
    pub fn is_empty(&self) -> bool {
        self.landmarks.is_empty() || self.start_offset >= self.end_offset
    }

    /// The same as [`Self::last_epoch`], unless the broker has run on older metadata.
    pub fn highest_batch_epoch(&self) -> Option<LeaderEpoch> {
        self.epochs.iter().map(|(epoch, _)| *epoch).max().max(self.last_epoch)
    }

    pub fn epoch_at(&self, offset: PartitionOffset) -> Option<LeaderEpoch> {
        self.epochs.iter().rfind(|(_, start)| *start <= offset).map(|(epoch, _)| *epoch)
    }
}

impl PartitionFolder {
    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// A folder that cannot be read may.
    pub fn may_hold_messages(&self) -> bool {
        self.log.as_ref().is_none_or(|log| !log.is_empty())
    }

    /// Whether some of its messages cannot be read.
    pub fn is_damaged(&self) -> bool {
        self.problems.iter().any(FolderProblem::is_damage)
    }

    /// Visits each sound batch that ends after `from`, also those behind damage.
    pub fn for_each_batch(
        &self,
        from: PartitionOffset,
        mut visit: impl FnMut(&DataBatch<'_>) -> ControlFlow<()>,
    ) -> Result<(), ReadError> {
        let files = self.files()?;
        walk(&mut Segment::all_in(&files), from, Checks::Every, |step| match step {
            Step::Batch(batch) => visit(&batch),
            Step::Bad(_) => ControlFlow::Continue(()),
        })
    }

    /// The batch that holds `offset`, or else the next.
    pub fn batch_at(&self, offset: PartitionOffset) -> Result<Option<BatchHeader>, ReadError> {
        let mut landmarks = self.log.iter().flat_map(|log| &log.landmarks);
        let mut found = landmarks.find(|batch| (batch.base_offset..batch.end_offset).contains(&offset)).copied();
        if found.is_none() {
            self.for_each_batch(offset, |batch| {
                found = Some(batch.header);
                ControlFlow::Break(())
            })?;
        }
        Ok(found)
    }

    /// For a folder of `__consumer_offsets`: the last offset that each group committed. It reads the whole log.
    pub fn group_offsets(&self) -> Result<Vec<GroupOffset>, ReadError> {
        if let Messages::NotBundled { group_offsets: Some(offsets) } = &self.messages {
            return Ok(offsets.clone());
        }
        let mut offsets = GroupOffsets::default();
        let mut outcome = Ok(());
        self.for_each_batch(PartitionOffset(0), |batch| {
            outcome = offsets.apply(batch);
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        outcome.map_err(|reason| ReadError::malformed(&self.path, reason))?;
        Ok(offsets.finish())
    }

    fn files(&self) -> Result<Arc<Folder>, ReadError> {
        let path = self.path.clone();
        match &self.messages {
            Messages::InPlace => Folder::read(&path).map(Arc::new),
            Messages::Unpacked(files) => Ok(files.clone()),
            Messages::Packed => {
                let limit = format!("its archive holds more than {} of messages", words::limit(limits::MESSAGE_BYTES));
                Err(ReadError::PastLimit { path, limit })
            }
            Messages::NotBundled { .. } => Err(ReadError::NoMessages { path }),
        }
    }
}
