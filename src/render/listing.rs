//! A list that streams in whichever format was asked for.

use std::io::{self, Write};

use super::machine::pretty;
use super::{Cell, Cells, Column, Format, Presentation, RowWriter, Table};
use crate::record::Json;
use crate::row::{Fields, Row, Value};

pub struct Listing {
    format: Format,
    table: Table,
    rows: RowWriter,
    count: u64,
}

impl Listing {
    /// `columns` serve the table format only.
    pub fn new(columns: &[Column], look: &Presentation) -> Self {
        Self { format: look.format, table: Table::new(columns, look), rows: RowWriter::new(look), count: 0 }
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
        self.push_with(out, |fields| fields.put_all(row()), |line| line.add_all(&cells()))
    }

    /// The same, for items that come in millions. Their fields or cells are written in place, and nothing is built.
    #[inline]
    pub fn push_with(
        &mut self,
        out: &mut dyn Write,
        put_fields: impl FnOnce(&mut RowWriter),
        add_cells: impl FnOnce(&mut Cells),
    ) -> io::Result<()> {
        match self.format {
            Format::Table => {
                self.count += 1;
                self.table.push_with(out, add_cells)
            }
            Format::Json | Format::Jsonl => self.push_object(out, |rows| rows.object(put_fields)),
            Format::Csv => {
                self.rows.csv_line(self.count == 0, put_fields);
                self.count += 1;
                self.drain_when_full(out)
            }
        }
    }

    /// Adds an item in the two JSON formats, for a caller that writes the object itself.
    #[inline(always)]
    pub fn push_json(&mut self, out: &mut dyn Write, write: impl FnOnce(&mut Json)) -> io::Result<()> {
        self.push_object(out, |rows| write(&mut rows.output))
    }

    #[inline]
    fn push_object(&mut self, out: &mut dyn Write, write: impl FnOnce(&mut RowWriter)) -> io::Result<()> {
        let is_array = self.format == Format::Json;
        if is_array {
            self.rows.output.raw(if self.count == 0 { "[\n" } else { ",\n" });
        }
        self.count += 1;
        write(&mut self.rows);
        if !is_array {
            self.rows.output.raw("\n");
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
        if self.format == Format::Json {
            self.rows.output.raw(if self.count == 0 { "[]\n" } else { "\n]\n" });
        }
        self.drain(out)?;
        self.table.finish(out)
    }

    #[inline]
    fn drain_when_full(&mut self, out: &mut dyn Write) -> io::Result<()> {
        const FULL_BYTES: usize = 128 << 10;
        if self.rows.output.bytes.len() < FULL_BYTES { Ok(()) } else { self.drain(out) }
    }

    fn drain(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let written = out.write_all(&self.rows.output.bytes);
        self.rows.output.bytes.clear();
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
