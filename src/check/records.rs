//! Findings about records that cannot be replayed.

use std::ops::ControlFlow::{Break, Continue};

use super::restart::stops_controller;
use super::{AtStart, Code, Finding};
use crate::copies::Survey;
use crate::files::ReadError;
use crate::log::{Entry, Log};
use crate::record::{Record, RecordError, RecordType};
use crate::state::{RecordPlace, Rejection};
use crate::wire::Offset;
use crate::words;

/// The first record since a snapshot that cannot be replayed.
pub struct Fault {
    pub place: RecordPlace,
    pub cause: Cause,
    /// The end offset of the snapshot that the replay began with, or 0.
    pub base: Offset,
    /// How many more there are before the next snapshot.
    pub followers: u64,
}

pub enum Cause {
    /// Its batch cannot be split into records.
    Unsplittable(String),
    UnlikeRaft,
    Undecodable(RecordError),
    Rejected(RecordType, Rejection),
}

pub fn explain(survey: &Survey<'_>, fault: &Fault) -> Result<Vec<Finding>, ReadError> {
    let finding = of_record(survey, fault)?;
    let is_unwitnessed = finding.related_offset.is_none() && survey.node.log.start_offset() > Some(Offset::ZERO);
    let base = survey.node.log.snapshots.iter().find(|snapshot| snapshot.id.end_offset == fault.base);
    let (Cause::Rejected(_, rejection), Some(base)) = (&fault.cause, base.filter(|_| is_unwitnessed)) else {
        return Ok(vec![finding]);
    };
    // Kafka checks a record before it writes it, so cutting the log would likely punish the wrong file.
    let offset = fault.place.offset;
    let message = format!(
        "either the snapshot or the record at offset {offset} is wrong, and the log no longer reaches back to tell: \
         {rejection}"
    );
    let hint = "`kraftlog check` on this node together with another shows whether the snapshot is wrong; do not cut \
        the log before that";
    let doubt = Finding::new(Code::SnapshotDiffers, message).file(&base.file.path).offset(base.last_offset());
    Ok(vec![Finding { at_start: finding.at_start.clone(), ..doubt.hint(hint) }, finding])
}

pub fn of_record(survey: &Survey<'_>, fault: &Fault) -> Result<Finding, ReadError> {
    let RecordPlace { file, position, offset } = &fault.place;
    let (mut finding, is_fatal) = match &fault.cause {
        Cause::Unsplittable(reason) => {
            (Finding::new(Code::MalformedRecord, format!("a batch is malformed: {reason}")), false)
        }
        Cause::UnlikeRaft => {
            let message = "a record has a key, a header or a timestamp of its own, which Raft's records never have";
            (Finding::new(Code::MalformedRecord, message), true)
        }
        Cause::Undecodable(error) => undecodable(error),
        Cause::Rejected(record_type, rejection) => rejected(&survey.node.log, *offset, *record_type, rejection)?,
    };
    if fault.followers > 0 {
        finding.message +=
            &format!(" ({} after it cannot be replayed either)", words::count(fault.followers, "record"));
    }
    finding.hint = finding.hint.replace("POINT", &offset.to_string());
    let finding = finding.place(file, *position).offset(*offset);
    Ok(if *offset < survey.covered() {
        let hint = "keep the newest snapshot: the node cannot start without it";
        finding.starts("Kafka starts from the snapshot, which covers this record").hint(hint)
    } else if !survey.keeps(*offset) {
        survey.past_the_cut(finding)
    } else if survey.is_only_broker() {
        finding.unsure("a broker does not exit, but goes on with a wrong state or never finishes starting")
    } else if is_fatal {
        finding.predict(AtStart::Refuses, "a controller exits when it replays this record")
    } else {
        finding.unsure("a controller may exit, or go on with a wrong state")
    })
}

fn undecodable(error: &RecordError) -> (Finding, bool) {
    let finding = |code| Finding::new(code, format!("a record cannot be decoded: {error}"));
    match error {
        RecordError::UnknownType { .. } => (finding(Code::UnknownRecord), true),
        RecordError::UnknownControlType { .. } | RecordError::NewerVersion { .. } => {
            (finding(Code::UnknownRecord), false)
        }
        RecordError::PreviewFrame => (finding(Code::UnknownRecord).hint("only Kafka 2.8 can read this log"), true),
        _ => (finding(Code::MalformedRecord), true),
    }
}

fn rejected(
    log: &Log,
    offset: Offset,
    record_type: RecordType,
    rejection: &Rejection,
) -> Result<(Finding, bool), ReadError> {
    use Rejection::*;
    let code = match rejection {
        UnknownBroker(_) | WrongBrokerEpoch { .. } => Code::WrongBrokerEpoch,
        UnknownTopicId(_) | UnknownTopicName(_) | UnknownPartition { .. } => Code::UnknownTopic,
        DuplicateTopic { .. } => Code::DuplicateTopic,
        NestedTransaction { .. } | NoTransaction => Code::BadTransaction,
        _ => Code::RejectedRecord,
    };
    let mut finding = Finding::new(code, format!("the {} record does not fit: {rejection}", record_type.short_name()));
    // Kafka looks for duplicates by name only.
    let (mut earlier, mut is_fatal) = (None, stops_controller(rejection));
    log.scan(log.place_before(Offset::ZERO), |entry| {
        let Entry::Batch { batch, .. } = entry else { return Continue(()) };
        let _ = batch.for_each_record(|raw| match (raw.decode().map(|decoded| decoded.record), rejection) {
            (Ok(record), _) if raw.offset < offset && is_contradicted(&record, rejection) => {
                earlier = Some((raw.offset, record.record_type()));
            }
            (Ok(Record::Topic(topic)), DuplicateTopic { name, .. }) if raw.offset == offset => {
                is_fatal = topic.name == *name
            }
            _ => {}
        });
        if batch.last_offset() < offset { Continue(()) } else { Break(()) }
    })?;
    if let Some((at, record_type)) = earlier {
        finding.message += &format!("; it contradicts the {} record at offset {at}", record_type.short_name());
        finding.related_offset = Some(at);
    }
    Ok((finding, is_fatal))
}

/// Whether `record` brought about the state to which a later one does not fit.
fn is_contradicted(record: &Record<'_>, rejection: &Rejection) -> bool {
    use Rejection::*;
    match (rejection, record) {
        (UnknownBroker(id), Record::UnregisterBroker(it)) => it.broker_id == *id,
        (WrongBrokerEpoch { broker, .. }, Record::RegisterBroker(it)) => it.broker_id == *broker,
        (UnknownController(id), Record::UnregisterController(it)) => it.controller_id == *id,
        (UnknownTopicId(id), Record::RemoveTopic(it)) => it.topic_id == *id,
        (UnknownPartition { topic_id: id, .. } | DuplicateTopic { existing: id, .. }, Record::Topic(it)) => {
            it.topic_id == *id
        }
        (UnknownAcl(id), Record::RemoveAccessControlEntry(it)) => it.id == *id,
        (DuplicateAcl(id), Record::AccessControlEntry(it)) => it.id == *id,
        (UnknownUser { name, mechanism }, Record::RemoveUserScramCredential(it)) => {
            it.name == *name && it.mechanism == *mechanism
        }
        (ProducerIdsGoBack { .. }, Record::ProducerIds(_))
        | (NestedTransaction { .. }, Record::BeginTransaction(_))
        | (NoTransaction, Record::EndTransaction(_) | Record::AbortTransaction(_)) => true,
        _ => false,
    }
}
