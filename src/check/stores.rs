//! Findings about the key and trust stores that a node's TLS listeners name.

use std::collections::BTreeSet;
use std::path::Path;

use super::context::{Configured, Context, Member};
use super::{Code, Finding, Severity, settings, stored};
use crate::query::configs::InForce;

const KEY_STORE: &str = "ssl.keystore.location";
const TRUST_STORE: &str = "ssl.truststore.location";

pub fn check(context: &Context<'_>, member: &Member<'_>, in_force: Option<&InForce<'_>>, findings: &mut Vec<Finding>) {
    let Some(configured @ Configured { file, node }) = &member.configured else { return };
    // A broker connects to the controller listener without having it.
    let names = node.listeners.bound.iter().map(|listener| &listener.name).chain([&node.controller_listener]);
    let has_tls = |name: &&String| node.listeners.protocol_of(name).is_some_and(|protocol| protocol.ends_with("SSL"));
    let is_kafkas_own =
        |name: &&String| file.value(&file.key_for_listener(name, "ssl.engine.factory.class")) == Ok(None);
    let names: BTreeSet<&String> = names.filter(has_tls).filter(is_kafkas_own).collect();
    if node.is_controller && names.contains(&node.controller_listener) {
        findings.extend(no_key(configured));
    }
    if !member.is_at_home() {
        return;
    }

    let keys = names.iter().flat_map(|name| [KEY_STORE, TRUST_STORE].map(|key| file.key_for_listener(name, key)));
    for key in keys.collect::<BTreeSet<String>>() {
        if let Some(path) = file.get(&key).filter(|path| is_missing(path)) {
            let message = format!("{key} names {path}, which does not exist on this machine");
            findings.push(settings::finding(file, Code::MissingStore, &key, message).refuses());
        }
    }
    for entry in in_force.iter().flat_map(|in_force| &in_force.stored) {
        if [KEY_STORE, TRUST_STORE].iter().any(|key| entry.name.ends_with(key)) && is_missing(entry.value) {
            let message =
                format!("the stored {} names {}, which does not exist on this machine", entry.name, entry.value);
            let hint = format!("put the file back, or {}", stored::remove_offline(context, &[*entry]));
            let finding = Finding::new(Code::MissingStore, message).severity(Severity::Warning).hint(hint);
            findings.push(finding.starts("Kafka starts with the stores that its file names, which may be old ones"));
        }
    }
}

/// A relative path starts at Kafka's working directory, which we do not know.
fn is_missing(path: &str) -> bool {
    let path = Path::new(path.trim());
    path.is_absolute() && matches!(path.try_exists(), Ok(false))
}

fn no_key(Configured { file, node }: &Configured<'_>) -> Option<Finding> {
    let name = &node.controller_listener;
    let is_set = |key| file.value(&file.key_for_listener(name, key)) != Ok(None);
    if is_set(KEY_STORE) || is_set("ssl.keystore.key") {
        return None;
    }
    let finding = Finding::new(Code::MissingStore, format!("the listener {name} uses TLS, but has no key store"));
    let finding =
        finding.file(&file.path).hint(format!("set {KEY_STORE}, or give the listener a protocol without TLS"));
    Some(finding.unsure("Kafka may start, but no node can connect to this controller, and brokers then exit"))
}
