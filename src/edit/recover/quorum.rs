//! `recover quorum`: a new directory from which one controller leads alone, made of the surviving copies.

use std::path::{Path, PathBuf};

use super::copy::VettedCopy;
use super::endpoints::{read_config, stated_address};
use super::mend::{Goal, mend};
use super::merge::may_be_committed;
use super::steps::Sequel;
use crate::check::{Code, Finding, compare_surveys, describe_records};
use crate::config::{MetaProperties, NodeConfig};
use crate::copies::{Comparison, Survey, SurveyedLog};
use crate::edit::create::NewNode;
use crate::edit::error::{EditError, Result, refuse};
use crate::edit::files;
use crate::edit::format::{meta, random};
use crate::edit::loading::Strictness;
use crate::edit::packer::{self, Packer, SEGMENT_BYTES};
use crate::edit::patch::Patch;
use crate::edit::voters::{self, Electorate};
use crate::edit::{Plan, Report, target};
use crate::files::{Folder, SourceFile};
use crate::log::{Log, names};
use crate::record::control::{VersionRange, Voter, VoterEndpoint};
use crate::source::Node;
use crate::state::{Image, Replay};
use crate::wire::{Epoch, NodeId, Offset, Uuid};
use crate::words;

const COMMAND: &str = "recover quorum";

pub fn quorum(sources: &[PathBuf], config_path: &Path, into: &Path) -> Result<Plan> {
    let config = read_config(config_path)?;
    if !config.is_controller {
        let reason = format!("{} describes a node that is only a broker", config_path.display());
        return refuse(reason, "give --config the server.properties of the controller that is to lead");
    }
    let mut nodes = target::usable_copies(sources)?;
    // An earlier run's result is no survivor.
    nodes.retain(|node| files::resolved(&node.path) != files::resolved(into));
    let Some(cluster_id) = &exact_cluster_id(&nodes)? else {
        return match nodes.is_empty() {
            true => exists(into),
            false => refuse("no copy has a meta.properties, so the cluster id is unknown", "add any node's directory"),
        };
    };
    let ((copies, comparison, findings), mut report) = (vet_and_compare(&nodes)?, Report::default());
    let best = &copies[comparison.best().node];
    let old_quorum = voters::latest_quorum(best.log())?;
    let electorate = Electorate::of(&best.node, &old_quorum).with_former(&comparison.voters);
    require_no_running_voter(&nodes, &electorate, &mut report)?;

    let folder = Folder { path: into.join(names::METADATA_PARTITION), ..Folder::default() };
    let bad_tail = findings.iter().find(|finding| finding.code == Code::UnreplayableTail);
    let (mut patch, survey, replay) = best_log(best, &copies, bad_tail, &folder, &mut report)?;
    let (end, highest) =
        (survey.end(), comparison.copies.iter().map(|copy| copy.highest_epoch).max().unwrap_or_default());
    let epoch = voters::safe_epoch(highest)?;
    let own = own_meta(&config, &nodes);
    let known_id = own.as_ref().and_then(|meta| meta.directory_id);
    let directory_id =
        known_id.map_or_else(random::uuid, Ok).map_err(|error| EditError::refused(error, "try again"))?;
    let is_dynamic = old_quorum.voters.is_some() || replay.image().quorum.voters.is_some();
    // Before 3.9 a controller cannot advertise a listener, and only its voter line names its host.
    let listed = config.voter_address.clone().filter(|_| !is_dynamic);
    let (host, port) = stated_address(&config, config_path).or_else(|refusal| listed.ok_or(refusal))?;
    let endpoint = VoterEndpoint {
        name: config.controller_listener.clone().into(),
        host: host.into(),
        port,
        ..Default::default()
    };
    if is_dynamic {
        let mut packer = Packer::new(end, epoch, packer::now(), SEGMENT_BYTES)?;
        let voter = voter(config.node_id, directory_id, endpoint.clone());
        packer.push_all(voters::records_naming(vec![voter], replay.image()));
        report.appended = Some((end, packer.next_offset() - 1));
        patch = packer.into_tail().patch_for(patch, &survey, &folder);
    } else {
        patch.write_quorum_state(epoch, &[config.node_id]);
    }
    let how = if is_dynamic { format!("a Voters record at offset {end}") } else { names::QUORUM_STATE.into() };
    report.actions.push(format!("make node {} the only voter, in epoch {epoch}, by {how}", config.node_id));
    report.epoch = Some(epoch);

    let committed_end = comparison.committed_offset.map_or(Offset::ZERO, |last| last + 1);
    warn_of_doubts(&survey, committed_end, replay.image(), &copies, &electorate, &mut report)?;
    let (ahead, level) =
        (ahead_of(&survey, best, &copies, config.node_id, &mut report)?, replay.image().metadata_version());
    let lost = electorate.ids().into_iter().filter(|id| *id != config.node_id).collect();
    let sequel =
        Sequel { config: &config, into, cluster_id, endpoint, is_dynamic, level, lost, ahead, is_known: own.is_some() };
    report.next_steps = sequel.steps();

    if into.symlink_metadata().is_ok() {
        if !is_recovered(into, cluster_id, config.node_id, (epoch, report.appended.map_or(end, |(_, last)| last + 1)))?
        {
            return exists(into);
        }
        report.actions = vec![format!("leave {} as it is: it holds this recovery already", into.display())];
        let report = Report { losses: Vec::new(), loses_committed: false, ..report };
        return Ok(Plan::patching(COMMAND, report, Vec::new(), Strictness::Replayable));
    }
    files::require_outside_log_directories(into, "--into", &nodes)?;
    let node = NewNode {
        path: into.to_owned(),
        id: config.node_id,
        meta_properties: meta::meta_properties(cluster_id, config.node_id, directory_id),
        log: patch,
        ownership: files::ownership_of(&best.node).where_allowed(),
    };
    Ok(Plan::new(COMMAND, report, node))
}

/// Kafka takes white space as part of the id, and turns away a node whose id differs by it. `None` if no copy has one.
fn exact_cluster_id(nodes: &[Node]) -> Result<Option<String>> {
    let mut named = nodes.iter().filter_map(|node| Some((node.meta()?.exact_cluster_id()?, node.label())));
    let Some((id, first)) = named.next() else { return Ok(None) };
    match named.find(|(other, _)| *other != id) {
        Some((other, second)) => refuse(
            format!("{first} has the cluster id {id:?}, but {second} has {other:?}, and Kafka tells them apart"),
            "give every copy's meta.properties the cluster.id line that the brokers have",
        ),
        None => Ok(Some(id)),
    }
}

fn vet_and_compare(nodes: &[Node]) -> Result<(Vec<VettedCopy>, Comparison, Vec<Finding>)> {
    let surveys = nodes.iter().map(|node| Ok(Survey::for_repair(node)?)).collect::<Result<Vec<_>>>()?;
    let (comparison, findings) = compare_surveys(&surveys)?;
    Ok((surveys.iter().map(VettedCopy::from_survey).collect::<Result<_>>()?, comparison, findings))
}

fn exists<T>(into: &Path) -> Result<T> {
    refuse(format!("{} exists, and is not overwritten", into.display()), "give --into a path that does not exist yet")
}

/// A broker may keep running, since it can only follow. A voter could still commit records, or lead a second quorum.
fn require_no_running_voter(nodes: &[Node], electorate: &Electorate, report: &mut Report) -> Result {
    for node in nodes.iter().filter(|node| target::is_in_use(node)) {
        if electorate.includes(node) || electorate.0.is_empty() {
            return Err(target::running(&node.path));
        }
        report.warnings.push(format!("{} is running; its copy holds only while no controller leads", node.label()));
    }
    Ok(())
}

/// The files of the best copy, mended from the others, and the state that they give.
fn best_log(
    best: &VettedCopy,
    all: &[VettedCopy],
    bad_tail: Option<&Finding>,
    folder: &Folder,
    report: &mut Report,
) -> Result<(Patch, SurveyedLog, Replay)> {
    let others: Vec<&VettedCopy> = all.iter().filter(|copy| copy.node.path != best.node.path).collect();
    let ((epoch, end), label) = (best.survey.reach(), best.node.label());
    let choice = if others.is_empty() { "the only copy".into() } else { format!("the best of {} copies", all.len()) };
    report.actions.push(format!("start from {label}, {choice}, which ends at offset {} in epoch {epoch}", end - 1));
    let layout = mend(best, &others, Goal { cut_at: None, is_only_voter: true }, report)?;
    let patch = layout.patch(&Log::default(), folder)?;
    let survey = SurveyedLog::of(&patch.preview(folder)?)?;
    let cut = "copy that node's directory, remove the record from the copy with `kraftlog recover log --cut-at`, and \
               give only the copy";
    let bad_tail = bad_tail.and_then(|finding| Some((finding.offset?, &finding.message)));
    let bad_tail = bad_tail.filter(|(offset, _)| *offset < survey.end());
    let way = match bad_tail {
        Some(_) => format!("leave out the copies that hold it, which `kraftlog compare` shows; or {cut}"),
        None => cut.to_owned(),
    };
    let replay = survey
        .load(Strictness::Replayable)?
        .or_else(|flaw| refuse(format!("a controller would not start on the log of {label}: {flaw}"), &way))?;
    report.warnings.extend(bad_tail.map(|(offset, message)| {
        format!("a controller may exit at offset {offset} of {label}: {message}. To do without that record, {way}")
    }));
    if replay.image().records().next().is_none() {
        return refuse(
            "no copy holds any metadata, so there is nothing to recover",
            "look for other copies; every broker has one",
        );
    }
    if let Some(began) = replay.open_transaction() {
        report
            .warnings
            .push(format!("the new leader will abort the transaction that began at offset {}", began.offset));
    }
    Ok((patch, survey, replay))
}

/// The node's present `meta.properties`. Its directory id must stay, since replicas are assigned to it.
fn own_meta(config: &NodeConfig, nodes: &[Node]) -> Option<MetaProperties> {
    let file = SourceFile::open(&Path::new(&config.metadata_directory).join(names::META_PROPERTIES)).ok();
    let here = file.and_then(|file| MetaProperties::read(&file).ok());
    let given = nodes.iter().filter_map(|node| node.disks.first()?.meta.clone());
    let cluster_id = nodes.iter().find_map(Node::cluster_id);
    let is_own =
        |meta: &MetaProperties| meta.node_id == Some(config.node_id) && meta.cluster_id.as_deref() == cluster_id;
    here.into_iter().chain(given).find(is_own)
}

fn voter(voter_id: NodeId, voter_directory_id: Uuid, endpoint: VoterEndpoint<'static>) -> Voter<'static> {
    let k_raft_version_feature = VersionRange { max_supported_version: 1, ..Default::default() };
    Voter { voter_id, voter_directory_id, endpoints: vec![endpoint], k_raft_version_feature, ..Default::default() }
}

fn warn_of_doubts(
    survey: &SurveyedLog,
    committed_end: Offset,
    image: &Image,
    copies: &[VettedCopy],
    electorate: &Electorate,
    report: &mut Report,
) -> Result {
    let nodes = || copies.iter().map(|copy| &copy.node);
    let (voter_count, missing) = (electorate.0.len(), electorate.without(nodes()).len());
    let unseen = words::some_of(image.brokers.keys().filter(|id| nodes().all(|node| node.id() != Some(**id))), 12);
    if 2 * missing < voter_count && voter_count > 1 {
        report.warnings.push(
            "a majority of the voters is here, so the quorum may not be lost: `kraftlog check` says why it has no leader".into(),
        );
    } else if !unseen.is_empty() {
        report.warnings.push(format!(
            "no copy was given of these brokers: {unseen}. One that holds later records will lose them, and set aside or \
             delete the data of the topics that they created. Add every broker's copy"
        ));
    }
    let tail = describe_records(&survey.log, committed_end..survey.end())?;
    if !tail.is_empty() {
        let offsets = words::offsets(committed_end, survey.end() - 1);
        report.warnings.push(format!("these copies do not prove that {offsets} were committed; they will be: {tail}"));
    }
    Ok(())
}

/// The nodes that cannot follow the new leader, because they have committed what it lacks. Its own old log is replaced.
fn ahead_of(
    survey: &SurveyedLog,
    best: &VettedCopy,
    copies: &[VettedCopy],
    leader: NodeId,
    report: &mut Report,
) -> Result<Vec<String>> {
    let (mut ahead, is_cut) = (Vec::new(), report.loses_committed);
    let splits = copies.iter().map(|copy| Ok((copy, survey.overlap(&copy.survey)?.parts_at)));
    let splits = splits.collect::<Result<Vec<_>>>()?;
    for &(copy, split) in &splits {
        let label = copy.node.label();
        let is_ahead = match split {
            Some(offset) => {
                let alike = splits.iter().filter(|(_, other)| *other == split);
                let holders: Vec<Node> = alike.map(|(holder, _)| holder.node.clone()).collect();
                let is_in_doubt = may_be_committed(&holders, offset, copy.survey.reach().0, survey)?;
                let (place, dropped) =
                    (format!("from offset {offset} of {label}"), describe_records(copy.log(), offset..Offset::MAX)?);
                match is_in_doubt {
                    true => report.lose_committed(format!("{place}, which may have been committed: {dropped}")),
                    false => report.losses.push(format!("{place}, never committed and since replaced: {dropped}")),
                }
                is_in_doubt
            }
            // Mending has told of what the best copy loses, but not of an older epoch that lies beyond it.
            None if copy.survey.end() > survey.end().max(best.survey.end()) => {
                let offsets = words::offsets(survey.end(), copy.survey.end() - 1);
                let held = describe_records(copy.log(), survey.end()..Offset::MAX)?;
                let held = if held.is_empty() { "only a snapshot tells what they did" } else { &held };
                report.lose_committed(format!("{offsets} of {label}, which may have been committed: {held}"));
                true
            }
            None => copy.survey.end() > survey.end() || is_cut && copy.survey.end() > Offset::ZERO,
        };
        ahead.extend((is_ahead && copy.node.id() != Some(leader)).then_some(label));
    }
    Ok(ahead)
}

/// Whether `into` is what this command would write, and Kafka has not run on it.
fn is_recovered(into: &Path, cluster_id: &str, id: NodeId, (epoch, end): (Epoch, Offset)) -> Result<bool> {
    let found = target::copies(&[into.to_owned()]).unwrap_or_default();
    let [node] = &found[..] else { return Ok(false) };
    let survey = SurveyedLog::of(&node.log)?;
    let is_same = (exact_cluster_id(&found)?.as_deref(), node.id(), survey.end()) == (Some(cluster_id), Some(id), end);
    Ok(is_same && survey.damage.is_empty() && voters::highest_epoch([(node, &survey)]) == epoch)
}
