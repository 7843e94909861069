//! `kraftlog snapshot`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::cli::args::{OutputArgs, POINT_HELP, SourceArgs, point};
use crate::cli::{Console, Outcome};
use crate::edit::snapshot::{Checkpoint, settled_state};
use crate::files::ReadError;
use crate::log::Point;
use crate::render::text::escape;
use crate::render::write_document;
use crate::row::{Value, row};
use crate::words;

/// Write the state at a point as a checkpoint that Kafka loads
///
/// If the point is inside a batch or a metadata transaction, the state just before that is written. The source is only
/// read. The file holds the cluster's secrets, as Kafka's own snapshots do.
#[derive(Args)]
#[command(mut_arg("show_secrets", |flag| flag.hide(true)), after_help = "\
Examples:
  kraftlog snapshot /var/lib/kafka/data --into saved
  kraftlog snapshot support-bundle.tar.gz --at before:4711 --into saved")]
pub struct Snapshot {
    #[command(flatten)]
    source: SourceArgs,

    /// The point whose state is written [default: end]
    #[arg(long, value_name = "POINT", value_parser = point, long_help = format!("The point whose state is written [default: end]\n\n{POINT_HELP}"))]
    at: Option<Point>,

    /// The folder for the file, outside every log directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: PathBuf,

    #[command(flatten)]
    output: OutputArgs,
}

impl Snapshot {
    pub fn run(self, console: &mut Console) -> Outcome {
        let node = self.source.open(console)?;
        node.log.require_own_bytes()?;
        // The file would not show that its names are stand-ins, and could be used in a recovery.
        if node.is_anonymized() {
            return Err(ReadError::Anonymized { path: node.path }.into());
        }
        let look = self.output.presentation(console);
        let asked = self.at.unwrap_or(Point::END).state_offset(&node.log, &look.clock.zone)?;
        let (replay, has_moved) = settled_state(&node.log, asked)?;
        let checkpoint = Checkpoint::of(&replay)?;
        let (path, is_new) = checkpoint.save(&self.into, &node)?;
        if is_new {
            console.mark_written();
        }
        let id = checkpoint.snapshot.id;
        if look.is_table() {
            writeln!(console, "{}", escape(&path.to_string_lossy()))?;
        } else {
            let document = row! {
                "file": path.as_path(),
                "endOffset": id.end_offset,
                "epoch": id.epoch,
                "timestamp": checkpoint.timestamp,
                "time": Value::Time(checkpoint.timestamp),
                "records": checkpoint.record_count,
                "bytes": checkpoint.snapshot.file.size,
            };
            write_document(console, document, &look)?;
        }
        if has_moved {
            console.note("that point is inside a batch or a transaction, so the snapshot ends just before it");
        }
        let (verb, records) = (if is_new { "wrote" } else { "kept" }, words::count(checkpoint.record_count, "record"));
        console.note(format!("{verb} the state after offset {} as {records}", replay.offset()));
        console.report_problems(&replay.problems);
        Ok(())
    }
}
