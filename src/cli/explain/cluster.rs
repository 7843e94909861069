//! The sources of a command that reads one node's log, and the brokers' disks where they were given.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::check::pair_configs;
use crate::cli::args::{SOURCE_VARIABLE, choose_node, find_nodes};
use crate::cli::connection::ConnectionArgs;
use crate::cli::progress::Progress;
use crate::cli::{Console, Outcome};
use crate::disk::Depth;
use crate::incident::Timeline;
use crate::source::{self, Given, Node, OpenOptions};
use crate::state::Replay;

#[derive(Args)]
pub struct ClusterArgs {
    /// Nodes' directories, server.properties files or bundles, folders or archives of these, or a running cluster as
    /// kafka://HOST:PORT. With the brokers' directories or bundles, the answer says which messages were really lost
    #[arg(value_name = "SOURCE", env = SOURCE_VARIABLE, default_value = ".", hide_env_values = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    /// Which node's copy of the log to read [default: the most advanced copy]
    #[arg(long, value_name = "ID|PATH")]
    node: Option<String>,

    /// Also read the files named *.deleted and *.part, for a longer history
    #[arg(long)]
    include_deleted: bool,

    #[command(flatten)]
    connection: ConnectionArgs,
}

/// What was given besides the log that tells the story.
pub struct Cluster {
    pub nodes: Vec<Node>,
    pub sources: Given,
}

impl ClusterArgs {
    /// Returns the node whose log tells the story, and all nodes of its cluster.
    pub fn open(&self, console: &mut Console) -> Outcome<(Node, Cluster)> {
        let mut nodes = pair_configs(find_nodes(&self.sources, OpenOptions::default(), &self.connection, console)?);
        // Files that Kafka has dropped may tell the story, but are no part of a node as it is now.
        let candidates = match self.include_deleted {
            true => nodes.iter().map(Node::with_deleted).collect::<Result<_, _>>()?,
            false => nodes.clone(),
        };
        let node = choose_node(candidates, self.node.as_deref(), console)?;
        let sources = Given::new(self.sources.clone(), &nodes);
        nodes.retain(|other| other.cluster_id().is_none() || other.cluster_id() == node.cluster_id());
        Ok((node, Cluster { nodes, sources }))
    }
}

impl Cluster {
    pub fn id(&self) -> Option<&str> {
        self.nodes.iter().find_map(Node::cluster_id)
    }

    /// Adds what the brokers' disks say. `replay` must be at the end of the log, which is the time that the disks show.
    pub fn consult_disks(&self, timeline: &mut Timeline, replay: &Replay, console: &mut Console) -> Outcome {
        if !timeline.needs_disks() {
            return Ok(());
        }
        console.stop_watching();
        let progress = Progress::spinner("reading the brokers' disks");
        let inventory = source::inventory(&self.nodes, Depth::Ends)?;
        timeline.consult(&inventory, replay.image());
        drop(progress);
        for left_out in &inventory.left_out {
            console.warn(left_out);
        }
        console.watch(replay.log());
        Ok(())
    }
}
