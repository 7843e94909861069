//! Every metadata and control record, each declared once.
//!
//! [`metadata`] and [`control`] hold the declarations, `catalog` gives each its key and name, and the
//! `message!` macro derives decoding, encoding, JSON and a [`schema`] from them.

pub mod acl;
mod annotate;
mod catalog;
pub mod codes;
pub mod control;
pub mod field;
mod frame;
pub mod from_json;
pub mod json;
pub mod message;
pub mod metadata;
mod packed;
pub mod schema;
pub mod secret;
mod subject;
#[cfg(test)]
mod tests;
pub mod version;

pub use annotate::{Span, annotate};
pub use catalog::{Record, RecordType};
pub use field::{Bytes, Text};
pub use frame::{RecordError, Versioned, data_key, peek_partition_change, read_in_place};
pub use json::Json;
pub use packed::{Ints, NodeIds, Uuids};
pub use secret::Secrets;
pub use version::MetadataVersion;
