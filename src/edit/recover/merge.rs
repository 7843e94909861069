//! Takes from another copy what one lacks, but only where Raft's rules prove that the two tell one history.
//!
//! Two logs that hold the same batch at an offset are alike in all that comes before it.

use std::ops::Range;

use super::copy::VettedCopy;
use crate::check::describe_records;
use crate::copies::runs::{self, Run};
use crate::copies::{SurveyedLog, committed_offset};
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::log::Snapshot;
use crate::source::Node;
use crate::wire::{Epoch, Offset};
use crate::words;

/// One node's history with the others' parts worked in.
pub struct Merged<'a> {
    own: &'a VettedCopy,
    /// Its log has the node's own snapshots, as far as they still belong to the history.
    pub survey: SurveyedLog,
    /// Other copies' snapshots of this history, each with its node's label.
    pub offered: Vec<(Snapshot, String)>,
    /// The offsets that came from other copies.
    pub taken: Vec<(Range<Offset>, String)>,
    pub leap: Option<Leap<'a>>,
}

/// A step to the later snapshot of a copy that holds nothing where the history so far ends.
#[derive(Clone, Copy)]
pub struct Leap<'a> {
    pub to: &'a VettedCopy,
    /// The last epoch and the end offset of the history so far.
    pub from: (Epoch, Offset),
}

impl Leap<'_> {
    /// Whether the leader of the last record went on into the other copy. It never takes back its own records.
    pub fn is_within_epoch(&self) -> bool {
        let ((epoch, end), theirs) = (self.from, &self.to.survey);
        let runs = theirs.runs.iter().map(|run| (run.epoch, run.offsets.end));
        let snapshots = theirs.log.snapshots.iter().map(|snapshot| (snapshot.id.epoch, snapshot.id.end_offset));
        runs.chain(snapshots).any(|(their_epoch, their_end)| their_epoch == epoch && their_end > end)
    }
}

impl<'a> Merged<'a> {
    pub fn of(own: &'a VettedCopy, others: &[&'a VettedCopy], report: &mut Report) -> Result<Self> {
        let mut merged = Self { own, survey: own.survey.clone(), offered: Vec::new(), taken: Vec::new(), leap: None };
        merged.take_from_all(others.to_vec(), report)?;
        Ok(merged)
    }

    /// Gives up all from `end` on, which lies behind a hole. Shorter copies may then be the ones that reach further.
    pub fn restart_at(&mut self, end: Offset, others: &[&'a VettedCopy], report: &mut Report) -> Result {
        let mut usable = Vec::new();
        for other in others {
            usable.extend(self.survey.overlap(&other.survey)?.parts_at.is_none().then_some(*other));
        }
        self.survey.runs = runs::within(&self.survey.runs, Offset::ZERO..end)?;
        self.taken.retain(|(offsets, _)| offsets.start < end);
        self.take_from_all(usable, report)
    }

    fn take_from_all(&mut self, mut others: Vec<&'a VettedCopy>, report: &mut Report) -> Result {
        others.sort_by_key(|other| std::cmp::Reverse(other.rank));
        // What one copy fills in can be the proof for the next, so they get a second turn. A leap is the last resort.
        for may_leap in [false, true] {
            for other in others.iter().chain(&others) {
                let leap = self.leap_to(other);
                if leap.is_none() || may_leap {
                    self.leap = self.leap.or(leap);
                    self.take_from(other, report)?;
                }
            }
        }
        Ok(())
    }

    fn leap_to(&self, other: &'a VettedCopy) -> Option<Leap<'a>> {
        let from @ (_, end) = self.survey.reach();
        let is_beyond = end > Offset::ZERO && other.reach() > from && other.covered() > end;
        (is_beyond && other.survey.epoch_before(end).is_none()).then_some(Leap { to: other, from })
    }

    fn take_from(&mut self, other: &VettedCopy, report: &mut Report) -> Result {
        let overlap = self.survey.overlap(&other.survey)?;
        let is_ahead = other.reach() > self.survey.reach();
        if let Some(offset) = overlap.parts_at {
            let behind = if is_ahead { self.own } else { other };
            if overlap.is_fork || behind.covered() > offset {
                let (ours, theirs) = (self.own.node.label(), other.node.label());
                return refuse(
                    format!("{ours} and {theirs} have forked: each holds its own committed record at offset {offset}"),
                    "`kraftlog compare` shows both histories; give only copies of the one to keep, and wipe the others",
                );
            }
            if is_ahead {
                self.drop_from(offset, other, report)?;
            }
        }
        let agreed = overlap.agreed_until.unwrap_or(Offset::ZERO);
        let is_tied = self.survey.runs.last().is_none_or(|last| {
            let same_leader = |run: &Run| run.epoch == last.epoch && run.offsets.end > last.offsets.end;
            agreed >= last.offsets.end || other.survey.runs.iter().any(same_leader)
        });
        // If nothing ties our last records to their history, a later snapshot of theirs can still replace them.
        let is_replaced = is_ahead && !is_tied && other.covered() >= self.survey.end();
        if is_replaced {
            self.survey.runs = runs::within(&self.survey.runs, Offset::ZERO..agreed)?;
        }
        let trusted = if is_ahead && is_tied || is_replaced { Offset::MAX } else { agreed };
        self.fill(other, trusted)?;
        let is_of_history = |snapshot: &&Snapshot| {
            snapshot.id.end_offset <= trusted
                || self.survey.epoch_before(snapshot.id.end_offset) == Some(snapshot.id.epoch)
        };
        let offered: Vec<_> = other.log().snapshots.iter().filter(is_of_history).cloned().collect();
        self.offered.extend(offered.into_iter().map(|snapshot| (snapshot, other.node.label())));
        Ok(())
    }

    /// Gives up the tail that `winner` has replaced.
    fn drop_from(&mut self, offset: Offset, winner: &VettedCopy, report: &mut Report) -> Result {
        let dropped = describe_records(self.own.log(), offset..Offset::MAX)?;
        let (offsets, by) = (words::offsets(offset, self.survey.end() - 1), winner.node.label());
        if may_be_committed(std::slice::from_ref(&self.own.node), offset, self.survey.reach().0, &winner.survey)? {
            report.lose_committed(format!(
                "{offsets}, which may have been committed, though {by} has others there: {dropped}"
            ));
        } else {
            report.losses.push(format!("{offsets}, never committed and since replaced by a later leader: {dropped}"));
        }
        self.survey.runs = runs::within(&self.survey.runs, Offset::ZERO..offset)?;
        Ok(())
    }

    /// Fills each hole with the batches that lie before `trusted`, or that the same leader wrote as the one after it.
    fn fill(&mut self, other: &VettedCopy, trusted: Offset) -> Result {
        // History before the log's start is not missing, unless no snapshot reaches that start.
        let start = self.own.node.log.start_offset().unwrap_or(Offset::ZERO).min(self.own.covered());
        let (mut filled, mut due) = (Vec::<Run>::new(), start);
        for next in self.survey.runs.iter().map(Some).chain([None]) {
            let hole = due..next.map_or(Offset::MAX, |next| next.offsets.start);
            let parts = if hole.is_empty() { Vec::new() } else { runs::within(&other.survey.runs, hole)? };
            let next_epoch = next.map(|next| next.epoch).or(self.survey.epoch_before(self.survey.end()));
            let is_bounded = |part: &Run| next.is_some() || part.offsets.end <= self.survey.end();
            let same_leader = parts.iter().rfind(|part| Some(part.epoch) == next_epoch && is_bounded(part));
            let proven = trusted.max(same_leader.map_or(Offset::ZERO, |part| part.offsets.end));
            for part in runs::within(&parts, Offset::ZERO..proven)? {
                match self.taken.last_mut() {
                    Some((offsets, from)) if offsets.end == part.offsets.start && *from == other.node.label() => {
                        offsets.end = part.offsets.end;
                    }
                    _ => self.taken.push((part.offsets.clone(), other.node.label())),
                }
                filled.push(part);
            }
            due = next.map_or(due, |next| next.offsets.end);
            filled.extend(next.cloned());
        }
        self.survey.runs = filled;
        Ok(())
    }
}

/// Whether the records that `holders` have from `offset` on, up to `epoch`, may be committed though `winner` lacks them.
pub fn may_be_committed(holders: &[Node], offset: Offset, epoch: Epoch, winner: &SurveyedLog) -> Result<bool> {
    let is_elected = winner.epochs.has_election_after(epoch, |start| winner.epoch_before(start));
    Ok(!is_elected || committed_offset(holders)? >= Some(offset))
}
