//! What happened and why: records grouped into incidents, one partition's chain of causes, and two states compared.

mod absences;
mod analyst;
mod brokers;
mod changes;
pub mod diff;
mod effects;
mod event;
pub mod evidence;
mod ledger;
mod model;
mod partitions;
mod patterns;
pub mod rows;
pub mod screen;
mod store;
pub mod tell;
mod view;
pub mod why;

pub use effects::{Effect, Effects};
pub use event::{Event, What};
pub use ledger::Detail;
pub use model::{Cause, Incident, Moment, Role, Severity, Timeline};
pub use view::{ExplainError, Request, View};
