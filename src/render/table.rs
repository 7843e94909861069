//! Tables that stream and fit the terminal.
//!
//! The first lines set the columns' widths. In a narrow terminal the least important columns go, and the last wraps.

use std::io::{self, Write};

use super::text::{width, wrap};
use super::{Cell, Presentation, Tone, markup};
use crate::words;

const SAMPLE_LINES: usize = 2000;
const GAP: usize = 2;
/// A column is dropped sooner than squeeze the last one below this.
const COMFORTABLE_LAST: usize = 36;
const LEAST_LAST: usize = 16;
/// In a narrower terminal, a time column shows the date on a line of its own.
const WIDTH_FOR_DATES: usize = 120;

#[derive(Debug, Clone, Copy)]
pub struct Column {
    title: &'static str,
    is_right_aligned: bool,
    is_time: bool,
    /// 0 always stays. Of the others, the highest goes first.
    expendability: u8,
    is_missed: bool,
}

impl Column {
    pub const fn text(title: &'static str) -> Self {
        Self { title, is_right_aligned: false, is_time: false, expendability: 0, is_missed: true }
    }

    pub const fn number(title: &'static str) -> Self {
        Self { is_right_aligned: true, ..Self::text(title) }
    }

    /// For [`Clock::full`](super::Clock::full) of lines that are in order of time.
    pub const fn time(title: &'static str) -> Self {
        Self { is_time: true, ..Self::text(title) }
    }

    /// Lets the column go when the terminal is too narrow, the highest `rank` first, or when it is empty throughout.
    pub const fn optional(self, rank: u8) -> Self {
        Self { expendability: rank, ..self }
    }

    /// For a column that repeats what the others say. It is the first to go, and goes without a word.
    pub const fn redundant(self) -> Self {
        Self { expendability: u8::MAX, is_missed: false, ..self }
    }
}

pub struct Table {
    columns: Vec<Column>,
    look: Presentation,
    sample: Vec<Vec<Cell>>,
    /// The index and width of each column shown, once that is settled.
    layout: Option<Vec<(usize, usize)>>,
    dropped: Vec<&'static str>,
    date: String,
}

impl Table {
    pub fn new(columns: &[Column], look: &Presentation) -> Self {
        Self {
            columns: columns.to_vec(),
            look: look.clone(),
            sample: Vec::new(),
            layout: None,
            dropped: Vec::new(),
            date: String::new(),
        }
    }

    /// Adds a line, with one cell for each column.
    pub fn push(&mut self, out: &mut dyn Write, mut cells: Vec<Cell>) -> io::Result<()> {
        cells.resize_with(self.columns.len(), Cell::default);
        if self.layout.is_some() {
            return self.write_line(out, &cells);
        }
        self.sample.push(cells);
        if self.sample.len() < SAMPLE_LINES { Ok(()) } else { self.settle(out, false) }
    }

    /// Writes the lines held back so far, though more may follow.
    pub fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.settle(out, false)
    }

    /// Returns the titles of the columns that did not fit. A table without lines prints nothing.
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<Vec<&'static str>> {
        self.settle(out, true).map(|()| self.dropped)
    }

    pub(super) fn settle(&mut self, out: &mut dyn Write, is_complete: bool) -> io::Result<()> {
        let sample = std::mem::take(&mut self.sample);
        if sample.is_empty() {
            return Ok(());
        }
        let mut layout = Vec::new();
        for (index, column) in self.columns.iter().enumerate() {
            let widest = sample.iter().map(|cells| width(self.shown(index, &cells[index]).1)).max().unwrap_or(0);
            if widest > 0 || column.expendability == 0 || !is_complete {
                layout.push((index, widest.max(column.title.len())));
            }
        }
        while self.look.width.is_some_and(|room| least_width(&layout) > room) {
            let expendability = |at: &usize| self.columns[layout[*at].0].expendability;
            let Some(at) = (0..layout.len()).filter(|at| expendability(at) > 0).max_by_key(expendability) else {
                break;
            };
            let column = self.columns[layout.remove(at).0];
            self.dropped.extend(column.is_missed.then_some(column.title));
        }
        self.layout = Some(layout);
        let titles: Vec<Cell> = self.columns.iter().map(|column| Cell::toned(column.title, Tone::Strong)).collect();
        self.write_line(out, &titles)?;
        if self.look.is_markdown {
            self.write_markdown(out, |index| if self.columns[index].is_right_aligned { "---:" } else { "---" }.into())?;
        }
        sample.iter().try_for_each(|cells| self.write_line(out, cells))
    }

    /// Cells are not padded, so that the table can stream.
    fn write_markdown(&self, out: &mut dyn Write, text_of: impl Fn(usize) -> String) -> io::Result<()> {
        let texts = self.layout.iter().flatten().map(|(index, _)| text_of(*index));
        writeln!(out, "| {} |", words::join(texts, " | "))
    }

    /// A cell's text, and the date that a narrow terminal shows apart from it.
    fn shown<'a>(&self, index: usize, cell: &'a Cell) -> (Option<&'a str>, &'a str) {
        let is_split = self.columns[index].is_time && self.look.width.is_some_and(|room| room < WIDTH_FOR_DATES);
        let parts = is_split.then(|| cell.text.split_once(' ')).flatten();
        parts.map_or((None, &cell.text), |(date, time)| (Some(date), time))
    }

    /// A cell that is wider than its column widens it from here on.
    fn write_line(&mut self, out: &mut dyn Write, cells: &[Cell]) -> io::Result<()> {
        if self.look.is_markdown {
            return self.write_markdown(out, |index| markup::table_cell(&cells[index].text));
        }
        let mut layout = self.layout.take().unwrap_or_default();
        let mut line = Line::new(self.look.has_colour);
        let (mut start, last) = (0, layout.len().saturating_sub(1));
        for (at, (index, room)) in layout.iter_mut().enumerate() {
            let cell = &cells[*index];
            let (date, text) = self.shown(*index, cell);
            if let Some(date) = date {
                self.announce_date(out, date)?;
            }
            let taken = width(text);
            *room = taken.max(*room);
            let spare = *room - taken;
            let (before, after) = if self.columns[*index].is_right_aligned { (spare, 0) } else { (0, spare) };
            line.pad(before);
            match self.look.width.filter(|total| at == last && start + taken > *total) {
                Some(total) => line.push_wrapped(text, cell.tone, start, total),
                None => line.push(text, cell.tone),
            }
            line.pad(after + GAP);
            start += *room + GAP;
        }
        self.layout = Some(layout);
        line.text.push('\n');
        out.write_all(line.text.as_bytes())
    }

    /// Writes a heading if `date` is not that of the line before.
    fn announce_date(&mut self, out: &mut dyn Write, date: &str) -> io::Result<()> {
        if date == self.date {
            return Ok(());
        }
        self.date = date.to_owned();
        let mut heading = String::new();
        Tone::Faint.paint(
            &format!("-- {date} ({}) --", self.look.clock.zone_name()),
            self.look.has_colour,
            &mut heading,
        );
        writeln!(out, "{heading}")
    }
}

/// A line being put together. Padding is written only before more text, so that no line ends in spaces.
struct Line {
    text: String,
    padding: usize,
    has_colour: bool,
}

impl Line {
    fn new(has_colour: bool) -> Self {
        const USUAL_BYTES: usize = 160;
        Self { text: String::with_capacity(USUAL_BYTES), padding: 0, has_colour }
    }

    fn pad(&mut self, spaces: usize) {
        self.padding += spaces;
    }

    fn push(&mut self, text: &str, tone: Tone) {
        if !text.is_empty() {
            self.text.extend(std::iter::repeat_n(' ', std::mem::take(&mut self.padding)));
            tone.paint(text, self.has_colour, &mut self.text);
        }
    }

    fn push_wrapped(&mut self, text: &str, tone: Tone, start: usize, total: usize) {
        let (parts, indent) = wrapped(text, start, total);
        for (number, part) in parts.into_iter().enumerate() {
            if number > 0 {
                self.text.push('\n');
                self.padding = indent;
            }
            self.push(part, tone);
        }
    }
}

/// The lines of a last column that begins at `start`, and their indent. Where that is too tight, they go below the row.
fn wrapped(text: &str, start: usize, total: usize) -> (Vec<&str>, usize) {
    const INDENT: usize = 4;
    let room = total.saturating_sub(start);
    let beside = (room >= LEAST_LAST).then(|| wrap(text, room));
    match beside.filter(|lines| lines.iter().all(|line| width(line) <= room)) {
        Some(lines) => (lines, start),
        None => ([vec![""], wrap(text, total.saturating_sub(INDENT).max(LEAST_LAST))].concat(), INDENT),
    }
}

fn least_width(layout: &[(usize, usize)]) -> usize {
    let Some(((_, last), others)) = layout.split_last() else { return 0 };
    others.iter().map(|(_, width)| width + GAP).sum::<usize>() + COMFORTABLE_LAST.min(*last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::text::cells;

    fn table(width: Option<usize>) -> (String, Vec<&'static str>) {
        let columns = [
            Column::number("N"),
            Column::time("TIME"),
            Column::text("ID").optional(1),
            Column::text("UNUSED").optional(2),
            Column::text("WHAT"),
        ];
        let (mut table, mut out) = (Table::new(&columns, &Presentation { width, ..Default::default() }), Vec::new());
        table
            .push(
                &mut out,
                cells![7, "2026-12-25 23:59:59.000", "JLwqj_NdQSapudhiO_iLUQ", "", "one two three four five"],
            )
            .unwrap();
        table.push(&mut out, cells![10, "2026-12-26 00:00:00.000", "x", "", ""]).unwrap();
        let dropped = table.finish(&mut out).unwrap();
        (String::from_utf8(out).unwrap(), dropped)
    }

    #[test]
    fn a_pipe_gets_every_column_that_has_something() {
        let wanted = " N  TIME                     ID                      WHAT
 7  2026-12-25 23:59:59.000  JLwqj_NdQSapudhiO_iLUQ  one two three four five
10  2026-12-26 00:00:00.000  x
";
        assert_eq!(table(None), (wanted.into(), vec![]));
    }

    #[test]
    fn a_narrow_terminal_gets_fewer_columns_and_wrapped_text() {
        let wanted = " N  TIME          WHAT
-- 2026-12-25 (UTC) --
 7  23:59:59.000  one two three
                  four five
-- 2026-12-26 (UTC) --
10  00:00:00.000
";
        assert_eq!(table(Some(35)), (wanted.into(), vec!["ID"]));
    }
}
