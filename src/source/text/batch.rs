//! Builds one batch again from its lines, and holds it against the CRC that the text gives.

use serde_json::error::Category;

use super::hidden::{Control, Guesser, Place};
use super::line::{BatchLine, Content, RecordLine};
use crate::files::limits::TEXT_BATCH_BYTES;
use crate::log::batch::mark_as_inexact;
use crate::log::from_text::{BadLine, LineFault, Unshown};
use crate::log::{Batch, BatchBuilder};
use crate::record::from_json::encode::Encoder;
use crate::record::from_json::value::{Object, Value};
use crate::record::{RecordType, Versioned};
use crate::wire::put_unsigned_varint;

/// Raft puts at most three into one batch.
const MOST_CONTROL_RECORDS: i32 = 16;
/// People filter NoOps out of a dump. So many in one batch are put back, if the CRC then agrees.
const MOST_RESTORED_NO_OPS: i32 = 4;
const NO_OP: &[u8] = &[1, RecordType::NoOp.key() as u8, 0, 0];

/// A batch whose lines are being read.
pub struct OpenBatch {
    pub header: BatchLine,
    /// The number of the batch's own line.
    pub line: u64,
    data: BatchBuilder,
    control: Vec<Control>,
    record_lines: Vec<u64>,
    restored_no_ops: i32,
    /// Whether a record stands in for one whose bytes the text does not give.
    has_stand_in: bool,
    /// The first. The batch is then lost, as it is when a byte of a file is wrong.
    fault: Option<BadLine>,
}

pub struct Rebuilt {
    pub bytes: Vec<u8>,
    /// The number of each record's line.
    pub record_lines: Vec<u64>,
    /// Whether the text is whole, and yet is not what the log held.
    pub is_altered: bool,
    pub unshown: Unshown,
}

impl BatchLine {
    /// Raft never compacts, so its batches have every offset.
    pub fn is_possible(&self) -> bool {
        let span = self.last_offset.0.checked_sub(self.base_offset.0);
        let most_records = if self.is_control { MOST_CONTROL_RECORDS } else { i32::MAX };
        (1..=most_records).contains(&self.count)
            && span == Some(i64::from(self.count) - 1)
            && (0..i64::MAX).contains(&self.last_offset.0)
            && self.base_offset.0 >= 0
    }

    pub fn build(&self, records: &mut BatchBuilder) -> Vec<u8> {
        let mut bytes = Vec::new();
        records.finish(self.base_offset, self.epoch, self.timestamp, &mut bytes);
        bytes
    }

    /// Whether these are the very bytes that the line speaks of.
    pub fn describes(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && Batch::spanning(bytes).is_some_and(|batch| batch.crc() == self.crc)
    }
}

impl OpenBatch {
    pub fn new(header: BatchLine, line: u64) -> Self {
        let (data, control, record_lines) = Default::default();
        Self { header, line, data, control, record_lines, restored_no_ops: 0, has_stand_in: false, fault: None }
    }

    fn count(&self) -> i32 {
        self.record_lines.len() as i32
    }

    pub fn is_full(&self) -> bool {
        self.count() == self.header.count
    }

    pub fn fail(&mut self, number: u64, fault: LineFault) {
        self.fault.get_or_insert(BadLine { number, fault });
    }

    pub fn add(&mut self, record: &RecordLine<'_>, line: u64, guesser: &mut Guesser) {
        if self.fault.is_none()
            && let Err(fault) = self.try_add(record, line, guesser)
        {
            self.fail(line, fault);
        }
    }

    fn try_add(&mut self, record: &RecordLine<'_>, line: u64, guesser: &mut Guesser) -> Result<(), LineFault> {
        if let Some(offset) = record.offset {
            let due = self.header.base_offset + i64::from(self.count());
            if !(due..=self.header.last_offset).contains(&offset) {
                return Err(LineFault::LinesMissing);
            }
            self.restore_no_ops((offset - due) as i32, line)?;
        }
        match (&record.content, self.header.is_control) {
            (Content::Data(json), false) => {
                let value = data_record(json)?;
                guesser.see_data(&value);
                self.data.push_encoded(None, &value);
            }
            (Content::NotDecoded(reason), false) => {
                self.data.push_encoded(None, &record_of_unknown_type(reason).ok_or(LineFault::NotDecoded)?);
                self.has_stand_in = true;
            }
            (Content::Control(record_type, json), true) => {
                let record = control_record(*record_type, json)?;
                guesser.see_control(&record);
                self.control.push(Control::Shown(Box::new(record)));
            }
            (Content::ControlType(record_type), true) => self.control.push(Control::Hidden(*record_type)),
            (Content::Other, _) => return Err(LineFault::Broken),
            // The record belongs to a later batch, whose own line is gone.
            _ => return Err(LineFault::LinesMissing),
        }
        self.record_lines.push(line);
        if self.data.size() > TEXT_BATCH_BYTES { Err(LineFault::TooLarge) } else { Ok(()) }
    }

    fn restore_no_ops(&mut self, count: i32, line: u64) -> Result<(), LineFault> {
        if count > 0 && self.header.is_control || count > MOST_RESTORED_NO_OPS - self.restored_no_ops {
            return Err(LineFault::LinesMissing);
        }
        for _ in 0..count {
            self.data.push_encoded(None, NO_OP);
            self.record_lines.push(line);
        }
        self.restored_no_ops += count;
        Ok(())
    }

    /// `lack` is what to report if records are missing.
    pub fn finish(mut self, place: Place, lack: BadLine, guesser: &mut Guesser) -> Result<Rebuilt, BadLine> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        let header = self.header;
        if header.is_control && self.control.is_empty() && !place.shows_record_metadata {
            self.control = vec![Control::Hidden(None); header.count as usize];
            self.record_lines = vec![self.line; header.count as usize];
        }
        self.restore_no_ops(header.count - self.count(), self.line).map_err(|_| lack)?;
        let mut unshown = Unshown::default();
        let mut bytes = match header.is_control {
            true => guesser.control_batch(&header, self.control, place, &mut unshown),
            false => header.build(&mut self.data),
        };
        let mut is_altered = false;
        if !header.describes(&bytes) {
            if self.restored_no_ops > 0 {
                return Err(lack);
            }
            unshown.unchecked_batches = header.is_compressed.into();
            is_altered = unshown == Unshown::default() && !self.has_stand_in;
            mark_as_inexact(&mut bytes, header.count);
        }
        Ok(Rebuilt { bytes, record_lines: self.record_lines, is_altered, unshown })
    }
}

fn object(json: &str) -> Result<Object<'_>, LineFault> {
    match Value::parse(json) {
        Ok(Value::Object(object)) => Ok(object),
        Err(error) if error.classify() == Category::Data => Err(LineFault::UnknownRecord),
        _ => Err(LineFault::Broken),
    }
}

fn encode(record_type: RecordType, version: Option<i16>, data: &Object<'_>) -> Result<Vec<u8>, LineFault> {
    let version = version.filter(|version| *version >= 0).ok_or(LineFault::UnknownRecord)?;
    let (encoder, mut value) = (Encoder { record_type, version, allows_placeholders: true }, Vec::new());
    encoder.record(data, &mut value).map_err(|_| LineFault::UnknownRecord)?;
    Ok(value)
}

fn data_record(json: &str) -> Result<Vec<u8>, LineFault> {
    let payload = object(json)?;
    let record_type = RecordType::ALL.iter().find(|known| Some(known.name()) == payload.text("type"));
    match (record_type, payload.get("data")) {
        (Some(known), Some(Value::Object(data))) if !known.is_control() => encode(*known, payload.int("version"), data),
        _ => Err(LineFault::UnknownRecord),
    }
}

fn control_record(record_type: RecordType, json: &str) -> Result<Versioned<'static>, LineFault> {
    let data = object(json)?;
    let value = encode(record_type, data.int("version"), &data)?;
    let record = Versioned::decode_control(&u32::from(record_type.key()).to_be_bytes(), &value);
    record.map(Versioned::into_owned).map_err(|_| LineFault::UnknownRecord)
}

/// The frame of a record whose type neither the tool nor we know, so that it is reported as it is in a file.
fn record_of_unknown_type(reason: &str) -> Option<Vec<u8>> {
    let key: u32 = reason.rsplit_once("Unknown metadata id ")?.1.parse().ok()?;
    if RecordType::from_data_key(key).is_some() {
        return None;
    }
    let mut value = Vec::new();
    for number in [1, key.into(), 0] {
        put_unsigned_varint(&mut value, number);
    }
    Some(value)
}
