//! Every code, described once. Hints, `check --explain` and `docs/findings.md` all come from here.

mod bytes;
mod code;
mod copies;
mod health;
mod host;
mod identity;
mod messages;
mod quorum;
mod replay;
mod settings;
mod snapshots;
mod upgrades;

pub use code::{Code, Severity};

/// In the order of the manual.
const GROUPS: &[&[Code]] = &[
    bytes::CODES,
    snapshots::CODES,
    replay::CODES,
    identity::CODES,
    messages::CODES,
    host::CODES,
    quorum::CODES,
    settings::CODES,
    health::CODES,
    upgrades::CODES,
    copies::CODES,
];

impl Code {
    pub fn all() -> impl Iterator<Item = Self> {
        GROUPS.iter().flat_map(|group| group.iter().copied())
    }

    pub fn is_about_messages(self) -> bool {
        messages::CODES.contains(&self)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|code| code.name().eq_ignore_ascii_case(&name.replace('_', "-")))
    }
}
