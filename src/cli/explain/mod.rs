//! The commands that explain what happened.

pub mod cluster;
pub mod diff;
mod report;
pub mod timeline;
pub mod why;

use clap::Subcommand;

use super::{Console, Outcome};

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
