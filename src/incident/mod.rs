//! What happened and why: records grouped into incidents, one partition's chain of causes, and two states compared.

mod absences;
mod administration;
pub mod answer;
mod brokers;
mod controllers;
mod counts;
mod detector;
mod disks;
mod effects;
mod event;
mod heartbeat;
mod impact;
mod length;
mod loss;
mod model;
mod partitions;
mod patterns;
mod recorder;
mod spans;
mod store;
mod topic_index;
mod view;
mod weakness;
pub mod why;

pub use counts::{Counts, TroubleCounts};
pub use effects::{Effect, Effects, Ending, Severity};
pub use event::{Administered, Event, Moment, Note, Risk, UncleanSetting, VoterChange, What};
pub use impact::{Downtime, Harm, Impact};
pub use length::Length;
pub use loss::{Doubt, Loss, LostMessages, RiskyElection};
pub use model::{Cause, Failover, Family, Incident, Outage, Pattern, Role, Shape, Stop, Timeline};
pub use recorder::{Detail, NAMED_EVENTS};
pub use topic_index::TopicIndex;
pub use view::{ExplainError, Purpose, Request, View};
pub use weakness::Weakness;
