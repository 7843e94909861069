//! The commands that explain what happened.

pub mod diff;
mod report;
pub mod timeline;
pub mod why;

use clap::Subcommand;

use super::{Console, Outcome};
use crate::incident::offset;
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

fn note_unknown_offset(log: &Log, console: &mut Console) {
    if let Some(snapshot) = offset::unplaced_snapshot(log) {
        let path = snapshot.file.path.display();
        console.note(format!("the name of {path} gives no log offset, so its place in the log is unknown"));
    }
}
