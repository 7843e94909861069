//! Lines of JSON, and what each says around its record's fields.

use std::io::{BufRead, Cursor, Read, Take};

use super::fault::Fault;
use super::template::record_type;
use super::value::{Object, Value};
use crate::advice::nearest;
use crate::edit::error::{EditError, Result, refuse};
use crate::record::RecordType;
use crate::record::version::METADATA_VERSION;
use crate::state::Fate;
use crate::wire::{Epoch, Offset, Timestamp};
use crate::words;

/// The largest record, spelt out as JSON, is well below this.
const LINE_BYTES: u64 = 64 << 20;
/// How much of the input is searched for a row that sets `metadata.version`.
const AHEAD_BYTES: usize = 16 << 20;
const KEYS: [&str; 12] = [
    "type",
    "version",
    "data",
    "offset",
    "baseOffset",
    "epoch",
    "timestamp",
    "time",
    "topic",
    "transaction",
    "error",
    "raw",
];

pub struct Lines<R> {
    reader: Take<R>,
    /// The lines that were read before their turn.
    ahead: Cursor<Vec<u8>>,
    /// Of the line that was last handed out.
    pub number: usize,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: reader.take(u64::MAX), ahead: Cursor::default(), number: 0 }
    }

    /// Puts the next line into `line`, and returns false at the end.
    pub fn next(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        self.number += 1;
        read_line((&mut self.ahead).chain(&mut self.reader), self.number, line)?;
        Ok(!line.is_empty())
    }

    /// Reads ahead until a row sets `metadata.version`. Copies of real logs do so within their first lines.
    pub fn sets_metadata_version(&mut self) -> Result<bool> {
        let finder = memchr::memmem::Finder::new(METADATA_VERSION);
        let is_it = |row: Row<'_>| {
            row.record_type == Some(RecordType::FeatureLevel) && row.data.text("name") == Some(METADATA_VERSION)
        };
        let (ahead, mut line) = (self.ahead.get_mut(), Vec::new());
        for number in 1.. {
            read_line(&mut self.reader, number, &mut line)?;
            if !line.ends_with(b"\n") {
                // A terminal tells of the input's end only once.
                self.reader.set_limit(0);
            }
            ahead.extend(&line);
            if finder.find(&line).is_some() && Row::parse(&line).ok().flatten().is_some_and(is_it) {
                return Ok(true);
            }
            if line.is_empty() || ahead.len() > AHEAD_BYTES {
                break;
            }
        }
        Ok(false)
    }
}

fn read_line(reader: impl BufRead, number: usize, line: &mut Vec<u8>) -> Result {
    line.clear();
    let unreadable = |error| EditError::refused(format!("cannot read the input: {error}"), "check --input");
    if reader.take(LINE_BYTES).read_until(b'\n', line).map_err(unreadable)? as u64 == LINE_BYTES {
        let limit = words::limit(LINE_BYTES);
        return refuse(format!("line {number} of the input is longer than {limit}"), "give one record a line");
    }
    Ok(())
}

/// How far a row is taken at its word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It has a `baseOffset`: a controller once wrote it, as part of a history.
    History,
    /// It has a `version`, as in `show records`, so a tagged field that it lacks is at its default.
    State,
    Hand,
}

#[derive(Debug)]
pub struct Row<'a> {
    /// `None` for a row of raw bytes.
    pub record_type: Option<RecordType>,
    pub version: Option<i16>,
    pub data: Object<'a>,
    pub base_offset: Option<Offset>,
    pub offset: Option<Offset>,
    pub epoch: Option<Epoch>,
    pub timestamp: Option<Timestamp>,
    pub topic: Option<Value<'a>>,
    pub raw: Option<Value<'a>>,
    /// Whether `dump` marked it as part of a transaction that was aborted or is open.
    pub is_uncommitted: bool,
}

impl<'a> Row<'a> {
    /// `None` for a blank line or a comment.
    pub fn parse(line: &'a [u8]) -> std::result::Result<Option<Self>, Fault> {
        const ONE_A_LINE: &str = "give one JSON object a line, as `-o jsonl` and `jq -c` print them";
        let text = str::from_utf8(line).map_err(|_| Fault::new("it is not UTF-8", ONE_A_LINE))?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).trim_ascii_end();
        if matches!(text.trim_ascii_start().as_bytes(), [] | [b'#', ..]) {
            return Ok(None);
        }
        match Value::parse(text) {
            Ok(Value::Object(object)) => Self::of(object).map(Some),
            Ok(other) => Err(Fault::new(format!("it is {}, not an object", other.describe()), ONE_A_LINE)),
            Err(error) if error.is_data() => Err(Fault::new(error.to_string().replace("line 1 ", ""), ONE_A_LINE)),
            Err(error) => {
                Err(Fault::new(format!("it is not JSON: {}", error.to_string().replace("line 1 ", "")), ONE_A_LINE))
            }
        }
    }

    fn of(object: Object<'a>) -> std::result::Result<Self, Fault> {
        let (mut given, mut stray) = ([const { None }; KEYS.len()], None);
        for (key, value) in object.0 {
            match KEYS.iter().position(|known| *known == key) {
                Some(index) if given[index].replace(value).is_some() => return Err(Fault::repeated(&key)),
                Some(_) => {}
                None => stray = stray.or(Some(key)),
            }
        }
        let [name, version, data, offset, base_offset, epoch, timestamp, _, topic, transaction, _, raw] =
            given.map(|value| value.filter(|value| *value != Value::Null));
        if let Some(key) = stray {
            let is_field = |known: &RecordType| known.fields().iter().any(|field| field.name == key);
            let hint = match nearest(&key, KEYS).filter(|_| !RecordType::ALL.iter().any(is_field)) {
                Some(meant) => format!("did you mean {meant}?"),
                None => r#"a row is {"type": …, "data": {…}}, with the record's fields inside data"#.into(),
            };
            return Err(Fault::new(format!("a row has no key '{key}'"), hint));
        }
        let record_type = match name {
            _ if raw.is_some() => None,
            Some(Value::Text(name)) => Some(record_type(&name)?),
            _ => return Err(Fault::new("it has no type", "`kraftlog produce --template topic` prints an example")),
        };
        let data = match data {
            None => Object::default(),
            Some(Value::Object(data)) => data,
            Some(other) => return Err(Fault::wrong_kind("an object", &other).within("data")),
        };
        Ok(Self {
            record_type,
            version: count("version", version)?,
            data,
            base_offset: count("baseOffset", base_offset)?.map(Offset),
            offset: count("offset", offset)?.map(Offset),
            epoch: count("epoch", epoch)?.map(Epoch),
            timestamp: count("timestamp", timestamp)?.map(Timestamp),
            topic,
            raw,
            is_uncommitted: matches!(&transaction, Some(Value::Text(fate)) if [Fate::Aborted.name(), Fate::Open.name()].contains(&&**fate)),
        })
    }

    pub fn origin(&self) -> Origin {
        match (self.base_offset, self.version) {
            (Some(_), _) => Origin::History,
            (None, Some(_)) => Origin::State,
            (None, None) => Origin::Hand,
        }
    }
}

fn count<T: TryFrom<i64>>(key: &str, value: Option<Value<'_>>) -> std::result::Result<Option<T>, Fault> {
    let read = |value: Value<'_>| {
        let number = value.as_int::<u64>().and(value.as_int());
        number.ok_or_else(|| Fault::wrong_kind("a whole number from 0 up, within its range", &value).within(key))
    };
    value.map(read).transpose()
}
