//! Writes a node's small files anew. Each function gives `None` for a file that it cannot decode.

use std::collections::BTreeMap;

use serde_json::Value;

use super::StandIns;
use super::stand_ins::Sort;
use crate::log::index::{IndexEntry, OffsetEntry, TimeEntry};
use crate::log::{EpochCheckpoint, checkpoint_entries, topic_id};
use crate::wire::Uuid;

/// Text, read as a number of 32 bits, is at least this.
const LEAST_TEXT: i32 = 1 << 29;
/// Of `quorum-state` and `.kafka_cleanshutdown`.
const JSON_KEYS: [&str; 11] = [
    "appliedOffset",
    "brokerEpoch",
    "clusterId",
    "currentVoters",
    "data_version",
    "leaderEpoch",
    "leaderId",
    "version",
    "votedDirectoryId",
    "votedId",
    "voterId",
];

/// `shifts` says by how much the bytes from each position of the segment on have moved.
pub fn offset_index(bytes: &[u8], shifts: &BTreeMap<u64, i64>) -> Option<Vec<u8>> {
    index(bytes, |OffsetEntry { relative_offset, position }| {
        let shift = shifts.range(..=u64::try_from(position).ok()?).next_back().map_or(0, |(_, shift)| *shift);
        let position = i32::try_from(i64::from(position) + shift).ok()?;
        (0..LEAST_TEXT).contains(&relative_offset).then(|| [relative_offset, position].map(i32::to_be_bytes).concat())
    })
}

pub fn time_index(bytes: &[u8]) -> Option<Vec<u8>> {
    const LATEST_MS: i64 = 1 << 48;
    index(bytes, |TimeEntry { timestamp, relative_offset }| {
        let is_plausible = (-1..LATEST_MS).contains(&timestamp) && (0..LEAST_TEXT).contains(&relative_offset);
        is_plausible.then(|| [&timestamp.to_be_bytes()[..], &relative_offset.to_be_bytes()].concat())
    })
}

/// Without the zeros at its end.
fn index<E: IndexEntry<BYTES>, const BYTES: usize>(
    bytes: &[u8],
    write: impl Fn(E) -> Option<Vec<u8>>,
) -> Option<Vec<u8>> {
    if !bytes.len().is_multiple_of(BYTES) {
        return None;
    }
    let entries = E::read_all(bytes).take_while(|entry| *entry != E::default());
    Some(entries.map(write).collect::<Option<Vec<_>>>()?.concat())
}

pub fn epochs(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(<EpochCheckpoint>::parse(bytes).ok()?.to_text().into_bytes())
}

pub fn partition_metadata(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(format!("version: 0\ntopic_id: {}", topic_id(bytes)?).into_bytes())
}

/// The metadata log has no producers, so its file of their states is a version, a checksum and a count of none.
pub fn producer_snapshot(bytes: &[u8]) -> Option<Vec<u8>> {
    matches!(bytes, [0, 1, _, _, _, _, 0, 0, 0, 0]).then(|| bytes.to_vec())
}

impl StandIns {
    /// Such as `recovery-point-offset-checkpoint`.
    pub(super) fn offset_checkpoint(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let entry = |words: &[&str]| match words {
            [topic, partition, offset] => Some((topic.to_string(), partition.parse().ok()?, offset.parse().ok()?)),
            _ => None,
        };
        let entries: Vec<(String, i32, i64)> = checkpoint_entries(bytes, "an entry", entry).ok()?;
        let line = |(topic, partition, offset): (String, _, _)| {
            format!("{} {partition} {offset}\n", self.of(Sort::Topic, &topic))
        };
        let mut lines: Vec<String> = entries.into_iter().map(line).collect();
        // The order of the real names would help to guess them.
        lines.sort();
        Some(format!("0\n{}\n{}", lines.len(), lines.concat()).into_bytes())
    }

    /// `quorum-state` or `.kafka_cleanshutdown`, of which Kafka reads the first line.
    pub(super) fn json_file(&mut self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut value: Value = serde_json::from_slice(bytes.split(|byte| *byte == b'\n').next()?).ok()?;
        self.replace_in_kafkas_json(&mut value);
        Some(value.to_string().into_bytes())
    }

    fn replace_in_kafkas_json(&mut self, value: &mut Value) {
        match value {
            Value::Object(entries) => {
                entries.retain(|key, _| JSON_KEYS.contains(&key.as_str()));
                for (key, value) in entries {
                    match value.as_str() {
                        Some(id) if key == "votedDirectoryId" && Uuid::parse(id).is_some() => {}
                        _ => self.replace_in_kafkas_json(value),
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_in_kafkas_json(item)),
            Value::String(text) => *text = self.cluster_id(text),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Takes an inventory as a bundle stores it. Text under a key that is not named here is left out.
    pub fn inventory(&mut self, stored: &[u8]) -> serde_json::Result<Vec<u8>> {
        let mut lines = Vec::new();
        for line in serde_json::Deserializer::from_slice(stored).into_iter::<Value>() {
            let mut line = line?;
            self.replace_in_inventory("", &mut line);
            lines.push(format!("{line}\n"));
        }
        // The header stays first, and the folders go by their new names.
        if let Some((_, folders)) = lines.split_first_mut() {
            folders.sort();
        }
        Ok(lines.concat().into_bytes())
    }

    fn replace_in_inventory(&mut self, key: &str, value: &mut Value) {
        match value {
            Value::Object(entries) => entries.iter_mut().for_each(|(key, value)| self.replace_in_inventory(key, value)),
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.replace_in_inventory(key, item));
                if key == "groupOffsets" {
                    items.sort_by_cached_key(Value::to_string);
                }
            }
            Value::String(text) => {
                *text = match key {
                    "topicId" | "kind" => return,
                    "name" => self.folder(text),
                    "file" => self.file_name(text),
                    "topic" => self.of(Sort::Topic, text),
                    "group" => self.of(Sort::Group, text),
                    _ => "it cannot be read, and an anonymized bundle does not say why".into(),
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}
