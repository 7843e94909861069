//! `--remote-log-metadata-decoder`: the records of `__remote_log_metadata`, which say what tiered storage holds.
//!
//! Kafka makes a Java object of each record and prints that. So the output is no JSON, and a record that such an object
//! refuses gets the refusal in its place.

use std::collections::BTreeMap;
use std::fmt;

use super::envelope::Envelope;
use crate::record::field::{Field, Layout};
use crate::record::message::message;
use crate::record::{Bytes, Json, Text};
use crate::wire::Uuid;
use crate::words;

/// State 0 comes first.
const SEGMENT_STATES: [&str; 4] =
    ["COPY_SEGMENT_STARTED", "COPY_SEGMENT_FINISHED", "DELETE_SEGMENT_STARTED", "DELETE_SEGMENT_FINISHED"];
const DELETION_STATES: [&str; 3] = ["DELETE_PARTITION_MARKED", "DELETE_PARTITION_STARTED", "DELETE_PARTITION_FINISHED"];

/// What the JVM says when Kafka's tool meets a record without a value.
const NO_VALUE: &str = "Cannot invoke \"java.nio.ByteBuffer.remaining()\" because the return value of \
    \"org.apache.kafka.common.record.internal.Record.value()\" is null";

message! {
    struct Partition {
        name: Text<'a>;
        id: Uuid;
        partition: i32;
    }

    struct SegmentId {
        partition: Partition<'a>;
        id: Uuid;
    }

    struct EpochStart {
        leader_epoch: i32;
        offset: i64;
    }

    struct Segment {
        id: SegmentId<'a>;
        start_offset: i64;
        end_offset: i64;
        broker_id: i32;
        max_timestamp_ms: i64;
        event_timestamp_ms: i64;
        leader_epochs: Vec<EpochStart<'a>>;
        size_bytes: i32;
        custom_metadata: Option<Bytes<'a>>;
        state: i8;
        has_no_transaction_index: bool, tag 0;
    }

    struct SegmentUpdate {
        id: SegmentId<'a>;
        broker_id: i32;
        event_timestamp_ms: i64;
        custom_metadata: Option<Bytes<'a>>;
        state: i8;
    }

    struct PartitionDeletion {
        partition: Partition<'a>;
        broker_id: i32;
        event_timestamp_ms: i64;
        state: i8;
    }

    struct SegmentSnapshot {
        id: Uuid;
        start_offset: i64;
        end_offset: i64;
        broker_id: i32;
        max_timestamp_ms: i64;
        event_timestamp_ms: i64;
        leader_epochs: Vec<EpochStart<'a>>;
        size_bytes: i32;
        custom_metadata: Option<Bytes<'a>>;
        state: i8;
        has_no_transaction_index: bool, tag 0;
    }
}

pub fn print(offset: i64, value: Option<&[u8]>, out: &mut Json) {
    let described = value.ok_or_else(|| NO_VALUE.to_owned()).and_then(describe);
    out.raw(&described.unwrap_or_else(|reason| format!("Error at offset {offset}, skipping. {reason}")));
}

fn describe(value: &[u8]) -> Result<String, String> {
    let envelope = Envelope::open(value)?;
    match envelope.key {
        0 => segment(&decode(envelope)?),
        1 => update(&decode(envelope)?),
        2 => deletion(&decode(envelope)?),
        3 => snapshot(&decode(envelope)?),
        _ => Err(envelope.unknown_type()),
    }
}

/// Each type has only version 0.
fn decode<'a, T: Field<'a>>(envelope: Envelope<'a>) -> Result<T, String> {
    let layout = Layout::flexible(envelope.version);
    envelope.read(T::KIND, 0, |body| T::read(body, layout))
}

fn segment(record: &Segment<'_>) -> Result<String, String> {
    let Segment { id, start_offset, end_offset, broker_id, max_timestamp_ms, event_timestamp_ms, .. } = record;
    let Segment { size_bytes, has_no_transaction_index, .. } = record;
    if *start_offset < 0 {
        return Err(format!(
            "Unexpected start offset = {start_offset}. StartOffset for a remote segment cannot be negative"
        ));
    }
    if end_offset < start_offset {
        return Err(format!(
            "Unexpected end offset = {end_offset}. \
             EndOffset for a remote segment cannot be less than startOffset = {start_offset}"
        ));
    }
    let epochs = leader_epochs(&record.leader_epochs)?;
    let (state, custom) = (segment_state(record.state)?, custom_metadata(&record.custom_metadata));
    Ok(format!(
        "RemoteLogSegmentMetadata{{remoteLogSegmentId={id}, startOffset={start_offset}, endOffset={end_offset}, \
         brokerId={broker_id}, maxTimestampMs={max_timestamp_ms}, eventTimestampMs={event_timestamp_ms}, \
         segmentLeaderEpochs={epochs}, segmentSizeInBytes={size_bytes}, customMetadata={custom}, state={state}, \
         txnIdxEmpty={has_no_transaction_index}}}"
    ))
}

fn update(record: &SegmentUpdate<'_>) -> Result<String, String> {
    let SegmentUpdate { id, broker_id, event_timestamp_ms, .. } = record;
    let (state, custom) = (segment_state(record.state)?, custom_metadata(&record.custom_metadata));
    Ok(format!(
        "RemoteLogSegmentMetadataUpdate{{remoteLogSegmentId={id}, customMetadata={custom}, state={state}, \
         eventTimestampMs={event_timestamp_ms}, brokerId={broker_id}}}"
    ))
}

fn deletion(record: &PartitionDeletion<'_>) -> Result<String, String> {
    let PartitionDeletion { partition, broker_id, event_timestamp_ms, .. } = record;
    // This exception has no message.
    let state = DELETION_STATES.get(record.state as usize).ok_or("null")?;
    Ok(format!(
        "RemotePartitionDeleteMetadata{{topicPartition={partition}, state={state}, \
         eventTimestampMs={event_timestamp_ms}, brokerId={broker_id}}}"
    ))
}

fn snapshot(record: &SegmentSnapshot<'_>) -> Result<String, String> {
    let SegmentSnapshot { id, start_offset, end_offset, max_timestamp_ms, .. } = record;
    let SegmentSnapshot { size_bytes, has_no_transaction_index, .. } = record;
    let (state, custom) = (segment_state(record.state)?, custom_metadata(&record.custom_metadata));
    let epochs = leader_epochs(&record.leader_epochs)?;
    Ok(format!(
        "RemoteLogSegmentMetadataSnapshot{{segmentId={id}, startOffset={start_offset}, endOffset={end_offset}, \
         maxTimestampMs={max_timestamp_ms}, segmentLeaderEpochs={epochs}, segmentSizeInBytes={size_bytes}, \
         customMetadata={custom}, state={state}, txnIdxEmpty={has_no_transaction_index}}}"
    ))
}

fn segment_state(id: i8) -> Result<&'static str, &'static str> {
    SEGMENT_STATES.get(id as usize).copied().ok_or("state can not be null")
}

/// Sorted by epoch. Of two entries for one epoch, the later wins.
fn leader_epochs(entries: &[EpochStart<'_>]) -> Result<String, &'static str> {
    if entries.is_empty() {
        return Err("segmentLeaderEpochs can not be null or empty");
    }
    let starts: BTreeMap<i32, i64> = entries.iter().map(|entry| (entry.leader_epoch, entry.offset)).collect();
    Ok(format!("{{{}}}", words::join(starts.iter().map(|(epoch, offset)| format!("{epoch}={offset}")), ", ")))
}

fn custom_metadata(bytes: &Option<Bytes<'_>>) -> String {
    match bytes {
        Some(Bytes(bytes)) => format!("Optional[CustomMetadata{{{} bytes}}]", bytes.len()),
        None => "Optional.empty".into(),
    }
}

impl fmt::Display for Partition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}-{}", self.id, &*self.name, self.partition)
    }
}

impl fmt::Display for SegmentId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RemoteLogSegmentId{{topicIdPartition={}, id={}}}", self.partition, self.id)
    }
}
