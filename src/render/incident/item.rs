//! Text that the terminal, Markdown and the page each lay out in their own way.

use crate::advice::CommandLine;
use crate::source::Given;

/// One or more whole sentences, not yet escaped.
#[derive(Debug, Clone)]
pub struct Item {
    pub text: String,
    /// What the text introduces. It goes on a line of its own, so that it can be pasted.
    pub command: Option<CommandLine>,
}

impl Item {
    pub fn with_command(text: impl Into<String>, command: CommandLine) -> Self {
        Self { text: text.into(), command: Some(command) }
    }

    pub fn on_one_line(&self) -> String {
        match &self.command {
            Some(command) => format!("{} {command}", self.text),
            None => self.text.clone(),
        }
    }
}

impl<T: Into<String>> From<T> for Item {
    fn from(text: T) -> Self {
        Self { text: text.into(), command: None }
    }
}

pub struct Section {
    pub heading: &'static str,
    pub items: Vec<Item>,
}

/// What the wording of an answer depends on.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub look: &'a crate::render::Presentation,
    /// As the user gave them, for the commands that are suggested.
    pub sources: &'a Given,
    /// How many items of one kind are spelt out before the rest are counted.
    pub most_alike: usize,
}

const NAMED: u64 = 4;

/// Whether [`listed`] leaves some out. One more name is no longer than `and 1 more`.
pub fn is_cut_short(count: u64) -> bool {
    count > NAMED + 1
}

/// `a`, `a and b`, `a, b and c`, or `a, b, c and 5 more`. There are `count` in all.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>, count: u64) -> String {
    let named = if is_cut_short(count) { NAMED } else { count };
    let mut names: Vec<String> = items.into_iter().take(named as usize).map(|item| item.to_string()).collect();
    let last = match count.saturating_sub(names.len() as u64) {
        0 => names.pop().unwrap_or_default(),
        more => format!("{} more", crate::words::thousands(more)),
    };
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// `broker 11`, or `brokers 11 and 12`.
pub fn named<T: ToString>(noun: &str, items: &[T]) -> String {
    let plural = if items.len() == 1 { "" } else { "s" };
    format!("{noun}{plural} {}", listed(items.iter().map(T::to_string), items.len() as u64))
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
