//! The replies, at the versions in [`super::api`].
//!
//! kafka-protocol writes our requests, but its decoders reserve memory by the counts in a reply, so five wrong
//! bytes would abort the process. These declarations use the decoder of the log's records, which trusts no count.

use super::error::Trouble;
use crate::record::field::{Field, Layout};
use crate::record::message::message;
use crate::record::{Bytes, Text};
use crate::wire::{Epoch, NodeId, Offset, Reader, Timestamp, Uuid};

pub struct Reply {
    pub frame: Vec<u8>,
    pub body_start: usize,
    pub layout: Layout,
}

impl Reply {
    pub fn decode<'a, T: Field<'a>>(&'a self) -> Result<T, Trouble> {
        T::read(&mut Reader::new(self.body()), self.layout).map_err(|error| Trouble::BadReply(error.to_string()))
    }

    pub fn body(&self) -> &[u8] {
        &self.frame[self.body_start..]
    }
}

message! {
    struct ApiRange {
        key: i16;
        min_version: i16;
        max_version: i16;
    }

    struct ApiVersions {
        error_code: i16;
        apis: Vec<ApiRange<'a>>;
        throttle_time_ms: i32;
    }

    struct SaslHandshake {
        error_code: i16;
        mechanisms: Vec<Text<'a>>;
    }

    struct SaslAuthenticate {
        error_code: i16;
        error_message: Option<Text<'a>>;
        auth_bytes: Bytes<'a>;
        session_lifetime_ms: i64;
    }

    struct ClusterNode {
        node_id: NodeId;
        host: Text<'a>;
        port: i32;
        rack: Option<Text<'a>>;
    }

    struct DescribeCluster {
        throttle_time_ms: i32;
        error_code: i16;
        error_message: Option<Text<'a>>;
        endpoint_type: i8, since 1;
        cluster_id: Text<'a>;
        controller_id: NodeId;
        nodes: Vec<ClusterNode<'a>>;
        authorized_operations: i32;
    }

    struct Synonym {
        name: Text<'a>;
        value: Option<Text<'a>>;
        source: i8;
    }

    struct Setting {
        name: Text<'a>;
        value: Option<Text<'a>>;
        is_read_only: bool;
        source: i8;
        is_sensitive: bool;
        synonyms: Vec<Synonym<'a>>;
        value_type: i8;
        documentation: Option<Text<'a>>;
    }

    struct ConfigResource {
        error_code: i16;
        error_message: Option<Text<'a>>;
        resource_type: i8;
        name: Text<'a>;
        settings: Vec<Setting<'a>>;
    }

    struct DescribeConfigs {
        throttle_time_ms: i32;
        resources: Vec<ConfigResource<'a>>;
    }

    struct ReplicaState {
        replica_id: NodeId;
        directory_id: Uuid, since 2;
        log_end_offset: Offset;
        last_fetch_timestamp: Timestamp = Timestamp(-1), since 1;
        last_caught_up_timestamp: Timestamp = Timestamp(-1), since 1;
    }

    struct QuorumPartition {
        index: i32;
        error_code: i16;
        error_message: Option<Text<'a>>, since 2;
        leader_id: NodeId;
        leader_epoch: Epoch;
        high_watermark: Offset;
        voters: Vec<ReplicaState<'a>>;
        observers: Vec<ReplicaState<'a>>;
    }

    struct QuorumTopic {
        name: Text<'a>;
        partitions: Vec<QuorumPartition<'a>>;
    }

    struct Listener {
        name: Text<'a>;
        host: Text<'a>;
        port: u16;
    }

    struct QuorumNode {
        node_id: NodeId;
        listeners: Vec<Listener<'a>>;
    }

    struct DescribeQuorum {
        error_code: i16;
        error_message: Option<Text<'a>>, since 2;
        topics: Vec<QuorumTopic<'a>>;
        nodes: Vec<QuorumNode<'a>>, since 2;
    }

    /// The reply to adding, removing or unregistering a controller.
    struct Acknowledgement {
        throttle_time_ms: i32;
        error_code: i16;
        error_message: Option<Text<'a>>;
    }

    struct EpochEnd {
        epoch: Epoch = Epoch(-1);
        end_offset: Offset = Offset(-1);
    }

    struct CurrentLeader {
        leader_id: NodeId = NodeId(-1);
        leader_epoch: Epoch = Epoch(-1);
    }

    struct SnapshotName {
        end_offset: Offset = Offset(-1);
        epoch: Epoch = Epoch(-1);
    }

    struct AbortedTransaction {
        producer_id: i64;
        first_offset: Offset;
    }

    struct FetchPartition {
        index: i32;
        error_code: i16;
        high_watermark: Offset;
        last_stable_offset: Offset;
        log_start_offset: Offset;
        diverging_epoch: EpochEnd<'a>, tag 0;
        current_leader: CurrentLeader<'a>, tag 1;
        snapshot_id: SnapshotName<'a>, tag 2;
        aborted_transactions: Option<Vec<AbortedTransaction<'a>>>;
        preferred_read_replica: NodeId;
        records: Option<Bytes<'a>>;
    }

    struct FetchTopic {
        topic_id: Uuid;
        partitions: Vec<FetchPartition<'a>>;
    }

    struct Fetch {
        throttle_time_ms: i32;
        error_code: i16;
        session_id: i32;
        topics: Vec<FetchTopic<'a>>;
        nodes: Vec<ClusterNode<'a>>, since 16, tag 0;
    }

    struct SnapshotPartition {
        index: i32;
        error_code: i16;
        snapshot_id: SnapshotName<'a>;
        current_leader: CurrentLeader<'a>, tag 0;
        size: i64;
        position: i64;
        bytes: Option<Bytes<'a>>;
    }

    struct SnapshotTopic {
        name: Text<'a>;
        partitions: Vec<SnapshotPartition<'a>>;
    }

    struct FetchSnapshot {
        throttle_time_ms: i32;
        error_code: i16;
        topics: Vec<SnapshotTopic<'a>>;
    }
}

#[cfg(any(test, fuzzing))]
pub fn decode_as_each(data: &[u8]) {
    let reader = || Reader::new(data);
    let _ = SaslHandshake::read(&mut reader(), Layout { version: 1, flexible: false });
    for layout in [0, 1, 2, 17].map(Layout::flexible) {
        let _ = (ApiVersions::read(&mut reader(), layout), SaslAuthenticate::read(&mut reader(), layout));
        let _ = (DescribeCluster::read(&mut reader(), layout), DescribeQuorum::read(&mut reader(), layout));
        let _ = DescribeConfigs::read(&mut reader(), layout);
        let _ = (Fetch::read(&mut reader(), layout), FetchSnapshot::read(&mut reader(), layout));
    }
}

#[cfg(test)]
mod tests {
    use kafka_protocol::messages as crate_messages;
    use kafka_protocol::protocol::Decodable;

    use super::*;
    use crate::live::api;

    /// What kafka-protocol, which is generated from Kafka's schemas, makes of our encoding.
    fn judged<'a, T: Decodable>(reply: &impl Field<'a>, version: i16) -> T {
        let mut bytes = Vec::new();
        reply.write(&mut bytes, Layout::flexible(version));
        let mut rest = &bytes[..];
        let decoded = T::decode(&mut rest, version).unwrap();
        assert!(rest.is_empty(), "version {version}");
        decoded
    }

    #[test]
    fn fetch_has_kafkas_layout_at_every_version() {
        let partition = FetchPartition {
            high_watermark: Offset(9),
            log_start_offset: Offset(3),
            diverging_epoch: EpochEnd { epoch: Epoch(1), end_offset: Offset(2), ..Default::default() },
            current_leader: CurrentLeader { leader_id: NodeId(4), leader_epoch: Epoch(5), ..Default::default() },
            snapshot_id: SnapshotName { end_offset: Offset(6), epoch: Epoch(7), ..Default::default() },
            ..Default::default()
        };
        let topics = vec![FetchTopic { partitions: vec![partition], ..Default::default() }];
        let reply = Fetch { topics, nodes: vec![ClusterNode { port: 8, ..Default::default() }], ..Default::default() };
        for version in api::FETCH.versions {
            let theirs: crate_messages::FetchResponse = judged(&reply, version);
            let part = &theirs.responses[0].partitions[0];
            assert_eq!(
                [part.diverging_epoch.end_offset, part.log_start_offset, part.snapshot_id.end_offset],
                [2, 3, 6]
            );
            assert_eq!((part.high_watermark, part.current_leader.leader_epoch), (9, 5));
            assert_eq!(theirs.node_endpoints.first().map(|node| node.port), (version >= 16).then_some(8));
        }
    }

    #[test]
    fn describe_quorum_has_kafkas_layout_at_every_version() {
        let voter =
            ReplicaState { log_end_offset: Offset(7), last_caught_up_timestamp: Timestamp(8), ..Default::default() };
        let partition = QuorumPartition { leader_epoch: Epoch(3), voters: vec![voter], ..Default::default() };
        let topics = vec![QuorumTopic { partitions: vec![partition], ..Default::default() }];
        let reply = DescribeQuorum { topics, ..Default::default() };
        for version in api::DESCRIBE_QUORUM.versions {
            let theirs: crate_messages::DescribeQuorumResponse = judged(&reply, version);
            let part = &theirs.topics[0].partitions[0];
            assert_eq!((part.leader_epoch, part.current_voters[0].log_end_offset), (3, 7));
            assert_eq!(part.current_voters[0].last_caught_up_timestamp, if version >= 1 { 8 } else { -1 });
        }
    }
}
