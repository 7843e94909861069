//! The epochs of a log, and which of them can be believed.
//!
//! No checksum covers a batch's epoch. Its witnesses are the batches around it, the LeaderChange record with which each
//! leader begins, `leader-epoch-checkpoint` and `quorum-state`.

use crate::log::{Batch, EpochCheckpoint, Place};
use crate::wire::{Epoch, Offset};

/// How far an edit leaps. Nodes that it was not shown may have held elections since, and reusing an epoch forks a log.
pub const EPOCH_MARGIN: i32 = 1000;

/// Consecutive batches with one epoch. An election begins a new stretch, so a batch with a wrong epoch is one by itself.
#[derive(Debug, Clone)]
pub struct Stretch {
    pub start: Place,
    pub end_offset: Offset,
    pub stored_epoch: Epoch,
    /// The stored one, unless the witnesses say otherwise.
    pub epoch: Epoch,
    /// Whether the witnesses only cast doubt on the stored epoch.
    pub is_doubt: bool,
    pub begins_with_election: bool,
    pub has_data: bool,
    is_one_batch: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Epochs {
    pub stretches: Vec<Stretch>,
}

impl Epochs {
    #[inline(always)]
    pub fn add(&mut self, batch: &Batch<'_>, place: Place, is_election: bool) {
        match self.stretches.last_mut().filter(|last| last.stored_epoch == batch.epoch() && !is_election) {
            Some(last) => {
                (last.end_offset, last.is_one_batch) = (batch.end_offset(), false);
                last.has_data |= !batch.is_control();
            }
            None => self.stretches.push(Stretch {
                start: place,
                end_offset: batch.end_offset(),
                stored_epoch: batch.epoch(),
                epoch: batch.epoch(),
                is_doubt: false,
                begins_with_election: is_election,
                has_data: !batch.is_control(),
                is_one_batch: true,
            }),
        }
    }

    /// Corrects each lone batch that the witnesses contradict.
    pub fn verify(&mut self, checkpoint: &EpochCheckpoint, quorum_epoch: Option<Epoch>) {
        for index in 0..self.stretches.len() {
            let (earlier, rest) = self.stretches.split_at_mut(index);
            let Some((lone, later)) = rest.split_first_mut().filter(|(stretch, _)| stretch.is_one_batch) else {
                continue;
            };
            let listed = checkpoint.epoch_at(lone.start.offset);
            let is_listed_rise = |before: &Stretch| listed == Some(lone.epoch) && lone.epoch > before.epoch;
            match (earlier.last(), later.is_empty()) {
                (before, false) => lone.epoch = between(before, lone, later, checkpoint),
                (Some(before), true) if lone.epoch < before.epoch && !before.is_one_batch => lone.epoch = before.epoch,
                // A tool may append at a new epoch without an election, but hardly at one that is a single bit away.
                (Some(before), true)
                    if is_one_bit_off(before.epoch, lone.epoch) && lone.has_data && !is_listed_rise(before) =>
                {
                    lone.is_doubt = lone.epoch > before.epoch && quorum_epoch.is_none_or(|seen| seen >= lone.epoch);
                    lone.epoch = before.epoch;
                }
                // A node stores an election before it takes any record of that epoch.
                (_, true) if lone.begins_with_election && quorum_epoch.is_some_and(|seen| seen < lone.epoch) => {
                    let starts_here = |epoch: &Epoch| checkpoint.0.contains(&(*epoch, lone.start.offset));
                    lone.epoch = listed.filter(starts_here).unwrap_or(lone.epoch);
                }
                _ => {}
            }
        }
    }

    /// The verified epoch of the record at `offset`, if the log reaches from before it to after it.
    pub fn at(&self, offset: Offset) -> Option<Epoch> {
        let begun = &self.stretches[..self.stretches.partition_point(|stretch| stretch.start.offset <= offset)];
        begun.last().filter(|stretch| offset < stretch.end_offset).map(|stretch| stretch.epoch)
    }

    /// Whether the first epoch above `epoch` was elected by the same voters, which proves that what this log lacks of
    /// `epoch` was never committed. `epoch_before` gives the epoch of the record before an offset.
    ///
    /// An epoch that an edit wrote begins without an election, and a recovered static quorum holds its own after a leap.
    pub fn has_election_after(&self, epoch: Epoch, epoch_before: impl Fn(Offset) -> Option<Epoch>) -> bool {
        self.stretches.iter().find(|stretch| stretch.epoch > epoch).is_some_and(|successor| {
            let before = epoch_before(successor.start.offset).unwrap_or(epoch);
            successor.begins_with_election && successor.epoch - before < EPOCH_MARGIN
        })
    }

    /// The offset before which the log itself shows all to be committed: a controller writes only once it has seen
    /// everything before its election committed.
    pub fn committed_end(&self) -> Offset {
        let has_led = |stretch: &&Stretch| stretch.begins_with_election && stretch.has_data;
        self.stretches.iter().rfind(has_led).map_or(Offset::ZERO, |stretch| stretch.start.offset)
    }
}

/// The right epoch of a lone batch that others follow.
fn between(before: Option<&Stretch>, lone: &Stretch, later: &[Stretch], checkpoint: &EpochCheckpoint) -> Epoch {
    let (stored, after) = (lone.epoch, &later[0]);
    let (least, most) = (before.map_or(Epoch(0), |before| before.epoch), after.epoch);
    let listed = checkpoint.epoch_at(lone.start.offset);
    let is_vouched_for = listed == Some(stored) || later.get(1).is_some_and(|next| next.epoch == stored);
    if least > most || stored > least && after.is_one_batch && is_vouched_for {
        // If anything is wrong, it is the next stretch.
        return stored;
    }
    let listed = listed.filter(|listed| (least..=most).contains(listed));
    let opens_next = lone.begins_with_election && !after.begins_with_election;
    let repeats_election = opens_next && before.is_some_and(|it| it.begins_with_election && it.epoch == stored);
    if !(least..=most).contains(&stored) || repeats_election {
        return if opens_next { most } else { listed.unwrap_or(if before.is_some() { least } else { most }) };
    }
    // A checkpoint that is merely behind is no witness.
    let is_current = checkpoint.epoch_at(after.start.offset) == Some(most);
    listed.filter(|listed| is_current && is_one_bit_off(*listed, stored)).unwrap_or(stored)
}

fn is_one_bit_off(a: Epoch, b: Epoch) -> bool {
    (a.0 ^ b.0).count_ones() == 1
}
