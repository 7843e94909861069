//! Findings about whose directories these are.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::settings::misreading;
use super::{Code, Finding};
use crate::config::MetaProperties;
use crate::config::properties::Quirk;
use crate::copies::Survey;
use crate::files::ReadError;
use crate::log::names;
use crate::source::{Disk, Node};
use crate::words;

pub fn check(survey: &Survey<'_>, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    let node = survey.node;
    for disk in &node.disks {
        check_disk(disk, findings)?;
    }
    let formatted: Vec<(&Disk, &MetaProperties)> =
        node.disks.iter().filter_map(|disk| Some((disk, disk.meta.as_ref()?))).collect();
    let configured_id = survey.settings().and_then(|settings| Some((settings.node_id()?, &*settings.path)));
    for (index, (disk, meta)) in formatted.iter().enumerate() {
        let mut refuse =
            |code, message: String| findings.push(Finding::new(code, message).file(&meta_path(disk)).refuses());
        let (first_disk, first) = formatted[0];
        if let Some((own, other)) =
            meta.exact_cluster_id().zip(first.exact_cluster_id()).filter(|(own, other)| own != other)
        {
            let first_disk = first_disk.folder.path.display();
            refuse(
                Code::ClusterIdMismatch,
                format!("its cluster id is '{own}', but that of {first_disk} is '{other}'"),
            );
        }
        let wanted = configured_id.or(first.node_id.zip(Some(&*first_disk.folder.path)));
        if let Some((own, (wanted, source))) = meta.node_id.zip(wanted).filter(|(own, (wanted, _))| own != wanted) {
            refuse(Code::NodeIdMismatch, format!("its node id is {own}, but {} says {wanted}", source.display()));
        }
        let Some(id) = meta.directory_id else { continue };
        if id.is_reserved_directory() {
            refuse(Code::BadDirectoryId, format!("the directory id {id} is reserved"));
        } else if let Some((twin, _)) = formatted[..index].iter().find(|(_, other)| other.directory_id == Some(id)) {
            refuse(Code::BadDirectoryId, format!("{} has the same directory id, {id}", twin.folder.path.display()));
        }
    }
    findings.extend(node.disks.iter().skip(1).filter(|disk| disk.has_log()).map(|disk| {
        let message = format!("the metadata log belongs in {}", node.path.display());
        Finding::new(Code::MisplacedLog, message).file(&disk.folder.path.join(names::METADATA_PARTITION)).refuses()
    }));
    findings.extend([no_log(node), voter_directory(survey)].into_iter().flatten());
    Ok(())
}

fn meta_path(disk: &Disk) -> PathBuf {
    disk.folder.path.join(names::META_PROPERTIES)
}

fn check_disk(disk: &Disk, findings: &mut Vec<Finding>) -> Result<(), ReadError> {
    let (path, directory) = (meta_path(disk), disk.folder.path.display());
    let unformatted = |message: String| Finding::new(Code::Unformatted, message).refuses();
    let found = match disk.read_meta() {
        _ if !disk.exists => vec![unformatted(format!("the configured directory {directory} does not exist"))],
        Ok(None) if disk.has_log() || disk.has_data() => {
            vec![unformatted(format!("{directory} has been in use, but has no meta.properties")).hint(
                "write the file again with version=1 and the node.id, cluster.id and directory.id that it had; \
                    `kraftlog show quorum DIR -o json`, or `show brokers`, lists the directory ids",
            )]
        }
        Ok(None) => vec![unformatted(format!("{directory} is not formatted"))],
        Ok(Some(meta)) => misread(&meta).into_iter().chain(incomplete(&meta, disk)).collect(),
        Err(ReadError::Malformed { reason, .. }) => vec![Finding::new(Code::BadMetaProperties, reason).refuses()],
        Err(error) => return Err(error),
    };
    findings.extend(found.into_iter().map(|finding| finding.file(&path)));
    Ok(())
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
fn incomplete(meta: &MetaProperties, disk: &Disk) -> Option<Finding> {
    let message = match (meta.node_id, &meta.cluster_id) {
        (None, _) if meta.properties.get("node.id").is_some() => "node.id counts only with version=1",
        (None, _) => "it names no node",
        (_, None) if disk.has_log() => "it names no cluster",
        _ => return None,
    };
    let finding = Finding::new(Code::BadMetaProperties, message).refuses();
    Some(finding.hint("it needs version=1 and the node.id, cluster.id and directory.id that the directory had"))
}

fn no_log(node: &Node) -> Option<Finding> {
    let disk = node.disks.first().filter(|_| !node.disks.iter().any(Disk::has_log))?;
    let message = match disk.meta.as_ref()?.version {
        0 => "the directory belongs to a broker in ZooKeeper mode",
        _ if disk.has_data() => "the directory holds a broker's data, but no metadata log",
        _ => "the directory is formatted, but has no metadata log yet",
    };
    Some(Finding::new(Code::NoMetadataLog, message).file(&disk.folder.path))
}

fn voter_directory(survey: &Survey<'_>) -> Option<Finding> {
    let (id, own) = survey.node.id().zip(survey.node.directory_id())?;
    let voter = survey.stored_voters.iter().flatten().find(|voter| voter.voter_id == id)?;
    // Upgrading a static quorum leaves the ids unset until each voter has reported its own.
    let stored = Some(voter.voter_directory_id).filter(|stored| *stored != own && !stored.is_reserved_directory())?;
    let message = format!("voter {id} has the directory id {stored}, but this directory has {own}");
    let finding = Finding::new(Code::VoterDirectoryMismatch, message).file(&meta_path(survey.node.disks.first()?));
    Some(finding.starts("Kafka starts as an observer, so the quorum lacks this voter"))
}

pub fn mixed_clusters(nodes: &[Node]) -> Option<Finding> {
    let mut clusters: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for node in nodes {
        if let Some(id) = node.meta().and_then(MetaProperties::exact_cluster_id) {
            clusters.entry(id).or_default().push(node.path.display());
        }
    }
    let described: Vec<String> =
        clusters.iter().map(|(id, paths)| format!("'{id}' ({})", words::some_of(paths, 3))).collect();
    let message = format!("the nodes have different cluster ids: {}", words::some_of(&described, 6));
    (described.len() > 1).then(|| Finding::new(Code::MixedClusters, message))
}

/// Two copies of one directory have both ids in common, which is no fault.
pub fn shared(nodes: &[&Node], findings: &mut Vec<Finding>) {
    let (mut by_node, mut by_directory) = (BTreeMap::new(), BTreeMap::new());
    for node in nodes.iter().filter(|node| node.partition.is_some()) {
        let Some((id, directory)) = node.id().zip(node.directory_id()) else { continue };
        let namesake: &Node = by_node.entry(id).or_insert(*node);
        let twin: &Node = by_directory.entry(directory).or_insert(*node);
        let message = if namesake.directory_id() != Some(directory) {
            format!("{} has the same node id, but another directory id", namesake.path.display())
        } else if twin.id() != Some(id) {
            format!("{} has the same directory id, {directory}", twin.label())
        } else {
            continue;
        };
        findings
            .push(Finding::new(Code::SharedIdentity, message).file(&node.path.join(names::META_PROPERTIES)).on(node));
    }
}

/// Nodes without a cluster id, such as copied files, count as part of the only cluster if there is just one.
pub fn by_cluster(nodes: &[Node]) -> Vec<Vec<&Node>> {
    let mut ids = nodes.iter().filter_map(Node::cluster_id);
    let only = ids.next().filter(|first| ids.all(|id| id == *first));
    let mut clusters: BTreeMap<Option<&str>, Vec<&Node>> = BTreeMap::new();
    for node in nodes {
        clusters.entry(node.cluster_id().or(only)).or_default().push(node);
    }
    clusters.into_values().collect()
}
