//! Which releases can start on a directory, and what stands in the way of a chosen one.

use super::audit::Audit;
use super::health::unfinished_migration;
use super::settings::finding;
use super::{AtStart, Code, Finding, Severity, vendor};
use crate::copies::Survey;
use crate::record::MetadataVersion;
use crate::record::metadata::SupportedFeature;
use crate::record::version::METADATA_VERSION;
use crate::release::{self, Behaviour, Release};
use crate::state::{BrokerState, Image};
use crate::wire::NodeId;
use crate::words;

const MIGRATION_SWITCH: &str = "zookeeper.metadata.migration.enable";
const ZOOKEEPER_AUTHORIZER: &str = "kafka.security.authorizer.AclAuthorizer";

/// The levels that a release must support. `None` if the source does not show them.
fn levels(audit: &Audit) -> Option<Vec<(&str, i16)>> {
    let mut levels: Vec<_> = audit.levels.iter().map(|(name, level)| (name.as_str(), *level)).collect();
    if levels.iter().all(|(name, _)| *name != METADATA_VERSION) && vendor::declared(audit).is_none() {
        // Only a log from before 3.3 has brokers but no level.
        if !audit.is_whole || audit.image.brokers.is_empty() {
            return None;
        }
        levels.push((METADATA_VERSION, MetadataVersion::IMPLIED.0));
    }
    Some(levels)
}

fn describe(levels: impl IntoIterator<Item = (impl AsRef<str>, i16)>) -> String {
    let one = |(name, level): (_, i16)| match AsRef::<str>::as_ref(&name) {
        METADATA_VERSION => format!("{METADATA_VERSION} {}", MetadataVersion(level)),
        name => format!("{name} {level}"),
    };
    words::join(levels.into_iter().map(one), ", ")
}

/// Returns the releases that support the node's feature levels, if those are known.
pub fn check_node(
    survey: &Survey<'_>,
    audit: &Audit,
    target: Option<Release>,
    findings: &mut Vec<Finding>,
) -> Option<Vec<Release>> {
    if let Some(settings) = survey.settings().filter(|_| target.is_some_and(lacks_zookeeper)) {
        let blockers = [
            ("zookeeper.connect", settings.is_for_zookeeper(), "the broker is in ZooKeeper mode"),
            (MIGRATION_SWITCH, settings.is_true(MIGRATION_SWITCH), "the migration from ZooKeeper is still switched on"),
            (
                "authorizer.class.name",
                settings.get("authorizer.class.name") == Some(ZOOKEEPER_AUTHORIZER),
                "the authorizer keeps its ACLs in ZooKeeper",
            ),
        ];
        let blockers = blockers.into_iter().filter(|(_, blocks, _)| *blocks);
        findings.extend(blockers.map(|(key, _, message)| finding(settings, Code::BlockingSetting, key, message)));
    }
    let levels = levels(audit)?;
    let supporting = release::supporting(levels.iter().copied());
    if let Some(target) = target.filter(|target| !supporting.contains(target)) {
        let unsupported = describe(levels.iter().copied().filter(|(name, level)| !target.supports(name, *level)));
        let finding = Finding::new(Code::UnsupportedLevel, format!("Kafka {target} does not support {unsupported}"));
        let text = format!("Kafka {target} refuses to start");
        findings.push(if survey.is_only_broker() { finding } else { finding.predict(AtStart::Refuses, text) });
    } else if vendor::declared(audit).is_some() {
        return None;
    } else if supporting.is_empty() {
        findings.push(Finding::new(Code::NoKnownRelease, format!("no known release supports {}", describe(levels))));
    }
    Some(supporting)
}

fn lacks_zookeeper(release: Release) -> bool {
    !release.has(Behaviour::ZooKeeper)
}

pub fn check_cluster(image: &Image, voters: &[NodeId], target: Release, findings: &mut Vec<Finding>) {
    let migration = unfinished_migration(image).filter(|_| lacks_zookeeper(target));
    findings.extend(migration.map(|message| Finding::new(Code::BlockingSetting, message)));

    let level = target.newest;
    if image.metadata_version().is_some_and(|current| current >= level) {
        return;
    }
    let falls_short = |features: &[SupportedFeature<'_>]| {
        !features.iter().any(|feature| feature.name == METADATA_VERSION && feature.max_supported_version >= level.0)
    };
    let brokers = image.brokers.iter().filter(|(_, broker)| falls_short(&broker.registration.features));
    let controllers = image.controllers.iter().filter(|(_, controller)| falls_short(&controller.registration.features));
    let blockers: Vec<(String, bool)> = brokers
        .map(|(id, broker)| (format!("broker {id}"), broker.state() != BrokerState::Fenced))
        .chain(controllers.map(|(id, _)| (format!("controller {id}"), voters.contains(id))))
        .collect();
    for (is_active, who, severity) in
        [(false, "fenced or not voting", Severity::Warning), (true, "active", Severity::Note)]
    {
        let names = words::some_of(blockers.iter().filter(|(_, it)| *it == is_active).map(|(name, _)| name), 12);
        if !names.is_empty() {
            let message = format!("registered without support for {METADATA_VERSION} {level}, and {who}: {names}");
            findings.push(Finding::new(Code::BlockingRegistration, message).severity(severity));
        }
    }
}
