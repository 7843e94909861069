//! The small text files that Kafka keeps beside a log, be it the metadata log or a topic's partition.

use std::fmt::Display;
use std::str::FromStr;

use crate::wire::{Epoch, Offset, Uuid};

/// Reads a checkpoint file: a version, a count, and then one entry a line.
///
/// `entry` gets the words of a line, and `shape` says in the error what a line should hold.
pub fn checkpoint_entries<T>(
    bytes: &[u8],
    shape: &str,
    entry: impl Fn(&[&str]) -> Option<T>,
) -> Result<Vec<T>, String> {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines();
    match lines.next() {
        None => return Ok(Vec::new()),
        Some("0") => {}
        Some(_) => return Err("its first line is not the version, 0".into()),
    }
    let Some(count) = lines.next() else { return Ok(Vec::new()) };
    let count: usize = count.parse().map_err(|_| "its second line is not a count")?;
    let mut entries = Vec::new();
    for (number, line) in (3u64..).zip(lines) {
        let words: Vec<&str> = line.split_whitespace().collect();
        entries.push(entry(&words).ok_or_else(|| format!("line {number} is not {shape}"))?);
    }
    if entries.len() != count {
        return Err(format!("it says that it has {count} entries, but it has {}", entries.len()));
    }
    Ok(entries)
}

/// `leader-epoch-checkpoint`: each epoch with its first offset. A topic's partition has other types for both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EpochCheckpoint<E = Epoch, O = Offset>(pub Vec<(E, O)>);

impl<E: Copy + FromStr + Display, O: Copy + Ord + FromStr + Display> EpochCheckpoint<E, O> {
    /// The error says what is malformed.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let entry = |words: &[&str]| match words {
            [epoch, offset] => Some((epoch.parse().ok()?, offset.parse().ok()?)),
            _ => None,
        };
        checkpoint_entries(bytes, "an epoch and an offset", entry).map(Self)
    }

    pub fn to_text(&self) -> String {
        let lines: String = self.0.iter().map(|(epoch, offset)| format!("{epoch} {offset}\n")).collect();
        format!("0\n{}\n{lines}", self.0.len())
    }

    pub fn epoch_at(&self, offset: O) -> Option<E> {
        self.0[..self.0.partition_point(|(_, start)| *start <= offset)].last().map(|(epoch, _)| *epoch)
    }
}

/// The id in a `partition.metadata`.
pub fn topic_id(bytes: &[u8]) -> Option<Uuid> {
    let mut lines = str::from_utf8(bytes).ok()?.lines();
    lines.next()?.strip_prefix("version:")?;
    Uuid::parse(lines.next()?.strip_prefix("topic_id:")?.trim_start())
}
