//! Findings about one directory's `meta.properties`.

use std::path::PathBuf;

use super::commands::{hide_file, write_file};
use super::context::Context;
use super::settings::misreading;
use super::{Code, Finding, Severity};
use crate::advice::CommandLine;
use crate::config::properties::Quirk;
use crate::config::server::MIGRATION;
use crate::config::{MetaProperties, ServerConfig};
use crate::copies::Survey;
use crate::files::ReadError;
use crate::log::names;
use crate::release::MetadataVersion;
use crate::source::{Disk, Node};
use crate::state::Image;
use crate::wire::Uuid;

pub fn meta_path(disk: &Disk) -> PathBuf {
    disk.folder.path.join(names::META_PROPERTIES)
}

pub fn check(
    context: &Context<'_>,
    survey: &Survey<'_>,
    disk: &Disk,
    findings: &mut Vec<Finding>,
) -> Result<(), ReadError> {
    let (node, directory) = (survey.node, disk.folder.path.display());
    let is_for_zookeeper = node.config.as_ref().is_some_and(ServerConfig::is_for_zookeeper);
    let unformatted = |message: String| Finding::new(Code::Unformatted, message).refuses();
    let found = match disk.read_meta() {
        // In ZooKeeper mode, a broker makes its directories and writes the file by itself.
        Ok(None) if is_for_zookeeper => Vec::new(),
        _ if !disk.exists => {
            let message = format!("the configured directory {directory} does not exist");
            vec![unformatted(message).hint(formatting(context, node, disk))]
        }
        Ok(None) if disk.has_log() || disk.has_data() => {
            let message = format!("{directory} has been in use, but has no meta.properties");
            vec![unformatted(message).hint(rewriting(context, survey, disk))]
        }
        Ok(None) => vec![unformatted(format!("{directory} is not formatted")).hint(formatting(context, node, disk))],
        Ok(Some(meta)) if is_for_zookeeper => {
            misread(&meta).into_iter().chain(in_zookeeper_mode(node, &meta)).collect()
        }
        Ok(Some(meta)) => {
            let is_kraft = disk.has_log() || node.config.is_some();
            let incomplete = incomplete(&meta, is_kraft).map(|it| it.hint(rewriting(context, survey, disk)));
            misread(&meta).into_iter().chain(incomplete).collect()
        }
        Err(ReadError::Malformed { reason, .. }) => {
            let finding = Finding::new(Code::BadMetaProperties, reason).hint(rewriting(context, survey, disk));
            vec![match disk.folder.path == node.path {
                true => finding.refuses(),
                false => {
                    finding.unsure("since 3.7, Kafka takes this directory offline; earlier releases refuse to start")
                }
            }]
        }
        Err(error) => return Err(error),
    };
    findings.extend(found.into_iter().map(|finding| finding.file(&meta_path(disk))));
    Ok(())
}

/// What to do about an empty directory. A voter that is formatted anew can begin a new log, without any topic.
fn formatting(context: &Context<'_>, node: &Node, disk: &Disk) -> String {
    let Some(config) = &node.config else { return Code::Unformatted.next_step().into() };
    let mounted = "check that the right disk is mounted";
    let has_run = |survey: &Survey<'_>| survey.reach().1.0 > 0 || survey.node.disks.iter().any(Disk::has_data);
    let is_cluster_old = context.surveys.iter().any(has_run);
    let holds_votes = config.is_controller() && disk.folder.path == node.path;
    let voters = if config.voter_ids().is_empty() { context.voters.clone() } else { config.voter_ids() };
    if holds_votes && is_cluster_old && voters.len() < 2 {
        return format!(
            "{mounted}. If it is lost, do not format it, or the brokers set all their partitions aside. `{}` builds a \
             controller from what is left",
            context.commands.recover_quorum()
        );
    }
    let level = context.state().and_then(Image::metadata_version).and_then(MetadataVersion::name);
    let mut command = CommandLine::kraftlog("storage format --ignore-formatted")
        .path_option("--config", &config.path)
        .option("--cluster-id", context.cluster_id().unwrap_or("CLUSTER-ID"))
        .option("--release-version", level.unwrap_or("RELEASE"));
    if config.is_controller() && config.voter_ids().is_empty() {
        command = command.fixed("--no-initial-controllers");
    }
    let caution = if holds_votes {
        ". A voter that has run before may be formatted only while the others have a leader"
    } else {
        ""
    };
    format!("{mounted}. If it is new, run `{command}`{caution}")
}

/// How to write a lost file again. Formatting would give the directory a new id, and could begin a new log.
fn rewriting(context: &Context<'_>, survey: &Survey<'_>, disk: &Disk) -> String {
    let (node, image, cluster_id) = (survey.node, &context.latest.image, context.cluster_id());
    let Some(id) = node.id().or_else(|| node.config.as_ref()?.node_id()) else {
        return "do not format it. Write the file again with version=1 and the node.id, cluster.id and directory.id \
            that it had; `kraftlog show quorum DIR -o json`, or `show brokers`, lists the directory ids"
            .into();
    };
    let as_voter = survey.stored_voters.iter().flatten().find(|voter| voter.voter_id == id);
    let as_voter = as_voter.filter(|_| disk.has_log()).map(|voter| voter.voter_directory_id);
    let is_taken =
        |id: &Uuid| node.disks.iter().any(|disk| disk.meta.as_ref().is_some_and(|it| it.directory_id == Some(*id)));
    let registered = image.brokers.get(&id).into_iter().flat_map(|broker| broker.registration.log_dirs.iter());
    let unclaimed: Vec<Uuid> = registered.filter(|id| !is_taken(id)).collect();
    let as_broker = if unclaimed.len() == 1 && disk.has_data() { Some(unclaimed[0]) } else { None };
    let mut lines =
        vec!["version=1".into(), format!("node.id={id}"), format!("cluster.id={}", cluster_id.unwrap_or("ID"))];
    let directory_id = disk.meta.as_ref().and_then(|meta| meta.directory_id).or(as_voter).or(as_broker);
    lines.extend(directory_id.filter(|it| !it.is_reserved_directory()).map(|it| format!("directory.id={it}")));
    let blank = if cluster_id.is_none() { ", with the ID from another node's meta.properties" } else { "" };
    let path = meta_path(disk);
    // What is left of the old file may be the only record of an id.
    let keep = if disk.folder.file(names::META_PROPERTIES).is_some() {
        format!("{} && ", hide_file(&path))
    } else {
        String::new()
    };
    format!("do not format it; run `{keep}{}`{blank}", write_file(lines, &path))
}

fn in_zookeeper_mode(node: &Node, meta: &MetaProperties) -> Option<Finding> {
    let config = node.config.as_ref().filter(|_| meta.version != 0)?;
    let finding =
        Finding::new(Code::BadMetaProperties, "it has version 1, but the configuration is for ZooKeeper mode");
    let finding = finding.hint(
        "if this is a KRaft node, set process.roles and remove zookeeper.connect. If a migration is being taken back, \
         write version=0 and broker.id in place of version=1 and node.id",
    );
    Some(match config.is_true(MIGRATION) {
        true => finding.severity(Severity::Warning).unsure("Kafka 3.9 starts during a migration, and 3.6 refuses to"),
        false => finding.refuses(),
    })
}

/// Where Java reads the file otherwise than we did. Unlike a configuration's values, these are not trimmed.
fn misread(meta: &MetaProperties) -> Vec<Finding> {
    let quirks = meta.properties.quirks.iter().map(|quirk| match quirk {
        Quirk::MarkBeforeKey { key }
            if ["version", "node.id", "cluster.id"].contains(&key.as_str()) && meta.version == 1 =>
        {
            Finding::new(Code::BadMetaProperties, misreading(quirk).message).refuses()
        }
        _ => misreading(quirk),
    });
    let is_padded = |key: &&str| meta.properties.property(key).map(|it| it.value.as_str()) != meta.properties.get(key);
    let padded = ["node.id", "directory.id", "cluster.id"].into_iter().filter(is_padded).map(|key| {
        let message = format!("{key} ends in a space, which Kafka takes as part of it");
        match key {
            "cluster.id" => {
                Finding::new(Code::MisreadProperty, message).hint("remove the space, unless every node has it")
            }
            _ => Finding::new(Code::BadMetaProperties, message).refuses(),
        }
    });
    quirks.chain(padded).collect()
}

/// Version 0, which a file without a version has too, may lack either id. A KRaft node needs both.
fn incomplete(meta: &MetaProperties, is_kraft: bool) -> Option<Finding> {
    let message = match (meta.node_id, &meta.cluster_id) {
        (None, _) if meta.properties.get("node.id").is_some() => "node.id counts only with version=1",
        (None, _) => "it names no node",
        (_, None) if is_kraft => "it names no cluster",
        _ => return None,
    };
    Some(Finding::new(Code::BadMetaProperties, message).refuses())
}
