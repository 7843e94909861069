//! The commands that answer a question about one state.

pub mod can;
pub mod export;
pub mod what_if;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    WhatIf(what_if::WhatIf),
    Can(can::Can),
    Export(export::Export),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::WhatIf(command) => command.run(console),
            Self::Can(command) => command.run(console),
            Self::Export(command) => command.run(console),
        }
    }
}
