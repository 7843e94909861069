//! The commands that list records and state.

mod dump;
pub mod history;
mod records;
pub mod show;
pub mod state;
mod stats;
mod status;
mod views;

use clap::builder::PossibleValue;
use clap::{Subcommand, ValueEnum};

use super::{Console, Outcome};
use crate::state::Kind;

#[derive(Subcommand)]
pub enum Command {
    Status(status::Status),
    Dump(dump::Dump),
    Show(show::Show),
    History(history::History),
    Stats(stats::Stats),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Status(command) => command.run(console),
            Self::Dump(command) => command.run(console),
            Self::Show(command) => command.run(console),
            Self::History(command) => command.run(console),
            Self::Stats(command) => command.run(console),
        }
    }
}

impl ValueEnum for Kind {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()).alias(self.singular()))
    }
}
