//! Lists of fixed-width items, left as the bytes that they were read from so that decoding allocates nothing.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use super::field::{Counted, Field, FieldError, Layout, read_present};
use super::json::Json;
use super::schema::Kind;
use crate::wire::{Fault, NodeId, Reader, Uuid};

pub type Ints<'a> = Packed<'a, i32, 4>;
pub type NodeIds<'a> = Packed<'a, NodeId, 4>;
pub type Uuids<'a> = Packed<'a, Uuid, 16>;

#[derive(Clone, Default, PartialEq)]
pub struct Packed<'a, T, const WIDTH: usize> {
    bytes: Cow<'a, [u8]>,
    item: PhantomData<T>,
}

impl<'a, T: for<'b> Field<'b>, const WIDTH: usize> Packed<'a, T, WIDTH> {
    /// From items that are big-endian already.
    #[inline]
    pub fn encoded(items: &'a [[u8; WIDTH]]) -> Self {
        Self { bytes: items.as_flattened().into(), item: PhantomData }
    }

    /// The items, big-endian and back to back.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / WIDTH
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        let items = self.bytes.as_chunks::<WIDTH>().0.iter();
        items.map(|item| T::read(&mut Reader::new(item), Layout::flexible(0)).unwrap_or_default())
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.iter().collect()
    }
}

impl<T: for<'b> Field<'b>, const WIDTH: usize> FromIterator<T> for Packed<'_, T, WIDTH> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut bytes = Vec::with_capacity(items.size_hint().0 * WIDTH);
        items.for_each(|item| item.write(&mut bytes, Layout::flexible(0)));
        Self { bytes: bytes.into(), item: PhantomData }
    }
}

impl<T: for<'b> Field<'b> + Copy, const WIDTH: usize> From<&[T]> for Packed<'_, T, WIDTH> {
    fn from(items: &[T]) -> Self {
        items.iter().copied().collect()
    }
}

impl<T: for<'b> Field<'b> + fmt::Debug, const WIDTH: usize> fmt::Debug for Packed<'_, T, WIDTH> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a, T: for<'b> Field<'b>, const WIDTH: usize> Counted<'a> for Packed<'a, T, WIDTH> {
    #[inline(always)]
    fn read_counted(count: usize, reader: &mut Reader<'a>, _: Layout) -> Result<Self, FieldError> {
        let size = count.checked_mul(WIDTH).ok_or(Fault::Truncated)?;
        Ok(Self { bytes: reader.take(size)?.into(), item: PhantomData })
    }
}

impl<'a, T: for<'b> Field<'b>, const WIDTH: usize> Field<'a> for Packed<'a, T, WIDTH> {
    const KIND: Kind = Kind::List(&<T as Field<'a>>::KIND);
    type Owned = Packed<'static, T, WIDTH>;

    #[inline(always)]
    fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
        read_present(reader, layout)
    }

    fn write(&self, out: &mut Vec<u8>, layout: Layout) {
        Self::write_count(Some(self.len()), out, layout);
        out.extend_from_slice(&self.bytes);
    }

    #[inline]
    fn json(&self, json: &mut Json, layout: Layout) {
        json.array(self.iter(), |json, item| item.json(json, layout));
    }

    fn into_owned(self) -> Self::Owned {
        Packed { bytes: self.bytes.into_owned().into(), item: PhantomData }
    }
}
