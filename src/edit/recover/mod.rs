//! Repairs of a log and its snapshots, and changes to a quorum that cannot meet.

mod copy;
mod endpoints;
mod flawed;
mod layout;
mod log;
mod losses;
mod mend;
mod merge;
mod quorum;
mod snapshots;
mod steps;

pub use endpoints::{NewEndpoint, endpoints};
pub use log::{Cut, log};
pub use quorum::quorum;
pub use snapshots::snapshot;
