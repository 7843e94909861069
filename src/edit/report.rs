//! What an edit tells the operator.

use crate::wire::{Epoch, Offset};

/// A plan in words. Each entry is one sentence.
#[derive(Debug, Clone, Default)]
pub struct Report {
    pub actions: Vec<String>,
    /// What the new records do to the state.
    pub changes: Vec<String>,
    pub losses: Vec<String>,
    /// Whether records that may have been committed are among the losses.
    pub loses_committed: bool,
    pub warnings: Vec<String>,
    /// What the operator does afterwards, in order.
    pub next_steps: Vec<String>,
    /// The offsets of the first and last record appended.
    pub appended: Option<(Offset, Offset)>,
    /// The epoch that the edit takes the quorum to.
    pub epoch: Option<Epoch>,
}

impl Report {
    pub(super) fn lose_committed(&mut self, what: String) {
        self.losses.push(what);
        self.loses_committed = true;
    }

    /// Takes in the report of one node. Among several, `label` says which.
    pub(super) fn absorb(&mut self, other: Self, label: Option<String>) {
        let labelled = |line: String| label.as_ref().map_or(line.clone(), |label| format!("{label}: {line}"));
        self.actions.extend(other.actions.into_iter().map(labelled));
        self.losses.extend(other.losses.into_iter().map(labelled));
        self.loses_committed |= other.loses_committed;
        for (known, new) in [(&mut self.warnings, other.warnings), (&mut self.next_steps, other.next_steps)] {
            for line in new {
                if !known.contains(&line) {
                    known.push(line);
                }
            }
        }
    }
}
