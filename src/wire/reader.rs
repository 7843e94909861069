//! A cursor that never reads past its slice.

/// Why bytes are not the value that was expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the bytes end too early")]
    Truncated,
    #[error("a variable-length number does not end")]
    EndlessVarint,
    #[error("a length is negative")]
    NegativeLength,
    #[error("it is null, which this field cannot be")]
    Null,
    #[error("a string is longer than 32,767 bytes")]
    LongString,
    #[error("this version of the record does not have the field")]
    TagTooNew,
    #[error("bytes are left over after the last field")]
    TrailingBytes,
}

#[derive(Debug, Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a [u8],
}

macro_rules! big_endian {
    ($($number:ident)*) => {$(
        #[inline]
        pub fn $number(&mut self) -> Result<$number, Fault> {
            self.array().map($number::from_be_bytes)
        }
    )*};
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    /// The bytes not yet read.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        let (taken, rest) = self.rest.split_at_checked(count).ok_or(Fault::Truncated)?;
        self.rest = rest;
        Ok(taken)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or(Fault::Truncated)?;
        self.rest = rest;
        Ok(*taken)
    }

    big_endian!(u8 i8 i16 u16 i32 i64);

    /// Nearly all are counts that fit one byte, so only that case is compiled into each of the many callers.
    #[inline(always)]
    pub fn unsigned_varint(&mut self) -> Result<u32, Fault> {
        if let [small @ ..0x80, rest @ ..] = self.rest {
            self.rest = rest;
            return Ok((*small).into());
        }
        // A copy goes to the call, so that this reader can stay in registers.
        let mut copy = Self::new(self.rest);
        let number = copy.long_unsigned_varint();
        self.rest = copy.rest;
        number
    }

    #[inline(never)]
    fn long_unsigned_varint(&mut self) -> Result<u32, Fault> {
        // Kafka drops the bits of a fifth byte that do not fit.
        self.varint_of_at_most(5).map(|value| value as u32)
    }

    /// A zigzag-encoded 32-bit number.
    #[inline]
    pub fn varint(&mut self) -> Result<i32, Fault> {
        self.varint_of_at_most(5).map(|raw| (raw as u32 >> 1) as i32 ^ -((raw & 1) as i32))
    }

    /// A zigzag-encoded 64-bit number.
    #[inline]
    pub fn varlong(&mut self) -> Result<i64, Fault> {
        self.varint_of_at_most(10).map(|raw| (raw >> 1) as i64 ^ -((raw & 1) as i64))
    }

    /// Bytes behind a zigzag length, where any negative length means null.
    #[inline]
    pub fn varint_bytes(&mut self) -> Result<Option<&'a [u8]>, Fault> {
        match usize::try_from(self.varint()?) {
            Ok(length) => self.take(length).map(Some),
            Err(_) => Ok(None),
        }
    }

    /// Fails unless everything has been read.
    #[inline]
    pub fn finish(&self) -> Result<(), Fault> {
        if self.rest.is_empty() { Ok(()) } else { Err(Fault::TrailingBytes) }
    }

    #[inline(always)]
    fn varint_of_at_most(&mut self, max_bytes: u32) -> Result<u64, Fault> {
        let first = self.u8()?;
        if first < 0x80 {
            return Ok(first.into());
        }
        let mut value = u64::from(first & 0x7f);
        for index in 1..max_bytes {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Fault::EndlessVarint)
    }
}
