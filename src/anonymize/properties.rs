//! Writes a properties file anew, without its comments.
//!
//! Each key stays on its line, and what Kafka would misread in the file it would still misread.

use std::collections::BTreeMap;

use super::StandIns;
use super::stand_ins::Sort;
use crate::config::properties::Quirk;
use crate::config::{Properties, ServerConfig, has_blank};
use crate::log::names::FETCHED_COPY_KEY;
use crate::record::codes::BROKER_CONFIG;
use crate::wire::Uuid;

impl StandIns {
    pub fn server_properties(&mut self, config: &ServerConfig) -> Vec<u8> {
        self.properties(&config.properties, |stand_ins, key, written| {
            // Only on this machine can a variable be filled in.
            let filled = if has_blank(written) { config.get(key) } else { None };
            (stand_ins.config_key(key), stand_ins.config_value(BROKER_CONFIG, key, filled.unwrap_or(written)))
        })
    }

    pub(super) fn meta_properties(&mut self, properties: &Properties) -> Vec<u8> {
        self.properties(properties, |stand_ins, key, value| match key {
            "version" | "node.id" | "broker.id" | FETCHED_COPY_KEY if value.trim().parse::<i32>().is_ok() => {
                (key.to_owned(), value.to_owned())
            }
            "directory.id" if Uuid::parse(value.trim()).is_some() => (key.to_owned(), value.to_owned()),
            "directory.id" => (key.to_owned(), stand_ins.of(Sort::Text, value)),
            "cluster.id" => (key.to_owned(), stand_ins.cluster_id(value)),
            _ => (stand_ins.config_key(key), stand_ins.secret(value)),
        })
    }

    fn properties(
        &mut self,
        file: &Properties,
        replace: impl Fn(&mut Self, &str, &str) -> (String, String),
    ) -> Vec<u8> {
        let mut lines = BTreeMap::new();
        for (key, property) in file.iter() {
            let (new_key, value) = replace(self, key, &property.value);
            let (new_key, is_raw) = (escaped(&new_key, "=:#! ", false), property.misread.is_some());
            lines.insert(property.line, format!("{new_key}={}", escaped(&value, "", is_raw)));
            for quirk in &file.quirks {
                if let Quirk::Repeated { key: repeated, earlier_line, .. } = quirk
                    && repeated == key
                {
                    lines.insert(*earlier_line, format!("{new_key}=overridden-on-line-{earlier_line}"));
                }
            }
        }
        let last_line = lines.keys().last().copied().unwrap_or_default();
        let text: String = (1..=last_line).map(|line| lines.remove(&line).unwrap_or_default() + "\n").collect();
        match file.quirks.first() {
            Some(Quirk::Utf16) => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(Quirk::MarkBeforeKey { .. }) => format!("\u{feff}{text}").into_bytes(),
            _ => text.into_bytes(),
        }
    }
}

/// Characters outside ASCII are written as UTF-8 only if `is_raw`.
fn escaped(text: &str, special: &str, is_raw: bool) -> String {
    let mut escaped = String::new();
    for (index, character) in text.chars().enumerate() {
        if character == '\\' || special.contains(character) || character == ' ' && index == 0 {
            escaped.extend(['\\', character]);
        } else if character.is_control() || !character.is_ascii() && !is_raw {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
