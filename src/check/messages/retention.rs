//! Messages that have outlived their topic's retention, which shows that the topic has lost its settings.
//!
//! Messages that merely grew too old while the cluster was stopped are routine, so age is taken at its last run.

use std::collections::BTreeSet;

use super::scene::{Broker, Group, Groups, Scene, is_served};
use crate::check::commands::config_row;
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::PartitionFolder;
use crate::query::effective::{Source, Viewpoint};
use crate::record::codes::TOPIC_CONFIG;
use crate::state::ConfigEntry;
use crate::words::{self, SHOWN};

const MINUTE_MS: i64 = 60_000;
/// A broker looks for expired segments every five minutes, unless it is told otherwise.
const GRACE_MS: i64 = 60 * MINUTE_MS;
/// No message outlives a stop under a retention this short. People set one to empty a topic.
const PURGE_MS: i64 = 5 * MINUTE_MS;
const BY_AGE: &str = "retention.ms";
const BY_SIZE: &str = "retention.bytes";
const POLICY: &str = "cleanup.policy";

/// Gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Case {
    Overdue,
    /// Overdue by Kafka's defaults, which the broker's file may replace.
    OverdueByDefault,
    Purged,
}

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let viewpoint = Viewpoint::of(scene.image, Some(broker.id), broker.node.config.as_ref());
    let mut groups = Groups::new();
    for (_, replica) in scene.replicas_of(broker).filter(|(_, replica)| is_served(replica)) {
        let folder = replica.folder;
        if let Some((case, excess)) = excess(scene, &viewpoint, folder) {
            groups.add(case, folder, || format!("{} ({excess})", folder.name()));
        }
    }
    findings.extend(groups.each().map(|(case, group)| finding(scene, case, &group)));
}

/// Whether the broker will delete some of the folder's segments, and by how much they pass their limit.
fn excess(scene: &Scene<'_>, viewpoint: &Viewpoint<'_>, folder: &PartitionFolder) -> Option<(Case, String)> {
    let log = folder.log.as_ref().filter(|log| !log.is_empty() && !log.looks_tiered)?;
    let setting = |key: &'static str| viewpoint.topic_setting(&folder.topic, key);
    if !setting(POLICY).value?.contains("delete") || setting("remote.storage.enable").value.as_deref() == Some("true") {
        return None;
    }
    let limit = |key| setting(key).value?.parse::<i64>().ok().filter(|limit| *limit >= 0);
    let overdue = |key| {
        let is_stored = |key| setting(key).source != Source::Default;
        if viewpoint.file.is_some() || is_stored(key) && is_stored(POLICY) {
            Case::Overdue
        } else {
            Case::OverdueByDefault
        }
    };
    let by_age = || {
        let (kept_ms, first) = (limit(BY_AGE)?, log.landmarks.first()?.timestamp);
        // A segment goes when its newest message is too old, and it spans no more than segment.ms.
        let end_of_first_segment = (first + limit("segment.ms")?).min(log.last_timestamp?.max(first));
        let now = scene.expected.time?;
        let is_expired = first.0 > 0 && end_of_first_segment + kept_ms + GRACE_MS < now;
        let (age, kept) = (words::duration(now - first), words::duration(kept_ms));
        is_expired.then(|| (overdue(BY_AGE), format!("messages {age} old, but kept for {kept}")))
    };
    let by_size = || {
        let kept_bytes = limit(BY_SIZE)?.unsigned_abs();
        let slack = limit("segment.bytes")?.unsigned_abs().saturating_mul(2);
        let (size, kept) = (words::size(folder.bytes), words::size(kept_bytes));
        let is_exceeded = folder.bytes > kept_bytes.saturating_mul(2).saturating_add(slack);
        is_exceeded.then(|| (overdue(BY_SIZE), format!("{size}, but {kept} are kept")))
    };
    let by_purge = || match (limit(BY_AGE), limit(BY_SIZE)) {
        (Some(kept_ms @ ..=PURGE_MS), _) => Some((Case::Purged, format!("{BY_AGE} is {kept_ms}"))),
        (_, Some(0)) => Some((Case::Purged, format!("{BY_SIZE} is 0"))),
        _ => None,
    };
    by_age().or_else(by_size).or_else(by_purge)
}

fn finding(scene: &Scene<'_>, case: Case, group: &Group<'_>) -> Finding {
    let partitions = words::count(group.names.count, "partition");
    let message = match case {
        Case::Purged => format!("retention keeps almost no message of {partitions}: {}", group.names),
        _ => format!("retention would long have removed messages of {partitions}: {}", group.names),
    };
    let topics: BTreeSet<&str> = group.folders.iter().map(|folder| folder.topic.as_str()).collect();
    let rows = topics.iter().take(SHOWN).flat_map(|resource_name| {
        let entry = |name| ConfigEntry { resource_type: TOPIC_CONFIG, resource_name, name, value: "" };
        [BY_AGE, BY_SIZE].map(|name| config_row(&entry(name), "-1".into()))
    });
    let others = if topics.len() > SHOWN { "; then check again for the other topics" } else { "" };
    let hint = format!(
        "if the messages are still wanted, do not start the broker. To keep them all until the topics have their \
         right settings again: {}{others}",
        scene.commands.offline_edit(rows)
    );
    let finding = Finding::new(Code::ExpiredMessages, message).file(group.path()).hint(hint);
    let deletes = "the broker deletes those segments soon after its start";
    match case {
        Case::Overdue => finding.predict(AtStart::Loses, deletes),
        Case::Purged => finding.severity(Severity::Warning).predict(AtStart::Loses, deletes),
        Case::OverdueByDefault => finding
            .severity(Severity::Warning)
            .unsure("the broker deletes those segments, unless its server.properties keeps them longer"),
    }
}
