//! Writes rows as JSON or as CSV, field by field. Every listing in a machine format goes through it.

use std::borrow::Cow;

use super::clock::LastTime;
use super::machine::write_value;
use super::text::escape;
use super::{Clock, Presentation};
use crate::record::secret::REDACTED;
use crate::record::{Json, Secrets};
use crate::row::{Fields, Value};
use crate::wire::{NodeId, Uuid};

pub struct RowWriter {
    /// All that has been written.
    pub output: Json,
    clock: Clock,
    last_time: LastTime,
    /// Whether the next field is one of a CSV line. Lists and objects in such a line are JSON.
    is_in_csv_line: bool,
    /// The keys of a CSV line, while they are asked for.
    header: Option<Vec<&'static str>>,
    /// Holds JSON while it is quoted for CSV.
    unquoted: Vec<u8>,
}

impl RowWriter {
    pub fn new(look: &Presentation) -> Self {
        Self {
            output: Json::new(look.secrets),
            clock: look.clock.clone(),
            last_time: LastTime::default(),
            is_in_csv_line: false,
            header: None,
            unquoted: Vec::new(),
        }
    }

    /// Writes a JSON object of the fields that `fill` puts.
    #[inline]
    pub fn object(&mut self, fill: impl FnOnce(&mut Self)) {
        self.output.raw("{");
        fill(self);
        self.output.close(b'}');
    }

    /// Writes a CSV line of the fields that `fill` puts. The first line comes after one with their keys.
    pub fn csv_line(&mut self, is_first: bool, fill: impl FnOnce(&mut Self)) {
        let start = self.output.bytes.len();
        (self.is_in_csv_line, self.header) = (true, is_first.then(Vec::new));
        fill(self);
        self.is_in_csv_line = false;
        self.output.close(b'\n');
        if let Some(keys) = self.header.take() {
            self.output.bytes.splice(start..start, (keys.join(",") + "\n").into_bytes());
        }
    }

    /// Puts a list or an object that `write` spells as JSON.
    #[inline]
    pub fn put_json(&mut self, key: &'static str, write: impl FnOnce(&mut Json)) {
        self.put_nested(key, |row| write(&mut row.output));
    }

    #[inline]
    fn put_nested(&mut self, key: &'static str, write: impl FnOnce(&mut Self)) {
        self.begin_field(key);
        let (start, is_in_csv_line) = (self.output.bytes.len(), std::mem::take(&mut self.is_in_csv_line));
        write(self);
        if is_in_csv_line {
            self.quote_from(start);
            self.is_in_csv_line = true;
        }
        self.output.raw(",");
    }

    #[inline(always)]
    fn begin_field(&mut self, key: &'static str) {
        if !self.is_in_csv_line {
            self.output.raw("\"");
            self.output.raw(key);
            self.output.raw("\":");
        } else if self.header.is_some() {
            self.add_to_header(key);
        }
    }

    #[cold]
    fn add_to_header(&mut self, key: &'static str) {
        self.header.get_or_insert_default().push(key);
    }

    /// It is compiled for each type of value, and for most types only one call remains.
    #[inline(always)]
    fn value<'a>(&mut self, value: impl Into<Value<'a>>) {
        let value: Value<'a> = value.into();
        match value {
            Value::Null if self.is_in_csv_line => {}
            Value::Null => self.output.raw("null"),
            Value::Int(number) => self.integer(number),
            Value::Ids(Cow::Borrowed(ids)) => self.ids(ids),
            Value::Text(Cow::Borrowed(text)) => self.text(text),
            Value::Uuid(id) => self.uuid(id),
            other => return self.other_value(other),
        }
        // These own no memory, and finding that out in a drop would take a call.
        std::mem::forget(value);
    }

    #[inline(never)]
    fn integer(&mut self, number: i64) {
        self.output.integer(number);
    }

    #[inline(never)]
    fn ids(&mut self, ids: &[NodeId]) {
        if ids.is_empty() {
            return self.output.raw("[]");
        }
        let start = self.output.bytes.len();
        self.output.array(ids, |json, id| json.integer(*id));
        if self.is_in_csv_line {
            self.quote_from(start);
        }
    }

    #[inline(never)]
    fn text(&mut self, text: &str) {
        if self.is_in_csv_line { write_csv_text(&mut self.output, text) } else { self.output.string(text) }
    }

    #[inline(never)]
    fn uuid(&mut self, id: Uuid) {
        if self.is_in_csv_line {
            write_csv_text(&mut self.output, &id.to_string());
        } else if id == Uuid::ZERO {
            // Every replica whose directory is not known has it.
            self.output.raw("\"AAAAAAAAAAAAAAAAAAAAAA\"");
        } else {
            self.output.uuid(id);
        }
    }

    #[inline(never)]
    fn other_value(&mut self, value: Value<'_>) {
        let Self { output, clock, .. } = self;
        match &value {
            Value::Time(timestamp) => {
                let quote = if self.is_in_csv_line { "" } else { "\"" };
                output.raw(quote);
                output.raw(self.last_time.spelling(*timestamp, || clock.rfc3339(*timestamp)));
                output.raw(quote);
            }
            _ if !self.is_in_csv_line => write_value(output, &value, clock),
            Value::Null => {}
            Value::Bool(_) | Value::Int(_) | Value::Double(_) => write_value(output, &value, clock),
            Value::Secret(_) if output.secrets == Secrets::Hide => output.raw(REDACTED),
            Value::Text(text) | Value::Secret(text) => write_csv_text(output, text),
            Value::Json(text) => write_csv_text(output, text),
            Value::Uuid(id) => self.uuid(*id),
            Value::Ids(_) | Value::List(_) | Value::Object(_) => {
                let start = output.bytes.len();
                write_value(output, &value, clock);
                self.quote_from(start);
            }
        }
    }

    /// Makes a CSV field of the list or object at the output's end. JSON has no character that needs an escape.
    fn quote_from(&mut self, start: usize) {
        if needs_quotes(&self.output.bytes[start..]) {
            self.unquoted.clear();
            self.unquoted.extend_from_slice(&self.output.bytes[start..]);
            self.output.bytes.truncate(start);
            write_quoted(&mut self.output, "", &self.unquoted);
        }
    }
}

impl<'a> Fields<'a> for RowWriter {
    /// Only where it is inlined is the key's length known, and then writing it takes no call.
    #[inline(always)]
    fn put(&mut self, key: &'static str, value: impl Into<Value<'a>>) {
        self.begin_field(key);
        self.value(value);
        self.output.raw(",");
    }

    #[inline]
    fn put_list(&mut self, key: &'static str, items: impl Iterator<Item = impl Into<Value<'a>>>) {
        self.put_nested(key, |row| {
            row.output.raw("[");
            for item in items {
                row.value(item);
                row.output.raw(",");
            }
            row.output.close(b']');
        });
    }

    #[inline]
    fn put_object(&mut self, key: &'static str, fill: impl FnOnce(&mut Self)) {
        self.put_nested(key, |row| row.object(fill));
    }
}

fn write_csv_text(line: &mut Json, text: &str) {
    if is_plain_name(text) {
        return line.raw(text);
    }
    let text = escape(text);
    // A spreadsheet runs a field that starts like a formula, quoted or not. The apostrophe keeps it text.
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    if needs_quotes(text.as_bytes()) {
        write_quoted(line, guard, text.as_bytes());
    } else {
        line.raw(guard);
        line.raw(&text);
    }
}

/// Such as a topic's name or a record's type, which need no escape, guard or quotes.
fn is_plain_name(text: &str) -> bool {
    // From the dash to the letter z, only these two are not always plain.
    let is_plain = |byte: u8| (b'-'..=b'z').contains(&byte) & (byte != b';') & (byte != b'\\');
    // Without an early exit, many bytes are tested at once.
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.bytes().fold(true, |all, byte| all & is_plain(byte))
}

/// Where the list separator is a semicolon, one outside quotes would start a new, unguarded field.
fn needs_quotes(text: &[u8]) -> bool {
    text.is_empty() || text.iter().any(|byte| matches!(byte, b',' | b';' | b'"'))
}

fn write_quoted(line: &mut Json, guard: &str, text: &[u8]) {
    line.raw("\"");
    line.raw(guard);
    // The room is filled with quotes, so stepping over one doubles a quote of the text, and the next closes the field.
    let mut end = line.bytes.len();
    line.bytes.resize(end + 2 * text.len() + 1, b'"');
    // A block of a fixed length is copied without a loop or a check of bounds.
    let (blocks, rest) = text.as_chunks::<8>();
    for block in blocks {
        end += spread(block, &mut line.bytes[end..][..16]);
    }
    end += spread(rest, &mut line.bytes[end..]);
    line.bytes.truncate(end + 1);
}

/// Copies the text, and steps over one byte after each quote. Returns how much of the room that took.
#[inline(always)]
fn spread(text: &[u8], room: &mut [u8]) -> usize {
    let mut used = 0;
    for &byte in text {
        room[used] = byte;
        used += 1 + usize::from(byte == b'"');
    }
    used
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::machine::write_row;
    use crate::row::{Row, row};
    use crate::wire::Timestamp;

    fn written(write: impl FnOnce(&mut RowWriter)) -> String {
        let mut writer = RowWriter::new(&Presentation::default());
        write(&mut writer);
        writer.output.into_string()
    }

    #[test]
    fn csv_keeps_text_from_becoming_a_formula_or_a_new_line() {
        let row = row! { "a": "=1+1", "b": -1, "c": "x,\"y\"\n", "d": vec![NodeId(1), NodeId(2)], "e": Value::Null, "f": Value::Secret("s".into()) };
        let line = written(|writer| writer.csv_line(true, |line| line.put_all(row)));
        assert_eq!(line, "a,b,c,d,e,f\n'=1+1,-1,\"x,\"\"y\"\"\\n\",\"[1,2]\",,[redacted]\n");
    }

    #[test]
    fn quotes_are_doubled_wherever_they_stand() {
        for length in 0..=10 {
            for quotes in 0..1 << length {
                let letter = |place: u8| if quotes >> place & 1 == 1 { '"' } else { char::from(b'a' + place) };
                let text = (0..length).map(letter).collect::<String>().repeat(2);
                let line = written(|writer| write_quoted(&mut writer.output, "", text.as_bytes()));
                assert_eq!(line, format!("\"{}\"", text.replace('"', "\"\"")));
            }
        }
    }

    #[test]
    fn a_plain_name_needs_neither_escape_nor_quotes() {
        let names = (char::MIN..'\u{200}').map(|last| format!("a{last}")).filter(|text| is_plain_name(text));
        assert!(names.clone().count() > 62);
        for name in names {
            assert!(escape(&name) == name && !needs_quotes(name.as_bytes()), "{name}");
        }
    }

    #[test]
    fn fields_that_are_put_one_by_one_read_like_a_row_that_was_built() {
        fn fill(row: &mut impl Fields<'static>) {
            row.put("first", Value::Time(Timestamp(5)));
            row.put_list("empty", std::iter::empty::<i32>());
            row.put_list("ids", [Uuid::ZERO, Uuid::from_halves(-1, 7)].into_iter());
            row.put_object("inner", |inner| {
                inner.put("text", "-a\"\u{1b}");
                inner.put("later", Value::Time(Timestamp(6)));
                inner.put_object("none", |_| {});
            });
            row.put("last", Value::Null);
        }
        let built = Row::filled(fill);
        let json = written(|writer| write_row(&mut writer.output, &built, &Clock::default()));
        assert_eq!(written(|writer| writer.object(fill)), json);
        let csv = written(|writer| writer.csv_line(true, |line| line.put_all(built)));
        assert_eq!(written(|writer| writer.csv_line(true, fill)), csv);
    }
}
