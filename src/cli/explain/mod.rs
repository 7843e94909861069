//! The commands that explain what happened.

pub mod diff;
mod report;
pub mod timeline;
pub mod why;

use clap::Subcommand;

use super::{Console, Outcome};
use crate::storage::Log;

#[derive(Subcommand)]
pub enum Command {
    Diff(diff::Diff),
    Timeline(timeline::Timeline),
    Why(why::Why),
    Report(report::Report),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Diff(command) => command.run(console),
            Self::Timeline(command) => command.run(console),
            Self::Why(command) => command.run(console),
            Self::Report(command) => command.run(console),
        }
    }
}

/// Only a snapshot's name says where in the log it stands.
fn note_unknown_offset(log: &Log, console: &mut Console) {
    if let Some(snapshot) = log.snapshots.iter().find(|snapshot| !snapshot.is_named) {
        console.note(format!(
            "the name of {} gives no log offset, so that is unknown; offset {} here only counts the file's own records",
            snapshot.file.path.display(),
            snapshot.last_offset()
        ));
    }
}
