//! Runs every rule on the nodes of one cluster.

use super::audit::{self, Audit};
use super::commands::Commands;
use super::context::Context;
use super::future::{Future, Metadata};
use super::messages::{self, Assumptions, Expected, Judged};
use super::verdict::{Condition, Verdict};
use super::{Code, Finding, Severity};
use super::{
    compare, folders, health, host, identity, quorum, repairs, segments, side_files, snapshots, startup, vendor,
};
use crate::copies::{Comparison, Pairs, Survey};
use crate::files::ReadError;
use crate::release::{Release, Vendor};
use crate::source::Node;
use crate::state::Image;
use crate::wire::{Offset, Timestamp};

/// What the rules for one node need to know of the others.
struct Cluster<'a> {
    surveys: &'a [Survey<'a>],
    pairs: Option<&'a Pairs<'a>>,
    best: &'a Survey<'a>,
    /// The best copy's state. No other is kept, so that memory does not grow with the number of nodes.
    latest: &'a Audit,
    commands: &'a Commands<'a>,
    context: Context<'a>,
    target: Option<Release>,
}

/// `target` is the release that the nodes are to be moved to.
pub fn check(nodes: &[&Node], target: Option<Release>) -> Result<(Vec<Verdict>, Vec<Finding>), ReadError> {
    let surveys = Survey::of_all(nodes)?;
    let pairs = Pairs::of(&surveys)?;
    let comparison = pairs.as_ref().map(Comparison::of);
    let compared = pairs.as_ref().zip(comparison.as_ref());
    let best_index = comparison.as_ref().map_or(0, |comparison| comparison.best().node);
    let best = &surveys[best_index];
    let mut best_findings = Vec::new();
    let latest = audit::replay(best, &mut best_findings)?;
    let commands = Commands::new(nodes, best);
    let context = Context::new(&surveys, best, &latest, &commands, target)?;
    let cluster = Cluster {
        surveys: &surveys,
        pairs: pairs.as_ref(),
        best,
        latest: &latest,
        commands: &commands,
        context,
        target,
    };

    let future = Future::of(&surveys, compared)?;
    let (mut verdicts, mut findings) = (Vec::new(), Vec::new());
    for (index, mut judged) in cluster.judge_messages(future.metadata)?.into_iter().enumerate() {
        if future.voters_behind.contains(&index) {
            judged.findings.insert(0, future.finding(best, &commands)?);
        }
        let (verdict, found) = if index == best_index {
            cluster.check_node(index, &latest, std::mem::take(&mut best_findings), judged)?
        } else {
            let mut of_replay = Vec::new();
            let own = audit::replay(&surveys[index], &mut of_replay)?;
            cluster.check_node(index, &own, of_replay, judged)?
        };
        verdicts.push(verdict);
        findings.extend(found);
    }

    let mut shared = Vec::new();
    identity::shared(nodes, &mut shared);
    if let Some((pairs, comparison)) = compared {
        shared.extend(compare::findings(comparison, pairs)?);
    }
    // These voters will fetch from nobody.
    let will_lead =
        |it: &Finding| future.voters_behind.iter().any(|index| it.node_path.as_ref() == Some(&nodes[*index].path));
    shared.retain(|finding| finding.code != Code::CopyBehind || !will_lead(finding));
    quorum::check_cluster(&cluster.context, &mut shared);
    if latest.is_whole {
        let voters = best.voters();
        health::check(&latest, &surveys, &voters, &commands, &mut shared);
    }
    startup::check_cluster(&cluster.context, &mut shared);
    findings.extend(shared.into_iter().map(|finding| finding.read_from(best.node)));
    Ok((verdicts, findings))
}

impl Cluster<'_> {
    fn judge_messages(&self, metadata: Metadata) -> Result<Vec<Judged>, ReadError> {
        let (empty, other);
        let expected = match metadata {
            Metadata::Unknown => Err("no node that was given holds the cluster's metadata"),
            _ if self.latest.image.vendor() == Some(Vendor::AutoMq) => Err("AutoMQ keeps its messages elsewhere"),
            Metadata::Empty => {
                empty = Image::default();
                Ok(Expected { image: &empty, node: None, is_a_voters: true, time: None })
            }
            Metadata::Of(index) => {
                let survey = &self.surveys[index];
                let mut audit = self.latest;
                if !std::ptr::eq(survey, self.best) {
                    other = audit::replay(survey, &mut Vec::new())?;
                    audit = &other;
                }
                let expected = Expected {
                    image: &audit.image,
                    node: Some(survey.node),
                    is_a_voters: self.surveys.iter().any(|given| survey.has_voter(given.node)),
                    time: last_run_time(survey, audit)?,
                };
                if audit.is_whole { Ok(expected) } else { Err("the metadata lacks records") }
            }
        };
        let assumptions =
            Assumptions { expected, latest: &self.latest.image, target: self.target, commands: self.commands };
        messages::check(self.surveys, &assumptions)
    }

    /// `own` is the node's own state, and `of_replay` what its replay found.
    fn check_node(
        &self,
        index: usize,
        own: &Audit,
        of_replay: Vec<Finding>,
        judged: Judged,
    ) -> Result<(Verdict, Vec<Finding>), ReadError> {
        let survey = &self.surveys[index];
        let (node, mut findings) = (survey.node, Vec::new());
        segments::check(survey, &mut findings)?;
        findings.extend(snapshots::check_ahead(survey)?);
        findings.extend(of_replay);
        side_files::check(survey, &mut findings)?;
        let is_log_sound = findings.iter().all(|finding| finding.severity == Severity::Note);
        let lender = self.pairs.and_then(|pairs| repairs::lender(pairs, index));
        findings.iter_mut().for_each(|finding| repairs::fit(finding, survey, lender));

        identity::check(&self.context, survey, &mut findings)?;
        folders::check_foreign(survey, &mut findings);
        findings.extend(judged.findings);
        host::check(survey, is_log_sound, &mut findings);
        vendor::check(own, &mut findings);
        let releases = startup::check_node(&self.context, survey, own, &mut findings)?;

        let verdict = Verdict {
            cluster_id: node.cluster_id().map(str::to_owned),
            id: node.id(),
            path: node.path.clone(),
            is_running: node.log.is_running,
            last_offset: Some(survey.reach().1 - 1).filter(|last| *last >= Offset::ZERO),
            has_config: node.config.is_some(),
            at_start: findings.iter().filter_map(|finding| Some(finding.at_start.as_ref()?.outcome)).min(),
            releases,
            condition: Condition::PartlySeen,
            coverage: judged.coverage.with_source(node, &findings),
            needed_voters: self.context.is_broker(survey).then(|| self.context.voters.clone()),
        };
        Ok((verdict, findings.into_iter().map(|finding| finding.on(node)).collect()))
    }
}

/// The time of the last record that Kafka itself wrote. An edit begins an epoch without an election.
fn last_run_time(survey: &Survey<'_>, audit: &Audit) -> Result<Option<Timestamp>, ReadError> {
    let (log, stretches) = (&survey.node.log, &survey.epochs.stretches);
    let last_elected = stretches.iter().rfind(|stretch| stretch.begins_with_election).or(stretches.first());
    let Some(end) = last_elected.map(|stretch| stretch.end_offset).filter(|end| *end < survey.reach().1) else {
        return Ok(audit.last.map(|last| last.timestamp));
    };
    Ok(log.find(log.place_before(end - 1), |batch| batch.end_offset() >= end)?.map(|(_, last)| last.timestamp))
}
