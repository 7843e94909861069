//! Whom a record is about.

use super::Record;
use super::codes::TOPIC_CONFIG;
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

    /// For the records that refer to a topic by name.
    #[inline]
    pub fn topic_name(&self) -> Option<&str> {
        match self {
            Self::Config(config) if config.resource_type == TOPIC_CONFIG => Some(&config.resource_name),
            Self::ClearElr(clear) if !clear.topic_name.is_empty() => Some(&clear.topic_name),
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
