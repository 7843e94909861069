//! Kafka's primitive encodings, read from a borrowed byte slice.

mod encoding;
mod numbers;
mod reader;
mod text;
mod uuid;
mod varint;

pub use encoding::{Encoding, latin1};
pub use numbers::{BrokerEpoch, Epoch, LeaderEpoch, NodeId, Offset, PartitionEpoch, PartitionOffset, Timestamp};
pub use reader::{Fault, Reader};
pub use text::{java_trim, lossy_text};
pub use uuid::Uuid;
pub use varint::{put_unsigned_varint, put_varint, varint_size};
