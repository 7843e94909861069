//! Consumer groups of the new protocol, and share groups.

use super::fields::Nullable;
use crate::record::message::message;
use crate::record::{Bytes, Ints, Text};
use crate::wire::Uuid;

message! {
    struct GroupKey {
        group_id: Text<'a>;
    }

    struct MemberKey {
        group_id: Text<'a>;
        member_id: Text<'a>;
    }

    struct TargetEpoch {
        assignment_epoch: i32;
        assignment_timestamp: i64, tag 0;
    }

    struct TopicPartitions {
        topic_id: Uuid;
        partitions: Ints<'a>;
    }

    struct TargetAssignment {
        topic_partitions: Vec<TopicPartitions<'a>>;
    }
}

message! {
    struct ConsumerGroup {
        epoch: i32;
        metadata_hash: i64, tag 0;
    }

    struct PartitionRacks {
        partition: i32;
        racks: Vec<Text<'a>>;
    }

    struct SubscribedTopic {
        topic_id: Uuid;
        topic_name: Text<'a>;
        num_partitions: i32;
        partition_metadata: Vec<PartitionRacks<'a>>;
    }

    struct SubscribedTopics {
        topics: Vec<SubscribedTopic<'a>>;
    }

    struct ClassicProtocol {
        name: Text<'a>;
        metadata: Bytes<'a>;
    }

    struct ClassicMember {
        session_timeout_ms: i32;
        supported_protocols: Vec<ClassicProtocol<'a>>;
    }

    struct ConsumerMember {
        instance_id: Option<Text<'a>>;
        rack_id: Option<Text<'a>>;
        client_id: Text<'a>;
        client_host: Text<'a>;
        subscribed_topic_names: Vec<Text<'a>>;
        subscribed_topic_regex: Option<Text<'a>>;
        rebalance_timeout_ms: i32;
        server_assignor: Option<Text<'a>>;
        classic_member_metadata: Nullable<ClassicMember<'a>, true> = Nullable(Some(ClassicMember::default())), tag 0;
    }

    struct HeldPartitions {
        topic_id: Uuid;
        partitions: Ints<'a>;
        assignment_epochs: Option<Ints<'a>> = Some(Ints::default()), tag 0;
    }

    struct ConsumerAssignment {
        member_epoch: i32;
        previous_member_epoch: i32;
        state: i8;
        assigned_partitions: Vec<HeldPartitions<'a>>;
        partitions_pending_revocation: Vec<HeldPartitions<'a>>;
    }

    struct PatternKey {
        group_id: Text<'a>;
        regular_expression: Text<'a>;
    }

    struct PatternMatches {
        topics: Vec<Text<'a>>;
        version: i64;
        timestamp: i64;
    }
}

message! {
    struct ShareGroup {
        epoch: i32;
        metadata_hash: i64;
    }

    struct ShareMember {
        rack_id: Option<Text<'a>>;
        client_id: Text<'a>;
        client_host: Text<'a>;
        subscribed_topic_names: Vec<Text<'a>>;
    }

    struct ShareAssignment {
        member_epoch: i32;
        previous_member_epoch: i32;
        state: i8;
        assigned_partitions: Vec<TopicPartitions<'a>>;
    }

    struct SharedPartitions {
        topic_id: Uuid;
        topic_name: Text<'a>;
        partitions: Ints<'a>;
    }

    struct SharedTopic {
        topic_id: Uuid;
        topic_name: Text<'a>;
    }

    struct ShareState {
        initializing_topics: Vec<SharedPartitions<'a>>;
        initialized_topics: Vec<SharedPartitions<'a>>;
        deleting_topics: Vec<SharedTopic<'a>>;
    }
}
