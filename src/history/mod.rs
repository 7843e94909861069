//! The log in time: its records with their context, each entity's changes, and what those mean.

pub mod describe;
mod election;
mod event;
mod follow;
mod journal;
mod load;
pub mod rows;
pub mod stats;
mod status;
mod steps;

pub use election::Election;
pub use event::{EventKind, Reassignment, ValueChange};
pub use follow::{Discontinuity, Follower};
pub use journal::{Journal, Line, Query, Visitor, concerns};
pub use load::Load;
pub use status::Summary;
pub use steps::{Scope, Step, trace};
