//! The rows and sentences of `replicas`.

use super::text::cells;
use super::{Cell, Column, Tone};
use crate::disk::{FolderKind, FolderProblem};
use crate::query::replicas::{Reference, Replica, ReplicaSet, Standing};
use crate::row::{Row, Value, row};
use crate::wire::NodeId;
use crate::words;

pub const COLUMNS: &[Column] = &[
    Column::text("PARTITION"),
    Column::number("BROKER"),
    Column::text("METADATA").optional(1),
    Column::number("START").optional(3),
    Column::number("END"),
    Column::number("EPOCH").optional(2),
    Column::number("SIZE").optional(4),
    Column::number("LOSES"),
    Column::text("NOTES"),
];

pub fn row<'a>(set: &ReplicaSet<'a>, replica: &Replica<'a>) -> Row<'a> {
    let folder = replica.folder;
    let log = folder.log.as_ref();
    row! {
        "topic": set.topic,
        "topicId": folder.topic_id,
        "partition": set.partition,
        "brokerId": folder.broker,
        "directoryId": folder.directory_id,
        "folder": folder.kind.name(),
        "logStartOffset": log.map(|log| log.start_offset),
        "logEndOffset": log.map(|log| log.end_offset),
        "lastEpoch": log.and_then(|log| log.last_epoch),
        "bytes": folder.bytes,
        "best": replica.is_best,
        "divergesAt": replica.diverges_at,
        "lostIfElected": replica.lost_if_elected,
        "comparedWith": compared_with(set),
        "exact": replica.is_exact,
        "metadata": replica.standing.name(),
        "folderName": folder.name(),
        "highWatermark": folder.high_watermark,
        "highestEpoch": log.and_then(|log| log.highest_epoch),
        "looksTiered": log.is_some_and(|log| log.looks_tiered),
        "damaged": folder.is_damaged(),
        "problems": Value::list(folder.problems.iter().map(FolderProblem::to_string)),
    }
}

fn compared_with(set: &ReplicaSet<'_>) -> Option<NodeId> {
    match set.reference {
        Reference::Leader(id) | Reference::LeaderWithoutFolder(id) => Some(id),
        Reference::Best => set.best().map(|best| best.folder.broker),
    }
}

/// `shares_name` says that another topic has had the same name, so that only the id tells them apart.
pub fn line(set: &ReplicaSet<'_>, replica: &Replica<'_>, shares_name: bool) -> Vec<Cell> {
    let folder = replica.folder;
    let name = format!("{}-{}", set.topic, set.partition);
    let standing = match replica.standing {
        Standing::NoMetadata => String::new(),
        standing => standing.name().replace('-', " "),
    };
    let mut notes = notes(replica);
    if shares_name && let Some(id) = set.topic_id {
        notes.push(format!("topic id {id}"));
    }
    let is_bad = replica.diverges_at.is_some() || folder.is_damaged();
    let notes = Cell::toned(notes.join("; "), if is_bad { Tone::Bad } else { Tone::Plain });
    let Some(log) = &folder.log else {
        return cells![name, folder.broker, standing, "?", "?", "?", "?", "?", notes];
    };
    let epoch = log.last_epoch.map_or("-".into(), |epoch| epoch.to_string());
    let loses = match replica.lost_if_elected.unwrap_or_default() {
        0 => Cell::from(0),
        count => Cell::toned(words::thousands(count), Tone::Warning),
    };
    cells![
        name,
        folder.broker,
        standing,
        log.start_offset,
        log.end_offset,
        epoch,
        words::size(folder.bytes),
        loses,
        notes
    ]
}

fn notes(replica: &Replica<'_>) -> Vec<String> {
    let folder = replica.folder;
    let mut notes = Vec::new();
    if folder.kind != FolderKind::Live {
        notes.push(format!("-{} folder", folder.kind.name()));
    }
    if replica.is_best {
        notes.push("best".into());
    }
    if let Some(offset) = replica.diverges_at {
        notes.push(format!("diverges at {offset}{}", if replica.is_exact { "" } else { " or later" }));
    }
    for range in replica.lacks_at_start.iter().chain(&replica.lacks) {
        notes.push(match range.end - range.start {
            1 => format!("lacks {}", range.start),
            _ => format!("lacks {} to {}", range.start, range.end - 1),
        });
    }
    match &folder.log {
        None => notes.push("not read".into()),
        Some(_) if folder.is_damaged() => notes.push("damaged".into()),
        Some(_) => {}
    }
    if folder.log.as_ref().is_some_and(|log| log.looks_tiered) {
        notes.push("looks tiered".into());
    }
    notes
}

/// What a replica that has diverged stands to lose.
pub fn divergence(set: &ReplicaSet<'_>, replica: &Replica<'_>) -> Option<String> {
    let folder = replica.folder;
    let offsets = words::partition_offsets(&(replica.diverges_at?..folder.log.as_ref()?.end_offset));
    let holder = match folder.kind {
        FolderKind::Live => format!("broker {}", folder.broker),
        kind => format!("a -{} folder on broker {}", kind.name(), folder.broker),
    };
    let contrast = match set.reference {
        Reference::Leader(id) => format!("which the leader, broker {id}, does not have"),
        Reference::LeaderWithoutFolder(id) => format!("but the leader, broker {id}, has no folder for the partition"),
        Reference::Best => format!("which the best replica, on broker {}, does not have", compared_with(set)?),
    };
    let doubt = if replica.is_exact { "" } else { " (it may have the first of them; a bundle cannot show that)" };
    Some(format!("{}-{}: {holder} holds messages at {offsets}, {contrast}{doubt}", set.topic, set.partition))
}
