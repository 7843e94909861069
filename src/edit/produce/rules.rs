//! What a record must satisfy beyond fitting the state.
//!
//! Kafka validates requests, not records, so a record that no controller would write can stop one, or its brokers.
//! Rows from a history are held only to what is fatal, since old releases wrote things that new ones would not.

use super::encode::{names_of, stored_name};
use super::fault::Fault;
use super::fill::unknown_topic;
use super::input::Origin;
use crate::record::codes::{self, BROKER_CONFIG, Codes, TOPIC_CONFIG};
use crate::record::metadata::{Config, Endpoint, FeatureLevel, NO_LEADER, SupportedFeature, Topic};
use crate::record::version::{KRAFT_VERSION, METADATA_VERSION};
use crate::record::{MetadataVersion, NodeIds, Record, RecordType, Uuids, Versioned};
use crate::release;
use crate::release::keys::{self, Scope};
use crate::state::{Image, MIN_ISR, Partition, Rejection};
use crate::wire::{NodeId, Uuid};
use crate::words;

const TOPIC_NAME_BYTES: usize = 249;
/// The levels of `metadata.version` that changed what is stored. Kafka refuses a downgrade from one to below it.
const LEVELS_THAT_CHANGED_RECORDS: [i16; 15] = [2, 3, 5, 6, 7, 8, 11, 13, 14, 15, 17, 23, 30, 32, 33];

type Verdict = Result<(), Fault>;

fn require(holds: bool, field: &str, reason: impl FnOnce() -> String, hint: &str) -> Verdict {
    if holds { Ok(()) } else { Err(Fault::bad_record(reason(), hint).within(field)) }
}

pub struct Rules<'s> {
    pub image: &'s Image,
    pub origin: Origin,
    pub voters: &'s [NodeId],
}

impl Rules<'_> {
    pub fn before(&self, versioned: &Versioned<'_>) -> Verdict {
        self.version(versioned)?;
        match &versioned.record {
            Record::Topic(topic) => topic_name(topic),
            Record::Partition(partition) => {
                distinct("isr", Some(&partition.isr))?;
                let count = self.image.topics.get(partition.topic_id).map_or(usize::MAX, |it| it.partition_count());
                let most = if self.origin == Origin::Hand { count } else { usize::MAX };
                let fits = usize::try_from(partition.partition_id).is_ok_and(|index| index <= most);
                let reason = || format!("it is {}, and the next partition is {count}", partition.partition_id);
                require(fits, "partitionId", reason, "number a topic's partitions from 0, without gaps")
            }
            Record::PartitionChange(change) => distinct("isr", change.isr.as_ref()),
            Record::Config(config) => self.config(config),
            Record::FeatureLevel(feature) => self.feature(feature),
            Record::RegisterBroker(broker) => {
                require(
                    broker.broker_id >= NodeId(0),
                    "brokerId",
                    || "it is negative".into(),
                    "give the broker's node.id",
                )?;
                self.directories(broker.broker_id, &broker.log_dirs)?;
                registration(&broker.end_points, &broker.features)
            }
            Record::BrokerRegistrationChange(change) => self.directories(change.broker_id, &change.log_dirs),
            Record::RegisterController(controller) => registration(&controller.end_points, &controller.features),
            Record::UnregisterBroker(broker) if self.origin > Origin::History => self.is_idle(broker.broker_id),
            Record::AccessControlEntry(acl) => {
                known("resourceType", &codes::ACL_RESOURCE, acl.resource_type)?;
                known("patternType", &codes::ACL_PATTERN, acl.pattern_type)?;
                known("operation", &codes::ACL_OPERATION, acl.operation)?;
                known("permissionType", &codes::ACL_PERMISSION, acl.permission_type)?;
                principal("principal", &acl.principal)
            }
            Record::UserScramCredential(user) => known("mechanism", &codes::SCRAM_MECHANISM, user.mechanism),
            Record::DelegationToken(token) => {
                principal("owner", &token.owner)?;
                principal("requester", &token.requester)?;
                token.renewers.iter().try_for_each(|renewer| principal("renewers", renewer))
            }
            Record::ClientQuota(quota) => {
                let mut types: Vec<&str> = quota.entity.iter().map(|part| &*part.entity_type).collect();
                types.sort_unstable();
                let is_known = matches!(types[..], ["user" | "client-id" | "ip"] | ["client-id", "user"]);
                let reason = || format!("its types are [{}]", types.join(", "));
                require(is_known, "entity", reason, "a quota is for a user, a client-id, both, or an ip")
            }
            Record::ZkMigrationState(it) => known("zkMigrationState", &codes::MIGRATION_STATE, it.zk_migration_state),
            Record::KRaftVersion(it) => {
                let is_known = release::NEWEST.supports(KRAFT_VERSION, it.k_raft_version);
                require(is_known, "kRaftVersion", || "no release supports that level".into(), "give 1")
            }
            Record::Voters(it) => require(!it.voters.is_empty(), "voters", || "it is empty".into(), "name a voter"),
            _ => Ok(()),
        }
    }

    /// For an image that has the record.
    pub fn after(&self, record: &Record<'_>) -> Verdict {
        let (id, index) = match record {
            Record::Partition(it) if self.origin > Origin::History => (it.topic_id, it.partition_id),
            Record::PartitionChange(it) if self.origin > Origin::History => (it.topic_id, it.partition_id),
            _ => return Ok(()),
        };
        let topics = &self.image.topics;
        topics.get(id).and_then(|topic| topics.partition(topic, index)).map_or(Ok(()), assignment)
    }

    fn version(&self, versioned: &Versioned<'_>) -> Verdict {
        let (record_type, version) = (versioned.record_type(), versioned.version);
        let name = || record_type.short_name();
        let reason = || format!("current releases of Kafka cannot read this form of {}", name());
        require(!record_type.is_obsolete(), "", reason, "take the state from `kraftlog show records` instead")?;
        let is_readable = record_type != RecordType::LeaderChange || version == 0;
        require(is_readable, "", || "Kafka reads only version 0 of LeaderChange".into(), "leave the version out")?;
        // Its own level selects their versions, and it adds fields to them.
        let is_confluents = self.image.vendor() == Some(release::Vendor::Confluent)
            && MetadataVersion::NEWEST_KNOWN.record_version(record_type) > 0;
        let reason = || format!("the form in which Confluent Server writes {} is not known", name());
        require(!is_confluents || self.origin == Origin::History, "", reason, "make this change with its admin tools")?;
        let Some(level) = self.image.metadata_version().filter(|_| self.origin > Origin::History) else {
            return Ok(());
        };
        let needed = first_level(record_type, version);
        let reason =
            || format!("version {version} of {} needs metadata.version {needed}; the log is at {level}", name());
        require(
            needed <= level,
            "",
            reason,
            "leave out the version and the newer fields, or raise metadata.version first",
        )
    }

    fn config(&self, config: &Config<'_>) -> Verdict {
        let (resource, key) = (&*config.resource_name, &*config.name);
        known("resourceType", &codes::CONFIG_RESOURCE, config.resource_type)?;
        let is_named = config.resource_type != BROKER_CONFIG || resource.is_empty() || resource.parse::<i32>().is_ok();
        let hint = r#"give a broker's id, or "" for the cluster's default"#;
        require(is_named, "resourceName", || format!("'{resource}' is no broker id"), hint)?;
        if self.origin != Origin::Hand {
            return Ok(());
        }
        if key == MIN_ISR && config.resource_type == BROKER_CONFIG && self.image.has_elr() {
            let is_allowed = resource.is_empty() == config.value.is_some();
            let reason = || {
                format!(
                    "with eligible leader replicas on, {key} must be stored for the cluster, and for no single broker"
                )
            };
            require(is_allowed, "name", reason, r#"give a value, for a topic or with the resourceName """#)?;
        }
        // Deleting is otherwise allowed, since that is how a bad config is repaired.
        if config.value.is_some() && config.resource_type == TOPIC_CONFIG && self.image.topics.named(resource).is_none()
        {
            return Err(unknown_topic(self.image, resource).within("resourceName"));
        }
        let fault = value_fault(self.image, config);
        let reason = || format!("{key} {}", fault.as_deref().unwrap_or_default());
        require(fault.is_none(), "value", reason, "correct it, or give null to delete the key")
    }

    fn feature(&self, feature: &FeatureLevel<'_>) -> Verdict {
        let (name, level) = (&*feature.name, feature.feature_level);
        let hint = "`kraftlog storage version-mapping` lists the features and their levels";
        let is_supported = !release::supporting([(name, level)]).is_empty();
        let field = if name == METADATA_VERSION || release::FEATURES.contains(&name) { "featureLevel" } else { "name" };
        require(is_supported, field, || format!("no release of Kafka supports {name} {level}"), hint)?;
        if let Some(now) = self.image.metadata_version().filter(|_| name == METADATA_VERSION) {
            let lowest = LEVELS_THAT_CHANGED_RECORDS.into_iter().rfind(|changed| *changed <= now.0).unwrap_or(1);
            let reason = || format!("a downgrade of {name} from {now} to below {lowest} can lose metadata");
            require(level >= lowest, "featureLevel", reason, "leave the row out, as Kafka would refuse it too")?;
        }
        if self.origin == Origin::History {
            return Ok(());
        }
        let reason = || format!("Kafka ignores {KRAFT_VERSION} in this record");
        require(name != KRAFT_VERSION, "name", reason, "upgrade it with kafka-features.sh on a running cluster")?;
        for (id, controller) in self.image.controllers.iter().filter(|(id, _)| self.voters.contains(id)) {
            let listed = controller.registration.features.iter().find(|listed| listed.name == name);
            let (min, max) = listed.map_or((0, 0), |it| (it.min_supported_version, it.max_supported_version));
            let reason = || format!("controller {id} supports {name} only from {min} to {max}, and would exit");
            require((min..=max).contains(&level), "featureLevel", reason, "upgrade Kafka first")?;
        }
        Ok(())
    }

    fn directories(&self, id: NodeId, directories: &Uuids<'_>) -> Verdict {
        for (index, directory) in directories.iter().enumerate() {
            let mut others = self.image.brokers.values().filter(|broker| broker.id() != id);
            let owner = others.find(|broker| broker.registration.log_dirs.iter().any(|it| it == directory));
            let is_repeated = directories.iter().take(index).any(|it| it == directory);
            let owner = owner.map(|broker| broker.id()).or(is_repeated.then_some(id));
            let reason = || format!("broker {} has the directory {directory} already", owner.unwrap_or(id));
            require(owner.is_none(), "logDirs", reason, "give each directory an id of its own")?;
        }
        Ok(())
    }

    /// A controller takes a broker out of its partitions before it drops the registration.
    fn is_idle(&self, id: NodeId) -> Verdict {
        let counts_on = |it: &Partition<'_>| it.isr().contains(&id) || it.eligible_leader_replicas().contains(&id);
        let partitions = words::some_of(self.image.topics.partitions().filter(counts_on), 8);
        let reason = || format!("broker {id} is still in the ISR or ELR of {partitions}");
        require(partitions.is_empty(), "brokerId", reason, "take it out first with PartitionChange rows")
    }
}

/// Whether the record may fit the state, and yet stop a controller or its brokers.
pub fn is_fatal(image: &Image, record: &Versioned<'_>) -> bool {
    Rules { image, origin: Origin::History, voters: &[] }.before(record).is_err()
}

fn topic_name(topic: &Topic<'_>) -> Verdict {
    let name = &*topic.name;
    let is_legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        && name.len() <= TOPIC_NAME_BYTES
        && !["", ".", "..", "__cluster_metadata"].contains(&name);
    let hint = "use up to 249 letters, digits, dots, dashes and underscores";
    require(is_legal, "name", || format!("'{name}' cannot name a topic"), hint)?;
    let is_free = ![Uuid::ZERO, Uuid::METADATA_TOPIC].contains(&topic.topic_id);
    require(is_free, "topicId", || format!("{} is reserved", topic.topic_id), "leave it out to get a new one")
}

/// A controller's index of ISRs breaks on an id that is repeated, or is its mark for "no leader".
fn distinct(field: &str, ids: Option<&NodeIds<'_>>) -> Verdict {
    let mut ids: smallvec::SmallVec<[NodeId; 8]> = ids.iter().flat_map(|ids| ids.iter()).collect();
    ids.sort_unstable();
    let is_sound =
        ids.first().is_none_or(|lowest| *lowest >= NodeId(0)) && ids.windows(2).all(|pair| pair[0] != pair[1]);
    require(is_sound, field, || "it has a negative or repeated broker id".into(), "list each broker once")
}

fn assignment(partition: Partition<'_>) -> Verdict {
    let (replicas, leader) = (partition.replicas(), partition.leader());
    require(!replicas.is_empty(), "replicas", || format!("{partition} would have none"), "name a broker")?;
    distinct("replicas", Some(&replicas.into()))?;
    for (field, ids) in [
        ("isr", partition.isr()),
        ("addingReplicas", partition.adding_replicas()),
        ("removingReplicas", partition.removing_replicas()),
    ] {
        let reason = || format!("{ids:?} is not within the replicas of {partition}, {replicas:?}");
        require(ids.iter().all(|id| replicas.contains(id)), field, reason, "give both lists in one row")?;
    }
    let eligible = partition.eligible_leader_replicas();
    let reason = || format!("{eligible:?} overlaps the ISR of {partition}, {:?}", partition.isr());
    let is_apart = !eligible.iter().any(|id| partition.isr().contains(id));
    require(is_apart, "eligibleLeaderReplicas", reason, "leave the list out to have it filled in")?;
    let reason = || format!("broker {leader} would lead {partition} from outside its ISR, {:?}", partition.isr());
    require(leader == NO_LEADER || partition.isr().contains(&leader), "leader", reason, "give leader and isr together")
}

fn registration(endpoints: &[Endpoint<'_>], features: &[SupportedFeature<'_>]) -> Verdict {
    for endpoint in endpoints {
        require(!endpoint.name.is_empty(), "endPoints", || "a listener has no name".into(), "name each listener")?;
        known("endPoints.securityProtocol", &codes::SECURITY_PROTOCOL, endpoint.security_protocol)?;
    }
    let is_range = |it: &SupportedFeature<'_>| it.min_supported_version <= it.max_supported_version;
    require(features.iter().all(is_range), "features", || "a range ends before it starts".into(), "swap its ends")
}

fn known(field: &str, codes: &Codes, code: impl Into<i16>) -> Verdict {
    let code = code.into();
    match stored_name(codes, code) {
        Some(_) => Ok(()),
        None => {
            let hint = format!("give one of {}", names_of(codes));
            Err(Fault::bad_record(format!("it cannot be {}", codes.name(code)), hint).within(field))
        }
    }
}

fn principal(field: &str, text: &str) -> Verdict {
    require(text.contains(':'), field, || format!("'{text}' is no principal"), "write it like User:alice")
}

/// What the value would have to be, if no release that can run this state accepts it.
pub fn value_fault(image: &Image, config: &Config<'_>) -> Option<String> {
    // A provider fills in such a value on the broker.
    let value = config.value.as_deref().filter(|value| !value.contains("${"))?;
    let scope = Scope::of(config.resource_type)?;
    let definitions = image.releases().into_iter().filter_map(|release| keys::find(scope, &config.name, release));
    let faults: Option<Vec<String>> = definitions.map(|key| key.check(value).err()).collect();
    faults?.pop()
}

/// The lowest `metadata.version` at which a controller writes this version of the record.
fn first_level(record_type: RecordType, version: i16) -> MetadataVersion {
    use RecordType::*;
    match (record_type, version) {
        (BrokerRegistrationChange, 1) => MetadataVersion::CONTROLLED_SHUTDOWN,
        (BrokerRegistrationChange, 2) => MetadataVersion::DIRECTORIES,
        (BrokerRegistrationChange, 3) => MetadataVersion::CORDONING,
        (ZkMigrationState, _) => MetadataVersion::MIGRATION,
        (UserScramCredential | RemoveUserScramCredential, _) => MetadataVersion(11),
        (BeginTransaction | EndTransaction | AbortTransaction, _) => MetadataVersion::TRANSACTIONS,
        (DelegationToken | RemoveDelegationToken, _) => MetadataVersion(14),
        (RegisterController, _) => MetadataVersion(15),
        (ClearElr, _) => MetadataVersion::ELR,
        (UnregisterController, _) => MetadataVersion(33),
        _ => {
            let mut levels = (MetadataVersion::IMPLIED.0..=MetadataVersion::NEWEST_KNOWN.0).map(MetadataVersion);
            levels.find(|level| level.record_version(record_type) >= version).unwrap_or(MetadataVersion::IMPLIED)
        }
    }
}

/// A rejection, under the field that is to blame.
pub fn rejected(record_type: RecordType, rejection: &Rejection, origin: Origin) -> Fault {
    use Rejection::*;
    let is_old_form = matches!(record_type, RecordType::FenceBroker | RecordType::UnfenceBroker);
    let (field, hint) = match rejection {
        UnknownBroker(_) => {
            (if is_old_form { "id" } else { "brokerId" }, "`kraftlog show brokers` lists those that are")
        }
        WrongBrokerEpoch { .. } => {
            (if is_old_form { "epoch" } else { "brokerEpoch" }, "leave it out to have it filled in")
        }
        UnknownController(_) => ("controllerId", "`kraftlog show controllers` lists those that are"),
        UnknownTopicId(_) => ("topicId", "give the topic's name instead"),
        UnknownTopicName(_) => ("topicName", "`kraftlog show topics` lists them"),
        UnknownPartition { .. } => ("partitionId", "`kraftlog show partitions` lists them"),
        DuplicateTopic { .. } => ("name", "leave the row out, or remove that topic first"),
        DirectoryCount { .. } => ("directories", "leave out the directories and the version to have them filled in"),
        UnknownCode { field, .. } => (*field, "`kraftlog produce --template all` shows the usual values"),
        UnknownAcl(_) | DuplicateAcl(_) => ("id", "`kraftlog show acls -o json` lists the ids"),
        UnknownUser { .. } => ("name", "`kraftlog show users` lists the credentials"),
        ProducerIdsGoBack { .. } => ("nextProducerId", "leave it out to take the next block"),
        NestedTransaction { .. } | NoTransaction => ("", "end each BeginTransaction once, before the next"),
        NeverApplied(_) => ("", "leave the row out"),
    };
    let hint = match origin {
        Origin::History => {
            "a dump must start where the target's state ends, so use `show records` if the log's beginning is gone"
        }
        _ => hint,
    };
    Fault::bad_record(format!("{} would stop a controller: {rejection}", record_type.short_name()), hint).within(field)
}
