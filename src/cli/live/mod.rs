//! The commands that talk to a running cluster.

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _console: &mut Console) -> Outcome {
        match self {}
    }
}
