//! The record versions that each level of `metadata.version` selects.

use super::RecordType;
pub use crate::release::{ELR_VERSION, KRAFT_VERSION, METADATA_VERSION, MetadataVersion};

impl MetadataVersion {
    /// The version at which Kafka writes this type of record.
    ///
    /// BrokerRegistrationChange is the exception: its version follows the field being set.
    pub fn record_version(self, record_type: RecordType) -> i16 {
        let steps: &[Self] = match record_type {
            RecordType::RegisterBroker => {
                &[Self::CONTROLLED_SHUTDOWN, Self::MIGRATION, Self::DIRECTORIES, Self::CORDONING]
            }
            RecordType::Partition | RecordType::PartitionChange => &[Self::DIRECTORIES, Self::ELR],
            _ => &[],
        };
        steps.iter().filter(|step| self >= **step).count() as i16
    }
}
