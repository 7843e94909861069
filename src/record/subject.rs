//! Whom a record is about.

use super::Record;
use crate::wire::{NodeId, Uuid};

impl Record<'_> {
    /// For the records that refer to a topic by id.
    #[inline(always)]
    pub fn topic_id(&self) -> Option<Uuid> {
        match self {
            Self::PartitionChange(record) => Some(record.topic_id),
            Self::Partition(record) => Some(record.topic_id),
            Self::Topic(record) => Some(record.topic_id),
            Self::RemoveTopic(record) => Some(record.topic_id),
            _ => None,
        }
    }

    /// For the records about one broker or controller.
    pub fn node_id(&self) -> Option<NodeId> {
        match self {
            Self::RegisterBroker(record) => Some(record.broker_id),
            Self::UnregisterBroker(record) => Some(record.broker_id),
            Self::BrokerRegistrationChange(record) => Some(record.broker_id),
            Self::FenceBroker(record) | Self::UnfenceBroker(record) => Some(record.id),
            Self::ProducerIds(record) => Some(record.broker_id),
            Self::RegisterController(record) => Some(record.controller_id),
            Self::UnregisterController(record) => Some(record.controller_id),
            _ => None,
        }
    }
}
