//! Finds the nodes in one SOURCE, be it a folder, an archive or a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Disk, Form, Node, OpenOptions, archive};
use crate::config::ServerConfig;
use crate::files::folder::Store;
use crate::files::{Folder, ReadError, SourceFile, limits};
use crate::log::names::{self, LogFile};
use crate::log::walk::{SNIFF_BYTES, Sniffed, sniff};
use crate::log::{Batch, Log, Segment, Snapshot};
use crate::wire::Offset;
use crate::words;

/// How many of a folder's log files are looked into, to tell whether it is a metadata partition.
const FILES_SNIFFED: usize = 8;

pub fn nodes_in(source: &Path, options: OpenOptions) -> Result<Vec<Node>, ReadError> {
    let on_disk = Finder { store: Store::Disk, options };
    if source.is_dir() {
        return on_disk.search(source);
    }
    let file = SourceFile::open(source)?;
    if !source.is_file() {
        return Err(ReadError::WrongFile { path: source.to_owned(), what: "a pipe or device" });
    }
    match archive::open(&file)? {
        Some((store, root)) => Finder { store, options }.search(&root),
        None => on_disk.file(file).map(|node| vec![node]),
    }
}

struct Finder {
    store: Store,
    options: OpenOptions,
}

/// What a search has come across.
#[derive(Default)]
struct Finds {
    nodes: Vec<Node>,
    configs: Vec<ServerConfig>,
    loose_files: Vec<SourceFile>,
    /// Why something was passed over, in case nothing else turns up.
    obstacle: Option<ReadError>,
}

impl Finder {
    fn search(&self, root: &Path) -> Result<Vec<Node>, ReadError> {
        let mut finds = Finds::default();
        let mut seen = HashSet::new();
        let mut pending = vec![(root.to_owned(), 0)];
        while let Some((path, depth)) = pending.pop() {
            if seen.len() >= limits::SEARCH_FOLDERS {
                let limit = format!("it has more than {} folders to search", words::thousands(limits::SEARCH_FOLDERS));
                return Err(ReadError::PastLimit { path: root.to_owned(), limit });
            }
            if seen.insert(self.store.identity(&path)) {
                let below = self.inspect(&path, depth, &mut finds)?;
                if depth < limits::SEARCH_DEPTH {
                    pending.extend(below.into_iter().rev().map(|name| (path.join(name), depth + 1)));
                } else if let Some(name) = below.first() {
                    let unsearched = path.join(name);
                    finds.obstacle.get_or_insert(ReadError::TooDeep { path: root.to_owned(), unsearched });
                }
            }
        }
        let mut nodes = Vec::new();
        for config in finds.configs {
            // Only directories inside the source count; a copied configuration names those of another machine.
            let inside =
                |written: &str| locate(&config.path, written, |path| seen.contains(&self.store.identity(path)));
            let located: Vec<Option<PathBuf>> = config.directories().into_iter().map(inside).collect();
            if let [Some(_), ..] = located[..] {
                nodes.push(self.configured(config, located.into_iter().flatten().collect())?);
            }
        }
        nodes.append(&mut finds.nodes);
        if nodes.is_empty() {
            nodes = finds.loose_files.into_iter().map(|file| self.file(file)).collect::<Result<_, _>>()?;
        }
        match nodes.is_empty() {
            true => Err(finds.obstacle.unwrap_or(ReadError::NothingFound { path: root.to_owned() })),
            false => Ok(nodes),
        }
    }

    /// Notes what one folder holds, and returns the folders in it that are worth a look.
    fn inspect(&self, path: &Path, depth: usize, finds: &mut Finds) -> Result<Vec<String>, ReadError> {
        let folder = match self.store.list(path) {
            Ok(folder) => folder,
            Err(error) => {
                finds.obstacle.get_or_insert(error);
                return Ok(Vec::new());
            }
        };
        let properties = folder.files.iter().filter(|file| file.name().ends_with(".properties"));
        finds
            .configs
            .extend(properties.filter_map(|file| ServerConfig::read(file).ok()).filter(ServerConfig::is_for_server));
        let is_node = folder.file(names::META_PROPERTIES).is_some()
            || folder.has_folder(names::METADATA_PARTITION) && is_log_directory(&folder);
        if is_node {
            // A node's own folders are partitions, but metadata.log.dir may lie inside log.dirs, or the reverse.
            let others =
                folder.folders.iter().filter(|name| !name.contains('-') && *name != "lost+found").cloned().collect();
            finds.nodes.push(self.directory(vec![Disk::new(folder)], None)?);
            return Ok(others);
        }
        let own_name = self.store.identity(path).file_name().map(|name| name.to_string_lossy().into_owned());
        if own_name.as_deref() == Some(names::METADATA_PARTITION) {
            finds.nodes.push(self.partition(folder)?);
            return Ok(Vec::new());
        }
        let log_files = folder.files.iter().filter(|file| LogFile::parse_loosely(file.name()).is_some());
        let kinds: Vec<Sniffed> = log_files.take(FILES_SNIFFED).map(sniff_unpacked).collect();
        if kinds.iter().any(|kind| kind.is_metadata()) || folder.file(names::QUORUM_STATE).is_some() {
            finds.nodes.push(self.partition(folder)?);
            return Ok(Vec::new());
        }
        if let Some(link) = folder.skipped_links.first().cloned() {
            finds.obstacle.get_or_insert(ReadError::OnlyLink { path: path.to_owned(), link });
        }
        if !kinds.is_empty() {
            finds.obstacle.get_or_insert(ReadError::DataPartition { path: path.to_owned() });
        } else if depth == 0 || matches!(self.store, Store::Archive(_)) {
            finds.loose_files.extend(folder.files.into_iter().filter(|file| sniff_unpacked(file).is_metadata()));
        }
        Ok(folder.folders)
    }

    fn directory(&self, disks: Vec<Disk>, config: Option<ServerConfig>) -> Result<Node, ReadError> {
        let path = disks[0].folder.path.clone();
        let partition =
            disks[0].has_log().then(|| self.store.list(&path.join(names::METADATA_PARTITION))).transpose()?;
        let unborn = Folder { path: path.join(names::METADATA_PARTITION), ..Folder::default() };
        let log = Log::in_folder(
            partition.as_ref().unwrap_or(&unborn),
            self.options.include_deleted,
            self.is_running(&path),
        )?;
        Ok(Node { path, form: Form::Directory, disks, partition, config, log })
    }

    /// `__cluster_metadata-0` under any name. The node's directory is taken in if it is still around it.
    fn partition(&self, folder: Folder) -> Result<Node, ReadError> {
        let identity = self.store.identity(&folder.path);
        if identity.ends_with(names::METADATA_PARTITION) {
            let as_typed = folder
                .path
                .parent()
                .filter(|parent| self.store.identity(parent).join(names::METADATA_PARTITION) == identity);
            let parent = as_typed.or(identity.parent()).and_then(|parent| self.store.list(parent).ok());
            if let Some(parent) = parent.filter(|parent| parent.file(names::META_PROPERTIES).is_some()) {
                return self.directory(vec![Disk::new(parent)], None);
            }
        }
        let log = Log::in_folder(&folder, self.options.include_deleted, self.is_running(&folder.path.join("..")))?;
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
    fn configured(&self, config: ServerConfig, directories: Vec<PathBuf>) -> Result<Node, ReadError> {
        let disk = |path: PathBuf| match self.store.is_folder(&path) {
            true => self.store.list(&path).map(Disk::new),
            false => Ok(Disk::missing(path)),
        };
        self.directory(directories.into_iter().map(disk).collect::<Result<_, _>>()?, Some(config))
    }

    fn file(&self, mut file: SourceFile) -> Result<Node, ReadError> {
        let path = file.path.clone();
        let is_running = path.parent().is_some_and(|folder| self.is_running(&folder.join("..")));
        file = if file.head(2)? == archive::GZIP_MAGIC { file.gunzipped()? } else { file.for_scanning(is_running)? };
        let head = file.head(SNIFF_BYTES)?;
        let in_partition =
            self.store.identity(&path).parent().is_some_and(|folder| folder.ends_with(names::METADATA_PARTITION));
        let log = match (LogFile::parse_loosely(file.name()).map(|(kind, _)| kind), sniff(&head)) {
            (Some(LogFile::Snapshot(id)), _) if id.end_offset > Offset::ZERO => {
                Log::of_snapshot(Snapshot::named(id, file))
            }
            (Some(LogFile::Snapshot(_)), _) | (_, Sniffed::Snapshot) => Log::of_snapshot(Snapshot::unnamed(file)?),
            (_, Sniffed::Data) if !in_partition => return Err(ReadError::DataPartition { path }),
            (Some(LogFile::Segment(base_offset)), _) => Log::of_segment(Segment { base_offset, file }, is_running),
            (None, Sniffed::Segment | Sniffed::Data) => {
                let base_offset = Batch::spanning(&head).map_or(Offset::ZERO, |batch| batch.base_offset);
                Log::of_segment(Segment { base_offset, file }, is_running)
            }
            (None, Sniffed::Other) => return self.other_file(&file, &head),
        };
        Ok(Node { path, form: Form::File, disks: Vec::new(), partition: None, config: None, log })
    }

    fn other_file(&self, file: &SourceFile, head: &[u8]) -> Result<Node, ReadError> {
        let path = file.path.clone();
        if let Some(folder) = path.parent().filter(|_| file.name() == names::META_PROPERTIES) {
            return self.directory(vec![Disk::new(self.store.list(&Path::new(".").join(folder))?)], None);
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

    fn is_running(&self, directory: &Path) -> bool {
        matches!(self.store, Store::Disk) && crate::sys::lock::is_locked(&directory.join(names::LOCK))
    }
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
    nearby.chain([written.to_owned()]).find(|candidate| is_known(candidate))
}

fn sniff_unpacked(file: &SourceFile) -> Sniffed {
    use std::io::Read;
    const PACKED_BYTES: usize = 4096;
    let mut head = file.head(PACKED_BYTES).unwrap_or_default();
    if head.starts_with(archive::GZIP_MAGIC) {
        let packed = std::mem::take(&mut head);
        // The stream is cut short here, so an error at its end is expected.
        let _ = flate2::bufread::GzDecoder::new(&packed[..]).take(SNIFF_BYTES as u64).read_to_end(&mut head);
    }
    sniff(&head)
}
