//! What an edit tells the operator.

use std::path::PathBuf;

use indexmap::IndexMap;

use super::risk::Risk;
use crate::wire::{Epoch, Offset};

/// How many topics or partitions one sentence of a plan names.
pub const NAMED: usize = 20;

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
    /// What comes after those, once the cluster runs again.
    pub last_steps: Vec<String>,
    /// The ways in which messages may be lost. The losses and warnings say the same in words.
    pub at_risk: Vec<Risk>,
    /// The topics whose retention is turned off, because their real settings are unknown.
    pub held_topics: Vec<String>,
    /// Where the consumer groups' offsets are written.
    pub offsets_file: Option<PathBuf>,
    /// The offsets of the first and last record appended.
    pub appended: Option<(Offset, Offset)>,
    /// The epoch that the edit takes the quorum to.
    pub epoch: Option<Epoch>,
}

impl Report {
    pub fn steps(&self) -> impl Iterator<Item = &String> {
        self.next_steps.iter().chain(&self.last_steps)
    }

    pub(super) fn lose_committed(&mut self, what: String) {
        self.losses.push(what);
        self.loses_committed = true;
    }

    /// One report from those of several nodes, each with its label. What they share is said once.
    pub(super) fn of_nodes(reports: Vec<(String, Self)>) -> Self {
        let (mut all, is_labelled) = (Self::default(), reports.len() > 1);
        let [mut actions, mut losses]: [IndexMap<String, Vec<String>>; 2] = Default::default();
        for (label, mut report) in reports {
            for (labels, lines) in [(&mut actions, &mut report.actions), (&mut losses, &mut report.losses)] {
                lines.drain(..).for_each(|line| labels.entry(line).or_default().push(label.clone()));
            }
            all.absorb(report, None);
        }
        let labelled = |(line, labels): (String, Vec<String>)| {
            if is_labelled { format!("{}: {line}", labels.join(", ")) } else { line }
        };
        all.actions = actions.into_iter().map(labelled).collect();
        all.losses = losses.into_iter().map(labelled).collect();
        all
    }

    /// Takes in the report of one node. Among several, `label` says which.
    pub(super) fn absorb(&mut self, other: Self, label: Option<String>) {
        let labelled = |line: String| label.as_ref().map_or(line.clone(), |label| format!("{label}: {line}"));
        self.actions.extend(other.actions.into_iter().map(labelled));
        self.losses.extend(other.losses.into_iter().map(labelled));
        self.loses_committed |= other.loses_committed;
        self.changes.extend(other.changes);
        self.last_steps.extend(other.last_steps);
        self.at_risk.extend(other.at_risk);
        self.held_topics.extend(other.held_topics);
        for (known, new) in [(&mut self.warnings, other.warnings), (&mut self.next_steps, other.next_steps)] {
            for line in new {
                if !known.contains(&line) {
                    known.push(line);
                }
            }
        }
    }
}
