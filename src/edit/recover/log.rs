//! `recover log`: the least loss that makes a log sound, a cut, or the removal of single records.
//!
//! Each node's log is first repaired on its own. Where that loses records for the whole quorum, the voters are made
//! alike, and all get the same new records, which say again what the brokers' messages depend on.

use std::path::{Path, PathBuf};

use super::carry::carry_forward;
use super::copy::VettedCopy;
use super::cut::Cut;
use super::level::{self, Basis, Disks, Knowledge};
use super::lost::LostRecords;
use super::removal;
use super::repair::{Copies, Peers, Repair};
use crate::advice::CommandLine;
use crate::edit::append::{self, Member};
use crate::edit::backup::{Backup, Request};
use crate::edit::error::{Result, refuse};
use crate::edit::loading::Strictness;
use crate::edit::packer::{self, Packer, SEGMENT_BYTES};
use crate::edit::snapshot::seal;
use crate::edit::swap::Patches;
use crate::edit::voters;
use crate::edit::{Plan, Report, Target, files, target};
use crate::log::Mark;
use crate::log::point::earliest_state;
use crate::record::metadata::AbortTransaction;
use crate::record::{Record, Versioned};
use crate::source::Node;
use crate::state::{Image, Replay};
use crate::wire::{Epoch, Offset};
use crate::words;

const COMMAND: &str = "recover log";

pub struct LogRequest<'a> {
    pub targets: Vec<Target>,
    pub from_copy: &'a [PathBuf],
    /// The brokers' directories or bundles.
    pub disks: &'a [PathBuf],
    pub cut: Option<Cut>,
    /// The offsets of single records to remove.
    pub drops: &'a [Offset],
    /// Whether nothing is to be carried forward.
    pub is_bare: bool,
    pub risks_fork: bool,
    pub backup_dir: Option<&'a Path>,
}

impl LogRequest<'_> {
    fn removes_records(&self) -> bool {
        self.cut.is_some() || !self.drops.is_empty()
    }

    /// What a repeat of this very command has too, apart from the cut. It goes by the nodes found, since a folder of
    /// bundles can have grown.
    fn options(&self, copies: &Copies, brokers: &[Node]) -> String {
        let paths = copies.all().map(|copy| &copy.node).chain(brokers).map(|node| files::resolved(&node.path));
        let mut command = CommandLine::kraftlog(COMMAND).paths(paths);
        for offset in self.drops {
            command = command.option("--drop", offset);
        }
        if self.is_bare { command.fixed("--bare") } else { command }.to_string()
    }
}

pub fn log(request: &LogRequest<'_>) -> Result<Plan> {
    let brokers = if request.disks.is_empty() { Vec::new() } else { target::nodes_in(request.disks)? };
    let copies = Copies::read(&request.targets, request.from_copy, &brokers, request.risks_fork)?;
    let disks = Disks::read(&brokers)?.found_in(request.disks);
    if disks.is_empty() && !request.disks.is_empty() {
        return refuse(
            "--disks holds no broker's partition folders",
            "give each broker's server.properties, log directories or bundle; a copy of the metadata alone goes to --from-copy",
        );
    }

    let mut report = Report::default();
    let latest = Backup::latest_request(&request.targets, request.backup_dir)?;
    let arguments = request.cut.as_ref().map(Cut::arguments).unwrap_or_default();
    let latest = latest.filter(|latest| latest.arguments == arguments);
    if latest.as_ref().is_some_and(|latest| latest.options == Some(request.options(&copies, &brokers))) {
        report.actions.push(
            "leave the logs as they are: the latest edit was this same one. To make it anew, undo it first".into(),
        );
        return Ok(Plan::patching(COMMAND, report, Vec::new(), Strictness::Framed));
    }
    let asked = request.cut.as_ref().map(|cut| cut.offset(&copies, latest.as_ref(), &mut report)).transpose()?;
    // An offset that is right at the end still cuts off what cannot be read there.
    let next = copies.next_offset()?;
    let cut_at = asked.filter(|offset| *offset <= next);

    let mut job = Job { request, copies: &copies, disks: &disks, cut_at, report, appended: None };
    let repairs = job.run()?;
    let Job { report: quorum_report, appended, .. } = job;

    let (mut patches, mut reports, mut strictness) = (Vec::new(), Vec::new(), Strictness::Replayable);
    for mut repair in repairs {
        let is_poisoned = repair.conclude(&copies, cut_at.is_some(), request.is_bare)?;
        if is_poisoned {
            strictness = Strictness::Framed;
        }
        reports.push((repair.member.node().label(), repair.report));
        patches.push((repair.member.target, repair.member.patch));
    }
    let mut report = Report::of_nodes(reports);
    report.absorb(quorum_report, None);
    report.appended = appended.map(|it| (it.first, it.last));
    report.epoch = appended.map(|it| it.epoch);

    // A repeat would cut the new records and write them again, so it must be known as one.
    let options = appended.map(|_| request.options(&copies, &brokers));
    let offset = asked.or(appended.map(|it| it.first));
    let for_repeat = offset.map(|offset| Request { arguments, offset, options });
    Ok(Plan::new(COMMAND, report, Patches::new(patches, strictness, for_repeat)))
}

/// What goes beyond the repair of each node on its own.
struct Job<'a> {
    request: &'a LogRequest<'a>,
    copies: &'a Copies,
    disks: &'a Disks,
    cut_at: Option<Offset>,
    report: Report,
    appended: Option<Appended>,
}

#[derive(Clone, Copy)]
struct Appended {
    first: Offset,
    last: Offset,
    /// Of the last record.
    epoch: Epoch,
}

impl<'a> Job<'a> {
    fn run(&mut self) -> Result<Vec<Repair<'a>>> {
        let (request, copies) = (self.request, self.copies);
        let must_append = !request.drops.is_empty() || !self.disks.is_empty();
        let peers = if must_append && self.cut_at.is_none() { Peers::Lend } else { Peers::Apart };
        let mut repairs = copies.repair(self.cut_at, peers)?;
        if !must_append {
            let may_append = request.risks_fork || copies.has_all_voters(request.removes_records());
            if request.is_bare || !may_append || !is_any_lost(&repairs) {
                return Ok(repairs);
            }
        }
        // A cut that leaves all alike needs nothing from the peers, and their tails may well contradict each other.
        if peers == Peers::Apart && repairs.len() > 1 && (self.cut_at.is_none() || !end_alike(&repairs)) {
            repairs = copies.repair(self.cut_at, Peers::Lend)?;
        }
        let is_lost = is_any_lost(&repairs);
        if !must_append && !is_lost {
            return Ok(repairs);
        }
        self.require_one_log(&repairs)?;

        let whole = lead(&repairs)?.member.survey.clone();
        let drops = removal::pending(&whole, request.drops, &mut self.report)?;
        if let Some(first) = drops.first() {
            for (repair, shorter) in repairs.iter_mut().zip(copies.repair(Some(*first), Peers::Lend)?) {
                repair.shorten_to(shorter);
            }
            self.require_one_log(&repairs)?;
        }
        let kept = state_of(&lead(&repairs)?.member)?;
        let kept_end = kept.offset() + 1;
        let mut state = kept.clone();
        if !drops.is_empty() {
            let mut packer = self.packer_at(kept_end)?;
            removal::rewrite(&whole, &drops, &mut packer)?;
            self.append(packer, &mut repairs)?;
            state = state_of(&lead(&repairs)?.member)?;
            removal::require_replayable(&whole, &state, &drops, &request.targets, &mut self.report)?;
        }
        if !request.is_bare {
            let own = lead(&repairs)?.own;
            let records = self.new_records(own, &kept, &state, is_lost)?;
            if !records.is_empty() {
                let mut packer = self.packer_at(state.offset() + 1)?;
                packer.push_all(records);
                let offsets = words::offsets(state.offset() + 1, packer.next_offset() - 1);
                let epoch = packer.epoch;
                self.report.actions.push(format!("append what the messages depend on: {offsets}, in epoch {epoch}"));
                self.append(packer, &mut repairs)?;
            }
        }
        if is_lost || self.appended.is_some() {
            self.report.next_steps.insert(0, set_aside_step());
            // Voters that are left out could still replace the edit, and a snapshot cannot be taken back.
            if !request.is_bare && copies.has_all_voters(true) {
                for Member { patch, target, .. } in self.alike(&mut repairs)? {
                    seal(patch, &target.folder, &mut self.report)?;
                }
            }
        }
        Ok(repairs)
    }

    fn require_one_log(&mut self, repairs: &[Repair<'_>]) -> Result {
        let voters: Vec<Member> = repairs.iter().filter(|it| it.is_voter).map(|it| it.member.clone()).collect();
        let best = &lead(repairs)?.member;
        let mut report = Report::default();
        if !self.copies.electorate.0.is_empty() {
            append::require_all_voters(&voters, &self.copies.electorate, self.request.risks_fork, &mut report)?;
        }
        self.report.absorb(report, None);
        append::require_distinct(&voters)?;
        voters.iter().try_for_each(|member| append::require_identical(member, best, &voters))
    }

    fn packer_at(&self, end: Offset) -> Result<Packer> {
        let epoch = match self.appended {
            Some(appended) => appended.epoch,
            None => voters::safe_epoch(self.copies.highest_epoch())?,
        };
        Packer::new(end, epoch, packer::now(), SEGMENT_BYTES)
    }

    fn append(&mut self, packer: Packer, repairs: &mut [Repair<'_>]) -> Result {
        let first = self.appended.map_or(lead(repairs)?.member.survey.end(), |earlier| earlier.first);
        self.appended = Some(Appended { first, last: packer.next_offset() - 1, epoch: packer.epoch });
        let tail = packer.into_tail();
        self.alike(repairs)?.into_iter().try_for_each(|member| member.extend(&tail))
    }

    /// The nodes that get the new records. A broker that ends as the voters do gets them too, since it would otherwise
    /// start from the state without them.
    fn alike<'r>(&self, repairs: &'r mut [Repair<'_>]) -> Result<Vec<&'r mut Member>> {
        let (reach, is_certain) = (lead(repairs)?.member.survey.reach(), self.copies.has_all_voters(true));
        let is_alike =
            |repair: &&mut Repair<'_>| repair.is_voter || is_certain && repair.member.survey.reach() == reach;
        Ok(repairs.iter_mut().filter(is_alike).map(|repair| &mut repair.member).collect())
    }

    /// The records to follow `state`. The lost records followed `kept`, which is the same unless some were dropped.
    fn new_records(
        &mut self,
        own: &VettedCopy,
        kept: &Replay,
        state: &Replay,
        is_lost: bool,
    ) -> Result<Vec<Versioned<'static>>> {
        let mut image = state.image().clone();
        if image.records().next().is_none() {
            self.report.warnings.push(
                "no metadata is left to build on, and Kafka would start as a new cluster. To keep the brokers' messages, \
                 run `kraftlog recover quorum` on their disks"
                    .into(),
            );
            return Ok(Vec::new());
        }
        if let Some(vendor) = image.vendor() {
            self.report.warnings.push(format!(
                "this is a log of {vendor}, which keeps data of its own in the records, so nothing is carried forward and \
                 no disk is looked at. A stale replica may then lead, and messages may be lost; ask {vendor}'s support first"
            ));
            return Ok(Vec::new());
        }
        let lost = LostRecords::read(own, self.copies, kept)?;
        let mut records = carry_forward(&image, &lost, self.disks, &mut self.report);
        if !records.is_empty() {
            self.report.losses.push("but what the messages depend on is kept, as listed among the changes".into());
        }
        let at =
            Mark { offset: state.offset(), base_offset: state.offset(), epoch: Epoch(0), timestamp: packer::now() };
        for versioned in &records {
            image.apply(&versioned.record, at, &mut ()).or_else(|rejection| {
                refuse(
                    format!("the lost records cannot be carried forward: {rejection}"),
                    "cut with --bare, and then run `kraftlog recover log` with the brokers' disks under --disks",
                )
            })?;
        }

        // The uncut log also knows the topics that came and went in the lost part.
        let log = if earliest_state(own.log()).is_ok() { own.log() } else { state.log() };
        let knowledge = self.knowledge(&image, &lost, is_lost);
        let basis = Basis { image: &image, knowledge, log, config: own.node.config.as_ref() };
        records.extend(level::level(&basis, self.disks, &mut self.report)?);
        if state.open_transaction().is_some() && !records.is_empty() {
            // The next leader would abort it, and our records with it.
            records.insert(0, Versioned::new(Record::AbortTransaction(AbortTransaction::default()), 0));
        }
        Ok(records)
    }

    fn knowledge(&self, image: &Image, lost: &LostRecords, is_lost: bool) -> Knowledge {
        let is_damage_lost = is_lost && self.cut_at.is_none();
        if is_damage_lost || !lost.is_complete || !self.copies.has_all_voters(true) {
            return Knowledge::Less;
        }
        if self.request.removes_records() {
            return Knowledge::Everything;
        }
        // Disks were given for logs that look sound, so their ends may be gone without a trace.
        let mut brokers = image.brokers.keys().chain(self.disks.inventory.brokers.iter().map(|broker| &broker.id));
        if brokers.all(|id| self.copies.has_copy_of(*id)) { Knowledge::WhatBrokersKnew } else { Knowledge::Less }
    }
}

fn is_any_lost(repairs: &[Repair<'_>]) -> bool {
    repairs.iter().any(|repair| repair.is_voter && repair.report.loses_committed)
}

fn end_alike(repairs: &[Repair<'_>]) -> bool {
    let mut reaches = repairs.iter().filter(|repair| repair.is_voter).map(|repair| repair.member.survey.reach());
    let first = reaches.next();
    reaches.all(|reach| Some(reach) == first)
}

/// The voter whose copy was the best.
fn lead<'r, 'a>(repairs: &'r [Repair<'a>]) -> Result<&'r Repair<'a>> {
    match repairs.iter().filter(|repair| repair.is_voter).max_by_key(|repair| repair.own.rank) {
        Some(repair) => Ok(repair),
        None => refuse(
            "none of these nodes is a voter, and only the voters' logs can get new records",
            "give every controller's directory; a broker then fetches the change",
        ),
    }
}

fn state_of(member: &Member) -> Result<Replay> {
    member.survey.require_sound(member.node(), Strictness::Framed)
}

fn set_aside_step() -> String {
    let command = CommandLine::kraftlog("recover set-aside").fixed("DIR --apply");
    format!(
        "Before the voters start, stop every other node, and move its __cluster_metadata-0 aside: `{command}`, where \
         DIR is its metadata directory. With its old copy, a broker may act on the old state, and go on serving it."
    )
}
