//! Bytes as text.

use std::borrow::Cow;

/// What Java's `new String(bytes, UTF_8)` holds.
#[inline]
pub fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| with_replacements(bytes).into(), Cow::Borrowed)
}

/// Java's `String.trim`, with which Kafka reads its settings.
pub fn java_trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

#[cold]
fn with_replacements(mut bytes: &[u8]) -> String {
    let mut text = String::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        text.push_str(chunk.valid());
        bytes = &bytes[chunk.valid().len()..];
        // Java gives an encoded surrogate one replacement, where Rust gives one to each of its bytes.
        let replaced = match bytes {
            [] => break,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        bytes = &bytes[replaced..];
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrogate_becomes_one_replacement() {
        let text = lossy_text(b"a\xed\xa0\x80b\xed\xa0c\xe2\x82d\xff\xff\xc3\xa9");
        assert_eq!(text, "a\u{fffd}b\u{fffd}c\u{fffd}d\u{fffd}\u{fffd}é");
    }
}
