//! Saves the batches that Kafka would cut from replicas, byte for byte, as segments. It changes no broker's files.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use super::error::{Result, refuse};
use crate::disk::{DataBatch, Inventory, PartitionFolder};
use crate::query::replicas::Replica;
use crate::sys::durable::Unfinished;
use crate::sys::{Ownership, WriteError};
use crate::wire::PartitionOffset;

/// As Kafka's default `segment.bytes`.
const SEGMENT_BYTES: u64 = 1 << 30;

/// One replica's share of the work.
pub struct Salvage<'a> {
    pub folder: &'a PartitionFolder,
    pub from: PartitionOffset,
    /// A folder that does not exist yet.
    pub destination: PathBuf,
}

/// Gives each replica that has something to save its place below `into`. It refuses if one is taken.
pub fn plan<'a>(replicas: &[&Replica<'a>], inventory: &Inventory, into: &Path) -> Result<Vec<Salvage<'a>>> {
    refuse_inside_a_log_directory(into, inventory)?;
    let mut taken = HashSet::new();
    let mut work = Vec::new();
    for replica in replicas {
        let Some(from) = replica.doomed_from() else { continue };
        let folder = replica.folder;
        let mut destination = into.join(format!("broker-{}", folder.broker)).join(folder.name());
        // A broker can have one partition on several disks.
        while !taken.insert(destination.clone()) {
            destination.add_extension("again");
        }
        if destination.symlink_metadata().is_ok() {
            return refuse(
                format!("{} exists, and what was saved before is never overwritten", destination.display()),
                "give --salvage a new directory",
            );
        }
        work.push(Salvage { folder, from, destination });
    }
    Ok(work)
}

fn refuse_inside_a_log_directory(into: &Path, inventory: &Inventory) -> Result {
    let existing = into.ancestors().find_map(|path| Path::new(".").join(path).canonicalize().ok()).unwrap_or_default();
    let mut log_directories = inventory.directories().filter_map(|directory| directory.path.canonicalize().ok());
    match log_directories.find(|directory| existing.starts_with(directory)) {
        None => Ok(()),
        Some(directory) => refuse(
            format!(
                "{} is inside {}, and Kafka does not start with other folders there",
                into.display(),
                directory.display()
            ),
            "give --salvage a directory outside the log directories",
        ),
    }
}

impl Salvage<'_> {
    /// Writes the folder whole or not at all. Returns the offsets saved, or `None` if no batch is left to save.
    pub fn run(&self) -> Result<Option<Range<PartitionOffset>>> {
        // This fails before anything is made if the messages are not here.
        self.folder.for_each_batch(self.from, |_| ControlFlow::Break(()))?;
        let unfinished = Unfinished::folder(&self.destination, Ownership::PRIVATE)?;
        let mut segments = Segments { folder: unfinished.path(), current: None, offsets: None };
        let mut written = Ok(());
        self.folder.for_each_batch(self.from, |batch| {
            written = segments.append(batch);
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        written.and_then(|()| segments.close()).map_err(WriteError::at(&self.destination))?;
        let Some(offsets) = segments.offsets else { return Ok(None) };
        unfinished.publish()?;
        Ok(Some(offsets))
    }
}

struct Segments<'a> {
    folder: &'a Path,
    current: Option<OpenSegment>,
    offsets: Option<Range<PartitionOffset>>,
}

struct OpenSegment {
    file: BufWriter<File>,
    base_offset: PartitionOffset,
    bytes: u64,
}

impl Segments<'_> {
    fn append(&mut self, batch: &DataBatch<'_>) -> io::Result<()> {
        let header = batch.header;
        let is_full = |segment: &OpenSegment| {
            segment.bytes >= SEGMENT_BYTES || header.end_offset - segment.base_offset > i32::MAX.into()
        };
        if self.current.as_ref().is_some_and(is_full) {
            self.close()?;
        }
        let segment = match &mut self.current {
            Some(segment) => segment,
            None => {
                let file = File::create_new(self.folder.join(format!("{:020}.log", header.base_offset)))?;
                Ownership::PRIVATE.adopt(&file)?;
                self.current.insert(OpenSegment {
                    file: BufWriter::new(file),
                    base_offset: header.base_offset,
                    bytes: 0,
                })
            }
        };
        segment.file.write_all(batch.bytes)?;
        segment.bytes += batch.bytes.len() as u64;
        self.offsets.get_or_insert(header.base_offset..header.end_offset).end = header.end_offset;
        Ok(())
    }

    fn close(&mut self) -> io::Result<()> {
        match self.current.take() {
            Some(segment) => segment.file.into_inner()?.sync_all(),
            None => Ok(()),
        }
    }
}
