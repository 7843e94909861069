//! Two folders of one partition on a broker.

use std::collections::BTreeMap;

use super::scene::{Assumptions, Broker};
use crate::check::commands::move_out;
use crate::check::{Code, Finding, Severity};
use crate::disk::{FolderKind, PartitionFolder};
use crate::query::replicas::parts_at;
use crate::release::Behaviour;
use crate::state::{Image, Partition};

pub fn check(broker: &Broker<'_>, assumptions: &Assumptions<'_>, findings: &mut Vec<Finding>) {
    // A running broker may move a partition between our listings of its disks.
    if broker.node.log.is_running {
        return;
    }
    let image = assumptions.expected.as_ref().ok().map(|expected| expected.image);
    // Later releases rename a stray folder before they look for a second one.
    let loads_strays = Behaviour::DeletesStrays.holds_on(&assumptions.releases(broker.id)) == Some(true);
    let mut seen: BTreeMap<(&str, i32, FolderKind), &PartitionFolder> = BTreeMap::new();
    let mut pair = None;
    for folder in broker.folders().filter(|it| matches!(it.kind, FolderKind::Live | FolderKind::Future)) {
        if loads_strays || !is_stray(folder, image) {
            let earlier = seen.insert((&folder.topic, folder.partition, folder.kind), folder);
            pair = pair.or(earlier.map(|earlier| (earlier, folder)));
        }
    }
    findings.extend(pair.map(|(earlier, later)| duplicate(earlier, later)));
    findings.extend(seen.values().filter(|folder| folder.kind == FolderKind::Future).find_map(|future| {
        replacement(seen.get(&(future.topic.as_str(), future.partition, FolderKind::Live))?, future, image?)
    }));
}

fn partition_of<'a>(folder: &PartitionFolder, image: &'a Image) -> Option<Partition<'a>> {
    image.topics.partition(image.topics.get(folder.topic_id?)?, folder.partition)
}

fn is_stray(folder: &PartitionFolder, image: Option<&Image>) -> bool {
    match image {
        // It could not be read.
        _ if folder.log.is_none() => false,
        Some(image) => partition_of(folder, image).is_none_or(|it| !it.replicas().contains(&folder.broker)),
        None => folder.topic_id.is_none(),
    }
}

/// Whether `whole` is known to have every message of `part`.
fn holds_all(whole: &PartitionFolder, part: &PartitionFolder) -> bool {
    let Some((whole_log, part_log)) = whole.log.as_ref().zip(part.log.as_ref()) else { return false };
    let reaches_back = part_log.is_empty() || whole_log.start_offset <= part_log.start_offset;
    whole.topic_id == part.topic_id && reaches_back && parts_at(part, whole).is_none()
}

fn duplicate(earlier: &PartitionFolder, later: &PartitionFolder) -> Finding {
    let message = format!("{} is the same partition as {}", later.name(), earlier.path.display());
    let finding = Finding::new(Code::DuplicatePartition, message).file(&later.path).refuses();
    match [(earlier, later), (later, earlier)].into_iter().find(|(whole, part)| holds_all(whole, part)) {
        Some((whole, part)) => {
            finding.hint(format!("{} has all the messages, so run `{}`", whole.path.display(), move_out(&part.path)))
        }
        None => finding,
    }
}

/// A broker finishes a move to another disk once the metadata names that disk, however far the copy has come.
fn replacement(live: &PartitionFolder, future: &PartitionFolder, image: &Image) -> Option<Finding> {
    let partition = partition_of(future, image)?;
    let assigned = partition.directory_of(future.broker)?;
    let is_beside = future.path.parent() == live.path.parent();
    if future.directory_id != Some(assigned) || !is_beside && parts_at(live, future).is_none() {
        return None;
    }
    let message =
        format!("{} is an unfinished copy of {}, on the disk that the metadata names", future.name(), live.name());
    let finding = Finding::new(Code::DuplicatePartition, message).file(&future.path).severity(Severity::Warning);
    let finding = finding.unsure(if is_beside {
        "the broker may try to give the copy the folder's name, and then exits"
    } else {
        "the broker may put the copy in the folder's place, and delete the folder"
    });
    Some(finding.hint(format!("before the broker starts, run `{}`", move_out(&future.path))))
}
