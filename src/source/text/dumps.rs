//! Makes logs of the files that texts show.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::line::BatchLine;
use super::reader::{Item, Reader};
use crate::files::holder::Growing;
use crate::files::{Folder, Holder, ReadError, SourceFile, limits};
use crate::log::batch::{HEADER_BYTES, mark_as_inexact, set_length};
use crate::log::from_text::{BadLine, Unshown};
use crate::log::names::LogFile;
use crate::log::walk::{Sniffed, sniff};
use crate::log::{Access, BatchBuilder, Log, Snapshot};
use crate::source::Node;
use crate::wire::Offset;
use crate::words;

/// Damage in the log itself is given its true length up to this.
const MOST_DAMAGED_BYTES: u64 = 1 << 20;

/// What some texts show.
#[derive(Default)]
pub struct Dumps {
    copies: Vec<DumpedCopy>,
    /// The texts that show no metadata.
    unusable: Vec<ReadError>,
}

/// Files that can all be of one node.
struct DumpedCopy {
    path: PathBuf,
    /// Where the tool found them, if the text says so.
    folder: Option<String>,
    files: Vec<DumpedFile>,
    unshown: Unshown,
}

struct DumpedFile {
    /// `None` for a snapshot whose name is not known.
    name: Option<LogFile>,
    offsets: Range<Offset>,
    file: SourceFile,
}

impl Dumps {
    pub fn read(&mut self, path: &Path, input: &mut dyn Read, holder: &mut Holder) -> io::Result<()> {
        let mut reader = Reader::new(BufReader::with_capacity(64 << 10, input))?;
        let (mut copies, mut open) = (Vec::new(), None::<OpenFile>);
        let mut file_count = 0;
        while let Some(item) = reader.next()? {
            if let Item::File { folder, name } = item {
                file_count += 1;
                if file_count > limits::DUMPED_FILES {
                    let limit = words::thousands(limits::DUMPED_FILES);
                    return Err(limits::exceeded(format!("it shows more than {limit} files")));
                }
                if let Some(file) = open.replace(OpenFile { folder, name, ..OpenFile::default() }) {
                    add_to_last(&mut copies, file.finish(path, holder)?);
                }
            } else if let Some(file) = &mut open {
                file.add(item, holder)?;
            }
        }
        if let Some(file) = open {
            add_to_last(&mut copies, file.finish(path, holder)?);
        }
        let reason = reader.seen.flaw().or(copies.is_empty().then_some("it shows no segment and no snapshot"));
        if let Some(reason) = reason {
            self.unusable.push(ReadError::UselessDump { path: path.to_owned(), reason });
            return Ok(());
        }
        copies[0].unshown.leading_records = reader.seen.leading_records;
        for (index, copy) in copies.iter_mut().enumerate().skip(1) {
            copy.path.push(format!("copy-{}", index + 1));
        }
        self.copies.append(&mut copies);
        Ok(())
    }

    pub fn append(&mut self, mut other: Self) {
        self.copies.append(&mut other.copies);
        self.unusable.append(&mut other.unusable);
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty() && self.unusable.is_empty()
    }

    /// A node for each copy of the log, and what could not be used. People often make one text for each file.
    pub fn into_nodes(self) -> Vec<Result<Node, ReadError>> {
        let mut joined: Vec<DumpedCopy> = Vec::new();
        for copy in self.copies {
            match joined.iter_mut().find(|earlier| earlier.goes_with(&copy)) {
                Some(earlier) => earlier.join(copy),
                None => joined.push(copy),
            }
        }
        // Beside a log, a snapshot without an offset is mostly bootstrap.checkpoint, which is no copy.
        if joined.iter().any(DumpedCopy::is_placed) {
            joined.retain(DumpedCopy::is_placed);
        }
        joined.into_iter().map(DumpedCopy::into_node).chain(self.unusable.into_iter().map(Err)).collect()
    }
}

/// In one text, a node's files stand together.
fn add_to_last(copies: &mut Vec<DumpedCopy>, new: DumpedCopy) {
    match copies.iter_mut().rfind(|copy| copy.is_placed()).filter(|last| last.goes_with(&new)) {
        Some(last) => last.join(new),
        None => copies.push(new),
    }
}

impl DumpedCopy {
    fn is_placed(&self) -> bool {
        self.files.iter().all(|file| file.name.is_some())
    }

    fn goes_with(&self, other: &Self) -> bool {
        let is_same_folder = self.folder.is_none() || other.folder.is_none() || self.folder == other.folder;
        let clashes = |ours: &DumpedFile| other.files.iter().any(|theirs| ours.clashes_with(theirs));
        is_same_folder && self.is_placed() && other.is_placed() && !self.files.iter().any(clashes)
    }

    fn join(&mut self, mut other: Self) {
        self.folder = self.folder.take().or(other.folder);
        self.files.append(&mut other.files);
        self.unshown.add(other.unshown);
    }

    fn into_node(self) -> Result<Node, ReadError> {
        let mut log = match &self.files[..] {
            [DumpedFile { name: Some(LogFile::Snapshot(id)), file, .. }] if id.end_offset > Offset::ZERO => {
                Log::of_snapshot(Snapshot::named(*id, file.clone()))
            }
            [DumpedFile { name: None | Some(LogFile::Snapshot(_)), file, .. }] => {
                Log::of_snapshot(Snapshot::unnamed(file.clone())?)
            }
            _ => {
                let files = self.files.into_iter().map(|dumped| dumped.file).collect();
                Log::in_folder(&Folder { files, ..Folder::default() }, Access::STOPPED)?
            }
        };
        // Nothing says that every file of the node was printed.
        (log.path, log.is_whole, log.unshown) = (self.path, false, Some(self.unshown));
        Ok(Node::of_log(log))
    }
}

impl DumpedFile {
    fn clashes_with(&self, other: &Self) -> bool {
        let are_segments = matches!((self.name, other.name), (Some(LogFile::Segment(_)), Some(LogFile::Segment(_))));
        let overlap = self.offsets.start < other.offsets.end && other.offsets.start < self.offsets.end;
        self.name == other.name || are_segments && overlap
    }
}

/// A file whose batches are still coming.
#[derive(Default)]
struct OpenFile {
    folder: Option<String>,
    name: Option<LogFile>,
    bytes: Growing,
    /// Of the batches so far.
    offsets: Option<Range<Offset>>,
    begins_like_snapshot: bool,
    /// The first since the last batch. It is written once it is known where the batches go on.
    bad_line: Option<BadLine>,
    unshown: Unshown,
}

impl OpenFile {
    fn add(&mut self, item: Item, holder: &mut Holder) -> io::Result<()> {
        match item {
            Item::Batch(header, rebuilt) => {
                self.begins_like_snapshot |= self.offsets.is_none() && sniff(&rebuilt.bytes) == Sniffed::Snapshot;
                self.unshown.add(rebuilt.unshown);
                self.write_bad_line(Some(header.base_offset), holder)?;
                self.offsets.get_or_insert(header.base_offset..header.base_offset).end = header.last_offset + 1;
                holder.append(&mut self.bytes, &rebuilt.bytes)
            }
            Item::InvalidBatch { header, .. } => {
                self.write_bad_line(None, holder)?;
                if header.is_possible() {
                    self.offsets.get_or_insert(header.base_offset..header.base_offset).end = header.last_offset + 1;
                }
                holder.append(&mut self.bytes, &invalid_batch(&header))
            }
            Item::InvalidBytes { count, .. } => {
                self.write_bad_line(None, holder)?;
                let torn = torn_batch(self.due().unwrap_or_default(), count);
                holder.append(&mut self.bytes, &torn)
            }
            Item::BadLine(bad_line) => {
                self.bad_line.get_or_insert(bad_line);
                Ok(())
            }
            Item::File { .. } => Ok(()),
        }
    }

    fn due(&self) -> Option<Offset> {
        match (&self.offsets, self.name) {
            (Some(offsets), _) => Some(offsets.end),
            (None, Some(LogFile::Segment(base_offset))) => Some(base_offset),
            (None, _) => None,
        }
    }

    fn write_bad_line(&mut self, next: Option<Offset>, holder: &mut Holder) -> io::Result<()> {
        let Some(bad_line) = self.bad_line.take() else { return Ok(()) };
        let bytes = bad_line.to_bytes(self.due().unwrap_or_default(), next);
        holder.append(&mut self.bytes, &bytes)
    }

    fn finish(mut self, text: &Path, holder: &mut Holder) -> io::Result<DumpedCopy> {
        self.write_bad_line(None, holder)?;
        let offsets = self.offsets.unwrap_or_default();
        let name = self.name.or((!self.begins_like_snapshot).then_some(LogFile::Segment(offsets.start)));
        let file = holder.finish(text.join(name.map_or("snapshot".into(), LogFile::name)), self.bytes)?;
        let files = vec![DumpedFile { name, offsets, file }];
        Ok(DumpedCopy { path: text.to_owned(), folder: self.folder, files, unshown: self.unshown })
    }
}

/// Bytes that the scanner judges as it does the real ones: a batch with this header, which does not match its CRC.
fn invalid_batch(header: &BatchLine) -> Vec<u8> {
    let mut bytes = header.build(&mut BatchBuilder::default());
    mark_as_inexact(&mut bytes, header.count);
    bytes[HEADER_BYTES - 4..].copy_from_slice(&header.count.to_be_bytes());
    bytes.resize(header.size.clamp(HEADER_BYTES as u64 + 1, MOST_DAMAGED_BYTES) as usize, 0xff);
    let size = bytes.len();
    set_length(&mut bytes, size);
    bytes
}

/// The first `count` bytes of a longer batch.
fn torn_batch(offset: Offset, count: u64) -> Vec<u8> {
    let (mut bytes, count) = (Vec::new(), count.min(MOST_DAMAGED_BYTES) as usize);
    BatchBuilder::default().finish(offset, Default::default(), Default::default(), &mut bytes);
    set_length(&mut bytes, HEADER_BYTES + count);
    bytes.resize(count, 0xff);
    bytes
}
