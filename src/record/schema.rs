//! A declaration as data, for code that works on any record: annotating bytes, reading JSON, tests.

/// The version of the record that a field belongs to, and whether that version has compact lengths and tags.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub version: i16,
    pub flexible: bool,
}

impl Layout {
    pub const fn flexible(version: i16) -> Self {
        Self { version, flexible: true }
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Bool,
    Int8,
    Int16,
    Uint16,
    Int32,
    Int64,
    Float64,
    Uuid,
    Text,
    Bytes,
    List(&'static Kind),
    Struct(&'static [FieldSpec]),
}

#[derive(Debug, Clone, Copy)]
pub struct FieldSpec {
    /// As in Kafka's JSON.
    pub name: &'static str,
    pub kind: Kind,
    pub nullable: bool,
    /// The first record version that has the field.
    pub since: i16,
    pub tag: Option<u32>,
    /// Appends the encoding of the field's default.
    pub write_default: fn(&mut Vec<u8>, Layout),
}

/// A field's name in camelCase, worked out while compiling.
pub struct CamelCase {
    bytes: [u8; 64],
    length: usize,
}

impl CamelCase {
    pub const fn of(before: &str, snake_case: &str, after: &str) -> Self {
        Self { bytes: [0; 64], length: 0 }.append(before).append(snake_case).append(after)
    }

    const fn append(mut self, text: &str) -> Self {
        let (text, mut index) = (text.as_bytes(), 0);
        while index < text.len() {
            if text[index] != b'_' {
                let starts_word = index > 0 && text[index - 1] == b'_';
                self.bytes[self.length] = if starts_word { text[index].to_ascii_uppercase() } else { text[index] };
                self.length += 1;
            }
            index += 1;
        }
        self
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(name) => name,
            Err(_) => panic!("field names are ASCII"),
        }
    }
}
