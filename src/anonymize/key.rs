//! The key: the secret that chooses the stand-ins, and a list in which their owner can look them up.
//!
//! It has one JSON object a line. The first holds the secret, and each of the others one name.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::json;

use super::StandIns;
use super::cipher::{Cipher, SECRET_BYTES};
use crate::advice::Advice;
use crate::files::ReadError;
use crate::sys::{Ownership, WriteError, durable};

/// Of the file, and of the way in which its secret gives stand-ins.
const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("{} exists, and is not a key that kraftlog wrote", .0.display())]
    NoKey(PathBuf),
    #[error("{} is a key of version {version}, which is too new for this kraftlog", path.display())]
    TooNew { path: PathBuf, version: u32 },
}

impl Advice for KeyError {
    fn hint(&self) -> String {
        match self {
            Self::Read(_) | Self::Write(_) => "give --key a file that this user can read and write".into(),
            Self::NoKey(_) | Self::TooNew { .. } => "give --key a new name, or the key of an earlier bundle".into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Header {
    kraftlog_key: u32,
    #[serde(default)]
    secret: String,
}

pub struct KeyFile {
    path: PathBuf,
    cipher: Cipher,
    /// As it was when it was opened.
    text: String,
}

impl KeyFile {
    /// Reads the key, or makes a new one if there is no such file. Afterwards only its owner can read it.
    pub fn open(path: &Path) -> Result<Self, KeyError> {
        let no_key = || KeyError::NoKey(path.to_owned());
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Self::create(path),
            _ if !path.is_file() => return Err(no_key()),
            opened => opened.map_err(ReadError::reading(path))?,
        };
        let text = match io::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::InvalidData => return Err(no_key()),
            read => read.map_err(ReadError::reading(path))?,
        };
        let first_line = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
        let header: Header = serde_json::from_str(first_line).map_err(|_| no_key())?;
        if header.kraftlog_key > VERSION {
            return Err(KeyError::TooNew { path: path.to_owned(), version: header.kraftlog_key });
        }
        let secret = STANDARD.decode(header.secret).ok().and_then(|bytes| bytes.try_into().ok()).ok_or_else(no_key)?;
        Ownership::PRIVATE.adopt(&file).map_err(WriteError::at(path))?;
        Ok(Self { path: path.to_owned(), cipher: Cipher(secret), text })
    }

    fn create(path: &Path) -> Result<Self, KeyError> {
        let mut secret = [0; SECRET_BYTES];
        getrandom::fill(&mut secret).map_err(|error| WriteError::at(path)(io::Error::other(error.to_string())))?;
        let header =
            json!({"kraftlogKey": VERSION, "note": "Do not send this file.", "secret": STANDARD.encode(secret)});
        let text = format!("{header}\n");
        durable::publish(path, text.as_bytes(), Ownership::PRIVATE)?;
        Ok(Self { path: path.to_owned(), cipher: Cipher(secret), text })
    }

    pub fn stand_ins(&self) -> StandIns {
        StandIns::new(self.cipher)
    }

    /// Lists the names that it does not list yet.
    pub fn add(&self, stand_ins: &StandIns) -> Result<(), KeyError> {
        let mut lines = BTreeSet::new();
        for (sort, name, stand_in) in stand_ins.replaced() {
            lines.insert(json!({"kind": sort.name(), "standIn": stand_in, "name": name}).to_string());
        }
        for listed in self.text.lines() {
            lines.remove(listed);
        }
        let mut more = String::from(if self.text.ends_with('\n') { "" } else { "\n" });
        more.extend(lines.into_iter().map(|line| line + "\n"));
        Ok(durable::append(&self.path, more.as_bytes())?)
    }
}
