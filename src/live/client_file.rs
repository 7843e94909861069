//! A `--command-config` file, and errors that point into it.

use std::path::Path;
use std::time::Duration;

use super::LiveError;
use crate::config::{ConfigFile, Purpose, Unknown, server};

const CHECK_THE_PATH: &str = "check the path and its permissions; a relative one starts at the working directory";

#[derive(Default)]
pub struct ClientFile(pub ConfigFile);

impl ClientFile {
    pub fn read(path: &Path) -> Result<Self, LiveError> {
        let file = Self(ConfigFile::open(path, Purpose::Connect).map_err(|error| match error {
            crate::files::ReadError::Malformed { .. } => LiveError::setting(error, "correct that line"),
            _ => LiveError::setting(error, CHECK_THE_PATH),
        })?);
        // A controller's own file may name secrets for other purposes, which we need not be able to read.
        let is_needed = |key: &str| ["ssl.", "sasl.", "security."].iter().any(|prefix| key.starts_with(prefix));
        if let Some(unknown) = file.0.unknowns().find(|unknown| is_needed(&unknown.key)) {
            return Err(file.unknown(unknown));
        }
        Ok(file)
    }

    /// `None` also for an empty value.
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).filter(|value| !value.is_empty())
    }

    pub(super) fn list(&self, key: &str) -> Vec<&str> {
        self.0.list(key)
    }

    pub(super) fn unknown(&self, unknown: &Unknown) -> LiveError {
        let hint = "kraftlog has Kafka's file, directory and environment providers";
        LiveError::setting(format!("{}: {unknown}", self.0.path.display()), hint)
    }

    /// An error that names the file, line and key.
    pub(super) fn invalid(&self, key: &str, problem: impl std::fmt::Display, hint: impl ToString) -> LiveError {
        let line = self.0.properties.property(key).map(|property| format!(", line {}", property.line));
        LiveError::setting(format!("{}{}: {key} {problem}", self.0.path.display(), line.unwrap_or_default()), hint)
    }

    pub(super) fn duration(&self, key: &str, default_seconds: u64) -> Result<Duration, LiveError> {
        let Some(text) = self.get(key) else { return Ok(Duration::from_secs(default_seconds)) };
        let milliseconds = text.parse::<u32>().ok().filter(|milliseconds| *milliseconds > 0);
        let invalid = || self.invalid(key, format!("is {}", quote(text)), "give a positive number of milliseconds");
        milliseconds.map(|milliseconds| Duration::from_millis(milliseconds.into())).ok_or_else(invalid)
    }
}

/// A value for a message. Only its first word is shown, since a lost line end can put a password after it.
pub(super) fn quote(value: &str) -> String {
    if value.starts_with(['"', '\'']) {
        return "in quotes, which a properties file takes as part of the value".into();
    }
    let length = value.find(|character: char| !character.is_alphanumeric() && !"-_.".contains(character));
    length.map_or_else(|| format!("'{value}'"), |length| format!("'{}…'", &value[..length]))
}

pub(super) fn read_small(path: &Path) -> Result<Vec<u8>, LiveError> {
    server::read_file(path).map_err(|error| LiveError::setting(error, CHECK_THE_PATH))
}
