//! Reads Apache Kafka's KRaft metadata log: open a node's directory, replay it to an offset, and walk the changes.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! let log = kraftlog::MetadataLog::open("fixtures/incident/node-1")?;
//!
//! let state = log.state_at(275)?;
//! assert_eq!(state.partition("payments", 2).and_then(|partition| partition.leader()), Some(13));
//!
//! log.changes(276.., |change| {
//!     if let Some(broker) = change.broker() {
//!         println!("offset {}: broker {} {}", change.offset(), broker.id(), change.event());
//!     }
//!     ControlFlow::Continue(())
//! })?;
//! # Ok::<(), kraftlog::Error>(())
//! ```
//!
//! What is documented here keeps working in every later release. All else is reached through the `kraftlog` binary
//! and its JSON output.
#![warn(missing_docs)]

mod advice;
mod anonymize;
mod api;
mod check;
mod cli;
mod compat;
mod config;
mod copies;
mod disk;
mod edit;
mod export;
mod files;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod history;
mod incident;
#[cfg(feature = "network")]
mod live;
mod log;
mod parallel;
mod query;
mod record;
mod release;
mod render;
mod row;
mod shell;
mod source;
mod state;
mod sys;
mod wire;
mod words;

pub use api::{Broker, Change, Error, MetadataLog, Partition, State};
#[doc(hidden)]
pub use cli::main as run_command_line;
