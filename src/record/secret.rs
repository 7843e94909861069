//! What counts as a secret.

use super::codes::BROKER_LOGGER_CONFIG;
use crate::release::Kind;
use crate::release::keys::{self, Scope};

/// Printed in place of a secret.
pub const REDACTED: &str = "[redacted]";

/// Whether output includes SCRAM keys, passwords and raw bytes that may hold either.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Secrets {
    /// Print `[redacted]` in their place.
    #[default]
    Hide,
    /// Print them as Kafka does.
    Show,
}

/// Kafka's rule: a password is secret, and so is any key that it does not know, since plug-ins bring their own.
///
/// Unlike Kafka, we show an unknown key's plain number or boolean, unless the name suggests a secret.
pub fn is_secret_config(resource_type: i8, name: &str, value: &str) -> bool {
    match Scope::of(resource_type).map(|scope| keys::history(scope, name)) {
        Some(known @ [_, ..]) => known.iter().any(|key| key.kind == Kind::Password),
        _ if resource_type == BROKER_LOGGER_CONFIG => false,
        _ => !is_plain(value.trim()) || suggests_secret(name),
    }
}

fn is_plain(value: &str) -> bool {
    let digits = value.replacen('.', "", 1);
    digits.parse::<i64>().is_ok() || value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")
}

fn suggests_secret(name: &str) -> bool {
    const PARTS: [&str; 3] = ["pass", "secret", "credential"];
    const ENDINGS: [&str; 6] = ["key", "key.id", "token", "pwd", "pin", "user.info"];
    let name = name.to_ascii_lowercase().replace(['_', '-'], ".");
    PARTS.iter().any(|part| name.contains(part)) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}
