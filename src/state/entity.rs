//! The things in an image, seen alike so that listing, history and comparison are each written once.

use super::image::QuotaEntity;
use super::{Broker, Controller, Image, Partition, Quorum, Topic};
use crate::record::codes;
use crate::record::metadata::{AccessControlEntry, DelegationToken, ProducerIds, UserScramCredential};
use crate::record::version::KRAFT_VERSION;
use crate::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Brokers,
    Controllers,
    Quorum,
    Topics,
    Partitions,
    Configs,
    Acls,
    Quotas,
    Users,
    Tokens,
    Features,
    ProducerIds,
    Migration,
}

impl Kind {
    pub const ALL: [Self; 13] = [
        Self::Brokers,
        Self::Controllers,
        Self::Quorum,
        Self::Topics,
        Self::Partitions,
        Self::Configs,
        Self::Acls,
        Self::Quotas,
        Self::Users,
        Self::Tokens,
        Self::Features,
        Self::ProducerIds,
        Self::Migration,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Brokers => "brokers",
            Self::Controllers => "controllers",
            Self::Quorum => "quorum",
            Self::Topics => "topics",
            Self::Partitions => "partitions",
            Self::Configs => "configs",
            Self::Acls => "acls",
            Self::Quotas => "quotas",
            Self::Users => "users",
            Self::Tokens => "tokens",
            Self::Features => "features",
            Self::ProducerIds => "producer-ids",
            Self::Migration => "migration",
        }
    }

    pub fn singular(self) -> &'static str {
        self.name().trim_end_matches('s')
    }
}

#[derive(Debug, Clone, Copy)]
pub struct ConfigEntry<'a> {
    pub resource_type: i8,
    pub resource_name: &'a str,
    pub name: &'a str,
    pub value: &'a str,
}

impl ConfigEntry<'_> {
    /// Such as `topic orders`, `broker 11` or `all brokers`.
    pub fn resource(&self) -> String {
        match (self.resource_type, self.resource_name) {
            (codes::BROKER_CONFIG, "") => "all brokers".into(),
            (code, name) => format!("{} {name}", codes::CONFIG_RESOURCE.name(code).to_lowercase().replace('_', "-")),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Quota<'a> {
    pub entity: &'a QuotaEntity,
    pub key: &'a str,
    pub value: f64,
}

impl Quota<'_> {
    /// Such as `client-id=web, user=(default)`.
    pub fn subject(&self) -> String {
        words::join(
            self.entity.iter().map(|(kind, name)| format!("{kind}={}", name.as_deref().unwrap_or("(default)"))),
            ", ",
        )
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Entity<'a> {
    Broker(&'a Broker),
    Controller(&'a Controller),
    Quorum(&'a Quorum),
    Topic(&'a Topic),
    Partition(Partition<'a>),
    Config(ConfigEntry<'a>),
    Acl(&'a AccessControlEntry<'static>),
    Quota(Quota<'a>),
    User(&'a UserScramCredential<'static>),
    Token(&'a DelegationToken<'static>),
    Feature { name: &'a str, level: i16 },
    ProducerIds(&'a ProducerIds<'static>),
    Migration(i8),
}

impl Entity<'_> {
    #[inline(always)]
    pub fn kind(&self) -> Kind {
        match self {
            Self::Broker(_) => Kind::Brokers,
            Self::Controller(_) => Kind::Controllers,
            Self::Quorum(_) => Kind::Quorum,
            Self::Topic(_) => Kind::Topics,
            Self::Partition(_) => Kind::Partitions,
            Self::Config(_) => Kind::Configs,
            Self::Acl(_) => Kind::Acls,
            Self::Quota(_) => Kind::Quotas,
            Self::User(_) => Kind::Users,
            Self::Token(_) => Kind::Tokens,
            Self::Feature { .. } => Kind::Features,
            Self::ProducerIds(_) => Kind::ProducerIds,
            Self::Migration(_) => Kind::Migration,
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

/// What one record did to one entity.
#[derive(Debug, Clone, Copy)]
pub enum Change<'a> {
    Added(Entity<'a>),
    Updated { before: Entity<'a>, after: Entity<'a> },
    Removed(Entity<'a>),
}

impl<'a> Change<'a> {
    /// `None` if the entity was there neither before nor after.
    #[inline(always)]
    pub fn between(before: Option<Entity<'a>>, after: Option<Entity<'a>>) -> Option<Self> {
        match (before, after) {
            (Some(before), Some(after)) => Some(Self::Updated { before, after }),
            (None, after) => after.map(Self::Added),
            (before, None) => before.map(Self::Removed),
        }
    }

    #[inline(always)]
    pub fn before(&self) -> Option<Entity<'a>> {
        match *self {
            Self::Added(_) => None,
            Self::Updated { before, .. } | Self::Removed(before) => Some(before),
        }
    }

    #[inline(always)]
    pub fn after(&self) -> Option<Entity<'a>> {
        match *self {
            Self::Added(after) | Self::Updated { after, .. } => Some(after),
            Self::Removed(_) => None,
        }
    }

    /// The entity as it is now, or as it last was.
    #[inline(always)]
    pub fn latest(&self) -> Entity<'a> {
        match *self {
            Self::Added(entity) | Self::Updated { after: entity, .. } | Self::Removed(entity) => entity,
        }
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        self.latest().kind()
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

    pub fn config_entries(&self) -> impl Iterator<Item = ConfigEntry<'_>> {
        self.configs.iter().flat_map(|(&resource_type, resources)| {
            resources.iter().flat_map(move |(resource_name, settings)| {
                settings.iter().map(move |(name, value)| ConfigEntry { resource_type, resource_name, name, value })
            })
        })
    }
}
