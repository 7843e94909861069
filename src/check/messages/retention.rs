//! Messages that have outlived their topic's retention, which shows that the topic has lost its settings.
//!
//! Messages that merely grew too old while the cluster was stopped are routine, so age is taken at its last run.

use std::collections::BTreeSet;

use serde_json::json;

use super::scene::{Broker, Group, Groups, Scene, is_served};
use crate::check::{AtStart, Code, Finding, Severity};
use crate::disk::PartitionFolder;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::release::NEWEST;
use crate::release::keys::{self, Scope};
use crate::words::{self, SHOWN};

const MINUTE_MS: i64 = 60_000;
const HOUR_MS: i64 = 60 * MINUTE_MS;
/// A broker looks for expired segments every five minutes, unless it is told otherwise.
const GRACE_MS: i64 = HOUR_MS;

pub fn check(scene: &Scene<'_>, broker: &Broker<'_>, findings: &mut Vec<Finding>) {
    let mut groups = Groups::new();
    for (_, replica) in scene.replicas_of(broker).filter(|(_, replica)| is_served(replica)) {
        let folder = replica.folder;
        let settings = Settings { scene, broker, topic: &folder.topic };
        if let Some((key, excess)) = excess(&settings, folder) {
            let is_sure =
                broker.node.config.is_some() || [key, "cleanup.policy"].iter().all(|it| settings.stored(it).is_some());
            groups.add(is_sure, folder, || format!("{} ({excess})", folder.name()));
        }
    }
    findings.extend(groups.each().map(|(is_sure, group)| finding(scene, is_sure, &group)));
}

/// The setting by which the broker will delete some of the folder's segments, and by how much they pass it.
fn excess(settings: &Settings<'_>, folder: &PartitionFolder) -> Option<(&'static str, String)> {
    let log = folder.log.as_ref().filter(|log| !log.is_empty() && !log.looks_tiered)?;
    if !settings.text("cleanup.policy")?.contains("delete") || settings.stored("remote.storage.enable") == Some("true")
    {
        return None;
    }
    let limit = |key| settings.number(key).filter(|limit| *limit >= 0);
    let by_age = || {
        let (kept_ms, first) = (limit("retention.ms")?, log.landmarks.first()?.timestamp);
        // A segment goes when its newest message is too old, and it spans no more than segment.ms.
        let end_of_first_segment = (first + settings.number("segment.ms")?).min(log.last_timestamp?.max(first));
        let now = settings.scene.expected.time?;
        let is_expired = first.0 > 0 && end_of_first_segment + kept_ms + GRACE_MS < now;
        let (age, kept) = (words::duration(now - first), words::duration(kept_ms));
        is_expired.then(|| ("retention.ms", format!("messages {age} old, but kept for {kept}")))
    };
    let by_size = || {
        let kept_bytes = limit("retention.bytes")?.unsigned_abs();
        let slack = limit("segment.bytes")?.unsigned_abs().saturating_mul(2);
        let (size, kept) = (words::size(folder.bytes), words::size(kept_bytes));
        let is_exceeded = folder.bytes > kept_bytes.saturating_mul(2).saturating_add(slack);
        is_exceeded.then(|| ("retention.bytes", format!("{size}, but {kept} are kept")))
    };
    by_age().or_else(by_size)
}

/// One topic's settings on one broker.
struct Settings<'a> {
    scene: &'a Scene<'a>,
    broker: &'a Broker<'a>,
    topic: &'a str,
}

impl<'a> Settings<'a> {
    fn stored(&self, key: &str) -> Option<&'a str> {
        self.scene.image.config(TOPIC_CONFIG, self.topic, key).map(str::trim)
    }

    /// The value in effect, with the key that gave it. `None` if it comes from a provider that is not at hand.
    fn find(&self, key: &'static str) -> Option<(&'static str, &'a str)> {
        if let Some(value) = self.stored(key) {
            return Some((key, value));
        }
        let (image, known) = (self.scene.image, keys::find(Scope::Topic, key, NEWEST)?);
        let own_name = self.broker.id.to_string();
        for synonym in known.synonyms() {
            let stored =
                [own_name.as_str(), ""].into_iter().find_map(|name| image.config(BROKER_CONFIG, name, synonym));
            let in_file = match &self.broker.node.config {
                Some(config) => config.value(synonym).ok()?,
                None => None,
            };
            if let Some(value) = stored.or(in_file) {
                return Some((synonym, value.trim()));
            }
        }
        Some((key, known.default?))
    }

    fn text(&self, key: &'static str) -> Option<&'a str> {
        self.find(key).map(|(_, value)| value)
    }

    /// A time is in milliseconds, whichever key gave it.
    fn number(&self, key: &'static str) -> Option<i64> {
        let (source, value) = self.find(key)?;
        let unit = match source.rsplit('.').next() {
            Some("hours") => HOUR_MS,
            Some("minutes") => MINUTE_MS,
            _ => 1,
        };
        value.parse::<i64>().ok().map(|number| number.saturating_mul(unit))
    }
}

fn finding(scene: &Scene<'_>, is_sure: bool, group: &Group<'_>) -> Finding {
    let partitions = words::count(group.names.count, "partition");
    let message = format!("retention would long have removed messages of {partitions}: {}", group.names);
    let topics: BTreeSet<&str> = group.folders.iter().map(|folder| folder.topic.as_str()).collect();
    let rows = topics.iter().take(SHOWN).flat_map(|topic| {
        ["retention.ms", "retention.bytes"]
            .map(|name| json!({"type": "Config", "data": {"topic": topic, "name": name, "value": "-1"}}))
    });
    let others = if topics.len() > SHOWN { "; then check again for the other topics" } else { "" };
    let hint = format!(
        "if the messages are still wanted, do not start the broker. Stop the controllers and keep all messages with \
         `{}`, until the topics have their right settings again{others}",
        scene.commands.produce(rows)
    );
    let finding = Finding::new(Code::ExpiredMessages, message).file(group.path()).hint(hint);
    if is_sure {
        return finding.predict(AtStart::Loses, "the broker deletes those segments soon after its start");
    }
    let text = "the broker deletes those segments, unless its server.properties keeps them longer";
    finding.severity(Severity::Warning).unsure(text)
}
