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

    /// Asks each release for its faults. Returns each fault once, with the releases that have it.
    pub fn refusals<T: PartialEq, Faults: IntoIterator<Item = T>>(
        &self,
        faults_of: impl Fn(Release) -> Faults,
    ) -> Vec<(T, Vec<Release>)> {
        let mut refusals: Vec<(T, Vec<Release>)> = Vec::new();
        let is_asked = |release: &Release| self.current.contains(release) || self.target == Some(*release);
        for release in RELEASES.into_iter().filter(is_asked) {
            for fault in faults_of(release) {
                match refusals.iter_mut().find(|(known, _)| *known == fault) {
                    Some((_, releases)) => releases.push(release),
                    None => refusals.push((fault, vec![release])),
                }
            }
        }
        refusals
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
