//! The longer lists of an entity's fields, under their JSON keys.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Broker, Partition, Quorum};
use crate::record::metadata::{Endpoint, SupportedFeature};
use crate::record::{Bytes, codes};
use crate::row::{Fields, Row, Value, row};

pub fn of_broker(broker: &Broker) -> Row<'_> {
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

/// With `unlike`, it leaves out the fields that are the same there.
#[inline]
pub fn put_partition<'a>(partition: Partition<'a>, unlike: Option<Partition<'_>>, row: &mut impl Fields<'a>) {
    macro_rules! put {
        ($($key:literal: $get:ident,)*) => {$(
            if unlike.is_none_or(|other| other.$get() != partition.$get()) {
                row.put($key, partition.$get());
            }
        )*};
    }
    put! {
        "topic": topic_name,
        "topicId": topic_id,
        "partition": index,
        "leader": leader,
        "leaderEpoch": leader_epoch,
        "partitionEpoch": partition_epoch,
        "replicas": replicas,
        "isr": isr,
        "addingReplicas": adding_replicas,
        "removingReplicas": removing_replicas,
        "eligibleLeaderReplicas": eligible_leader_replicas,
        "lastKnownElr": last_known_elr,
        "leaderRecoveryState": recovery_code,
    }
    if unlike.is_none_or(|other| !other.has_directories_of(&partition)) {
        row.put_list("directories", partition.directories());
    }
}

pub fn of_quorum(quorum: &Quorum) -> Row<'_> {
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

pub fn endpoints<'a>(endpoints: &'a [Endpoint<'_>]) -> Value<'a> {
    Value::list(endpoints.iter().map(|endpoint| {
        let protocol = codes::SECURITY_PROTOCOL.name(endpoint.security_protocol);
        row! { "name": &endpoint.name, "host": &endpoint.host, "port": endpoint.port, "securityProtocol": protocol }
    }))
}

pub fn features<'a>(features: &'a [SupportedFeature<'_>]) -> Value<'a> {
    Value::list(features.iter().map(|feature| {
        let (min, max) = (feature.min_supported_version, feature.max_supported_version);
        row! { "name": &feature.name, "minSupportedVersion": min, "maxSupportedVersion": max }
    }))
}

pub fn secret(bytes: &Bytes<'_>) -> Value<'static> {
    Value::Secret(STANDARD.encode(&bytes.0).into())
}
