//! Faults in a broker's own files, whatever the metadata says.

use std::fs::File;
use std::path::Path;

use super::scene::{Broker, Groups};
use crate::advice::CommandLine;
use crate::check::commands::Commands;
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::{CheckpointFile, FolderKind, FolderProblem, LogDirectory, Origin, PartitionFolder};
use crate::files::Folder;
use crate::log::names::{LEADER_EPOCH_CHECKPOINT, PARTITION_METADATA};
use crate::words::{self, Sample};

pub fn check(broker: &Broker<'_>, commands: &Commands<'_>, findings: &mut Vec<Finding>) {
    for directory in &broker.directories {
        let fails = |finding| with_failed_directory(finding, broker, directory);
        findings.extend(checkpoints(directory).map(fails));
        findings.extend(side_files(directory).map(fails));
        findings.extend(untrimmed_indexes(directory));
    }
    findings.extend(damage(broker, commands));
}

fn with_failed_directory(finding: Finding, broker: &Broker<'_>, directory: &LogDirectory) -> Finding {
    let is_only = broker.directories.len() == 1 && broker.node.config.is_some();
    if is_only || directory.path == broker.node.path && broker.node.partition.is_some() {
        return finding.predict(AtStart::Refuses, "the broker takes this log directory for a failed one, and exits");
    }
    finding.unsure("the broker takes this log directory offline, with all its partitions, and exits if it has no other")
}

/// A file that only we cannot open is no fault of the node.
fn is_readable(directory: &LogDirectory, file: &Path) -> bool {
    directory.origin != Origin::InPlace || File::open(file).is_ok()
}

fn checkpoints(directory: &LogDirectory) -> impl Iterator<Item = Finding> {
    directory.checkpoints.faults.iter().filter_map(|(file, reason)| {
        let path = directory.path.join(file.name());
        let cost = match file {
            CheckpointFile::HighWatermarks => "consumers wait until the replicas are in sync again",
            CheckpointFile::RecoveryPoints => "after a crash, the start takes longer",
            CheckpointFile::LogStarts => "messages that were removed with kafka-delete-records.sh can be read again",
            CheckpointFile::Cleaner => "compaction begins anew",
        };
        let command = CommandLine::new("rm").path(&path);
        let finding = Finding::new(Code::BadBrokerFile, format!("{} is malformed: {reason}", file.name())).file(&path);
        let hint = format!("run `{command}`, and Kafka writes a new one. No message is lost, but {cost}");
        is_readable(directory, &path).then(|| finding.hint(hint))
    })
}

/// Kafka opens every partition folder, also those that it has set aside.
fn side_files(directory: &LogDirectory) -> impl Iterator<Item = Finding> {
    let mut groups = Groups::new();
    for folder in directory.folders.iter().filter(|folder| !folder.is_running) {
        for problem in &folder.problems {
            if let FolderProblem::BadSideFile { file, reason } = problem
                && [PARTITION_METADATA, LEADER_EPOCH_CHECKPOINT].contains(&file.as_str())
                && is_readable(directory, &folder.path.join(file))
            {
                groups.add(file.as_str(), folder, || format!("{} ({reason})", folder.name()));
            }
        }
    }
    groups.each().map(|(file, group)| {
        let hint = if file == PARTITION_METADATA {
            "delete the file and check again, which gives the command that writes it anew; do not start the broker \
             without it, or the folder is set aside"
        } else {
            "copy the file from a replica that holds the same messages. If there is none, delete it together with the \
             directory's .kafka_cleanshutdown and recovery-point-offset-checkpoint, and Kafka builds it again"
        };
        let finding = Finding::new(Code::BadBrokerFile, format!("{file} is malformed in {}", group.names));
        finding.file(&group.folders[0].path.join(file)).hint(hint)
    })
}

/// After a clean stop Kafka trusts the indexes, and takes a segment's age from the last entry of its time index.
fn untrimmed_indexes(directory: &LogDirectory) -> Option<Finding> {
    if !directory.stopped_cleanly || directory.origin != Origin::InPlace {
        return None;
    }
    let live = directory.folders.iter().filter(|folder| folder.kind == FolderKind::Live && folder.bytes > 0);
    let untrimmed: Vec<&PartitionFolder> = live.filter(|folder| has_untrimmed_index(folder)).collect();
    let first = untrimmed.first()?;
    let names = words::some_of(untrimmed.iter().map(|folder| folder.name()), words::SHOWN);
    let remove = CommandLine::new("find").path(&first.path).fixed("-name '*index' ! -name '*.txnindex' -delete");
    let others = if untrimmed.len() > 1 { ", and the same in the other folders" } else { "" };
    let finding =
        Finding::new(Code::UntrimmedIndex, format!("a time index ends in zeros, in {names}")).file(&first.path);
    let text = "the broker takes these messages to date from 1970, and deletes them unless retention.ms is -1";
    Some(finding.predict(AtStart::Loses, text).hint(format!("before the broker starts, run `{remove}`{others}")))
}

fn has_untrimmed_index(folder: &PartitionFolder) -> bool {
    const ENTRY_BYTES: usize = 12;
    // A folder that cannot be listed is named in the verdict.
    let Ok(listing) = Folder::read(&folder.path) else { return false };
    listing.files.iter().any(|index| {
        let Some(base) = index.name().strip_suffix(".timeindex") else { return false };
        let Some(last) = (index.size as usize).checked_sub(ENTRY_BYTES) else { return false };
        index.part(last, ENTRY_BYTES).is_ok_and(|entry| entry == [0; ENTRY_BYTES])
            && listing.file(&format!("{base}.log")).is_some_and(|segment| segment.size > 0)
    })
}

fn damage(broker: &Broker<'_>, commands: &Commands<'_>) -> Vec<Finding> {
    let [mut cut, mut unreadable, mut doubtful] = [(); 3].map(|()| Sample::default());
    for folder in broker.folders().filter(|folder| folder.kind == FolderKind::Live) {
        for problem in &folder.problems {
            let list = match problem {
                FolderProblem::Damaged { is_cut_at_start: true, .. } => &mut cut,
                FolderProblem::Damaged { .. } => &mut unreadable,
                FolderProblem::EndsEarly { .. } | FolderProblem::EpochGoesBack { .. } => &mut doubtful,
                _ => continue,
            };
            list.add(|| format!("{} ({problem})", folder.name()));
        }
    }
    let replicas = commands.on_all(CommandLine::kraftlog("replicas"));
    let hint = format!("copy these folders away before the broker starts; `{replicas}` shows what other replicas hold");
    let finding =
        |names: &Sample| (names.count > 0).then(|| Finding::new(Code::DamagedPartition, names.to_string()).hint(&hint));
    let findings = [
        finding(&cut).map(|it| it.predict(AtStart::Loses, "the broker cuts these logs at the damage")),
        finding(&unreadable).map(|it| it.starts("the broker starts, and reads fail at the damage")),
        finding(&doubtful).map(|it| it.severity(Severity::Warning).unsure("the broker starts on what is there")),
    ];
    findings.into_iter().flatten().collect()
}
