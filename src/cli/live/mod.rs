//! The commands that talk to a running cluster.

mod connection;
mod describe;
mod fetch;
mod layout;
mod quorum;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Fetch(fetch::Fetch),
    MetadataQuorum(quorum::MetadataQuorum),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Fetch(fetch) => fetch.run(console),
            Self::MetadataQuorum(quorum) => quorum.run(console),
        }
    }
}
