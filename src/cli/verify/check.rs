//! `kraftlog check`.

use clap::Args;

use super::explain;
use super::sources::Sources;
use crate::check::{CheckOptions, Checkup, Severity};
use crate::cli::args::{HealthFormat, ViewArgs};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::release::{NEWEST, RELEASES, Release};
use crate::render::check::{document, write_gauges, write_text};
use crate::render::{Format, Listing, Presentation, write_document};

/// Find damage and wrong settings, and say what Kafka will do when it starts
///
/// It verifies every batch and snapshot, and replays the log. It checks the node's ids, the quorum and the cluster's
/// health. Give a node's server.properties to check its settings and all its disks too. If you give several nodes, it
/// also compares them.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog check /etc/kafka/server.properties
  kraftlog check controller-1/ controller-2/ controller-3/ --strict
  kraftlog check /var/lib/kafka/data --upgrade-to 4.0
  kraftlog check --explain bad-crc

Exit status: 0 if it found no error, 1 if it found one, 2 if it could not run. With --strict, a warning gives 1 too.")]
pub struct CheckArgs {
    #[command(flatten)]
    sources: Sources,

    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,

    /// Also look for what blocks a move to this Kafka release, such as 4.0
    #[arg(long, value_name = "RELEASE", value_parser = release)]
    upgrade_to: Option<Release>,

    /// Do not check anything. Explain the finding with this code, or every code if none is given
    #[arg(long, value_name = "CODE", num_args = 0..=1, default_missing_value = explain::ALL, conflicts_with_all = ["strict", "upgrade_to"])]
    explain: Option<String>,

    /// The format of the output. jsonl and csv hold only the findings
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t)]
    output: HealthFormat,

    // Findings hold no time and no secret, but scripts pass these to every command.
    #[command(flatten)]
    view: ViewArgs,
}

/// Reads `4.0`, `4.0.1` or `4.0-IV3`.
fn release(text: &str) -> Result<Release, String> {
    let is_named = |release: &Release| {
        text.strip_prefix(release.name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-']))
    };
    RELEASES.into_iter().find(is_named).ok_or_else(|| format!("give a release from {} to {NEWEST}", RELEASES[0]))
}

impl CheckArgs {
    pub fn run(self, console: &mut Console) -> Outcome {
        let look = self.output.general().map(|format| self.view.presentation(format, console));
        if let Some(code) = &self.explain {
            let look = look.ok_or_else(|| Failure::new("an explanation has no metrics", "leave out -o prometheus"))?;
            return explain::run(code, &look, console);
        }
        let options = CheckOptions { upgrade_to: self.upgrade_to };
        let checkup = self.sources.read("checking", console, |nodes| Ok(Checkup::of(nodes, &options)?))?;
        if checkup.count(Severity::Error) > 0 || self.strict && checkup.count(Severity::Warning) > 0 {
            console.raise_status(FOUND_ERRORS);
        }
        match &look {
            None => write_gauges(console, &checkup)?,
            Some(look @ Presentation { format: Format::Table, .. }) => {
                write_text(console, &checkup, look)?;
                if checkup.nodes.iter().all(|node| !node.has_config) {
                    console.note("no settings were checked; give the node's server.properties too");
                }
            }
            Some(look @ Presentation { format: Format::Json, .. }) => {
                write_document(console, document(&checkup), look)?
            }
            Some(look) => {
                let mut listing = Listing::new(&[], look);
                checkup.findings.iter().try_for_each(|finding| listing.push(console, || finding.row(), Vec::new))?;
                listing.finish(console)?;
            }
        }
        Ok(())
    }
}
