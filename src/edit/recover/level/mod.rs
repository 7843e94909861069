//! Brings a metadata state level with the brokers' disks.
//!
//! A broker trusts the metadata over its own disks. It sets aside a folder that the metadata does not give it, cuts
//! its log back to the leader's, and applies whatever retention the metadata states. So before any broker starts on
//! metadata that may be old, the metadata has to be made to say what the disks hold.

mod basis;
mod describe;
mod disks;
mod internal;
mod leveller;
mod outcome;
mod partition;
mod past;
mod settings;
mod topics;

pub use basis::{Basis, Knowledge};
pub use disks::Disks;
pub use internal::Internal;
pub use leveller::{Revival, level, revive};
pub use past::Past;
pub use settings::is_true;
