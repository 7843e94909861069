//! A node's files with stand-ins for all names, and without secrets. `docs/anonymizing.md` has the promise.
//!
//! Nothing is copied unread. Every file is decoded and written anew, and text for which there is no rule gets a
//! stand-in too. So a field or a file that is new to us cannot pass a name on.

mod batches;
mod cipher;
mod files;
mod key;
mod properties;
mod records;
mod settings;
mod side_files;
mod stand_ins;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use files::{Anonymizer, LeftOut};
pub use key::KeyFile;
pub use stand_ins::StandIns;

/// The name of an empty file in each folder of an anonymized bundle that Kafka or an edit could be pointed at.
pub const MARKER: &str = "kraftlog-anonymized";
