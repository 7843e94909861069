//! The share coordinator's records: which messages of a partition a share group has been given.

use crate::record::Text;
use crate::record::message::message;
use crate::wire::Uuid;

message! {
    struct Key {
        group_id: Text<'a>;
        topic_id: Uuid;
        partition: i32;
    }

    struct StateBatch {
        first_offset: i64;
        last_offset: i64;
        delivery_state: i8;
        delivery_count: i16;
    }

    struct Snapshot {
        snapshot_epoch: i32;
        state_epoch: i32;
        leader_epoch: i32;
        start_offset: i64;
        delivery_complete_count: i32 = -1, tag 0;
        create_timestamp: i64;
        write_timestamp: i64;
        state_batches: Vec<StateBatch<'a>>;
    }

    struct Update {
        snapshot_epoch: i32;
        leader_epoch: i32;
        start_offset: i64;
        delivery_complete_count: i32 = -1, tag 0;
        state_batches: Vec<StateBatch<'a>>;
    }
}
