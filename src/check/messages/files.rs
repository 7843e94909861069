//! Faults in a broker's own files, whatever the metadata says.

use std::fs::File;
use std::path::Path;

use super::scene::{Broker, Groups};
use crate::advice::CommandLine;
use crate::check::commands::{Commands, hide_file};
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::{CLEAN_SHUTDOWN, CheckpointFile, FolderKind, FolderProblem, LogDirectory, Origin};
use crate::log::names::{LEADER_EPOCH_CHECKPOINT, PARTITION_METADATA};
use crate::words::Sample;

pub fn check(broker: &Broker<'_>, commands: &Commands<'_>, findings: &mut Vec<Finding>) {
    for directory in &broker.directories {
        let fails = |finding| with_failed_directory(finding, broker, directory);
        findings.extend(checkpoints(directory).map(fails));
        findings.extend(side_files(directory).map(fails));
        findings.extend(starts_past_the_end(directory));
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
        let finding = Finding::new(Code::BadBrokerFile, format!("{} is malformed: {reason}", file.name())).file(&path);
        is_readable(directory, &path).then(|| finding.hint(removal(*file, &path)))
    })
}

fn removal(file: CheckpointFile, path: &Path) -> String {
    let cost = match file {
        CheckpointFile::HighWatermarks => "consumers wait until the replicas are in sync again",
        CheckpointFile::RecoveryPoints => "after a crash, the start takes longer",
        CheckpointFile::LogStarts => "messages that were removed with kafka-delete-records.sh can be read again",
        CheckpointFile::Cleaner => "compaction begins anew",
    };
    format!("run `{}`, and Kafka writes a new one. No message is lost, but {cost}", CommandLine::new("rm").path(path))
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
        let path = group.folders[0].path.join(file);
        let hint = if file == PARTITION_METADATA {
            format!(
                "run `{}` and check again, which gives the command that writes it anew. Do not start the broker \
                 without it, or the folder is set aside",
                hide_file(&path)
            )
        } else {
            let markers = [CLEAN_SHUTDOWN, CheckpointFile::RecoveryPoints.name()].map(|name| directory.path.join(name));
            format!(
                "copy the file from a replica that holds the same messages. If there is none, run `{}`. Kafka then \
                 reads all logs on this disk at its start, and builds the file again",
                CommandLine::new("rm -f").path(&path).paths(markers)
            )
        };
        Finding::new(Code::BadBrokerFile, format!("{file} is malformed in {}", group.names)).file(&path).hint(hint)
    })
}

/// Kafka deletes a log that ends before its noted start, as when a folder was restored from an older backup.
fn starts_past_the_end(directory: &LogDirectory) -> Option<Finding> {
    let mut names = Sample::default();
    for folder in directory.folders.iter().filter(|folder| folder.kind == FolderKind::Live && !folder.is_running) {
        let start = directory.checkpoints.get(CheckpointFile::LogStarts, &folder.topic, folder.partition);
        if let (Some(start), Some(log)) = (start, &folder.log)
            && start > log.end_offset
            && !log.landmarks.is_empty()
        {
            names.add(|| format!("{} (it is to start at {start}, but ends before {})", folder.name(), log.end_offset));
        }
    }
    if names.count == 0 {
        return None;
    }
    let (name, path) = (CheckpointFile::LogStarts.name(), directory.path.join(CheckpointFile::LogStarts.name()));
    let finding = Finding::new(Code::BadBrokerFile, format!("{name} does not fit these folders: {names}")).file(&path);
    let hint = format!("if you want to keep their messages, {}", removal(CheckpointFile::LogStarts, &path));
    Some(finding.predict(AtStart::Loses, "the broker deletes all segments of these folders").hint(hint))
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
