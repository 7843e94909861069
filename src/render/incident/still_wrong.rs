//! What is wrong at the end of the log, and the steps that mend it, in the order in which to take them.

use super::item::{Item, Style, capitalized, listed, named};
use super::losses;
use crate::advice::CommandLine;
use crate::incident::answer::{Answer, Partitions};
use crate::incident::why::Remedy;
use crate::wire::NodeId;
use crate::words::count;

pub fn items(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let wrong = &answer.still_wrong;
    let mut items: Vec<Item> = counts(answer).into_iter().map(Item::from).collect();
    // Starting a broker destroys what it alone holds, so this comes before every step that starts one.
    let all_elections: Vec<_> = answer.timeline.risky_elections.iter().collect();
    items.extend(losses::rescue(&all_elections, answer.timeline, answer.image));
    if let Some(first) = wrong.undecided.first.first() {
        let names = names(&wrong.undecided);
        let text = format!(
            "For {names}, starting a broker is not enough, or would lose messages. Before you start any, see the choices with:"
        );
        items.push(Item::with_command(text, style.sources.for_reader(CommandLine::kraftlog("why").operand(first))));
    }
    items.extend(brokers_to_start(answer, style));
    for (broker, partitions) in wrong.without_disk.iter().take(style.most_alike) {
        let step = match wrong.offline_without_disk.get(broker) {
            Some(offline) => format!(
                "Repair the disk if you can, then restart the broker. Do not wipe or replace it yet: it may hold the only complete copy of {}.",
                names(offline)
            ),
            None => "Repair or replace the disk, then restart the broker.".to_owned(),
        };
        items.push(
            format!("Broker {broker} runs without the disk that held its copy of {}. {step}", names(partitions)).into(),
        );
    }
    let others = wrong.away.iter().filter(|(broker, _)| !wrong.waiting_for.contains_key(broker));
    let (holding, idle): (Vec<_>, Vec<_>) = others.partition(|(_, replicas)| **replicas > 0);
    let ids = |brokers: Vec<(&NodeId, &u64)>| brokers.into_iter().map(|(id, _)| *id).collect::<Vec<_>>();
    let (holding, idle) = (ids(holding), ids(idle));
    if !holding.is_empty() {
        let when = if wrong.offline.count > 0 { "Once every partition has a leader, start" } else { "Start" };
        items.push(format!("{when} {}, or move the replicas to other brokers.", named("broker", &holding)).into());
    }
    if let Some(first) = idle.first() {
        let is = if idle.len() == 1 { "is down and holds" } else { "are down and hold" };
        let text = format!(
            "{} {is} no replicas. A broker that is gone for good can be removed with:",
            capitalized(&named("broker", &idle))
        );
        let command =
            CommandLine::new("kafka-cluster.sh unregister").fixed("--bootstrap-server HOST:PORT").option("--id", first);
        items.push(Item::with_command(text, command));
    }
    if wrong.under_min_isr.count + wrong.under_replicated.count == 0 && !answer.downtimes.is_empty() {
        items.insert(
            0,
            "No partition is in trouble: at the end of the log, each has a leader and all its replicas in sync.".into(),
        );
    }
    items
}

/// Each count is the one that `status` gives.
fn counts(answer: &Answer<'_>) -> Option<String> {
    let wrong = &answer.still_wrong;
    let kinds = [
        (&wrong.offline, "offline"),
        (&wrong.under_min_isr, "under min.insync.replicas"),
        (&wrong.under_replicated, "under-replicated"),
    ];
    let (worst, _) = kinds.iter().find(|(partitions, _)| partitions.count > 0)?;
    let mut parts = Vec::new();
    for (partitions, state) in kinds.iter().filter(|(partitions, _)| partitions.count > 0) {
        let is = if partitions.count == 1 { "is" } else { "are" };
        if parts.is_empty() {
            parts.push(format!("{} {is} {state} ({})", count(partitions.count, "partition"), names(partitions)));
        } else if partitions.count > worst.count {
            parts.push(format!("{} in all {is} {state}", crate::words::thousands(partitions.count)));
        }
    }
    Some(format!("At the end of the log, {}.", parts.join("; ")))
}

fn brokers_to_start(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let (waiting, mut items) = (&answer.still_wrong.waiting_for, Vec::<Item>::new());
    for (broker, partitions) in waiting.iter().take(style.most_alike) {
        items.push(
            format!("Start broker {broker} with the disks that it had. Kafka then brings back {}.", names(partitions))
                .into(),
        );
    }
    let rest: Vec<NodeId> = waiting.keys().skip(style.most_alike).copied().collect();
    if !rest.is_empty() {
        items.push(
            format!("Start {} in the same way, for the other offline partitions.", named("broker", &rest)).into(),
        );
    }
    let remedies = waiting.values().flat_map(|partitions| &partitions.first);
    let remedies =
        remedies.map(|partition| Remedy { partition: *partition, image: answer.image, timeline: answer.timeline });
    // The choice matters most where there are several replicas to choose from.
    let choice = remedies
        .filter(|remedy| remedy.best_candidate().is_some())
        .min_by_key(|remedy| std::cmp::Reverse(remedy.ranking().len()));
    if let Some(remedy) = choice {
        let text = "If such a broker cannot return, do not force an election blindly. This names the replica that loses least, with the steps to elect it:";
        items.push(Item::with_command(
            text,
            style.sources.for_reader(CommandLine::kraftlog("why").operand(remedy.partition)),
        ));
    }
    items
}

fn names(partitions: &Partitions<'_>) -> String {
    listed(&partitions.first, partitions.count)
}
