//! What a report is made from, and the parts that the page and the Markdown share.

use super::Presentation;
use super::incident::item::Style;
use super::incident::sentences;
use crate::check::{Checkup, Severity};
use crate::incident::answer::Answer;
use crate::incident::{Cause, Counts, Detail, ExplainError, Request, TroubleCounts, View};
use crate::log::Log;
use crate::source::{Given, Node};
use crate::words::{self, count};

/// How many events of each effect a report keeps for an incident.
pub const MOST_OF_ONE_EFFECT: u64 = 50;
/// The answer spells out so many things of one kind.
const MOST_ALIKE: usize = 6;

pub struct PostMortem {
    pub view: View,
    /// The one whose log tells the story.
    pub node: Node,
    pub checkup: Checkup,
    pub trouble: TroubleCounts,
    pub sources: Given,
    pub look: Presentation,
}

/// What one replay of a log gives to a report.
pub struct Story {
    view: View,
    trouble: TroubleCounts,
}

impl Story {
    pub fn of(log: &Log, request: Request) -> Result<Self, ExplainError> {
        let mut trouble = TroubleCounts::new(request.period());
        let view = View::with(log, request, Detail::Samples(MOST_OF_ONE_EFFECT), &mut trouble)?;
        Ok(Self { view, trouble })
    }
}

impl PostMortem {
    pub fn new(node: Node, story: Story, checkup: Checkup, sources: &Given, look: &Presentation) -> Self {
        let Story { view, trouble } = story;
        Self { view, node, checkup, trouble, sources: sources.clone(), look: look.clone() }
    }

    pub(super) fn style(&self) -> Style<'_> {
        Style { look: &self.look, sources: &self.sources, most_alike: MOST_ALIKE }
    }

    pub(super) fn title(&self) -> String {
        match self.node.cluster_id() {
            Some(id) => format!("Post-mortem of Kafka cluster {id}"),
            None => "Post-mortem of a Kafka cluster".into(),
        }
    }

    pub(super) fn stand_in_caution(&self) -> Option<&'static str> {
        const CAUTION: &str = "This comes from an anonymized bundle, so the names here are stand-ins. Before you run a \
            command, put in the real names, which the bundle's key lists.";
        self.node.is_anonymized().then_some(CAUTION)
    }

    /// Labels and figures, which count only what lies in the period.
    pub(super) fn figures(&self, answer: &Answer<'_>) -> [(&'static str, String); 6] {
        let (timeline, period) = (&self.view.timeline, self.view.request.period());
        let outages = timeline.incidents.iter().filter(|incident| {
            let Some(outage) = incident.outage() else { return false };
            incident.at.offset <= *period.end() && outage.end().is_none_or(|end| end.offset >= *period.start())
        });
        let failovers = timeline
            .incidents
            .iter()
            .filter(|it| matches!(it.cause, Cause::Failover(_)) && period.contains(&it.at.offset));
        let reaches_end = *period.end() >= timeline.end().offset;
        let longest = match timeline.impact.longest_offline {
            None => "none".into(),
            Some(length) if reaches_end && answer.still_wrong.offline.count > 0 => {
                format!(
                    "{}; {} still offline",
                    sentences::length(length),
                    words::thousands(answer.still_wrong.offline.count)
                )
            }
            Some(length) => sentences::length(length),
        };
        let peak = Counts::peak_of(&self.trouble.points);
        [
            ("Broker outages", words::thousands(outages.count())),
            ("Most partitions offline", words::thousands(peak.offline)),
            ("Longest offline", longest),
            ("Most under-replicated", words::thousands(peak.under_replicated)),
            (
                "Unclean elections",
                words::thousands(answer.risky_elections.len() as u64 + timeline.unlisted_risky_elections),
            ),
            ("Controller failovers", words::thousands(failovers.count())),
        ]
    }

    /// What `check` found, in one sentence.
    pub(super) fn findings_in_brief(&self) -> String {
        let [errors, warnings] =
            [Severity::Error, Severity::Warning].map(|severity| count(self.checkup.count(severity), severity.name()));
        format!(
            "A check of the files of {}, as they are now, found {errors} and {warnings}.",
            count(self.checkup.nodes.len(), "node")
        )
    }

    /// The verdicts of `check`, each with the nodes that share it.
    pub(super) fn verdicts(&self) -> Vec<String> {
        let mut groups: indexmap::IndexMap<String, Vec<String>> = indexmap::IndexMap::new();
        for node in &self.checkup.nodes {
            let name = node.id.map_or_else(|| node.path.display().to_string(), |id| id.to_string());
            groups.entry(super::check::verdict(node).text).or_default().push(name);
        }
        let line = |(verdict, nodes): (String, Vec<String>)| {
            format!("{} {}: {verdict}.", if nodes.len() == 1 { "Node" } else { "Nodes" }, words::some_of(nodes, 20))
        };
        groups.into_iter().map(line).collect()
    }

    /// What the sources were, and what they cannot show.
    pub(super) fn limits(&self) -> String {
        let disks = match &self.view.timeline.disks.brokers[..] {
            [] => String::new(),
            brokers => format!(" and the partition folders of {}", super::incident::item::named("broker", brokers)),
        };
        let secrets = if self.look.secrets == crate::record::Secrets::Show { "shown" } else { "redacted" };
        format!(
            "Written by kraftlog {} from the metadata log of {}{disks}. The log does not record who acted. It notices a \
             broker that dies only after its session has run out, by default 9 s later, so clients may have suffered \
             for that much longer. Secrets are {secrets}.",
            env!("CARGO_PKG_VERSION"),
            self.node.label()
        )
    }
}
