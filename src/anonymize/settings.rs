//! Stand-ins for the keys and values of configs, be they stored in the metadata or set in a file.

use super::StandIns;
use super::stand_ins::Sort;
use super::vocabulary::is_kafkas;
use crate::config::{has_blank, jaas};
use crate::record::secret::is_secret_config;
use crate::release::Kind;
use crate::release::keys::{self, Key, Scope};
use crate::words;

const KAFKAS_PACKAGES: [&str; 2] = ["org.apache.kafka.", "kafka."];

impl StandIns {
    /// Word by word, since a plug-in's key or a listener's can hold a name.
    pub(super) fn config_key(&mut self, key: &str) -> String {
        words::join(key.split('.').map(|part| self.unless_kafkas(part)), ".")
    }

    /// `resource_type` is that of a Config record.
    pub(super) fn config_value(&mut self, resource_type: i8, key: &str, value: &str) -> String {
        let definitions = Scope::of(resource_type).map_or(&[][..], |scope| keys::history(scope, key));
        let name = definitions.first().map_or(key, |definition| definition.name);
        match name {
            _ if value.trim().is_empty() => value.to_owned(),
            // It is still a variable, so `check` still knows that it cannot judge it.
            _ if has_blank(value) => format!("${{{}}}", self.secret(value)),
            "sasl.jaas.config" => self.login(value),
            // The authorizer and the providers define these keys, so the table lacks them.
            "super.users" => self.each(value, ';', Self::principal),
            _ if name.starts_with("config.providers.") && name.ends_with(".class") => {
                self.each(value, ',', Self::class)
            }
            _ if is_secret_config(resource_type, key, value) => self.secret(value),
            _ if definitions.iter().any(|definition| is_impersonal(definition, value.trim())) => value.to_owned(),
            "listeners" | "advertised.listeners" => self.each(value, ',', Self::listener),
            "controller.quorum.voters" => self.each(value, ',', Self::voter),
            "controller.quorum.bootstrap.servers" | "zookeeper.connect" | "max.connections.per.ip.overrides" => {
                self.each(value, ',', Self::listener)
            }
            "listener.security.protocol.map" => {
                self.each(value, ',', |it, pair| it.each(pair, ':', Self::unless_kafkas))
            }
            "broker.rack" => self.each(value, ',', |it, rack| it.of(Sort::Rack, rack)),
            _ if name.starts_with("errors.deadletterqueue.topic.name") => self.of(Sort::Topic, value),
            _ if [".dir", ".dirs", ".location", ".file", ".path"].iter().any(|ending| name.ends_with(ending)) => {
                self.each(value, ',', Self::path_text)
            }
            _ if keys::names_classes(name) => self.each(value, ',', Self::class),
            _ => self.each(value, ',', Self::unless_kafkas),
        }
    }

    /// Replaces each item of a list, and keeps the spaces around it.
    fn each(&mut self, list: &str, separator: char, replace: impl Fn(&mut Self, &str) -> String) -> String {
        let items = list.split(separator).map(|item| {
            let (before, rest) = item.split_at(item.len() - item.trim_start().len());
            let (core, after) = rest.split_at(rest.trim_end().len());
            format!("{before}{}{after}", replace(self, core))
        });
        words::join(items, &separator.to_string())
    }

    /// `NAME://HOST:PORT`, with or without the name.
    fn listener(&mut self, text: &str) -> String {
        match text.split_once("://") {
            Some((name, address)) => format!("{}://{}", self.unless_kafkas(name), self.address(address)),
            None => self.address(text),
        }
    }

    /// `ID@HOST:PORT`.
    fn voter(&mut self, text: &str) -> String {
        match text.split_once('@').filter(|(id, _)| id.parse::<i32>().is_ok()) {
            Some((id, address)) => format!("{id}@{}", self.listener(address)),
            None => self.listener(text),
        }
    }

    fn address(&mut self, text: &str) -> String {
        let Some((host, port)) = text.rsplit_once(':').filter(|(_, port)| port.parse::<i32>().is_ok()) else {
            return self.of(Sort::Host, text);
        };
        match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(host) => format!("[{}]:{port}", self.of(Sort::Host, host)),
            None => format!("{}:{port}", self.of(Sort::Host, host)),
        }
    }

    /// It still shows whether the class is Kafka's or a plug-in.
    fn class(&mut self, class: &str) -> String {
        let package = KAFKAS_PACKAGES.into_iter().find(|package| class.starts_with(package)).unwrap_or_default();
        format!("{package}{}", self.unless_kafkas(&class[package.len()..]))
    }

    /// Keeps only who logs in, which decides what the ACLs allow.
    fn login(&mut self, text: &str) -> String {
        let Ok(entry) = jaas::parse(text) else { return self.secret(text) };
        let user = entry.options.get("username").map(|name| self.of(Sort::User, name));
        let user = user.map(|name| format!(" username=\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"")));
        format!("{} required{} secrets=\"{}\";", self.class(&entry.module), user.unwrap_or_default(), self.secret(text))
    }
}

/// Whether the value is a number, a version or a list of replicas, and its key is one for such values.
fn is_impersonal(key: &Key, value: &str) -> bool {
    let has_only = |others: &str| value.chars().all(|it| it.is_ascii_digit() || others.contains(it));
    match key.kind {
        Kind::Short | Kind::Int | Kind::Long | Kind::Double => value.parse::<f64>().is_ok() || key.check(value).is_ok(),
        Kind::String if key.name.ends_with(".version") => has_only(".-IV") || is_kafkas(value),
        Kind::List if key.name.ends_with(".throttled.replicas") => has_only(":, "),
        _ => false,
    }
}
