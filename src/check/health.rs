//! Findings about the state of the cluster at the end of the log.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::audit::Audit;
use super::{Code, Finding};
use crate::advice::CommandLine;
use crate::copies::Survey;
use crate::record::codes::{BROKER_CONFIG, MIGRATION_STATE};
use crate::state::{BrokerState, Health, Image, MIN_ISR, Partition};
use crate::wire::NodeId;
use crate::words::{self, SHOWN, Sample};

const UNCLEAN: &str = "unclean.leader.election.enable";
const LONG_REASSIGNMENT_MS: i64 = 3_600_000;

pub fn check(audit: &Audit, surveys: &[Survey<'_>], voters: &[NodeId], findings: &mut Vec<Finding>) {
    let image = &audit.image;
    let configured_min_isr = surveys.iter().filter_map(|survey| survey.settings()?.get(MIN_ISR)?.parse().ok()).max();
    let has_racks = image.brokers.keys().filter_map(|id| rack(image, *id)).collect::<BTreeSet<_>>().len() > 1;
    let mut lists: BTreeMap<&str, Sample> = BTreeMap::new();
    let mut add = |code: Code, item: &dyn Display| lists.entry(code.name()).or_default().add(|| item.to_string());
    let mut holders: foldhash::HashMap<NodeId, u64> = foldhash::HashMap::default();
    for topic in image.topics.iter() {
        let is_in_log = image.topic_config(&topic.name, MIN_ISR).is_some();
        let min_isr = configured_min_isr.filter(|_| !is_in_log).unwrap_or_else(|| image.min_isr(&topic.name));
        for partition in image.topics.partitions_of(topic) {
            partition.replicas().iter().for_each(|replica| *holders.entry(*replica).or_default() += 1);
            match Health::of(&partition, min_isr) {
                Health { offline: true, .. } => add(Code::OfflinePartitions, &partition),
                Health { under_min_isr: true, .. } => add(Code::UnderMinIsr, &partition),
                Health { under_replicated: true, reassigning: false, .. } => add(Code::UnderReplicated, &partition),
                _ => {}
            }
            if partition.is_recovering() {
                add(Code::RecoveringPartitions, &partition);
            }
            if let Some(reason) = partition.is_reassigning().then(|| why_stuck(audit, &partition)).flatten() {
                add(Code::StuckReassignment, &format_args!("{partition} ({reason})"));
            }
            if let Some(rack) = has_racks.then(|| only_rack(image, partition.replicas())).flatten() {
                add(Code::SingleRack, &format_args!("{partition} ({rack})"));
            }
        }
    }
    for (id, broker) in image.brokers.iter().filter(|(_, broker)| broker.state() == BrokerState::Fenced) {
        match holders.get(&broker.id()) {
            Some(count) => add(Code::FencedBroker, &format_args!("{id} ({})", words::count(count, "replica"))),
            None => add(Code::GhostBroker, &format_args!("{id} (fenced, without replicas)")),
        }
    }
    for (id, count) in BTreeMap::from_iter(holders).into_iter().filter(|(id, _)| !image.brokers.contains_key(id)) {
        add(Code::GhostBroker, &format_args!("{id} (not registered, with {})", words::count(count, "replica")));
    }
    let ghosts = image.controllers.keys().filter(|id| !voters.is_empty() && !voters.contains(id));
    ghosts.for_each(|id| add(Code::GhostController, id));
    for config in image.config_entries().filter(|it| it.name == UNCLEAN && it.value.trim().eq_ignore_ascii_case("true"))
    {
        add(Code::UncleanElectionEnabled, &config.resource());
    }
    let controllers = surveys.iter().filter_map(|survey| survey.settings()).filter(|it| it.is_controller());
    for settings in controllers.filter(|it| it.is_true(UNCLEAN) && image.config(BROKER_CONFIG, "", UNCLEAN).is_none()) {
        add(Code::UncleanElectionEnabled, &settings.path.display());
    }
    findings.extend(Code::all().filter_map(|code| Some(of_list(code, lists.get(code.name())?))));
    findings.extend(unfinished_migration(image).map(|message| Finding::new(Code::UnfinishedMigration, message)));
}

fn of_list(code: Code, list: &Sample) -> Finding {
    let count = |noun| words::count(list.count, noun);
    let lead = match code {
        Code::OfflinePartitions => format!("{} without a leader", count("partition")),
        Code::UnderMinIsr => format!("{} under {MIN_ISR}", count("partition")),
        Code::UnderReplicated => count("under-replicated partition"),
        Code::RecoveringPartitions => format!("{} still recovering", count("partition")),
        Code::StuckReassignment => count("stuck reassignment"),
        Code::SingleRack => format!("{} with all replicas in one rack", count("partition")),
        Code::FencedBroker => count("fenced broker"),
        Code::GhostBroker => count("ghost broker"),
        Code::GhostController => format!("{} registered but not voting", count("controller")),
        _ => "unclean elections are enabled for".into(),
    };
    let why = CommandLine::kraftlog("why").operand(list.first());
    let hint = code.next_step().replace("kraftlog why TOPIC-N", &why.to_string());
    Finding::new(code, format!("{lead}: {list}")).hint(hint)
}

fn rack(image: &Image, broker: NodeId) -> Option<&str> {
    image.brokers.get(&broker)?.rack().filter(|rack| !rack.is_empty())
}

fn only_rack<'a>(image: &'a Image, replicas: &[NodeId]) -> Option<&'a str> {
    let [first, others @ ..] = replicas else { return None };
    rack(image, *first)
        .filter(|first| !others.is_empty() && others.iter().all(|other| rack(image, *other) == Some(first)))
}

fn why_stuck(audit: &Audit, partition: &Partition<'_>) -> Option<String> {
    let is_gone = |id: &&NodeId| audit.image.brokers.get(id).is_none_or(|broker| broker.state() == BrokerState::Fenced);
    if let Some(broker) = partition.adding_replicas().iter().filter(|id| !partition.isr().contains(id)).find(is_gone) {
        return Some(format!("waits for broker {broker}"));
    }
    let age = audit.last?.timestamp - *audit.moving_since.get(&(partition.topic_id(), partition.index()))?;
    (age > LONG_REASSIGNMENT_MS).then(|| format!("running for {}", words::duration(age)))
}

pub fn unfinished_migration(image: &Image) -> Option<String> {
    let state = image
        .migration_state
        .map(|state| MIGRATION_STATE.name(state))
        .filter(|name| ["MIGRATION", "PRE_MIGRATION"].contains(&&**name))?;
    let behind = image.brokers.values().filter(|broker| broker.registration.is_migrating_zk_broker);
    Some(match words::some_of(behind.map(|broker| broker.id()), SHOWN) {
        brokers if brokers.is_empty() => format!("the migration from ZooKeeper is in the state {state}"),
        brokers => {
            format!("the migration from ZooKeeper is in the state {state}; still in ZooKeeper mode: broker {brokers}")
        }
    })
}
