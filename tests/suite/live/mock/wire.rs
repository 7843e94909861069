//! Just enough of Kafka's flexible encoding, written apart from the code under test.

#[derive(Default)]
pub struct Out(pub Vec<u8>);

impl Out {
    pub fn raw(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.0.extend(bytes.as_ref());
        self
    }

    pub fn i16(&mut self, number: i16) -> &mut Self {
        self.raw(number.to_be_bytes())
    }

    pub fn i32(&mut self, number: i32) -> &mut Self {
        self.raw(number.to_be_bytes())
    }

    pub fn i64(&mut self, number: i64) -> &mut Self {
        self.raw(number.to_be_bytes())
    }

    pub fn varint(&mut self, number: usize) -> &mut Self {
        if number < 0x80 { self.raw([number as u8]) } else { self.raw([number as u8 | 0x80]).varint(number >> 7) }
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.varint(count + 1)
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).raw(bytes)
    }

    pub fn null(&mut self) -> &mut Self {
        self.varint(0)
    }

    /// Ends a struct that has no tagged fields.
    pub fn end(&mut self) -> &mut Self {
        self.varint(0)
    }

    pub fn tag(&mut self, tag: usize, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let mut field = Self::default();
        write(&mut field);
        self.varint(tag).varint(field.0.len()).raw(field.0)
    }
}

pub struct In<'a>(pub &'a [u8]);

impl<'a> In<'a> {
    pub fn take(&mut self, count: usize) -> &'a [u8] {
        self.0.split_off(..count).unwrap()
    }

    pub fn skip(&mut self, count: usize) -> &mut Self {
        self.take(count);
        self
    }

    pub fn i16(&mut self) -> i16 {
        i16::from_be_bytes(self.take(2).try_into().unwrap())
    }

    pub fn i32(&mut self) -> i32 {
        i32::from_be_bytes(self.take(4).try_into().unwrap())
    }

    pub fn i64(&mut self) -> i64 {
        i64::from_be_bytes(self.take(8).try_into().unwrap())
    }

    pub fn varint(&mut self) -> usize {
        let byte = usize::from(self.take(1)[0]);
        if byte < 0x80 { byte } else { byte & 0x7f | self.varint() << 7 }
    }

    /// Null reads as empty.
    pub fn text(&mut self) -> String {
        let length = self.varint().saturating_sub(1);
        String::from_utf8(self.take(length).to_vec()).unwrap()
    }

    /// With a two-byte length, as before the flexible versions.
    pub fn old_text(&mut self) -> String {
        let length = self.i16();
        String::from_utf8(self.take(length as usize).to_vec()).unwrap()
    }

    pub fn tags(&mut self) -> Vec<(usize, Self)> {
        let count = self.varint();
        let field = |_| {
            let (tag, size) = (self.varint(), self.varint());
            (tag, Self(self.take(size)))
        };
        (0..count).map(field).collect()
    }
}
