//! Which changes fall under a path. This goes by names alone, since the thing may not exist yet, or any more.

use super::path::{Glob, Pattern, TOPIC_CONFIGS, TOPIC_IDS, encode};
use super::{Node, kafka_tree, own_tree};
use crate::record::codes::TOPIC_CONFIG;
use crate::state::{Change, Entity, Focus, Image, Kind, Selector, Topic};

#[derive(Debug, Clone, Copy)]
enum Section {
    Own(Kind),
    Kafka(Kind),
    Topics { by_id: bool, with_configs: bool },
}

/// All but the [`Section::Own`] of each kind.
const SECTIONS: &[(&[&str], Section)] = &[
    (&["topics"], Section::Topics { by_id: false, with_configs: true }),
    (&[TOPIC_IDS], Section::Topics { by_id: true, with_configs: true }),
    (&["image", "topics", "byName"], Section::Topics { by_id: false, with_configs: false }),
    (&["image", "topics", "byId"], Section::Topics { by_id: true, with_configs: false }),
    (&["image", "acls", "byId"], Section::Kafka(Kind::Acls)),
    (&["image", "clientQuotas"], Section::Kafka(Kind::Quotas)),
    (&["image", "cluster", "brokers"], Section::Kafka(Kind::Brokers)),
    (&["image", "cluster", "controllers"], Section::Kafka(Kind::Controllers)),
    (&["image", "configs"], Section::Kafka(Kind::Configs)),
    (&["image", "delegationToken"], Section::Kafka(Kind::Tokens)),
    (&["image", "features"], Section::Kafka(Kind::Features)),
    (&["image", "producerIds"], Section::Kafka(Kind::ProducerIds)),
    (&["image", "scram"], Section::Kafka(Kind::Users)),
];

/// The sections that a glob reaches, each with the rest of the glob.
#[derive(Debug, Clone)]
pub struct Scope(Vec<(Section, Vec<Pattern>)>);

impl Scope {
    /// `None` if no record can change anything there.
    pub fn of(glob: &Glob) -> Option<Self> {
        let patterns = glob.patterns();
        let mut reached = Vec::new();
        let mut try_section = |names: &[&str], section| {
            if patterns.iter().zip(names).all(|(pattern, name)| pattern.matches(name)) {
                reached.push((section, patterns.get(names.len()..).unwrap_or_default().to_vec()));
            }
        };
        for kind in Kind::ALL.into_iter().filter(|kind| !matches!(kind, Kind::Topics | Kind::Partitions)) {
            try_section(&[own_tree::section_name(kind)], Section::Own(kind));
        }
        SECTIONS.iter().for_each(|(names, section)| try_section(names, *section));
        (!reached.is_empty()).then_some(Self(reached))
    }

    /// `None` if it takes in several kinds of entity.
    pub fn only_kind(&self) -> Option<Kind> {
        let kind_of = |(section, rest): &(Section, Vec<Pattern>)| match section {
            Section::Own(kind) | Section::Kafka(kind) => Some(*kind),
            Section::Topics { .. } => match rest.get(1)?.literal() {
                Some(TOPIC_CONFIGS) => Some(Kind::Configs),
                Some(name) if name.parse::<i32>().is_err() => None,
                _ => Some(Kind::Partitions),
            },
        };
        let first = kind_of(self.0.first()?)?;
        self.0.iter().all(|reached| kind_of(reached) == Some(first)).then_some(first)
    }

    /// The least that a replay must keep to tell of every change in scope.
    pub fn focus(&self) -> Focus {
        // A broker's history says how many replicas it held.
        let is_brokers = |section| matches!(section, Section::Own(Kind::Brokers) | Section::Kafka(Kind::Brokers));
        if self.0.iter().any(|(section, _)| is_brokers(*section)) { Focus::Everything } else { self.partitions() }
    }

    /// The least that a replay must keep to notice every change in scope.
    pub fn partitions(&self) -> Focus {
        let topics = self.0.iter().filter(|(section, _)| matches!(section, Section::Topics { .. }));
        let names = topics.map(|(_, rest)| rest.first()?.literal().filter(|name| !name.contains(['%', '<'])));
        match names.map(|name| name.map(str::to_owned)).collect::<Option<Vec<_>>>() {
            None => Focus::Everything,
            Some(topics) if topics.is_empty() => Focus::NoPartitions,
            Some(topics) => Selector { topics, ..Selector::default() }.focus(),
        }
    }

    pub fn covers(&self, change: &Change<'_>, image: &Image) -> bool {
        let entity = change.latest();
        self.0.iter().any(|(section, rest)| match (*section, &entity) {
            (Section::Topics { by_id, .. }, Entity::Partition(partition)) => {
                names_topic(rest, partition.topic, by_id)
                    && rest.get(1).is_none_or(|pattern| pattern.matches(itoa::Buffer::new().format(partition.index())))
                    && changes_field(rest.get(2), change)
            }
            (Section::Topics { by_id, .. }, Entity::Topic(topic)) => {
                let is_own = |pattern: &Pattern| matches!(pattern.literal(), Some("topic" | "name" | "topicId" | "id"));
                names_topic(rest, topic, by_id) && rest.get(1).is_none_or(is_own)
            }
            (Section::Topics { by_id, with_configs: true }, Entity::Config(config)) => {
                let topic = image.topics.named(config.resource_name).filter(|_| config.resource_type == TOPIC_CONFIG);
                topic.is_some_and(|topic| names_topic(rest, topic, by_id))
                    && rest.get(1).is_none_or(|pattern| pattern.literal() == Some(TOPIC_CONFIGS))
                    && rest.get(2).is_none_or(|pattern| pattern.matches(&encode(config.name)))
            }
            (Section::Own(kind), _) if kind == entity.kind() => {
                let mut names = own_tree::location(&entity);
                // The tree also takes the singular, as in /configs/topic.
                if kind == Kind::Configs && rest.first().and_then(Pattern::literal) == names[0].strip_suffix('s') {
                    names[0].pop();
                }
                rest.iter().zip(&names).all(|(pattern, name)| pattern.matches(name))
                    && changes_field(rest.get(names.len()), change)
            }
            (Section::Kafka(kind), _) if kind == entity.kind() => {
                let names = kafka_tree::location(&entity);
                rest.iter().zip(&names).all(|(pattern, name)| pattern.matches(name) || pattern.matches(&encode(name)))
            }
            _ => false,
        })
    }
}

fn names_topic(patterns: &[Pattern], topic: &Topic, by_id: bool) -> bool {
    patterns.first().is_none_or(|pattern| match by_id {
        true => pattern.matches(str::from_utf8(&topic.id.to_ascii()).unwrap_or_default()),
        false => pattern.matches(&encode(&topic.name)),
    })
}

/// A path that goes on below an entity, as `/topics/orders/0/leader` does, follows that field alone.
fn changes_field(field: Option<&Pattern>, change: &Change<'_>) -> bool {
    field.is_none_or(|field| {
        let values = |entity: Option<Entity<'_>>| -> Vec<_> {
            let parts = entity.into_iter().flat_map(|entity| Node::from(entity).matching(field));
            parts.filter_map(|(_, part)| Some(part.leaf()?.into_owned())).collect()
        };
        values(change.before()) != values(change.after())
    })
}
