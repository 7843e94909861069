//! `recover folders`: gives a broker back the partition folders that it has renamed to `-stray` or `-delete`.

use std::path::{Path, PathBuf};

use super::own_copy::{self, Recovered};
use super::restorer::Restorer;
use crate::copies::{SurveyedLog, choose_node};
use crate::disk::{Depth, Inventory};
use crate::edit::backup::Backup;
use crate::edit::error::Result;
use crate::edit::loading::Strictness;
use crate::edit::renames::PlannedRenames;
use crate::edit::swap::Patches;
use crate::edit::{Plan, Report, files, target};
use crate::query::replicas;
use crate::source::{self, Node, find_directories};
use crate::state::Image;

pub fn folders(sources: &[PathBuf], metadata: &Path, backup_dir: Option<&Path>) -> Result<Plan> {
    let nodes = find_directories(sources)?;
    let (copy, _) = choose_node(target::copies(&[metadata.to_owned()])?, None)?;
    target::require_one_cluster(nodes.iter().chain([&copy]))?;
    nodes.iter().try_for_each(target::require_stopped_directory)?;
    Backup::require_none_interrupted(&files::directories_of(&nodes), backup_dir)?;
    let survey = SurveyedLog::of(&copy.log)?;
    let replay = survey.require_sound(&copy, Strictness::Replayable)?;
    let log_files = copy.partition.iter().flat_map(|folder| &folder.files);
    let recovered = Recovered::new(&copy, survey, log_files.map(|file| (file.name(), file)))?;

    let inventory = source::inventory(&nodes, Depth::Ends)?;
    let mut report = Report::default();
    report.warnings.extend(inventory.left_out.iter().map(ToString::to_string));
    if inventory.is_empty() {
        report.actions.push("leave all as it is: none of these directories holds a partition".into());
    }
    let renames = restore_folders(&nodes, &inventory, replay.image(), &recovered, Handover::WithRepairs, &mut report)?;
    Ok(Plan::new("recover folders", report, Patches::renaming(renames)))
}

/// When a broker gets the recovered metadata in place of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Handover {
    Always,
    WithRepairs,
}

/// Plans the work on each broker whose own directories were given.
pub(super) fn restore_folders(
    nodes: &[Node],
    inventory: &Inventory,
    image: &Image,
    recovered: &Recovered,
    handover: Handover,
    report: &mut Report,
) -> Result<Vec<PlannedRenames>> {
    let mut all = Vec::new();
    for broker in inventory.brokers.iter().filter(|broker| broker.is_in_place()) {
        if let Some(directory) = broker.directories.iter().find(|directory| directory.is_running) {
            return Err(target::running(&directory.path));
        }
        // Each broker keeps the best of its own folders, whatever the others have.
        let own = Inventory { brokers: vec![broker.clone()], left_out: Vec::new() };
        let mut restorer = Restorer::new(broker)?;
        for set in &replicas::compare(&own, Some(image)) {
            restorer.restore(set, image)?;
        }
        restorer.describe(report);
        let mut planned = restorer.into_renames();
        if let Some(node) = nodes.iter().find(|node| node.id() == Some(broker.id) && node.path.is_dir()) {
            let has_repairs = planned.iter().any(|renames| !renames.is_empty());
            let would_replay_all = node.log.size() == 0 && own_copy::may_replay_from_start(image);
            if handover == Handover::Always || has_repairs || would_replay_all {
                hand_over_metadata(node, &mut planned, recovered, report)?;
            }
        }
        all.extend(planned.into_iter().filter(|renames| !renames.is_empty()));
    }
    Ok(all)
}

/// A broker that starts on an older state would undo the repairs.
fn hand_over_metadata(
    node: &Node,
    planned: &mut Vec<PlannedRenames>,
    recovered: &Recovered,
    report: &mut Report,
) -> Result {
    // A log in the wrong one of its directories would stop the broker.
    if node.partition.is_none() && node.config.is_none() {
        report.warnings.push(format!(
            "{} has no metadata log here. If it has one elsewhere, give its server.properties, or it may start on an \
             old state and set the folders aside again",
            node.label()
        ));
        return Ok(());
    }
    let home = files::resolved(&node.path);
    let known = planned.iter().position(|renames| renames.renames.directory == home);
    let mut renames = match known {
        Some(index) => planned.remove(index),
        None => PlannedRenames::new(node.id(), &node.path, files::ownership_of(node))?,
    };
    recovered.hand_to(node, &mut renames, report)?;
    planned.push(renames);
    Ok(())
}
