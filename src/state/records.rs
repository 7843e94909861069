//! An image as the records that Kafka would write into a snapshot of it.

use super::{Image, Partition};
use crate::record::metadata::{self, *};
use crate::record::version::METADATA_VERSION;
use crate::record::{MetadataVersion, NodeIds, Record, Versioned};
use crate::wire::NodeId;

impl Image {
    /// The data records in Kafka's order of sections, at the versions that the metadata.version selects.
    pub fn records(&self) -> impl Iterator<Item = Versioned<'_>> {
        // Every field is named here, so that the compiler asks about a new one. Raft writes the quorum's records.
        let Self {
            features,
            migration_state,
            brokers,
            controllers,
            topics,
            quotas,
            producer_ids,
            acls,
            users,
            tokens,
            configs: _,
            quorum: _,
            foreign_records: _,
            restored_from: _,
            defaults: _,
            focus: _,
        } = self;
        let level = self.metadata_version().unwrap_or(MetadataVersion::IMPLIED);
        let (first, others): (Vec<_>, Vec<_>) = features.iter().partition(|(name, _)| *name == METADATA_VERSION);
        let features = first.into_iter().chain(others).map(|(name, level)| {
            Record::FeatureLevel(FeatureLevel { name: name.into(), feature_level: *level, ..Default::default() })
        });
        let migration = migration_state.map(|state| {
            Record::ZkMigrationState(ZkMigrationState { zk_migration_state: state, ..Default::default() })
        });
        let has_elr = self.has_elr();
        let topics = topics.iter().flat_map(move |topic| {
            let record = metadata::Topic { name: (*topic.name).into(), topic_id: topic.id, ..Default::default() };
            let partitions =
                topics.partitions_of(topic).map(move |partition| Record::Partition(partition.to_record(has_elr)));
            [Record::Topic(record)].into_iter().chain(partitions)
        });
        let configs = self.config_entries().map(|entry| {
            let resource_name = entry.resource_name.into();
            let name = entry.name.into();
            let value = Some(entry.value.into());
            Record::Config(Config {
                resource_type: entry.resource_type,
                resource_name,
                name,
                value,
                ..Default::default()
            })
        });
        let quotas = quotas.iter().map(|((entity, key), value)| {
            let entity = entity.iter().map(|(kind, name)| QuotaEntity {
                entity_type: kind.into(),
                entity_name: name.as_ref().map(Into::into),
                ..Default::default()
            });
            Record::ClientQuota(ClientQuota {
                entity: entity.collect(),
                key: key.into(),
                value: *value,
                ..Default::default()
            })
        });
        let producer_ids = producer_ids.iter().filter(|block| block.next_producer_id >= 0).map(|block| {
            Record::ProducerIds(ProducerIds {
                broker_id: NodeId(-1),
                next_producer_id: block.next_producer_id,
                ..Default::default()
            })
        });
        features
            .chain(migration)
            .chain(brokers.values().map(|broker| Record::RegisterBroker(broker.registration.clone())))
            .chain(controllers.values().map(|controller| Record::RegisterController(controller.registration.clone())))
            .chain(topics)
            .chain(configs)
            .chain(quotas)
            .chain(producer_ids)
            .chain(acls.values().cloned().map(Record::AccessControlEntry))
            .chain(users.values().cloned().map(Record::UserScramCredential))
            .chain(tokens.values().cloned().map(Record::DelegationToken))
            .map(move |record| Versioned { version: level.record_version(record.record_type()), record })
    }
}

impl Partition<'_> {
    /// The record that states all of it. Without `has_elr` it has no lists of eligible leaders.
    pub fn to_record(self, has_elr: bool) -> metadata::Partition<'static> {
        let eligible = |list: &[NodeId]| (has_elr && !list.is_empty()).then(|| NodeIds::from(list));
        metadata::Partition {
            partition_id: self.index(),
            topic_id: self.topic_id(),
            replicas: self.replicas().into(),
            isr: self.isr().into(),
            removing_replicas: self.removing_replicas().into(),
            adding_replicas: self.adding_replicas().into(),
            leader: self.leader(),
            leader_recovery_state: self.recovery_code(),
            leader_epoch: self.leader_epoch(),
            partition_epoch: self.partition_epoch(),
            directories: self.directories().collect(),
            eligible_leader_replicas: eligible(self.eligible_leader_replicas()),
            last_known_elr: eligible(self.last_known_elr()),
            unknown_tags: Vec::new(),
        }
    }
}
