//! Why a well-formed record does not fit the state. A controller exits on most of these; `check` tells which.

use crate::record::RecordType;
use crate::wire::{BrokerEpoch, NodeId, Offset, Uuid};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("broker {0} is not registered")]
    UnknownBroker(NodeId),
    #[error("it names epoch {named} of broker {broker}, which is registered at epoch {registered}")]
    WrongBrokerEpoch { broker: NodeId, named: BrokerEpoch, registered: BrokerEpoch },
    #[error("controller {0} is not registered")]
    UnknownController(NodeId),
    #[error("no topic has the id {0}")]
    UnknownTopicId(Uuid),
    #[error("no topic is named '{0}'")]
    UnknownTopicName(String),
    #[error("topic '{topic}' has no partition {partition}")]
    UnknownPartition { topic: String, topic_id: Uuid, partition: i32 },
    #[error("topic '{name}' already exists, with the id {existing}")]
    DuplicateTopic { name: String, existing: Uuid },
    #[error("it leaves {replicas} replicas with {directories} directories")]
    DirectoryCount { replicas: usize, directories: usize },
    #[error("{field} cannot be {code}")]
    UnknownCode { field: &'static str, code: i8 },
    #[error("no ACL has the id {0}")]
    UnknownAcl(Uuid),
    #[error("an ACL with the id {0} already exists")]
    DuplicateAcl(Uuid),
    #[error("user '{name}' has no credential of that mechanism")]
    UnknownUser { name: String, mechanism: i8 },
    #[error("the next producer id, {next}, is not above the one before, {previous}")]
    ProducerIdsGoBack { previous: i64, next: i64 },
    #[error("the transaction that began at offset {began_at} is still open")]
    NestedTransaction { began_at: Offset },
    #[error("no transaction is open")]
    NoTransaction,
    #[error("no release of Kafka applies this form of {}", .0.name())]
    NeverApplied(RecordType),
}
