//! What Tab offers in the shell.

use super::session::Session;
use super::{grammar, readers};
use crate::cli::completion::Blank;
use crate::cli::typed::Setting;
use crate::shell::Completion;

const POINTS: [&str; 4] = ["start", "end", "before:", "incident"];

impl Session {
    /// `before` holds the command's finished words.
    pub fn completions(&self, before: &[String], word: &str) -> Vec<Completion> {
        let among = |known: Vec<String>| -> Vec<Completion> {
            let fitting = known.into_iter().filter(|name| name.starts_with(word));
            fitting.map(|name| Completion { word: name.clone(), name }).collect()
        };
        let paths = |wants_leaves| self.tree().complete(&self.directory, word, wants_leaves);
        match before.first().map(String::as_str) {
            None | Some("help" | "man") => among(grammar::command_names()),
            Some(command) if word.starts_with("--") && !word.contains('=') => among(grammar::flags_of(command)),
            Some(command @ ("seek" | "diff")) if command == "seek" || before.len() == 1 => {
                among(POINTS.map(str::to_owned).into())
            }
            Some("why") if word.contains('/') => paths(true),
            Some("diff") if !grammar::is_for_reader(before) => paths(true),
            Some(command) if readers::named(command).is_some() => self.values(before, word),
            Some("pwd" | "exit" | "reload") => Vec::new(),
            Some(command) => paths(command != "cd"),
        }
    }

    fn values(&self, before: &[String], word: &str) -> Vec<Completion> {
        let program = readers::grammar();
        let Some(blank) = Blank::of(before, word, &program, Setting::Shell(&self.source.sources)) else {
            return Vec::new();
        };
        // A name from the log must not steer the terminal.
        let names =
            blank.values(self.cursor.here().image()).into_iter().filter(|name| !name.contains(char::is_control));
        names.map(|name| Completion { word: format!("{}{}{name}", blank.flag, blank.finished), name }).collect()
    }
}
