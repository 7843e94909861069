//! What a node's findings add up to, and how much of the node they rest on.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{AtStart, Code, Finding, Severity, host};
use crate::release::Release;
use crate::source::{Disk, Form, Node};
use crate::wire::{NodeId, Offset};

#[derive(Debug, Clone)]
pub struct Verdict {
    pub cluster_id: Option<String>,
    pub id: Option<NodeId>,
    pub path: PathBuf,
    pub is_running: bool,
    /// The last offset, counting snapshots. `None` for an empty log.
    pub last_offset: Option<Offset>,
    pub has_config: bool,
    /// The gravest that an error on the node, or any finding about it alone, predicts.
    pub at_start: Option<AtStart>,
    /// The releases that support its feature levels, oldest first. `None` if the source does not show the levels.
    pub releases: Option<Vec<Release>>,
    pub condition: Condition,
    pub coverage: Coverage,
    /// For a broker, which exits if it finds no leader: the voters, as far as they are known.
    pub(super) needed_voters: Option<Vec<NodeId>>,
}

/// Gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Refuses,
    LosesMessages,
    LosesMetadata,
    MayFail,
    HasErrors,
    /// It has no error, but a warning says that its start may go wrong.
    AtRisk,
    /// Its start depends on other nodes, which have errors.
    OthersHaveErrors,
    PartlySeen,
    Sound,
}

impl Condition {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refuses => "refuses",
            Self::LosesMessages => "loses-messages",
            Self::LosesMetadata => "loses-metadata",
            Self::MayFail => "may-fail",
            Self::HasErrors => "has-errors",
            Self::AtRisk => "at-risk",
            Self::OthersHaveErrors => "others-have-errors",
            Self::PartlySeen => "partly-seen",
            Self::Sound => "sound",
        }
    }

    /// The best that a node with this finding can be.
    fn allowed_by(finding: &Finding) -> Self {
        let outcome = finding.at_start.as_ref().map(|prediction| prediction.outcome);
        match (finding.severity, outcome) {
            (_, Some(AtStart::Refuses)) => Self::Refuses,
            (Severity::Error, Some(AtStart::Loses)) if finding.code.is_about_messages() => Self::LosesMessages,
            (Severity::Error, Some(AtStart::Loses)) => Self::LosesMetadata,
            (Severity::Error, Some(AtStart::Unsure)) => Self::MayFail,
            (Severity::Error, _) => Self::HasErrors,
            // Raft drops such a tail at any change of leader.
            (Severity::Warning, _) if finding.code == Code::UncommittedTail => Self::Sound,
            (Severity::Warning, Some(AtStart::Loses | AtStart::Unsure)) => Self::AtRisk,
            _ => Self::Sound,
        }
    }
}

/// Takes in the findings about all nodes, since a node's start depends on the others.
pub(super) fn conclude(verdicts: &mut [Verdict], findings: &[Finding]) {
    verdicts.iter_mut().for_each(|verdict| verdict.take_in(findings));
    let sound: BTreeSet<NodeId> =
        verdicts.iter().filter(|it| it.condition == Condition::Sound).filter_map(|it| it.id).collect();
    for verdict in verdicts.iter_mut().filter(|it| it.condition == Condition::Sound) {
        let Some(voters) = &verdict.needed_voters else { continue };
        if voters.iter().filter(|id| sound.contains(id)).count() <= voters.len() / 2 {
            verdict.coverage.miss("whether it finds a leader", "too few voters were seen whole and without a risk");
            verdict.condition = Condition::PartlySeen;
        }
    }
}

impl Verdict {
    fn take_in(&mut self, findings: &[Finding]) {
        self.condition = if self.coverage.missed.is_empty() { Condition::Sound } else { Condition::PartlySeen };
        for finding in findings {
            let is_own = finding.node_path.as_ref() == Some(&self.path);
            let is_error = finding.severity == Severity::Error;
            if is_own {
                self.condition = self.condition.min(Condition::allowed_by(finding));
            } else if is_error {
                self.condition = self.condition.min(Condition::OthersHaveErrors);
            }
            if let Some(prediction) = finding.at_start.as_ref().filter(|_| is_own && is_error) {
                self.at_start = Some(self.at_start.map_or(prediction.outcome, |known| known.min(prediction.outcome)));
            }
        }
    }
}

/// Each item completes the sentence "kraftlog checked ..." or "kraftlog did not check ...".
#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub checked: Vec<String>,
    /// Parts of the node, or other nodes on which its start depends. With any of these, it is not called sound.
    pub missed: Vec<String>,
}

impl Coverage {
    /// Puts first all that depends on the kind of SOURCE.
    pub(super) fn with_source(mut self, node: &Node, findings: &[Finding]) -> Self {
        let mut whole = Self::default();
        whole.add_source(node);
        if findings.iter().any(|finding| finding.code == Code::IndirectSettings) {
            whole.miss("some settings", "their values cannot be told here");
        }
        if findings.iter().any(|finding| finding.code == Code::VendorLog) {
            whole.miss("the vendor's own records and rules", "only the vendor knows them");
        }
        whole.checked.append(&mut self.checked);
        whole.missed.append(&mut self.missed);
        whole
    }

    fn add_source(&mut self, node: &Node) {
        if node.log.unshown.is_some() {
            self.checked.push("the records in this text".into());
            return self.miss("the node's files", "only the text of kafka-dump-log was given");
        }
        if node.form == Form::File {
            self.checked.push("this one file".into());
            return self.miss("the rest of the node", "only a file was given");
        }
        let is_data_disk = node.partition.is_none() && node.config.is_none() && node.disks.iter().any(Disk::has_data);
        self.add("the metadata log and its snapshots", !is_data_disk, "they are not in this directory");
        self.add("identity", node.form == Form::Directory, "the directory around the log was not given");
        self.add("settings", node.config.is_some(), "no server.properties was given");
        if node.form == Form::Directory {
            let is_in_place = node.disks.iter().filter(|disk| disk.exists).all(host::is_in_place);
            self.add("owners and free space", is_in_place, "the files are in an archive or a bundle");
        }
        if let Some(config) = &node.config
            && (config.directories().len() + config.idle_directories().len() > node.disks.len()
                || config.unknown_directories().is_some())
        {
            self.miss("some log directories", "they were not given or cannot be read");
        }
    }

    pub(super) fn add(&mut self, what: &str, is_checked: bool, why_not: &str) {
        if is_checked { self.checked.push(what.to_owned()) } else { self.miss(what, why_not) }
    }

    pub(super) fn miss(&mut self, what: &str, why: &str) {
        self.missed.push(format!("{what}, because {why}"));
    }
}
