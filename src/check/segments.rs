//! Findings about the bytes of the segments.

use super::contents::describe_records;
use super::restart::first_misfit;
use super::{AtStart, Code, Finding, Severity};
use crate::copies::{Stretch, Survey};
use crate::files::ReadError;
use crate::log::batch::HEADER_BYTES;
use crate::log::{Damage, DamageKind, Place};
use crate::wire::{Epoch, Offset};
use crate::words;

const EPOCH_FINDINGS: usize = 20;

pub fn check(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    for damage in &survey.damage {
        findings.push(of_damage(survey, damage)?);
    }
    if let Some(last) = findings.last_mut().filter(|_| survey.further_damage > 0) {
        last.message += &format!(" ({} follow)", words::count(survey.further_damage, "more damaged place"));
    }
    let stretches = &survey.epochs.stretches;
    let wrong = stretches.iter().filter(|stretch| stretch.epoch != stretch.stored_epoch);
    findings.extend(wrong.take(EPOCH_FINDINGS).map(|stretch| bad_epoch(survey, stretch)));
    let falls = stretches.array_windows().filter(|[before, after]| after.epoch < before.epoch);
    findings.extend(falls.take(EPOCH_FINDINGS).map(|[before, after]| {
        let message = format!("the epoch goes back from {} to {}", before.epoch, after.epoch);
        with_epoch(at_stretch(Code::EpochGoesBack, message, survey, after), survey, after)
    }));
    findings.extend(epoch_without_election(survey));
    Ok(())
}

/// `None` unless a text is at fault. Nothing follows from that for Kafka.
pub fn of_bad_line(damage: &Damage) -> Option<Finding> {
    let DamageKind::BadLine(line) = damage.kind else { return None };
    let message = format!("line {}: {}", line.number, line.fault);
    Some(Finding::new(Code::DamagedText, message).hint(line.fault.hint()).file(damage.file.parent()?))
}

fn of_damage(survey: &Survey<'_>, damage: &Damage) -> Result<Finding, ReadError> {
    if let Some(finding) = of_bad_line(damage) {
        return Ok(finding.offset(damage.offset));
    }
    let code = match damage.kind {
        DamageKind::TornTail => Code::TornTail,
        DamageKind::ZeroedTail => Code::ZeroedTail,
        DamageKind::BadCrc => Code::BadCrc,
        DamageKind::BadFraming => Code::BadFraming,
        DamageKind::BadOffset { .. } => Code::BadOffset,
        DamageKind::OffsetsGoBack => Code::OffsetsGoBack,
        DamageKind::Gap if Some(damage.offset) < survey.node.log.start_offset() => Code::MissingStart,
        DamageKind::Gap => Code::Gap,
        _ => Code::Garbage,
    };
    let finding = Finding::new(code, damage.describe()).place(&damage.file, damage.position).offset(damage.offset);
    Ok(match damage.kind {
        _ if code == Code::MissingStart => {
            let start = damage.resumes_at.unwrap_or_default();
            let message = format!("the log starts at offset {start}, and no snapshot reaches that far");
            Finding { message, position: None, ..finding }.file(survey.segment_path(start)).refuses()
        }
        _ if survey.cut.as_ref() == Some(damage) => with_cut(finding, survey, damage)?,
        _ if !survey.keeps(damage.offset) => survey.past_the_cut(finding),
        DamageKind::Gap => with_gap(finding, survey, damage)?,
        DamageKind::BadFraming if damage.offset < survey.covered() => {
            finding.starts("Kafka starts from the snapshot, and keeps the batch in the log")
        }
        DamageKind::BadFraming => finding.refuses(),
        DamageKind::BadOffset { stored, .. } if overflows_segment(survey, damage, stored)? => finding.refuses(),
        _ => finding.unsure("Kafka does not verify offsets: it may start, exit, or discard the whole segment"),
    })
}

fn with_cut(finding: Finding, survey: &Survey<'_>, cut: &Damage) -> Result<Finding, ReadError> {
    let (covered, end) = (survey.covered(), survey.log_end().unwrap_or_default());
    if survey.cuts_one_segment() {
        let action = format!("the segment has no index, so Kafka cuts it at offset {} and keeps the next", cut.offset);
        return Ok(finding.unsure(format!("{action}. It skips the gap, and exits if a later record depends on it")));
    }
    let action = match cut.offset < covered {
        true => format!("Kafka deletes the log and resumes from the snapshot at offset {covered}"),
        false => format!("Kafka cuts the log at offset {} and starts", cut.offset),
    };
    let first = cut.offset.max(covered);
    let intact = describe_records(&survey.node.log, first..Offset::MAX)?;
    Ok(match (intact.is_empty(), cut.resumes_at) {
        (true, Some(resumes_at)) if resumes_at <= first => finding.starts(format!("{action}, with all of its state")),
        (true, _) => finding.predict(AtStart::Loses, format!("{action}, without what these bytes held")),
        (false, _) => {
            let lost = words::offsets(first, end - 1);
            finding.predict(AtStart::Loses, format!("{action}. It loses {lost}, of which these are intact: {intact}"))
        }
    })
}

fn with_gap(mut finding: Finding, survey: &Survey<'_>, gap: &Damage) -> Result<Finding, ReadError> {
    finding.position = finding.position.filter(|position| *position > 0);
    let (first, end) = (gap.offset.max(survey.covered()), gap.resumes_at.unwrap_or_default());
    if end <= first {
        return Ok(finding.starts("Kafka starts from the snapshot, which covers the gap"));
    }
    Ok(match first_misfit(survey)? {
        Some(misfit) => misfit.explain(finding, survey),
        None => {
            let lost = words::offsets(first, end - 1);
            finding.predict(AtStart::Loses, format!("Kafka skips the gap without a warning, and starts without {lost}"))
        }
    })
}

/// Kafka keeps offsets as 31 bits above the segment's. It splits a segment that ends beyond that, and fails on others.
fn overflows_segment(survey: &Survey<'_>, damage: &Damage, stored: Offset) -> Result<bool, ReadError> {
    let log = &survey.node.log;
    let Some(segment) = log.segments.iter().find(|segment| segment.file.path == damage.file) else { return Ok(false) };
    if (0..=i64::from(i32::MAX)).contains(&(stored - segment.base_offset)) {
        return Ok(false);
    }
    let mut size = 0;
    let place = Place { position: damage.position, offset: damage.offset, ..Place::start_of(segment.base_offset) };
    log.find(place, |batch| {
        size = batch.bytes().len();
        true
    })?;
    Ok(damage.position + (size + HEADER_BYTES) as u64 <= segment.file.size)
}

fn bad_epoch(survey: &Survey<'_>, stretch: &Stretch) -> Finding {
    let (stored, right) = (stretch.stored_epoch, stretch.epoch);
    if stretch.is_doubt {
        let message =
            format!("the last batch has epoch {stored}, one bit away from {right}, and no election begins it");
        return at_stretch(Code::BadEpoch, message, survey, stretch).severity(Severity::Warning);
    }
    let message = format!("a batch of epoch {right} claims epoch {stored}; its records are intact");
    with_epoch(at_stretch(Code::BadEpoch, message, survey, stretch), survey, stretch)
}

fn with_epoch(finding: Finding, survey: &Survey<'_>, stretch: &Stretch) -> Finding {
    let known = survey.quorum_state.as_ref().map_or(Epoch(0), |state| state.epoch).max(survey.reach().0);
    match stretch.stored_epoch {
        _ if !survey.keeps(stretch.start.offset) => survey.past_the_cut(finding),
        stored if stored > known => finding.starts(format!("Kafka starts, and takes {stored} for the quorum's epoch")),
        _ => finding.starts("Kafka starts, and keeps the wrong epoch in the log"),
    }
}

fn epoch_without_election(survey: &Survey<'_>) -> Option<Finding> {
    // The first epoch's election may have been deleted with its segment, and any other's may lie in a hole.
    let epochs = survey.epochs.stretches.chunk_by(|a, b| a.epoch == b.epoch).skip(1);
    let unelected = epochs.filter(|epoch| !epoch.iter().any(|stretch| stretch.begins_with_election));
    let unelected = unelected.last().filter(|_| !survey.is_damaged())?.first()?;
    let message = format!("epoch {} begins without a LeaderChange record", unelected.epoch);
    Some(at_stretch(Code::EpochWithoutElection, message, survey, unelected))
}

fn at_stretch(code: Code, message: String, survey: &Survey<'_>, stretch: &Stretch) -> Finding {
    let Place { segment, position, offset, .. } = stretch.start;
    Finding::new(code, message).place(survey.segment_path(segment), position).offset(offset)
}
