//! What surrounds a record's fields: a data record's frame, and a control record's key.

use super::field::{Field, FieldError, Layout};
use super::json::Json;
use super::metadata::{Config, PartitionChange};
use super::secret::{REDACTED, Secrets, is_secret_config};
use super::{Record, RecordType};
use crate::release::Vendor;
use crate::wire::{Fault, Reader, Uuid, put_unsigned_varint};

const FRAME_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RecordError {
    #[error("it has frame version 0, which only Kafka 2.8's KRaft preview wrote and no later release reads")]
    PreviewFrame,
    #[error("it has frame version {0}, so it is not a metadata record")]
    UnknownFrame(u32),
    #[error("it is too short to be a metadata record")]
    Unframed,
    #[error("its type, {key}, is unknown")]
    UnknownType { key: u32, version: u32 },
    /// Only [`Self::in_log_of`] gives it.
    #[error("it is {vendor}'s own, of type {key} and version {version}")]
    Foreign { vendor: Vendor, key: u32, version: u32 },
    #[error("its control type, {key}, is not one of Raft's")]
    UnknownControlType { key: i16 },
    #[error("it is version {version} of {}, and the newest known is {}", record_type.name(), record_type.newest_version())]
    NewerVersion { record_type: RecordType, version: u32 },
    #[error("it is a malformed {} (version {version}): {error}", record_type.name())]
    Malformed { record_type: RecordType, version: i16, error: FieldError },
}

impl RecordError {
    /// Tells a vendor's own record from an unknown one. `declared` is the vendor whose feature the log sets.
    pub fn in_log_of(self, declared: Option<Vendor>) -> Self {
        let Self::UnknownType { key, version } = self else { return self };
        Vendor::with_record_type(key, declared).map_or(self, |vendor| Self::Foreign { vendor, key, version })
    }

    /// Whether the record may be sound, and only written by a release that we do not know. That is no reason for a cut.
    pub fn is_unknown(&self) -> bool {
        !matches!(self, Self::UnknownFrame(_) | Self::Unframed | Self::Malformed { .. })
    }
}

/// The api key of a data record, read without decoding it.
#[inline]
pub fn data_key(value: &[u8]) -> Option<u16> {
    match *value {
        [1, key @ 0..0x80, ..] => Some(key.into()),
        _ => None,
    }
}

/// The version and the fields' bytes, if `value` is of this type and of a known version.
#[inline]
fn body_of(record_type: RecordType, value: &[u8]) -> Option<(i16, Reader<'_>)> {
    let [1, key, version, body @ ..] = value else { return None };
    let version = i16::from(*version);
    let is_known = u16::from(*key) == record_type.key() && version <= record_type.newest_version();
    is_known.then(|| (version, Reader::new(body)))
}

/// The topic and the number of the partition that a PartitionChange is about, read without decoding it.
///
/// The bytes that it also returns are the rest of the record: its tagged fields.
#[inline]
pub fn peek_partition_change(value: &[u8]) -> Option<(Uuid, i32, &[u8])> {
    let (_, mut body) = body_of(RecordType::PartitionChange, value)?;
    let index = body.i32().ok()?;
    Some((Uuid::from_bytes(body.array().ok()?), index, body.rest()))
}

/// Decodes a sound record of this type over a default one, and returns its version.
///
/// It is for the records about partitions, which are by far the commonest. The general path copies a record several times.
#[inline(always)]
pub fn read_in_place<'a>(record_type: RecordType, value: &'a [u8], record: &mut impl Field<'a>) -> Option<i16> {
    let (version, mut body) = body_of(record_type, value)?;
    record.read_in_place(&mut body, Layout::flexible(version)).ok()?;
    body.rest().is_empty().then_some(version)
}

impl Config<'_> {
    /// Whether it sets a value that [`is_secret_config`].
    pub fn is_secret(&self) -> bool {
        self.value.as_ref().is_some_and(|value| is_secret_config(self.resource_type, &self.name, value))
    }
}

/// A record and the version at which it is encoded.
#[derive(Debug, Clone, PartialEq)]
pub struct Versioned<'a> {
    pub record: Record<'a>,
    pub version: i16,
}

impl<'a> Versioned<'a> {
    pub fn new(record: Record<'a>, version: i16) -> Self {
        Self { record, version }
    }

    /// Decodes the value of a record in a data batch.
    #[inline(always)]
    pub fn decode_data(value: &'a [u8]) -> Result<Self, RecordError> {
        let mut change = PartitionChange::default();
        match read_in_place(RecordType::PartitionChange, value, &mut change) {
            Some(version) => Ok(Self { record: Record::PartitionChange(change), version }),
            None => Self::decode_any_data(value),
        }
    }

    fn decode_any_data(value: &'a [u8]) -> Result<Self, RecordError> {
        let mut reader = Reader::new(value);
        let mut number = || reader.unsigned_varint().map_err(|_| RecordError::Unframed);
        match number()? {
            FRAME_VERSION => {}
            0 => return Err(RecordError::PreviewFrame),
            other => return Err(RecordError::UnknownFrame(other)),
        }
        let (key, version) = (number()?, number()?);
        let record_type = RecordType::from_data_key(key).ok_or(RecordError::UnknownType { key, version })?;
        Self::decode_body(record_type, version, reader).or_else(|error| {
            let former = record_type.former_layout().ok_or(error)?;
            Self::decode_body(former, version, reader).or(Err(error))
        })
    }

    /// Decodes the key and value of a record in a control batch.
    pub fn decode_control(key: &[u8], value: &'a [u8]) -> Result<Self, RecordError> {
        let unframed = |_: Fault| RecordError::Unframed;
        let mut key = Reader::new(key);
        let key = key.i16().and_then(|_key_version| key.i16()).map_err(unframed)?;
        let record_type = RecordType::from_control_key(key).ok_or(RecordError::UnknownControlType { key })?;
        let version = Reader::new(value).u16().map_err(unframed)?;
        Self::decode_body(record_type, version.into(), Reader::new(value))
    }

    #[inline]
    fn decode_body(record_type: RecordType, version: u32, mut reader: Reader<'a>) -> Result<Self, RecordError> {
        if version > record_type.newest_version() as u32 {
            return Err(RecordError::NewerVersion { record_type, version });
        }
        let version = version as i16;
        let malformed = |error| RecordError::Malformed { record_type, version, error };
        let record = Record::read_body(record_type, version, &mut reader).map_err(malformed)?;
        reader.finish().map_err(|fault| malformed(fault.into()))?;
        Ok(Self { record, version })
    }

    pub fn record_type(&self) -> RecordType {
        self.record.record_type()
    }

    /// The record's key in a batch: four bytes for a control record, and null for a data record.
    pub fn key(&self) -> Option<[u8; 4]> {
        let record_type = self.record_type();
        record_type.is_control().then(|| u32::from(record_type.key()).to_be_bytes())
    }

    /// Appends the record's value in a batch. Fields that its version lacks are left out.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let record_type = self.record_type();
        if !record_type.is_control() {
            for number in [FRAME_VERSION.into(), record_type.key().into(), self.version as u64] {
                put_unsigned_varint(out, number);
            }
        }
        self.record.write_body(self.version, out);
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// Appends the fields as one object: the `data` of kafka-dump-log's payload.
    #[inline]
    pub fn data_json(&self, json: &mut Json) {
        match &self.record {
            Record::Config(config) if json.secrets == Secrets::Hide && config.is_secret() => {
                let hidden = Config { value: Some(REDACTED.into()), ..config.clone() };
                Record::Config(hidden).body_json(self.version, json);
            }
            record => record.body_json(self.version, json),
        }
    }

    /// Appends `"type":…,"version":…,"data":…`: kafka-dump-log's payload without its braces.
    #[inline]
    pub fn payload_json(&self, json: &mut Json) {
        json.raw("\"type\":\"");
        json.raw(self.record_type().name());
        json.raw("\",\"version\":");
        json.integer(self.version);
        json.raw(",\"data\":");
        self.data_json(json);
    }

    pub fn into_owned(self) -> Versioned<'static> {
        Versioned { record: self.record.into_owned(), version: self.version }
    }
}
