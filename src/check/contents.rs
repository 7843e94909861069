//! A range of records in words, for saying what would be lost.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use crate::files::ReadError;
use crate::log::{Entry, Log, RawRecord};
use crate::record::acl::acl_in_words;
use crate::record::{Record, RecordType, data_key};
use crate::state::{ConfigEntry, Focus, Image, Replay};
use crate::wire::Offset;
use crate::words;

const NAMES_SHOWN: usize = 4;

/// Such as `1 new topic (orders), 12 partition changes, 5 no-ops`. Empty if the log has no sound record in `range`.
pub fn describe_records(log: &Log, range: Range<Offset>) -> Result<String, ReadError> {
    let mut tallies: BTreeMap<(u8, &'static str), Tally> = BTreeMap::new();
    let mut earlier = EarlierState { log, replay: None };
    let mut add = |raw: &RawRecord<'_>| {
        let decode = || raw.decode().ok().map(|decoded| decoded.record);
        let record_type = match data_key(raw.value_bytes()).filter(|_| !raw.is_control) {
            Some(key) => RecordType::from_data_key(key.into()),
            None => decode().map(|record| record.record_type()),
        };
        let (rank, noun) = record_type.map_or((OTHER, "unknown record"), noun);
        let tally = tallies.entry((rank, noun)).or_default();
        tally.count += 1;
        if rank == NAMED && tally.names.len() <= NAMES_SHOWN {
            let name = decode().and_then(|record| subject(&record, || earlier.before(raw.offset)));
            tally.names.extend(name.filter(|name| !tally.names.contains(name)));
        }
    };
    if !range.is_empty() {
        log.scan(log.place_before(range.start), |entry| {
            match entry {
                Entry::Batch { batch, .. } if batch.base_offset >= range.end => return Break(()),
                Entry::Batch { batch, .. } if batch.last_offset() >= range.start => {
                    let _ = batch.for_each_record(|raw| _ = range.contains(&raw.offset).then(|| add(raw)));
                }
                _ => {}
            }
            Continue(())
        })?;
    }
    Ok(words::join(tallies.iter().map(|((_, noun), tally)| tally.describe(noun)), ", "))
}

/// A removal gives only an id, and the state before it has the name. Most ranges hold none, and need no replay.
struct EarlierState<'a> {
    log: &'a Log,
    replay: Option<Replay>,
}

impl EarlierState<'_> {
    fn before(&mut self, offset: Offset) -> Option<&Image> {
        if self.replay.is_none() {
            self.replay = Replay::near(self.log, offset - 1, Focus::NoPartitions).ok();
        }
        let replay = self.replay.as_mut()?;
        replay.advance(offset - 1, &mut ()).ok()?;
        Some(replay.image())
    }
}

#[derive(Default)]
struct Tally {
    count: u64,
    names: Vec<String>,
}

impl Tally {
    fn describe(&self, noun: &str) -> String {
        let (count, names) = (words::count(self.count, noun), words::join(self.names.iter().take(NAMES_SHOWN), ", "));
        match self.names.len() {
            0 => count,
            1..=NAMES_SHOWN => format!("{count} ({names})"),
            _ => format!("{count} ({names} and others)"),
        }
    }
}

// What operators care about most comes first.
const NAMED: u8 = 0;
const OTHER: u8 = 1;
const IDLE: u8 = 2;

fn noun(record_type: RecordType) -> (u8, &'static str) {
    use RecordType::*;
    match record_type {
        Topic => (NAMED, "new topic"),
        RemoveTopic => (NAMED, "deleted topic"),
        Config => (NAMED, "config change"),
        FeatureLevel | FormerFeatureLevel | RemoveFeatureLevel | KRaftVersion => (NAMED, "feature change"),
        RegisterBroker => (NAMED, "broker registration"),
        UnregisterBroker => (NAMED, "broker removal"),
        FenceBroker | UnfenceBroker | BrokerRegistrationChange => (NAMED, "broker change"),
        RegisterController | UnregisterController => (NAMED, "controller change"),
        AccessControl | AccessControlEntry | RemoveAccessControlEntry => (NAMED, "ACL change"),
        UserScramCredential | FormerUserScramCredential | RemoveUserScramCredential => (NAMED, "user change"),
        Voters => (NAMED, "voter change"),
        Partition => (OTHER, "new partition"),
        PartitionChange | ClearElr => (OTHER, "partition change"),
        ClientQuota => (OTHER, "quota change"),
        DelegationToken | FormerDelegationToken | RemoveDelegationToken => (OTHER, "token change"),
        ProducerIds => (OTHER, "producer-id block"),
        ZkMigrationState => (OTHER, "migration step"),
        LeaderChange => (OTHER, "election"),
        BeginTransaction | EndTransaction | AbortTransaction | SnapshotHeader | SnapshotFooter => (IDLE, "marker"),
        NoOp => (IDLE, "no-op"),
    }
}

/// Never a value, which could be a secret.
fn subject<'a>(record: &Record<'_>, before: impl FnOnce() -> Option<&'a Image>) -> Option<String> {
    Some(match record {
        Record::Topic(topic) => topic.name.to_string(),
        Record::RemoveTopic(removal) => match before().and_then(|image| image.topics.get(removal.topic_id)) {
            Some(topic) => topic.name.to_string(),
            None => format!("id {}", removal.topic_id),
        },
        Record::Config(config) => {
            let (resource_name, name) = (&*config.resource_name, &*config.name);
            let entry = ConfigEntry { resource_type: config.resource_type, resource_name, name, value: "" };
            format!("{name} of {}", entry.resource())
        }
        Record::FeatureLevel(feature) => format!("{} {}", feature.name, feature.feature_level),
        Record::RegisterBroker(broker) => broker.broker_id.to_string(),
        Record::UnregisterBroker(broker) => broker.broker_id.to_string(),
        Record::FenceBroker(broker) | Record::UnfenceBroker(broker) => broker.id.to_string(),
        Record::BrokerRegistrationChange(change) => change.broker_id.to_string(),
        Record::RegisterController(controller) => controller.controller_id.to_string(),
        Record::UnregisterController(controller) => controller.controller_id.to_string(),
        Record::AccessControlEntry(acl) => acl_in_words(acl),
        Record::RemoveAccessControlEntry(removal) => match before().and_then(|image| image.acls.get(&removal.id)) {
            Some(acl) => format!("removal of {}", acl_in_words(acl)),
            None => format!("removal of id {}", removal.id),
        },
        Record::UserScramCredential(user) => user.name.to_string(),
        Record::RemoveUserScramCredential(user) => user.name.to_string(),
        _ => return None,
    })
}
