//! What `grep` looks for and writes.

use std::io;

use memchr::memmem::Finder;
use regex_lite::{Regex, RegexBuilder};

use super::path::{TOPIC_CONFIGS, TOPIC_IDS};
use super::{Body, Node, Path, Printer};
use crate::record::Json;
use crate::render::Tone;
use crate::render::machine::write_value;
use crate::render::text::escape;
use crate::row::Value;

pub struct Search {
    pub needle: Needle,
    pub paths_only: bool,
    pub found: usize,
}

pub enum Needle {
    /// Many times faster than an expression that says the same.
    Plain(Box<Finder<'static>>),
    Expression(Regex),
}

impl Needle {
    pub fn new(pattern: &str, is_plain: bool, ignores_case: bool) -> Result<Self, regex_lite::Error> {
        let is_plain = is_plain || !pattern.contains(|character| r"\.+*?()|[]{}^$".contains(character));
        if is_plain && !ignores_case {
            return Ok(Self::Plain(Finder::new(pattern).into_owned().into()));
        }
        let expression = if is_plain { &regex_lite::escape(pattern) } else { pattern };
        RegexBuilder::new(expression).case_insensitive(ignores_case).build().map(Self::Expression)
    }

    fn is_in(&self, line: &str) -> bool {
        match self {
            Self::Plain(finder) => finder.find(line.as_bytes()).is_some(),
            Self::Expression(expression) => expression.is_match(line),
        }
    }

    /// False only if it is in none of the lines.
    fn may_be_in(&self, lines: &str) -> bool {
        matches!(self, Self::Expression(_)) || self.is_in(lines)
    }
}

impl Printer<'_> {
    /// Searches each field of each leaf as `"key": value`, after redaction.
    pub fn grep(&mut self, path: &mut Path, node: &Node<'_>, search: &mut Search) -> io::Result<()> {
        self.tree.heed_interrupt()?;
        if let Some(value) = node.leaf() {
            let lines = self.field_lines(path.name(), node, &value);
            return self.print_matches(path, &lines, search);
        }
        let configs = if let Body::Topic(..) = node.body { node.child(TOPIC_CONFIGS) } else { None };
        let is_root = path.0.is_empty();
        // Every topic would be found twice.
        let children = node.children().filter(|(name, _)| !is_root || name != TOPIC_IDS);
        for (name, child) in children.chain(configs.map(|configs| (TOPIC_CONFIGS.into(), configs))) {
            path.0.push(name);
            self.grep(path, &child, search)?;
            path.0.pop();
        }
        Ok(())
    }

    fn field_lines(&self, name: &str, node: &Node<'_>, value: &Value<'_>) -> String {
        let mut lines = Json::new(self.look.secrets);
        let mut add = |key: &str, value: &Value<'_>| {
            ["\"", key, "\": "].into_iter().for_each(|part| lines.raw(part));
            match (value, &node.body) {
                (Value::Text(text), Body::Text(_)) => lines.raw(&escape(text)),
                _ => write_value(&mut lines, value, &self.look.clock),
            }
            lines.raw("\n");
        };
        match value {
            Value::Object(row) => row.0.iter().for_each(|(key, value)| add(key, value)),
            _ => add(&escape(name), value),
        }
        lines.into_string()
    }

    fn print_matches(&mut self, path: &Path, lines: &str, search: &mut Search) -> io::Result<()> {
        // People leave the quotes out, as in `grep 'leader: -1'`.
        let mut unquoted = lines.to_owned().into_bytes();
        unquoted.retain(|byte| *byte != b'"');
        let unquoted = str::from_utf8(&unquoted).unwrap_or_default();
        if !search.needle.may_be_in(lines) && !search.needle.may_be_in(unquoted) {
            return Ok(());
        }
        for (line, unquoted) in lines.lines().zip(unquoted.lines()) {
            if !search.needle.is_in(line) && !search.needle.is_in(unquoted) {
                continue;
            }
            search.found += 1;
            let mut place = String::new();
            Tone::Strong.paint(&escape(&path.to_string()), self.look.has_colour, &mut place);
            if search.paths_only {
                return writeln!(self.out, "{place}");
            }
            // A leaf with one value has its key in its path already.
            let own_key = format!("\"{}\": ", escape(path.name()));
            writeln!(self.out, "{place}: {}", escape(line.strip_prefix(&own_key).unwrap_or(line)))?;
        }
        Ok(())
    }
}
