//! `kraftlog status`.

use clap::Args;

use crate::cli::args::{HealthFormat, SourceArgs, ViewArgs};
use crate::cli::{Console, Outcome};
use crate::history::Summary;
use crate::render::{Format, status, write_document};

/// Sum up a node on one screen: identity, files, range, versions, quorum, counts and trouble
///
/// Every segment's checksums are verified. Damage sets the exit status; the cluster's health does not.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog status /var/lib/kafka/data
  kraftlog status support-bundle.tar.gz --node 2
  kraftlog status /etc/kafka/server.properties -o prometheus")]
pub struct Status {
    #[command(flatten)]
    source: SourceArgs,

    /// The format of the output
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: HealthFormat,

    #[command(flatten)]
    view: ViewArgs,
}

impl Status {
    pub fn run(self, console: &mut Console) -> Outcome {
        let summary = Summary::of(self.source.open(console)?)?;
        let look = self.view.presentation(self.output.general().unwrap_or_default(), console);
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
