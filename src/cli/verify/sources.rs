//! The SOURCEs of `check` and `compare`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::check::pair_configs;
use crate::cli::args::{SOURCE_VARIABLE, find_nodes};
use crate::cli::connection::ConnectionArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Outcome};
use crate::source::{Node, OpenOptions};

#[derive(Args)]
pub struct Sources {
    /// Nodes' directories, segments, checkpoints or server.properties files, folders or archives of these, or a running
    /// cluster as kafka://HOST:PORT
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Sources {
    /// Finds the nodes and does `work` on them, with a progress bar if that takes long.
    pub fn read<T>(
        &self,
        activity: &'static str,
        console: &mut Console,
        work: impl FnOnce(&[Node]) -> Outcome<T>,
    ) -> Outcome<T> {
        let nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), &self.connection, console)?);
        let _progress = Progress::of_nodes(activity, &nodes);
        work(&nodes)
    }
}
