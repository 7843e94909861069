//! Registrations that would keep `metadata.version` from being raised after a move to the release of `--upgrade-to`.

use serde_json::{Value, json};

use super::commands::unregister_broker;
use super::context::Context;
use super::{Code, Finding, Severity};
use crate::record::metadata::SupportedFeature;
use crate::release::{FEATURES, METADATA_VERSION, Release};
use crate::state::{BrokerState, Image};
use crate::wire::NodeId;
use crate::words;

pub fn check_cluster(context: &Context<'_>, findings: &mut Vec<Finding>) {
    let Some((image, target)) = context.state().zip(context.target) else { return };
    if context.is_apache() && image.metadata_version() < Some(target.newest) {
        blocking_registrations(context, image, target, findings);
    }
}

/// Kafka raises a level only if every registration supports it, also that of a node which is long gone.
fn blocking_registrations(context: &Context<'_>, image: &Image, target: Release, findings: &mut Vec<Finding>) {
    let falls_short = |features: &[SupportedFeature<'_>]| {
        !features.iter().any(|it| it.name == METADATA_VERSION && it.max_supported_version >= target.newest.0)
    };
    let brokers = image.brokers.iter().filter(|(_, broker)| falls_short(&broker.registration.features));
    let (fenced, active): (Vec<NodeId>, _) =
        brokers.map(|(id, _)| *id).partition(|id| image.brokers[id].state() == BrokerState::Fenced);
    let controllers = image.controllers.iter().filter(|(_, controller)| falls_short(&controller.registration.features));
    let (voting, retired): (Vec<NodeId>, _) =
        controllers.map(|(id, _)| *id).partition(|id| context.voters.contains(id));

    let finding = |who: &str, brokers: &[NodeId], controllers: &[NodeId]| {
        let brokers = brokers.iter().map(|id| format!("broker {id}"));
        let names = words::some_of(brokers.chain(controllers.iter().map(|id| format!("controller {id}"))), 12);
        let message =
            format!("registered without support for {METADATA_VERSION} {}, and {who}: {names}", target.newest);
        (!names.is_empty()).then(|| Finding::new(Code::BlockingRegistration, message))
    };
    let restart = format!("restart each on Kafka {target} before you raise the level");
    let hint = [restart.clone()]
        .into_iter()
        .chain(gone_broker_hint(image, &fenced))
        .chain(gone_controller_hint(context, &retired, target));
    let hint = words::join(hint, ". ");
    findings.extend(finding("fenced or not voting", &fenced, &retired).map(|it| it.hint(hint)));
    findings.extend(finding("active", &active, &voting).map(|it| it.severity(Severity::Note).hint(restart)));
}

fn gone_broker_hint(image: &Image, fenced: &[NodeId]) -> Option<String> {
    let unregister = unregister_broker(*fenced.first()?);
    let has_replicas =
        image.topics.partitions().any(|partition| partition.replicas().iter().any(|id| fenced.contains(id)));
    let first = if has_replicas { "move its replicas to other brokers, and then " } else { "" };
    Some(format!("If a broker is gone for good, {first}remove it as in `{unregister}`"))
}

/// Kafka can remove a controller only at the very level that it blocks. Renewing its registration raises no level, so
/// it is safe whichever releases the other nodes run.
fn gone_controller_hint(context: &Context<'_>, retired: &[NodeId], target: Release) -> Option<String> {
    let range = |name, lowest: i16, highest: i16| json!({"name": name, "minSupportedVersion": lowest, "maxSupportedVersion": highest});
    let mut features = vec![range(METADATA_VERSION, target.oldest.0, target.newest.0)];
    features.extend(
        FEATURES.into_iter().filter(|name| target.highest(name) > 0).map(|name| range(name, 0, target.highest(name))),
    );
    let row =
        |id| json!({"type": "RegisterController", "data": {"controllerId": id, "endPoints": [], "features": features}});
    let rows: Vec<Value> = retired.iter().map(|id| row(id.0)).collect();
    let edit = (!rows.is_empty()).then(|| context.commands.offline_edit(rows.clone()))?;
    Some(format!(
        "Kafka refuses to remove a controller at this level. If one is gone for good, renew its registration: {edit}"
    ))
}
