//! The cells of one line of a table, in one text that the next line uses again.

use std::borrow::Cow;
use std::ops::Range;

use super::clock::LastTime;
use super::text::{escape, width};
use super::{Cell, Clock, Tone};
use crate::wire::{Offset, Timestamp};
use crate::words::{self, append};

#[derive(Debug, Clone, Default)]
pub struct Cells {
    text: String,
    spans: Vec<Span>,
    last_time: LastTime,
}

#[derive(Debug, Clone)]
struct Span {
    bytes: Range<usize>,
    width: usize,
    tone: Tone,
}

/// A cell's text, which is safe to print, and the columns that it takes in a terminal.
#[derive(Clone, Copy, Default)]
pub(super) struct Measured<'a> {
    pub text: &'a str,
    pub width: usize,
    pub tone: Tone,
}

impl Cells {
    /// Adds a cell of what `write` appends, and escapes that.
    #[inline]
    pub fn add(&mut self, tone: Tone, write: impl FnOnce(&mut String)) {
        let start = self.text.len();
        write(&mut self.text);
        let width = plain_width(&self.text[start..]).unwrap_or_else(|| self.escape_from(start));
        self.spans.push(Span { bytes: start..self.text.len(), width, tone });
    }

    pub fn add_text(&mut self, tone: Tone, text: &str) {
        self.add(tone, |cell| cell.push_str(text));
    }

    pub fn add_all(&mut self, cells: &[Cell]) {
        cells.iter().for_each(|cell| self.add_text(cell.tone, &cell.text));
    }

    pub fn add_number(&mut self, number: impl Into<i64>) {
        let start = self.text.len();
        append!(&mut self.text, number.into());
        self.end_ascii(start);
    }

    /// As [`words::offset_label`] gives it.
    pub fn add_offset(&mut self, offset: Offset) {
        let start = self.text.len();
        words::append_offset_label(&mut self.text, offset);
        self.end_ascii(start);
    }

    /// As [`Clock::full`] gives it.
    pub fn add_time(&mut self, timestamp: Timestamp, clock: &Clock) {
        let start = self.text.len();
        self.text.push_str(self.last_time.spelling(timestamp, || clock.full(timestamp)));
        self.end_ascii(start);
    }

    /// Ends a cell of digits and punctuation, which need not be looked at.
    #[inline]
    fn end_ascii(&mut self, start: usize) {
        self.spans.push(Span { bytes: start..self.text.len(), width: self.text.len() - start, tone: Tone::Plain });
    }

    /// Returns the width of what it leaves.
    #[cold]
    fn escape_from(&mut self, start: usize) -> usize {
        if let Cow::Owned(escaped) = escape(&self.text[start..]) {
            self.text.replace_range(start.., &escaped);
        }
        width(&self.text[start..])
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
    }

    /// A cell that was not added is empty.
    #[inline]
    pub(super) fn get(&self, index: usize) -> Measured<'_> {
        let Some(span) = self.spans.get(index) else { return Measured::default() };
        Measured { text: &self.text[span.bytes.clone()], width: span.width, tone: span.tone }
    }
}

/// The width of text that has only printable ASCII and our own arrow, as nearly all has.
fn plain_width(text: &str) -> Option<usize> {
    // Eight bytes are tested at once. The last eight may overlap those before them.
    let is_printable = |bytes: &[u8; 8]| bytes.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    let bytes = text.as_bytes();
    if bytes.last_chunk().is_some_and(is_printable) && bytes.as_chunks().0.iter().all(is_printable) {
        return Some(text.len());
    }
    text.chars().try_fold(0, |width, character| matches!(character, ' '..='~' | '→').then_some(width + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_is_escaped_and_measured_whatever_its_neighbours_hold() {
        let mut cells = Cells::default();
        for text in ["13 → 14", "a\x1b[2J", "東京", "\x7f"] {
            cells.add_text(Tone::Plain, text);
        }
        let measured = [0, 1, 2, 3, 4].map(|index| cells.get(index)).map(|cell| (cell.text, cell.width));
        assert_eq!(measured, [("13 → 14", 7), (r"a\u{1b}[2J", 10), ("東京", 4), (r"\u{7f}", 6), ("", 0)]);
    }
}
