//! What the rules about a node's start know of the node and of the cluster around it.

use std::path::Path;

use super::audit::Audit;
use super::candidates::Candidates;
use super::commands::Commands;
use super::{AtStart, Finding, vendor};
use crate::config::{NodeConfig, ServerConfig};
use crate::copies::Survey;
use crate::files::ReadError;
use crate::release::{RELEASES, Release};
use crate::source::Node;
use crate::state::{Focus, Image, restore};
use crate::wire::NodeId;

/// A configuration whose roles and listeners some release accepts.
pub struct Configured<'a> {
    pub file: &'a ServerConfig,
    pub node: NodeConfig,
}

impl<'a> Configured<'a> {
    pub fn of(survey: &Survey<'a>) -> Option<Self> {
        let file = survey.node.config.as_ref()?;
        Some(Self { file, node: NodeConfig::accepted_by_any(file, &RELEASES).ok()? })
    }
}

pub struct Context<'a> {
    pub surveys: &'a [Survey<'a>],
    /// The most advanced copy, and its replay.
    pub best: &'a Survey<'a>,
    pub latest: &'a Audit,
    /// Empty if nothing tells.
    pub voters: Vec<NodeId>,
    /// The voters whose configurations were given.
    pub controllers: Vec<Configured<'a>>,
    pub target: Option<Release>,
    pub commands: &'a Commands<'a>,
    /// What a controller was formatted with, if the log has not begun.
    initial: Option<Image>,
}

impl<'a> Context<'a> {
    pub fn new(
        surveys: &'a [Survey<'a>],
        best: &'a Survey<'a>,
        latest: &'a Audit,
        commands: &'a Commands<'a>,
        target: Option<Release>,
    ) -> Result<Self, ReadError> {
        let voters = best.voters();
        let is_voter = |it: &Configured<'_>| it.node.is_controller && voters.contains(&it.node.node_id);
        let controllers = surveys.iter().filter_map(Configured::of).filter(is_voter).collect();
        let mut context = Self { surveys, best, latest, voters, controllers, target, commands, initial: None };
        if let Some(voter) = context.voter_nodes().first().filter(|_| latest.last.is_none()) {
            context.initial = Bootstrap::of(voter)?.into_state();
        }
        Ok(context)
    }

    /// The metadata that a node gets once it has caught up. `None` if the sources do not show it.
    pub fn state(&self) -> Option<&Image> {
        match self.latest.last {
            Some(_) => self.latest.is_whole.then_some(&self.latest.image),
            None => self.initial.as_ref(),
        }
    }

    /// A vendor's Kafka has its own keys, ranges and levels.
    pub fn is_apache(&self) -> bool {
        vendor::declared(self.latest).or(self.latest.image.vendor()).is_none()
    }

    /// The releases that the cluster as a whole may run next.
    pub fn candidates(&self) -> Candidates {
        let image = &self.latest.image;
        let (supporting, running) = (image.releases(), image.running_releases());
        let last_run = running.first().copied().filter(|_| running != supporting || running.len() == 1);
        Candidates::new(Some(&supporting), last_run, self.target)
    }

    /// The id that the nodes at hand agree on.
    pub fn cluster_id(&self) -> Option<&'a str> {
        self.surveys.iter().find_map(|survey| survey.node.cluster_id())
    }

    /// Without a configuration, the node's registration tells.
    pub fn is_broker(&self, survey: &Survey<'_>) -> bool {
        match survey.settings() {
            Some(config) => config.is_broker(),
            None => survey.node.id().is_some_and(|id| self.latest.image.brokers.contains_key(&id)),
        }
    }

    pub fn voter_nodes(&self) -> Vec<&'a Node> {
        let nodes = self.surveys.iter().map(|survey| survey.node);
        nodes.filter(|node| node.id().is_some_and(|id| self.voters.contains(&id))).collect()
    }

    /// Whether the configuration of every voter was given.
    pub fn has_all_controllers(&self) -> bool {
        let is_given = |id: &NodeId| self.controllers.iter().any(|it| it.node.node_id == *id);
        !self.voters.is_empty() && self.voters.iter().all(is_given)
    }

    /// A refusal that rests on [`Self::state`] is sure only if a voter's log was seen. A broker's may be out of date.
    pub fn unless_changed(&self, finding: Finding) -> Finding {
        match &finding.at_start {
            Some(prediction)
                if prediction.outcome == AtStart::Refuses && self.surveys.iter().all(Survey::is_only_broker) =>
            {
                let text = format!("{}, unless the controllers' log has changed this since", prediction.text);
                finding.unsure(text)
            }
            _ => finding,
        }
    }
}

/// One node of a [`Context`].
pub struct Member<'a> {
    pub survey: &'a Survey<'a>,
    pub configured: Option<Configured<'a>>,
    pub candidates: Candidates,
}

impl Member<'_> {
    pub fn id(&self) -> Option<NodeId> {
        self.configured.as_ref().map(|it| it.node.node_id).or(self.survey.node.id())
    }

    pub fn is_controller(&self, context: &Context<'_>) -> bool {
        match self.survey.settings() {
            Some(config) => config.is_controller(),
            None => self.id().is_some_and(|id| context.voters.contains(&id)),
        }
    }
}

/// Whether the node's files lie where its configuration says, so that this is the machine on which it runs.
pub fn is_at_home(node: &Node) -> bool {
    node.config.as_ref().is_some_and(|config| Path::new(config.directories()[0]) == node.path && node.path.is_dir())
}

/// The records that formatting chose, in the two files that can hold them.
pub struct Bootstrap {
    /// From `bootstrap.checkpoint`.
    pub in_file: Option<Image>,
    /// From the checkpoint at offset 0, where Kafka 4.4 puts them.
    pub at_zero: Option<Image>,
}

impl Bootstrap {
    pub fn of(node: &Node) -> Result<Self, ReadError> {
        let load = |snapshot: Option<_>| -> Result<Option<Image>, ReadError> {
            let Some(snapshot) = snapshot else { return Ok(None) };
            let (image, problems) = restore(&snapshot, &Focus::default())?;
            Ok((problems.first.is_empty() && image.metadata_version().is_some()).then_some(image))
        };
        Ok(Self { in_file: load(node.bootstrap_checkpoint()?)?, at_zero: load(node.log.zero_checkpoint.clone())? })
    }

    fn into_state(self) -> Option<Image> {
        self.at_zero.or(self.in_file)
    }
}
