//! The rules for appending to a quorum's log: every voter, identical logs, identical bytes, an unused epoch.

use super::error::{Result, refuse};
use super::loading::Strictness;
use super::packer::Tail;
use super::patch::Patch;
use super::voters::{self, Electorate};
use super::{Report, Target};
use crate::advice::CommandLine;
use crate::copies::{Rank, Survey, SurveyedLog, best_of};
use crate::source::Node;
use crate::state::{Quorum, Replay};
use crate::wire::{Epoch, Offset};
use crate::words;

const FORK_RISK: &str = "if they elect a leader among themselves, either this edit or what they commit is dropped";

/// A node, and its log as it will be just before the new records.
#[derive(Debug, Clone)]
pub struct Member {
    pub target: Target,
    pub patch: Patch,
    pub survey: SurveyedLog,
    /// Of the node as it is now.
    pub rank: Rank,
}

impl Member {
    pub fn as_it_is(target: Target) -> Result<Self> {
        let found = Survey::for_repair(&target.node)?;
        Ok(Self { survey: SurveyedLog::as_stored(&found), rank: Rank::of(&found)?, patch: Patch::default(), target })
    }

    pub fn best_of(members: &[Self]) -> Option<Self> {
        best_of(members.iter().map(|member| member.rank)).map(|index| members[index].clone())
    }

    pub fn node(&self) -> &Node {
        &self.target.node
    }

    pub fn extend(&mut self, tail: &Tail) -> Result {
        self.patch = tail.patch_for(std::mem::take(&mut self.patch), &self.survey, &self.target.folder);
        self.survey = SurveyedLog::of(&self.patch.preview(&self.target.folder)?)?;
        Ok(())
    }
}

/// The nodes to append to, and the state at their common end.
#[derive(Debug)]
pub struct Appendable {
    /// Never empty.
    pub members: Vec<Member>,
    pub replay: Replay,
    pub quorum: Quorum,
    /// Of all the nodes given, whether they are written or not.
    pub highest_epoch: Epoch,
    pub report: Report,
}

impl Appendable {
    pub fn of(mut all: Vec<Member>, strictness: Strictness, risks_fork: bool) -> Result<Self> {
        all.sort_by_key(|member| std::cmp::Reverse(member.rank.reach));
        require_distinct(&all)?;
        let Some(best) = Member::best_of(&all) else { return refuse("no node was given", "give one") };
        let replay = best.survey.require_sound(best.node(), strictness)?;
        let quorum = voters::latest_quorum(&best.survey.log)?;
        let highest_epoch = voters::highest_epoch(all.iter().map(|member| (member.node(), &member.survey)));

        let electorate = Electorate::of(best.node(), &quorum);
        let has_voter = all.iter().any(|member| electorate.includes(member.node()));
        let (members, observers): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|member| !has_voter || electorate.includes(member.node()));
        let mut report = Report::default();
        require_all_voters(&members, &electorate, risks_fork, &mut report)?;
        for member in members.iter().filter(|member| member.target.directory != best.target.directory) {
            member.survey.require_sound(member.node(), strictness)?;
            require_identical(member, &best, &members)?;
        }
        for observer in &observers {
            require_no_fork(observer, &best)?;
            report
                .actions
                .push(format!("leave {} as it is: it is no voter, and will fetch the edit", observer.node().label()));
        }
        Ok(Self { members, replay, quorum, highest_epoch, report })
    }

    pub fn end(&self) -> Offset {
        self.replay.offset() + 1
    }

    pub fn node(&self) -> &Node {
        self.members[0].node()
    }

    pub fn require_no_open_transaction(&self) -> Result {
        let Some(began) = self.replay.open_transaction() else { return Ok(()) };
        let nodes = self.members.iter().map(|member| &member.node().path);
        let cut = CommandLine::kraftlog("recover log").paths(nodes).option("--cut-at", began.offset);
        refuse(
            format!(
                "the log ends inside the transaction of offset {}, so Kafka would abort the new records",
                began.offset
            ),
            format!("drop it, as the next leader would: `{cut}`"),
        )
    }

    pub fn patches(&self, tail: &Tail) -> Vec<(Target, Patch)> {
        let patch = |it: &Member| tail.patch_for(it.patch.clone(), &it.survey, &it.target.folder);
        self.members.iter().map(|member| (member.target.clone(), patch(member))).collect()
    }

    pub fn labels(&self) -> String {
        words::join(self.members.iter().map(|member| member.node().label()), ", ")
    }
}

pub fn require_distinct(members: &[Member]) -> Result {
    let identity = |member: &Member| (member.node().id(), member.node().directory_id());
    for (index, second) in members.iter().enumerate() {
        if let Some(first) = members[..index].iter().find(|first| identity(first) == identity(second)) {
            let reason = format!("{} and {} are copies of one node", first.node().label(), second.node().label());
            return refuse(reason, "name the directories that Kafka will start on, and no others");
        }
    }
    Ok(())
}

pub fn require_all_voters(
    members: &[Member],
    electorate: &Electorate,
    risks_fork: bool,
    report: &mut Report,
) -> Result {
    let nodes = || members.iter().map(Member::node);
    let (all, missing) = (words::join(electorate.ids(), ", "), electorate.without(nodes()));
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
    report.next_steps.push("Do not repeat this edit on the other voters; they will fetch it.".into());
    report.next_steps.push("Start the edited nodes first, and the other voters one at a time.".into());
    Ok(())
}

pub fn has_run(node: &Node) -> bool {
    !matches!(node.quorum_state(), Ok(None)) || !node.log.snapshots.is_empty()
}

fn require_no_fork(copy: &Member, best: &Member) -> Result<Option<Offset>> {
    let (overlap, ours, theirs) = (copy.survey.overlap(&best.survey)?, copy.node().label(), best.node().label());
    match overlap.parts_at {
        Some(offset) if overlap.is_fork => refuse(
            format!("{ours} and {theirs} hold different records at offset {offset} in one epoch"),
            "their histories have forked; `kraftlog compare` shows how. Wipe the node whose history is wrong",
        ),
        offset => Ok(offset),
    }
}

pub fn require_identical(copy: &Member, best: &Member, members: &[Member]) -> Result {
    let reach = |it: &Member| {
        format!("{} ends at offset {} in epoch {}", it.node().label(), it.survey.end() - 1, it.survey.reach().0)
    };
    let difference = match require_no_fork(copy, best)? {
        Some(offset) => format!("{} differs from {} at offset {offset}", copy.node().label(), best.node().label()),
        None if copy.survey.reach() != best.survey.reach() => format!("{}, and {}", reach(copy), reach(best)),
        None => return Ok(()),
    };
    let behind = members.iter().filter(|member| member.survey.reach() != best.survey.reach());
    let level = CommandLine::kraftlog("recover log")
        .paths(behind.map(|member| &member.node().path))
        .path_option("--from-copy", &best.node().path)
        .fixed("--apply");
    refuse(format!("the logs are not identical: {difference}"), format!("bring them level first: `{level}`"))
}
