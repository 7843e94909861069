//! The codes of findings about records that cannot be replayed.

use super::code::codes;
use crate::state::KEEP_UNKNOWN;

const DROP_RECORD: &str = "`kraftlog recover log DIR --drop POINT` removes the record and keeps what follows; add every \
    other voter's directory. With --cut-at POINT instead, what follows goes too";

codes! {
    group: "replay",
    UnknownRecord "unknown-record" Error {
        means: "A record has a type or version that Kafka 3.0 to 4.4 do not have.",
        kafka: "A controller exits on an unknown type, unless the newest snapshot covers the record. It reads an \
            unknown version as the newest that it knows.",
        next: KEEP_UNKNOWN,
    }
    VendorLog "vendor-log" Note {
        means: "The log is of AutoMQ or Confluent Server. Their own records are counted, but cannot be checked, and \
            what is said of a start holds for the part that they share with Apache Kafka.",
        next: "start only that product on this directory, and keep all of its snapshots, since kraftlog cannot write them",
    }
    MalformedRecord "malformed-record" Error {
        means: "A batch matches its checksum, but a record in it cannot be decoded, or has a key, a header or a \
            timestamp of its own.",
        kafka: "A controller exits, unless the newest snapshot covers the record. It overlooks a record whose \
            only fault is its offset within the batch.",
        next: DROP_RECORD,
    }
    WrongBrokerEpoch "wrong-broker-epoch" Error {
        means: "A record names a broker that is not registered, or another epoch than its registration.",
        kafka: "A controller exits, unless the newest snapshot covers the record.",
        next: DROP_RECORD,
    }
    UnknownTopic "unknown-topic" Error {
        means: "A record names a topic or partition that does not exist at that point.",
        kafka: "A controller exits, unless the newest snapshot covers the record.",
        next: DROP_RECORD,
    }
    DuplicateTopic "duplicate-topic" Error {
        means: "A record creates a topic whose name or id is taken.",
        kafka: "A controller exits on a name that is taken, unless the newest snapshot covers the record. With \
            an id that is taken, the new topic replaces the old.",
        next: DROP_RECORD,
    }
    BadTransaction "bad-transaction" Error {
        means: "A metadata transaction begins inside another, or ends without having begun.",
        kafka: "A controller exits, unless the newest snapshot covers the record.",
        next: DROP_RECORD,
    }
    RejectedRecord "rejected-record" Error {
        means: "Another record does not fit the state: it removes an ACL, user or controller that does not exist, \
            repeats an ACL, takes producer ids back, or has an impossible value.",
        kafka: "A controller exits on most of these, unless the newest snapshot covers the record. It overlooks \
            a repeated ACL.",
        next: DROP_RECORD,
    }
    OpenTransaction "open-transaction" Note {
        means: "The log of a stopped node ends inside a metadata transaction, whose records are not state.",
        kafka: "The next leader aborts the transaction.",
        next: "repeat the operation once the cluster runs",
    }
    AbortedTransaction "aborted-transaction" Warning {
        means: "A metadata transaction was aborted, records follow it, and no snapshot covers it yet.",
        kafka: "It starts, and can apply the aborted records all the same and write them into its next snapshot.",
        next: "run `kraftlog check` again after the node's next snapshot; snapshot-differs then names what leaked",
    }
}
