//! Partition folders whose files come one after the other, in any order, as an archive gives them.

use std::collections::HashMap;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::batches::{BatchReader, Checks, Input};
use super::producers::snapshot_offset_in;
use super::scan::{Stretch, scan};
use super::segment::base_offset_in;
use super::{CONSUMER_OFFSETS, FolderName};
use crate::files::{Folder, ReadError, Skipped, SkippedKind, SourceFile, limits};
use crate::log::names;
use crate::sys::memory;

#[derive(Default)]
pub struct StreamedFolders {
    folders: HashMap<PathBuf, StreamedFolder>,
    kept_message_bytes: u64,
    kept_other_bytes: u64,
    /// Whether even the groups' offsets are kept only as far as other messages are.
    is_sparing: bool,
}

#[derive(Default)]
pub struct StreamedFolder {
    pub files: Folder,
    /// By the name of the segment.
    pub stretches: HashMap<String, Vec<Stretch>>,
    pub has_packed_segment: bool,
}

impl fmt::Debug for StreamedFolders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.folders.keys()).finish()
    }
}

impl StreamedFolders {
    /// For a pipe, whose partitions are taken in before it is known whether the command needs them.
    pub fn sparing() -> Self {
        Self { is_sparing: true, ..Self::default() }
    }

    /// Takes in a file, if it belongs to a partition. A segment that is too large to keep is still read through.
    pub fn add(&mut self, path: &Path, size: u64, reader: &mut dyn Read) -> Result<(), ReadError> {
        let Some((parent, name)) = path.parent().zip(file_name(path)) else { return Ok(()) };
        let Some(partition) = file_name(parent).and_then(FolderName::parse) else { return Ok(()) };
        let segment_base = base_offset_in(name);
        let is_side_file = [names::PARTITION_METADATA, names::LEADER_EPOCH_CHECKPOINT].contains(&name)
            || snapshot_offset_in(name).is_some();

        // `recover topic` needs the groups' offsets, so other topics' messages must not crowd them out.
        let is_kept = match segment_base {
            Some(_) if partition.topic != CONSUMER_OFFSETS || self.is_sparing => {
                fits(&mut self.kept_message_bytes, size, limits::MESSAGE_BYTES)
            }
            Some(_) => fits(&mut self.kept_other_bytes, size, limits::UNPACKED_BYTES),
            None if is_side_file && size <= limits::TEXT_FILE_BYTES => {
                fits(&mut self.kept_other_bytes, size, limits::UNPACKED_BYTES)
            }
            None => false,
        };
        let file = if is_kept {
            let mut bytes = Vec::new();
            memory::append_all(&mut bytes, Read::take(&mut *reader, size)).map_err(ReadError::reading(path))?;
            SourceFile::in_memory(path.to_owned(), bytes)
        } else if name.ends_with(".index") {
            // It only has to be there: segments in memory are searched without it.
            SourceFile::in_memory(path.to_owned(), Vec::new())
        } else {
            SourceFile::skipped(path.to_owned(), size)
        };

        let folder = self.folders.entry(parent.to_owned()).or_default();
        if let Some(base) = segment_base {
            let input = if is_kept { Input::File(&file) } else { Input::Stream { path, size, reader } };
            let stretches = scan(&mut BatchReader::new(input, base, Checks::Every), base)?;
            folder.stretches.insert(name.to_owned(), stretches);
            folder.has_packed_segment |= !is_kept;
        }
        // A file that was appended to the archive again replaces the earlier one, as it would when unpacked.
        match folder.files.files.binary_search_by(|known| known.path.cmp(&file.path)) {
            Ok(index) => folder.files.files[index] = file,
            Err(index) => folder.files.files.insert(index, file),
        }
        Ok(())
    }

    /// A link could lead out of the archive, so what it stands for is unknown.
    pub fn add_link(&mut self, path: PathBuf) {
        if let Some(parent) = path.parent().filter(|parent| file_name(parent).and_then(FolderName::parse).is_some()) {
            let folder = self.folders.entry(parent.to_owned()).or_default();
            folder.files.skipped.push(Skipped { path, kind: SkippedKind::ArchivedLink });
        }
    }

    pub(super) fn get(&self, path: &Path) -> Option<&StreamedFolder> {
        self.folders.get(path)
    }
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// Adds `size` to `used`, unless that would pass `limit`.
fn fits(used: &mut u64, size: u64, limit: u64) -> bool {
    let does_fit = size <= limit - *used;
    if does_fit {
        *used += size;
    }
    does_fit
}
