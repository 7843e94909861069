//! `kraftlog why`.

use clap::Args;

use super::cluster::{Cluster, ClusterArgs};
use crate::cli::args::{OutputArgs, POINT_HELP, point};
use crate::cli::{Console, Outcome};
use crate::incident::why::explain;
use crate::log::{Log, Point};
use crate::render::incident::why;
use crate::render::{Presentation, write_document};
use crate::state::PartitionPattern;
use crate::wire::Offset;

/// Explain how a partition came to be as it is
///
/// It lists the few changes that led to the partition's state, each with its reason and its offset. If the partition is
/// offline, it says which broker must come back for a clean election. It also says which replica would lose least in an
/// unclean election, and how to elect that replica.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog why orders-3 /var/lib/kafka/data
  kraftlog why orders-3 /var/lib/kafka/data --at '2026-12-25 05:47:20'
  kraftlog why orders-3 broker-*.tar.gz -o json | jq .bestCandidate")]
pub struct Why {
    /// The partition: a topic's name or id, a dash and a number
    #[arg(value_name = "TOPIC-N")]
    partition: PartitionPattern,

    #[command(flatten)]
    sources: ClusterArgs,

    /// The point whose state to explain
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end", long_help = format!("The point whose state to explain\n\n{POINT_HELP}"))]
    at: Point,

    #[command(flatten)]
    output: OutputArgs,
}

impl Why {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let (node, cluster) = self.sources.open(console)?;
        print(&node.log, &cluster, &self.partition, self.at.state_offset(&node.log, &look.clock.zone)?, &look, console)
    }
}

/// Explains the partition's state after `offset`, and reports any damage.
pub fn print(
    log: &Log,
    cluster: &Cluster,
    partition: &PartitionPattern,
    offset: Offset,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let mut explanation = explain(log, partition, offset)?;
    // The disks show the present, and would mislead about an earlier state.
    if offset == Offset::MAX || log.last_record()?.is_none_or(|last| offset >= last.offset) {
        cluster.consult_disks(&mut explanation.timeline, &explanation.replay, console)?;
    }
    match look.is_table() {
        true => why::write_screen(console, &explanation, &cluster.sources, look)?,
        false => write_document(console, why::document(&explanation, &cluster.sources), look)?,
    }
    console.report_replay(&explanation.replay);
    Ok(())
}
