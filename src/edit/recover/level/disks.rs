//! The brokers' disks that were given, and which brokers they show in full.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::config::{ServerConfig, UNCLEAN_ELECTIONS};
use crate::disk::{BrokerDisks, Depth, Inventory};
use crate::edit::error::Result;
use crate::source::{self, Node};
use crate::state::Image;
use crate::wire::{NodeId, Uuid};

#[derive(Debug, Default)]
pub struct Disks {
    pub inventory: Inventory,
    /// The brokers' own, where they were given.
    pub(super) configs: BTreeMap<NodeId, ServerConfig>,
    /// Whether any node's configuration does, a controller's too.
    pub(super) allows_unclean_elections: bool,
    /// The SOURCEs that held them, for the commands that a plan suggests.
    pub(super) sources: Vec<PathBuf>,
}

impl Disks {
    /// Controllers count for nothing here, and neither does a copy of a broker's metadata alone.
    pub fn read(nodes: &[Node]) -> Result<Self> {
        let mut inventory = source::inventory(nodes, Depth::Ends)?;
        for broker in &mut inventory.brokers {
            // A disk that is not mounted leaves an empty folder, where a new one would have been formatted.
            let is_unformatted =
                |node: &Node| node.id() == Some(broker.id) && node.disks.iter().any(|it| it.meta.is_none());
            broker.has_all_disks &= !nodes.iter().any(is_unformatted);
        }
        inventory.brokers.retain(|broker| broker.folders().next().is_some() || is_really_empty(broker, nodes));
        let is_broker = |id: &NodeId| inventory.broker(*id).is_some();
        let configured = |node: &Node| Some((node.id().filter(is_broker)?, node.config.clone()?));
        let configs = nodes.iter().filter_map(configured).collect();
        let mut all_configs = nodes.iter().filter_map(|node| node.config.as_ref());
        let allows_unclean_elections = all_configs.any(|config| config.is_true(UNCLEAN_ELECTIONS));
        Ok(Self { inventory, configs, allows_unclean_elections, sources: Vec::new() })
    }

    /// Names the SOURCEs, so that the commands in the plan can be pasted.
    pub fn found_in(self, sources: &[PathBuf]) -> Self {
        Self { sources: sources.to_vec(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.inventory.brokers.is_empty()
    }

    pub fn is_in_place(&self, id: NodeId) -> bool {
        self.inventory.broker(id).is_some_and(BrokerDisks::is_in_place)
    }

    /// Whether every log directory of the broker was given, so that a folder which is not here does not exist.
    pub fn shows_all_of(&self, id: NodeId, image: &Image) -> bool {
        let Some(broker) = self.inventory.broker(id) else { return false };
        if self.configs.contains_key(&id) {
            return broker.has_all_disks;
        }
        let registered = image.brokers.get(&id).map_or(0, |broker| broker.registration.log_dirs.len());
        broker.directories.len() >= registered
    }

    pub(super) fn shows_directory(&self, id: NodeId, directory: Uuid) -> bool {
        self.inventory.broker(id).is_some_and(|broker| broker.directories.iter().any(|it| it.id == Some(directory)))
    }

    /// The brokers that the metadata or a configuration knows of, and whose disks were given in part or not at all.
    pub(super) fn unseen(&self, image: &Image) -> BTreeSet<NodeId> {
        let mut brokers: BTreeSet<NodeId> = image.brokers.keys().chain(self.configs.keys()).copied().collect();
        brokers.extend(image.topics.partitions().flat_map(|partition| partition.replicas()));
        brokers.retain(|id| !self.shows_all_of(*id, image));
        brokers
    }

    /// The values that the brokers' configurations give to a key.
    pub fn configured<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.configs.values().filter_map(move |config| config.get(key))
    }
}

/// Tells a broker that holds no partition, as after a change of its disk, from a copy that leaves its partitions out.
fn is_really_empty(broker: &BrokerDisks, nodes: &[Node]) -> bool {
    let own_nodes = || nodes.iter().filter(|node| node.id() == Some(broker.id));
    let has_never_started = own_nodes().all(|node| node.log.size() == 0 && node.log.snapshots.is_empty());
    if has_never_started {
        return true;
    }
    let once_held_partitions = broker.directories.iter().any(|directory| !directory.checkpoints.is_empty());
    // A broker that has started writes checkpoint files beside its log, unless the log has a directory of its own.
    let is_log_alone = own_nodes().all(|node| node.disks.len() == 1 && !node.disks[0].has_data());
    broker.has_all_disks && !once_held_partitions && !is_log_alone
}
