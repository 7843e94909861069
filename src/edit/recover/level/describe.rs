//! The sentences in which a plan says what levelling did.

use super::basis::Knowledge;
use super::outcome::{Doomed, Held, Outcome, Unused};
use super::partition::{Cluster, WIDE_EPOCH_MARGIN};
use crate::advice::CommandLine;
use crate::edit::Report;
use crate::edit::report::NAMED;
use crate::edit::risk::{Reason, Risk};
use crate::wire::NodeId;
use crate::words;

const BUNDLE: &str = "`kraftlog bundle server.properties --into NAME.tar.gz`";

impl Outcome {
    pub fn describe(&self, cluster: &Cluster<'_>, report: &mut Report) {
        self.describe_changes(cluster, report);
        self.describe_divergence(cluster, report);
        self.describe_losses(report);
        self.describe_settings(report);
        for (broker, partitions) in &self.waiting {
            report.warnings.push(format!(
                "broker {broker} was not seen, and may alone have all the messages of {}. So these stay offline until it \
                 returns. If its disk is lost, format a new one and give that too; the best other replica then leads",
                words::some_of(partitions, NAMED)
            ));
        }
        self.describe_doubts(cluster, report);
        if !self.unreadable.is_empty() {
            let folders = words::some_of(self.unreadable.iter().map(|(_, why)| why), NAMED);
            report.warnings.push(format!(
                "these folders cannot be read in full, and Kafka may cut or set aside what they hold, so copy them first: {folders}"
            ));
            report.at_risk.extend(self.unreadable.iter().map(|(risk, _)| risk.clone()));
        }
    }

    /// Asks for `recover folders` on the brokers for which the edit does not do that itself.
    pub fn describe_repairs(&self, is_left_to_do: impl Fn(NodeId) -> bool, report: &mut Report) {
        for (broker, partitions) in self.to_repair.iter().filter(|(broker, _)| is_left_to_do(**broker)) {
            report.next_steps.push(format!(
                "On broker {broker}, before it starts, put back or repair the folders of {}: `kraftlog recover \
                 folders server.properties --metadata COPY --apply`, where COPY is a copy or bundle of the recovered \
                 controller. Without this, their messages may be lost.",
                words::some_of(partitions, NAMED)
            ));
        }
    }

    fn describe_changes(&self, cluster: &Cluster<'_>, report: &mut Report) {
        let mut created: Vec<&(String, i32)> = self.created.values().collect();
        created.sort();
        let created = created.iter().map(|(name, count)| format!("{name} ({})", words::count(count, "partition")));
        let grown = self.grown.iter().map(|(name, before, after)| format!("{name} ({before} → {after} partitions)"));
        let removed = |is_recreated: bool| {
            let names = self.removed.iter().filter(|(_, is_replaced)| *is_replaced == is_recreated);
            words::some_of(names.map(|(name, _)| name), NAMED)
        };
        for (what, list) in [
            ("topics that only the disks have", words::some_of(created, NAMED)),
            ("topics that were deleted and created again, so their old settings go", removed(true)),
            ("topics that were deleted, as their -delete folders show", removed(false)),
            ("topics that have grown", words::some_of(grown, NAMED)),
            ("partitions that have moved to other brokers", words::some_of(&self.moved, NAMED)),
            ("partitions whose ISR named a replica that lacks messages", words::some_of(&self.had_stale_isr, NAMED)),
        ] {
            if !list.is_empty() {
                report.changes.push(format!("{what}: {list}"));
            }
        }
        if self.led_by_best_count > 0 {
            report.changes.push(format!(
                "in {}, the replica with the newest messages leads, and is alone in the ISR until the others catch up",
                words::count(self.led_by_best_count, "partition")
            ));
        }
        if self.raised_count > 0 {
            let partitions = words::count(self.raised_count, "partition");
            report.changes.push(match cluster.disks.is_empty() {
                true => format!("the leader epoch of {partitions} rises by {}", words::thousands(WIDE_EPOCH_MARGIN)),
                false => format!("the leader epoch of {partitions} rises far above any on the disks"),
            });
        }
        if let Some((before, after)) = self.producer_ids {
            let (before, after) = (words::thousands(before), words::thousands(after));
            report
                .changes
                .push(format!("the next producer id rises from {before} to {after}, so that none is used twice"));
        }
    }

    fn describe_divergence(&self, cluster: &Cluster<'_>, report: &mut Report) {
        for Doomed { topic, partition, broker, leader, offsets } in self.diverged.iter().take(NAMED) {
            report.losses.push(format!(
                "{topic}-{partition} has diverged: broker {broker} will drop its messages at partition offsets {} to \
                 {}, which the newer replica on broker {leader} does not have",
                offsets.start,
                offsets.end - 1
            ));
        }
        if self.diverged.len() > NAMED {
            let more = words::count(self.diverged.len() - NAMED, "more replica");
            report.losses.push(format!("the ends of {more} that have diverged; `-o json` lists all under atRisk"));
        }
        report.at_risk.extend(self.diverged.iter().map(|it| it.as_risk(Reason::Diverged)));
        if !self.diverged.is_empty() {
            let replicas = CommandLine::kraftlog("replicas");
            let replicas = match &cluster.disks.sources[..] {
                [] => replicas.fixed("SOURCE..."),
                sources => replicas.paths(sources),
            };
            report.next_steps.push(format!(
                "Before any broker starts, save the messages that the diverged replicas will drop: `{}`. A bundle holds no \
                 messages, so run it on that broker, with its own directories in place of its bundle.",
                replicas.fixed("--salvage FOLDER")
            ));
        }
    }

    fn describe_losses(&self, report: &mut Report) {
        if !self.expired.is_empty() {
            let places = self.expired.iter().map(|Doomed { topic, partition, broker, offsets, .. }| {
                format!("{topic}-{partition} ({} on broker {broker})", words::partition_offsets(offsets))
            });
            report.losses.push(format!(
                "old messages that the best replica has deleted already, as retention does. To keep them, copy their \
                 folders before the brokers start: {}",
                words::some_of(places, NAMED)
            ));
            report.at_risk.extend(self.expired.iter().map(|it| it.as_risk(Reason::Expired)));
        }
        for Unused { name, id, is_replaced } in &self.unused {
            let fate = "Kafka will delete its folders or set them aside";
            report.losses.push(match is_replaced {
                true => format!("the messages of an earlier topic {name} (id {id}), which a newer one has replaced. {fate}"),
                false => format!(
                    "the messages of the deleted topic {name} (id {id}). {fate}, unless `{}` brings it back before a broker starts",
                    CommandLine::kraftlog("recover topic").operand(name).fixed("SOURCE...")
                ),
            });
            let risk = Risk::in_topic(Reason::Deleted, name);
            if report.at_risk.last() != Some(&risk) {
                report.at_risk.push(risk);
            }
        }
        if !self.empty.is_empty() {
            let names = words::some_of(self.empty.iter().map(|(topic, index)| format!("{topic}-{index}")), NAMED);
            report.losses.push(format!(
                "any messages of {names}: no given disk has such a folder. Either the topic was deleted, or a disk is lost \
                 or was not given. They start empty"
            ));
            report
                .at_risk
                .extend(self.empty.iter().map(|(topic, index)| Risk::in_partition(Reason::NoReplica, topic, *index)));
        }
    }

    fn describe_settings(&self, report: &mut Report) {
        if !self.held.is_empty() {
            report.changes.push(format!(
                "retention is held, with retention.ms=-1 and retention.bytes=-1, where the last settings are unknown: {}",
                with_former_values(&self.held)
            ));
            report.held_topics.extend(self.held.iter().map(|held| held.topic.clone()));
            report.last_steps.push(
                "Give each topic whose retention is held its real settings, with `kafka-configs.sh --bootstrap-server \
                 HOST:PORT --alter --topic NAME --add-config KEY=VALUE`. Until then it deletes nothing, and the disks \
                 fill. Make sure of each value first, because Kafka deletes older messages at once, and the former \
                 values may be out of date. `kraftlog history configs DIR` shows them all. A topic that only the disks \
                 had also needs cleanup.policy=compact again, if it was compacted."
                    .into(),
            );
        }
        if !self.uncompacted.is_empty() {
            report.changes.push(format!(
                "compaction is paused, with the highest min.compaction.lag.ms, in case it had been turned off since: {}",
                with_former_values(&self.uncompacted)
            ));
            report.last_steps.push(
                "Let each topic whose compaction is paused be compacted again, if it should be: set the former values \
                 that the plan shows, or else use `--delete-config min.compaction.lag.ms`."
                    .into(),
            );
        }
        if !self.made_clean.is_empty() {
            let names = words::some_of(&self.made_clean, NAMED);
            report.changes.push(format!(
                "unclean elections are turned off, or a stale replica that starts first would lead: {names}"
            ));
            report.last_steps.push(format!(
                "Once their ISRs are full, you may set unclean.leader.election.enable=true again on {names}."
            ));
        }
        if !self.tiered.is_empty() {
            report.warnings.push(format!(
                "these topics keep older messages in tiered storage, or their folders look so, and only the local part was \
                 compared: {}",
                words::some_of(&self.tiered, NAMED)
            ));
        }
        if !self.untiered.is_empty() {
            report.warnings.push(format!(
                "if these are tiered, set remote.storage.enable=true on them with `kraftlog produce` before a broker \
                 starts, or Kafka gives up their remote messages: {}",
                words::some_of(&self.untiered, NAMED)
            ));
        }
        for (name, count, key) in &self.doubted_counts {
            report.warnings.push(format!(
                "{name} gets {}, as its folders suggest; no given configuration confirms that in {key}. With a wrong \
                 count, Kafka does not find what the topic holds",
                words::count(count, "partition")
            ));
        }
    }

    /// What cannot be known of the cluster as a whole.
    fn describe_doubts(&self, cluster: &Cluster<'_>, report: &mut Report) {
        let is_exact = cluster.knowledge == Knowledge::Everything;
        if cluster.disks.is_empty() {
            if !is_exact {
                report.at_risk.push(Risk::anywhere(Reason::NoDisks));
                report.warnings.push(format!(
                    "no broker's disks were given, so messages are at risk if this metadata is older than they are. Kafka \
                     then sets aside or deletes newer topics and partitions, lets a stale replica lead, and applies an \
                     old retention. To rule that out, stop the brokers, run {BUNDLE} on each, and give those files too"
                ));
            }
            return;
        }
        if !is_exact || self.raised_count > 0 {
            self.describe_unseen(cluster, report);
        }
        self.describe_missing_replicas(cluster, report);
        let inventory = &cluster.disks.inventory;
        report.warnings.extend(inventory.left_out.iter().map(ToString::to_string));
        let running = inventory.brokers.iter().filter(|broker| broker.directories.iter().any(|it| it.is_running));
        match words::join(running.map(|broker| broker.id), ", ") {
            ids if ids.is_empty() => {}
            ids => report.warnings.push(format!(
                "these brokers were running when their disks were read: {ids}. A message that one accepts later may be \
                 lost. Stop them, and make the plan again"
            )),
        }
        if cluster.knowledge == Knowledge::Less && cluster.image.topics.len() > 0 {
            report.warnings.push(
                "the disks do not show ACLs, users, quotas, features, settings or preferred leaders. Any change to those after the \
                 metadata ends is lost"
                    .into(),
            );
        }
    }

    /// Without metadata, this is the only sign of a broker or a disk that was forgotten.
    fn describe_missing_replicas(&self, cluster: &Cluster<'_>, report: &mut Report) {
        if self.short_of_replicas.is_empty() {
            return;
        }
        report.warnings.push(format!(
            "some replicas of these topics seem to be on no given disk: {}. If a broker or one of its log directories \
             was left out, give that too, or Kafka sets aside or deletes what it holds. If it is lost, add replicas later \
             with kafka-reassign-partitions.sh",
            words::some_of(&self.short_of_replicas, NAMED)
        ));
        if cluster.unseen.is_empty() {
            report.at_risk.push(Risk::anywhere(Reason::UnseenBroker));
        }
    }

    fn describe_unseen(&self, cluster: &Cluster<'_>, report: &mut Report) {
        for broker in &cluster.unseen {
            let topics = self.unseen_topics.get(broker).into_iter().flatten();
            let replicas = match words::some_of(topics.clone(), NAMED) {
                names if names.is_empty() => String::new(),
                names => format!(" It has replicas of {names}."),
            };
            let given =
                if cluster.disks.inventory.broker(*broker).is_some() { "given only in part" } else { "not given" };
            report.warnings.push(format!(
                "the disks of broker {broker} were {given}.{replicas} When it returns, it drops the messages that only it \
                 has, and sets aside or deletes the partitions that only it has. If its disks still exist, run {BUNDLE} \
                 there, and give that file too"
            ));
            report.at_risk.push(Risk::anywhere(Reason::UnseenBroker).on(*broker));
            report.at_risk.extend(topics.map(|topic| Risk::in_topic(Reason::UnseenBroker, topic).on(*broker)));
        }
    }
}

/// Such as `orders, payments (was retention.ms=1000)`.
fn with_former_values(topics: &[Held]) -> String {
    let described = topics.iter().map(|Held { topic, former }| match former.is_empty() {
        true => topic.clone(),
        false => format!("{topic} (was {})", former.join(", ")),
    });
    words::some_of(described, NAMED)
}
