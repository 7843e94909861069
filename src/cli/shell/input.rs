//! Commands from a pipe or a file.

use std::fmt::Display;
use std::io::{self, BufRead, Read};

use crate::cli::{Failure, Outcome};
use crate::words;

/// A command names a few paths at most.
const LINE_BYTES: u64 = 1 << 20;

pub fn standard_input() -> impl Iterator<Item = Outcome<String>> {
    std::iter::from_fn(|| read_command().transpose())
}

/// The next line of standard input without its line end, or `None` if there is none.
fn read_command() -> Outcome<Option<String>> {
    let unreadable =
        |error: &dyn Display| Failure::new(format!("cannot read a command: {error}"), "give lines of UTF-8 text");
    let mut line = Vec::new();
    let read = io::stdin().lock().take(LINE_BYTES + 1).read_until(b'\n', &mut line);
    if read.map_err(|error| unreadable(&error))? as u64 > LINE_BYTES {
        let message = format!("a line of the input is longer than {}", words::limit(LINE_BYTES));
        return Err(Failure::new(message, "give one command a line"));
    }
    Ok(str::from_utf8(&line).map_err(|error| unreadable(&error))?.lines().next().map(str::to_owned))
}
