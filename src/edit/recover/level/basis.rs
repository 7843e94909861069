//! The metadata that is to be brought level, and how far it can be trusted.

use crate::config::ServerConfig;
use crate::log::Log;
use crate::state::Image;

/// How much of what the cluster had committed a state is known to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    /// No record is missing.
    Everything,
    /// It holds every broker's own copy of the log. A broker acts on no topic, setting or election beyond that.
    WhatBrokersKnew,
    /// Records of unknown content may be missing.
    Less,
}

#[derive(Debug, Clone, Copy)]
pub struct Basis<'a> {
    pub image: &'a Image,
    /// It counts as [`Knowledge::Less`] if the disks prove that the state is older than they are.
    pub knowledge: Knowledge,
    /// The log that led to the state. It tells which topics were deleted on purpose.
    pub log: &'a Log,
    /// A controller's, for the defaults that the log does not hold.
    pub config: Option<&'a ServerConfig>,
}
