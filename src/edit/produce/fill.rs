//! Fills in what a short row leaves out, as a controller would have chosen it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::election;
use super::fault::Fault;
use super::input::{Origin, Row};
use super::value::{Object, Value};
use crate::advice::nearest;
use crate::config::scram::{ITERATIONS, Mechanism};
use crate::edit::format::random;
use crate::record::codes::SCRAM_MECHANISM;
use crate::record::metadata::NO_LEADER;
use crate::record::secret::REDACTED;
use crate::record::{MetadataVersion, RecordType};
use crate::state::{BrokerState, Image, Partition, Rejection};
use crate::wire::{NodeId, Offset, Uuid};

/// How many producer ids a controller hands out at a time.
const PRODUCER_ID_BLOCK: i64 = 1000;

pub struct Filler<'s> {
    pub image: &'s Image,
    /// Of the record.
    pub offset: Offset,
    pub seed: &'s [u8],
}

impl Filler<'_> {
    /// The version that the row gives, or else the one that Kafka would write.
    pub fn version(&self, record_type: RecordType, row: &Row<'_>) -> i16 {
        let chosen = || match record_type {
            RecordType::BrokerRegistrationChange => {
                let given = record_type.fields().iter().filter(|field| row.data.has(field.name));
                given.map(|field| field.since).max().unwrap_or(0)
            }
            _ if record_type.is_control() => row.data.int("version").unwrap_or(0),
            _ => self.image.metadata_version().unwrap_or(MetadataVersion::IMPLIED).record_version(record_type),
        };
        row.version.unwrap_or_else(chosen)
    }

    pub fn complete(&self, record_type: RecordType, version: i16, row: &mut Row<'_>) -> Result<(), Fault> {
        use RecordType::*;
        let (is_by_hand, topic, data) = (row.origin() == Origin::Hand, row.topic.take(), &mut row.data);
        match record_type {
            Topic => data.fill("topicId", || self.new_id()),
            RemoveTopic => _ = self.topic_id(data, topic)?,
            Partition => self.partition(data, topic, version)?,
            PartitionChange => {
                let id = self.topic_id(data, topic)?;
                let may_move = is_by_hand && version > 0;
                if let Some(replicas) = may_move.then(|| data.node_ids("replicas")).flatten() {
                    let before = self.existing(id, data);
                    data.fill("directories", || self.directories(&replicas, before));
                }
                if is_by_hand && let Some(before) = self.existing(id, data) {
                    election::complete_change(data, &before, self.image, version);
                }
            }
            ClearElr => data.take("topic").into_iter().for_each(|name| data.fill("topicName", || name)),
            Config => config(data, topic)?,
            RegisterBroker => {
                self.registration(data);
                data.fill("brokerEpoch", || self.offset.0);
                data.fill("rack", || Value::Null);
            }
            RegisterController => self.registration(data),
            UnregisterBroker => self.broker_epoch(data, "brokerId", "brokerEpoch")?,
            FenceBroker | UnfenceBroker => {
                data.take("brokerId").into_iter().for_each(|id| data.fill("id", || id));
                self.broker_epoch(data, "id", "epoch")?;
            }
            BrokerRegistrationChange => {
                self.broker_epoch(data, "brokerId", "brokerEpoch")?;
                for (key, off) in [("fenced", -1), ("inControlledShutdown", 0)] {
                    if let Some(&Value::Bool(is_on)) = data.get(key) {
                        data.set(key, if is_on { 1 } else { off });
                    }
                }
            }
            ProducerIds => {
                data.fill("brokerId", || -1);
                if data.int("brokerId") != Some(-1) {
                    self.broker_epoch(data, "brokerId", "brokerEpoch")?;
                }
                let next = self.image.producer_ids.as_ref().map_or(0, |block| block.next_producer_id);
                data.fill("nextProducerId", || next.saturating_add(PRODUCER_ID_BLOCK));
            }
            AccessControlEntry => {
                data.fill("id", || self.new_id());
                data.fill("patternType", || "LITERAL");
                data.fill("host", || "*");
                data.fill("permissionType", || "ALLOW");
            }
            UserScramCredential => self.credential(data)?,
            ClientQuota => quota(data)?,
            _ if record_type.is_control() => data.fill("version", || i32::from(version)),
            _ => {}
        }
        Ok(())
    }

    /// The offset goes into it, so that one seed can serve several runs on one log.
    fn new_id(&self) -> Uuid {
        let draw = |attempt: u32| {
            let hash = Sha256::new().chain_update(self.seed).chain_update(self.offset.0.to_be_bytes());
            random::uuid_from(*hash.chain_update(attempt.to_be_bytes()).finalize().first_chunk()?)
        };
        (0..u32::MAX).find_map(draw).unwrap_or_default()
    }

    /// Turns a topic's name, under `topic` or in place of the id, into its id.
    fn topic_id<'a>(&self, data: &mut Object<'a>, beside: Option<Value<'a>>) -> Result<Option<Uuid>, Fault> {
        let key = if data.has("topicId") { "topicId" } else { "topic" };
        let given = ["topic", "topicName", "name"].iter().filter(|_| key == "topic").find_map(|key| data.take(key));
        given.or(beside).into_iter().for_each(|name| data.fill("topicId", || name));
        let (Some(text), topics) = (data.text("topicId"), &self.image.topics) else { return Ok(None) };
        let parsed = Uuid::parse(text);
        let known = parsed.and_then(|id| topics.get(id)).or_else(|| topics.named(text)).map(|topic| topic.id);
        let id = known.or(parsed).ok_or_else(|| unknown_topic(self.image, text).within(key))?;
        data.set("topicId", id);
        Ok(Some(id))
    }

    fn existing(&self, topic: Option<Uuid>, data: &Object<'_>) -> Option<Partition<'_>> {
        self.image.topics.partition(self.image.topics.get(topic?)?, data.int("partitionId")?)
    }

    fn partition<'a>(&self, data: &mut Object<'a>, topic: Option<Value<'a>>, version: i16) -> Result<(), Fault> {
        let id = self.topic_id(data, topic)?;
        let count = || id.and_then(|id| self.image.topics.get(id)).map_or(0, |topic| topic.partition_count());
        data.fill("partitionId", || count() as i64);
        let (replicas, before) = (data.node_ids("replicas").unwrap_or_default(), self.existing(id, data));
        data.fill("isr", || replicas.clone());
        let isr = data.node_ids("isr").unwrap_or_default();
        let is_active = |id: &&NodeId| self.image.brokers.get(id).is_some_and(|it| it.state() == BrokerState::Active);
        data.fill("leader", || isr.iter().find(is_active).or(isr.first()).copied().unwrap_or(NO_LEADER));
        if let Some(before) = &before {
            election::mark_recovering(data, before, &isr);
        }
        // Brokers ignore a partition whose epochs have gone back.
        data.fill("leaderEpoch", || before.map_or(0, |old| (old.leader_epoch() + 1).0));
        data.fill("partitionEpoch", || before.map_or(0, |old| (old.partition_epoch() + 1).0));
        if version > 0 {
            data.fill("directories", || self.directories(&replicas, before));
        }
        Ok(())
    }

    /// A replica stays where it is. A new one goes to its broker's only directory, or else the broker chooses.
    fn directories(&self, replicas: &[NodeId], before: Option<Partition<'_>>) -> Vec<Uuid> {
        let directory = |id: &NodeId| {
            let kept = before.and_then(|old| old.directory_of(*id));
            let registered = self.image.brokers.get(id).map(|broker| broker.registration.log_dirs.to_vec());
            kept.unwrap_or(match registered.as_deref() {
                Some([]) => Uuid::ZERO,
                Some([only]) => *only,
                _ => Uuid::UNASSIGNED_DIRECTORY,
            })
        };
        replicas.iter().map(directory).collect()
    }

    fn registration(&self, data: &mut Object<'_>) {
        let supported = |(name, level): (&String, &i16)| {
            let mut feature = Object::default();
            feature.set("name", name.clone());
            feature.set("minSupportedVersion", i32::from(*level));
            feature.set("maxSupportedVersion", i32::from(*level));
            Value::Object(feature)
        };
        data.fill("incarnationId", || self.new_id());
        data.fill("features", || Value::List(self.image.features.iter().map(supported).collect()));
    }

    /// Derives the keys from a `password`.
    fn credential(&self, data: &mut Object<'_>) -> Result<(), Fault> {
        let Some(password) = data.take("password") else { return Ok(()) };
        let refuse = |field: &str, reason: &str| {
            Fault::new(reason, "`kraftlog produce --template UserScramCredential` prints an example").within(field)
        };
        let password = match &password {
            Value::Text(text) if !text.is_empty() && text != REDACTED => text,
            _ => return Err(refuse("password", "it is no password")),
        };
        if let Some(derived) = ["salt", "storedKey", "serverKey"].iter().find(|key| data.has(key)) {
            return Err(refuse(derived, "it cannot be given with a password"));
        }
        let coded = data.int::<i8>("mechanism").map(|code| SCRAM_MECHANISM.name(code).into_owned());
        let name = coded.or(data.text("mechanism").map(str::to_uppercase)).unwrap_or_default();
        let mechanism = Mechanism::from_name(&name)
            .ok_or_else(|| refuse("mechanism", "it must be SCRAM-SHA-256 or SCRAM-SHA-512"))?;
        data.fill("iterations", || i64::from(*ITERATIONS.start()));
        let iterations = data.int("iterations").filter(|count| ITERATIONS.contains(count));
        let iterations = iterations.ok_or_else(|| refuse("iterations", "it must be from 4096 to 16384"))?;
        let salt = self.new_id().to_ascii();
        let salted = mechanism.salted_password(password.as_bytes(), &salt, iterations);
        data.set("salt", STANDARD.encode(salt));
        data.set("storedKey", STANDARD.encode(mechanism.stored_key(&salted)));
        data.set("serverKey", STANDARD.encode(mechanism.server_key(&salted)));
        Ok(())
    }

    fn broker_epoch(&self, data: &mut Object<'_>, id_key: &str, epoch_key: &'static str) -> Result<(), Fault> {
        if let Some(id) = data.int(id_key).map(NodeId).filter(|_| !data.has(epoch_key)) {
            let broker = self.image.brokers.get(&id).ok_or_else(|| {
                Fault::new(Rejection::UnknownBroker(id), "`kraftlog show brokers` lists those that are").within(id_key)
            })?;
            data.set(epoch_key, broker.registration.broker_epoch.0);
        }
        Ok(())
    }
}

fn config<'a>(data: &mut Object<'a>, beside: Option<Value<'a>>) -> Result<(), Fault> {
    if !data.has("resourceName")
        && let Some(topic) = data.take("topic").or(beside)
    {
        data.set("resourceName", topic);
        data.fill("resourceType", || "TOPIC");
    }
    for key in ["resourceName", "value"] {
        match data.get(key) {
            Some(plain @ (Value::Int(_) | Value::Bool(_))) => data.set(key, plain.describe()),
            // Parsing has lost its spelling, and perhaps digits.
            Some(Value::Double(_)) => {
                return Err(
                    Fault::new("this number might not be stored as it is written", "put it in quotes").within(key)
                );
            }
            _ => {}
        }
    }
    Ok(())
}

fn quota(data: &mut Object<'_>) -> Result<(), Fault> {
    if data.get("remove") == Some(&Value::Bool(true)) {
        data.fill("value", || 0);
    }
    let Some(Value::List(parts)) = data.get("entity") else { return Ok(()) };
    match parts.iter().position(|part| matches!(part, Value::Object(part) if !part.has("entityName"))) {
        Some(index) => Err(Fault::new("ClientQuota needs it", "give a name, or null for the default entity")
            .within(&format!("entity[{index}].entityName"))),
        None => Ok(()),
    }
}

pub fn unknown_topic(image: &Image, name: &str) -> Fault {
    let hint = match nearest(name, image.topics.iter().map(|topic| &*topic.name)) {
        Some(meant) => format!("did you mean {meant}? A new topic needs its Topic row first"),
        None => "a new topic needs its Topic row first".into(),
    };
    Fault::new(Rejection::UnknownTopicName(name.to_owned()), hint)
}

/// The fields whose default is never what was meant.
pub fn required(record_type: RecordType) -> &'static [&'static str] {
    use RecordType::*;
    match record_type {
        RegisterBroker | UnregisterBroker | BrokerRegistrationChange => &["brokerId"],
        FenceBroker | UnfenceBroker => &["id"],
        RegisterController | UnregisterController => &["controllerId"],
        Topic => &["name"],
        RemoveTopic => &["topicId"],
        Partition => &["topicId", "replicas"],
        PartitionChange => &["topicId", "partitionId"],
        ClearElr => &["topicName"],
        Config => &["resourceType", "resourceName", "name", "value"],
        FeatureLevel => &["name", "featureLevel"],
        ClientQuota => &["entity", "key", "value"],
        AccessControlEntry => &["resourceType", "resourceName", "principal", "operation"],
        RemoveAccessControlEntry => &["id"],
        UserScramCredential => &["name", "mechanism", "salt", "storedKey", "serverKey", "iterations"],
        RemoveUserScramCredential => &["name", "mechanism"],
        DelegationToken => &["owner", "requester", "tokenId"],
        RemoveDelegationToken => &["tokenId"],
        ZkMigrationState => &["zkMigrationState"],
        LeaderChange => &["leaderId"],
        KRaftVersion => &["kRaftVersion"],
        Voters => &["voters"],
        _ => &[],
    }
}
