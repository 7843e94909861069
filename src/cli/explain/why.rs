//! `kraftlog why`.

use clap::Args;

use crate::cli::args::{OutputArgs, POINT_HELP, SourceArgs, point};
use crate::cli::{Console, Outcome};
use crate::incident::why::explain;
use crate::log::{Log, Point};
use crate::render::incident::why;
use crate::render::{Presentation, write_document};
use crate::state::PartitionPattern;
use crate::wire::Offset;

/// Explain how a partition came to be as it is
///
/// It lists the few changes that made the partition's state, each with its reason and offset. For an offline partition
/// it says which broker must return for a clean election, and what an unclean one would risk.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog why orders-3 /var/lib/kafka/data
  kraftlog why orders-3 /var/lib/kafka/data --at '2026-12-25 05:47:20'
  kraftlog why orders-3 bundle.tar.gz -o json | jq .cleanCandidates")]
pub struct Why {
    /// The partition: a topic's name or id, a dash and a number
    #[arg(value_name = "TOPIC-N")]
    partition: PartitionPattern,

    #[command(flatten)]
    source: SourceArgs,

    /// The point whose state to explain
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end", long_help = format!("The point whose state to explain\n\n{POINT_HELP}"))]
    at: Point,

    #[command(flatten)]
    output: OutputArgs,
}

impl Why {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let log = self.source.open(console)?.log;
        print(&log, &self.partition, self.at.state_offset(&log, &look.clock.zone)?, &look, console)
    }
}

/// Explains the partition's state after `offset`, and reports any damage.
pub fn print(
    log: &Log,
    partition: &PartitionPattern,
    offset: Offset,
    look: &Presentation,
    console: &mut Console,
) -> Outcome {
    let explanation = explain(log, partition, offset)?;
    match look.is_table() {
        true => why::write_screen(console, &explanation, look)?,
        false => write_document(console, why::document(&explanation), look)?,
    }
    console.report_replay(&explanation.replay);
    Ok(())
}
