//! Which entities a [`Selector`] takes in, and why one may select nothing.

use super::{Change, Entity, Image, Kind, Replay, Selector};
use crate::advice::Advice;
use crate::record::codes::{BROKER_CONFIG, BROKER_LOGGER_CONFIG, PREFIXED_ACL, TOPIC_ACL, TOPIC_CONFIG};
use crate::record::metadata::AccessControlEntry;
use crate::wire::{NodeId, Offset};

impl Selector {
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
        let resource = &*acl.resource_name;
        if acl.resource_type != TOPIC_ACL || !self.names_topics() {
            return false;
        }
        if acl.pattern_type != PREFIXED_ACL {
            return resource == "*" || self.covers_resource(TOPIC_CONFIG, resource, image);
        }
        let mut prefixed = image.topics.iter().filter(|topic| topic.name.starts_with(resource));
        self.patterns().any(|pattern| pattern.starts_with(resource))
            || prefixed.any(|topic| self.covers_topic(&topic.name, Some(topic.id)))
    }

    /// Refuses a selector that cannot narrow this kind, where ignoring it would look like an answer.
    pub fn check_applies_to(&self, kind: Kind) -> Result<(), SelectorError> {
        let flag = match (kind.facts().has_brokers, kind.facts().has_topics) {
            (false, false) if !self.is_empty() => "selectors do",
            (false, _) if !self.brokers.is_empty() => "--broker does",
            (_, false) if self.names_topics() => "--topic and --partition do",
            _ => return Ok(()),
        };
        Err(SelectorError::DoesNotApply { flag, kind: kind.name() })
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
                    format!("`kraftlog history` shows whether it existed at another time; {suggestion}")
                }
                other => other.hint(),
            },
            Self::DoesNotApply { .. } => "leave the selector out, or filter `-o jsonl` with jq".into(),
        }
    }
}
