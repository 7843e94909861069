//! `quorum-state`: the last election that a node knows of.

use serde::Deserialize;

use crate::files::{ReadError, SourceFile};
use crate::wire::{Epoch, NodeId, Uuid};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct QuorumState {
    /// 0 at kraft.version 0, and 1 after.
    pub version: i16,
    pub epoch: Epoch,
    pub leader: Option<NodeId>,
    pub voted_for: Option<NodeId>,
    pub voted_directory: Option<Uuid>,
    /// Only version 0 lists them.
    pub voters: Vec<NodeId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    #[serde(rename = "data_version")]
    version: i16,
    leader_epoch: Epoch,
    leader_id: NodeId,
    voted_id: NodeId,
    voted_directory_id: Option<String>,
    current_voters: Option<Vec<StoredVoter>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredVoter {
    voter_id: NodeId,
}

impl QuorumState {
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        let bytes = file.read_small()?;
        if bytes.is_empty() {
            return Err(ReadError::malformed(&file.path, "it is empty"));
        }
        // Kafka reads the first line only.
        let line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let stored: Stored = serde_json::from_slice(line).map_err(|error| ReadError::malformed(&file.path, error))?;
        if !(0..=1).contains(&stored.version) {
            return Err(ReadError::malformed(&file.path, format!("data_version {} is unknown", stored.version)));
        }
        Ok(Self {
            version: stored.version,
            epoch: stored.leader_epoch,
            leader: Some(stored.leader_id).filter(|id| id.0 >= 0),
            voted_for: Some(stored.voted_id).filter(|id| id.0 >= 0),
            voted_directory: stored.voted_directory_id.as_deref().and_then(Uuid::parse).filter(|id| *id != Uuid::ZERO),
            voters: stored.current_voters.into_iter().flatten().map(|voter| voter.voter_id).collect(),
        })
    }
}
