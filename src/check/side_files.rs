//! Findings about the other files in `__cluster_metadata-0`.

use super::commands::hide_file;
use super::{AtStart, Code, Finding, Severity};
use crate::copies::Survey;
use crate::files::{Folder, ReadError, SourceFile};
use crate::log::names;
use crate::log::{EpochCheckpoint, topic_id};
use crate::wire::{Offset, Uuid};
use crate::words;

pub fn check(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    let Some(folder) = &survey.node.partition else { return Ok(()) };
    let malformed = |name: &str, reason: String| {
        let path = folder.path.join(name);
        let mut hint = format!("run `{}`, and Kafka writes a new one", hide_file(&path));
        if name == names::QUORUM_STATE && survey.voters().len() > 1 && !survey.is_only_broker() {
            hint += ". The node forgets its vote, so if you can, start it while the others have a leader";
        }
        Finding::new(Code::BadSideFile, format!("{name} is malformed: {reason}")).file(&path).refuses().hint(hint)
    };
    match survey.node.quorum_state() {
        Err(ReadError::Malformed { reason, .. }) => findings.push(malformed(names::QUORUM_STATE, reason)),
        other => drop(other?),
    }
    if let Some(file) = folder.file(names::LEADER_EPOCH_CHECKPOINT) {
        findings
            .extend(<EpochCheckpoint>::parse(&file.read_small()?).err().map(|reason| malformed(file.name(), reason)));
    }
    if let Some(file) = folder.file(names::PARTITION_METADATA) {
        let reason = match topic_id(&file.read_small()?) {
            Some(Uuid::METADATA_TOPIC) => None,
            Some(id) => Some(format!("it names the topic id {id}, not {}", Uuid::METADATA_TOPIC)),
            None => Some("it names no topic id".to_owned()),
        };
        findings.extend(reason.map(|reason| malformed(file.name(), reason)));
    }
    // A folder of copied files under another name is not one that Kafka starts on.
    if folder.name() == names::METADATA_PARTITION {
        findings.extend(folder.files.iter().filter_map(|file| foreign(survey, file)));
    }
    // A running node is ahead of any listing, and damage explains what does not fit it.
    if !survey.node.log.is_running {
        findings.extend(leftovers(folder));
        if !survey.is_damaged() {
            let shortened = ends_early(survey, folder).or_else(|| no_segment(survey, folder));
            let is_all_gone = survey.node.log.segments.is_empty() && survey.node.log.snapshots.is_empty();
            findings.extend(shortened.map(|it| if is_all_gone { it.severity(Severity::Error) } else { it }));
            findings.extend(stale_indexes(survey));
            findings.extend(stale_checkpoint(survey, folder));
        }
    }
    Ok(())
}

/// Kafka goes by a file's suffix, reads the numbers in its name by position, and ignores what follows them.
fn foreign(survey: &Survey<'_>, file: &SourceFile) -> Option<Finding> {
    let name = file.name();
    let number = |digits: Option<&str>| digits?.parse::<Offset>().ok();
    let has_suffix = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let finding = |fault: &str| {
        Finding::new(Code::ForeignFile, format!("Kafka takes {name} for one of its own files, {fault}"))
            .file(&file.path)
            .hint(format!("run `{}`", hide_file(&file.path)))
    };
    let is_unreadable = match number(name.split('.').next()) {
        _ if has_suffix(&[".checkpoint", ".checkpoint.part", ".checkpoint.deleted"]) => {
            number(name.get(..20)).and(number(name.get(21..31))).is_none()
        }
        None => names::lacks_its_offset(name),
        Some(_) if name.ends_with(names::SWAPPED_SEGMENT) => {
            return Some(finding("as if a compaction had left it").unsure("Kafka puts it in the place of a segment"));
        }
        Some(base) if name.ends_with(".log") && survey.node.log.segment(base).is_none() => {
            let finding = finding(&format!("and makes an empty segment at offset {base}"));
            return Some(finding.unsure("Kafka takes the log to end there, and may never lead"));
        }
        Some(_) => false,
    };
    is_unreadable.then(|| finding("but cannot read the name").refuses())
}

fn leftovers(folder: &Folder) -> Option<Finding> {
    let is_leftover = |file: &&SourceFile| names::is_leftover(file.name());
    let files: Vec<&SourceFile> = folder.files.iter().filter(is_leftover).collect();
    let message = format!("left over: {}", words::some_of(files.iter().map(|file| file.name()), 3));
    Some(Finding::new(Code::Leftovers, message).file(&files.first()?.path).starts("Kafka deletes these files"))
}

fn ends_early(survey: &Survey<'_>, folder: &Folder) -> Option<Finding> {
    let (log, end) = (&survey.node.log, survey.log_end().unwrap_or_default().max(survey.covered()));
    let named = folder.files.iter().filter_map(|file| {
        let (digits, extension) = file.name().split_once('.')?;
        let offset: Offset = digits.parse().ok()?;
        let is_last_index = extension == "index" && log.segments.last().is_none_or(|last| last.base_offset < offset);
        let is_witness =
            is_last_index && (offset >= end || log.segments.is_empty()) || extension == "snapshot" && offset > end;
        is_witness.then_some((offset, file.name()))
    });
    let listed = survey.checkpoint.0.last().map(|(_, start)| (*start, names::LEADER_EPOCH_CHECKPOINT));
    let (offset, witness) = named.chain(listed.filter(|(start, _)| *start > end)).max()?;
    let message = match offset > end {
        true => format!("{witness} shows that the log once held {}, which it lacks", words::offsets(end, offset - 1)),
        false => format!("{witness} is the index of a last segment that is not there"),
    };
    let finding = Finding::new(Code::LogEndsEarly, message).file(&folder.path.join(witness)).offset(end);
    Some(
        finding.predict(
            AtStart::Loses,
            format!("Kafka starts without a warning, and without any records from offset {end}"),
        ),
    )
}

/// Kafka always keeps a segment, if only an empty one.
fn no_segment(survey: &Survey<'_>, folder: &Folder) -> Option<Finding> {
    let has_followed = survey.quorum_state.as_ref().is_some_and(|state| state.leader.is_some());
    if !survey.node.log.segments.is_empty() || survey.checkpoint.0.is_empty() && !has_followed {
        return None;
    }
    let end = survey.covered();
    let finding =
        Finding::new(Code::LogEndsEarly, "the log has been in use, but no segment is left").file(&folder.path);
    let text = format!("Kafka starts without a warning, and without any records from offset {end}");
    Some(finding.offset(end).predict(AtStart::Loses, text))
}

fn stale_indexes(survey: &Survey<'_>) -> Option<Finding> {
    let names = survey.stale_indexes.iter().filter_map(|path| Some(path.file_name()?.display()));
    let finding = Finding::new(Code::StaleIndex, format!("missing or out of date: {}", words::some_of(names, 2)));
    Some(finding.file(survey.stale_indexes.first()?).starts("Kafka rebuilds the indexes"))
}

fn stale_checkpoint(survey: &Survey<'_>, folder: &Folder) -> Option<Finding> {
    let (listed, stretch) = survey.epochs.stretches.iter().find_map(|stretch| {
        let listed = survey.checkpoint.epoch_at(stretch.start.offset)?;
        (listed != stretch.epoch).then_some((listed, stretch))
    })?;
    let message = format!("it gives epoch {listed} where the log has {}", stretch.epoch);
    let finding = Finding::new(Code::StaleEpochCheckpoint, message).offset(stretch.start.offset);
    Some(finding.file(&folder.path.join(names::LEADER_EPOCH_CHECKPOINT)).starts("Kafka starts"))
}
