//! Reads Apache Kafka's KRaft metadata log.

mod advice;
mod check;
mod cli;
mod datalog;
mod edit;
mod format;
mod history;
mod incident;
#[cfg(feature = "network")]
mod live;
mod parallel;
mod record;
mod render;
mod report;
mod row;
mod shell;
mod state;
mod storage;
mod wire;
mod words;

#[doc(hidden)]
pub use cli::main as run_command_line;
