//! The commands that look for what is wrong.

mod check;
mod compare;
mod explain;
mod sources;

use clap::Subcommand;

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    Check(check::CheckArgs),
    Compare(compare::CompareArgs),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Check(args) => args.run(console),
            Self::Compare(args) => args.run(console),
        }
    }
}
