//! What would mend a partition, in sentences.

use super::item::{Item, named};
use super::{losses, sentences};
use crate::advice::CommandLine;
use crate::config::UNCLEAN_ELECTIONS;
use crate::incident::UncleanSetting;
use crate::incident::why::{Obstacle, Remedy};
use crate::release::{self, Behaviour};
use crate::source::Given;
use crate::state::Health;
use crate::wire::NodeId;
use crate::words;

pub fn advice(remedy: &Remedy<'_>, sources: &Given) -> Vec<Item> {
    let elections: Vec<_> = remedy.risky_elections().collect();
    let mut advice = losses::rescue(&elections, remedy.timeline, remedy.image);
    if remedy.partition.is_offline() {
        advice.extend(waiting(remedy).into_iter().map(Item::from));
        advice.extend(unclean_setting(remedy).map(Item::from));
        advice.extend(forcing(remedy, sources));
    } else {
        advice.extend(online(remedy).into_iter().map(Item::from));
    }
    advice
}

/// What happens if the operator only starts brokers.
fn waiting(remedy: &Remedy<'_>) -> Vec<String> {
    let clean = remedy.clean_candidates();
    let who = words::join(clean.iter().map(|broker| standing(remedy, *broker)), " or ");
    let mut advice = vec![match (clean.is_empty(), remedy.partition.isr().is_empty()) {
        (true, _) if !remedy.image.has_elr() => {
            "No clean election is possible: the ISR is empty, and ELR is off.".into()
        }
        (true, _) => "No clean election is possible: the ISR and the ELR are empty.".into(),
        (false, true) => format!(
            "For a clean election, {who} must return with the disks that it had. If it crashed, Kafka removes it from \
             the eligible replicas when it starts again."
        ),
        (false, false) => format!(
            "For a clean election, {who} must return with the disks that it had. If its host lost power, writes that \
             it had not flushed may be lost even so."
        ),
    }];
    let is_flawed = |broker| remedy.has_lost_disk(broker) || remedy.lacks(broker).is_some();
    if let Some(last) = remedy.last_leader().filter(|last| !is_flawed(*last)) {
        let last = if clean.contains(&last) { format!("broker {last}") } else { standing(remedy, last) };
        advice.push(format!(
            "When no replica is eligible, Kafka elects the last leader, {last}, as soon as it is active. With its old \
             disks, only writes that it had not flushed may be lost. With an empty disk, every message is."
        ));
    }
    let mut automatic = clean;
    automatic.extend(remedy.last_leader().filter(|last| !automatic.contains(last)));
    for broker in automatic.into_iter().filter(|broker| is_flawed(*broker)) {
        let flaw = match remedy.lacks(broker) {
            Some(lost) => format!("lacks {}, which broker {} has", losses::offsets(lost), lost.holder),
            None => "has registered without the disk that held this partition".into(),
        };
        let step = match remedy.ranking().iter().any(|other| *other != broker) {
            true => {
                "The other replicas then delete what it lacks. To prevent that, keep it stopped until another replica leads."
            }
            false => "No other replica exists, so put its old disk back first if you can.",
        };
        advice.push(format!("Take care: broker {broker} {flaw}, and Kafka elects it as soon as it is active. {step}"));
    }
    advice
}

fn unclean_setting(remedy: &Remedy<'_>) -> Option<String> {
    let (key, heeding) = (UNCLEAN_ELECTIONS, release::describe(&Behaviour::UncleanElectionSetting.releases()));
    let running = || release::describe(&remedy.image.running_releases());
    let effect = "elects the first active replica by itself, however stale, within five minutes by default";
    match remedy.unclean_setting() {
        UncleanSetting::Off | UncleanSetting::Unknown => None,
        UncleanSetting::On => Some(format!("{key} is on, so Kafka {effect}.")),
        UncleanSetting::Ignored => Some(format!(
            "{key} is on, but do not wait for it: only Kafka {heeding} heeds it, and this cluster runs {}.",
            running()
        )),
        UncleanSetting::OnIfHeeded => Some(format!(
            "{key} is on. Kafka {heeding} then {effect}; earlier releases ignore it. The log leaves open which this \
             cluster runs ({}).",
            running()
        )),
    }
}

/// What an unclean election would cost, and how to make it choose well.
fn forcing(remedy: &Remedy<'_>, sources: &Given) -> Vec<Item> {
    // A last leader that is sound needs no forcing: it is elected when it returns.
    let waited_for = remedy.broker_to_wait_for();
    let ranking: Vec<NodeId> = remedy.ranking().into_iter().filter(|broker| Some(*broker) != waited_for).collect();
    let usable = |broker: &&NodeId| !matches!(remedy.obstacle(**broker), Some(Obstacle::DiskIsGone));
    let Some(&best) = ranking.iter().find(usable) else {
        return vec!["An unclean election cannot help: there is no other replica to choose.".into()];
    };
    let basis = if remedy.is_ranked_by_disks() {
        "The disks show this."
    } else {
        "This is inferred from the metadata; the brokers' disks would show it."
    };
    let is_on_failed_disk = |broker: &NodeId| matches!(remedy.obstacle(*broker), Some(Obstacle::DiskIsGone));
    let lead = if waited_for.is_some() {
        "If you cannot wait, elect"
    } else if remedy.automatic_candidates().iter().any(is_on_failed_disk) {
        "If that disk cannot be repaired, elect"
    } else {
        "Elect"
    };
    let mut advice: Vec<Item> = vec![
        match ranking.len() {
            1 => format!("{lead} {} uncleanly. It {}.", standing(remedy, best), cost(remedy, best)),
            _ => format!(
                "{lead} {} uncleanly: it loses least. It {}. {basis}",
                standing(remedy, best),
                cost(remedy, best)
            ),
        }
        .into(),
    ];
    for &other in ranking.iter().filter(|other| **other != best) {
        let is_next = remedy.unclean_candidate() == Some(other);
        let role = if is_next { "An unclean election now would choose" } else { "The other choice is" };
        advice.push(format!("{role} {}, which {}.", standing(remedy, other), cost(remedy, other)).into());
    }
    for (number, step) in (1..).zip(steps(remedy, best, sources)) {
        advice.push(Item { text: format!("Step {number}: {}", step.text), ..step });
    }
    if let Some(live) = remedy.best_candidate().filter(|live| *live != best && remedy.obstacle(*live).is_none()) {
        let is_running = |rival: &NodeId| remedy.obstacle(*rival).is_none();
        let rivals: Vec<NodeId> = remedy.rivals_of(live).into_iter().filter(is_running).collect();
        let first =
            if rivals.is_empty() { String::new() } else { format!(" Stop {} first.", named("broker", &rivals)) };
        advice.push(format!("If broker {best} cannot be started, broker {live} is the best that is running, and the same command elects it.{first}").into());
    }
    advice
}

/// Kafka elects the first active replica of the assignment. Its reassignment tool cannot reorder a list that names a
/// broker that is down, so the way to choose is to have the others stopped.
fn steps(remedy: &Remedy<'_>, best: NodeId, sources: &Given) -> Vec<Item> {
    let (partition, rivals, mut steps) = (remedy.partition, remedy.rivals_of(best), Vec::<Item>::new());
    let (running, stopped): (Vec<NodeId>, Vec<NodeId>) =
        rivals.iter().partition(|rival| remedy.obstacle(**rival).is_none());
    steps.push(format!("Copy the folder {partition} from every other replica's disk that you can reach. After the election they delete what broker {best} lacks.").into());
    if !running.is_empty() {
        let what_if = sources.for_reader(CommandLine::kraftlog("what-if")).option("--down", words::join(&running, ","));
        let text = format!(
            "Stop {}, which Kafka would choose instead. First see what that does to other partitions:",
            named("broker", &running)
        );
        steps.push(Item::with_command(text, what_if));
    }
    let keep =
        if stopped.is_empty() { String::new() } else { format!(", and keep {} stopped", named("broker", &stopped)) };
    if remedy.obstacle(best).is_some() {
        steps.push(format!("Start broker {best}{keep}.").into());
    } else if !stopped.is_empty() {
        steps.push(format!("Leave broker {best} running{keep}.").into());
    }
    let election = CommandLine::new("kafka-leader-election.sh")
        .fixed("--bootstrap-server HOST:PORT --election-type unclean")
        .option("--topic", partition.topic_name())
        .option("--partition", partition.index());
    steps.push(Item::with_command("Hold the election:", election));
    if !rivals.is_empty() {
        let rivals = named("broker", &rivals);
        steps.push(format!("When broker {best} leads, {rivals} may be started. If step 1 could not reach a disk, copy the folder from it first.").into());
    }
    steps
}

/// What electing the replica would lose, as the rest of a sentence about it.
fn cost(remedy: &Remedy<'_>, broker: NodeId) -> String {
    match remedy.lacks(broker) {
        Some(lost) => {
            let (number, more) = (lost.offsets.end - lost.offsets.start, if lost.is_all { "" } else { "at least " });
            format!(
                "lacks {more}{} ({} in all), which broker {} has",
                losses::offsets(lost),
                words::thousands(number),
                lost.holder
            )
        }
        None if remedy.partition.replicas().iter().all(|replica| remedy.is_on_disks(*replica)) => {
            "has every message of the best replica".into()
        }
        None if remedy.has_lost_disk(broker) => {
            "has lost the disk that held this partition, so any message may be lost".into()
        }
        None => sentences::exposure(&remedy.risk(broker), remedy.timeline.end(), remedy.timeline),
    }
}

fn online(remedy: &Remedy<'_>) -> Vec<String> {
    let partition = &remedy.partition;
    let min_isr = remedy.image.min_isr(partition.topic_name());
    let health = Health::of(partition, min_isr);
    let missing = partition.replicas().iter().filter(|broker| !partition.isr().contains(broker));
    let missing = words::join(missing.map(|broker| standing(remedy, *broker)), ", ");
    let mut advice = Vec::new();
    if health.under_min_isr {
        let needed = min_isr.min(partition.replicas().len()) - partition.isr().len();
        advice.push(format!("For acks=all, {needed} of these must join the ISR: {missing}."));
    } else if !missing.is_empty() {
        advice.push(format!("To be whole, it needs these in the ISR: {missing}."));
    }
    if health.recovering {
        advice.push(
            "The partition counts as recovering until its ISR next changes. That does not stop reads or writes.".into(),
        );
    }
    let preferred =
        partition.replicas().first().filter(|it| **it != partition.leader() && partition.isr().contains(it));
    advice.extend(preferred.map(|broker| format!("A preferred election would hand it to {broker}.")));
    advice
}

/// Such as `broker 14 (fenced since metadata offset 331)`.
fn standing(remedy: &Remedy<'_>, broker: NodeId) -> String {
    let state = match remedy.obstacle(broker) {
        None => "active".into(),
        Some(Obstacle::NotRegistered) => "not registered".into(),
        Some(Obstacle::DiskIsGone) => "active, but without the disk that held it".into(),
        Some(Obstacle::NotActive { state, since }) => {
            let since = since.map(|since| format!(" since metadata offset {since}")).unwrap_or_default();
            format!("{}{since}", state.name().replace('-', " "))
        }
    };
    format!("broker {broker} ({state})")
}
