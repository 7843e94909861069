//! What new records do to the messages on the brokers' disks.
//!
//! No broker runs between two rows, so the state before them all is held against the state after them all.

use std::collections::BTreeSet;

use crate::edit::Report;
use crate::edit::report::NAMED;
use crate::record::codes::BROKER_CONFIG;
use crate::state::{Image, MIN_ISR, Partition};
use crate::wire::{NodeId, Uuid};
use crate::words;

/// `touched` has the topic id and number of each partition that a row changed, if no controller wrote that row.
pub fn describe(before: &Image, after: &Image, touched: &BTreeSet<(Uuid, i32)>, report: &mut Report) {
    let deleted = before.topics.iter().filter(|topic| after.topics.get(topic.id).is_none());
    let deleted = words::some_of(deleted.map(|topic| &topic.name), NAMED);
    if !deleted.is_empty() {
        report.losses.push(format!("all messages of the topics that are deleted: {deleted}"));
    }
    let mut harm = Harm::default();
    for &(topic_id, index) in touched {
        let [old, new] = [before, after].map(|image| image.topics.partition(image.topics.get(topic_id)?, index));
        if let Some((old, new)) = old.zip(new) {
            harm.weigh(&old, &new, after.has_elr());
        }
    }
    harm.describe(report);
    if after.has_elr() && !before.has_elr() && !before.features.is_empty() && !has_one_min_isr(after) {
        report.warnings.push(format!(
            "eligible leader replicas are safe only if {MIN_ISR} is stored for the whole cluster and for no single \
             broker. Kafka sees to that when it turns them on; add Config rows that do the same"
        ));
    }
}

fn has_one_min_isr(image: &Image) -> bool {
    let brokers = image.configs.get(&BROKER_CONFIG).into_iter().flatten();
    brokers.filter(|(_, settings)| settings.contains_key(MIN_ISR)).map(|(name, _)| name.as_str()).eq([""])
}

/// Partitions, each with the brokers that it concerns.
#[derive(Default)]
struct Harm {
    emptied: Vec<String>,
    led_by_stale: Vec<String>,
    stale_in_sync: Vec<String>,
    epoch_lowered: Vec<String>,
    stranded: Vec<String>,
}

impl Harm {
    fn weigh(&mut self, old: &Partition<'_>, new: &Partition<'_>, has_elr: bool) {
        let holders = old.holders();
        let held_by = words::join(&holders, ",");
        let is_stale = |id: &&NodeId| !holders.contains(id);
        let stale = words::join(new.isr().iter().chain(new.eligible_leader_replicas()).filter(is_stale), ",");
        if !holders.iter().any(|id| new.replicas().contains(id)) {
            self.emptied.push(format!("{new} (held by {held_by}, moved to {})", words::join(new.replicas(), ",")));
        } else if !new.is_offline() && is_stale(&&new.leader()) {
            self.led_by_stale.push(format!("{new} (led by {}; in sync: {held_by})", new.leader()));
        } else if !stale.is_empty() {
            self.stale_in_sync.push(format!("{new} (adds {stale}; in sync: {held_by})"));
        }
        if new.leader_epoch() < old.leader_epoch() {
            self.epoch_lowered.push(format!("{new} ({} → {})", old.leader_epoch(), new.leader_epoch()));
        }
        if has_elr && new.is_offline() && new.eligible_leader_replicas().is_empty() && new.last_known_elr().is_empty() {
            self.stranded.push(new.to_string());
        }
    }

    fn describe(&self, report: &mut Report) {
        let losses = [
            (
                &self.emptied,
                "the messages of partitions that lose every replica in sync, since a dropped replica deletes its folder",
            ),
            (
                &self.led_by_stale,
                "the messages that a new leader lacks, since it was not in sync and the others cut their logs back to its own",
            ),
            (
                &self.stale_in_sync,
                "the messages that a replica lacks once it is elected, since it now counts as in sync though it was not",
            ),
        ];
        let warnings = [
            (&self.epoch_lowered, "a leader epoch goes back, so followers may never rejoin and consumers may stall"),
            (&self.stranded, "Kafka may elect no leader, since the rows name none and leave no eligible replica"),
        ];
        let sentence = |(partitions, what): (&Vec<String>, &str)| {
            (!partitions.is_empty()).then(|| format!("{what}: {}", words::some_of(partitions, NAMED)))
        };
        report.losses.extend(losses.into_iter().filter_map(sentence));
        report.warnings.extend(warnings.into_iter().filter_map(sentence));
        if !self.led_by_stale.is_empty() || !self.stale_in_sync.is_empty() {
            let advice =
                "the metadata does not show what each replica holds; `kraftlog replicas` on the brokers' disks does";
            report.warnings.push(advice.into());
        }
    }
}
