//! Changes in time: what each one means, and what they add up to.

mod election;
pub mod event;

pub use election::Election;
