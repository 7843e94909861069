//! Where two replicas' logs part.
//!
//! Kafka takes two logs to agree up to the end of the last leader epoch that both have, since one leader wrote all of
//! an epoch. That holds for compacted logs too. It fails only if an epoch was used twice, as when a cluster has run on
//! old metadata. So the batches at that point are compared as well, and if they differ the true point is searched for.

use crate::disk::{BatchHeader, PartitionFolder, PartitionLog};
use crate::files::ReadError;
use crate::wire::{LeaderEpoch, PartitionOffset};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parting {
    /// The first offset of the first log that the second lacks or contradicts.
    ///
    /// What the second has merely deleted from its start does not count.
    pub of_first: Option<PartitionOffset>,
    pub of_second: Option<PartitionOffset>,
    /// False if an epoch was used twice and the messages are not at hand. The logs may then agree for longer.
    pub is_exact: bool,
}

/// The first offset of `a` that `b` lacks or contradicts.
pub fn parts_at(a: &PartitionFolder, b: &PartitionFolder) -> Option<PartitionOffset> {
    Parting::between(a, b).of_first
}

impl Parting {
    /// A folder that could not be read parts from none.
    pub fn between(first: &PartitionFolder, second: &PartitionFolder) -> Self {
        let nowhere = Self { of_first: None, of_second: None, is_exact: true };
        let (Some(a), Some(b)) = (&first.log, &second.log) else { return nowhere };
        if std::ptr::eq(first, second) {
            return nowhere;
        }
        let Some(by_epochs) = end_of_shared_epoch(a, b) else {
            let (of_first, of_second) = (without_shared_epoch(a, b), without_shared_epoch(b, a));
            return Self { of_first: within(a, of_first), of_second: within(b, of_second), is_exact: true };
        };
        let pair = Pair { first, second, a, b };
        let (point, is_exact) = match pair.contradiction_before(by_epochs) {
            None => (by_epochs, true),
            Some(differs_at) => {
                let agreed = pair.agreed_before(differs_at);
                pair.search(agreed, differs_at).map_or((agreed, agreed >= differs_at), |point| (point, true))
            }
        };
        Self { of_first: within(a, point), of_second: within(b, point), is_exact }
    }
}

/// The log's first offset at or after `point`.
fn within(log: &PartitionLog, point: PartitionOffset) -> Option<PartitionOffset> {
    (!log.is_empty() && point < log.end_offset).then(|| point.max(log.start_offset))
}

/// Each epoch with its first offset. Messages from before Kafka had epochs count as one more.
fn epoch_starts(log: &PartitionLog) -> impl DoubleEndedIterator<Item = (LeaderEpoch, PartitionOffset)> {
    let oldest = log.landmarks.first().filter(|batch| !batch.has_epoch());
    oldest.map(|batch| (batch.epoch, log.start_offset)).into_iter().chain(log.epochs.iter().copied())
}

/// Each epoch with the offset at which it ends, last first.
fn epoch_ends(log: &PartitionLog) -> impl Iterator<Item = (LeaderEpoch, PartitionOffset)> {
    epoch_starts(log).rev().scan(log.end_offset, |end, (epoch, start)| Some((epoch, std::mem::replace(end, start))))
}

fn end_of_shared_epoch(a: &PartitionLog, b: &PartitionLog) -> Option<PartitionOffset> {
    let ends = epoch_ends(a).filter_map(|(epoch, end)| {
        let (_, others_end) = epoch_ends(b).find(|(other, _)| *other == epoch)?;
        Some(end.min(others_end))
    });
    // The ends fall from one epoch to the next, unless an epoch went back and so appears twice.
    ends.max()
}

/// Up to where `own` may be the past of `other`, which retention has removed there.
fn without_shared_epoch(own: &PartitionLog, other: &PartitionLog) -> PartitionOffset {
    let others_first = epoch_starts(other).next().map(|(epoch, _)| epoch).or(other.highest_epoch);
    let too_new = epoch_starts(own).find(|(epoch, _)| others_first.is_some_and(|first| *epoch > first));
    too_new.map_or(other.start_offset, |(_, start)| start.min(other.start_offset))
}

/// Two folders that could be read, and their logs.
struct Pair<'a> {
    first: &'a PartitionFolder,
    second: &'a PartitionFolder,
    a: &'a PartitionLog,
    b: &'a PartitionLog,
}

impl Pair<'_> {
    fn shared_start(&self) -> PartitionOffset {
        self.a.start_offset.max(self.b.start_offset)
    }

    fn landmark_pairs(&self) -> impl Iterator<Item = (&BatchHeader, &BatchHeader)> {
        self.a.landmarks.iter().flat_map(|own| self.b.landmarks.iter().map(move |other| (own, other)))
    }

    /// An offset before `point` at which the two are known to differ.
    fn contradiction_before(&self, point: PartitionOffset) -> Option<PartitionOffset> {
        let compared = self.shared_start()..point;
        let unlike = self.landmark_pairs().filter(|(own, other)| own.contradicts(other));
        let known = (unlike.map(|(own, other)| own.base_offset.max(other.base_offset)))
            .chain(of_older_epoch(self.a, self.b))
            .chain(of_older_epoch(self.b, self.a))
            .filter(|offset| compared.contains(offset))
            .min();
        if known.is_some() || compared.is_empty() {
            return known;
        }
        // A bundle has no messages to look at, and a damaged folder has been named. The epochs stand for both.
        self.differ_at(point - 1).unwrap_or(false).then_some(point - 1)
    }

    /// The end of the last batch before `offset` that both are known to have.
    fn agreed_before(&self, offset: PartitionOffset) -> PartitionOffset {
        let alike = self.landmark_pairs().filter(|(own, other)| own == other && own.end_offset <= offset);
        alike.map(|(own, _)| own.end_offset).fold(self.shared_start(), PartitionOffset::max)
    }

    /// The first offset at which they differ, given that they agree before `low` and differ at `high`.
    fn search(&self, mut low: PartitionOffset, mut high: PartitionOffset) -> Result<PartitionOffset, ReadError> {
        while low < high {
            let middle = low + (high - low) / 2;
            if self.differ_at(middle)? {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        Ok(high)
    }

    fn differ_at(&self, offset: PartitionOffset) -> Result<bool, ReadError> {
        let batches = self.first.batch_at(offset)?.zip(self.second.batch_at(offset)?);
        Ok(batches.is_some_and(|(own, other)| own.contradicts(&other)))
    }
}

/// The offsets of `own` batches where `other` already has a later epoch. Compaction can only make an epoch seem to
/// begin later, so these are true differences.
fn of_older_epoch<'a>(own: &'a PartitionLog, other: &'a PartitionLog) -> impl Iterator<Item = PartitionOffset> {
    let offsets =
        own.landmarks.iter().filter(|batch| batch.has_epoch()).map(|batch| (batch.epoch, batch.end_offset - 1));
    offsets.filter(|(epoch, offset)| other.epoch_at(*offset) > Some(*epoch)).map(|(_, offset)| offset)
}
