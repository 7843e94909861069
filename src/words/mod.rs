//! Numbers and lists as they read in a sentence.

mod append;

use std::ffi::OsStr;
use std::fmt::{Display, Write};
use std::ops::Range;

pub(crate) use append::append;
pub use append::{Append, Leader, Separated, append_ids, written};

use crate::wire::{NodeId, Offset, PartitionOffset, Uuid};

/// `1,234,567`.
pub fn thousands(number: impl Display) -> String {
    let mut text = number.to_string();
    let first_digit = usize::from(text.starts_with('-'));
    let mut end = text.len();
    while end > first_digit + 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

/// `1 topic`, `2 topics`, `2 batches`, `2 copies`.
pub fn count(number: impl Display, noun: &str) -> String {
    let number = thousands(number);
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e'])) {
        _ if number == "1" => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None if noun.ends_with("tch") || noun.ends_with(['s', 'x']) => format!("{number} {noun}es"),
        None => format!("{number} {noun}s"),
    }
}

pub fn join<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    /// Spares the usual list, a few brokers, from growing.
    const USUAL_BYTES: usize = 24;
    let mut joined = String::with_capacity(USUAL_BYTES);
    for (index, item) in items.into_iter().enumerate() {
        joined.push_str(if index > 0 { separator } else { "" });
        // Writing to a string cannot fail.
        let _ = write!(joined, "{item}");
    }
    joined
}

/// `a, b, c and 5 more`.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, at_most: usize) -> String {
    let mut items = items.into_iter();
    let first = join(items.by_ref().take(at_most), ", ");
    match items.count() {
        0 => first,
        more => format!("{first} and {} more", thousands(more)),
    }
}

/// How many names of a long list are shown.
pub const SHOWN: usize = 5;

/// The first few names of a list that can have millions. It prints as `a, b, c, d, e and 7 more`.
#[derive(Debug, Default)]
pub struct Sample {
    first: Vec<String>,
    pub count: usize,
}

impl Sample {
    /// The name is only made if it will be shown.
    pub fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(name());
        }
    }

    pub fn first(&self) -> &str {
        self.first.first().map_or("", String::as_str)
    }
}

impl Display for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.first.join(", "))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, " and {} more", thousands(more)),
        }
    }
}

/// Whether the character would move the cursor or reorder the text around it.
pub fn steers_terminal(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One word as it can be pasted into a shell. Whole commands come from `advice::CommandLine`.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref();
    let Some(text) = word.to_str().filter(|text| survives_the_screen(text)) else {
        return spelt_out(word.as_encoded_bytes());
    };
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+=:@,".contains(character);
    // zsh expands a word that starts with `=`.
    if !text.is_empty() && !text.starts_with('=') && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A terminal escapes control characters, and wrapping keeps only single spaces between words.
fn survives_the_screen(text: &str) -> bool {
    let is_unusual = |character: char| steers_terminal(character) || character.is_whitespace() && character != ' ';
    text.trim() == text && !text.contains("  ") && !text.contains(is_unusual)
}

/// `$'a\x0d'`, which bash, zsh and ksh read.
fn spelt_out(bytes: &[u8]) -> String {
    let spell = |byte: &u8| {
        let is_plain = byte.is_ascii_alphanumeric() || b"/._-".contains(byte);
        if is_plain { char::from(*byte).to_string() } else { format!(r"\x{byte:02x}") }
    };
    format!("$'{}'", join(bytes.iter().map(spell), ""))
}

/// `11,12,13`, or `none`.
pub fn ids(ids: &[NodeId]) -> String {
    written(|text| append!(text, ids))
}

/// A leader's id, or `none`.
pub fn leader(id: NodeId) -> String {
    written(|text| append!(text, Leader(id)))
}

/// A log directory's id, or the meaning of a reserved one.
pub fn directory(id: Uuid) -> String {
    match id {
        Uuid::ZERO => "unknown".into(),
        Uuid::UNASSIGNED_DIRECTORY => "unassigned".into(),
        Uuid::LOST_DIRECTORY => "lost".into(),
        _ => id.to_string(),
    }
}

/// `offset 7`, or `an unknown offset`.
pub fn offset(offset: Offset) -> String {
    offsets(offset, offset)
}

/// `offsets 7 to 9`, or as [`offset`] gives it.
pub fn offsets(first: Offset, last: Offset) -> String {
    match last {
        Offset::UNKNOWN => "an unknown offset".into(),
        _ if first == last => format!("offset {first}"),
        _ => format!("offsets {first} to {last}"),
    }
}

/// `offsets 100 to 209` for the messages in `100..210`.
pub fn partition_offsets(range: &Range<PartitionOffset>) -> String {
    offsets(Offset(range.start.0), Offset(range.end.0) - 1)
}

/// `7`, or `?`, for a column.
pub fn offset_label(offset: Offset) -> String {
    written(|text| append_offset_label(text, offset))
}

pub fn append_offset_label(text: &mut String, offset: Offset) {
    if offset == Offset::UNKNOWN { text.push('?') } else { append!(text, offset.0) }
}

/// `116 ms`, `39.3 s`, `2 min 51 s`, `3 h 5 min`, `12 d 4 h`.
pub fn duration(milliseconds: i64) -> String {
    let sign = if milliseconds < 0 { "-" } else { "" };
    let milliseconds = milliseconds.unsigned_abs();
    let seconds = (milliseconds + 500) / 1000;
    match milliseconds {
        0..1000 => format!("{sign}{milliseconds} ms"),
        1000..59_950 => format!("{sign}{:.1} s", milliseconds as f64 / 1000.0),
        _ if seconds < 3600 => format!("{sign}{} min {} s", seconds / 60, seconds % 60),
        _ if seconds < 86_400 => format!("{sign}{} h {} min", seconds / 3600, seconds / 60 % 60),
        _ => format!("{sign}{} d {} h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// `912 B`, `43.1 kB`, `907.0 MB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// `64 MiB`, `8 GiB`: a limit in bytes, as the manual states it.
pub fn limit(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB")];
    match units.into_iter().find(|(unit, _)| bytes.is_multiple_of(*unit)) {
        Some((unit, name)) => format!("{} {name}", bytes / unit),
        None => size(bytes),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_read_naturally() {
        assert_eq!([0, 999, 1000, -123_456].map(thousands), ["0", "999", "1,000", "-123,456"]);
        assert_eq!(
            [count(1, "copy"), count(2, "copy"), count(0, "batch"), count(2, "key"), count(2, "epoch")],
            ["1 copy", "2 copies", "0 batches", "2 keys", "2 epochs"]
        );
        assert_eq!(
            [116, 39_274, 59_990, 3_900_000, -1500].map(duration),
            ["116 ms", "39.3 s", "1 min 0 s", "1 h 5 min", "-1.5 s"]
        );
        assert_eq!([912, 43_087, 999_999].map(size), ["912 B", "43.1 kB", "1.0 MB"]);
        assert_eq!(some_of(1..=5, 2), "1, 2 and 3 more");
    }
}
