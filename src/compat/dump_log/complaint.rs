//! The message of the exception that Kafka's generated reader throws on malformed bytes.
//!
//! kafka-dump-log prints it on standard output. It holds sizes that a [`Fault`] lacks, so the bytes are walked again.

use crate::record::field::{Layout, MAX_STRING_BYTES};
use crate::record::schema::{FieldSpec, Kind};
use crate::wire::{Fault, Reader};

/// A `BufferUnderflowException` has no message.
const UNDERFLOW: &str = "null";

const MAX_ITEMS: usize = 1_000_000;
const MAX_TAGS: usize = 10_000;

/// Like [`of`], but it only looks where Kafka is stricter than our decoders: at unknown versions and long records.
#[inline]
pub fn of_rarities(kind: Kind, bytes: &[u8], layout: Layout, newest_version: i16) -> Option<String> {
    let is_rare = bytes.len() > MAX_TAGS || !(0..=newest_version).contains(&layout.version);
    if is_rare { of(kind, bytes, layout, newest_version) } else { None }
}

/// `None` if the bytes are sound.
#[cold]
pub fn of(kind: Kind, bytes: &[u8], layout: Layout, newest_version: i16) -> Option<String> {
    let Kind::Struct(fields) = kind else { return None };
    Walk { reader: Reader::new(bytes), layout, newest_version }.fields(fields).err()
}

struct Walk<'a> {
    reader: Reader<'a>,
    layout: Layout,
    newest_version: i16,
}

impl Walk<'_> {
    fn value(&mut self, kind: Kind, name: &str, is_nullable: bool) -> Result<(), String> {
        let width = match kind {
            Kind::Bool | Kind::Int8 => 1,
            Kind::Int16 | Kind::Uint16 => 2,
            Kind::Int32 => 4,
            Kind::Int64 | Kind::Float64 => 8,
            Kind::Uuid => 16,
            // Only inner structs check the version.
            Kind::Struct(_) if !(0..=self.newest_version).contains(&self.layout.version) => {
                return Err(format!("Can't read version {} of {name}", self.layout.version));
            }
            Kind::Struct(fields) => return self.fields(fields),
            Kind::Text | Kind::Bytes | Kind::List(_) => return self.counted(kind, name, is_nullable),
        };
        self.reader.take(width).map(drop).map_err(underflow)
    }

    fn counted(&mut self, kind: Kind, name: &str, is_nullable: bool) -> Result<(), String> {
        let count = match kind {
            _ if self.layout.flexible => self.varint()?.wrapping_sub(1),
            Kind::Text => self.reader.i16().map_err(underflow)?.into(),
            _ => self.reader.i32().map_err(underflow)?,
        };
        let left = self.reader.rest().len();
        match (usize::try_from(count), kind) {
            (Err(_), _) if is_nullable => Ok(()),
            (Err(_), _) => Err(format!("non-nullable field {name} was serialized as null")),
            (Ok(count), Kind::Text) if count > MAX_STRING_BYTES => {
                Err(format!("string field {name} had invalid length {count}"))
            }
            (Ok(count), Kind::List(_)) if count > left => Err(format!(
                "Tried to allocate a collection of size {count}, but there are only {left} bytes remaining."
            )),
            (Ok(count), Kind::List(_)) if count > MAX_ITEMS => Err(format!(
                "Tried to read a collection of size {count}, which exceeds the maximum allowed size of {MAX_ITEMS}."
            )),
            (Ok(count), Kind::List(item)) => {
                (0..count).try_for_each(|_| self.value(*item, &format!("{name} element"), false))
            }
            _ => self.array(count),
        }
    }

    fn fields(&mut self, fields: &[FieldSpec]) -> Result<(), String> {
        let version = self.layout.version;
        fields
            .iter()
            .filter(|field| field.tag.is_none() && field.since <= version.max(0))
            .try_for_each(|field| self.field(field))?;
        for _ in 0..if self.layout.flexible { self.tag_count()? } else { 0 } {
            let (tag, size) = (self.varint()?, self.varint()?);
            match fields.iter().find(|field| field.tag == Some(tag as u32)) {
                Some(field) => self.field(field)?,
                None => self.array(size)?,
            }
        }
        Ok(())
    }

    fn tag_count(&mut self) -> Result<usize, String> {
        let (count, left) = (self.varint()?, self.reader.rest().len());
        let refuse = |why: String| Err(format!("Tried to read {count} tagged fields, {why}."));
        match usize::try_from(count) {
            Err(_) => Err(format!("Invalid negative number of tagged fields {count}")),
            Ok(count) if count > left => refuse(format!("but there are only {left} bytes remaining")),
            Ok(count) if count > MAX_TAGS => refuse(format!("which exceeds the maximum allowed count of {MAX_TAGS}")),
            Ok(count) => Ok(count),
        }
    }

    fn field(&mut self, field: &FieldSpec) -> Result<(), String> {
        let is_null = match (field.kind, field.nullable, field.tag) {
            (Kind::Struct(_), true, Some(_)) => self.varint()? <= 0,
            (Kind::Struct(_), true, None) => self.reader.i8().map_err(underflow)? < 0,
            _ => false,
        };
        if is_null { Ok(()) } else { self.value(field.kind, field.name, field.nullable) }
    }

    fn array(&mut self, size: i32) -> Result<(), String> {
        let (count, left) = (usize::try_from(size).map_err(|_| size.to_string())?, self.reader.rest().len());
        let short = |_| format!("Error reading byte array of {size} byte(s): only {left} byte(s) available");
        self.reader.take(count).map(drop).map_err(short)
    }

    fn varint(&mut self) -> Result<i32, String> {
        let bytes = self.reader.rest();
        self.reader.unsigned_varint().map(|number| number as i32).map_err(|fault| match fault {
            Fault::EndlessVarint => {
                let value = bytes.iter().take(5).rev().fold(0u32, |value, byte| value << 7 | u32::from(byte & 0x7f));
                format!(
                    "Varint is too long, the most significant bit in the 5th byte is set, converted value: {value:x}"
                )
            }
            _ => underflow(fault),
        })
    }
}

fn underflow(_: Fault) -> String {
    UNDERFLOW.into()
}
