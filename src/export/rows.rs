//! Rows for `kraftlog produce`.
//!
//! They have no `version`, so `produce` fits them to the log that gets them, and fills in the directories.

use std::io::{self, Write};

use super::changes::{Changes, Move};
use super::comment;
use super::remarks::{Remark, Remarks};
use crate::record::codes::{CONFIG_RESOURCE, SCRAM_MECHANISM};
use crate::record::metadata::NO_LEADER;
use crate::record::{Json, RecordType, Secrets};
use crate::render::{Clock, machine};
use crate::row::{Row, Value, row};
use crate::state::{Change, Entity, Partition, Topic};
use crate::wire::NodeId;

/// `title` says which states the rows are about.
pub fn write(changes: &Changes<'_>, title: &str, out: &mut dyn Write) -> io::Result<Remarks> {
    let is_withheld = |change: &&Change<'_>| {
        changes.request.secrets == Secrets::Hide && matches!(change.after(), Some(Entity::User(_)))
    };
    let mut remarks = changes.remarks.clone();
    for change in changes.logins.iter().filter(is_withheld) {
        remarks.add(Remark::Secret, format!("user {}", change.latest().label()));
    }
    let usage = "Give these rows to `kraftlog produce`, and read its plan before you add --apply. They do not hold \
                 messages, the offsets of consumer groups, brokers or feature levels.";
    write!(out, "{}{}{}", comment(title), comment(usage), remarks.as_comments())?;

    let mut rows = Rows { out, json: Json::new(changes.request.secrets), clock: Clock::default() };
    rows.topics(changes)?;
    rows.settings(changes)?;
    // Kafka must never hold two ACLs that say the same, so the removals come first.
    for acl in &changes.surplus_acls {
        rows.push(RecordType::RemoveAccessControlEntry, row! { "id": acl.id })?;
    }
    for acl in &changes.new_acls {
        rows.push(RecordType::AccessControlEntry, Entity::Acl(acl).fields())?;
    }
    changes.logins.iter().filter(|change| !is_withheld(change)).try_for_each(|change| rows.login(change))?;
    for (entry, value) in &changes.held_configs {
        rows.json.raw("# ");
        rows.push(RecordType::Config, config(entry.resource_type, entry.resource_name, entry.name, *value))?;
    }
    for topic in &changes.surplus_topics {
        rows.json.raw("# ");
        // The id keeps the row from deleting a later topic of the same name.
        let data = row! { "topicId": topic.id };
        rows.push_whole(&row! { "type": RecordType::RemoveTopic.short_name(), "topic": &*topic.name, "data": data })?;
    }
    Ok(remarks)
}

struct Rows<'o> {
    out: &'o mut dyn Write,
    json: Json,
    clock: Clock,
}

impl Rows<'_> {
    fn push(&mut self, record_type: RecordType, data: Row<'_>) -> io::Result<()> {
        self.push_whole(&row! { "type": record_type.short_name(), "data": data })
    }

    fn push_whole(&mut self, row: &Row<'_>) -> io::Result<()> {
        machine::write_row(&mut self.json, row, &self.clock);
        self.json.raw("\n");
        self.out.write_all(&self.json.bytes)?;
        self.json.bytes.clear();
        Ok(())
    }

    fn topics(&mut self, changes: &Changes<'_>) -> io::Result<()> {
        for topic in changes.new_topics.values() {
            self.push(RecordType::Topic, row! { "name": &*topic.name, "topicId": topic.id })?;
            self.partitions(topic, 0, changes)?;
        }
        for growth in changes.grown_topics.values() {
            self.partitions(growth.goal, growth.present.partition_count(), changes)?;
        }
        for Move { present, goal } in &changes.moves {
            let Some(present) = present else { continue };
            self.push(RecordType::PartitionChange, moved(present, goal.target_replicas().collect()))?;
        }
        Ok(())
    }

    /// Each keeps its ISR and its epochs, in case a broker still has its folder.
    fn partitions(&mut self, topic: &Topic, existing: usize, changes: &Changes<'_>) -> io::Result<()> {
        for partition in changes.request.goal.topics.partitions_of(topic).skip(existing) {
            // An empty ISR needs eligible leader replicas, which the cluster may not have.
            let isr = if partition.isr().is_empty() { partition.holders() } else { partition.isr().to_vec() };
            let mut data = row! {
                "topic": partition.topic_name(),
                "partitionId": partition.index(),
                "replicas": partition.replicas(),
                "isr": isr,
                "leaderEpoch": partition.leader_epoch(),
                "partitionEpoch": partition.partition_epoch(),
            };
            // Without one, `produce` chooses an active broker of the ISR.
            if !partition.is_offline() && !changes.is_down(partition.leader()) {
                data.push("leader", partition.leader());
            }
            if partition.is_reassigning() {
                data.push("addingReplicas", partition.adding_replicas());
                data.push("removingReplicas", partition.removing_replicas());
            }
            self.push(RecordType::Partition, data)?;
        }
        Ok(())
    }

    fn settings(&mut self, changes: &Changes<'_>) -> io::Result<()> {
        for ((resource_type, resource_name), values) in &changes.configs {
            for (name, value) in values {
                self.push(RecordType::Config, config(*resource_type, resource_name, name, *value))?;
            }
        }
        for (entity, values) in &changes.quotas {
            for (key, value) in values {
                let parts = entity.iter().map(|(kind, name)| row! { "entityType": kind, "entityName": name.as_ref() });
                let mut data = row! { "entity": Value::list(parts), "key": *key };
                match value {
                    Some(value) => data.push("value", *value),
                    None => data.push("remove", true),
                }
                self.push(RecordType::ClientQuota, data)?;
            }
        }
        Ok(())
    }

    fn login(&mut self, change: &Change<'_>) -> io::Result<()> {
        match *change {
            Change::Removed(Entity::User(user)) => {
                let data = row! { "name": &user.name, "mechanism": SCRAM_MECHANISM.name(user.mechanism) };
                self.push(RecordType::RemoveUserScramCredential, data)
            }
            Change::Removed(Entity::Token(token)) => {
                self.push(RecordType::RemoveDelegationToken, row! { "tokenId": &token.token_id })
            }
            _ => match change.latest() {
                user @ Entity::User(_) => self.push(RecordType::UserScramCredential, user.fields()),
                token => self.push(RecordType::DelegationToken, token.fields()),
            },
        }
    }
}

fn config<'a>(resource_type: i8, resource_name: &'a str, name: &'a str, value: Option<&'a str>) -> Row<'a> {
    row! {
        "resourceType": CONFIG_RESOURCE.name(resource_type),
        "resourceName": resource_name,
        "name": name,
        "value": value,
    }
}

/// A broker deletes a replica that it is no longer assigned. So unless the target has the messages already, the row
/// only begins a reassignment, and Kafka ends it once the new replicas are in sync.
fn moved<'a>(present: &Partition<'a>, target: Vec<NodeId>) -> Row<'a> {
    let is_new = |id: &NodeId| !present.replicas().contains(id) || present.adding_replicas().contains(id);
    let adding: Vec<NodeId> = target.iter().copied().filter(is_new).collect();
    let removing: Vec<NodeId> = present.replicas().iter().copied().filter(|id| !target.contains(id)).collect();
    let is_target_in_sync = target.iter().all(|id| present.isr().contains(id));
    let drops_holder = present.holders().iter().any(|id| removing.contains(id));
    let mut data = row! { "topic": present.topic_name(), "partitionId": present.index() };
    if !is_target_in_sync && (drops_holder || !adding.is_empty()) {
        data.push("replicas", [&target[..], &removing].concat());
        data.push("addingReplicas", adding);
        data.push("removingReplicas", removing);
        return data;
    }
    if !removing.is_empty() {
        let isr: Vec<NodeId> = present.isr().iter().copied().filter(|id| target.contains(id)).collect();
        // Naming the leader raises its epoch, which is how the dropped replicas learn to stop.
        match present.leader() {
            NO_LEADER => {}
            leader if target.contains(&leader) => data.push("leader", leader),
            _ => data.push("leader", target[0]),
        }
        data.push("isr", isr);
    }
    data.push("replicas", target);
    if present.is_reassigning() {
        data.push("addingReplicas", Vec::<NodeId>::new());
        data.push("removingReplicas", Vec::<NodeId>::new());
    }
    data
}
