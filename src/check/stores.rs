//! Findings about the key and trust stores that a node's TLS listeners name.

use std::collections::BTreeSet;
use std::path::Path;

use super::context::{Configured, Context, Member, is_at_home};
use super::{Code, Finding, Severity, settings, stored};
use crate::config::ServerConfig;
use crate::files::SourceFile;
use crate::query::configs::InForce;

const KEY_STORE: &str = "keystore";
const STORES: [&str; 2] = [KEY_STORE, "truststore"];

pub fn check(context: &Context<'_>, member: &Member<'_>, in_force: Option<&InForce<'_>>, findings: &mut Vec<Finding>) {
    let Some(configured @ Configured { file, node }) = &member.configured else { return };
    // A broker connects to the controller listener without having it.
    let names = node.listeners.bound.iter().map(|listener| &listener.name).chain([&node.controller_listener]);
    let has_tls = |name: &&String| node.listeners.protocol_of(name).is_some_and(|protocol| protocol.ends_with("SSL"));
    let is_kafkas_own =
        |name: &&String| file.value(&file.key_for_listener(name, "ssl.engine.factory.class")) == Ok(None);
    let names: BTreeSet<&String> = names.filter(has_tls).filter(is_kafkas_own).collect();
    // Listeners often share their settings, and so their faults.
    let misfits: BTreeSet<(String, String)> = names.iter().flat_map(|name| misfits(file, name)).collect();
    for (key, fault) in &misfits {
        findings.push(settings::finding(file, Code::BadSetting, key, format!("{key} {fault}")).refuses());
    }
    findings.extend(names.iter().filter_map(|name| no_key(configured, name)));
    if !is_at_home(member.survey.node) {
        return;
    }

    let stores = names.iter().flat_map(|name| STORES.map(|store| Store::of(file, name, store)));
    let unusable: BTreeSet<(String, String)> = stores.filter_map(|store| store.unusable()).collect();
    for (key, fault) in &unusable {
        findings.push(settings::finding(file, Code::MissingStore, key, format!("{key} {fault}")).refuses());
    }
    for entry in in_force.iter().flat_map(|in_force| &in_force.stored) {
        if entry.name.ends_with("store.location") && is_missing(entry.value) {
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

/// The settings of one listener's key store or trust store.
struct Store<'a> {
    config: &'a ServerConfig,
    listener: &'a str,
    name: &'static str,
}

impl<'a> Store<'a> {
    fn of(config: &'a ServerConfig, listener: &'a str, name: &'static str) -> Self {
        Self { config, listener, name }
    }

    /// Such as `ssl.keystore.location` for `location`, or the listener's own form of that key.
    fn key(&self, part: &str) -> String {
        self.config.key_for_listener(self.listener, &format!("ssl.{}.{part}", self.name))
    }

    fn has(&self, part: &str) -> bool {
        self.config.value(&self.key(part)) != Ok(None)
    }

    /// `None` if it is unknown.
    fn format(&self) -> Option<&'a str> {
        Some(self.config.value(&self.key("type")).ok()?.unwrap_or("JKS"))
    }

    /// A key that does not go with the others, and why.
    fn misfit(&self) -> Option<(String, String)> {
        let is_pem = self.format()? == "PEM";
        let inline = if self.name == KEY_STORE { "key" } else { "certificates" };
        let (location, password) = (self.has("location"), self.has("password"));
        let (part, fault) = if self.has(inline) && !is_pem {
            (inline, format!("needs {}=PEM", self.key("type")))
        } else if self.has(inline) && location {
            (inline, format!("cannot be set together with {}", self.key("location")))
        } else if password && is_pem {
            ("password", "cannot be set for a store in the PEM format".into())
        } else if password && !location {
            ("password", format!("is set, but {} is not", self.key("location")))
        } else if location && !password && !is_pem && self.name == KEY_STORE {
            ("location", format!("is set, but {} is not", self.key("password")))
        } else {
            return None;
        };
        Some((self.key(part), fault))
    }

    /// The key that names a file which Kafka cannot load, and why.
    fn unusable(&self) -> Option<(String, String)> {
        let key = self.key("location");
        let path = self.config.get(&key)?;
        if is_missing(path) {
            return Some((key, format!("names {path}, which does not exist on this machine")));
        }
        // Java reads either of these formats under both names.
        let is_binary = ["JKS", "PKCS12"].contains(&self.format()?.to_uppercase().as_str());
        if is_binary && !may_be_binary_store(Path::new(path)) {
            let type_key = self.key("type");
            return Some((
                key,
                format!("names {path}, which is no JKS or PKCS12 file; a PEM file needs {type_key}=PEM"),
            ));
        }
        None
    }
}

/// True also for a file that we cannot find or read.
fn may_be_binary_store(path: &Path) -> bool {
    const JKS_START: u8 = 0xfe;
    const PKCS12_START: u8 = 0x30;
    if !path.is_absolute() || !path.is_file() {
        return true;
    }
    match SourceFile::open(path).ok().and_then(|file| file.read_small().ok()) {
        Some(bytes) => matches!(bytes.first(), Some(&JKS_START | &PKCS12_START)),
        None => true,
    }
}

fn misfits(config: &ServerConfig, listener: &str) -> Vec<(String, String)> {
    STORES.iter().filter_map(|store| Store::of(config, listener, store).misfit()).collect()
}

/// Only the listeners on which the nodes depend are judged.
fn no_key(Configured { file, node }: &Configured<'_>, name: &str) -> Option<Finding> {
    let store = Store::of(file, name, KEY_STORE);
    if store.has("location") || store.has("key") {
        return None;
    }
    let finding = Finding::new(Code::MissingStore, format!("the listener {name} uses TLS, but has no key store"));
    let hint = format!("set {}, or give the listener a protocol without TLS", store.key("location"));
    let finding = finding.file(&file.path).hint(hint);
    if node.is_broker && name == node.listeners.inter_broker_name {
        Some(finding.refuses())
    } else if node.is_controller && name == node.controller_listener {
        Some(finding.unsure("Kafka may start, but no node can connect to this controller, and brokers then exit"))
    } else {
        None
    }
}
