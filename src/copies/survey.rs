//! One pass over a node's batches, without replaying them. All that judges a copy starts from it.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use super::epochs::Epochs;
use super::indexes::IndexCheck;
use super::runs::Runs;
use crate::config::ServerConfig;
use crate::files::ReadError;
use crate::log::batch::MAGIC;
use crate::log::{Batch, Damage, DamageKind, Entry, EpochCheckpoint, QuorumState, Snapshot, names};
use crate::record::Record;
use crate::record::control::Voter;
use crate::record::field::Field;
use crate::source::Node;
use crate::wire::{Epoch, NodeId, Offset};

/// A hopeless file must not fill memory or the screen.
const DAMAGE_KEPT: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Ranking,
    /// Also checks the indexes.
    Checking,
    /// Also checks the indexes, and collects the runs.
    Comparing,
    /// Collects the runs, and all damage.
    Repairing,
}

pub struct Survey<'a> {
    pub node: &'a Node,
    /// The first damaged places in the segments, in order. Epochs are judged in [`Self::epochs`].
    pub damage: Vec<Damage>,
    pub further_damage: u64,
    /// The first place where the stored epochs go back.
    pub epoch_fall: Option<Damage>,
    /// The first damage at which Kafka's recovery cuts the log.
    pub cut: Option<Damage>,
    /// The first offset after the newest sound snapshot that this copy lacks, though it goes on past it.
    pub first_hole: Option<Offset>,
    pub epochs: Epochs,
    pub checkpoint: EpochCheckpoint,
    /// `None` if the file is missing or malformed.
    pub quorum_state: Option<QuorumState>,
    /// Each snapshot, oldest first, with its first damage.
    pub snapshots: Vec<(&'a Snapshot, Option<Damage>)>,
    pub stale_indexes: Vec<PathBuf>,
    /// The latest voter set of a dynamic quorum.
    pub stored_voters: Option<Vec<Voter<'static>>>,
    /// The voters of the last election.
    pub electors: Vec<NodeId>,
    /// Empty if the node is checked alone.
    pub runs: Runs,
    purpose: Purpose,
}

impl<'a> Survey<'a> {
    pub fn of_all(nodes: &[&'a Node]) -> Result<Vec<Self>, ReadError> {
        let purpose = if nodes.len() > 1 { Purpose::Comparing } else { Purpose::Checking };
        nodes.iter().map(|node| Self::of(node, purpose)).collect()
    }

    pub(super) fn for_ranking(node: &'a Node) -> Result<Self, ReadError> {
        Self::of(node, Purpose::Ranking)
    }

    pub fn for_repair(node: &'a Node) -> Result<Self, ReadError> {
        Self::of(node, Purpose::Repairing)
    }

    fn of(node: &'a Node, purpose: Purpose) -> Result<Self, ReadError> {
        let checkpoint = node.partition.as_ref().and_then(|folder| folder.file(names::LEADER_EPOCH_CHECKPOINT));
        let checkpoint = checkpoint.and_then(|file| EpochCheckpoint::parse(&file.read_small().ok()?).ok());
        let mut survey = Self {
            node,
            damage: Vec::new(),
            further_damage: 0,
            epoch_fall: None,
            cut: None,
            first_hole: None,
            epochs: Epochs::default(),
            checkpoint: checkpoint.unwrap_or_default(),
            quorum_state: node.quorum_state().ok().flatten(),
            snapshots: Vec::new(),
            stale_indexes: Vec::new(),
            stored_voters: None,
            electors: Vec::new(),
            runs: Runs::new(&node.log),
            purpose,
        };
        if let Some(zero) = &node.log.zero_checkpoint {
            survey.read_snapshot(zero)?;
        }
        for snapshot in node.log.snapshots.iter() {
            let damage = survey.read_snapshot(snapshot)?;
            survey.snapshots.push((snapshot, damage));
        }
        survey.read_segments()?;
        survey.epochs.verify(&survey.checkpoint, survey.quorum_state.as_ref().map(|state| state.epoch));
        Ok(survey)
    }

    fn read_snapshot(&mut self, snapshot: &Snapshot) -> Result<Option<Damage>, ReadError> {
        let mut first = None;
        snapshot.scan(|entry| {
            match entry {
                Entry::Batch { batch, .. } if batch.is_control() => _ = self.read_control(&batch, true),
                Entry::Batch { .. } => {}
                Entry::Damage(damage) => _ = first.get_or_insert(*damage),
            }
            Continue(())
        })?;
        Ok(first)
    }

    fn read_segments(&mut self) -> Result<(), ReadError> {
        let (log, covered) = (&self.node.log, self.sound_snapshot_end());
        let checks_indexes = matches!(self.purpose, Purpose::Checking | Purpose::Comparing);
        let collects_runs = matches!(self.purpose, Purpose::Comparing | Purpose::Repairing);
        let mut indexes = if checks_indexes { IndexCheck::new(self.node) } else { IndexCheck::default() };
        log.scan(log.first_place(), |entry| {
            match entry {
                Entry::Batch { batch, place, file } => {
                    let is_election = batch.is_control() && self.read_control(&batch, batch.base_offset >= covered);
                    self.epochs.add(&batch, place, is_election);
                    indexes.pass(&batch, place);
                    if batch.magic() != MAGIC {
                        self.pass_wrong_magic(&batch);
                    }
                    if collects_runs {
                        self.runs.add(&batch, place, file, is_election);
                    }
                }
                Entry::Damage(damage) => self.add_damage(*damage, covered),
            }
            Continue(())
        })?;
        self.stale_indexes = indexes.finish();
        Ok(())
    }

    /// Returns whether the batch holds an election.
    #[cold]
    fn read_control(&mut self, batch: &Batch<'_>, is_latest: bool) -> bool {
        let mut is_election = false;
        // Records that cannot be read are the replay's to report.
        let _ = batch.for_each_record(|raw| match raw.decode().map(|decoded| decoded.record) {
            Ok(Record::LeaderChange(election)) => {
                is_election = true;
                self.electors = election.voters.iter().map(|voter| voter.voter_id).collect();
                self.electors.sort_unstable();
            }
            Ok(Record::Voters(record)) if is_latest => self.stored_voters = Some(record.voters.into_owned()),
            _ => {}
        });
        is_election
    }

    #[cold]
    fn add_damage(&mut self, damage: Damage, covered: Offset) {
        use DamageKind::*;
        self.runs.pass_damage(&damage);
        if matches!(damage.kind, TornTail | ZeroedTail | BadCrc | Garbage | BadFraming) {
            self.cut.get_or_insert_with(|| damage.clone());
        }
        if damage.loses_records() && damage.resumes_at.is_some_and(|resumes_at| resumes_at > covered) {
            self.first_hole.get_or_insert(damage.offset.max(covered));
        }
        match damage.kind {
            EpochGoesBack { .. } => _ = self.epoch_fall.get_or_insert(damage),
            _ if self.damage.len() < DAMAGE_KEPT || self.purpose == Purpose::Repairing => self.damage.push(damage),
            _ => self.further_damage += 1,
        }
    }

    /// Kafka's recovery takes any higher magic byte for the current one, and so does not cut there.
    #[cold]
    fn pass_wrong_magic(&mut self, batch: &Batch<'_>) {
        let has_length = Batch::declared_size(batch.bytes()) == Some(batch.bytes().len());
        if has_length && batch.magic().cast_signed() > MAGIC.cast_signed() {
            self.cut.take_if(|cut| cut.kind == DamageKind::BadFraming && cut.offset == batch.base_offset);
        }
    }

    /// The offset after the last sound batch, or where an empty log starts. `None` without a segment.
    pub fn log_end(&self) -> Option<Offset> {
        let last_base = self.node.log.segments.last().map(|segment| segment.base_offset);
        self.epochs.stretches.last().map(|last| last.end_offset).max(last_base)
    }

    /// Where Kafka resumes the log: at the end of the newest snapshot, sound or not.
    pub fn covered(&self) -> Offset {
        self.node.log.snapshots.last().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset)
    }

    /// Oldest first.
    pub fn sound_snapshots(&self) -> impl DoubleEndedIterator<Item = &'a Snapshot> {
        self.snapshots.iter().filter(|(snapshot, damage)| damage.is_none() && snapshot.is_named).map(|(it, _)| *it)
    }

    pub fn sound_snapshot_end(&self) -> Offset {
        self.sound_snapshots().next_back().map_or(Offset::ZERO, |snapshot| snapshot.id.end_offset)
    }

    /// The verified last epoch and the end offset, counting snapshots. Raft ranks logs by this pair.
    pub fn reach(&self) -> (Epoch, Offset) {
        let log = self.epochs.stretches.last().map(|last| (last.epoch, last.end_offset));
        let snapshots = self.sound_snapshots().map(|snapshot| (snapshot.id.epoch, snapshot.id.end_offset));
        snapshots.chain(log).max().unwrap_or_default()
    }

    pub fn is_damaged(&self) -> bool {
        let stretches = &self.epochs.stretches;
        !self.damage.is_empty()
            || stretches.iter().any(|stretch| stretch.epoch != stretch.stored_epoch)
            || !stretches.is_sorted_by_key(|stretch| stretch.epoch)
            || self.snapshots.last().is_some_and(|(_, damage)| damage.is_some())
    }

    /// Whose majority committed this log's records, sorted. Empty if nothing tells.
    ///
    /// The configuration is the last witness, since it may have changed since. An edit asks who will vote, and puts it first.
    pub fn voters(&self) -> Vec<NodeId> {
        let witnesses = [
            self.stored_voters.iter().flatten().map(|voter| voter.voter_id).collect(),
            self.electors.clone(),
            self.quorum_state.iter().flat_map(|state| state.voters.clone()).collect(),
            self.node.config.iter().flat_map(ServerConfig::voter_ids).collect(),
        ];
        let mut voters: Vec<NodeId> = witnesses.into_iter().find(|ids| !ids.is_empty()).unwrap_or_default();
        voters.sort_unstable();
        voters.dedup();
        voters
    }

    /// Whether this log's voter set has the node. A dynamic one also goes by the directory id.
    pub fn has_voter(&self, node: &Node) -> bool {
        let Some(id) = node.id() else { return false };
        let stored = self.stored_voters.iter().flatten().find(|voter| voter.voter_id == id);
        let directories = stored.map(|voter| voter.voter_directory_id).zip(node.directory_id());
        self.voters().contains(&id)
            && directories.is_none_or(|(stored, own)| stored == own || stored.is_reserved_directory())
    }

    /// The verified epoch of the record at `offset`, if a batch or a snapshot's name tells.
    pub fn epoch_at(&self, offset: Offset) -> Option<Epoch> {
        let snapshot = || self.sound_snapshots().find(|snapshot| snapshot.last_offset() == offset);
        self.epochs.at(offset).or_else(|| Some(snapshot()?.id.epoch))
    }

    /// The offset before which the copy shows by itself that all is committed.
    ///
    /// Only committed records get into a snapshot, or into a copy that `fetch` makes.
    pub fn proven_end(&self) -> Offset {
        if self.node.is_fetched() {
            return self.reach().1;
        }
        self.sound_snapshot_end().max(self.epochs.committed_end())
    }

    pub fn segment_path(&self, base_offset: Offset) -> &'a Path {
        let log = &self.node.log;
        log.segment(base_offset).map_or(&log.path, |it| &it.file.path)
    }
}
