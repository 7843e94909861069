//! The rules about settings and releases, in the order in which a node meets them as it starts.

use super::audit::Audit;
use super::candidates::Candidates;
use super::context::{Configured, Context, Member};
use super::{Finding, access, connections, levels, migration, plug_ins, quorum, settings, stored, stores, upgrade};
use crate::copies::Survey;
use crate::files::ReadError;
use crate::release::Release;

/// Returns the releases that can start on the node's metadata, if its levels are known.
pub fn check_node(
    context: &Context<'_>,
    survey: &Survey<'_>,
    own: &Audit,
    findings: &mut Vec<Finding>,
) -> Result<Option<Vec<Release>>, ReadError> {
    let supporting = levels::check(context, survey, own, findings);
    let last_run = survey.node.id().and_then(|id| context.latest.image.release_of(id));
    let candidates = Candidates::new(supporting.as_deref(), last_run, context.target);
    let member = Member { survey, configured: Configured::of(survey), candidates };

    settings::check(context, &member, findings);
    migration::check_node(context, &member, findings);
    let releases = levels::check_files(context, &member, supporting, findings)?;
    quorum::check_node(context, &member, findings);
    access::check(context, &member, findings);
    let in_force = stored::check_node(context, &member, &own.image, findings);
    if let Some(in_force) = &in_force {
        connections::check(context, &member, in_force, findings);
    }
    if let Some(config) = in_force.as_ref().map(|in_force| &in_force.config).or(survey.settings()) {
        plug_ins::check(config, findings);
    }
    stores::check(context, &member, in_force.as_ref(), findings);
    Ok(releases)
}

/// What concerns no single node, or nodes that were not given.
pub fn check_cluster(context: &Context<'_>, findings: &mut Vec<Finding>) {
    stored::check_cluster(context, findings);
    connections::check_unseen(context, findings);
    migration::check_cluster(context, findings);
    upgrade::check_cluster(context, findings);
}
