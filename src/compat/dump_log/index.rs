//! A segment's offset and time indexes, held against its batches.

use std::collections::HashMap;
use std::path::PathBuf;

use super::any_batch::AnyBatch;
use super::frame::{self, batch_size};
use super::input::Input;
use super::output::say;
use super::{DumpError, Findings, Options, Sink, records};
use crate::log::batch::{Batch, HEADER_BYTES, MAGIC, MAGIC_POSITION};
use crate::log::index::{IndexEntry, OffsetEntry, TimeEntry};
use crate::wire::Reader;

/// Entries of `WIDTH` bytes. A running broker's are followed by zeros.
pub struct Index<const WIDTH: usize> {
    path: PathBuf,
    base: i64,
    bytes: Vec<u8>,
}

/// A relative offset and a position.
pub type Offsets = Index<8>;
/// A timestamp and a relative offset.
pub type Times = Index<12>;

impl<const WIDTH: usize> Index<WIDTH> {
    pub fn read(input: &Input, base: i64) -> Result<Self, DumpError> {
        Ok(Self { path: input.path.clone(), base, bytes: input.read_all()? })
    }

    fn slots(&self) -> &[[u8; WIDTH]] {
        self.bytes.as_chunks().0
    }

    fn absolute(&self, relative: i32) -> i64 {
        self.base.wrapping_add(relative.into())
    }

    fn corrupt(&self, reason: String) -> DumpError {
        DumpError::CorruptIndex { path: self.path.clone(), reason }
    }

    /// The check that decides whether a starting broker rebuilds the index.
    fn check_sanity(&self, last_offset: Option<i64>, sink: Sink<'_>) -> Result<(), DumpError> {
        if let Some(last) = last_offset.filter(|last| *last < self.base) {
            return Err(self.corrupt(format!("its last offset, {last}, is below its base offset, {}", self.base)));
        }
        if !self.bytes.len().is_multiple_of(WIDTH) {
            return Err(self.corrupt(format!("its {} bytes are not a multiple of {WIDTH}", self.bytes.len())));
        }
        say(sink, format!("{} passed sanity check.", self.path.display()))
    }

    /// The entries before the zeros. As in Kafka, the first slot counts even if it is zero.
    fn written<T>(&self, entry: impl Fn(&[u8; WIDTH]) -> (i64, T)) -> impl Iterator<Item = (i64, T)> {
        let entries = self.slots().iter().map(entry).enumerate();
        entries.take_while(|(index, (offset, _))| *index == 0 || *offset != self.base).map(|(_, entry)| entry)
    }
}

impl Offsets {
    fn entry(&self, slot: &[u8; 8]) -> (i64, i32) {
        let entry = OffsetEntry::parse(*slot);
        (self.absolute(entry.relative_offset), entry.position)
    }

    pub fn dump(
        &self,
        log: &Input,
        options: &Options,
        sink: Sink<'_>,
        findings: &mut Findings,
    ) -> Result<(), DumpError> {
        let Some(last) = self.slots().last() else { return say(sink, format!("{} is empty.", self.path.display())) };
        if options.only_checks_index_sanity {
            return self.check_sanity(Some(self.entry(last).0), sink);
        }
        for (offset, position) in self.written(|slot| self.entry(slot)) {
            let start = self.within(log, position)?;
            let found = Header::at(log, start, options.max_message_bytes)?.ok_or_else(|| {
                self.corrupt(format!("no whole batch of at most --max-message-size starts at position {position}"))
            })?;
            let last_offset = found.last_offset(log)?;
            if last_offset != offset {
                findings.index_mismatches.insert(offset, last_offset);
            }
            if !options.only_verifies_index {
                say(sink, format!("offset: {offset} position: {position}"))?;
            }
        }
        Ok(())
    }

    fn within(&self, log: &Input, position: i32) -> Result<u64, DumpError> {
        let inside = u64::try_from(position).ok().filter(|position| *position <= log.size);
        inside.ok_or_else(|| self.corrupt(format!("position {position} is outside the segment")))
    }

    /// Where Kafka starts to look for an offset. Its very search is followed, as zeros and damage break the order.
    fn look_up(&self, target: i64) -> i32 {
        const WARM_ENTRIES: usize = 1024;
        let Some(last) = self.slots().len().checked_sub(1) else { return 0 };
        let (entry, warm) = (|index: usize| self.entry(&self.slots()[index]), last.saturating_sub(WARM_ENTRIES));
        let (mut low, mut high) = if entry(warm).0 < target { (warm, last) } else { (0, warm) };
        if entry(low).0 > target {
            return 0;
        }
        while low < high {
            let middle = (low + high).div_ceil(2);
            match entry(middle).0.cmp(&target) {
                std::cmp::Ordering::Greater => high = middle - 1,
                std::cmp::Ordering::Less => low = middle,
                std::cmp::Ordering::Equal => return entry(middle).1,
            }
        }
        entry(low).1
    }
}

impl Times {
    fn entry(&self, slot: &[u8; 12]) -> (i64, i64) {
        let entry = TimeEntry::parse(*slot);
        (self.absolute(entry.relative_offset), entry.timestamp)
    }

    pub fn dump(
        &self,
        log: &Input,
        offsets: &Offsets,
        options: &Options,
        sink: Sink<'_>,
        findings: &mut Findings,
    ) -> Result<(), DumpError> {
        if options.only_checks_index_sanity {
            let [first, last] = [self.slots().first(), self.slots().last()].map(|slot| Some(self.entry(slot?)));
            if let Some(((_, first), (_, last))) = first.zip(last).filter(|(first, last)| last.1 < first.1) {
                return Err(self.corrupt(format!("its last timestamp, {last}, is below its first, {first}")));
            }
            return self.check_sanity(last.map(|(offset, _)| offset), sink);
        }
        let (mut search, mut previous) = (Search::new(log, offsets), -1);
        for (offset, timestamp) in self.written(|slot| self.entry(slot)) {
            match search.batch_reaching(offsets.within(log, offsets.look_up(offset))?, offset)? {
                Some((header, last_offset)) if last_offset == offset => {
                    let highest = header.highest_timestamp(log)?;
                    if highest != timestamp {
                        findings.timestamp_mismatches.push((timestamp, highest));
                    }
                    if previous >= timestamp {
                        findings.timestamps_out_of_order.push((timestamp, previous));
                    }
                }
                other => findings.offsets_not_found.push((offset, other.map_or(-1, |(_, last_offset)| last_offset))),
            }
            if !options.only_verifies_index {
                say(sink, format!("timestamp: {timestamp} offset: {offset}"))?;
            }
            previous = timestamp;
        }
        Ok(())
    }
}

/// For each time entry Kafka walks to the segment's end. This gives the same answers and errors in one walk.
struct Search<'a> {
    log: &'a Input,
    /// For each position in the offset index, whether a walk from there is known to reach the end.
    is_walked: HashMap<u64, bool>,
    /// The last search's start and target, and the position at which it ended.
    last: Option<(u64, i64, u64)>,
}

impl<'a> Search<'a> {
    fn new(log: &'a Input, offsets: &Offsets) -> Self {
        let mut is_walked = HashMap::from([(0, false)]);
        for (_, position) in offsets.written(|slot| offsets.entry(slot)) {
            is_walked.insert(position as u64, false);
        }
        Self { log, is_walked, last: None }
    }

    /// The first batch from `start` on that ends at or after `target`, and its last offset.
    fn batch_reaching(&mut self, start: u64, target: i64) -> Result<Option<(Header, i64)>, DumpError> {
        self.walk_to_end(start)?;
        let resumable = self.last.filter(|(last_start, last_target, _)| *last_start == start && *last_target <= target);
        let mut position = resumable.map_or(start, |(_, _, ended)| ended);
        loop {
            self.last = Some((start, target, position));
            let Some(header) = Header::at(self.log, position, u64::MAX)? else { return Ok(None) };
            match header.last_offset(self.log)? {
                last_offset if last_offset >= target => return Ok(Some((header, last_offset))),
                _ => position += header.size as u64,
            }
        }
    }

    /// A walk that fails ends the dump, so positions can be marked on the way.
    fn walk_to_end(&mut self, mut position: u64) -> Result<(), DumpError> {
        while !self.is_walked.get_mut(&position).is_some_and(|is_walked| std::mem::replace(is_walked, true))
            && let Some(header) = Header::at(self.log, position, u64::MAX)?
        {
            position += header.size as u64;
        }
        Ok(())
    }
}

/// The start of a batch that lies wholly in the segment.
struct Header {
    position: u64,
    size: usize,
    bytes: Vec<u8>,
}

impl Header {
    fn at(log: &Input, position: u64, max_size: u64) -> Result<Option<Self>, DumpError> {
        let bytes = log.read(position, HEADER_BYTES)?;
        let size = batch_size(&bytes, max_size.min(log.size - position));
        Ok(size.map_err(|reason| log.damaged(position, reason))?.map(|size| Self { position, size, bytes }))
    }

    fn last_offset(&self, log: &Input) -> Result<i64, DumpError> {
        let is_legacy = self.bytes.get(MAGIC_POSITION).is_some_and(|magic| (*magic as i8) < MAGIC as i8);
        let last_offset = match is_legacy {
            true => Reader::new(&self.bytes).i64().ok(),
            false => Batch::spanning(&self.bytes).map(|batch| frame::last_offset(&batch)),
        };
        last_offset.ok_or_else(|| log.damaged(self.position, "the file ends inside a batch's header"))
    }

    fn highest_timestamp(&self, log: &Input) -> Result<i64, DumpError> {
        let (bytes, mut highest) = (log.read(self.position, self.size.max(HEADER_BYTES))?, -1);
        let mut see = |timestamp: i64| {
            highest = timestamp.max(highest);
            Ok(())
        };
        let visited = AnyBatch::new(&bytes, self.size).and_then(|frame| match frame {
            AnyBatch::Current { batch, size } => records::for_each(&batch, size, |record| see(record.timestamp)),
            AnyBatch::Legacy(wrapper) => wrapper.for_each(|message| see(message.timestamp)),
        });
        visited.map(|()| highest).map_err(|reason| log.damaged(self.position, reason))
    }
}
