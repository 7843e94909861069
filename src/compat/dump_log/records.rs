//! The records of a magic 2 batch, as strictly as Kafka reads them.

use super::frame::{Reason, advance_sequence};
use crate::log::batch::{Batch, HEADER_BYTES, LOG_APPEND_TIME, RawRecord};
use crate::log::codec::Codec;
use crate::wire::{Fault, Offset, Reader};

pub struct DataRecord<'a> {
    pub raw: RawRecord<'a>,
    pub timestamp: i64,
    pub sequence: i32,
}

/// Visits the records that Kafka would yield before it throws.
#[inline]
pub fn for_each(
    batch: &Batch<'_>,
    size: usize,
    visit: impl FnMut(&DataRecord<'_>) -> Result<(), Reason>,
) -> Result<(), Reason> {
    match batch.count() {
        _ if size < HEADER_BYTES => return Err("the batch is smaller than a header".into()),
        0 => return Ok(()),
        count @ ..0 => return Err(format!("the batch claims {count} records")),
        _ => {}
    }
    let payload = batch.payload().map_err(|error| error.to_string())?;
    // Kafka unpacks all of a compressed batch before it yields the first record.
    if batch.codec() != Ok(Codec::None) {
        walk(batch, &payload, |_| Ok(()))?;
    }
    walk(batch, &payload, visit)
}

#[inline]
fn walk(
    batch: &Batch<'_>,
    payload: &[u8],
    mut visit: impl FnMut(&DataRecord<'_>) -> Result<(), Reason>,
) -> Result<(), Reason> {
    let (count, base_sequence, base_timestamp) = (batch.count(), batch.base_sequence(), batch.base_timestamp().0);
    let append_time = (batch.attributes() & LOG_APPEND_TIME != 0).then(|| batch.max_timestamp().0);
    // Placed at 0, each record's offset is its delta.
    let mut records = batch.placed_at(Offset::ZERO).records(payload);
    for number in 1..=count {
        let malformed = |fault: Fault| format!("record {number} of the batch's {count} is malformed: {fault}");
        let mut raw = records.next().unwrap_or(Err(Fault::Truncated)).map_err(malformed)?;
        if raw.headers != [0] {
            for_each_header_key(raw.headers, |_| ()).map_err(malformed)?;
        }
        if number == count && records.next().is_some() {
            return Err(format!("bytes are left over after the batch's {count} records"));
        }
        let sequence = if base_sequence < 0 { -1 } else { advance_sequence(base_sequence, raw.offset.0 as i32) };
        raw.offset = Offset(raw.offset.0.wrapping_add(batch.base_offset.0));
        let timestamp = append_time.unwrap_or(base_timestamp.wrapping_add(raw.timestamp_delta));
        visit(&DataRecord { raw, timestamp, sequence })?;
    }
    Ok(())
}

pub fn for_each_header_key(headers: &[u8], mut visit: impl FnMut(&[u8])) -> Result<(), Fault> {
    let mut reader = Reader::new(headers);
    for _ in 0..u32::try_from(reader.varint()?).map_err(|_| Fault::NegativeLength)? {
        visit(reader.varint_bytes()?.ok_or(Fault::NegativeLength)?);
        reader.varint_bytes()?;
    }
    reader.finish()
}
