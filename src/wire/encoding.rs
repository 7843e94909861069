//! The one decoder of text files, which people save in more than one encoding.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8, or Latin-1 where it is not valid UTF-8.
    Unmarked,
    MarkedUtf8,
    /// What `>` writes in Windows PowerShell.
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of a file that begins so, and the length of its byte order mark.
    pub fn of(head: &[u8]) -> (Self, usize) {
        match head {
            [0xef, 0xbb, 0xbf, ..] => (Self::MarkedUtf8, 3),
            [0xff, 0xfe, ..] => (Self::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Self::Utf16Be, 2),
            [1..0x80, 0, ..] => (Self::Utf16Le, 0),
            [0, 1..0x80, ..] => (Self::Utf16Be, 0),
            _ => (Self::Unmarked, 0),
        }
    }

    pub fn is_utf16(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
            String::from_utf16_lossy(&units).into()
        };
        match self {
            Self::Unmarked => str::from_utf8(bytes).map_or_else(|_| latin1(bytes).into(), Cow::Borrowed),
            Self::MarkedUtf8 => String::from_utf8_lossy(bytes),
            Self::Utf16Le => utf16(u16::from_le_bytes),
            Self::Utf16Be => utf16(u16::from_be_bytes),
        }
    }

    /// Replaces `line` with the bytes of the next line and its line feed, or with the next `limit` bytes of it.
    ///
    /// It returns whether it came to a line feed.
    pub fn read_line(self, reader: impl BufRead, limit: u64, line: &mut Vec<u8>) -> io::Result<bool> {
        let line_feed: &[u8] = match self {
            Self::Unmarked | Self::MarkedUtf8 => b"\n",
            Self::Utf16Le => b"\n\0",
            Self::Utf16Be => b"\0\n",
        };
        let mut reader = reader.take(limit);
        line.clear();
        while reader.read_until(b'\n', line)? > 0 {
            // In UTF-16, the byte of a line feed is also half of many other characters.
            let rest_of_unit = line.len() % line_feed.len();
            reader.by_ref().take(rest_of_unit as u64).read_to_end(line)?;
            if line.ends_with(line_feed) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_character_ends_no_line() {
        // Both of these have the byte of a line feed.
        let text = "a\u{10a}\u{a00}b\nc";
        for (encoding, bytes) in
            [(Encoding::Utf16Le, u16::to_le_bytes as fn(_) -> _), (Encoding::Utf16Be, u16::to_be_bytes)]
        {
            let saved: Vec<u8> = text.encode_utf16().flat_map(bytes).collect();
            let (mut reader, mut line) = (&saved[..], Vec::new());
            for wanted in text.split_inclusive('\n') {
                assert_eq!(encoding.read_line(&mut reader, 100, &mut line).unwrap(), wanted.ends_with('\n'));
                assert_eq!(encoding.decode(&line), wanted);
            }
        }
    }
}
