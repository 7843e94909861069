//! Bytes as text.

/// Appends what Java's `new String(bytes, UTF_8)` holds.
pub fn push_lossy(out: &mut Vec<u8>, mut bytes: &[u8]) {
    while let Some(chunk) = bytes.utf8_chunks().next() {
        out.extend_from_slice(chunk.valid().as_bytes());
        bytes = &bytes[chunk.valid().len()..];
        // Java gives an encoded surrogate one replacement, where Rust gives one to each of its bytes.
        let replaced = match bytes {
            [] => return,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        out.extend_from_slice("\u{fffd}".as_bytes());
        bytes = &bytes[replaced..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrogate_becomes_one_replacement() {
        let mut out = Vec::new();
        push_lossy(&mut out, b"a\xed\xa0\x80b\xed\xa0c\xe2\x82d\xff\xff\xc3\xa9");
        assert_eq!(String::from_utf8(out).unwrap(), "a\u{fffd}b\u{fffd}c\u{fffd}d\u{fffd}\u{fffd}é");
    }
}
