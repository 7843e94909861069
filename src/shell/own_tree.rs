//! `/brokers`, `/topics` and the rest, whose leaves are the rows of `kraftlog show`.

use super::node::{Body, Node, settings};
use super::path::{DEFAULT, TOPIC_IDS, encode};
use crate::record::codes::{self, BROKER_CONFIG, TOPIC_CONFIG};
use crate::row::{Value, row};
use crate::state::{Entity, Image, Kind, Quota, Topic};
use crate::wire::Uuid;
use crate::words;

/// The children of the root.
pub fn sections(image: &Image) -> Vec<(&'static str, Node<'_>)> {
    let leaves =
        |kind| Node::directory(move || image.entities(kind).map(|entity| (location(&entity).concat(), entity.into())));
    let topic = |topic| Node::from(Body::Topic(topic, image));
    let topics = || {
        Node::directory(move || image.topics.iter().map(move |one| (encode(&one.name), topic(one))))
            .with_lookup(move |name| image.topics.named(name).filter(|_| encode(name) == name).map(topic))
    };
    let topic_ids = Node::directory(move || by_id(image).into_iter().map(move |(id, one)| (id, topic(one))))
        .with_lookup(move |id| image.topics.get(Uuid::parse(id)?).map(topic));
    let acl = |id: &str| Some(Entity::Acl(image.acls.get(&Uuid::parse(id)?)?).into());
    let mut sections = vec![(TOPIC_IDS, topic_ids)];
    for kind in Kind::ALL {
        let section = match (kind, image.entities(kind).next()) {
            (Kind::Topics, _) => topics(),
            // They lie below their topics.
            (Kind::Partitions, _) => continue,
            (Kind::Configs, _) => configs(image),
            (Kind::Acls, _) => leaves(kind).with_lookup(acl),
            (Kind::Quotas | Kind::Users, _) => grouped(image, kind),
            (Kind::Quorum, _) => Entity::Quorum(&image.quorum).into(),
            (Kind::ProducerIds, None) => Node::value(row! { "nextProducerId": Value::Null }),
            (_, Some(entity)) if kind.is_sole() => entity.into(),
            (_, None) if kind.is_sole() => continue,
            _ => leaves(kind),
        };
        sections.push((section_name(kind), section));
    }
    sections.sort_by_key(|(name, _)| *name);
    sections
}

pub fn section_name(kind: Kind) -> &'static str {
    if kind == Kind::ProducerIds { "producerIds" } else { kind.name() }
}

/// The names that lead to an entity from its section.
pub fn location(entity: &Entity<'_>) -> Vec<String> {
    match entity {
        Entity::Partition(partition) => vec![encode(partition.topic_name()).into(), partition.index().to_string()],
        Entity::Config(config) => vec![
            config_type_name(config.resource_type),
            resource_name(config.resource_type, config.resource_name),
            encode(config.name).into(),
        ],
        Entity::Quota(quota) => vec![quota_subject(quota), encode(quota.key).into()],
        Entity::User(user) => vec![encode(&user.name).into(), codes::SCRAM_MECHANISM.name(user.mechanism).into()],
        _ if entity.kind().is_sole() => Vec::new(),
        _ => vec![encode(&entity.label()).into()],
    }
}

/// Sorted as the ids are spelt.
pub fn by_id(image: &Image) -> Vec<(String, &Topic)> {
    let mut topics: Vec<_> = image.topics.iter().map(|topic| (topic.id.to_string(), topic)).collect();
    topics.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    topics
}

fn configs(image: &Image) -> Node<'_> {
    let of_type = move |code: i8| {
        Node::directory(move || {
            let names = image.configs.get(&code).into_iter().flat_map(|resources| resources.keys());
            names.map(move |name| (resource_name(code, name), settings(image, code, name)))
        })
    };
    let types = move || {
        let in_use = image.configs.iter().filter(|(_, resources)| !resources.is_empty()).map(|(code, _)| *code);
        let codes = in_use.chain([BROKER_CONFIG, TOPIC_CONFIG]);
        codes.map(|code| (config_type_name(code), of_type(code))).collect::<std::collections::BTreeMap<_, _>>()
    };
    Node::directory(types).with_lookup(move |singular| types().remove(&format!("{singular}s")))
}

/// A section whose entities lie two steps down, and come in order of the first.
fn grouped(image: &Image, kind: Kind) -> Node<'_> {
    Node::directory(move || {
        let located: Vec<_> = image.entities(kind).map(|entity| (location(&entity), entity)).collect();
        let groups = located.chunk_by(|a, b| a.0.first() == b.0.first()).map(|group| {
            let members: Vec<_> = group.iter().map(|(names, entity)| (names[1].clone(), *entity)).collect();
            let list = move || members.clone().into_iter().map(|(name, entity)| (name, entity.into()));
            (group[0].0[0].clone(), Node::directory(list))
        });
        groups.collect::<Vec<_>>()
    })
}

/// `topics`, `broker-loggers`, `client-metrics`.
fn config_type_name(code: i8) -> String {
    let name = codes::CONFIG_RESOURCE.typed_name(code);
    if name.ends_with(|last: char| last == 's' || last.is_ascii_digit()) { name } else { name + "s" }
}

fn resource_name(resource_type: i8, name: &str) -> String {
    if resource_type == BROKER_CONFIG && name.is_empty() { DEFAULT.into() } else { encode(name).into() }
}

/// `client-id=web,user=<default>`.
fn quota_subject(quota: &Quota<'_>) -> String {
    let parts = quota.entity.iter().map(|(kind, name)| {
        let part = format!("{}={}", encode(kind).replace('=', "%3D"), name.as_deref().map_or(DEFAULT.into(), encode));
        part.replace(',', "%2C")
    });
    if quota.entity.is_empty() { encode("").into() } else { words::join(parts, ",") }
}
