//! Text for a terminal: escaped, coloured and wrapped.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::Presentation;
use crate::record::Secrets;
use crate::record::json::java_double;
use crate::record::secret::REDACTED;
use crate::row::Value;
use crate::words;
pub use crate::words::{directory, ids, leader};

/// Colour only ever repeats what the words say.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Strong,
    Good,
    Warning,
    Bad,
}

impl Tone {
    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Faint => Style::new().dimmed(),
            Self::Strong => Style::new().bold(),
            Self::Good => AnsiColor::Green.on_default(),
            Self::Warning => AnsiColor::Yellow.on_default(),
            Self::Bad => AnsiColor::Red.on_default().bold(),
        }
    }

    /// Appends text that is already [escaped](escape).
    #[inline]
    pub fn paint(self, text: &str, has_colour: bool, out: &mut String) {
        if has_colour && self != Self::Plain && !text.is_empty() {
            let _ = write!(out, "{0}{text}{0:#}", self.style());
        } else {
            out.push_str(text);
        }
    }
}

/// Text that is safe to print: making one escapes it.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    pub(super) text: String,
    pub(super) tone: Tone,
}

impl Cell {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn toned(text: impl ToString, tone: Tone) -> Self {
        let text = text.to_string();
        match escape(&text) {
            Cow::Borrowed(_) => Self { text, tone },
            Cow::Owned(text) => Self { text, tone },
        }
    }
}

impl<T: std::fmt::Display> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::toned(text, Tone::Plain)
    }
}

/// Builds a table's line from anything printable, and from [`Cell`]s.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($crate::render::Cell::from($cell)),*] };
}

pub(crate) use cells;

/// Spells out the characters that would steer a terminal.
pub fn escape(text: &str) -> Cow<'_, str> {
    let is_printable_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_printable_ascii || !text.contains(words::steers_terminal) {
        return text.into();
    }
    text.chars()
        .map(|c| if words::steers_terminal(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// The columns that `text` takes in a terminal.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Breaks at spaces, or else after a comma. A word longer than `room` stays whole, so that it can be copied.
pub fn wrap(mut text: &str, room: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    // No character is narrower than a quarter of its bytes, bar combining marks, so the search can be bounded.
    while text.len() > room && width(&text[..text.floor_char_boundary(room.saturating_mul(4) + 4)]) > room {
        let last_fitting = |mark: char, kept: usize| {
            text.match_indices(mark)
                .map(|(at, _)| at + kept)
                .take_while(|end| width(&text[..*end]) <= room)
                .filter(|end| *end > 0 && !parts_number_from_unit(text, *end))
                .last()
        };
        let Some(end) =
            last_fitting(' ', 0).or_else(|| last_fitting(',', 1)).or_else(|| text.find(' ').filter(|at| *at > 0))
        else {
            break;
        };
        lines.push(text[..end].trim_end());
        text = text[end..].trim_start();
    }
    lines.extend(Some(text).filter(|rest| !rest.is_empty() || lines.is_empty()));
    lines
}

fn parts_number_from_unit(text: &str, end: usize) -> bool {
    let (before, after) = text.split_at(end);
    let next_word = after.trim_start().split([' ', ',', '.', ':', ')']).next().unwrap_or_default();
    before.ends_with(|last: char| last.is_ascii_digit()) && ["ms", "s", "min", "h", "d"].contains(&next_word)
}

/// A value for people, with secrets redacted unless asked for. It is not yet escaped.
pub fn value(value: &Value<'_>, look: &Presentation) -> String {
    match value {
        Value::Null => "none".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Double(bits) => match f64::from_bits(*bits) {
            number if number.abs() < 1e15 && (number == 0.0 || number.abs() > 1e-6) => number.to_string(),
            number => java_double(number),
        },
        Value::Secret(_) if look.secrets == Secrets::Hide => REDACTED.into(),
        Value::Text(text) | Value::Secret(text) if text.is_empty() => "\"\"".into(),
        Value::Text(text) | Value::Secret(text) => text.to_string(),
        Value::Uuid(id) => id.to_string(),
        Value::Time(timestamp) => look.clock.full(*timestamp),
        Value::Ids(list) => ids(list),
        Value::List(items) if items.is_empty() => "none".into(),
        Value::List(items) => words::join(items.iter().map(|item| self::value(item, look)), ", "),
        Value::Object(row) => words::join(row.0.iter().map(|(_, part)| self::value(part, look)), ":"),
        Value::Json(json) => json.clone(),
    }
}

/// Writes `text` after `label`, wrapped to the terminal with its later lines indented to `indent`.
pub fn write_labelled(
    out: &mut dyn std::io::Write,
    label: &Cell,
    indent: usize,
    text: &Cell,
    look: &Presentation,
) -> std::io::Result<()> {
    const LEAST_ROOM: usize = 20;
    let room = look.width.map_or(usize::MAX / 8, |width| width.saturating_sub(indent).max(LEAST_ROOM));
    let mut lines = String::new();
    label.tone.paint(&label.text, look.has_colour, &mut lines);
    let mut used = width(&label.text);
    for line in wrap(&text.text, room) {
        lines.extend(std::iter::repeat_n(' ', indent.saturating_sub(std::mem::take(&mut used))));
        text.tone.paint(line, look.has_colour, &mut lines);
        lines.push('\n');
    }
    out.write_all(lines.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_from_a_log_reaches_the_terminal_raw() {
        assert_eq!(escape("Zoë\x1b[2J\n\u{9b}\u{202e}"), r"Zoë\u{1b}[2J\n\u{9b}\u{202e}");
    }

    #[test]
    fn wrapping_keeps_words_whole() {
        assert_eq!(wrap("leader 13 → 14 (clean)", 14), ["leader 13 → 14", "(clean)"]);
        assert_eq!(wrap("a JLwqj_NdQSapudhiO_iLUQ b", 8), ["a", "JLwqj_NdQSapudhiO_iLUQ", "b"]);
        assert_eq!(wrap("11,12,13,14", 7), ["11,12,", "13,14"]);
        assert_eq!(wrap("after 5.7 s, or", 9), ["after", "5.7 s, or"]);
        assert_eq!(wrap("", 7), [""]);
    }
}
