//! An example row of each type. In this order they are a history that replays.

use super::fault::Fault;
use crate::advice::nearest;
use crate::edit::error::{EditError, Result};
use crate::record::RecordType::{self, *};

#[rustfmt::skip]
const EXAMPLES: &[(RecordType, &str)] = &[
    (FeatureLevel, r#""name":"metadata.version","featureLevel":33"#),
    (RegisterBroker, r#""brokerId":1,"endPoints":[{"name":"PLAINTEXT","host":"broker-1","port":9092,"securityProtocol":"PLAINTEXT"}],"fenced":true"#),
    (BrokerRegistrationChange, r#""brokerId":1,"fenced":false"#),
    (RegisterController, r#""controllerId":9,"endPoints":[{"name":"CONTROLLER","host":"controller-9","port":9093,"securityProtocol":"PLAINTEXT"}]"#),
    (Topic, r#""name":"orders""#),
    (Partition, r#""topic":"orders","partitionId":0,"replicas":[1,2,3]"#),
    (PartitionChange, r#""topic":"orders","partitionId":0,"leader":2,"isr":[2,3]"#),
    (ClearElr, r#""topicName":"orders""#),
    (Config, r#""resourceType":"TOPIC","resourceName":"orders","name":"retention.ms","value":"86400000""#),
    (AccessControlEntry, r#""resourceType":"TOPIC","resourceName":"orders","patternType":"LITERAL","principal":"User:alice","host":"*","operation":"READ","permissionType":"ALLOW","id":"x7Xn2dVLQ4mO0pJb8kFz1A""#),
    (ClientQuota, r#""entity":[{"entityType":"user","entityName":"alice"}],"key":"producer_byte_rate","value":1048576"#),
    (UserScramCredential, r#""name":"alice","mechanism":"SCRAM-SHA-256","password":"change-me""#),
    (DelegationToken, r#""tokenId":"token-1","owner":"User:alice","requester":"User:alice","renewers":[],"issueTimestamp":1798156800000,"expirationTimestamp":1798243200000,"maxTimestamp":1798761600000"#),
    (ProducerIds, r#""brokerId":1"#),
    (ZkMigrationState, r#""zkMigrationState":"NONE""#),
    (NoOp, ""),
    (BeginTransaction, r#""name":"clean-up""#),
    (RemoveDelegationToken, r#""tokenId":"token-1""#),
    (RemoveUserScramCredential, r#""name":"alice","mechanism":"SCRAM-SHA-256""#),
    (RemoveAccessControlEntry, r#""id":"x7Xn2dVLQ4mO0pJb8kFz1A""#),
    (RemoveTopic, r#""topic":"orders""#),
    (EndTransaction, ""),
    (UnfenceBroker, r#""id":1"#),
    (FenceBroker, r#""id":1"#),
    (UnregisterBroker, r#""brokerId":1"#),
    (UnregisterController, r#""controllerId":9"#),
];

/// These need a transaction to abort, or `--with-control`.
#[rustfmt::skip]
const OTHERS: &[(RecordType, &str)] = &[
    (AbortTransaction, r#""reason":"given up""#),
    (LeaderChange, r#""leaderId":1,"voters":[{"voterId":1}],"grantingVoters":[{"voterId":1}]"#),
    (KRaftVersion, r#""kRaftVersion":1"#),
    (Voters, r#""voters":[{"voterId":1,"voterDirectoryId":"JEXY6aqzQY232P5TStzaFg","endpoints":[{"name":"CONTROLLER","host":"controller-1","port":9093}],"kRaftVersionFeature":{"minSupportedVersion":0,"maxSupportedVersion":1}}]"#),
];

pub(super) fn record_type(name: &str) -> std::result::Result<RecordType, Fault> {
    RecordType::from_name(name).ok_or_else(|| {
        let known: Vec<&str> = EXAMPLES.iter().chain(OTHERS).map(|(known, _)| known.short_name()).collect();
        let plain = name.replace(['_', '-'], "").to_lowercase().replace("record", "");
        let hint = match nearest(&plain, known.iter().copied()) {
            Some(meant) => format!("did you mean {meant}? `kraftlog produce --template all` shows every type"),
            None => format!("the types are {}", known.join(", ")),
        };
        Fault::new(format!("'{name}' is not a type of record"), hint)
    })
}

/// The example of one type, or for `all` the whole history.
pub fn template(name: &str) -> Result<Vec<String>> {
    let row = |(record_type, data): &(RecordType, &str)| {
        format!(r#"{{"type":"{}","data":{{{data}}}}}"#, record_type.short_name())
    };
    if name == "all" {
        return Ok(EXAMPLES.iter().map(row).collect());
    }
    let wanted = record_type(name).map_err(|fault| EditError::refused(fault.reason, fault.hint))?;
    let example = EXAMPLES.iter().chain(OTHERS).find(|(record_type, _)| *record_type == wanted);
    example.map(|example| vec![row(example)]).ok_or_else(|| {
        let reason = format!("no release of Kafka writes {} into a log", wanted.short_name());
        EditError::refused(reason, "`kraftlog produce --template all` shows the types in use")
    })
}
