//! The commands that we suggest, written so that they can be pasted into a shell.

use std::fmt::{self, Display};
use std::path::Path;

use crate::sys::file::{is_pipe, is_standard_input};
use crate::words::{self, quoted};

/// A command for the user to run. Names and paths may hold anything: each stays one word, and none is taken for a flag.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct CommandLine {
    program: String,
    /// Each is quoted already.
    parts: Vec<Part>,
    /// Whether an operand starts with a dash, and so has to follow `--`.
    needs_separator: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Part {
    text: String,
    is_operand: bool,
}

impl CommandLine {
    /// Another program, such as `kafka-topics.sh`.
    pub fn new(program: &str) -> Self {
        Self { program: program.to_owned(), parts: Vec::new(), needs_separator: false }
    }

    /// One of our commands, such as `recover log`.
    pub fn kraftlog(command: &str) -> Self {
        Self::new(&format!("kraftlog {command}"))
    }

    /// Words of our own, as they are: flags, and placeholders such as `HOST:PORT`.
    pub fn fixed(self, words: &'static str) -> Self {
        self.with_option(words.to_owned())
    }

    /// A name or number that follows no flag.
    pub fn operand(mut self, value: impl Display) -> Self {
        let value = value.to_string();
        self.needs_separator |= value.starts_with('-');
        self.with_operand(quoted(value))
    }

    pub fn path(self, path: impl AsRef<Path>) -> Self {
        self.with_operand(path_word(path.as_ref()))
    }

    pub fn paths(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        paths.into_iter().fold(self, Self::path)
    }

    /// The SOURCEs that the user gave. A pipe has to be filled again, so its name of this run is of no use.
    pub fn sources(self, sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        sources.into_iter().fold(self, |command, source| match source.as_ref() {
            source if is_standard_input(source) => command.with_operand("-".into()),
            source if is_pipe(source) => command.with_operand("SOURCE".into()),
            source => command.path(source),
        })
    }

    /// A long flag and its value. They are joined by `=` if the value starts with a dash, or if `flag` ends with `=`.
    pub fn option(self, flag: &'static str, value: impl Display) -> Self {
        let value = value.to_string();
        let is_joined = flag.ends_with('=') || value.starts_with('-');
        let separator = if is_joined { '=' } else { ' ' };
        self.with_option(format!("{}{separator}{}", flag.trim_end_matches('='), quoted(value)))
    }

    pub fn path_option(self, flag: &'static str, path: impl AsRef<Path>) -> Self {
        self.with_option(format!("{flag} {}", path_word(path.as_ref())))
    }

    pub fn is_ascii(&self) -> bool {
        // A word that is spelt out has its other bytes as `\x80` to `\xff`.
        let has_high_byte = |text: &str| text.split(r"\x").skip(1).any(|rest| rest >= "8");
        self.parts.iter().all(|part| part.text.is_ascii() && !has_high_byte(&part.text))
    }

    fn with_option(mut self, text: String) -> Self {
        self.parts.push(Part { text, is_operand: false });
        self
    }

    fn with_operand(mut self, text: String) -> Self {
        self.parts.push(Part { text, is_operand: true });
        self
    }
}

impl Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = vec![self.program.as_str()];
        let mut after_separator = Vec::new();
        for part in &self.parts {
            if part.is_operand && self.needs_separator {
                after_separator.push(part.text.as_str());
            } else {
                line.push(&part.text);
            }
        }
        if self.needs_separator {
            line.push("--");
        }
        f.write_str(&words::join(line.into_iter().chain(after_separator), " "))
    }
}

/// A path as one word of a command. `-x` becomes `./-x`, which no program takes for a flag.
pub fn path_word(path: &Path) -> String {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") { quoted(Path::new(".").join(path)) } else { quoted(path) }
}
