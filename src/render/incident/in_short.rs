//! The whole answer in four sentences, for a reader who will read no more.

use indexmap::IndexSet;

use super::answer::reason;
use super::item::{Item, listed, named};
use super::sentences;
use crate::incident::answer::Answer;
use crate::incident::{Effect, Harm, Length, Loss, RiskyElection, Weakness};
use crate::words::count;

/// Empty if nothing was unavailable.
pub fn items(answer: &Answer<'_>) -> Vec<Item> {
    let Some(gravest) = answer.downtimes.first() else { return Vec::new() };
    let sentences = [Some(harm(answer, gravest.harm)), main_cause(answer), Some(losses(answer)), Some(now(answer))];
    sentences.into_iter().flatten().map(Item::from).collect()
}

fn harm(answer: &Answer<'_>, harm: Harm) -> String {
    let downtimes = || answer.downtimes.iter().filter(|it| it.harm == harm);
    let longest = downtimes().map(|it| it.downtime.total).reduce(Length::longer).unwrap_or_default();
    let (topics, longest) = (downtimes().count(), sentences::length(longest));
    let suffered = if harm == Harm::Offline { "had partitions offline" } else { "refused writes with acks=all" };
    match downtimes().next() {
        Some(only) if topics == 1 => format!("Topic {} {suffered} for {longest}.", only.topic),
        _ => format!("{} {suffered}, the worst hit for {longest}.", count(topics, "topic")),
    }
}

fn main_cause(answer: &Answer<'_>) -> Option<String> {
    let blame = answer.causes.first().filter(|blame| blame.weakness != Weakness::Unknown)?;
    let share = blame.shares.first()?;
    let lead = match share.times {
        times if times == share.of_times => "The cause",
        times if times * 2 > share.of_times => "The main cause",
        _ => "One of several causes",
    };
    Some(format!("{lead}: {}.", reason(blame.weakness)))
}

fn losses(answer: &Answer<'_>) -> String {
    let timeline = answer.timeline;
    let partitions = |is_wanted: fn(&Loss) -> bool| {
        let elections = answer.risky_elections.iter().filter(|election| is_wanted(&election.loss));
        let partitions: IndexSet<_> = elections.map(|election| election.partition).collect();
        let names = listed(partitions.iter().map(|partition| timeline.name(*partition)), partitions.len() as u64);
        (!partitions.is_empty()).then_some(names)
    };
    let lost = partitions(|loss| matches!(loss, Loss::Lost(_)));
    let feared = partitions(|loss| matches!(loss, Loss::Unchecked | Loss::Unknown(_)));
    let mut text = match (lost, feared) {
        (Some(lost), Some(feared)) => format!("Messages were lost in {lost}, and may be lost in {feared}."),
        (Some(lost), None) => format!("Messages were lost in {lost}."),
        (None, Some(feared)) => format!("Messages may be lost in {feared}."),
        (None, None) if timeline.unlisted_risky_elections > 0 => "Messages may be lost.".to_owned(),
        (None, None) => "There is no sign that an election lost messages.".to_owned(),
    };
    let is_emptied = |it: &&RiskyElection| it.effect == Effect::EmptyLeader && it.loss != Loss::Nothing;
    if answer.risky_elections.iter().any(is_emptied) {
        text += " A broker became the leader without its old disk, which loses every earlier message.";
    }
    let deleted: IndexSet<_> = answer.deleted_topics.iter().map(|(_, it)| &timeline.topics[*it as usize].0).collect();
    if !deleted.is_empty() {
        text += &format!(" Someone deleted {}.", named("topic", &Vec::from_iter(deleted)));
    }
    text
}

fn now(answer: &Answer<'_>) -> String {
    let wrong = &answer.still_wrong;
    let states = [
        (wrong.offline.count, "offline"),
        (wrong.under_min_isr.count, "refusing writes with acks=all"),
        (wrong.under_replicated.count, "short of a replica"),
    ];
    match states.into_iter().find(|(number, _)| *number > 0) {
        Some((1, state)) => format!("At the end of the log, 1 partition is {state}."),
        Some((number, state)) => format!("At the end of the log, {} are {state}.", count(number, "partition")),
        None => "At the end of the log, no partition is in trouble.".into(),
    }
}
