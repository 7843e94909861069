//! What Kafka's controller does to a partition when it fences a broker.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::config::{MIN_ISR, UNCLEAN_ELECTIONS};
use crate::history::Election;
use crate::record::codes::{BROKER_CONFIG, TOPIC_CONFIG};
use crate::record::metadata::NO_LEADER;
use crate::release::{Behaviour, NEWEST, Release};
use crate::state::{Broker, BrokerState, Image, Partition, Topic, UncleanSetting};
use crate::wire::NodeId;

pub type Ids = SmallVec<[NodeId; 6]>;

/// The rules that hold for one topic.
pub struct TopicRules<'a> {
    min_isr: usize,
    /// Whether the topic sets the minimum, so that a broker's own does not count.
    has_own_min_isr: bool,
    first_partition: Option<Partition<'a>>,
    pub unclean: UncleanSetting,
}

/// A partition as the fences leave it.
#[derive(Debug, Clone)]
pub struct Predicted {
    pub leader: NodeId,
    pub replicas: Ids,
    pub isr: Ids,
    pub eligible: Ids,
    /// The gravest election on the way.
    pub election: Option<Election>,
    pub is_reassigning: bool,
    last_leader: Option<NodeId>,
}

pub struct Controller<'a> {
    image: &'a Image,
    active: HashMap<NodeId, &'a Broker>,
    /// Of the brokers for which the log stores one.
    min_isr_of_broker: HashMap<NodeId, usize>,
    has_elr: bool,
    release: Release,
    /// For a topic that does not set it. Working that out for each of many topics would be slow.
    usual_unclean: UncleanSetting,
}

impl<'a> Controller<'a> {
    pub fn of(image: &'a Image) -> Self {
        let active = image.brokers.values().filter(|broker| broker.state() == BrokerState::Active);
        let stored_minimum = |id: &NodeId| {
            let value = image.config(BROKER_CONFIG, &id.to_string(), MIN_ISR)?;
            Some((*id, value.trim().parse().ok()?))
        };
        Self {
            image,
            min_isr_of_broker: image.brokers.keys().filter_map(stored_minimum).collect(),
            active: active.map(|broker| (broker.id(), broker)).collect(),
            has_elr: image.has_elr(),
            release: image.running_releases().pop().unwrap_or(NEWEST),
            usual_unclean: UncleanSetting::of("", image),
        }
    }

    pub fn rules_of(&self, topic: &'a Topic) -> TopicRules<'a> {
        let min_isr = self.image.min_isr(&topic.name);
        let first_partition = self.image.topics.partition(topic, 0);
        let is_usual = self.image.config(TOPIC_CONFIG, &topic.name, UNCLEAN_ELECTIONS).is_none();
        let unclean = if is_usual { self.usual_unclean } else { UncleanSetting::of(&topic.name, self.image) };
        let has_own_min_isr = self.image.config(TOPIC_CONFIG, &topic.name, MIN_ISR).is_some();
        TopicRules { min_isr, has_own_min_isr, first_partition, unclean }
    }

    /// It is the leader that refuses a write, so its settings count.
    pub fn min_isr_under(&self, leader: NodeId, rules: &TopicRules<'_>) -> usize {
        match self.min_isr_of_broker.get(&leader) {
            Some(stored) if !rules.has_own_min_isr => *stored,
            _ => rules.min_isr,
        }
    }

    /// An ISR of this size is enough, whichever broker leads.
    pub fn highest_min_isr(&self, rules: &TopicRules<'_>) -> usize {
        self.min_isr_of_broker.keys().map(|id| self.min_isr_under(*id, rules)).fold(rules.min_isr, usize::max)
    }

    /// Whether the replica's broker is active, and still has the disk that holds it.
    pub fn can_lead(&self, partition: &Partition<'_>, replica: NodeId) -> bool {
        self.active.get(&replica).is_some_and(|broker| broker.has_disk_of(partition))
    }

    /// Fences the brokers one after another, as Kafka does even when they fail together.
    pub fn fence(&self, partition: &Partition<'_>, rules: &TopicRules<'_>, brokers: &[NodeId]) -> Predicted {
        let mut now = Predicted {
            leader: partition.leader(),
            replicas: partition.replicas().into(),
            isr: partition.isr().into(),
            eligible: partition.eligible_leader_replicas().into(),
            election: None,
            is_reassigning: partition.is_reassigning(),
            last_leader: <[NodeId; 1]>::try_from(partition.last_known_elr()).ok().map(|[only]| only),
        };
        for (index, broker) in brokers.iter().enumerate() {
            if now.isr.contains(broker) {
                let is_up = |replica| !brokers[..=index].contains(&replica) && self.can_lead(partition, replica);
                // Kafka caps the minimum by the size of the topic's first partition, whose move a fence may have ended.
                let first_size = match rules.first_partition {
                    _ if partition.index() == 0 => now.replicas.len(),
                    Some(first) if first.is_reassigning() => {
                        self.fence(&first, rules, &brokers[..index]).replicas.len()
                    }
                    Some(first) => first.replicas().len(),
                    None => usize::MAX,
                };
                self.remove_from_isr(&mut now, *broker, partition, rules, rules.min_isr.min(first_size), &is_up);
            }
        }
        now
    }

    /// Those that leave an ISR of fewer than `elr_threshold` stay eligible.
    fn remove_from_isr(
        &self,
        now: &mut Predicted,
        broker: NodeId,
        partition: &Partition<'_>,
        rules: &TopicRules<'_>,
        elr_threshold: usize,
        is_up: &dyn Fn(NodeId) -> bool,
    ) {
        let earlier_isr = now.isr.clone();
        now.isr.retain(|replica| *replica != broker);
        if now.is_reassigning {
            self.complete_reassignment(now, partition);
        }
        if self.has_elr && now.isr.len() < elr_threshold {
            let left =
                earlier_isr.iter().filter(|replica| !now.isr.contains(replica) && !now.eligible.contains(replica));
            let left: Ids = left.copied().collect();
            now.eligible.extend(left);
        } else {
            now.eligible.clear();
        }

        if now.isr.contains(&now.leader) && is_up(now.leader) {
            return;
        }
        let Some((leader, election)) = self.elect(now, rules, is_up) else {
            if now.leader != NO_LEADER {
                now.last_leader.get_or_insert(now.leader);
            }
            now.leader = NO_LEADER;
            // Without ELR, the ISR has to remember who may lead again.
            if now.isr.is_empty() && !self.has_elr {
                now.isr = earlier_isr;
            }
            return;
        };
        if !now.isr.contains(&leader) {
            now.isr = Ids::from_slice(&[leader]);
        }
        now.eligible.retain(|replica| *replica != leader && !election.may_lose_writes());
        now.leader = leader;
        now.last_leader = None;
        now.election = now.election.max(Some(election));
    }

    /// Each way takes the first replica that it can, in the order of the assignment.
    fn elect(
        &self,
        now: &Predicted,
        rules: &TopicRules<'_>,
        is_up: &dyn Fn(NodeId) -> bool,
    ) -> Option<(NodeId, Election)> {
        let first_of = |list: &[NodeId]| now.replicas.iter().copied().find(|it| list.contains(it) && is_up(*it));
        if let Some(leader) = first_of(&now.isr) {
            return Some((
                leader,
                if now.replicas.contains(&now.leader) || now.leader == NO_LEADER {
                    Election::Clean
                } else {
                    Election::Reassignment
                },
            ));
        }
        if now.isr.is_empty() && self.has_elr {
            if let Some(leader) = first_of(&now.eligible) {
                return Some((leader, Election::Eligible));
            }
            if now.eligible.is_empty()
                && let Some(leader) = first_of(now.last_leader.as_slice())
            {
                return Some((leader, Election::LastKnown));
            }
        }
        if matches!(rules.unclean, UncleanSetting::On | UncleanSetting::OnIfHeeded) {
            return Some((first_of(&now.replicas)?, Election::Unclean));
        }
        None
    }

    /// The controller tries this with every change of a partition.
    fn complete_reassignment(&self, now: &mut Predicted, partition: &Partition<'_>) {
        let (adding, removing) = (partition.adding_replicas(), partition.removing_replicas());
        let staying = |list: &Ids| -> Ids { list.iter().copied().filter(|it| !removing.contains(it)).collect() };
        let (replicas, isr) = (staying(&now.replicas), staying(&now.isr));
        let awaits_all = self.release.has(Behaviour::MoveAwaitsAllReplicas)
            || self.release.has(Behaviour::ShrinkingMoveAwaitsAllReplicas) && adding.len() < removing.len();
        let awaited = if awaits_all { &replicas[..] } else { adding };
        if !isr.is_empty() && awaited.iter().all(|replica| isr.contains(replica)) {
            (now.replicas, now.isr, now.is_reassigning) = (replicas, isr, false);
        }
    }
}
