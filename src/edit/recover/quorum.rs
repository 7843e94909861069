//! `recover quorum`: a new directory from which one controller leads alone, made of whatever survives.

use std::path::{Path, PathBuf};

use super::endpoints::{accepted_config, stated_address};
use super::level::{self, Basis, Disks, Knowledge};
use super::start::Start;
use super::steps::Sequel;
use super::{rebuild, survivors};
use crate::config::{MetaProperties, NodeConfig, ServerConfig};
use crate::copies::SurveyedLog;
use crate::edit::create::NewNode;
use crate::edit::error::{EditError, Result, refuse};
use crate::edit::format::{meta, random};
use crate::edit::loading::Strictness;
use crate::edit::packer::{self, Packer, SEGMENT_BYTES};
use crate::edit::snapshot::seal;
use crate::edit::{Plan, Report, files, target, voters};
use crate::files::{Folder, SourceFile};
use crate::log::{Log, names};
use crate::record::control::{VersionRange, Voter, VoterEndpoint};
use crate::record::{MetadataVersion, RecordType, Versioned};
use crate::release::RELEASES;
use crate::source::Node;
use crate::state::{Focus, Replay};
use crate::wire::{Epoch, NodeId, Offset, Uuid};

const COMMAND: &str = "recover quorum";

#[derive(Debug, Clone, Copy)]
pub struct QuorumRequest<'a> {
    /// Copies of the log, brokers' disks, and bundles.
    pub sources: &'a [PathBuf],
    /// The `server.properties` of the controller that is to lead.
    pub config: &'a Path,
    pub into: &'a Path,
    /// For when no copy is left.
    pub release_version: Option<&'a str>,
    /// The values of `--add-scram`.
    pub scram: &'a [String],
}

pub fn quorum(request: QuorumRequest<'_>) -> Result<Plan> {
    let into = request.into;
    let file = ServerConfig::open(request.config)?;
    let config = accepted_config(&file, &RELEASES)?;
    if !config.is_controller {
        let reason = format!("{} describes a node that is only a broker", file.path.display());
        return refuse(reason, "give --config the server.properties of the controller that is to lead");
    }
    let mut nodes = target::nodes_in(request.sources)?;
    // An earlier run's result is no survivor.
    nodes.retain(|node| files::resolved(&node.path) != files::resolved(into));
    if nodes.is_empty() {
        return exists(into);
    }
    let disks = Disks::read(&nodes)?.found_in(&[request.sources, &[into.to_owned()]].concat());
    let copies = target::usable_among(&nodes, &disks.inventory)?;
    let Some(cluster_id) = &exact_cluster_id(&nodes)? else {
        return refuse("no copy has a meta.properties, so the cluster id is unknown", "add any node's directory");
    };

    let folder = Folder { path: into.join(names::METADATA_PARTITION), ..Folder::default() };
    let mut report = Report::default();
    let start = match survivors::from_copies(&copies, &folder, &mut report)? {
        Some(start) => {
            if request.release_version.is_some() {
                report
                    .warnings
                    .push("--release-version is not used, because the copy has its own metadata.version".into());
            }
            start
        }
        None => rebuild::from_nothing(&nodes, &disks, (&file, &config), request.release_version, &mut report)?,
    };
    let config = accepted_config(&file, &start.image.releases())?;
    let records = new_records(&start, &disks, &file, request.scram, &mut report)?;

    let own = own_meta(&config, &nodes);
    let directory_id = directory_id(own.as_ref(), &start)?;
    let endpoint = endpoint(&config, &file, start.is_dynamic)?;
    let (end, epoch) = (start.survey.end(), voters::safe_epoch(start.highest_epoch)?);
    let mut packer = Packer::new(end, epoch, packer::now(), SEGMENT_BYTES)?;
    let mut patch = start.patch.clone();
    let how = match directory_id.filter(|_| start.is_dynamic) {
        Some(directory_id) => {
            let voter = voter(config.node_id, directory_id, endpoint.clone());
            packer.push_all(voters::records_naming(vec![voter], &start.image));
            format!("a Voters record at offset {}", packer.next_offset() - 1)
        }
        None => {
            patch.write_quorum_state(epoch, &[config.node_id]);
            names::QUORUM_STATE.into()
        }
    };
    report.actions.push(format!("make node {} the only voter, in epoch {epoch}, by {how}", config.node_id));
    // The states between a broker's own copy and ours would then be at odds with its disks.
    let moves_partitions = records.iter().any(|it| it.record.record_type() == RecordType::Partition);
    let spares_checked = disks.is_empty() || !moves_partitions;
    packer.push_all(records);
    report.epoch = Some(epoch);
    report.appended = (packer.next_offset() > end).then(|| (end, packer.next_offset() - 1));
    let mut patch = packer.into_tail().patch_for(patch, &start.survey, &folder);
    seal(&mut patch, &folder, &mut report)?;

    let sequel = Sequel { config: &config, into, cluster_id, endpoint, start: &start, spares_checked };
    report.next_steps = sequel.steps(std::mem::take(&mut report.next_steps));

    if into.symlink_metadata().is_ok() {
        if !is_recovered(into, cluster_id, config.node_id, epoch, &patch.preview(&folder)?)? {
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
        ownership: start.ownership.where_allowed(),
    };
    Ok(Plan::new(COMMAND, report, node))
}

/// The data records that follow the log's end.
fn new_records(
    start: &Start,
    disks: &Disks,
    config: &ServerConfig,
    scram: &[String],
    report: &mut Report,
) -> Result<Vec<Versioned<'static>>> {
    let image = &start.image;
    let mut brokers = image.brokers.keys().chain(disks.inventory.brokers.iter().map(|broker| &broker.id));
    let is_each_checked = brokers.all(|id| start.followers.checked.contains(id));
    let knowledge =
        if is_each_checked && !report.loses_committed { Knowledge::WhatBrokersKnew } else { Knowledge::Less };
    let basis = Basis { image, knowledge, log: &start.survey.log, config: Some(config) };

    let mut records = start.opening.clone();
    records.extend(rebuild::scram_users(scram, image, report)?);
    records.extend(level::level(&basis, disks, report)?);
    if scram.is_empty() && image.users.is_empty() {
        rebuild::warn_of_missing_users(disks, report);
    }
    Ok(records)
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

fn exists<T>(into: &Path) -> Result<T> {
    refuse(
        format!("{} exists, and is not overwritten", into.display()),
        "give --into a path that does not exist yet; `kraftlog recover install` then puts the result in place",
    )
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

/// `None` only in a static quorum. Releases before 3.7 refuse a node whose directories differ in any property.
fn directory_id(own: Option<&MetaProperties>, start: &Start) -> Result<Option<Uuid>> {
    let known = own.and_then(|meta| meta.directory_id);
    let may_predate_ids = !start.is_dynamic && start.image.metadata_version() < Some(MetadataVersion::DIRECTORIES);
    if known.is_some() || may_predate_ids {
        return Ok(known);
    }
    random::uuid().map(Some).map_err(|error| EditError::refused(error, "try again"))
}

fn endpoint(config: &NodeConfig, file: &ServerConfig, is_dynamic: bool) -> Result<VoterEndpoint<'static>> {
    let (host, port) = match (stated_address(config, &file.path), &config.voter_address) {
        // Before 3.9 a controller cannot advertise a listener, and only its voter line names its host.
        (Err(_), Some(listed)) if !is_dynamic => listed.clone(),
        (stated, _) => stated?,
    };
    Ok(VoterEndpoint { name: config.controller_listener.clone().into(), host: host.into(), port, ..Default::default() })
}

fn voter(voter_id: NodeId, voter_directory_id: Uuid, endpoint: VoterEndpoint<'static>) -> Voter<'static> {
    let k_raft_version_feature = VersionRange { max_supported_version: 1, ..Default::default() };
    Voter { voter_id, voter_directory_id, endpoints: vec![endpoint], k_raft_version_feature, ..Default::default() }
}

/// Whether `into` is what this command would write, and Kafka has not run on it.
fn is_recovered(into: &Path, cluster_id: &str, id: NodeId, epoch: Epoch, planned: &Log) -> Result<bool> {
    let found = target::copies(&[into.to_owned()]).unwrap_or_default();
    let [node] = &found[..] else { return Ok(false) };
    let survey = SurveyedLog::of(&node.log)?;
    let is_same_node = (exact_cluster_id(&found)?.as_deref(), node.id()) == (Some(cluster_id), Some(id));
    if !is_same_node || voters::highest_epoch([(node, &survey)]) != epoch {
        return Ok(false);
    }
    let Ok(written) = survey.load(Strictness::Replayable)? else { return Ok(false) };
    let wanted = Replay::at(planned, Offset::MAX, Focus::default())?;
    // A SCRAM user gets another salt in each run.
    let is_compared = |it: &Versioned<'_>| it.record.record_type() != RecordType::UserScramCredential;
    let [written_records, wanted_records] = [&written, &wanted].map(|it| it.image().records().filter(is_compared));
    Ok(written.offset() == wanted.offset() && written_records.eq(wanted_records))
}
