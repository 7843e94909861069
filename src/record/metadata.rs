//! The data records of Kafka 3.0 to 4.4. [`codes`](super::codes) names their numeric codes.

use super::message::message;
use super::{Bytes, NodeIds, Text, Uuids};
use crate::wire::{BrokerEpoch, LeaderEpoch, NodeId, PartitionEpoch, Timestamp, Uuid};

/// A partition without a leader.
pub const NO_LEADER: NodeId = NodeId(-1);
/// In a change: the leader and its epoch stay.
pub const NO_LEADER_CHANGE: NodeId = NodeId(-2);

message! {
    struct Endpoint {
        name: Text<'a>;
        host: Text<'a>;
        port: u16;
        security_protocol: i16;
    }

    struct SupportedFeature {
        name: Text<'a>;
        min_supported_version: i16;
        max_supported_version: i16;
    }

    struct RegisterBroker {
        broker_id: NodeId;
        is_migrating_zk_broker: bool, since 2;
        incarnation_id: Uuid;
        broker_epoch: BrokerEpoch;
        end_points: Vec<Endpoint<'a>>;
        features: Vec<SupportedFeature<'a>>;
        rack: Option<Text<'a>> = Some("".into());
        fenced: bool = true;
        in_controlled_shutdown: bool, since 1;
        log_dirs: Uuids<'a>, since 3, tag 0;
        cordoned_log_dirs: Option<Uuids<'a>>, since 4, tag 1;
    }

    struct UnregisterBroker {
        broker_id: NodeId;
        broker_epoch: BrokerEpoch;
    }

    /// The body of both FenceBroker and UnfenceBroker, which metadata.version 6 replaced.
    struct BrokerAtEpoch {
        id: NodeId;
        epoch: BrokerEpoch;
    }

    struct BrokerRegistrationChange {
        broker_id: NodeId;
        broker_epoch: BrokerEpoch;
        /// 1 fences, -1 unfences, 0 leaves as is.
        fenced: i8, tag 0;
        /// 1 sets, 0 leaves as is. Only a new registration clears it.
        in_controlled_shutdown: i8, since 1, tag 1;
        /// Empty leaves as is.
        log_dirs: Uuids<'a>, since 2, tag 2;
        cordoned_log_dirs: Option<Uuids<'a>>, since 3, tag 3;
    }

    struct RegisterController {
        controller_id: NodeId;
        incarnation_id: Uuid;
        zk_migration_ready: bool;
        end_points: Vec<Endpoint<'a>>;
        features: Vec<SupportedFeature<'a>>;
    }

    struct UnregisterController {
        controller_id: NodeId;
    }

    struct Topic {
        name: Text<'a>;
        topic_id: Uuid;
    }

    struct RemoveTopic {
        topic_id: Uuid;
    }

    struct Partition {
        partition_id: i32 = -1;
        topic_id: Uuid;
        replicas: NodeIds<'a>;
        isr: NodeIds<'a>;
        removing_replicas: NodeIds<'a>;
        adding_replicas: NodeIds<'a>;
        leader: NodeId = NO_LEADER;
        leader_recovery_state: i8, tag 0;
        leader_epoch: LeaderEpoch = LeaderEpoch(-1);
        partition_epoch: PartitionEpoch = PartitionEpoch(-1);
        directories: Uuids<'a>, since 1;
        eligible_leader_replicas: Option<NodeIds<'a>>, since 2, tag 1;
        last_known_elr: Option<NodeIds<'a>>, since 2, tag 2;
    }

    /// A null list stays as it is; an empty one is cleared.
    struct PartitionChange {
        partition_id: i32 = -1;
        topic_id: Uuid;
        isr: Option<NodeIds<'a>>, tag 0;
        leader: NodeId = NO_LEADER_CHANGE, tag 1;
        replicas: Option<NodeIds<'a>>, tag 2;
        removing_replicas: Option<NodeIds<'a>>, tag 3;
        adding_replicas: Option<NodeIds<'a>>, tag 4;
        /// 0 recovered, 1 recovering, -1 leaves as is.
        leader_recovery_state: i8 = -1, tag 5;
        directories: Option<Uuids<'a>>, since 1, tag 8;
        eligible_leader_replicas: Option<NodeIds<'a>>, since 2, tag 6;
        last_known_elr: Option<NodeIds<'a>>, since 2, tag 7;
    }

    struct ClearElr {
        /// Empty means every topic.
        topic_name: Text<'a>;
    }

    struct Config {
        resource_type: i8;
        resource_name: Text<'a>;
        name: Text<'a>;
        /// Null deletes the key.
        value: Option<Text<'a>> = Some("".into());
    }

    struct FeatureLevel {
        name: Text<'a>;
        /// 0 removes the feature.
        feature_level: i16;
    }

    struct QuotaEntity {
        entity_type: Text<'a>;
        /// Null is the default entity.
        entity_name: Option<Text<'a>> = Some("".into());
    }

    struct ClientQuota {
        entity: Vec<QuotaEntity<'a>>;
        key: Text<'a>;
        value: f64;
        remove: bool;
    }

    struct ProducerIds {
        broker_id: NodeId;
        broker_epoch: BrokerEpoch = BrokerEpoch(-1);
        next_producer_id: i64;
    }

    struct AccessControlEntry {
        id: Uuid;
        resource_type: i8;
        resource_name: Text<'a>;
        pattern_type: i8;
        principal: Text<'a>;
        host: Text<'a>;
        operation: i8;
        permission_type: i8;
    }

    struct RemoveAccessControlEntry {
        id: Uuid;
    }

    struct UserScramCredential {
        name: Text<'a>;
        mechanism: i8;
        salt: Bytes<'a>;
        stored_key: Bytes<'a>;
        server_key: Bytes<'a>;
        iterations: i32;
    }

    struct RemoveUserScramCredential {
        name: Text<'a>;
        mechanism: i8;
    }

    struct DelegationToken {
        owner: Text<'a>;
        requester: Text<'a>;
        renewers: Vec<Text<'a>>;
        issue_timestamp: Timestamp;
        max_timestamp: Timestamp;
        expiration_timestamp: Timestamp;
        token_id: Text<'a>;
    }

    struct RemoveDelegationToken {
        token_id: Text<'a>;
    }

    struct NoOp {}

    struct ZkMigrationState {
        zk_migration_state: i8;
    }

    struct BeginTransaction {
        name: Option<Text<'a>>, tag 0;
    }

    struct EndTransaction {}

    struct AbortTransaction {
        reason: Option<Text<'a>>, tag 0;
    }
}

// Records that Kafka has retired, and layouts that it replaced without raising the version.
message! {
    /// Until 3.4.
    struct AccessControl {
        resource_type: i8;
        resource_name: Option<Text<'a>> = Some("".into());
        pattern_type: i8;
        principal: Text<'a>;
        host: Text<'a>;
        operation: i8;
        permission_type: i8;
    }

    /// Until 3.2.
    struct RemoveFeatureLevel {
        name: Text<'a>;
    }

    /// Until 3.2.
    struct FormerFeatureLevel {
        name: Text<'a>;
        min_feature_level: i16;
        max_feature_level: i16;
    }

    /// Until 3.5.
    struct FormerDelegationToken {
        owner: Text<'a>;
        renewers: Vec<Text<'a>>;
        issue_timestamp: Timestamp;
        max_timestamp: Timestamp;
        expiration_timestamp: Timestamp;
        token_id: Text<'a>;
    }

    struct FormerCredential {
        mechanism: i8;
        salt: Bytes<'a>;
        salted_password: Bytes<'a>;
        iterations: i32;
    }

    /// Until 3.4.
    struct FormerUserScramCredential {
        name: Text<'a>;
        credential_infos: Vec<FormerCredential<'a>>;
    }
}
