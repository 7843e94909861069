//! Findings about snapshots.

use super::commands::hide_file;
use super::contents::describe_records;
use super::restart::{self, Loading};
use super::{AtStart, Code, Finding, Severity};
use crate::copies::{AuditedSnapshot, Flaw, Mismatch, Survey};
use crate::files::ReadError;
use crate::log::{DamageKind, Snapshot, SnapshotId};
use crate::state::{Focus, Image, Problem, Replay, restore};
use crate::wire::Offset;
use crate::words;

const FOREIGN_SNAPSHOT: &str = "the snapshot may come from another log; `kraftlog compare` on all copies shows which \
    history is the cluster's";
const BORROW_SNAPSHOT: &str = "this log cannot rebuild it, so take one from another node with `kraftlog recover log DIR \
    --from-copy OTHER`. `kraftlog recover snapshot DIR` also tries the files that await deletion";

pub fn check_one(
    survey: &Survey<'_>,
    audited: AuditedSnapshot<'_>,
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let AuditedSnapshot { snapshot, flaws, witness: replay } = audited;
    if let Some(Flaw::Unreadable(Problem::Damage(damage))) = flaws.first()
        && let Some(finding) = super::segments::of_bad_line(damage)
    {
        findings.push(finding);
        return Ok(());
    }
    let mut faults: Vec<Finding> = flaws.iter().map(|flaw| of_flaw(snapshot, flaw, replay)).collect();
    // An older snapshot that cannot be rebuilt is simply removed.
    if replay.is_none() && snapshot.id.end_offset == survey.covered() {
        let unrebuildable = faults.iter_mut().filter(|fault| fault.code != Code::SnapshotMisnamed);
        unrebuildable.for_each(|fault| fault.hint = BORROW_SNAPSHOT.into());
    }
    let Some(first) = faults.first().cloned() else { return Ok(()) };
    let at_start = match snapshot.id.end_offset == survey.covered() {
        true => with_loading(first, survey, snapshot, replay)?.at_start,
        false => first.starts("Kafka starts from a newer snapshot").at_start,
    };
    findings.extend(faults.into_iter().map(|finding| Finding { at_start: at_start.clone(), ..finding }));
    Ok(())
}

/// Adds what becomes of a start from this faulty snapshot.
fn with_loading(
    finding: Finding,
    survey: &Survey<'_>,
    snapshot: &Snapshot,
    replay: Option<&Replay>,
) -> Result<Finding, ReadError> {
    let Loading::Loaded(restart) = restart::load(snapshot)? else { return Ok(finding.refuses()) };
    let lost = replay.map(|replay| Mismatch::between(replay.image(), &restart.state.image));
    let has_level = restart.state.image.metadata_version().is_some();
    if let Some(misfit) = restart.first_misfit(survey)? {
        return Ok(misfit.explain(finding, survey));
    }
    Ok(match lost {
        Some(None) => finding.starts("Kafka loads it without a warning, and has all of its state"),
        Some(Some(lost)) if has_level => finding
            .predict(AtStart::Loses, format!("Kafka starts without a warning, with a state that {}", lost.describe())),
        _ if finding.code == Code::SnapshotDiffers && has_level => {
            finding.predict(AtStart::Loses, "Kafka starts without a warning, and without these topics")
        }
        _ => finding
            .unsure("Kafka takes what it can read without a warning; the state may be incomplete, or stop it later"),
    })
}

pub fn of_flaw(snapshot: &Snapshot, flaw: &Flaw, witness: Option<&Replay>) -> Finding {
    let at_end = |code, message| Finding::new(code, message).file(&snapshot.file.path).offset(snapshot.last_offset());
    let differs = |mismatch: &Mismatch| {
        let base = witness.and_then(|replay| replay.snapshot);
        let base = base.map(|base| format!(" from the snapshot at {}", base.end_offset)).unwrap_or_default();
        let message = format!("against the replay of the log{base}, the snapshot {}", mismatch.describe());
        let finding = at_end(Code::SnapshotDiffers, message).severity(severity_of(mismatch));
        match mismatch.is_beyond_configs {
            true => finding,
            false => finding.hint("if these configs are still wanted, set them again with kafka-configs.sh"),
        }
    };
    match flaw {
        Flaw::Unreadable(Problem::Damage(damage)) => {
            let code = match damage.kind {
                DamageKind::NoFooter => Code::SnapshotNoFooter,
                DamageKind::NoHeader => Code::SnapshotNoHeader,
                DamageKind::Gap if damage.position == 0 => Code::SnapshotNoHeader,
                _ => Code::SnapshotDamaged,
            };
            Finding::new(code, flaw.to_string()).place(&snapshot.file.path, damage.position)
        }
        Flaw::Unreadable(Problem::Undecodable { place, .. } | Problem::Rejected { place, .. }) => {
            Finding::new(Code::SnapshotDamaged, flaw.to_string()).place(&place.file, place.position)
        }
        Flaw::Differs(mismatch) => differs(mismatch),
        Flaw::DiffersAndIsBuiltOn(mismatch) => {
            differs(mismatch).hint("keep this snapshot: later records build on it, and do not fit the log's own state")
        }
        Flaw::LacksTopics(_) => at_end(Code::SnapshotDiffers, flaw.to_string()),
        Flaw::InnerEpoch { .. } => at_end(Code::SnapshotMisnamed, flaw.to_string()),
        Flaw::LoggedEpoch { .. } => at_end(Code::SnapshotMisnamed, flaw.to_string()).hint(FOREIGN_SNAPSHOT),
        Flaw::Time { .. } => {
            at_end(Code::SnapshotMisnamed, flaw.to_string()).severity(Severity::Warning).hint(FOREIGN_SNAPSHOT)
        }
    }
}

pub fn severity_of(mismatch: &Mismatch) -> Severity {
    if mismatch.is_beyond_configs { Severity::Error } else { Severity::Warning }
}

pub fn check_ahead(survey: &Survey<'_>) -> Result<Option<Finding>, ReadError> {
    let log = &survey.node.log;
    let (Some(snapshot), Some(end)) = (log.snapshots.last(), survey.log_end()) else { return Ok(None) };
    let SnapshotId { end_offset, epoch } = snapshot.id;
    // Kafka goes by the highest epoch that it has seen.
    let last_epoch = survey.epochs.stretches.iter().map(|stretch| stretch.epoch).max();
    let message = match last_epoch {
        // A damaged tail has a finding of its own.
        _ if survey.damage.last().is_some_and(|damage| damage.resumes_at.is_none()) => return Ok(None),
        _ if end < end_offset => {
            format!("the log lacks {}, which the snapshot covers", words::offsets(end, end_offset - 1))
        }
        Some(last) if last < epoch => format!("the snapshot has epoch {epoch}, but the log ends in epoch {last}"),
        _ => return Ok(None),
    };
    let finding = Finding::new(Code::SnapshotAhead, message).file(&snapshot.file.path).offset(end);
    let lost = match describe_records(log, end_offset..Offset::MAX)? {
        records if records.is_empty() => "whatever once followed it".into(),
        records => records,
    };
    let text = format!("Kafka deletes the log and resumes from the snapshot, without {lost}");
    Ok(Some(match last_epoch > Some(epoch) {
        true => finding.unsure("Kafka keeps the log, which has a later epoch than the snapshot, and may fail on it"),
        false => finding.predict(AtStart::Loses, text),
    }))
}

/// Checks what formatting wrote, and returns the state that it gives a new cluster.
pub fn check_bootstrap(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<Image, ReadError> {
    let mut initial = Image::default();
    for (snapshot, is_zero) in
        [(survey.node.bootstrap_checkpoint()?, false), (survey.node.log.zero_checkpoint.clone(), true)]
    {
        let Some(snapshot) = snapshot else { continue };
        let (image, problems) = restore(&snapshot, &Focus::default())?;
        let has_level = image.metadata_version().is_some() || image.vendor().is_some();
        let fault = match problems.first.first() {
            Some(problem) => Some(of_flaw(&snapshot, &Flaw::Unreadable(problem.clone()), None)),
            None if is_zero || has_level => None,
            None => Some(Finding::new(Code::BootstrapDamaged, "it sets no metadata.version").file(&snapshot.file.path)),
        };
        if let Some(fault) = fault {
            // The checkpoint at offset 0 can be all that names the voters.
            let hint = if !is_zero && survey.reach().1 > Offset::ZERO {
                format!("run `{}`; only a cluster's first start needs the file", hide_file(&snapshot.file.path))
            } else {
                Code::BootstrapDamaged.next_step().to_owned()
            };
            let finding = Finding { code: Code::BootstrapDamaged, ..fault }.hint(hint);
            findings.push(match restart::load(&snapshot)? {
                _ if is_zero && survey.covered() > Offset::ZERO => finding.starts("Kafka starts from a newer snapshot"),
                _ if is_zero && snapshot.file.size == 0 => {
                    finding.unsure("Kafka may exit, or start without what it held")
                }
                Loading::Refused => finding.refuses(),
                Loading::Loaded(_) => finding.unsure("Kafka takes what it can read, and exits if that is too little"),
            });
        } else if has_level {
            initial = image;
        }
    }
    Ok(initial)
}
