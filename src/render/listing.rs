//! A list that streams in whichever format was asked for.

use std::io::{self, Write};

use super::machine::{pretty, write_csv_line, write_row};
use super::{Cell, Column, Format, Presentation, Table};
use crate::record::Json;
use crate::row::{Row, Value};
use crate::words;

pub struct Listing {
    look: Presentation,
    table: Table,
    buffer: Json,
    count: u64,
}

impl Listing {
    /// `columns` serve the table format only.
    pub fn new(columns: &[Column], look: &Presentation) -> Self {
        Self { look: look.clone(), table: Table::new(columns, look), buffer: Json::new(look.secrets), count: 0 }
    }

    /// How many items have been added.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Adds an item. Only the form that the format needs is built. For CSV, all rows must have the same keys.
    pub fn push<'a>(
        &mut self,
        out: &mut dyn Write,
        row: impl FnOnce() -> Row<'a>,
        cells: impl FnOnce() -> Vec<Cell>,
    ) -> io::Result<()> {
        match self.look.format {
            Format::Table => {
                self.count += 1;
                self.table.push(out, cells())
            }
            Format::Json | Format::Jsonl => {
                let clock = self.look.clock.clone();
                self.push_json(out, |json| write_row(json, &row(), &clock))
            }
            Format::Csv => {
                let row = row();
                if self.count == 0 {
                    writeln!(out, "{}", words::join(row.0.iter().map(|(key, _)| key), ","))?;
                }
                self.count += 1;
                write_csv_line(&mut self.buffer, &row, &self.look.clock);
                self.drain_when_full(out)
            }
        }
    }

    /// Adds an item in the two JSON formats, for a caller that writes the object itself.
    #[inline(always)]
    pub fn push_json(&mut self, out: &mut dyn Write, write: impl FnOnce(&mut Json)) -> io::Result<()> {
        let is_array = self.look.format == Format::Json;
        if is_array {
            self.buffer.raw(if self.count == 0 { "[\n" } else { ",\n" });
        }
        self.count += 1;
        write(&mut self.buffer);
        if !is_array {
            self.buffer.raw("\n");
        }
        self.drain_when_full(out)
    }

    /// Writes all that is held back, though more may follow.
    pub fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.table.flush(out)?;
        self.drain(out)?;
        out.flush()
    }

    /// Writes all that is held back, when no more will be added.
    pub fn write_held(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.table.settle(out, true)?;
        self.drain(out)
    }

    /// Returns the titles of the table's columns that did not fit.
    pub fn finish(mut self, out: &mut dyn Write) -> io::Result<Vec<&'static str>> {
        if self.look.format == Format::Json {
            self.buffer.raw(if self.count == 0 { "[]\n" } else { "\n]\n" });
        }
        self.drain(out)?;
        self.table.finish(out)
    }

    #[inline(always)]
    fn drain_when_full(&mut self, out: &mut dyn Write) -> io::Result<()> {
        const FULL_BYTES: usize = 128 << 10;
        if self.buffer.bytes.len() < FULL_BYTES { Ok(()) } else { self.drain(out) }
    }

    fn drain(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let written = out.write_all(&self.buffer.bytes);
        self.buffer.bytes.clear();
        written
    }
}

/// Writes one object in a machine format: indented as JSON, on one line as JSON lines, or as CSV with one row.
pub fn write_document(out: &mut dyn Write, document: Row<'_>, look: &Presentation) -> io::Result<()> {
    if matches!(look.format, Format::Json | Format::Table) {
        return writeln!(out, "{}", pretty(&Value::Object(document), look));
    }
    let mut listing = Listing::new(&[], look);
    listing.push(out, || document, Vec::new)?;
    listing.finish(out).map(drop)
}
