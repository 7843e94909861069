//! The commands that write.

mod plan;
mod produce;
mod quorum;
mod recover;
mod snapshot;
mod topic;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Produce(produce::Produce),
    Snapshot(snapshot::Snapshot),
    Recover(recover::Recover),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Produce(command) => command.run(console),
            Self::Snapshot(command) => command.run(console),
            Self::Recover(command) => command.run(console),
        }
    }
}
