//! Paths, globs, and how a name from the log becomes one step of a path.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::render::text::escape;
use crate::state::{PartitionPattern, matches_glob};

/// Stands for the entity that applies where no other does.
pub const DEFAULT: &str = "<default>";
const EMPTY: &str = "<empty>";
pub const TOPIC_IDS: &str = "topicIds";
pub const TOPIC_CONFIGS: &str = "configs";

/// Percent-encodes what would not read back as this one name. Different names stay different.
pub fn encode(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    match name {
        "" => return EMPTY.into(),
        "." | ".." => return name.replace('.', "%2E").into(),
        _ if name.bytes().all(is_plain) => return name.into(),
        _ => {}
    }
    let mut encoded = String::new();
    for (at, character) in name.char_indices() {
        let text = &name[at..at + character.len_utf8()];
        let needs_encoding = match character {
            '/' | '*' | '?' | '{' | '\\' => true,
            '<' => at == 0,
            '%' => name.as_bytes().get(at + 1..at + 3).is_some_and(|next| next.iter().all(u8::is_ascii_hexdigit)),
            _ => escape(text) != text,
        };
        if needs_encoding {
            text.bytes().for_each(|byte| _ = write!(encoded, "%{byte:02X}"));
        } else {
            encoded.push(character);
        }
    }
    encoded.into()
}

/// The names that lead from the root to a node.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Path(pub Vec<String>);

impl Path {
    pub fn name(&self) -> &str {
        self.0.last().map_or("/", String::as_str)
    }

    /// What `typed` means in this directory.
    pub fn glob(&self, typed: &str) -> Glob {
        let base = if typed.starts_with('/') { &[] } else { &self.0[..] };
        let mut patterns: Vec<Pattern> = base.iter().map(|name| Pattern::exactly(name)).collect();
        for step in typed.split('/') {
            match step {
                "" | "." => {}
                ".." => _ = patterns.pop(),
                _ => patterns.push(Pattern::new(step)),
            }
        }
        Glob(patterns)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}", self.0.join("/"))
    }
}

/// An absolute path whose steps may hold wildcards.
#[derive(Debug, Clone)]
pub struct Glob(Vec<Pattern>);

impl Glob {
    pub fn patterns(&self) -> &[Pattern] {
        &self.0
    }

    /// The partition that it leads to or into, in either tree.
    pub fn partition(&self) -> Option<PartitionPattern> {
        let names: Vec<&str> = self.0.iter().map(|pattern| &*pattern.text).collect();
        let (["topics" | TOPIC_IDS, topic, index, ..] | ["image", "topics", "byName" | "byId", topic, index]) =
            names[..]
        else {
            return None;
        };
        Some(PartitionPattern { topic: topic.to_owned(), index: index.parse().ok()? })
    }

    pub fn has_wildcards(&self) -> bool {
        self.0.iter().any(|pattern| pattern.literal().is_none())
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Path(self.0.iter().map(|pattern| pattern.text.clone()).collect()).fmt(f)
    }
}

/// One step of a glob, in Kafka's syntax: `*`, `?`, `{a,b}`, and a backslash before any of these.
#[derive(Debug, Clone)]
pub struct Pattern {
    text: String,
    /// With the braces multiplied out. Empty if the text is just a name.
    alternatives: Vec<String>,
}

/// Noncharacters, which stand in for a star and a question mark that mean themselves.
const PLAIN_STAR: &str = "\u{fdd0}";
const PLAIN_QUESTION_MARK: &str = "\u{fdd1}";

fn without_wildcards(text: &str) -> String {
    text.replace('*', PLAIN_STAR).replace('?', PLAIN_QUESTION_MARK)
}

impl Pattern {
    fn exactly(name: &str) -> Self {
        Self { text: name.to_owned(), alternatives: Vec::new() }
    }

    /// As in Kafka, text that is no valid glob is a name.
    fn new(text: &str) -> Self {
        Self { text: text.to_owned(), alternatives: alternatives(text).unwrap_or_default() }
    }

    pub fn literal(&self) -> Option<&str> {
        self.alternatives.is_empty().then_some(&self.text)
    }

    pub fn matches(&self, name: &str) -> bool {
        if self.alternatives.is_empty() {
            return self.text == name;
        }
        let name: Cow<'_, str> = if name.contains(['*', '?']) { without_wildcards(name).into() } else { name.into() };
        self.alternatives.iter().any(|alternative| matches_glob(alternative, &name))
    }
}

/// `None` if the text has no wildcard, or is malformed.
fn alternatives(text: &str) -> Option<Vec<String>> {
    const MOST_ALTERNATIVES: usize = 4096;
    let (mut done, mut group, mut is_glob) = (vec![String::new()], None::<Vec<String>>, false);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        is_glob |= matches!(character, '*' | '?' | '{');
        let piece = match character {
            '\\' => without_wildcards(&characters.next().unwrap_or('\\').to_string()),
            _ => character.to_string(),
        };
        match (character, &mut group) {
            ('{', Some(_)) => return None,
            ('{', None) => group = Some(vec![String::new()]),
            (',', Some(choices)) => choices.push(String::new()),
            ('}', Some(choices)) if choices.len() * done.len() > MOST_ALTERNATIVES => return None,
            ('}', Some(choices)) => {
                done = done.iter().flat_map(|start| choices.iter().map(move |end| format!("{start}{end}"))).collect();
                group = None;
            }
            (_, Some(choices)) => choices.last_mut()?.push_str(&piece),
            (_, None) => done.iter_mut().for_each(|start| start.push_str(&piece)),
        }
    }
    (is_glob && group.is_none()).then_some(done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_misread_is_encoded() {
        let names = ["orders", "CN=Zoë <ops>", "a/b", "", "<empty>", "..", "100%", "a%2Fb", "*", "a\n"];
        let wanted = "orders|CN=Zoë <ops>|a%2Fb|<empty>|%3Cempty>|%2E%2E|100%|a%252Fb|%2A|a%0A";
        assert_eq!(names.map(encode).join("|"), wanted);
    }

    #[test]
    fn globs_follow_kafka() {
        let cases = [
            ("{ord,pay}*s", "payments", true),
            ("{ord,pay}*s", "scratches", false),
            ("1{1,2}{,0}", "120", true),
            (r"a\**", "a*b", true),
            (r"a\**", "ab", false),
            ("a?b", "a*b", true),
            (r"user(a\))", r"user(a\))", true),
            ("{a", "{a", true),
            ("{a,{b}}", "a", false),
        ];
        for (pattern, name, wanted) in cases {
            assert_eq!(Pattern::new(pattern).matches(name), wanted, "{pattern} on {name}");
        }
    }

    #[test]
    fn dots_are_resolved_by_name() {
        let here = Path(vec!["topics".into(), "orders".into()]);
        let resolved = ["0", "..//pay*/./1/", "/brokers", "../../../.."].map(|typed| here.glob(typed).to_string());
        assert_eq!(resolved, ["/topics/orders/0", "/topics/pay*/1", "/brokers", "/"]);
    }
}
