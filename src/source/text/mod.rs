//! The text that kafka-dump-log printed, as a source.
//!
//! Each batch is built again from its lines. The text gives the batch's CRC, which proves that the bytes are the ones
//! that Kafka wrote. From there on, the log is read like any other.
//!
//! `line` has the grammar, `batch` and `hidden` build one batch, and `reader` goes through a whole text. From what it
//! yields, `dumps` makes logs, and `rows` makes input for `produce`.

mod batch;
mod dumps;
mod hidden;
mod line;
mod reader;
mod rows;

pub use dumps::Dumps;
pub use rows::rows_for_produce;

use self::line::Line;
use crate::wire::Encoding;

/// How far into a SOURCE the first line of a dump is looked for.
pub const SEARCHED_BYTES: usize = 1 << 20;
/// The same for each file of a folder or an archive.
pub const SNIFFED_BYTES: usize = 64 << 10;

/// Whether a file that begins with `head` is a dump. A prompt or a server's log may come first.
pub fn is_dump(head: &[u8]) -> bool {
    let (encoding, mark_bytes) = Encoding::of(head);
    // Most files of a node are binary, and this spares decoding them.
    if !encoding.is_utf16() && head.iter().take(16).any(|byte| *byte == 0) {
        return false;
    }
    encoding.decode(&head[mark_bytes..]).lines().any(is_dump_line)
}

fn is_dump_line(text: &str) -> bool {
    // A row of JSON or a comment may quote anything.
    if text.trim_start().starts_with(['{', '#']) {
        return false;
    }
    match Line::parse(text) {
        Line::Dumping(path) => path.ends_with("00.index"),
        Line::Start(_) | Line::Batch(_) => true,
        Line::Record(record) => record.offset.is_some() || record.content.is_metadata(),
        Line::BrokenBatch => text.contains(" lastOffset: "),
        Line::BrokenRecord | Line::InvalidBytes(_) | Line::Exception | Line::Other => false,
    }
}
