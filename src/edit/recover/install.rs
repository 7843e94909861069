//! `recover install` and `recover set-aside`: the moves that follow a recovery, on the new leader and on all others.
//!
//! Both only rename what is inside a node's directory, so that directory may be a mount point, or hold topic data.

use std::path::{Path, PathBuf};

use super::own_copy;
use crate::advice::CommandLine;
use crate::config::MetaProperties;
use crate::copies::SurveyedLog;
use crate::edit::backup::Backup;
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::renames::{PlannedRenames, time_tag};
use crate::edit::swap::{Patches, STAGE};
use crate::edit::voters::{self, Electorate};
use crate::edit::{Plan, Report, files, target};
use crate::files::{Folder, SourceFile};
use crate::log::names::{LOCK, META_PROPERTIES, METADATA_PARTITION};
use crate::source::{Disk, Node, find_directories};
use crate::sys::Ownership;
use crate::sys::lock::is_locked;

/// Puts the log that `recover quorum` wrote to `new` into the leader's metadata directory.
pub fn install(new: &Path, directory: &Path, backup_dir: Option<&Path>) -> Result<Plan> {
    const COMMAND: &str = "recover install";
    let (recovered, log, is_dynamic) = recovered_node(new)?;
    let (from, to) = (files::resolved(new), files::resolved(directory));
    let mut report = Report::default();
    if from != to && (from.starts_with(&to) || to.starts_with(&from)) {
        return refuse(
            format!("one of {} and {} lies inside the other", new.display(), directory.display()),
            "Kafka stops at a foreign folder in its directory; move the recovered directory elsewhere first",
        );
    }
    Backup::require_none_interrupted(std::slice::from_ref(&to), backup_dir)?;
    if is_locked(&to.join(LOCK)) {
        return Err(target::running(directory));
    }
    let present = Disk::new(files::listing(directory)?);
    let meta = meta_to_install(&recovered, &present, is_dynamic)?;
    let old_meta = present.folder.file(META_PROPERTIES);
    let has_same_meta = old_meta.map(SourceFile::read_small).transpose()?.is_some_and(|old| old[..] == meta[..]);
    if has_same_meta && files::fingerprint(&to.join(METADATA_PARTITION))? == fingerprint_of(&log)? {
        report.actions.push(format!("leave {} as it is: it holds this recovery already", directory.display()));
        return Ok(Plan::new(COMMAND, report, Patches::renaming(Vec::new())));
    }

    let ownership = match to.exists() {
        true => Ownership::like(&to, &to.join(META_PROPERTIES)),
        false => files::ownership_of(&recovered).where_allowed(),
    };
    let (mut renames, tag) = (PlannedRenames::new(recovered.id(), directory, ownership)?, time_tag());
    // Kafka does not start without this file. So it goes first and comes last, and no start finds the log missing.
    if old_meta.is_some() {
        renames.rename_file(META_PROPERTIES, format!("{META_PROPERTIES}.kraftlog-old-{tag}"));
    }
    if present.has_log() {
        guard_later_log(directory, &recovered, &mut report)?;
        move_log_aside(&mut renames, directory, &mut report)?;
    }
    let named: Vec<_> = log.files.iter().map(|file| (file.name().to_owned(), file.clone())).collect();
    renames.add_folder(METADATA_PARTITION, STAGE, &named);
    renames.add_file(META_PROPERTIES.into(), format!("{META_PROPERTIES}.kraftlog-new").into(), meta);
    match old_meta {
        Some(_) if has_same_meta => {}
        Some(_) => renames.changes.replaced.push(META_PROPERTIES.into()),
        None => renames.changes.added.push(META_PROPERTIES.into()),
    }
    report.actions.push(format!("copy the log of {} into {}", recovered.label(), directory.display()));
    if old_meta.is_none() {
        report.next_steps.push(format!("Make sure that Kafka's user owns {} and all in it.", directory.display()));
    }
    Ok(Plan::new(COMMAND, report, Patches::renaming(vec![renames])))
}

/// Takes each node's copy of the log out of Kafka's sight, so that the node fetches all from the leader.
pub fn set_aside(sources: &[PathBuf], backup_dir: Option<&Path>) -> Result<Plan> {
    let nodes = find_directories(sources)?;
    target::require_one_cluster(&nodes)?;
    Backup::require_none_interrupted(&files::directories_of(&nodes), backup_dir)?;
    let (mut all, mut report) = (Vec::new(), Report::default());
    for node in &nodes {
        target::require_stopped_directory(node)?;
        if node.partition.as_ref().is_none_or(|folder| folder.files.is_empty()) {
            report.actions.push(format!("leave {} as it is: it has no metadata log", node.label()));
            continue;
        }
        // A log that cannot be read is the very one to move aside.
        let quorum = voters::latest_quorum(&node.log).unwrap_or_default();
        if Electorate::of(node, &quorum).is_only(node) {
            report.lose_committed(format!(
                "all of the cluster's metadata, if {} is still the only voter, as its log says: it would start empty",
                node.label()
            ));
        }
        let mut renames = PlannedRenames::new(node.id(), &node.path, files::ownership_of(node))?;
        move_log_aside(&mut renames, &node.path, &mut report)?;
        all.push(renames);
    }
    Ok(Plan::new("recover set-aside", report, Patches::renaming(all)))
}

fn move_log_aside(renames: &mut PlannedRenames, directory: &Path, report: &mut Report) -> Result {
    let log = directory.join(METADATA_PARTITION);
    report.actions.push(format!("move {} aside; Kafka passes over it, and you may delete it later", log.display()));
    own_copy::move_aside(directory, renames)
}

/// The node in `new`, the folder of its log, and whether its quorum is dynamic.
fn recovered_node(new: &Path) -> Result<(Node, Folder, bool)> {
    let not_recovered = || {
        refuse(
            format!("{} is not a directory that `kraftlog recover quorum` wrote", new.display()),
            "give first what its --into named, and then the node's metadata directory",
        )
    };
    let Ok([node]) = <[Node; 1]>::try_from(target::copies(&[new.to_owned()])?) else { return not_recovered() };
    let quorum = voters::latest_quorum(&node.log)?;
    let Some(log) = node.partition.clone().filter(|_| Electorate::of(&node, &quorum).is_only(&node)) else {
        return not_recovered();
    };
    SurveyedLog::of(&node.log)?.require_sound(&node, Strictness::Replayable)?;
    Ok((node, log, quorum.voters.is_some()))
}

fn fingerprint_of(log: &Folder) -> Result<files::Fingerprint> {
    let digest = |file: &SourceFile| Ok((file.name().to_owned(), files::Digest::of(&file.contents()?)));
    log.files.iter().filter(|file| files::is_fingerprinted(file.name())).map(digest).collect()
}

/// The directory's own `meta.properties` if that will do, since replicas are assigned to its directory id.
fn meta_to_install(recovered: &Node, present: &Disk, is_dynamic: bool) -> Result<Vec<u8>> {
    let bytes_of = |disk: Option<&Disk>| match disk.and_then(|disk| disk.folder.file(META_PROPERTIES)) {
        Some(file) => Ok(file.read_small()?.to_vec()),
        None => Ok(Vec::new()),
    };
    let Some(own) = &present.meta else { return bytes_of(recovered.disks.first()) };
    let path = present.folder.path.display();
    let new_cluster_id = recovered.meta().and_then(MetaProperties::exact_cluster_id);
    if own.node_id != recovered.id() || own.exact_cluster_id() != new_cluster_id {
        let id = own.node_id.map_or("?".into(), |id| id.to_string());
        let cluster = own.exact_cluster_id().unwrap_or_default();
        return refuse(
            format!(
                "{path} belongs to node {id} of cluster {cluster:?}, but the recovery is for {} of cluster {:?}",
                recovered.label(),
                new_cluster_id.unwrap_or_default()
            ),
            "give the metadata directory of the controller that `kraftlog recover quorum --config` described",
        );
    }
    if !is_dynamic || own.directory_id == recovered.directory_id() {
        return bytes_of(Some(present));
    }
    if present.has_data() && own.directory_id.is_some() {
        return refuse(
            format!("{path} holds topic data and must keep its directory id, but the recovery names another"),
            "run `kraftlog recover quorum` again, with this node's directory or bundle among the sources",
        );
    }
    bytes_of(recovered.disks.first())
}

/// A second install, after the cluster has run, would take it back to the moment of the recovery.
fn guard_later_log(directory: &Path, recovered: &Node, report: &mut Report) -> Result {
    let epoch_of = |node: &Node| Some(voters::highest_epoch([(node, &SurveyedLog::of(&node.log).ok()?)]));
    for node in find_directories(&[directory.to_owned()]).unwrap_or_default() {
        if target::is_in_use(&node) {
            return Err(target::running(directory));
        }
        if let Some(epoch) = epoch_of(&node).filter(|epoch| Some(*epoch) >= epoch_of(recovered)) {
            let diff = CommandLine::kraftlog("diff").path(directory).path_option("--against", &recovered.path);
            report.lose_committed(format!(
                "what the log in {} holds beyond the recovery: it has reached epoch {epoch}, so it is no older. `{diff}` \
                 shows what changes",
                directory.display()
            ));
        }
    }
    Ok(())
}
