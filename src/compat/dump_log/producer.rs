//! A partition's producer state (`.snapshot`) and aborted transactions (`.txnindex`).

use super::frame::rewind_sequence;
use super::input::Input;
use super::output::say;
use super::{DumpError, Findings, Sink};
use crate::disk::producers::{Producer, decode_snapshot};
use crate::record::field::{Field, Layout};
use crate::record::message::message;
use crate::wire::Reader;

const FIXED: Layout = Layout { version: 0, flexible: false };

message! {
    struct Aborted {
        version: i16;
        producer_id: i64;
        first_offset: i64;
        last_offset: i64;
        last_stable_offset: i64;
    }
}

/// Bytes after the last whole entry are ignored, as in Kafka.
pub fn dump_aborted(input: &Input, sink: Sink<'_>) -> Result<(), DumpError> {
    const ENTRY_BYTES: usize = 34;
    let bytes = input.read_all()?;
    let entries =
        bytes.as_chunks::<ENTRY_BYTES>().0.iter().flat_map(|entry| Aborted::read(&mut Reader::new(entry), FIXED));
    if let Some((index, entry)) = entries.clone().enumerate().find(|(_, entry)| entry.version != 0) {
        return Err(input.damaged((index * ENTRY_BYTES) as u64, format!("an entry has version {}", entry.version)));
    }
    for Aborted { producer_id, first_offset, last_offset, last_stable_offset, .. } in entries {
        let offsets = format!("firstOffset: {first_offset} lastOffset: {last_offset}");
        say(sink, format!("version: 0 producerId: {producer_id} {offsets} lastStableOffset: {last_stable_offset}"))?;
    }
    Ok(())
}

pub fn dump_snapshot(input: &Input, sink: Sink<'_>, findings: &mut Findings) -> Result<(), DumpError> {
    match decode_snapshot(&input.read_all()?) {
        Ok(snapshot) => snapshot.producers.iter().try_for_each(|producer| say(sink, describe(producer))),
        Err(complaint) => {
            findings.skipped = Some(complaint);
            Ok(())
        }
    }
}

fn describe(producer: &Producer<'_>) -> String {
    let Producer { id, epoch, last_sequence, last_offset, offset_delta, timestamp, coordinator_epoch, .. } = *producer;
    let transaction = match producer.current_txn_first_offset {
        ..0 => "OptionalLong.empty".into(),
        offset => format!("OptionalLong[{offset}]"),
    };
    let state = format!(
        "producerId: {id} producerEpoch: {epoch} coordinatorEpoch: {coordinator_epoch} \
         currentTxnFirstOffset: {transaction} lastTimestamp: {timestamp}"
    );
    if last_offset < 0 {
        return state;
    }
    let first_sequence = rewind_sequence(last_sequence, offset_delta);
    format!(
        "{state} firstSequence: {first_sequence} lastSequence: {last_sequence} lastOffset: {last_offset} \
         offsetDelta: {offset_delta} timestamp: {timestamp}"
    )
}
