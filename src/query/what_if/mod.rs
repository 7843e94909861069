//! What would become of the partitions and the quorum if some nodes went down.

mod controller;

use std::collections::{BTreeMap, BTreeSet};

pub use self::controller::Predicted;
use self::controller::{Controller, TopicRules};
use crate::advice::{Advice, nearest};
use crate::history::Election;
use crate::record::metadata::NO_LEADER;
use crate::state::{BrokerState, Image, Partition, SeenNames, Selector, SelectorError, UncleanSetting};
use crate::wire::NodeId;
use crate::words;

/// Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Offline,
    UnderMinIsr,
    UnderReplicated,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Offline => "offline",
            Self::UnderMinIsr => "under-min-isr",
            Self::UnderReplicated => "under-replicated",
        }
    }
}

/// A partition whose leader or ISR would change.
pub struct Affected<'a> {
    pub before: Partition<'a>,
    pub after: Predicted,
    pub min_isr: usize,
    /// `None` if it only loses a replica that a reassignment is adding.
    pub outcome: Option<Outcome>,
}

impl<'a> Affected<'a> {
    fn of(before: Partition<'a>, down: &[NodeId], rules: &TopicRules<'_>, controller: &Controller<'_>) -> Option<Self> {
        let after = controller.fence(&before, rules, down);
        if after.leader == before.leader() && after.isr[..] == *before.isr() {
            return None;
        }
        let adding = if after.is_reassigning { before.adding_replicas().len() } else { 0 };
        let min_isr = controller.min_isr_under(after.leader, rules);
        let outcome = if after.leader == NO_LEADER {
            Some(Outcome::Offline)
        } else if after.isr.len() < min_isr.min(after.replicas.len()) {
            Some(Outcome::UnderMinIsr)
        } else if after.isr.len() + adding < after.replicas.len() {
            Some(Outcome::UnderReplicated)
        } else {
            None
        };
        Some(Self { before, after, min_isr, outcome })
    }

    pub fn may_lose_writes(&self) -> bool {
        self.after.election.is_some_and(Election::may_lose_writes)
    }
}

/// How many voters would be left.
#[derive(Debug, Clone, Copy, Default)]
pub struct Voters {
    /// 0 if the log does not show them.
    pub all: usize,
    /// Those that are among the nodes that go down.
    pub stopped: usize,
    /// Those that are brokers too and are fenced, and so are taken to be down already.
    pub fenced: usize,
}

impl Voters {
    fn without(down: &[NodeId], image: &Image) -> Self {
        let voters = image.quorum.voter_ids();
        let is_fenced = |id: &NodeId| image.brokers.get(id).is_some_and(|broker| broker.state() == BrokerState::Fenced);
        Self {
            all: voters.len(),
            stopped: voters.iter().filter(|id| down.contains(id)).count(),
            fenced: voters.iter().filter(|id| !down.contains(id) && is_fenced(id)).count(),
        }
    }

    pub fn left(&self) -> usize {
        self.all - self.stopped - self.fenced
    }

    pub fn lose_majority(&self) -> bool {
        self.stopped > 0 && self.left() <= self.all / 2
    }
}

/// The sum of what one loss does. Each partition counts under its outcome, and an unclean one also as that.
#[derive(Debug, Clone, Copy, Default)]
pub struct Harm {
    pub offline: usize,
    pub under_min_isr: usize,
    pub unclean: usize,
    pub voters: Voters,
}

impl Harm {
    fn add(&mut self, affected: &Affected<'_>) {
        self.offline += usize::from(affected.outcome == Some(Outcome::Offline));
        self.under_min_isr += usize::from(affected.outcome == Some(Outcome::UnderMinIsr));
        self.unclean += usize::from(affected.may_lose_writes());
    }

    pub fn is_safe(&self) -> bool {
        self.offline + self.under_min_isr + self.unclean == 0 && !self.voters.lose_majority()
    }
}

pub struct Forecast<'a> {
    /// Gravest first, then by topic and number.
    pub affected: Vec<Affected<'a>>,
    pub harm: Harm,
    /// Whether a partition would go offline that an unclean election, which the log cannot rule out, would keep online.
    pub doubts_unclean_setting: bool,
}

/// `down` are fenced in this order.
pub fn forecast<'a>(image: &'a Image, down: &[NodeId], selector: &Selector) -> Forecast<'a> {
    let controller = Controller::of(image);
    let harm = Harm { voters: Voters::without(down, image), ..Harm::default() };
    let mut forecast = Forecast { affected: Vec::new(), harm, doubts_unclean_setting: false };
    for topic in image.topics.iter() {
        let rules = controller.rules_of(topic);
        for partition in image.topics.partitions_of(topic) {
            if partition.isr().iter().any(|replica| down.contains(replica))
                && selector.covers_partition(&partition)
                && let Some(affected) = Affected::of(partition, down, &rules, &controller)
            {
                let is_candidate =
                    |replica: &NodeId| !down.contains(replica) && controller.can_lead(&partition, *replica);
                forecast.doubts_unclean_setting |= rules.unclean == UncleanSetting::Unknown
                    && affected.outcome == Some(Outcome::Offline)
                    && partition.replicas().iter().any(is_candidate);
                forecast.harm.add(&affected);
                forecast.affected.push(affected);
            }
        }
    }
    forecast.affected.sort_by_key(|it| (!it.may_lose_writes(), it.outcome.is_none(), it.outcome));
    forecast
}

/// A broker or a rack, and what losing it alone would do.
pub struct Loss<'a> {
    /// `None` for a whole rack.
    pub broker: Option<NodeId>,
    pub rack: Option<&'a str>,
    pub brokers: Vec<NodeId>,
    pub harm: Harm,
}

/// Every broker, then every rack, from one pass over the partitions.
pub fn single_losses<'a>(image: &'a Image, selector: &Selector) -> Vec<Loss<'a>> {
    let new = |broker, rack, brokers: Vec<NodeId>| {
        let harm = Harm { voters: Voters::without(&brokers, image), ..Harm::default() };
        Loss { broker, rack, brokers, harm }
    };
    let mut losses: Vec<Loss> = image.brokers.values().map(|it| new(Some(it.id()), it.rack(), vec![it.id()])).collect();
    losses.extend(racks(image).into_iter().map(|(rack, brokers)| new(None, Some(rack), brokers)));
    let mut losses_of = foldhash::HashMap::<NodeId, Vec<usize>>::default();
    for (index, loss) in losses.iter().enumerate() {
        loss.brokers.iter().for_each(|broker| losses_of.entry(*broker).or_default().push(index));
    }

    let controller = Controller::of(image);
    // The losses that take members from the partition's ISR, each as often as it takes one.
    let mut hits = Vec::new();
    for topic in image.topics.iter() {
        let rules = controller.rules_of(topic);
        let min_isr = controller.highest_min_isr(&rules);
        for partition in image.topics.partitions_of(topic).filter(|partition| selector.covers_partition(partition)) {
            let isr = partition.isr();
            hits.clear();
            hits.extend(isr.iter().filter_map(|replica| losses_of.get(replica)).flatten().copied());
            hits.sort_unstable();
            let is_plain = !partition.is_reassigning() && isr.iter().all(|it| controller.can_lead(&partition, *it));
            let needed = min_isr.min(partition.replicas().len()).max(1);
            for hit in hits.chunk_by(|a, b| a == b) {
                let (loss, leaves_enough) = (&mut losses[hit[0]], isr.len() >= needed + hit.len());
                if !(is_plain && leaves_enough)
                    && let Some(affected) = Affected::of(partition, &loss.brokers, &rules, &controller)
                {
                    loss.harm.add(&affected);
                }
            }
        }
    }
    losses
}

fn racks(image: &Image) -> BTreeMap<&str, Vec<NodeId>> {
    let mut racks = BTreeMap::<_, Vec<_>>::new();
    for broker in image.brokers.values() {
        if let Some(rack) = broker.rack().filter(|rack| !rack.is_empty()) {
            racks.entry(rack).or_default().push(broker.id());
        }
    }
    racks
}

/// The nodes named, then the brokers of the racks named, each once.
pub fn nodes_named(image: &Image, ids: &[NodeId], rack_names: &[String]) -> Result<Vec<NodeId>, UnknownName> {
    let (voters, racks) = (image.quorum.voter_ids(), racks(image));
    let brokers = ids.iter().copied().filter(|id| !voters.contains(id)).collect();
    SeenNames::of(image).verify(&Selector { brokers, ..Selector::default() })?;
    let mut nodes = ids.to_vec();
    for name in rack_names {
        let Some(brokers) = racks.get(name.as_str()) else {
            let known = racks.keys().map(|rack| (*rack).to_owned()).collect();
            return Err(UnknownName::Rack { wanted: name.clone(), known });
        };
        nodes.extend(brokers);
    }
    let mut seen = BTreeSet::new();
    nodes.retain(|id| seen.insert(*id));
    Ok(nodes)
}

#[derive(Debug, thiserror::Error)]
pub enum UnknownName {
    #[error(transparent)]
    Node(#[from] SelectorError),
    #[error("no broker is in a rack named '{wanted}'")]
    Rack { wanted: String, known: Vec<String> },
}

impl Advice for UnknownName {
    fn hint(&self) -> String {
        match self {
            Self::Node(error) => error.hint(),
            Self::Rack { known, .. } if known.is_empty() => "no broker has a rack; name brokers with --down".into(),
            Self::Rack { wanted, known } => {
                let guess = nearest(wanted, known.iter().map(String::as_str));
                let guess = guess.map(|rack| format!("did you mean '{rack}'? ")).unwrap_or_default();
                format!("{guess}the racks are {}", words::some_of(known, 12))
            }
        }
    }
}
