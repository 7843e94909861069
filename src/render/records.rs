//! One record as a line of a table, as JSON and as a row.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use smallvec::SmallVec;

use super::entities::{endpoints, feature_level};
use super::hex::hex;
use super::text::{self, cells};
use super::{Cell, Clock, Column, Presentation, Tone};
use crate::history::Line;
use crate::log::Mark;
use crate::record::acl::acl_in_words;
use crate::record::metadata::*;
use crate::record::secret::REDACTED;
use crate::record::{Json, NodeIds, Record, Secrets, Uuids, Versioned, codes};
use crate::row::{Row, Value, row};
use crate::state::ConfigEntry;
use crate::state::Fate;
use crate::wire::{NodeId, PartitionEpoch, Timestamp, Uuid};
use crate::words;

pub const UNKNOWN_TYPE: &str = "UNKNOWN";

pub const COLUMNS: &[Column] = &[
    Column::number("OFFSET"),
    Column::time("TIME"),
    Column::number("EPOCH"),
    Column::text("RECORD").redundant(),
    Column::text("WHAT"),
];

/// Makes the table lines of `dump`, spelling a batch's time only once.
#[derive(Default)]
pub struct TableLines {
    time: Option<(Timestamp, Cell)>,
}

impl TableLines {
    pub fn cells(&mut self, line: &Line<'_>, look: &Presentation) -> Vec<Cell> {
        let (name, words, tone) = match line.decoded {
            Ok(Versioned { record, .. }) => {
                (record.record_type().short_name(), in_words(record, line.topic, look), tone(record))
            }
            Err(error) => {
                ("unknown", format!("not decoded: {error}; bytes {}", raw_bytes(line, look.secrets, hex)), Tone::Bad)
            }
        };
        let what = match line.transaction {
            Some(fate @ (Fate::Open | Fate::Aborted)) => Cell::toned(format!("[{}] {words}", fate.name()), Tone::Faint),
            _ => Cell::toned(words, tone),
        };
        let timestamp = line.at.timestamp;
        self.time.take_if(|(spelled, _)| *spelled != timestamp);
        let (_, time) = self.time.get_or_insert_with(|| (timestamp, look.clock.full(timestamp).into()));
        cells![line.at.offset, time.clone(), line.at.epoch, name, what]
    }
}

fn tone(record: &Record<'_>) -> Tone {
    match record {
        Record::PartitionChange(change) if change.leader == NO_LEADER || change.leader_recovery_state == 1 => Tone::Bad,
        Record::BrokerRegistrationChange(BrokerRegistrationChange { fenced: 1, .. }) | Record::FenceBroker(_) => {
            Tone::Warning
        }
        Record::LeaderChange(_) | Record::Voters(_) => Tone::Strong,
        Record::NoOp(_) => Tone::Faint,
        _ => Tone::Plain,
    }
}

/// A sentence that makes sense without the record's type beside it.
pub fn in_words(record: &Record<'_>, topic: Option<&str>, look: &Presentation) -> String {
    let named = |id: Uuid| topic.map_or_else(|| Cow::Owned(id.to_string()), Cow::Borrowed);
    match record {
        Record::RegisterBroker(broker) => {
            let rack = broker.rack.as_ref().map(|rack| format!(", rack {rack}")).unwrap_or_default();
            let state = [
                (broker.fenced, ", fenced"),
                (broker.in_controlled_shutdown, ", shutting down"),
                (broker.is_migrating_zk_broker, ", in ZooKeeper mode"),
            ];
            let state: String = state.iter().filter(|(is_so, _)| *is_so).map(|(_, words)| *words).collect();
            let id = broker.broker_id;
            let epoch = broker.broker_epoch;
            let incarnation = broker.incarnation_id;
            format!(
                "broker {id} registers: epoch {epoch}, incarnation {incarnation}{rack}{state}, {}",
                endpoints(&broker.end_points)
            )
        }
        Record::UnregisterBroker(broker) => {
            format!("broker {} unregistered (epoch {})", broker.broker_id, broker.broker_epoch)
        }
        Record::FenceBroker(broker) => format!("broker {} fenced (epoch {})", broker.id, broker.epoch),
        Record::UnfenceBroker(broker) => format!("broker {} unfenced (epoch {})", broker.id, broker.epoch),
        Record::BrokerRegistrationChange(change) => broker_change(change),
        Record::RegisterController(controller) => {
            format!(
                "controller {} registers: incarnation {}, {}",
                controller.controller_id,
                controller.incarnation_id,
                endpoints(&controller.end_points)
            )
        }
        Record::UnregisterController(controller) => format!("controller {} unregistered", controller.controller_id),
        Record::Topic(topic) => format!("topic {} created, id {}", topic.name, topic.topic_id),
        Record::RemoveTopic(removed) => {
            format!("topic {} deleted, id {}", topic.unwrap_or("of unknown name"), removed.topic_id)
        }
        Record::Partition(partition) => {
            format!("{}-{}: {}", named(partition.topic_id), partition.partition_id, whole_partition(partition))
        }
        Record::PartitionChange(change) => {
            format!("{}-{}: {}", named(change.topic_id), change.partition_id, partition_change(change))
        }
        Record::ClearElr(_) => {
            format!("ELR cleared for {}", topic.map_or("all topics".into(), |name| format!("topic {name}")))
        }
        Record::Config(config) => {
            let (name, resource_name) = (&*config.name, &*config.resource_name);
            let resource =
                ConfigEntry { resource_type: config.resource_type, resource_name, name, value: "" }.resource();
            match config.value.as_deref() {
                None => format!("{resource}: {name} deleted"),
                Some(_) if look.secrets == Secrets::Hide && config.is_secret() => {
                    format!("{resource}: {name}={REDACTED}")
                }
                Some(value) => format!("{resource}: {name}={value}"),
            }
        }
        Record::FeatureLevel(feature) => {
            format!("feature {}={}", feature.name, feature_level(&feature.name, feature.feature_level))
        }
        Record::ClientQuota(quota) => {
            let parts = quota
                .entity
                .iter()
                .map(|part| format!("{}={}", part.entity_type, part.entity_name.as_deref().unwrap_or("(default)")));
            let value =
                if quota.remove { " deleted".into() } else { format!("={}", text::value(&quota.value.into(), look)) };
            format!("quota for {}: {}{value}", words::join(parts, ", "), quota.key)
        }
        Record::ProducerIds(block) if block.broker_id < NodeId(0) => {
            format!("next producer id {}", block.next_producer_id)
        }
        Record::ProducerIds(block) => {
            format!("broker {} gets producer ids below {}", block.broker_id, block.next_producer_id)
        }
        Record::AccessControlEntry(acl) => format!("ACL {}: {}", acl.id, acl_in_words(acl)),
        Record::RemoveAccessControlEntry(acl) => format!("ACL {} deleted", acl.id),
        Record::UserScramCredential(user) => {
            let keys = [&user.salt, &user.stored_key, &user.server_key].map(|bytes| STANDARD.encode(&bytes.0));
            let keys = if look.secrets == Secrets::Show {
                format!(", salt {}, stored key {}, server key {}", keys[0], keys[1], keys[2])
            } else {
                String::new()
            };
            format!(
                "user {}: {} credential set, {} iterations{keys}",
                user.name,
                codes::SCRAM_MECHANISM.name(user.mechanism),
                user.iterations
            )
        }
        Record::RemoveUserScramCredential(user) => {
            format!("user {}: {} credential deleted", user.name, codes::SCRAM_MECHANISM.name(user.mechanism))
        }
        Record::DelegationToken(token) => {
            format!(
                "token {} for {}, expires {}",
                token.token_id,
                token.owner,
                look.clock.to_the_second(token.expiration_timestamp)
            )
        }
        Record::RemoveDelegationToken(token) => format!("token {} deleted", token.token_id),
        Record::NoOp(_) => "no-op".into(),
        Record::ZkMigrationState(state) => {
            format!("ZooKeeper migration state {}", codes::MIGRATION_STATE.name(state.zk_migration_state))
        }
        Record::BeginTransaction(begin) => format!("transaction begins{}", after_colon(begin.name.as_deref())),
        Record::EndTransaction(_) => "transaction commits".into(),
        Record::AbortTransaction(abort) => format!("transaction aborted{}", after_colon(abort.reason.as_deref())),
        Record::LeaderChange(election) if election.leader_id == NO_LEADER => "the text does not show who leads".into(),
        Record::LeaderChange(election) => {
            let [votes, voters] = [&election.granting_voters, &election.voters]
                .map(|list| text::ids(&list.iter().map(|voter| voter.voter_id).collect::<Vec<_>>()));
            format!("controller {} leads, with the votes of {votes} of {voters}", election.leader_id)
        }
        Record::Voters(record) => {
            let voters = record.voters.iter().map(|voter| match voter.endpoints.first() {
                Some(endpoint) => format!("{}@{}:{}", voter.voter_id, endpoint.host, endpoint.port),
                None => voter.voter_id.to_string(),
            });
            format!("voters are {}", words::join(voters, ", "))
        }
        Record::KRaftVersion(version) => format!("feature kraft.version={}", version.k_raft_version),
        Record::SnapshotHeader(header) if header.last_contained_log_timestamp <= Timestamp(0) => {
            "snapshot begins".into()
        }
        Record::SnapshotHeader(header) => {
            format!("snapshot begins, of the log up to {}", look.clock.full(header.last_contained_log_timestamp))
        }
        Record::SnapshotFooter(_) => "snapshot ends".into(),
        Record::AccessControl(_)
        | Record::RemoveFeatureLevel(_)
        | Record::FormerFeatureLevel(_)
        | Record::FormerDelegationToken(_)
        | Record::FormerUserScramCredential(_) => {
            let mut json = Json::new(look.secrets);
            Versioned::new(record.clone(), 0).data_json(&mut json);
            format!("obsolete {} {}", record.record_type().short_name(), json.into_string())
        }
    }
}

fn after_colon(text: Option<&str>) -> String {
    text.map(|text| format!(": {text}")).unwrap_or_default()
}

fn brokers(label: &str, list: Option<&NodeIds<'_>>) -> Option<String> {
    list.map(|list| [label, " ", &text::ids(&list.iter().collect::<SmallVec<[NodeId; 8]>>())].concat())
}

fn directories(label: &str, list: Option<&Uuids<'_>>) -> Option<String> {
    list.map(|list| {
        format!(
            "{label} {}",
            if list.is_empty() { "none".into() } else { words::join(list.iter().map(text::directory), ",") }
        )
    })
}

fn listed(parts: impl IntoIterator<Item = Option<String>>) -> String {
    Some(words::join(parts.into_iter().flatten(), ", "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "nothing changes".into())
}

fn broker_change(change: &BrokerRegistrationChange<'_>) -> String {
    let fencing = match change.fenced {
        0 => None,
        1 => Some("fenced".into()),
        -1 => Some("unfenced".into()),
        other => Some(format!("fenced={other}")),
    };
    let parts = [
        fencing,
        (change.in_controlled_shutdown != 0).then(|| "begins controlled shutdown".into()),
        directories("has directories", Some(&change.log_dirs).filter(|list| !list.is_empty())),
        directories("cordons", change.cordoned_log_dirs.as_ref()),
    ];
    format!("broker {} {} (epoch {})", change.broker_id, listed(parts), change.broker_epoch)
}

fn whole_partition(partition: &Partition<'_>) -> String {
    let unless_empty = |label, list: Option<&NodeIds<'_>>| brokers(label, list.filter(|list| !list.is_empty()));
    listed([
        Some(format!("leader {}", text::leader(partition.leader))),
        brokers("replicas", Some(&partition.replicas)),
        brokers("ISR", Some(&partition.isr)),
        unless_empty("adding", Some(&partition.adding_replicas)),
        unless_empty("removing", Some(&partition.removing_replicas)),
        unless_empty("ELR", partition.eligible_leader_replicas.as_ref()),
        unless_empty("last known ELR", partition.last_known_elr.as_ref()),
        (partition.leader_recovery_state != 0).then(|| "recovering".into()),
        (partition.partition_epoch != PartitionEpoch(0))
            .then(|| format!("leader epoch {}, partition epoch {}", partition.leader_epoch, partition.partition_epoch)),
    ])
}

fn partition_change(change: &PartitionChange<'_>) -> String {
    listed([
        (change.leader != NO_LEADER_CHANGE).then(|| format!("leader {}", text::leader(change.leader))),
        brokers("ISR", change.isr.as_ref()),
        brokers("replicas", change.replicas.as_ref()),
        brokers("adding", change.adding_replicas.as_ref()),
        brokers("removing", change.removing_replicas.as_ref()),
        brokers("ELR", change.eligible_leader_replicas.as_ref()),
        brokers("last known ELR", change.last_known_elr.as_ref()),
        (change.leader_recovery_state != -1).then(|| {
            if change.leader_recovery_state == 0 { "recovered" } else { "recovering (unclean election)" }.into()
        }),
        directories("directories", change.directories.as_ref().filter(|_| change.replicas.is_none())),
    ])
}

/// Writes the JSON objects of `dump`, spelling what a batch's records share only once.
pub struct JsonLines {
    clock: Clock,
    /// The batch that `shared` is of.
    batch: Option<Mark>,
    shared: Json,
}

impl JsonLines {
    pub fn new(clock: &Clock) -> Self {
        Self { clock: clock.clone(), batch: None, shared: Json::new(Secrets::Hide) }
    }

    #[inline(always)]
    fn spell_shared(&mut self, batch: Mark) {
        let json = &mut self.shared;
        json.bytes.clear();
        json.raw(",\"baseOffset\":");
        json.integer(batch.base_offset);
        json.raw(",\"epoch\":");
        json.integer(batch.epoch);
        json.raw(",\"timestamp\":");
        json.integer(batch.timestamp);
        json.raw(",\"time\":");
        json.string(&self.clock.rfc3339(batch.timestamp));
        json.raw(",");
    }

    #[inline(always)]
    pub fn write(&mut self, line: &Line<'_>, json: &mut Json) {
        let batch = Mark { offset: line.at.base_offset, ..line.at };
        if self.batch.replace(batch) != Some(batch) {
            self.spell_shared(batch);
        }
        json.raw("{\"offset\":");
        json.integer(line.at.offset);
        json.bytes.extend_from_slice(&self.shared.bytes);
        match line.decoded {
            Ok(decoded) => decoded.payload_json(json),
            Err(error) => {
                json.raw(&format!("\"type\":\"{UNKNOWN_TYPE}\",\"version\":null,\"data\":null,\"error\":"));
                json.string(&error.to_string());
                json.raw(",\"raw\":");
                json.secret_bytes(line.raw.value_bytes());
            }
        }
        if let Some(topic) = line.topic {
            json.raw(",\"topic\":");
            json.string(topic);
        }
        if let Some(fate) = line.transaction {
            json.raw(",\"transaction\":");
            json.string(fate.name());
        }
        json.raw("}");
    }
}

/// The same keys as in JSON, all present, for CSV.
pub fn row<'a>(line: &Line<'a>, secrets: Secrets) -> Row<'a> {
    let at = line.at;
    let payload = line.decoded.as_ref().map(|decoded| payload_row(decoded, secrets));
    row! { "offset": at.offset, "baseOffset": at.base_offset, "epoch": at.epoch, "timestamp": at.timestamp, "time": Value::Time(at.timestamp) }
        .and(payload.unwrap_or(row! { "type": UNKNOWN_TYPE, "version": Value::Null, "data": Value::Null }))
        .and(row! {
            "topic": line.topic,
            "transaction": line.transaction.map(Fate::name),
            "error": line.decoded.as_ref().err().map(ToString::to_string),
            "raw": line.decoded.is_err().then(|| raw_bytes(line, secrets, |bytes| STANDARD.encode(bytes))),
        })
}

pub fn payload_row(record: &Versioned<'_>, secrets: Secrets) -> Row<'static> {
    let mut data = Json::new(secrets);
    record.data_json(&mut data);
    row! { "type": record.record_type().name(), "version": record.version, "data": Value::Json(data.into_string()) }
}

/// What is not understood may be a secret.
fn raw_bytes(line: &Line<'_>, secrets: Secrets, spell: impl Fn(&[u8]) -> String) -> String {
    if secrets == Secrets::Show { spell(line.raw.value_bytes()) } else { REDACTED.into() }
}
