//! What `cat`, `tree` and `find` write.

use std::borrow::Cow;
use std::io::{self, Write};

use super::path::TOPIC_CONFIGS;
use super::{Body, Dialect, Node, Tree};
use crate::record::{Json, Secrets};
use crate::render::machine::{pretty, write_value};
use crate::render::text::escape;
use crate::render::{Format, Presentation};
use crate::row::Value;

pub struct Printer<'p> {
    pub out: &'p mut dyn Write,
    pub tree: Tree<'p>,
    pub look: &'p Presentation,
    /// Whether control characters go out as they are, which only Kafka's shell in a pipe does.
    pub is_raw: bool,
}

impl Printer<'_> {
    pub(super) fn safe<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.is_raw { text.into() } else { escape(text) }
    }

    pub fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", self.safe(text))
    }

    /// A leaf of Kafka's tree as its text, and anything else as JSON.
    pub fn cat(&mut self, node: &Node<'_>) -> io::Result<()> {
        // Kafka 3.3 had these paths too, and printed names and configs without quotes.
        let is_bare =
            self.look.is_table() && (matches!(node.body, Body::Text(_)) || self.tree.dialect == Dialect::Kafka);
        let bare_value = if is_bare { node.leaf() } else { None };
        match bare_value {
            Some(Value::Text(text)) => self.line(&text),
            Some(Value::Secret(text)) if self.look.secrets == Secrets::Show => self.line(&text),
            Some(Value::Uuid(id)) => writeln!(self.out, "{id}"),
            _ => self.json(node, 0).and_then(|()| writeln!(self.out)),
        }
    }

    fn json(&mut self, node: &Node<'_>, depth: usize) -> io::Result<()> {
        match (node.leaf(), &node.body) {
            (Some(value), _) if self.look.format == Format::Jsonl => {
                self.out.write_all(self.compact(&value).as_bytes())
            }
            (Some(value), _) => {
                self.out.write_all(pretty(&value, self.look).replace('\n', &self.new_line(depth)).as_bytes())
            }
            (None, Body::Topic(..)) => {
                let mut written = 0;
                for key in ["topic", "topicId", "partitions", TOPIC_CONFIGS] {
                    self.begin_member('{', &mut written, Some(key), depth)?;
                    match node.child(key) {
                        Some(part) => self.json(&part, depth + 1)?,
                        None => self.members(['[', ']'], node, depth + 1)?,
                    }
                }
                write!(self.out, "{}}}", self.new_line(depth))
            }
            (None, _) => self.members(['{', '}'], node, depth),
        }
    }

    /// The children as an object, or as an array without their names.
    fn members(&mut self, [open, close]: [char; 2], node: &Node<'_>, depth: usize) -> io::Result<()> {
        let mut written = 0;
        for (name, child) in node.children() {
            self.begin_member(open, &mut written, Some(&*name).filter(|_| open == '{'), depth)?;
            self.json(&child, depth + 1)?;
        }
        write!(self.out, "{}{close}", if written == 0 { open.into() } else { self.new_line(depth) })
    }

    fn begin_member(&mut self, open: char, written: &mut usize, key: Option<&str>, depth: usize) -> io::Result<()> {
        let colon = if self.look.format == Format::Jsonl { ":" } else { ": " };
        let key = key.map(|key| self.compact(&key.into()) + colon).unwrap_or_default();
        *written += 1;
        write!(self.out, "{}{}{key}", if *written == 1 { open } else { ',' }, self.new_line(depth + 1))
    }

    fn new_line(&self, depth: usize) -> String {
        if self.look.format == Format::Jsonl { String::new() } else { format!("\n{}", "  ".repeat(depth)) }
    }

    fn compact(&self, value: &Value<'_>) -> String {
        let mut json = Json::new(self.look.secrets);
        write_value(&mut json, value, &self.look.clock);
        json.into_string()
    }

    /// Kafka's layout: each name on a line, and what it holds indented below it.
    pub fn tree(&mut self, node: &Node<'_>, depth: usize) -> io::Result<()> {
        let indent = "  ".repeat(depth);
        if let Body::Text(text) = &node.body {
            return writeln!(self.out, "{indent}{}", self.safe(&text()));
        }
        if let Some(value) = node.leaf() {
            return writeln!(self.out, "{indent}{}", self.compact(&value));
        }
        node.children().try_for_each(|(name, child)| {
            writeln!(self.out, "{indent}{}:", self.safe(&name))?;
            self.tree(&child, depth + 1)
        })
    }

    pub fn find(&mut self, path: &str, node: &Node<'_>) -> io::Result<()> {
        self.line(path)?;
        let separator = if path == "/" { "" } else { "/" };
        node.children().try_for_each(|(name, child)| self.find(&format!("{path}{separator}{name}"), &child))
    }
}
