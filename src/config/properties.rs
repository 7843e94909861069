//! Java properties files, read as Java reads them and as people save them.

use std::collections::BTreeMap;

use crate::files::{ReadError, SourceFile};
use crate::wire::{Encoding, java_trim, latin1};

#[derive(Debug, Clone, Default)]
pub struct Properties {
    entries: BTreeMap<String, Property>,
    /// Where Kafka would read something other than what the author meant.
    pub quirks: Vec<Quirk>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Property {
    /// As meant: UTF-8 where the file is valid UTF-8. Trailing spaces are kept.
    pub value: String,
    /// What Kafka, which reads Latin-1, sees in its place, if that differs.
    pub misread: Option<String>,
    pub line: usize,
}

/// The messages name keys only, since a value could be a password.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Quirk {
    /// Java takes the mark as part of the first key.
    #[error("a byte order mark hides {key} from Kafka (line 1)")]
    MarkBeforeKey { key: String },
    #[error("the file is in UTF-16, which Java does not read")]
    Utf16,
    #[error("{key} is in UTF-8, which Kafka reads as Latin-1 (line {line})")]
    NotLatin1 { key: String, line: usize },
    #[error("{key} is set on lines {earlier_line} and {line}, and the later one wins")]
    Repeated { key: String, line: usize, earlier_line: usize },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line} has a \\u that is not followed by four hex digits; write a backslash as \\\\")]
pub struct BadEscape {
    pub line: usize,
}

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

impl Properties {
    pub fn read(file: &SourceFile) -> Result<Self, ReadError> {
        Self::parse(&file.read_small()?).map_err(|error| ReadError::malformed(&file.path, error))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, BadEscape> {
        let (encoding, mark_bytes) = Encoding::of(bytes);
        let text = encoding.decode(&bytes[mark_bytes..]);
        let is_utf8 = encoding == Encoding::MarkedUtf8 || !encoding.is_utf16() && str::from_utf8(bytes).is_ok();
        let mut properties = Self::default();
        if encoding.is_utf16() {
            properties.quirks.push(Quirk::Utf16);
        }
        for (line, content) in logical_lines(&text) {
            let (key, value) = split(&content);
            let is_misread = !value.is_ascii() && is_utf8;
            let misread = if is_misread { unescape(&latin1(value.as_bytes())) } else { None };
            let (key, value) = unescape(key).zip(unescape(value)).ok_or(BadEscape { line })?;
            if line == 1 && encoding == Encoding::MarkedUtf8 {
                properties.quirks.push(Quirk::MarkBeforeKey { key: key.clone() });
            }
            if is_misread {
                properties.quirks.push(Quirk::NotLatin1 { key: key.clone(), line });
            }
            let earlier = properties.entries.insert(key.clone(), Property { value: value.clone(), misread, line });
            if let Some(earlier) = earlier.filter(|earlier| earlier.value != value) {
                properties.quirks.push(Quirk::Repeated { key, line, earlier_line: earlier.line });
            }
        }
        Ok(properties)
    }

    /// The value without surrounding spaces, as Kafka's configuration takes it.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.property(key).map(|property| java_trim(&property.value))
    }

    pub fn property(&self, key: &str) -> Option<&Property> {
        self.entries.get(key)
    }

    /// `None` also for a setting that a byte order mark hides.
    pub(super) fn as_kafka_reads(&self, key: &str) -> Option<&String> {
        let property = self.property(key)?;
        let is_hidden = property.line == 1 && matches!(self.quirks.first(), Some(Quirk::MarkBeforeKey { .. }));
        if is_hidden { None } else { Some(property.misread.as_ref().unwrap_or(&property.value)) }
    }

    /// The items of a comma-separated value.
    pub fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Property)> {
        self.entries.iter().map(|(key, property)| (key.as_str(), property))
    }
}

/// Lines without comments and with continuations joined, each with the number of its first line.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let text = text.replace("\r\n", "\n");
    let (mut lines, mut is_continued) = (Vec::<(usize, String)>::new(), false);
    for (index, line) in text.split(['\n', '\r']).enumerate() {
        let line = line.trim_start_matches(BLANKS);
        if !is_continued && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let continues = (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
        let content = &line[..line.len() - usize::from(continues)];
        match lines.last_mut().filter(|_| is_continued) {
            Some((_, earlier)) => earlier.push_str(content),
            None => lines.push((index + 1, content.to_owned())),
        }
        is_continued = continues;
    }
    lines
}

fn split(line: &str) -> (&str, &str) {
    let mut is_escaped = false;
    let end = line.find(|character| {
        let ends_key = !is_escaped && (matches!(character, '=' | ':') || BLANKS.contains(&character));
        is_escaped = !is_escaped && character == '\\';
        ends_key
    });
    let (key, rest) = line.split_at(end.unwrap_or(line.len()));
    let rest = rest.trim_start_matches(BLANKS);
    (key, rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS))
}

fn unescape(text: &str) -> Option<String> {
    // Built in UTF-16, because one character can be two escapes.
    let (mut units, mut characters) = (Vec::new(), text.chars());
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = match characters.next() {
                Some('u') => {
                    let digits = (0..4).try_fold(0, |unit, _| Some(unit * 16 + characters.next()?.to_digit(16)?))?;
                    units.push(digits as u16);
                    continue;
                }
                Some('t') => '\t',
                Some('n') => '\n',
                Some('r') => '\r',
                Some('f') => '\x0c',
                Some(other) => other,
                None => break,
            };
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    Some(String::from_utf16_lossy(&units))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_the_grammar_of_java_util_properties() {
        let text =
            "# note \\\r\n a = 1 \r\nb:2\rc 3\n! note\nd=x,\\\n   y\\\\\ne\\:f=\\u00e9\\ud83d\\ude00\\t=\nbare\ng==h";
        let properties = Properties::parse(text.as_bytes()).unwrap();
        let entries: Vec<_> =
            properties.iter().map(|(key, property)| (key, property.value.as_str(), property.line)).collect();
        let wanted = [
            ("a", "1 ", 2),
            ("b", "2", 3),
            ("bare", "", 9),
            ("c", "3", 4),
            ("d", "x,y\\", 6),
            ("e:f", "é😀\t=", 8),
            ("g", "=h", 10),
        ];
        assert_eq!(entries, wanted);
        assert_eq!((properties.get("a"), properties.quirks.len()), (Some("1"), 0));
        assert_eq!(Properties::parse(b"\nlog.dirs=C:\\users").unwrap_err(), BadEscape { line: 2 });
    }

    #[test]
    fn reads_what_was_meant_and_notes_what_kafka_would_misread() {
        let read = |bytes: &[u8]| {
            let properties = Properties::parse(bytes).unwrap();
            (properties.get("a").unwrap().to_owned(), properties.quirks)
        };
        assert_eq!(read(b"\xef\xbb\xbfa=1"), ("1".into(), vec![Quirk::MarkBeforeKey { key: "a".into() }]));
        assert_eq!(read(b"\xef\xbb\xbf#\na=1"), ("1".into(), vec![]));
        assert_eq!(read(b"\xff\xfea\0=\0x\0"), ("x".into(), vec![Quirk::Utf16]));
        assert_eq!(read(b"a=\xe9"), ("é".into(), vec![]));
        assert_eq!(read("a=é".as_bytes()), ("é".into(), vec![Quirk::NotLatin1 { key: "a".into(), line: 1 }]));
        assert_eq!(
            read(b"a=1\na=2"),
            ("2".into(), vec![Quirk::Repeated { key: "a".into(), line: 2, earlier_line: 1 }])
        );
    }
}
