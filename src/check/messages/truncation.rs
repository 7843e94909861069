//! Messages that a replica will cut off, because its leader lacks them.

use super::scene::{Broker, Group, Groups, Scene, is_served};
use crate::advice::CommandLine;
use crate::check::commands::election;
use crate::check::{AtStart, Code, Finding, Severity};
use crate::config::UNCLEAN_ELECTIONS;
use crate::disk::{FolderProblem, PartitionFolder};
use crate::query::replicas::{ReplicaSet, parts_at};
use crate::state::{Partition, UncleanSetting};
use crate::wire::{NodeId, PartitionOffset};
use crate::words::{self, SHOWN};

/// Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Risk {
    Certain,
    /// Several brokers may lead, and one of them lacks the messages.
    ByOrderOfStarts,
    ByUncleanElection,
    /// Nothing says that the messages were ever committed.
    Routine,
}

struct Cut {
    risk: Risk,
    from: PartitionOffset,
    leader: NodeId,
    /// Whether this replica holds all that any other does, so that making it the leader loses nothing.
    can_lead: bool,
}

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut groups = Groups::new();
    for (set, replica) in scene.replicas_of(broker).filter(|(_, replica)| is_served(replica)) {
        let folder = replica.folder;
        let (Some(cut), Some(log)) = (gravest_cut(scene, set, folder), &folder.log) else { continue };
        groups.add((cut.risk, cut.can_lead), folder, || {
            let (first, last) = (cut.from, log.end_offset - 1);
            format!("{} (broker {} lacks partition offsets {first} to {last})", folder.name(), cut.leader)
        });
    }
    findings.extend(groups.each().map(|((risk, can_lead), group)| finding(scene, risk, can_lead, &group)));
}

fn gravest_cut(scene: &Scene<'_>, set: &ReplicaSet<'_>, folder: &PartitionFolder) -> Option<Cut> {
    let partition = scene.partition(set)?;
    let leaders = scene.next_leaders(&partition);
    let is_unclean = partition.is_offline()
        && matches!(UncleanSetting::of(set.topic, scene.image), UncleanSetting::On | UncleanSetting::OnIfHeeded);
    let cuts = partition.replicas().iter().filter(|id| **id != folder.broker).filter_map(|&leader| {
        let is_next = leaders.contains(&leader);
        if !is_next && !is_unclean {
            return None;
        }
        let from = first_lacking(scene, set, folder, leader)?;
        let risk = match leaders.len() {
            _ if !is_next => Risk::ByUncleanElection,
            _ if !may_be_acknowledged(scene, set, &partition, folder, from, leader) => Risk::Routine,
            1 => Risk::Certain,
            _ => Risk::ByOrderOfStarts,
        };
        Some((risk, from, leader))
    });
    let (risk, from, leader) = cuts.min()?;
    let mut served = set.replicas.iter().filter(|other| is_served(other));
    let can_lead = served.all(|other| parts_at(other.folder, folder).is_none()) && !set.is_ahead_of_metadata;
    Some(Cut { risk, from, leader, can_lead })
}

/// The first of the folder's offsets that `leader` is known to lack.
fn first_lacking(
    scene: &Scene<'_>,
    set: &ReplicaSet<'_>,
    folder: &PartitionFolder,
    leader: NodeId,
) -> Option<PartitionOffset> {
    if let Some(replica) = set.live_on(leader) {
        return parts_at(folder, replica.folder);
    }
    let disks = scene.inventory.broker(leader).filter(|_| set.lacking.contains(&leader))?;
    let is_copy_of_metadata = !disks.has_all_disks && disks.folders().next().is_none();
    let log = folder.log.as_ref().filter(|log| !log.is_empty() && !is_copy_of_metadata)?;
    Some(log.start_offset)
}

fn may_be_acknowledged(
    scene: &Scene<'_>,
    set: &ReplicaSet<'_>,
    partition: &Partition<'_>,
    folder: &PartitionFolder,
    from: PartitionOffset,
    leader: NodeId,
) -> bool {
    let is_shortened =
        |problem: &FolderProblem| matches!(problem, FolderProblem::EndsEarly { .. } | FolderProblem::Damaged { .. });
    let has_lost_its_own = set.live_on(leader).is_none_or(|replica| replica.folder.problems.iter().any(is_shortened));
    let epoch = folder.log.as_ref().and_then(|log| log.epoch_at(from));
    has_lost_its_own
        || folder.high_watermark > Some(from)
        || partition.is_recovering()
        || set.is_ahead_of_metadata
        || epoch.is_some_and(|epoch| scene.past.may_have_lost(partition, epoch, leader))
}

fn finding(scene: &Scene<'_>, risk: Risk, can_lead: bool, group: &Group<'_>) -> Finding {
    let partitions = words::count(group.names.count, "partition");
    let who = match risk {
        Risk::Certain => "the leader lacks messages that this broker holds",
        Risk::ByOrderOfStarts | Risk::ByUncleanElection => "a broker that may lead lacks messages that this one holds",
        Risk::Routine => "this broker holds messages that are not known to be committed",
    };
    let message = format!("{who}, in {partitions}: {}", group.names);
    let finding = Finding::new(Code::LeaderLacksMessages, message).file(group.path());
    let salvage = scene.commands.on_all(CommandLine::kraftlog("replicas")).fixed("--salvage SAVED");
    let cuts = "this broker cuts those messages off as soon as it follows that leader";
    let finding = match risk {
        Risk::Certain => finding.predict(AtStart::Loses, cuts),
        Risk::ByOrderOfStarts => finding.unsure(format!("it depends on the order of the starts, but {cuts}")),
        Risk::ByUncleanElection => {
            let finding = finding.severity(Severity::Warning).unsure(format!("after an unclean election, {cuts}"));
            return finding.hint(format!(
                "{UNCLEAN_ELECTIONS} is true, so start the brokers that were in sync before the others"
            ));
        }
        Risk::Routine => {
            let finding = finding.severity(Severity::Note).starts("it drops them if that broker leads, as is usual");
            return finding.hint(format!("if producers used acks=1, `{salvage}` saves them first"));
        }
    };
    let way = if !can_lead {
        "Another replica has messages that this one lacks, so write the saved ones to the topic again".into()
    } else if group.folders.len() <= SHOWN {
        let rows = group.folders.iter().map(|folder| election(&folder.topic, folder.partition, folder.broker));
        format!(
            "To keep them in place, stop every node and make this broker the leader: `{}`",
            scene.commands.produce(rows)
        )
    } else {
        format!("To keep them in place, `{}` lets the best replicas lead", scene.commands.recover_quorum())
    };
    finding.hint(format!("do not start the brokers yet. `{salvage}` saves the messages. {way}"))
}
