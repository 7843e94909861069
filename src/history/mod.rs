//! The log in time: its records with their context, each entity's changes, and what those mean.

pub mod describe;
mod election;
mod event;
mod journal;
mod load;
pub mod rows;
pub mod stats;
mod status;
mod steps;
mod tail;

pub use election::Election;
pub use event::{EventKind, Reassignment, ValueChange};
pub use journal::{Journal, Line, Query, Visitor, concerns};
pub use load::Load;
pub use status::Summary;
pub use steps::{Scope, Step, Trace, trace};
pub use tail::{Discontinuity, Tail};
