//! The records that Raft writes into control batches. Each begins with its own version.

use super::Text;
use super::message::message;
use crate::wire::{NodeId, Timestamp, Uuid};

message! {
    struct Elector {
        voter_id: NodeId;
        voter_directory_id: Uuid, since 1;
    }

    struct LeaderChange {
        version: i16;
        leader_id: NodeId;
        voters: Vec<Elector<'a>>;
        granting_voters: Vec<Elector<'a>>;
    }

    struct SnapshotHeader {
        version: i16;
        last_contained_log_timestamp: Timestamp;
    }

    struct SnapshotFooter {
        version: i16;
    }

    struct KRaftVersion {
        version: i16;
        k_raft_version: i16;
    }

    struct VoterEndpoint {
        name: Text<'a>;
        host: Text<'a>;
        port: u16;
    }

    struct VersionRange {
        min_supported_version: i16;
        max_supported_version: i16;
    }

    struct Voter {
        voter_id: NodeId;
        voter_directory_id: Uuid;
        endpoints: Vec<VoterEndpoint<'a>>;
        k_raft_version_feature: VersionRange<'a>;
    }

    struct Voters {
        version: i16;
        voters: Vec<Voter<'a>>;
    }
}
