//! Findings about the folders in a broker's log directories.

use std::path::Path;

use super::commands::move_out;
use super::recovery::is_used_by_broker;
use super::{Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::copies::Survey;
use crate::disk::FolderName;
use crate::log::names;

pub fn check_foreign(survey: &Survey<'_>, findings: &mut Vec<Finding>) {
    for (index, disk) in survey.node.disks.iter().enumerate() {
        let is_brokers = holds_data(survey, index);
        findings.extend(disk.folder.folders.iter().filter(|name| !is_kafkas(name)).map(|name| {
            let finding = Finding::new(Code::ForeignFolder, format!("{name} is not a partition's folder"));
            let path = disk.folder.path.join(name);
            let finding = finding.file(&path).hint(way_out(survey, &path));
            match is_brokers {
                true => finding.refuses(),
                false => finding.severity(Severity::Note).starts("a controller starts; a broker would refuse to"),
            }
        }));
    }
}

fn way_out(survey: &Survey<'_>, folder: &Path) -> String {
    if survey.node.disks.iter().any(|disk| disk.folder.path.starts_with(folder)) {
        "Kafka uses this folder too. Move it beside the other log directory, and correct the setting".into()
    } else if folder.ends_with("lost+found") {
        let remove = CommandLine::new("rmdir").path(folder);
        format!("run `{remove}`. A check of the file system makes it again, so keep Kafka's data below the mount point")
    } else {
        format!("move it out of the log directory: `{}`", move_out(folder))
    }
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
