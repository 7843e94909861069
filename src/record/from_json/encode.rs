//! Turns a row's fields into a record's bytes, by the record's declaration.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::fault::Fault;
use super::value::{Object, Value};
use crate::advice::nearest;
use crate::record::RecordType;
use crate::record::codes::{self, Codes};
use crate::record::field::{Layout, MAX_STRING_BYTES};
use crate::record::message::{UnknownTag, write_tags};
use crate::record::schema::{FieldSpec, Kind};
use crate::record::secret::REDACTED;
use crate::wire::{Uuid, put_unsigned_varint};
use crate::words;

#[derive(Debug, Clone, Copy)]
pub struct Encoder {
    pub record_type: RecordType,
    pub version: i16,
    /// Whether `[redacted]` is written like any other value.
    pub allows_placeholders: bool,
}

impl Encoder {
    /// Appends the record's value in a batch.
    pub fn record(self, data: &Object<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        const FRAME_VERSION: u64 = 1;
        if !self.record_type.is_control() {
            for number in [FRAME_VERSION, self.record_type.key().into(), self.version as u64] {
                put_unsigned_varint(out, number);
            }
        }
        let former = self.record_type.former_layout().map(RecordType::fields);
        let is_former =
            |former: &&[FieldSpec]| former.len() == data.0.len() && former.iter().all(|field| data.has(field.name));
        self.fields(former.filter(is_former).unwrap_or(self.record_type.fields()), data, out)
    }

    fn fields(self, fields: &[FieldSpec], data: &Object<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        let (layout, mut tags, mut used) = (Layout::flexible(self.version), Vec::new(), 0);
        for field in fields {
            let Some(value) = data.get(field.name) else {
                if field.tag.is_none() && field.since <= self.version {
                    (field.write_default)(out, layout);
                }
                continue;
            };
            used += 1;
            let start = out.len();
            self.value(field, &field.kind, value, out).map_err(|fault| fault.within(field.name))?;
            if field.tag.is_none() && field.since <= self.version {
                continue;
            }
            // A field at its default is left out, as Kafka does. That suits a version that lacks the field too.
            let end = out.len();
            (field.write_default)(out, Layout::flexible(field.since.max(self.version)));
            match field.tag.filter(|_| field.since <= self.version) {
                _ if out[start..end] == out[end..] => {}
                Some(tag) => tags.push(UnknownTag { tag, bytes: out[start..end].to_vec().into() }),
                None => return Err(self.too_new(field)),
            }
            out.truncate(start);
        }
        if used < data.0.len() {
            self.require_known(fields, data)?;
        }
        write_tags(out, tags);
        Ok(())
    }

    fn require_known(self, fields: &[FieldSpec], data: &Object<'_>) -> Result<(), Fault> {
        let names = || fields.iter().map(|field| field.name);
        for (index, (key, _)) in data.0.iter().enumerate() {
            if !names().any(|name| name == key) {
                let hint = match nearest(key, names()) {
                    Some(meant) => format!("did you mean {meant}? The fields are {}", words::join(names(), ", ")),
                    None if fields.is_empty() => "it has no fields at all".into(),
                    None => format!("the fields are {}", words::join(names(), ", ")),
                };
                return Err(
                    Fault::new(format!("{} has no such field", self.record_type.short_name()), hint).within(key)
                );
            }
            if data.0[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(Fault::repeated(key));
            }
        }
        Ok(())
    }

    fn too_new(self, field: &FieldSpec) -> Fault {
        let (name, version) = (self.record_type.short_name(), self.version);
        let reason = format!("it needs version {} of {name}, and this record is version {version}", field.since);
        Fault::new(reason, "leave the field out; the log's metadata.version selects the version").within(field.name)
    }

    fn value(self, field: &FieldSpec, kind: &Kind, value: &Value<'_>, out: &mut Vec<u8>) -> Result<(), Fault> {
        match (kind, value) {
            (Kind::Text | Kind::Bytes | Kind::List(_), Value::Null) if field.nullable => out.push(0),
            (Kind::Bool, Value::Bool(flag)) => out.push((*flag).into()),
            (Kind::Int8, _) => out.extend(self.integer::<i8>(field, value)?.to_be_bytes()),
            (Kind::Int16, _) => out.extend(self.integer::<i16>(field, value)?.to_be_bytes()),
            (Kind::Uint16, _) => out.extend(self.integer::<u16>(field, value)?.to_be_bytes()),
            (Kind::Int32, _) => out.extend(self.integer::<i32>(field, value)?.to_be_bytes()),
            (Kind::Int64, _) => out.extend(self.integer::<i64>(field, value)?.to_be_bytes()),
            (Kind::Float64, Value::Double(number)) => out.extend(number.to_be_bytes()),
            (Kind::Float64, Value::Int(number)) => out.extend((*number as f64).to_be_bytes()),
            (Kind::Float64, Value::Text(text)) if ["NaN", "Infinity", "-Infinity"].contains(&&**text) => {
                out.extend(text.parse().unwrap_or(f64::NAN).to_be_bytes());
            }
            (Kind::Uuid, Value::Uuid(id)) => out.extend(id.to_bytes()),
            (Kind::Uuid, Value::Text(text)) => {
                let hint = "an id is 22 characters of base64; `kraftlog storage random-uuid` makes one";
                out.extend(Uuid::parse(text).ok_or_else(|| Fault::new(format!("'{text}' is no id"), hint))?.to_bytes());
            }
            (Kind::Text, Value::Text(text)) if text.len() > MAX_STRING_BYTES => {
                let limit = words::thousands(MAX_STRING_BYTES);
                return Err(Fault::new(format!("it is longer than Kafka's limit of {limit} bytes"), "shorten it"));
            }
            (Kind::Text, Value::Text(text)) => counted(self.unredacted(text)?.as_bytes(), out),
            (Kind::Bytes, _) => counted(&self.bytes(value)?, out),
            (Kind::List(item_kind), Value::List(items)) => {
                put_unsigned_varint(out, items.len() as u64 + 1);
                let item_field = FieldSpec { nullable: false, ..*field };
                for (index, item) in items.iter().enumerate() {
                    self.value(&item_field, item_kind, item, out)
                        .map_err(|fault| fault.within(&format!("[{index}]")))?;
                }
            }
            (Kind::Struct(fields), Value::Object(data)) => self.fields(fields, data, out)?,
            (Kind::Bool, _) => return Err(Fault::wrong_kind("true or false", value)),
            (Kind::Float64, _) => return Err(Fault::wrong_kind("a number", value)),
            (Kind::Uuid | Kind::Text, _) => return Err(Fault::wrong_kind("a string", value)),
            (Kind::List(_), _) => return Err(Fault::wrong_kind("a list", value)),
            (Kind::Struct(_), _) => return Err(Fault::wrong_kind("an object", value)),
        }
        Ok(())
    }

    fn integer<T: TryFrom<i64>>(self, field: &FieldSpec, value: &Value<'_>) -> Result<T, Fault> {
        if let Value::Text(name) = value
            && let Some(codes) = codes_of(self.record_type, field.name)
        {
            let code = codes.code(name).or_else(|| codes.code(&name.replace('-', "_")));
            return code.and_then(|code| T::try_from(code.into()).ok()).ok_or_else(|| {
                Fault::new(format!("'{name}' is not a known name"), format!("give one of {}", names_of(codes)))
            });
        }
        value
            .as_int()
            .ok_or_else(|| Fault::wrong_kind(&format!("a whole number of {} bits", size_of::<T>() * 8), value))
    }

    pub fn bytes(self, value: &Value<'_>) -> Result<Vec<u8>, Fault> {
        match value {
            Value::Text(text) if text == REDACTED => Ok(self.unredacted(text)?.into()),
            Value::Text(text) => {
                STANDARD.decode(&**text).map_err(|_| Fault::new("it is not base64", "give the bytes in padded base64"))
            }
            other => Err(Fault::wrong_kind("a string of base64", other)),
        }
    }

    fn unredacted(self, text: &str) -> Result<&str, Fault> {
        if text == REDACTED && !self.allows_placeholders {
            let hint = "print the rows with --show-secrets, or leave this one out";
            return Err(Fault::new(format!("it holds {REDACTED} in place of a secret"), hint));
        }
        Ok(text)
    }
}

fn counted(bytes: &[u8], out: &mut Vec<u8>) {
    put_unsigned_varint(out, bytes.len() as u64 + 1);
    out.extend_from_slice(bytes);
}

fn codes_of(record_type: RecordType, field: &str) -> Option<&'static Codes> {
    Some(match field {
        "resourceType" if record_type == RecordType::Config => &codes::CONFIG_RESOURCE,
        "resourceType" => &codes::ACL_RESOURCE,
        "patternType" => &codes::ACL_PATTERN,
        "operation" => &codes::ACL_OPERATION,
        "permissionType" => &codes::ACL_PERMISSION,
        "mechanism" => &codes::SCRAM_MECHANISM,
        "securityProtocol" => &codes::SECURITY_PROTOCOL,
        "zkMigrationState" => &codes::MIGRATION_STATE,
        _ => return None,
    })
}

/// The name of a code that a record may hold. `ANY` and `MATCH` belong to filters.
pub fn stored_name(codes: &Codes, code: i16) -> Option<String> {
    let name = codes.name(code);
    (codes.code(&name).is_some() && !["ANY", "MATCH"].contains(&&*name)).then(|| name.into_owned())
}

pub fn names_of(codes: &Codes) -> String {
    words::join((0..=i8::MAX).filter_map(|code| stored_name(codes, code.into())), ", ")
}
