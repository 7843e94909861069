//! Repairs of a log and its snapshots, and changes to a quorum that cannot meet.

mod carry;
mod catch_up;
mod copy;
mod cut;
mod endpoints;
mod flawed;
mod folders;
mod gaps;
mod group_offsets;
mod install;
mod layout;
mod level;
mod log;
mod losses;
mod lost;
mod mend;
mod merge;
mod own_copy;
mod quorum;
mod rebuild;
mod removal;
mod repair;
mod restorer;
mod snapshots;
mod start;
mod steps;
mod survivors;
mod topic;

pub use cut::Cut;
pub use endpoints::{NewEndpoint, endpoints};
pub use folders::folders;
pub use install::{install, set_aside};
pub use log::{LogRequest, log};
pub use quorum::{QuorumRequest, quorum};
pub use snapshots::snapshot;
pub use topic::{TopicRequest, topic};
