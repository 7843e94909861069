//! The answer of a post-mortem, in sentences for someone who was not there.

use std::collections::BTreeSet;

use super::item::{Item, Section, Style, listed, named};
use super::{in_short, losses, prevention, sentences, still_wrong};
use crate::advice::CommandLine;
use crate::incident::answer::{Answer, Blame, TopicDowntime};
use crate::incident::{Cause, Harm, Incident, Length, Loss, Weakness};
use crate::words::{self, count, duration};

/// Sections with nothing to say are left out.
pub fn sections(answer: &Answer<'_>, style: Style<'_>) -> Vec<Section> {
    let sections = [
        ("In short", in_short::items(answer)),
        ("What was unavailable", unavailable(answer, style)),
        ("What happened", course(answer, style)),
        ("Why the cluster could not ride it out", answer.causes.iter().map(cause).collect()),
        ("Were messages lost?", messages(answer, style)),
        ("What is still wrong", still_wrong::items(answer, style)),
        ("What would prevent it", prevention::items(answer, style)),
    ];
    sections
        .into_iter()
        .filter(|(_, items)| !items.is_empty())
        .map(|(heading, items)| Section { heading, items })
        .collect()
}

/// Says what part of the history this copy lacks, if any.
pub fn coverage(answer: &Answer<'_>, style: Style<'_>) -> Option<String> {
    let (start, _) = answer.timeline.extent?;
    let mut gaps = Vec::new();
    if answer.trimmed_records > 0 {
        let (records, time) =
            (count(answer.trimmed_records, "record"), style.look.clock.to_the_second(start.timestamp));
        gaps.push(format!("the first {records}, up to {time}"));
    }
    if answer.damaged_records > 0 {
        gaps.push(format!("{} where it is damaged", count(answer.damaged_records, "record")));
    }
    let lead =
        if answer.is_most_history_gone() { "Most of the history is gone" } else { "Part of the history is gone" };
    (!gaps.is_empty()).then(|| {
        format!("{lead}: this copy of the metadata log lacks {}. Nothing here covers that time.", gaps.join(", and "))
    })
}

fn unavailable(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    for harm in [Harm::Offline, Harm::WritesRefused] {
        let topics: Vec<_> = answer.downtimes.iter().filter(|it| it.harm == harm).collect();
        // Topics share a line if it would read the same for each.
        let key = |TopicDowntime { downtime, .. }: &TopicDowntime<'_>| {
            (downtime.first.timestamp.0 / 1000, sentences::length(downtime.total), downtime.times, downtime.open > 0)
        };
        let mut groups = topics.chunk_by(|one, other| key(one) == key(other));
        items.extend(groups.by_ref().take(style.most_alike).map(|group| downtime(group, style).into()));
        let rest: Vec<_> = groups.flatten().collect();
        if let Some(longest) = rest.iter().map(|it| it.downtime.total).reduce(Length::longer) {
            let names = listed(rest.iter().map(|it| it.topic), rest.len() as u64);
            let suffered = if harm == Harm::Offline { "had partitions offline" } else { "refused writes" };
            items.push(
                format!(
                    "{} {suffered}, the longest for {} in all: {names}.",
                    count(rest.len(), "more topic"),
                    sentences::length(longest)
                )
                .into(),
            );
        }
    }
    if items.is_empty() && answer.silences.is_empty() {
        return vec![
            "Nothing, as far as the log shows. Every partition had a leader and enough replicas to take writes.".into(),
        ];
    }
    if let Some((start, longest_ms)) = answer.silences.first() {
        let (longest, from) = (duration(*longest_ms), style.look.clock.to_the_second(start.timestamp));
        let more = match answer.silences.len() - 1 {
            0 => String::new(),
            others => format!(", nor in {}", count(others, "shorter period")),
        };
        items.push(format!("No controller was working for {longest} from {from}{more}. Without a controller, no failed leader is replaced, and the log cannot show what was unavailable.").into());
    }
    items
}

/// The topics of `group` suffered at the same times.
fn downtime(group: &[&TopicDowntime<'_>], style: Style<'_>) -> String {
    let (names, first) = (listed(group.iter().map(|it| it.topic), group.len() as u64), group[0].downtime);
    let most: u64 = group.iter().map(|it| u64::from(it.downtime.most_partitions)).sum();
    let open: u64 = group.iter().map(|it| u64::from(it.downtime.open)).sum();
    let partitions = format!("{}{}", if first.times > 1 && most > 1 { "up to " } else { "" }, count(most, "partition"));
    let suffered = match (group[0].harm, most) {
        (Harm::Offline, 1) => "was offline (no reads or writes)",
        (Harm::Offline, _) => "were offline (no reads or writes)",
        (Harm::WritesRefused, _) => "refused writes with acks=all",
    };
    let (total, from) = (sentences::length(first.total), style.look.clock.to_the_second(first.first.timestamp));
    let when = match first.times {
        1 => format!("for {total}, from {from}"),
        times => format!("for {total} in all, in {} from {from} on", count(times, "period")),
    };
    let end = match open {
        0 => String::new(),
        _ if open == most => " At the end of the range, this was not over.".into(),
        _ => format!(" At the end of the range, this was not over for {}.", count(open, "partition")),
    };
    format!("{names}: {partitions} {suffered} {when}.{end}")
}

/// The incidents that did the most harm, in the order in which they came.
fn course(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    const MOST_TRIGGERS: usize = 4;
    if answer.downtimes.is_empty() {
        return Vec::new();
    }
    let mut items: Vec<Item> = Vec::new();
    let (gravest, rest) = answer.triggers.split_at(answer.triggers.len().min(MOST_TRIGGERS));
    let mut gravest = gravest.to_vec();
    gravest.sort_by_key(|incident| incident.id);
    for incident in gravest {
        let time = style.look.clock.to_the_second(incident.start().timestamp);
        items.push(format!("At {time}, {} (incident {}).", trigger(incident, answer, style), incident.id).into());
    }
    if !rest.is_empty() {
        let mut ids: Vec<usize> = rest.iter().map(|incident| incident.id).collect();
        ids.sort_unstable();
        items.push(format!("Partitions also went offline or refused writes in {}.", named("incident", &ids)).into());
    }
    items
}

/// What set an incident off, as a clause.
fn trigger(incident: &Incident, answer: &Answer<'_>, style: Style<'_>) -> String {
    let timeline = answer.timeline;
    match &incident.cause {
        Cause::Outage(outage) => {
            let id = outage.broker;
            let event = match (outage.is_planned(), outage.is_crash(), outage.restarted) {
                _ if timeline.is_baseline(incident.at) => "was down already",
                (_, true, _) if outage.shutdown.is_none() => "appears to have crashed",
                (true, ..) => "was shut down",
                (_, _, None) if outage.unfenced.is_some() => "lost contact with the controller",
                _ => "stopped unannounced",
            };
            let lasted = sentences::length(sentences::time_away(outage, incident, timeline));
            match outage.unfenced {
                Some(_) => format!("broker {id} {event}, and was away for {lasted}"),
                None => format!("broker {id} {event}, and did not come back"),
            }
        }
        Cause::Pattern(pattern) => sentences::pattern_as_clause(pattern, incident, timeline),
        Cause::Routine(_) => {
            format!("settings or topics were changed: {}", sentences::summary(incident, timeline, style.look))
        }
        _ => sentences::cause(incident, timeline),
    }
}

/// Why a partition could not ride out the loss of a broker, as a clause.
pub(super) fn reason(weakness: Weakness) -> &'static str {
    match weakness {
        Weakness::OneReplica => {
            "there is only one replica (a replication factor of 1), so no other broker could take over"
        }
        Weakness::MinimumOfAll => "min.insync.replicas asks for every replica, so losing any one broker stops writes",
        Weakness::OneRack => "the replicas that failed together are all in one rack",
        Weakness::OutOfSync => {
            "another replica was already out of sync, so it could not take over though its broker was running"
        }
        Weakness::OverlappingRestarts => {
            "restarts overlapped, so a broker was shut down while another replica's broker was still away"
        }
        Weakness::OverlappingFailures => {
            "outages overlapped, so a broker went down while another replica's broker was still away"
        }
        Weakness::WholeCluster => "every broker was down at once, so no replica was left to take over",
        Weakness::Unknown => "the log does not show the cause",
    }
}

fn cause(blame: &Blame<'_>) -> Item {
    let shares = blame.shares.iter().map(|share| {
        let harm = if share.harm == Harm::Offline { "went offline" } else { "refused writes" };
        match share.times {
            times if times == share.of_times => format!("every time that a partition {harm}"),
            times => {
                format!("{} of the {} that a partition {harm}", words::thousands(times), count(share.of_times, "time"))
            }
        }
    });
    let (topics, shares) = (listed(&blame.topics, blame.topics.len() as u64), words::join(shares, ", and "));
    format!("{topics}: {}. This explains {shares}.", reason(blame.weakness)).into()
}

fn messages(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let mut items = losses::items(&answer.risky_elections, answer.timeline, style);
    if items.is_empty() && !answer.downtimes.is_empty() {
        // Without the ELR, Kafka does not notice that the last replica in sync has crashed.
        let caveat = match answer.image.has_elr() {
            true => "",
            false => " The exception would be a machine that went down before its last messages reached the disk.",
        };
        items.push(
            format!("No election lost messages that were written with acks=all, because every new leader had them all.{caveat}").into(),
        );
    }
    let unchecked = answer.risky_elections.iter().filter(|election| election.loss == Loss::Unchecked);
    let witnesses: BTreeSet<_> = unchecked.flat_map(|it| it.fresher_replicas.iter().chain([&it.leader])).collect();
    if !witnesses.is_empty() {
        let brokers = named("broker", &Vec::from_iter(witnesses));
        items.push(format!("The metadata alone cannot tell what was really lost. To find out, run \"kraftlog bundle\" on {brokers}, and add the bundles to the sources of this command.").into());
    }
    items.extend(deletions(answer, style));
    items
}

fn deletions(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let (timeline, mut items) = (answer.timeline, Vec::new());
    let topic = |number: u32| &timeline.topics[number as usize];
    let (listed_ones, rest) = answer.deleted_topics.split_at(answer.deleted_topics.len().min(style.most_alike));
    for (at, number) in listed_ones {
        let (name, id) = topic(*number);
        let successor = if answer.image.topics.named(name).is_some() { " A new topic has that name now." } else { "" };
        let deleted = format!(
            "Topic {name} was deleted at {}, with all its messages.{successor}",
            style.look.clock.to_the_second(at.timestamp)
        );
        items.push(match timeline.disks.leftovers.get(id).filter(|holders| !holders.is_empty()) {
            Some(holders) => Item::with_command(
                format!("{deleted} Its files are still on {}. If you want them back, keep the brokers stopped and see the plan of:", named("broker", holders)),
                style.sources.for_edit(CommandLine::kraftlog("recover topic").operand(name)),
            ),
            None => deleted.into(),
        });
    }
    if !rest.is_empty() {
        let names = listed(rest.iter().map(|(_, number)| &topic(*number).0), rest.len() as u64);
        items.push(format!("Also deleted: {names}.").into());
    }
    items
}
