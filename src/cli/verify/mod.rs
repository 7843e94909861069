//! The commands that look for what is wrong.

mod check;
mod compare;
mod explain;
mod findings;

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

use super::args::{SOURCE_VARIABLE, find_nodes};
use super::progress::Progress;
use super::{Console, Outcome};
use crate::check::pair_configs;
use crate::source::{Node, OpenOptions};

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

#[derive(Args)]
struct Sources {
    /// Nodes' directories, segments, checkpoints or server.properties files, or folders or archives of these
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,
}

impl Sources {
    /// Finds the nodes and does `work` on them, with a progress bar if that takes long.
    fn read<T>(
        &self,
        activity: &'static str,
        console: &mut Console,
        work: impl FnOnce(&[Node]) -> Outcome<T>,
    ) -> Outcome<T> {
        let nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), console)?);
        let _progress = Progress::of_nodes(activity, &nodes);
        work(&nodes)
    }
}
