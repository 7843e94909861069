//! Several nodes' copies of the metadata log: one survey of each, one ranking, and one audit of their snapshots.
//!
//! The readers, `compare`, `check` and the edits all take their answers from here, so they cannot disagree.

mod comparison;
mod epochs;
mod indexes;
mod majority;
mod mismatch;
mod pairs;
mod ranking;
pub mod runs;
mod snapshots;
mod survey;
mod surveyed_log;

pub use comparison::{Comparison, LogCopy, committed_offset};
pub use epochs::{EPOCH_MARGIN, Stretch};
pub use mismatch::Mismatch;
pub use pairs::{Pairs, against_replay};
pub use ranking::{Rank, best_of, choose_node};
pub use snapshots::{AuditedSnapshot, Flaw, audit_snapshots, replay_or_empty};
pub use survey::Survey;
pub use surveyed_log::SurveyedLog;
