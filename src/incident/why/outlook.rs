//! What would bring an ailing partition back, by the rules that Kafka's controller elects by.

use crate::advice::CommandLine;
use crate::incident::analyst::allows_unclean;
use crate::incident::event::Risk;
use crate::incident::{Event, Timeline, What, tell};
use crate::state::{BrokerState, Health, Image, Partition};
use crate::wire::{NodeId, Uuid};
use crate::words;

#[derive(Default)]
pub struct Outlook {
    /// For an offline partition, the brokers of which one must return for a clean election.
    pub clean_candidates: Vec<NodeId>,
    /// Whom an unclean election would choose now.
    pub unclean_candidate: Option<NodeId>,
    pub advice: Vec<String>,
}

struct Case<'a> {
    partition: &'a Partition<'a>,
    image: &'a Image,
    timeline: &'a Timeline,
}

impl Outlook {
    pub fn of(partition: &Partition<'_>, image: &Image, timeline: &Timeline) -> Self {
        let case = Case { partition, image, timeline };
        if partition.is_offline() { case.offline() } else { Self { advice: case.online(), ..Self::default() } }
    }
}

/// The ELR and the last known ELR. With ELR off, the controller ignores what is left in them.
pub fn elr_lists<'a>(partition: &'a Partition<'_>, image: &Image) -> [&'a [NodeId]; 2] {
    if image.has_elr() { [partition.eligible_leader_replicas(), partition.last_known_elr()] } else { [&[], &[]] }
}

impl Case<'_> {
    fn offline(&self) -> Outlook {
        let partition = self.partition;
        let [elr, last_known_elr] = elr_lists(partition, self.image);
        let clean_candidates = [partition.isr(), elr].concat();
        let who = words::join(clean_candidates.iter().map(|broker| self.standing(*broker)), " or ");
        let mut advice = vec![match (clean_candidates.is_empty(), partition.isr().is_empty()) {
            (true, _) if !self.image.has_elr() => {
                "No clean election is possible: the ISR is empty, and ELR is off.".into()
            }
            (true, _) => "No clean election is possible: the ISR and the ELR are empty.".into(),
            (false, true) => format!(
                "For a clean election, {who} must return. A broker that crashed leaves the ELR as it registers."
            ),
            (false, false) => format!(
                "For a clean election, {who} must return. If its host lost power, writes that it had not flushed \
                 may be lost even so."
            ),
        }];
        if let [last] = last_known_elr {
            advice.push(format!(
                "Whenever the ELR is empty, Kafka elects the last leader, {}, as soon as it is unfenced. Then only \
                 writes that it had not flushed may be lost.",
                if clean_candidates.contains(last) { last.to_string() } else { self.standing(*last) }
            ));
        }
        let mut stale = partition.replicas().iter().copied().filter(|broker| !clean_candidates.contains(broker));
        let unclean_candidate = stale.clone().find(|broker| self.obstacle(*broker).is_none());
        let is_configured = allows_unclean(partition.topic_name(), self.image);
        let exposure = |broker| tell::exposure(&self.risk(broker, is_configured), self.timeline.end(), self.timeline);
        match unclean_candidate {
            Some(broker) => advice.push(format!(
                "An unclean election now would choose {broker}, which {}. To accept that: {}",
                exposure(broker),
                CommandLine::new("kafka-leader-election.sh")
                    .fixed("--bootstrap-server HOST:PORT --election-type unclean")
                    .option("--topic", partition.topic_name())
                    .option("--partition", partition.index())
            )),
            None => {
                advice.push("An unclean election has nobody to choose now: no other replica is available.".into());
                let later = stale.by_ref().filter(|broker| !last_known_elr.contains(broker));
                advice.extend(later.map(|broker| {
                    let verb = if is_configured {
                        "Kafka will elect it, as unclean elections are on"
                    } else {
                        "it could be elected uncleanly"
                    };
                    format!("If {} returns first, {verb}. It {}.", self.standing(broker), exposure(broker))
                }));
            }
        }
        Outlook { clean_candidates, unclean_candidate, advice }
    }

    fn online(&self) -> Vec<String> {
        let partition = self.partition;
        let min_isr = self.image.min_isr(partition.topic_name());
        let health = Health::of(partition, min_isr);
        let missing = partition.replicas().iter().filter(|broker| !partition.isr().contains(broker));
        let missing = words::join(missing.map(|broker| self.standing(*broker)), ", ");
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
    fn standing(&self, broker: NodeId) -> String {
        format!("broker {broker} ({})", self.obstacle(broker).unwrap_or_else(|| "active".into()))
    }

    /// Why the broker cannot lead this partition now.
    fn obstacle(&self, id: NodeId) -> Option<String> {
        let Some(broker) = self.image.brokers.get(&id) else { return Some("not registered".into()) };
        if broker.state() != BrokerState::Active {
            let since = broker.since.map(|since| format!(" since offset {}", since.offset)).unwrap_or_default();
            return Some(format!("{}{since}", broker.state().name().replace('-', " ")));
        }
        let (_, directory) =
            self.partition.replicas().iter().zip(self.partition.directories()).find(|(it, _)| **it == id)?;
        let disks = broker.registration.log_dirs.to_vec();
        let is_gone = !directory.is_reserved_directory() && !disks.is_empty() && !disks.contains(&directory);
        (is_gone || directory == Uuid::LOST_DIRECTORY).then(|| "active, but without the disk that held it".into())
    }

    fn risk(&self, replica: NodeId, is_configured: bool) -> Risk {
        let start = |is_wanted: &dyn Fn(&What) -> bool| {
            let open = self.timeline.events.iter().filter(|event: &&Event| event.is_open());
            open.filter(|event| is_wanted(&event.what)).map(|event| event.at).next_back()
        };
        Risk {
            left_isr: start(&|what| matches!(what, What::OutOfSync { broker, .. } if *broker == replica)),
            led_until: start(&|what| matches!(what, What::Offline { .. })).unwrap_or(self.timeline.end()),
            is_configured,
        }
    }
}
