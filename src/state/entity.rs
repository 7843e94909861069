//! The kinds of thing in an image, seen alike so that listing, history, comparison and the shell are each written once.
//!
//! A new kind starts as an entry in `kinds!`. The compiler then names the rest of this file and the kind's table in
//! `render/entities.rs`. Its field goes into `image.rs`, which `apply.rs` fills and `records.rs` writes back.

use super::image::QuotaEntity;
use super::{Broker, ConfigEntry, Controller, Image, Partition, Quorum, Quota, Topic, fields};
use crate::record::metadata::{AccessControlEntry, DelegationToken, ProducerIds, UserScramCredential};
use crate::record::secret::is_secret_config;
use crate::record::version::{KRAFT_VERSION, METADATA_VERSION};
use crate::record::{MetadataVersion, codes};
use crate::row::{Fields, Row, Value, row};
use crate::wire::NodeId;

/// What the commands need to know of a kind.
pub struct Facts {
    /// As it is typed.
    pub name: &'static str,
    /// The fields that say which one it is. There are none if a state has at most one.
    pub keys: &'static [&'static str],
    /// Of the column that says which one it is.
    pub heading: &'static str,
    /// Whether `--broker` narrows it.
    pub has_brokers: bool,
    /// Whether `--topic` and `--partition` narrow it.
    pub has_topics: bool,
    /// The noun under which `status` counts it among the lesser kinds.
    pub counted_as: Option<&'static str>,
}

const USUAL_FACTS: Facts =
    Facts { name: "", keys: &[], heading: "", has_brokers: false, has_topics: false, counted_as: None };

macro_rules! kinds {
    ($($kind:ident of $entity:ident $value:tt { $($fact:ident: $setting:expr,)* })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($kind,)*
        }

        #[derive(Debug, Clone, Copy)]
        pub enum Entity<'a> {
            $($entity $value,)*
        }

        impl Kind {
            pub const ALL: [Self; [$(Self::$kind),*].len()] = [$(Self::$kind),*];

            #[allow(clippy::needless_update)]
            pub fn facts(self) -> &'static Facts {
                match self { $(Self::$kind => &Facts { $($fact: $setting,)* ..USUAL_FACTS },)* }
            }
        }

        impl Entity<'_> {
            #[inline]
            pub fn kind(&self) -> Kind {
                match self { $(Self::$entity { .. } => Kind::$kind,)* }
            }
        }
    };
}

kinds! {
    Brokers of Broker(&'a Broker) { name: "brokers", keys: &["brokerId"], heading: "BROKER", has_brokers: true, }
    Controllers of Controller(&'a Controller) {
        name: "controllers", keys: &["controllerId"], heading: "CONTROLLER", has_brokers: true,
    }
    Quorum of Quorum(&'a Quorum) { name: "quorum", }
    Topics of Topic(&'a Topic) {
        name: "topics", keys: &["topic", "topicId"], heading: "TOPIC", has_brokers: true, has_topics: true,
    }
    Partitions of Partition(Partition<'a>) {
        name: "partitions", keys: &["topic", "topicId", "partition"], heading: "PARTITION",
        has_brokers: true, has_topics: true,
    }
    Configs of Config(ConfigEntry<'a>) {
        name: "configs", keys: &["resourceType", "resourceName", "name"], heading: "RESOURCE",
        has_brokers: true, has_topics: true, counted_as: Some("config"),
    }
    Acls of Acl(&'a AccessControlEntry<'static>) {
        name: "acls",
        keys: &["id", "resourceType", "resourceName", "patternType", "principal", "host", "operation", "permissionType"],
        heading: "ID", has_topics: true, counted_as: Some("ACL"),
    }
    Quotas of Quota(Quota<'a>) { name: "quotas", keys: &["entity", "key"], heading: "ENTITY", counted_as: Some("quota"), }
    Users of User(&'a UserScramCredential<'static>) {
        name: "users", keys: &["name", "mechanism"], heading: "USER", counted_as: Some("SCRAM credential"),
    }
    Tokens of Token(&'a DelegationToken<'static>) {
        name: "tokens", keys: &["tokenId"], heading: "TOKEN", counted_as: Some("token"),
    }
    Features of Feature { name: &'a str, level: i16 } { name: "features", keys: &["name"], heading: "FEATURE", }
    ProducerIds of ProducerIds(&'a ProducerIds<'static>) { name: "producer-ids", has_brokers: true, }
    Migration of Migration(i8) { name: "migration", }
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    pub fn singular(self) -> &'static str {
        self.name().trim_end_matches('s')
    }

    /// Whether a state has at most one.
    pub fn is_sole(self) -> bool {
        self.facts().keys.is_empty()
    }
}

/// Which one of its kind an entity is. Its label cannot serve, since names may hold the label's separators.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Key<'a> {
    /// A state has at most one of this kind.
    Sole,
    Node(NodeId),
    Name(&'a str),
    Partition(&'a str, i32),
    /// The resource's type and name, and the config's name.
    Config(i8, &'a str, &'a str),
    /// An ACL's id, or all that it says.
    Acl(Vec<String>),
    Quota(&'a QuotaEntity, &'a str),
    /// A name and a mechanism.
    User(&'a str, i8),
}

impl<'a> Entity<'a> {
    pub(super) fn key(&self) -> Key<'a> {
        match *self {
            Self::Quorum(_) | Self::ProducerIds(_) | Self::Migration(_) => Key::Sole,
            Self::Broker(broker) => Key::Node(broker.id()),
            Self::Controller(controller) => Key::Node(controller.registration.controller_id),
            Self::Topic(topic) => Key::Name(&topic.name),
            Self::Partition(partition) => Key::Partition(partition.topic_name(), partition.index()),
            Self::Config(config) => Key::Config(config.resource_type, config.resource_name, config.name),
            Self::Acl(acl) => Key::Acl(vec![acl.id.to_string()]),
            Self::Quota(quota) => Key::Quota(quota.entity, quota.key),
            Self::User(user) => Key::User(&user.name, user.mechanism),
            Self::Token(token) => Key::Name(&token.token_id),
            Self::Feature { name, .. } => Key::Name(name),
        }
    }

    /// Its own values under their JSON keys. Two entities are the same state when these are equal.
    pub fn fields(&self) -> Row<'a> {
        match *self {
            Self::Broker(broker) => fields::of_broker(broker),
            Self::Controller(Controller { registration, .. }) => row! {
                "controllerId": registration.controller_id,
                "registered": true,
                "incarnationId": registration.incarnation_id,
                "zkMigrationReady": registration.zk_migration_ready,
                "endPoints": fields::endpoints(&registration.end_points),
                "features": fields::features(&registration.features),
            },
            Self::Quorum(quorum) => fields::of_quorum(quorum),
            Self::Topic(topic) => {
                row! { "topic": &*topic.name, "topicId": topic.id, "partitionCount": topic.partition_count() }
            }
            Self::Partition(partition) => Row::filled(|row| fields::put_partition(partition, None, row)),
            Self::Config(config) => row! {
                "resourceType": codes::CONFIG_RESOURCE.name(config.resource_type),
                "resourceName": config.resource_name,
                "name": config.name,
                "value": match is_secret_config(config.resource_type, config.name, config.value) {
                    true => Value::Secret(config.value.into()),
                    false => config.value.into(),
                },
            },
            Self::Acl(acl) => row! {
                "id": acl.id,
                "resourceType": codes::ACL_RESOURCE.name(acl.resource_type),
                "resourceName": &acl.resource_name,
                "patternType": codes::ACL_PATTERN.name(acl.pattern_type),
                "principal": &acl.principal,
                "host": &acl.host,
                "operation": codes::ACL_OPERATION.name(acl.operation),
                "permissionType": codes::ACL_PERMISSION.name(acl.permission_type),
            },
            Self::Quota(quota) => row! {
                "entity": Value::list(quota.entity.iter().map(|(kind, name)| row! { "entityType": kind, "entityName": name.as_ref() })),
                "key": quota.key,
                "value": quota.value,
            },
            Self::User(user) => row! {
                "name": &user.name,
                "mechanism": codes::SCRAM_MECHANISM.name(user.mechanism),
                "iterations": user.iterations,
                "salt": fields::secret(&user.salt),
                "storedKey": fields::secret(&user.stored_key),
                "serverKey": fields::secret(&user.server_key),
            },
            Self::Token(token) => row! {
                "tokenId": &token.token_id,
                "owner": &token.owner,
                "requester": &token.requester,
                "renewers": Value::list(&token.renewers),
                "issueTimestamp": token.issue_timestamp,
                "expirationTimestamp": token.expiration_timestamp,
                "maxTimestamp": token.max_timestamp,
            },
            Self::Feature { name, level } => row! {
                "name": name,
                "featureLevel": level,
                "levelName": MetadataVersion(level).name().filter(|_| name == METADATA_VERSION),
            },
            Self::ProducerIds(block) => row! { "nextProducerId": block.next_producer_id },
            Self::Migration(state) => row! { "zkMigrationState": codes::MIGRATION_STATE.name(state) },
        }
    }

    /// Puts its [fields](Self::fields). Partitions come in millions, so theirs are not collected first.
    pub fn put_fields(&self, row: &mut impl Fields<'a>) {
        match *self {
            Self::Partition(partition) => fields::put_partition(partition, None, row),
            _ => row.put_all(self.fields()),
        }
    }

    /// Puts those of its fields that have another value in `other`.
    pub fn put_fields_unlike(&self, other: &Entity<'_>, row: &mut impl Fields<'a>) {
        match (*self, *other) {
            (Self::Partition(own), Entity::Partition(other)) => fields::put_partition(own, Some(other), row),
            _ => row.put_all(self.fields().unlike(&other.fields())),
        }
    }

    /// Which one of its kind it is, in words: `14`, `orders-3`, `topic orders: retention.ms`.
    pub fn label(&self) -> String {
        match self {
            Self::Broker(broker) => broker.id().to_string(),
            Self::Controller(controller) => controller.registration.controller_id.to_string(),
            Self::Topic(topic) => topic.name.to_string(),
            Self::Partition(partition) => partition.to_string(),
            Self::Config(config) => format!("{}: {}", config.resource(), config.name),
            Self::Acl(acl) => acl.id.to_string(),
            Self::Quota(quota) => format!("{}: {}", quota.subject(), quota.key),
            Self::User(user) => format!("{} ({})", user.name, codes::SCRAM_MECHANISM.name(user.mechanism)),
            Self::Token(token) => token.token_id.to_string(),
            Self::Feature { name, .. } => (*name).to_owned(),
            Self::Quorum(_) | Self::ProducerIds(_) | Self::Migration(_) => self.kind().name().to_owned(),
        }
    }
}

impl Image {
    /// In a stable order: by id or name.
    pub fn entities(&self, kind: Kind) -> Box<dyn Iterator<Item = Entity<'_>> + '_> {
        match kind {
            Kind::Brokers => Box::new(self.brokers.values().map(Entity::Broker)),
            Kind::Controllers => Box::new(self.controllers.values().map(Entity::Controller)),
            Kind::Quorum => {
                Box::new((self.quorum != Quorum::default()).then_some(Entity::Quorum(&self.quorum)).into_iter())
            }
            Kind::Topics => Box::new(self.topics.iter().map(Entity::Topic)),
            Kind::Partitions => Box::new(self.topics.partitions().map(Entity::Partition)),
            Kind::Configs => Box::new(self.config_entries().map(Entity::Config)),
            Kind::Acls => Box::new(self.acls.values().map(Entity::Acl)),
            Kind::Quotas => Box::new(
                self.quotas.iter().map(|((entity, key), value)| Entity::Quota(Quota { entity, key, value: *value })),
            ),
            Kind::Users => Box::new(self.users.values().map(Entity::User)),
            Kind::Tokens => Box::new(self.tokens.values().map(Entity::Token)),
            Kind::Features => {
                let finalized = self.features.iter().map(|(name, level)| (name.as_str(), *level));
                let mut features: Vec<_> =
                    finalized.chain(self.quorum.kraft_version.map(|level| (KRAFT_VERSION, level))).collect();
                features.sort_unstable();
                Box::new(features.into_iter().map(|(name, level)| Entity::Feature { name, level }))
            }
            Kind::ProducerIds => Box::new(self.producer_ids.iter().map(Entity::ProducerIds)),
            Kind::Migration => Box::new(self.migration_state.into_iter().map(Entity::Migration)),
        }
    }
}
