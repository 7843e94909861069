//! The part of `recover log` that concerns one node: its mended files, and what its operator should know.

use std::path::PathBuf;

use super::copy::VettedCopy;
use super::endpoints::address;
use super::mend::{Goal, mend};
use crate::advice::CommandLine;
use crate::copies::{SurveyedLog, best_of};
use crate::edit::append::{self, Member};
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Report, Target, files, target};
use crate::log::names;
use crate::log::point::last_state;
use crate::source::Node;
use crate::state::{KEEP_UNKNOWN, Problem, Quorum, Replay};
use crate::wire::{Epoch, NodeId, Offset};
use crate::words;

/// Whether the nodes that are edited also lend to each other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Peers {
    Apart,
    Lend,
}

/// Every copy of the log that was given.
pub struct Copies {
    /// Never empty.
    targets: Vec<(Target, VettedCopy)>,
    best: usize,
    lenders: Vec<VettedCopy>,
    /// Who voted at the end of the best target's log.
    pub electorate: Electorate,
    risks_fork: bool,
}

impl Copies {
    /// The copies on the brokers' disks lend too, since they may hold just what the voters have lost.
    pub fn read(targets: &[Target], from: &[PathBuf], brokers: &[Node], risks_fork: bool) -> Result<Self> {
        let lenders = if from.is_empty() { Vec::new() } else { target::usable_copies(from)? };
        target::require_one_cluster(targets.iter().map(|target| &target.node).chain(&lenders).chain(brokers))?;
        let mut lenders = lenders.iter().map(VettedCopy::of).collect::<Result<Vec<_>>>()?;
        let vet = |target: &Target| Ok((target.clone(), VettedCopy::of(&target.node)?));
        let targets = targets.iter().map(vet).collect::<Result<Vec<_>>>()?;
        let Some(best) = best_of(targets.iter().map(|(_, copy)| copy.rank)) else {
            return refuse("no node was given", "give one");
        };
        let own = &targets[best].1;
        for node in brokers.iter().filter(|node| node.partition.is_some() && node.log.unplaced_snapshot().is_none()) {
            let copy = VettedCopy::of(node)?;
            if can_lend(&copy, own)? {
                lenders.push(copy);
            }
        }
        let electorate = Electorate::of(&own.node, &voters::latest_quorum(own.log())?);
        Ok(Self { targets, best, lenders, electorate, risks_fork })
    }

    /// Of the targets.
    pub fn best(&self) -> &VettedCopy {
        &self.targets[self.best].1
    }

    pub fn all(&self) -> impl Iterator<Item = &VettedCopy> {
        self.targets.iter().map(|(_, copy)| copy).chain(&self.lenders)
    }

    pub fn has_copy_of(&self, id: NodeId) -> bool {
        self.all().any(|copy| copy.node.id() == Some(id) && copy.survey.end() > Offset::ZERO)
    }

    /// The offset after the last record that any copy can give.
    pub fn next_offset(&self) -> Result<Offset> {
        let own = last_state(&self.best().node.log)?.map_or(Offset::ZERO, |last| last.offset + 1);
        Ok(self.lenders.iter().map(|lender| lender.survey.end()).fold(own, Offset::max))
    }

    pub fn highest_epoch(&self) -> Epoch {
        voters::highest_epoch(self.all().map(|copy| (&copy.node, &copy.survey)))
    }

    /// Where nothing lists the voters, an operator who asks for a loss is taken to have given them all.
    pub fn has_all_voters(&self, is_asked: bool) -> bool {
        match self.electorate.0.is_empty() {
            true => is_asked || !self.nodes().any(append::has_run),
            false => self.missing_voters().is_empty(),
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.targets.iter().map(|(target, _)| &target.node)
    }

    fn missing_voters(&self) -> Vec<NodeId> {
        self.electorate.without(self.nodes())
    }

    pub fn lenders_to(&self, own: &VettedCopy, peers: Peers) -> Result<Vec<&VettedCopy>> {
        let mut lenders: Vec<&VettedCopy> = self.lenders.iter().collect();
        if peers == Peers::Lend {
            for (_, peer) in &self.targets {
                if can_lend(peer, own)? {
                    lenders.push(peer);
                }
            }
        }
        let directory = files::resolved(&own.node.path);
        lenders.retain(|lender| files::resolved(&lender.node.path) != directory);
        Ok(lenders)
    }

    pub fn repair(&self, cut_at: Option<Offset>, peers: Peers) -> Result<Vec<Repair<'_>>> {
        // As in `produce`, a broker's copy stands for the quorum if it is edited alone and the fork is risked.
        let counts_all =
            self.electorate.0.is_empty() || self.risks_fork && !self.nodes().any(|node| self.electorate.includes(node));
        let mut repairs = Vec::new();
        for (target, own) in &self.targets {
            let is_voter = counts_all || self.electorate.includes(&own.node);
            repairs.push(Repair::of(target, own, &self.lenders_to(own, peers)?, cut_at, is_voter)?);
        }
        Ok(repairs)
    }
}

/// A copy that nobody named as a lender is left out where it tells another history, unless Raft would prefer that.
fn can_lend(copy: &VettedCopy, own: &VettedCopy) -> Result<bool> {
    let overlap = own.survey.overlap(&copy.survey)?;
    Ok(overlap.parts_at.is_none() || !overlap.is_fork && copy.reach() > own.reach())
}

pub struct Repair<'a> {
    pub own: &'a VettedCopy,
    pub member: Member,
    pub is_voter: bool,
    pub report: Report,
    /// As the node knew it before the repair.
    quorum: Quorum,
    /// Of the mended log, without any new records.
    end: Offset,
    is_shortened: bool,
}

impl<'a> Repair<'a> {
    fn of(
        target: &Target,
        own: &'a VettedCopy,
        lenders: &[&VettedCopy],
        cut_at: Option<Offset>,
        is_voter: bool,
    ) -> Result<Self> {
        let (node, mut report) = (&target.node, Report::default());
        let quorum = voters::latest_quorum(own.log())?;
        let electorate = Electorate::of(node, &quorum);
        let layout = mend(own, lenders, Goal { cut_at, is_only_voter: electorate.is_only(node) }, &mut report)?;
        let mut patch = layout.patch(&node.log, &target.folder)?;
        if own.has_malformed_checkpoint {
            report.actions.push(format!("write {} anew, since it is malformed", names::LEADER_EPOCH_CHECKPOINT));
            layout.patch_side_files(&target.folder, &mut patch);
        }
        let survey = SurveyedLog::of(&patch.preview(&target.folder)?)?;
        let is_shortened = survey.reach() < own.survey.reach();
        let member = Member { target: target.clone(), patch, survey, rank: own.rank };
        Ok(Self { own, member, is_voter, report, quorum, end: layout.end, is_shortened })
    }

    /// Takes the log of a cut, but not its losses: what it cuts off is about to be written again.
    pub fn shorten_to(&mut self, cut: Self) {
        (self.member, self.end, self.is_shortened) = (cut.member, cut.end, cut.is_shortened);
    }

    /// Once the log is as it will be. Returns whether a record that cannot be replayed remains.
    pub fn conclude(&mut self, copies: &Copies, is_cut: bool, is_bare: bool) -> Result<bool> {
        self.keep_promises();
        let Member { survey, target, .. } = &self.member;
        let replay = survey.require_sound(&target.node, Strictness::Framed)?;
        if self.is_shortened {
            self.warn_of_former_voters(&voters::quorum_of(replay.image(), &survey.log)?);
        }
        let is_poisoned = self.name_poison(&replay, copies)?;
        if self.member.patch.is_empty() {
            let end = self.end;
            self.report.actions.push(format!("leave the log as it is: it is sound, and ends before offset {end}"));
        } else {
            self.advise(copies, is_cut, is_bare);
        }
        Ok(is_poisoned)
    }

    /// A node must not forget an epoch that it has seen, or a new leader could reuse it.
    fn keep_promises(&mut self) {
        let Member { target, patch, survey, .. } = &mut self.member;
        let (seen, stored) = (self.own.survey.highest_epoch(), target.node.quorum_state());
        let remembered = stored.as_ref().ok().and_then(Option::as_ref).map_or(Epoch(0), |state| state.epoch);
        let actions = &mut self.report.actions;
        if seen > remembered.max(survey.highest_epoch()) {
            patch.write_quorum_state(seen, &Electorate::of(&target.node, &self.quorum).ids());
            actions.push(format!("note epoch {seen} in {}, so that no leader uses it again", names::QUORUM_STATE));
        } else if stored.is_err() {
            patch.remove(names::QUORUM_STATE, &target.folder);
            actions.push(format!("remove {}, which Kafka cannot read and will write anew", names::QUORUM_STATE));
        }
    }

    /// A cut across a Voters record brings back the voters before it, which may be gone or have moved.
    fn warn_of_former_voters(&mut self, after: &Quorum) {
        let stored = |quorum: &Quorum| {
            let voters = quorum.voters.iter().flatten();
            let named =
                voters.map(|it| format!("{}@{}", it.voter_id, words::join(it.endpoints.iter().map(address), "/")));
            words::join(named, ", ")
        };
        let (node, before, named) = (&self.own.node, &self.quorum, stored(after));
        let is_same = stored(before) == named && Electorate::of(node, before).0 == Electorate::of(node, after).0;
        if before.voters.is_none() || is_same {
            return;
        }
        let named = if named.is_empty() { "those of controller.quorum.voters".into() } else { named };
        self.report.warnings.push(format!(
            "the cut undoes a change of the voters, which become {named}. If most of those are gone, run `kraftlog recover \
             quorum` afterwards; if they have moved, `kraftlog recover endpoints`"
        ));
    }

    fn name_poison(&mut self, replay: &Replay, copies: &Copies) -> Result<bool> {
        let poison = replay.problems.first.iter().find_map(|problem| match problem {
            Problem::Undecodable { place, .. } | Problem::Rejected { place, .. } => Some((problem, place.offset)),
            Problem::Damage(_) => None,
        });
        let Some((problem, offset)) = poison else { return Ok(false) };
        let way = if replay.may_be_sound(problem) {
            KEEP_UNKNOWN.into()
        } else {
            let command = CommandLine::kraftlog("recover log").paths(copies.nodes().map(|node| &node.path));
            let drop = command.option("--drop", offset);
            format!("with every voter given, `{drop}` removes it; `--cut-at {offset}` also removes all after it")
        };
        if self.member.patch.is_empty() {
            return refuse(format!("the bytes are sound, but {problem}"), way);
        }
        self.report.warnings.push(format!("the record at offset {offset} still cannot be replayed; {way}"));
        Ok(true)
    }

    fn advise(&mut self, copies: &Copies, is_cut: bool, is_bare: bool) {
        let (report, end) = (&mut self.report, self.end);
        if !self.is_voter {
            if !is_cut && !report.losses.is_empty() {
                report.warnings.push(
                    "this node does not vote. If the quorum is alive, a better way is to wipe its __cluster_metadata-0 \
                     and let the quorum refill it, which loses nothing"
                        .into(),
                );
            }
            return;
        }
        let has_new_records = self.member.survey.highest_epoch() > copies.highest_epoch();
        let missing = copies.missing_voters();
        if has_new_records {
            return;
        }
        if is_cut && !missing.is_empty() {
            report.warnings.push(format!(
                "voters that still hold offset {end} will bring it back; to remove it for good, give {} too",
                words::join(missing.iter().map(|id| format!("voter {id}")), " and ")
            ));
        } else if report.loses_committed && !missing.is_empty() {
            report.warnings.push(format!(
                "if the other voters ({}) have a leader, a better way is to wipe this node and let them refill it, or to \
                 give one of them to --from-copy. With a shortened log it can vote for a leader that lacks committed records",
                words::join(&missing, ", ")
            ));
        }
        if !report.loses_committed {
            return;
        }
        const RISK: &str = "a stale replica may lead, producer ids may be used twice, and brokers set aside or delete the \
            data of any topic whose creation is lost";
        if is_bare {
            report.warnings.push(format!("--bare carries nothing forward. If brokers hold messages, {RISK}"));
            report.next_steps.push(format!(
                "Stop every other node that holds offset {end}, and move its __cluster_metadata-0 aside, before the voters start."
            ));
        } else if !copies.has_all_voters(is_cut) {
            report.warnings.push(format!(
                "nothing is carried forward unless every voter is given in one command. Do not repeat this one on each \
                 voter: if all lose these records, {RISK}. If the voters cannot be brought together, add --risk-fork on \
                 the best one, and start that first"
            ));
        }
    }
}
