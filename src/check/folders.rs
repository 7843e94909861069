//! Findings about the folders in a broker's log directories.

use std::collections::BTreeSet;
use std::path::Path;

use super::recovery::is_used_by_broker;
use super::{Code, Finding, Severity};
use crate::copies::Survey;
use crate::disk::{FolderKind, FolderName};
use crate::log::names;
use crate::source::Disk;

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
    let mut folders = data_disks(survey).into_iter().flat_map(|disk| live_folders(disk).map(move |name| (disk, name)));
    // A running broker may move a partition between our listings of its disks.
    let (disk, name) = folders.find(|(_, name)| !seen.insert(*name)).filter(|_| !survey.node.log.is_running)?;
    let finding = Finding::new(Code::DuplicatePartition, format!("{name} is on an earlier disk too"));
    Some(finding.file(&disk.folder.path.join(name)).refuses())
}

fn data_disks<'a>(survey: &Survey<'a>) -> Vec<&'a Disk> {
    survey.node.disks.iter().enumerate().filter(|(index, _)| holds_data(survey, *index)).map(|(_, disk)| disk).collect()
}

fn live_folders(disk: &Disk) -> impl Iterator<Item = &String> {
    disk.folder.folders.iter().filter(|name| FolderName::parse(name).is_some_and(|it| it.kind == FolderKind::Live))
}

/// Whether a broker loads partitions from the disk. It does not from a `metadata.log.dir` of its own.
pub fn holds_data(survey: &Survey<'_>, index: usize) -> bool {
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
    // A broker passes over any folder of the metadata topic, also one that was set aside.
    let is_metadata = name
        .strip_prefix(names::METADATA_PARTITION)
        .is_some_and(|rest| rest.is_empty() || FolderName::parse(&format!("any-0{rest}")).is_some());
    is_metadata || FolderName::parse(name).is_some() || name == "remote-log-index-cache"
}
