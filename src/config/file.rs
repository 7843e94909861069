//! A server's or client's configuration, with its variables filled in.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Properties, providers};
use crate::files::limits::TEXT_FILE_BYTES;
use crate::files::{ReadError, SourceFile};
use crate::wire::java_trim;

/// Why a configuration is read, which decides how its text is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To prepare a node for Kafka. All text is taken as Kafka will take it.
    Prepare,
    /// To judge a node. What looks like a template's blank may be filled in before Kafka starts, so it is unknown.
    Inspect,
    /// The same, for a file in an archive. Its providers speak of another machine, so they are not run.
    InspectPacked,
    /// To connect with it. Text is taken as its author meant it, even where Kafka would misread it.
    #[cfg(feature = "network")]
    Connect,
}

/// A value that cannot be told here. That does not make it wrong.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("cannot fill in {key}: {reason}")]
pub struct Unknown {
    pub key: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default)]
pub struct ConfigFile {
    pub path: PathBuf,
    /// As written. It gives the lines and quirks; for a value, ask [`Self::get`].
    pub properties: Properties,
    /// Where a SOURCE holds it. In a pipe or an archive, the path alone does not lead to it.
    pub file: Option<SourceFile>,
    values: BTreeMap<String, Result<String, Unknown>>,
}

impl ConfigFile {
    pub fn open(path: &Path, purpose: Purpose) -> Result<Self, ReadError> {
        let properties = Properties::parse(&read_file(path)?).map_err(|error| ReadError::malformed(path, error))?;
        Ok(Self::new(path, properties, purpose))
    }

    pub fn new(path: &Path, properties: Properties, purpose: Purpose) -> Self {
        let value = |key: &str| {
            let text = match purpose {
                #[cfg(feature = "network")]
                Purpose::Connect => &properties.property(key)?.value,
                _ => properties.as_kafka_reads(key)?,
            };
            let value = fill_in(&properties, text, purpose).map_err(|reason| Unknown { key: key.into(), reason });
            Some((key.to_owned(), value))
        };
        let values = properties.iter().filter_map(|(key, _)| value(key)).collect();
        Self { path: path.to_owned(), properties, file: None, values }
    }

    /// The value without surrounding spaces. `None` if it is not set.
    pub fn value(&self, key: &str) -> Result<Option<&str>, &Unknown> {
        self.values.get(key).map(|value| value.as_ref().map(|text| java_trim(text))).transpose()
    }

    /// `None` also for a value that is unknown.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.value(key).ok()?
    }

    /// The items of a comma-separated value, without empty ones.
    pub fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).unwrap_or_default().split(',').map(java_trim).filter(|item| !item.is_empty()).collect()
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Every key with its value, where that is known.
    pub fn known(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().filter_map(|(key, value)| Some((key.as_str(), java_trim(value.as_ref().ok()?))))
    }

    /// Takes some keys out, and gives one a value.
    pub fn replace(&mut self, old_keys: &[&str], key: &str, value: &str) {
        self.values.retain(|known, _| !old_keys.contains(&known.as_str()));
        self.values.insert(key.to_owned(), Ok(value.to_owned()));
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|(key, _)| key)
    }

    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        self.values.values().filter_map(|value| value.as_ref().err())
    }
}

/// Whether the text has a variable, or a template's blank.
pub fn has_blank(text: &str) -> bool {
    text.contains("${") || text.contains("{{")
}

fn fill_in(properties: &Properties, text: &str, purpose: Purpose) -> Result<String, String> {
    if purpose == Purpose::InspectPacked && has_blank(text) {
        return Err("it has a variable, and the file is in an archive".into());
    }
    let filled = providers::fill_in(properties, text)?;
    if purpose == Purpose::Inspect && has_blank(text) && has_blank(&filled) {
        return Err("it has a variable for which config.providers names no provider".into());
    }
    Ok(filled)
}

/// A configuration, or a file that one names. It is read to its end and not by size, so that it can be a pipe.
pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(TEXT_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(ReadError::reading(path))? as u64 > TEXT_FILE_BYTES {
        return Err(ReadError::oversized_text(path));
    }
    Ok(bytes)
}
