//! Puts a command into the order that the grammar wants, from the order in which people type it.
//!
//! A command that is in that order already keeps its meaning. Commands that edit a node are left as they were typed.

mod split;
mod unknown;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Arg, Command};

pub use self::split::{Words, flag_with_value, join_point};
pub use self::unknown::meant_command;
use super::args::SOURCE_VARIABLE;
use super::{Failure, Outcome};
use crate::words;

/// Where the command was typed.
#[derive(Clone, Copy)]
pub enum Setting<'a> {
    CommandLine,
    /// In `kraftlog shell`, which has these sources open and takes no others.
    Shell(&'a [PathBuf]),
}

impl Setting<'_> {
    /// It opens nothing, since a pipe can be read only once.
    pub fn is_source(self, word: &OsStr) -> bool {
        if let Self::Shell(sources) = self {
            return sources.iter().any(|source| source == Path::new(word));
        }
        let text = word.to_string_lossy();
        // The name of a principal or a resource can have a slash too, after its colon.
        let has_folder = text.split(':').next().is_some_and(|start| start.contains('/'));
        text == "-" || text.contains("://") || has_folder || exists(word)
    }

    fn has_source(self, operands: &[OsString]) -> bool {
        matches!(self, Self::Shell(_)) || operands.iter().any(|word| self.is_source(word))
    }
}

fn exists(word: &OsStr) -> bool {
    Path::new(word).symlink_metadata().is_ok()
}

/// The commands that only read their SOURCE. They are those that let it default to `$KRAFTLOG_SOURCE`.
pub fn readers(program: &Command) -> impl Iterator<Item = &Command> {
    program.get_subcommands().filter(|command| command.get_positionals().any(is_source_argument))
}

pub fn is_source_argument(argument: &Arg) -> bool {
    argument.get_env().is_some_and(|variable| variable == SOURCE_VARIABLE)
}

/// What a reader takes before its SOURCE, such as a KIND or a partition.
pub fn subjects(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_positionals().filter(|argument| !is_source_argument(argument))
}

/// What `show` can show. Each also works as a command.
pub fn kinds(program: &Command) -> impl Iterator<Item = PossibleValue> {
    program.find_subcommand("show").into_iter().flat_map(subjects).flat_map(Arg::get_possible_values)
}

/// `typed` lacks the program's name.
pub fn arrange(typed: Vec<OsString>, program: &Command, setting: Setting) -> Outcome<Vec<OsString>> {
    let is_for_clap = |first: &OsString| {
        ["help", "-h", "--help", "-V", "--version"].iter().any(|word| first == word)
            || program.find_subcommand(first).is_some() && reader_named(first, program).is_none()
    };
    if typed.first().is_none_or(is_for_clap) {
        return Ok(typed);
    }
    let Some((command, mut words)) = find_reader(&typed, program, setting)? else { return Ok(typed) };
    if words.options.iter().any(|word| word == "-h" || word == "--help") {
        words.operands.clear();
        return Ok(words.after(command));
    }
    // The word after an unknown flag may be its value, so nothing can be said of the operands.
    if let Some(flag) = words.flags.iter().find(|flag| !unknown::has_flag(command, flag)) {
        unknown::refuse_flag_with_known_meaning(flag, command, program)?;
        words.operands.clear();
        return Ok(words.after(command));
    }
    let ordered = take_subjects(command, &mut words.operands, setting)?;
    if let Some(kind) = ordered.first() {
        turn_names_into_selectors(kind, command, &mut words, setting);
    }
    unknown::refuse_stray_word(command, &words.operands, setting)?;
    words.operands.splice(..0, ordered);
    Ok(words.after(command))
}

fn reader_named<'a>(word: &OsStr, program: &'a Command) -> Option<&'a Command> {
    let named = program.find_subcommand(word)?;
    readers(program).find(|reader| reader.get_name() == named.get_name())
}

/// The reader that is meant, and the other words. A KIND alone means `show`, and a SOURCE alone means `status`.
pub fn find_reader<'a>(
    typed: &[OsString],
    program: &'a Command,
    setting: Setting,
) -> Outcome<Option<(&'a Command, Words)>> {
    let named = |name: &str| reader_named(name.as_ref(), program);
    if let Some((first, rest)) = typed.split_first()
        && let Some(command) = reader_named(first, program)
    {
        return Ok(Some((command, Words::split(rest, &command.get_arguments().collect::<Vec<_>>()))));
    }
    let mut words = Words::split(typed, &readers(program).flat_map(Command::get_arguments).collect::<Vec<_>>());
    if words.operands.is_empty() {
        return Ok(None);
    }
    let is_kind = |word: &OsStr| kinds(program).any(|kind| kind.matches(&word.to_string_lossy(), false));
    let is_no_source =
        |word: &OsString| !setting.is_source(word) || is_kind(word) || reader_named(word, program).is_some();
    let Some(position) = words.operands.iter().position(is_no_source) else {
        return Ok(named("status").map(|status| (status, words)));
    };
    let word = words.operands[position].clone();
    let command = if let Some(command) = reader_named(&word, program) {
        words.operands.remove(position);
        Some(command)
    } else if !is_kind(&word) {
        return Err(match setting {
            Setting::CommandLine => unknown::no_such_command(&word.to_string_lossy(), program),
            Setting::Shell(_) => Failure::new(
                format!("`{}` is none of the commands that work in the shell", word.display()),
                "`help` lists them; run any other outside the shell",
            ),
        });
    } else if let Some(history) = words.operands.iter().position(|word| word == "history") {
        words.operands.remove(history);
        named("history")
    } else {
        named("show")
    };
    Ok(command.map(|command| (command, words)))
}

/// Removes the operands that are the command's subjects. They follow each other, but a SOURCE may stand between them.
///
/// If nothing fits, it takes what fits best, for clap to say what is wrong with it.
fn take_subjects(command: &Command, operands: &mut Vec<OsString>, setting: Setting) -> Outcome<Vec<OsString>> {
    let subjects: Vec<&Arg> = subjects(command).collect();
    if subjects.is_empty() {
        return Ok(Vec::new());
    }
    // A name alone can be either: `node-1` reads as a partition, and a broker has a folder named `orders-3`.
    let may_be_subject = |word: &OsStr| {
        let is_path = exists(word) && word.to_string_lossy().contains('/');
        !setting.is_source(word) || !is_path && subjects.iter().any(|subject| accepts(subject, word))
    };
    let candidates: Vec<usize> = (0..operands.len()).filter(|at| may_be_subject(&operands[*at])).collect();
    let misfit = |places: &&[usize]| {
        let words = || places.iter().map(|at| &operands[*at]);
        let refused = subjects.iter().zip(words()).filter(|(subject, word)| !accepts(subject, word));
        (refused.count(), words().filter(|word| setting.is_source(word)).count())
    };
    let Some(places) = candidates.windows(subjects.len()).min_by_key(misfit) else {
        return Err(missing(subjects[candidates.len()], command));
    };
    Ok(places.iter().enumerate().map(|(removed, at)| operands.remove(at - removed)).collect())
}

fn missing(subject: &Arg, command: &Command) -> Failure {
    let name = subject.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default();
    let choices = subject.get_possible_values();
    let hint = if choices.is_empty() {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        format!("for example: {}", examples.lines().nth(1).unwrap_or_default().trim())
    } else {
        format!("add one of these words: {}", words::join(choices.iter().map(|choice| choice.get_name()), ", "))
    };
    Failure::new(format!("`{}` is missing its {name}", command.get_name()), hint)
}

/// `show topic orders` means `show topics --topic orders`.
fn turn_names_into_selectors(kind: &OsStr, command: &Command, words: &mut Words, setting: Setting) {
    let kind = kind.to_string_lossy();
    let singular = kind.trim_end_matches('s');
    let Some(selector) = command.get_arguments().find(|flag| flag.get_long() == Some(singular)) else { return };
    // In `show topics dta`, the last word is more likely a mistyped SOURCE.
    if kind != singular && !setting.has_source(&words.operands) {
        return;
    }
    // No topic has a colon in its name, but a time and an address do.
    let is_name = |word: &mut OsString| {
        !setting.is_source(word) && !word.to_string_lossy().contains(':') && accepts(selector, word)
    };
    for name in words.operands.extract_if(.., is_name) {
        let mut option = OsString::from(format!("--{singular}="));
        option.push(name);
        words.options.insert(0, option);
    }
}

/// Whether `word` is a valid value for the argument.
fn accepts(argument: &Arg, word: &OsStr) -> bool {
    let value = Arg::new("value").value_parser(argument.get_value_parser().clone());
    Command::new("").no_binary_name(true).arg(value).try_get_matches_from([OsStr::new("--"), word]).is_ok()
}
