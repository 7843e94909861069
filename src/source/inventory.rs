//! From the nodes in some SOURCEs to what their disks hold, be they directories, archives or bundles.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Disk, Node, archive, pipe};
use crate::disk::{
    BrokerDisks, Depth, FolderKind, FolderName, Inventory, LeftOut, LogDirectory, Origin, StreamedFolders, stored,
};
use crate::files::{Folder, ReadError};
use crate::wire::NodeId;
use crate::words;

/// Reads the partition folders of every broker among `nodes`. What cannot be read is named in the result.
///
/// It fails only for brokers of different clusters. An archive's logs are always read whole, as it cannot skip.
pub fn inventory(nodes: &[Node], depth: Depth) -> Result<Inventory, ReadError> {
    refuse_mixed_clusters(nodes)?;
    let mut reader = DiskReader::new(depth);
    let mut brokers: BTreeMap<NodeId, BrokerDisks> = BTreeMap::new();
    let mut left_out = Vec::new();
    for node in nodes {
        for disk in node.disks.iter().filter(|disk| is_brokers(node, disk)) {
            let path = disk.folder.path.clone();
            let Some(id) = owner(node, disk) else {
                if has_partitions(disk) {
                    left_out.push(LeftOut::UnknownBroker { path });
                }
                continue;
            };
            let directory = match reader.read(node, disk) {
                Ok(directory) => directory,
                Err(error) => {
                    left_out.push(LeftOut::Unreadable { path, broker: id, reason: error.to_string() });
                    continue;
                }
            };
            let new_broker = || BrokerDisks { id, cluster_id: None, has_all_disks: false, directories: Vec::new() };
            let broker = brokers.entry(id).or_insert_with(new_broker);
            if broker.cluster_id.is_none() || !directory.folders.is_empty() {
                broker.cluster_id = cluster_id(node, disk).map(str::to_owned);
            }
            broker.has_all_disks |= has_all_disks(node);
            left_out.extend(add_once(&mut broker.directories, directory));
        }
    }
    for left in &left_out {
        if let LeftOut::Unreadable { broker, .. } = left
            && let Some(broker) = brokers.get_mut(broker)
        {
            broker.has_all_disks = false;
        }
    }
    Ok(Inventory { brokers: brokers.into_values().collect(), left_out })
}

/// Reads one disk after another, and each archive only once.
pub struct DiskReader {
    depth: Depth,
    archives: HashMap<PathBuf, StreamedFolders>,
}

impl DiskReader {
    pub fn new(depth: Depth) -> Self {
        Self { depth, archives: HashMap::new() }
    }

    pub fn read(&mut self, node: &Node, disk: &Disk) -> Result<LogDirectory, ReadError> {
        let listing = &disk.folder;
        let directory_id = disk.meta.as_ref().and_then(|meta| meta.directory_id);
        let broker = owner(node, disk).unwrap_or(NodeId(-1));
        let mut directory = LogDirectory::new(listing, broker, directory_id, node.log.is_running);
        let mut names = partition_names(listing);
        // A log directory such as `data-1` may lie inside the metadata's directory.
        let inner_disks = node.disks.iter().filter_map(|other| other.folder.path.strip_prefix(&listing.path).ok());
        for inner in inner_disks {
            names.retain(|name| inner != Path::new(name));
        }
        let archive = pipe::container_of(&listing.path);
        match (listing.file(stored::INVENTORY), archive) {
            (Some(file), _) if archive.is_some() || !has_filled_folder(&listing.path, &names) => {
                directory.read_stored(file)?;
            }
            (_, Some(_)) if names.is_empty() => directory.origin = Origin::Archive,
            (_, Some(archive)) => match &disk.piped {
                Some(partitions) => directory.read_streamed(&names, partitions),
                None => directory.read_streamed(&names, self.streamed(archive)?),
            },
            (_, None) => directory.read_in_place(&names, self.depth),
        }
        Ok(directory)
    }

    fn streamed(&mut self, path: &Path) -> Result<&StreamedFolders, ReadError> {
        if !self.archives.contains_key(path) {
            self.archives.insert(path.to_owned(), archive::read_partitions(path)?);
        }
        Ok(&self.archives[path])
    }
}

/// With the links that stand for a partition's folder, since nobody may take those for missing replicas.
fn partition_names(listing: &Folder) -> Vec<String> {
    let links = listing.skipped.iter().filter_map(|skipped| skipped.path.file_name()?.to_str());
    let names = listing.folders.iter().map(String::as_str).chain(links);
    let mut names: Vec<String> = names.filter(|name| FolderName::parse(name).is_some()).map(str::to_owned).collect();
    names.sort();
    names
}

/// An unpacked bundle's folders are empty. If one is not, Kafka has run here and the inventory is out of date.
fn has_filled_folder(directory: &Path, names: &[String]) -> bool {
    names.iter().any(|name| directory.join(name).read_dir().is_ok_and(|mut entries| entries.next().is_some()))
}

fn has_partitions(disk: &Disk) -> bool {
    disk.folder.folders.iter().any(|name| FolderName::parse(name).is_some())
}

/// A broker whose disks are empty still counts, because it is known to hold nothing.
fn is_brokers(node: &Node, disk: &Disk) -> bool {
    let has_role =
        node.config.as_ref().is_some_and(|config| config.properties.list("process.roles").contains(&"broker"));
    disk.exists && (has_role || disk.has_data() || has_partitions(disk))
}

fn owner(node: &Node, disk: &Disk) -> Option<NodeId> {
    let configured = || node.config.as_ref()?.properties.get("node.id")?.parse().ok();
    disk.meta.as_ref().and_then(|meta| meta.node_id).or(node.id()).or_else(configured)
}

fn cluster_id<'a>(node: &'a Node, disk: &'a Disk) -> Option<&'a str> {
    disk.meta.as_ref().and_then(|meta| meta.cluster_id.as_deref()).or(node.cluster_id())
}

fn has_all_disks(node: &Node) -> bool {
    let is_complete = node.config.as_ref().is_some_and(|config| config.directories().len() <= node.disks.len());
    is_complete && node.disks.iter().all(|disk| disk.exists)
}

fn refuse_mixed_clusters(nodes: &[Node]) -> Result<(), ReadError> {
    let mut clusters = BTreeMap::new();
    for node in nodes {
        for disk in node.disks.iter().filter(|disk| has_partitions(disk)) {
            if let Some(id) = cluster_id(node, disk) {
                clusters.entry(id).or_insert(&disk.folder.path);
            }
        }
    }
    if clusters.len() < 2 {
        return Ok(());
    }
    let examples = clusters.iter().map(|(id, path)| format!("{id} ({})", path.display()));
    Err(ReadError::MixedBrokers { clusters: words::some_of(examples, 6) })
}

/// Adds a disk to its broker's. Of two copies of one disk, the disk itself is kept, or else the one written to last.
fn add_once(known: &mut Vec<LogDirectory>, mut new: LogDirectory) -> Option<LeftOut> {
    let Some(twin) = known.iter_mut().find(|known| is_same_disk(known, &new)) else {
        known.push(new);
        return None;
    };
    let preference = |directory: &LogDirectory| {
        let last_write = directory.folders.iter().filter_map(|folder| folder.log.as_ref()?.last_timestamp).max();
        (std::cmp::Reverse(directory.origin), last_write)
    };
    if preference(&new) > preference(twin) {
        std::mem::swap(twin, &mut new);
    }
    Some(LeftOut::Repeated { path: new.path, kept: twin.path.clone() })
}

fn is_same_disk(a: &LogDirectory, b: &LogDirectory) -> bool {
    let live_names = |directory: &LogDirectory| -> HashSet<String> {
        let live = directory.folders.iter().filter(|folder| folder.kind == FolderKind::Live);
        live.map(|folder| folder.name().to_owned()).collect()
    };
    if a.id != b.id {
        return false;
    }
    // Ids alone do not tell: before Kafka 3.7 there are none, and operators copy meta.properties to a new disk.
    let (in_a, in_b) = (live_names(a), live_names(b));
    in_a.intersection(&in_b).count() * 2 > in_a.len().min(in_b.len())
}
