//! `recover snapshot`: rebuilds the snapshots that are wrong, or adds one.

use jiff::tz::TimeZone;

use super::copy::VettedCopy;
use super::flawed::Flawed;
use crate::advice::CommandLine;
use crate::copies::{self, SurveyedLog};
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::patch::Patch;
use crate::edit::snapshot::{Checkpoint, settled_state};
use crate::edit::voters::Electorate;
use crate::edit::{Plan, Report, Target, voters};
use crate::log::{Access, Log, Point, Snapshot, SnapshotId};
use crate::source::Node;
use crate::wire::Offset;

/// Rebuilds each bad snapshot. It adds one at `at`, or where a node has none.
pub fn snapshot(targets: Vec<Target>, at: Option<Point>, zone: &TimeZone) -> Result<Plan> {
    let (mut report, mut patches) = (Report::default(), Vec::new());
    for target in targets {
        let mut actions = Vec::new();
        let patch = patch_for(&target, at, zone, &mut actions)?;
        report.actions.extend(actions.into_iter().map(|action| format!("{}: {action}", target.node.label())));
        patches.push((target, patch));
    }
    Ok(Plan::patching("recover snapshot", report, patches, Strictness::Framed))
}

fn patch_for(target: &Target, at: Option<Point>, zone: &TimeZone, actions: &mut Vec<String>) -> Result<Patch> {
    let (copy, mut patch) = (VettedCopy::of(&target.node)?, Patch::default());
    let other_ways = format!(
        "`{}` takes what is missing from another node's copy",
        CommandLine::kraftlog("recover log").path(&target.node.path).fixed("--from-copy OTHER")
    );
    // Files that await deletion may still hold the log's beginning.
    let longer = Log::in_folder(&target.folder, Access::STOPPED.with_deleted())?;
    let known = VettedCopy::of(&Node { log: longer, ..target.node.clone() })?.survey.log;
    for flawed in &copy.flawed {
        let (id, name) = (flawed.original.id, flawed.original.file.name());
        let rebuilt = known.snapshots.iter().find(|snapshot| snapshot.id == id);
        match rebuilt {
            Some(rebuilt) => patch.copy(name, rebuilt.file.clone()),
            None if copy.covered() > id.end_offset => patch.remove(name, &target.folder),
            None => {
                let reason = format!("{name} is bad ({}), and this log cannot rebuild it", flawed.reason);
                return refuse(reason, other_ways);
            }
        }
        actions.push(Flawed { is_rebuilt: rebuilt.is_some(), ..flawed.clone() }.action());
    }
    let start = target.node.log.start_offset().unwrap_or(Offset::ZERO);
    let is_missing = target.node.log.snapshots.last().is_none_or(|newest| newest.id.end_offset < start);
    if at.is_some() || is_missing {
        let committed = committed_offset(target, &known)?;
        let offset = at.map(|point| point.state_offset(&known, zone)).transpose()?;
        let replay = settled_state(&known, offset.unwrap_or(committed))?.0;
        let is_whole = replay.holes.is_empty() && replay.offset() >= start - 1;
        if replay.offset() > committed {
            let reason = format!("this copy proves only that offsets up to {committed} are committed");
            return refuse(reason, "choose an earlier point; Kafka cannot take back what is in a snapshot");
        } else if !is_whole {
            return refuse(format!("the log starts at offset {start}, and the state before that is gone"), other_ways);
        } else if at.is_some() || replay.image().records().next().is_some() {
            add(&Checkpoint::of(&replay)?.snapshot, target, &mut patch, actions);
        }
    }
    if let Err(flaw) = SurveyedLog::of(&patch.preview(&target.folder)?)?.load(Strictness::Framed)? {
        let repair = CommandLine::kraftlog("recover log").path(&target.node.path);
        let hint = format!("`{repair}` repairs the log and its snapshots");
        return refuse(format!("the log of {} is not sound either: {flaw}", target.node.label()), hint);
    }
    if patch.is_empty() {
        actions.push("no snapshot is bad or needed".into());
    }
    Ok(patch)
}

fn add(snapshot: &Snapshot, target: &Target, patch: &mut Patch, actions: &mut Vec<String>) {
    let (name, SnapshotId { end_offset, .. }) = (snapshot.file.name(), snapshot.id);
    if target.folder.file(name).is_none() {
        patch.copy(name, snapshot.file.clone());
        actions.push(format!("write {name}, the state after offset {}", end_offset - 1));
    }
}

/// The last offset that no leader can take back. Kafka deletes only what a snapshot has covered.
fn committed_offset(target: &Target, log: &Log) -> Result<Offset> {
    let quorum = voters::latest_quorum(log)?;
    if Electorate::of(&target.node, &quorum).is_only(&target.node) {
        return Ok(Offset::MAX);
    }
    let proven = copies::committed_offset(std::slice::from_ref(&target.node))?.unwrap_or(Offset(-1));
    let covered = log.snapshots.last().map_or(Offset(-1), Snapshot::last_offset);
    Ok(proven.max(covered).max(target.node.log.start_offset().unwrap_or(Offset::ZERO) - 1))
}
