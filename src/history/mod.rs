//! The log in time: its records with their context, each entity's changes, and what those mean.

mod election;
pub mod event;
mod follow;
mod journal;
mod load;
pub mod rows;
pub mod stats;
mod steps;
mod summary;

pub use election::Election;
pub use follow::{Follower, Upheaval};
pub use journal::{Fate, Journal, Line, Query, Visitor, concerns};
pub use load::Load;
pub use steps::{Scope, Step, trace};
pub use summary::Summary;
