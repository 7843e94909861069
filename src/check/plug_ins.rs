//! Findings about the classes that a configuration names. Kafka exits if it cannot load one.

use super::{Code, Finding, Severity, settings};
use crate::advice::nearest;
use crate::config::ServerConfig;
use crate::release::classes::{BUILT_IN, is_in_kafkas_package};
use crate::release::keys;

pub fn check(config: &ServerConfig, findings: &mut Vec<Finding>) {
    for (key, _) in config.known().filter(|(key, _)| keys::names_classes(key)) {
        findings.extend(config.list(key).into_iter().find_map(|class| of_class(config, key, class)));
    }
}

/// `None` for one of Kafka's own. The name is not repeated, since a lost line end can put a password into it.
pub fn of_class(config: &ServerConfig, key: &str, class: &str) -> Option<Finding> {
    if BUILT_IN.contains(&class) {
        return None;
    }
    if !is_in_kafkas_package(class) {
        let finding = Finding::new(Code::IndirectSettings, format!("{key} names a plug-in, which is not checked"));
        return Some(finding.file(&config.path).hint("make sure that Kafka's class path has the plug-in"));
    }
    let message = format!("{key} names a class in Kafka's own packages that kraftlog does not know");
    let finding = settings::finding(config, Code::BadSetting, key, message).severity(Severity::Warning);
    let finding = finding.unsure("Kafka exits, unless its class path has that class");
    Some(match nearest_built_in(class) {
        Some(meant) => finding.hint(format!("correct the name. Did you mean {meant}?")),
        None => finding,
    })
}

/// The packages are much alike, so only the last part of each name is compared.
fn nearest_built_in(class: &str) -> Option<&'static str> {
    fn last_part(class: &str) -> &str {
        class.rsplit('.').next().unwrap_or(class)
    }
    let meant = nearest(last_part(class), BUILT_IN.iter().copied().map(last_part))?;
    BUILT_IN.iter().copied().find(|known| last_part(known) == meant)
}
