//! The requests that kraftlog sends, and the versions of each that it speaks.

use std::ops::RangeInclusive;

use kafka_protocol::ResponseError;
use kafka_protocol::protocol::StrBytes;

use super::error::Trouble;
use crate::record::Text;
use crate::wire::Uuid;

pub const METADATA_TOPIC: &str = "__cluster_metadata";
/// Four times the largest batch that Kafka's Raft layer writes.
pub const RECORDS_REPLY_BYTES: usize = 32 << 20;
const OTHER_REPLY_BYTES: usize = 4 << 20;

pub struct Api {
    pub key: i16,
    pub name: &'static str,
    pub versions: RangeInclusive<i16>,
    /// The ACL operation on the cluster that a controller demands.
    pub operation: &'static str,
    pub reply_limit_bytes: usize,
}

impl Api {
    const fn new(key: i16, name: &'static str, versions: RangeInclusive<i16>, operation: &'static str) -> Self {
        Self { key, name, versions, operation, reply_limit_bytes: OTHER_REPLY_BYTES }
    }

    const fn with_records(self) -> Self {
        Self { reply_limit_bytes: RECORDS_REPLY_BYTES, ..self }
    }

    /// Whether the versions that we speak have compact lengths and tags.
    pub fn is_flexible(&self) -> bool {
        self.key != SASL_HANDSHAKE.key
    }

    /// Turns a reply's error code into what it means for the caller.
    pub fn check(&self, code: i16, message: Option<&Text<'_>>) -> Result<(), Trouble> {
        use ResponseError::*;
        let Some(error) = ResponseError::try_from_code(code) else { return Ok(()) };
        Err(match error {
            ClusterAuthorizationFailed => Trouble::Denied { request: self.name, operation: self.operation },
            NotLeaderOrFollower | NotController | LeaderNotAvailable | BrokerNotAvailable | FencedLeaderEpoch
            | UnknownLeaderEpoch => Trouble::NotLeader { leader: None },
            _ => {
                let message = message.filter(|text| !text.is_empty()).map(|text| text.to_string());
                Trouble::Refused { request: self.name, error, message }
            }
        })
    }
}

/// Raft knows its topic only by id, which came with version 13.
pub const FETCH: Api = Api::new(1, "Fetch", 13..=17, "ClusterAction").with_records();
pub const SASL_HANDSHAKE: Api = Api::new(17, "SaslHandshake", 1..=1, "");
/// Version 3 is older than KRaft, so every node that matters has it.
pub const API_VERSIONS: Api = Api::new(18, "ApiVersions", 3..=3, "");
pub const DESCRIBE_CONFIGS: Api = Api::new(32, "DescribeConfigs", 4..=4, "DescribeConfigs");
pub const SASL_AUTHENTICATE: Api = Api::new(36, "SaslAuthenticate", 2..=2, "");
pub const DESCRIBE_QUORUM: Api = Api::new(55, "DescribeQuorum", 0..=2, "Describe");
pub const FETCH_SNAPSHOT: Api = Api::new(59, "FetchSnapshot", 0..=1, "ClusterAction").with_records();
pub const DESCRIBE_CLUSTER: Api = Api::new(60, "DescribeCluster", 0..=1, "Alter");
pub const ADD_RAFT_VOTER: Api = Api::new(80, "AddRaftVoter", 0..=0, "Alter");
pub const REMOVE_RAFT_VOTER: Api = Api::new(81, "RemoveRaftVoter", 0..=0, "Alter");
pub const UNREGISTER_CONTROLLER: Api = Api::new(94, "UnregisterController", 0..=0, "Alter");

pub fn text(value: &str) -> StrBytes {
    StrBytes::from_string(value.to_owned())
}

pub fn id(value: Uuid) -> uuid::Uuid {
    uuid::Uuid::from_bytes(value.to_bytes())
}

/// The one topic or partition of a reply about the metadata log.
pub fn only<T>(items: Vec<T>) -> Result<T, Trouble> {
    let wrong = |items: Vec<T>| Trouble::BadReply(format!("it has {} topics or partitions, not one", items.len()));
    <[T; 1]>::try_from(items).map(|[item]| item).map_err(wrong)
}
