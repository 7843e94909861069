//! `--broker`, `--topic` and `--partition`.

use std::sync::Arc;

use super::Partition;
use crate::log::names::split_partition;
use crate::wire::{NodeId, Uuid};

/// Which topics' partitions an image keeps. The records of the others are skipped undecoded.
#[derive(Debug, Clone, Default)]
pub enum Focus {
    #[default]
    Everything,
    Selected(Arc<Selector>),
    NoPartitions,
}

impl Focus {
    #[inline]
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
