//! The records of `__consumer_offsets` in which a group commits an offset.

use crate::record::Text;
use crate::record::message::message;
use crate::wire::Uuid;

message! {
    struct CommitKey {
        group: Text<'a>;
        topic: Text<'a>;
        partition: i32;
    }

    struct Commit {
        offset: i64;
        leader_epoch: i32, since 3;
        metadata: Text<'a>;
        commit_timestamp: i64;
        topic_id: Uuid, since 4, tag 0;
    }
}
