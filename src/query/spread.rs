//! How replicas and leaders are spread over the brokers' disks, and over racks.

use std::collections::BTreeMap;
use std::path::Path;

use crate::source::Node;
use crate::state::{BrokerState, Image, Selector};
use crate::wire::{NodeId, Uuid};

#[derive(Debug, Clone, Copy, Default)]
pub struct Share {
    pub replicas: u64,
    pub leaders: u64,
    /// By how many percent the replicas lie above the mean of the peers. `None` if there are no peers, or no replicas.
    pub replica_skew: Option<i64>,
    pub leader_skew: Option<i64>,
}

impl Share {
    fn add(&mut self, is_leader: bool) {
        self.replicas += 1;
        self.leaders += u64::from(is_leader);
    }

    fn set_skews(mut peers: Vec<&mut Self>) {
        let count = peers.len() as u64;
        let replicas: u64 = peers.iter().map(|peer| peer.replicas).sum();
        let leaders: u64 = peers.iter().map(|peer| peer.leaders).sum();
        let skew = |own: u64, total: u64| {
            (count > 1 && total > 0).then(|| (100.0 * (own * count) as f64 / total as f64 - 100.0).round() as i64)
        };
        for peer in &mut peers {
            peer.replica_skew = skew(peer.replicas, replicas);
            peer.leader_skew = skew(peer.leaders, leaders);
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiskState {
    Online,
    /// It takes no new replicas.
    Cordoned,
    /// Replicas are assigned to it, but its broker no longer has it.
    Offline,
    /// It stands for the replicas whose disk the log does not know.
    Unassigned,
}

impl DiskState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Online => "online",
            Self::Cordoned => "cordoned",
            Self::Offline => "offline",
            Self::Unassigned => "unassigned",
        }
    }
}

pub struct DiskShare<'a> {
    pub broker: NodeId,
    /// `None` for the replicas whose disk the log does not know.
    pub directory: Option<Uuid>,
    pub path: Option<&'a Path>,
    pub state: DiskState,
    /// Its peers are its broker's other working disks.
    pub share: Share,
}

/// By broker, then id.
pub fn disks<'a>(image: &Image, nodes: &'a [Node], selector: &Selector) -> Vec<DiskShare<'a>> {
    let mut shares = BTreeMap::<(NodeId, Option<Uuid>), Share>::new();
    for broker in image.brokers.values() {
        shares.extend(broker.registration.log_dirs.iter().map(|id| ((broker.id(), Some(id)), Share::default())));
    }
    for partition in image.topics.partitions().filter(|partition| selector.covers_partition(partition)) {
        for (replica, directory) in partition.placements() {
            let is_known = directory == Uuid::LOST_DIRECTORY || !directory.is_reserved_directory();
            shares.entry((replica, is_known.then_some(directory))).or_default().add(partition.leader() == replica);
        }
    }
    shares.retain(|(broker, _), _| selector.covers_broker(*broker));
    let describe = |((broker, directory), share)| DiskShare {
        broker,
        directory,
        path: path_of(broker, directory, nodes),
        state: state_of(broker, directory, image),
        share,
    };
    let mut disks: Vec<DiskShare> = shares.into_iter().map(describe).collect();
    for of_broker in disks.chunk_by_mut(|a, b| a.broker == b.broker) {
        let working = of_broker.iter_mut().filter(|disk| matches!(disk.state, DiskState::Online | DiskState::Cordoned));
        Share::set_skews(working.map(|disk| &mut disk.share).collect());
    }
    disks
}

fn state_of(broker: NodeId, directory: Option<Uuid>, image: &Image) -> DiskState {
    let Some(directory) = directory else { return DiskState::Unassigned };
    let Some(broker) = image.brokers.get(&broker).filter(|broker| broker.has_disk(directory)) else {
        return DiskState::Offline;
    };
    let mut cordoned = broker.registration.cordoned_log_dirs.iter().flat_map(|list| list.iter());
    if cordoned.any(|id| id == directory) { DiskState::Cordoned } else { DiskState::Online }
}

fn path_of(broker: NodeId, directory: Option<Uuid>, nodes: &[Node]) -> Option<&Path> {
    let directory = directory?;
    let mut disks = nodes.iter().filter(|node| node.id() == Some(broker)).flat_map(|node| &node.disks);
    let disk = disks.find(|disk| disk.meta.as_ref().is_some_and(|meta| meta.directory_id == Some(directory)))?;
    Some(&disk.folder.path)
}

#[derive(Default)]
pub struct RackShare<'a> {
    /// `None` for the brokers that have no rack, or are not registered.
    pub rack: Option<&'a str>,
    pub brokers: Vec<NodeId>,
    pub active_brokers: usize,
    /// The partitions that have no replica anywhere else.
    pub confined_partitions: u64,
    /// Its peers are the other racks.
    pub share: Share,
}

/// By name.
pub fn racks<'a>(image: &'a Image, selector: &Selector) -> Vec<RackShare<'a>> {
    let rack_of = |id: &NodeId| image.brokers.get(id)?.rack().filter(|rack| !rack.is_empty());
    let mut racks = BTreeMap::<Option<&str>, RackShare>::new();
    for (id, broker) in &image.brokers {
        let rack = racks.entry(rack_of(id)).or_default();
        rack.brokers.push(*id);
        rack.active_brokers += usize::from(broker.state() == BrokerState::Active);
    }
    for partition in image.topics.partitions().filter(|partition| selector.covers_partition(partition)) {
        for replica in partition.replicas() {
            racks.entry(rack_of(replica)).or_default().share.add(partition.leader() == *replica);
        }
        if let [first, others @ ..] = partition.replicas()
            && others.iter().all(|other| rack_of(other) == rack_of(first))
        {
            racks.entry(rack_of(first)).or_default().confined_partitions += 1;
        }
    }
    let mut racks: Vec<RackShare> = racks.into_iter().map(|(rack, share)| RackShare { rack, ..share }).collect();
    Share::set_skews(racks.iter_mut().filter(|it| it.rack.is_some()).map(|it| &mut it.share).collect());
    racks
}
