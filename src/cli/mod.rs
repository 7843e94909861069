//! The command line. Only this module prints or decides an exit status.

mod args;
mod completion;
mod connection;
mod console;
mod disks;
mod dump_log;
mod explain;
mod failure;
mod follow;
#[cfg(feature = "network")]
mod live;
mod open_source;
mod progress;
mod questions;
mod read;
mod setup;
mod shell;
mod storage;
mod typed;
mod verify;
mod write;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub(crate) use self::console::Console;
pub(crate) use self::failure::{Failure, Outcome};
use self::setup::DROP_INS;
use self::typed::Setting;

/// Read, explain, check and repair Apache Kafka's KRaft metadata log
///
/// Give it a Kafka node's directory, whether the node is running or not. It says what the cluster looked like at any
/// moment, what changed and why, whether the files are sound, and how to get a quorum back. Reading never writes a file
/// or takes a lock.
#[derive(Parser)]
#[command(
    name = "kraftlog",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  kraftlog status /var/lib/kafka/data
  kraftlog show partitions support-bundle.tar.gz --offline
  kraftlog history brokers server.properties --broker 14

A SOURCE alone runs `status`. The word `show` can be left out before topics, brokers and the other kinds. A command \
that only reads takes its SOURCE anywhere on the line.

Exit status: 0 if all is well, 1 if it found damage or an error, 2 if it could not run."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Read(read::Command),
    #[command(flatten)]
    Shell(shell::Command),
    #[command(flatten)]
    Explain(explain::Command),
    #[command(flatten)]
    Questions(questions::Command),
    #[command(flatten)]
    Verify(verify::Command),
    #[command(flatten)]
    Disks(disks::Command),
    #[command(flatten)]
    Write(write::Command),
    #[cfg(feature = "network")]
    #[command(flatten)]
    Live(live::Command),
    #[command(flatten)]
    DumpLog(dump_log::Command),
    #[command(flatten)]
    Storage(storage::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

impl Command {
    fn run(self, console: &mut Console) -> Outcome {
        match self {
            Self::Read(command) => command.run(console),
            Self::Shell(command) => command.run(console),
            Self::Explain(command) => command.run(console),
            Self::Questions(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Disks(command) => command.run(console),
            Self::Write(command) => command.run(console),
            #[cfg(feature = "network")]
            Self::Live(command) => command.run(console),
            Self::DumpLog(command) => command.run(console),
            Self::Storage(command) => command.run(console),
            Self::Setup(command) => command.run(Cli::command(), console),
        }
    }
}

/// Runs the `kraftlog` binary.
pub fn main() -> ExitCode {
    let lost_mapping =
        "error: a file shrank while it was being read\nhint: a node has just started on it; run the command again\n";
    // Without the handler, that rare case ends in a bare signal, which is no reason to stop here.
    let _ = crate::sys::mapping::exit_on_lost_mapping(lost_mapping, failure::COULD_NOT_RUN.into());
    // A running node's files are held open as far as the limit allows, and a low one only makes that fewer.
    let _ = crate::sys::file::allow_more_open_files();
    let mut console = Console::standard();
    let outcome = run(with_link_name_as_command(std::env::args_os().collect()), &mut console);
    ExitCode::from(console.conclude(outcome))
}

fn run(mut arguments: Vec<OsString>, console: &mut Console) -> Outcome {
    // Kafka's tools have argument grammars of their own, and exit 1 on a mistake in them.
    let Some(tool) = DROP_INS.iter().find(|tool| arguments.get(1).is_some_and(|word| word == **tool)) else {
        return run_own_command(arguments, console);
    };
    let given = arguments.split_off(2);
    let translated = match *tool {
        "dump-log" => dump_log::translate(given),
        "storage" => storage::translate(given),
        _ => Ok(given),
    };
    arguments.extend(translated.map_err(|failure| failure.with_status(failure::FOUND_ERRORS))?);
    match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(console),
        // clap would quote it.
        Err(mistake) if mistake.use_stderr() && mistake.to_string().contains("password=") => {
            let failure =
                Failure::new("an argument with a password is out of place", "put --add-scram before each one");
            Err(failure.with_status(failure::FOUND_ERRORS))
        }
        Err(mistake) => {
            console.raise_status(mistake.use_stderr().into());
            Ok(mistake.print()?)
        }
    }
}

fn run_own_command(mut arguments: Vec<OsString>, console: &mut Console) -> Outcome {
    let (program, typed) = (Cli::command(), arguments.split_off(arguments.len().min(1)));
    if let Some((first, lines)) = typed.split_first()
        && first == completion::CALLBACK
    {
        return completion::answer_script(lines, &program, console);
    }
    arguments.extend(typed::arrange(typed, &program, Setting::CommandLine)?);
    let cli = Cli::from_arg_matches(&program.get_matches_from(arguments)).unwrap_or_else(|mistake| mistake.exit());
    cli.command.run(console)
}

/// Turns `kafka-dump-log.sh ARGS` into `kraftlog dump-log ARGS`.
fn with_link_name_as_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let program = arguments.first().and_then(|path| Path::new(path).file_name()?.to_str()).unwrap_or_default();
    let tool = program.strip_suffix(".sh").unwrap_or(program).strip_prefix("kafka-");
    if let Some(command) = DROP_INS.iter().find(|command| Some(**command) == tool) {
        arguments.splice(..1, ["kraftlog".into(), command.into()]);
    }
    arguments
}
