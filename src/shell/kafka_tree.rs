//! `/image` and `/local`, with the paths of Kafka 4.4's kafka-metadata-shell.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};

use super::java;
use super::node::Node;
use super::own_tree::by_id;
use crate::log::{Entry, Mark};
use crate::record::json::java_double;
use crate::record::secret::{REDACTED, is_secret_config};
use crate::record::version::METADATA_VERSION;
use crate::record::{Secrets, codes};
use crate::state::{Entity, Image, Replay, Topic};
use crate::wire::{Offset, Uuid};

/// The release whose tree this is.
const KAFKA_VERSION: &str = "4.4.0";
const FINALIZED: &str = "finalized_";
const METADATA_VERSION_LEAF: &str = "metadataVersion";

/// A directory in Java's order of names.
fn sorted<'a, Name: Into<String>, List>(list: impl Fn() -> List + 'a) -> Node<'a>
where
    List: IntoIterator<Item = (Name, Node<'a>)>,
{
    Node::directory(move || {
        let mut children: Vec<(String, _)> = list().into_iter().map(|(name, node)| (name.into(), node)).collect();
        children.sort_by(|a, b| java::compare(&a.0, &b.0));
        children
    })
}

pub fn local<'a>() -> Node<'a> {
    let commit = concat!("kraftlog-", env!("CARGO_PKG_VERSION"));
    sorted(move || [("commitId", Node::text(move || commit)), ("version", Node::text(|| KAFKA_VERSION))])
}

pub fn image<'a>(image: &'a Image, secrets: Secrets, provenance: impl Fn() -> Option<Mark> + Copy + 'a) -> Node<'a> {
    let next_producer_id = move || image.producer_ids.as_ref().map_or(-1, |block| block.next_producer_id);
    let tokens = move || image.tokens.iter().map(|(id, token)| (id, Node::text(|| java::token(token))));
    sorted(move || {
        [
            ("acls", sorted(|| [("byId", acls(image))])),
            ("clientQuotas", quotas(image)),
            ("cluster", cluster(image)),
            ("configs", configs(image, secrets)),
            ("delegationToken", sorted(tokens)),
            ("features", features(image)),
            ("producerIds", sorted(move || [("nextProducerId", Node::text(next_producer_id))])),
            ("provenance", Node::text(move || java::provenance(provenance()))),
            ("scram", scram(image, secrets)),
            ("topics", topics(image)),
        ]
    })
}

/// The last record of data, which is how far Kafka's shell says that it has read. In a lone checkpoint it counts
/// from the start of the file.
pub fn last_data_record(replay: &Replay) -> Option<Mark> {
    let (log, mut last) = (replay.log(), None);
    let mut read_through = |entry: Entry<'_>, end| {
        match entry {
            Entry::Batch { batch, .. } if batch.base_offset > end => return Break(()),
            Entry::Batch { batch, .. } if !batch.is_control() => {
                last = Some(Mark::within(&batch, batch.last_offset().min(end)))
            }
            _ => {}
        }
        Continue(())
    };
    let end = replay.open_transaction().map_or(replay.offset(), |began| began.offset - 1);
    let read = match (&*log.segments, &*log.snapshots) {
        ([], [checkpoint]) => checkpoint.scan(|entry| read_through(entry, Offset::MAX)),
        _ => log.scan(log.place_before(end), |entry| read_through(entry, end)),
    };
    read.ok().and(last).or(replay.last)
}

/// The names that lead to an entity from its section, where they are not those of our own tree.
pub fn location(entity: &Entity<'_>) -> Vec<String> {
    match *entity {
        Entity::Config(config) => vec![resource_name(config.resource_type, config.resource_name), config.name.into()],
        Entity::Quota(quota) => vec![quota_subject(quota.entity), quota.key.into()],
        Entity::User(user) => vec![codes::SCRAM_MECHANISM.name(user.mechanism).into(), user.name.to_string()],
        Entity::Feature { name, .. } => vec![feature_name(name)],
        Entity::ProducerIds(_) => Vec::new(),
        _ => vec![entity.label()],
    }
}

fn acls(image: &Image) -> Node<'_> {
    let leaf = |acl| Node::text(move || java::acl(acl));
    sorted(move || image.acls.iter().map(move |(id, acl)| (id.to_string(), leaf(acl))))
        .with_lookup(move |id| image.acls.get(&Uuid::parse(id)?).map(leaf))
}

fn cluster(image: &Image) -> Node<'_> {
    let brokers =
        || image.brokers.iter().map(|(id, one)| (id.to_string(), Node::text(|| java::broker(&one.registration))));
    let controllers = || {
        image.controllers.iter().map(|(id, one)| (id.to_string(), Node::text(|| java::controller(&one.registration))))
    };
    sorted(move || [("brokers", sorted(brokers)), ("controllers", sorted(controllers))])
}

fn configs(image: &Image, secrets: Secrets) -> Node<'_> {
    sorted(move || {
        let resources = image.configs.iter().flat_map(|(code, all)| all.iter().map(move |resource| (*code, resource)));
        resources.map(move |(code, (name, settings))| {
            let leaves = move || {
                settings.iter().map(move |(key, value)| {
                    let is_hidden = secrets == Secrets::Hide && is_secret_config(code, key, value);
                    (key, Node::text(move || if is_hidden { REDACTED } else { value }))
                })
            };
            (resource_name(code, name), sorted(leaves))
        })
    })
}

fn resource_name(code: i8, name: &str) -> String {
    let kind = codes::CONFIG_RESOURCE.name(code);
    if name.is_empty() { kind.into() } else { format!("{kind}:{name}") }
}

fn features(image: &Image) -> Node<'_> {
    let version = || {
        let name = |level: crate::record::MetadataVersion| level.name().map_or(level.0.to_string(), str::to_owned);
        java::optional(image.metadata_version().map(name))
    };
    let level = |name: &str| image.features.get(name).filter(|_| name != METADATA_VERSION).copied().unwrap_or(0);
    sorted(move || {
        let finalized = image.features.iter().filter(|(name, _)| *name != METADATA_VERSION);
        let finalized = finalized.map(|(name, level)| (feature_name(name), Node::text(move || level)));
        finalized.chain([(METADATA_VERSION_LEAF.into(), Node::text(version))])
    })
    // Any feature can be asked for, and one that is not finalized is at 0.
    .with_lookup(move |name| name.strip_prefix(FINALIZED).map(level).map(|level| Node::text(move || level)))
}

fn feature_name(name: &str) -> String {
    if name == METADATA_VERSION { METADATA_VERSION_LEAF.into() } else { format!("{FINALIZED}{name}") }
}

/// Kafka's names leave out the parts that are defaults, so such an entity shows the quotas of the one without them.
fn quotas(image: &Image) -> Node<'_> {
    sorted(|| {
        let mut entities = BTreeMap::<_, Vec<_>>::new();
        for ((entity, key), value) in &image.quotas {
            entities.entry(entity).or_default().push((key, *value));
        }
        let directories = entities.keys().map(|entity| {
            let named_parts: Vec<_> = entity.iter().filter(|(_, name)| name.is_some()).cloned().collect();
            let values = entities.get(&named_parts).cloned().unwrap_or_default();
            let leaves =
                move || values.clone().into_iter().map(|(key, value)| (key, Node::text(move || java_double(value))));
            (quota_subject(entity), sorted(leaves))
        });
        directories.collect::<Vec<_>>()
    })
}

/// `clientId(web)_user(alice)`.
fn quota_subject(entity: &[(String, Option<String>)]) -> String {
    let parts = entity.iter().filter_map(|(kind, name)| {
        let name = name.as_ref()?.replace('\\', r"\\").replace('(', r"\(").replace(')', r"\)");
        Some(format!("{}({name})", if kind == "client-id" { "clientId" } else { kind }))
    });
    crate::words::join(parts, "_")
}

fn scram(image: &Image, secrets: Secrets) -> Node<'_> {
    const MECHANISMS: [i8; 2] = [1, 2];
    sorted(move || {
        MECHANISMS.map(|mechanism| {
            let users = move || {
                let users = image.users.values().filter(move |user| user.mechanism == mechanism);
                users.map(move |user| (&*user.name, Node::text(move || java::credential(user, secrets))))
            };
            (codes::SCRAM_MECHANISM.name(mechanism), sorted(users))
        })
    })
}

fn topics(image: &Image) -> Node<'_> {
    let by_name = || {
        sorted(|| image.topics.iter().map(|one| (&*one.name, topic(image, one))))
            .with_lookup(|name| Some(topic(image, image.topics.named(name)?)))
    };
    let by_id = || {
        Node::directory(|| by_id(image).into_iter().map(|(id, one)| (id, topic(image, one))))
            .with_lookup(|id| Some(topic(image, image.topics.get(Uuid::parse(id)?)?)))
    };
    sorted(move || [("byId", by_id()), ("byName", by_name())])
}

fn topic<'a>(image: &'a Image, topic: &'a Topic) -> Node<'a> {
    let leaf = |partition| Node::text(move || java::partition(&partition));
    sorted(move || {
        let partitions = image.topics.partitions_of(topic).map(move |one| (one.index().to_string(), leaf(one)));
        partitions.chain([("id".into(), Node::text(|| topic.id)), ("name".into(), Node::text(|| &topic.name))])
    })
    .with_lookup(move |index| image.topics.partition(topic, index.parse().ok()?).map(leaf))
}
