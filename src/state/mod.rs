//! The cluster image. Applying one record to it yields that record's changes, and [`Replay`] does so for a log.

mod apply;
mod by_topic;
mod entity;
mod fields;
mod health;
mod image;
mod lists;
mod lookahead;
mod numbered;
mod observer;
mod partition;
mod problem;
mod records;
mod rejection;
mod releases;
mod replay;
mod restore;
mod selector;
mod sightings;
mod topics;
mod transaction;

pub use by_topic::ByTopic;
pub use entity::{Change, ConfigEntry, Entity, Kind, Quota};
pub use health::{Health, MIN_ISR, PartitionCounts};
pub use image::{Broker, BrokerState, Controller, Image, Leadership, Quorum};
pub use numbered::Numbered;
pub use observer::Observer;
pub use partition::Partition;
pub use problem::{Problem, Problems, RecordPlace};
pub use rejection::Rejection;
pub use replay::Replay;
pub use restore::restore;
pub use selector::{Focus, PartitionPattern, Selector, SelectorError, matches_glob};
pub use sightings::Sightings;
pub use topics::{Topic, Topics};
