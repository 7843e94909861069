//! The commands that explain what happened.

pub mod timeline;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Timeline(timeline::Timeline),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Timeline(command) => command.run(console),
        }
    }
}
