//! Makes one log of the surviving copies, for `recover quorum`.

use super::copy::VettedCopy;
use super::layout::Layout;
use super::mend::{Goal, mend};
use super::merge::may_be_committed;
use super::start::{Followers, Start};
use crate::check::{Code, Finding, compare_surveys, describe_records};
use crate::copies::{Comparison, Survey, SurveyedLog, runs};
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::patch::Patch;
use crate::edit::snapshot::settled_state;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Report, files, target};
use crate::files::Folder;
use crate::log::{DamageKind, Log};
use crate::source::Node;
use crate::state::{Focus, Image, KEEP_UNKNOWN, Replay};
use crate::wire::{NodeId, Offset};
use crate::words;

/// `folder` is where the log is to be. `None` if no copy holds any metadata.
pub fn from_copies(nodes: &[Node], folder: &Folder, report: &mut Report) -> Result<Option<Start>> {
    if nodes.iter().all(|node| node.log.size() == 0 && node.log.snapshots.is_empty()) {
        return Ok(None);
    }
    let (copies, comparison, findings) = vet_and_compare(nodes)?;
    let best = &copies[comparison.best().node];
    let old_quorum = voters::latest_quorum(best.log())?;
    let electorate = Electorate::of(&best.node, &old_quorum).with_former(&comparison.voters);
    require_no_running_voter(nodes, &electorate, report)?;

    let bad_tail = findings.iter().find(|finding| finding.code == Code::UnreplayableTail);
    let (patch, survey, replay) = best_log(best, &copies, bad_tail, folder, report)?;
    let image = replay.into_image();
    if image.records().next().is_none() {
        report.actions.clear();
        return Ok(None);
    }
    let committed_end = comparison.committed_offset.map_or(Offset::ZERO, |last| last + 1);
    warn_of_doubts(&survey, committed_end, &image, &copies, &electorate, report)?;
    Ok(Some(Start {
        followers: sort_followers(&survey, best, &copies, report)?,
        is_dynamic: old_quorum.voters.is_some() || image.quorum.voters.is_some(),
        highest_epoch: comparison.copies.iter().map(|copy| copy.highest_epoch).max().unwrap_or_default(),
        ownership: files::ownership_of(&best.node),
        opening: Vec::new(),
        patch,
        survey,
        image,
        electorate,
    }))
}

fn vet_and_compare(nodes: &[Node]) -> Result<(Vec<VettedCopy>, Comparison, Vec<Finding>)> {
    let surveys = nodes.iter().map(|node| Ok(Survey::for_repair(node)?)).collect::<Result<Vec<_>>>()?;
    let (comparison, findings) = compare_surveys(&surveys)?;
    Ok((surveys.iter().map(VettedCopy::from_survey).collect::<Result<_>>()?, comparison, findings))
}

/// A broker may keep running, since it can only follow. A voter could still commit records, or lead a second quorum.
fn require_no_running_voter(nodes: &[Node], electorate: &Electorate, report: &mut Report) -> Result {
    for node in nodes.iter().filter(|node| target::is_in_use(node)) {
        if electorate.includes(node) || electorate.0.is_empty() {
            return Err(target::running(&node.path));
        }
        report.warnings.push(format!("{} is running; its copy holds only while no controller leads", node.label()));
    }
    Ok(())
}

/// The files of the best copy, mended from the others, and the state that they give.
fn best_log(
    best: &VettedCopy,
    all: &[VettedCopy],
    bad_tail: Option<&Finding>,
    folder: &Folder,
    report: &mut Report,
) -> Result<(Patch, SurveyedLog, Replay)> {
    let others: Vec<&VettedCopy> = all.iter().filter(|copy| copy.node.path != best.node.path).collect();
    let ((epoch, end), label) = (best.survey.reach(), best.node.label());
    let choice = if others.is_empty() { "the only copy".into() } else { format!("the best of {} copies", all.len()) };
    report.actions.push(format!("start from {label}, {choice}, which ends at offset {} in epoch {epoch}", end - 1));
    let mut layout = mend(best, &others, Goal { cut_at: None, is_only_voter: true }, report)?;
    drop_open_transaction(&mut layout, report)?;
    let patch = layout.patch(&Log::default(), folder)?;
    let survey = SurveyedLog::of(&patch.preview(folder)?)?;
    let cut = "copy that node's directory, remove the record from the copy with `kraftlog recover log --cut-at`, and \
               give only the copy";
    let bad_tail = bad_tail.and_then(|finding| Some((finding.offset?, &finding.message)));
    let bad_tail = bad_tail.filter(|(offset, _)| *offset < survey.end());
    let is_unknown = || {
        let replay = Replay::at(&survey.log, Offset::MAX, Focus::default());
        replay.is_ok_and(|replay| replay.problems.first.first().is_some_and(|first| replay.may_be_sound(first)))
    };
    let way = match bad_tail {
        Some(_) => format!("leave out the copies that hold it, which `kraftlog compare` shows; or {cut}"),
        None => cut.to_owned(),
    };
    let replay = survey.load(Strictness::Replayable)?.or_else(|flaw| match is_unknown() {
        true => refuse(format!("kraftlog cannot replay the log of {label}: {flaw}"), KEEP_UNKNOWN),
        false => refuse(format!("a controller would not start on the log of {label}: {flaw}"), &way),
    })?;
    report.warnings.extend(bad_tail.map(|(offset, message)| {
        format!("a controller may exit at offset {offset} of {label}: {message}. To do without that record, {way}")
    }));
    Ok((patch, survey, replay))
}

/// The new leader would abort it, and with it whatever we append. Kafka can also replay an aborted one wrongly.
fn drop_open_transaction(layout: &mut Layout, report: &mut Report) -> Result {
    let log = layout.preview()?;
    if Replay::at(&log, Offset::MAX, Focus::NoPartitions)?.open_transaction().is_none() {
        return Ok(());
    }
    let end = settled_state(&log, Offset::MAX)?.0.offset() + 1;
    let (offsets, records) = (words::offsets(end, layout.end - 1), describe_records(&log, end..layout.end)?);
    report.losses.push(format!("{offsets}, a transaction that never ended: {records}"));
    layout.runs = runs::within(&layout.runs, Offset::ZERO..end)?;
    layout.end = end;
    Ok(())
}

fn warn_of_doubts(
    survey: &SurveyedLog,
    committed_end: Offset,
    image: &Image,
    copies: &[VettedCopy],
    electorate: &Electorate,
    report: &mut Report,
) -> Result {
    let nodes = || copies.iter().map(|copy| &copy.node);
    let (voter_count, missing) = (electorate.0.len(), electorate.without(nodes()).len());
    let unseen = words::some_of(image.brokers.keys().filter(|id| nodes().all(|node| node.id() != Some(**id))), 12);
    if 2 * missing < voter_count && voter_count > 1 {
        report.warnings.push(
            "a majority of the voters is here, so the quorum may not be lost: `kraftlog check` says why it has no leader".into(),
        );
    } else if !unseen.is_empty() {
        report.warnings.push(format!(
            "no copy was given of these brokers: {unseen}. Any of them may hold later records than these copies"
        ));
    }
    let tail = describe_records(&survey.log, committed_end..survey.end())?;
    if !tail.is_empty() {
        let offsets = words::offsets(committed_end, survey.end() - 1);
        report.warnings.push(format!("these copies do not prove that {offsets} were committed; they will be: {tail}"));
    }
    Ok(())
}

/// Which nodes can follow the new leader with the logs that they have. It names what the others lose.
fn sort_followers(
    survey: &SurveyedLog,
    best: &VettedCopy,
    copies: &[VettedCopy],
    report: &mut Report,
) -> Result<Followers> {
    let (mut followers, is_cut) = (Followers::default(), report.loses_committed);
    let splits = copies.iter().map(|copy| Ok((copy, survey.overlap(&copy.survey)?.parts_at)));
    let splits = splits.collect::<Result<Vec<_>>>()?;
    for &(copy, split) in &splits {
        let label = copy.node.label();
        let is_ahead = match split {
            Some(offset) => {
                let alike = splits.iter().filter(|(_, other)| *other == split);
                let holders: Vec<Node> = alike.map(|(holder, _)| holder.node.clone()).collect();
                let is_in_doubt = may_be_committed(&holders, offset, copy.survey.reach().0, survey)?;
                let (place, dropped) =
                    (format!("from offset {offset} of {label}"), describe_records(copy.log(), offset..Offset::MAX)?);
                match is_in_doubt {
                    true => report.lose_committed(format!("{place}, which may have been committed: {dropped}")),
                    false => report.losses.push(format!("{place}, never committed and since replaced: {dropped}")),
                }
                is_in_doubt
            }
            // Mending has told of what the best copy loses, but not of an older epoch that lies beyond it.
            None if copy.survey.end() > survey.end().max(best.survey.end()) => {
                let offsets = words::offsets(survey.end(), copy.survey.end() - 1);
                let held = describe_records(copy.log(), survey.end()..Offset::MAX)?;
                let held = if held.is_empty() { "only a snapshot tells what they did" } else { &held };
                report.lose_committed(format!("{offsets} of {label}, which may have been committed: {held}"));
                true
            }
            None => copy.survey.end() > survey.end() || is_cut && copy.survey.end() > Offset::ZERO,
        };
        // A file's name can show that a damaged copy once went further.
        let went_further = split.is_none() && copy.shown_end() > survey.end();
        let is_sound = copy.flawed.is_empty() && copy.survey.damage.iter().all(|it| it.kind == DamageKind::TornTail);
        // What `fetch` wrote belongs to no node.
        let Some(id) = copy.node.id().filter(|id| *id >= NodeId(0)) else { continue };
        if is_ahead || went_further {
            followers.ahead.insert(id, label);
        } else if is_sound && copy.survey.end() > Offset::ZERO {
            followers.checked.insert(id);
        }
    }
    followers.checked.retain(|id| !followers.ahead.contains_key(id));
    Ok(followers)
}
