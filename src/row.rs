//! The values that machine output is made of, before a format is chosen.

use std::borrow::Cow;

use crate::wire::{BrokerEpoch, Epoch, LeaderEpoch, NodeId, Offset, PartitionEpoch, PartitionOffset, Timestamp, Uuid};

#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// The bits of a double, so that a NaN equals itself.
    Double(u64),
    Text(Cow<'a, str>),
    /// Text that is redacted when it is printed, unless secrets were asked for.
    Secret(Cow<'a, str>),
    Uuid(Uuid),
    /// Printed in RFC 3339.
    Time(Timestamp),
    Ids(Cow<'a, [NodeId]>),
    List(Vec<Value<'a>>),
    Object(Row<'a>),
    /// JSON that is already written, and redacted.
    Json(String),
}

/// Keys and values in the order in which they print.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row<'a>(pub Vec<(&'static str, Value<'a>)>);

/// Builds a [`Row`]: `row! { "topic": name, "partition": 3 }`.
macro_rules! row {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::row::Row(vec![$(($key, $crate::row::Value::from($value))),*])
    };
}

pub(crate) use row;

impl<'a> Row<'a> {
    pub fn filled(fill: impl FnOnce(&mut Self)) -> Self {
        let mut row = Self::default();
        fill(&mut row);
        row
    }

    pub fn push(&mut self, key: &'static str, value: impl Into<Value<'a>>) {
        self.0.push((key, value.into()));
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.0.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// The entries whose values are not the same in `other`.
    pub fn unlike(&self, other: &Row<'_>) -> Self {
        Self(self.0.iter().filter(|(key, value)| other.get(key) != Some(value)).cloned().collect())
    }

    pub fn into_owned(self) -> Row<'static> {
        Row(self.0.into_iter().map(|(key, value)| (key, value.into_owned())).collect())
    }
}

/// Takes a row's fields one by one. A [`Row`] keeps them, and a listing writes them out without building one.
pub trait Fields<'a> {
    fn put(&mut self, key: &'static str, value: impl Into<Value<'a>>);

    fn put_list(&mut self, key: &'static str, items: impl Iterator<Item = impl Into<Value<'a>>>);

    fn put_object(&mut self, key: &'static str, fill: impl FnOnce(&mut Self));

    fn put_all(&mut self, row: Row<'a>) {
        row.0.into_iter().for_each(|(key, value)| self.put(key, value));
    }
}

impl<'a> Fields<'a> for Row<'a> {
    fn put(&mut self, key: &'static str, value: impl Into<Value<'a>>) {
        self.push(key, value);
    }

    fn put_list(&mut self, key: &'static str, items: impl Iterator<Item = impl Into<Value<'a>>>) {
        self.push(key, Value::list(items));
    }

    fn put_object(&mut self, key: &'static str, fill: impl FnOnce(&mut Self)) {
        self.push(key, Self::filled(fill));
    }
}

impl<'a> Value<'a> {
    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(number) => Value::Int(number),
            Self::Double(bits) => Value::Double(bits),
            Self::Text(text) => Value::Text(text.into_owned().into()),
            Self::Secret(text) => Value::Secret(text.into_owned().into()),
            Self::Uuid(id) => Value::Uuid(id),
            Self::Time(time) => Value::Time(time),
            Self::Ids(ids) => Value::Ids(ids.into_owned().into()),
            Self::List(items) => Value::List(items.into_iter().map(Self::into_owned).collect()),
            Self::Object(row) => Value::Object(row.into_owned()),
            Self::Json(json) => Value::Json(json),
        }
    }
}

macro_rules! conversions {
    ($($type:ty => $convert:expr,)*) => {$(
        impl<'a> From<$type> for Value<'a> {
            #[inline]
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    bool => Self::Bool,
    i8 => |number: i8| Self::Int(number.into()),
    i16 => |number: i16| Self::Int(number.into()),
    u16 => |number: u16| Self::Int(number.into()),
    i32 => |number: i32| Self::Int(number.into()),
    u32 => |number: u32| Self::Int(number.into()),
    i64 => Self::Int,
    Offset => |number: Offset| Self::Int(number.into()),
    PartitionOffset => |number: PartitionOffset| Self::Int(number.into()),
    Epoch => |number: Epoch| Self::Int(number.into()),
    LeaderEpoch => |number: LeaderEpoch| Self::Int(number.into()),
    PartitionEpoch => |number: PartitionEpoch| Self::Int(number.into()),
    BrokerEpoch => |number: BrokerEpoch| Self::Int(number.into()),
    NodeId => |number: NodeId| Self::Int(number.into()),
    Timestamp => |number: Timestamp| Self::Int(number.into()),
    u64 => |number| Self::Int(i64::try_from(number).unwrap_or(i64::MAX)),
    usize => |number| Self::from(number as u64),
    f64 => |number: f64| Self::Double(number.to_bits()),
    &'a str => |text| Self::Text(Cow::Borrowed(text)),
    &'a String => |text: &'a String| Self::from(text.as_str()),
    String => |text| Self::Text(Cow::Owned(text)),
    Cow<'a, str> => Self::Text,
    &'a std::path::Path => |path: &'a std::path::Path| Self::Text(path.to_string_lossy()),
    Uuid => Self::Uuid,
    &'a [NodeId] => |ids| Self::Ids(Cow::Borrowed(ids)),
    Vec<NodeId> => |ids| Self::Ids(Cow::Owned(ids)),
    Row<'a> => Self::Object,
}

impl<'a> From<&'a Cow<'_, str>> for Value<'a> {
    fn from(text: &'a Cow<'_, str>) -> Self {
        Self::from(&**text)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
