//! What a cluster's first leader starts from, and the two checkpoints that hold it.
//!
//! Kafka 4.4 puts the records into the all-zero checkpoint, which 3.9 to 4.2 take for committed state and 4.3
//! ignores. Every release reads `bootstrap.checkpoint`, so they go there.

use std::fmt;

use super::features::Levels;
use super::voters::InitialVoter;
use crate::edit::packer;
use crate::edit::voters::records_naming;
use crate::record::control::{VersionRange, Voter, VoterEndpoint};
use crate::record::metadata::{FeatureLevel, UserScramCredential};
use crate::record::version::KRAFT_VERSION;
use crate::record::{Record, Versioned};
use crate::state::Image;
use crate::wire::{Epoch, Timestamp};

#[derive(Debug, Clone)]
pub struct Bootstrap {
    pub levels: Levels,
    pub users: Vec<UserScramCredential<'static>>,
}

impl Bootstrap {
    /// Raft keeps `kraft.version` itself.
    fn features(&self) -> impl Iterator<Item = (&'static str, i16)> {
        self.levels.iter().filter(|(name, level)| *level > 0 && *name != KRAFT_VERSION)
    }

    /// The bytes of `bootstrap.checkpoint`.
    pub(super) fn checkpoint(&self, now: Timestamp) -> Vec<u8> {
        let features = self.features().map(|(name, feature_level)| {
            Record::FeatureLevel(FeatureLevel { name: name.into(), feature_level, ..Default::default() })
        });
        let records = features.chain(self.users.iter().cloned().map(Record::UserScramCredential));
        packer::checkpoint(Timestamp(0), Vec::new(), records.map(|record| Versioned::new(record, 0)), Epoch(0), now)
    }
}

/// As kafka-storage prints it, but without salts and keys.
impl fmt::Display for Bootstrap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let features =
            self.features().map(|(name, level)| format!("FeatureLevelRecord(name='{name}', featureLevel={level})"));
        let users = self.users.iter().map(|UserScramCredential { name, mechanism, iterations, .. }| {
            let secrets = "salt=[redacted], storedKey=[redacted], serverKey=[redacted]";
            format!(
                "UserScramCredentialRecord(name='{name}', mechanism={mechanism}, {secrets}, iterations={iterations})"
            )
        });
        let records = features.chain(users).map(|record| format!("ApiMessageAndVersion({record} at version 0)"));
        let (records, level) = (crate::words::join(records, ", "), self.levels.metadata_version.0);
        write!(f, "BootstrapMetadata(records=[{records}], metadataVersionLevel={level}, source=format command)")
    }
}

/// The bytes of the all-zero checkpoint, which tells a dynamic quorum who votes first.
pub(super) fn voters_checkpoint(voters: &[InitialVoter], listener: &str, now: Timestamp) -> Vec<u8> {
    let voters = voters.iter().map(|voter| Voter {
        voter_id: voter.id,
        voter_directory_id: voter.directory_id,
        endpoints: vec![VoterEndpoint {
            name: listener.to_owned().into(),
            host: voter.host.clone().into(),
            port: voter.port,
            ..Default::default()
        }],
        k_raft_version_feature: VersionRange { max_supported_version: 1, ..Default::default() },
        ..Default::default()
    });
    let quorum = records_naming(voters.collect(), &Image::default());
    packer::checkpoint(now, quorum, [], Epoch(0), now)
}
