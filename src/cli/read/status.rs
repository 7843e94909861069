//! `kraftlog status`.

use clap::Args;

use crate::cli::args::{HealthFormat, SourceArgs, ViewArgs, point};
use crate::cli::explain::diff::place;
use crate::cli::{Console, Outcome};
use crate::history::Summary;
use crate::log::Point;
use crate::render::{Format, status, write_document};
use crate::wire::Offset;

/// Sum up a node on one screen: its files, its versions, the quorum, and any trouble
///
/// It verifies the checksum of every batch, and exits 1 if the files are damaged. Trouble in the cluster, such as an
/// offline partition, is shown but does not change the exit status.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog status /var/lib/kafka/data
  kraftlog status support-bundle.tar.gz --node 2
  kraftlog status /etc/kafka/server.properties -o prometheus")]
pub struct Status {
    #[command(flatten)]
    source: SourceArgs,

    /// Describe the cluster as it was at this point; the files are still described as they are now
    #[arg(long, value_name = "POINT", value_parser = point, default_value = "end")]
    at: Point,

    /// The format of the output
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: HealthFormat,

    #[command(flatten)]
    view: ViewArgs,
}

impl Status {
    pub fn run(self, console: &mut Console) -> Outcome {
        let node = self.source.open(console)?;
        let look = self.view.presentation(self.output.general().unwrap_or_default(), console);
        let offset = self.at.state_offset(&node.log, &look.clock.zone)?;
        let mut summary = Summary::of(node)?;
        if offset != Offset::MAX {
            summary = summary.with_state_at(offset)?;
            let place = place(&summary.replay, &look);
            console.note(format!("the cluster is described at {place}, and the files as they are now"));
        }
        match self.output.general() {
            None => status::write_gauges(console, &summary)?,
            Some(Format::Table) => status::write_screen(console, &summary, &look)?,
            Some(_) => write_document(console, status::document(&summary), &look)?,
        }
        summary.unreadable.iter().for_each(|error| console.error(error));
        console.report_replay(&summary.replay);
        Ok(())
    }
}
