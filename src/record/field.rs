//! How each type of field is read, written and printed.

use std::borrow::Cow;

use super::json::Json;
use super::schema::Kind;
pub use super::schema::Layout;
use crate::wire::{
    BrokerEpoch, Epoch, Fault, LeaderEpoch, NodeId, Offset, PartitionEpoch, Reader, Timestamp, Uuid, lossy_text,
    put_unsigned_varint,
};

pub const MAX_STRING_BYTES: usize = 0x7fff;

/// A string field. As in Kafka, bytes that are not UTF-8 read as U+FFFD.
pub type Text<'a> = Cow<'a, str>;

/// A bytes field. In the metadata log these are all salts and keys, so they count as secrets.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bytes<'a>(pub Cow<'a, [u8]>);

/// A [`Fault`] and the innermost field in which it lies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FieldError {
    pub field: Option<&'static str>,
    pub fault: Fault,
}

impl FieldError {
    #[cold]
    pub fn within(self, field: &'static str) -> Self {
        Self { field: self.field.or(Some(field)), ..self }
    }
}

impl From<Fault> for FieldError {
    fn from(fault: Fault) -> Self {
        Self { field: None, fault }
    }
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.field {
            Some(field) => write!(f, "in {field}, {}", self.fault),
            None => self.fault.fmt(f),
        }
    }
}

pub trait Field<'a>: Sized + Default + PartialEq {
    const KIND: Kind;
    const NULLABLE: bool = false;
    /// The same value without its borrow of the batch.
    type Owned;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError>;
    fn write(&self, out: &mut Vec<u8>, layout: Layout);
    fn json(&self, json: &mut Json, layout: Layout);
    fn into_owned(self) -> Self::Owned;

    /// Reads over a default value, which spares moving a large struct.
    #[inline(always)]
    fn read_in_place(&mut self, reader: &mut Reader<'a>, layout: Layout) -> Result<(), FieldError> {
        Self::read(reader, layout).map(|value| *self = value)
    }
}

/// A value behind a length, which can also say "null". Both it and its `Option` are fields.
pub trait Counted<'a>: Field<'a> {
    /// Whether the length has 16 bits, not 32, in a layout that is not flexible.
    const SHORT_LENGTH: bool = false;

    fn read_counted(count: usize, reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError>;

    #[inline(always)]
    fn read_nullable(reader: &mut Reader<'a>, layout: Layout) -> Result<Option<Self>, FieldError> {
        let count = match (layout.flexible, Self::SHORT_LENGTH) {
            (true, _) => (reader.unsigned_varint()? as i32).wrapping_sub(1),
            (false, true) => reader.i16()?.into(),
            (false, false) => reader.i32()?,
        };
        match usize::try_from(count) {
            Ok(count) => Self::read_counted(count, reader, layout).map(Some),
            Err(_) => Ok(None),
        }
    }

    fn write_count(count: Option<usize>, out: &mut Vec<u8>, layout: Layout) {
        let count = count.map_or(-1, |count| count as i64);
        match (layout.flexible, Self::SHORT_LENGTH) {
            (true, _) => put_unsigned_varint(out, (count + 1) as u64),
            (false, true) => out.extend((count as i16).to_be_bytes()),
            (false, false) => out.extend((count as i32).to_be_bytes()),
        }
    }
}

#[inline(always)]
pub fn read_present<'a, T: Counted<'a>>(reader: &mut Reader<'a>, layout: Layout) -> Result<T, FieldError> {
    T::read_nullable(reader, layout)?.ok_or(Fault::Null.into())
}

impl<'a, T: Counted<'a>> Field<'a> for Option<T> {
    const KIND: Kind = T::KIND;
    const NULLABLE: bool = true;
    type Owned = Option<T::Owned>;

    #[inline(always)]
    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        T::read_nullable(reader, layout)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        match self {
            Some(value) => value.write(out, layout),
            None => T::write_count(None, out, layout),
        }
    }

    #[inline]
    fn json(&self, json: &mut Json, layout: Layout) {
        match self {
            Some(value) => value.json(json, layout),
            None => json.raw("null"),
        }
    }

    fn into_owned(self) -> Self::Owned {
        self.map(T::into_owned)
    }
}

macro_rules! fixed_width {
    ($($type:ty: $kind:ident, $read:expr, $to_bytes:expr, $json:ident;)*) => {$(
        impl<'a> Field<'a> for $type {
            const KIND: Kind = Kind::$kind;
            type Owned = Self;

            #[inline(always)]
            fn read(reader: &mut Reader<'a>, _: Layout) -> Result<Self, FieldError> {
                Ok($read(reader.array()?))
            }

            #[inline]
            fn write(&self, out: &mut Vec<u8>, _: Layout) {
                out.extend_from_slice(&$to_bytes(*self));
            }

            #[inline]
            fn json(&self, json: &mut Json, _: Layout) {
                json.$json(*self);
            }

            fn into_owned(self) -> Self {
                self
            }
        }
    )*};
}

fixed_width! {
    bool: Bool, |[byte]: [u8; 1]| byte != 0, |flag| [u8::from(flag)], boolean;
    i8: Int8, i8::from_be_bytes, i8::to_be_bytes, integer;
    i16: Int16, i16::from_be_bytes, i16::to_be_bytes, integer;
    u16: Uint16, u16::from_be_bytes, u16::to_be_bytes, integer;
    i32: Int32, i32::from_be_bytes, i32::to_be_bytes, integer;
    i64: Int64, i64::from_be_bytes, i64::to_be_bytes, integer;
    NodeId: Int32, |bytes| NodeId(i32::from_be_bytes(bytes)), |number: NodeId| number.0.to_be_bytes(), integer;
    Offset: Int64, |bytes| Offset(i64::from_be_bytes(bytes)), |number: Offset| number.0.to_be_bytes(), integer;
    Epoch: Int32, |bytes| Epoch(i32::from_be_bytes(bytes)), |number: Epoch| number.0.to_be_bytes(), integer;
    LeaderEpoch: Int32, |bytes| LeaderEpoch(i32::from_be_bytes(bytes)), |number: LeaderEpoch| number.0.to_be_bytes(), integer;
    PartitionEpoch: Int32, |bytes| PartitionEpoch(i32::from_be_bytes(bytes)), |number: PartitionEpoch| number.0.to_be_bytes(), integer;
    BrokerEpoch: Int64, |bytes| BrokerEpoch(i64::from_be_bytes(bytes)), |number: BrokerEpoch| number.0.to_be_bytes(), integer;
    Timestamp: Int64, |bytes| Timestamp(i64::from_be_bytes(bytes)), |number: Timestamp| number.0.to_be_bytes(), integer;
    f64: Float64, f64::from_be_bytes, f64::to_be_bytes, double;
    Uuid: Uuid, Uuid::from_bytes, Uuid::to_bytes, uuid;
}

impl<'a> Counted<'a> for Text<'a> {
    const SHORT_LENGTH: bool = true;

    fn read_counted(count: usize, reader: &mut Reader<'a>, _: Layout) -> Result<Self, FieldError> {
        if count > MAX_STRING_BYTES {
            return Err(Fault::LongString.into());
        }
        Ok(lossy_text(reader.take(count)?))
    }
}

impl<'a> Field<'a> for Text<'a> {
    const KIND: Kind = Kind::Text;
    type Owned = Text<'static>;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        read_present(reader, layout)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        Self::write_count(Some(self.len()), out, layout);
        out.extend_from_slice(self.as_bytes());
    }

    fn json(&self, json: &mut Json, _: Layout) {
        json.string(self);
    }

    fn into_owned(self) -> Text<'static> {
        Cow::Owned(Cow::into_owned(self))
    }
}

impl<'a> Counted<'a> for Bytes<'a> {
    fn read_counted(count: usize, reader: &mut Reader<'a>, _: Layout) -> Result<Self, FieldError> {
        Ok(Self(reader.take(count)?.into()))
    }
}

impl<'a> Field<'a> for Bytes<'a> {
    const KIND: Kind = Kind::Bytes;
    type Owned = Bytes<'static>;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        read_present(reader, layout)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        Self::write_count(Some(self.0.len()), out, layout);
        out.extend_from_slice(&self.0);
    }

    fn json(&self, json: &mut Json, _: Layout) {
        json.secret_bytes(&self.0);
    }

    fn into_owned(self) -> Self::Owned {
        Bytes(self.0.into_owned().into())
    }
}

impl<'a, T: Field<'a>> Counted<'a> for Vec<T> {
    fn read_counted(count: usize, reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        if count > reader.rest().len() {
            return Err(Fault::Truncated.into());
        }
        // Collecting results reserves nothing up front, so the count never sizes an allocation.
        (0..count).map(|_| T::read(reader, layout)).collect()
    }
}

impl<'a, T: Field<'a>> Field<'a> for Vec<T> {
    const KIND: Kind = Kind::List(&T::KIND);
    type Owned = Vec<T::Owned>;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        read_present(reader, layout)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        Self::write_count(Some(self.len()), out, layout);
        self.iter().for_each(|item| item.write(out, layout));
    }

    fn json(&self, json: &mut Json, layout: Layout) {
        json.array(self, |json, item| item.json(json, layout));
    }

    fn into_owned(self) -> Self::Owned {
        self.into_iter().map(T::into_owned).collect()
    }
}
