//! The calls of kafka-configs.sh, for configs, quotas and SCRAM credentials.

use super::topics::fits_creation;
use super::{Script, fits_an_argument, tool};
use crate::advice::CommandLine;
use crate::advice::kafka_configs::{self, entity_type};
use crate::edit::format::meta::escape;
use crate::export::changes::ConfigChanges;
use crate::export::remarks::Remark;
use crate::query::configs::decides_deletion;
use crate::record::Secrets;
use crate::record::codes::{BROKER_CONFIG, SCRAM_MECHANISM, TOPIC_CONFIG};
use crate::record::secret::is_secret_config;
use crate::release::Behaviour;
use crate::release::keys::{self, Scope};
use crate::state::{Change, ConfigEntry, Entity, Quota};
use crate::wire::NodeId;
use crate::words;

const CLIENT_QUOTAS: [&str; 4] =
    ["producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"];
const ADDRESS_QUOTA: &str = "connection_creation_rate";

impl<'a> Script<'_, 'a> {
    pub(super) fn configs(&mut self) {
        // A topic gets its own retention before the brokers' default changes, and falls back on that only afterwards.
        // So no topic is left, even for a moment, with a default that was not meant for it.
        let falls_back =
            |values: &ConfigChanges<'_>| values.iter().any(|(key, it)| it.is_none() && decides_deletion(key));
        let mut resources: Vec<_> = self.changes.configs.iter().collect();
        resources.sort_by_key(|((resource_type, name), values)| match *resource_type {
            TOPIC_CONFIG if falls_back(values) => 4,
            TOPIC_CONFIG => 0,
            BROKER_CONFIG if name.is_empty() => 2,
            _ if falls_back(values) => 3,
            _ => 1,
        });
        self.begin("Configs");
        for (&(resource_type, name), values) in resources {
            let mut values = values.clone();
            if resource_type == TOPIC_CONFIG && self.changes.new_topics.contains_key(name) {
                values.retain(|key, value| value.is_some_and(|value| !fits_creation(key, value)));
            }
            self.configure(resource_type, name, values);
        }
    }

    /// In one call, so that Kafka judges and applies the values together.
    fn configure(&mut self, resource_type: i8, resource_name: &'a str, mut values: ConfigChanges<'a>) {
        let entry = |name| ConfigEntry { resource_type, resource_name, name, value: "" };
        let is_all_brokers = resource_type == BROKER_CONFIG && resource_name.is_empty();
        let entity_type = entity_type(resource_type).filter(|_| is_all_brokers || fits_an_argument(resource_name));
        values.retain(|key, _| {
            let is_possible = entity_type.is_some() && kafka_configs::is_key(key);
            if !is_possible {
                self.remarks.add(Remark::BeyondTools, Entity::Config(entry(*key)).label());
            }
            is_possible
        });
        let Some(entity_type) = entity_type.filter(|_| !values.is_empty()) else { return };
        if resource_type == BROKER_CONFIG {
            if !self.restate_hidden(resource_name, &mut values) {
                return self.remarks.add(Remark::NeedsSecret, format!("the configs of {}", entry("").resource()));
            }
            self.brokers.extend(resource_name.parse::<NodeId>());
        }

        let mut command = kafka_configs::for_entity(alter(), entity_type, resource_name);
        let deleted = words::join(values.iter().filter(|(_, value)| value.is_none()).map(|(key, _)| key), ",");
        if !deleted.is_empty() {
            command = command.option("--delete-config", deleted);
        }
        let added: Vec<(&str, &str)> = values.iter().filter_map(|(key, value)| Some((*key, (*value)?))).collect();
        // Other users of the machine can see a command line.
        let has_secret = added.iter().any(|(key, value)| is_secret_config(resource_type, key, value));
        match kafka_configs::pairs(&added) {
            _ if added.is_empty() => self.call(&command),
            Some(pairs) if !has_secret => self.call(&command.option("--add-config", pairs)),
            _ => {
                let lines: String = added.iter().map(|(key, value)| format!("{key}={}\n", escape(value))).collect();
                self.call_with_file(command, "--add-config-file", &lines);
            }
        }
    }

    /// An old tool writes all of a broker's configs anew, so it needs those whose values Kafka will not show it.
    /// Returns false if that would print a secret.
    fn restate_hidden(&self, broker: &str, values: &mut ConfigChanges<'a>) -> bool {
        let request = self.changes.request;
        if !self.changes.release.has(Behaviour::ConfigsToolRewritesBroker) {
            return true;
        }
        for (key, value) in request.present.settings(BROKER_CONFIG, broker).into_iter().flatten() {
            let is_secret = is_secret_config(BROKER_CONFIG, key, value);
            let is_hidden = is_secret || !keys::is_known(Scope::Broker, key);
            if is_hidden && !values.contains_key(key.as_str()) {
                if is_secret && request.secrets == Secrets::Hide {
                    return false;
                }
                values.insert(key, Some(value));
            }
        }
        true
    }

    pub(super) fn held_configs(&mut self) {
        self.begin("These could delete messages. To make such a change, remove the # before its line.");
        for (entry, value) in &self.changes.held_configs {
            let command = kafka_configs::for_entity(alter(), "topics", entry.resource_name);
            match value.map(|value| kafka_configs::pairs(&[(entry.name, value.trim())])) {
                None => self.suggest(&command.option("--delete-config", entry.name)),
                Some(Some(pair)) => self.suggest(&command.option("--add-config", pair)),
                Some(None) => self.remarks.add(Remark::BeyondTools, Entity::Config(*entry).label()),
            }
        }
    }

    pub(super) fn quotas(&mut self) {
        self.begin("Quotas");
        for (entity, values) in &self.changes.quotas {
            let is_address = entity.iter().any(|(kind, _)| kind == "ip");
            let known_keys: &[&str] = if is_address { &[ADDRESS_QUOTA] } else { &CLIENT_QUOTAS };
            let command = entity.iter().try_fold(alter(), |command, (kind, name)| {
                let entity_type = match kind.as_str() {
                    "user" => "users",
                    "client-id" => "clients",
                    "ip" => "ips",
                    _ => return None,
                };
                // The tool takes an empty name for the default.
                let is_possible = name.as_deref().is_none_or(fits_an_argument);
                is_possible
                    .then(|| kafka_configs::for_entity(command, entity_type, name.as_deref().unwrap_or_default()))
            });
            let (mut added, mut deleted) = (Vec::new(), Vec::new());
            for (key, value) in values {
                let is_possible = command.is_some() && known_keys.contains(key) && value.is_none_or(f64::is_finite);
                match value {
                    _ if !is_possible => {
                        let label = Entity::Quota(Quota { entity, key, value: 0.0 }).label();
                        self.remarks.add(Remark::BeyondTools, format!("quota {label}"));
                    }
                    Some(value) => added.push(format!("{key}={value}")),
                    None => deleted.push(key.to_string()),
                }
            }
            let Some(mut command) = command.filter(|_| added.len() + deleted.len() > 0) else { continue };
            for (flag, items) in [("--delete-config", deleted), ("--add-config", added)] {
                if !items.is_empty() {
                    command = command.option(flag, items.join(","));
                }
            }
            self.call(&command);
        }
    }

    pub(super) fn logins(&mut self) {
        self.begin("Users. To set a password, put it in place of PASSWORD and remove the # before the line.");
        for change in &self.changes.logins {
            let label = change.latest().label();
            let Entity::User(user) = change.latest() else {
                self.remarks.add(Remark::Token, label);
                continue;
            };
            let command = kafka_configs::for_entity(alter(), "users", &user.name);
            let mechanism = SCRAM_MECHANISM.name(user.mechanism);
            match change {
                _ if !fits_an_argument(&user.name) => self.remarks.add(Remark::BeyondTools, format!("user {label}")),
                Change::Removed(_) => self.call(&command.option("--delete-config", mechanism)),
                _ => {
                    let credential = format!("{mechanism}=[iterations={},password=PASSWORD]", user.iterations);
                    self.suggest(&command.option("--add-config", credential));
                    self.remarks.add(Remark::Password, label);
                }
            }
        }
    }
}

fn alter() -> CommandLine {
    tool("kafka-configs.sh").fixed("--alter")
}
