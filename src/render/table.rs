//! Tables that stream and fit the terminal.
//!
//! The first lines set the columns' widths. In a narrow terminal the least important columns go, and the last wraps.

use std::io::{self, Write};

use super::cells::Measured;
use super::text::{width, wrap};
use super::{Cell, Cells, Presentation, Tone, markup};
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

    /// The date that a narrow terminal shows apart from a cell, and the rest of the cell.
    #[inline]
    fn shown<'a>(&self, cell: Measured<'a>, look: &Presentation) -> (Option<&'a str>, Measured<'a>) {
        if self.is_time
            && look.width.is_some_and(|room| room < WIDTH_FOR_DATES)
            && let Some((date, time)) = cell.text.split_once(' ')
        {
            return (Some(date), Measured { text: time, width: width(time), ..cell });
        }
        (None, cell)
    }
}

pub struct Table {
    columns: Vec<Column>,
    look: Presentation,
    sample: Vec<Cells>,
    /// The index and width of each column shown, once that is settled.
    layout: Option<Vec<(usize, usize)>>,
    dropped: Vec<&'static str>,
    date: String,
    /// The memory of the last line, for the next one.
    cells: Cells,
    line: Line,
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
            cells: Cells::default(),
            line: Line { has_colour: look.has_colour, ..Line::default() },
        }
    }

    /// Adds a line, with one cell for each column.
    pub fn push(&mut self, out: &mut dyn Write, cells: Vec<Cell>) -> io::Result<()> {
        self.push_with(out, |line| line.add_all(&cells))
    }

    /// Adds a line of the cells that `fill` adds.
    #[inline]
    pub fn push_with(&mut self, out: &mut dyn Write, fill: impl FnOnce(&mut Cells)) -> io::Result<()> {
        self.cells.clear();
        fill(&mut self.cells);
        if self.layout.is_some() {
            return self.write_line(out);
        }
        self.sample.push(self.cells.clone());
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
            let widest =
                sample.iter().map(|cells| column.shown(cells.get(index), &self.look).1.width).max().unwrap_or(0);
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
        self.cells.clear();
        self.columns.iter().for_each(|column| self.cells.add_text(Tone::Strong, column.title));
        self.write_line(out)?;
        if self.look.is_markdown {
            self.write_markdown(out, |index| if self.columns[index].is_right_aligned { "---:" } else { "---" }.into())?;
        }
        for cells in sample {
            self.cells = cells;
            self.write_line(out)?;
        }
        Ok(())
    }

    /// Cells are not padded, so that the table can stream.
    fn write_markdown(&self, out: &mut dyn Write, text_of: impl Fn(usize) -> String) -> io::Result<()> {
        let texts = self.layout.iter().flatten().map(|(index, _)| text_of(*index));
        writeln!(out, "| {} |", words::join(texts, " | "))
    }

    /// Writes the line that `cells` holds. A cell that is wider than its column widens it from here on.
    fn write_line(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.look.is_markdown {
            return self.write_markdown(out, |index| markup::table_cell(self.cells.get(index).text));
        }
        let Self { columns, look, cells, line, .. } = self;
        let layout = self.layout.as_deref_mut().unwrap_or_default();
        let (mut start, last) = (0, layout.len().saturating_sub(1));
        line.clear();
        for (at, (index, room)) in layout.iter_mut().enumerate() {
            let column = &columns[*index];
            let (date, Measured { text, width: taken, tone }) = column.shown(cells.get(*index), look);
            if let Some(date) = date.filter(|date| *date != self.date) {
                self.date = date.to_owned();
                write_date(out, date, look)?;
            }
            *room = taken.max(*room);
            let spare = *room - taken;
            let (before, after) = if column.is_right_aligned { (spare, 0) } else { (0, spare) };
            line.pad(before);
            match look.width.filter(|total| at == last && start + taken > *total) {
                Some(total) => line.push_wrapped(text, tone, start, total),
                None => line.push(text, tone),
            }
            line.pad(after + GAP);
            start += *room + GAP;
        }
        line.text.push('\n');
        out.write_all(line.text.as_bytes())
    }
}

/// The heading above the lines of one day.
fn write_date(out: &mut dyn Write, date: &str, look: &Presentation) -> io::Result<()> {
    let mut heading = String::new();
    Tone::Faint.paint(&format!("-- {date} ({}) --", look.clock.zone_name()), look.has_colour, &mut heading);
    writeln!(out, "{heading}")
}

/// A line being put together. Padding is written only before more text, so that no line ends in spaces.
#[derive(Default)]
struct Line {
    text: String,
    padding: usize,
    has_colour: bool,
}

impl Line {
    fn clear(&mut self) {
        self.text.clear();
        self.padding = 0;
    }

    fn pad(&mut self, spaces: usize) {
        self.padding += spaces;
    }

    #[inline]
    fn push(&mut self, text: &str, tone: Tone) {
        /// Appending these and cutting back is faster than a copy of variable length.
        const SPACES: &str = "                ";
        if text.is_empty() {
            return;
        }
        let end = self.text.len() + std::mem::take(&mut self.padding);
        while self.text.len() < end {
            self.text.push_str(SPACES);
        }
        self.text.truncate(end);
        tone.paint(text, self.has_colour, &mut self.text);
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
