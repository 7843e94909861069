//! Compact JSON, spelt as Kafka's Jackson spells it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::secret::{REDACTED, Secrets};
use crate::wire::Uuid;
use crate::words::steers_terminal;

/// A buffer of output with methods that append JSON values.
#[derive(Debug, Clone)]
pub struct Json {
    pub bytes: Vec<u8>,
    pub secrets: Secrets,
    /// Jackson leaves DEL, the C1 controls and changes of direction raw, though a terminal may obey them.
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

    #[inline]
    pub fn raw(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// Ends an object or array whose members were each followed by a comma.
    #[inline]
    pub fn close(&mut self, bracket: u8) {
        match self.bytes.last_mut() {
            Some(last @ b',') => *last = bracket,
            _ => self.bytes.push(bracket),
        }
    }

    #[inline]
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
            -1 => self.raw("-1"),
            number => self.long_integer(number),
        }
    }

    /// Appends eight bytes at a time and cuts back, which is faster than a copy of variable length.
    fn long_integer(&mut self, number: i64) {
        const GROUP: u64 = 100_000_000;
        let (high, low) = match u64::try_from(number) {
            Ok(number @ 1..GROUP) => (number, None),
            Ok(number) if number / GROUP < GROUP => (number / GROUP, Some(number % GROUP)),
            _ => return self.raw(itoa::Buffer::new().format(number)),
        };
        let text = |digits: u64| (digits | u64::from_le_bytes([b'0'; 8])).to_le_bytes();
        let digits = eight_digits(high);
        let zeros = digits.trailing_zeros() / 8;
        self.bytes.extend_from_slice(&text(digits >> (8 * zeros)));
        self.bytes.truncate(self.bytes.len() - zeros as usize);
        if let Some(low) = low {
            self.bytes.extend_from_slice(&text(eight_digits(low)));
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
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
        let mut rest = text;
        while let Some(at) = rest.bytes().position(|byte| !is_plain(byte)) {
            self.raw(&rest[..at]);
            let mut others = rest[at..].chars();
            if let Some(character) = others.next() {
                self.character(character);
            }
            rest = others.as_str();
        }
        self.raw(rest);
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
            _ if character < ' ' || self.escapes_all_controls && steers_terminal(character) => {
                self.raw(&format!("\\u{:04X}", u32::from(character)));
            }
            _ => self.raw(character.encode_utf8(&mut [0; 4])),
        }
    }
}

/// One decimal digit in each byte, the first in the lowest. Each step halves every group by multiplying.
#[inline]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) | (number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0xf_000f_000f_000f;
    tens | (twos - tens * 10) << 8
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
    fn integers_of_every_length_are_spelt_as_usual() {
        let mut rng = fastrand::Rng::with_seed(1);
        let edges = (0..19).map(|power| 10_i64.pow(power)).flat_map(|ten| [ten - 1, ten, -ten]);
        let groups = (0..10_000).map(|group| group * 10_001);
        for number in edges.chain(groups).chain((0..10_000).map(|_| rng.i64(..) >> rng.u32(..64))) {
            let mut json = Json::like_kafka();
            json.integer(number);
            assert_eq!(json.into_string(), number.to_string());
        }
    }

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
