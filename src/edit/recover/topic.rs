//! `recover topic`: undoes a topic's deletion, in the metadata, in the brokers' folders and for the consumer groups.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::catch_up::caught_up;
use super::folders::{Handover, restore_folders};
use super::group_offsets::{describe_offsets, lost_offsets, offsets_csv, offsets_path};
use super::level::{self, Basis, Disks, Knowledge, Past, Revival};
use super::own_copy::Recovered;
use crate::advice::{CommandLine, nearest};
use crate::copies::SurveyedLog;
use crate::edit::append::Appendable;
use crate::edit::backup::Backup;
use crate::edit::error::{Result, refuse, require_apache};
use crate::edit::loading::Strictness;
use crate::edit::packer::{self, Packer, SEGMENT_BYTES};
use crate::edit::patch::Patch;
use crate::edit::report::NAMED;
use crate::edit::risk::{Reason, Risk};
use crate::edit::snapshot::seal;
use crate::edit::swap::Patches;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Plan, Report, Target, files, target};
use crate::log::Mark;
use crate::source::{Node, OpenOptions, find_nodes};
use crate::state::{Focus, Image, Replay};
use crate::wire::{NodeId, Uuid};
use crate::words;

const COMMAND: &str = "recover topic";

#[derive(Debug, Clone, Copy)]
pub struct TopicRequest<'a> {
    pub name: &'a str,
    /// Which of several deleted topics of that name is meant.
    pub id: Option<Uuid>,
    pub sources: &'a [PathBuf],
    pub offsets_file: Option<&'a Path>,
    pub backup_dir: Option<&'a Path>,
    pub risks_fork: bool,
}

pub fn topic(request: TopicRequest<'_>) -> Result<Plan> {
    let name = request.name;
    let nodes = find_nodes(request.sources, OpenOptions::default())?;
    target::require_one_cluster(&nodes)?;
    let directories = files::directories_of(&nodes);
    Backup::require_none_interrupted(&directories, request.backup_dir)?;
    let mut report = Report::default();
    let log =
        Appendable::of(caught_up(voters_among(&nodes)?, &mut report)?, Strictness::Replayable, request.risks_fork)?;
    let (image, disks) = (log.replay.image(), Disks::read(&nodes)?.found_in(request.sources));
    let past = Past::of(log.replay.log())?;

    let mut after = image.clone();
    let (id, patches) = match image.topics.named(name) {
        Some(present) => {
            require_no_successor(&request, present.id, &past)?;
            report = Report::default();
            report.actions.push(format!("leave the metadata as it is: it has the topic {name}"));
            (present.id, Vec::new())
        }
        None => {
            require_apache(image, "bring back a topic")?;
            log.require_no_open_transaction()?;
            let id = deleted_id(&request, &past, &disks)?;
            let former = former_state(name, id, &past, &log, &mut report)?;
            let config = log.node().config.as_ref();
            let basis = Basis { image, knowledge: Knowledge::Everything, log: log.replay.log(), config };
            let records = level::revive(&basis, &disks, Revival { name, id, former: former.as_ref() }, &mut report)?;
            let (end, epoch) = (log.end(), voters::safe_epoch(log.highest_epoch)?);
            let at = Mark { offset: end, base_offset: end, epoch, timestamp: packer::now() };
            for versioned in &records {
                after.apply(&versioned.record, at, &mut ()).or_else(|rejection| {
                    refuse(
                        format!("the topic cannot be brought back: {rejection}"),
                        "`kraftlog check` says what is wrong",
                    )
                })?;
            }
            let mut packer = Packer::new(end, epoch, at.timestamp, SEGMENT_BYTES)?;
            packer.push_all(records);
            let last = packer.next_offset() - 1;
            (report.appended, report.epoch) = (Some((end, last)), Some(epoch));
            report.actions.push(format!("append {} to {}, in epoch {epoch}", words::offsets(end, last), log.labels()));
            report.absorb(log.report.clone(), None);
            warn_of_unseen_brokers(name, &after, &disks, &mut report);
            ask_to_set_aside(&log, &after, &disks, &mut report);
            let mut patches = log.patches(&packer.into_tail());
            // Voters that are left out could still replace the edit, and a snapshot cannot be taken back.
            if !request.risks_fork {
                for (target, patch) in &mut patches {
                    seal(patch, &target.folder, &mut report)?;
                }
            }
            (id, patches)
        }
    };
    // A broker that was down during the deletion has nothing to repair, but would carry it out as it catches up.
    let handover = if patches.is_empty() { Handover::WithRepairs } else { Handover::Always };
    let recovered = recovered_log(&log, &patches)?;
    let renames = restore_folders(&nodes, &disks.inventory, &after, &recovered, handover, &mut report)?;
    if patches.is_empty() && renames.is_empty() {
        return Ok(Plan::new(COMMAND, report, Patches::renaming(Vec::new())));
    }
    report.next_steps.push(
        "Start the controllers, and then the brokers. Keep the topic's consumers stopped until they have their offsets back.".into(),
    );
    let mut work = Patches::new(patches, Strictness::Replayable, None).with_renames(renames);
    let offsets = lost_offsets(name, id, &disks, image, &mut report);
    if !offsets.is_empty() {
        let text = offsets_csv(&offsets);
        let path = offsets_path(request.offsets_file, name, &work.backup_root(request.backup_dir)?, &text)?;
        describe_offsets(&offsets, &path, &mut report);
        work = work.with_output(path, text);
    }
    Ok(Plan::new(COMMAND, report, work))
}

/// The log as the voters will have it.
fn recovered_log(log: &Appendable, patches: &[(Target, Patch)]) -> Result<Recovered> {
    let unchanged = (log.members[0].target.clone(), Patch::default());
    let (target, patch) = patches.first().unwrap_or(&unchanged);
    Recovered::new(&target.node, SurveyedLog::of(&patch.preview(&target.folder)?)?, patch.outcome(&target.folder))
}

/// The voters' own directories. A bundle of a voter, or a broker's copy of the log, is only read.
fn voters_among(nodes: &[Node]) -> Result<Vec<Target>> {
    let mut targets = Vec::new();
    for node in nodes.iter().filter(|node| node.partition.is_some() && node.path.is_dir()) {
        if Electorate::of(node, &voters::latest_quorum(&node.log)?).includes(node) {
            targets.push(Target::new(node.clone())?);
        }
    }
    if targets.is_empty() {
        return refuse(
            "no controller's directory is among the sources",
            "give every voter's directory, and the brokers' directories or bundles. On a broker alone, run `kraftlog recover folders`",
        );
    }
    Ok(targets)
}

/// A client that still writes to a deleted topic may have created it again.
fn require_no_successor(request: &TopicRequest<'_>, present: Uuid, past: &Past) -> Result {
    let name = request.name;
    let last_deleted = past.last_deleted(name).filter(|_| !past.was_brought_back(present));
    let Some(meant) = request.id.or(last_deleted).filter(|id| *id != present) else { return Ok(()) };
    let produce = CommandLine::kraftlog("produce").fixed("VOTER... --apply");
    refuse(
        format!("a newer topic has taken the name {name}, with the id {present}"),
        format!(
            "keep the brokers stopped. To give that one up, pipe {{\"type\":\"RemoveTopic\",\"data\":{{\"topicId\":\"{present}\"}}}} \
             into `{produce}`, and run this command again with --topic-id={meant}; its folders are then kept as -stray"
        ),
    )
}

/// The one that was asked for, or else deleted last, or else the only one on the disks.
fn deleted_id(request: &TopicRequest<'_>, past: &Past, disks: &Disks) -> Result<Uuid> {
    let name = request.name;
    let logged = past.deletions.iter().filter(|(_, deletion)| deletion.name == name);
    let folders = disks.inventory.folders().filter(|folder| folder.topic == name);
    let on_disk: BTreeSet<Uuid> = folders.filter_map(|folder| folder.topic_id).collect();
    let all: BTreeSet<Uuid> = logged.map(|(id, _)| *id).chain(on_disk.iter().copied()).collect();
    if all.is_empty() {
        let deleted: BTreeSet<&str> = past.deletions.values().map(|deletion| deletion.name.as_str()).collect();
        let hint = match nearest(name, deleted.iter().copied()) {
            Some(meant) => format!("did you mean {meant}?"),
            None if deleted.is_empty() => "add the brokers' directories or bundles, which may have its folders".into(),
            None => format!("the log shows the deletion of {}", words::some_of(deleted, NAMED)),
        };
        return refuse(format!("neither the log nor a given disk knows a deleted topic {name}"), hint);
    }
    let only_on_disk = on_disk.first().copied().filter(|_| on_disk.len() == 1);
    match request.id.or(past.last_deleted(name)).or(only_on_disk).filter(|id| all.contains(id)) {
        Some(id) => Ok(id),
        None => refuse(
            format!("the deleted topics named {name} have the ids {}", words::join(all, ", ")),
            "give one of them to --topic-id; `kraftlog replicas` shows what the folders of each hold",
        ),
    }
}

/// The state just before the deletion, if the log still holds that.
fn former_state(name: &str, id: Uuid, past: &Past, log: &Appendable, report: &mut Report) -> Result<Option<Image>> {
    let Some(deletion) = past.deletions.get(&id) else {
        report
            .actions
            .push(format!("bring back {name} (id {id}) from its folders; the log no longer holds its settings"));
        return Ok(None);
    };
    let image = Replay::at(log.replay.log(), deletion.at.offset - 1, Focus::default())?.into_image();
    let partitions = words::count(image.topics.get(id).map_or(0, |topic| topic.partition_count()), "partition");
    report.actions.push(format!(
        "bring back {name} (id {id}) with its {partitions} and its settings, as they were before its deletion at metadata \
         offset {}",
        deletion.at.offset
    ));
    Ok(Some(image))
}

/// For the brokers that the edit cannot give the new log itself.
fn ask_to_set_aside(log: &Appendable, image: &Image, disks: &Disks, report: &mut Report) {
    let is_edited = |id: NodeId| disks.is_in_place(id) || log.members.iter().any(|it| it.node().id() == Some(id));
    let others = words::some_of(image.brokers.keys().filter(|id| !is_edited(**id)), NAMED);
    if !others.is_empty() {
        let command = CommandLine::kraftlog("recover set-aside").fixed("DIR --apply");
        let step = format!(
            "On each of these brokers, run `{command}`, where DIR is its metadata directory: {others}. With its old \
             metadata, a broker may carry out the deletion again."
        );
        report.next_steps.insert(0, step);
    }
}

fn warn_of_unseen_brokers(name: &str, image: &Image, disks: &Disks, report: &mut Report) {
    let partitions = image.topics.named(name).into_iter().flat_map(|topic| image.topics.partitions_of(topic));
    let brokers: BTreeSet<_> = partitions.flat_map(|partition| partition.replicas()).copied().collect();
    for broker in brokers.into_iter().filter(|id| !disks.shows_all_of(*id, image)) {
        let risk = Risk::in_topic(Reason::UnseenBroker, name).on(broker);
        if !report.at_risk.contains(&risk) {
            report.at_risk.push(risk);
        }
        report.warnings.push(format!(
            "the disks of broker {broker} were not given, so it is unknown whether it still has the topic's folders. A \
             leader without its folder makes the other replicas drop their messages. Give its directories or its bundle"
        ));
        report.next_steps.push(format!(
            "On broker {broker}, before it starts, run `kraftlog recover folders server.properties --metadata COPY --apply`, \
             where COPY is a copy or bundle of an edited controller. Without this, it deletes the topic's messages."
        ));
    }
}
