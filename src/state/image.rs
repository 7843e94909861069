//! All that the metadata says at one offset.

use std::collections::BTreeMap;

use super::{Focus, Partition, Topics};
use crate::config::StaticDefaults;
use crate::log::Mark;
use crate::record::control::Voter;
use crate::record::metadata::{
    AccessControlEntry, DelegationToken, ProducerIds, RegisterBroker, RegisterController, UserScramCredential,
};
use crate::record::version::{ELR_VERSION, METADATA_VERSION};
use crate::record::{MetadataVersion, codes};
use crate::wire::{NodeId, Timestamp, Uuid};
use crate::words;

/// Pairs of entity type and name, sorted by type. No name means the default entity.
pub type QuotaEntity = Vec<(String, Option<String>)>;
/// The configs of one resource, by key.
pub type Settings = BTreeMap<String, String>;

#[derive(Debug, Clone, Default)]
pub struct Image {
    /// Without `kraft.version`, which the quorum holds.
    pub features: BTreeMap<String, i16>,
    /// `None` until a record sets it.
    pub migration_state: Option<i8>,
    pub quorum: Quorum,
    pub brokers: BTreeMap<NodeId, Broker>,
    pub controllers: BTreeMap<NodeId, Controller>,
    pub topics: Topics,
    /// By resource type, then resource name.
    pub configs: BTreeMap<i8, BTreeMap<String, Settings>>,
    pub quotas: BTreeMap<(QuotaEntity, String), f64>,
    pub producer_ids: Option<ProducerIds<'static>>,
    pub acls: BTreeMap<Uuid, AccessControlEntry<'static>>,
    /// By name and mechanism.
    pub users: BTreeMap<(String, i8), UserScramCredential<'static>>,
    pub tokens: BTreeMap<String, DelegationToken<'static>>,
    /// How many records of a [vendor](Self::vendor) were passed over. It lacks whatever they say.
    pub foreign_records: u64,
    /// The time of the snapshot that it started from. What has no `since` dates from before this.
    pub restored_from: Option<Timestamp>,
    /// No part of the metadata: what applies to a topic where the metadata sets nothing.
    pub defaults: StaticDefaults,
    pub(super) focus: Focus,
}

#[derive(Debug, Clone)]
pub struct Broker {
    /// With later changes worked in, and its endpoints, features and directories sorted.
    pub registration: RegisterBroker<'static>,
    /// When it entered its [`BrokerState`]. `None` if that was before the snapshot that the image started from.
    pub since: Option<Mark>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrokerState {
    Active,
    ShuttingDown,
    Fenced,
}

impl BrokerState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::ShuttingDown => "shutting-down",
            Self::Fenced => "fenced",
        }
    }
}

impl Broker {
    pub fn id(&self) -> NodeId {
        self.registration.broker_id
    }

    pub fn state(&self) -> BrokerState {
        match (self.registration.fenced, self.registration.in_controlled_shutdown) {
            (true, _) => BrokerState::Fenced,
            (false, true) => BrokerState::ShuttingDown,
            (false, false) => BrokerState::Active,
        }
    }

    /// The log directories that it no longer has in a later registration.
    pub fn directories_lost_in(&self, later: &Self) -> impl Iterator<Item = Uuid> {
        let is_lost = |directory: &Uuid| later.registration.log_dirs.iter().all(|kept| kept != *directory);
        self.registration.log_dirs.iter().filter(is_lost)
    }

    /// Whether it still has this log directory. One that the log does not know counts as there.
    pub fn has_disk(&self, directory: Uuid) -> bool {
        let disks = &self.registration.log_dirs;
        let is_unknown = directory.is_reserved_directory() || disks.is_empty();
        directory != Uuid::LOST_DIRECTORY && (is_unknown || disks.iter().any(|disk| disk == directory))
    }

    /// Whether it still has the disk that holds its replica of the partition.
    pub fn has_disk_of(&self, partition: &Partition<'_>) -> bool {
        partition.directory_of(self.id()).is_none_or(|directory| self.has_disk(directory))
    }

    pub fn rack(&self) -> Option<&str> {
        self.registration.rack.as_deref()
    }
}

#[derive(Debug, Clone)]
pub struct Controller {
    /// With its endpoints and features sorted.
    pub registration: RegisterController<'static>,
    /// When it registered. `None` if that was before the snapshot that the image started from.
    pub since: Option<Mark>,
}

/// What Raft's control records say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Quorum {
    /// `None` if no KRaftVersion record was seen, which means 0: a static quorum.
    pub kraft_version: Option<i16>,
    /// From the last Voters record. A static quorum has none.
    pub voters: Option<Vec<Voter<'static>>>,
    /// Snapshots do not record it, so after one it is unknown until the next election.
    pub leadership: Option<Leadership>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Leadership {
    pub leader: NodeId,
    /// The LeaderChange record, whose batch has the leader's epoch.
    pub since: Mark,
    pub voters: Vec<NodeId>,
    pub granting_voters: Vec<NodeId>,
}

impl Quorum {
    /// Sorted: from the Voters record, or else as of the last election.
    pub fn voter_ids(&self) -> Vec<NodeId> {
        let mut ids: Vec<NodeId> = match (&self.voters, &self.leadership) {
            (Some(voters), _) => voters.iter().map(|voter| voter.voter_id).collect(),
            (None, Some(leadership)) => leadership.voters.clone(),
            (None, None) => Vec::new(),
        };
        ids.sort_unstable();
        ids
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
    pub fn is_true(&self) -> bool {
        self.value.trim().eq_ignore_ascii_case("true")
    }

    /// Such as `topic orders`, `broker 11` or `all brokers`.
    pub fn resource(&self) -> String {
        match (self.resource_type, self.resource_name) {
            (codes::BROKER_CONFIG, "") => "all brokers".into(),
            (code, name) => format!("{} {name}", codes::CONFIG_RESOURCE.typed_name(code)),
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

impl Image {
    /// An empty image that keeps only the partitions in `focus`.
    pub fn focused(focus: Focus) -> Self {
        Self { focus, ..Self::default() }
    }

    pub fn metadata_version(&self) -> Option<MetadataVersion> {
        self.features.get(METADATA_VERSION).copied().map(MetadataVersion)
    }

    pub fn has_elr(&self) -> bool {
        self.features.get(ELR_VERSION).is_some_and(|level| *level > 0)
    }

    pub fn settings(&self, resource_type: i8, resource_name: &str) -> Option<&Settings> {
        self.configs.get(&resource_type)?.get(resource_name)
    }

    pub fn config(&self, resource_type: i8, resource_name: &str, key: &str) -> Option<&str> {
        self.settings(resource_type, resource_name)?.get(key).map(String::as_str)
    }

    pub fn config_entries(&self) -> impl Iterator<Item = ConfigEntry<'_>> {
        self.configs.iter().flat_map(|(&resource_type, resources)| {
            resources.iter().flat_map(move |(resource_name, settings)| {
                settings.iter().map(move |(name, value)| ConfigEntry { resource_type, resource_name, name, value })
            })
        })
    }
}
