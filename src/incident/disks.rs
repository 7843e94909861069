//! Holds a timeline against the brokers' disks, which alone show whether messages were lost.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::loss::{Doubt, Loss, LostMessages, RiskyElection};
use super::{Effect, Timeline};
use crate::disk::{Inventory, PartitionFolder};
use crate::query::replicas::{self, ReplicaSet};
use crate::state::Image;
use crate::wire::NodeId;

impl Timeline {
    /// Whether disks could add anything. Reading them takes time.
    pub fn needs_disks(&self) -> bool {
        let is_any_offline = self.open.of_partitions.keys().any(|(_, effect)| *effect == Effect::Offline);
        is_any_offline || !self.risky_elections.is_empty() || !self.deleted_topics.is_empty()
    }

    /// `image` is the state at the end of the log.
    pub fn consult(&mut self, inventory: &Inventory, image: &Image) {
        if inventory.folders().next().is_none() {
            return;
        }
        self.disks.brokers = inventory.brokers.iter().map(|broker| broker.id).collect();
        let at_risk: HashSet<_> = self.risky_elections.iter().map(|election| election.partition).collect();
        let sets = replicas::compare_where(inventory, Some(image), |_, id, index| {
            let Some((id, key)) = id.and_then(|id| Some((id, self.key(id, index)?))) else { return false };
            at_risk.contains(&key) || self.open.get(key, Effect::Offline).is_some() || image.topics.get(id).is_none()
        });
        let mut by_partition = HashMap::default();
        for set in &sets {
            let Some(id) = set.topic_id else { continue };
            let Some(key) = self.key(id, set.partition) else { continue };
            by_partition.insert(key, set);
            if image.topics.get(id).is_none() {
                let holders = self.disks.leftovers.entry(id).or_default();
                holders.extend(folders(set).filter(|folder| has_messages(folder)).map(|folder| folder.broker));
                holders.sort_unstable();
                holders.dedup();
            } else if self.open.get(key, Effect::Offline).is_some() {
                for broker in &self.disks.brokers {
                    if let Some(shortfall) = shortfall(set, *broker) {
                        self.disks.shortfalls.insert((key, *broker), shortfall);
                    }
                }
            }
        }
        for election in &mut self.risky_elections {
            election.loss = match by_partition.get(&election.partition) {
                Some(set) => judge(election, set, image),
                None => Loss::Unknown(Doubt::Unseen(election.leader)),
            };
        }
    }
}

fn folders<'a>(set: &ReplicaSet<'a>) -> impl Iterator<Item = &'a PartitionFolder> {
    set.replicas.iter().map(|replica| replica.folder)
}

fn in_place(folder: &PartitionFolder) -> Option<PathBuf> {
    folder.path.is_dir().then(|| folder.path.clone())
}

fn has_messages(folder: &PartitionFolder) -> bool {
    folder.log.as_ref().is_some_and(|log| !log.is_empty())
}

/// `None` if the disks do not say. A folder that cannot be read may hold anything, so then no replica is judged.
fn shortfall(set: &ReplicaSet<'_>, broker: NodeId) -> Option<Option<LostMessages>> {
    let was_seen = set.live_on(broker).is_some() || set.lacking.contains(&broker);
    if !was_seen || folders(set).any(|folder| folder.log.is_none()) {
        return None;
    }
    let best = set.best()?.folder;
    let lost =
        |offsets| LostMessages { offsets, holder: best.broker, folder: in_place(best), is_all: set.unseen.is_empty() };
    Some(set.lost_if_led_by(broker).map(lost))
}

fn judge(election: &RiskyElection, set: &ReplicaSet<'_>, image: &Image) -> Loss {
    let readable = |broker| set.of_broker(broker).map(|replica| replica.folder).filter(|folder| folder.log.is_some());
    let Some(leader) = readable(election.leader) else { return Loss::Unknown(Doubt::Unseen(election.leader)) };
    let doubt = match election.previous_leader {
        None => Some(Doubt::SameBroker),
        Some(previous) if previous == election.leader => Some(Doubt::SameBroker),
        Some(previous) => match readable(previous) {
            None => Some(Doubt::Unseen(previous)),
            Some(folder) if has_run_since(folder, election, image) => Some(Doubt::Truncated(previous)),
            Some(_) => None,
        },
    };
    let others = folders(set).filter(|folder| folder.broker != election.leader);
    let losses = others.filter_map(|folder| {
        let (log, start) = (folder.log.as_ref()?, replicas::parts_at(folder, leader)?);
        // What a later leader wrote is no loss of this election.
        let later = log.epochs.iter().find(|(epoch, _)| *epoch >= election.leader_epoch);
        let offsets = start..later.map_or(log.end_offset, |(_, offset)| *offset);
        let is_all = doubt.is_none();
        (!offsets.is_empty()).then(|| LostMessages { offsets, holder: folder.broker, folder: in_place(folder), is_all })
    });
    match (losses.max_by_key(|lost| lost.offsets.end - lost.offsets.start), doubt) {
        (Some(lost), _) => Loss::Lost(lost),
        (None, Some(doubt)) => Loss::Unknown(doubt),
        (None, None) => Loss::Nothing,
    }
}

/// The disks may be newer than the metadata, so both are asked.
fn has_run_since(folder: &PartitionFolder, election: &RiskyElection, image: &Image) -> bool {
    let highest_epoch = folder.log.as_ref().and_then(|log| log.highest_epoch);
    !election.finds_still_down(folder.broker, image)
        || highest_epoch.is_some_and(|epoch| epoch >= election.leader_epoch)
}
