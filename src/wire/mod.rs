//! Kafka's primitive encodings, read from a borrowed byte slice.

mod reader;
mod text;
mod uuid;
mod varint;

pub use reader::{Fault, Reader};
pub use text::lossy_text;
pub use uuid::Uuid;
pub use varint::{put_unsigned_varint, put_varint, varint_size};

/// A record's place in the log.
pub type Offset = i64;
/// As in Kafka's protocol. Only its name places a snapshot in the log, so a renamed one stands here.
pub const UNKNOWN_OFFSET: Offset = -1;
/// A Raft leader's term.
pub type Epoch = i32;
/// A broker's or controller's `node.id`.
pub type NodeId = i32;
/// Milliseconds since 1970-01-01 UTC.
pub type Timestamp = i64;
