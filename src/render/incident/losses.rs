//! What an election lost, or may have lost, in words.

use std::collections::BTreeMap;

use super::item::{Item, Style, is_cut_short, listed, named};
use crate::incident::{Doubt, Effect, Loss, LostMessages, Risk, RiskyElection, Timeline};
use crate::state::Image;
use crate::wire::NodeId;
use crate::words::{self, duration};

/// `offsets 100 to 209`, which are the partition's own.
pub fn offsets(lost: &LostMessages) -> String {
    let (first, last) = (lost.offsets.start, lost.offsets.end - 1);
    if first == last { format!("offset {first}") } else { format!("offsets {first} to {last}") }
}

/// What the disks say, as a clause. `None` if none were given.
pub fn verdict(election: &RiskyElection) -> Option<String> {
    Some(match &election.loss {
        Loss::Unchecked => return None,
        Loss::Nothing => "nothing was lost".into(),
        Loss::Lost(lost) => {
            let (were, them) =
                if lost.offsets.end - lost.offsets.start == 1 { ("was", "it") } else { ("were", "them") };
            let more = if lost.is_all { "" } else { ", and later ones may be lost too" };
            format!("{} {were} lost; broker {} still has {them}{more}", offsets(lost), lost.holder)
        }
        Loss::Unknown(Doubt::Unseen(broker)) => {
            format!("the disks cannot tell what was lost without a readable folder from broker {broker}")
        }
        Loss::Unknown(Doubt::Truncated(broker)) => format!(
            "the disks can no longer tell what was lost, since the former leader, broker {broker}, has run again and \
             dropped whatever the new one lacked"
        ),
        Loss::Unknown(Doubt::SameBroker) => "no disk that was given holds a message that it lacks".into(),
    })
}

/// One item for each outcome, with the elections that share it. The gravest come first.
pub fn items(elections: &[&RiskyElection], timeline: &Timeline, style: Style<'_>) -> Vec<Item> {
    let mut sorted = elections.to_vec();
    sorted.sort_by_key(|election| (gravity(election), election.at.timestamp, election.leader));
    let is_alike = |one: &&RiskyElection, other: &&RiskyElection| {
        let key = |it: &RiskyElection| {
            (
                it.effect,
                it.leader,
                it.at.timestamp,
                exposed_ms(&it.risk, timeline).filter(|_| it.effect == Effect::Unclean),
            )
        };
        key(one) == key(other) && one.loss == other.loss
    };
    let mut groups = sorted.chunk_by(is_alike);
    let mut items: Vec<Item> =
        groups.by_ref().take(style.most_alike).map(|group| of_group(group, timeline, style).into()).collect();
    let rest: Vec<&RiskyElection> = groups.flatten().copied().collect();
    let count = |is_wanted: fn(&Loss) -> bool| rest.iter().filter(|election| is_wanted(&election.loss)).count() as u64;
    let outcomes = [
        (count(|loss| matches!(loss, Loss::Lost(_))), "lost messages"),
        (
            count(|loss| matches!(loss, Loss::Unchecked | Loss::Unknown(_))) + timeline.unlisted_risky_elections,
            "may have lost messages",
        ),
        (count(|loss| *loss == Loss::Nothing), "lost nothing"),
    ];
    for (number, outcome) in outcomes.into_iter().filter(|(number, _)| *number > 0) {
        items.push(format!("{} {outcome}.", words::count(number, "more unclean election")).into());
    }
    items
}

/// Lower is graver.
fn gravity(election: &RiskyElection) -> u8 {
    match (&election.loss, election.effect) {
        (Loss::Nothing, _) => 4,
        (_, Effect::EmptyLeader) => 0,
        (Loss::Lost(_), _) => 1,
        (_, Effect::Unclean) => 2,
        _ => 3,
    }
}

/// For how long the partition took writes without the replica. `None` if the log does not show when that began.
pub fn exposed_ms(risk: &Risk, timeline: &Timeline) -> Option<i64> {
    risk.left_isr.filter(|left| !timeline.is_baseline(*left)).map(|left| risk.led_until.since(left))
}

fn of_group(group: &[&RiskyElection], timeline: &Timeline, style: Style<'_>) -> String {
    let (first, names) = (group[0], listed(group.iter().map(|it| timeline.name(it.partition)), group.len() as u64));
    let (broker, time) = (first.leader, style.look.clock.to_the_second(first.at.timestamp));
    let event = match first.effect {
        Effect::EmptyLeader => format!(
            "Broker {broker} came back without the disk that held its copy, and Kafka let it lead from {time} on."
        ),
        Effect::LastKnown => {
            format!("Broker {broker} had crashed while it was the leader, and became the leader again at {time}.")
        }
        _ => format!("Broker {broker} was out of sync when it became the leader at {time} (an unclean election)."),
    };
    let fear = match (first.effect, exposed_ms(&first.risk, timeline)) {
        (Effect::EmptyLeader, _) => {
            "every earlier message is lost, unless its files were copied to the new disk".into()
        }
        (Effect::LastKnown, _) => {
            format!(
                "the last messages may be lost, but only if the machine of broker {broker} went down before they reached its disk"
            )
        }
        (_, Some(0)) => "the very last messages may be lost".into(),
        (_, Some(ms)) => {
            let until = style.look.clock.to_the_second(first.risk.led_until.timestamp);
            format!("messages written in the {} up to {until} may be lost", duration(ms))
        }
        (_, None) => "messages from an unknown time may be lost".into(),
    };
    match (&first.loss, verdict(first)) {
        (Loss::Lost(_) | Loss::Nothing, Some(verdict)) => format!("{names}: {verdict}. {event}"),
        (_, Some(verdict)) => format!("{names}: {fear}. {event} As for the brokers' files, {verdict}."),
        (_, None) => format!("{names}: {fear}. {event}"),
    }
}

/// Asks for a copy of what only a returning broker still has.
pub fn rescue(elections: &[&RiskyElection], timeline: &Timeline, image: &Image) -> Vec<Item> {
    // By broker and partition, what the disks have shown to be there.
    let mut held: BTreeMap<NodeId, BTreeMap<String, Option<&LostMessages>>> = BTreeMap::new();
    for election in elections {
        for broker in election.holders(image, &timeline.disks) {
            let shown = held.entry(broker).or_default().entry(timeline.name(election.partition)).or_default();
            if let Loss::Lost(lost) = &election.loss
                && lost.holder == broker
            {
                *shown = Some(lost);
            }
        }
    }
    let item = |(broker, folders): (NodeId, BTreeMap<String, Option<&LostMessages>>)| {
        let holds = match folders.values().any(Option::is_some) {
            true => "holds messages that the new leader lacks, and deletes",
            false => "may hold messages that the new leader lacks, and would delete",
        };
        let path = |lost: Option<&LostMessages>| Some(lost?.folder.as_ref()?.display().to_string());
        let names: Vec<String> = folders.into_iter().map(|(name, lost)| path(lost).unwrap_or(name)).collect();
        let whole = if is_cut_short(names.len() as u64) { ", or better all its log directories," } else { "" };
        let folders = named("folder", &names);
        format!("Before you start broker {broker}, copy its {folders}{whole} to a safe place. It {holds} them when it starts.").into()
    };
    held.into_iter().map(item).collect()
}
