//! The releases that a node may be started with, and what to say when only some of them refuse.

use super::{AtStart, Finding, Severity};
use crate::release::{self, RELEASES, Release};

pub struct Candidates {
    /// Those that support its feature levels, from the one that it last ran on. Oldest first, and never empty.
    current: Vec<Release>,
    /// The release that it last registered with.
    last_run: Option<Release>,
    /// From `--upgrade-to`.
    pub target: Option<Release>,
}

impl Candidates {
    /// `supporting` are the releases that support the node's feature levels, if those are known.
    pub fn new(supporting: Option<&[Release]>, last_run: Option<Release>, target: Option<Release>) -> Self {
        let supporting = supporting.filter(|releases| !releases.is_empty()).unwrap_or(&RELEASES);
        let last_run = last_run.filter(|release| supporting.contains(release));
        let current = supporting.iter().copied().filter(|release| Some(*release) >= last_run).collect();
        Self { current, last_run, target }
    }

    /// Each fault once, with the releases that have it.
    pub fn refusals<T: PartialEq, Faults: IntoIterator<Item = T>>(
        &self,
        faults_of: impl Fn(Release) -> Faults,
    ) -> Vec<(T, Vec<Release>)> {
        let is_asked = |release: &Release| self.current.contains(release) || self.target == Some(*release);
        release::gather(RELEASES.into_iter().filter(is_asked), faults_of)
    }

    /// The one to judge by where a rule needs a single release.
    pub fn likeliest(&self) -> Release {
        self.target.or(self.last_run).or(self.current.last().copied()).unwrap_or(release::NEWEST)
    }

    /// Whether the next start is sure to be on one of these releases, as far as we know.
    pub fn expects_one_of(&self, releases: &[Release]) -> bool {
        match self.target.or(self.last_run) {
            Some(expected) => releases.contains(&expected),
            None => self.current.iter().all(|release| releases.contains(release)),
        }
    }

    /// Whether the release that runs today may be none of these, so that Kafka's own tools can still be used.
    pub fn may_run_without(&self, releases: &[Release]) -> bool {
        !releases.contains(&self.current[0])
    }

    /// Whether what these releases refuse stands in the way of `--upgrade-to`, while another release would start.
    pub fn blocks_only_target(&self, refusing: &[Release]) -> bool {
        self.target.is_some() && !self.current.iter().all(|release| refusing.contains(release))
    }

    /// Gives a finding its severity and prediction. `None` if the release of `--upgrade-to` does not mind.
    pub fn refused_by(&self, refusing: &[Release], finding: Finding) -> Option<Finding> {
        let refuses = format!("Kafka {} refuses to start", release::describe(refusing));
        let (severity, outcome, text) = match (self.target, self.last_run) {
            (Some(target), _) if !refusing.contains(&target) => return None,
            _ if self.current.iter().all(|release| refusing.contains(release)) => {
                (Severity::Error, AtStart::Refuses, "Kafka refuses to start".into())
            }
            (Some(target), _) => (Severity::Error, AtStart::Refuses, format!("Kafka {target} refuses to start")),
            (None, Some(last)) if refusing.contains(&last) => {
                (Severity::Error, AtStart::Refuses, format!("{refuses}, and this node last ran {last}"))
            }
            (None, Some(last)) => {
                (Severity::Warning, AtStart::Starts, format!("Kafka {last}, which it last ran, starts; {refuses}"))
            }
            (None, None) => (Severity::Warning, AtStart::Unsure, refuses),
        };
        Some(finding.severity(severity).predict(outcome, text))
    }
}
