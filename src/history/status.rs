//! One node at a glance: what `status` reports.

use crate::files::ReadError;
use crate::log::point::earliest_state;
use crate::log::{Mark, PointError, QuorumState};
use crate::record::MetadataVersion;
use crate::source::Node;
use crate::state::{BrokerState, Focus, Image, PartitionCounts, Replay, restore};
use crate::wire::{NodeId, Offset};

pub struct Summary {
    pub node: Node,
    /// Run to the end of the log, unless [another point](Self::with_state_at) was asked for.
    pub replay: Replay,
    pub first: Option<Mark>,
    /// The log's last record, or the end of a snapshot that reaches further.
    pub last: Option<Mark>,
    /// The earliest offset whose state can be rebuilt. It means nothing without a [last offset](Self::last_offset).
    pub earliest_state: Offset,
    pub partitions: PartitionCounts,
    pub quorum_state: Option<QuorumState>,
    /// What the directory was formatted with, while its log does not yet say.
    pub bootstrap_version: Option<MetadataVersion>,
    /// Side files that are there but cannot be read.
    pub unreadable: Vec<ReadError>,
}

impl Summary {
    /// Verifies every segment, and replays from the newest sound snapshot.
    pub fn of(node: Node) -> Result<Self, PointError> {
        let log = &node.log;
        let mut replay = Replay::near(log, Offset::MAX, Focus::Everything)?.verifying_earlier_segments();
        replay.advance(Offset::MAX, &mut ())?;
        let mut unreadable: Vec<ReadError> = node.disks.iter().filter_map(|disk| disk.read_meta().err()).collect();
        let quorum_state = node.quorum_state().map_err(|error| unreadable.push(error)).ok().flatten();
        let mut bootstrap_version = None;
        if replay.image().metadata_version().is_none() {
            for checkpoint in node.bootstrap_checkpoint()?.iter().chain(&log.zero_checkpoint) {
                bootstrap_version =
                    restore(checkpoint, &Focus::NoPartitions)?.0.metadata_version().or(bootstrap_version);
            }
        }
        let first = log.first_record()?;
        let earliest_state = earliest_state(log)?.max(Offset::ZERO);
        let partitions = replay.image().partition_counts();
        let last = replay.last;
        Ok(Self { node, replay, first, last, earliest_state, partitions, quorum_state, bootstrap_version, unreadable })
    }

    /// Takes the cluster's state from an earlier offset. What is said of the files and their damage stays.
    pub fn with_state_at(mut self, offset: Offset) -> Result<Self, PointError> {
        let problems = std::mem::take(&mut self.replay.problems);
        self.replay = Replay::near(&self.node.log, offset, Focus::Everything)?.verifying_earlier_segments();
        self.replay.advance(offset, &mut ())?;
        self.replay.problems = problems;
        self.partitions = self.image().partition_counts();
        Ok(self)
    }

    pub fn image(&self) -> &Image {
        self.replay.image()
    }

    /// `None` for an empty log, and for a renamed snapshot.
    pub fn last_offset(&self) -> Option<Offset> {
        self.last.map(|last| last.offset).filter(|offset| *offset != Offset::UNKNOWN)
    }

    /// The last offset that is certainly committed. Only committed records go into a snapshot.
    pub fn committed_through(&self) -> Option<Offset> {
        self.node.log.snapshots.iter().rfind(|snapshot| snapshot.is_named).map(|snapshot| snapshot.last_offset())
    }

    pub fn brokers(&self, state: BrokerState) -> Vec<NodeId> {
        self.image().brokers.values().filter(|broker| broker.state() == state).map(|broker| broker.id()).collect()
    }

    /// From the log, or else from a static quorum's `quorum-state`.
    pub fn voters(&self) -> Vec<NodeId> {
        let mut voters = self.image().quorum.voter_ids();
        if voters.is_empty() {
            voters.extend(self.quorum_state.iter().flat_map(|state| &state.voters));
            voters.sort_unstable();
        }
        voters
    }

    /// Whether the voters are kept in the log. `None` if the part of the log that would say so is gone or hidden.
    pub fn is_dynamic(&self) -> Option<bool> {
        let (quorum, state) = (&self.image().quorum, self.quorum_state.as_ref());
        if quorum.kraft_version > Some(0) || quorum.voters.is_some() || state.is_some_and(|state| state.version > 0) {
            return Some(true);
        }
        let hides_records = self.node.log.unshown.is_some_and(|unshown| unshown.control_records > 0);
        let is_all_known = self.replay.holes.is_empty() && !hides_records;
        (is_all_known || state.is_some()).then_some(false)
    }

    pub fn problem_count(&self) -> u64 {
        self.replay.problems.count() + self.unreadable.len() as u64
    }
}
