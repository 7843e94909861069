//! The file that gives consumer groups their offsets in a deleted topic back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::level::Disks;
use crate::advice::CommandLine;
use crate::disk::{CONSUMER_OFFSETS, GroupOffset};
use crate::edit::Report;
use crate::edit::error::{Result, refuse};
use crate::edit::report::NAMED;
use crate::query::replicas;
use crate::state::Image;
use crate::wire::Uuid;
use crate::words;

/// Kafka forgets a deleted topic's offsets, but they stay in `__consumer_offsets` until that is compacted.
pub fn lost_offsets(name: &str, id: Uuid, disks: &Disks, image: &Image, report: &mut Report) -> Vec<GroupOffset> {
    let Some(topic) = image.topics.named(CONSUMER_OFFSETS) else { return Vec::new() };
    let sets = replicas::compare(&disks.inventory, Some(image));
    let best: BTreeMap<_, _> =
        sets.iter().filter(|set| set.topic_id == Some(topic.id)).map(|set| (set.partition, set.best())).collect();
    let (mut offsets, mut unread) = (Vec::new(), Vec::new());
    for partition in image.topics.partitions_of(topic) {
        match best.get(&partition.index()).copied().flatten().map(|best| best.folder.group_offsets()) {
            Some(Ok(found)) => offsets.extend(found),
            Some(Err(error)) => unread.push(format!("{partition} ({error})")),
            None => unread.push(format!("{partition} (on no given disk)")),
        }
    }
    if !unread.is_empty() {
        let unread = words::some_of(unread, 4);
        report.warnings.push(format!("the offsets of the groups in these partitions cannot be restored: {unread}"));
    }
    offsets.retain(|offset| offset.topic == name && offset.topic_id.is_none_or(|it| it == id || it == Uuid::ZERO));
    offsets.sort_by(|a, b| (&a.group, a.partition).cmp(&(&b.group, b.partition)));
    offsets
}

/// As `kafka-consumer-groups --from-file` reads it.
pub fn offsets_csv(offsets: &[GroupOffset]) -> Vec<u8> {
    let line = |GroupOffset { group, topic, partition, offset, .. }: &GroupOffset| {
        let is_plain = group.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
        let group = if is_plain { group.clone() } else { format!("\"{}\"", group.replace('"', "\"\"")) };
        format!("{group},{topic},{partition},{offset}\n")
    };
    offsets.iter().map(line).collect::<String>().into_bytes()
}

/// The one that was asked for, or the first free name among the backups. No other file is overwritten.
pub fn offsets_path(asked: Option<&Path>, topic: &str, backups: &Path, text: &[u8]) -> Result<PathBuf> {
    let is_usable = |path: &PathBuf| !path.exists() || std::fs::read(path).is_ok_and(|found| found == text);
    if let Some(path) = asked.map(Path::to_owned) {
        if !is_usable(&path) {
            return refuse(
                format!("{} exists, and is not overwritten", path.display()),
                "give --offsets-file another name",
            );
        }
        return Ok(path);
    }
    // A topic's name may take up nearly all of a file's.
    let stem: String = topic.chars().take(200).collect();
    let mut path = backups.join(format!("{stem}-offsets.csv"));
    for number in 2.. {
        if is_usable(&path) {
            break;
        }
        path = backups.join(format!("{stem}-offsets-{number}.csv"));
    }
    Ok(path)
}

pub fn describe_offsets(offsets: &[GroupOffset], path: &Path, report: &mut Report) {
    let groups: BTreeSet<&str> = offsets.iter().map(|offset| offset.group.as_str()).collect();
    let names = words::some_of(&groups, NAMED);
    report.actions.push(format!("write the last offsets of these groups to {}: {names}", path.display()));
    // By default the tool waits five seconds, which is too short for a cluster that has just started.
    let reset = CommandLine::new("kafka-consumer-groups.sh")
        .fixed("--bootstrap-server HOST:PORT --timeout 120000 --reset-offsets")
        .path_option("--from-file", path);
    let reset = groups.iter().fold(reset, |command, group| command.option("--group", group)).fixed("--execute");
    report
        .next_steps
        .push(format!("Give the groups their offsets back, and make sure that it prints them all: `{reset}`"));
    report.offsets_file = Some(path.to_owned());
}
