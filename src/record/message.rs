//! The macro that turns a list of fields into a struct with its decoder, encoder, JSON and schema.

use std::borrow::Cow;

use super::field::{Field, Layout};
use crate::wire::{Fault, Reader, put_unsigned_varint};

/// A tagged field that a newer Kafka wrote. It is kept so that encoding gives the same bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct UnknownTag<'a> {
    pub tag: u32,
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> UnknownTag<'a> {
    #[cold]
    pub fn read(tag: u32, size: u32, reader: &mut Reader<'a>) -> Result<Self, Fault> {
        Ok(Self { tag, bytes: reader.take(size as usize)?.into() })
    }

    pub fn of(tag: u32, value: &impl Field<'a>, layout: Layout) -> Self {
        let mut bytes = Vec::new();
        value.write(&mut bytes, layout);
        Self { tag, bytes: bytes.into() }
    }

    pub fn into_owned(self) -> UnknownTag<'static> {
        UnknownTag { tag: self.tag, bytes: self.bytes.into_owned().into() }
    }
}

/// Ends a struct with its tagged fields, which must ascend whatever their order in the declaration.
pub fn write_tags(out: &mut Vec<u8>, mut tags: Vec<UnknownTag<'_>>) {
    tags.sort_by_key(|field| field.tag);
    put_unsigned_varint(out, tags.len() as u64);
    for field in tags {
        put_unsigned_varint(out, field.tag.into());
        put_unsigned_varint(out, field.bytes.len() as u64);
        out.extend_from_slice(&field.bytes);
    }
}

/// Declares structs. Fields stand in the order of Kafka's schema, each as
///
/// ```text
/// name: Type [= default] [, since VERSION] [, tag TAG];
/// ```
///
/// An `Option` is nullable. The JSON key is the name in camelCase.
macro_rules! message {
    ($(
        $(#[$meta:meta])*
        struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty $(= $default:expr)? $(, since $since:literal)? $(, tag $tag:literal)?;)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq)]
        pub struct $name<'a> {
            $($(#[$field_meta])* pub $field: $type,)*
            pub unknown_tags: Vec<$crate::record::message::UnknownTag<'a>>,
        }

        const _: () = {
            use $crate::record::field::{Field, FieldError, Layout};
            use $crate::record::message::{UnknownTag, write_tags};
            use $crate::record::schema::Kind;
            use $crate::wire::Reader;

            impl<'a> Default for $name<'a> {
                #[inline]
                fn default() -> Self {
                    Self { $($field: message!(@or $($default)?, Default::default()),)* unknown_tags: Vec::new() }
                }
            }

            impl<'a> Field<'a> for $name<'a> {
                const KIND: Kind = Kind::Struct(&[$($crate::record::schema::FieldSpec {
                    name: message!(@name "" $field ""),
                    kind: <$type as Field<'a>>::KIND,
                    nullable: <$type as Field<'a>>::NULLABLE,
                    since: message!(@or $($since)?, 0),
                    tag: message!(@or $(Some($tag))?, None),
                    write_default: |out, layout| $name::default().$field.write(out, layout),
                },)*]);
                type Owned = $name<'static>;

                #[inline(always)]
                fn read(reader: &mut Reader<'a>, layout: Layout) -> Result<Self, FieldError> {
                    let mut this = Self::default();
                    this.read_in_place(reader, layout)?;
                    Ok(this)
                }

                #[inline(always)]
                fn read_in_place(&mut self, reader: &mut Reader<'a>, layout: Layout) -> Result<(), FieldError> {
                    $(if message!(@untagged $($tag)?) && message!(@has layout $($since)?) {
                        self.$field = Field::read(reader, layout).map_err(|error| error.within(message!(@name "" $field "")))?;
                    })*
                    for _ in 0..if layout.flexible { reader.unsigned_varint()? } else { 0 } {
                        let (tag, size) = (reader.unsigned_varint()?, reader.unsigned_varint()?);
                        // As in Kafka, a known tag is read by its type, and its size is not consulted.
                        $(if message!(@or $(tag == $tag)?, false) {
                            let value = if message!(@has layout $($since)?) {
                                Field::read(reader, layout)
                            } else {
                                Err($crate::wire::Fault::TagTooNew.into())
                            };
                            self.$field = value.map_err(|error| error.within(message!(@name "" $field "")))?;
                            continue;
                        })*
                        self.unknown_tags.push(UnknownTag::read(tag, size, reader)?);
                    }
                    Ok(())
                }

                fn write(&self, out: &mut Vec<u8>, layout: Layout) {
                    #[allow(unused_mut)]
                    let mut tags = self.unknown_tags.clone();
                    $(if message!(@present self layout $field: $type, $($default)?, $($since)?, $($tag)?) {
                        match message!(@or $(Some($tag))?, None) {
                            Some(tag) => tags.push(UnknownTag::of(tag, &self.$field, layout)),
                            None => self.$field.write(out, layout),
                        }
                    })*
                    if layout.flexible {
                        write_tags(out, tags);
                    }
                }

                #[inline]
                #[allow(unused_variables)]
                fn json(&self, json: &mut $crate::record::Json, layout: Layout) {
                    json.raw("{");
                    $(if message!(@present self layout $field: $type, $($default)?, $($since)?, $($tag)?) {
                        json.raw(message!(@name "\"" $field "\":"));
                        self.$field.json(json, layout);
                        json.raw(",");
                    })*
                    json.close(b'}');
                }

                fn into_owned(self) -> Self::Owned {
                    $name {
                        $($field: Field::into_owned(self.$field),)*
                        unknown_tags: self.unknown_tags.into_iter().map(UnknownTag::into_owned).collect(),
                    }
                }
            }
        };
    )*};

    (@or $given:expr, $otherwise:expr) => { $given };
    (@or , $otherwise:expr) => { $otherwise };
    (@untagged $tag:literal) => { false };
    (@untagged) => { true };
    (@has $layout:ident $since:literal) => { $layout.version >= $since };
    (@has $layout:ident) => { true };
    // A tagged field at its default is left out of both the bytes and the JSON.
    (@present $this:ident $layout:ident $field:ident: $type:ty, $($default:expr)?, $($since:literal)?, $tag:literal) => {
        message!(@has $layout $($since)?) && $this.$field != message!(@or $($default)?, <$type>::default())
    };
    (@present $this:ident $layout:ident $field:ident: $type:ty, $($default:expr)?, $($since:literal)?,) => {
        message!(@has $layout $($since)?)
    };
    (@name $before:literal $field:ident $after:literal) => {{
        use $crate::record::schema::CamelCase;
        const NAME: &str = CamelCase::as_str(&CamelCase::of($before, stringify!($field), $after));
        NAME
    }};
}

pub(crate) use message;
