//! The commands that list records and state.

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _console: &mut Console) -> Outcome {
        match self {}
    }
}
