//! Each entity's own values under their JSON keys. Two entities are the same state when these are equal.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Broker, Entity, Partition, Quorum};
use crate::record::metadata::{Endpoint, SupportedFeature};
use crate::record::secret::is_secret_config;
use crate::record::version::METADATA_VERSION;
use crate::record::{Bytes, MetadataVersion, codes};
use crate::row::{Row, Value, row};

impl<'a> Entity<'a> {
    pub fn fields(&self) -> Row<'a> {
        match *self {
            Self::Broker(broker) => broker_fields(broker),
            Self::Controller(super::Controller { registration, .. }) => row! {
                "controllerId": registration.controller_id,
                "registered": true,
                "incarnationId": registration.incarnation_id,
                "zkMigrationReady": registration.zk_migration_ready,
                "endPoints": endpoints(&registration.end_points),
                "features": features(&registration.features),
            },
            Self::Quorum(quorum) => quorum_fields(quorum),
            Self::Topic(topic) => {
                row! { "topic": &*topic.name, "topicId": topic.id, "partitionCount": topic.partition_count() }
            }
            Self::Partition(partition) => partition_fields(partition),
            Self::Config(config) => row! {
                "resourceType": codes::CONFIG_RESOURCE.name(config.resource_type),
                "resourceName": config.resource_name,
                "name": config.name,
                "value": match is_secret_config(config.resource_type, config.name, config.value) {
                    true => Value::Secret(config.value.into()),
                    false => config.value.into(),
                },
            },
            Self::Acl(acl) => row! {
                "id": acl.id,
                "resourceType": codes::ACL_RESOURCE.name(acl.resource_type),
                "resourceName": &acl.resource_name,
                "patternType": codes::ACL_PATTERN.name(acl.pattern_type),
                "principal": &acl.principal,
                "host": &acl.host,
                "operation": codes::ACL_OPERATION.name(acl.operation),
                "permissionType": codes::ACL_PERMISSION.name(acl.permission_type),
            },
            Self::Quota(quota) => row! {
                "entity": Value::list(quota.entity.iter().map(|(kind, name)| row! { "entityType": kind, "entityName": name.as_ref() })),
                "key": quota.key,
                "value": quota.value,
            },
            Self::User(user) => row! {
                "name": &user.name,
                "mechanism": codes::SCRAM_MECHANISM.name(user.mechanism),
                "iterations": user.iterations,
                "salt": secret(&user.salt),
                "storedKey": secret(&user.stored_key),
                "serverKey": secret(&user.server_key),
            },
            Self::Token(token) => row! {
                "tokenId": &token.token_id,
                "owner": &token.owner,
                "requester": &token.requester,
                "renewers": Value::list(&token.renewers),
                "issueTimestamp": token.issue_timestamp,
                "expirationTimestamp": token.expiration_timestamp,
                "maxTimestamp": token.max_timestamp,
            },
            Self::Feature { name, level } => row! {
                "name": name,
                "featureLevel": level,
                "levelName": MetadataVersion(level).name().filter(|_| name == METADATA_VERSION),
            },
            Self::ProducerIds(block) => row! { "nextProducerId": block.next_producer_id },
            Self::Migration(state) => row! { "zkMigrationState": codes::MIGRATION_STATE.name(state) },
        }
    }
}

fn broker_fields(broker: &Broker) -> Row<'_> {
    let registration = &broker.registration;
    row! {
        "brokerId": registration.broker_id,
        "registered": true,
        "brokerEpoch": registration.broker_epoch,
        "incarnationId": registration.incarnation_id,
        "fenced": registration.fenced,
        "inControlledShutdown": registration.in_controlled_shutdown,
        "isMigratingZkBroker": registration.is_migrating_zk_broker,
        "rack": broker.rack(),
        "endPoints": endpoints(&registration.end_points),
        "features": features(&registration.features),
        "logDirs": Value::list(registration.log_dirs.iter()),
        "cordonedLogDirs": registration.cordoned_log_dirs.as_ref().map(|directories| Value::list(directories.iter())),
    }
}

fn partition_fields(partition: Partition<'_>) -> Row<'_> {
    row! {
        "topic": partition.topic_name(),
        "topicId": partition.topic_id(),
        "partition": partition.index(),
        "leader": partition.leader(),
        "leaderEpoch": partition.leader_epoch(),
        "partitionEpoch": partition.partition_epoch(),
        "replicas": partition.replicas(),
        "isr": partition.isr(),
        "addingReplicas": partition.adding_replicas(),
        "removingReplicas": partition.removing_replicas(),
        "eligibleLeaderReplicas": partition.eligible_leader_replicas(),
        "lastKnownElr": partition.last_known_elr(),
        "leaderRecoveryState": i8::from(partition.is_recovering()),
        "directories": Value::list(partition.directories()),
    }
}

fn quorum_fields(quorum: &Quorum) -> Row<'_> {
    let leadership = quorum.leadership.as_ref();
    let voters = quorum.voter_ids().into_iter().map(|id| {
        let voter = quorum.voters.iter().flatten().find(|voter| voter.voter_id == id);
        let endpoints = voter.into_iter().flat_map(|voter| &voter.endpoints);
        row! {
            "voterId": id,
            "voterDirectoryId": voter.map(|voter| voter.voter_directory_id),
            "endpoints": Value::list(endpoints.map(|at| row! { "name": &at.name, "host": &at.host, "port": at.port })),
        }
    });
    row! {
        "leaderId": leadership.map(|leadership| leadership.leader),
        "leaderEpoch": leadership.map(|leadership| leadership.since.epoch),
        "grantingVoters": leadership.map(|leadership| &leadership.granting_voters[..]),
        "kraftVersion": quorum.kraft_version.unwrap_or(0),
        "voters": Value::list(voters),
    }
}

fn endpoints<'a>(endpoints: &'a [Endpoint<'_>]) -> Value<'a> {
    Value::list(endpoints.iter().map(|endpoint| {
        let protocol = codes::SECURITY_PROTOCOL.name(endpoint.security_protocol);
        row! { "name": &endpoint.name, "host": &endpoint.host, "port": endpoint.port, "securityProtocol": protocol }
    }))
}

fn features<'a>(features: &'a [SupportedFeature<'_>]) -> Value<'a> {
    Value::list(features.iter().map(|feature| {
        let (min, max) = (feature.min_supported_version, feature.max_supported_version);
        row! { "name": &feature.name, "minSupportedVersion": min, "maxSupportedVersion": max }
    }))
}

fn secret(bytes: &Bytes<'_>) -> Value<'static> {
    Value::Secret(STANDARD.encode(&bytes.0).into())
}
