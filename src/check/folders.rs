//! Findings about the folders in a broker's log directories.

use std::collections::BTreeSet;
use std::path::Path;

use super::recovery::is_used_by_broker;
use super::{AtStart, Code, Finding, Severity};
use crate::copies::Survey;
use crate::files::Folder;
use crate::log::names::{self, split_partition};
use crate::log::topic_id;
use crate::source::Disk;
use crate::state::{Image, Partition};
use crate::wire::NodeId;
use crate::words::{self, SHOWN};

pub fn check_foreign(survey: &Survey<'_>, findings: &mut Vec<Finding>) {
    for (index, disk) in survey.node.disks.iter().enumerate() {
        let is_brokers = holds_data(survey, index);
        findings.extend(disk.folder.folders.iter().filter(|name| !is_kafkas(name)).map(|name| {
            let finding = Finding::new(Code::ForeignFolder, format!("{name} is not a partition's folder"));
            let finding = finding.file(&disk.folder.path.join(name));
            match is_brokers {
                true => finding.refuses(),
                false => finding.severity(Severity::Note).starts("a controller starts; a broker would refuse to"),
            }
        }));
    }
}

/// A partition on two disks of one broker.
pub fn duplicates(survey: &Survey<'_>) -> Option<Finding> {
    let mut seen = BTreeSet::new();
    let mut folders =
        data_disks(survey).into_iter().flat_map(|disk| partition_folders(disk).map(move |(name, ..)| (disk, name)));
    // A running broker may move a partition between our listings of its disks.
    let (disk, name) = folders.find(|(_, name)| !seen.insert(*name)).filter(|_| !survey.node.log.is_running)?;
    let finding = Finding::new(Code::DuplicatePartition, format!("{name} is on an earlier disk too"));
    Some(finding.file(&disk.folder.path.join(name)).refuses())
}

fn data_disks<'a>(survey: &Survey<'a>) -> Vec<&'a Disk> {
    survey.node.disks.iter().enumerate().filter(|(index, _)| holds_data(survey, *index)).map(|(_, disk)| disk).collect()
}

/// Each folder's name, with its topic and partition.
fn partition_folders(disk: &Disk) -> impl Iterator<Item = (&str, &str, i32)> {
    let folders = disk.folder.folders.iter().filter(|name| *name != names::METADATA_PARTITION);
    folders.filter_map(|name| split_partition(name).map(|(topic, index)| (name.as_str(), topic, index)))
}

/// Whether a broker loads partitions from the disk. It does not from a `metadata.log.dir` of its own.
fn holds_data(survey: &Survey<'_>, index: usize) -> bool {
    match survey.settings() {
        Some(config) => {
            let first = config.directories().into_iter().next().map(Path::new);
            let is_listed = config.data_directories().iter().any(|listed| first == Some(listed.as_ref()));
            (config.is_broker() || config.is_for_zookeeper()) && (index > 0 || is_listed)
        }
        None => is_used_by_broker(&survey.node.disks[index]),
    }
}

fn is_kafkas(name: &str) -> bool {
    let is_set_aside = ["-delete", "-future", "-stray"].iter().any(|suffix| name.ends_with(suffix));
    let partition = if is_set_aside { name.rsplit_once('.').map_or(name, |(partition, _)| partition) } else { name };
    split_partition(partition).is_some() || name == "remote-log-index-cache"
}

/// Holds the partition folders against `image`, the cluster's latest state, to which a broker catches up at start.
pub fn check_partitions(survey: &Survey<'_>, image: &Image, findings: &mut Vec<Finding>) {
    let (node, disks) = (survey.node, data_disks(survey));
    // A running broker creates and deletes folders a moment after the log says so.
    let Some(id) = node.id().filter(|id| image.brokers.contains_key(id) && !disks.is_empty() && !node.log.is_running)
    else {
        return;
    };
    let (mut held, mut has_any) = (BTreeSet::new(), false);
    for disk in &disks {
        let mut strays = Vec::new();
        for (name, topic, index) in partition_folders(disk) {
            has_any = true;
            match why_stray(image, id, topic, index, &disk.folder.path.join(name)) {
                Some(reason) => strays.push(format!("{name} ({reason})")),
                None => _ = held.insert((topic, index)),
            }
        }
        if !strays.is_empty() {
            let message =
                format!("{}: {}", words::count(strays.len(), "stray partition"), words::some_of(strays, SHOWN));
            let finding = Finding::new(Code::StrayPartition, message).file(&disk.folder.path);
            findings.push(finding.predict(AtStart::Loses, "the broker sets these folders aside, with their data"));
        }
    }
    let has_all_disks = node.config.as_ref().is_some_and(|config| config.directories().len() == node.disks.len());
    let is_expected_here = |partition: &Partition<'_>| {
        let Some(replica) = partition.replicas().iter().position(|replica| *replica == id) else { return false };
        // One on a disk outside the source is not missing.
        let directory = partition.directories().nth(replica).filter(|it| !it.is_reserved_directory() && !has_all_disks);
        directory.is_none_or(|wanted| {
            disks.iter().any(|disk| disk.meta.as_ref().is_some_and(|it| it.directory_id == Some(wanted)))
        })
    };
    let missing: Vec<Partition<'_>> = image
        .topics
        .partitions()
        .filter(|it| is_expected_here(it) && !held.contains(&(it.topic_name(), it.index())))
        .collect();
    if !missing.is_empty() {
        let list = format!("{}: {}", words::count(missing.len(), "partition"), words::some_of(&missing, SHOWN));
        findings.push(match has_any {
            true => Finding::new(Code::MissingPartition, format!("the broker lacks {list}"))
                .starts("the broker creates them empty, unless they are on a disk that was not given"),
            false => Finding::new(
                Code::MissingPartition,
                format!("no partition folders are here, though the broker has {list}"),
            )
            .severity(Severity::Note)
            .hint("nothing, if only the metadata was copied; otherwise check that every disk is mounted"),
        });
    }
}

fn why_stray(image: &Image, broker: NodeId, name: &str, index: i32, folder: &Path) -> Option<&'static str> {
    let Some(topic) = image.topics.named(name) else { return Some("no such topic") };
    // The partitions in an archive are not unpacked, so only their names count.
    let files = Folder::read(folder).unwrap_or_default();
    let stored_id = files.file(names::PARTITION_METADATA).map(|file| topic_id(&file.read_small().ok()?));
    match (image.topics.partition(topic, index), stored_id) {
        (_, Some(Some(id))) if id != topic.id => Some("the topic has another id now"),
        (_, None) if !files.files.is_empty() => Some("it has no partition.metadata"),
        (None, _) => Some("no such partition"),
        (Some(partition), _) => (!partition.replicas().contains(&broker)).then_some("assigned to other brokers"),
    }
}
