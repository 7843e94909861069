//! `recover log`: the least loss that makes a log sound, or a cut that removes a poison record.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::copy::VettedCopy;
use super::endpoints::address;
use super::mend::{Goal, mend};
use crate::advice::CommandLine;
use crate::copies::{SurveyedLog, best_node};
use crate::edit::backup::{Backup, Request};
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::patch::Patch;
use crate::edit::swap::Patches;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Plan, Report, Target, files, target};
use crate::log::point::last_state;
use crate::log::{Point, names};
use crate::source::Node;
use crate::state::{KEEP_UNKNOWN, Problem, Quorum};
use crate::wire::{Epoch, Offset};
use crate::words;

/// Where `--cut-at` points.
#[derive(Debug, Clone)]
pub struct Cut {
    pub point: Point,
    /// As it was typed.
    pub text: String,
    pub zone: TimeZone,
}

impl Cut {
    /// With the zone, since a time in another one is another point.
    fn arguments(&self) -> String {
        let unnamed = || self.zone.to_offset(Timestamp::now()).to_string();
        match self.zone.iana_name().map_or_else(unnamed, str::to_owned).as_str() {
            "UTC" => format!("--cut-at {}", self.text),
            zone => format!("--cut-at {} --tz {zone}", self.text),
        }
    }
}

pub fn log(targets: Vec<Target>, from: &[PathBuf], cut: Option<&Cut>, backup_dir: Option<&Path>) -> Result<Plan> {
    let lenders = if from.is_empty() { Vec::new() } else { target::usable_copies(from)? };
    target::require_one_cluster(targets.iter().map(|target| &target.node).chain(&lenders))?;
    let lenders = lenders.iter().map(VettedCopy::of).collect::<Result<Vec<_>>>()?;
    let (mut report, mut patches, mut strictness) = (Report::default(), Vec::new(), Strictness::Replayable);
    let (cut_at, request) = match cut {
        Some(cut) => resolve(cut, &targets, backup_dir, &mut report)?,
        None => (None, None),
    };
    for target in &targets {
        let is_other = |lender: &&VettedCopy| files::resolved(&lender.node.path) != target.directory;
        let mut own_report = Report::default();
        let lenders: Vec<_> = lenders.iter().filter(is_other).collect();
        let (patch, is_poisoned) = repair(target, &lenders, cut_at, &targets, &mut own_report)?;
        strictness = if is_poisoned { Strictness::Framed } else { strictness };
        report.absorb(own_report, (targets.len() > 1).then(|| target.node.label()));
        patches.push((target.clone(), patch));
    }
    Ok(Plan::new("recover log", report, Patches::new(patches, strictness, request)))
}

/// The first offset to go, unless the most advanced node ends before it; and what a repeat must know.
fn resolve(
    cut: &Cut,
    targets: &[Target],
    backup_dir: Option<&Path>,
    report: &mut Report,
) -> Result<(Option<Offset>, Option<Request>)> {
    let Some(best) = best_node(targets.iter().map(|target| &target.node))? else { return Ok((None, None)) };
    let log = &targets[best].node.log;
    let next = last_state(log)?.map_or(Offset::ZERO, |last| last.offset + 1);
    // An offset that is right at the end still cuts off what cannot be read there.
    let if_reached = |offset: Offset| (offset <= next).then_some(offset);
    if let Ok(offset) = cut.text.parse() {
        return Ok((if_reached(offset), None));
    }
    // A point such as end-5 moves with each cut, and a time falls outside the log.
    let arguments = cut.arguments();
    let offset = match Backup::offset_just_meant(&arguments, targets, backup_dir)? {
        Some(offset) => {
            report.actions.push(format!("take `{arguments}` to mean offset {offset}, as the latest edit did"));
            offset
        }
        None => cut.point.first_record(log, &cut.zone)?,
    };
    Ok((if_reached(offset), Some(Request { arguments, offset })))
}

/// Also says whether a record that cannot be replayed remains.
fn repair(
    target: &Target,
    lenders: &[&VettedCopy],
    cut_at: Option<Offset>,
    all: &[Target],
    report: &mut Report,
) -> Result<(Patch, bool)> {
    let (node, own) = (&target.node, VettedCopy::of(&target.node)?);
    let quorum = voters::latest_quorum(own.log())?;
    let electorate = Electorate::of(node, &quorum);
    let layout = mend(&own, lenders, Goal { cut_at, is_only_voter: electorate.is_only(node) }, report)?;
    let mut patch = layout.patch(&node.log, &target.folder)?;
    if own.has_malformed_checkpoint {
        report.actions.push(format!("write {} anew, since it is malformed", names::LEADER_EPOCH_CHECKPOINT));
        layout.patch_side_files(&target.folder, &mut patch);
    }
    let mended = SurveyedLog::of(&patch.preview(&target.folder)?)?;
    keep_promises(target, &own, &mended, &electorate, &mut patch, report);
    let replay = mended.require_sound(node, Strictness::Framed)?;
    if mended.reach() < own.survey.reach() {
        warn_of_former_voters(node, &quorum, &voters::quorum_of(replay.image(), &mended.log)?, report);
    }
    let poison = replay.problems.first.iter().find_map(|problem| match problem {
        Problem::Undecodable { place, .. } | Problem::Rejected { place, .. } => Some((problem, place.offset)),
        Problem::Damage(_) => None,
    });
    if let Some((problem, offset)) = poison {
        let cut = CommandLine::kraftlog("recover log").path(&node.path).option("--cut-at", offset);
        let way = if replay.may_be_sound(problem) {
            KEEP_UNKNOWN.into()
        } else {
            format!("`{cut}` removes it and all after it")
        };
        if patch.is_empty() {
            return refuse(format!("the bytes are sound, but {problem}"), way);
        }
        report.warnings.push(format!("the record at offset {offset} still cannot be replayed; {way}"));
    }
    if patch.is_empty() {
        report.actions.push(format!("leave the log as it is: it is sound, and ends before offset {}", layout.end));
    } else {
        advise(target, &electorate, all, cut_at.map(|_| layout.end), layout.end, report);
    }
    Ok((patch, poison.is_some()))
}

/// A cut across a Voters record brings back the voters before it, which may be gone or have moved.
fn warn_of_former_voters(node: &Node, before: &Quorum, after: &Quorum, report: &mut Report) {
    let stored = |quorum: &Quorum| {
        let voters = quorum.voters.iter().flatten();
        let named = voters.map(|it| format!("{}@{}", it.voter_id, words::join(it.endpoints.iter().map(address), "/")));
        words::join(named, ", ")
    };
    let (named, electorate) = (stored(after), Electorate::of(node, after));
    if before.voters.is_none() || stored(before) == named && Electorate::of(node, before).0 == electorate.0 {
        return;
    }
    let named = if named.is_empty() { "those of controller.quorum.voters".into() } else { named };
    report.warnings.push(format!(
        "the cut undoes a change of the voters, which become {named}. If most of those are gone, run `kraftlog recover \
         quorum` afterwards; if they have moved, `kraftlog recover endpoints`"
    ));
}

/// A node must not forget an epoch that it has seen, or a new leader could reuse it.
fn keep_promises(
    target: &Target,
    own: &VettedCopy,
    mended: &SurveyedLog,
    electorate: &Electorate,
    patch: &mut Patch,
    report: &mut Report,
) {
    let (seen, stored) = (own.survey.highest_epoch(), target.node.quorum_state());
    let remembered = stored.as_ref().ok().and_then(Option::as_ref).map_or(Epoch(0), |state| state.epoch);
    if seen > remembered.max(mended.highest_epoch()) {
        patch.write_quorum_state(seen, &electorate.ids());
        report.actions.push(format!("note epoch {seen} in {}, so that no leader uses it again", names::QUORUM_STATE));
    } else if stored.is_err() {
        patch.remove(names::QUORUM_STATE, &target.folder);
        report.actions.push(format!("remove {}, which Kafka cannot read and will write anew", names::QUORUM_STATE));
    }
}

fn advise(
    target: &Target,
    electorate: &Electorate,
    all: &[Target],
    cut: Option<Offset>,
    end: Offset,
    report: &mut Report,
) {
    let is_voter = electorate.includes(&target.node);
    let missing = electorate.without(all.iter().map(|target| &target.node));
    match (cut, is_voter) {
        (Some(cut), true) if !missing.is_empty() => report.warnings.push(format!(
            "voters that still hold offset {cut} will bring it back; to remove it for good, give {} too",
            words::join(missing.iter().map(|id| format!("voter {id}")), " and ")
        )),
        (None, true) if !missing.is_empty() && report.loses_committed => report.warnings.push(format!(
            "if the other voters ({}) have a leader, a better way is to wipe this node and let them refill it, or to \
             give one of them to --from-copy. With a shortened log it can vote for a leader that lacks committed records",
            words::join(&missing, ", ")
        )),
        (None, false) if !electorate.0.is_empty() && !report.losses.is_empty() => report.warnings.push(
            "this node does not vote. If the quorum is alive, a better way is to wipe its __cluster_metadata-0 and let \
             the quorum refill it, which loses nothing"
                .into(),
        ),
        _ => {}
    }
    if is_voter && missing.is_empty() && report.loses_committed {
        report
            .warnings
            .push("if a topic's creation is among the losses, brokers set its data aside or delete it".into());
        report.next_steps.push(format!(
            "Stop every other node that holds offset {end}, and move its __cluster_metadata-0 aside, before the voters start."
        ));
    }
}
