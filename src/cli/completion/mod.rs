//! Completing a flag's value or a command's subject, alike in our shell and in bash, zsh and fish.

mod scripts;

use std::ffi::OsString;

use clap::{Arg, Command};

pub use self::scripts::{CALLBACK, answer_script, script};
use super::typed::{Setting, find_reader, flag_with_value, subjects};
use crate::check::Code;
use crate::record::RecordType;
use crate::state::Image;

/// A word that is being typed, and the argument that it is a value of.
pub struct Blank<'a> {
    argument: &'a Arg,
    /// Such as `--topic=`.
    pub flag: &'a str,
    /// The finished part of the value, such as the first of a list and its comma.
    pub finished: &'a str,
    start: &'a str,
}

impl<'a> Blank<'a> {
    /// `before` is the command so far, without the program's name.
    pub fn of(before: &[String], word: &'a str, program: &'a Command, setting: Setting) -> Option<Self> {
        let typed: Vec<OsString> = before.iter().map(OsString::from).collect();
        let (command, words) = find_reader(&typed, program, setting).ok()??;
        let flags: Vec<&Arg> = command.get_arguments().collect();
        let (argument, flag) = match (word.split_once('='), before.last().and_then(|it| flag_with_value(it, &flags))) {
            (_, Some(argument)) => (argument, ""),
            (Some((name, _)), None) if name.starts_with("--") => (flag_with_value(name, &flags)?, &word[..=name.len()]),
            _ if word.starts_with('-') => return None,
            _ => (subjects(command).nth(words.operands.iter().filter(|it| !setting.is_source(it)).count())?, ""),
        };
        let value = &word[flag.len()..];
        let separator = match argument.get_id().as_str() {
            "resource" if value.starts_with("topic:") => ':',
            "resource" => return None,
            _ => ',',
        };
        let (finished, start) = value.split_at(value.rfind(separator).map_or(0, |at| at + 1));
        Some(Self { argument, flag, finished, start })
    }

    /// Whether [`Self::values`] needs a state.
    pub fn names_topics(&self) -> bool {
        matches!(self.argument.get_id().as_str(), "topic" | "resource" | "partition")
    }

    /// The values that begin as the word does.
    pub fn values(&self, image: &Image) -> Vec<String> {
        let mut values: Vec<String> = match self.argument.get_id().as_str() {
            "topic" | "resource" => image.topics.iter().map(|topic| topic.name.to_string()).collect(),
            "partition" => self.partitions(image),
            "types" => RecordType::ALL.iter().map(|known| known.short_name().to_owned()).collect(),
            "explain" => Code::all().map(|code| code.name().to_owned()).collect(),
            _ => self.argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect(),
        };
        // A record's type may be typed in either case.
        let is_type = self.argument.get_id() == "types";
        let start = self.start.to_lowercase();
        values.retain(|value| value.starts_with(self.start) || is_type && value.to_lowercase().starts_with(&start));
        values.sort();
        values.dedup();
        values
    }

    /// Of a large cluster, only each topic's first partition, until the word has narrowed the topics down.
    fn partitions(&self, image: &Image) -> Vec<String> {
        const MANY: usize = 2000;
        let may_fit = |name: &str| name.starts_with(self.start) || self.start.starts_with(name);
        let topics: Vec<_> = image.topics.iter().filter(|topic| may_fit(&topic.name)).collect();
        let is_crowded = topics.iter().map(|topic| topic.partition_count()).sum::<usize>() > MANY;
        let mut names = Vec::new();
        for topic in topics {
            let count = if is_crowded && !self.start.starts_with(&*topic.name) { 1 } else { usize::MAX };
            names.extend(image.topics.partitions_of(topic).take(count).map(|partition| partition.to_string()));
        }
        names
    }
}
