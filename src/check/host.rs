//! Findings about the machine that a node's files are on: owners, modes and free space.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::copies::Survey;
use crate::disk::{FolderName, stored};
use crate::files::{Folder, SourceFile};
use crate::log::names::{self, LogFile};
use crate::source::Disk;
use crate::sys::host::{Access, ENTER, READ, ROOT, Volume, WRITE};
use crate::words::{self, Sample};

/// Kafka cannot even write its small files in less.
const FULL_BYTES: u64 = 64 << 10;
/// Room for the next segments and indexes, besides two snapshots.
const SPARE_BYTES: u64 = 100_000_000;

/// An archive or a bundle says nothing of the machine that it came from.
pub fn is_in_place(disk: &Disk) -> bool {
    disk.folder.path.is_dir() && disk.folder.file(stored::INVENTORY).is_none()
}

/// `is_log_sound` says whether the newest snapshot and the log after it are enough to start from.
pub fn check(survey: &Survey<'_>, is_log_sound: bool, findings: &mut Vec<Finding>) {
    for disk in survey.node.disks.iter().filter(|disk| is_in_place(disk)) {
        findings.extend(check_access(disk));
        findings.extend(check_volume(survey, disk, is_log_sound));
    }
}

/// A file or folder of Kafka's, and the rights that Kafka needs on it.
struct Need {
    path: PathBuf,
    access: Access,
    rights: u32,
}

fn check_access(disk: &Disk) -> Option<Finding> {
    let needs = needs(&disk.folder);
    let (user, group) = kafkas_user(&needs)?;
    let denied = || needs.iter().filter(|need| !need.access.allows(user, group, need.rights));
    let first = denied().next()?;
    let mut names = Sample::default();
    for Need { path, access, .. } in denied() {
        names.add(|| format!("{} (owner {}, mode {:03o})", path.display(), access.user, access.mode));
    }
    let directory = &disk.folder.path;
    let message = format!("user {user}, who has the rest of {}, cannot use {names}", directory.display());
    let finding = Finding::new(Code::NoAccess, message).file(&first.path);
    let finding = finding.unsure(format!("if Kafka runs as user {user}, it exits or takes this directory offline"));
    let chmod = CommandLine::new("chmod -R u+rwX").path(directory);
    if denied().all(|need| need.access.user == user) {
        return Some(finding.severity(Severity::Warning).hint(format!("if Kafka is to start here, run `{chmod}`")));
    }
    let chown = CommandLine::new("chown -R").operand(format!("{user}:{group}")).path(directory);
    Some(finding.hint(format!("run `{chown}` and `{chmod}`")))
}

/// The directory comes first.
fn needs(directory: &Folder) -> Vec<Need> {
    let mut needs = Vec::new();
    let mut add = |path: &Path, rights: u32| {
        // What cannot be looked at is named by whatever reads it.
        if let Ok(metadata) = path.metadata() {
            needs.push(Need { path: path.to_owned(), access: Access::of(&metadata), rights });
        }
    };
    let mut folders = vec![directory.path.clone()];
    let is_kafkas = |name: &str| name == names::METADATA_PARTITION || FolderName::parse(name).is_some();
    folders.extend(directory.folders.iter().filter(|name| is_kafkas(name)).map(|name| directory.path.join(name)));
    for folder in folders {
        add(&folder, READ | WRITE | ENTER);
        for file in Folder::read(&folder).iter().flat_map(|listing| &listing.files) {
            if let Some(rights) = rights_on(file.name()) {
                add(&file.path, rights);
            }
        }
    }
    needs
}

/// Kafka writes logs and indexes in place. Its other files it only reads, or replaces whole.
fn rights_on(name: &str) -> Option<u32> {
    let is_written = [".log", ".index", ".timeindex", ".txnindex", names::LOCK].iter().any(|end| name.ends_with(end));
    let is_read = names::is_metadata(name) || name.ends_with("-offset-checkpoint");
    match (is_written, is_read) {
        (true, _) => Some(READ | WRITE),
        (false, true) => Some(READ),
        (false, false) => None,
    }
}

/// The directory's owner or, if that is root, whoever owns most in it. `None` if root has it all.
fn kafkas_user(needs: &[Need]) -> Option<(u32, u32)> {
    let directory = needs.first()?.access;
    if directory.user != ROOT {
        return Some((directory.user, directory.group));
    }
    let mut counts: BTreeMap<(u32, u32), usize> = BTreeMap::new();
    for need in needs {
        *counts.entry((need.access.user, need.access.group)).or_default() += 1;
    }
    let (owner, count) = counts.into_iter().filter(|((user, _), _)| *user != ROOT).max_by_key(|(_, count)| *count)?;
    // A few files of another user stop no Kafka that runs as root.
    (count * 2 >= needs.len()).then_some(owner)
}

fn check_volume(survey: &Survey<'_>, disk: &Disk, is_log_sound: bool) -> Option<Finding> {
    let (node, path) = (survey.node, &disk.folder.path);
    let volume = Volume::holding(path).ok()??;
    let finding = |fault: &str| Finding::new(Code::VolumeFull, format!("the volume {fault}")).file(path);
    if volume.is_read_only {
        // Evidence is often mounted so, on purpose.
        node.config.as_ref()?;
        let finding = finding("is mounted read-only").severity(Severity::Warning);
        return Some(
            finding
                .unsure("Kafka exits, unless it has the volume mounted for writing")
                .hint("if Kafka uses this mount, look for disk errors in the system's log, and mount it for writing"),
        );
    }
    let holds_log = *path == node.path;
    let snapshot_bytes = node.log.snapshots.last().filter(|_| holds_log).map_or(0, |newest| newest.file.size);
    let free = words::size(volume.free_bytes);
    let at_first_write = "Kafka exits or takes this directory offline at its first write that does not fit";
    let finding = if !volume.takes_more_files {
        finding("is full: it has no free inode").unsure(at_first_write)
    } else if volume.free_bytes < FULL_BYTES {
        finding(&format!("is full: {free} are free")).unsure(at_first_write)
    } else if volume.free_bytes < SPARE_BYTES + 2 * snapshot_bytes {
        let finding = finding(&format!("is nearly full: {free} are free")).severity(Severity::Warning);
        finding.unsure("Kafka starts, and fails when the space is used up")
    } else {
        return None;
    };
    let mut hint = String::from("enlarge the volume.");
    if holds_log && is_log_sound && !node.log.is_running {
        hint += &deletable(survey).unwrap_or_else(|| " The metadata log has no file to spare.".into());
    } else if holds_log {
        hint += " Delete no file of the metadata log while it is in use or has errors.";
    }
    if disk.has_data() {
        hint += " The partitions' folders hold messages: move whole folders to another log directory, or lower the \
            retention once the broker runs, but delete no file in them.";
    }
    Some(finding.hint(hint.trim_end_matches('.')))
}

/// The files of the metadata log that Kafka does not need to start. They hold only history.
fn deletable(survey: &Survey<'_>) -> Option<String> {
    let (log, covered) = (&survey.node.log, survey.covered());
    let first_needed = log.place_before(covered).segment;
    let is_spare = |file: &&SourceFile| match LogFile::parse_loosely(file.name()) {
        Some(_) if names::is_leftover(file.name()) => true,
        Some(LogFile::Segment(base)) => base < first_needed,
        Some(LogFile::Snapshot(id)) => id.end_offset < covered,
        None => false,
    };
    let spare: Vec<&SourceFile> = survey.node.partition.as_ref()?.files.iter().filter(is_spare).collect();
    if spare.is_empty() {
        return None;
    }
    let size = words::size(spare.iter().map(|file| file.size).sum());
    Some(format!(
        " Or free {size} in {}, where you may delete the *.log files numbered below {first_needed}, the *.checkpoint \
         files numbered below {covered}, and any *.deleted or *.part file. They hold only history. Keep all others.",
        log.path.display()
    ))
}
