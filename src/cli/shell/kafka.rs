//! The stand-in for kafka-metadata-shell.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::input::standard_input;
use super::mistake::invalid_choice;
use super::session::{Flow, Session};
use super::{grammar, terminal};
use crate::cli::args::{SourceArgs, ViewArgs, choose_node};
use crate::cli::failure::FOUND_ERRORS;
use crate::cli::{Console, Failure, Outcome};
use crate::log::PointError;
use crate::log::point::earliest_state;
use crate::render::Format;
use crate::shell::{Cursor, Dialect};
use crate::wire::Offset;

/// Browse one checkpoint or segment; stands in for kafka-metadata-shell.sh
///
/// It has the paths, output and exit codes of Kafka 4.4's tool, and like that tool it prints secrets. It takes no
/// lock. The paths and commands of `kraftlog shell` work here too.
#[derive(Args)]
#[command(
    infer_long_args = true,
    args_override_self = true,
    after_help = "\
Examples:
  kraftlog metadata-shell --snapshot 00000000000000000301-0000000001.checkpoint
  kraftlog metadata-shell -s 00000000000000000000.log cat /image/cluster/brokers/11

Exit status: 0 unless the file cannot be read, then 1."
)]
pub struct MetadataShell {
    /// The checkpoint or segment to read, or any other SOURCE
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    snapshot: PathBuf,

    /// The command to run [default: read commands from standard input]
    command: Vec<String>,
}

impl MetadataShell {
    pub fn run(self, console: &mut Console) -> Outcome {
        let outcome = self.browse(console).and_then(|()| Ok(console.flush()?));
        // Kafka exits 0 on damage, and scripts rely on that.
        console.conclude(Ok(()));
        outcome.map_err(|failure| failure.with_status(FOUND_ERRORS))
    }

    fn browse(mut self, console: &mut Console) -> Outcome {
        let source = SourceArgs {
            sources: vec![self.snapshot],
            node: None,
            include_deleted: false,
            connection: Default::default(),
        };
        let nodes = source.find(console)?;
        let mut node = choose_node(nodes.clone(), None, console)?;
        let is_one_command = !self.command.is_empty();
        if let Err(error @ PointError::NoBeginning { .. }) = earliest_state(&node.log) {
            console.warn(format!("{error}; like Kafka's shell, this shows only what the file itself creates"));
            console.hint("give the node's directory instead, to see the whole state");
            node.log.is_whole = true;
        }
        let log = if is_one_command { node.log.clone() } else { node.log.clone().indexed()? };
        let cursor = Cursor::open(log, Offset::MAX)?;
        console.stop_watching();
        console.report_replay(cursor.here());
        let look = ViewArgs { tz: None, show_secrets: true }.presentation(Format::Table, console);
        let mut session = Session::new(source, nodes, node, cursor, Dialect::Kafka, look);
        if is_one_command {
            while self.command.pop_if(|last| last.is_empty()).is_some() {}
            return run_one(&mut session, &self.command, console);
        }
        writeln!(console, "Loading...\nStarting...\n[ Kafka Metadata Shell ]")?;
        if io::stdin().is_terminal() {
            return terminal::converse(session, console);
        }
        let mut lines = standard_input();
        loop {
            write!(console, "{}", session.plain_prompt())?;
            console.flush()?;
            let Some(line) = lines.next() else { return Ok(()) };
            match session.run_line(&line?, console) {
                Ok(Flow::Continue) => {}
                Ok(Flow::Exit) | Err(Failure::ClosedPipe) => return Ok(()),
                failed => _ = console.conclude(failed.map(drop)),
            }
        }
    }
}

fn run_one(session: &mut Session, words: &[String], console: &mut Console) -> Outcome {
    match words.first() {
        None => Ok(()),
        Some(name) if grammar::command_named(name).is_none() => {
            Ok(writeln!(console, "{}", invalid_choice(name, &["cat", "find", "ls", "tree"]))?)
        }
        Some(_) => session.run_words(words, console).map(drop),
    }
}
