//! Whether Kafka would load all of a log.

use super::error::{Result, refuse};
use crate::advice::CommandLine;
use crate::copies::SurveyedLog;
use crate::source::Node;
use crate::state::{Focus, Problem, Replay};
use crate::wire::Offset;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// Every batch is sound, and every record fits the state.
    Replayable,
    /// Every batch is sound.
    Framed,
}

impl SurveyedLog {
    /// The state at the end as Kafka would load it, or else what keeps Kafka from loading all of it.
    pub fn load(&self, strictness: Strictness) -> Result<std::result::Result<Replay, String>> {
        if let Some(damage) = self.damage.first() {
            return Ok(Err(damage.to_string()));
        }
        if let Some((snapshot, last)) = self.log.snapshots.last().zip(self.runs.last())
            && (snapshot.id.end_offset > last.offsets.end
                || self.epoch_before(snapshot.id.end_offset).is_some_and(|epoch| epoch != snapshot.id.epoch))
        {
            return Ok(Err(format!("{} is ahead of the log, or of another history", snapshot.file.path.display())));
        }
        let replay = Replay::at(&self.log, Offset::MAX, Focus::default())?;
        let matters =
            |problem: &&Problem| strictness == Strictness::Replayable || matches!(problem, Problem::Damage(_));
        Ok(match replay.problems.first.iter().find(matters) {
            Some(problem) => Err(problem.to_string()),
            None => Ok(replay),
        })
    }

    /// Like [`Self::load`], as a refusal. Kafka cuts a log at its first damage, and with it whatever we append.
    pub fn require_sound(&self, node: &Node, strictness: Strictness) -> Result<Replay> {
        self.load(strictness)?.or_else(|flaw| {
            let hint =
                format!("repair it first: `{}` shows how", CommandLine::kraftlog("recover log").path(&node.path));
            refuse(format!("the log of {} is not sound: {flaw}", node.label()), hint)
        })
    }
}
