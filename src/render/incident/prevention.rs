//! What would keep an outage or a loss from coming again.

use indexmap::IndexSet;

use super::item::{Item, Style, listed};
use crate::advice::CommandLine;
use crate::incident::answer::{Answer, Blame};
use crate::incident::{Effect, Weakness};

const USUAL_REPLICAS: usize = 3;

pub fn items(answer: &Answer<'_>, style: Style<'_>) -> Vec<Item> {
    let mut items: Vec<Item> = answer.causes.iter().filter_map(|blame| against(blame, answer, style)).collect();
    let unreplicated = answer.unreplicated_topics();
    if !unreplicated.is_empty() {
        let names = listed(&unreplicated, unreplicated.len() as u64);
        let has_room = answer.image.brokers.len() >= USUAL_REPLICAS;
        let first = if has_room { "" } else { " The cluster needs three brokers for that." };
        items.insert(0, format!("Give {names} three replicas, with kafka-reassign-partitions.sh.{first}").into());
    }
    items.extend(against_losses(answer));
    items
}

fn against(blame: &Blame<'_>, answer: &Answer<'_>, style: Style<'_>) -> Option<Item> {
    let existing: Vec<&&str> = blame.topics.iter().filter(|name| answer.image.topics.named(name).is_some()).collect();
    let names = (!existing.is_empty()).then(|| listed(&existing, existing.len() as u64));
    Some(match blame.weakness {
        Weakness::MinimumOfAll => format!("Give {} one replica more than min.insync.replicas. The usual choice is three replicas and a minimum of two.", names?).into(),
        Weakness::OneRack => format!("Spread the replicas of {} over several racks.", names?).into(),
        Weakness::OutOfSync => "Alert on under-replicated partitions, and mend them before the next broker stops.".into(),
        Weakness::OverlappingRestarts => Item::with_command(
            "Restart one broker at a time, and wait until no partition is under-replicated. This shows what stopping a broker would do:",
            style.sources.for_reader(CommandLine::kraftlog("what-if")).fixed("--down ID"),
        ),
        Weakness::OverlappingFailures => format!("Stop no broker while another is away, and bring a failed one back soon. To survive two failures at once, give {} more replicas.", names?).into(),
        Weakness::WholeCluster => "Keep some brokers running: restart them one at a time, and put them on machines that do not fail together.".into(),
        // The advice on single replicas goes by the topics as they are now.
        Weakness::OneReplica | Weakness::Unknown => return None,
    })
}

fn against_losses(answer: &Answer<'_>) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let has = |effect| answer.risky_elections.iter().any(|election| election.effect == effect);
    if has(Effect::Unclean) {
        items.push("Before an unclean election, wait for the last leader if you can. If you cannot, the command \"kraftlog why\" names the replica that loses least.".into());
    }
    if has(Effect::EmptyLeader) {
        items.push("When a broker has lost a disk, keep it stopped until other replicas lead its partitions.".into());
    }
    let at_risk = answer.risky_elections.iter().map(|it| &*answer.timeline.topics[it.partition.topic as usize].0);
    let mut unguarded: IndexSet<&str> = at_risk.collect();
    unguarded.retain(|name| answer.image.topics.named(name).is_some() && answer.image.min_isr(name) < 2);
    if !unguarded.is_empty() {
        let names = listed(&unguarded, unguarded.len() as u64);
        items.push(format!("Set min.insync.replicas=2 for {names}, with three replicas, and let producers use acks=all. Then no acknowledged message is on one broker alone.").into());
    }
    items
}
