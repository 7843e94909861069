//! A Kafka client properties file, and what it says about connecting.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::sasl::Login;
use super::{LiveError, tls};
use crate::config::properties::Quirk;
use crate::config::{Properties, server};
use crate::edit::format::providers;

/// The values of a `--command-config` file, with its `${provider:...}` variables filled in.
#[derive(Default)]
pub struct ClientFile {
    pub path: PathBuf,
    pub(super) properties: Properties,
    filled_in: BTreeMap<String, String>,
}

impl ClientFile {
    pub fn read(path: &Path) -> Result<Self, LiveError> {
        let mut file = Self { path: path.to_owned(), properties: read_properties(path)?, filled_in: BTreeMap::new() };
        for (key, _) in file.properties.iter() {
            // A controller's own file may name secrets for other purposes, which we need not be able to read.
            if ["ssl.", "sasl.", "security."].iter().any(|prefix| key.starts_with(prefix)) {
                let hint = "kraftlog has Kafka's file, directory and environment providers";
                let value = providers::resolve(&file.properties, key)
                    .map_err(|refusal| LiveError::setting(format!("{}: {refusal}", path.display()), hint))?;
                file.filled_in.insert(key.to_owned(), value.unwrap_or_default());
            }
        }
        Ok(file)
    }

    /// The value without surrounding spaces, even if it is empty.
    pub(super) fn written(&self, key: &str) -> Option<&str> {
        self.filled_in.get(key).map(|value| value.trim()).or_else(|| self.properties.get(key))
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.written(key).filter(|value| !value.is_empty())
    }

    pub(super) fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).unwrap_or_default().split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
    }

    /// Whether Kafka's own client, which reads Latin-1, sees other characters in this value.
    pub(super) fn is_misread_by_kafka(&self, wanted: &str) -> bool {
        self.properties.quirks.iter().any(|quirk| matches!(quirk, Quirk::NotLatin1 { key, .. } if key == wanted))
    }

    /// An error that names the file, line and key.
    pub(super) fn invalid(&self, key: &str, problem: impl std::fmt::Display, hint: impl ToString) -> LiveError {
        let line = self.properties.property(key).map(|property| format!(", line {}", property.line));
        LiveError::setting(format!("{}{}: {key} {problem}", self.path.display(), line.unwrap_or_default()), hint)
    }

    fn duration(&self, key: &str, default_seconds: u64) -> Result<Duration, LiveError> {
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

fn read_properties(path: &Path) -> Result<Properties, LiveError> {
    let malformed = |error| LiveError::setting(format!("{}: {error}", path.display()), "correct that line");
    Properties::parse(&read_small(path)?).map_err(malformed)
}

pub(super) fn read_small(path: &Path) -> Result<Vec<u8>, LiveError> {
    let hint = "check the path and its permissions; a relative one starts at the working directory";
    server::read_file(path).map_err(|error| LiveError::setting(error, hint))
}

pub struct Settings {
    pub(super) tls: Option<Arc<rustls::ClientConfig>>,
    pub(super) login: Option<Login>,
    pub(super) client_id: String,
    /// For resolving, connecting, TLS and the login, together.
    pub(super) setup_timeout: Duration,
    pub(super) request_timeout: Duration,
    /// How long to look for a leader.
    pub(super) patience: Duration,
    /// Once set, every wait ends early.
    pub stop: Arc<AtomicBool>,
}

impl Settings {
    /// `timeout` replaces the file's `default.api.timeout.ms`.
    pub fn new(file: &ClientFile, timeout: Option<Duration>) -> Result<Self, LiveError> {
        const PROTOCOL: &str = "security.protocol";
        let (has_tls, has_sasl) = match file.get(PROTOCOL).unwrap_or("PLAINTEXT").to_uppercase().as_str() {
            "PLAINTEXT" => (false, false),
            "SSL" => (true, false),
            "SASL_PLAINTEXT" => (false, true),
            "SASL_SSL" => (true, true),
            other => {
                return Err(file.invalid(
                    PROTOCOL,
                    format!("is {}", quote(other)),
                    "use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL",
                ));
            }
        };
        let patience = timeout.map_or_else(|| file.duration("default.api.timeout.ms", 30), Ok)?;
        Ok(Self {
            login: has_sasl.then(|| Login::new(file)).transpose()?,
            tls: has_tls.then(|| tls::configure(file).map(Arc::new)).transpose()?,
            client_id: file.get("client.id").unwrap_or("kraftlog").to_owned(),
            setup_timeout: file.duration("socket.connection.setup.timeout.ms", 10)?.min(patience),
            request_timeout: file.duration("request.timeout.ms", 30)?.min(patience),
            patience,
            stop: Arc::default(),
        })
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
