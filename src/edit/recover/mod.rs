//! Repairs of a log and its snapshots, and changes to a quorum that cannot meet.

mod catch_up;
mod copy;
mod endpoints;
mod flawed;
mod folders;
mod install;
mod layout;
mod level;
mod log;
mod losses;
mod mend;
mod merge;
mod quorum;
mod rebuild;
mod snapshots;
mod start;
mod steps;
mod survivors;
mod topic;

pub use endpoints::{NewEndpoint, endpoints};
pub use folders::folders;
pub use install::{install, set_aside};
pub use log::{Cut, log};
pub use quorum::{QuorumRequest, quorum};
pub use snapshots::snapshot;
pub use topic::{TopicRequest, topic};
