//! Turns values into tables, JSON, CSV, Markdown and HTML. Everything here writes to a writer that it is given.

pub mod batches;
pub mod can;
mod cells;
pub mod changes;
pub mod check;
mod clock;
pub mod compare;
pub mod diff;
pub mod entities;
pub mod findings;
pub mod hex;
pub mod html;
pub mod incident;
mod listing;
pub mod machine;
pub mod markdown;
pub mod markup;
pub mod post_mortem;
pub mod prometheus;
pub mod records;
pub mod replicas;
mod row_writer;
pub mod shared;
pub mod stats;
pub mod status;
mod table;
pub mod text;
pub mod views;
pub mod what_if;

pub use cells::Cells;
pub use clock::Clock;
pub use listing::{Listing, write_document};
pub use row_writer::RowWriter;
pub use table::{Column, Table};
pub use text::{Cell, Tone};

use crate::record::Secrets;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Table,
    /// One JSON document, which is an array for a list
    Json,
    /// One JSON object on each line
    Jsonl,
    /// A header line, and then one line for each row
    Csv,
}

/// How output is to look.
#[derive(Debug, Clone, Default)]
pub struct Presentation {
    pub format: Format,
    pub secrets: Secrets,
    pub clock: Clock,
    /// The terminal's width in columns. Without one, nothing is wrapped or left out.
    pub width: Option<usize>,
    pub has_colour: bool,
    /// Whether tables are drawn in Markdown.
    pub is_markdown: bool,
}

impl Presentation {
    pub fn is_table(&self) -> bool {
        self.format == Format::Table
    }
}
