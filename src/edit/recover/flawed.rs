//! The snapshots that an edit cannot keep, and those that it rebuilds in their place.

use crate::copies::{AuditedSnapshot, Flaw, Survey, audit_snapshots, replay_or_empty};
use crate::edit::error::Result;
use crate::edit::snapshot::Checkpoint;
use crate::log::{DamageKind, Snapshot};
use crate::state::{Focus, Problem, Replay};

/// A snapshot that cannot stay as it is.
#[derive(Debug, Clone)]
pub struct Flawed {
    pub original: Snapshot,
    pub reason: String,
    pub is_rebuilt: bool,
    /// Kafka loads such a file, though it may be cut short.
    pub lacks_only_footer: bool,
}

impl Flawed {
    pub fn action(&self) -> String {
        let (name, reason) = (self.original.file.name(), &self.reason);
        if self.is_rebuilt {
            format!("rebuild {name} from the log: {reason}")
        } else {
            format!("remove {name}: {reason}")
        }
    }
}

/// Returns the snapshots that are sound or could be rebuilt, and what was wrong with any.
pub fn sort_snapshots(survey: &Survey<'_>) -> Result<(Vec<Snapshot>, Vec<Flawed>)> {
    let (mut good, mut flawed) = (Vec::new(), Vec::new());
    let log = &survey.node.log;
    let start = replay_or_empty(Replay::from_start(log, Focus::default()), log)?;
    audit_snapshots(survey, start, &mut (), |AuditedSnapshot { snapshot, flaws, witness }| -> Result {
        // A log of another history says nothing about the snapshot.
        let is_same_history = survey.epochs.at(snapshot.last_offset()) == Some(snapshot.id.epoch);
        let witness = witness.filter(|replay| is_same_history && !replay.is_inside_batch);
        let rules_it_out = |flaw: &&Flaw| match flaw {
            Flaw::Unreadable(Problem::Damage(_)) => true,
            // Without a witness, a record that we cannot read may just be from a newer Kafka.
            Flaw::Unreadable(_) | Flaw::InnerEpoch { .. } => witness.is_some(),
            Flaw::Differs(mismatch) => witness.is_some() && mismatch.is_beyond_configs,
            Flaw::LacksTopics(_) => is_same_history,
            Flaw::DiffersAndIsBuiltOn(_) | Flaw::LoggedEpoch { .. } | Flaw::Time { .. } => false,
        };
        let Some(flaw) = flaws.iter().find(rules_it_out) else {
            good.push(snapshot.clone());
            return Ok(());
        };
        let rebuilt = witness.and_then(|replay| Checkpoint::at_epoch(replay, snapshot.id.epoch).ok());
        flawed.push(Flawed {
            original: snapshot.clone(),
            reason: flaw.to_string(),
            is_rebuilt: rebuilt.is_some(),
            lacks_only_footer: matches!(flaw, Flaw::Unreadable(Problem::Damage(it)) if it.kind == DamageKind::NoFooter),
        });
        good.extend(rebuilt.map(|checkpoint| checkpoint.snapshot));
        Ok(())
    })?;
    Ok((good, flawed))
}
