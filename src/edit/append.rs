//! The rules for appending to a quorum's log: every voter, identical logs, identical bytes, an unused epoch.

use super::error::{Result, quoted, refuse};
use super::packer::Tail;
use super::plan::Patch;
use super::survey::{Strictness, Survey};
use super::voters::{self, Electorate};
use super::{Report, Target};
use crate::state::{Quorum, Replay};
use crate::storage::Node;
use crate::wire::{Epoch, Offset};
use crate::words;

const FORK_RISK: &str = "if they elect a leader among themselves, either this edit or what they commit is dropped";

/// The nodes to append to, and the state at their common end.
#[derive(Debug)]
pub struct Appendable {
    /// The most advanced comes first.
    pub nodes: Vec<(Target, Survey)>,
    pub replay: Replay,
    pub quorum: Quorum,
    /// Of all the nodes given, whether they are written or not.
    pub highest_epoch: Epoch,
    pub report: Report,
}

impl Appendable {
    pub fn among(targets: Vec<Target>, strictness: Strictness, risks_fork: bool) -> Result<Self> {
        let surveyed = targets.into_iter().map(|target| Survey::of(&target.node.log).map(|survey| (target, survey)));
        let mut all = surveyed.collect::<Result<Vec<_>>>()?;
        all.sort_by_key(|(_, survey)| (std::cmp::Reverse(survey.reach()), !survey.damage.is_empty()));
        require_distinct(&all)?;
        let Some((best, best_survey)) = all.first().cloned() else { return refuse("no node was given", "give one") };
        let replay = best_survey.require_sound(&best.node, strictness)?;
        let quorum = voters::quorum_of(replay.image(), &best_survey.log)?;
        let highest_epoch = voters::highest_epoch(all.iter().map(|(target, survey)| (&target.node, survey)));

        let electorate = Electorate::of(&best.node, &quorum);
        let has_voter = all.iter().any(|(target, _)| electorate.includes(&target.node));
        let (nodes, observers): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|(target, _)| !has_voter || electorate.includes(&target.node));
        let mut report = Report::default();
        require_all_voters(&nodes, &electorate, risks_fork, &mut report)?;
        for (target, survey) in nodes.iter().filter(|(target, _)| target.directory != best.directory) {
            survey.require_sound(&target.node, strictness)?;
            require_identical((&target.node, survey), (&best.node, &best_survey), &nodes)?;
        }
        for (target, survey) in &observers {
            require_no_fork((&target.node, survey), (&best.node, &best_survey))?;
            report
                .actions
                .push(format!("leave {} as it is: it is no voter, and will fetch the edit", target.node.label()));
        }
        Ok(Self { nodes, replay, quorum, highest_epoch, report })
    }

    pub fn end(&self) -> Offset {
        self.replay.offset().saturating_add(1)
    }

    pub fn node(&self) -> &Node {
        &self.nodes[0].0.node
    }

    pub fn patches(&self, tail: &Tail) -> Vec<(Target, Patch)> {
        self.nodes.iter().map(|(target, survey)| (target.clone(), tail.patch_for(survey, &target.folder))).collect()
    }

    pub fn labels(&self) -> String {
        words::join(self.nodes.iter().map(|(target, _)| target.node.label()), ", ")
    }
}

fn require_distinct(nodes: &[(Target, Survey)]) -> Result {
    let identity = |node: &Node| (node.id(), node.directory_id());
    for (index, (first, _)) in nodes.iter().enumerate() {
        if let Some((second, _)) =
            nodes[..index].iter().find(|(other, _)| identity(&other.node) == identity(&first.node))
        {
            let reason = format!("{} and {} are copies of one node", first.node.label(), second.node.label());
            return refuse(reason, "name the directories that Kafka will start on, and no others");
        }
    }
    Ok(())
}

fn require_all_voters(
    nodes: &[(Target, Survey)],
    electorate: &Electorate,
    risks_fork: bool,
    report: &mut Report,
) -> Result {
    let nodes = || nodes.iter().map(|(target, _)| &target.node);
    let (all, missing) = (words::join(electorate.ids(), ", "), electorate.without(nodes()));
    let has_run = |node: &Node| !matches!(node.quorum_state(), Ok(None)) || !node.log.snapshots.is_empty();
    let doubt = match missing.len() {
        _ if electorate.0.is_empty() && !nodes().any(has_run) => {
            let warning =
                "nothing here lists the voters yet; if there are others, give them all, or give server.properties";
            report.warnings.push(warning.into());
            return Ok(());
        }
        _ if electorate.0.is_empty() => "nothing here lists the voters, so some may be missing".to_owned(),
        0 => return Ok(()),
        1 => format!("the voters are {all}, and the directory of voter {} is missing", missing[0]),
        _ => format!("the voters are {all}, and the directories of voters {} are missing", words::join(missing, ", ")),
    };
    if !risks_fork {
        return refuse(
            doubt,
            format!(
                "give every voter's directory; use `kraftlog recover quorum` if the others are lost; or add --risk-fork \
                 to write without them, though {FORK_RISK}"
            ),
        );
    }
    report.warnings.push(format!("{doubt}; {FORK_RISK}, and records that only they hold are lost"));
    report.next_steps.push("Start the edited nodes first, and the other voters one at a time.".into());
    Ok(())
}

fn require_no_fork(copy: (&Node, &Survey), best: (&Node, &Survey)) -> Result<Option<Offset>> {
    let overlap = copy.1.overlap(best.1)?;
    match overlap.differs_at {
        Some(offset) if overlap.is_fork => refuse(
            format!("{} and {} hold different records at offset {offset} in one epoch", copy.0.label(), best.0.label()),
            "their histories have forked; `kraftlog compare` shows how. Wipe the node whose history is wrong",
        ),
        offset => Ok(offset),
    }
}

fn require_identical(copy: (&Node, &Survey), best: (&Node, &Survey), nodes: &[(Target, Survey)]) -> Result {
    let reach = |(node, survey): (&Node, &Survey)| {
        format!("{} ends before offset {} in epoch {}", node.label(), survey.end(), survey.reach().0)
    };
    let difference = match require_no_fork(copy, best)? {
        Some(offset) => format!("{} differs from {} at offset {offset}", copy.0.label(), best.0.label()),
        None if copy.1.reach() != best.1.reach() => format!("{}, and {}", reach(copy), reach(best)),
        None => return Ok(()),
    };
    let behind = nodes.iter().filter(|(_, survey)| survey.reach() != best.1.reach());
    let behind = words::join(behind.map(|(target, _)| quoted(&target.node.path)), " ");
    refuse(
        format!("the logs are not identical: {difference}"),
        format!("bring them level first: `kraftlog recover log {behind} --from-copy {} --apply`", quoted(&best.0.path)),
    )
}
