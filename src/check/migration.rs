//! Findings about a migration from ZooKeeper, and about the settings for one.

use super::context::{Context, Member};
use super::settings::finding;
use super::{Code, Finding};
use crate::config::ServerConfig;
use crate::config::server::MIGRATION;
use crate::record::codes::MIGRATION_STATE;
use crate::release::Behaviour;
use crate::release::keys::{self, Scope};
use crate::state::Image;
use crate::words::{self, SHOWN};

const NONE_RUNNING: &str = "no migration is running, so remove the ZooKeeper settings";

pub fn check_node(context: &Context<'_>, member: &Member<'_>, findings: &mut Vec<Finding>) {
    let Some(config) = member.survey.settings() else { return };
    if drops_zookeeper(context) {
        findings.extend(blocking_setting(context, config));
    } else if config.is_controller() && config.is_true(MIGRATION) {
        findings.extend(migrating_controller(context, member, config));
    }
}

pub fn check_cluster(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let Some(image) = context.state() else { return };
    let Some(message) = unfinished_migration(image) else { return };
    findings.push(Finding::new(Code::UnfinishedMigration, &message).hint(migration_hint(image)));
    if drops_zookeeper(context) {
        findings.push(Finding::new(Code::BlockingSetting, message).hint(finish_first(image)));
    }
}

fn drops_zookeeper(context: &Context<'_>) -> bool {
    context.target.is_some_and(|target| !target.has(Behaviour::ZooKeeper))
}

fn finish_first(image: &Image) -> String {
    format!("finish the migration on Kafka 3.9 first. For now, {}", migration_hint(image))
}

fn blocking_setting(context: &Context<'_>, config: &ServerConfig) -> Option<Finding> {
    if config.is_for_zookeeper() {
        let finding = finding(config, Code::BlockingSetting, "zookeeper.connect", "the broker is in ZooKeeper mode");
        return Some(finding.hint("migrate the cluster to KRaft on Kafka 3.9 first"));
    }
    if !config.is_true(MIGRATION) {
        return None;
    }
    let image = &context.latest.image;
    let hint = if unfinished_migration(image).is_some() { finish_first(image) } else { NONE_RUNNING.into() };
    let message = "the migration from ZooKeeper is still switched on";
    Some(finding(config, Code::BlockingSetting, MIGRATION, message).hint(hint))
}

fn migrating_controller(context: &Context<'_>, member: &Member<'_>, config: &ServerConfig) -> Option<Finding> {
    let refusals = member.candidates.refusals(|release| keys::find(Scope::Broker, MIGRATION, release).map(drop));
    let ((), heeding) = refusals.first()?;
    let has_migrated = |image: &Image| image.migration_state.is_some_and(|state| MIGRATION_STATE.name(state) != "NONE");
    if context.latest.last.is_none() || context.state().is_none_or(has_migrated) {
        let message = "the controller connects to ZooKeeper, which is not checked";
        let hint = format!("make sure that ZooKeeper runs. Once the migration is over, remove {MIGRATION}");
        let finding = finding(config, Code::IndirectSettings, MIGRATION, message).hint(hint);
        return heeding.contains(&member.candidates.likeliest()).then_some(finding);
    }
    let message = format!("{MIGRATION} is on, but this cluster began in KRaft mode");
    let finding = finding(config, Code::BadSetting, MIGRATION, message).hint(NONE_RUNNING);
    let finding = member.candidates.refused_by(heeding, finding)?;
    if context.voters.len() > 1 && member.candidates.expects_one_of(heeding) {
        return Some(
            finding.unsure("the controller exits when it becomes the leader, or if ZooKeeper does not answer"),
        );
    }
    Some(finding)
}

fn unfinished_migration(image: &Image) -> Option<String> {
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

fn migration_hint(image: &Image) -> &'static str {
    let is_copied = image.migration_state.is_some_and(|state| MIGRATION_STATE.name(state) == "MIGRATION");
    if !is_copied {
        "move no broker yet: nothing has been copied from ZooKeeper. The copy begins once every broker runs with \
         zookeeper.metadata.migration.enable and can reach the controllers"
    } else if image.topics.len() == 0 {
        "move no broker: the migration copied no topic, so a broker in KRaft mode would set all its partitions aside. \
         If the cluster has topics, correct zookeeper.connect on the controllers, and begin the migration anew"
    } else if image.brokers.values().any(|broker| broker.registration.is_migrating_zk_broker) {
        Code::UnfinishedMigration.next_step()
    } else {
        "every broker is in KRaft mode, so restart the controllers without zookeeper.metadata.migration.enable"
    }
}
