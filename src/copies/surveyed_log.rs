//! A log as the sound runs that its survey found. Copies are compared in this form, and repairs cut and join it.

use super::Survey;
use super::epochs::Epochs;
use super::runs::{self, Overlap, Run};
use crate::files::ReadError;
use crate::log::{Damage, Log, SnapshotId};
use crate::source::Node;
use crate::wire::{Epoch, Offset};

#[derive(Debug, Clone)]
pub struct SurveyedLog {
    pub log: Log,
    /// In the order of their offsets, without overlaps.
    pub runs: Vec<Run>,
    /// In the segments.
    pub damage: Vec<Damage>,
    /// Of every sound batch, also those that no run holds.
    pub epochs: Epochs,
}

impl SurveyedLog {
    /// Surveys a log by itself, and takes it [as it is stored](Self::as_stored).
    pub fn of(log: &Log) -> Result<Self, ReadError> {
        Ok(Self::as_stored(&Survey::for_repair(&Node::of_log(log.clone()))?))
    }

    /// With every snapshot, and every epoch as it is stored, which is how Kafka will take it.
    pub fn as_stored(survey: &Survey<'_>) -> Self {
        Self {
            log: survey.node.log.clone(),
            runs: survey.runs.dependable().to_vec(),
            damage: survey.damage.iter().chain(&survey.epoch_fall).cloned().collect(),
            epochs: survey.epochs.clone(),
        }
    }

    /// With only the sound snapshots, and the epochs that the witnesses bear out.
    pub(super) fn as_verified(survey: &Survey<'_>) -> Self {
        let mut verified = Self::as_stored(survey);
        verified.log.snapshots = survey.sound_snapshots().cloned().collect();
        verified.runs = runs::corrected(survey.runs.all(), &survey.epochs.stretches);
        verified
    }

    /// How far the copy reaches, in the order by which Raft elects: last epoch, then end offset.
    pub fn reach(&self) -> (Epoch, Offset) {
        let snapshots = self.log.snapshots.iter().map(|snapshot| (snapshot.id.epoch, snapshot.id.end_offset));
        snapshots.chain(self.runs.last().map(|last| (last.epoch, last.offsets.end))).max().unwrap_or_default()
    }

    /// The offset of the next record.
    pub fn end(&self) -> Offset {
        self.reach().1
    }

    pub fn highest_epoch(&self) -> Epoch {
        self.runs.iter().map(|run| run.epoch).fold(self.reach().0, Epoch::max)
    }

    pub fn epoch_starts(&self) -> impl Iterator<Item = (Epoch, Offset)> {
        self.runs.iter().map(|run| (run.epoch, run.offsets.start))
    }

    /// The epoch of the last record before `end`, if the copy tells.
    pub fn epoch_before(&self, end: Offset) -> Option<Epoch> {
        let run = runs::holding(&self.runs, end - 1).map(|run| run.epoch);
        run.or_else(|| self.log.snapshots.iter().find(|known| known.id.end_offset == end).map(|known| known.id.epoch))
    }

    /// Where no batches meet, a snapshot's name can still show agreement or a difference.
    pub fn overlap(&self, other: &Self) -> Result<Overlap, ReadError> {
        let mut overlap = runs::overlap(&self.runs, &other.runs)?;
        let mut named: Vec<SnapshotId> = self.log.snapshots.iter().chain(&*other.log.snapshots).map(|s| s.id).collect();
        named.sort_unstable();
        for SnapshotId { end_offset, epoch } in named {
            let Some(epochs) = self.epoch_before(end_offset).zip(other.epoch_before(end_offset)) else { continue };
            if overlap.parts_at.is_some_and(|offset| offset < end_offset) {
                break;
            } else if epochs == (epoch, epoch) {
                overlap.agreed_until = overlap.agreed_until.max(Some(end_offset));
            } else if overlap.agreed_until < Some(end_offset) {
                (overlap.parts_at, overlap.is_fork) = (Some(end_offset - 1), false);
            }
        }
        Ok(overlap)
    }
}
