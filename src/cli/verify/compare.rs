//! `kraftlog compare`.

use clap::Args;

use super::sources::Sources;
use crate::check::{Severity, compare_copies};
use crate::cli::args::OutputArgs;
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::files::ReadError;
use crate::render::compare::{copy_row, document, write_text};
use crate::render::{Format, Listing, write_document};
use crate::words;

/// Put several nodes' copies of the log side by side
///
/// It says at which offset the copies start to differ, and which records only one side holds. It says what a majority
/// of the voters holds, and how much of that is committed. It also names the best copy to recover from. The brokers'
/// copies count too.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog compare controller-1/ controller-2/ controller-3/
  kraftlog compare support-bundle.tar.gz -o json | jq -r .bestPath

Exit status: 0 if the copies agree, or differ only in ways that Raft mends by itself. 1 if they contradict each other
or are damaged. 2 if the command could not run.")]
pub struct CompareArgs {
    #[command(flatten)]
    sources: Sources,

    /// Exit 1 on warnings too, such as records at the end of a copy that were never committed
    #[arg(long)]
    strict: bool,

    #[command(flatten)]
    output: OutputArgs,
}

impl CompareArgs {
    pub fn run(self, console: &mut Console) -> Outcome {
        let mut left_out = Vec::new();
        let (comparison, findings) = self.sources.read("comparing", console, |nodes| {
            left_out.extend(
                nodes
                    .iter()
                    .filter(|node| node.log.unplaced_snapshot().is_some())
                    .map(|node| node.path.display().to_string()),
            );
            if !nodes.is_empty() && left_out.len() == nodes.len() {
                return Err(Failure::new(
                    format!(
                        "the log offset of {} is unknown, because only a snapshot's name gives it, and that was changed",
                        words::some_of(&left_out, 3)
                    ),
                    "restore the name that Kafka gave it, or compare states with `kraftlog diff --against`",
                ));
            }
            compare_copies(nodes).map_err(|error| match error {
                ReadError::MixedClusters { .. } => Failure::new(error, "give the nodes of one cluster"),
                other => other.into(),
            })
        })?;
        let least = if self.strict { Severity::Warning } else { Severity::Error };
        if findings.iter().any(|finding| finding.severity <= least) {
            console.raise_status(FOUND_ERRORS);
        }
        let look = self.output.presentation(console);
        match look.format {
            Format::Table => write_text(console, &comparison, &findings, &look)?,
            Format::Json | Format::Jsonl => write_document(console, document(&comparison, &findings), &look)?,
            Format::Csv => {
                let mut listing = Listing::new(&[], &look);
                for copy in &comparison.copies {
                    listing.push(console, || copy_row(&comparison, copy), Vec::new)?;
                }
                listing.finish(console)?;
            }
        }
        for path in left_out {
            console.note(format!(
                "{path} is left out: its name gives no log offset; `kraftlog diff --against` compares states"
            ));
        }
        if comparison.copies.len() == 1 {
            console.note("there is only one copy; give other nodes' directories too");
        }
        Ok(())
    }
}
