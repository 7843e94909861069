//! Goes through a whole text, and yields its files, batches and bad lines in order.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use super::batch::{OpenBatch, Rebuilt};
use super::hidden::{Guesser, Place};
use super::line::{BATCH_START, BatchLine, Line, RecordLine};
use crate::files::limits::DUMP_LINE_BYTES;
use crate::log::from_text::{BadLine, LineFault};
use crate::log::names::LogFile;
use crate::wire::{Encoding, Epoch, Offset};

pub enum Item {
    /// What follows is of this file. A part of a text may give neither its folder nor its name.
    File {
        folder: Option<String>,
        name: Option<LogFile>,
    },
    Batch(BatchLine, Rebuilt),
    BadLine(BadLine),
    /// In the log itself, this batch did not match its CRC.
    InvalidBatch {
        header: BatchLine,
        line: u64,
    },
    /// In the log itself, the file ended with so many bytes of a batch.
    InvalidBytes {
        count: u64,
        line: u64,
    },
}

/// What the lines so far show of how the text was made.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seen {
    pub data_batch: bool,
    pub batch: bool,
    pub broken_batch: bool,
    pub decoded_record: bool,
    /// Records that come before any file or batch.
    pub leading_records: u64,
}

pub struct Reader<R> {
    input: R,
    encoding: Encoding,
    is_at_end: bool,
    /// Of the line that was read last.
    number: u64,
    items: VecDeque<Item>,
    /// The path in the last `Dumping` line, until its file begins.
    announced: Option<String>,
    file: Option<FileSoFar>,
    batch: Option<OpenBatch>,
    /// Whether the records that follow belong to a batch that has been dealt with.
    skips_records: bool,
    last_epoch: Option<Epoch>,
    shows_record_metadata: bool,
    guesser: Guesser,
    pub seen: Seen,
}

struct FileSoFar {
    is_snapshot: bool,
    /// The byte position and the offset of the next batch, if they are known.
    due: Option<(u64, Offset)>,
}

impl<R: BufRead> Reader<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        let (encoding, mark_bytes) = Encoding::of(input.fill_buf()?);
        input.consume(mark_bytes);
        Ok(Self {
            input,
            encoding,
            is_at_end: false,
            number: 0,
            items: VecDeque::new(),
            announced: None,
            file: None,
            batch: None,
            skips_records: false,
            last_epoch: None,
            shows_record_metadata: false,
            guesser: Guesser::default(),
            seen: Seen::default(),
        })
    }

    pub fn next(&mut self) -> io::Result<Option<Item>> {
        let mut bytes = Vec::new();
        while self.items.is_empty() && !self.is_at_end {
            let mut is_ended = self.encoding.read_line(&mut self.input, DUMP_LINE_BYTES, &mut bytes)?;
            if bytes.is_empty() {
                self.close_batch(true);
                self.is_at_end = true;
                break;
            }
            self.number += 1;
            self.take(&self.encoding.decode(&bytes), is_ended);
            // The rest of a line that is too long.
            while !is_ended && !bytes.is_empty() {
                is_ended = self.encoding.read_line(&mut self.input, DUMP_LINE_BYTES, &mut bytes)?;
            }
        }
        Ok(self.items.pop_front())
    }

    fn take(&mut self, text: &str, is_ended: bool) {
        // A zero byte ends a compressed file that was cut.
        let is_cut_off = !is_ended && (BATCH_START.starts_with(text) || text.ends_with('\0'));
        match Line::parse(text) {
            Line::Dumping(path) => {
                self.close_batch(false);
                self.announced = Some(path.to_owned());
            }
            Line::Start(name) => {
                self.close_batch(false);
                self.begin_file(Some(name));
            }
            Line::Batch(header) => self.open_batch(header),
            Line::Record(record) => self.add_record(&record),
            Line::BrokenBatch => {
                self.seen.broken_batch = true;
                self.close_batch(false);
                self.report(LineFault::Broken);
            }
            Line::BrokenRecord => self.report(LineFault::Broken),
            Line::InvalidBytes(count) if self.file.is_some() => {
                self.close_batch(false);
                self.items.push_back(Item::InvalidBytes { count, line: self.number });
            }
            // One that comes before the dump is of an earlier command.
            Line::Exception if self.file.is_some() => self.report(LineFault::ToolFailed),
            Line::Other if is_cut_off => self.report(LineFault::Broken),
            Line::InvalidBytes(_) | Line::Exception | Line::Other => {}
        }
    }

    /// Blames the current line. That costs the open batch, if there is one.
    fn report(&mut self, fault: LineFault) {
        if let Some(batch) = &mut self.batch {
            return batch.fail(self.number, fault);
        }
        if self.file.is_none() {
            self.begin_file(None);
        }
        self.items.push_back(Item::BadLine(BadLine { number: self.number, fault }));
        self.skips_records = true;
    }

    fn begin_file(&mut self, stated: Option<LogFile>) {
        let path = self.announced.take().unwrap_or_default();
        let (folder, file_name) = path.rsplit_once(['/', '\\']).unwrap_or(("", &path));
        // A name has a fixed length, so it shows if it was cut. A number at the end of a line does not.
        let name = LogFile::parse(file_name).or(stated);
        let is_snapshot = matches!(name, Some(LogFile::Snapshot(_))) || file_name.ends_with(".checkpoint");
        let first_offset = name.map(|name| match name {
            LogFile::Segment(base_offset) => base_offset,
            LogFile::Snapshot(_) => Offset::ZERO,
        });
        let folder = (is_snapshot || file_name.ends_with(".log")).then(|| folder.to_owned());
        self.items.push_back(Item::File { folder, name });
        self.file = Some(FileSoFar { is_snapshot, due: first_offset.map(|offset| (0, offset)) });
        self.skips_records = false;
    }

    fn open_batch(&mut self, header: BatchLine) {
        self.close_batch(false);
        self.seen.batch = true;
        self.seen.data_batch |= !header.is_control;
        let due = self.file.as_ref().and_then(|file| file.due);
        // The lines that announce a file may be gone, but its first batch still shows.
        let is_in_next_file = header.position == 0 && due.is_some_and(|(position, _)| position > 0);
        if self.file.is_none() || is_in_next_file {
            self.begin_file(None);
        }
        if header.is_valid && !header.is_possible() {
            return self.report(LineFault::Broken);
        }
        // Where the positions go on and only the offsets jump, the log itself does so. That is for the scanner to judge.
        match self.file.as_ref().and_then(|file| file.due) {
            Some((position, offset)) if header.position < position && header.base_offset < offset => {
                return self.report(LineFault::Repeated);
            }
            Some((position, offset)) if header.position != position && header.base_offset != offset => {
                self.report(LineFault::LinesMissing);
            }
            _ => {}
        }
        if let Some(file) = &mut self.file {
            file.due = Some((header.position.saturating_add(header.size), header.last_offset + 1));
        }
        self.skips_records = !header.is_valid;
        match header.is_valid {
            true => self.batch = Some(OpenBatch::new(header, self.number)),
            false => self.items.push_back(Item::InvalidBatch { header, line: self.number }),
        }
    }

    fn add_record(&mut self, record: &RecordLine<'_>) {
        self.seen.decoded_record |= record.content.is_metadata();
        self.shows_record_metadata = record.offset.is_some();
        match &mut self.batch {
            Some(batch) => {
                batch.add(record, self.number, &mut self.guesser);
                if batch.is_full() {
                    self.close_batch(false);
                }
            }
            None if self.file.is_none() => self.seen.leading_records += 1,
            None if self.skips_records => {}
            None => self.report(LineFault::LinesMissing),
        }
    }

    fn close_batch(&mut self, is_at_end: bool) {
        let Some(batch) = self.batch.take() else { return };
        let header = batch.header;
        let is_in_snapshot = self.file.as_ref().is_some_and(|file| file.is_snapshot);
        let begins_epoch =
            header.base_offset == Offset::ZERO || self.last_epoch.is_some_and(|last| last < header.epoch);
        if !is_in_snapshot {
            self.last_epoch = Some(header.epoch);
        }
        let place = Place { is_in_snapshot, begins_epoch, shows_record_metadata: self.shows_record_metadata };
        let fault = if is_at_end { LineFault::EndsInBatch } else { LineFault::LinesMissing };
        let line = batch.line;
        match batch.finish(place, BadLine { number: line, fault }, &mut self.guesser) {
            Ok(rebuilt) => {
                if rebuilt.is_altered {
                    self.items.push_back(Item::BadLine(BadLine { number: line, fault: LineFault::Altered }));
                }
                self.items.push_back(Item::Batch(header, rebuilt));
            }
            Err(bad) => self.items.push_back(Item::BadLine(bad)),
        }
    }
}

impl Seen {
    /// Why a text that was read to its end shows no metadata, if that comes from how it was made.
    pub fn flaw(self) -> Option<&'static str> {
        if self.broken_batch {
            None
        } else if self.leading_records > 0 && !self.batch {
            Some("it lacks the lines that begin with baseOffset, which give each batch's epoch and CRC")
        } else if self.data_batch && !self.decoded_record {
            Some("it shows no metadata record")
        } else {
            None
        }
    }
}
