//! Finds the nodes in folders, on disk or in an archive.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::entries::plain_names;
use super::opener::{ArchivesInFolders, Opener};
use super::packaging::{self, Packaging, has_archive_name};
use super::text::{self, Dumps};
use super::{Disk, Form, Node};
use crate::config::ServerConfig;
use crate::disk::FolderName;
use crate::disk::{CheckpointFile, stored};
use crate::files::compression::{Compression, UntilCut, head_of};
use crate::files::folder::Store;
use crate::files::{Folder, ReadError, Skipped, SkippedKind, SourceFile, limits};
use crate::log::names::{self, LogFile};
use crate::log::walk::{SNIFF_BYTES, Sniffed, sniff};
use crate::log::{Access, Batch, Log, Segment, Snapshot, topic_id};
use crate::wire::{Offset, Uuid};
use crate::words;

/// How many of a folder's log files are looked into, to tell whether it is a metadata partition.
const FILES_SNIFFED: usize = 8;
const LOST_AND_FOUND: &str = "lost+found";

/// What a search has come across.
#[derive(Default)]
pub struct Finds {
    pub nodes: Vec<Node>,
    pub dumps: Dumps,
    pub unread: Vec<ReadError>,
    /// Segments and snapshots outside any node. Like the dumps, they count only in a source that holds no node.
    loose_files: Vec<SourceFile>,
    /// The first folder of an ordinary topic, to name if nothing else turns up.
    data_partition: Option<PathBuf>,
}

impl Finds {
    pub fn append(&mut self, mut other: Self) {
        self.nodes.append(&mut other.nodes);
        self.dumps.append(other.dumps);
        self.unread.append(&mut other.unread);
        self.loose_files.append(&mut other.loose_files);
        self.data_partition = self.data_partition.take().or(other.data_partition);
    }
}

/// Goes through the folders of one store.
pub struct Finder<'a> {
    store: &'a Store,
    opener: &'a mut Opener,
    finds: Finds,
    configs: Vec<ServerConfig>,
    /// The archives that lie in the folders, outside any node.
    archives: Vec<PathBuf>,
    /// Files on disk that may be dumps. They are opened only if no node turns up.
    other_files: Vec<SourceFile>,
    /// The links and devices in every folder that was listed. Few of them matter.
    skipped: Vec<Skipped>,
}

impl<'a> Finder<'a> {
    pub fn new(store: &'a Store, opener: &'a mut Opener) -> Self {
        let (finds, configs, archives, other_files, skipped) = Default::default();
        Self { store, opener, finds, configs, archives, other_files, skipped }
    }

    /// All that is below `root`, with what the archives there hold.
    pub fn search(mut self, root: &Path) -> Result<Finds, ReadError> {
        let seen = self.walk(root)?;
        let mut nodes = Vec::new();
        for config in std::mem::take(&mut self.configs) {
            // Only directories inside the source count; a copied configuration names those of another machine.
            let was_seen = |path: &Path| seen.contains(&self.store.identity(path));
            // The search does not enter a node's folders that look like partitions, such as `kafka-logs`.
            let is_inside =
                |path: &Path| was_seen(path) || path.parent().is_some_and(was_seen) && self.store.list(path).is_ok();
            let inside = |written: &str| locate(&config.path, written, is_inside);
            let located: Vec<Option<PathBuf>> = config.directories().into_iter().map(inside).collect();
            if let [Some(_), ..] = located[..] {
                let node = self.configured(config, located.into_iter().flatten().collect());
                nodes.extend(self.read_past(node)?);
            }
        }
        self.finds.nodes.splice(..0, nodes);
        for archive in std::mem::take(&mut self.archives) {
            self.add_archive(&archive)?;
        }
        if self.finds.nodes.is_empty() {
            for file in std::mem::take(&mut self.other_files).into_iter().filter(is_dump) {
                self.add_archive(&file.path)?;
            }
        }
        Ok(self.finish(root))
    }

    /// The node of a SOURCE that is one file.
    pub fn lone_file(mut self, file: SourceFile) -> Result<Finds, ReadError> {
        let path = file.path.clone();
        let node = self.file(file)?;
        self.finds.nodes.push(node);
        Ok(self.finish(&path))
    }

    /// Settles what a whole SOURCE gives, which is never nothing.
    pub fn conclude(mut self, source: &Path, mut finds: Finds) -> Result<Finds, ReadError> {
        let loose_files = std::mem::take(&mut finds.loose_files);
        if finds.nodes.is_empty() {
            finds.nodes = loose_files.into_iter().map(|file| self.file(file)).collect::<Result<_, _>>()?;
        } else {
            finds.dumps = Dumps::default();
        }
        if finds.nodes.is_empty() && finds.dumps.is_empty() {
            let data_partition = finds.data_partition.map(|path| ReadError::DataPartition { path });
            let reason = finds.unread.into_iter().next().or(data_partition);
            return Err(reason.unwrap_or(ReadError::NothingFound { path: source.to_owned() }));
        }
        Ok(finds)
    }

    /// Inspects every folder below `root`, and returns their identities.
    fn walk(&mut self, root: &Path) -> Result<HashSet<PathBuf>, ReadError> {
        let mut seen = HashSet::new();
        let mut pending = vec![(root.to_owned(), 0)];
        let mut too_deep = None;
        while let Some((path, depth)) = pending.pop() {
            if seen.len() >= limits::SEARCH_FOLDERS {
                let limit = format!("it has more than {} folders to search", words::thousands(limits::SEARCH_FOLDERS));
                return Err(ReadError::PastLimit { path: root.to_owned(), limit });
            }
            if depth > limits::SEARCH_DEPTH {
                too_deep.get_or_insert(ReadError::TooDeep { unsearched: path });
            } else if seen.insert(self.store.identity(&path)) {
                let below = self.inspect(&path, depth);
                let below = self.read_past(below)?.unwrap_or_default();
                pending.extend(below.into_iter().rev().map(|path| (path, depth + 1)));
            }
        }
        self.finds.unread.extend(too_deep);
        Ok(seen)
    }

    fn add_archive(&mut self, path: &Path) -> Result<(), ReadError> {
        let inside = match self.store {
            Store::Disk => self.opener.file_in_folder(path),
            Store::Archive(_) => Finder::new(self.store, self.opener).search(path),
        };
        if let Some(mut inside) = self.read_past(inside)? {
            // People unpack an archive beside itself. That makes no second node.
            let known = &self.finds.nodes;
            inside.nodes.retain(|node| !known.iter().any(|known| has_same_files(known, node)));
            self.finds.append(inside);
        }
        Ok(())
    }

    /// Notes a failure, so that the search can go on. A file that has vanished calls for a new search instead.
    fn read_past<T>(&mut self, outcome: Result<T, ReadError>) -> Result<Option<T>, ReadError> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error) if error.is_not_found() => Err(error),
            Err(error) => {
                self.finds.unread.push(error);
                Ok(None)
            }
        }
    }

    fn finish(mut self, source: &Path) -> Finds {
        let nodes = &self.finds.nodes;
        let directories = nodes.iter().flat_map(|node| &node.disks).map(|disk| disk.folder.path.as_path());
        let parents = nodes.iter().filter_map(|node| node.path.parent());
        let near_nodes: HashSet<&Path> = directories.chain(parents).chain([source]).collect();
        let missed = self.skipped.into_iter().filter(|skipped| may_be_kafkas(skipped, &near_nodes));
        self.finds.unread.extend(missed.map(ReadError::from));
        self.finds
    }

    fn list(&mut self, path: &Path) -> Result<Folder, ReadError> {
        let folder = self.store.list(path)?;
        self.skipped.extend_from_slice(&folder.skipped);
        Ok(folder)
    }

    /// Notes what one folder holds, and returns the folders in it that are worth a look.
    fn inspect(&mut self, path: &Path, depth: usize) -> Result<Vec<PathBuf>, ReadError> {
        let folder = match self.list(path) {
            // Only root may enter a file system's own folder, and a running node deletes folders at any time.
            Err(error) if depth > 0 && (path.ends_with(LOST_AND_FOUND) || error.is_not_found()) => {
                return Ok(Vec::new());
            }
            listed => listed?,
        };
        if let Some(file) = folder.file(stored::MANIFEST) {
            for omission in stored::Manifest::read(file)?.omissions {
                self.finds.unread.push(ReadError::NotBundled { manifest: file.path.clone(), reason: omission.reason });
            }
        }
        for file in &folder.files {
            let config = self.read_past(server_config_in(file))?;
            self.configs.extend(config.flatten());
        }
        let is_node = folder.file(names::META_PROPERTIES).is_some()
            || folder.file(CheckpointFile::RecoveryPoints.name()).is_some()
            || folder.has_folder(names::METADATA_PARTITION) && (is_log_directory(&folder) || self.has_topics(&folder));
        if is_node {
            // A node's own folders are partitions, but metadata.log.dir may lie inside log.dirs, or the reverse.
            let is_partition =
                |path: &&PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains('-'));
            let others =
                folder.folder_paths.iter().filter(|path| !is_partition(path) && !path.ends_with(LOST_AND_FOUND));
            let others = others.cloned().collect();
            let node = self.directory(vec![Disk::new(folder)], None);
            let node = self.read_past(node)?;
            self.finds.nodes.extend(node);
            return Ok(others);
        }
        if self.store.identity(path).ends_with(names::METADATA_PARTITION) {
            let node = self.partition(folder)?;
            self.finds.nodes.push(node);
            return Ok(Vec::new());
        }
        let log_files = folder.files.iter().filter(|file| LogFile::parse_loosely(file.name()).is_some());
        let kinds: Vec<Sniffed> = log_files.take(FILES_SNIFFED).map(sniff_unpacked).collect::<Result<_, _>>()?;
        if kinds.iter().any(|kind| kind.is_metadata()) || folder.file(names::QUORUM_STATE).is_some() {
            let node = self.partition(folder)?;
            self.finds.nodes.push(node);
            return Ok(Vec::new());
        }
        if kinds.is_empty() {
            folder.files.into_iter().for_each(|file| self.note_loose_file(file, depth));
        } else {
            self.finds.data_partition.get_or_insert(path.to_owned());
        }
        Ok(folder.folder_paths)
    }

    /// A file outside any node. It may be any file at all, so one that cannot be opened is not missed.
    fn note_loose_file(&mut self, file: SourceFile, depth: usize) {
        /// Deeper down, a search of a whole disk would open every file.
        const DUMP_DEPTH: usize = 2;
        let is_looked_into = depth == 0 || !file.is_on_disk();
        let is_archive = match self.store {
            Store::Disk => has_archive_name(&file.path) || is_looked_into && is_tar(&file),
            Store::Archive(_) => self.store.has_inner_archive(&file.path),
        };
        if is_archive {
            if self.opener.archives_in_folders == ArchivesInFolders::Open {
                self.archives.push(file.path);
            }
        } else if is_looked_into && sniff_unpacked(&file).is_ok_and(Sniffed::is_metadata) {
            self.finds.loose_files.push(file);
        } else if file.is_on_disk() && depth <= DUMP_DEPTH {
            self.other_files.push(file);
        }
    }

    /// A name such as `node-1` looks like a partition's too, so the folder must hold a partition's files.
    fn has_topics(&self, folder: &Folder) -> bool {
        let named = folder.folders.iter().filter(|name| FolderName::parse(name).is_some());
        let mut listings = named.take(FILES_SNIFFED).filter_map(|name| self.store.list(&folder.path.join(name)).ok());
        listings.any(|listing| {
            let id = listing.file(names::PARTITION_METADATA).and_then(|file| topic_id(&file.read_small().ok()?));
            id.is_some_and(|id| id != Uuid::METADATA_TOPIC)
        })
    }

    fn directory(&mut self, disks: Vec<Disk>, config: Option<ServerConfig>) -> Result<Node, ReadError> {
        let path = disks[0].folder.path.clone();
        for disk in disks.iter().filter(|disk| disk.meta.is_none()) {
            // A file that opens but is malformed is damage, which `check` reports.
            if let Err(error @ ReadError::Io { .. }) = disk.read_meta() {
                self.finds.unread.push(error);
            }
        }
        let partition = if disks[0].has_log() { Some(self.list(&path.join(names::METADATA_PARTITION))?) } else { None };
        let unborn = Folder { path: path.join(names::METADATA_PARTITION), ..Folder::default() };
        let log = Log::in_folder(partition.as_ref().unwrap_or(&unborn), self.access(&path))?;
        Ok(Node { path, form: Form::Directory, disks, partition, config, log })
    }

    /// `__cluster_metadata-0` under any name. The node's directory is taken in if it is still around it.
    fn partition(&mut self, folder: Folder) -> Result<Node, ReadError> {
        let identity = self.store.identity(&folder.path);
        if identity.ends_with(names::METADATA_PARTITION) {
            let as_typed = folder
                .path
                .parent()
                .filter(|parent| self.store.identity(parent).join(names::METADATA_PARTITION) == identity);
            // It lies outside the SOURCE, so it need not be readable.
            let parent = as_typed.or(identity.parent()).and_then(|parent| self.store.list(parent).ok());
            if let Some(parent) = parent.filter(|parent| parent.file(names::META_PROPERTIES).is_some()) {
                return self.directory(vec![Disk::new(parent)], None);
            }
        }
        let log = Log::in_folder(&folder, self.access(&folder.path.join("..")))?;
        Ok(Node {
            path: folder.path.clone(),
            form: Form::Partition,
            disks: Vec::new(),
            partition: Some(folder),
            config: None,
            log,
        })
    }

    /// The first of `directories` is the metadata log's.
    fn configured(&mut self, config: ServerConfig, directories: Vec<PathBuf>) -> Result<Node, ReadError> {
        let mut disks = Vec::new();
        for path in directories {
            match self.list(&path) {
                Ok(folder) => disks.push(Disk::new(folder)),
                Err(_) if path.try_exists().is_ok() && !path.is_dir() => disks.push(Disk::missing(path)),
                Err(error) if disks.is_empty() => return Err(error),
                // A failed data disk does not keep the metadata from being read.
                Err(error) => self.finds.unread.push(error),
            }
        }
        self.directory(disks, Some(config))
    }

    fn file(&mut self, mut file: SourceFile) -> Result<Node, ReadError> {
        let path = file.path.clone();
        let access = path.parent().map_or(Access::STOPPED, |folder| self.access(&folder.join("..")));
        file = file.unpacked()?.for_scanning(access.is_running)?;
        let head = file.head(SNIFF_BYTES)?;
        let in_partition =
            self.store.identity(&path).parent().is_some_and(|folder| folder.ends_with(names::METADATA_PARTITION));
        let log = match (LogFile::parse_loosely(file.name()), sniff(&head)) {
            (Some(LogFile::Snapshot(id)), _) if id.end_offset > Offset::ZERO => {
                Log::of_snapshot(Snapshot::named(id, file))
            }
            (Some(LogFile::Snapshot(_)), _) | (_, Sniffed::Snapshot) => Log::of_snapshot(Snapshot::unnamed(file)?),
            (_, Sniffed::Data) if !in_partition => return Err(ReadError::DataPartition { path }),
            (Some(LogFile::Segment(base_offset)), _) => Log::of_segment(Segment { base_offset, file }, access),
            (None, Sniffed::Segment | Sniffed::Preview | Sniffed::Data) => {
                let base_offset = Batch::spanning(&head).map_or(Offset::ZERO, |batch| batch.base_offset);
                Log::of_segment(Segment { base_offset, file }, access)
            }
            (None, Sniffed::Other) => return self.other_file(&file, &head),
        };
        Ok(Node { path, form: Form::File, disks: Vec::new(), partition: None, config: None, log })
    }

    fn other_file(&mut self, file: &SourceFile, head: &[u8]) -> Result<Node, ReadError> {
        let path = file.path.clone();
        if let Some(folder) = path.parent().filter(|_| file.name() == names::META_PROPERTIES) {
            let folder = self.list(&Path::new(".").join(folder))?;
            return self.directory(vec![Disk::new(folder)], None);
        }
        match ServerConfig::read(file) {
            Ok(config) if config.is_for_server() => {
                let resolve = |written: &str| {
                    let candidates = [PathBuf::from(written), path.parent().unwrap_or(&path).join(written)];
                    candidates.into_iter().find(|candidate| candidate.is_dir()).unwrap_or_else(|| written.into())
                };
                let directories = config.directories().into_iter().map(resolve).collect();
                self.configured(config, directories)
            }
            Err(error) if file.name().ends_with(".properties") => Err(error),
            _ => {
                let what = match file.name().rsplit('.').next() {
                    Some("index" | "timeindex" | "txnindex") => "an index",
                    Some("snapshot") => "a producer-state file (metadata snapshots end in .checkpoint)",
                    Some("properties") => "a properties file without log.dirs",
                    _ if head.is_empty() => "an empty file",
                    _ if head.iter().all(|byte| *byte >= b'\t') => "a text file",
                    _ => "some other kind of file",
                };
                Err(ReadError::WrongFile { path, what })
            }
        }
    }

    fn access(&self, directory: &Path) -> Access {
        let is_running = matches!(self.store, Store::Disk) && crate::sys::lock::is_locked(&directory.join(names::LOCK));
        Access { includes_deleted: self.opener.options.include_deleted, is_running }
    }
}

/// `None` if the file is something else. It fails if the file may be a server's configuration, but cannot be read.
fn server_config_in(file: &SourceFile) -> Result<Option<ServerConfig>, ReadError> {
    let is_properties = file.path.extension() == Some("properties".as_ref()) && file.name() != names::META_PROPERTIES;
    if !is_properties || file.size > limits::TEXT_FILE_BYTES {
        return Ok(None);
    }
    match ServerConfig::read(file) {
        Ok(config) => Ok(Some(config).filter(ServerConfig::is_for_server)),
        Err(error) if String::from_utf8_lossy(&file.read_small()?).contains("log.dir") => Err(error),
        Err(_) => Ok(None),
    }
}

/// Whether a link or device may stand where a node, or part of one, should. A machine's other links are many.
fn may_be_kafkas(skipped: &Skipped, near_nodes: &HashSet<&Path>) -> bool {
    let name = skipped.path.file_name().unwrap_or_default().to_string_lossy();
    let is_near = skipped.path.parent().is_some_and(|parent| near_nodes.contains(parent));
    // Such as `orders-3` or `node-2`.
    let is_numbered = names::split_partition(&name).is_some();
    let may_be_lost_folder = matches!(skipped.kind, SkippedKind::BrokenLink(_)) && skipped.path.extension().is_none();
    names::is_metadata(&name) || is_near && (is_numbered || may_be_lost_folder)
}

/// Tells a node's directory that has lost its `meta.properties` from a folder that a partition was copied into.
fn is_log_directory(folder: &Folder) -> bool {
    let is_kafkas =
        |name: &str| [names::LOCK, names::BOOTSTRAP_CHECKPOINT].contains(&name) || name.ends_with("-offset-checkpoint");
    folder.files.iter().any(|file| is_kafkas(file.name()))
        || folder.files.is_empty() && folder.folders.len() == 1 && folder.path.is_dir()
}

/// Finds a configured directory beside its configuration or, in a bundle that mirrors a machine, below the bundle's root.
fn locate(config: &Path, written: &str, is_known: impl Fn(&Path) -> bool) -> Option<PathBuf> {
    let written = Path::new(written);
    let relative = written.strip_prefix("/").unwrap_or(written);
    let nearby = config
        .ancestors()
        .skip(1)
        .take(if written.is_absolute() { usize::MAX } else { 1 })
        .map(|folder| folder.join(relative));
    // `bundle` has no other place for a directory such as `../data`.
    let bundled = config.with_file_name(plain_names(written));
    nearby.chain([written.to_owned(), bundled]).find(|candidate| is_known(candidate))
}

/// Whether two nodes have the same ids, the same folders and the same log, going by names and sizes.
fn has_same_files(a: &Node, b: &Node) -> bool {
    fn outline(node: &Node) -> impl PartialEq {
        let folders = node.disks.first().map(|disk| &disk.folder.folders);
        let log_files = node.partition.iter().flat_map(|folder| &folder.files).map(|file| (file.name(), file.size));
        (node.id(), node.cluster_id(), node.directory_id(), folders, log_files.collect::<Vec<_>>())
    }
    a.id().is_some() && outline(a) == outline(b)
}

/// Up to `count` bytes from the start of a file, unpacked if it is compressed.
fn unpacked_head(file: &SourceFile, count: usize) -> Result<Vec<u8>, ReadError> {
    let head = file.head(count)?;
    match Compression::of(&head) {
        Some(compression) => {
            head_of(UntilCut::new(compression.decoder(file.reader())), count).map_err(ReadError::reading(&file.path))
        }
        None => Ok(head),
    }
}

fn sniff_unpacked(file: &SourceFile) -> Result<Sniffed, ReadError> {
    match unpacked_head(file, SNIFF_BYTES) {
        Ok(head) => Ok(sniff(&head)),
        // An archive's other files stay packed, and a running node deletes files at any time.
        Err(error) if !file.is_on_disk() || error.is_not_found() => Ok(Sniffed::Other),
        Err(error) => Err(error),
    }
}

fn is_tar(file: &SourceFile) -> bool {
    unpacked_head(file, packaging::HEAD_BYTES).is_ok_and(|head| Packaging::of(&head) == Some(Packaging::Tar))
}

fn is_dump(file: &SourceFile) -> bool {
    unpacked_head(file, text::SNIFFED_BYTES).is_ok_and(|head| text::is_dump(&head))
}
