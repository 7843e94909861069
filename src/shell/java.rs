//! The text of the leaves of Kafka 4.4's tree, most of which is Java's `toString`.

use std::fmt::Display;

use jiff::tz::TimeZone;

use crate::log::Mark;
use crate::record::codes::{self, Codes};
use crate::record::metadata::{
    AccessControlEntry, DelegationToken, Endpoint, RegisterBroker, RegisterController, SupportedFeature,
    UserScramCredential,
};
use crate::record::secret::REDACTED;
use crate::record::{Bytes, Secrets};
use crate::state::Partition;
use crate::words;

/// Java compares strings by their UTF-16 code units.
pub fn compare(a: &str, b: &str) -> std::cmp::Ordering {
    a.encode_utf16().cmp(b.encode_utf16())
}

pub fn optional(value: Option<impl Display>) -> String {
    value.map_or("Optional.empty".into(), |value| format!("Optional[{value}]"))
}

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", words::join(items, ", "))
}

pub fn broker(broker: &RegisterBroker<'_>) -> String {
    format!(
        "BrokerRegistration(id={}, epoch={}, incarnationId={}, {}, rack={}, fenced={}, inControlledShutdown={}, \
         isMigratingZkBroker={}, directories={}, cordonedDirectories={})",
        broker.broker_id,
        broker.broker_epoch,
        broker.incarnation_id,
        listeners_and_features(&broker.end_points, &broker.features),
        optional(broker.rack.as_ref()),
        broker.fenced,
        broker.in_controlled_shutdown,
        broker.is_migrating_zk_broker,
        list(broker.log_dirs.iter()),
        broker.cordoned_log_dirs.as_ref().map_or("null".into(), |directories| list(directories.iter())),
    )
}

pub fn controller(controller: &RegisterController<'_>) -> String {
    format!(
        "ControllerRegistration(id={}, incarnationId={}, zkMigrationReady={}, {})",
        controller.controller_id,
        controller.incarnation_id,
        controller.zk_migration_ready,
        listeners_and_features(&controller.end_points, &controller.features),
    )
}

fn listeners_and_features(endpoints: &[Endpoint<'_>], features: &[SupportedFeature<'_>]) -> String {
    let listeners = endpoints.iter().map(|Endpoint { name, host, port, security_protocol, .. }| {
        let protocol = codes::SECURITY_PROTOCOL.name(*security_protocol);
        format!("Endpoint(listenerName='{name}', securityProtocol={protocol}, host='{host}', port={port})")
    });
    let features =
        features.iter().map(|feature| match (feature.min_supported_version, feature.max_supported_version) {
            (min, max) if min == max => format!("{}: {min}", feature.name),
            (min, i16::MAX) => format!("{}: {min}+", feature.name),
            (min, max) => format!("{}: {min}-{max}", feature.name),
        });
    format!("listeners={}, supportedFeatures={{{}}}", list(listeners), words::join(features, ", "))
}

pub fn partition(partition: &Partition<'_>) -> String {
    format!(
        "PartitionRegistration(replicas={}, directories={}, isr={}, removingReplicas={}, addingReplicas={}, \
         elr={}, lastKnownElr={}, leader={}, leaderRecoveryState={}, leaderEpoch={}, partitionEpoch={})",
        list(partition.replicas()),
        list(partition.directories()),
        list(partition.isr()),
        list(partition.removing_replicas()),
        list(partition.adding_replicas()),
        list(partition.eligible_leader_replicas()),
        list(partition.last_known_elr()),
        partition.leader(),
        if partition.is_recovering() { "RECOVERING" } else { "RECOVERED" },
        partition.leader_epoch(),
        partition.partition_epoch(),
    )
}

pub fn acl(acl: &AccessControlEntry<'_>) -> String {
    let name = |codes: Codes, code: i8| match codes.name(code) {
        number if number.parse::<i8>().is_ok() => "UNKNOWN".into(),
        name => name,
    };
    format!(
        "StandardAcl[resourceType={}, resourceName={}, patternType={}, principal={}, host={}, operation={}, \
         permissionType={}]",
        name(codes::ACL_RESOURCE, acl.resource_type),
        acl.resource_name,
        name(codes::ACL_PATTERN, acl.pattern_type),
        acl.principal,
        acl.host,
        name(codes::ACL_OPERATION, acl.operation),
        name(codes::ACL_PERMISSION, acl.permission_type),
    )
}

pub fn credential(user: &UserScramCredential<'_>, secrets: Secrets) -> String {
    let hex = |bytes: &Bytes<'_>| match secrets {
        Secrets::Hide => REDACTED.into(),
        Secrets::Show => words::join(bytes.0.iter().map(|byte| format!("{byte:02x}")), ""),
    };
    let [salt, stored, server] = [&user.salt, &user.stored_key, &user.server_key].map(hex);
    format!("ScramCredentialData(salt={salt}, storedKey={stored}, serverKey={server}, iterations={})", user.iterations)
}

/// The unbalanced brackets are Kafka's.
pub fn token(token: &DelegationToken<'_>) -> String {
    format!(
        "DelegationTokenDatatokenId={}(owner={}(tokenRequester={}(renewers={}, issueTimestamp={}, maxTimestamp={}), \
         expiryTimestamp={}",
        token.token_id,
        token.owner,
        token.requester,
        words::join(&token.renewers, " "),
        token.issue_timestamp,
        token.max_timestamp,
        token.expiration_timestamp,
    )
}

pub fn provenance(last: Option<Mark>) -> String {
    let (offset, epoch, time) = last.map_or((-1, -1, -1), |last| (last.offset.0, last.epoch.0, last.timestamp.0));
    // Like Java's ISO format, this leaves out the zeros that end a fraction.
    let time = TimeZone::UTC.to_datetime(jiff::Timestamp::from_millisecond(time).unwrap_or_default());
    format!("offset {offset}, epoch {epoch}, time {time}Z[UTC]")
}
