//! What happened and why: records grouped into incidents, one partition's chain of causes, and two states compared.

mod absences;
mod administration;
mod brokers;
mod controllers;
mod detector;
mod effects;
mod event;
mod model;
mod partitions;
mod patterns;
mod recorder;
mod store;
mod view;
pub mod why;

pub use effects::{Effect, Effects, Ending, Severity};
pub use event::{Administered, Event, Moment, Note, Risk, VoterChange, What};
pub use model::{Cause, Failover, Family, Incident, Outage, Pattern, Role, Shape, Stop, Timeline};
pub use recorder::{Detail, NAMED_EVENTS};
pub use view::{ExplainError, Purpose, Request, View};
