//! A user's mistakes, in the words of kafka-metadata-shell.

use clap::error::{ContextKind, ErrorKind};

use super::grammar;
use crate::words;

const COMMANDS: [&str; 10] = ["cat", "cd", "exit", "find", "help", "history", "ls", "man", "pwd", "tree"];

/// What a user can get wrong in a command that Kafka's shell has too.
pub enum Mistake<'a> {
    Usage(&'a [String], &'a clap::Error),
    Missing { command: &'a str, typed: &'a str },
    NotDirectory(&'a str),
    NoManual(&'a str),
}

impl Mistake<'_> {
    /// `None` if Kafka's shell has no words for it.
    pub fn in_kafkas_words(&self) -> Option<String> {
        Some(match *self {
            Self::Missing { command: command @ ("cat" | "tree"), typed } => {
                format!("{command}: {typed}: No such file or directory.")
            }
            Self::Missing { command: command @ ("ls" | "find"), typed } => {
                format!("{command}: {typed}: no such file or directory.")
            }
            Self::Missing { command: "cd", typed } => format!("cd: {typed}: no such directory."),
            Self::NotDirectory(typed) => format!("cd: {typed}: not a directory."),
            Self::NoManual(name) => format!("man: unknown command {name}. Type help to get a list of commands."),
            Self::Usage([name, ..], _) if grammar::command_named(name).is_none() => invalid_choice(name, &COMMANDS),
            Self::Usage([name, ..], error) if COMMANDS.contains(&name.as_str()) => match error.kind() {
                ErrorKind::MissingRequiredArgument => "too few arguments".into(),
                ErrorKind::UnknownArgument => {
                    format!("unrecognized arguments: '{}'", error.get(ContextKind::InvalidArg)?)
                }
                _ => return None,
            },
            Self::Missing { .. } | Self::Usage(..) => return None,
        })
    }
}

pub fn invalid_choice(typed: &str, commands: &[&str]) -> String {
    let typed = crate::render::text::escape(typed);
    match commands.iter().filter(|name| name.starts_with(&*typed)).collect::<Vec<_>>()[..] {
        [only] => format!("invalid choice: '{typed}': did you mean '{only}'?"),
        _ => format!("invalid choice: '{typed}' (choose from '{}')", words::join(commands, "', '")),
    }
}
