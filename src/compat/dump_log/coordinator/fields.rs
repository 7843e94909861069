//! A kind of field that the metadata log does not have.

use crate::record::Json;
use crate::record::field::{Field, FieldError, Layout};
use crate::record::schema::Kind;
use crate::wire::Reader;

/// A struct that can be null. The mark before it is a varint in a tagged field, and a signed byte elsewhere.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Nullable<T, const IS_TAGGED: bool>(pub Option<T>);

impl<'a, T: Field<'a>, const IS_TAGGED: bool> Field<'a> for Nullable<T, IS_TAGGED> {
    const KIND: Kind = T::KIND;
    const NULLABLE: bool = true;
    type Owned = Nullable<T::Owned, IS_TAGGED>;

    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        let is_present = if IS_TAGGED { reader.unsigned_varint()? as i32 > 0 } else { reader.i8()? >= 0 };
        Ok(Self(if is_present { Some(T::read(reader, layout)?) } else { None }))
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        out.push(if self.0.is_some() || IS_TAGGED { self.0.is_some().into() } else { 0xff });
        self.0.iter().for_each(|value| value.write(out, layout));
    }

    fn json(&self, json: &mut Json, layout: Layout) {
        match &self.0 {
            Some(value) => value.json(json, layout),
            None => json.raw("null"),
        }
    }

    fn into_owned(self) -> Self::Owned {
        Nullable(self.0.map(T::into_owned))
    }
}
