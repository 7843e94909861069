//! Writes one record anew. It walks the record's schema, so it meets every field that the declaration has.

use super::StandIns;
use super::stand_ins::Sort;
use crate::log::RawRecord;
use crate::record::codes::{ACL_RESOURCE, CONFIG_RESOURCE};
use crate::record::field::{Field, FieldError, Layout};
use crate::record::schema::{FieldSpec, Kind};
use crate::record::{Bytes, Record, RecordError, RecordType, Text, Versioned};
use crate::wire::{Reader, put_unsigned_varint};

const FRAME_VERSION: u64 = 1;
/// The frame version, the type and the record's version.
const FRAME_NUMBERS: usize = 3;

pub struct Rewritten {
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    /// What could not be decoded, and so is missing.
    pub left_out: Option<&'static str>,
}

pub fn rewrite(raw: &RawRecord<'_>, stand_ins: &mut StandIns) -> Rewritten {
    let decoded = match raw.decode() {
        Ok(decoded) => decoded,
        Err(error) => return emptied(raw, error),
    };
    let mut walk = Walk { record: &decoded, stand_ins, entity_type: String::new(), has_unknown_tag: false };
    let Ok(value) = walk.record(raw.value_bytes()) else { return emptied(raw, RecordError::Unframed) };
    let left_out = match raw.key {
        Some(_) if !raw.is_control => Some("the key of a record"),
        _ if walk.has_unknown_tag => Some("a tagged field that kraftlog does not know"),
        _ => None,
    };
    let key = raw.key.map(|_| decoded.key().map(Vec::from).unwrap_or_default());
    Rewritten { key, value: Some(value), left_out }
}

/// A record without content, which keeps its offset and fails to decode for the same reason.
fn emptied(raw: &RawRecord<'_>, error: RecordError) -> Rewritten {
    let of_type = |record_type: RecordType, version| Some((u32::from(record_type.key()), version));
    let type_and_version = match error {
        RecordError::UnknownType { key, version } | RecordError::Foreign { key, version, .. } => Some((key, version)),
        RecordError::UnknownControlType { key } => Some((u32::from(key as u16), 0)),
        RecordError::NewerVersion { record_type, version } => of_type(record_type, version),
        RecordError::Malformed { record_type, version, .. } => of_type(record_type, version as u32),
        RecordError::PreviewFrame | RecordError::UnknownFrame(_) | RecordError::Unframed => None,
    };
    let (mut key, mut value) = (Vec::new(), Vec::new());
    match (type_and_version, error) {
        (Some((number, version)), _) if raw.is_control => {
            key.extend(number.to_be_bytes());
            value.extend((version as u16).to_be_bytes());
        }
        (Some((number, version)), _) => {
            for part in [FRAME_VERSION, number.into(), version.into()] {
                put_unsigned_varint(&mut value, part);
            }
        }
        (None, RecordError::PreviewFrame) => value.push(0),
        (None, RecordError::UnknownFrame(_)) => value.push(FRAME_VERSION as u8 + 1),
        (None, _) => {}
    }
    let left_out = Some("the content of a record that kraftlog cannot decode");
    Rewritten { key: raw.key.map(|_| key), value: raw.value.map(|_| value), left_out }
}

struct Walk<'w> {
    record: &'w Versioned<'w>,
    stand_ins: &'w mut StandIns,
    /// Of the quota's entity that is being written.
    entity_type: String,
    has_unknown_tag: bool,
}

impl Walk<'_> {
    fn record(&mut self, bytes: &[u8]) -> Result<Vec<u8>, FieldError> {
        let (mut reader, mut out) = (Reader::new(bytes), Vec::with_capacity(bytes.len()));
        let record_type = self.record.record_type();
        if !record_type.is_control() {
            for _ in 0..FRAME_NUMBERS {
                copy_varint(&mut reader, &mut out)?;
            }
        }
        self.fields(record_type.fields(), &mut reader, &mut out)?;
        Ok(out)
    }

    fn fields(&mut self, fields: &[FieldSpec], reader: &mut Reader<'_>, out: &mut Vec<u8>) -> Result<(), FieldError> {
        let version = self.record.version;
        for field in fields.iter().filter(|field| field.tag.is_none() && field.since <= version) {
            self.value(field.name, field.kind, reader, out)?;
        }
        for _ in 0..copy_varint(reader, out)? {
            let (tag, size) = (copy_varint(reader, out)?, reader.unsigned_varint()?);
            let mut content = Vec::new();
            if let Some(field) = fields.iter().find(|field| field.tag == Some(tag)) {
                self.value(field.name, field.kind, reader, &mut content)?;
            } else {
                self.has_unknown_tag |= !reader.take(size as usize)?.is_empty();
            }
            put_unsigned_varint(out, content.len() as u64);
            out.append(&mut content);
        }
        Ok(())
    }

    fn value(&mut self, name: &str, kind: Kind, reader: &mut Reader<'_>, out: &mut Vec<u8>) -> Result<(), FieldError> {
        let layout = Layout::flexible(self.record.version);
        match kind {
            Kind::Bool | Kind::Int8 => out.extend(reader.take(1)?),
            Kind::Int16 | Kind::Uint16 => out.extend(reader.take(2)?),
            Kind::Int32 => out.extend(reader.take(4)?),
            Kind::Int64 | Kind::Float64 => out.extend(reader.take(8)?),
            Kind::Uuid => out.extend(reader.take(16)?),
            Kind::Text => {
                let text = Option::<Text<'_>>::read(reader, layout)?;
                text.map(|text| Text::from(self.text(name, &text))).write(out, layout);
            }
            Kind::Bytes => {
                let secret = Option::<Bytes<'_>>::read(reader, layout)?;
                let other = |Bytes(secret)| self.stand_ins.secret_bytes(&secret).take(secret.len()).collect::<Vec<_>>();
                secret.map(|secret| Bytes(other(secret).into())).write(out, layout);
            }
            Kind::List(item) => {
                // The count is stored as one more, and anything below 1 is a null list.
                for _ in 1..copy_varint(reader, out)? as i32 {
                    self.value(name, *item, reader, out)?;
                }
            }
            Kind::Struct(fields) => self.fields(fields, reader, out)?,
        }
        Ok(())
    }

    /// `field` is the name in Kafka's JSON.
    fn text(&mut self, field: &str, text: &str) -> String {
        let stand_ins = &mut *self.stand_ins;
        match (&self.record.record, field) {
            (_, "host") => stand_ins.of(Sort::Host, text),
            (_, "rack") => stand_ins.of(Sort::Rack, text),
            (_, "principal" | "owner" | "requester" | "renewers") => stand_ins.principal(text),
            (Record::Topic(_), "name") | (_, "topicName") => stand_ins.of(Sort::Topic, text),
            (
                Record::UserScramCredential(_)
                | Record::RemoveUserScramCredential(_)
                | Record::FormerUserScramCredential(_),
                "name",
            ) => stand_ins.of(Sort::User, text),
            (Record::Config(config), "resourceName") => match &*CONFIG_RESOURCE.name(config.resource_type) {
                "TOPIC" => stand_ins.of(Sort::Topic, text),
                "GROUP" => stand_ins.of(Sort::Group, text),
                "BROKER" | "BROKER_LOGGER" if text.parse::<i32>().is_ok() => text.to_owned(),
                _ => stand_ins.of(Sort::Text, text),
            },
            (Record::Config(_), "name") => stand_ins.config_key(text),
            (Record::Config(config), "value") => stand_ins.config_value(config.resource_type, &config.name, text),
            (Record::AccessControlEntry(acl), "resourceName") => acl_resource(acl.resource_type, text, stand_ins),
            (Record::AccessControl(acl), "resourceName") => acl_resource(acl.resource_type, text, stand_ins),
            (_, "entityType") => {
                text.clone_into(&mut self.entity_type);
                stand_ins.unless_kafkas(text)
            }
            (_, "entityName") => match &*self.entity_type {
                "user" => stand_ins.of(Sort::User, text),
                "ip" => stand_ins.of(Sort::Host, text),
                _ => stand_ins.of(Sort::Client, text),
            },
            // Of a listener, a feature, a transaction or a quota.
            (_, "name" | "key") => stand_ins.unless_kafkas(text),
            _ => stand_ins.of(Sort::Text, text),
        }
    }
}

fn acl_resource(resource_type: i8, name: &str, stand_ins: &mut StandIns) -> String {
    match &*ACL_RESOURCE.name(resource_type) {
        "TOPIC" => stand_ins.of(Sort::Topic, name),
        "GROUP" => stand_ins.of(Sort::Group, name),
        "TRANSACTIONAL_ID" => stand_ins.of(Sort::TransactionalId, name),
        "USER" => stand_ins.principal(name),
        "CLUSTER" => stand_ins.unless_kafkas(name),
        _ => stand_ins.of(Sort::Text, name),
    }
}

fn copy_varint(reader: &mut Reader<'_>, out: &mut Vec<u8>) -> Result<u32, FieldError> {
    let number = reader.unsigned_varint()?;
    put_unsigned_varint(out, number.into());
    Ok(number)
}
