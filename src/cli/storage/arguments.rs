//! The part of kafka-storage's argument grammar that clap lacks.

use std::ffi::OsString;
use std::path::Path;

use clap::Args;

use super::format::Format;
use crate::cli::{Failure, Outcome};
use crate::config::server;

/// A file of arguments may name others, and so itself.
const MAX_ARGUMENT_FILES: usize = 100;

/// Turns the arguments after `storage` into ones that clap reads as Kafka would.
pub fn translate(arguments: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let arguments = with_files_read(arguments)?;
    // An id may begin with a dash, but an empty variable must not make the next flag the cluster's id for ever.
    for pair in arguments.windows(2) {
        let (flag, value) = (pair[0].to_string_lossy(), pair[1].to_string_lossy());
        if (flag == "-t" || flag.starts_with("--cl") && "--cluster-id".starts_with(&*flag)) && is_flag(&value) {
            let hint =
                "if a variable should stand there, it is empty; an id that looks like a flag needs --cluster-id=ID";
            return Err(Failure::new(format!("{flag} is followed by another flag, not by a cluster id"), hint));
        }
    }
    Ok(arguments)
}

fn with_files_read(mut arguments: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let file_of = |argument: &OsString| Some(argument.to_str()?.strip_prefix('@')?.to_owned());
    for _ in 0..MAX_ARGUMENT_FILES {
        let found = arguments.iter().enumerate().find_map(|(index, argument)| Some((index, file_of(argument)?)));
        let Some((index, file)) = found else { return Ok(arguments) };
        let hint = "@FILE stands for the arguments in FILE; write --flag=@VALUE for a value that begins with @";
        let bytes = server::read_file(Path::new(&file)).map_err(|error| Failure::new(error, hint))?;
        arguments.splice(index..=index, String::from_utf8_lossy(&bytes).lines().map(OsString::from));
    }
    Err(Failure::new("the files of arguments never end", "check that no @FILE names itself"))
}

fn is_flag(word: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    let typed_long = name.strip_prefix("--").filter(|typed| !typed.is_empty());
    Format::augment_args(clap::Command::new("format")).get_arguments().any(|flag| {
        flag.get_short().is_some_and(|short| name == format!("-{short}"))
            || flag.get_long().zip(typed_long).is_some_and(|(long, typed)| long.starts_with(typed))
    })
}
