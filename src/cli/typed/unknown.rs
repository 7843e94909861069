//! What a word that has no place in the grammar may have been meant as.

use std::ffi::OsString;

use clap::Command;

use super::{Setting, kinds, readers};
use crate::advice::CommandLine;
use crate::check::Code;
use crate::cli::{Failure, Outcome};
use crate::config::listener::host_and_port;
use crate::log::Point;
use crate::state::PartitionPattern;
use crate::words::{self, quoted};

/// What other tools call our commands.
const OTHER_NAMES: [(&str, &[&str]); 11] = [
    ("show partitions", &["leaders", "isr"]),
    ("show partitions --offline", &["offline"]),
    ("show", &["describe", "get", "list", "ls"]),
    ("status", &["info", "health", "summary", "inspect"]),
    ("dump", &["cat", "log", "logs", "read", "tail"]),
    ("history", &["changes", "audit"]),
    ("timeline", &["events", "incident", "incidents", "outages"]),
    ("why", &["explain"]),
    ("check", &["verify", "validate", "fsck", "doctor", "diagnose"]),
    ("recover", &["repair", "fix", "restore", "recovery"]),
    ("bundle", &["backup", "collect"]),
];

/// What other tools call our flags.
const OTHER_FLAGS: [(&str, &[&str]); 8] = [
    ("--from", &["--since", "--start", "--after", "--at"]),
    ("--to", &["--until", "--end", "--before"]),
    ("--at", &["--offset", "--time", "--when"]),
    ("--tail", &["--last", "--lines", "-n"]),
    ("--output json", &["--json"]),
    ("--output csv", &["--csv"]),
    ("--output", &["--format"]),
    ("--tz", &["--timezone", "--zone"]),
];

/// `flag` is such as `--at` or `-o`.
pub fn has_flag(command: &Command, flag: &str) -> bool {
    command.get_arguments().any(|known| {
        let long_names = known.get_long().into_iter().chain(known.get_all_aliases().unwrap_or_default());
        let mut names = long_names.map(|name| format!("--{name}")).chain(known.get_short().map(|it| format!("-{it}")));
        names.any(|name| name == flag)
    })
}

/// Fails for a flag that the command has under another name, or that other commands have. clap finds the mistyped.
pub fn refuse_flag_with_known_meaning(flag: &str, command: &Command, program: &Command) -> Outcome {
    let is_meant = |(ours, others): &&(&str, &[&str])| {
        others.contains(&flag) && ours.split(' ').next().is_some_and(|ours| has_flag(command, ours))
    };
    let others: Vec<&str> = readers(program).filter(|other| has_flag(other, flag)).map(Command::get_name).collect();
    let hint = match OTHER_FLAGS.iter().find(is_meant) {
        Some((ours, _)) => format!("did you mean `{ours}`?"),
        None if others.is_empty() => return Ok(()),
        None => format!("it is a flag of: {}", words::join(others, ", ")),
    };
    Err(Failure::new(format!("unexpected argument '{flag}': `{}` has no such flag", command.get_name()), hint))
}

pub fn no_such_command(typed: &str, program: &Command) -> Failure {
    if program.find_subcommand(typed).is_some() {
        let command = CommandLine::kraftlog(typed);
        return Failure::new(format!("`{typed}` is out of place"), format!("write it first, as in `{command}`"));
    }
    let guess = match meant_command(typed, program) {
        Some(command) => format!("did you mean `{}`? ", CommandLine::kraftlog(&command)),
        None if typed == "version" => "did you mean `kraftlog --version`? ".into(),
        None if host_and_port(typed).is_some() => "to read a running cluster, write kafka://HOST:PORT. ".into(),
        None if typed.parse::<PartitionPattern>().is_ok() => {
            format!("if it is a partition, `{}` explains it. ", CommandLine::kraftlog("why").operand(typed))
        }
        None => String::new(),
    };
    Failure::new(format!("there is no command or file '{typed}'"), guess + "`kraftlog --help` lists the commands")
}

/// Fails for a word in a SOURCE's place that looks like a flag's value, as in `timeline SOURCE 10`.
pub fn refuse_stray_word(command: &Command, operands: &[OsString], setting: Setting<'_>) -> Outcome {
    let Some(word) = operands.iter().find(|word| !setting.is_source(word)) else { return Ok(()) };
    let word = word.to_string_lossy();
    let likely_flags: &[&str] = match &*word {
        _ if word.parse::<u32>().is_ok() => &["incident", "down", "at", "from"],
        _ if word.starts_with("User:") => &["principal"],
        _ if Code::from_name(&word).is_some() => &["explain"],
        // On its own, it is more likely a mistyped path.
        _ if !setting.has_source(operands) || word.contains('/') => &[],
        _ if word.parse::<Point>().is_ok() => &["at", "from"],
        _ if word.parse::<PartitionPattern>().is_ok() => &["partition"],
        _ => &["topic"],
    };
    let flag = likely_flags.iter().find(|flag| has_flag(command, &format!("--{flag}")));
    let guess = flag.map(|flag| format!("did you mean `--{flag} {}`?", quoted(&*word)));
    match (setting, guess) {
        (Setting::CommandLine, None) => Ok(()),
        (Setting::CommandLine, Some(guess)) => {
            Err(Failure::new(format!("cannot read {word}: it does not exist"), format!("check the path, or {guess}")))
        }
        (Setting::Shell(_), guess) => Err(Failure::new(
            format!("`{}` has no use for '{word}'", command.get_name()),
            guess.unwrap_or_else(|| "in the shell, a command takes no SOURCE but the shell's own".into()),
        )),
    }
}

/// Such as `status` for `stauts`, `show topics` for `topcs`, and `recover undo` for `undo`.
pub fn meant_command(typed: &str, program: &Command) -> Option<String> {
    let typed = typed.to_lowercase();
    // Each word that could be meant, with the command that it stands for. Of two equally near, the first wins.
    let mut known: Vec<(String, String)> = Vec::new();
    let mut add = |word: &str, command: String| known.push((word.to_owned(), command));
    for command in program.get_subcommands() {
        add(command.get_name(), command.get_name().to_owned());
    }
    for kind in kinds(program) {
        add(kind.get_name(), format!("show {}", kind.get_name()));
    }
    let is_here = |line: &str| line.split(' ').next().and_then(|name| program.find_subcommand(name)).is_some();
    for (command, names) in OTHER_NAMES.iter().filter(|(command, _)| is_here(command)) {
        names.iter().for_each(|name| add(name, (*command).to_owned()));
    }
    for command in program.get_subcommands() {
        for below in command.get_subcommands() {
            add(below.get_name(), format!("{} {}", command.get_name(), below.get_name()));
        }
    }
    let slips = |word: &str| {
        let slips = strsim::damerau_levenshtein(&typed, word);
        if typed.len() >= 3 && word.starts_with(&typed) { slips.min(1) } else { slips }
    };
    // One slip in three letters. A guess from further away is more often wrong than right.
    known.retain(|(word, _)| slips(word) <= (typed.len() / 3).min(2));
    known.into_iter().min_by_key(|(word, _)| slips(word)).map(|(_, command)| command)
}
