//! Partitions that the metadata gives a broker, and that its disks lack.

use std::collections::{BTreeMap, HashSet};

use super::scene::{Broker, Scene};
use crate::advice::CommandLine;
use crate::check::verdict::Coverage;
use crate::check::{Code, Finding, Severity};
use crate::disk::FolderKind;
use crate::state::Partition;
use crate::words::{self, Sample};

/// Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It will lead, and brokers that were not given may hold the messages.
    LeadsUnseen,
    /// It will lead, and there is no other replica, or their disks are judged too.
    Leads,
    Follows,
}

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>, coverage: &mut Coverage) {
    let held = scene.replicas_of(broker).filter(|(_, replica)| replica.folder.kind != FolderKind::Future);
    let held: HashSet<_> = held.map(|(set, _)| (set.topic_id, set.partition)).collect();
    let is_missing =
        |it: &Partition<'_>| is_expected(scene, broker, it) && !held.contains(&(Some(it.topic_id()), it.index()));
    let missing: Vec<Partition<'_>> = scene.image.topics.partitions().filter(is_missing).collect();
    if missing.is_empty() {
        return;
    }
    coverage.miss("the partitions that the broker lacks", "their folders are not here");
    let has_held_some = broker.directories.iter().any(|directory| !directory.checkpoints.is_empty());
    if broker.folders().next().is_none() && has_held_some {
        let list = format!("{}: {}", words::count(missing.len(), "partition"), words::some_of(&missing, words::SHOWN));
        let message = format!("no partition folders are here, though the broker has {list}");
        let hint = "if this is the broker's own disk, do not start it: it would serve them empty, and other replicas \
            could follow. If only the metadata was copied, check on the broker itself";
        return findings.push(Finding::new(Code::MissingPartition, message).severity(Severity::Note).hint(hint));
    }
    let mut by_role: BTreeMap<Role, Sample> = BTreeMap::new();
    for partition in &missing {
        by_role.entry(role(scene, broker, partition)).or_default().add(|| partition.to_string());
    }
    findings.extend(by_role.into_iter().map(|(role, names)| finding(scene, role, &names)));
}

/// One on a disk outside the source is not missing.
fn is_expected(scene: &Scene<'_>, broker: &Broker<'_>, partition: &Partition<'_>) -> bool {
    let Some(directory) = partition.directory_of(broker.id) else { return false };
    scene.inventory.broker(broker.id).is_some_and(|disks| disks.has_all_disks)
        || directory.is_reserved_directory()
        || broker.directories.iter().any(|given| given.id == Some(directory))
}

fn role(scene: &Scene<'_>, broker: &Broker<'_>, partition: &Partition<'_>) -> Role {
    if scene.next_leaders(partition) != [broker.id] {
        return Role::Follows;
    }
    let is_complete = |id| scene.inventory.broker(id).is_some_and(|disks| disks.has_all_disks);
    // Rows that an edit wrote can name a broker that has never run.
    let has_run = scene.image.brokers.get(&broker.id).is_some_and(|known| !known.registration.end_points.is_empty());
    let has_unseen = partition.replicas().iter().any(|id| !is_complete(*id));
    if has_run && is_complete(broker.id) && has_unseen { Role::LeadsUnseen } else { Role::Leads }
}

fn finding(scene: &Scene<'_>, role: Role, names: &Sample) -> Finding {
    let partitions = words::count(names.count, "partition");
    let lacks =
        |which: &str| Finding::new(Code::MissingPartition, format!("the broker lacks {partitions}{which}: {names}"));
    let mounted = "do not start the broker until every disk is mounted and in log.dirs";
    match role {
        Role::LeadsUnseen => {
            let check = scene.commands.on_all(CommandLine::kraftlog("check")).fixed("OTHER-BROKERS...");
            lacks(" that it will lead")
                .severity(Severity::Error)
                .unsure("the broker creates them empty, and the other replicas then delete any messages of theirs")
                .hint(format!("{mounted}. If the folders are lost, `{check}` says how to let another replica lead"))
        }
        Role::Leads => lacks(" that it will lead")
            .starts("the broker creates them empty and serves them so, unless they are on a disk that was not given")
            .hint(format!("{mounted}, and any backup of these folders is restored")),
        Role::Follows => lacks("")
            .starts("the broker creates them empty, and copies the messages from the leader")
            .hint("check that every disk is mounted and in log.dirs; after a disk was replaced, this is expected"),
    }
}
