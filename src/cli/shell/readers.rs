//! The command line's reading commands, as they work in the shell.
//!
//! They keep their own grammar and code. Only their defaults change: the SOURCE is the shell's, and so is the point.

use std::ffi::OsString;
use std::io::Write;

use clap::builder::ArgPredicate;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};

use super::session::{Session, usage_failure};
use crate::cli::open_source::OpenSource;
use crate::cli::typed::{self, Setting, is_source_argument};
use crate::cli::{Cli, Console, Failure, Outcome};
use crate::shell::Path;
use crate::state::PartitionPattern;
use crate::wire::Offset;

pub const PROGRAM: &str = "kraftlog";

/// What only the command line can do.
const NOT_IN_SHELL: [&str; 2] = ["include_deleted", "follow"];

const IN_THE_SHELL: &str = "In the shell, leave out the SOURCE. --at and --to default to the shell's point.";

/// Every reading command but the shell itself.
pub fn grammar() -> Command {
    let program = Cli::command();
    let readers = typed::readers(&program).filter(|reader| reader.get_name() != "shell").cloned().map(|reader| {
        let examples = reader.get_after_help().map(ToString::to_string).unwrap_or_default();
        let reader = reader.after_help(format!("{examples}\n\n{IN_THE_SHELL}"));
        reader.mut_args(|argument| if is_for_command_line(&argument) { argument.hide(true) } else { argument })
    });
    Command::new("").no_binary_name(true).disable_help_subcommand(true).max_term_width(100).subcommands(readers)
}

fn is_for_command_line(argument: &Arg) -> bool {
    is_source_argument(argument) || NOT_IN_SHELL.contains(&argument.get_id().as_str())
}

/// The reading command that a line's first word stands for. A KIND stands for `show`.
pub fn named(name: &str) -> Option<Command> {
    let program = grammar();
    let (reader, _) = typed::find_reader(&[name.into()], &program, Setting::Shell(&[])).ok()??;
    Some(reader.clone())
}

impl Session {
    pub fn run_reader(&mut self, words: &[String], console: &mut Console) -> Outcome {
        self.prepare_to_read(console)?;
        // Our hints name whole commands, and people paste them.
        let words = words.strip_prefix(&[PROGRAM.to_owned()]).unwrap_or(words);
        let paths = |reader: Command| with_partition_paths(reader, &self.directory);
        let program = grammar().mut_subcommands(paths);
        let arranged =
            typed::arrange(words.iter().map(OsString::from).collect(), &program, Setting::Shell(&self.source.sources))?;
        let Some(reader) = arranged.first().and_then(|name| program.find_subcommand(name)) else {
            return Ok(write!(console, "{}", super::grammar::overview())?);
        };
        let name = reader.get_name().to_owned();
        let with_defaults = program.clone().mut_subcommand(&name, |reader| self.with_defaults(reader));
        let matches = match with_defaults.try_get_matches_from(arranged) {
            Ok(matches) => matches,
            Err(error) => return usage_failure(&name, &error, console),
        };
        let Some(given) = matches.subcommand_matches(&name) else { return Ok(()) };
        refuse_what_is_for_command_line(reader, given)?;
        let command = match Cli::from_arg_matches(&matches) {
            Ok(cli) => cli.command,
            Err(error) => return usage_failure(&name, &error, console),
        };
        console.open_source = Some(self.open_source());
        let outcome = command.run(console);
        console.open_source = None;
        outcome?;
        self.note_reach(reader, given, console);
        Ok(())
    }

    fn open_source(&self) -> OpenSource {
        OpenSource {
            sources: self.source.sources.clone(),
            options: self.source.options(),
            nodes: self.nodes.clone(),
            node: self.node.clone(),
            offset: self.cursor.asked(),
            state: self.cursor.shared_state(),
            look: self.look.clone(),
        }
    }

    /// The shell's point, as it would be typed.
    fn point_text(&self) -> String {
        match self.cursor.asked() {
            Offset::MAX => "end".into(),
            offset if offset < Offset::ZERO => "before:start".into(),
            offset => offset.to_string(),
        }
    }

    fn with_defaults(&self, reader: Command) -> Command {
        let here = self.point_text();
        // `diff --against` compares the shell's state with another source's last.
        let may_have_other_source = has_argument(&reader, "against");
        reader.mut_args(|argument| match argument.get_id().as_str() {
            _ if is_source_argument(&argument) => {
                argument.env(None).default_values(self.source.sources.iter().map(OsString::from))
            }
            "include_deleted" if self.source.include_deleted => argument.default_value("true"),
            "at" => argument.default_value(&here),
            "from" if may_have_other_source => argument.default_value_if("against", ArgPredicate::IsPresent, &here),
            "to" if may_have_other_source => {
                argument.default_value(&here).default_value_if("against", ArgPredicate::IsPresent, "end")
            }
            "to" => argument.default_value(&here),
            _ => argument,
        })
    }

    /// Away from the end, a list that stops early, or a command that knows no point, must not be misread.
    fn note_reach(&self, reader: &Command, given: &ArgMatches, console: &mut Console) {
        let (name, here) = (reader.get_name(), self.cursor.here().offset_in_words());
        if self.cursor.asked() == Offset::MAX || has_argument(reader, "at") || has_argument(reader, "against") {
            return;
        }
        if !has_argument(reader, "to") {
            console.note(format!("`{name}` looks at the files as they are, not at {here}"));
        } else if given.value_source("to") == Some(ValueSource::DefaultValue) {
            console.note(format!("this goes up to {here}, where the shell is; `--to end` goes further"));
        }
    }
}

fn has_argument(command: &Command, id: &str) -> bool {
    command.get_arguments().any(|argument| argument.get_id() == id)
}

/// Lets `why` take a partition's path, such as `/topics/orders/3`, or `3` in that topic's directory.
fn with_partition_paths(reader: Command, directory: &Path) -> Command {
    reader.mut_args(|argument| {
        if !argument.is_positional() || argument.get_id() != "partition" {
            return argument;
        }
        let directory = directory.clone();
        argument.value_parser(move |typed: &str| -> Result<PartitionPattern, &'static str> {
            let by_name = typed.parse().ok().filter(|_| !typed.contains('/'));
            by_name
                .or_else(|| directory.glob(typed).partition())
                .ok_or("that names no partition; give one as orders-3, or as /topics/orders/3")
        })
    })
}

fn refuse_what_is_for_command_line(reader: &Command, given: &ArgMatches) -> Outcome {
    let is_given = |id: &&str| has_argument(reader, id) && given.value_source(id) == Some(ValueSource::CommandLine);
    let Some(id) = NOT_IN_SHELL.into_iter().find(is_given) else { return Ok(()) };
    let hint = "leave the shell with `exit`, and give the flag on the command line";
    Err(Failure::new(format!("--{} does not work in the shell", id.replace('_', "-")), hint))
}
