//! Findings about nodes, and the comparison of their copies.
//!
//! Each node is read twice: a [`Survey`] of its batches, which is all that comparing takes, and one replay, the `audit`.
//! The other modules are rules over those two.

mod audit;
mod candidates;
mod codes;
mod compare;
mod contents;
mod finding;
mod folders;
mod health;
mod identity;
mod quorum;
mod records;
mod recovery;
mod restart;
mod segments;
mod settings;
mod side_files;
mod snapshots;
mod upgrade;
mod vendor;

use std::path::PathBuf;

pub use codes::{Code, Severity};
pub use compare::{compare_copies, compare_surveys};
pub use contents::describe_records;
pub use finding::{AtStart, Finding};
pub use settings::pair_configs;

use self::audit::Audit;
use self::candidates::Candidates;
use crate::copies::{Comparison, Pairs, Survey};
use crate::files::ReadError;
use crate::release::Release;
use crate::source::Node;
use crate::wire::{NodeId, Offset};

#[derive(Debug, Clone, Copy, Default)]
pub struct CheckOptions {
    /// Also look for what blocks a move to this release.
    pub upgrade_to: Option<Release>,
}

/// What was checked of one node, and what its findings add up to.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub cluster_id: Option<String>,
    pub id: Option<NodeId>,
    pub path: PathBuf,
    pub is_running: bool,
    /// The last offset, counting snapshots. `None` for an empty log.
    pub last_offset: Option<Offset>,
    pub has_config: bool,
    /// The gravest that any finding about the node alone predicts.
    pub at_start: Option<AtStart>,
    /// The releases that support its feature levels, oldest first. `None` if the source does not show the levels.
    pub releases: Option<Vec<Release>>,
}

#[derive(Debug, Clone, Default)]
pub struct Checkup {
    pub nodes: Vec<Verdict>,
    /// Gravest first.
    pub findings: Vec<Finding>,
}

impl Checkup {
    pub fn of(nodes: &[Node], options: &CheckOptions) -> Result<Self, ReadError> {
        nodes.iter().try_for_each(Node::require_known_directory)?;
        let (mut checkup, clusters) = (Self::default(), identity::by_cluster(nodes));
        checkup.findings.extend(identity::mixed_clusters(nodes));
        for cluster in &clusters {
            checkup.add_cluster(cluster, options)?;
        }
        checkup.findings.sort_by_key(|finding| finding.severity);
        Ok(checkup)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    fn add_cluster(&mut self, nodes: &[&Node], options: &CheckOptions) -> Result<(), ReadError> {
        let surveys = Survey::of_all(nodes)?;
        let pairs = Pairs::of(&surveys)?;
        let best = pairs.as_ref().map_or(0, |pairs| pairs.nodes[pairs.best]);
        // Only this one's state is kept, so that memory does not grow with the number of nodes.
        let mut best_findings = Vec::new();
        let latest = audit::replay(&surveys[best], &mut best_findings)?;
        for (index, survey) in surveys.iter().enumerate() {
            let mut findings = if index == best { std::mem::take(&mut best_findings) } else { Vec::new() };
            let own = (index != best).then(|| audit::replay(survey, &mut findings)).transpose()?;
            self.add_node(survey, own.as_ref().unwrap_or(&latest), &latest, options, findings)?;
        }

        let (mut findings, voters) = (Vec::new(), surveys[best].voters());
        identity::shared(nodes, &mut findings);
        if let Some(pairs) = &pairs {
            findings.extend(compare::findings(&Comparison::of(pairs), pairs)?);
        }
        quorum::check(&surveys, &surveys[best], &mut findings);
        if latest.is_whole {
            health::check(&latest, &surveys, &voters, &mut findings);
            options.upgrade_to.inspect(|target| upgrade::check_cluster(&latest.image, &voters, *target, &mut findings));
        }
        self.findings.extend(findings.into_iter().map(|finding| finding.read_from(nodes[best])));
        Ok(())
    }

    fn add_node(
        &mut self,
        survey: &Survey<'_>,
        own: &Audit,
        latest: &Audit,
        options: &CheckOptions,
        of_replay: Vec<Finding>,
    ) -> Result<(), ReadError> {
        let (node, mut findings) = (survey.node, Vec::new());
        segments::check(survey, &mut findings)?;
        findings.extend(snapshots::check_ahead(survey)?);
        findings.extend(of_replay);
        side_files::check(survey, &mut findings)?;
        identity::check(survey, &mut findings)?;
        folders::check_foreign(survey, &mut findings);
        findings.extend(folders::duplicates(survey));
        if latest.is_whole {
            folders::check_partitions(survey, &latest.image, &mut findings);
        }
        vendor::check(own, &mut findings);
        let releases = upgrade::check_node(survey, own, options.upgrade_to, &mut findings);
        let last_run = node.id().and_then(|id| latest.image.release_of(id));
        let candidates = Candidates::new(releases.as_deref(), last_run, options.upgrade_to);
        if let Some(config) = &node.config {
            settings::check(config, &candidates, &mut findings);
        }

        self.nodes.push(Verdict {
            cluster_id: node.cluster_id().map(str::to_owned),
            id: node.id(),
            path: node.path.clone(),
            is_running: node.log.is_running,
            last_offset: Some(survey.reach().1 - 1).filter(|last| *last >= Offset::ZERO),
            has_config: node.config.is_some(),
            at_start: findings.iter().filter_map(|finding| Some(finding.at_start.as_ref()?.outcome)).min(),
            releases,
        });
        self.findings.extend(findings.into_iter().map(|finding| finding.on(node)));
        Ok(())
    }
}

/// Feeds arbitrary bytes to the parsers of the side files.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    if let Ok(checkpoint) = <crate::log::EpochCheckpoint>::parse(data) {
        checkpoint.epoch_at(Offset(data.len() as i64));
    }
    crate::log::topic_id(data);
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_parsers_survive_spoilt_files() {
        let mut random = fastrand::Rng::with_seed(5);
        for sample in ["0\n2\n1 0\n3 31\n", "version: 0\ntopic_id: AAAAAAAAAAAAAAAAAAAAAQ"] {
            for _ in 0..2000 {
                let mut bytes = sample.as_bytes().to_vec();
                bytes[random.usize(..sample.len())] = random.u8(..);
                super::fuzz(&bytes[..random.usize(1..=sample.len())]);
            }
        }
    }
}
