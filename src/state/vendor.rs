//! What an image says about a vendor's own records, which are counted but not applied.

use super::Image;
use crate::record::RecordError;
use crate::release::Vendor;

impl Image {
    /// The vendor whose feature is set.
    pub fn declared_vendor(&self) -> Option<Vendor> {
        self.features.keys().find_map(|name| Vendor::with_feature(name))
    }

    /// Whose log it is, by its features or else by its records. `None` for Apache Kafka's.
    pub fn vendor(&self) -> Option<Vendor> {
        // Only AutoMQ's records can be told without the feature.
        self.declared_vendor().or((self.foreign_records > 0).then_some(Vendor::AutoMq))
    }

    /// Whether foreign records may have changed its topics, brokers or configs. AutoMQ's only describe its own storage.
    pub fn may_lack_changes(&self) -> bool {
        self.foreign_records > 0 && self.vendor() == Some(Vendor::Confluent)
    }

    /// Counts a record that could not be decoded if it is a vendor's, and returns whether it is.
    pub(super) fn count_if_foreign(&mut self, error: RecordError) -> bool {
        let is_foreign = matches!(error.in_log_of(self.declared_vendor()), RecordError::Foreign { .. });
        self.foreign_records += u64::from(is_foreign);
        is_foreign
    }
}
