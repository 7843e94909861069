//! Findings about the state of the cluster at the end of the log.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use serde_json::{Value, json};

use super::audit::Audit;
use super::commands::{Commands, election, set_config, unregister_broker};
use super::{Code, Finding};
use crate::advice::CommandLine;
use crate::config::{StaticDefaults, UNCLEAN_ELECTIONS};
use crate::copies::Survey;
use crate::record::codes::BROKER_CONFIG;
use crate::release::{METADATA_VERSION, MetadataVersion};
use crate::state::{BrokerState, Health, Image, MIN_ISR, Partition};
use crate::wire::NodeId;
use crate::words::{self, SHOWN, Sample};

const LONG_REASSIGNMENT_MS: i64 = 3_600_000;

pub fn check(
    audit: &Audit,
    surveys: &[Survey<'_>],
    voters: &[NodeId],
    commands: &Commands<'_>,
    findings: &mut Vec<Finding>,
) {
    let image = &audit.image;
    let configured_min_isr = StaticDefaults::of(surveys.iter().filter_map(Survey::settings)).min_isr;
    let has_racks = image.brokers.keys().filter_map(|id| rack(image, *id)).collect::<BTreeSet<_>>().len() > 1;
    let mut lists: BTreeMap<&str, Sample> = BTreeMap::new();
    let mut add = |code: Code, item: &dyn Display| lists.entry(code.name()).or_default().add(|| item.to_string());
    let mut holders: foldhash::HashMap<NodeId, u64> = foldhash::HashMap::default();
    let mut case = Case::default();
    for topic in image.topics.iter() {
        let is_in_log = image.topic_config(&topic.name, MIN_ISR).is_some();
        let min_isr = configured_min_isr.filter(|_| !is_in_log).unwrap_or_else(|| image.min_isr(&topic.name));
        for partition in image.topics.partitions_of(topic) {
            partition.replicas().iter().for_each(|replica| *holders.entry(*replica).or_default() += 1);
            match Health::of(&partition, min_isr) {
                Health { offline: true, .. } => {
                    add(Code::OfflinePartitions, &partition);
                    if is_never_elected(image, &partition) {
                        add(Code::NeverElected, &partition);
                        if case.elections.len() < SHOWN {
                            case.elections.push(election(&topic.name, partition.index(), partition.isr()[0]));
                        }
                    }
                }
                Health { under_min_isr: true, .. } => add(Code::UnderMinIsr, &partition),
                Health { under_replicated: true, reassigning: false, .. } => add(Code::UnderReplicated, &partition),
                _ => {}
            }
            if partition.replicas().len() < min_isr {
                case.has_too_few_replicas = true;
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
    // A broker that is stopped is fenced too, so only one that stays away from a running cluster is a ghost.
    let is_cluster_up = image.brokers.values().any(|broker| broker.state() != BrokerState::Fenced);
    let is_at_hand = |id: &NodeId| surveys.iter().any(|survey| survey.node.id() == Some(*id));
    // A broker's own copy ends when it stops, so it cannot show that the broker stayed away.
    let latest = surveys.iter().map(Survey::reach).max();
    let is_witness = |id: &NodeId| surveys.iter().any(|it| it.node.id() == Some(*id) && Some(it.reach()) == latest);
    for (id, broker) in image.brokers.iter().filter(|(_, broker)| broker.state() == BrokerState::Fenced) {
        match holders.get(&broker.id()) {
            Some(count) => add(Code::FencedBroker, &format_args!("{id} ({})", words::count(count, "replica"))),
            None if is_cluster_up && !is_witness(id) && !voters.contains(id) => {
                case.idle_broker.get_or_insert(*id);
                add(Code::GhostBroker, &format_args!("{id} (fenced, without replicas)"));
            }
            None => {}
        }
    }
    for (id, count) in
        BTreeMap::from_iter(holders).into_iter().filter(|(id, _)| !image.brokers.contains_key(id) && !is_at_hand(id))
    {
        case.has_unregistered_holder = true;
        add(Code::GhostBroker, &format_args!("{id} (not registered, with {})", words::count(count, "replica")));
    }
    let ghosts = image.controllers.keys().filter(|id| !voters.is_empty() && !voters.contains(id));
    case.ghost_controllers = ghosts.copied().collect();
    case.ghost_controllers.iter().for_each(|id| add(Code::GhostController, id));
    for config in image.config_entries().filter(|it| it.name == UNCLEAN_ELECTIONS && it.is_true()) {
        case.unclean_switch.get_or_insert_with(|| set_config(&config, "false"));
        add(Code::UncleanElectionEnabled, &config.resource());
    }
    if image.config(BROKER_CONFIG, "", UNCLEAN_ELECTIONS).is_none() {
        let controllers = surveys.iter().filter_map(Survey::settings).filter(|it| it.is_controller());
        for settings in controllers.filter(|it| it.is_true(UNCLEAN_ELECTIONS)) {
            add(Code::UncleanElectionEnabled, &settings.path.display());
        }
    }
    let offline = lists.get(Code::OfflinePartitions.name()).map_or(0, |list| list.count);
    for (code, list) in Code::all().filter_map(|code| Some((code, lists.get(code.name())?))) {
        let finding = of_list(code, list, offline);
        findings.push(match case.hint(code, image, commands) {
            Some(hint) => finding.hint(hint),
            None => finding,
        });
    }
}

/// What decides the advice, where a code's usual next step does not fit every case.
#[derive(Default)]
struct Case {
    has_too_few_replicas: bool,
    /// The first ghost broker that has no replica.
    idle_broker: Option<NodeId>,
    has_unregistered_holder: bool,
    ghost_controllers: Vec<NodeId>,
    /// The rows that give the first few partitions which are never elected a leader.
    elections: Vec<Value>,
    /// What turns off the first stored setting that allows unclean elections.
    unclean_switch: Option<CommandLine>,
}

impl Case {
    fn hint(&self, code: Code, image: &Image, commands: &Commands<'_>) -> Option<String> {
        match code {
            Code::UnderMinIsr if self.has_too_few_replicas => Some(format!(
                "some topics have fewer replicas in all than {MIN_ISR}: lower it for them, or add replicas. For the \
                 others, bring back the missing replicas' brokers"
            )),
            Code::NeverElected => Some(format!(
                "before the brokers start, make a replica that is in sync the leader: {}; then check again",
                commands.offline_edit(self.elections.clone())
            )),
            Code::UncleanElectionEnabled => {
                self.unclean_switch.as_ref().map(|command| format!("{}: `{command}`", code.next_step()))
            }
            Code::GhostBroker => Some(self.ghost_broker_hint()),
            Code::GhostController => Some(self.ghost_controller_hint(image, commands)),
            _ => None,
        }
    }

    fn ghost_broker_hint(&self) -> String {
        let mut steps = Vec::new();
        if let Some(id) = self.idle_broker {
            steps.push(format!("if a fenced one is gone for good, remove it as in `{}`", unregister_broker(id)));
        }
        if self.has_unregistered_holder {
            steps.push("start one that holds replicas, or move them off it with kafka-reassign-partitions.sh".into());
        }
        steps.join("; ")
    }

    fn ghost_controller_hint(&self, image: &Image, commands: &Commands<'_>) -> String {
        let level = MetadataVersion::CONTROLLER_REMOVAL;
        let if_gone = "if it is new, add it to the voters. If it is gone for good,";
        if image.metadata_version() >= Some(level) {
            let unregister = CommandLine::new("kafka-cluster.sh unregister-controller");
            let unregister = unregister.fixed("--bootstrap-server HOST:PORT").option("--id", self.ghost_controllers[0]);
            return format!("{if_gone} remove it as in `{unregister}`");
        }
        let removals = self
            .ghost_controllers
            .iter()
            .map(|id| json!({"type": "UnregisterController", "data": {"controllerId": id}}));
        let raise = json!({"type": "FeatureLevel", "data": {"name": METADATA_VERSION, "featureLevel": level.0}});
        format!(
            "{if_gone} it does no harm until {METADATA_VERSION} is raised. Kafka removes it only from level {level} on, \
             and will not raise the level past it. So once all other nodes have run Kafka 4.4, stop the controllers and \
             do both at once: `{}`",
            commands.produce([raise].into_iter().chain(removals))
        )
    }
}

/// A first registration counts as a return from a crash, and without a leader there is no last known one to elect.
fn is_never_elected(image: &Image, partition: &Partition<'_>) -> bool {
    let isr = partition.isr();
    image.has_elr()
        && !isr.is_empty()
        && partition.last_known_elr().is_empty()
        && isr.iter().all(|id| !image.brokers.contains_key(id))
}

/// `offline` is the number of partitions without a leader.
fn of_list(code: Code, list: &Sample, offline: usize) -> Finding {
    let count = |noun| words::count(list.count, noun);
    let lead = match code {
        Code::OfflinePartitions => format!("{} without a leader", count("partition")),
        Code::NeverElected => format!("{} that no broker can come to lead", count("partition")),
        // The total includes the offline partitions, as that of `status` does.
        Code::UnderMinIsr if offline > 0 => {
            format!("{} under {MIN_ISR}, of which these have a leader", words::count(list.count + offline, "partition"))
        }
        Code::UnderMinIsr => format!("{} under {MIN_ISR}", count("partition")),
        Code::UnderReplicated => format!("{} that can still be written", count("under-replicated partition")),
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
