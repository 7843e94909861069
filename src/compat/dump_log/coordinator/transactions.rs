//! The transaction coordinator's one record.

use crate::record::field::{Field, FieldError, Layout};
use crate::record::message::message;
use crate::record::schema::Kind;
use crate::record::{Ints, Json, Text};
use crate::wire::Reader;

message! {
    struct Key {
        transactional_id: Text<'a>;
    }

    struct Partitions {
        topic: Text<'a>;
        partition_ids: Ints<'a>;
    }

    struct Transaction {
        producer_id: i64;
        previous_producer_id: i64 = -1, since 1, tag 0;
        next_producer_id: i64 = -1, since 1, tag 1;
        producer_epoch: i16;
        next_producer_epoch: i16 = -1, since 1, tag 3;
        transaction_timeout_ms: i32;
        transaction_status: Status;
        transaction_partitions: Option<Vec<Partitions<'a>>>;
        transaction_last_update_timestamp_ms: i64;
        transaction_start_timestamp_ms: i64;
        client_transaction_version: i16, since 1, tag 2;
    }
}

/// Printed by name, or as a number in quotes if it has none.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Status(i8);

/// Status 0 comes first.
const STATUSES: [&str; 8] = [
    "Empty",
    "Ongoing",
    "PrepareCommit",
    "PrepareAbort",
    "CompleteCommit",
    "CompleteAbort",
    "Dead",
    "PrepareEpochFence",
];

impl<'a> Field<'a> for Status {
    const KIND: Kind = Kind::Int8;
    type Owned = Self;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        i8::read(reader, layout).map(Self)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        self.0.write(out, layout);
    }

    fn json(&self, json: &mut Json, _: Layout) {
        match STATUSES.get(self.0 as usize) {
            Some(name) => json.string(name),
            None => json.string(&self.0.to_string()),
        }
    }

    fn into_owned(self) -> Self {
        self
    }
}
