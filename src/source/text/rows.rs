//! The text as input for `produce`: the rows that `dump -o jsonl` would print, each on the line of its record.

use std::io::{self, BufRead, Cursor, Read};

use super::batch::Rebuilt;
use super::reader::{Item, Reader};
use super::{SEARCHED_BYTES, is_dump};
use crate::files::compression::head_of;
use crate::log::from_text::{BadLine, LineFault};
use crate::log::{Batch, RawRecord};
use crate::record::{Json, Secrets};

/// Rows pass as they are. A dump becomes rows, and fails at the first line that is not proved right.
pub fn rows_for_produce<'a>(mut input: impl BufRead + 'a, needs_control: bool) -> io::Result<Box<dyn BufRead + 'a>> {
    let head = head_of(&mut input, SEARCHED_BYTES)?;
    let is_text = is_dump(&head);
    let input = Cursor::new(head).chain(input);
    if !is_text {
        return Ok(Box::new(input));
    }
    let rows = Rows { reader: Reader::new(input)?, needs_control, ready: Cursor::default(), line_count: 0 };
    Ok(Box::new(io::BufReader::new(rows)))
}

struct Rows<R> {
    reader: Reader<R>,
    needs_control: bool,
    ready: Cursor<Vec<u8>>,
    line_count: u64,
}

impl<R: BufRead> Read for Rows<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() {
            let item = self.reader.next()?;
            if let Some(flaw) = self.reader.seen.flaw().filter(|_| matches!(item, None | Some(Item::BadLine(_)))) {
                return Err(io::Error::other(format!("it is text from kafka-dump-log, but {flaw}")));
            }
            match item {
                None => return Ok(0),
                Some(Item::File { .. }) if self.reader.seen.leading_records > 0 => {
                    return Err(io::Error::other("the text begins inside a batch"));
                }
                Some(Item::File { .. }) => {}
                Some(Item::Batch(_, rebuilt)) => self.ready = Cursor::new(self.rows_of(&rebuilt)?),
                Some(Item::BadLine(BadLine { number, fault })) => return Err(on_line(number, fault)),
                Some(Item::InvalidBatch { line, .. } | Item::InvalidBytes { line, .. }) => {
                    return Err(on_line(line, "the log that was printed is damaged here"));
                }
            }
        }
        self.ready.read(buffer)
    }
}

impl<R> Rows<R> {
    fn rows_of(&mut self, rebuilt: &Rebuilt) -> io::Result<Vec<u8>> {
        let mut json = Json::new(Secrets::Show);
        let Some(batch) = Batch::spanning(&rebuilt.bytes) else { return Ok(json.bytes) };
        if rebuilt.unshown.elections + rebuilt.unshown.control_records > 0 {
            return match (self.needs_control, rebuilt.record_lines.first()) {
                (true, Some(line)) => {
                    Err(on_line(*line, "the text hides a control record, which --with-control needs"))
                }
                _ => Ok(json.bytes),
            };
        }
        for (record, line) in batch.stored_records().flatten().zip(&rebuilt.record_lines) {
            // Blank lines keep the numbers in a refusal the same as those of the text.
            let blank_count = line.saturating_sub(self.line_count + 1);
            json.raw(&"\n".repeat(blank_count as usize));
            write_row(&mut json, &batch, &record).ok_or_else(|| on_line(*line, LineFault::UnknownRecord))?;
            self.line_count += blank_count + 1;
        }
        Ok(json.bytes)
    }
}

fn write_row(json: &mut Json, batch: &Batch<'_>, record: &RawRecord<'_>) -> Option<()> {
    let (offset, base_offset, epoch, timestamp) =
        (record.offset, batch.base_offset, batch.epoch(), batch.max_timestamp().0);
    json.raw(&format!(
        r#"{{"offset":{},"baseOffset":{},"epoch":{},"timestamp":{timestamp},"#,
        offset.0, base_offset.0, epoch.0
    ));
    record.decode().ok()?.payload_json(json);
    json.raw("}\n");
    Some(())
}

fn on_line(number: u64, reason: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("line {number}: {reason}"))
}
