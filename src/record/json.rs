//! Compact JSON, spelt as Kafka's Jackson spells it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::secret::{REDACTED, Secrets};
use crate::wire::Uuid;

/// A buffer of output with methods that append JSON values.
#[derive(Debug, Clone)]
pub struct Json {
    pub bytes: Vec<u8>,
    pub secrets: Secrets,
    /// Jackson leaves DEL and the C1 controls raw, though a terminal may obey them.
    escapes_all_controls: bool,
}

impl Json {
    pub fn new(secrets: Secrets) -> Self {
        Self { bytes: Vec::new(), secrets, escapes_all_controls: true }
    }

    /// Byte for byte what Kafka prints, secrets included.
    pub fn like_kafka() -> Self {
        Self { escapes_all_controls: false, ..Self::new(Secrets::Show) }
    }

    pub fn into_string(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[inline(always)]
    pub fn raw(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Ends an object or array whose members were each followed by a comma.
    #[inline(always)]
    pub fn close(&mut self, bracket: u8) {
        match self.bytes.last_mut() {
            Some(last @ b',') => *last = bracket,
            _ => self.bytes.push(bracket),
        }
    }

    #[inline(always)]
    pub fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.bytes.push(b'[');
        for item in items {
            write(self, item);
            self.bytes.push(b',');
        }
        self.close(b']');
    }

    #[inline]
    pub fn boolean(&mut self, flag: bool) {
        self.raw(if flag { "true" } else { "false" });
    }

    #[inline(always)]
    pub fn integer(&mut self, number: impl Into<i64>) {
        // Most numbers in the log are small ids, for which a copy of variable length costs more than the digits.
        match number.into() {
            small @ 0..10 => self.bytes.push(b'0' + small as u8),
            small @ 10..100 => self.bytes.extend_from_slice(&[b'0' + small as u8 / 10, b'0' + small as u8 % 10]),
            number => self.raw(itoa::Buffer::new().format(number)),
        }
    }

    /// JSON has no NaN or infinity, so those become strings.
    pub fn double(&mut self, number: f64) {
        let text = java_double(number);
        if number.is_finite() { self.raw(&text) } else { self.string(&text) }
    }

    #[inline]
    pub fn uuid(&mut self, id: Uuid) {
        let mut quoted = [b'"'; 24];
        quoted[1..23].copy_from_slice(&id.to_ascii());
        self.bytes.extend_from_slice(&quoted);
    }

    pub fn secret_bytes(&mut self, bytes: &[u8]) {
        match self.secrets {
            Secrets::Show => self.string(&STANDARD.encode(bytes)),
            Secrets::Hide => self.string(REDACTED),
        }
    }

    pub fn string(&mut self, text: &str) {
        self.bytes.push(b'"');
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
            self.raw(text);
        } else {
            text.chars().for_each(|character| self.character(character));
        }
        self.bytes.push(b'"');
    }

    fn character(&mut self, character: char) {
        match character {
            '"' => self.raw("\\\""),
            '\\' => self.raw("\\\\"),
            '\x08' => self.raw("\\b"),
            '\x0c' => self.raw("\\f"),
            '\n' => self.raw("\\n"),
            '\r' => self.raw("\\r"),
            '\t' => self.raw("\\t"),
            _ if character < ' ' || character.is_control() && self.escapes_all_controls => {
                self.raw(&format!("\\u{:04X}", u32::from(character)));
            }
            _ => self.raw(character.encode_utf8(&mut [0; 4])),
        }
    }
}

/// Java's `Double.toString`.
pub fn java_double(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().replace("inf", "Infinity");
    }
    let is_plain = number == 0.0 || (1e-3..1e7).contains(&number.abs());
    let shortest = if is_plain { format!("{number:?}") } else { format!("{number:E}") };
    // Of the shortest spellings Java takes the nearest, and the even one in a tie, as a fixed precision does.
    let decimals = shortest.split_once('.').map_or(1, |(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
    let nearest = if is_plain { format!("{number:.decimals$}") } else { format!("{number:.decimals$E}") };
    if nearest.parse() == Ok(number) { nearest } else { shortest }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_are_spelt_as_java_documents() {
        let numbers = [12.5, 1e7, 9_999_999.0, 0.001, 0.00012, -0.0, 5e-324, f64::MAX, f64::NEG_INFINITY, f64::NAN];
        let spelt = "12.5 1.0E7 9999999.0 0.001 1.2E-4 -0.0 4.9E-324 1.7976931348623157E308 -Infinity NaN";
        assert_eq!(numbers.map(java_double).join(" "), spelt);
        assert_eq!(java_double(3_508_128.25 + 1.0 / 2048.0), "3508128.2504882812");
    }

    #[test]
    fn only_the_kafka_dialect_leaves_c1_controls_raw() {
        for (mut json, wanted) in
            [(Json::like_kafka(), "\"ë\\u001B\\n\\\"\u{9b}\""), (Json::new(Secrets::Hide), r#""ë\u001B\n\"\u009B""#)]
        {
            json.string("ë\x1b\n\"\u{9b}");
            assert_eq!(json.into_string(), wanted);
        }
    }
}
