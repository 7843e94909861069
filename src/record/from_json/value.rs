//! JSON that borrows from its line. It keeps repeated keys, so that they can be refused.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::wire::{NodeId, Uuid};

/// The keys and values of one row. A batch of 8 MiB holds a list of half as many ids.
const MOST_VALUES: usize = 4 << 20;
/// An object gets room for so many keys at once.
const USUAL_KEYS: usize = 12;
const KEY_BYTES: usize = 255;

#[derive(Debug, Clone, PartialEq)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(Cow<'a, str>),
    /// An id that was filled in.
    Uuid(Uuid),
    List(Vec<Value<'a>>),
    Object(Object<'a>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, Value<'a>)>);

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn take(&mut self, key: &str) -> Option<Value<'a>> {
        self.0.iter().position(|(known, _)| known == key).map(|index| self.0.remove(index).1)
    }

    pub fn set(&mut self, key: &'static str, value: impl Into<Value<'a>>) {
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((key.into(), value.into())),
        }
    }

    /// Sets a key that is not there.
    pub fn fill<T: Into<Value<'a>>>(&mut self, key: &'static str, value: impl FnOnce() -> T) {
        if !self.has(key) {
            self.0.push((key.into(), value().into()));
        }
    }

    pub fn int<T: TryFrom<i64>>(&self, key: &str) -> Option<T> {
        self.get(key)?.as_int()
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn node_ids(&self, key: &str) -> Option<Vec<NodeId>> {
        match self.get(key)? {
            Value::List(items) => items.iter().map(|item| item.as_int().map(NodeId)).collect(),
            _ => None,
        }
    }
}

impl Value<'_> {
    pub fn as_int<T: TryFrom<i64>>(&self) -> Option<T> {
        match self {
            Self::Int(number) => T::try_from(*number).ok(),
            _ => None,
        }
    }

    /// For a complaint. It never quotes text, which could be a password.
    pub fn describe(&self) -> String {
        match self {
            Self::Null => "null".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Int(number) => number.to_string(),
            Self::Double(number) => format!("{number:?}"),
            Self::Text(_) | Self::Uuid(_) => "a string".into(),
            Self::List(_) => "a list".into(),
            Self::Object(_) => "an object".into(),
        }
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Self::Int(number.into())
    }
}

impl From<NodeId> for Value<'_> {
    fn from(id: NodeId) -> Self {
        Self::Int(id.into())
    }
}

impl From<Uuid> for Value<'_> {
    fn from(id: Uuid) -> Self {
        Self::Uuid(id)
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<&'static str> for Value<'_> {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value<'_> {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<'a> Value<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = AnyValue { room: &Cell::new(MOST_VALUES) }.deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }
}

/// A parsed value can be 200 times as large as its text, so the limit on a line does not bound the memory.
#[derive(Clone, Copy)]
struct AnyValue<'r> {
    /// For how many more values.
    room: &'r Cell<usize>,
}

impl AnyValue<'_> {
    fn take_room<E: Error>(self, count: usize) -> Result<(), E> {
        let left = self.room.get().checked_sub(count);
        self.room.set(left.ok_or_else(|| E::custom("it holds more values than any record can"))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for AnyValue<'_> {
    type Value = Value<'de>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        self.take_room(1)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for AnyValue<'_> {
    type Value = Value<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(i64::try_from(number).map_or(Value::Double(number as f64), Value::Int))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Value::Double(number))
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        self.take_room(USUAL_KEYS)?;
        let mut object = Object(Vec::with_capacity(USUAL_KEYS));
        while let Some((Value::Text(key), value)) = entries.next_entry_seed(self, self)? {
            // An unknown key is quoted in a message.
            if key.len() > KEY_BYTES {
                return Err(A::Error::custom(format!("it has a key of more than {KEY_BYTES} bytes")));
            }
            // Kafka 3.7 spells this one field in another way.
            let key = if key == "lastKnownELR" { "lastKnownElr".into() } else { key };
            object.0.push((key, value));
        }
        Ok(Value::Object(object))
    }
}
