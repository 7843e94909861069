//! `kraftlog stats`.

use clap::Args;

use crate::cli::args::{ListOutputArgs, RangeArgs, SelectorArgs, SourceArgs};
use crate::cli::{Console, Outcome};
use crate::history::{Journal, Query, stats};
use crate::render;

/// Show what fills the log: records and bytes by type, topic, broker and time
///
/// Bytes are counted as they are stored on disk. A batch's header is counted with its first record. A record counts for
/// a broker if it is about that broker, or about a partition and lists that broker.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog stats /var/lib/kafka/data
  kraftlog stats /var/lib/kafka/data --from end-1h --top 30
  kraftlog stats /var/lib/kafka/data -o jsonl | jq 'select(.by == \"partition\")'")]
pub struct Stats {
    #[command(flatten)]
    source: SourceArgs,

    #[command(flatten)]
    range: RangeArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    /// How many topics, brokers and partitions to list
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,

    #[command(flatten)]
    output: ListOutputArgs,
}

impl Stats {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.presentation(console);
        let log = self.source.open(console)?.log;
        let snapshots = render::stats::SnapshotFiles { count: log.snapshots.len(), bytes: log.snapshot_size() };
        let log = super::records::records_of(log, console)?;
        let (from, through) = self.range.resolve(&log, &look.clock)?;
        let mut journal =
            Journal::new(&log, Query { from, through, selector: self.selector.selector(), types: Vec::new() })?;
        let mut stats = stats::Stats::new(look.clock.zone.clone());
        let _ = journal.read(&log, &mut stats)?;
        console.report_problems(&journal.problems);
        journal.verify_selector()?;
        Ok(render::stats::write(console, &mut stats, snapshots, self.top, &look)?)
    }
}
