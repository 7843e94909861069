//! The records that recoveries append.

use crate::record::metadata::{Config, ProducerIds, RemoveTopic, Topic};
use crate::record::{MetadataVersion, Record, Versioned};
use crate::state::Image;
use crate::wire::{NodeId, Uuid};

pub fn topic(name: &str, topic_id: Uuid) -> Record<'static> {
    Record::Topic(Topic { name: name.to_owned().into(), topic_id, ..Default::default() })
}

pub fn removal(topic_id: Uuid) -> Record<'static> {
    Record::RemoveTopic(RemoveTopic { topic_id, ..Default::default() })
}

/// No value deletes the key.
pub fn config(resource_type: i8, resource: &str, key: &str, value: Option<&str>) -> Config<'static> {
    Config {
        resource_type,
        resource_name: resource.to_owned().into(),
        name: key.to_owned().into(),
        value: value.map(|value| value.to_owned().into()),
        ..Default::default()
    }
}

/// A block of ids that no broker gets.
pub fn producer_ids(next_producer_id: i64) -> Record<'static> {
    Record::ProducerIds(ProducerIds { broker_id: NodeId(-1), next_producer_id, ..Default::default() })
}

/// The id that Kafka would hand out next.
pub fn next_producer_id(image: &Image) -> i64 {
    image.producer_ids.as_ref().map_or(0, |block| block.next_producer_id)
}

/// Gives each record the version that the state's `metadata.version` selects.
pub fn versioned(records: impl IntoIterator<Item = Record<'static>>, image: &Image) -> Vec<Versioned<'static>> {
    let level = image.metadata_version().unwrap_or(MetadataVersion::IMPLIED);
    records
        .into_iter()
        .map(|record| Versioned { version: level.record_version(record.record_type()), record })
        .collect()
}
