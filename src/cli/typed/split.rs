//! Tells a command's options from its operands.

use std::ffi::{OsStr, OsString};

use clap::{Arg, Command};

use super::{accepts, exists};
use crate::log::{Point, PointError};

#[derive(Default)]
pub struct Words {
    /// The flags, each followed by its values.
    pub options: Vec<OsString>,
    pub operands: Vec<OsString>,
    /// Only the flags, as in `--at` and `-o`.
    pub flags: Vec<String>,
}

impl Words {
    /// `known` says which flags take a value.
    pub fn split(mut typed: &[OsString], known: &[&Arg]) -> Self {
        let mut words = Self::default();
        while let Some((word, rest)) = typed.split_first() {
            typed = rest;
            if word == "--" {
                words.operands.extend_from_slice(rest);
                break;
            }
            if !is_flag(word) {
                words.operands.push(word.clone());
                continue;
            }
            words.options.push(word.clone());
            words.flags.push(flag_name(&word.to_string_lossy()));
            if let Some(flag) = flag_with_value(&word.to_string_lossy(), known) {
                typed = &rest[words.take_values(flag, rest)..];
            }
        }
        words
    }

    /// Returns how many of the words it took.
    fn take_values(&mut self, flag: &Arg, following: &[OsString]) -> usize {
        if flag.get_value_names().is_some_and(|names| names.iter().any(|name| name == "POINT")) {
            let texts: Vec<&str> =
                following.iter().take_while(|word| !exists(word)).map_while(|it| it.to_str()).collect();
            if let Some((point, count)) = join_point(&texts) {
                self.options.push(point.into());
                return count;
            }
            // clap would take `-5m` for a flag, and not say what a point is.
            if let (Some(distance), Some(flag)) = (texts.first().filter(|it| is_negative(it)), self.options.last_mut())
            {
                flag.push(format!("={distance}"));
                return 1;
            }
        }
        let Some((first, others)) = following.split_first() else { return 0 };
        if is_flag(first) && !flag.is_allow_hyphen_values_set() {
            return 0;
        }
        // In `--down 11 12 SOURCE`, the values end where a word is no broker's id.
        let most = flag.get_num_args().map_or(1, |range| range.max_values());
        let more = others.iter().take(most.saturating_sub(1)).take_while(|word| !is_flag(word) && accepts(flag, word));
        let count = 1 + more.count();
        self.options.extend_from_slice(&following[..count]);
        count
    }

    /// The whole command, as clap reads it.
    pub fn after(self, command: &Command) -> Vec<OsString> {
        let name = vec![OsString::from(command.get_name())];
        if self.operands.iter().any(|word| is_flag(word)) {
            return [name, self.options, vec!["--".into()], self.operands].concat();
        }
        [name, self.operands, self.options].concat()
    }
}

fn is_flag(word: &OsStr) -> bool {
    word.len() > 1 && word.as_encoded_bytes().starts_with(b"-")
}

fn is_negative(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
}

/// Without a value that is joined to it, as in `--at=5` and `-ojson`.
fn flag_name(word: &str) -> String {
    if word.starts_with("--") { word.split('=').take(1).collect() } else { word.chars().take(2).collect() }
}

/// The flag that `word` names, if the next word is that flag's value.
pub fn flag_with_value<'a>(word: &str, known: &[&'a Arg]) -> Option<&'a Arg> {
    let with_value = || known.iter().copied().filter(|flag| flag.get_action().takes_values());
    if let Some(name) = word.strip_prefix("--") {
        return with_value().find(|flag| {
            flag.get_long() == Some(name) || flag.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
        });
    }
    // Short flags can share one dash. The first that takes a value takes the rest of the word, as in `-ojson`.
    let mut letters = word.strip_prefix('-')?.chars();
    let flag = letters.find_map(|letter| with_value().find(|flag| flag.get_short() == Some(letter)))?;
    if letters.as_str().is_empty() { Some(flag) } else { None }
}

/// A time that was typed without quotes, and so begins these words and takes several of them. Also gives how many.
pub fn join_point(words: &[&str]) -> Option<(String, usize)> {
    /// `Fri, 25 Dec 2026 5:47:15 am +0000`
    const MOST_WORDS: usize = 7;
    let is_time = |text: &str| {
        // `2026-12-25 10` is a time by the standard, but more likely a date and a name.
        let is_clearly_one = text.contains(':') || text.ends_with("ago") || text.contains(char::is_alphabetic);
        // An ambiguous time is one too, and gets its own message.
        is_clearly_one && !matches!(text.parse::<Point>(), Err(PointError::Syntax(_)))
    };
    // A zone such as -05:00 starts like a flag.
    let is_no_flag = |word: &str| !word.starts_with('-') || is_negative(word);
    let unquoted = words.iter().take(MOST_WORDS).take_while(|word| is_no_flag(word) && !word.contains(' '));
    (2..=unquoted.count()).rev().map(|count| (words[..count].join(" "), count)).find(|(text, _)| is_time(text))
}
