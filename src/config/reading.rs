//! A configuration's values as one release parses them.

use super::{ServerConfig, Unknown};
use crate::release::keys::{self, Scope};
use crate::release::{Behaviour, Kind, Release};
use crate::wire::java_trim;

/// Why a configuration gives no usable node.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Kafka does not start. `key` is the setting to look at first.
    #[error("{message}")]
    Refused { key: String, message: String },
    #[error(transparent)]
    Unknown(#[from] Unknown),
}

impl Fault {
    pub fn key(&self) -> &str {
        match self {
            Self::Refused { key, .. } | Self::Unknown(Unknown { key, .. }) => key,
        }
    }
}

impl crate::advice::Advice for Fault {
    fn hint(&self) -> String {
        match self {
            Self::Refused { .. } => "correct the file; Kafka would not start with it either".into(),
            Self::Unknown(_) => "give a copy of the configuration that spells the value out".into(),
        }
    }
}

pub(super) fn refuse<T>(key: &str, message: impl ToString) -> Result<T, Fault> {
    Err(Fault::Refused { key: key.into(), message: message.to_string() })
}

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub config: &'a ServerConfig,
    pub release: Release,
}

impl<'a> Reading<'a> {
    /// `None` also for a key that the release does not have, and so ignores.
    pub fn text(self, key: &str) -> Result<Option<&'a str>, Fault> {
        if keys::find(Scope::Broker, key, self.release).is_none() {
            return Ok(None);
        }
        Ok(self.config.value(key).map_err(Unknown::clone)?)
    }

    /// `None` also for a value that is unknown.
    pub fn known(self, key: &str) -> Option<&'a str> {
        self.text(key).ok()?
    }

    /// The value, or else the release's default. `None` if it is unknown or no whole number.
    pub fn number(self, key: &str) -> Option<i64> {
        let default = keys::find(Scope::Broker, key, self.release)?.default;
        self.text(key).ok()?.or(default)?.parse().ok()
    }

    pub fn flag(self, key: &str) -> Result<bool, Fault> {
        let text = self.text(key)?.unwrap_or("false");
        text.to_lowercase().parse().or_else(|_| refuse(key, format!("{key} must be true or false, not '{text}'")))
    }

    pub fn list(self, key: &str) -> Result<Option<Vec<&'a str>>, Fault> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        // Older releases define some lists as strings, and split them more leniently.
        let is_strict = keys::find(Scope::Broker, key, self.release).is_some_and(|key| key.kind == Kind::List);
        let mut items = Vec::new();
        for item in text.split(',').map(java_trim) {
            if item.is_empty() && is_strict && !text.is_empty() {
                return refuse(key, format!("{key} has a comma too many"));
            }
            let is_merged = self.release.has(Behaviour::MergesRepeatedItems) && items.contains(&item);
            if !item.is_empty() && !is_merged {
                items.push(item);
            }
        }
        Ok(Some(items))
    }

    /// The items of a list, each of which must have the `form` that `parse` reads.
    pub fn parsed<T>(self, key: &str, form: &str, parse: fn(&'a str) -> Option<T>) -> Result<Option<Vec<T>>, Fault> {
        let read = |item| parse(item).map_or_else(|| refuse(key, format!("'{item}' in {key} is not {form}")), Ok);
        self.list(key)?.map(|items| items.into_iter().map(read).collect()).transpose()
    }
}
