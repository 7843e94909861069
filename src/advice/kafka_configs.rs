//! How kafka-configs.sh wants its arguments.

use super::CommandLine;
use crate::words;

/// From the `resourceType` of a Config record.
pub fn entity_type(resource_type: i8) -> Option<&'static str> {
    match resource_type {
        2 => Some("topics"),
        4 => Some("brokers"),
        16 => Some("client-metrics"),
        32 => Some("groups"),
        _ => None,
    }
}

/// An empty name stands for the default entity.
pub fn for_entity(command: CommandLine, entity_type: &str, name: &str) -> CommandLine {
    let command = command.option("--entity-type", entity_type);
    if name.is_empty() { command.fixed("--entity-default") } else { command.option("--entity-name", name) }
}

pub fn is_key(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// The value of `--add-config`. `None` if the tool would alter a value: it drops brackets, and spaces at the ends.
pub fn pairs(configs: &[(&str, &str)]) -> Option<String> {
    let pair = |(key, value): &(&str, &str)| {
        if value.contains(['[', ']']) || value.contains(char::is_control) || value.trim() != *value {
            None
        } else if value.contains([',', '=']) {
            Some(format!("{key}=[{value}]"))
        } else {
            Some(format!("{key}={value}"))
        }
    };
    Some(words::join(configs.iter().map(pair).collect::<Option<Vec<_>>>()?, ","))
}
