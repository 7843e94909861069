//! Writing variable-length numbers.

#[inline]
pub fn put_unsigned_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Appends `value` zigzag-encoded, which is the same for 32 and 64 bits.
#[inline]
pub fn put_varint(out: &mut Vec<u8>, value: i64) {
    put_unsigned_varint(out, zigzag(value));
}

/// How many bytes [`put_varint`] appends.
#[inline]
pub fn varint_size(value: i64) -> usize {
    (zigzag(value) | 1).ilog2() as usize / 7 + 1
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Fault, Reader};

    #[test]
    fn numbers_have_the_protocol_buffers_encoding() {
        let largest = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 1];
        let cases: [(i64, &[u8]); 5] = [(0, &[0]), (-1, &[1]), (63, &[126]), (64, &[0x80, 1]), (i64::MIN, &largest)];
        for (value, bytes) in cases {
            let mut out = Vec::new();
            put_varint(&mut out, value);
            assert_eq!(out, bytes);
            assert_eq!(varint_size(value), bytes.len());
            assert_eq!(Reader::new(bytes).varlong(), Ok(value));
        }
    }

    #[test]
    fn a_sixth_byte_is_refused() {
        assert_eq!(Reader::new(&[0x80; 6]).varint(), Err(Fault::EndlessVarint));
        assert_eq!(Reader::new(&[0x80; 2]).varint(), Err(Fault::Truncated));
    }
}
