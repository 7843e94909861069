//! The two shells.

mod browse;
mod complete;
mod diff;
mod grammar;
mod input;
mod kafka;
mod mistake;
mod pager;
mod readers;
mod saved_history;
mod session;
mod terminal;
mod travel;

use std::io::{self, IsTerminal, Write};

use clap::{Args, Subcommand};

use self::input::standard_input;
use self::session::{Flow, Session};
use super::args::{POINT_HELP, SourceArgs, ViewArgs, choose_node, point};
use super::failure::COULD_NOT_RUN;
use super::{Console, Failure, Outcome};
use crate::log::Point;
use crate::render::Format;
use crate::render::text::escape;
use crate::shell::{Cursor, Dialect, line};
use crate::sys::file::is_standard_input;
use crate::wire::Offset;

#[derive(Subcommand)]
pub enum Command {
    Shell(Shell),
    MetadataShell(kafka::MetadataShell),
}

impl Command {
    pub fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Shell(command) => command.run(console),
            Self::MetadataShell(command) => command.run(console),
        }
    }
}

/// Browse the state as a tree of files, at any point in time
///
/// ls, cd, cat, find, tree and grep look around. seek, next and prev move through time. Every reading command, such as
/// show, why or timeline, works at the current point. `help` lists them all. Commands come from -c, or else from
/// standard input.
#[derive(Args)]
#[command(after_help = "\
Examples:
  kraftlog shell /var/lib/kafka/data
  kraftlog shell /var/lib/kafka/data --at end-15m -c 'cat /brokers/11'
  kraftlog shell support-bundle.tar.gz -c 'prev /topics/orders/3/leader' -c 'why orders-3'")]
pub struct Shell {
    #[command(flatten)]
    source: SourceArgs,

    /// The point to start at
    #[arg(long, value_name = "POINT", default_value = "end", value_parser = point,
        long_help = format!("The point to start at\n\n{POINT_HELP}"))]
    at: Point,

    /// Run this command and exit; repeatable
    #[arg(short, long, value_name = "COMMAND")]
    command: Vec<String>,

    #[command(flatten)]
    script: Script,

    #[command(flatten)]
    view: ViewArgs,
}

/// How commands run that are not typed at a terminal.
#[derive(Args)]
struct Script {
    /// In a script, go on after a command fails
    #[arg(long)]
    keep_going: bool,

    /// In a script, print the prompt and each command before its output, as a transcript
    #[arg(long)]
    echo: bool,
}

impl Shell {
    fn run(self, console: &mut Console) -> Outcome {
        let look = self.view.presentation(Format::Table, console);
        if self.command.is_empty() && self.source.sources.iter().any(|source| is_standard_input(source)) {
            let hint = "give the commands with -c, or the pipe as <(COMMAND) in place of -";
            return Err(Failure::new("standard input cannot bring both the SOURCE and the commands", hint));
        }
        let nodes = self.source.find(console)?;
        let node = choose_node(nodes.clone(), self.source.node.as_deref(), console)?;
        let is_interactive = self.command.is_empty() && io::stdin().is_terminal();
        // An index and checkpoints cost time and memory that a script which stays put would never get back.
        let typed = self.command.iter().flat_map(|text| line::commands(text).unwrap_or_default());
        let travels = self.command.is_empty() || typed.into_iter().any(|words| grammar::travels(&words));
        let log = if travels { node.log.clone().indexed()? } else { node.log.clone() };
        let offset = self.at.state_offset(&log, &look.clock.zone)?;
        // Someone who waits for the load anyway should not wait again at the first seek.
        let mut cursor = Cursor::open(log, if is_interactive { Offset::MAX } else { offset })?;
        if is_interactive && offset != Offset::MAX {
            cursor.seek(offset)?;
        }
        console.stop_watching();
        console.report_replay(cursor.here());
        let mut session = Session::new(self.source, nodes, node, cursor, Dialect::Own, look);
        if is_interactive {
            terminal::converse(session, console)
        } else if self.command.is_empty() {
            self.script.run(&mut session, standard_input(), console)
        } else {
            self.script.run(&mut session, self.command.into_iter().map(Ok), console)
        }
    }
}

impl Script {
    /// Stops at the first failure by default, as what follows a failed `seek` or `cd` would answer another question.
    fn run(
        &self,
        session: &mut Session,
        lines: impl Iterator<Item = Outcome<String>>,
        console: &mut Console,
    ) -> Outcome {
        for line in lines {
            let line = line?;
            if self.echo && !line.trim().is_empty() {
                writeln!(console, "{}{}", session.prompt(), escape(&line))?;
            }
            match session.run_line(&line, console) {
                Ok(Flow::Continue) => console.flush()?,
                Ok(Flow::Exit) => break,
                Err(failure @ Failure::Error { .. }) if self.keep_going => {
                    console.conclude(Err(failure));
                    console.raise_status(COULD_NOT_RUN);
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(())
    }
}
