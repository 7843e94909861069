//! Who votes in a node's quorum, and which epoch none of them can have used.

use super::error::{EditError, Result};
use crate::config::ServerConfig;
use crate::copies::{EPOCH_MARGIN, SurveyedLog};
use crate::log::Log;
use crate::record::control::{KRaftVersion, Voter, Voters};
use crate::record::{Record, Versioned};
use crate::source::Node;
use crate::state::{Focus, Image, Quorum, Replay, restore};
use crate::wire::{Epoch, NodeId, Offset, Uuid};

/// The highest epoch in any log, snapshot name or `quorum-state`.
pub fn highest_epoch<'a>(copies: impl IntoIterator<Item = (&'a Node, &'a SurveyedLog)>) -> Epoch {
    let promised = |node: &Node| node.quorum_state().ok().flatten().map_or(Epoch(0), |state| state.epoch);
    copies.into_iter().map(|(node, survey)| survey.highest_epoch().max(promised(node))).max().unwrap_or_default()
}

pub fn safe_epoch(highest: Epoch) -> Result<Epoch> {
    highest.0.checked_add(2 * EPOCH_MARGIN).map(|_| highest + EPOCH_MARGIN).ok_or_else(|| {
        EditError::refused(
            format!("epoch {highest} leaves no room for a higher one"),
            "a batch's epoch or a quorum-state is probably damaged; `kraftlog check` finds it",
        )
    })
}

/// The quorum as Kafka sees it: formatting's voters hold until the log or a snapshot names others.
pub fn quorum_of(image: &Image, log: &Log) -> Result<Quorum> {
    let mut quorum = image.quorum.clone();
    if let Some(zero) = log.zero_checkpoint.as_ref().filter(|_| quorum.voters.is_none() && log.snapshots.is_empty()) {
        let formatted = restore(zero, &Focus::NoPartitions)?.0.quorum;
        (quorum.voters, quorum.kraft_version) = (formatted.voters, quorum.kraft_version.or(formatted.kraft_version));
    }
    Ok(quorum)
}

/// The quorum at the log's end. A static one is known only by its elections, which may lie before the snapshot.
pub fn latest_quorum(log: &Log) -> Result<Quorum> {
    let mut replay = Replay::near(log, Offset::MAX, Focus::NoPartitions)?.verifying_earlier_segments();
    replay.advance(Offset::MAX, &mut ())?;
    quorum_of(replay.image(), log)
}

/// The control records that say who votes. A static quorum has none.
pub fn quorum_records(quorum: &Quorum) -> Vec<Versioned<'static>> {
    let Some(level) = quorum.kraft_version.filter(|level| *level > 0) else { return Vec::new() };
    let version = Record::KRaftVersion(KRaftVersion { k_raft_version: level, ..Default::default() });
    [Versioned::new(version, 0)].into_iter().chain(quorum.voters.clone().map(voters_record)).collect()
}

/// The records that make these the voters, after a log with this image.
pub fn records_naming(voters: Vec<Voter<'static>>, image: &Image) -> Vec<Versioned<'static>> {
    match image.quorum.kraft_version {
        Some(1..) => vec![voters_record(voters)],
        _ => quorum_records(&Quorum { kraft_version: Some(1), voters: Some(voters), leadership: None }),
    }
}

fn voters_record(voters: Vec<Voter<'static>>) -> Versioned<'static> {
    Versioned::new(Record::Voters(Voters { voters, ..Default::default() }), 0)
}

/// Node ids, each with its directory id if the quorum is dynamic. Empty if nothing on the node tells.
#[derive(Debug, Clone, Default)]
pub struct Electorate(pub Vec<(NodeId, Uuid)>);

impl Electorate {
    /// Who votes at the node's next start, so a static quorum goes by the configuration first.
    pub fn of(node: &Node, quorum: &Quorum) -> Self {
        if let Some(voters) = &quorum.voters {
            return Self(voters.iter().map(|voter| (voter.voter_id, voter.voter_directory_id)).collect());
        }
        let configured = node.config.as_ref().map(ServerConfig::voter_ids).unwrap_or_default();
        let remembered = node.quorum_state().ok().flatten().map(|state| state.voters).unwrap_or_default();
        let ids = [configured, remembered, quorum.voter_ids()].into_iter().find(|ids| !ids.is_empty());
        Self(ids.into_iter().flatten().map(|id| (id, Uuid::ZERO)).collect())
    }

    /// Adds those who voted before the configuration changed. Their logs still make them a quorum.
    pub fn with_former(mut self, ids: &[NodeId]) -> Self {
        let known = self.ids();
        self.0.extend(ids.iter().filter(|id| !known.contains(id)).map(|id| (*id, Uuid::ZERO)));
        self
    }

    pub fn ids(&self) -> Vec<NodeId> {
        let mut ids: Vec<_> = self.0.iter().map(|(id, _)| *id).collect();
        ids.sort_unstable();
        ids
    }

    pub fn includes(&self, node: &Node) -> bool {
        let fits = |directory: Uuid| directory == Uuid::ZERO || Some(directory) == node.directory_id();
        self.0.iter().any(|(id, directory)| Some(*id) == node.id() && fits(*directory))
    }

    pub fn is_only(&self, node: &Node) -> bool {
        self.0.len() == 1 && self.includes(node)
    }

    /// The voters that are none of `nodes`.
    pub fn without<'a>(&self, nodes: impl IntoIterator<Item = &'a Node>) -> Vec<NodeId> {
        let present: Vec<_> = nodes.into_iter().filter(|node| self.includes(node)).filter_map(Node::id).collect();
        self.ids().into_iter().filter(|id| !present.contains(id)).collect()
    }
}
