//! `kraftlog recover`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

use super::plan::{ApplyArgs, BackupArgs};
use crate::cli::{Console, Outcome};
use crate::edit::undo;

/// Repair a log or snapshot, bring back a lost quorum, or undo an edit
///
/// Each command prints a plan, and changes nothing until --apply. Stop Kafka first.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog recover undo node-1 --apply")]
pub struct Recover {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Restore the files from before an edit, unless Kafka has written since
    #[command(after_help = "\
Examples:
  kraftlog recover undo node-1 --apply
  kraftlog recover undo kraftlog-backups/20261225T054656.291000Z-produce --apply")]
    Undo(Earlier),

    /// Complete an edit of several nodes that was interrupted between them
    #[command(after_help = "\
Examples:
  kraftlog recover finish node-1 --apply")]
    Finish(Earlier),
}

#[derive(Args)]
struct Earlier {
    /// A backup's folder, or a node whose latest edit is meant
    #[arg(value_name = "SOURCE", required = true, value_hint = ValueHint::AnyPath)]
    sources: Vec<PathBuf>,

    #[command(flatten)]
    backup: BackupArgs,

    #[command(flatten)]
    apply: ApplyArgs,
}

impl Recover {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self.command {
            Command::Undo(it) => it.apply.conclude(&undo::undo(&it.sources, it.backup.dir())?, false, None, console),
            Command::Finish(it) => {
                it.apply.conclude(&undo::finish(&it.sources, it.backup.dir())?, false, None, console)
            }
        }
    }
}
