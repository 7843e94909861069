//! Streams groups.

use super::fields::Nullable;
use crate::record::message::message;
use crate::record::{Ints, Text};

message! {
    struct Setting {
        key: Text<'a>;
        value: Text<'a>;
    }

    struct Group {
        epoch: i32;
        metadata_hash: i64;
        validated_topology_epoch: i32 = -1, tag 0;
        last_assignment_configs: Option<Vec<Setting<'a>>> = Some(Vec::new()), tag 1;
        stored_description_topology_epoch: i32 = -1, tag 2;
        failed_description_topology_epoch: i32 = -1, tag 3;
    }

    struct Endpoint {
        host: Text<'a>;
        port: u16;
    }

    struct Member {
        instance_id: Option<Text<'a>>;
        rack_id: Option<Text<'a>>;
        client_id: Text<'a>;
        client_host: Text<'a>;
        rebalance_timeout_ms: i32;
        topology_epoch: i32;
        process_id: Text<'a>;
        user_endpoint: Nullable<Endpoint<'a>, false>;
        client_tags: Vec<Setting<'a>>;
    }

    struct Tasks {
        subtopology_id: Text<'a>;
        partitions: Ints<'a>;
    }

    struct TargetAssignment {
        active_tasks: Vec<Tasks<'a>>;
        standby_tasks: Vec<Tasks<'a>>;
        warmup_tasks: Vec<Tasks<'a>>;
    }

    struct HeldTasks {
        subtopology_id: Text<'a>;
        partitions: Ints<'a>;
        assignment_epochs: Option<Ints<'a>> = Some(Ints::default()), tag 0;
    }

    struct Assignment {
        member_epoch: i32;
        previous_member_epoch: i32;
        state: i8;
        active_tasks: Vec<HeldTasks<'a>>;
        standby_tasks: Vec<HeldTasks<'a>>;
        warmup_tasks: Vec<HeldTasks<'a>>;
        active_tasks_pending_revocation: Vec<HeldTasks<'a>>;
        standby_tasks_pending_revocation: Vec<HeldTasks<'a>>;
        warmup_tasks_pending_revocation: Vec<HeldTasks<'a>>;
    }

    struct InternalTopic {
        name: Text<'a>;
        partitions: i32;
        replication_factor: i16;
        topic_configs: Vec<Setting<'a>>;
    }

    /// Each number is an index into the subtopology's list of the same name.
    struct Copartitioned {
        source_topics: Vec<i16>;
        source_topic_regex: Vec<i16>;
        repartition_source_topics: Vec<i16>;
    }

    struct Subtopology {
        subtopology_id: Text<'a>;
        source_topics: Vec<Text<'a>>;
        source_topic_regex: Vec<Text<'a>>;
        state_changelog_topics: Vec<InternalTopic<'a>>;
        repartition_sink_topics: Vec<Text<'a>>;
        repartition_source_topics: Vec<InternalTopic<'a>>;
        copartition_groups: Vec<Copartitioned<'a>>;
    }

    struct Topology {
        epoch: i32;
        subtopologies: Vec<Subtopology<'a>>;
    }
}
