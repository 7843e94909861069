//! What would mend a partition, in sentences.

use super::sentences;
use crate::advice::CommandLine;
use crate::incident::why::{Obstacle, Remedy};
use crate::state::Health;
use crate::wire::NodeId;
use crate::words;

pub fn advice(remedy: &Remedy<'_>) -> Vec<String> {
    if remedy.partition.is_offline() { offline(remedy) } else { online(remedy) }
}

fn offline(remedy: &Remedy<'_>) -> Vec<String> {
    let Remedy { partition, image, timeline } = remedy;
    let (clean, [_, last_known_elr]) = (remedy.clean_candidates(), remedy.elr_lists());
    let who = words::join(clean.iter().map(|broker| standing(remedy, *broker)), " or ");
    let mut advice = vec![match (clean.is_empty(), partition.isr().is_empty()) {
        (true, _) if !image.has_elr() => "No clean election is possible: the ISR is empty, and ELR is off.".into(),
        (true, _) => "No clean election is possible: the ISR and the ELR are empty.".into(),
        (false, true) => {
            format!("For a clean election, {who} must return. A broker that crashed leaves the ELR as it registers.")
        }
        (false, false) => format!(
            "For a clean election, {who} must return. If its host lost power, writes that it had not flushed may be \
             lost even so."
        ),
    }];
    if let [last] = last_known_elr {
        advice.push(format!(
            "Whenever the ELR is empty, Kafka elects the last leader, {}, as soon as it is unfenced. Then only writes \
             that it had not flushed may be lost.",
            if clean.contains(last) { last.to_string() } else { standing(remedy, *last) }
        ));
    }
    let exposure = |broker| sentences::exposure(&remedy.risk(broker), timeline.end(), timeline);
    if let Some(broker) = remedy.unclean_candidate() {
        let command = CommandLine::new("kafka-leader-election.sh")
            .fixed("--bootstrap-server HOST:PORT --election-type unclean")
            .option("--topic", partition.topic_name())
            .option("--partition", partition.index());
        let exposure = exposure(broker);
        advice.push(format!(
            "An unclean election now would choose {broker}, which {exposure}. To accept that: {command}"
        ));
        return advice;
    }
    advice.push("An unclean election has nobody to choose now: no other replica is available.".into());
    for broker in remedy.stale_replicas().filter(|broker| !last_known_elr.contains(broker)) {
        let outcome = match remedy.risk(broker).is_configured {
            true => "Kafka will elect it, as unclean elections are on",
            false => "it could be elected uncleanly",
        };
        advice.push(format!("If {} returns first, {outcome}. It {}.", standing(remedy, broker), exposure(broker)));
    }
    advice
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
        advice.push(format!("Leader {} clears the mark with its next change of the ISR.", partition.leader()));
    }
    let preferred =
        partition.replicas().first().filter(|it| **it != partition.leader() && partition.isr().contains(it));
    advice.extend(preferred.map(|broker| format!("A preferred election would hand it to {broker}.")));
    advice
}

/// Such as `broker 14 (fenced since offset 331)`.
fn standing(remedy: &Remedy<'_>, broker: NodeId) -> String {
    let state = match remedy.obstacle(broker) {
        None => "active".into(),
        Some(Obstacle::NotRegistered) => "not registered".into(),
        Some(Obstacle::DiskIsGone) => "active, but without the disk that held it".into(),
        Some(Obstacle::NotActive { state, since }) => {
            let since = since.map(|since| format!(" since offset {since}")).unwrap_or_default();
            format!("{}{since}", state.name().replace('-', " "))
        }
    };
    format!("broker {broker} ({state})")
}
