//! Writes a bundle: a tar.gz with all of a node that kraftlog reads, but without the topics' messages.
//!
//! It is laid out like the node, so that it is found and read like any other archive. `docs/disks.md` has the format.

use std::collections::HashSet;
use std::io::{self, BufWriter, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::entries::plain_names;
use super::inventory::DiskReader;
use super::{Disk, Node};
use crate::anonymize::{Anonymizer, LeftOut, MARKER, StandIns};
use crate::config::ServerConfig;
use crate::disk::stored::{self, BundledDirectory, Manifest, Omission};
use crate::disk::{CLEAN_SHUTDOWN, CONSUMER_OFFSETS, CheckpointFile, Depth, FolderProblem, LogDirectory, Messages};
use crate::files::compression::without_compression;
use crate::files::{Folder, ReadError, SourceFile};
use crate::log::{self, DamageKind, Log, Place, names};

const CONFIG_NAME: &str = "server.properties";
/// A larger file is copied piece by piece.
const PIECE_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy)]
pub struct BundleOptions {
    pub depth: Depth,
    /// It takes reading all of `__consumer_offsets`.
    pub has_group_offsets: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// What went into a bundle.
#[derive(Debug, Default)]
pub struct Bundled {
    pub folders: usize,
    /// With the path of the folder. The bundle holds them too.
    pub problems: Vec<(PathBuf, FolderProblem)>,
    /// What could not be read, and so is not in the bundle.
    pub unread: Vec<ReadError>,
    /// What could not be decoded, and so is not in an anonymized bundle.
    pub left_out: Vec<LeftOut>,
}

/// `nodes` must be directories or metadata partitions, not lone files. With `stand_ins`, the bundle is anonymized.
pub fn write_bundle(
    nodes: &[Node],
    options: BundleOptions,
    stand_ins: Option<&mut StandIns>,
    out: impl Write,
) -> Result<Bundled, BundleError> {
    // Level 3 packs an inventory nearly as tightly as the default does, in half the time.
    let packed = BufWriter::with_capacity(64 << 10, GzEncoder::new(out, Compression::new(3)));
    let mut writer = Writer {
        tar: tar::Builder::new(packed),
        options,
        anonymizer: stand_ins.map(Anonymizer::new),
        reader: DiskReader::new(options.depth),
        made_at: jiff::Timestamp::now(),
        omissions: Vec::new(),
        bundled: Bundled::default(),
    };
    let mut taken = HashSet::new();
    for node in nodes {
        let name = node.id().map_or("node".into(), |id| format!("node-{id}"));
        writer.add_node(node, &unused(name.as_ref(), &mut taken))?;
    }
    let buffered = writer.tar.into_inner()?;
    buffered.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.flush()?;
    Ok(writer.bundled)
}

struct Writer<'a, W: Write> {
    tar: tar::Builder<W>,
    options: BundleOptions,
    anonymizer: Option<Anonymizer<'a>>,
    reader: DiskReader,
    made_at: jiff::Timestamp,
    /// Of the node that is being added.
    omissions: Vec<Omission>,
    bundled: Bundled,
}

impl<W: Write> Writer<'_, W> {
    fn add_node(&mut self, node: &Node, root: &Path) -> Result<(), BundleError> {
        self.add_folder(root)?;
        if let Some(config) = &node.config {
            let bytes = match &mut self.anonymizer {
                Some(anonymizer) => anonymizer.stand_ins.server_properties(config),
                None => config_bytes(config)?,
            };
            self.add_bytes(&root.join(CONFIG_NAME), &bytes)?;
        }
        let mut directories = Vec::new();
        let mut log_place = root.to_owned();
        for (index, (disk, place)) in node.disks.iter().zip(places_of_disks(node)).enumerate() {
            let place = self.shown(&place);
            if index == 0 {
                log_place = root.join(&place);
            }
            if disk.exists {
                self.add_disk(node, disk, &root.join(&place))?;
                let [path, place] = [&self.shown(&disk.folder.path), &place].map(|path| path.display().to_string());
                directories.push(BundledDirectory { path, place });
            }
        }
        if let Some(partition) = &node.partition {
            self.add_metadata_log(node, partition, &log_place.join(names::METADATA_PARTITION))?;
        }
        let manifest = Manifest {
            version: stored::VERSION,
            made_by: concat!("kraftlog ", env!("CARGO_PKG_VERSION")).into(),
            made_at: self.made_at.to_string(),
            node_id: node.id(),
            directories,
            omissions: std::mem::take(&mut self.omissions),
            left_out: self.take_left_out(),
        };
        let manifest = serde_json::to_vec_pretty(&manifest).map_err(io::Error::from)?;
        Ok(self.add_bytes(&root.join(stored::MANIFEST), &manifest)?)
    }

    fn add_disk(&mut self, node: &Node, disk: &Disk, place: &Path) -> Result<(), BundleError> {
        self.add_folder(place)?;
        self.add_marker(node, place)?;
        let checkpoints = CheckpointFile::ALL.map(CheckpointFile::name);
        for name in [names::META_PROPERTIES, names::BOOTSTRAP_CHECKPOINT, CLEAN_SHUTDOWN].iter().chain(&checkpoints) {
            if let Some(file) = disk.folder.file(name) {
                self.add_file(file, file.size, &place.join(name))?;
            }
        }
        if disk.folder.file(names::LOCK).is_some() {
            self.add_bytes(&place.join(names::LOCK), &[])?;
        }
        let mut directory = self.reader.read(node, disk)?;
        if self.options.has_group_offsets {
            self.keep_group_offsets(&mut directory);
        }
        let mut inventory = directory.to_stored().map_err(io::Error::from)?;
        if let Some(anonymizer) = &mut self.anonymizer {
            inventory = anonymizer.stand_ins.inventory(&inventory).map_err(io::Error::from)?;
        }
        self.add_bytes(&place.join(stored::INVENTORY), &inventory)?;
        // Every folder is there by name, since one that is no partition's stops a broker.
        for name in self.folder_names(node, disk) {
            self.add_folder(&place.join(name))?;
        }
        self.bundled.folders += directory.folders.len();
        for folder in directory.folders {
            self.bundled.problems.extend(folder.problems.into_iter().map(|problem| (folder.path.clone(), problem)));
        }
        Ok(())
    }

    fn folder_names(&mut self, node: &Node, disk: &Disk) -> Vec<PathBuf> {
        let real = disk.folder.folders.iter().filter(|name| *name != names::METADATA_PARTITION);
        let Some(Anonymizer { stand_ins, .. }) = &mut self.anonymizer else { return real.map(PathBuf::from).collect() };
        let stand_in = |name: &String| {
            // Another of the node's disks may lie here under a name such as `data-1`, which is no topic's.
            let is_disk = node.disks.iter().any(|other| other.folder.path.starts_with(disk.folder.path.join(name)));
            if is_disk { stand_ins.path(name.as_ref()) } else { stand_ins.folder(name).into() }
        };
        let mut shown: Vec<PathBuf> = real.map(stand_in).collect();
        // The order of the real names would help to guess them.
        shown.sort();
        shown
    }

    fn keep_group_offsets(&mut self, directory: &mut LogDirectory) {
        for folder in directory.folders.iter_mut().filter(|it| it.topic == CONSUMER_OFFSETS && it.log.is_some()) {
            match folder.group_offsets() {
                Ok(offsets) => folder.messages = Messages::NotBundled { group_offsets: Some(offsets) },
                // It comes from a bundle that was made without them.
                Err(ReadError::NoMessages { .. }) => {}
                Err(error) => self.bundled.unread.push(error),
            }
        }
    }

    fn add_metadata_log(&mut self, node: &Node, partition: &Folder, place: &Path) -> Result<(), BundleError> {
        let log = &node.log;
        self.add_folder(place)?;
        self.add_marker(node, place)?;
        // The log holds these open, so a running node cannot delete them under us.
        let snapshots = log.snapshots.iter().chain(&log.zero_checkpoint).map(|snapshot| &snapshot.file);
        let changing = log.segments.iter().map(|segment| &segment.file).chain(snapshots).filter(|it| it.is_changing());
        let held: foldhash::HashMap<&PathBuf, &SourceFile> = changing.map(|file| (&file.path, file)).collect();
        let whole_batches = bytes_of_whole_batches(log)?;
        let mut files: Vec<&SourceFile> = partition.files.iter().filter(|file| file.name() != MARKER).collect();
        if self.anonymizer.is_some() {
            // It unpacks gzipped files, and of two with one name a reader takes the one that was not packed.
            files.retain(|file| without_compression(file.name()).is_none_or(|plain| partition.file(plain).is_none()));
            files.sort_by_key(|file| !Anonymizer::has_batches(file.name()));
        }
        for listed in files {
            let held = held.get(&listed.path);
            let is_last_segment = log.segments.last().is_some_and(|segment| segment.file.path == listed.path);
            let size = match whole_batches {
                Some(size) if is_last_segment => size,
                _ => listed.size,
            };
            let name = listed.path.file_name().unwrap_or_default();
            self.add_file(held.copied().unwrap_or(listed), size, &place.join(name))?;
        }
        for skipped in partition.skipped.iter().filter(|it| it.path.file_name().is_some_and(is_metadata)) {
            self.omit(&skipped.path, skipped.clone().into());
        }
        Ok(())
    }

    /// Copies the first `size` bytes. A file that cannot be opened is noted, and left out.
    fn add_file(&mut self, file: &SourceFile, size: u64, place: &Path) -> Result<(), BundleError> {
        if self.anonymizer.is_some() {
            return self.add_anonymized(file, size, place);
        }
        let is_index = file.name().ends_with("index");
        let first_piece = match file.head(PIECE_BYTES as usize) {
            Ok(bytes) => bytes,
            // A running node has just deleted it.
            Err(error) if error.is_not_found() => return Ok(()),
            Err(error) => {
                self.omit(&file.path, error);
                return Ok(());
            }
        };
        // A running node replaces its side files whole, so they may have another size by now.
        if size <= PIECE_BYTES && !is_index && !file.is_changing() {
            return Ok(self.add_bytes(place, &first_piece)?);
        }
        let mut pieces = Pieces { file, is_index, position: first_piece.len(), piece: io::Cursor::new(first_piece) };
        let mut header = self.header(tar::EntryType::Regular, size);
        let copied = self.tar.append_data(&mut header, place, pieces.by_ref().take(size));
        copied.map_err(|error| error.downcast::<ReadError>().map_or_else(BundleError::Write, BundleError::Read))
    }

    fn add_anonymized(&mut self, file: &SourceFile, size: u64, place: &Path) -> Result<(), BundleError> {
        let mut header = self.header(tar::EntryType::Regular, 0);
        let Some(anonymizer) = &mut self.anonymizer else { return Ok(()) };
        let error = match anonymizer.file(file, size) {
            Ok(new) => {
                header.set_size(new.size);
                return Ok(self.tar.append_data(&mut header, place.with_file_name(new.name), new.bytes)?);
            }
            Err(error) => error,
        };
        if !error.is_not_found() {
            self.omit(&file.path, error);
        }
        Ok(())
    }

    /// Edits refuse a folder that has it. A plain bundle of anonymized files keeps it.
    fn add_marker(&mut self, node: &Node, folder: &Path) -> io::Result<()> {
        if self.anonymizer.is_some() || node.is_anonymized() {
            self.add_bytes(&folder.join(MARKER), &[])?;
        }
        Ok(())
    }

    /// A folder's path, as the bundle may show it.
    fn shown(&mut self, path: &Path) -> PathBuf {
        match &mut self.anonymizer {
            Some(anonymizer) => anonymizer.stand_ins.path(path),
            None => path.to_owned(),
        }
    }

    /// What the anonymizer has left out of the node that is being added.
    fn take_left_out(&mut self) -> Vec<Omission> {
        let Some(anonymizer) = &mut self.anonymizer else { return Vec::new() };
        let mut omissions = Vec::new();
        for left_out in std::mem::take(&mut anonymizer.left_out) {
            omissions.push(Omission { path: anonymizer.file_path(&left_out.path), reason: left_out.what.clone() });
            self.bundled.left_out.push(left_out);
        }
        omissions
    }

    fn omit(&mut self, path: &Path, error: ReadError) {
        // Without the other files, a copy is only what it would be if Kafka had not written them yet.
        if path.file_name().is_some_and(is_metadata) {
            self.omissions.push(match &mut self.anonymizer {
                Some(anonymizer) => {
                    let path = anonymizer.file_path(path);
                    Omission { reason: format!("cannot read {path}"), path }
                }
                None => Omission { path: path.display().to_string(), reason: error.to_string() },
            });
        }
        self.bundled.unread.push(error);
    }

    fn add_bytes(&mut self, place: &Path, bytes: &[u8]) -> io::Result<()> {
        self.tar.append_data(&mut self.header(tar::EntryType::Regular, bytes.len() as u64), place, bytes)
    }

    fn add_folder(&mut self, place: &Path) -> io::Result<()> {
        self.tar.append_data(&mut self.header(tar::EntryType::Directory, 0), place, io::empty())
    }

    /// What is unpacked is private too.
    fn header(&self, kind: tar::EntryType, size: u64) -> tar::Header {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mode(if kind.is_dir() { 0o700 } else { 0o600 });
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.made_at.as_second().try_into().unwrap_or_default());
        header
    }
}

fn is_metadata(name: &std::ffi::OsStr) -> bool {
    name.to_str().is_some_and(names::is_metadata)
}

/// A file's bytes without end, for a caller that knows how many it has announced.
struct Pieces<'a> {
    file: &'a SourceFile,
    /// An index ends in zeros, which a running node or an archive's reader may have cut off.
    is_index: bool,
    position: usize,
    piece: io::Cursor<Vec<u8>>,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            let mut bytes = self.file.part(self.position, PIECE_BYTES as usize).map_err(io::Error::other)?;
            if bytes.is_empty() && self.is_index {
                bytes = vec![0; PIECE_BYTES as usize];
            } else if bytes.is_empty() {
                let shrank = io::Error::other("it shrank while it was being read");
                return Err(io::Error::other(ReadError::reading(&self.file.path)(shrank)));
            }
            self.position += bytes.len();
            self.piece = io::Cursor::new(bytes);
        }
        self.piece.read(buffer)
    }
}

/// How much of a running node's last segment is not still being written. In a bundle, the rest would read as damage.
fn bytes_of_whole_batches(log: &Log) -> Result<Option<u64>, ReadError> {
    let Some(last) = log.segments.last().filter(|_| log.is_running) else { return Ok(None) };
    let mut size = 0;
    log.scan(Place::start_of(last.base_offset), |entry| {
        match entry {
            log::Entry::Batch { batch, place, .. } => size = place.position + batch.bytes().len() as u64,
            log::Entry::Damage(damage) if damage.kind != DamageKind::TornTail => size = damage.position + damage.length,
            log::Entry::Damage(_) => {}
        }
        ControlFlow::Continue(())
    })?;
    Ok(Some(size))
}

/// Where each of the node's disks goes, below the node's folder.
///
/// A reader finds a configuration's directories by their paths, so they keep those. Others keep their names.
fn places_of_disks(node: &Node) -> Vec<PathBuf> {
    let written = node.config.iter().flat_map(ServerConfig::directories);
    let mut configured: Vec<PathBuf> = written.map(|path| plain_names(path.as_ref())).collect();
    let mut taken: HashSet<PathBuf> = configured.iter().cloned().collect();
    let place = |disk: &Disk| {
        let path = plain_names(&disk.folder.path);
        let matches = configured.iter().enumerate().filter(|(_, written)| path.ends_with(written));
        match matches.max_by_key(|(_, written)| written.components().count()) {
            Some((index, _)) => configured.remove(index),
            None => unused(path.file_name().map_or("disk".as_ref(), Path::new), &mut taken),
        }
    };
    node.disks.iter().map(place).collect()
}

/// `name`, or else `name.2` and so on.
fn unused(name: &Path, taken: &mut HashSet<PathBuf>) -> PathBuf {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while !taken.insert(candidate.clone()) {
        number += 1;
        candidate = name.with_added_extension(number.to_string());
    }
    candidate
}

/// The file exactly as it is, since how it was saved can be what is wrong with it.
fn config_bytes(config: &ServerConfig) -> Result<Vec<u8>, ReadError> {
    match &config.file {
        Some(file) => file.read_small(),
        None => SourceFile::open(&config.path)?.read_small(),
    }
}
