//! One record as a line of a table, as JSON and as a row.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::entities::{endpoints, feature_level};
use super::hex::hex;
use super::text;
use super::{Cells, Clock, Column, Presentation, RowWriter, Tone};
use crate::history::Line;
use crate::log::Mark;
use crate::record::acl::acl_in_words;
use crate::record::metadata::*;
use crate::record::secret::REDACTED;
use crate::record::{Json, NodeIds, Record, Secrets, Uuids, Versioned, codes};
use crate::row::{Fields, Value, row};
use crate::state::ConfigEntry;
use crate::state::Fate;
use crate::wire::{NodeId, PartitionEpoch, Timestamp, Uuid};
use crate::words::{self, Leader, Separated, append};

pub const UNKNOWN_TYPE: &str = "UNKNOWN";

const NO_CHANGE: &str = "nothing changes";

pub const COLUMNS: &[Column] = &[
    Column::number("OFFSET"),
    Column::time("TIME"),
    Column::number("EPOCH"),
    Column::text("RECORD").redundant(),
    Column::text("WHAT"),
];

pub fn add_cells(line: &Line<'_>, look: &Presentation, cells: &mut Cells) {
    let record = line.decoded.as_ref().map(|decoded| &decoded.record);
    cells.add_number(line.at.offset);
    cells.add_time(line.at.timestamp, &look.clock);
    cells.add_number(line.at.epoch);
    cells.add_text(Tone::Plain, record.map_or("unknown", |record| record.record_type().short_name()));
    let uncommitted = line.transaction.filter(|fate| *fate != Fate::Committed);
    let tone = if uncommitted.is_some() { Tone::Faint } else { record.map_or(Tone::Bad, tone) };
    cells.add(tone, |text| {
        if let Some(fate) = uncommitted {
            append!(text, "[", fate.name(), "] ");
        }
        match record {
            Ok(record) => append_words(text, record, line.topic, look),
            Err(error) => text.push_str(&format!("not decoded: {error}; bytes {}", raw_bytes(line, look.secrets, hex))),
        }
    });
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

/// Appends what [`in_words`] gives. Records about partitions come in millions, so theirs is written in place.
pub fn append_words(text: &mut String, record: &Record<'_>, topic: Option<&str>, look: &Presentation) {
    let mut name_partition = |id: Uuid, index: i32| match topic {
        Some(name) => append!(text, name, "-", index, ": "),
        None => append!(text, id.to_string().as_str(), "-", index, ": "),
    };
    match record {
        Record::Partition(partition) => {
            name_partition(partition.topic_id, partition.partition_id);
            append_partition(text, partition);
        }
        Record::PartitionChange(change) => {
            name_partition(change.topic_id, change.partition_id);
            append_partition_change(text, change);
        }
        _ => text.push_str(&in_words(record, topic, look)),
    }
}

/// A sentence that makes sense without the record's type beside it.
pub fn in_words(record: &Record<'_>, topic: Option<&str>, look: &Presentation) -> String {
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
        Record::Partition(_) | Record::PartitionChange(_) => {
            words::written(|text| append_words(text, record, topic, look))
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

#[inline]
fn append_brokers(parts: &mut Separated<'_>, label: &str, list: Option<&NodeIds<'_>>) {
    if let Some(list) = list {
        let text = parts.item();
        append!(text, label, " ");
        words::append_ids(text, list.iter());
    }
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
        .unwrap_or_else(|| NO_CHANGE.into())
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

fn append_partition(text: &mut String, partition: &Partition<'_>) {
    let mut parts = Separated::new(text, ", ");
    append!(parts.item(), "leader ", Leader(partition.leader));
    append_brokers(&mut parts, "replicas", Some(&partition.replicas));
    append_brokers(&mut parts, "ISR", Some(&partition.isr));
    for (label, list) in [
        ("adding", Some(&partition.adding_replicas)),
        ("removing", Some(&partition.removing_replicas)),
        ("ELR", partition.eligible_leader_replicas.as_ref()),
        ("last known ELR", partition.last_known_elr.as_ref()),
    ] {
        append_brokers(&mut parts, label, list.filter(|list| !list.is_empty()));
    }
    if partition.leader_recovery_state != 0 {
        append!(parts.item(), "recovering");
    }
    if partition.partition_epoch != PartitionEpoch(0) {
        let (leader_epoch, partition_epoch) = (partition.leader_epoch.0, partition.partition_epoch.0);
        append!(parts.item(), "leader epoch ", leader_epoch, ", partition epoch ", partition_epoch);
    }
}

fn append_partition_change(text: &mut String, change: &PartitionChange<'_>) {
    let mut parts = Separated::new(text, ", ");
    if change.leader != NO_LEADER_CHANGE {
        append!(parts.item(), "leader ", Leader(change.leader));
    }
    append_brokers(&mut parts, "ISR", change.isr.as_ref());
    append_brokers(&mut parts, "replicas", change.replicas.as_ref());
    append_brokers(&mut parts, "adding", change.adding_replicas.as_ref());
    append_brokers(&mut parts, "removing", change.removing_replicas.as_ref());
    append_brokers(&mut parts, "ELR", change.eligible_leader_replicas.as_ref());
    append_brokers(&mut parts, "last known ELR", change.last_known_elr.as_ref());
    match change.leader_recovery_state {
        -1 => {}
        0 => append!(parts.item(), "recovered"),
        _ => append!(parts.item(), "recovering (unclean election)"),
    }
    if change.replicas.is_none()
        && let Some(moved) = directories("directories", change.directories.as_ref())
    {
        parts.item().push_str(&moved);
    }
    parts.or(NO_CHANGE);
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
pub fn put_fields(line: &Line<'_>, row: &mut RowWriter) {
    let Mark { offset, base_offset, epoch, timestamp } = line.at;
    row.put("offset", offset);
    row.put("baseOffset", base_offset);
    row.put("epoch", epoch);
    row.put("timestamp", timestamp);
    row.put("time", Value::Time(timestamp));
    match line.decoded {
        Ok(decoded) => put_payload(decoded, row),
        Err(_) => row.put_all(row! { "type": UNKNOWN_TYPE, "version": Value::Null, "data": Value::Null }),
    }
    row.put("topic", line.topic);
    row.put("transaction", line.transaction.map(Fate::name));
    let (error, secrets) = (line.decoded.as_ref().err(), row.output.secrets);
    row.put("error", error.map(ToString::to_string));
    row.put("raw", error.map(|_| raw_bytes(line, secrets, |bytes| STANDARD.encode(bytes))));
}

pub fn put_payload(record: &Versioned<'_>, row: &mut RowWriter) {
    row.put("type", record.record_type().name());
    row.put("version", record.version);
    row.put_json("data", |json| record.data_json(json));
}

/// What is not understood may be a secret.
fn raw_bytes(line: &Line<'_>, secrets: Secrets, spell: impl Fn(&[u8]) -> String) -> String {
    if secrets == Secrets::Show { spell(line.raw.value_bytes()) } else { REDACTED.into() }
}
