//! Every two copies, held against each other.

use super::runs::{self, Overlap};
use super::{Mismatch, Rank, Survey, SurveyedLog, best_of};
use crate::files::ReadError;
use crate::log::Snapshot;
use crate::state::{Focus, Replay, restore};
use crate::wire::Offset;

/// A copy goes by its index in `surveys`.
pub struct Pairs<'a> {
    /// Those that have a log with offsets. Never empty.
    pub surveys: Vec<&'a Survey<'a>>,
    /// The index of each among all the surveys that were given.
    pub nodes: Vec<usize>,
    pub best: usize,
    /// Row `a` has the columns below `a`.
    overlaps: Vec<Vec<Overlap>>,
}

impl<'a> Pairs<'a> {
    /// `None` if no node has a log. A renamed snapshot cannot be placed in the log, and so is left out.
    pub fn of(all: &'a [Survey<'a>]) -> Result<Option<Self>, ReadError> {
        let has_offsets =
            |survey: &Survey<'_>| survey.node.require_log().is_ok() && survey.node.log.unplaced_snapshot().is_none();
        let (nodes, surveys): (Vec<usize>, Vec<&Survey<'_>>) =
            all.iter().enumerate().filter(|(_, survey)| has_offsets(survey)).unzip();
        let ranks = surveys.iter().map(|survey| Rank::of(survey)).collect::<Result<Vec<_>, _>>()?;
        let Some(best) = best_of(ranks) else { return Ok(None) };
        let logs: Vec<_> = surveys.iter().map(|survey| SurveyedLog::as_verified(survey)).collect();
        let relate = |a: usize, b: usize| {
            let found = logs[a].overlap(&logs[b])?;
            if found.parts_at.is_some() || runs::overlap(&logs[a].runs, &logs[b].runs)?.agreed_until.is_some() {
                return Ok(found);
            }
            let partings = [parting_by_state(surveys[a], surveys[b])?, parting_by_state(surveys[b], surveys[a])?];
            Ok(Overlap { parts_at: partings.into_iter().flatten().min(), ..Overlap::default() })
        };
        let rows = (0..surveys.len()).map(|a| (0..a).map(|b| relate(a, b)).collect());
        Ok(Some(Self { overlaps: rows.collect::<Result<_, ReadError>>()?, surveys, nodes, best }))
    }

    /// The first offset that two copies both hold, and differ at.
    pub fn first_parting(&self) -> Option<Offset> {
        self.overlaps.iter().flatten().filter_map(|overlap| overlap.parts_at).min()
    }

    pub fn overlap(&self, a: usize, b: usize) -> Overlap {
        self.overlaps[a.max(b)].get(a.min(b)).copied().unwrap_or_default()
    }

    /// The offset before which both hold the same.
    pub fn agreed_end(&self, a: usize, b: usize) -> Offset {
        let ends = [self.surveys[a].reach().1, self.surveys[b].reach().1];
        ends.into_iter().chain(self.overlap(a, b).parts_at).min().unwrap_or_default()
    }
}

/// For logs that share no batch: the end of a snapshot of `a` at which `b` has another state.
fn parting_by_state(a: &Survey<'_>, b: &Survey<'_>) -> Result<Option<Offset>, ReadError> {
    for snapshot in a.sound_snapshots().filter(|snapshot| b.epoch_at(snapshot.last_offset()).is_some()) {
        if let Some(mismatch) = against_replay(snapshot, b)? {
            return Ok(mismatch.filter(|mismatch| mismatch.is_beyond_configs).map(|_| snapshot.last_offset()));
        }
    }
    Ok(None)
}

/// How a snapshot differs from another copy's state at its offset. `None` if that copy cannot give the state.
pub fn against_replay(snapshot: &Snapshot, other: &Survey<'_>) -> Result<Option<Option<Mismatch>>, ReadError> {
    let offset = snapshot.last_offset();
    let replay = (other.further_damage == 0).then(|| Replay::at(&other.node.log, offset, Focus::default()).ok());
    let Some(replay) = replay.flatten().filter(|replay| replay.offset() == offset && replay.problems.is_empty()) else {
        return Ok(None);
    };
    Ok(Some(Mismatch::between(replay.image(), &restore(snapshot, &Focus::default())?.0)))
}
