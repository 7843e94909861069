//! Segments and checkpoints: cut into chunks of whole batches, printed on several cores, and written in order.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use super::frame::{Reason, batch_size};
use super::input::Input;
use super::lines::{Printer, Run};
use super::output::say;
use super::{DumpError, Findings, Options, Sink};
use crate::log::batch::HEADER_BYTES;
use crate::parallel::ordered_map;

const CHUNK_BYTES: usize = 256 << 10;
/// Compressed batches can unpack to thousands of times their size, so a chunk's text is drained when it passes this.
const TEXT_BYTES: usize = 16 << 20;

/// Its buffers are used again and again.
#[derive(Default)]
struct Chunk {
    /// Of `bytes` in the file.
    position: u64,
    /// Whole batches up to `end`, then enough of the file for a header that overruns its batch.
    bytes: Vec<u8>,
    end: usize,
    /// How much of `bytes` has been printed.
    done: usize,
    text: Vec<u8>,
    run: Run,
    failure: Option<Reason>,
}

impl Chunk {
    /// Takes the batches from `position` on that end by `limit`. It is empty if there is none.
    fn fill(&mut self, input: &Input, position: u64, limit: u64) -> Result<(), DumpError> {
        (self.position, self.end, self.done) = (position, 0, 0);
        input.read_into(position, CHUNK_BYTES + HEADER_BYTES, &mut self.bytes)?;
        while self.end < CHUNK_BYTES {
            match batch_size(&self.bytes[self.end..], limit - position - self.end as u64) {
                Ok(Some(size)) if self.end + size <= CHUNK_BYTES => self.end += size,
                Ok(Some(size)) if self.end == 0 => {
                    input.read_into(position, size, &mut self.bytes)?;
                    self.end = size;
                }
                Err(reason) if self.end == 0 => return Err(input.damaged(position, reason)),
                _ => break,
            }
        }
        Ok(())
    }

    /// Prints the next batches in place of those printed before.
    fn print(mut self, options: &Options) -> Self {
        self.text.clear();
        let mut printer = Printer::new(options, self.text);
        while printer.out.bytes.len() < TEXT_BYTES
            && let Ok(Some(size)) = batch_size(&self.bytes[self.done..], (self.end - self.done) as u64)
        {
            if let Err(reason) = printer.print(&self.bytes[self.done..], size, self.position + self.done as u64) {
                self.failure = Some(reason);
                break;
            }
            self.done += size;
        }
        Self { text: printer.out.bytes, run: printer.run, ..self }
    }
}

pub fn dump(
    input: &Input,
    options: &Options,
    sink: Sink<'_>,
    findings: &mut Findings,
    bytes_done: &AtomicU64,
) -> Result<(), DumpError> {
    let limit = options.max_bytes.map_or(input.size, |most| most.min(input.size));
    let (spare, mut position, mut last_offset) = (RefCell::new(Vec::<Chunk>::new()), 0, None);
    let feed = |submit: &mut dyn FnMut(Chunk) -> Result<(), DumpError>| loop {
        let mut chunk = spare.borrow_mut().pop().unwrap_or_default();
        chunk.fill(input, position, limit)?;
        if chunk.end == 0 {
            return Ok(());
        }
        position += chunk.end as u64;
        submit(chunk)?;
    };
    let drain = |mut chunk: Chunk| loop {
        sink(&chunk.text).map_err(DumpError::Output)?;
        join(&chunk.run, &mut last_offset, findings);
        if let Some(reason) = chunk.failure {
            return Err(input.damaged(chunk.position + chunk.done as u64, reason));
        }
        if chunk.done == chunk.end {
            bytes_done.fetch_add(chunk.end as u64, Ordering::Relaxed);
            spare.borrow_mut().push(chunk);
            return Ok(());
        }
        chunk = chunk.print(options);
    };
    ordered_map(feed, |chunk: Chunk| chunk.print(options), drain)?;
    if position < limit && options.max_bytes.is_none() {
        let name = input.path.file_name().unwrap_or_default().display();
        say(sink, format!("Found {} invalid bytes at the end of {name}", limit - position))?;
    }
    Ok(())
}

/// A file's first record follows nothing, though Kafka reports it as following -1.
fn join(run: &Run, last_offset: &mut Option<i64>, findings: &mut Findings) {
    let Some(first) = run.first else { return };
    let before = last_offset.replace(run.last).filter(|last| last.wrapping_add(1) != first);
    findings.gaps.extend(before.map(|last| (last, first)).iter().chain(&run.gaps).copied());
}
