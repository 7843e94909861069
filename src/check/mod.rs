//! Findings about nodes, and the comparison of their copies.
//!
//! Each node is read twice: a survey of its batches, which is all that comparing takes, and one replay, the `audit`.
//! The other modules are rules over those two.

mod access;
mod audit;
mod candidates;
mod cluster;
mod codes;
mod commands;
mod compare;
mod connections;
mod contents;
mod context;
mod finding;
mod folders;
mod future;
mod health;
mod host;
mod identity;
mod levels;
mod messages;
mod meta_file;
mod migration;
mod plug_ins;
mod quorum;
mod records;
mod recovery;
mod repairs;
mod restart;
mod segments;
mod settings;
mod side_files;
mod snapshots;
mod startup;
mod stored;
mod stores;
mod upgrade;
mod vendor;
mod verdict;

pub use codes::{Code, Severity};
pub use compare::{compare_copies, compare_surveys};
pub use contents::describe_records;
pub use finding::{AtStart, Finding};
pub use settings::pair_configs;
pub use verdict::{Condition, Verdict};

use crate::files::ReadError;
use crate::release::Release;
use crate::source::Node;

#[derive(Debug, Clone, Copy, Default)]
pub struct CheckOptions {
    /// Also look for what blocks a move to this release.
    pub upgrade_to: Option<Release>,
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
        let nodes = &nodes.iter().map(identity::with_idle_disks).collect::<Result<Vec<Node>, _>>()?;
        let (mut checkup, clusters) = (Self::default(), identity::by_cluster(nodes));
        checkup.findings.extend(identity::mixed_clusters(nodes));
        checkup.findings.extend(nodes.iter().filter_map(|node| identity::foreign_broker(node, nodes)));
        for cluster in &clusters {
            let (verdicts, findings) = cluster::check(cluster, options.upgrade_to)?;
            checkup.nodes.extend(verdicts);
            checkup.findings.extend(findings);
        }
        checkup.findings.sort_by_key(|finding| finding.severity);
        verdict::conclude(&mut checkup.nodes, &checkup.findings);
        Ok(checkup)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// Feeds arbitrary bytes to the parsers of the side files.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    if let Ok(checkpoint) = <crate::log::EpochCheckpoint>::parse(data) {
        checkpoint.epoch_at(crate::wire::Offset(data.len() as i64));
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
