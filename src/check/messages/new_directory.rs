//! Partitions that lie in a log directory which has got a new id, as after it was formatted again.

use super::scene::{Broker, Scene, is_served};
use crate::check::{Code, Finding};
use crate::state::Partition;
use crate::words::{self, Sample};

/// Kafka elects a replica only if its broker lists the directory that the metadata names. The broker reports the new
/// directory a moment after its start, but that starts no election.
pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    if !scene.inventory.broker(broker.id).is_some_and(|disks| disks.has_all_disks) {
        return;
    }
    let mut names = Sample::default();
    for (set, _) in scene.replicas_of(broker).filter(|(_, replica)| is_served(replica)) {
        let Some(partition) = scene.partition(set) else { continue };
        if is_in_unknown_directory(broker, &partition) && scene.next_leaders(&partition) == [broker.id] {
            names.add(|| partition.to_string());
        }
    }
    if names.count > 0 {
        let partitions = words::count(names.count, "partition");
        let message = format!("the metadata has another directory id for {partitions} that only it can lead: {names}");
        findings.push(Finding::new(Code::NewDirectoryId, message).unsure("the partitions may stay offline"));
    }
}

fn is_in_unknown_directory(broker: &Broker<'_>, partition: &Partition<'_>) -> bool {
    partition.directory_of(broker.id).is_some_and(|directory| {
        !directory.is_reserved_directory() && broker.directories.iter().all(|own| own.id != Some(directory))
    })
}
