//! What the differences between copies mean.

use std::collections::BTreeMap;

use super::contents::describe_records;
use super::identity::by_cluster;
use super::snapshots::{of_flaw, severity_of};
use super::{AtStart, Code, Finding, audit, records, segments};
use crate::copies::{Comparison, Flaw, Mismatch, Pairs, Survey, against_replay};
use crate::files::ReadError;
use crate::log::{Snapshot, SnapshotId};
use crate::source::Node;
use crate::state::{Focus, Image, restore};
use crate::wire::Offset;
use crate::words;

/// Compares the nodes that have a log. The findings include damage, but only the best copy's tail is replayed.
pub fn compare_copies(nodes: &[Node]) -> Result<(Comparison, Vec<Finding>), ReadError> {
    if let clusters @ [_, _, ..] = &*by_cluster(nodes) {
        let named = clusters
            .iter()
            .filter_map(|nodes| Some(format!("{} ({})", nodes[0].cluster_id()?, nodes[0].path.display())));
        return Err(ReadError::MixedClusters { clusters: words::some_of(named, 6) });
    }
    let surveys = Survey::of_all(&nodes.iter().collect::<Vec<_>>())?;
    let (comparison, mut findings) = compare_surveys(&surveys)?;
    for survey in &surveys {
        let mut found = Vec::new();
        segments::check(survey, &mut found)?;
        for (snapshot, damage) in &survey.snapshots {
            found.extend(damage.as_ref().map(|damage| of_flaw(snapshot, &Flaw::of_damage(damage), None)));
        }
        // What Kafka does at start can depend on a replay, so that is left to `check`.
        findings.extend(found.into_iter().map(|finding| Finding { at_start: None, ..finding.on(survey.node) }));
    }
    findings.sort_by_key(|finding| finding.severity);
    Ok((comparison, findings))
}

/// Compares nodes of one cluster that were surveyed already. The findings leave out damage.
pub fn compare_surveys(surveys: &[Survey<'_>]) -> Result<(Comparison, Vec<Finding>), ReadError> {
    if let Some(pairs) = Pairs::of(surveys)? {
        let comparison = Comparison::of(&pairs);
        return findings(&comparison, &pairs).map(|findings| (comparison, findings));
    }
    surveys.iter().try_for_each(|survey| survey.node.require_log())?;
    Err(ReadError::NothingFound { path: surveys.first().map(|it| it.node.path.clone()).unwrap_or_default() })
}

pub fn findings(comparison: &Comparison, pairs: &Pairs<'_>) -> Result<Vec<Finding>, ReadError> {
    let (mut findings, best) = (Vec::new(), comparison.best);
    let unreplayable = unreplayable_tail(pairs, best)?;
    for (index, copy) in comparison.copies.iter().enumerate() {
        // Two copies can also part before the best one's log begins.
        let rivals = [best].into_iter().chain((0..index).filter(|_| index != best));
        let mut partings = rivals.filter_map(|rival| Some((rival, pairs.overlap(index, rival).parts_at?)));
        let parting = partings
            .find(|(rival, at)| *rival == best || comparison.copies[*rival].parts_at.is_none_or(|own| own > *at));
        let finding = match parting {
            Some((rival, at)) => Some(parted(pairs, index, rival, at)?),
            None if copy.end_offset < comparison.best().end_offset => Some(behind(pairs, index, best)?),
            None => None,
        };
        let Some(finding) = finding else { continue };
        // A copy that lacks the bad record may be the very one to recover from.
        let is_spared = unreplayable.as_ref().is_some_and(|bad| bad.offset >= Some(pairs.agreed_end(index, best)));
        let finding = match finding.code {
            Code::CopyBehind | Code::UncommittedTail if is_spared => {
                finding.hint("keep this copy: it lacks the record that cannot be replayed")
            }
            _ => finding,
        };
        findings.push(finding.on(pairs.surveys[index].node));
    }
    findings.extend(unreplayable);
    findings.extend(observer_ahead(comparison, pairs)?);
    snapshots(pairs, &mut findings)?;
    for index in 0..pairs.surveys.len() {
        findings.extend(against_another_log(pairs, index)?);
    }
    Ok(findings)
}

fn unreplayable_tail(pairs: &Pairs<'_>, best: usize) -> Result<Option<Finding>, ReadError> {
    let (survey, others) = (pairs.surveys[best], (0..pairs.surveys.len()).filter(|other| *other != best));
    let shared_end = others.map(|other| pairs.agreed_end(other, best)).min();
    let Some(shared_end) = shared_end.filter(|end| *end < survey.reach().1) else { return Ok(None) };
    let Some(fault) = audit::first_fault(survey)?.filter(|it| it.place.offset >= shared_end) else { return Ok(None) };
    let (cause, place) = (records::of_record(survey, &fault)?.message, &fault.place);
    let finding =
        Finding::new(Code::UnreplayableTail, format!("it ranks best, but in what another copy lacks, {cause}"));
    Ok(Some(finding.place(&place.file, place.position).offset(place.offset).on(survey.node)))
}

/// Such as `offsets 31 to 33: 1 new topic (lost), 2 no-ops`.
fn from_offset(survey: &Survey<'_>, first: Offset) -> Result<String, ReadError> {
    let end = survey.reach().1;
    let offsets = words::offsets(first, end - 1);
    Ok(match describe_records(&survey.node.log, first..end)? {
        records if records.is_empty() => offsets,
        records if survey.node.log.start_offset() > Some(first) => format!("{offsets}, among them {records}"),
        records => format!("{offsets}: {records}"),
    })
}

fn behind(pairs: &Pairs<'_>, index: usize, best: usize) -> Result<Finding, ReadError> {
    let end = pairs.surveys[index].reach().1;
    let message = format!("it lacks {}", from_offset(pairs.surveys[best], end)?);
    Ok(Finding::new(Code::CopyBehind, message).offset(end).starts("Kafka fetches them from the leader"))
}

fn parted(pairs: &Pairs<'_>, index: usize, rival: usize, at: Offset) -> Result<Finding, ReadError> {
    let (ours, theirs) = (pairs.surveys[index], pairs.surveys[rival]);
    let sides =
        format!("Only this copy holds {}. The other holds {}", from_offset(ours, at)?, from_offset(theirs, at)?);
    let (other, is_same_epoch) = (theirs.node.label(), ours.epoch_at(at) == theirs.epoch_at(at));
    // The first leader of a cluster writes nothing but its election until that is committed.
    let has_led = at == Offset::ZERO && ours.epochs.stretches.iter().any(|stretch| stretch.has_data);
    let is_committed = ours.proven_end() > at || has_led;
    let finding = if !is_same_epoch && !is_committed && ours.reach().0 < theirs.reach().0 {
        let is_outvoted = theirs.epochs.has_election_after(ours.reach().0, |start| theirs.epoch_at(start - 1));
        let doubt = if is_outvoted { "" } else { " but no election that proves these records uncommitted" };
        Finding::new(Code::UncommittedTail, format!("it parts from {other}, which has a later epoch{doubt}. {sides}"))
            .predict(AtStart::Loses, "Kafka drops these records when it meets the leader")
    } else if pairs.overlap(index, rival).agreed_until.is_none() {
        Finding::new(Code::UnrelatedHistory, format!("it has no record in common with {other}. {sides}"))
    } else if is_same_epoch {
        let finding = Finding::new(Code::ForkedLog, format!("it differs from {other} within one epoch. {sides}"));
        let is_hidden = theirs.epoch_at(ours.reach().1 - 1) == Some(ours.reach().0);
        if is_hidden { finding.starts("Kafka does not notice, and each node keeps its own records") } else { finding }
    } else {
        Finding::new(Code::ForkedLog, format!("it differs from {other}, and Raft does not explain that. {sides}"))
    };
    let segment = ours.node.log.place_before(at).segment;
    Ok(finding.file(ours.segment_path(segment)).offset(at))
}

fn observer_ahead(comparison: &Comparison, pairs: &Pairs<'_>) -> Result<Option<Finding>, ReadError> {
    let voters = (0..comparison.copies.len()).filter(|index| comparison.copies[*index].is_voter);
    let (best, held) =
        (pairs.surveys[comparison.best], voters.map(|voter| pairs.agreed_end(voter, comparison.best)).max());
    // Running nodes are read one after the other, so a later one is always ahead.
    let Some(held) = held.filter(|held| *held < best.reach().1 && !best.node.log.is_running) else { return Ok(None) };
    let message = format!("no voter that was given holds {}", from_offset(best, held)?);
    let finding = Finding::new(Code::ObserverAhead, message).offset(held).on(best.node);
    Ok(Some(finding.predict(AtStart::Loses, "Kafka drops these records if a voter that lacks them is elected")))
}

/// Equal states differ in bytes, through their order and timestamps.
fn snapshots(pairs: &Pairs<'_>, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    let mut by_id: BTreeMap<SnapshotId, Vec<(usize, &Snapshot)>> = BTreeMap::new();
    for (index, survey) in pairs.surveys.iter().enumerate() {
        survey.sound_snapshots().for_each(|snapshot| by_id.entry(snapshot.id).or_default().push((index, snapshot)));
    }
    let state = |snapshot| -> Result<Image, ReadError> { Ok(restore(snapshot, &Focus::default())?.0) };
    for (id, group) in &by_id {
        let [(first_index, first), others @ ..] = &group[..] else { continue };
        let Some(wanted) = (!others.is_empty()).then(|| state(first)).transpose()? else { continue };
        // Logs that have parted have a finding already.
        for (index, snapshot) in
            others.iter().filter(|(index, _)| pairs.agreed_end(*index, *first_index) >= id.end_offset)
        {
            findings.extend(Mismatch::between(&wanted, &state(snapshot)?).map(|mismatch| {
                let message = format!("against {}, the snapshot {}", first.file.path.display(), mismatch.describe());
                let finding = Finding::new(Code::SnapshotsDisagree, message).severity(severity_of(&mismatch));
                finding.file(&snapshot.file.path).offset(snapshot.last_offset()).on(pairs.surveys[*index].node)
            }));
        }
    }
    Ok(())
}

/// A log that has lost its start cannot vouch for the snapshot that it rests on. A copy that reaches back can.
fn against_another_log(pairs: &Pairs<'_>, index: usize) -> Result<Option<Finding>, ReadError> {
    let (survey, start) = (pairs.surveys[index], pairs.surveys[index].node.log.start_offset());
    let base = survey.sound_snapshots().find(|snapshot| Some(snapshot.id.end_offset) >= start);
    let Some(base) = base.filter(|_| start > Some(Offset::ZERO)) else { return Ok(None) };
    let others = || (0..pairs.surveys.len()).filter(|other| *other != index);
    if others().any(|other| pairs.surveys[other].sound_snapshots().any(|twin| twin.id == base.id)) {
        return Ok(None);
    }
    for other in others().filter(|other| pairs.agreed_end(index, *other) >= base.id.end_offset) {
        let witness = pairs.surveys[other];
        if let Some(mismatch) = against_replay(base, witness)? {
            return Ok(mismatch.map(|mismatch| {
                let message =
                    format!("against the log of {}, the snapshot {}", witness.node.label(), mismatch.describe());
                let finding = Finding::new(Code::SnapshotsDisagree, message).severity(severity_of(&mismatch));
                finding.file(&base.file.path).offset(base.last_offset()).on(survey.node)
            }));
        }
    }
    Ok(None)
}
