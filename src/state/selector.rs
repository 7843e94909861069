//! `--broker`, `--topic` and `--partition`.

use std::sync::Arc;

use super::{Change, Entity, Image, Kind, Partition, Replay};
use crate::advice::Advice;
use crate::log::names::split_partition;
use crate::record::codes::{BROKER_CONFIG, BROKER_LOGGER_CONFIG, TOPIC_ACL, TOPIC_CONFIG};
use crate::record::metadata::AccessControlEntry;
use crate::wire::{NodeId, Offset, Uuid};

/// Which topics' partitions an image keeps. The records of the others are skipped undecoded.
#[derive(Debug, Clone, Default)]
pub enum Focus {
    #[default]
    Everything,
    Selected(Arc<Selector>),
    NoPartitions,
}

impl Focus {
    #[inline(always)]
    pub(super) fn is_everything(&self) -> bool {
        matches!(self, Self::Everything)
    }

    pub(super) fn tracks(&self, name: &str, id: Uuid) -> bool {
        match self {
            Self::Everything => true,
            Self::Selected(selector) => selector.covers_topic(name, Some(id)),
            Self::NoPartitions => false,
        }
    }
}

/// `TOPIC-N`, where the topic is a name, an id or a glob.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PartitionPattern {
    pub topic: String,
    pub index: i32,
}

impl std::str::FromStr for PartitionPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (topic, index) = split_partition(text).ok_or("give a topic, a dash and a number, such as orders-3")?;
        Ok(Self { topic: topic.to_owned(), index })
    }
}

/// Selects what concerns any of its brokers and also any of its topics or partitions. An empty list does not restrict.
#[derive(Debug, Clone, Default)]
pub struct Selector {
    pub brokers: Vec<NodeId>,
    /// Names, ids or globs.
    pub topics: Vec<String>,
    pub partitions: Vec<PartitionPattern>,
}

impl Selector {
    pub fn is_empty(&self) -> bool {
        self.brokers.is_empty() && !self.names_topics()
    }

    pub fn names_topics(&self) -> bool {
        !self.topics.is_empty() || !self.partitions.is_empty()
    }

    pub fn focus(&self) -> Focus {
        if self.names_topics() { Focus::Selected(Arc::new(self.clone())) } else { Focus::Everything }
    }

    pub fn covers_broker(&self, id: NodeId) -> bool {
        self.brokers.is_empty() || self.brokers.contains(&id)
    }

    /// Whether the topic, or any partition of it, is selected.
    pub fn covers_topic(&self, name: &str, id: Option<Uuid>) -> bool {
        !self.names_topics() || self.patterns().any(|pattern| matches(pattern, name, id))
    }

    pub fn covers_index(&self, name: &str, id: Uuid, index: i32) -> bool {
        !self.names_topics()
            || self.partitions.iter().any(|wanted| wanted.index == index && matches(&wanted.topic, name, Some(id)))
            || self.topics.iter().any(|pattern| matches(pattern, name, Some(id)))
    }

    pub fn covers_partition(&self, partition: &Partition<'_>) -> bool {
        (self.brokers.is_empty() || partition.replicas().iter().any(|replica| self.brokers.contains(replica)))
            && self.covers_index(partition.topic_name(), partition.topic_id(), partition.index())
    }

    pub fn covers(&self, entity: &Entity<'_>, image: &Image) -> bool {
        let only_broker = |id: NodeId| !self.names_topics() && self.covers_broker(id);
        match entity {
            _ if self.is_empty() => true,
            Entity::Partition(partition) => self.covers_partition(partition),
            Entity::Topic(topic) if self.brokers.is_empty() => self.covers_topic(&topic.name, Some(topic.id)),
            Entity::Topic(topic) => {
                image.topics.partitions_of(topic).any(|partition| self.covers_partition(&partition))
            }
            Entity::Broker(broker) => only_broker(broker.id()),
            Entity::Controller(controller) => only_broker(controller.registration.controller_id),
            Entity::ProducerIds(block) => only_broker(block.broker_id),
            Entity::Config(config) => self.covers_resource(config.resource_type, config.resource_name, image),
            Entity::Acl(acl) => self.covers_acl(acl, image),
            _ => false,
        }
    }

    /// A partition that leaves a selected broker is covered too.
    pub fn covers_change(&self, change: &Change<'_>, image: &Image) -> bool {
        self.covers(&change.latest(), image)
            || !self.brokers.is_empty() && change.before().is_some_and(|before| self.covers(&before, image))
    }

    /// Whether configs of this resource are selected. The default for all brokers applies to each.
    pub fn covers_resource(&self, resource_type: i8, name: &str, image: &Image) -> bool {
        match resource_type {
            TOPIC_CONFIG => {
                self.names_topics() && self.covers_topic(name, image.topics.named(name).map(|topic| topic.id))
            }
            BROKER_CONFIG | BROKER_LOGGER_CONFIG => {
                !self.brokers.is_empty() && (name.is_empty() || name.parse().is_ok_and(|id| self.covers_broker(id)))
            }
            _ => false,
        }
    }

    /// Whether the ACL applies to a selected topic, by its name, a prefix or the wildcard.
    pub fn covers_acl(&self, acl: &AccessControlEntry<'_>, image: &Image) -> bool {
        const PREFIXED: i8 = 4;
        let resource = &*acl.resource_name;
        let by_prefix = || {
            self.patterns().any(|pattern| pattern.starts_with(resource))
                || image
                    .topics
                    .iter()
                    .any(|topic| topic.name.starts_with(resource) && self.covers_topic(&topic.name, Some(topic.id)))
        };
        acl.resource_type == TOPIC_ACL
            && self.names_topics()
            && if acl.pattern_type == PREFIXED {
                by_prefix()
            } else {
                resource == "*" || self.covers_resource(TOPIC_CONFIG, resource, image)
            }
    }

    /// Refuses a selector that cannot narrow this kind, where ignoring it would look like an answer.
    pub fn check_applies_to(&self, kind: Kind) -> Result<(), SelectorError> {
        use Kind::*;
        let flag = match kind {
            Topics | Partitions | Configs => None,
            Brokers | Controllers | ProducerIds => self.names_topics().then_some("--topic and --partition do"),
            Acls => (!self.brokers.is_empty()).then_some("--broker does"),
            Quorum | Quotas | Users | Tokens | Features | Migration => (!self.is_empty()).then_some("selectors do"),
        };
        flag.map_or(Ok(()), |flag| Err(SelectorError::DoesNotApply { flag, kind: kind.name() }))
    }

    pub(super) fn patterns(&self) -> impl Iterator<Item = &str> {
        self.topics.iter().chain(self.partitions.iter().map(|partition| &partition.topic)).map(String::as_str)
    }
}

pub(super) fn matches(pattern: &str, name: &str, id: Option<Uuid>) -> bool {
    pattern == name
        || pattern.len() == Uuid::TEXT_BYTES && id.is_some_and(|id| pattern.as_bytes() == id.to_ascii())
        || matches_glob(pattern, name)
}

/// `*` stands for any run of characters and `?` for one.
pub fn matches_glob(pattern: &str, name: &str) -> bool {
    let (mut wanted, mut given) = (pattern.chars(), name.chars());
    // Only the last star needs another try, which keeps this quadratic at worst.
    let mut retry = None;
    loop {
        let rest = given.clone();
        match (wanted.next(), given.next()) {
            (None, None) => return true,
            (Some('*'), _) => {
                retry = Some((wanted.clone(), rest.clone()));
                given = rest;
            }
            (Some(expected), Some(found)) if expected == '?' || expected == found => {}
            _ => {
                let Some((after_star, start)) = &mut retry else { return false };
                if start.next().is_none() {
                    return false;
                }
                (wanted, given) = (after_star.clone(), start.clone());
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SelectorError {
    #[error("no {what} matches '{wanted}'")]
    NoMatch { what: &'static str, wanted: String, suggestion: Option<String> },
    #[error("{unmatched} at offset {offset}")]
    NotThen { unmatched: Box<Self>, offset: Offset },
    #[error("{flag} not apply to {kind}")]
    DoesNotApply { flag: &'static str, kind: &'static str },
}

impl SelectorError {
    /// For a selector that was held against one state, and may well match at another time.
    pub fn at(self, replay: &Replay) -> Self {
        match replay.log().unplaced_snapshot() {
            Some(_) => self,
            None => Self::NotThen { unmatched: Box::new(self), offset: replay.offset() },
        }
    }
}

impl Advice for SelectorError {
    fn hint(&self) -> String {
        match self {
            Self::NoMatch { suggestion: Some(suggestion), .. } => suggestion.clone(),
            Self::NoMatch { what: "broker", .. } => "`kraftlog history brokers` lists every broker in the log".into(),
            Self::NoMatch { .. } => "`kraftlog history topics` lists every topic in the log, deleted ones too".into(),
            Self::NotThen { unmatched, .. } => match &**unmatched {
                Self::NoMatch { suggestion: Some(suggestion), .. } => {
                    format!("`kraftlog history` covers all times; {suggestion}")
                }
                other => other.hint(),
            },
            Self::DoesNotApply { .. } => "leave the selector out, or filter `-o jsonl` with jq".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::matches_glob;

    #[test]
    fn globs_match_whole_names() {
        let cases = [
            ("*", "", true),
            ("ord*", "orders", true),
            ("*s", "orders", true),
            ("o*r*s", "orders", true),
            ("o?ders", "orders", true),
            ("*a*b", "aabab", true),
            ("ord", "orders", false),
            ("*x", "orders", false),
            ("orders?", "orders", false),
        ];
        for (pattern, name, wanted) in cases {
            assert_eq!(matches_glob(pattern, name), wanted, "{pattern} on {name}");
        }
    }
}
