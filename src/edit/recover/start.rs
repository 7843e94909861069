//! The log that a recovered quorum starts from, before anything is appended to it.

use std::collections::{BTreeMap, BTreeSet};

use crate::copies::SurveyedLog;
use crate::edit::patch::Patch;
use crate::edit::voters::Electorate;
use crate::record::Versioned;
use crate::state::Image;
use crate::sys::Ownership;
use crate::wire::{Epoch, NodeId};

#[derive(Debug)]
pub struct Start {
    /// The files of its `__cluster_metadata-0`.
    pub patch: Patch,
    pub survey: SurveyedLog,
    /// The data records that must come first. Only an empty log needs any.
    pub opening: Vec<Versioned<'static>>,
    /// The state after those.
    pub image: Image,
    pub is_dynamic: bool,
    /// In any copy.
    pub highest_epoch: Epoch,
    /// Those who voted until now.
    pub electorate: Electorate,
    pub followers: Followers,
    pub ownership: Ownership,
}

/// The nodes whose own copies were given, as those compare with the new log.
#[derive(Debug, Default)]
pub struct Followers {
    /// Their copies hold nothing committed that it lacks.
    pub checked: BTreeSet<NodeId>,
    /// Their copies may. Each has its label.
    pub ahead: BTreeMap<NodeId, String>,
}
