//! Holds snapshots against the log, and rebuilds those that are wrong.

use jiff::tz::TimeZone;

use super::copy::VettedCopy;
use crate::advice::CommandLine;
use crate::check::{Difference, Severity, compare_copies};
use crate::edit::error::{Result, refuse};
use crate::edit::patch::Patch;
use crate::edit::snapshot::{Checkpoint, settled_state};
use crate::edit::survey::{Strictness, Survey};
use crate::edit::voters::Electorate;
use crate::edit::{Plan, Report, Target, voters};
use crate::log::{DamageKind, Log, Point, Snapshot, SnapshotId};
use crate::state::{Focus, Problem, Replay, restore};
use crate::wire::Offset;

/// A snapshot that cannot stay as it is.
#[derive(Debug, Clone)]
pub struct Flawed {
    pub original: Snapshot,
    pub reason: String,
    pub is_rebuilt: bool,
    /// Kafka loads such a file, though it may be cut short.
    pub lacks_only_footer: bool,
}

impl Flawed {
    pub fn action(&self) -> String {
        let (name, reason) = (self.original.file.name(), &self.reason);
        if self.is_rebuilt {
            format!("rebuild {name} from the log: {reason}")
        } else {
            format!("remove {name}: {reason}")
        }
    }
}

/// Returns the snapshots that are sound or could be rebuilt, and what was wrong with any.
pub fn audit(survey: &Survey) -> Result<(Vec<Snapshot>, Vec<Flawed>)> {
    let (mut good, mut flawed) = (Vec::new(), Vec::new());
    let mut replay = Replay::empty(&with_snapshots(&survey.log, Vec::new()), Focus::default());
    for snapshot in survey.log.snapshots.iter() {
        replay.advance(snapshot.last_offset(), &mut ())?;
        let is_there = replay.offset() == snapshot.last_offset() && !replay.is_inside_batch;
        let is_clean = replay.holes.is_empty() && replay.problems.rejected + replay.problems.undecodable == 0;
        let is_same_history = survey.epoch_before(snapshot.id.end_offset) == Some(snapshot.id.epoch);
        let witness = Some(&replay).filter(|_| is_there && is_clean && is_same_history);
        let rebuild = |found| {
            let checkpoint = witness.and_then(|replay| Checkpoint::at_epoch(replay, snapshot.id.epoch).ok());
            (found, checkpoint.map(|checkpoint| checkpoint.snapshot))
        };
        let found = flaw(snapshot, witness)?.map(rebuild);
        // Kafka can put an aborted transaction into a snapshot and build on it. Then the snapshot is what counts.
        let is_built_on = match &found {
            Some((_, Some(rebuilt))) => misfits(&survey.log, snapshot)? < misfits(&survey.log, rebuilt)?,
            _ => false,
        };
        match found.filter(|_| !is_built_on) {
            None => {
                good.push(snapshot.clone());
                if witness.is_none() || is_built_on {
                    let log = with_snapshots(&survey.log, vec![snapshot.clone()]);
                    replay = Replay::near(&log, snapshot.last_offset(), Focus::default())?;
                }
            }
            Some((found, rebuilt)) => {
                flawed.push(Flawed { is_rebuilt: rebuilt.is_some(), ..found });
                good.extend(rebuilt);
            }
        }
    }
    Ok((good, flawed))
}

/// How many later records do not fit when Kafka starts from the snapshot. A damaged one is as bad as can be.
fn misfits(log: &Log, snapshot: &Snapshot) -> Result<u64> {
    if restore(snapshot, &Focus::NoPartitions)?.1.damage > 0 {
        return Ok(u64::MAX);
    }
    Ok(Replay::at(&with_snapshots(log, vec![snapshot.clone()]), Offset::MAX, Focus::default())?.problems.rejected)
}

fn with_snapshots(log: &Log, snapshots: Vec<Snapshot>) -> Log {
    let mut log = log.clone();
    log.snapshots = snapshots.into();
    log
}

/// `witness` is the log's own state at the snapshot's offset.
fn flaw(snapshot: &Snapshot, witness: Option<&Replay>) -> Result<Option<Flawed>> {
    let (image, problems) = restore(snapshot, &Focus::default())?;
    let damage = problems.first.iter().find_map(|problem| match problem {
        Problem::Damage(damage) => Some(damage),
        _ => None,
    });
    // Without a witness, a record that we cannot read may just be from a newer Kafka.
    let difference = witness.and_then(|replay| Difference::between(replay.image(), &image));
    let reason = match (damage, difference.filter(|difference| difference.severity() == Severity::Error)) {
        (Some(damage), _) => damage.describe().split("; lost: ").next().unwrap_or_default().to_owned(),
        (None, Some(difference)) => format!("against the log, it {}", difference.describe()),
        (None, None) if witness.is_some() && !problems.is_empty() => "it has a record that cannot be loaded".into(),
        (None, None) => return Ok(None),
    };
    let lacks_only_footer = damage.is_some_and(|damage| damage.kind == DamageKind::NoFooter);
    Ok(Some(Flawed { original: snapshot.clone(), reason, is_rebuilt: false, lacks_only_footer }))
}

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
    let longer = Log::in_folder(&target.folder, true, false)?;
    let (known, _) = audit(&Survey::of(&longer)?)?;
    let known = with_snapshots(&longer, known);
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
    if let Err(flaw) = Survey::of(&patch.preview(&target.folder)?)?.load(Strictness::Framed)? {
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
    let proven = compare_copies(std::slice::from_ref(&target.node))?.committed_offset.unwrap_or(Offset(-1));
    let covered = log.snapshots.last().map_or(Offset(-1), Snapshot::last_offset);
    Ok(proven.max(covered).max(target.node.log.start_offset().unwrap_or(Offset::ZERO) - 1))
}
