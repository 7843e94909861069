//! Says which bytes of a record's value belong to which field.

use std::ops::Range;

use super::field::{Field, FieldError, Layout};
use super::schema::{FieldSpec, Kind};
use super::secret::Secrets;
use super::{Bytes, Json, Record, Text, Versioned};
use crate::wire::{Reader, Uuid};

#[derive(Debug, Clone, PartialEq)]
pub struct Span {
    pub bytes: Range<usize>,
    /// Such as `endPoints[0].host`.
    pub field: String,
    /// The value as JSON, or empty where the bytes are not understood.
    pub value: String,
    pub is_secret: bool,
}

/// Covers all of `value`, from which `decoded` was read, with consecutive spans.
pub fn annotate(value: &[u8], decoded: &Versioned<'_>) -> Vec<Span> {
    let record_type = decoded.record_type();
    let layout = Layout::flexible(decoded.version);
    let mut walker = Walker { reader: Reader::new(value), size: value.len(), layout, spans: Vec::new() };
    let frame: &[&str] = if record_type.is_control() { &[] } else { &["frame version", "api key", "record version"] };
    // These bytes have been decoded once, so the walk cannot fail.
    let _ = frame
        .iter()
        .try_for_each(|name| walker.number((*name).to_owned(), 0).map(drop))
        .and_then(|()| walker.fields("", record_type.fields()));
    if matches!(&decoded.record, Record::Config(config) if config.is_secret()) {
        walker.spans.iter_mut().filter(|span| span.field == "value").for_each(|span| span.is_secret = true);
    }
    walker.spans
}

struct Walker<'a> {
    reader: Reader<'a>,
    size: usize,
    layout: Layout,
    spans: Vec<Span>,
}

impl<'a> Walker<'a> {
    fn fields(&mut self, prefix: &str, fields: &[FieldSpec]) -> Result<(), FieldError> {
        let version = self.layout.version;
        for field in fields.iter().filter(|field| field.tag.is_none() && field.since <= version) {
            self.value(format!("{prefix}{}", field.name), field.kind)?;
        }
        for _ in 0..self.number(format!("{prefix}tagged fields"), 0)? {
            let tag = self.number(format!("{prefix}tag"), 0)?;
            let size = self.number(format!("{prefix}tag size"), 0)?;
            match fields.iter().find(|field| field.tag.map(i64::from) == Some(tag)) {
                Some(field) => self.value(format!("{prefix}{}", field.name), field.kind)?,
                None => {
                    self.reader.take(size as usize)?;
                    self.end_span(format!("{prefix}unknown tag {tag}"), String::new(), true);
                }
            }
        }
        Ok(())
    }

    fn value(&mut self, path: String, kind: Kind) -> Result<(), FieldError> {
        match kind {
            Kind::Bool => self.leaf::<bool>(path),
            Kind::Int8 => self.leaf::<i8>(path),
            Kind::Int16 => self.leaf::<i16>(path),
            Kind::Uint16 => self.leaf::<u16>(path),
            Kind::Int32 => self.leaf::<i32>(path),
            Kind::Int64 => self.leaf::<i64>(path),
            Kind::Float64 => self.leaf::<f64>(path),
            Kind::Uuid => self.leaf::<Uuid>(path),
            Kind::Text => self.leaf::<Option<Text>>(path),
            Kind::Bytes => self.leaf::<Option<Bytes>>(path),
            Kind::Struct(fields) => self.fields(&format!("{path}."), fields),
            Kind::List(item) => {
                let length = self.number(format!("{path} length"), -1)?;
                (0..length).try_for_each(|index| self.value(format!("{path}[{index}]"), *item))
            }
        }
    }

    fn leaf<T: Field<'a>>(&mut self, path: String) -> Result<(), FieldError> {
        let mut json = Json::new(Secrets::Show);
        T::read(&mut self.reader, self.layout)?.json(&mut json, self.layout);
        self.end_span(path, json.into_string(), matches!(T::KIND, Kind::Bytes));
        Ok(())
    }

    fn number(&mut self, name: String, bias: i64) -> Result<i64, FieldError> {
        let number = i64::from(self.reader.unsigned_varint()?) + bias;
        self.end_span(name, number.to_string(), false);
        Ok(number)
    }

    fn end_span(&mut self, field: String, value: String, is_secret: bool) {
        let start = self.spans.last().map_or(0, |span| span.bytes.end);
        self.spans.push(Span { bytes: start..self.size - self.reader.rest().len(), field, value, is_secret });
    }
}
