//! The commands that read the brokers' partition folders.

mod bundle;
mod problems;
mod replicas;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Replicas(replicas::Replicas),
    Bundle(bundle::Bundle),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Replicas(command) => command.run(console),
            Self::Bundle(command) => command.run(console),
        }
    }
}
